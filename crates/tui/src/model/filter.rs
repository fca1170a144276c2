//! Narrowing the cases by text and by status.

use super::{Mark, Model, NodeId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Showing {
    #[default]
    All,
    Failed,
    Differing,
    Passed,
    Skipped,
    NotRun,
}

impl Showing {
    pub fn next(self) -> Self {
        match self {
            Self::All => Self::Failed,
            Self::Failed => Self::Differing,
            Self::Differing => Self::Passed,
            Self::Passed => Self::Skipped,
            Self::Skipped => Self::NotRun,
            Self::NotRun => Self::All,
        }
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
    /// In lower case. A case's id must hold them all.
    words: Vec<String>,
    pub showing: Showing,
}

impl Filter {
    pub fn new(text: &str, showing: Showing) -> Self {
        Self { words: text.to_lowercase().replace(',', "-").split_whitespace().map(String::from).collect(), showing }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the case's id, or else `more` text about it in lower case, holds each word.
    pub fn matches_text(&self, model: &Model, case: NodeId, more: &str) -> bool {
        self.words.iter().all(|word| model.tree[case].id.contains(word) || more.contains(word))
    }

    pub fn matches(&self, model: &Model, case: NodeId) -> bool {
        let mut marks = model.results.columns.iter().filter_map(|it| it.cell_or_files(&model.tree, case)?.mark());
        let has_status = match self.showing {
            Showing::All => true,
            Showing::Failed => model
                .results
                .columns
                .iter()
                .any(|column| column.cell_or_files(&model.tree, case).is_some_and(|cell| cell.failure().is_some())),
            Showing::Differing => model.results.differ(case),
            Showing::Passed => marks.any(|mark| mark == Mark::Passed),
            Showing::Skipped => marks.any(|mark| mark == Mark::Skipped),
            Showing::NotRun => marks.all(|mark| mark == Mark::Waiting),
        };
        has_status && self.matches_text(model, case, "")
    }

    /// The cases at or below `node` that match.
    pub fn cases(&self, model: &Model, node: NodeId) -> Vec<NodeId> {
        model.tree.cases(node).filter(|&case| self.matches(model, case)).collect()
    }
}
