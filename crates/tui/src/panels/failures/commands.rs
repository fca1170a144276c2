//! The keys of the list of failures and the inspector, and what they do.

use clarith_tests::report::{CaseResult, Evidence};

use super::Failures;
use crate::history::HistoryEntry;
use crate::message::Effect;
use crate::model::RunTarget;
use crate::popups::accuracy::AccuracyChart;
use crate::popups::map::MapPopup;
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
            if let Some((cell_id, record)) = it.cell_id().zip(it.record(cx.model)) {
                let device = cx.model.results.columns[cell_id.column].device.clone();
                cx.effect(Effect::SaveReproducer(record.clone(), device.into()));
            }
        })
        .when(Self::has_failure),
        Command::<Self>::new(&["r"], "rerun", "Run this case again", |it, cx| {
            it.cell_id().inspect(|&cell_id| cx.model.run(RunTarget::Rerun(cell_id)));
        })
        .when(Self::has_failure),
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

    fn edit_source(&mut self, cx: &mut Context) {
        let Some((cell_id, evidence)) = self.cell_id().zip(self.evidence(cx.model)) else { return };
        let item = cx.model.tree.item_of(cell_id.node);
        let files = item.map_or(&[][..], |item| &item.files);
        let effect = match (&evidence.source, files.first()) {
            (Some(it), Some(_)) if it.origin != "harness" => {
                Effect::Edit { file: it.origin.clone().into(), line: it.first_line }
            }
            (_, Some(file)) => Effect::Edit { file: file.clone(), line: 1 },
            (Some(excerpt), None) => Effect::EditCopy(excerpt.clone()),
            (None, None) => return cx.model.show_error("This failure has no source to open."),
        };
        cx.effect(effect);
    }
}
