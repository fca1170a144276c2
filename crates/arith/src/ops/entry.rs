//! The facts about one operation that hold in any language: its operands, its reference and how to test it.

use super::Undefined;
use super::integer_rules::NativeReference;
use crate::curves::PointOperation;
use crate::extensions::{Element, Extension};
use crate::float::Function;
use crate::{IBig, Name, Type};

/// What kind of arithmetic an operation is. Explanations of results and of failures go by this.
#[derive(Clone, Copy, Debug)]
pub enum Family {
    /// With `carry_in`, the low bit of `c` is added too.
    Sum {
        carry_in: bool,
    },
    Difference {
        borrow_in: bool,
    },
    Product,
    Square,
    /// With `twos_complement`, a big integer's top bit is its sign.
    Quotient {
        twos_complement: bool,
    },
    Remainder {
        twos_complement: bool,
    },
    Shift,
    /// `b` is an exponent, which no modulus bounds.
    Power,
    Average {
        rounds_up: bool,
    },
    /// The function gives the low bits of the result before it is clamped.
    Saturating(fn([i128; 3]) -> i128),
    Conversion,
    Fused,
    Point(PointOperation),
    Other,
}

/// How to draw operands that bring out an operation's rare branches and known faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Bits,
    Sum,
    Product,
    /// `a * b + c` near the ends of the type.
    ProductSum,
    Quotient,
    WideQuotient,
    Shift,
    Power,
    ModularSum,
    ModularProduct,
    MontgomeryProduct,
    CommonFactor,
    Root,
    Narrow24,
    Rounding,
    /// In radians.
    Angle,
    HalfTurns,
    /// Lanes whose squares may leave the range.
    Length,
    /// Two ends, and a share between them.
    Blend,
}

/// How a formula writes an operation, which is also how C does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Infix(&'static str),
    Prefix(&'static str),
    /// An operator that changes a variable, and so is written only as a statement.
    Increment,
    /// A call by the entry's own name.
    Function,
    /// A call whose name holds the width of its vectors.
    SaturatingConversion,
}

/// How the type of a result or an operand follows from the operation's type.
#[derive(Clone, Copy, Debug)]
pub(super) enum TypeRule {
    Same,
    Unsigned,
    Signed,
    /// True is 1 in a scalar and -1 in a vector.
    Truth,
    Doubled,
    Fixed(Type),
}

/// The exact result, given the type's width.
pub(super) type BigReference = fn(usize, [&IBig; 5]) -> Result<IBig, Undefined>;

/// The result, given each operand as an element, and the last one as a number too.
pub(super) type ExtensionReference = fn(&Extension, [&Element; 4], &IBig) -> Element;

#[derive(Clone, Copy)]
pub(super) enum Reference {
    Native(&'static dyn NativeReference),
    Big(BigReference),
    Float(&'static Function),
    /// The answer depends on the curve, so its spec works that out.
    OnCurve,
    InExtension(ExtensionReference),
}

/// One row of the table of operations.
#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub types: &'static [Type],
    pub operands: &'static [Name],
    pub family: Family,
    /// Whether the call also sets `carry`.
    pub reports_carry: bool,
    /// Whether clarith's kernel library provides it. Otherwise it is the language's own.
    pub is_in_library: bool,
    /// Whether it is defined only under a prime modulus.
    pub needs_prime: bool,
    /// Whether only a field whose modulus is below 2^64 has it.
    pub needs_one_word: bool,
    /// The points that the library's call takes or gives in affine coordinates.
    pub affine: &'static [Name],
    pub strategy: Strategy,
    /// Roughly how many times slower than a sum it is, to size default sweeps.
    pub cost: u64,
    /// How many of its first operands must be below the modulus, which must then be odd.
    pub montgomery_operands: usize,
    /// Whether congruent operands give congruent results, under any modulus. That holds for `+`, `-` and `*`.
    pub keeps_residues: bool,
    /// What it returns where it has no result, as `invmod` returns 0 for a number without an inverse.
    pub stand_in: Option<u8>,
    pub notation: Notation,
    /// Whether it is an operation on points that `check` does not offer for a user's function.
    pub(super) is_library_only: bool,
    /// Whether it works on each lane of a vector by itself.
    pub is_lanewise: bool,
    /// The built-in function's name, such as `dot`, where the entry's own also has a number of lanes, as in `dot3`.
    pub built_in: Option<&'static str>,
    /// The entries that give its other results: `s`, `t` and `u`.
    pub(super) further: &'static [Entry],
    pub(super) yields: TypeRule,
    /// An operand whose type is not the operation's.
    pub(super) odd_operand: Option<(Name, TypeRule)>,
    pub(super) reference: Reference,
}

impl TypeRule {
    pub(super) fn from(self, ty: Type) -> Type {
        let found = match self {
            Self::Same => None,
            Self::Unsigned => Type::integer(ty.bits(), false),
            Self::Signed | Self::Truth => Type::integer(ty.bits(), true),
            Self::Doubled => ty.doubled(),
            Self::Fixed(ty) => Some(ty),
        };
        found.unwrap_or(ty)
    }
}

impl Entry {
    pub(super) const fn new(
        name: &'static str,
        types: &'static [Type],
        operands: &'static [Name],
        reference: Reference,
    ) -> Self {
        Self {
            name,
            types,
            operands,
            family: Family::Other,
            reports_carry: false,
            is_in_library: false,
            needs_prime: false,
            needs_one_word: false,
            affine: &[],
            strategy: Strategy::Bits,
            cost: 1,
            montgomery_operands: 0,
            keeps_residues: false,
            notation: Notation::Function,
            yields: TypeRule::Same,
            odd_operand: None,
            stand_in: None,
            is_library_only: false,
            is_lanewise: true,
            built_in: None,
            further: &[],
            reference,
        }
    }

    pub(super) const fn of(self, family: Family, strategy: Strategy) -> Self {
        Self { family, strategy, ..self }
    }

    pub(super) const fn with_strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    pub(super) const fn yielding(self, yields: TypeRule) -> Self {
        Self { yields, ..self }
    }

    pub(super) const fn in_library(self) -> Self {
        Self { is_in_library: true, ..self }
    }

    pub(super) const fn of_ring(self) -> Self {
        Self { keeps_residues: true, ..self }
    }

    pub(super) const fn costing(self, cost: u64) -> Self {
        Self { cost, ..self }
    }

    pub(super) const fn or_else(self, stand_in: u8) -> Self {
        Self { stand_in: Some(stand_in), ..self }
    }
}
