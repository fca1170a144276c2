//! The filter that narrows a list of cases, by words in their ids and by their status.

use strum::VariantArray;

use super::{CaseState, Model, NodeId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, VariantArray)]
pub enum StatusFilter {
    #[default]
    All,
    Failed,
    Differing,
    Passed,
    Skipped,
    NotRun,
}

impl StatusFilter {
    pub fn next(self) -> Self {
        Self::VARIANTS[(self as usize + 1) % Self::VARIANTS.len()]
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Failed => "failed",
            Self::Differing => "devices disagree",
            Self::Passed => "passed",
            Self::Skipped => "skipped",
            Self::NotRun => "not run",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// A case's id must contain all of these words, which are in lower case.
    words: Vec<String>,
    pub status_filter: StatusFilter,
}

impl Filter {
    pub fn new(text: &str, status_filter: StatusFilter) -> Self {
        Self {
            words: text.to_lowercase().replace(',', "-").split_whitespace().map(String::from).collect(),
            status_filter,
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether each word is in the case's id or in `more`, which must be in lower case.
    pub fn matches_text(&self, model: &Model, case: NodeId, more: &str) -> bool {
        self.words.iter().all(|word| model.tree[case].id.contains(word) || more.contains(word))
    }

    pub fn matches(&self, model: &Model, case: NodeId) -> bool {
        let mut states = model.results.columns.iter().filter_map(|it| it.cell_or_file_cell(&model.tree, case)?.state());
        let has_status =
            match self.status_filter {
                StatusFilter::All => true,
                StatusFilter::Failed => model.results.columns.iter().any(|column| {
                    column.cell_or_file_cell(&model.tree, case).is_some_and(|cell| cell.failure().is_some())
                }),
                StatusFilter::Differing => model.results.differ(&model.tree, case),
                StatusFilter::Passed => states.any(|state| state == CaseState::Passed),
                StatusFilter::Skipped => states.any(|state| state == CaseState::Skipped),
                StatusFilter::NotRun => states.all(|state| state == CaseState::Waiting),
            };
        has_status && self.matches_text(model, case, "")
    }

    /// The cases at or below `node` that match.
    pub fn cases(&self, model: &Model, node: NodeId) -> Vec<NodeId> {
        model.tree.cases(node).filter(|&case| self.matches(model, case)).collect()
    }
}
