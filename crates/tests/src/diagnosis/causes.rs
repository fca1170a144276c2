//! The known ways of going wrong, and what to tell a user about each.

use clarith_core::ops::Slot;
use clarith_core::value::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Unwritten,
    CarryOutMissing,
    CarryOutWrong,
    NotReduced,
    TopCarryLost,
    ReducedTooFar,
    Floored,
    TakenAsUnsigned,
    WrappedNotSaturated,
    SaturatedEarly,
    SumOverflowed,
    RoundedTowardZero,
    ZeroSign,
    Flushed,
    DoubleRounding,
    NotFused,
    SubnormalWrong,
    OneUlp,
    AddBackMissing,
    QuotientOffByOne,
    CarryLost(usize),
    BorrowLost(usize),
    LimbIgnored(Slot, usize),
    LimbMisread(Slot, usize, usize),
    CarriesLost,
    OneBitOff(usize),
    Unknown,
}

use Cause::*;

impl Cause {
    /// Its name, and a sentence on what it means.
    pub fn describe(self, ty: Type) -> (String, String) {
        let fixed = |name: &str, explanation: &str| (name.into(), explanation.into());
        match self {
            Unwritten => fixed("result never written", "The output still holds what it was filled with."),
            CarryOutMissing => fixed("carry out missing", "The value is right, but the carry out is clear where it should be set."),
            CarryOutWrong => fixed("carry out wrongly set", "The value is right, but the carry out is set where it should be clear."),
            NotReduced => fixed("right but not reduced", "The result is off by a multiple of the modulus: a final subtraction is missing. If that is meant, pass --unreduced."),
            TopCarryLost => fixed("not reduced after a carry out of the top limb", "The result is short by 2^256, modulo m: the last step overflowed, and its carry was dropped."),
            ReducedTooFar => fixed("modulus subtracted once too often", "The result is the right one less the modulus, wrapped below zero."),
            Floored => fixed("floored division", "The quotient was rounded down, as in Python. C rounds toward zero, so a remainder has the dividend's sign."),
            TakenAsUnsigned => (format!("{ty} taken as unsigned"), format!("The result is right for u{ty} operands, but {ty} is signed in OpenCL C.")),
            WrappedNotSaturated => fixed("wrapped instead of saturated", "The exact result does not fit, and was cut to the type, not clamped to its range."),
            SaturatedEarly => fixed("saturated at the wrong time", "The result is an end of the type's range, where the exact result is not at or past that end."),
            SumOverflowed => fixed("sum overflowed before halving", "The operands were added in their own type, which lost the top bit."),
            RoundedTowardZero => fixed("halved toward zero", "A negative sum was divided by two, where it should be shifted, which rounds down."),
            ZeroSign => fixed("wrong sign of zero", "The result is zero, with the other sign."),
            Flushed => fixed("flushed subnormal", "A subnormal operand or result was taken for zero."),
            DoubleRounding => fixed("double rounding", "The result was rounded to a wider format first, which hid that it was not quite a tie."),
            NotFused => fixed("product rounded first", "The product was rounded before the addition, so this is not a fused operation."),
            SubnormalWrong => fixed("subnormal mishandled", "An operand or the result is subnormal, and the answer is neither exact nor flushed."),
            OneUlp => fixed("off by one ulp", "The result is the neighbour of the correctly rounded one."),
            AddBackMissing => fixed("missing add-back", "A digit of the quotient is one too large, as when long division leaves out its last correction."),
            QuotientOffByOne => fixed("quotient off by one", "The division is one step out, as when an estimate by a reciprocal is not corrected."),
            CarryLost(limb) => (format!("carry lost at limb {limb}"), format!("The result is short by 2^{}: the carry into 32-bit limb {limb} went missing.", 32 * limb)),
            BorrowLost(limb) => (format!("borrow lost at limb {limb}"), format!("The result is over by 2^{}: a borrow from 32-bit limb {limb} went missing, or a carry came twice.", 32 * limb)),
            LimbIgnored(slot, limb) => (format!("limb {limb} of {} ignored", slot.name()), "The result is right if that 32-bit limb is taken for zero.".into()),
            LimbMisread(slot, limb, other) => (
                format!("limb {limb} of {} ignored, limb {other} read instead", slot.name()),
                "The result is right if the one limb stands in for the other: look for a wrong index or operand number.".into(),
            ),
            CarriesLost => fixed("carries lost at several limbs", "Some limbs are out by one or two, and all others are right."),
            OneBitOff(bit) => (format!("off by 2^{bit}"), "With limbs of another size, this is a carry that was lost or doubled at that bit.".into()),
            Unknown => fixed("no known pattern", "None of the usual faults predicts these results."),
        }
    }
}
