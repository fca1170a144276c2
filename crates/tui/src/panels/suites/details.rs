//! What the pane beside the tree says of the current row.

use std::sync::Arc;

use clarith_tests::harness::Author;
use clarith_tests::plan::Origin;
use clarith_tests::report::Excerpt;
use clarith_tests::runner::excerpt;
use clarith_tests::suite::{Argument, Case, Code, DEMONSTRATION, Data, Suite, runs_by_default};
use clarith_tests::sweep::Sweep;

use crate::figures::comparison::brief;
use crate::figures::{cases, failure, number, source, tally_words};
use crate::message::Effect;
use crate::model::{CaseState, Column, Model, NodeId, Tally, Tree};
use crate::tree_items::{UserChecks, headings};
use crate::ui::Page;
use crate::ui::Role::{Bad, Faint, Key, Plain, Strong, Warning};

const VALUES_SHOWN: usize = 16;

/// The kernel that was last shown. Finding one in a large file is too slow for each frame, and neighbouring cases
/// share one.
#[derive(Default)]
pub struct KernelCache(Option<(Arc<Suite>, String, Option<Excerpt>)>);

impl KernelCache {
    fn of(&mut self, suite: &Arc<Suite>, kernel: &str) -> Option<&Excerpt> {
        self.0.take_if(|(last, name, _)| !Arc::ptr_eq(last, suite) || name != kernel);
        self.0.get_or_insert_with(|| (suite.clone(), kernel.into(), excerpt(suite, kernel))).2.as_ref()
    }
}

/// Returns the pane's title.
pub fn write(model: &Model, node: Option<NodeId>, kernel_cache: &mut KernelCache, page: &mut Page) -> String {
    let Some(id) = node else { return "Details".into() };
    let (node, source) = (&model.tree[id], model.tree.item_of(id).map(|item| &item.source));
    if let Some(Origin::Unreadable(unreadable)) = source {
        page.text(Bad, &unreadable.message);
        let key = if unreadable.name == UserChecks::TYPED_NAME { "c" } else { "e" };
        page.line(vec![Key.of(key), Plain.of(" edits it. It runs when it is saved.")]);
        return node.label.clone();
    }
    model.results.columns.iter().for_each(|column| write_result(model, column, id, page));
    match (source, node.case) {
        (Some(Origin::Suite(suite)), Some(index)) if index < suite.cases.len() => {
            write_case(&suite.cases[index], page);
            kernel_cache.of(suite, &suite.cases[index].kernel).inspect(|kernel| source::write(kernel, page));
        }
        (Some(Origin::Suite(suite)), _) => {
            page.text(Plain, suite.title.as_deref().unwrap_or(&cases(node.cases)));
            suite.path.iter().for_each(|path| page.field("File", Plain.of(path.display())));
            if !suite.build_options.is_empty() {
                page.field("Build options", Plain.of(&suite.build_options));
            }
            if suite.path.is_none() && !runs_by_default(&suite.name) {
                page.text(Faint, "It runs only when it is selected.");
            }
        }
        (Some(Origin::Sweep(sweep)), _) => write_sweep(sweep, model, page),
        _ => page.text(Plain, &heading_description(&node.label).map_or_else(|| cases(node.cases), String::from)),
    }
    if model.run.is_none() && !node.is_case() {
        write_welcome(model, page);
    }
    source.zip(node.case).map_or_else(|| node.label.clone(), |(source, index)| source.case_id(index).to_string())
}

fn heading_description(label: &str) -> Option<&'static str> {
    Some(match label {
        headings::FILES => "The suites that you opened. Each runs again when it is saved.",
        headings::CHECK => "Your own functions, tried on hard operands. Each runs again when its files are saved.",
        headings::FUZZING => "Random programs that a compiler got wrong, each shrunk as far as it goes.",
        DEMONSTRATION => "Kernels that are WRONG ON PURPOSE, to show what a failure looks like.",
        headings::REPORTS => "Cases of saved reports whose suites are not open.",
        headings::EMBEDDED => "Fixed cases for each integer type, hadd, fma, big integers, fields and curves.",
        headings::SWEEPS => "Every operator and built-in on generated operands, in each shape of kernel.",
        _ => return None,
    })
}

fn write_welcome(model: &Model, page: &mut Page) {
    let has_files = model.tree.items().any(|(_, item)| item.is_named);
    let what = match model.tree[Tree::ROOT].selected {
        0 if has_files => "your files".into(),
        0 => "the embedded suites".into(),
        selected => format!("the {} selected", cases(selected)),
    };
    page.gap();
    let others = [Key.of("c"), Plain.of(" checks your function. "), Key.of("F"), Plain.of(" fuzzes.")];
    page.line([Key.of("r"), Plain.of(format!(" runs {what}. "))].into_iter().chain(others).collect());
    page.line(vec![
        Plain.of("To see a fault explained, select "),
        Strong.of(DEMONSTRATION),
        Plain.of(" with "),
        Key.of("Space"),
        Plain.of(" and run it."),
    ]);
}

fn write_result(model: &Model, column: &Column, node: NodeId, page: &mut Page) {
    let cell = column.cell_or_file_cell(&model.tree, node);
    let (mut row, tally) = (Vec::new(), column.tally(node));
    match cell.and_then(|cell| Some((cell, cell.state()?))) {
        Some((cell, state)) => {
            row.push(state.with_glyph(cell.word()));
            let result = cell.record.as_ref().filter(|_| state != CaseState::Waiting).map(|record| &record.result);
            let remark = result.and_then(|result| match state {
                CaseState::Passed => result.tested.map(|tested| format!("{} operands", number(tested))),
                _ => Some(failure::summary(result)),
            });
            row.extend(remark.map(|remark| Plain.of(format!(": {remark}"))));
            row.extend(cell.backend.map(|backend| Faint.of(format!(" · {backend}"))));
        }
        None if tally == Tally::default() => return,
        None => row = tally_words(&tally),
    }
    page.line_ending_in(row, Faint.of(format!(" · {}", column.title())));
    if let Some(result) = cell.and_then(|cell| Some(&cell.record.as_ref()?.result)).filter(|it| !it.status.is_bad()) {
        result.not_searched.iter().for_each(|why| page.text(Faint, &format!("Not searched: {why}")));
        for coverage in result.coverage.iter().filter(|it| it.goals > 0) {
            page.text(Plain, &format!("Searched: {}", coverage.counts()));
            coverage.missed_lines().iter().for_each(|line| page.hanging(vec![Plain.of("  ")], vec![Faint.of(line)]));
        }
    }
    if let Some(output) = cell.and_then(|cell| cell.record.as_ref()?.result.evidence.output.as_ref()) {
        page.text(Faint, output);
    }
}

fn write_case(case: &Case, page: &mut Page) {
    let values = |data: &Data| {
        let shown = (0..data.components().min(VALUES_SHOWN)).map(|at| data.listed(at).as_ref().map(brief));
        let shown = shown.collect::<Option<Vec<_>>>().map_or("random".into(), |values| values.join(" "));
        let more = if data.components() > VALUES_SHOWN { " …" } else { "" };
        Plain.of(format!("{}[{}] {shown}{more}", data.type_name(), data.elements))
    };
    page.field("Kernel", Plain.of(&case.kernel));
    for (direction, data) in
        [("In", Argument::input as fn(&Argument) -> Option<&Data>), ("Out", |it| Some(&it.output()?.data))]
    {
        for (index, argument) in &case.arguments {
            data(argument).inspect(|data| page.field(&format!("{direction} {index}"), values(data)));
        }
    }
}

fn write_sweep(sweep: &Sweep, model: &Model, page: &mut Page) {
    let subject = &sweep.subject;
    if subject.author == Author::User {
        model.warnings.iter().for_each(|warning| page.text(Warning, warning));
    }
    let whose = match subject.author {
        Author::Driver => "the device's own",
        Author::Library => "clarith's library",
        Author::User if sweep.files().is_empty() => "wrong on purpose",
        Author::User => "yours",
    };
    if subject.author == Author::User {
        page.line(vec![Key.of("v"), Plain.of(" shows its source, once it has run.")]);
    }
    if subject.charted_input().is_some() {
        page.line(vec![Key.of("a"), Plain.of(" charts its error across the inputs.")]);
    }
    page.field("Operation", Plain.of(format!("{} on {}, {whose}", subject.formula().text, subject.ty())));
    page.field("Call", Plain.of(clarith_lang::at_width(&subject.call, 1)));
    subject.files.iter().for_each(|file| page.field("File", Plain.of(file.display())));
    page.field("Seed", Plain.of(model.settings.seed));
}

/// The effect that opens a row's source in the editor.
pub fn edit(model: &Model, node: NodeId) -> Option<Effect> {
    let item = model.tree.item_of(node)?;
    let (origin, text) = match (item.files.first(), &item.source) {
        (Some(file), _) => return Some(Effect::Edit { file: file.clone(), line: 1 }),
        (_, Origin::Suite(suite)) => match &suite.code {
            Code::Source(source) => (source.origin.clone(), source.text.to_string()),
            Code::Binary(_) => return None,
        },
        (_, Origin::Sweep(sweep)) => ("call".into(), format!("{}{};\n", sweep.subject.prelude, sweep.subject.call)),
        (_, Origin::Unreadable(_)) => return None,
    };
    Some(Effect::EditCopy(Excerpt { origin, first_line: 1, text }, 1))
}
