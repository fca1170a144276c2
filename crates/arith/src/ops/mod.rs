//! The one table of operations, which the calculator, sweeps, `check` and benchmarks all read.
//!
//! An [`Entry`] says what an operation computes, by a reference that shares no code with any kernel, and on which
//! operands it is undefined. An [`Operation`] is an entry at one type. The `lang` crate says how a kernel spells it.

mod big;
mod entry;
mod fields;
mod floats;
mod native;
mod numbers;
mod points;
#[cfg(test)]
mod tests;
mod unbounded;

use entry::{Derived, Reference};
pub use entry::{Entry, Family, Notation, Strategy};
pub use numbers::{EvalStatus, Evaluated, Numbers, Undefined};

use crate::curves::Curve;
use crate::float::{self, Function, Operands};
use crate::number::{self, BitTest};
use crate::{FastMath, IBig, Name, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub value: Value,
    /// The exact result did not fit. For a sum or difference, this is the carry or borrow.
    pub wrapped: bool,
}

/// An entry at one of its types.
#[derive(Clone, Copy)]
pub struct Operation {
    entry: &'static Entry,
    pub ty: Type,
    /// The curve, for one of the library's operations on points. In a formula, its points are then values in affine coordinates.
    pub curve: Option<&'static Curve>,
}

impl std::ops::Deref for Operation {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        self.entry
    }
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(*other) && self.ty == other.ty && self.curve == other.curve
    }
}

impl std::fmt::Debug for Operation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} on {}", self.name, self.ty)
    }
}

fn at_their_types(entries: &'static [Entry]) -> impl Iterator<Item = Operation> {
    entries.iter().flat_map(|entry| entry.types.iter().map(move |&ty| Operation::new(entry, ty)))
}

/// Every operation that a device can run, at every type.
pub fn all() -> impl Iterator<Item = Operation> {
    at_their_types(native::ENTRIES).chain(at_their_types(&floats::ENTRIES)).chain(at_their_types(big::ENTRIES))
}

/// The table lists the operations of big integers once, at 256 bits, and they exist at every width.
pub fn of_type(ty: Type) -> impl Iterator<Item = Operation> {
    let unbounded = at_their_types(unbounded::GROWING).chain(at_their_types(unbounded::OTHERS));
    let listed = if let Type::Big(_) = ty { Type::U256 } else { ty };
    all().chain(unbounded).filter(move |it| it.ty == listed).map(move |operation| Operation { ty, ..operation })
}

fn named(name: &str, mut operations: impl Iterator<Item = Operation>) -> Option<Operation> {
    operations.find(|operation| operation.name.eq_ignore_ascii_case(name))
}

pub fn find(name: &str, ty: Type) -> Option<Operation> {
    named(name, of_type(ty))
}

/// Like [`find`], but also finds what only a user's function can be: the modular operations on words, and every product of `ushort`.
pub fn find_for_check(name: &str, ty: Type) -> Option<Operation> {
    let is_word = matches!(ty, Type::Uint | Type::Ulong);
    let modular = big::ENTRIES.iter().filter(|entry| is_word && entry.operands.contains(&Name::M));
    let whole_product = at_their_types(native::WHOLE_PRODUCT).filter(|it| it.ty == ty);
    named(name, whole_product.chain(of_type(ty)).chain(modular.map(|entry| Operation::new(entry, ty))))
}

/// Finds an operation on unbounded integers. A plain power is left out, since it would mostly be too large.
pub fn find_without_width(name: &str) -> Option<Operation> {
    find(name, Type::Unbounded).filter(|it| it.is_modular() || !matches!(it.family, Family::Power))
}

/// The operations that only a field has, for a field that loads numbers of the type.
pub fn of_fields(ty: Type) -> impl Iterator<Item = Operation> {
    fields::ENTRIES.iter().filter(move |_| !ty.is_native()).map(move |entry| Operation::new(entry, ty))
}

/// The library's operations on a curve.
pub fn on_curve(curve: &'static Curve) -> impl Iterator<Item = Operation> {
    points::ENTRIES.iter().map(|entry| Operation { entry, ty: curve.coordinate_type(), curve: Some(curve) })
}

/// The operations that a user's function can be checked as, on points whose coordinates are of the type.
pub fn of_points(ty: Type) -> impl Iterator<Item = Operation> {
    points::ENTRIES.iter().filter(|entry| !entry.is_library_only).map(move |entry| Operation::new(entry, ty))
}

pub fn find_on_points(name: &str, ty: Type) -> Option<Operation> {
    named(name, of_points(ty))
}

/// Where else to look when `name` is not an operation of `types`.
pub fn help_for_unknown(name: &str, types: &[Type]) -> Option<String> {
    let elsewhere = all().filter(|operation| operation.name.eq_ignore_ascii_case(name));
    let elsewhere: Vec<_> = elsewhere.map(|operation| operation.ty.to_string()).collect();
    if !elsewhere.is_empty() {
        return Some(format!("it is an operation of {}; choose with --type", elsewhere.join(", ")));
    }
    if named(name, of_fields(Type::U256)).is_some() {
        let uses = "`sweep` and `bench` take it with --modulus, and a formula spells it out";
        return Some(format!("it is an operation of the library's fields; {uses}"));
    }
    if points::ENTRIES.iter().any(|entry| entry.name.eq_ignore_ascii_case(name)) {
        return Some("it is an operation on points; choose with --curve".into());
    }
    let near = all().filter(|operation| types.contains(&operation.ty));
    clarith_text::suggestion(name, near.map(|operation| operation.entry.name))
}

impl Operation {
    const fn new(entry: &'static Entry, ty: Type) -> Self {
        Self { entry, ty, curve: None }
    }

    /// `a * b` modulo `m`, on unbounded integers.
    pub(crate) const MODULAR_PRODUCT: Self = Self::new(&unbounded::MODULAR_PRODUCT, Type::Unbounded);

    /// The same operation on unbounded integers, if its result can outgrow its operands.
    pub(crate) fn without_wrapping(&self) -> Option<Self> {
        at_their_types(unbounded::GROWING).find(|unbounded| unbounded.name == self.name)
    }

    pub fn operand_type(&self, name: Name) -> Type {
        if let (Some(curve), Family::Point(operation)) = (self.curve, self.family) {
            return if operation.is_point(name) { curve.affine_type() } else { Type::U256 };
        }
        self.odd_operand.filter(|(odd, _)| *odd == name).map_or(self.ty, |(_, derived)| derived.from(self.ty))
    }

    /// Whether the operand's type need not be the operation's.
    pub fn has_own_type(&self, name: Name) -> bool {
        self.odd_operand.is_some_and(|(odd, _)| odd == name)
    }

    pub fn is_modular(&self) -> bool {
        self.operands.contains(&Name::M)
    }

    pub fn result_type(&self) -> Type {
        match (self.curve, self.yields) {
            (Some(curve), Derived::Same) => curve.affine_type(),
            _ => self.yields.from(self.ty),
        }
    }

    /// The operations that give its results after `r`.
    pub fn further(&self) -> impl Iterator<Item = Self> + use<> {
        let ty = self.ty;
        self.entry.further.iter().map(move |entry| Self::new(entry, ty))
    }

    /// Its meaning, if it takes or gives floats.
    pub fn function(&self) -> Option<&'static Function> {
        if let Reference::Float(function) = self.reference { Some(function) } else { None }
    }

    /// One row of the `arguments`, in the form that its [function](Self::function) takes.
    pub fn operands_in(&self, arguments: &[Evaluated], row: usize, in_vector: bool, fast_math: FastMath) -> Operands {
        let word =
            |(&name, argument): (&Name, &Evaluated)| (self.operand_type(name), argument.numbers.small()[row] as u64);
        Operands::none(self.ty, self.result_type(), in_vector, fast_math)
            .with(self.operands.iter().zip(arguments).map(word))
    }

    /// The operation without its curve, for a spec whose contract says which curve it is and how points are held.
    pub fn on_any_curve(self) -> Self {
        Self { curve: None, ..self }
    }

    /// Whether the library has it only in a field.
    pub fn needs_field(&self) -> bool {
        of_fields(self.ty).any(|it| it == *self)
    }

    pub fn is_conversion(&self) -> bool {
        matches!(self.family, Family::Conversion) || self.notation == Notation::SaturatingConversion
    }

    /// `mulmod(a, b, m)`.
    pub fn usage(&self) -> String {
        format!("{}({})", self.name, Vec::from_iter(self.operands.iter().map(Name::to_string)).join(", "))
    }

    /// Whether it computes in `int`, as C's operators do on narrower scalars.
    pub fn is_promoted(&self) -> bool {
        self.is_operator() && self.ty.bits() < 32 && !self.ty.is_float()
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.notation, Notation::Infix(_) | Notation::Prefix(_) | Notation::Increment)
    }

    /// Whether it is a comparison or a logical operator.
    pub fn yields_truth(&self) -> bool {
        matches!(self.yields, Derived::Truth)
    }

    /// Whether the two operations differ at most in their type.
    pub fn is_like(&self, other: Self) -> bool {
        std::ptr::eq(self.entry, other.entry)
    }

    /// The same entry at another type, if it has that.
    pub fn at(&self, ty: Type) -> Option<Self> {
        self.types.contains(&ty).then_some(Self { ty, ..*self })
    }

    /// Whether its result can depend on the platform's rules for floats.
    pub fn rounds(&self) -> bool {
        self.result_type().is_float()
    }

    /// The right answers for columns of arguments. Lanes of a vector are not promoted to `int`,
    /// so some answers depend on `in_vector`.
    pub fn apply(&self, arguments: &[Evaluated], in_vector: bool) -> Evaluated {
        // An operation ignores the arguments that it lacks, so its last stands in for them.
        let five: [_; 5] = std::array::from_fn(|at| &arguments[at.min(arguments.len() - 1)].numbers);
        let three = [five[0], five[1], five[2]];
        let mut results = match self.reference {
            Reference::Native(reference) => reference
                .on_columns(native::Types::new(self.ty, self.result_type(), in_vector), three.map(Numbers::small)),
            Reference::Big(reference) if self.ty.is_native() => {
                let widened = five.map(|numbers| numbers.clone().cast(Type::Unbounded));
                self.apply_big(reference, widened.each_ref().map(Numbers::large))
            }
            Reference::Big(reference) => self.apply_big(reference, five.map(Numbers::large)),
            Reference::OnCurve => self.apply_on_curve(arguments),
            Reference::Float(function) => {
                let answer = |row| match self.operands_in(arguments, row, in_vector, FastMath::default()) {
                    operands if (function.domain)(&operands) => {
                        (operands.result.number(function.nearest(&operands)), EvalStatus::Exact)
                    }
                    _ => (0, EvalStatus::Undefined(Undefined::OutsideDomain)),
                };
                let (numbers, statuses) = (0..arguments[0].statuses.len()).map(answer).unzip();
                Evaluated { numbers: Numbers::Small(numbers), statuses }
            }
        };
        arguments.iter().for_each(|argument| results.inherit_statuses(argument));
        self.keep_settled_results(arguments, &mut results);
        results
    }

    /// `ldexp(NaN, n)` is NaN for every `n`, so it has an answer even where `n` is `ilogb(NaN)`, which has none.
    fn keep_settled_results(&self, arguments: &[Evaluated], results: &mut Evaluated) {
        let Some(is_settled_by) = self.function().and_then(|function| function.is_settled_by) else {
            return;
        };
        for (row, status) in results.statuses.iter_mut().enumerate().filter(|(_, status)| status.is_unknown()) {
            let settles = |(argument, &name): (&Evaluated, &Name)| {
                let (ty, word) = (self.operand_type(name), argument.numbers.small()[row] as u64);
                argument.statuses[row].is_defined() && ty.is_float() && is_settled_by(float::widen(ty, word))
            };
            if arguments.iter().zip(self.operands).any(settles) {
                *status = EvalStatus::Exact;
            }
        }
    }

    fn apply_big(&self, reference: entry::BigReference, columns: [&[IBig]; 5]) -> Evaluated {
        let result = self.result_type();
        let answer = |row: usize| {
            let arguments = columns.map(|column| &column[row]);
            match self.check_montgomery_operands(arguments).and_then(|()| reference(self.ty.bits(), arguments)) {
                Err(why) => (IBig::ZERO, EvalStatus::Undefined(why)),
                Ok(exact) => match result {
                    Type::Unbounded if exact.bit_len() >= result.bits() => {
                        (IBig::ZERO, EvalStatus::Undefined(Undefined::TooLarge))
                    }
                    Type::Big(_) if exact < IBig::ZERO || exact.bit_len() > result.bits() => {
                        (number::wrapped(exact, result.bits()), EvalStatus::Wrapped)
                    }
                    _ => (exact, EvalStatus::Exact),
                },
            }
        };
        let (numbers, statuses) = (0..columns[0].len()).map(answer).unzip();
        let numbers = Numbers::Large(numbers);
        Evaluated { numbers: if result.is_native() { numbers.cast(result) } else { numbers }, statuses }
    }

    fn apply_on_curve(&self, arguments: &[Evaluated]) -> Evaluated {
        let (Some(curve), Family::Point(operation)) = (self.curve, self.family) else {
            unreachable!("{self:?} is no step of a formula");
        };
        let answer = |row: usize| {
            let value = |(&name, argument): (&Name, &Evaluated)| {
                (name, Value::new(self.operand_type(name), argument.numbers.get(row)))
            };
            match operation.on_affine(curve, &self.operands.iter().zip(arguments).map(value).collect()) {
                Some(bits) => (bits, EvalStatus::Exact),
                None => (IBig::ZERO, EvalStatus::Undefined(Undefined::OffCurve)),
            }
        };
        let (numbers, statuses) = (0..arguments[0].statuses.len()).map(answer).unzip();
        Evaluated { numbers: Numbers::Large(numbers).cast(self.result_type()), statuses }
    }

    fn check_montgomery_operands(&self, arguments: [&IBig; 5]) -> Result<(), Undefined> {
        let (modulus, reduced) = (arguments[self.operands.len() - 1], &arguments[..self.montgomery_operands]);
        if !reduced.is_empty() && !modulus.bit(0) {
            return Err(Undefined::EvenModulus);
        }
        if reduced.iter().all(|operand| *operand < modulus) { Ok(()) } else { Err(Undefined::UnreducedOperand) }
    }

    /// The right answer for one tuple, each of whose values is first cast to its operand's type.
    pub fn answer(&self, arguments: &[Value], in_vector: bool) -> Result<Answer, Undefined> {
        let column = |(value, &name): (&Value, _)| Evaluated::repeating(&value.cast(self.operand_type(name)), 1);
        let arguments = Vec::from_iter(arguments.iter().zip(self.operands).map(column));
        self.apply(&arguments, in_vector).answer(0, self.result_type())
    }

    /// For a promoted operator, its result while that is still an `int`.
    pub fn promoted_answer(&self, arguments: &[Value]) -> Option<Value> {
        let promoted = self.is_promoted().then_some(Self { ty: Type::Int, ..*self })?;
        Some(promoted.answer(arguments, false).ok()?.value)
    }
}
