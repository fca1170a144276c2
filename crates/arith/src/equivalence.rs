//! Which results count as equal to the expected one. A function may have several right answers, such as any residue of
//! the right class, or any scaling of the right point.

use crate::curves::PointSpec;
use crate::number::{UnsignedAbs, residue};
use crate::{IBig, Name, Tuple, Value};

#[derive(Clone, Debug)]
pub enum Equivalence {
    /// Only the same bits are right.
    None,
    /// Any value but zero is true.
    Boolean,
    Residue {
        modulus: Modulus,
        range: ResultRange,
    },
    /// The same point in any scaling.
    Point(Box<PointSpec>, ResultRange),
}

#[derive(Clone, Debug)]
pub enum Modulus {
    Fixed(IBig),
    /// The operand `m` of each tuple. If that is zero, results are not reduced.
    Operand,
}

/// Where a number must lie, besides being congruent to the right one.
#[derive(Clone, Debug)]
pub enum ResultRange {
    Anywhere,
    /// In `0..bound`.
    Below(IBig),
    /// Below the bound in magnitude, with either sign.
    Within(IBig),
}

impl ResultRange {
    pub fn holds(&self, number: &IBig) -> bool {
        match self {
            Self::Anywhere => true,
            Self::Below(bound) => IBig::ZERO <= *number && number < bound,
            Self::Within(bound) => IBig::from(number.unsigned_abs()) < *bound,
        }
    }
}

impl Modulus {
    pub fn among(&self, operands: &Tuple) -> IBig {
        match self {
            Self::Fixed(modulus) => modulus.clone(),
            Self::Operand => operands[&Name::M].number(),
        }
    }
}

impl Equivalence {
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    pub fn is_in_range(&self, result: &Value) -> bool {
        match self {
            Self::Residue { range, .. } | Self::Point(_, range) => result.numbers().iter().all(|it| range.holds(it)),
            Self::None | Self::Boolean => true,
        }
    }

    /// One bit pattern for all results that are equivalent. It holds plain numbers, whatever the limbs were. A result
    /// that is out of range gets all bits set, so that it equals no right one.
    pub fn canonical(&self, operands: &Tuple, result: &Value) -> Value {
        if self.is_in_range(result) { self.representative(operands, result) } else { Value::new(result.ty, -1) }
    }

    /// As [`Self::canonical`], but without the check of the range.
    pub fn representative(&self, operands: &Tuple, result: &Value) -> Value {
        match self {
            Self::None => result.clone(),
            Self::Boolean => Value::new(result.ty, !result.bits().is_zero()),
            Self::Residue { modulus, .. } => match modulus.among(operands) {
                modulus if modulus.is_zero() => result.clone(),
                modulus => Value::new(result.ty, residue(&result.number(), &modulus)),
            },
            Self::Point(points, _) => points.canonical(result),
        }
    }
}
