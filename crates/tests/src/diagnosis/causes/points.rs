//! The usual ways in which a function of points on a curve goes wrong.

use clarith_arith::curves::PointDefect::{self, Inconsistent, OffCurve, WrongSign};
use clarith_arith::curves::SpecialCase::{self, *};

use super::call::FailedCall;
use super::cause::{Cause, Specificity};

pub fn causes(failed: &[&FailedCall]) -> Vec<Cause> {
    let special_cases = [
        wrong_on(
            &[EqualInDisguise],
            "no doubling case for rescaled points",
            "Equal points are not seen to be equal when their Z differ.",
        ),
        wrong_on(
            &[Equal, EqualInDisguise],
            "no doubling case",
            "The formula for a sum does not hold for equal points. If it is not meant for them, pass --incomplete.",
        ),
        wrong_on(
            &[InfiniteOperand],
            "infinity not handled",
            "An operand is the identity. If the function is not meant for that, pass --incomplete.",
        ),
        wrong_on(
            &[InfiniteResult],
            "infinity not handled as a result",
            "The points are opposite, or the scalar is a multiple of the order. If the function is not meant for that, pass --incomplete.",
        ),
        wrong_on(
            &[ScalarPastOrder],
            "scalar past the order",
            "The scalar is above the group's order. If the function is not meant for that, pass --incomplete.",
        ),
    ];
    let defects = [
        result_has(WrongSign, "wrong sign", "The result is the opposite of the right point."),
        result_has(
            Inconsistent,
            "coordinates disagree",
            "T is not X Y / Z, or ZZ^3 is not ZZZ^2, or Z is zero in what is not the point at infinity.",
        )
        .with_specificity(Specificity::Vague),
        result_has(
            OffCurve,
            "off the curve",
            "The result is no point of the curve: the formula or the field's arithmetic is wrong.",
        )
        .with_specificity(Specificity::Vague),
    ];
    // If ordinary points often fail too, then it is not for being special that the special ones fail.
    let ordinary = failed.iter().filter(|call| call.context.special_case == Ordinary).count();
    special_cases.into_iter().filter(|_| 4 * ordinary < failed.len()).chain(defects).collect()
}

fn wrong_on(cases: &'static [SpecialCase], name: &str, explanation: &str) -> Cause {
    Cause::new(name, explanation, |call| cases.contains(&call.context.special_case))
}

fn result_has(defect: PointDefect, name: &str, explanation: &str) -> Cause {
    Cause::new(name, explanation, move |FailedCall { context, mismatch, .. }| {
        let points = context.oracle.spec.contract.points.as_ref();
        points.and_then(|it| it.defect(&mismatch.expected.value, &mismatch.actual.value)) == Some(defect)
    })
}
