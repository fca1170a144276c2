//! The terms on which a function computes its formula.

use crate::curves::PointSpec;
use crate::expr::Condition;
use crate::number::{BitTest, power_of_two};
use crate::{IBig, Layout, Radix, Type};

#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Fixes `m`, and keeps the other operands below it, exponents excepted.
    pub modulus: Option<IBig>,
    /// Bounds the magnitude of the operands, in place of the modulus.
    pub inputs_below: Option<IBig>,
    /// Any result that is right modulo `m` passes.
    pub unreduced: bool,
    /// An unreduced result must be below this in magnitude.
    pub result_below: Option<IBig>,
    /// Operands and results are held times 2 to the type's width, exponents excepted.
    pub montgomery: bool,
    /// The operands that the function is meant for.
    pub condition: Option<Condition>,
    /// The function also says whether the result wrapped.
    pub has_carry: bool,
    /// The function reads the fixed modulus, whether or not the formula does.
    pub reads_modulus: bool,
    pub storage: Storage,
    /// Where the formula is an operation on points, whose field the modulus is.
    pub points: Option<PointSpec>,
    /// The error allowed in a float, from the formula's real value.
    pub ulps: Option<f64>,
}

/// How a function holds a big integer.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    /// The type of a limb.
    pub word: Type,
    /// Where limbs are not full.
    pub radix: Option<Radix>,
    /// By how many bits an operand's limbs may be too large.
    pub slack: Option<f64>,
    /// The same for a result's, where that differs.
    pub result_slack: Option<f64>,
}

impl Default for Storage {
    fn default() -> Self {
        Self { word: Type::Uint, radix: None, slack: None, result_slack: None }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ContractError {
    #[error("--as must use at least one of the operands a to h and m")]
    NoOperands,
    #[error("no operand is below {0} {1}")]
    EmptyRange(&'static str, IBig),
    #[error("Montgomery arithmetic needs an odd --modulus")]
    EvenModulus,
    #[error("{0} needs a --modulus")]
    NeedsModulus(&'static str),
    #[error("--result-below is below the modulus, so some results cannot be given at all")]
    NoRoomForResults,
    #[error("--inputs-below is below the curve's prime, so most points cannot be given at all")]
    NoRoomForPoints,
    #[error("--modulus, --inputs-below, --unreduced, --montgomery and --exact are for integers")]
    NotIntegers,
    #[error("{0} is not a whole number of 64-bit limbs; use --limbs u32, or the next width")]
    PartLimb(Type),
    #[error("{0} needs --radix")]
    NeedsRadix(&'static str),
    #[error("a limb of {bits} bits does not fit in {word}; see --limbs")]
    LimbTooWide { bits: f64, word: Type },
    #[error("`carry` has no meaning with --radix or --curve; name a second result instead, as in 'r = …; s = …'")]
    CarryOfLimbs,
    #[error(
        "a side of `==` or `!=` can be m or more here, so say what is meant: `(x - y) % m == 0` for equal residues, \
         or --inputs-below without --modulus for equal numbers"
    )]
    AmbiguousEquality,
    #[error("`carry` has no meaning for floats")]
    CarryOfFloats,
    #[error(
        "`{0}` need not be correctly rounded, so this formula has no one right result; say what error is allowed with --ulps"
    )]
    InexactStep(&'static str),
    #[error("OpenCL C sets no bound on the error of `{0}`; say what is allowed with --ulps")]
    Unbounded(&'static str),
    #[error("{}", .0.message)]
    NotReal(clarith_text::SourceError),
}

impl Storage {
    /// The distance between its limbs, full or not.
    pub fn spacing(self) -> Radix {
        self.radix.unwrap_or(Radix::whole(self.word.bits()))
    }

    pub fn layout(self, ty: Type) -> Layout {
        Layout::new(self.word, self.spacing(), ty.bits())
    }

    /// What holds a number of the type.
    pub fn type_for(self, ty: Type) -> Type {
        if self.radix.is_some() && !ty.is_native() { Type::Limbs(self.layout(ty)) } else { ty }
    }

    /// The bits of a limb that are not its sign.
    fn room(self) -> usize {
        self.word.bits() - usize::from(self.word.is_signed())
    }

    /// The least number that a value of the type cannot be, however large its top limb.
    pub(crate) fn capacity(self, ty: Type) -> IBig {
        power_of_two(match ty {
            Type::Limbs(layout) => layout.radix.start(usize::from(layout.limbs) - 1) + self.room(),
            _ => ty.bits() - usize::from(ty.is_signed()),
        })
    }

    /// The range of each limb, where tight numbers are below `bound`. The top one is as wide as that makes it.
    pub(crate) fn limits(self, layout: Layout, bound: &IBig) -> Option<Vec<(i128, i128)>> {
        let (slack, top) = (self.slack?, usize::from(layout.limbs) - 1);
        let limit = |limb: usize| {
            let top_width = (bound - 1_u8).bit_len().saturating_sub(layout.radix.start(top));
            let width = if limb == top { top_width } else { layout.width_of(limb) };
            self.limit(width, slack)
        };
        Some((0..=top).map(limit).collect())
    }

    /// The range of each limb of a result. The top one may also be as wide as numbers below `bound` make it.
    pub(crate) fn result_limits(self, layout: Layout, bound: Option<&IBig>) -> Vec<(i128, i128)> {
        let (slack, top) = (self.result_slack.or(self.slack).unwrap_or(0.0), usize::from(layout.limbs) - 1);
        let top_width = bound.map_or(0, |bound| (bound - 1_u8).bit_len().saturating_sub(layout.radix.start(top)));
        let width = |limb| layout.width_of(limb).max(if limb == top { top_width } else { 0 });
        (0..=top).map(|limb| self.limit(width(limb), slack)).collect()
    }

    fn limit(self, width: usize, slack: f64) -> (i128, i128) {
        let most = ((width as f64 + slack).exp2() as i128 - 1).min(self.word.greatest());
        (if self.word.is_signed() { -most } else { 0 }, most)
    }

    pub(crate) fn check(self, ty: Type) -> Result<(), ContractError> {
        let Some(radix) = self.radix else {
            return match self.slack {
                Some(_) => Err(ContractError::NeedsRadix("--slack")),
                None if self.result_slack.is_some() => Err(ContractError::NeedsRadix("--result-slack")),
                None if self.word.is_signed() => Err(ContractError::NeedsRadix("a signed limb")),
                None if !ty.is_native() && !ty.bits().is_multiple_of(self.word.bits()) => {
                    Err(ContractError::PartLimb(ty))
                }
                None => Ok(()),
            };
        };
        let bits = radix.start(1) as f64 + self.slack.unwrap_or(0.0);
        if bits > self.room() as f64 { Err(ContractError::LimbTooWide { bits, word: self.word }) } else { Ok(()) }
    }
}

impl Contract {
    /// Whether operands may be at or above the modulus.
    pub fn has_unreduced_operands(&self) -> bool {
        self.inputs_below.is_some() || self.storage.slack.is_some()
    }
}
