//! Everything that is known of an operation.

use super::Undefined;
use super::native::NativeReference;
use crate::curves::PointOperation;
use crate::float::Function;
use crate::{IBig, Name, Type};

/// What kind of arithmetic it is, for those who explain its results and its faults.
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
    /// With the low bits of its result before that is clamped.
    Saturating(fn([i128; 3]) -> i128),
    Conversion,
    Fused,
    Point(PointOperation),
    Other,
}

/// The kind of operands that bring out an operation's rare branches and known faults.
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

/// How OpenCL C writes it inside an expression.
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

/// How a benchmark's chain makes its next `a` from a result. The halves of a wide result are first xored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    Result,
    /// The result xor a counter, where results alone would shrink or repeat.
    Fresh,
    /// The same, with its low limb xored into the divisor, so that each division starts anew.
    FreshDivisor(Name),
}

/// A call into a field that is fixed at build time, on plain numbers.
#[derive(Clone, Copy, Debug)]
pub struct FieldCall {
    pub text: &'static str,
    /// Whether the field's lanes have all that it names.
    pub has_lanes: bool,
    pub needs_prime: bool,
}

/// A call on a field's own elements or their lanes, in whatever form it keeps them.
#[derive(Clone, Copy, Debug)]
pub struct ElementCalls {
    pub call: &'static str,
    /// What it computes between loading and storing, which cancels any radix.
    pub meaning: &'static str,
}

/// How one of the library's operations is timed.
#[derive(Clone, Copy, Debug)]
pub struct Benchmark {
    pub feed: Feed,
    /// The 32-bit products in the textbook method at 256 bits, where one that needs only its low
    /// half counts as half. An operation that has none counts as one.
    pub multiplies: u32,
    /// Rounds in each turn of a GPU's loop, whose own instructions compete with a short operation.
    pub unrolled: u64,
    pub on_elements: Option<ElementCalls>,
    /// Whether its call into a fixed field would time more than conversions.
    pub times_field_call: bool,
}

/// The type of a result or an operand, given the operation's.
#[derive(Clone, Copy, Debug)]
pub(super) enum Derived {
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

#[derive(Clone, Copy)]
pub(super) enum Reference {
    Native(&'static dyn NativeReference),
    Big(BigReference),
    Float(&'static Function),
    /// The answer depends on the curve, so its spec works that out.
    OnCurve,
}

/// In the calls, which are OpenCL C statements that set `r`, `#` stands for a vector's width, `@` for the type,
/// and `$` for the prefix of a field's functions.
#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub types: &'static [Type],
    pub operands: &'static [Name],
    pub family: Family,
    pub call: &'static str,
    /// Whether the call also sets `carry`.
    pub reports_carry: bool,
    /// The library's header that the call needs. Without one, the operation is the device's own.
    pub header: Option<&'static str>,
    /// The call on eight numbers at once.
    pub lanes_call: Option<&'static str>,
    pub field_call: Option<FieldCall>,
    /// The points that the library's call takes or gives in affine coordinates.
    pub affine: &'static [Name],
    /// Sets of operands that may be scalars beside vectors.
    pub scalar_overloads: &'static [&'static [Name]],
    pub strategy: Strategy,
    /// Roughly how many times slower than a sum it is, to size default sweeps.
    pub cost: u64,
    /// The first version of OpenCL C that has it, times ten.
    pub language: u32,
    /// How many of its first operands must be below the modulus, which must then be odd.
    pub montgomery_operands: usize,
    /// Operands that are congruent modulo anything give results that are.
    pub keeps_residues: bool,
    /// The result that stands for having none.
    pub stand_in: Option<u8>,
    pub benchmark: Option<Benchmark>,
    pub notation: Notation,
    /// An operation on points that a user's function cannot be checked as.
    pub(super) is_library_only: bool,
    /// Whether it works on each lane of a vector by itself.
    pub is_lanewise: bool,
    /// OpenCL C's name, where its own also says how many lanes it takes.
    pub built_in: Option<&'static str>,
    /// What its call leaves in `s`, `t` and `u`.
    pub(super) further: &'static [Entry],
    pub(super) yields: Derived,
    pub(super) odd_operand: Option<(Name, Derived)>,
    pub(super) reference: Reference,
}

impl Derived {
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

impl Benchmark {
    pub(super) const fn feeding(feed: Feed) -> Self {
        Self { feed, multiplies: 1, unrolled: 1, on_elements: None, times_field_call: false }
    }

    pub(super) const fn multiplying(self, multiplies: u32) -> Self {
        Self { multiplies, ..self }
    }

    pub(super) const fn unrolled(self, unrolled: u64) -> Self {
        Self { unrolled, ..self }
    }
}

impl Entry {
    pub(super) const fn new(
        name: &'static str,
        types: &'static [Type],
        operands: &'static [Name],
        call: &'static str,
        reference: Reference,
    ) -> Self {
        Self {
            name,
            types,
            operands,
            family: Family::Other,
            call,
            reports_carry: false,
            header: None,
            lanes_call: None,
            field_call: None,
            affine: &[],
            scalar_overloads: &[],
            strategy: Strategy::Bits,
            cost: 1,
            language: 10,
            montgomery_operands: 0,
            keeps_residues: false,
            benchmark: None,
            notation: Notation::Function,
            yields: Derived::Same,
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

    pub(super) const fn yielding(self, yields: Derived) -> Self {
        Self { yields, ..self }
    }

    pub(super) const fn within(self, header: &'static str) -> Self {
        Self { header: Some(header), ..self }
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

    pub(super) const fn timed(self, benchmark: Benchmark) -> Self {
        Self { benchmark: Some(benchmark), ..self }
    }
}
