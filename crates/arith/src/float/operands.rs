//! The operands of one call of a function of floats, with the setting that the result depends on.

use super::{FastMath, Format, Prescribed};
use crate::Type;

pub const MAX_OPERANDS: usize = 8;

/// It dereferences to the slice of the operands' values.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    /// The type of the operation, and that of its result.
    pub ty: Type,
    pub result: Type,
    pub in_vector: bool,
    pub fast_math: FastMath,
    pub(crate) count: usize,
    pub(crate) values: [f64; MAX_OPERANDS],
    /// The bits, for what a `double` cannot hold: a `long`, or a NaN's payload.
    pub words: [u64; MAX_OPERANDS],
}

impl std::ops::Deref for Operands {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values[..self.count]
    }
}

/// The number that the bits of a native type stand for.
#[inline]
pub(crate) fn value_of(ty: Type, word: u64) -> f64 {
    if ty.is_float() { Format::of(ty).value(word) } else { ty.number(word) as f64 }
}

impl Operands {
    pub fn none(ty: Type, result: Type, in_vector: bool, fast_math: FastMath) -> Self {
        Self { ty, result, in_vector, fast_math, count: 0, values: [0.0; MAX_OPERANDS], words: [0; MAX_OPERANDS] }
    }

    #[inline]
    pub fn with(mut self, operands: impl IntoIterator<Item = (Type, u64)>) -> Self {
        for (ty, word) in operands {
            (self.values[self.count], self.words[self.count]) = (value_of(ty, word), word);
            self.count += 1;
        }
        self
    }

    pub fn with_values(self, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(values.into_iter().map(|value| (Type::Double, value.to_bits())))
    }

    pub fn format(&self) -> Format {
        Format::of(self.ty)
    }

    pub fn are_finite(&self) -> bool {
        self.iter().all(|value| value.is_finite())
    }

    /// Whether one is a zero, an infinity or a NaN.
    pub fn has_special(&self) -> bool {
        self.iter().any(|&value| value == 0.0 || !value.is_finite())
    }

    /// The greatest of the magnitudes.
    pub fn greatest(&self) -> f64 {
        self.iter().fold(0.0, |greatest, value| value.abs().max(greatest))
    }

    /// The result of a comparison. True is 1 for scalars, and -1 in the lanes of a vector.
    pub fn boolean(&self, holds: bool) -> Prescribed {
        Prescribed::Integer(i128::from(holds) * if self.in_vector { -1 } else { 1 })
    }
}
