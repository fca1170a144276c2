//! The tree's keys, and what they do.

use std::collections::HashSet;
use std::path::Path;

use clarith_core::device::Device;
use clarith_lang::Language;
use clarith_tests::plan::Origin;
use clarith_tests::suite::Code;

use super::{Suites, details};
use crate::file_names;
use crate::message::Effect;
use crate::model::{CellId, Model, NodeId, RunTarget, Tree};
use crate::popups::accuracy::AccuracyChart;
use crate::popups::source::SourceView;
use crate::tree_items::UserChecks;
use crate::view::{AppRequest, Command, Commands, Context, Destination};

impl Commands for Suites {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Enter"], "keep filter", "Stop typing, and keep the filter", |it, _| {
            it.search.is_typing = false
        })
        .when(|it, _| it.search.is_typing),
        Command::<Self>::new(&["Esc"], "back", "Back to the tree", |it, _| it.panes.is_in_pager = false)
            .when(|it, _| it.panes.is_in_pager),
        Command::<Self>::new(
            &["Space"],
            "select",
            "Select the cases shown at and below this row, or drop them",
            Self::select,
        ),
        Command::<Self>::new(
            &["r"],
            "run",
            "Run the selection, or else your files, or else the embedded suites",
            |it, cx| cx.model.run(RunTarget::Default(it.filter())),
        ),
        Command::<Self>::new(&["Esc"], "clear filter", "Clear the filter", |it, _| it.clear_filter())
            .when(|it, model| it.search.is_typing || !it.filter().is_empty() && !model.is_running()),
        Command::<Self>::new(&["n"], "next failure", "Go to the next failure", |it, cx| it.go_to_failure(cx.model))
            .when(|_, model| model.results.failure_count() > 0),
        Command::<Self>::new(&["a"], "chart", "Chart this function's error across its inputs", |it, cx| {
            it.panes.list.current().inspect(|&node| AccuracyChart::open(node, cx));
        })
        .when(|it, model| it.panes.list.current().is_some_and(|node| AccuracyChart::applies(model, node))),
        Command::<Self>::new(&["v"], "source", "Open the source, with its goals and its blame", |it, cx| {
            it.source_cell(cx.model).inspect(|&cell_id| SourceView::open(cell_id, cx));
        })
        .when(|it, model| it.source_cell(model).is_some()),
        Command::new(&["L"], "describe", "Draft a description of this program's launch, or edit it", Self::describe)
            .when(|it, model| it.bare_program(model).is_some()),
        Command::new(&["Enter"], "open", "Open or close this row; on a failure, inspect it", Self::open),
        Command::<Self>::new(&["/"], "filter", "Show only the cases whose id holds each word", |it, _| {
            (it.search.is_typing, it.panes.is_in_pager) = (true, false)
        }),
        Command::<Self>::new(&["t"], "run this row", "Run just this row", |it, cx| {
            cx.model.run(RunTarget::Nodes(it.cases_here(cx.model)))
        }),
        Command::<Self>::new(&["R"], "run failed", "Run only what failed", |_, cx| cx.model.run_failed())
            .when(|_, model| model.results.failure_count() > 0),
        Command::<Self>::new(
            &["f"],
            "status",
            "Show all, failed, disagreeing, passed, skipped or unrun cases",
            |it, _| it.status_filter = it.status_filter.next(),
        ),
        Command::<Self>::new(&["Right", "l"], "", "Open this row", |it, cx| it.set_open(true, cx.model)),
        Command::<Self>::new(&["Left", "h"], "", "Close this row, or go to the one above it", |it, cx| {
            it.set_open(false, cx.model)
        }),
        Command::<Self>::new(&["e"], "edit", "Open the file in $EDITOR; saving it runs it again", |it, cx| {
            cx.model.effects.extend(it.panes.list.current().and_then(|node| details::edit(cx.model, node)))
        })
        .when(|it, model| it.panes.list.current().and_then(|node| model.tree.item_of(node)).is_some()),
        Command::<Self>::new(&["u"], "unselect", "Select nothing", |_, cx| {
            cx.model.tree.select(&Vec::from_iter(cx.model.tree.cases(Tree::ROOT)), false)
        })
        .when(|_, model| model.tree[Tree::ROOT].selected > 0),
        Command::<Self>::new(&["d"], "", "Close this file of checks", |it, cx| {
            it.checks_here(cx.model).cloned().inspect(|checks| cx.model.close_checks(checks));
        })
        .when(|it, model| it.checks_here(model).is_some()),
        Command::<Self>::new(&["X"], "", "Forget all results", |_, cx| {
            cx.model.results.clear();
            cx.model.run = None;
        })
        .when(|_, model| !model.is_running()),
    ];
}

impl Suites {
    fn source_cell(&self, model: &Model) -> Option<CellId> {
        SourceView::cell_at(model, self.panes.list.current()?)
    }

    /// The program at the cursor, if it is a file with no case to launch.
    fn bare_program<'a>(&self, model: &'a Model) -> Option<(&'a Path, Language)> {
        let Origin::Suite(suite) = &model.tree.item_of(self.panes.list.current()?)?.source else { return None };
        let Code::Source(source) = &suite.code else { return None };
        let path = suite.path.as_deref().filter(|&path| suite.cases.is_empty() && path == Path::new(&source.origin))?;
        Some((path, suite.language()))
    }

    fn describe(&mut self, cx: &mut Context) {
        let Some((program, language)) = self.bare_program(cx.model) else { return };
        let description = program.with_extension("program_test");
        if file_names::exists(&description) {
            cx.model.open(vec![description.clone()]);
            return cx.effect(Effect::Edit { file: description, line: 1 });
        }
        let devices = match language {
            Language::Cuda => cx.model.devices.require_chosen_for(language),
            Language::OpenCl => Ok(vec![Device::simulator()]),
        };
        let (program, build) = (program.into(), cx.model.settings.build.clone());
        match devices {
            Ok(mut devices) => {
                cx.effect(Effect::Describe { program, description, device: devices.remove(0).into(), build })
            }
            Err(advice) => cx.model.show_error(advice),
        }
    }

    fn checks_here<'a>(&self, model: &'a Model) -> Option<&'a UserChecks> {
        model.checks_at(self.panes.list.current()?)
    }

    fn set_open(&mut self, open: bool, model: &Model) {
        let Some(node) = self.panes.list.current() else { return };
        self.is_cursor_moved = true;
        if !model.tree[node].is_case() && self.is_open(&model.tree, node) != open {
            self.toggle(node);
        } else if let (false, Some(parent)) = (open, model.tree[node].parent) {
            self.panes.list.go_to(parent);
        }
    }

    fn cases_here(&self, model: &Model) -> Vec<NodeId> {
        self.panes.list.current().map_or_else(Vec::new, |node| self.filter().cases(model, node))
    }

    fn select(&mut self, cx: &mut Context) {
        let cases = self.cases_here(cx.model);
        let is_selected = cases.iter().any(|&case| cx.model.tree[case].selected == 0);
        cx.model.tree.select(&cases, is_selected);
    }

    fn open(&mut self, cx: &mut Context) {
        let Some(node) = self.panes.list.current() else { return };
        let mut cell_ids = (0..cx.model.results.columns.len()).map(|column| CellId { node, column });
        match cell_ids.find(|&cell_id| cx.model.results.failure(cell_id).is_some()) {
            Some(cell_id) if cx.model.results.failure(cell_id).is_some_and(|it| !it.result.sources.is_empty()) => {
                SourceView::open(cell_id, cx)
            }
            Some(cell_id) => cx.request(AppRequest::GoTo(Destination::Inspection(cell_id))),
            None if cx.model.tree[node].is_case() => self.panes.is_in_pager = true,
            None => self.toggle(node),
        }
    }

    fn go_to_failure(&mut self, model: &Model) {
        let (tree, here) = (&model.tree, self.panes.list.current());
        let failed: HashSet<_> = model.results.failures().map(|cell_id| cell_id.node).collect();
        let later = tree.descendants(Tree::ROOT).skip_while(|&node| Some(node) != here).skip(1);
        let mut failures = later.chain(tree.descendants(Tree::ROOT)).filter(|node| failed.contains(node)).peekable();
        let (first, filter) = (failures.peek().copied(), self.filter());
        let shown = failures.find(|&node| tree.cases(node).any(|case| filter.matches(model, case)));
        if shown.is_none() {
            self.clear_filter();
        }
        shown.or(first).inspect(|&node| self.reveal(node, model));
    }
}
