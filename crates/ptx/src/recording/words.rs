//! Writes an instruction as arithmetic on the values that it had, such as `0xffffffff + 1 = 0`.

use super::{Action, ActionKind};
use crate::instruction::{Comparison, FloatOp, Instruction, IntegerOp, Logic, Op, Part, Slot, Type};
use crate::lanes::{Lanes, ones};
use crate::semantics;

/// Larger integers read better in hex.
const LARGEST_DECIMAL: u64 = 4096;

pub fn value(ty: Type, word: u64) -> String {
    match (ty.format(), ty.register_bits(), word & ones(ty.register_bits())) {
        (Some(_), 32, word) if !ty.is_packed => format!("{:?}", f32::from_bits(word as u32)),
        (Some(_), 64, word) => format!("{:?}", f64::from_bits(word)),
        (None, _, word @ ..=LARGEST_DECIMAL) => word.to_string(),
        (.., word) => format!("{word:#x}"),
    }
}

/// PTX calls every sum signed, so only the instructions for which it matters show a sign.
fn signed(ty: Type, word: u64) -> String {
    if ty.number(word) < 0 { ty.number(word).to_string() } else { value(ty, word) }
}

pub fn is_on_floats(op: &Op) -> bool {
    match op {
        Op::Float(..) => true,
        Op::Convert { to, from, .. } => to.format().or(from.format()).is_some(),
        Op::Compare(comparison) => comparison.ty.format().is_some(),
        _ => false,
    }
}

fn call(op: impl std::fmt::Debug, arguments: impl Iterator<Item = String>) -> String {
    let name = format!("{op:?}").to_lowercase();
    let mut words = name.split(|it: char| !it.is_alphanumeric()).filter(|&it| it != "approximate");
    format!("{}({})", words.next().unwrap_or_default(), Vec::from_iter(arguments).join(", "))
}

/// `None` for an instruction that only moves or repacks a value.
pub fn computation(instruction: &Instruction, sources: [u64; 4], result: u64) -> Option<Action> {
    let plain = |text| Some(Action { text, kind: ActionKind::Plain });
    let arguments = |ty| sources.into_iter().take(instruction.sources.len()).map(move |it| value(ty, it));
    match instruction.op {
        Op::Integer(op, ty) if ty != Type::PREDICATE => of_integers(instruction, op, ty, sources, result),
        Op::Float(FloatOp::Test(_), ..) => None,
        Op::Float(op, ty, _) => {
            let [a, b, ..] = sources.map(|it| value(ty, it));
            let left = match op {
                FloatOp::Add => format!("{a} + {b}"),
                FloatOp::Sub => format!("{a} - {b}"),
                FloatOp::Mul => format!("{a} * {b}"),
                FloatOp::Div => format!("{a} / {b}"),
                _ => call(op, arguments(ty)),
            };
            plain(format!("{left} = {}", value(ty, result)))
        }
        Op::Convert { to, from, .. } => {
            plain(format!("{} converts to {}", signed(from, sources[0]), signed(to, result)))
        }
        Op::Compare(Comparison { relation, ty, logic: None, .. }) if !ty.is_packed => {
            let operator = relation.operator()?;
            plain(format!("{} {operator} {} is {}", signed(ty, sources[0]), signed(ty, sources[1]), result != 0))
        }
        _ => None,
    }
}

fn of_integers(instruction: &Instruction, op: IntegerOp, ty: Type, sources: [u64; 4], result: u64) -> Option<Action> {
    let wide = Type { bits: op.result_bits(ty), is_packed: false, ..ty };
    let ([a, b, ..], mask) = (sources.map(|it| value(ty, it)), ones(wide.bits));
    let takes_carry = instruction.sources.last() == Some(&Slot::Carry);
    let flag = sources.get(instruction.sources.len().wrapping_sub(1)).filter(|_| takes_carry).map(|flag| flag & 1);
    let wraps = |terms: [u64; 2], carry: u64| {
        terms.iter().map(|it| u128::from(it & mask)).sum::<u128>() + u128::from(carry) > mask.into()
    };
    let sum = |text: String, terms| {
        let kind = if wraps(terms, flag.unwrap_or(0)) { ActionKind::Carry } else { ActionKind::Plain };
        (flag.map_or(text.clone(), |flag| format!("{text} + carry {flag}")), kind)
    };
    let infix = |operator: &str| (format!("{a} {operator} {b}"), ActionKind::Plain);
    let (left, kind) = match op {
        IntegerOp::Move | IntegerOp::Pack | IntegerOp::Select => return None,
        _ if ty.is_packed => (call(op, [a, b].into_iter()), ActionKind::Plain),
        IntegerOp::Add | IntegerOp::AddWithCarry => sum(format!("{a} + {b}"), [sources[0], sources[1]]),
        // The flag is set when nothing is borrowed.
        IntegerOp::Sub | IntegerOp::SubWithCarry => (
            flag.map_or(format!("{a} - {b}"), |flag| format!("{a} - {b} - borrow {}", 1 - flag)),
            if wraps([sources[0], !sources[1]], flag.unwrap_or(1)) { ActionKind::Plain } else { ActionKind::Borrow },
        ),
        IntegerOp::Mad(part) | IntegerOp::MadWithCarry(part) => {
            let mut product = Lanes::default();
            semantics::multiply(part, ty, &[sources[0]; _], &[sources[1]; _], &mut product);
            let text = if part == Part::High { format!("high({a} * {b})") } else { format!("{a} * {b}") };
            let has_addend = sources[2] != 0 || matches!(instruction.sources.get(2), Some(Slot::Register(_)));
            sum(
                if has_addend { format!("{text} + {}", value(wide, sources[2])) } else { text },
                [product[0], sources[2]],
            )
        }
        IntegerOp::Div | IntegerOp::Rem => {
            let ([a, b, result], operator) = (
                [sources[0], sources[1], result].map(|it| signed(ty, it)),
                if op == IntegerOp::Div { '/' } else { '%' },
            );
            return Some(Action { text: format!("{a} {operator} {b} = {result}"), kind: ActionKind::Plain });
        }
        IntegerOp::Shl => infix("<<"),
        IntegerOp::Shr => infix(">>"),
        IntegerOp::Logic(Logic::And) => infix("&"),
        IntegerOp::Logic(Logic::Or) => infix("|"),
        IntegerOp::Logic(Logic::Xor) => infix("^"),
        _ => (call(op, sources.into_iter().take(instruction.sources.len()).map(|it| value(ty, it))), ActionKind::Plain),
    };
    Some(Action { text: format!("{left} = {}", value(wide, result)), kind })
}
