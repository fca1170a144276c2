//! What happens to the lab, and what it asks the world to do.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_arith::Tuple;
use clarith_arith::expr::Formula;
use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::build_options::BuildOptions;
use clarith_core::device::{Device, Inventory};
use clarith_core::doctor::Finding;
use clarith_tests::bench::{Measurement, Peaks, Rate};
use clarith_tests::calc::Calculation;
use clarith_tests::expectations::Expectations;
use clarith_tests::fuzz::Campaign;
use clarith_tests::harness::Subject;
use clarith_tests::options::CaseOptions;
use clarith_tests::options::RawFlags;
use clarith_tests::plan::{Job, Origin};
use clarith_tests::profile::{Ranks, Sample};
use clarith_tests::report::{CaseResult, Change, Excerpt, RecordedOptions, Report};
use clarith_tests::runner::{self, Settings};
use clarith_text::DeviceLabel;

use crate::figures::map::Picture;
use crate::history::Entry;

pub enum Message {
    /// Nothing was written, because the files in the list exist and the user must be asked.
    WouldReplace(RunFiles, Vec<PathBuf>),
    Input(crossterm::event::Event),
    /// Time has passed while a device works.
    Tick,
    Discovered(Inventory),
    Examined(Vec<Finding>),
    Loaded(Loaded),
    /// Watched files were saved.
    Saved(Vec<PathBuf>),
    Running(runner::Event),
    RunEnded(Result<Arc<Report>, String>),
    Decoded(Arc<Record>, Option<Arc<Picture>>),
    History(Vec<Entry>),
    Calculated {
        question: u64,
        by: Answerer,
        answer: Result<Calculation, String>,
    },
    Measuring(Measuring),
    Charted(Arc<Charting>, DeviceLabel, Result<Vec<Sample>, String>),
    Compared([PathBuf; 2], Result<Vec<Change>, String>),
    /// A check was added to this file.
    CheckSaved(PathBuf),
    /// What came of an effect, in words for the user.
    Done(Result<String, String>),
}

pub enum Effect {
    Discover,
    Load(Wanted),
    Run {
        devices: Vec<Device>,
        present: Vec<Device>,
        jobs: Vec<Job>,
        settings: Settings,
        /// In place of the jobs.
        campaign: Option<Campaign>,
    },
    CancelRun,
    /// Works out the picture of a failure's map.
    Decode(Arc<Record>),
    /// Replaces any question that these answerers have not started on.
    Calculate {
        question: u64,
        formula: Formula,
        answerers: Vec<Answerer>,
    },
    /// One device after another, so that none slows another down.
    Measure {
        plans: Vec<(Vec<Measurement>, Device)>,
        build_options: BuildOptions,
    },
    CancelMeasuring,
    /// Replaces any chart that is being measured.
    Chart {
        charting: Arc<Charting>,
        devices: Vec<Device>,
        build: BuildSettings,
    },
    Compare([PathBuf; 2]),
    SaveCheck {
        list: PathBuf,
        files: Vec<PathBuf>,
        flags: RawFlags,
        run_options: BuildOptions,
    },
    ReadHistory,
    Remember(Entry),
    AppendCase(PathBuf, Formula),
    SaveReproducer(Arc<Record>, Box<Device>),
    SaveRun(RunFiles),
    Copy(String),
    Edit {
        file: PathBuf,
        line: usize,
    },
    /// Opens source that has no file of its own in the editor.
    EditCopy(Excerpt),
    CaptureMouse(bool),
    Suspend,
    Quit,
}

/// The files that a run is to be written to.
#[derive(Clone)]
pub struct RunFiles {
    pub run: Arc<Report>,
    pub report: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// The user has agreed to change those that exist.
    pub is_confirmed: bool,
}

/// A range of one function to measure, around some operands.
pub struct Charting {
    pub subject: Arc<Subject>,
    pub ranks: Ranks,
    pub around: Tuple,
}

/// The user's checks. The tree holds one set of them at a time.
#[derive(Clone, Debug)]
pub enum Checks {
    Typed { files: Vec<PathBuf>, flags: RawFlags },
    File(PathBuf),
}

impl Checks {
    /// What a typed one is called while it cannot be set up.
    pub const TYPED_NAME: &str = "your check";
}

/// Which of the items that are read are then run.
#[derive(Clone, Debug)]
pub enum Rerun {
    None,
    All,
    Reading(Vec<PathBuf>),
}

/// News of a benchmark.
pub enum Measuring {
    Peaks(Peaks),
    Started(Measurement),
    /// With the device's label.
    Finished(DeviceLabel, Measurement, Result<Rate, String>),
    Ended,
}

/// A device on one back end, as the calculator asks it.
#[derive(Clone, Debug, PartialEq)]
pub struct Answerer {
    pub device: Arc<Device>,
    pub build: BuildSettings,
}

/// Something to be read into the tree of suites.
#[derive(Clone, Debug)]
pub enum Wanted {
    Embedded,
    Sweeps(Backend, CaseOptions),
    /// Suites, folders and saved reports.
    Paths(Vec<PathBuf>),
    /// A suite that is in the tree already.
    Again {
        path: PathBuf,
        id: String,
    },
    /// As the form asks for it.
    Sweep(Backend, RawFlags),
    Checks {
        checks: Checks,
        extent: RawFlags,
        run_options: BuildOptions,
        rerun: Rerun,
    },
    Baseline(Option<PathBuf>),
}

pub struct Loaded {
    pub wanted: Wanted,
    pub items: Vec<Item>,
    /// With their files' names.
    pub reports: Vec<(String, Report)>,
    pub expectations: Option<Arc<Expectations>>,
    /// What a file of checks asks for.
    pub seed: Option<u64>,
    pub problems: Vec<String>,
}

impl Loaded {
    pub fn new(wanted: Wanted, items: Vec<Item>) -> Self {
        Self { wanted, items, reports: Vec::new(), expectations: None, seed: None, problems: Vec::new() }
    }
}

/// A result, with the options of its run.
pub struct Record {
    pub result: CaseResult,
    pub options: Arc<RecordedOptions>,
}

/// The top of the tree, in the order shown.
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
pub struct Item {
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
    pub label: String,
    pub source: Origin,
    /// The user's files that it was read from, includes last.
    pub files: Vec<PathBuf>,
    /// How to read it again when one of those is saved.
    pub again: Option<Wanted>,
    /// The user asked for it, so it runs when nothing is selected.
    pub is_named: bool,
}

impl Item {
    pub fn reads_any(&self, files: &[PathBuf]) -> bool {
        self.files.iter().any(|file| files.contains(file))
    }

    /// Whether it is one of the user's checks.
    pub fn is_check(&self) -> bool {
        self.headings.first().is_some_and(|heading| heading == headings::CHECK)
    }
}
