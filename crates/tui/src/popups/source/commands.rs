//! The keys of the source view, and what they do.

use std::collections::BTreeSet;

use clarith_core::device::Device;
use clarith_tests::options::{FormError, values};
use clarith_tests::report::SourceLine;
use clarith_tests::runner::Settings;

use super::{SourceView, key_of};
use crate::figures::failure;
use crate::message::{Effect, Message, ThreadRequest};
use crate::model::{CaseState, Model, RunTarget};
use crate::popups::accuracy::AccuracyChart;
use crate::popups::form::Form;
use crate::popups::form_field::FormField;
use crate::view::{AppRequest, Command, Commands, Context};

impl Commands for SourceView {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Esc"], "back", "Back to the source", |it, _| it.is_in_details = false)
            .when(|it, _| it.is_in_details),
        Command::<Self>::new(&["Esc", "v"], "back", "Close the source", |_, cx| cx.request(AppRequest::ClosePopup))
            .when(|it, _| !it.is_in_details),
        Command::<Self>::new(&["Right", "l"], "step", "Step forwards through the run", |it, _| {
            it.go_to_step(it.step.1 + 1)
        })
        .when(Self::has_steps),
        Command::<Self>::new(&["Left", "h"], "", "Step backwards", |it, _| it.go_to_step(it.step.1.saturating_sub(1)))
            .when(Self::has_steps),
        Command::<Self>::new(&["]"], "", "To the next time that the run is on this line", |it, _| it.go_to_visit(true))
            .when(Self::has_steps),
        Command::<Self>::new(&["["], "", "To the time before", |it, _| it.go_to_visit(false)).when(Self::has_steps),
        Command::new(&["e"], "edit", "Open $EDITOR at this line; saving runs the case again", Self::edit_line),
        Command::new(
            &["+", "="],
            "search harder",
            "Search harder for the missed goals of this line",
            Self::search_harder,
        )
        .when(Self::can_search_harder),
        Command::<Self>::new(
            &["x"],
            "other thread",
            "To the other side of the race, or the next recorded thread",
            |it, _| it.go_to_recording((it.step.0 + 1) % it.case.recordings.len()),
        )
        .when(|it, _| it.case.recordings.len() > 1),
        Command::<Self>::new(&["m"], "map", "Show the map of the wrong elements, or the line again", |it, _| {
            (it.shows_map, it.is_in_details) = (!it.shows_map, !it.shows_map)
        })
        .when(|it, _| it.case.result().is_some_and(failure::has_map)),
        Command::new(&["t"], "thread", "Step through a thread of your choice", Self::choose_thread)
            .when(|it, model| it.case.suite().is_some() && model.tree[it.cell_id.node].case.is_some()),
        Command::<Self>::new(&["p"], "PTX", "Show each step's PTX, or its values again", |it, _| it.shows_ptx ^= true)
            .when(Self::has_steps),
        Command::<Self>::new(&["a"], "chart", "Chart its error across the inputs", |it, cx| {
            AccuracyChart::open(it.cell_id.node, cx)
        })
        .when(|it, model| AccuracyChart::applies(model, it.cell_id.node)),
        Command::<Self>::new(&["n"], "next mark", "To the next line that is blamed or has a missed goal", |it, _| {
            it.go_to_mark()
        })
        .when(|it, _| it.case.source().marked_lines().next().is_some()),
        Command::<Self>::new(&["b"], "", "Back to the step that the view opened on", |it, _| {
            it.go_to_recording(it.step.0)
        })
        .when(Self::has_steps),
        Command::<Self>::new(&["f"], "next file", "To the next file", |it, _| {
            it.go_to_line(((it.cursor.0 + 1) % it.case.files.len(), 0))
        })
        .when(|it, _| it.case.files.len() > 1),
        Command::<Self>::new(&["r"], "rerun", "Run this case again", |it, cx| {
            cx.model.run(RunTarget::Rerun(it.cell_id))
        }),
        Command::<Self>::new(&["s"], "", "Save a reproducer and a bug report", |it, cx| {
            cx.model.save_reproducer(it.cell_id)
        })
        .when(|it, model| model.results.failure(it.cell_id).is_some()),
    ];
}

impl SourceView {
    fn has_steps(&self, _: &Model) -> bool {
        self.recording().is_some()
    }

    fn go_to_visit(&mut self, is_forwards: bool) {
        let (line, now) = (self.line(), self.step.1);
        let steps = self.recording().into_iter().flat_map(|it| it.steps.iter().enumerate());
        let visits = steps.filter(|(at, step)| step.line == line && *at != now && (*at > now) == is_forwards);
        visits.map(|(at, _)| at).min_by_key(|at| at.abs_diff(now)).inspect(|&at| self.go_to_step(at));
    }

    fn go_to_mark(&mut self) {
        let source = self.case.source();
        let marks = BTreeSet::from_iter(source.marked_lines().map(|it| (it.file, it.line)));
        let (here, find) =
            (self.line(), |(file, line): &(String, u32)| source.find(&SourceLine { file: file.clone(), line: *line }));
        let later = marks.iter().filter(|(file, line)| (file, *line) > (&here.file, here.line));
        later.chain(&marks).find_map(find).inspect(|&mark| self.go_to_line(mark));
    }

    fn edit_line(&mut self, cx: &mut Context) {
        let (file, line) = (&self.case.files[self.cursor.0], self.line().line as usize);
        cx.model.edit(self.cell_id.node, file, line);
    }

    pub(super) fn can_search_harder(&self, model: &Model) -> bool {
        let is_idle = self.state(model) != Some(CaseState::Waiting) && model.tree.item_of(self.cell_id.node).is_some();
        is_idle && self.case.source().goals(&self.line()).any(|goals| goals.missed > 0)
    }

    fn search_harder(&mut self, cx: &mut Context) {
        if let Some(node) = cx.model.search_harder(self.cell_id.node, self.line()) {
            (self.cell_id.node, self.key, self.aim) = (node, key_of(cx.model, node, &self.case), Some(self.line()));
        }
    }

    fn choose_thread(&mut self, cx: &mut Context) {
        let Some((suite, case)) = self.case.suite().cloned().zip(cx.model.tree[self.cell_id.node].case) else { return };
        let column = cx
            .model
            .results
            .columns
            .get(self.cell_id.column)
            .filter(|it| it.report.is_none() && it.device.language() == suite.language());
        let chosen = || cx.model.devices.chosen_for(suite.language()).ok()?.into_iter().next();
        let device = column.map(|it| it.device.clone()).or_else(chosen).unwrap_or_else(Device::simulator);
        let seed = self.case.record().map_or(cx.model.settings.seed, |record| record.options.seed);
        let settings = Settings { seed, ..cx.model.settings.clone() };
        let fields = vec![
            FormField::text("thread", "", "Its number in its block, counted through all dimensions with x fastest."),
            FormField::text("block", "0", "The block's number in the grid, counted in the same way."),
        ];
        let form = Form::new("Step through a thread", fields, move |mut answers, cx| {
            let mut number = |key| {
                values::whole_number(&answers.take(key).unwrap_or("0".into())).map_err(|why| FormError::at(key, why))
            };
            let thread = [number("block")?, number("thread")?].map(|it| it as usize);
            let request = ThreadRequest {
                suite: suite.clone(),
                case,
                thread,
                device: device.clone(),
                settings: settings.clone(),
            };
            cx.effect(Effect::RecordThread(request.into()));
            Ok(())
        });
        cx.open(form.awaiting(|message, _| match message {
            Message::ThreadRecorded(outcome) => Some(outcome.as_ref().map(drop).map_err(|why| why.clone().into())),
            _ => None,
        }));
    }
}
