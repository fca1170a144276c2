//! The page of the inspector, which is the pane beside the list of failures. It has all that is known of one failure:
//! the values, the diagnosis, the kernel's source and the driver's logs.

use clarith_tests::report::{CaseResult, Diagnosis, Evidence, FaultLine, Finding, RerunResult, Status, WrongBuffer};

use super::comparison::{Comparison, LabelledValue, brief};
use super::map::{self, MARGIN, Viewport};
use super::{decoded, elements, number, program, source, values};
use crate::pair_map::{PairMap, SIDE};
use crate::ui::Role::{Bad, Faint, Good, Key, Plain, Strong, Warning};
use crate::ui::{Page, Table};

/// The width that the values of an 8-bit failure need, to the left of its map.
const BESIDE_MAP: usize = 38;

fn comparison(evidence: &Evidence) -> Option<Comparison> {
    let example = evidence.example()?;
    Some(Comparison {
        operation: evidence.formula().and_then(|formula| formula.plain_operation()),
        operands: example.operands.iter().map(|it| LabelledValue::new(&it.name, it.value.clone())).collect(),
        expected: LabelledValue::new("expected", example.expected.clone()),
        answers: example.actual.iter().map(|actual| LabelledValue::new("actual", actual.clone())).collect(),
        points: example.points.clone(),
        limb_bits: if example.limb_bits == Some(64) { 64 } else { 32 },
    })
}

/// The failure in one line: `expected -2, actual 1`.
pub fn summary(result: &CaseResult) -> String {
    let values = result.evidence.example().and_then(|example| Some((&example.expected, example.actual.as_ref()?)));
    if let Some(mistake) = result.evidence.mistakes().first() {
        return mistake.to_string();
    }
    match (values, &result.message) {
        (Some((expected, actual)), _) if expected != actual => {
            format!("expected {}, actual {}", brief(expected), brief(actual))
        }
        (_, Some(message)) => message.lines().next().unwrap_or_default().into(),
        _ => result.evidence.overruns().first().map_or_else(|| result.cause(), ToString::to_string),
    }
}

pub fn write(
    result: &CaseResult,
    device: &str,
    warnings: &[String],
    pair_map: Option<&PairMap>,
    height: usize,
    page: &mut Page,
) {
    write_context(result, device, page);
    // A small screen has room for little, so the source comes first only if a line is blamed and there is no map.
    let source_leads = !has_map(result) && !source::blamed_or_named_lines(result, &result.sources).is_empty();
    if source_leads {
        source::write_around_blame(result, page);
    }
    write_findings(result, warnings, pair_map, height, page);
    if !source_leads {
        page.gap();
        source::write_around_blame(result, page);
    }
}

/// Whether it has a map of a buffer's wrong elements.
pub fn has_map(result: &CaseResult) -> bool {
    result.evidence.buffers().iter().any(|buffer| buffer.map.is_some())
}

/// All but the heading and the user's source. `height` is that of the pane, which the map is sized for.
pub fn write_findings(
    result: &CaseResult,
    warnings: &[String],
    pair_map: Option<&PairMap>,
    height: usize,
    page: &mut Page,
) {
    let evidence = &*result.evidence;
    let comparison = comparison(evidence);
    for mistake in evidence.mistakes() {
        page.hanging(vec![Bad.of("✗ ")], vec![Strong.of(&mistake.message)]);
    }

    // Without a known operation, the buffers say more than their first wrong value does.
    let buffers = Vec::from_iter(evidence.buffers().iter().filter(|buffer| buffer.total > 1));
    let (first, later) = buffers.split_at(if evidence.analysis().is_none() { buffers.len() } else { 0 });
    for buffer in first {
        write_buffer(buffer, page);
        page.gap();
    }
    // If the limbs encode a point or are only partly filled, the decoded values come first, and the limbs follow the
    // diagnosis.
    let is_encoded = |it: &Comparison| !it.points.is_empty() || decoded::has_partial_limbs(&it.expected.value);
    let nodes = evidence.program().map_or(&[][..], |it| &it.nodes);
    if !nodes.is_empty() {
        program::write(nodes, page);
    } else if let Some(comparison) = comparison.as_ref().filter(|it| !it.points.is_empty()) {
        decoded::write_points(&comparison.points, page);
    } else if let Some(comparison) = comparison.as_ref().filter(|it| is_encoded(it)) {
        decoded::write_sums(comparison, page);
    } else if let Some(comparison) = &comparison {
        let rows = (page.width.saturating_sub(BESIDE_MAP + MARGIN + 6) / 2).min(height / 2).clamp(6, 10) & !1;
        let map = pair_map.map(|pair_map| small_map(pair_map, rows));
        match map.as_ref().filter(|map| BESIDE_MAP + map.width <= page.width) {
            Some(map) => {
                let mut values = Page::new(page.width - map.width - 1);
                write_values(comparison, evidence, &mut values);
                page.beside(&values, map);
            }
            None => {
                write_values(comparison, evidence, page);
                page.gap();
                map.inspect(|map| page.append(map));
            }
        }
    }
    evidence.example().inspect(|example| decoded::write_other_results(&example.other_results, page));
    if let Some(accuracy) = &result.accuracy {
        page.text(Plain, &accuracy.lines().join("\n"));
    }
    later.iter().for_each(|buffer| write_buffer(buffer, page));
    evidence.diagnosis().inspect(|diagnosis| write_diagnosis(diagnosis, result.fault_line.as_deref(), page));
    if let Some(comparison) = comparison.as_ref().filter(|it| is_encoded(it)) {
        page.heading("As they are held");
        values::write(comparison, page);
    }
    result.notes.iter().for_each(|note| page.warning(note));
    if &*result.suite == CaseResult::CHECK_SUITE && !warnings.is_empty() {
        page.heading("Warnings");
        warnings.iter().for_each(|warning| page.warning(warning));
    }
    // The user's own source says more than the kernel, which for a check is clarith's.
    evidence.source.iter().filter(|_| result.sources.is_empty()).for_each(|excerpt| source::write(excerpt, page));
    for (title, log) in [("Build log", &evidence.build_log), ("Printed by the driver or kernel", &evidence.output)] {
        if let Some(log) = log.as_ref().filter(|log| !log.trim().is_empty()) {
            page.heading(title);
            page.listing(log, |_| Vec::new(), |line| vec![if line.contains("error") { Bad } else { Plain }.of(line)]);
        }
    }
    comparison.filter(Comparison::has_big_numbers).inspect(|it| decoded::write_decimals(it, page));
}

pub fn write_context(result: &CaseResult, device: &str, page: &mut Page) {
    let evidence = &*result.evidence;
    let failed = match &evidence.finding {
        Finding::Results(results) => Some(results.failed),
        _ => None,
    };
    let facts = [
        evidence.analysis().map(ToString::to_string),
        evidence.example().and_then(|example| example.shape.clone()),
        evidence.example().and_then(|example| example.result.as_ref()).map(|name| format!("result {name}")),
        failed.zip(result.tested).map(|(wrong, all)| format!("{} of {} wrong", number(wrong), number(all))),
        result.backend.map(|backend| backend.to_string()),
        result.emulated_statements.map(|count| format!("{count} asm emulated")),
    ];
    let mut row = vec![Bad.of(result.cause())];
    row.extend(facts.iter().flatten().flat_map(|fact| [Faint.of(" · "), Plain.of(fact)]));
    page.line_ending_in(row, Faint.of(format!(" · {device}")));
    evidence.program().inspect(|program| page.text(Strong, &program.text));
    // The message is left out if the table of values, or of a buffer, says the same.
    let is_in_table = evidence.analysis().is_some() || evidence.buffers().iter().any(|buffer| buffer.total > 1);
    let has_result = evidence.example().is_some_and(|example| example.actual.is_some());
    let is_a_mistake = evidence.mistakes().first().is_some_and(|it| Some(&it.message) == result.message.as_ref());
    if !is_a_mistake
        && (!has_result || !evidence.overruns().is_empty() || result.status != Status::Fail || !is_in_table)
    {
        page.text(Plain, result.message.as_deref().unwrap_or_default());
    }
    if evidence.is_strict_only() {
        page.text(Warning, "Only the strict rules fail this case: piglit's own comparison passes it.");
    }
}

fn write_values(comparison: &Comparison, evidence: &Evidence, page: &mut Page) {
    values::write(comparison, page);
    if let Some(carry) = evidence.example().and_then(|example| example.carry) {
        let actual = if carry.actual == carry.expected { Good } else { Bad }.of(u8::from(carry.actual));
        page.line(vec![Plain.of(format!("Carry out: expected {}, actual ", u8::from(carry.expected))), actual]);
    }
    values::write_analysis(comparison, page);
}

fn small_map(pair_map: &PairMap, rows: usize) -> Page {
    let drawn = map::draw(pair_map, Viewport { corner: (0, 0), span: SIDE, rows }, None);
    let mut page = Page::new(drawn.width);
    page.append(&drawn);
    page.line(vec![Plain.repeated(" ", MARGIN), Key.of("m"), Faint.of(" explores")]);
    page
}

pub fn write_buffer(buffer: &WrongBuffer, page: &mut Page) {
    page.heading(&format!(
        "Argument {}: {} of {} values wrong",
        buffer.argument,
        number(buffer.wrong),
        number(buffer.total)
    ));
    buffer.map.iter().for_each(|map| elements::write(map, page));
    buffer.remarks().for_each(|remark| page.text(Plain, &remark));
    let mut table = Table::new(["expected", "actual", ""], 0..0);
    let mut previous = None;
    for element in &buffer.elements {
        if previous.replace(element.index).is_some_and(|previous| previous + 1 != element.index) {
            table.add_remarks("⋮", vec![String::new(); 3]);
        }
        let [expected, actual] =
            [&element.expected, &element.actual].map(|it| if !it.ty.is_native() { brief(it) } else { it.to_string() });
        let remark = if element.unwritten { "✗ never written" } else { "✗" };
        let label = format!("[{}]", element.index);
        match element.wrong {
            true => table.add_compared(
                &label,
                vec![expected.clone(), actual, remark.into()],
                vec![expected.clone(), expected, String::new()],
            ),
            false => table.add(&label, vec![expected, actual, String::new()]),
        }
    }
    table.write(page);
}

fn write_diagnosis(diagnosis: &Diagnosis, fault_line: Option<&FaultLine>, page: &mut Page) {
    page.heading("Diagnosis");
    fault_line.inspect(|line| page.text(Strong, &line.to_string()));
    let indent = || vec![Plain.of("  ")];
    for pattern in &diagnosis.patterns {
        page.line(vec![Strong.of(&pattern.name), Faint.of(format!(", {} wrong", number(pattern.count)))]);
        page.hanging(indent(), vec![Plain.of(&pattern.explanation)]);
        page.hanging(indent(), vec![Faint.of("Simplest: "), Plain.of(&pattern.example)]);
        pattern.rarity().inspect(|rarity| page.hanging(indent(), vec![Faint.of("Rarity: "), Plain.of(rarity)]));
    }
    for rerun in &diagnosis.reruns {
        let glyph = match rerun.result {
            RerunResult::Right => Good.of("✓ "),
            RerunResult::Wrong => Bad.of("✗ "),
            RerunResult::DidNotRun => Faint.of("– "),
        };
        page.hanging(vec![glyph], vec![Plain.of(rerun)]);
    }
    diagnosis.observations.iter().for_each(|observation| page.text(Plain, observation));
    page.text(Strong, &diagnosis.verdict);
}
