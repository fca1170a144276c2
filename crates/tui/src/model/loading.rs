//! Asking for suites, sweeps, checks and reports, and putting them in the tree when they come.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_core::device::Device;
use clarith_tests::checks_file::is_checks_file;
use clarith_tests::options::{RawFlags, RawValue};
use clarith_tests::report::Report;

use super::{Mark, Model, Run, Spot, Tally, Target};
use crate::message::{Checks, Effect, Loaded, Rerun, Wanted};

impl Model {
    pub fn load(&mut self, wanted: Wanted) {
        self.loads_awaited += 1;
        self.effects.push(Effect::Load(wanted));
    }

    /// The usual sweeps and the checks depend on the settings. Making them again keeps their results.
    pub fn load_generated(&mut self) {
        self.load(Wanted::Sweeps(self.settings.build.backend, self.extent.clone()));
        self.load_checks(Rerun::Reading(Vec::new()));
    }

    /// What the options say of how much to try.
    pub fn extent_flags(&self) -> RawFlags {
        let mut flags = RawFlags::of_texts([("count", self.extent.count.map(|count| count.to_string()))]);
        flags.0.extend(self.extent.exhaustive.then(|| ("exhaustive".into(), RawValue::On)));
        flags
    }

    /// Suites, folders, reports and a file of checks.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let (mut lists, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_checks_file(path));
        // Checks come first, so that a report's cases find them in the tree.
        if let Some(list) = lists.pop() {
            self.replace_checks(Checks::File(list), Rerun::None);
        }
        if !lists.is_empty() {
            self.complain("The lab holds one file of checks at a time, and has opened the last.");
        }
        if !others.is_empty() {
            self.load(Wanted::Paths(others));
        }
    }

    pub fn run_checks(&mut self, checks: Checks) {
        self.replace_checks(checks, Rerun::All);
    }

    fn replace_checks(&mut self, checks: Checks, rerun: Rerun) {
        if let Some(Checks::File(former)) = self.checks.replace(checks.clone())
            && !matches!(checks, Checks::File(list) if list == former)
        {
            self.say(format!("The lab holds one set of checks at a time, so {} is closed.", former.display()));
        }
        self.load_checks(rerun);
    }

    fn load_checks(&mut self, rerun: Rerun) {
        if let Some(checks) = self.checks.clone() {
            let (extent, run_options) = (self.extent_flags(), self.settings.build.options.clone());
            self.load(Wanted::Checks { checks, extent, run_options, rerun });
        }
    }

    pub fn is_loading(&self) -> bool {
        self.loads_awaited > 0
    }

    pub(super) fn reload(&mut self, saved: &[PathBuf]) {
        let affected = Vec::from_iter(self.tree.items().map(|(_, item)| item).filter(|item| item.reads_any(saved)));
        let has_checks = affected.iter().any(|item| item.is_check());
        let suites = Vec::from_iter(affected.into_iter().filter_map(|item| item.again.clone()));
        suites.into_iter().for_each(|wanted| self.load(wanted));
        if has_checks {
            self.load_checks(Rerun::Reading(saved.into()));
        }
    }

    pub(super) fn shelve(&mut self, Loaded { wanted, items, reports, expectations, seed, problems }: Loaded) {
        self.loads_awaited -= 1;
        let rerun = match &wanted {
            Wanted::Again { .. } | Wanted::Sweep(..) => &Rerun::All,
            Wanted::Checks { rerun, .. } => rerun,
            _ => &Rerun::None,
        };
        let (mut shelved, mut gone) = (Vec::new(), Vec::new());
        for item in items {
            let runs_now = match rerun {
                Rerun::None => false,
                Rerun::All => true,
                Rerun::Reading(saved) => item.reads_any(saved),
            };
            let (node, lost) = self.tree.shelve(item);
            gone.extend(lost);
            shelved.push(node);
            if runs_now {
                self.results.forget_passes(&self.tree, node);
                self.queued.push(Target::Nodes(vec![node]));
            }
        }
        if let Wanted::Checks { rerun, .. } = &wanted {
            let former = self.tree.items().filter(|(node, item)| item.is_check() && !shelved.contains(node));
            gone.extend(
                Vec::from_iter(former.map(|(node, _)| node)).into_iter().flat_map(|node| self.tree.remove(node)),
            );
            // Another function may have had the same name.
            gone.extend(
                shelved.iter().flat_map(|&node| self.tree.cases(node)).filter(|_| !matches!(rerun, Rerun::Reading(_))),
            );
        }
        if let (Some(seed), Rerun::None | Rerun::All) = (seed, rerun) {
            self.settings.seed = seed;
        }
        gone.into_iter().for_each(|case| self.results.forget(&self.tree, case));
        if let (Wanted::Baseline(file), Some(expectations)) = (wanted, expectations) {
            (self.baseline, self.settings.expectations) = (file, expectations);
        }
        reports.into_iter().for_each(|(name, report)| self.show_report(&name, report));
        self.tree.recount();
        if !problems.is_empty() {
            self.complain(problems.join("\n"));
        }
    }

    fn show_report(&mut self, name: &str, mut report: Report) {
        let (options, mut tally) = (Arc::new(report.options.clone()), Tally::default());
        for result in std::mem::take(&mut report.cases) {
            let unlisted = Device { label: result.device.clone(), ..Device::default() };
            let column = self.results.column_for(report.device(&result.device).unwrap_or(&unlisted), Some(name));
            let node = self.tree.find_or_add(&result);
            tally.add(Mark::of(&result), 1);
            self.results.record(&self.tree, Spot { node, column }, result, &options);
        }
        if !self.is_running() {
            let partial = if report.partial { ", which was cut short" } else { "" };
            self.run = Some(Run::from_report(tally, format!("in {name}{partial}"), report.partial));
            self.warnings = report.warnings;
        }
    }
}
