//! One operation at one type: the types of its operands and result, and its right answers.

use super::entry::{self, Entry, Family, Notation, Reference, TypeRule};
use super::integer_rules::IntegerRules;
use super::numbers::{Answer, EvalStatus, EvaluatedColumn, Numbers, Undefined};
use crate::curves::{Curve, PointOperation};
use crate::extensions::Extension;
use crate::float::{self, Function, Operands};
use crate::number::{self, BitTest};
use crate::{FastMath, IBig, Name, Type, Value};

/// An entry at one of its types.
#[derive(Clone, Copy)]
pub struct Operation {
    pub(super) entry: &'static Entry,
    pub ty: Type,
    /// The curve, for one of the library's operations on points. In a formula, its points are then values in affine coordinates.
    pub curve: Option<&'static Curve>,
    /// The field, for one of the library's operations in an extension.
    pub extension: Option<&'static Extension>,
}

impl std::ops::Deref for Operation {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        self.entry
    }
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(*other) && self.ty == other.ty && self.curve == other.curve && self.extension == other.extension
    }
}

impl std::fmt::Debug for Operation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} on {}", self.name, self.ty)
    }
}

impl Operation {
    pub(super) const fn new(entry: &'static Entry, ty: Type) -> Self {
        Self { entry, ty, curve: None, extension: None }
    }

    pub fn operand_type(&self, name: Name) -> Type {
        if let (Some(curve), Family::Point(operation)) = (self.curve, self.family) {
            return if operation.is_point(name) { curve.affine_type() } else { curve.scalar_type() };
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
            (Some(curve), TypeRule::Same) => curve.affine_type(),
            (Some(curve), _) if matches!(self.family, Family::Point(PointOperation::Compress)) => {
                curve.compressed_type()
            }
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
    pub fn operands_in(
        &self,
        arguments: &[EvaluatedColumn],
        row: usize,
        in_vector: bool,
        fast_math: FastMath,
    ) -> Operands {
        let word = |(&name, argument): (&Name, &EvaluatedColumn)| {
            (self.operand_type(name), argument.numbers.small()[row] as u64)
        };
        Operands::none(self.ty, self.result_type(), in_vector, fast_math)
            .with(self.operands.iter().zip(arguments).map(word))
    }

    /// The operation without its curve, for a spec whose contract says which curve it is and how points are held.
    pub fn on_any_curve(self) -> Self {
        Self { curve: None, ..self }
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
        matches!(self.yields, TypeRule::Truth)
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
    pub fn apply(&self, arguments: &[EvaluatedColumn], in_vector: bool) -> EvaluatedColumn {
        // An operation ignores the arguments that it lacks, so its last stands in for them.
        let five: [_; 5] = std::array::from_fn(|at| &arguments[at.min(arguments.len() - 1)].numbers);
        let three = [five[0], five[1], five[2]];
        let mut results = match self.reference {
            Reference::Native(reference) => reference
                .on_columns(IntegerRules::new(self.ty, self.result_type(), in_vector), three.map(Numbers::small)),
            Reference::Big(reference) if self.ty.is_native() => {
                let widened = five.map(|numbers| numbers.clone().cast(Type::Unbounded));
                self.apply_big(reference, widened.each_ref().map(Numbers::large))
            }
            Reference::Big(reference) => self.apply_big(reference, five.map(Numbers::large)),
            Reference::OnCurve => self.apply_on_curve(arguments),
            Reference::InExtension(reference) => self.apply_in_extension(reference, five.map(Numbers::large)),
            Reference::Float(function) => {
                let answer = |row| match self.operands_in(arguments, row, in_vector, FastMath::default()) {
                    operands if function.is_defined(&operands) => {
                        (operands.result.number(function.nearest(&operands)), EvalStatus::Exact)
                    }
                    _ => (0, EvalStatus::Undefined(Undefined::OutsideDomain)),
                };
                let (numbers, statuses) = (0..arguments[0].statuses.len()).map(answer).unzip();
                EvaluatedColumn { numbers: Numbers::Small(numbers), statuses }
            }
        };
        arguments.iter().for_each(|argument| results.inherit_statuses(argument));
        self.keep_settled_results(arguments, &mut results);
        results
    }

    /// `ldexp(NaN, n)` is NaN for every `n`, so it has an answer even where `n` is `ilogb(NaN)`, which has none.
    fn keep_settled_results(&self, arguments: &[EvaluatedColumn], results: &mut EvaluatedColumn) {
        let Some(is_settled_by) = self.function().and_then(|function| function.is_settled_by) else {
            return;
        };
        for (row, status) in results.statuses.iter_mut().enumerate().filter(|(_, status)| status.is_unknown()) {
            let settles = |(argument, &name): (&EvaluatedColumn, &Name)| {
                let (ty, word) = (self.operand_type(name), argument.numbers.small()[row] as u64);
                argument.statuses[row].is_defined() && ty.is_float() && is_settled_by(float::widen(ty, word))
            };
            if arguments.iter().zip(self.operands).any(settles) {
                *status = EvalStatus::Exact;
            }
        }
    }

    fn apply_big(&self, reference: entry::BigReference, columns: [&[IBig]; 5]) -> EvaluatedColumn {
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
        EvaluatedColumn { numbers: if result.is_native() { numbers.cast(result) } else { numbers }, statuses }
    }

    fn apply_in_extension(&self, reference: entry::ExtensionReference, columns: [&[IBig]; 5]) -> EvaluatedColumn {
        let field = self.extension.expect("an operation of an extension is looked up with its field");
        let answer = |row: usize| {
            let elements = std::array::from_fn(|at| field.unpacked(&columns[at][row]));
            field.packed(&reference(field, elements.each_ref(), &columns[4][row]))
        };
        let rows = columns[0].len();
        EvaluatedColumn {
            numbers: Numbers::Large((0..rows).map(answer).collect()),
            statuses: vec![EvalStatus::Exact; rows],
        }
    }

    fn apply_on_curve(&self, arguments: &[EvaluatedColumn]) -> EvaluatedColumn {
        let (Some(curve), Family::Point(operation)) = (self.curve, self.family) else {
            unreachable!("{self:?} is no step of a formula");
        };
        let answer = |row: usize| {
            let value = |(&name, argument): (&Name, &EvaluatedColumn)| {
                (name, Value::new(self.operand_type(name), argument.numbers.get(row)))
            };
            match operation.on_affine(curve, &self.operands.iter().zip(arguments).map(value).collect()) {
                Some(bits) => (bits, EvalStatus::Exact),
                None => (IBig::ZERO, EvalStatus::Undefined(Undefined::OffCurve)),
            }
        };
        let (numbers, statuses) = (0..arguments[0].statuses.len()).map(answer).unzip();
        EvaluatedColumn { numbers: Numbers::Large(numbers).cast(self.result_type()), statuses }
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
        let column = |(value, &name): (&Value, _)| EvaluatedColumn::repeating(&value.cast(self.operand_type(name)), 1);
        let arguments = Vec::from_iter(arguments.iter().zip(self.operands).map(column));
        self.apply(&arguments, in_vector).answer(0, self.result_type())
    }

    /// For a promoted operator, its result while that is still an `int`.
    pub fn promoted_answer(&self, arguments: &[Value]) -> Option<Value> {
        let promoted = self.is_promoted().then_some(Self { ty: Type::Int, ..*self })?;
        Some(promoted.answer(arguments, false).ok()?.value)
    }
}
