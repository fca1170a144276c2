//! Describes one wrong result of a test call for the report: the call as the calculator would take it,
//! what came back, and what should have.

use clarith_arith::curves::PointSpec;
use clarith_arith::float::{error_in_words, ulps_in_words};
use clarith_arith::ulp::UlpMeasurement;
use clarith_arith::{Name, Oracle, Postcondition, Tuple, Type, Value};

use crate::harness::{Author, CallResult, CallText, TestCall};
use crate::report::{Counterexample, Example, OtherResult, PointName};

/// `actual` is `None` if the kernel crashed or hung.
pub fn example(test_call: &TestCall, operands: &Tuple, expected: &CallResult, actual: Option<&CallResult>) -> Example {
    let spec = &test_call.oracle.spec;
    let storage = spec.contract.storage;
    let values = Counterexample {
        shape: Some(test_call.variant.to_string()),
        limb_bits: Some(storage.word.bits()).filter(|&bits| bits != 32 && storage.radix.is_none()),
        other_results: actual.map(|actual| other_results(test_call, operands, expected, actual)).unwrap_or_default(),
        points: spec.contract.points.as_ref().map(|it| point_names(it, operands, expected, actual)).unwrap_or_default(),
        ..Counterexample::new(operands, expected, actual)
    };
    let mut expression = spec.expression(expected.name, operands);
    if !spec.flags().is_empty() {
        expression += &format!(" under {}", spec.flags().join(" "));
    }
    let outcome = spec.contract.points.as_ref().zip(actual).map(|(points, actual)| {
        let [actual, expected] = [actual, expected].map(|result| points.label(Name::R, &result.value));
        if actual == expected { format!("gave {actual}") } else { format!("gave {actual}, not {expected}") }
    });
    let outcome = outcome.or_else(|| float_outcome(&test_call.oracle, operands, expected, actual?));
    let outcome = actual.and_then(|actual| oversized_limb(spec.postcondition(actual.name), &actual.value)).or(outcome);
    // A formula on floats is mostly too long to read with numbers in it, and a reference has none.
    let subject = &test_call.subject;
    let shows_call = subject.author == Author::User && (spec.has_floats() || spec.formula.is_call());
    let literals = Vec::from_iter(operands.iter().map(|(&name, value)| (name, value.literal())));
    let call = shows_call.then(|| CallText::new(&subject.call).with_values(&literals));
    Example { expression, call, outcome, values }
}

/// The actual and the expected float, and the error in ulps where there is a bound to compare it with.
fn float_outcome(oracle: &Oracle, operands: &Tuple, expected: &CallResult, actual: &CallResult) -> Option<String> {
    let postcondition = oracle.spec.postcondition(expected.name);
    let measure = oracle.ulp_checker(expected.name).map(|it| it.measure(&it.row(operands), actual.value.word()));
    ((measure.is_some() || postcondition.reference.ty.is_float())
        && actual.guard_violation.is_none()
        && actual.value != expected.value)
        .then_some(())?;
    let excess = |UlpMeasurement { ulps, allowed, distance, .. }| match distance.allowed {
        Some(allowed) => (distance.error.is_finite() && !distance.is_overflow).then(|| {
            format!(
                ": an error of {}, and the tolerance is {}",
                error_in_words(distance.error),
                error_in_words(allowed)
            )
        }),
        None => {
            let (ulps, allowed) =
                ulps.zip(allowed).filter(|(ulps, allowed)| ulps.is_finite() && ulps > allowed && *allowed > 0.5)?;
            Some(format!(": {} ulps, and the bound is {}", ulps_in_words(ulps), ulps_in_words(allowed)))
        }
    };
    let shown = |result: &Value| match postcondition.decoded(result) {
        float if float.ty == result.ty => result.decimal(),
        float => format!("{} ({})", result.hex(), float.decimal()),
    };
    Some(format!(
        "gave {}, not {}{}",
        shown(&actual.value),
        shown(&expected.value),
        measure.and_then(excess).unwrap_or_default()
    ))
}

/// Names a limb that is out of its bounds, since the number that the limbs stand for would look right.
fn oversized_limb(postcondition: &Postcondition, result: &Value) -> Option<String> {
    let (Type::Limbs(layout), Some(limits)) = (result.ty, &postcondition.limb_limits) else {
        return None;
    };
    let limbs = layout.limbs_in(result.bits()).into_iter().zip(limits.iter().cycle());
    let (at, (limb, (least, most))) =
        limbs.enumerate().find(|(_, (limb, (least, most)))| limb < least || limb > most)?;
    Some(format!("gave {limb} in limb {at}, which may hold {least} to {most}"))
}

fn other_results(
    test_call: &TestCall,
    operands: &Tuple,
    expected: &CallResult,
    actual: &CallResult,
) -> Vec<OtherResult> {
    let result = |((name, expected), (_, actual)): (&(Name, Value), &(Name, Value))| OtherResult {
        name: name.to_string(),
        right: test_call.oracle.allows(*name, operands, expected, actual),
        expected: expected.clone(),
        actual: actual.clone(),
    };
    expected.others.iter().zip(&actual.others).map(result).collect()
}

fn point_names(
    points: &PointSpec,
    operands: &Tuple,
    expected: &CallResult,
    actual: Option<&CallResult>,
) -> Vec<PointName> {
    let results = [("expected", Some(expected)), ("actual", actual)].into_iter();
    let results = results.filter_map(|(label, result)| Some((label.into(), Name::R, &result?.value)));
    let named = |(label, name, value): (String, Name, &Value)| {
        let coordinates = points.coordinates(name)?.names().iter().map(|it| it.to_string()).collect();
        Some(PointName { name: label, coordinates, point: points.description(name, value) })
    };
    operands.iter().map(|(&name, value)| (name.to_string(), name, value)).chain(results).filter_map(named).collect()
}
