//! Big numbers limb by limb, with the carries between them.

use clarith_arith::ops::Family;
use clarith_arith::{Type, Value};
use clarith_text::grouped;

use super::comparison::{Comparison, LabelledValue};
use crate::ui::Role::{Bad, Good, Plain};
use crate::ui::{Page, Table};

/// A number's limbs as its user holds them, and the bits in each.
fn own_limbs(value: &Value, comparison: &Comparison) -> (Vec<u64>, usize) {
    let bits = if let Type::Limbs(layout) = value.ty { layout.word_bits.into() } else { comparison.limb_bits };
    let joined = |halves: &[u32]| halves.iter().rev().fold(0, |limb, &half| limb << 32 | u64::from(half));
    (value.limbs().chunks(bits / 32).map(joined).collect(), bits)
}

/// The width of eight limbs and the separators between them.
const LIMBS_WIDTH: usize = 71;

/// The carry into each limb from the one below, and last the carry out of the top.
struct Carries {
    name: &'static str,
    into: Vec<u128>,
    /// False for a product, whose carries are too long to be shown above the limbs.
    are_bits: bool,
}

fn carries(comparison: &Comparison) -> Option<Carries> {
    let family =
        comparison.operation.filter(|operation| !operation.ty.is_native() && comparison.limb_bits == 32)?.family;
    let operands: Vec<_> = comparison.operands.iter().map(|it| it.value.limbs()).collect();
    let limb =
        |operand: usize, at: usize| operands.get(operand).and_then(|it| it.get(at)).map_or(0, |&it| u128::from(it));
    let product = |other: usize, at: usize| (0..=at).map(|low| limb(0, low) * limb(other, at - low)).sum::<u128>();
    let takes_carry = matches!(family, Family::Sum { carry_in: true } | Family::Difference { borrow_in: true });
    let mut into = vec![if takes_carry { limb(2, 0) & 1 } else { 0 }];
    for at in 0..comparison.expected.value.limbs().len() {
        into.push(match family {
            Family::Sum { .. } => (limb(0, at) + limb(1, at) + into[at]) >> 32,
            Family::Difference { .. } => (limb(0, at) < limb(1, at) + into[at]).into(),
            Family::Product => (product(1, at) + into[at]) >> 32,
            Family::Square => (product(0, at) + into[at]) >> 32,
            _ => return None,
        });
    }
    let is_difference = matches!(family, Family::Difference { .. });
    Some(Carries {
        name: if is_difference { "borrow" } else { "carry" },
        into,
        are_bits: is_difference || matches!(family, Family::Sum { .. }),
    })
}

pub fn write(comparison: &Comparison, page: &mut Page) {
    // At 80 columns, eight limbs leave room for a label of only four characters.
    let is_tight = (LIMBS_WIDTH + 5..LIMBS_WIDTH + 9).contains(&page.width);
    let label = |label: &str| match label {
        "expected" if is_tight => "want".into(),
        "actual" if is_tight => "got".into(),
        "carry" if is_tight => "cy".into(),
        "borrow" if is_tight => "bw".into(),
        _ if is_tight => label.replace("argument ", "arg"),
        _ => label.to_owned(),
    };
    let parts = |it: &LabelledValue| it.value.parts();
    let count = comparison.all().flat_map(parts).map(|it| own_limbs(&it, comparison).0.len()).max().unwrap_or(0);
    let cells = |value: &Value| {
        let (limbs, bits) = own_limbs(value, comparison);
        let cell =
            |at: usize| limbs.get(at).map_or_else(String::new, |limb| format!("{limb:0digits$x}", digits = bits / 4));
        Vec::from_iter((0..count).rev().map(cell))
    };
    // A point has a row for each coordinate.
    let rows = |it: &LabelledValue| {
        let (name, parts) = (label(&it.label), parts(it));
        let known = comparison.points.iter().find(|point| point.name == it.label);
        let coordinate = |at: usize| {
            known.and_then(|point| point.coordinates.get(at)).map_or(if at == 0 { "x" } else { "y" }, |it| it)
        };
        let named = |(at, part)| {
            (if parts.len() > 1 { format!("{name}.{}", coordinate(at)) } else { name.clone() }, cells(part))
        };
        Vec::from_iter(parts.iter().enumerate().map(named))
    };
    let mut table = Table::of_parts("limb", (0..count).rev());
    comparison.operands.iter().flat_map(rows).for_each(|(name, cells)| table.add(&name, cells));
    if let Some(carries) = carries(comparison).filter(|carries| carries.are_bits) {
        table.add_remarks(&label(carries.name), carries.into.iter().rev().skip(1).map(u128::to_string).collect());
    }
    let expected = rows(&comparison.expected);
    expected.iter().for_each(|(name, cells)| table.add(name, cells.clone()));
    for ((name, cells), (_, right)) in comparison.answers.iter().flat_map(|it| rows(it).into_iter().zip(&expected)) {
        // If a value has several representations, limbs that differ from the expected ones may be right.
        if has_unique_limbs(comparison) {
            table.add_compared(&name, cells, right.clone())
        } else {
            table.add(&name, cells)
        }
    }
    // A wide number does not fit the screen, so the block with the lowest wrong limb comes first.
    let wrong = comparison.wrong_answers().next().filter(|_| has_unique_limbs(comparison));
    let pairs = wrong.map(|answer| cells(&answer.value).into_iter().zip(cells(&comparison.expected.value)));
    table.write_from(pairs.and_then(|mut pairs| pairs.rposition(|(actual, right)| actual != right)).unwrap_or(0), page);
}

fn has_unique_limbs(comparison: &Comparison) -> bool {
    !matches!(comparison.expected.value.ty, Type::Limbs(_))
}

/// The lowest limb that differs, bit by bit, and the carry into it.
pub fn write_wrong_limb(comparison: &Comparison, page: &mut Page) {
    let expected = &comparison.expected;
    for answer in comparison.wrong_answers().filter(|_| has_unique_limbs(comparison)) {
        let [(right, size), (wrong, _)] = [expected, answer].map(|it| own_limbs(&it.value, comparison));
        let (mut pairs, digits) = (right.into_iter().zip(wrong).enumerate(), size / 4);
        let Some((at, (right, wrong))) = pairs.find(|(_, (right, wrong))| right != wrong) else { continue };
        let mut sentence = vec![
            Plain.of(format!("Limb {at} is the first wrong one: {} ", expected.label)),
            Good.of(format!("{right:0digits$x}")),
            Plain.of(format!(", {} ", answer.label)),
            Bad.of(format!("{wrong:0digits$x}")),
            Plain.of("."),
        ];
        sentence.extend(carries(comparison).map(|Carries { name, into, are_bits }| match are_bits {
            true => Plain.of(format!(" The {name} into it is {}.", into[at])),
            false => Plain.of(format!(" The columns below it carry {:#x} into it.", into[at])),
        }));
        page.gap();
        page.line(sentence);
        // Only 32 bits fit, so a 64-bit limb shows its low half if that differs, and otherwise its high half.
        let half = if (right ^ wrong) as u32 == 0 { 32 } else { 0 };
        let bits = |limb: u64| vec![grouped(&format!("{:032b}", (limb >> half) as u32), 8)];
        let mut table = Table::new([format!("bits {} to {}", size * at + half + 31, size * at + half)], 0..1);
        table.add(&expected.label, bits(right));
        table.add_compared(&answer.label, bits(wrong), bits(right));
        table.write(page);
    }
}

#[cfg(test)]
mod tests {
    use clarith_arith::{expr, ops};

    use super::*;

    fn carries_of(name: &str, operands: [&str; 2]) -> Vec<u128> {
        let value = |text| LabelledValue::new("", expr::constant(text, Type::U256).unwrap());
        let operation = ops::find(name, Type::U256);
        let comparison = Comparison {
            operation,
            operands: operands.map(value).into(),
            expected: value("0"),
            answers: vec![],
            limb_bits: 32,
            points: Vec::new(),
        };
        carries(&comparison).unwrap().into
    }

    #[test]
    fn carries_follow_the_schoolbook_method() {
        assert_eq!(carries_of("add", ["2^96 - 1", "1"]), [0, 1, 1, 1, 0, 0, 0, 0, 0]);
        assert_eq!(carries_of("sub", ["0", "2^64"]), [0, 0, 0, 1, 1, 1, 1, 1, 1]);
        assert_eq!(carries_of("mul", ["2^64 - 1", "2^64 - 1"])[..5], [0, 0xffff_fffe, 0x1_ffff_fffd, 0xffff_ffff, 0]);
    }
}
