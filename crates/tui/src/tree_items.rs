//! What the tree of suites holds, and the requests by which it is read from files.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_core::backend::Backend;
use clarith_tests::expectations::Expectations;
use clarith_tests::options::{CaseOptions, RawFlags};
use clarith_tests::plan::Origin;
use clarith_tests::report::Report;

/// A set of the user's checks. The tree holds any number of files, and the check that was typed last.
#[derive(Clone, Debug, PartialEq)]
pub enum UserChecks {
    Typed { files: Vec<PathBuf>, flags: RawFlags },
    File(PathBuf),
}

impl UserChecks {
    /// The name of a typed check that cannot be set up.
    pub const TYPED_NAME: &str = "your check";

    /// The headings that its checks are under. No other set has the same.
    pub fn headings(&self) -> Vec<String> {
        let file = if let Self::File(path) = self { Some(path.display().to_string()) } else { None };
        [headings::CHECK.into()].into_iter().chain(file).collect()
    }
}

/// Which of the items should run as soon as they are loaded.
#[derive(Clone, Debug)]
pub enum RunAfterLoad {
    None,
    All,
    /// The items that depend on any of these files.
    Dependents(Vec<PathBuf>),
}

/// Something to be read into the tree of suites.
#[derive(Clone, Debug)]
pub enum TreeSource {
    Embedded,
    Sweeps(Backend, CaseOptions),
    /// Suites, folders and saved reports.
    Paths(Vec<PathBuf>),
    /// A suite that is in the tree already.
    Suite {
        path: PathBuf,
        id: String,
        run_after: RunAfterLoad,
    },
    /// The sweeps that the flags of the form select.
    Sweep(Backend, RawFlags),
    Checks {
        /// Every set that is open, in the order in which they were opened.
        all: Vec<UserChecks>,
        /// The one that has just been opened. Only its checks lose their results, and may run at once.
        opened: Option<UserChecks>,
        case_options: RawFlags,
        run_after: RunAfterLoad,
    },
    Baseline(Option<PathBuf>),
}

/// What came of a [`TreeSource`].
pub struct LoadResult {
    pub request: TreeSource,
    pub items: Vec<TreeItem>,
    /// Each report, with the name of its file.
    pub reports: Vec<(String, Report)>,
    pub expectations: Option<Arc<Expectations>>,
    /// The seed that a file of checks sets.
    pub seed: Option<u64>,
    pub problems: Vec<String>,
}

impl LoadResult {
    pub fn new(request: TreeSource, items: Vec<TreeItem>) -> Self {
        Self { request, items, reports: Vec::new(), expectations: None, seed: None, problems: Vec::new() }
    }
}

/// The headings at the top of the tree.
pub mod headings {
    pub const FILES: &str = "Your files";
    pub const CHECK: &str = "Your checks";
    pub const FUZZING: &str = "Found by fuzzing";
    pub const REPORTS: &str = "Only in reports";
    pub const EMBEDDED: &str = "Embedded suites";
    pub const SWEEPS: &str = "Sweeps";
    pub const ALL: [&str; 6] = [FILES, CHECK, FUZZING, REPORTS, EMBEDDED, SWEEPS];
}

/// A source of cases, and its place in the tree.
#[derive(Clone, Debug)]
pub struct TreeItem {
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
    pub label: String,
    pub source: Origin,
    /// The user's files that it was read from, and then the headers that those may include.
    pub files: Vec<PathBuf>,

    /// The user opened the item, so it runs when nothing is selected.
    pub is_named: bool,
}

impl TreeItem {
    /// An item that was read from none of the user's files.
    pub fn new(headings: Vec<String>, label: String, source: Origin) -> Self {
        Self { headings, label, source, files: Vec::new(), is_named: false }
    }

    pub fn reads_any(&self, files: &[PathBuf]) -> bool {
        self.files.iter().any(|file| files.contains(file))
    }

    /// How to read it again, if it is one of the user's suites.
    pub fn reload(&self, run_after: RunAfterLoad) -> Option<TreeSource> {
        let is_suite = self.headings.first().is_some_and(|heading| heading == headings::FILES);
        is_suite.then(|| TreeSource::Suite { path: self.source.name().into(), id: self.source.id().into(), run_after })
    }

    /// Whether it is one of the user's checks.
    pub fn is_check(&self) -> bool {
        self.headings.first().is_some_and(|heading| heading == headings::CHECK)
    }
}
