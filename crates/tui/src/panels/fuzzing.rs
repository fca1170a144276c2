//! The panel of fuzzing: how the campaign is going, and the causes that it has found, in the order of their arrival.

use std::collections::HashMap;

use clarith_tests::report::{Blame, CaseResult, RerunResult, RerunSetting};
use clarith_text::counted;
use ratatui::layout::{Constraint, Rect};

use crate::device_name::compiler_name;
use crate::figures::{duration, failure, number};
use crate::model::{CellId, Model};
use crate::popups::forms;
use crate::ui::Role::{Bad, Faint, Good, Key, Plain, Strong, Warning};
use crate::ui::{Canvas, ListShare, Navigation, Page, Pager, Panes, Row, below, fitted, inside, width_of};
use crate::view::{AppRequest, Command, Commands, Context, Destination, View};

/// The campaign's figures, and the list's headings.
const HEADER_HEIGHT: u16 = 2;
const STAGE_WIDTH: usize = 11;

#[derive(Default)]
pub struct Fuzzing {
    /// The first finding of each cause.
    panes: Panes<CellId>,
    /// How many findings seem to have the cause of each of those.
    counts: Vec<usize>,
    /// The revision of the results that the list was made from.
    listed: u64,
}

impl Commands for Fuzzing {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Esc"], "back", "Back to the causes", |it, _| it.panes.is_in_pager = false)
            .when(|it, _| it.panes.is_in_pager),
        Command::new(&["r", "F"], "fuzz", "Start a campaign", |_, cx| cx.open(forms::fuzz())),
        Command::<Self>::new(&["Enter"], "open", "Open this finding among the failures", |it, cx| {
            cx.requests
                .extend(it.panes.list.current().map(|cell_id| AppRequest::GoTo(Destination::Inspection(cell_id))))
        })
        .when(|it, _| it.panes.list.current().is_some()),
        Command::<Self>::new(&["s"], "reproducer", "Save a reproducer and a bug report", |it, cx| {
            it.panes.list.current().inspect(|&cell_id| cx.model.save_reproducer(cell_id));
        })
        .when(|it, _| it.panes.list.current().is_some()),
    ];
}

fn stage(result: &CaseResult) -> &'static str {
    match result.evidence.diagnosis().and_then(|diagnosis| diagnosis.blame) {
        Some(Blame::FrontEnd) => "front end",
        Some(Blame::Assembler) => "assembler",
        Some(Blame::Driver) => "driver",
        Some(Blame::Kernel) => "program",
        Some(Blame::Unknown) | None => "unknown",
    }
}

/// The compiler that has the fault, and what each other toolkit made of the same program.
fn compilers(result: &CaseResult, own: String) -> Row {
    let reruns = result.evidence.diagnosis().into_iter().flat_map(|diagnosis| &diagnosis.reruns);
    let others = reruns.filter_map(|rerun| {
        let RerunSetting::OtherToolkit { device } = &rerun.setting else { return None };
        let version = device.rsplit_once("nvcc ").map_or(&**device, |(_, version)| version);
        Some(match rerun.result {
            RerunResult::Wrong => Bad.of(format!(" ✗ {version}")),
            RerunResult::Right => Good.of(format!(" ✓ {version}")),
            RerunResult::DidNotRun => Faint.of(format!(" – {version}")),
        })
    });
    [Bad.of(format!("✗ {own}"))].into_iter().chain(others).collect()
}

fn columns(cause: &Row, stage: &Row, compilers: Row, width: usize) -> Row {
    let cause_width = width.saturating_sub(STAGE_WIDTH + width_of(&compilers).max(width / 3) + 1).max(width / 4);
    [fitted(cause, cause_width), vec![Plain.of(" ")], fitted(stage, STAGE_WIDTH), compilers].concat()
}

/// The rate and the time of the campaign, if the latest run is one.
fn figures(model: &Model) -> Row {
    let Some((run, programs)) = model.run.as_ref().and_then(|run| Some((run, run.programs?))) else {
        return vec![Key.of("F"), Plain.of(" starts a campaign.")];
    };
    let rate = programs as f64 / run.elapsed.as_secs_f64().max(1e-3);
    let time = match (&run.ending, run.time_left()) {
        (Some(_), _) => format!("ended after {}", duration(run.elapsed)),
        (None, Some(left)) => format!("{} left", duration(left)),
        (None, None) if run.share() >= 1.0 => "finishing the last round".into(),
        (None, None) => format!("{} so far", duration(run.elapsed)),
    };
    vec![
        Strong.of(number(programs)),
        Plain.of(" programs · "),
        Strong.of(format!("{rate:.0}")),
        Plain.of(" a second · "),
        Strong.of(time),
    ]
}

fn write_welcome(model: &Model, page: &mut Page) {
    match &model.run {
        Some(run) if run.programs.is_some() && run.ending.is_none() => {
            page.text(Plain, "Nothing so far. A wrong program is shrunk before it is listed.")
        }
        Some(run) if run.programs > Some(0) => page.text(Good, "✓ Every program gave the host's results."),
        _ => page
            .text(Plain, "Fuzzing has the compiler build random programs, and compares their results with the host's."),
    }
    page.gap();
    page.text(Faint, "To see a finding on PoCL, press O, set the build options to -D_cl_popcount=_cl_clz, and fuzz.");
}

impl Fuzzing {
    fn list(&mut self, model: &Model) {
        if std::mem::replace(&mut self.listed, model.results.revision) == self.listed {
            return;
        }
        let findings =
            model.results.failures().filter_map(|cell_id| Some((cell_id, &model.results.failure(cell_id)?.result)));
        let mut findings = Vec::from_iter(findings.filter(|(_, result)| &*result.suite == CaseResult::FUZZ_SUITE));
        findings.sort_by_key(|(cell_id, _)| *cell_id);
        let (mut causes, mut positions) = (Vec::new(), HashMap::new());
        self.counts.clear();
        for (cell_id, result) in findings {
            let like =
                result.evidence.program().and_then(|it| positions.get(&(it.like.as_ref()?, cell_id.column)).copied());
            let position = like.unwrap_or(causes.len());
            causes.extend(like.is_none().then_some(cell_id));
            self.counts.resize(causes.len(), 0);
            self.counts[position] += 1;
            positions.insert((&result.id, cell_id.column), position);
        }
        self.panes.list.replace(causes);
    }

    fn row(&self, cell_id: CellId, width: usize, model: &Model) -> Row {
        let Some(record) = model.results.failure(cell_id) else { return Row::new() };
        let count = self.panes.list.items().iter().position(|it| *it == cell_id).map_or(1, |at| self.counts[at]);
        let name =
            vec![Plain.of(&record.result.name), Faint.of(if count > 1 { format!(" ×{count}") } else { String::new() })];
        let own = compiler_name(&model.results.columns[cell_id.column].device);
        columns(&name, &vec![Warning.of(stage(&record.result))], compilers(&record.result, own), width)
    }
}

impl View for Fuzzing {
    fn title(&self) -> &str {
        "Fuzz"
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        self.panes.navigate(navigation);
    }

    fn accept(&mut self, destination: &Destination, _: &mut Context) -> bool {
        matches!(destination, Destination::Findings)
    }

    fn prepare(&mut self, cx: &mut Context) {
        self.list(cx.model);
        let area = self
            .panes
            .lay_out(cx.area, ListShare { beside: Constraint::Percentage(48), above: Constraint::Percentage(45) });
        self.panes.list.prepare(below(inside(self.panes.list_area), HEADER_HEIGHT));
        let (mut page, results) = (Pager::page_for(area), &cx.model.results);
        let title = match self
            .panes
            .list
            .current()
            .and_then(|it| Some((&results.failure(it)?.result, &results.columns[it.column])))
        {
            Some((result, column)) => {
                failure::write(result, &column.title(), &[], None, 0, &mut page);
                result.id.to_string()
            }
            None => {
                write_welcome(cx.model, &mut page);
                "Finding".into()
            }
        };
        self.panes.pager.show(area, title, page);
    }

    fn draw(&self, model: &Model, _: Rect, canvas: &mut Canvas) {
        let Panes { list, pager, is_in_pager, list_area } = &self.panes;
        let area =
            canvas.pane(*list_area, &format!("Fuzzing · {}", counted(list.items().len(), "cause")), !is_in_pager);
        let [cause, stage, compilers] = ["cause", "stage", "compilers"].map(|heading| vec![Faint.of(heading)]);
        canvas.rows(area, &[figures(model), columns(&cause, &stage, compilers, area.width.into())]);
        list.draw(!is_in_pager, canvas, |cell_id, width| self.row(cell_id, width, model));
        pager.draw(*is_in_pager, "Tab", canvas);
    }
}
