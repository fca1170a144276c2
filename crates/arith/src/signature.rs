//! The inputs and outputs of a function under test, with the values that each input may have.

use dashu_int::IBig;

use crate::number::{self, BitTest, power_of_two};
use crate::{Batch, Column, Name, Type, Value};

/// The bit patterns that an input may have. For a user's limbs, a bound is on the numbers that they stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    Any,
    Below(IBig),
    /// Below the bound in magnitude, with either sign. The type is signed.
    Within(IBig),
    Fixed(IBig),
}

/// Restricts an input to the values of a narrower type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Narrowing {
    pub width: usize,
    /// Whether the value is sign-extended. Otherwise it is zero-extended.
    pub signed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub name: Name,
    pub ty: Type,
    pub domain: Domain,
    pub narrowing: Option<Narrowing>,
    /// The least and the greatest value of each limb of one number, if limbs may exceed the radix. The domain's bound
    /// then applies only to numbers in tight limbs.
    pub slack: Option<Vec<(i128, i128)>>,
}

impl Input {
    pub fn new(name: Name, ty: Type, domain: Domain) -> Self {
        Self { name, ty, domain, narrowing: None, slack: None }
    }

    /// Whether a value is in its domain.
    pub fn admits(&self, value: &Value) -> bool {
        let is_within = |bound: &IBig, number: &IBig| self.least() <= *number && number < bound;
        match (self.ty, &self.slack, self.bound()) {
            (Type::Limbs(layout), Some(limits), _) => layout.has_limbs_within(value.bits(), limits),
            (Type::Limbs(layout), None, Some(bound)) => {
                let numbers = value.numbers();
                numbers.iter().all(|number| is_within(bound, number)) && layout.holding(&numbers) == *value.bits()
            }
            (_, _, bound) => bound.is_none_or(|bound| is_within(bound, &value.number())),
        }
    }

    /// The bits that stand for `number`, or for what is left of it once it is narrowed.
    pub(crate) fn bits_for(&self, number: IBig) -> IBig {
        match self.ty {
            Type::Limbs(layout) => layout.holding(&[number::wrapped(number, self.width())]),
            _ => self.narrowed(number),
        }
    }

    pub fn fixed(&self) -> Option<&IBig> {
        match &self.domain {
            Domain::Fixed(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn bound(&self) -> Option<&IBig> {
        match &self.domain {
            Domain::Below(bound) | Domain::Within(bound) => Some(bound),
            _ => None,
        }
    }

    /// The least number that it can be, if it has a bound.
    pub fn least(&self) -> IBig {
        if let Domain::Within(bound) = &self.domain { 1 - bound } else { IBig::ZERO }
    }

    /// How many of the input's bits can be chosen.
    pub fn width(&self) -> usize {
        match (self.ty, self.bound()) {
            (Type::Limbs(layout), Some(bound)) => layout.span().max((bound - 1_u8).bit_len()),
            _ => self.narrowing.map_or(self.ty.bits(), |narrowing| narrowing.width),
        }
    }

    /// What is left of `number` once it is narrowed, as bits of the type.
    pub fn narrowed(&self, number: IBig) -> IBig {
        match self.narrowing {
            Some(Narrowing { width, signed: true }) => number::wrapped(number::signed(number, width), self.ty.bits()),
            narrowing => number::wrapped(number, narrowing.map_or(self.ty.bits(), |it| it.width)),
        }
    }

    /// How many values an enumeration of the domain must go through.
    pub fn size(&self) -> IBig {
        match &self.domain {
            Domain::Below(_) if matches!(self.ty, Type::Limbs(_)) => power_of_two(self.ty.bits().max(64)),
            Domain::Any => power_of_two(self.width()),
            Domain::Below(bound) | Domain::Within(bound) => power_of_two(self.width()).min(bound - self.least()),
            Domain::Fixed(_) => IBig::ONE,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub inputs: Vec<Input>,
    /// The type of `r`.
    pub result: Type,
    pub further_results: Vec<(Name, Type)>,
    /// Whether the function has an output `carry`, which says that the result wrapped.
    pub has_carry: bool,
}

impl Signature {
    /// Whether an operand or a result has the type.
    pub fn has_type(&self, ty: Type) -> bool {
        self.inputs.iter().any(|input| input.ty == ty) || self.results().iter().any(|(_, it)| *it == ty)
    }

    pub fn input(&self, name: Name) -> Option<&Input> {
        self.inputs.iter().find(|input| input.name == name)
    }

    /// The inputs that have more than one value.
    pub fn free_inputs(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| input.fixed().is_none())
    }

    /// How many tuples there are, if that fits in a `u64`.
    pub fn size(&self) -> Option<u64> {
        self.inputs.iter().map(Input::size).product::<IBig>().try_into().ok()
    }

    pub fn results(&self) -> Vec<(Name, Type)> {
        [&[(Name::R, self.result)], &self.further_results[..]].concat()
    }

    pub fn outputs(&self) -> Vec<(Name, Type)> {
        let mut outputs = self.results();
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
