//! How far a right result may be from the expected one.

use crate::curves::PointSpec;
use crate::number::{UnsignedAbs, residue};
use crate::{IBig, Name, Tuple, Value};

#[derive(Clone, Debug)]
pub enum Equivalence {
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
    /// Whatever `m` is. Zero leaves a number as it is.
    Operand,
}

/// Where a number must lie, besides being congruent to the right one.
#[derive(Clone, Debug)]
pub enum ResultRange {
    Anywhere,
    /// From zero up to this.
    Below(IBig),
    /// On either side of zero.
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

    /// One bit pattern for all the results that are right together. Numbers are plain in it, whatever
    /// the limbs, and a result that can never be right has every bit set.
    pub fn canonical(&self, operands: &Tuple, result: &Value) -> Value {
        if self.is_in_range(result) { self.representative(operands, result) } else { Value::new(result.ty, -1) }
    }

    /// The same, wherever the result lies.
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
