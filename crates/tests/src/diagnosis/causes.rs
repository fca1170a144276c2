//! The known ways of going wrong, and what to tell a user about each.

use clarith_arith::curves::{PointDefect, SpecialCase};
use clarith_arith::{Name, Spec, Value};

use super::floats::FloatCause;
use crate::harness::GuardViolation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    GuardViolated(GuardViolation),
    Unwritten,
    DependsOnStart,
    LimbTooLarge,
    Constant(Value),
    CarryOutMissing,
    CarryOutWrong,
    NotReduced,
    OutOfRange,
    /// It is wrong on special points, and not on most others.
    Mishandled(SpecialCase),
    Flawed(PointDefect),
    TopCarryLost,
    ReducedTooFar,
    Floored,
    TakenAsUnsigned,
    WrappedNotSaturated,
    SaturatedEarly,
    SumOverflowed,
    RoundedTowardZero,
    Float(FloatCause),
    AddBackMissing,
    QuotientOffByOne,
    CarryLost(usize),
    BorrowLost(usize),
    LimbIgnored(Name, usize),
    LimbMisread(Name, usize, usize),
    CarriesLost,
    OneBitOff(usize),
    Unknown,
}

use Cause::*;

impl Cause {
    /// Whether a function that has it must show it on every operand that it bears on.
    pub fn is_habit(&self) -> bool {
        matches!(
            self,
            Float(FloatCause::Rounded(_))
                | Floored
                | TakenAsUnsigned
                | SumOverflowed
                | RoundedTowardZero
                | LimbIgnored(..)
                | LimbMisread(..)
        )
    }

    /// Whether it describes a result more than it explains one.
    pub fn is_vague(&self) -> bool {
        matches!(
            self,
            CarriesLost
                | Float(FloatCause::OneUlp | FloatCause::Inaccurate)
                | Flawed(PointDefect::OffCurve | PointDefect::Inconsistent)
        )
    }

    /// Whether the result is right but for its size.
    pub fn is_only_unreduced(&self) -> bool {
        matches!(self, NotReduced | OutOfRange | LimbTooLarge)
    }

    /// Its name without its place, if it has one.
    pub fn kind(&self) -> Option<&'static str> {
        match self {
            CarryLost(_) | CarriesLost => Some("carry lost"),
            BorrowLost(_) => Some("borrow lost"),
            OneBitOff(_) => Some("off by a power of two"),
            _ => None,
        }
    }

    /// Whether the two are one mistake, perhaps at different places.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        self == other || (self.kind().is_some() && self.kind() == other.kind())
    }

    /// A name for causes of one kind, and a sentence on what it means.
    pub fn describe_all(causes: &[Self], spec: &Spec) -> (String, String) {
        let placed = |cause: &Self| match *cause {
            CarryLost(place) | BorrowLost(place) | OneBitOff(place) => Some(place),
            _ => None,
        };
        let mut places = Vec::from_iter(causes.iter().filter_map(placed));
        places.sort_unstable();
        let list = Vec::from_iter(places.iter().map(usize::to_string)).join(", ");
        let first = causes.iter().find(|cause| placed(cause).is_some()).unwrap_or(&causes[0]);
        let (name, explanation) = match first {
            _ if places.len() < 2 => return first.describe(spec),
            CarryLost(_) => ("carry lost at limbs", "The result is short by a carry into one or more of these limbs."),
            BorrowLost(_) => (
                "borrow lost at limbs",
                "The result is over by one in one of these limbs: a borrow went missing, or a carry came twice.",
            ),
            _ => (
                "off by one at bits",
                "With limbs of another size, this is a carry that was lost or doubled at one of these bits.",
            ),
        };
        (format!("{name} {list}"), explanation.into())
    }

    fn describe(&self, spec: &Spec) -> (String, String) {
        let (ty, radix) = (spec.formula.ty, spec.contract.storage.spacing());
        let fixed = |name: &str, explanation: &str| (name.into(), explanation.into());
        match self {
            GuardViolated(guard_violation) => (guard_violation.to_string(), "The call changed memory beside that variable, whatever its result.".into()),
            Constant(value) => ("always the same result".into(), format!("Whatever was expected, the result is {}.", value.literal())),
            Unwritten => fixed("result never written", "The output still holds what it was filled with."),
            DependsOnStart => fixed("part of the result is not written", "It changes with what the result or `carry` held before the call, so some of that is kept or added to, or a variable is read before it is set. If the function adds into a cleared result, pass --zeroed."),
            LimbTooLarge => fixed("right but a limb is too large", "The number is right, and a limb of it is outside the radix and the slack. If the next function can take that, pass --result-slack."),
            CarryOutMissing => fixed("carry out missing", "The value is right, but the carry out is clear where it should be set."),
            CarryOutWrong => fixed("carry out wrongly set", "The value is right, but the carry out is set where it should be clear."),
            NotReduced => fixed("right but not reduced", "The result is off by a multiple of the modulus: a final subtraction is missing. If that is meant, pass --unreduced."),
            OutOfRange => fixed("right but out of range", "The result is right modulo m, and only breaks the bound of --result-below."),
            Mishandled(SpecialCase::Equal) => fixed("no doubling case", "The formula for a sum does not hold for equal points. If it is not meant for them, pass --incomplete."),
            Mishandled(SpecialCase::EqualInDisguise) => fixed("no doubling case for rescaled points", "Equal points are not seen to be equal when their Z differ."),
            Mishandled(SpecialCase::InfiniteOperand) => fixed("infinity not handled", "An operand is the identity. If the function is not meant for that, pass --incomplete."),
            Mishandled(SpecialCase::InfiniteResult) => fixed("infinity not handled as a result", "The points are opposite, or the scalar is a multiple of the order. If the function is not meant for that, pass --incomplete."),
            Mishandled(SpecialCase::ScalarPastOrder) => fixed("scalar past the order", "The scalar is above the group's order. If the function is not meant for that, pass --incomplete."),
            Flawed(PointDefect::WrongSign) => fixed("wrong sign", "The result is the opposite of the right point."),
            Flawed(PointDefect::OffCurve) => fixed("off the curve", "The result is no point of the curve: the formula or the field's arithmetic is wrong."),
            Flawed(PointDefect::Inconsistent) => fixed("coordinates disagree", "T is not X Y / Z, or ZZ^3 is not ZZZ^2, or Z is zero in what is not the point at infinity."),
            TopCarryLost => ("not reduced after a carry out of the top limb".into(), format!("The result is short by 2^{}, modulo m: the last step overflowed, and its carry was dropped.", ty.bits())),
            ReducedTooFar => fixed("modulus subtracted once too often", "The result is the right one less the modulus, wrapped below zero."),
            Floored => fixed("floored division", "The quotient was rounded down, as in Python. C rounds toward zero, so a remainder has the dividend's sign."),
            TakenAsUnsigned => (format!("{ty} taken as unsigned"), format!("The result is right for u{ty} operands, but {ty} is signed in OpenCL C.")),
            WrappedNotSaturated => fixed("wrapped instead of saturated", "The exact result does not fit, and was cut to the type, not clamped to its range."),
            SaturatedEarly => fixed("saturated at the wrong time", "The result is an end of the type's range, where the exact result is not at or past that end."),
            SumOverflowed => fixed("sum overflowed before halving", "The operands were added in their own type, which lost the top bit."),
            RoundedTowardZero => fixed("halved toward zero", "A negative sum was divided by two, where it should be shifted, which rounds down."),
            Float(cause) => cause.describe(),
            AddBackMissing => fixed("missing add-back", "A digit of the quotient is one too large, as when long division leaves out its last correction."),
            QuotientOffByOne => fixed("quotient off by one", "The division is one step out, as when an estimate by a reciprocal is not corrected."),
            CarryLost(limb) => (format!("carry lost at limb {limb}"), format!("The result is short by 2^{}: the carry into {radix}-bit limb {limb} went missing.", radix.start(*limb))),
            BorrowLost(limb) => (format!("borrow lost at limb {limb}"), format!("The result is over by 2^{}: a borrow from {radix}-bit limb {limb} went missing, or a carry came twice.", radix.start(*limb))),
            LimbIgnored(name, limb) => (format!("limb {limb} of {name} ignored"), "The result is right if that limb is taken for zero.".into()),
            LimbMisread(name, limb, other) => (
                format!("limb {limb} of {name} ignored, limb {other} read instead"),
                "The result is right if the one limb stands in for the other: look for a wrong index or operand number.".into(),
            ),
            CarriesLost => fixed("carries lost at several limbs", "Some limbs are out by one or two, and all others are right."),
            OneBitOff(bit) => (format!("off by 2^{bit}"), "With limbs of another size, this is a carry that was lost or doubled at that bit.".into()),
            Unknown | Mishandled(SpecialCase::Ordinary) => fixed("no known pattern", "None of the usual faults predicts these results."),
        }
    }
}
