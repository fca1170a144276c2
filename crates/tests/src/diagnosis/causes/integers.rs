//! The usual ways in which a function of integers goes wrong, from `char` to numbers of many limbs.

use clarith_arith::number::{BitTest, PowerOfTwo, UnsignedAbs, power_of_two, residue, wrapped};
use clarith_arith::ops::{self, Family, Strategy};
use clarith_arith::{IBig, Name, Spec, Type, Value};

use super::call::{CallContext, FailedCall, Symptom};
use super::cause::{Cause, CauseKind, Specificity};
use super::general::constant_result;

/// Each way to misread a limb runs the reference again on every wrong result, so none is tried if that is expensive.
const MAX_COST_OF_MISREADINGS: u64 = 512;

const CARRY_LOST: CauseKind = CauseKind {
    name: "carry lost",
    plural_name: "carry lost at limbs",
    plural_explanation: "The result is short by a carry into one or more of these limbs.",
};
const BORROW_LOST: CauseKind = CauseKind {
    name: "borrow lost",
    plural_name: "borrow lost at limbs",
    plural_explanation: "The result is over by one in one of these limbs: a borrow went missing, or a carry came twice.",
};
const ONE_BIT_OFF: CauseKind = CauseKind {
    name: "off by a power of two",
    plural_name: "off by one at bits",
    plural_explanation: "With limbs of another size, this is a carry that was lost or doubled at one of these bits.",
};

pub fn causes(spec: &Spec, failed: &[&FailedCall]) -> Vec<Cause> {
    let ty = spec.formula.ty;
    let mut causes = vec![
        Cause::new(
            "carry out missing",
            "The value is right, but the carry out is clear where it should be set.",
            |call| call.mismatch.expected.carry == Some(true),
        )
        .of_symptom(Symptom::WrongCarry),
        Cause::new(
            "carry out wrongly set",
            "The value is right, but the carry out is set where it should be clear.",
            |call| call.mismatch.expected.carry == Some(false),
        )
        .of_symptom(Symptom::WrongCarry),
        Cause::new(
            "not reduced after a carry out of the top limb",
            format!(
                "The result is short by 2^{}, modulo m: the last step overflowed, and its carry was dropped.",
                ty.bits()
            ),
            |call| call.context.modulus().is_some_and(|modulus| is_off_by(call, modulus)),
        ),
        Cause::new(
            "modulus subtracted once too often",
            "The result is the right one less the modulus, wrapped below zero.",
            |call| call.context.modulus().is_some_and(|modulus| is_off_by(call, -modulus)),
        ),
        Cause::systematic(
            "floored division",
            "The quotient was rounded down, as in Python. C rounds toward zero, so a remainder has the dividend's sign.",
            |call| {
                let division = call.outermost.as_ref()?;
                let (dividend, divisor) = (division.number(0), division.divisor()?);
                let remainder = (&dividend % &divisor + &divisor) % &divisor;
                Some(division.result(if division.is_quotient() { (dividend - remainder) / divisor } else { remainder }))
            },
        ),
        Cause::new(
            "wrapped instead of saturated",
            "The exact result does not fit, and was cut to the type, not clamped to its range.",
            |call| unclamped(&call.context).is_some_and(|exact| gave(call, exact.into())),
        ),
        Cause::systematic(
            format!("{ty} taken as unsigned"),
            format!("The result is right for u{ty} operands, but {ty} is signed here."),
            |call| {
                let signed = call.outermost.as_ref().filter(|it| it.operation.ty.is_signed())?;
                let unsigned = ops::find(signed.operation.name, Type::integer(signed.operation.ty.bits(), false)?)?;
                Some(signed.result(unsigned.answer(&signed.arguments, call.oracle.in_vector).ok()?.value.number()))
            },
        ),
        Cause::new(
            "saturated at the wrong time",
            "The result is an end of the type's range, where the exact result is not at or past that end.",
            |call| {
                let ty = call.actual.ty;
                unclamped(&call.context).is_some()
                    && (gave(call, ty.least().into()) || gave(call, ty.greatest().into()))
            },
        ),
        Cause::systematic(
            "sum overflowed before halving",
            "The operands were added in their own type, which lost the top bit.",
            |call| average(call, |ty, sum| Value::new(ty, sum).number() >> 1),
        ),
        Cause::systematic(
            "halved toward zero",
            "A negative sum was divided by two, where it should be shifted, which rounds down.",
            |call| average(call, |_, sum| sum / 2),
        ),
        Cause::new(
            "missing add-back",
            "A digit of the quotient is one too large, as when long division leaves out its last correction.",
            |call| {
                let step = quotient_step(&call.context).filter(|_| !call.actual.ty.is_native());
                step.is_some_and(|step| (0..call.actual.ty.bits()).step_by(32).any(|bit| is_off_by(call, &step << bit)))
            },
        ),
        Cause::new(
            "quotient off by one",
            "The division is one step out, as when an estimate by a reciprocal is not corrected.",
            |call| quotient_step(&call.context).is_some_and(|step| is_off_by(call, -&step) || is_off_by(call, step)),
        ),
    ];
    causes.extend(constant_result(failed));
    causes.extend(causes_at_limbs(spec));
    causes.extend(failed.iter().filter_map(|call| differing_bit(call)).map(|bit| {
        let explanation = "With limbs of another size, this is a carry that was lost or doubled at that bit.";
        Cause::new(format!("off by 2^{bit}"), explanation, move |call| differing_bit(call) == Some(bit))
            .of_kind(&ONE_BIT_OFF, Some(bit))
    }));
    causes
}

/// The faults of big numbers, each once for every limb at which it can happen.
fn causes_at_limbs(spec: &Spec) -> Vec<Cause> {
    let radix = spec.contract.storage.spacing();
    let (limbs, mut causes) = (radix.limbs_for(spec.formula.ty.bits()), Vec::new());

    let has_big_result = spec.signature.results().iter().any(|(_, ty)| !ty.is_native());
    let result_bits = spec.signature.results().iter().map(|(_, ty)| ty.bits()).max().unwrap_or(0);
    let is_montgomery = spec.formula.operations().any(|(it, _)| it.strategy == Strategy::MontgomeryProduct);
    for limb in (1..=2 * limbs).filter(|_| has_big_result) {
        let bit = radix.start(limb);
        let number =
            if is_montgomery || bit >= result_bits { "Before its reduction, the number" } else { "The result" };
        let carry_lost = Cause::new(
            format!("carry lost at limb {limb}"),
            format!("{number} is short by 2^{bit}: the carry into {radix}-bit limb {limb} went missing."),
            move |it| exceeds_by_bit(&it.context, &it.mismatch.expected.value, &it.mismatch.actual.value, bit),
        );
        let borrow_lost = Cause::new(
            format!("borrow lost at limb {limb}"),
            format!(
                "{number} is over by 2^{bit}: a borrow from {radix}-bit limb {limb} went missing, or a carry came twice."
            ),
            move |it| exceeds_by_bit(&it.context, &it.mismatch.actual.value, &it.mismatch.expected.value, bit),
        );
        causes.extend([carry_lost.of_kind(&CARRY_LOST, Some(limb)), borrow_lost.of_kind(&BORROW_LOST, Some(limb))]);
    }

    let can_afford = limbs as u64 * spec.cost() <= MAX_COST_OF_MISREADINGS;
    for name in spec.signature.inputs.iter().filter(|it| can_afford && !it.ty.is_native()).map(|it| it.name) {
        causes.extend((0..limbs).map(|limb| {
            Cause::systematic(
                format!("limb {limb} of {name} ignored"),
                "The result is right if that limb is taken for zero.",
                move |call| with_limb_replaced(call, name, limb, None),
            )
        }));
        causes.extend((1..limbs).flat_map(|limb| [(limb - 1, limb), (limb, limb - 1)]).map(|(limb, other)| {
            Cause::systematic(
                format!("limb {limb} of {name} ignored, limb {other} read instead"),
                "The result is right if the one limb stands in for the other: look for a wrong index or operand number.",
                move |call| with_limb_replaced(call, name, limb, Some(other)),
            )
        }));
    }

    let explanation = "Some limbs are out by one or two, and all others are right.";
    let carries_lost = Cause::new("carries lost at several limbs", explanation, has_lost_carries);
    causes.push(carries_lost.of_kind(&CARRY_LOST, None).with_specificity(Specificity::Vague));
    causes
}

/// Whether the actual result is `number`, wrapped to its type.
fn gave(call: &FailedCall, number: IBig) -> bool {
    Value::new(call.actual.ty, number) == call.actual
}

fn is_off_by(call: &FailedCall, error: IBig) -> bool {
    gave(call, call.expected.number() + error)
}

/// The exact result of a saturating operation. `None` for any other.
fn unclamped(call: &CallContext) -> Option<i128> {
    let outermost = call.outermost.as_ref()?;
    let Family::Saturating(exact) = outermost.operation.family else {
        return None;
    };
    Some(exact([0, 1, 2].map(|at| outermost.arguments.get(at).map_or(0, |value| value.ty.number(value.word())))))
}

/// The result of an average whose exact sum is halved by `halve`. `None` for any other operation.
fn average(call: &CallContext, halve: fn(Type, IBig) -> IBig) -> Option<Value> {
    let outermost = call.outermost.as_ref()?;
    let Family::Average { rounds_up } = outermost.operation.family else {
        return None;
    };
    let sum = outermost.number(0) + outermost.number(1) + u8::from(rounds_up);
    Some(outermost.result(halve(outermost.operation.ty, sum)))
}

/// What one more in the quotient adds to the result of a division or a remainder.
fn quotient_step(call: &CallContext) -> Option<IBig> {
    let division = call.outermost.as_ref()?;
    division.divisor().map(|divisor| if division.is_quotient() { IBig::ONE } else { -divisor })
}

/// The right result if one limb of the operand `name` were its limb `source`, or zero.
fn with_limb_replaced(call: &CallContext, name: Name, limb: usize, source: Option<usize>) -> Option<Value> {
    let (spec, value) = (&call.oracle.spec, &call.operands[&name]);
    let size = spec.contract.storage.word.bits();
    let word = |limb: usize| wrapped(value.bits() >> (size * limb), size);
    let changed = value.bits() ^ (word(limb) ^ source.map_or(IBig::ZERO, word)) << (size * limb);
    let mut operands = call.operands.clone();
    operands.insert(name, Value::new(value.ty, changed));
    let answer = spec.postcondition(call.result).reference.answer(&operands, false).ok()?.value;
    Some(answer.cast(spec.contract.storage.type_for(answer.ty)))
}

/// Whether `more` is `less` plus 2^`bit`, in the result's width or modulo m.
fn exceeds_by_bit(call: &CallContext, more: &Value, less: &Value, bit: usize) -> bool {
    let (difference, weight) = (more.number() - less.number(), power_of_two(bit));
    let width = call.oracle.spec.postcondition(call.result).reference.ty.bits();
    let is_plainly = wrapped(difference.clone(), width) == weight;
    // Modulo a small number, some power of two fits any difference.
    let Some(modulus) = call.modulus().filter(|modulus| modulus.bit_len() > 64) else {
        return is_plainly;
    };
    // A Montgomery product's limbs count from before its division by the radix.
    match call.outermost.as_ref().is_some_and(|it| it.operation.strategy == Strategy::MontgomeryProduct) {
        true => residue(&((difference << width) - weight), &modulus).is_zero(),
        false => is_plainly || residue(&(difference - weight), &modulus).is_zero(),
    }
}

/// Whether the lowest limb is right, and no other is out by more than two.
fn has_lost_carries(FailedCall { context, expected, actual, .. }: &FailedCall) -> bool {
    if context.oracle.spec.contract.storage.radix.is_some() || expected.ty.is_native() {
        return false;
    }
    let mut pairs = expected.limbs().into_iter().zip(actual.limbs());
    let limb_by_limb = pairs.all(|(wanted, got)| wanted.wrapping_sub(got).wrapping_add(2) <= 4);
    let is_a_few_short = |more: &Value, less: &Value| {
        Value::new(more.ty, more.bits() - less.bits()).limbs().iter().all(|limb| *limb <= 2)
    };
    let as_a_whole = is_a_few_short(expected, actual) || is_a_few_short(actual, expected);
    expected.limbs()[0] == actual.limbs()[0] && (limb_by_limb || as_a_whole)
}

/// The exponent of the error in a big result, if the error is a power of two.
fn differing_bit(FailedCall { mismatch, .. }: &FailedCall) -> Option<usize> {
    let difference = (mismatch.expected.value.number() - mismatch.actual.value.number()).unsigned_abs();
    difference.trailing_zeros().filter(|_| !mismatch.expected.value.ty.is_native() && difference.is_power_of_two())
}
