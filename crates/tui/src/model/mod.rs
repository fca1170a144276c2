//! What the panels share: devices, settings, the tree of suites, and results.

mod devices;
mod filter;
mod loading;
mod results;
mod running;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

use clarith_tests::options::CaseOptions;
use clarith_tests::options::RawFlags;
use clarith_tests::report::Report;
use clarith_tests::runner::Settings;
pub use clarith_tests::suite::DEMONSTRATION;

pub use devices::Devices;
pub use filter::{Filter, Showing};
pub use results::{Column, Mark, Results, Spot, Tally};
pub use running::{Run, Target};
pub use tree::{NodeId, Tree};

use crate::message::{Checks, Effect, Message, Wanted};

pub struct Model {
    pub devices: Devices,
    pub settings: Settings,
    /// Of sweeps and checks.
    pub extent: CaseOptions,
    checks: Option<Checks>,
    /// What was last typed into those forms.
    pub last_check: RawFlags,
    pub last_sweep: RawFlags,
    pub baseline: Option<PathBuf>,
    pub tree: Tree,
    pub results: Results,
    /// The one that is going, or else the last.
    pub run: Option<Run>,
    pub last_report: Option<Arc<Report>>,
    /// Doubts about inline PTX, from the last run.
    pub warnings: Vec<String>,
    /// Good or bad news, shown until the next key.
    pub notice: Option<Result<String, String>>,
    pub captures_mouse: bool,
    /// The suite that the calculator last added a case to.
    pub case_file: String,
    /// Asked for, and not yet handed to the runtime.
    pub effects: Vec<Effect>,
    /// What runs as soon as devices and suites are known and no other run is going.
    queued: Vec<Target>,
    loads_awaited: usize,
}

impl Model {
    pub fn new(devices: Vec<String>, settings: Settings, paths: Vec<PathBuf>, captures_mouse: bool) -> Self {
        let mut model = Self {
            devices: Devices::wanting(devices),
            settings,
            extent: CaseOptions::default(),
            checks: None,
            last_check: RawFlags::default(),
            last_sweep: RawFlags::default(),
            baseline: None,
            tree: Tree::new(),
            results: Results::default(),
            run: None,
            last_report: None,
            warnings: Vec::new(),
            notice: None,
            captures_mouse,
            case_file: "calculator.cl".into(),
            effects: vec![Effect::Discover, Effect::ReadHistory],
            queued: Vec::new(),
            loads_awaited: 0,
        };
        model.load(Wanted::Embedded);
        model.load_generated();
        model.open(paths);
        model
    }

    pub fn say(&mut self, news: impl Into<String>) {
        self.notice = Some(Ok(news.into()));
    }

    pub fn complain(&mut self, problem: impl Into<String>) {
        self.notice = Some(Err(problem.into()));
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Discovered(inventory) => {
                if let Err(problem) = self.devices.found(inventory) {
                    self.complain(problem);
                }
            }
            Message::Examined(findings) => self.devices.findings = findings,
            Message::Loaded(loaded) => self.shelve(loaded),
            Message::Saved(files) => self.reload(&files),
            Message::CheckSaved(list) => self.run_checks(Checks::File(list)),
            Message::Running(event) => self.follow_run(event),
            Message::RunEnded(report) => self.end_run(report),
            Message::Tick => self.run.iter_mut().for_each(Run::tick),
            Message::Done(outcome) => self.notice = Some(outcome),
            _ => {}
        }
        self.start_queued();
    }
}
