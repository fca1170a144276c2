//! What the source view shows of one case on one device. It is gathered again whenever the case gets a new result.

use std::sync::Arc;

use clarith_tests::plan::Origin;
use clarith_tests::report::{CaseResult, Excerpt, Recording, SourceLine};
use clarith_tests::runner::excerpt;
use clarith_tests::suite::{Code, Source, Suite};

use crate::figures::source::{AnnotatedSource, LineAt, blamed_or_named_lines};
use crate::message::ResultWithOptions;
use crate::model::{CaseState, CellId, Model, NodeId};

type Record = Option<Arc<ResultWithOptions>>;

/// The results that a case's view is made from.
pub struct Basis {
    own: Record,
    /// Only one case of a check is searched, and its goals serve the others.
    searched: Record,
    /// A suite's case that passes has no source of its own.
    suite: Option<Arc<Suite>>,
}

impl Basis {
    pub fn of(model: &Model, CellId { node, column }: CellId) -> Self {
        let (tree, column) = (&model.tree, model.results.columns.get(column));
        let own = column.and_then(|it| it.cell_or_file_cell(tree, node)?.record.clone());
        let own_sources = own.as_ref().map_or(&[][..], |it| &it.result.sources);
        // A case that has not run again yet may have the source as it was before an edit.
        let is_of_same_source =
            |other: &[Excerpt]| own_sources.iter().all(|it| other.contains(it) || it.first_line > 1);
        let suite = match tree.item_of(node).map(|item| &item.source) {
            Some(Origin::Suite(suite)) => Some(suite.clone()),
            _ => None,
        };
        let cells = [&node].into_iter().chain(shapes_beside(model, node)).filter_map(|&case| column?.cell(case));
        let records = cells
            .filter(|it| it.state() != Some(CaseState::Waiting) || !own_sources.is_empty())
            .filter_map(|it| it.record.as_ref());
        let usable = records.filter(|it| !it.result.sources.is_empty() && is_of_same_source(&it.result.sources));
        Self { searched: usable.min_by_key(|it| it.result.coverage.is_none()).cloned(), own, suite }
    }

    pub fn is(&self, other: &Self) -> bool {
        let address = |record: &Record| record.as_ref().map(Arc::as_ptr);
        let addresses = |it: &Self| (address(&it.own), address(&it.searched), it.suite.as_ref().map(Arc::as_ptr));
        addresses(self) == addresses(other)
    }

    fn stored_sources(&self) -> Option<&[Excerpt]> {
        self.own.iter().chain(&self.searched).map(|it| &it.result.sources[..]).find(|sources| !sources.is_empty())
    }

    fn suite_source(&self) -> Option<&Source> {
        if let Code::Source(source) = &self.suite.as_ref()?.code { Some(source) } else { None }
    }

    pub fn has_source(&self) -> bool {
        self.stored_sources().is_some() || self.suite_source().is_some()
    }
}

/// All the cases of the check that has this one. A suite's cases have nothing to do with each other, so it has none.
fn shapes_beside(model: &Model, node: NodeId) -> &[NodeId] {
    let tree = &model.tree;
    let is_check = tree.item_of(node).is_some_and(|item| matches!(item.source, Origin::Sweep(_)));
    tree[node].parent.filter(|_| is_check).map_or(&[], |parent| &tree[parent].children)
}

/// One shape of a check may pass after half a mend.
pub fn other_shape_fails(model: &Model, CellId { node, column }: CellId) -> bool {
    let cell = |&shape: &NodeId| model.results.columns.get(column)?.cell(shape);
    shapes_beside(model, node).iter().filter_map(cell).any(|cell| cell.state() == Some(CaseState::Failed))
}

/// The description of a suite with thousands of cases is left out, since each frame counts the lines.
fn code_of(Source { text, origin, first_line }: &Source) -> Excerpt {
    const LONG_DESCRIPTION: usize = 1 << 16;
    let (description, code) = text.split_at(text.rfind("!*/").filter(|&end| end > LONG_DESCRIPTION).unwrap_or(0));
    Excerpt { origin: origin.clone(), first_line: first_line + description.matches('\n').count(), text: code.into() }
}

pub struct ShownCase {
    pub basis: Basis,
    /// There is at least one.
    pub files: Vec<Excerpt>,
    pub blamed: Vec<(SourceLine, String)>,
    pub recordings: Vec<Recording>,
}

impl ShownCase {
    pub fn new(basis: Basis) -> Option<Self> {
        let files = basis.stored_sources().map(Vec::from).or_else(|| Some(vec![code_of(basis.suite_source()?)]))?;
        let result = basis.own.as_ref().map(|it| &it.result);
        let mut blamed = result.map(|it| blamed_or_named_lines(it, &files)).unwrap_or_default();
        // Only the case that was searched can name the line of a carry.
        let searched =
            basis.searched.as_ref().filter(|_| blamed.is_empty() && result.is_some_and(|it| it.status.is_bad()));
        if let Some(other) = searched.map(|it| &it.result) {
            blamed.extend(
                other.blamed_lines().into_iter().map(|(line, why)| (line, format!("From {}: {why}", other.name))),
            );
        }
        let recordings =
            result.into_iter().flat_map(|it| &it.recordings).filter(|it| !it.steps.is_empty()).cloned().collect();
        Some(Self { basis, files, blamed, recordings })
    }

    pub fn record(&self) -> Option<&Arc<ResultWithOptions>> {
        self.basis.own.as_ref()
    }

    pub fn result(&self) -> Option<&CaseResult> {
        Some(&self.record()?.result)
    }

    /// The result that has the search, or the reason why there was none.
    pub fn searched(&self) -> Option<&CaseResult> {
        Some(&self.basis.searched.as_ref()?.result)
    }

    pub fn suite(&self) -> Option<&Arc<Suite>> {
        self.basis.suite.as_ref()
    }

    pub fn source(&self) -> AnnotatedSource<'_> {
        AnnotatedSource {
            files: &self.files,
            coverage: self.searched().and_then(|it| it.coverage.as_deref()).filter(|it| it.goals > 0),
            blamed: &self.blamed,
        }
    }

    /// Where the view opens.
    pub fn first_line(&self, model: &Model, node: NodeId) -> LineAt {
        let of_result = self.result().or(self.searched()).and_then(|result| self.source().first_line(result));
        let of_kernel = || {
            let suite = self.suite()?;
            let kernel = excerpt(suite, &suite.cases.get(model.tree[node].case?)?.kernel)?;
            self.source().find(&SourceLine { file: kernel.origin, line: kernel.first_line as u32 })
        };
        of_result.or_else(of_kernel).unwrap_or_default()
    }
}
