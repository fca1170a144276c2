//! Asks the runtime to load suites, sweeps, checks and reports, and puts them in the tree when they arrive.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_core::device::Device;
use clarith_tests::checks_file::is_checks_file;
use clarith_tests::options::{RawFlags, RawValue};
use clarith_tests::report::Report;

use super::{CaseState, CellId, Model, NodeId, RunProgress, RunTarget, Tally, Tree};
use crate::message::Effect;
use crate::tree_items::{LoadResult, RunAfterLoad, TreeSource, UserChecks};

impl Model {
    pub fn load(&mut self, request: TreeSource) {
        self.loads_awaited += 1;
        self.effects.push(Effect::Load(request, self.settings.build.options.clone()));
    }

    /// Loads the standard sweeps and the user's checks, which depend on the settings. Their results so far are kept.
    pub fn load_generated(&mut self) {
        self.load(TreeSource::Sweeps(self.settings.build.backend, self.case_options.clone()));
        self.load_checks(None, RunAfterLoad::Dependents(Vec::new()));
    }

    /// The options for how many operands to try, as flags.
    pub fn case_flags(&self) -> RawFlags {
        let mut flags = RawFlags::of_texts([("count", self.case_options.count.map(|count| count.to_string()))]);
        flags.0.extend(self.case_options.exhaustive.then(|| ("exhaustive".into(), RawValue::On)));
        flags
    }

    /// Opens suites, folders, reports and files of checks.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let (lists, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_checks_file(path));
        // Checks come first, so that a report's cases find them in the tree.
        lists.into_iter().for_each(|list| self.open_checks(UserChecks::File(list), RunAfterLoad::None));
        if !others.is_empty() {
            self.load(TreeSource::Paths(others));
        }
    }

    /// Runs the check of the form, which takes the place of the one that was typed before.
    pub(super) fn run_checks(&mut self, checks: UserChecks) {
        self.checks.retain(|open| matches!(open, UserChecks::File(_)));
        self.open_checks(checks, RunAfterLoad::All);
    }

    fn open_checks(&mut self, checks: UserChecks, run_after: RunAfterLoad) {
        self.checks.extend((!self.checks.contains(&checks)).then(|| checks.clone()));
        self.load_checks(Some(checks), run_after);
    }

    /// The set of checks that the node is in, or is the heading of.
    pub fn checks_at(&self, node: NodeId) -> Option<&UserChecks> {
        let first = self.tree.descendants(node).find_map(|node| self.tree[node].item.as_deref());
        let item = self.tree.item_of(node).or(first.filter(|_| self.tree[node].depth > 1))?;
        self.checks.iter().find(|checks| checks.headings() == item.headings)
    }

    pub fn close_checks(&mut self, closed: &UserChecks) {
        self.checks.retain(|open| open != closed);
        let (all, case_options) = (self.checks.clone(), self.case_flags());
        self.load(TreeSource::Checks { all, opened: None, case_options, run_after: RunAfterLoad::None });
    }

    fn load_checks(&mut self, opened: Option<UserChecks>, run_after: RunAfterLoad) {
        if !self.checks.is_empty() {
            self.load(TreeSource::Checks {
                all: self.checks.clone(),
                opened,
                case_options: self.case_flags(),
                run_after,
            });
        }
    }

    pub fn is_loading(&self) -> bool {
        self.loads_awaited > 0
    }

    /// Other options may give other results, and may name other headers to watch.
    pub fn follow_options(&mut self) {
        self.forget_outdated(Tree::ROOT);
        // Nothing runs again by itself, so an old failure would stay and be taken for one under these options.
        self.results.drop_outdated(&self.tree, Tree::ROOT);
        self.run.take_if(|run| run.ending.is_some());
        let suites = Vec::from_iter(self.tree.items().filter_map(|(_, item)| item.reload(RunAfterLoad::None)));
        suites.into_iter().for_each(|request| self.load(request));
    }

    pub(super) fn reload(&mut self, saved: &[PathBuf]) {
        let affected = Vec::from_iter(self.tree.items().map(|(_, item)| item).filter(|item| item.reads_any(saved)));
        let has_checks = affected.iter().any(|item| item.is_check());
        let suites = Vec::from_iter(affected.into_iter().filter_map(|item| item.reload(RunAfterLoad::All)));
        suites.into_iter().for_each(|request| self.load(request));
        if has_checks {
            self.load_checks(None, RunAfterLoad::Dependents(saved.into()));
        }
    }

    pub(super) fn insert_loaded(
        &mut self,
        LoadResult { request, items, reports, expectations, seed, problems }: LoadResult,
    ) {
        self.loads_awaited -= 1;
        let run_after = match &request {
            TreeSource::Sweep(..) => &RunAfterLoad::All,
            TreeSource::Suite { run_after, .. } | TreeSource::Checks { run_after, .. } => run_after,
            _ => &RunAfterLoad::None,
        };
        let opened = if let TreeSource::Checks { opened, .. } = &request {
            opened.as_ref().map(UserChecks::headings)
        } else {
            None
        };
        let (mut inserted, mut gone) = (Vec::new(), Vec::new());
        for item in items {
            let runs_now = match run_after {
                RunAfterLoad::None => false,
                RunAfterLoad::All => opened.as_ref().is_none_or(|headings| *headings == item.headings),
                RunAfterLoad::Dependents(saved) => item.reads_any(saved),
            };
            let is_new = opened.as_ref() == Some(&item.headings);
            let (node, lost) = self.tree.insert(item);
            gone.extend(lost);
            // A new check drops its old results, since another function may have had the same name.
            gone.extend(self.tree.cases(node).filter(|_| is_new));
            inserted.push(node);
            if runs_now {
                self.forget_outdated(node);
                self.queued.push(RunTarget::Nodes(vec![node]));
            }
        }
        if let TreeSource::Checks { .. } = &request {
            let former = self.tree.items().filter(|(node, item)| item.is_check() && !inserted.contains(node));
            gone.extend(
                Vec::from_iter(former.map(|(node, _)| node)).into_iter().flat_map(|node| self.tree.remove(node)),
            );
        }
        self.settings.seed = seed.unwrap_or(self.settings.seed);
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
