//! Starts runs and follows their progress. One run goes at a time, and whatever is asked for meanwhile waits in a
//! queue.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clarith_core::device::Device;
use clarith_core::inventory::Inventory;
use clarith_tests::fuzz::Campaign;
use clarith_tests::plan::{Job, Origin};
use clarith_tests::report::{RecordedOptions, Report, SourceLine};
use clarith_tests::runner::{Activity, Event, Stage};
use clarith_tests::suite::runs_by_default;
use clarith_text::DeviceLabel;

use super::{CaseState, CellId, Filter, Model, NodeId, ProgressRate, Tally, Tree};
use crate::message::Effect;
use crate::tree_items::TreeItem;

pub enum RunTarget {
    /// The selected cases. If there are none, it is the user's files, or else the embedded suites, narrowed by the
    /// filter. If the filter hides all of those, it is every case that the filter shows.
    Default(Filter),
    Nodes(Vec<NodeId>),
    /// One case, on the device where it failed if that is present.
    Rerun(CellId),
    Fuzzing(Campaign),
}

pub struct RunProgress {
    /// How many of the `total` cases are done, counted over all devices.
    pub done: f64,
    pub total: usize,
    /// While fuzzing, how many programs have been tried.
    pub programs: Option<u64>,
    pub tally: Tally,
    pub elapsed: Duration,
    /// How the run ended, such as `in 1.2 s`. `None` while it is in progress.
    pub ending: Option<String>,
    pub is_partial: bool,
    /// How long a timed campaign of fuzzing goes on.
    time_limit: Option<Duration>,
    pace: ProgressRate,
    /// By the number of its thread, each thing that is being done, and since when.
    activities: BTreeMap<usize, (Instant, Activity)>,
    started: Instant,
    /// The cases whose sources and options are still those that this run was given.
    current: BTreeSet<NodeId>,
    /// Some case is no longer among those, so its report is not kept.
    is_outdated: bool,
    /// Each device's label and column.
    columns: Vec<(DeviceLabel, usize)>,
    options: Arc<RecordedOptions>,
}

impl RunProgress {
    fn new(total: usize, columns: Vec<(DeviceLabel, usize)>, options: RecordedOptions) -> Self {
        let (tally, started, options) = (Tally::default(), Instant::now(), options.into());
        Self {
            done: 0.0,
            total,
            programs: None,
            tally,
            elapsed: Duration::ZERO,
            ending: None,
            is_partial: false,
            time_limit: None,
            pace: ProgressRate::default(),
            activities: BTreeMap::new(),
            started,
            current: BTreeSet::new(),
            is_outdated: false,
            columns,
            options,
        }
    }

    pub(super) fn from_report(tally: Tally, ending: String, is_partial: bool) -> Self {
        Self { tally, ending: Some(ending), is_partial, ..Self::new(0, Vec::new(), RecordedOptions::default()) }
    }

    pub fn has_tested_something(&self) -> bool {
        self.tally.count(CaseState::Passed) > 0 || self.programs > Some(0)
    }

    pub fn share(&self) -> f64 {
        self.time_limit.map_or(self.done / self.total.max(1) as f64, |limit| self.elapsed.div_duration_f64(limit))
    }

    /// What has been going on the longest.
    pub fn activity(&self) -> Option<&Activity> {
        self.activities.values().min_by_key(|(since, _)| *since).map(|(_, activity)| activity)
    }

    pub fn time_left(&self) -> Option<Duration> {
        let is_diagnosing = self.activity().is_some_and(|it| it.stage == Stage::Diagnosing);
        match self.time_limit {
            Some(limit) => limit.checked_sub(self.elapsed),
            None => self.pace.time_left().filter(|_| !is_diagnosing),
        }
    }

    pub(super) fn tick(&mut self) {
        if self.ending.is_none() {
            self.elapsed = self.started.elapsed();
            self.pace.note(self.elapsed, self.share());
        }
    }
}

impl Model {
    /// Whether a run is in progress or queued.
    pub fn is_running(&self) -> bool {
        self.is_busy() || !self.queued.is_empty()
    }

    pub fn is_waiting(&self) -> bool {
        self.is_running() && !self.is_busy()
    }

    fn is_busy(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.ending.is_none())
    }

    pub fn run(&mut self, target: RunTarget) {
        if self.is_busy() {
            self.notify("That runs when this run ends. Esc cancels both.");
        }
        self.queued.push(target);
        self.start_queued();
    }

    /// Has the check at `node` search one `line` harder from now on, and runs it. Returns the case that does the search.
    pub fn search_harder(&mut self, node: NodeId, line: SourceLine) -> Option<NodeId> {
        let Origin::Sweep(sweep) = &self.tree.item_of(node)?.source else { return None };
        let (sweep, index) = sweep.searching_harder(line)?;
        let check = self.tree.replace_source(node, sweep.into())?;
        let case = self.tree.cases(check).find(|&case| self.tree[case].case == Some(index))?;
        self.run(RunTarget::Nodes(vec![case]));
        Some(case)
    }

    pub fn run_failed(&mut self) {
        self.run(RunTarget::Nodes(self.results.failures().map(|cell_id| cell_id.node).collect()));
    }

    pub fn cancel_run(&mut self) {
        self.queued.clear();
        self.effects.push(Effect::CancelRun);
    }

    /// The source or the options of the cases under `node` have changed. Their passes are forgotten, and so are their report and the
    /// results that a run has yet to bring. A run that has no others to bring is stopped.
    pub(super) fn forget_outdated(&mut self, node: NodeId) {
        self.results.forget_passes(&self.tree, node);
        let is_under = |case| self.tree.ancestors(case).any(|it| it == node);
        self.last_report.take_if(|report| report.cases.iter().filter_map(|case| self.tree.find(case)).any(is_under));
        if let Some(run) = self.run.as_mut().filter(|run| run.ending.is_none() && !run.current.is_empty()) {
            let before = run.current.len();
            run.current.retain(|&case| !is_under(case));
            run.is_outdated |= run.current.len() < before;
            self.effects.extend(run.current.is_empty().then_some(Effect::CancelRun));
        }
    }

    /// The devices of the last run, if it was of CUDA alone. Those need not be the chosen ones, which may not run CUDA.
    pub fn devices_of_cuda_run(&self) -> Vec<&Device> {
        let columns = self.run.iter().flat_map(|run| &run.columns);
        let devices =
            Vec::from_iter(columns.filter_map(|&(_, column)| Some(&self.results.columns.get(column)?.device)));
        if devices.iter().all(|it| it.toolkit.is_some()) { devices } else { Vec::new() }
    }

    fn cases_of(&self, target: &RunTarget) -> Vec<NodeId> {
        let tree = &self.tree;
        match target {
            RunTarget::Nodes(nodes) => nodes.iter().flat_map(|&node| tree.cases(node)).collect(),
            RunTarget::Fuzzing(_) => Vec::new(),
            RunTarget::Rerun(cell_id) => tree.cases(cell_id.node).collect(),
            RunTarget::Default(_) if tree[Tree::ROOT].selected > 0 => {
                tree.cases(Tree::ROOT).filter(|&case| tree[case].selected > 0).collect()
            }
            RunTarget::Default(filter) => {
                let has_named = tree.items().any(|(_, item)| item.is_named);
                let is_usual = |item: &TreeItem| match &item.source {
                    _ if has_named => item.is_named,
                    Origin::Suite(suite) => suite.path.is_none() && runs_by_default(&suite.name),
                    _ => false,
                };
                let usual = tree.items().filter(|(_, item)| is_usual(item));
                let cases: Vec<_> = usual.flat_map(|(node, _)| filter.cases(self, node)).collect();
                if cases.is_empty() && !filter.is_empty() { filter.cases(self, Tree::ROOT) } else { cases }
            }
        }
    }

    fn earlier_device(&self, targets: &[RunTarget]) -> Option<&Device> {
        let [RunTarget::Rerun(cell_id)] = targets else { return None };
        self.results.columns.get(cell_id.column).map(|column| &column.device)
    }

    pub(super) fn start_queued(&mut self) {
        if self.queued.is_empty() || self.is_busy() || self.is_loading() || self.devices.inventory.is_none() {
            return;
        }
        // Queued targets run together, except that a fuzzing campaign runs alone.
        let is_fuzzing = |target: &RunTarget| matches!(target, RunTarget::Fuzzing(_));
        let together = self.queued.iter().position(is_fuzzing).unwrap_or(self.queued.len()).max(1);
        let targets = Vec::from_iter(self.queued.drain(..together));
        if let [RunTarget::Fuzzing(campaign)] = &targets[..] {
            return match self.devices.require_chosen_for(campaign.language()) {
                Ok(devices) => self.start(devices, &[], Vec::new(), Some(campaign.clone())),
                Err(advice) => self.show_error(advice),
            };
        }
        let wanted: Vec<_> = targets.iter().flat_map(|target| self.cases_of(target)).collect();
        let (cases, mut jobs) = self.tree.jobs(&wanted);
        match (&wanted[..], &jobs[..]) {
            ([], _) => self.show_error("There is nothing to run."),
            (_, []) => self.show_error(
                "Only its result is known. Open its file or its saved reproducer with o, or set up its check with c.",
            ),
            _ => match self.devices.place(&mut jobs, self.earlier_device(&targets)) {
                Ok(devices) => self.start(devices, &cases, jobs, None),
                Err(advice) => self.show_error(advice),
            },
        }
    }

    fn start(&mut self, devices: Vec<Device>, cases: &[NodeId], jobs: Vec<Job>, campaign: Option<Campaign>) {
        let columns: Vec<_> = devices.iter().map(|it| (it.label.clone(), self.results.column_for(it, None))).collect();
        let mut total = 0;
        for (device, &(_, column)) in devices.iter().zip(&columns) {
            let job_of_each = jobs.iter().flat_map(|job| job.cases.iter().map(move |_| job));
            for (&node, _) in cases.iter().zip(job_of_each).filter(|(_, job)| job.runs_on(device)) {
                self.results.await_result(&self.tree, CellId { node, column });
                total += 1;
            }
        }
        let settings = self.settings.clone();
        let (backend, build_options) = (settings.build.backend, settings.build.options.clone());
        let options = RecordedOptions { backend, build_options, compare: settings.compare, seed: settings.seed };
        self.run = Some(RunProgress {
            programs: campaign.as_ref().map(|_| 0),
            time_limit: campaign.as_ref().and_then(Campaign::time_limit),
            current: cases.iter().copied().collect(),
            ..RunProgress::new(total, columns, options)
        });
        self.warnings.clear();
        self.effects.push(Effect::Run {
            devices,
            present: self.devices.inventory.iter().flat_map(Inventory::all_usable).collect(),
            jobs,
            settings,
            campaign,
        });
    }

    pub(super) fn follow_run(&mut self, event: Event) {
        let Some(run) = &mut self.run else { return };
        match event {
            Event::Finished(result) => {
                let is_current = |node| self.tree.descendants(node).any(|it| run.current.contains(&it));
                if run.programs.is_none() && !self.tree.find(&result).map_or(!run.current.is_empty(), is_current) {
                    return;
                }
                run.tally.add(CaseState::of(&result), 1);
                let column = run.columns.iter().find(|(label, _)| *label == result.device);
                if run.programs.is_some() {
                    self.tree.find_or_add(&result);
                    self.tree.recount();
                }
                if let Some((node, &(_, column))) = self.tree.find(&result).zip(column) {
                    self.results.record(&self.tree, CellId { node, column }, *result, &run.options);
                }
            }
            Event::Working { thread, activity: Some(activity) } => {
                _ = run.activities.insert(thread, (Instant::now(), activity))
            }
            Event::Working { thread, activity: None } => _ = run.activities.remove(&thread),
            Event::Progress { done, total } => (run.done, run.total) = (done, total),
            Event::Fuzzed { programs, fraction } => (run.programs, run.done, run.total) = (Some(programs), fraction, 1),
            Event::Warning(warning) => self.warnings.push(warning),
            Event::AbandonedDevice(it) => self.show_error(format!("Gave up on {}: {}", it.device, it.reason)),
        }
    }

    pub(super) fn end_run(&mut self, report: Result<Arc<Report>, String>) {
        self.results.stop_waiting(&self.tree);
        match (report, &mut self.run) {
            (Ok(report), Some(run)) => {
                let how = if report.partial { "when stopped, after" } else { "in" };
                run.ending = Some(format!("{how} {:.1} s", report.seconds));
                (run.programs, run.is_partial) = (report.programs, report.partial);
                run.elapsed = Duration::from_secs_f64(report.seconds);
                // No new result is coming, and an old failure would be taken for one of the source as it is now.
                if report.partial && !run.is_outdated {
                    self.results.drop_outdated(&self.tree, Tree::ROOT);
                }
                self.last_report = Some(report).filter(|_| !run.is_outdated);
            }
            (report, _) => {
                self.run = None;
                self.notice = report.err().map(Err);
            }
        }
    }
}
