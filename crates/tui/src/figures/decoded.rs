//! Values as what they stand for, and not as the limbs that hold them: a point's coordinates, the number that partly
//! filled limbs add up to, or a big number in decimal. A call's other results are written here too.

use clarith_arith::{Type, Value};
use clarith_tests::report::{OtherResult, PointName};

use super::comparison::{Comparison, brief, decimal};
use crate::ui::Role::{Bad, Faint, Good, Plain};
use crate::ui::{Page, Role};

fn write_rows(rows: Vec<(&str, Role, String)>, page: &mut Page) {
    let width = rows.iter().map(|(name, ..)| name.chars().count()).max().unwrap_or(0);
    rows.iter()
        .for_each(|(name, role, text)| page.hanging(vec![Faint.of(format!("{name:width$} "))], vec![role.of(text)]));
}

fn role_of(name: &str) -> Role {
    if name == "actual" { Bad } else { Plain }
}

pub fn write_points(points: &[PointName], page: &mut Page) {
    // Each coordinate gets a line, since it fills one.
    let rows = points.iter().flat_map(|it| it.point.split(", ").enumerate().map(move |(at, part)| (it, at, part)));
    write_rows(
        rows.map(|(it, at, part)| (if at == 0 { &*it.name } else { "" }, role_of(&it.name), part.into())).collect(),
        page,
    );
}

pub fn has_partial_limbs(value: &Value) -> bool {
    matches!(value.ty, Type::Limbs(_)) && !value.ty.is_point()
}

/// The sum of each number's weighted limbs.
pub fn write_sums(comparison: &Comparison, page: &mut Page) {
    write_rows(comparison.all().map(|it| (&*it.label, role_of(&it.label), it.value.literal())).collect(), page);
}

pub fn write_decimals(comparison: &Comparison, page: &mut Page) {
    page.heading("In decimal");
    write_rows(comparison.all().map(|it| (&*it.label, Plain, decimal(&it.value))).collect(), page);
}

pub fn write_other_results(results: &[OtherResult], page: &mut Page) {
    for OtherResult { name, expected, actual, right } in results {
        let (glyph, text) = match right {
            true => (Good.of("✓ "), format!("is right: {}", brief(actual))),
            false => (Bad.of("✗ "), format!("is wrong too: {}, not {}", brief(actual), brief(expected))),
        };
        page.hanging(vec![glyph], vec![Plain.of(format!("{name} {text}"))]);
    }
}
