//! What the panels share: devices, settings, the tree of suites, and results.

mod devices;
mod filter;
mod loading;
mod progress_rate;
mod results;
mod running;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

use clarith_tests::options::{CaseOptions, RawFlags};
use clarith_tests::report::{Excerpt, Report};
use clarith_tests::runner::Settings;

pub use devices::Devices;
pub use filter::{Filter, StatusFilter};
pub use progress_rate::ProgressRate;
pub use results::{CaseState, CellId, Column, Results, Tally};
pub use running::{RunProgress, RunTarget};
pub use tree::{NodeId, Tree};

use crate::message::{Effect, Message};
use crate::tree_items::{TreeSource, UserChecks};

pub struct Model {
    pub devices: Devices,
    pub settings: Settings,
    /// How many operands sweeps and checks try.
    pub case_options: CaseOptions,
    checks: Vec<UserChecks>,
    /// What was last typed into the forms for a check and for a sweep.
    pub last_check: RawFlags,
    pub last_sweep: RawFlags,
    pub baseline: Option<PathBuf>,
    pub tree: Tree,
    pub results: Results,
    /// The run that is in progress, or else the last one.
    pub run: Option<RunProgress>,
    pub last_report: Option<Arc<Report>>,
    /// The last run's warnings about inline PTX.
    pub warnings: Vec<String>,
    /// A success or an error, which is shown until the next key is pressed.
    pub notice: Option<Result<String, String>>,
    pub captures_mouse: bool,
    /// The suite that the calculator last added a case to.
    pub case_file: String,
    /// The effects that have not yet been handed to the runtime.
    pub effects: Vec<Effect>,
    /// What runs as soon as devices and suites are known and no other run is going.
    queued: Vec<RunTarget>,
    loads_awaited: usize,
}

impl Model {
    pub fn new(devices: Vec<String>, settings: Settings, paths: Vec<PathBuf>, captures_mouse: bool) -> Self {
        let mut model = Self {
            devices: Devices::new(devices),
            settings,
            case_options: CaseOptions::default(),
            checks: Vec::new(),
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
        model.load(TreeSource::Embedded);
        model.load_generated();
        model.open(paths);
        model
    }

    pub fn notify(&mut self, news: impl Into<String>) {
        self.notice = Some(Ok(news.into()));
    }

    pub fn show_error(&mut self, problem: impl Into<String>) {
        self.notice = Some(Err(problem.into()));
    }

    /// Opens the editor on a `source` of the case at `node`. Source that is in none of the user's files opens as a copy.
    pub fn edit(&mut self, node: NodeId, source: &Excerpt, line: usize) {
        self.effects.push(match self.tree.item_of(node).is_some_and(|item| !item.files.is_empty()) {
            true => Effect::Edit { file: source.origin.clone().into(), line },
            false => Effect::EditCopy(source.clone(), line),
        });
    }

    pub fn save_reproducer(&mut self, cell_id: CellId) {
        let failure = self
            .results
            .failure(cell_id)
            .map(|record| (record.clone(), self.results.columns[cell_id.column].device.clone()));
        self.effects.extend(failure.map(|(record, device)| Effect::SaveReproducer(record, device.into())));
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Discovered(inventory) => {
                if let Err(problem) = self.devices.set_inventory(inventory) {
                    self.show_error(problem);
                }
            }
            Message::DoctorFindings(findings) => self.devices.findings = findings,
            Message::Loaded(loaded) => self.insert_loaded(loaded),
            Message::FilesSaved(files) => self.reload(&files),
            Message::CheckSetUp(Ok(checks)) => self.run_checks(checks),
            Message::Described(Ok(file)) => {
                // The editor cannot start yet, since the keyboard is free for it only while a key is being handled.
                self.notify(format!("Wrote {}. Its sizes are guesses: L now edits them.", file.display()));
                self.open(vec![file]);
            }
            Message::Described(Err(problem)) => self.show_error(problem),
            Message::Running(event) => self.follow_run(event),
            Message::RunEnded(report) => self.end_run(report),
            Message::Tick => self.run.iter_mut().for_each(RunProgress::tick),
            Message::Done(outcome) => self.notice = Some(outcome),
            _ => {}
        }
        self.start_queued();
    }
}
