//! The one table of operations, which the calculator, sweeps, `check` and benchmarks all read.
//!
//! An entry says how a device computes the operation and, sharing no code with that, what the
//! answer is. The entries themselves are in [`native`] and [`big`].

mod big;
mod native;

use num_bigint::BigInt;

pub use native::Context;

use crate::float;
use crate::value::{Bits, Type, Value, to_big};

/// An operand's name in a call. `M` is a modulus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    A,
    B,
    C,
    M,
}

impl Slot {
    pub const ALL: [Self; 4] = [Self::A, Self::B, Self::C, Self::M];

    pub fn name(self) -> &'static str {
        ["a", "b", "c", "m"][self as usize]
    }
}

/// A value for each slot; those that an operation lacks are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Operands(pub [Bits; 4]);

impl std::ops::Index<Slot> for Operands {
    type Output = Bits;

    fn index(&self, slot: Slot) -> &Bits {
        &self.0[slot as usize]
    }
}

impl std::ops::IndexMut<Slot> for Operands {
    fn index_mut(&mut self, slot: Slot) -> &mut Bits {
        &mut self.0[slot as usize]
    }
}

/// Why operands have no right answer. They are never sent to a device in a sweep.
pub type Undefined = &'static str;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub value: Value,
    /// The exact result did not fit. For a sum or difference, this is the carry or borrow.
    pub wrapped: bool,
}

/// The kind of operands that bring out an operation's rare branches and known faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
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
}

#[derive(Clone, Copy, Debug)]
enum Yields {
    Same,
    Unsigned,
    Signed,
    Wider,
    Fixed(Type),
}

type NativeReference = fn(Context, [i128; 3]) -> Result<i128, Undefined>;

#[derive(Clone, Copy, Debug)]
enum Reference {
    /// The exact result, on machine integers.
    Native(NativeReference),
    /// The exact result, by num-bigint.
    Big(fn(&[BigInt; 3]) -> BigInt),
    Fma,
    ToFloat,
}

/// In the calls, which are OpenCL C statements that set `r`, `#` stands for a vector's width.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: &'static str,
    pub types: &'static [Type],
    pub slots: &'static [Slot],
    pub call: &'static str,
    /// The library's header that the call needs. Without one, the operation is the device's own.
    pub header: Option<&'static str>,
    /// The call on eight numbers at once.
    pub lanes_call: Option<&'static str>,
    /// The call into a field that is fixed at build time and named `field`.
    pub field_call: Option<&'static str>,
    /// The call on eight numbers of such a field.
    pub field_lanes_call: Option<&'static str>,
    /// Sets of operands that may be scalars beside vectors.
    pub scalar_overloads: &'static [&'static [Slot]],
    pub aim: Aim,
    /// Roughly how many times slower than a sum it is, to size default sweeps.
    pub cost: u64,
    pub needs_opencl_c_2: bool,
    /// Operands that must be below the modulus, which must then be odd.
    pub montgomery_operands: &'static [Slot],
    yields: Yields,
    second_is_unsigned: bool,
    reference: Reference,
    /// A quicker reference for bulk checks, which a test holds equal to the first.
    bulk_reference: Option<fn([Bits; 3]) -> Bits>,
}

impl Entry {
    const fn new(
        name: &'static str,
        types: &'static [Type],
        slots: &'static [Slot],
        call: &'static str,
        reference: Reference,
    ) -> Self {
        Self {
            name,
            types,
            slots,
            call,
            header: None,
            lanes_call: None,
            field_call: None,
            field_lanes_call: None,
            scalar_overloads: &[],
            aim: Aim::Bits,
            cost: 1,
            needs_opencl_c_2: false,
            montgomery_operands: &[],
            yields: Yields::Same,
            second_is_unsigned: false,
            reference,
            bulk_reference: None,
        }
    }

    const fn aimed(self, aim: Aim) -> Self {
        Self { aim, ..self }
    }

    const fn yielding(self, yields: Yields) -> Self {
        Self { yields, ..self }
    }

    const fn within(self, header: &'static str) -> Self {
        Self { header: Some(header), ..self }
    }
}

/// An entry at one of its types.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    entry: &'static Entry,
    pub ty: Type,
}

impl std::ops::Deref for Operation {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        self.entry
    }
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.ty) == (other.name, other.ty)
    }
}

/// Every operation at every type.
pub fn all() -> impl Iterator<Item = Operation> {
    let entries = native::ENTRIES.iter().chain(big::ENTRIES);
    entries.flat_map(|entry| entry.types.iter().map(move |&ty| Operation { entry, ty }))
}

pub fn of_type(ty: Type) -> impl Iterator<Item = Operation> {
    all().filter(move |operation| operation.ty == ty)
}

pub fn find(name: &str, ty: Type) -> Option<Operation> {
    of_type(ty).find(|operation| operation.name.eq_ignore_ascii_case(name))
}

/// Where else to look when `name` is not an operation of `types`.
pub fn help_for_unknown(name: &str, types: &[Type]) -> Option<String> {
    let elsewhere = all().filter(|operation| operation.name.eq_ignore_ascii_case(name));
    let elsewhere: Vec<_> = elsewhere.map(|operation| operation.ty.name()).collect();
    if !elsewhere.is_empty() {
        return Some(format!("it is an operation of {}; choose with --type", elsewhere.join(", ")));
    }
    let near = all().filter(|operation| types.contains(&operation.ty));
    clarith_text::suggestion(name, near.map(|operation| operation.entry.name))
}

impl Operation {
    pub fn operand_type(&self, slot: Slot) -> Type {
        match slot == Slot::B && self.second_is_unsigned {
            true => Type::integer(self.ty.bits(), false).unwrap_or(self.ty),
            false => self.ty,
        }
    }

    pub fn result_type(&self) -> Type {
        let (bits, signed) = (self.ty.bits(), self.ty.is_signed());
        let found = match self.yields {
            Yields::Same => None,
            Yields::Unsigned => Type::integer(bits, false),
            Yields::Signed => Type::integer(bits, true),
            Yields::Wider => Type::integer(2 * bits, signed),
            Yields::Fixed(ty) => Some(ty),
        };
        found.unwrap_or(self.ty)
    }

    /// `mulmod(a, b, m)`.
    pub fn signature(&self) -> String {
        let slots: Vec<_> = self.slots.iter().map(|slot| slot.name()).collect();
        format!("{}({})", self.name, slots.join(", "))
    }

    /// Whether the call also gives the device's `carry`.
    pub fn reports_carry(&self) -> bool {
        self.call.contains("&carry")
    }

    /// Whether it is an operator that computes in `int`, as C's do on narrower scalars.
    pub fn is_promoted(&self) -> bool {
        self.ty.bits() < 32 && !self.call.contains('(')
    }

    /// The result on machine integers, before it is stored in the result's type.
    pub fn exact(&self, operands: &[Value]) -> Option<i128> {
        let (reference, context) = self.native_reference(false)?;
        reference(context, [0, 1, 2].map(|at| operands.get(at).map_or(0, |it| it.ty.number(it.word())))).ok()
    }

    /// The reference on machine integers, with its context, for checks of billions of operands.
    pub fn native_reference(&self, in_vector: bool) -> Option<(NativeReference, Context)> {
        match self.reference {
            Reference::Native(reference) => Some((reference, Context::new(self.ty, self.result_type(), in_vector))),
            _ => None,
        }
    }

    /// The right answer for `arguments`, in the order of the slots. Lanes of a vector are not
    /// promoted to `int`, so some answers depend on `in_vector`.
    pub fn evaluate(&self, arguments: [Bits; 3], in_vector: bool) -> Result<Answer, Undefined> {
        let result = self.result_type();
        let words = arguments.map(|bits| bits.as_limbs()[0]);
        let float = |bits: u32| Answer { value: Value::of(result, Bits::from(bits)), wrapped: false };
        Ok(match self.reference {
            Reference::Native(reference) => {
                let numbers = [0, 1, 2].map(|at| self.operand_type(Slot::ALL[at]).number(words[at]));
                let exact = reference(Context::new(self.ty, result, in_vector), numbers)?;
                let wrapped = result.number(exact as u64) != exact;
                Answer { value: Value::of(result, Bits::from(exact as u64)), wrapped }
            }
            Reference::Big(reference) => {
                self.check_montgomery_operands(arguments)?;
                let exact = reference(&arguments.map(to_big));
                let wrapped = result.is_big() && (exact < BigInt::ZERO || exact.bits() > result.bits() as u64);
                Answer { value: Value::wrapping(result, &exact), wrapped }
            }
            Reference::Fma => float(float::fma(words.map(|word| word as u32))),
            Reference::ToFloat => float(float::round(&self.ty.number(words[0]).into(), 0)),
        })
    }

    /// As [`Self::evaluate`], by the quickest reference. It may not notice that a power wrapped.
    pub fn evaluate_in_bulk(&self, arguments: [Bits; 3], in_vector: bool) -> Result<Answer, Undefined> {
        let Some(reference) = self.bulk_reference else {
            return self.evaluate(arguments, in_vector);
        };
        self.check_montgomery_operands(arguments)?;
        Ok(Answer { value: Value::of(self.ty, reference(arguments)), wrapped: false })
    }

    fn check_montgomery_operands(&self, arguments: [Bits; 3]) -> Result<(), Undefined> {
        let (modulus, below) = (arguments[self.slots.len() - 1], self.montgomery_operands.len());
        if below > 0 && !modulus.bit(0) {
            return Err("Montgomery arithmetic needs an odd modulus");
        }
        match arguments[..below].iter().all(|operand| *operand < modulus) {
            true => Ok(()),
            false => Err("Montgomery arithmetic needs operands below the modulus"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::Formula;
    use crate::operands::{Generator, Random};

    #[test]
    fn names_are_unique_within_a_type() {
        for operation in all() {
            assert_eq!(all().filter(|other| *other == operation).count(), 1, "{}", operation.name);
        }
    }

    #[test]
    fn bulk_references_agree_with_num_bigint() {
        for operation in all().filter(|operation| operation.bulk_reference.is_some()) {
            let generator = Generator::new(&Formula::of(operation), None);
            let mut random = Random::new(7, operation.name);
            for _ in 0..1000 {
                let operands = generator.hard(&mut random);
                let mut arguments = [Bits::ZERO; 3];
                (0..).zip(operation.slots).for_each(|(at, &slot)| arguments[at] = operands[slot]);
                let value = |answer: Answer| answer.value;
                assert_eq!(
                    operation.evaluate_in_bulk(arguments, false).map(value),
                    operation.evaluate(arguments, false).map(value),
                    "{} of {arguments:x?}",
                    operation.name
                );
            }
        }
    }
}
