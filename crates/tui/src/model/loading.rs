//! Asking for suites, sweeps, checks and reports, and putting them in the tree when they come.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_core::device::Device;
use clarith_tests::report::Report;
use clarith_tests::sweep::Check;

use super::{Mark, Model, Run, Spot, Tally, Target};
use crate::message::{Effect, Loaded, Wanted};

impl Model {
    pub fn load(&mut self, wanted: Wanted) {
        self.loads_awaited += 1;
        self.effects.push(Effect::Load(wanted));
    }

    /// Sweeps and the check depend on the settings, and are made again when those change.
    pub fn load_generated(&mut self) {
        self.load(Wanted::Sweeps(self.settings.build.backend, self.extent.clone()));
        self.load_check(false);
    }

    pub fn run_check(&mut self, check: Check) {
        self.check = Some(check);
        self.load_check(true);
    }

    fn load_check(&mut self, runs: bool) {
        if let Some(check) = self.check.clone() {
            let check = Check { run_options: self.settings.build.options.clone(), ..check };
            self.load(Wanted::Check { check: check.into(), extent: self.extent.clone(), runs });
        }
    }

    pub fn is_loading(&self) -> bool {
        self.loads_awaited > 0
    }

    pub(super) fn reload(&mut self, saved: &[PathBuf]) {
        let affected = self.tree.items().filter(|(_, item)| item.files.iter().any(|file| saved.contains(file)));
        let wanted: Vec<_> = affected.filter_map(|(_, item)| item.again.clone()).collect();
        wanted.into_iter().for_each(|wanted| self.load(wanted));
    }

    pub(super) fn shelve(&mut self, Loaded { wanted, items, reports, problems }: Loaded) {
        self.loads_awaited -= 1;
        let runs_now = matches!(wanted, Wanted::Again { .. } | Wanted::Check { runs: true, .. });
        for item in items {
            let (node, gone) = self.tree.shelve(item);
            gone.into_iter().for_each(|case| self.results.forget(&self.tree, case));
            self.queued.extend(runs_now.then(|| Target::Nodes(vec![node])));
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
            self.run = Some(Run::from_report(tally, format!("in {name}{partial}")));
            self.warnings = report.warnings;
        }
    }
}
