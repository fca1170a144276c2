//! What a function takes and gives.

use dashu_int::IBig;

use crate::number::{self, power_of_two};
use crate::{Batch, Column, Type};

/// A variable of a call. `M` is a modulus, and `R` the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Name {
    A,
    B,
    C,
    M,
    R,
    Carry,
}

impl Name {
    pub const OPERANDS: [Self; 4] = [Self::A, Self::B, Self::C, Self::M];
}

/// The bit patterns that an input may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    Any,
    Below(IBig),
    Fixed(IBig),
}

/// Operands that come from a narrower type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Narrowing {
    pub width: usize,
    /// Sign-extended; otherwise masked.
    pub signed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub name: Name,
    pub ty: Type,
    pub domain: Domain,
    pub narrowing: Option<Narrowing>,
}

impl Input {
    pub fn fixed(&self) -> Option<&IBig> {
        match &self.domain {
            Domain::Fixed(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn bound(&self) -> Option<&IBig> {
        match &self.domain {
            Domain::Below(bound) => Some(bound),
            _ => None,
        }
    }

    /// How many of its bits can be chosen.
    pub fn width(&self) -> usize {
        self.narrowing.map_or(self.ty.bits(), |narrowing| narrowing.width)
    }

    /// What is left of `number` once it is narrowed, as bits of the type.
    pub fn narrowed(&self, number: IBig) -> IBig {
        match self.narrowing {
            Some(Narrowing { width, signed: true }) => number::wrapped(number::signed(number, width), self.ty.bits()),
            _ => number::wrapped(number, self.width()),
        }
    }

    /// How many values are to be gone through to meet all that it can have.
    pub fn size(&self) -> IBig {
        match &self.domain {
            Domain::Any => power_of_two(self.width()),
            Domain::Below(bound) => power_of_two(self.width()).min(bound.clone()),
            Domain::Fixed(_) => IBig::ONE,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub inputs: Vec<Input>,
    pub result: Type,
    /// Whether it also says if the result wrapped.
    pub has_carry: bool,
}

impl Signature {
    pub fn input(&self, name: Name) -> Option<&Input> {
        self.inputs.iter().find(|input| input.name == name)
    }

    /// The inputs that have more than one value.
    pub fn free_inputs(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| input.fixed().is_none())
    }

    /// How many tuples it has, if that is a number that could be gone through.
    pub fn size(&self) -> Option<u64> {
        self.inputs.iter().map(Input::size).product::<IBig>().try_into().ok()
    }

    pub fn outputs(&self) -> Vec<(Name, Type)> {
        let mut outputs = vec![(Name::R, self.result)];
        outputs.extend(self.has_carry.then_some((Name::Carry, Type::Uint)));
        outputs
    }

    /// With a column for each input, and no rows.
    pub fn empty_batch(&self) -> Batch {
        Batch::new(self.inputs.iter().map(|input| Column::empty(input.name, input.ty)).collect())
    }

    pub fn fixing(mut self, name: Name, bits: &IBig) -> Self {
        for input in self.inputs.iter_mut().filter(|input| input.name == name) {
            input.domain = Domain::Fixed(bits.clone());
        }
        self
    }

    pub fn narrowed(mut self, narrowing: Narrowing) -> Self {
        for input in self.inputs.iter_mut().filter(|input| input.fixed().is_none()) {
            input.narrowing = Some(narrowing);
        }
        self
    }
}
