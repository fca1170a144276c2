//! Asks the runtime to load suites, sweeps, checks and reports, and puts them in the tree when they arrive.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_core::device::Device;
use clarith_tests::checks_file::is_checks_file;
use clarith_tests::options::{RawFlags, RawValue};
use clarith_tests::report::Report;

use super::{CaseState, CellId, Model, RunProgress, RunTarget, Tally};
use crate::message::Effect;
use crate::tree_items::{LoadResult, RunAfterLoad, TreeSource, UserChecks};

impl Model {
    pub fn load(&mut self, request: TreeSource) {
        self.loads_awaited += 1;
        self.effects.push(Effect::Load(request));
    }

    /// Loads the standard sweeps and the user's checks, which depend on the settings. Their results so far are kept.
    pub fn load_generated(&mut self) {
        self.load(TreeSource::Sweeps(self.settings.build.backend, self.case_options.clone()));
        self.load_checks(RunAfterLoad::Dependents(Vec::new()));
    }

    /// The options for how many operands to try, as flags.
    pub fn case_flags(&self) -> RawFlags {
        let mut flags = RawFlags::of_texts([("count", self.case_options.count.map(|count| count.to_string()))]);
        flags.0.extend(self.case_options.exhaustive.then(|| ("exhaustive".into(), RawValue::On)));
        flags
    }

    /// Opens suites, folders, reports and a file of checks.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let (mut lists, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_checks_file(path));
        // Checks come first, so that a report's cases find them in the tree.
        if let Some(list) = lists.pop() {
            self.replace_checks(UserChecks::File(list), RunAfterLoad::None);
        }
        if !lists.is_empty() {
            self.show_error("The lab holds one file of checks at a time, and has opened the last.");
        }
        if !others.is_empty() {
            self.load(TreeSource::Paths(others));
        }
    }

    pub fn run_checks(&mut self, checks: UserChecks) {
        self.replace_checks(checks, RunAfterLoad::All);
    }

    fn replace_checks(&mut self, checks: UserChecks, run_after: RunAfterLoad) {
        if let Some(UserChecks::File(former)) = self.checks.replace(checks.clone())
            && !matches!(checks, UserChecks::File(list) if list == former)
        {
            self.notify(format!("The lab holds one set of checks at a time, so {} is closed.", former.display()));
        }
        self.load_checks(run_after);
    }

    fn load_checks(&mut self, run_after: RunAfterLoad) {
        if let Some(checks) = self.checks.clone() {
            let case_options = self.case_flags();
            self.load(TreeSource::Checks { checks, case_options, run_after });
        }
    }

    pub fn is_loading(&self) -> bool {
        self.loads_awaited > 0
    }

    pub(super) fn reload(&mut self, saved: &[PathBuf]) {
        let affected = Vec::from_iter(self.tree.items().map(|(_, item)| item).filter(|item| item.reads_any(saved)));
        let has_checks = affected.iter().any(|item| item.is_check());
        let suites = Vec::from_iter(affected.into_iter().filter_map(|item| item.reload.clone()));
        suites.into_iter().for_each(|request| self.load(request));
        if has_checks {
            self.load_checks(RunAfterLoad::Dependents(saved.into()));
        }
    }

    pub(super) fn insert_loaded(
        &mut self,
        LoadResult { request, items, reports, expectations, seed, problems }: LoadResult,
    ) {
        self.loads_awaited -= 1;
        let run_after = match &request {
            TreeSource::Suite { .. } | TreeSource::Sweep(..) => &RunAfterLoad::All,
            TreeSource::Checks { run_after, .. } => run_after,
            _ => &RunAfterLoad::None,
        };
        let (mut inserted, mut gone) = (Vec::new(), Vec::new());
        for item in items {
            let runs_now = match run_after {
                RunAfterLoad::None => false,
                RunAfterLoad::All => true,
                RunAfterLoad::Dependents(saved) => item.reads_any(saved),
            };
            let (node, lost) = self.tree.insert(item);
            gone.extend(lost);
            inserted.push(node);
            if runs_now {
                self.results.forget_passes(&self.tree, node);
                self.queued.push(RunTarget::Nodes(vec![node]));
            }
        }
        if let TreeSource::Checks { run_after, .. } = &request {
            let former = self.tree.items().filter(|(node, item)| item.is_check() && !inserted.contains(node));
            gone.extend(
                Vec::from_iter(former.map(|(node, _)| node)).into_iter().flat_map(|node| self.tree.remove(node)),
            );
            // New checks drop their old results, since another function may have had the same name.
            gone.extend(
                inserted
                    .iter()
                    .flat_map(|&node| self.tree.cases(node))
                    .filter(|_| !matches!(run_after, RunAfterLoad::Dependents(_))),
            );
        }
        if let (Some(seed), RunAfterLoad::None | RunAfterLoad::All) = (seed, run_after) {
            self.settings.seed = seed;
        }
        gone.into_iter().for_each(|case| self.results.forget(&self.tree, case));
        if let (TreeSource::Baseline(file), Some(expectations)) = (request, expectations) {
            (self.baseline, self.settings.expectations) = (file, expectations);
        }
        reports.into_iter().for_each(|(name, report)| self.show_report(&name, report));
        self.tree.recount();
        if !problems.is_empty() {
            self.show_error(problems.join("\n"));
        }
    }

    fn show_report(&mut self, name: &str, mut report: Report) {
        let (options, mut tally) = (Arc::new(report.options.clone()), Tally::default());
        for result in std::mem::take(&mut report.cases) {
            let unlisted = Device { label: result.device.clone(), ..Device::default() };
            let column = self.results.column_for(report.device(&result.device).unwrap_or(&unlisted), Some(name));
            let node = self.tree.find_or_add(&result);
            tally.add(CaseState::of(&result), 1);
            self.results.record(&self.tree, CellId { node, column }, result, &options);
        }
        if !self.is_running() {
            let partial = if report.partial { ", which was cut short" } else { "" };
            self.run = Some(RunProgress::from_report(tally, format!("in {name}{partial}"), report.partial));
            self.warnings = report.warnings;
        }
    }
}
