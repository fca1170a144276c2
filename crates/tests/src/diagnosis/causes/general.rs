//! The patterns of failure that do not depend on the kind of arithmetic: stray and missing writes,
//! constant results, and results that are right but too large.

use std::collections::HashSet;

use clarith_arith::number::{BitTest, residue};
use clarith_arith::{Equivalence, Spec, Type, Value};

use super::call::{FailedCall, Symptom};
use super::cause::{Cause, Specificity};
use crate::harness::{GuardViolation, UNWRITTEN};

pub fn causes(spec: &Spec, failed: &[&FailedCall]) -> Vec<Cause> {
    let violations = failed.iter().filter_map(|call| call.mismatch.actual.guard_violation);
    let mut causes = Vec::from_iter(violations.map(guard_violated));
    causes.extend([
        Cause::new(
            "part of the result is not written",
            format!(
                "It changes with what the result or `carry` held before the call, so some of that is kept or added to, or a variable is read before it is set. {}",
                advice_on_unwritten(spec)
            ),
            |_| true,
        )
        .of_symptom(Symptom::DependsOnInitialValue)
        .with_specificity(Specificity::Observed),
        Cause::new("result never written", "The output still holds what it was filled with.", |call| {
            // A single byte may have that value by chance.
            let stored = &call.mismatch.actual.value;
            *stored == Value::filled(stored.ty, UNWRITTEN) && call.actual.ty.bits() > 8
        }),
        Cause::new(
            "right but a limb is too large",
            "The number is right, and a limb of it is outside the radix and the slack. If the next function can take that, pass --result-slack.",
            |call| {
                let postcondition = call.context.oracle.spec.postcondition(call.context.result);
                let actual = &call.mismatch.actual.value;
                !postcondition.admits_limbs(actual) && equivalence(call).is_in_range(actual) && is_equivalent(call)
            },
        )
        .with_specificity(Specificity::Unreduced),
    ]);
    causes
}

/// The default type is wider than a small modulus needs, and code for such a modulus seldom has the spare limbs.
fn advice_on_unwritten(spec: &Spec) -> String {
    let word = spec.contract.storage.word.bits();
    let needed = spec.contract.modulus.as_ref().map(|modulus| modulus.bit_len().next_multiple_of(word));
    let has_spare_limbs =
        |&bits: &usize| spec.formula.ty == Type::U256 && spec.contract.storage.radix.is_none() && bits < 256;
    match needed.filter(has_spare_limbs).map(|bits| Type::integer(bits, false).unwrap_or(Type::Big(bits as u16))) {
        Some(ty) => format!("If the function's numbers are only as wide as the modulus needs, pass --type {ty}."),
        None => "If the function adds into a cleared result, pass --zeroed.".into(),
    }
}

pub fn guard_violated(violation: GuardViolation) -> Cause {
    let explanation = "The call changed memory beside that variable, whatever its result.";
    Cause::new(violation.to_string(), explanation, move |call| call.mismatch.actual.guard_violation == Some(violation))
        .of_symptom(Symptom::GuardViolation)
        .with_specificity(Specificity::Observed)
}

/// Suggested when most calls gave one result, though many different ones were right.
pub fn constant_result(failed: &[&FailedCall]) -> Option<Cause> {
    const MIN_EXPECTED_VALUES: usize = 8;
    let mismatches = || failed.iter().map(|call| call.mismatch);
    let giving = |value: &Value| Vec::from_iter(mismatches().filter(|it| it.actual.value == *value));
    let commonest = mismatches().map(|it| &it.actual.value).max_by_key(|value| giving(value).len())?.clone();
    let alike = giving(&commonest);
    let expected = HashSet::<&Value>::from_iter(alike.iter().map(|it| &it.expected.value));
    (2 * alike.len() > failed.len() && expected.len() >= MIN_EXPECTED_VALUES).then(|| {
        let explanation = format!("Whatever was expected, the result is {}.", commonest.literal());
        Cause::new("always the same result", explanation, move |call| call.mismatch.actual.value == commonest)
    })
}

/// The cause of a result that is right modulo m, and too large.
pub fn unreduced(spec: &Spec) -> Cause {
    let (name, explanation) = match spec.contract.result_below {
        Some(_) => {
            ("right but out of range", "The result is right modulo m, and only breaks the bound of --result-below.")
        }
        None => (
            "right but not reduced",
            "The result is off by a multiple of the modulus: a final subtraction is missing. If that is meant, pass --unreduced.",
        ),
    };
    let matches = |call: &FailedCall| match equivalence(call) {
        Equivalence::Boolean => false,
        Equivalence::None => {
            let difference = || call.actual.number() - call.expected.number();
            call.context.modulus().is_some_and(|modulus| residue(&difference(), &modulus).is_zero())
        }
        other => !other.is_in_range(&call.mismatch.actual.value) && is_equivalent(call),
    };
    Cause::new(name, explanation, matches).with_specificity(Specificity::Unreduced)
}

/// Explains every result.
pub fn unknown() -> Cause {
    Cause::new("no known pattern", "None of the usual faults predicts these results.", |_| true)
        .with_specificity(Specificity::Unknown)
}

fn equivalence<'a>(call: &FailedCall<'a>) -> &'a Equivalence {
    &call.context.oracle.spec.postcondition(call.context.result).equivalence
}

/// Whether the actual result stands for the same residue or point as the expected one.
fn is_equivalent(call: &FailedCall) -> bool {
    let representative = |value| equivalence(call).representative(call.context.operands, value);
    representative(&call.mismatch.actual.value) == representative(&call.mismatch.expected.value)
}
