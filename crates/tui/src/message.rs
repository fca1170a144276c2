//! How the lab's state and its runtime communicate. A [`Message`] tells the state what has happened. An [`Effect`]
//! asks the runtime to do something, and the result comes back as a message.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_arith::expr::Formula;
use clarith_core::backend::BuildSettings;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::doctor::Finding;
use clarith_core::inventory::Inventory;
use clarith_tests::bench::{Measurement, Peaks, Rate};
use clarith_tests::calc::Calculation;
use clarith_tests::error_chart::{ErrorSample, Sampling};
use clarith_tests::fuzz::Campaign;
use clarith_tests::harness::Subject;
use clarith_tests::options::{FormError, RawFlags};
use clarith_tests::plan::Job;
use clarith_tests::report::{CaseResult, Change, Excerpt, RecordedOptions, Recording, Report};
use clarith_tests::runner::{self, Settings};
use clarith_tests::suite::Suite;
use clarith_text::DeviceLabel;

use crate::history::HistoryEntry;
use crate::pair_map::PairMap;
use crate::tree_items::{LoadResult, TreeSource, UserChecks};

pub enum Message {
    /// Nothing was written, because the files in the list exist and the user must be asked.
    WouldReplace(ReportFiles, Vec<PathBuf>),
    Input(crossterm::event::Event),
    /// A frame is about to be drawn, so elapsed times should be updated.
    Tick,
    Discovered(Inventory),
    DoctorFindings(Vec<Finding>),
    Loaded(LoadResult),
    /// Watched files were saved.
    FilesSaved(Vec<PathBuf>),
    Running(runner::Event),
    RunEnded(Result<Arc<Report>, String>),
    MapDecoded(Arc<ResultWithOptions>, Option<Arc<PairMap>>),
    History(Vec<HistoryEntry>),
    Calculated {
        request_id: u64,
        target: CalcTarget,
        answer: Result<Calculation, NoAnswer>,
    },
    Bench(BenchEvent),
    ChartMeasured(Arc<ChartRequest>, DeviceLabel, Result<Vec<ErrorSample>, String>),
    Compared([PathBuf; 2], Result<Vec<Change>, String>),
    /// The check of the form is sound, and is now among these checks.
    CheckSetUp(Result<UserChecks, FormError>),
    ThreadRecorded(Result<Recording, String>),
    /// The file that now describes a program's launch.
    Described(Result<PathBuf, String>),
    /// The success or failure of an effect, in words for the user.
    Done(Result<String, String>),
}

pub enum Effect {
    Discover,
    Load(TreeSource, BuildOptions),
    Run {
        devices: Vec<Device>,
        present: Vec<Device>,
        jobs: Vec<Job>,
        settings: Settings,
        /// If there is one, this fuzzing campaign runs in place of the jobs.
        campaign: Option<Campaign>,
    },
    CancelRun,
    /// Decodes a failure's map of operand pairs, which is too slow to do between two frames.
    DecodeMap(Arc<ResultWithOptions>),
    /// Replaces any earlier request that these targets have not started on.
    Calculate {
        request_id: u64,
        formula: Formula,
        targets: Vec<CalcTarget>,
    },
    /// Measures one device after another, so that none slows another down.
    RunBench {
        plans: Vec<(Vec<Measurement>, Device)>,
        build_options: BuildOptions,
    },
    CancelBench,
    /// Replaces any chart that is being measured.
    Chart {
        request: Arc<ChartRequest>,
        devices: Vec<Device>,
        build: BuildSettings,
    },
    Compare([PathBuf; 2]),
    /// Reads the files of a check that was typed, and adds it to the `list` if there is one.
    SetUpCheck {
        list: Option<PathBuf>,
        files: Vec<PathBuf>,
        flags: RawFlags,
    },
    RecordThread(Box<ThreadRequest>),
    /// Drafts a description of the program's launch, in a new file.
    Describe {
        program: PathBuf,
        description: PathBuf,
        device: Box<Device>,
        build: BuildSettings,
    },
    ReadHistory,
    AppendHistory(HistoryEntry),
    AppendCase(PathBuf, Formula),
    SaveReproducer(Arc<ResultWithOptions>, Box<Device>),
    SaveRun(ReportFiles),
    Copy(String),
    Edit {
        file: PathBuf,
        line: usize,
    },
    /// Opens source that has no file of its own in the editor, at a line as its origin counts them.
    EditCopy(Excerpt, usize),
    CaptureMouse(bool),
    Suspend,
    Quit,
}

/// The files that a run is to be written to.
#[derive(Clone)]
pub struct ReportFiles {
    pub run: Arc<Report>,
    pub report: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// The user has agreed to change the files that already exist.
    pub is_confirmed: bool,
}

/// Asks for a float function's error over a range of its first operand.
pub struct ChartRequest {
    pub subject: Arc<Subject>,
    pub sampling: Sampling,
}

/// Asks for the run of one thread of a suite's case.
pub struct ThreadRequest {
    pub suite: Arc<Suite>,
    pub case: usize,
    /// The block, and the thread in it.
    pub thread: [usize; 2],
    /// The source is compiled as it is for this device.
    pub device: Device,
    pub settings: Settings,
}

/// Why a device has no answer for the calculator.
#[derive(Clone)]
pub enum NoAnswer {
    /// The device or its language lacks an operation, which is no fault.
    Unsupported(String),
    Failed(String),
}

/// The progress of a run of benchmarks.
pub enum BenchEvent {
    Peaks(Peaks),
    Started(Measurement),
    Finished(DeviceLabel, Measurement, Result<Rate, String>),
    Ended,
}

/// A device and a back end on which the calculator evaluates expressions.
#[derive(Clone, Debug, PartialEq)]
pub struct CalcTarget {
    pub device: Arc<Device>,
    pub build: BuildSettings,
}

/// A result, with the options of its run.
pub struct ResultWithOptions {
    pub result: CaseResult,
    pub options: Arc<RecordedOptions>,
}
