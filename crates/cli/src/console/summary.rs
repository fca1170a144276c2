//! The summary at the end of a run: each device's counts, what was tried, the causes that recur, and any notes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use clarith_arith::Type;
use clarith_arith::float::ulps_in_words;
use clarith_tests::report::{
    Accuracy, CaseResult, Coverage, Finding, Outcome, Report, Status, Suggestions, Summary, WrongProgram,
};
use clarith_text::{counted, grouped, printable_line};

use super::cases::{causes_of, function_and_shape, shown_name};
use crate::output::{self, BAD, DOUBTFUL, GOOD, HEADING, Painter};

/// More suites than this are summed up, not listed.
const SUITES_LISTED: usize = 24;

const MISSED_LINES_LISTED: usize = 6;

fn counts<'a>(cases: impl Iterator<Item = &'a CaseResult> + Clone, painter: Painter) -> String {
    let summary = Summary::of(cases.clone());
    let words = ["passed", "failed", "skipped", "crashed", "timed out", "in error"];
    let shown =
        Status::ALL.into_iter().zip(words).filter(|(status, _)| *status == Status::Pass || summary.count(*status) > 0);
    let style = |status: Status| {
        if status.is_bad() {
            BAD
        } else if status == Status::Pass {
            GOOD
        } else {
            DOUBTFUL
        }
    };
    let statuses: Vec<_> =
        shown.map(|(status, word)| painter.paint(style(status), format!("{} {word}", summary.count(status)))).collect();
    statuses.join(", ") + &outcomes(cases)
}

/// Programs that pass are no cases, so they are counted apart.
fn fuzzing_counts(programs: u64, report: &Report, painter: Painter) -> String {
    let style = if report.cases.iter().any(CaseResult::is_unexpected) { BAD } else { GOOD };
    let findings = painter.paint(style, counted(report.cases.len(), "finding"));
    let programs = counted(grouped(&programs.to_string(), 3), "program");
    let causes = report.cases.iter().filter(|case| case.evidence.program().is_none_or(|it| it.like.is_none())).count();
    let causes = if causes < report.cases.len() { format!(" of {}", counted(causes, "cause")) } else { String::new() };
    format!("{findings}{causes}{} among {programs}", outcomes(report.cases.iter()))
}

pub fn summary(report: &Report, painter: Painter) -> String {
    let mut text = String::new();
    for device in &report.devices {
        let cases: Vec<_> = report.cases.iter().filter(|case| case.device == device.label).collect();
        let title = printable_line(&format!("{} ({}, {})", device.label, device.platform, device.compilers()));
        text += &format!("{}\n", painter.paint(HEADING, title));
        let suites: Vec<_> = cases.chunk_by(|left, right| left.suite == right.suite).collect();
        let row = |name: &str, cases: &[&CaseResult]| {
            let backends = BTreeSet::from_iter(cases.iter().filter_map(|case| case.backend).map(|it| it.to_string()));
            let backends = Vec::from_iter(backends.into_iter().map(|name| format!("back end {name}"))).join(", ");
            vec![printable_line(name), counts(cases.iter().copied(), Painter::PLAIN), backends]
        };
        let rows = match suites.len() {
            ..=SUITES_LISTED => suites.iter().map(|cases| row(&cases[0].suite, cases)).collect(),
            count => vec![row(&counted(count, "file"), &cases)],
        };
        text += &if report.has_fuzzed() { findings(&cases) } else { output::table(&rows, 2) };
        text.extend(what_was_tried(&cases).map(|line| format!("  {}\n", printable_line(&line))));
        text.extend(not_simulated(&cases).map(|line| format!("  {}\n", printable_line(&line))));
        text += &accuracy_table(&cases);
        text.extend(tolerances(&cases).map(|line| format!("  {}\n", printable_line(&line))));
        text.extend(widespread_causes(&cases).into_iter().map(|line| format!("  {}\n", printable_line(&line))));
    }
    text += &super::toolkits::table(report);
    let counts = match report.programs {
        Some(programs) if !report.cases.iter().any(|case| case.whole_file) => fuzzing_counts(programs, report, painter),
        _ => counts(report.cases.iter(), painter),
    };
    text += &format!("\n{counts} in {:.1} s\n", report.seconds);
    text.extend(remarks(report).into_iter().map(|remark| remark + "\n"));
    text
}

/// ` (2 flaky)`, or nothing.
fn outcomes<'a>(cases: impl Iterator<Item = &'a CaseResult> + Clone) -> String {
    let outcomes = Outcome::ALL.into_iter().zip(["as the baseline expects", "better than the baseline", "flaky"]);
    let outcomes =
        outcomes.map(|(outcome, words)| (cases.clone().filter(|case| case.outcome == Some(outcome)).count(), words));
    let outcomes: Vec<_> =
        outcomes.filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).collect();
    if outcomes.is_empty() { String::new() } else { format!(" ({})", outcomes.join(", ")) }
}

/// A line for each cause that fuzzing found, with the shortest of its programs.
fn findings(cases: &[&CaseResult]) -> String {
    let mut causes: Vec<Vec<(&CaseResult, &WrongProgram)>> = Vec::new();
    for (case, program) in cases.iter().filter_map(|&case| Some((case, case.evidence.program()?))) {
        let is_like = |(other, _): &(&CaseResult, _)| program.like.as_ref() == Some(&other.id);
        match causes.iter_mut().find(|cause| cause.iter().any(is_like)) {
            Some(cause) => cause.push((case, program)),
            None => causes.push(vec![(case, program)]),
        }
    }
    let line = |cause: &Vec<(&CaseResult, &WrongProgram)>| {
        let shortest = cause.iter().map(|(_, program)| &program.text).min_by_key(|text| text.len())?;
        let others = if cause.len() > 1 { format!("  (and {} like it)", cause.len() - 1) } else { String::new() };
        Some(format!("  {}{others}\n", printable_line(shortest)))
    };
    causes.iter().filter_map(line).collect()
}

fn by_function<'a>(cases: &'a [&'a CaseResult]) -> impl Iterator<Item = &'a [&'a CaseResult]> {
    cases.chunk_by(|left, right| function_and_shape(left).0 == function_and_shape(right).0)
}

/// The suites' cases that passed without a full search for mistakes.
fn not_simulated(cases: &[&CaseResult]) -> Option<String> {
    let passed = cases.iter().filter(|case| case.status == Status::Pass && !case.is_generated());
    let mut reasons = passed.filter_map(|case| Some((&case.id, case.not_simulated.as_ref()?)));
    let (id, why) = reasons.next()?;
    let others =
        Some(reasons.count()).filter(|&count| count > 0).map(|count| format!(" and {}", counted(count, "other case")));
    Some(format!("not simulated whole: {id} ({why}){}", others.unwrap_or_default()))
}

/// What was tried and reached, for each of the user's functions that passed.
fn what_was_tried<'a>(cases: &'a [&'a CaseResult]) -> impl Iterator<Item = String> {
    let line = |shapes: &[&CaseResult]| {
        let passed = Vec::from_iter(shapes.iter().filter(|case| case.status == Status::Pass));
        let is_right = !shapes.iter().any(|case| case.status.is_bad());
        let (function, _) =
            function_and_shape(passed.first().filter(|it| is_right && *it.suite == *CaseResult::CHECK_SUITE)?);
        let tested = grouped(&passed.iter().filter_map(|case| case.tested).sum::<u64>().to_string(), 3);
        let names = Vec::from_iter(passed.iter().map(|case| function_and_shape(case).1)).join(", ");
        let mut parts = vec![format!("{function}: right on {} of operands ({names})", counted(tested, "tuple"))];
        parts.extend(passed.iter().find_map(|case| case.safe_in_place).map(|is_safe| match is_safe {
            true => "safe in place".into(),
            false => "not safe in place, which fails under --shape aliased".into(),
        }));
        let left_out = BTreeSet::from_iter(passed.iter().flat_map(|case| &case.left_out).map(String::as_str));
        parts.extend((!left_out.is_empty()).then(|| format!("left out: {}", Vec::from_iter(left_out).join(", "))));
        let not_simulated = passed.iter().find_map(|case| case.not_simulated.as_ref());
        parts.extend(not_simulated.map(|why| format!("not run on the simulator: {why}")));
        let mut lines = vec![parts.join("; ")];
        lines.extend(worst_accuracy(shapes).and_then(room));
        lines.extend(
            passed.iter().find_map(|case| case.not_searched.as_ref()).map(|why| format!("  not searched: {why}")),
        );
        lines.extend(passed.iter().filter_map(|case| case.coverage.as_deref()).flat_map(what_was_reached));
        Some(lines)
    };
    by_function(cases).filter_map(line).flatten()
}

fn worst_accuracy<'a>(shapes: &[&'a CaseResult]) -> Option<&'a Accuracy> {
    let measured = shapes.iter().filter_map(|case| case.accuracy.as_deref());
    measured.max_by(|left, right| left.share_of_bound().total_cmp(&right.share_of_bound()))
}

/// How much of its tolerance a function that passed has left. One that must be correctly rounded has none to leave.
fn room(worst: &Accuracy) -> Option<String> {
    let used = (100.0 * worst.share_of_bound()).ceil().min(100.0);
    (worst.closeness.is_some() || worst.allowed_ulps > Some(0.5)).then(|| {
        format!("  room: {}% of the tolerance is left; the worst error is {}", 100.0 - used, worst.worst_in_words())
    })
}

/// For each of the user's functions that is wrong in several shapes, the tolerance that would pass them all.
fn tolerances<'a>(cases: &'a [&'a CaseResult]) -> impl Iterator<Item = String> {
    by_function(cases).filter_map(|shapes| {
        let each = Vec::from_iter(shapes.iter().filter_map(|case| case.accuracy.as_ref()?.passes_with));
        let all = each.iter().copied().reduce(Suggestions::covering).filter(|all| each.iter().any(|it| it != all))?;
        Some(format!("{}, in all its shapes: {}", function_and_shape(shapes[0]).0, all.in_words()))
    })
}

fn what_was_reached(coverage: &Coverage) -> Vec<String> {
    let missed = coverage.missed_lines();
    let counts = if coverage.goals == 0 { "it has no carry, comparison or branch".into() } else { coverage.counts() };
    let mut lines = vec![format!("  searched: {counts}")];
    lines.extend(missed.iter().take(MISSED_LINES_LISTED).map(|line| format!("    {line}")));
    if let more @ 1.. = missed.len().saturating_sub(MISSED_LINES_LISTED) {
        lines.push(format!("    and {} in --format json and --lcov", counted(more, "more line")));
    }
    lines
}

/// Each function's worst error over its shapes, but for those that must be exact and are.
fn accuracy_table(cases: &[&CaseResult]) -> String {
    let row = |shapes: &[&CaseResult]| {
        // Under an absolute tolerance, a count of ulps tells little.
        let worst = worst_accuracy(shapes).filter(|it| it.closeness.is_none())?;
        let failure = shapes.iter().find(|case| case.status.is_bad()).map(|case| format!("FAIL: {}", case.cause()));
        let is_shown = failure.is_some() || worst.allowed_ulps != Some(0.0);
        let place = if worst.worst_operands.len() > 3 || worst.max_ulps == 0.0 { String::new() } else { worst.place() };
        let remark = Vec::from_iter([place].into_iter().filter(|it| !it.is_empty()).chain(failure)).join("  ");
        let row =
            [function_and_shape(shapes[0]).0.into(), ulps_in_words(worst.max_ulps), worst.bound_in_words(), remark];
        is_shown.then(|| row.map(|text| printable_line(&text)).into())
    };
    let rows = Vec::from_iter(by_function(cases).filter_map(row));
    let heading = ["function", "worst ulps", "bound", "at"].map(String::from).into();
    if rows.is_empty() { String::new() } else { format!("\n{}", output::table(&[vec![heading], rows].concat(), 2)) }
}

/// A line for each cause that several cases share, with its places.
fn widespread_causes(cases: &[&CaseResult]) -> Vec<String> {
    #[derive(Default)]
    struct Places<'a> {
        cases: usize,
        types: BTreeSet<Type>,
        shapes: Vec<&'a str>,
    }
    let mut causes: BTreeMap<String, Places> = BTreeMap::new();
    for case in cases.iter().filter(|case| case.is_unexpected()) {
        let Finding::Results(results) = &case.evidence.finding else {
            continue;
        };
        for cause in BTreeSet::from_iter(causes_of(results)) {
            let places = causes.entry(cause).or_default();
            places.cases += 1;
            places.types.insert(results.analysis.ty);
            places.shapes.extend(case.name.rsplit(' ').next().filter(|shape| !places.shapes.contains(shape)));
        }
    }
    let line = |(cause, Places { cases, types, shapes }): (String, Places)| {
        let types = Vec::from_iter(types.iter().map(Type::to_string)).join(", ");
        (cases > 1).then(|| format!("{cause}, in {cases} cases on {types} ({})", shapes.join(", ")))
    };
    causes.into_iter().filter_map(line).collect()
}

/// Each note of the cases that were not shown, once.
fn notes(report: &Report) -> impl Iterator<Item = String> {
    let mut noted: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
    for case in report.cases.iter().filter(|case| !case.is_unexpected()) {
        let is_unrequested_skip = case.status == Status::Skip && case.listed_by.is_none() && case.is_generated();
        let reason = case.message.iter().filter(|_| is_unrequested_skip);
        case.notes.iter().chain(reason).for_each(|note| noted.entry(note).or_default().push(case));
    }
    noted.into_iter().map(|(note, cases)| {
        let others = if cases.len() > 1 { format!(" and {} more", cases.len() - 1) } else { String::new() };
        printable_line(&format!("note on {}{others}: {note}", shown_name(cases[0])))
    })
}

/// How many cases each pattern skipped or excused, since a short one may match far more than its author meant.
fn listed_counts(report: &Report) -> impl Iterator<Item = String> {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for case in &report.cases {
        if let Some(pattern) = &case.listed_by {
            let effect = if case.status == Status::Skip && case.outcome.is_none() { "skipped" } else { "excused" };
            *counts.entry((pattern, effect, if case.whole_file { "file" } else { "case" })).or_default() += 1;
        }
    }
    counts.into_iter().map(|((pattern, effect, what), count)| {
        printable_line(&format!("`{pattern}` {effect} {}.", counted(count, what)))
    })
}

fn remarks(report: &Report) -> Vec<String> {
    let mut remarks = Vec::from_iter(notes(report));
    remarks.extend(listed_counts(report));
    let is_partly_judged = |case: &&CaseResult| *case.suite == *CaseResult::SWEEP_SUITE && !case.left_out.is_empty();
    if let partly @ 1.. = report.cases.iter().filter(is_partly_judged).count() {
        remarks.push(format!("In {}, some results have no bound, and were only measured.", counted(partly, "case")));
    }
    if let Some(tested) = report.cases.iter().filter_map(|case| case.tested).reduce(u64::saturating_add) {
        let (tested, seed) = (grouped(&tested.to_string(), 3), report.options.seed);
        remarks.push(format!("{tested} results were compared; --seed {seed} repeats these operands."));
    }
    remarks.extend(report.has_fuzzed().then(|| format!("The seed was {}.", report.options.seed)));
    let per_file = report.cases.iter().filter_map(|case| Some((&case.suite, case.emulated_statements?)));
    if let statements @ 1.. = HashMap::<_, _>::from_iter(per_file).values().sum::<usize>() {
        remarks.push(format!(
            "PTX was emulated, not run: {} rewritten as OpenCL C.",
            counted(statements, "asm statement")
        ));
    }
    if report.cached_programs > 0 {
        remarks.push(format!(
            "{} came from the cache; --no-cache compiles everything.",
            counted(report.cached_programs, "program")
        ));
    }
    remarks.extend(report.left_out.as_deref().map(printable_line));
    remarks.extend(report.shard.map(|shard| format!("This is shard {shard}.")));
    remarks.extend(report.partial.then(|| "The run was cut short, so these results are partial.".into()));
    remarks
}
