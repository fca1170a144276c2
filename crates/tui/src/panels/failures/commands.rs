//! The keys of the list of failures and the inspector, and what they do.

use clarith_tests::report::{CaseResult, Evidence};

use super::Failures;
use crate::figures::source::{AnnotatedSource, blamed_or_named_lines};
use crate::history::HistoryEntry;
use crate::message::Effect;
use crate::model::RunTarget;
use crate::popups::accuracy::AccuracyChart;
use crate::popups::map::MapPopup;
use crate::popups::source::SourceView;
use crate::ui::SearchBox;
use crate::view::{AppRequest, Command, Commands, Context, Destination};

impl Commands for Failures {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Enter"], "keep filter", "Stop typing, and keep the filter", |it, _| {
            it.search.is_typing = false
        })
        .when(|it, _| it.search.is_typing),
        Command::<Self>::new(&["Esc"], "back", "Back to the list", |it, _| it.panes.is_in_pager = false)
            .when(|it, _| it.panes.is_in_pager),
        Command::<Self>::new(&["Esc"], "clear filter", "Clear the filter", |it, _| it.search = SearchBox::default())
            .when(|it, model| it.search.is_typing || it.search.is_shown() && !model.is_running()),
        Command::new(
            &["Enter", "v"],
            "source",
            "Open your source at the line that is blamed, and step through it",
            Self::open_source,
        )
        .when(|it, model| it.record(model).is_some_and(|record| !record.result.sources.is_empty())),
        Command::<Self>::new(&["Enter"], "open", "Read all about this failure", |it, _| it.panes.is_in_pager = true)
            .when(|it, model| !it.panes.is_in_pager && it.has_failure(model)),
        Command::<Self>::new(&["n"], "next", "Go to the next failure", |it, _| it.step(1)).when(Self::has_failure),
        Command::<Self>::new(&["N", "p"], "", "Go to the previous failure", |it, _| it.step(-1))
            .when(Self::has_failure),
        Command::new(&["m"], "map", "Explore the map of all 65_536 operand pairs", Self::open_map)
            .when(|it, model| it.pair_map(model).is_some()),
        Command::<Self>::new(&["a"], "chart", "Chart its error across the inputs", |it, cx| {
            it.cell_id().inspect(|cell_id| AccuracyChart::open(cell_id.node, cx));
        })
        .when(|it, model| it.cell_id().is_some_and(|cell_id| AccuracyChart::applies(model, cell_id.node))),
        Command::<Self>::new(&["x"], "calc", "Try these operands in the calculator", |it, cx| {
            let expression = it.evidence(cx.model).and_then(Evidence::expression);
            if it.record(cx.model).is_some_and(|record| &*record.result.suite == CaseResult::FUZZ_SUITE) {
                cx.model.notify("Each operation is a launch of its own here, so a miscompile may not show.");
            }
            cx.requests.extend(
                expression.map(|(text, ty)| AppRequest::GoTo(Destination::Calculation(HistoryEntry::plain(ty, &text)))),
            );
        })
        .when(|it, model| it.evidence(model).is_some_and(|it| it.expression().is_some())),
        Command::<Self>::new(&["s"], "reproducer", "Save a reproducer and a bug report", |it, cx| {
            it.cell_id().inspect(|&cell_id| cx.model.save_reproducer(cell_id));
        })
        .when(Self::has_failure),
        Command::<Self>::new(&["r"], "rerun", "Run this case again", |it, cx| {
            it.cell_id().inspect(|&cell_id| cx.model.run(RunTarget::Rerun(cell_id)));
        })
        .when(Self::has_failure),
        Command::new(&["v"], "", "Open the suite's source", Self::open_source)
            .when(|it, model| it.cell_id().is_some_and(|cell_id| SourceView::applies(model, cell_id))),
        Command::new(&["e"], "edit", "Open the source in $EDITOR", Self::edit_source).when(Self::has_failure),
        Command::<Self>::new(&["y"], "copy", "Copy the failure as text", |it, cx| {
            let text = it
                .record(cx.model)
                .map(|it| format!("{} on {}\n{}\n", it.result.id, it.result.device, it.result.explanation()));
            cx.model.effects.extend(text.map(Effect::Copy));
        })
        .when(Self::has_failure),
        Command::<Self>::new(&["R"], "run failed", "Run all that failed again", |_, cx| cx.model.run_failed())
            .when(Self::has_failure),
        Command::<Self>::new(&["/"], "filter", "Show only failures whose id or cause holds each word", |it, _| {
            (it.search.is_typing, it.panes.is_in_pager) = (true, false)
        })
        .when(|_, model| model.results.failure_count() > 0),
    ];
}

impl Failures {
    fn open_map(&mut self, cx: &mut Context) {
        if let Some((record, pair_map)) = self.record(cx.model).zip(self.pair_map(cx.model)) {
            cx.open(MapPopup::new(record.clone(), pair_map.clone()));
        }
    }

    fn open_source(&mut self, cx: &mut Context) {
        self.cell_id().inspect(|&cell_id| SourceView::open(cell_id, cx));
    }

    fn edit_source(&mut self, cx: &mut Context) {
        let Some((cell_id, record)) = self.cell_id().zip(self.record(cx.model).cloned()) else { return };
        let (result, own_file) =
            (&record.result, cx.model.tree.item_of(cell_id.node).and_then(|item| item.files.first().cloned()));
        let source = AnnotatedSource {
            files: &result.sources,
            coverage: None,
            blamed: &blamed_or_named_lines(result, &result.sources),
        };
        match (source.first_line(result), &result.evidence.source, own_file) {
            (Some(at), ..) => cx.model.edit(cell_id.node, &result.sources[at.0], source.line(at).line as usize),
            (_, Some(kernel), file) if file.is_none() || !result.is_generated() => {
                cx.model.edit(cell_id.node, kernel, kernel.first_line)
            }
            (.., Some(file)) => cx.effect(Effect::Edit { file, line: 1 }),
            (.., None) => cx.model.show_error("This failure has no source to open."),
        }
    }
}
