//! Floats as sign, exponent and fraction, and how far apart they are.

use clarith_arith::{Value, float};

use super::comparison::Comparison;
use super::number;
use crate::ui::Role::{Bad, Plain};
use crate::ui::{Page, Table};

const HEADERS: [&str; 6] = ["value", "hex", "sign", "exponent", "fraction", "scale"];
const WIDTH_WITH_SCALE: usize = 88;

pub fn write(comparison: &Comparison, page: &mut Page) {
    let columns = HEADERS.len() - usize::from(page.width < WIDTH_WITH_SCALE);
    let mut table = Table::new(&HEADERS[..columns], 2..5);
    comparison.fill(&mut table, |value| cells(value)[..columns].into());
    table.write(page);
    let expected = &comparison.expected.value;
    for answer in comparison.wrong_answers() {
        let (ty, words) = (expected.ty, [expected.word(), answer.value.word()]);
        let distance = match float::ulps_apart(ty, words[0], words[1]) {
            _ if words.iter().any(|&bits| float::widen(ty, bits).is_nan()) => continue,
            0 => "a zero of the other sign".into(),
            1 => "1 ulp away".into(),
            ulps => format!("{} ulps away", number(ulps)),
        };
        page.line(vec![Plain.of(format!("{} is ", answer.label)), Bad.of(distance)]);
    }
}

fn cells(value: &Value) -> Vec<String> {
    if !value.ty.is_float() {
        return [value.decimal(), value.hex(), String::new(), String::new(), String::new(), String::new()].into();
    }
    let bits = value.binary();
    let (sign, rest) = bits.split_at(1);
    let (exponent, fraction) = rest.split_at(rest.len() - float::Format::of(value.ty).fraction_bits as usize);
    let biased = exponent.bytes().fold(0, |sum, digit| 2 * sum + i32::from(digit - b'0'));
    let scale = match (exponent.contains('1'), exponent.contains('0'), fraction.contains('1')) {
        (false, _, false) => "zero".into(),
        (false, _, true) => "subnormal".into(),
        (_, false, false) => "infinity".into(),
        (_, false, true) => "NaN".into(),
        _ => format!("2^{}", biased + 1 - (1 << (exponent.len() - 1))),
    };
    vec![value.decimal(), value.hex(), sign.into(), exponent.into(), fraction.into(), scale]
}
