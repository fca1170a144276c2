//! The kernels that are put around one call. Many faults need a special one to show.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Author, Form, Subject};
use crate::expr::CONSTANTS;
use crate::operands::Narrowing;
use crate::ops::Slot;
use crate::value::{Bits, Type, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    #[default]
    Scalar,
    Vector,
    Overloads,
    Literal,
    Narrowed,
    InPlace,
    Loop,
    Unoptimised,
    Aliased,
}

use Shape::{Aliased, InPlace, Literal, Loop, Narrowed, Overloads, Scalar, Unoptimised, Vector};

const VECTOR_WIDTHS: [usize; 5] = [2, 3, 4, 8, 16];

/// Enough for a result to become an operand twice.
const LOOP_ROUNDS: u32 = 3;

/// One kernel of a shape, such as one vector width or one literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    pub shape: Shape,
    /// Lanes of a vector; 1 for a scalar.
    pub width: usize,
    /// Operands that are scalars beside vectors.
    pub scalars: &'static [Slot],
    pub literal: Option<(Slot, Value)>,
    pub narrowing: Option<Narrowing>,
    /// The operand that the result overwrites.
    pub overwritten: Option<Slot>,
    /// How often the call is made, with the result as its next first operand.
    pub rounds: u32,
    /// The kernel takes two 16-bit operands from its work-item's id.
    pub counted: bool,
}

impl Shape {
    pub const ALL: [Self; 9] = [Scalar, Vector, Overloads, Literal, Narrowed, InPlace, Loop, Unoptimised, Aliased];

    /// A correct function need not take vectors, or its own result as an operand.
    pub const FOR_USERS: [Self; 5] = [Scalar, Literal, Narrowed, Loop, Unoptimised];

    pub fn name(self) -> &'static str {
        ["scalar", "vector", "overloads", "literal", "narrowed", "in-place", "loop", "unoptimised", "aliased"]
            [self as usize]
    }

    /// None if the shape does not apply.
    pub fn variants(self, subject: &Subject) -> Vec<Variant> {
        let plain = Variant { shape: self, ..Variant::SCALAR };
        let operands = subject.formula.operands();
        let result = subject.result_type();
        let takes_vectors = subject.form == Form::Native && !subject.checks_carry();
        let widths = VECTOR_WIDTHS.into_iter().filter(|_| takes_vectors);
        // Only the vector shapes may assume that a user's function takes vectors.
        let some_widths =
            [1, 2, 4].into_iter().filter(|&it| it == 1 || (takes_vectors && subject.author != Author::User));
        let like_result = operands.iter().filter(|(slot, ty)| *ty == result && *slot != Slot::M).map(|(slot, _)| *slot);
        let narrowed = narrowings(subject).into_iter().map(|it| Variant { narrowing: Some(it), ..plain });
        match self {
            Scalar => vec![plain],
            Vector => widths.map(|width| Variant { width, ..plain }).collect(),
            Overloads => {
                let overloads = subject.formula.plain_operation().map_or(&[][..], |it| it.scalar_overloads);
                widths
                    .flat_map(|width| overloads.iter().map(move |&scalars| Variant { width, scalars, ..plain }))
                    .collect()
            }
            Literal => literals(subject).into_iter().map(|it| Variant { literal: Some(it), ..plain }).collect(),
            Narrowed => narrowed.collect(),
            InPlace => {
                let first = like_result.take(1);
                first
                    .flat_map(|slot| {
                        some_widths.clone().map(move |width| Variant { width, overwritten: Some(slot), ..plain })
                    })
                    .collect()
            }
            Aliased => like_result.map(|slot| Variant { overwritten: Some(slot), ..plain }).collect(),
            Loop => {
                let feeds_back =
                    |&(slot, ty): &(Slot, Type)| slot != Slot::M && (ty == result || (ty.is_big() && result.is_big()));
                operands
                    .first()
                    .filter(|first| feeds_back(first))
                    .map(|_| Variant { rounds: LOOP_ROUNDS, ..plain })
                    .into_iter()
                    .collect()
            }
            Unoptimised => {
                let extended = narrowed.filter(|it| it.narrowing.is_some_and(|it| it.signed));
                some_widths
                    .filter(|&width| width != 2)
                    .map(|width| Variant { width, ..plain })
                    .chain(extended)
                    .collect()
            }
        }
    }
}

/// Compilers divide through a float when they can see that both operands fit in 24 bits.
fn narrowings(subject: &Subject) -> Vec<Narrowing> {
    let (masked, extended): (&[usize], &[usize]) = match subject.ty.bits() {
        _ if subject.ty.is_float() || subject.form == Form::Lanes => (&[], &[]),
        8 => (&[7], &[]),
        16 => (&[8], &[8]),
        32 => (&[16, 23, 24], &[8, 16]),
        64 => (&[16, 23, 24, 32], &[16, 32]),
        _ => (&[128], &[]),
    };
    let narrowing = |signed| move |&width: &usize| Narrowing { width, signed };
    masked.iter().map(narrowing(false)).chain(extended.iter().map(narrowing(true))).collect()
}

/// Values that compilers treat specially. They never vary, so that programs can be cached.
fn literals(subject: &Subject) -> Vec<(Slot, Value)> {
    let operands = subject.formula.operands();
    let values = |&(slot, ty): &(Slot, Type)| {
        let (all, top) = (ty.mask(), Bits::ONE << (ty.bits() - 1));
        let bits = match (ty, slot) {
            _ if subject.form == Form::Lanes || (slot == Slot::M && subject.modulus.is_some()) => vec![],
            (Type::Float, _) => [0x3f80_0000_u32, 0x8000_0000, 0x3eaa_aaab].map(Bits::from).into(),
            // Each of these costs a whole copy of a large function, so there are few.
            (Type::U256, Slot::M) => vec![CONSTANTS[0].1],
            (Type::U256, Slot::A) if operands.len() > 1 => vec![],
            (Type::U256, _) => vec![subject.modulus.unwrap_or(Bits::ONE << 224_usize).wrapping_sub(Bits::from(3))],
            (_, Slot::B) => [1, 3, 7, 16].map(Bits::from).into_iter().chain([all, top]).collect(),
            _ => vec![Bits::ONE, all, top],
        };
        bits.into_iter().map(move |bits| (slot, Value::of(ty, bits)))
    };
    operands.iter().flat_map(values).collect()
}

impl Variant {
    pub const SCALAR: Self = Self {
        shape: Scalar,
        width: 1,
        scalars: &[],
        literal: None,
        narrowing: None,
        overwritten: None,
        rounds: 1,
        counted: false,
    };

    /// Whether every operand is read as it is, once.
    pub fn takes_any_operands(&self) -> bool {
        self.scalars.is_empty() && self.literal.is_none() && self.narrowing.is_none() && self.rounds == 1
    }
}

/// `overloads, 4 lanes, scalar b`.
impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = vec![self.shape.to_string()];
        parts.extend((self.width > 1).then(|| format!("{} lanes", self.width)));
        parts.extend(self.scalars.iter().map(|slot| format!("scalar {}", slot.name())));
        parts.extend(self.literal.map(|(slot, value)| format!("{} = {}", slot.name(), value.literal())));
        parts.extend(self.narrowing.map(|Narrowing { width, signed }| match signed {
            true => format!("sign-extended from {width} bits"),
            false => format!("masked to {width} bits"),
        }));
        parts.extend(self.overwritten.map(|slot| format!("result in {}", slot.name())));
        parts.extend((self.rounds > 1).then(|| format!("{} rounds", self.rounds)));
        formatter.write_str(&parts.join(", "))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.trim().to_lowercase().replace("optimized", "optimised");
        let found = Self::ALL.into_iter().find(|shape| shape.name() == name);
        found.ok_or_else(|| format!("the shapes are {}", Self::ALL.map(Self::name).join(", ")))
    }
}
