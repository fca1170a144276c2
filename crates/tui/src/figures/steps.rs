//! One step of a recorded run: the values that its line made, their carries and errors, and its PTX.

use clarith_arith::float::error_in_words;
use clarith_tests::report::{RecordedStep, RecordedValue, Recording, RoundingError, ValueMark};

use super::number;
use crate::ui::Role::{Accent, Bad, Faint, Plain, Warning};
use crate::ui::{Page, Row, width_of};

/// A step that is off by more than this, as a fraction of its value, stands out. It is some ten ulps of a `float`.
const NOTABLE_ERROR: f64 = 1e-6;

/// As in `Step 12 of 40`.
pub fn position(recording: &Recording, step: usize) -> String {
    let [at, all] = [step + 1, recording.steps.len()].map(|it| number(recording.skipped.saturating_add(it)));
    format!("← Step {at} of {all}{} →", if recording.is_cut { " or more" } else { "" })
}

/// A float with a large error is followed by its unrounded value, if that fits the `width`.
fn value_row(RecordedValue { text, mark, error }: &RecordedValue, width: usize) -> Row {
    let unrounded = error
        .iter()
        .filter(|it| (NOTABLE_ERROR..f64::MAX).contains(&it.relative))
        .map(|it| Faint.of(format!(", for {}", it.unrounded)))
        .next();
    let mark = mark.map(|mark| match mark {
        ValueMark::Carry => Warning.of("  ◀ carry"),
        ValueMark::Borrow => Warning.of("  ◀ borrow"),
        ValueMark::Race => Bad.of("  ◀ races"),
        ValueMark::Wrong => Bad.of("  ◀ wrong"),
    });
    let error = error.as_ref().map(|RoundingError { relative, unrounded }| match *relative {
        0.0 => Faint.of("  exact"),
        f64::MAX.. => Bad.of(format!("  ◀ unrounded it is {unrounded}")),
        NOTABLE_ERROR.. => Bad.of(format!("  ◀ relative error {}", error_in_words(*relative))),
        _ => Faint.of(format!("  relative error {}", error_in_words(*relative))),
    });
    let mut row = Vec::from_iter([Plain.of(text)].into_iter().chain(mark).chain(error));
    let room = width.saturating_sub(width_of(&row));
    row.extend(unrounded.filter(|it| it.text().len() <= room));
    row
}

pub fn write_values(step: &RecordedStep, page: &mut Page) {
    const MAX_VALUES: usize = 200;
    step.values
        .iter()
        .take(MAX_VALUES)
        .for_each(|value| page.hanging(vec![Plain.of("  ")], value_row(value, page.width.saturating_sub(2))));
    match step.values.len() {
        0 => page.text(Faint, "  This step only moves values."),
        count if count > MAX_VALUES => page.text(Faint, &format!("  … and {} more", count - MAX_VALUES)),
        _ => {}
    }
}

pub fn write_ptx(recording: &Recording, step: &RecordedStep, page: &mut Page) {
    let styled = |line: &str| {
        let (opcode, operands) = line.split_at(line.find(' ').unwrap_or(line.len()));
        vec![Accent.of(opcode), Plain.of(operands)]
    };
    page.listing(recording.ptx.get(step.ptx).map_or("", String::as_str), |_| vec![Plain.of("  ")], styled);
}

/// The access of each thread that has a side of a race.
pub fn write_race(recordings: &[Recording], page: &mut Page) {
    for recording in recordings {
        let Some(step) = recording.steps.iter().find(|step| step.has(ValueMark::Race)) else { continue };
        let who = format!("{}, line {}: ", recording.thread.as_deref().unwrap_or_default(), step.line.line);
        let access = step.values.iter().filter(|it| it.mark == Some(ValueMark::Race)).map(|it| Bad.of(&it.text));
        page.hanging(vec![Plain.of("  ")], [Faint.of(who)].into_iter().chain(access).collect());
    }
}
