//! The columns of numbers that a formula's steps pass to each other. Each number has a status: exact, wrapped or undefined.

use crate::number::{self, low_word};
use crate::{Column, IBig, Name, Type, Value};

/// The right result for one tuple of operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub value: Value,
    /// The exact result did not fit. For a sum or difference, this is the carry or borrow.
    pub wrapped: bool,
}

/// Why operands have no right answer. They are never sent to a device in a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Undefined {
    #[error("C gives signed overflow no meaning")]
    SignedOverflow,
    #[error("a division by zero has no specified result")]
    DivisionByZero,
    #[error("a quotient that does not fit its type has no specified result")]
    QuotientOverflow,
    #[error("C++ leaves a shift by the width or more undefined")]
    WideShift,
    #[error("the result is implementation-defined for operands beyond 24 bits")]
    Beyond24Bits,
    #[error("clamp is undefined when its minimum is above its maximum")]
    CrossedBounds,
    #[error("no result is defined for these operands")]
    OutsideDomain,
    #[error("OpenCL C allows this step more than one result")]
    SeveralResults,
    #[error("fast math may take an operand for another")]
    FastMath,
    #[error("the reference does something undefined")]
    InReference,
    #[error("Montgomery arithmetic needs an odd modulus")]
    EvenModulus,
    #[error("Montgomery arithmetic needs operands below the modulus")]
    UnreducedOperand,
    #[error("this is no point of the curve")]
    OffCurve,
    #[error("this has no meaning for a negative number")]
    Negative,
    #[error("this takes more than {} bits", Type::Unbounded.bits())]
    TooLarge,
}

impl Undefined {
    /// For a list of what a check left out.
    pub fn in_brief(self) -> &'static str {
        match self {
            Self::SignedOverflow => "signed overflow",
            Self::DivisionByZero => "zero divisors",
            Self::QuotientOverflow => "quotients that overflow",
            Self::WideShift => "shifts by the width or more",
            Self::Beyond24Bits => "operands beyond 24 bits",
            Self::CrossedBounds => "crossed bounds",
            Self::OutsideDomain => "operands for which no result is defined",
            Self::SeveralResults => "operands on which a step has several right results",
            Self::FastMath => "operands that the device or fast math may change",
            Self::InReference => "operands on which the reference is undefined",
            Self::EvenModulus => "even moduli",
            Self::UnreducedOperand => "unreduced operands",
            Self::OffCurve => "points off the curve",
            Self::Negative => "negative counts and roots",
            Self::TooLarge => "steps of more than 16,384 bits",
        }
    }
}

/// How one result came about. Where two apply, the later variant counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EvalStatus {
    Exact,
    /// Here or in a step before, the exact result did not fit.
    Wrapped,
    Undefined(Undefined),
}

impl EvalStatus {
    pub fn is_defined(self) -> bool {
        !matches!(self, Self::Undefined(_))
    }

    /// Whether the result is some value, although we cannot say which. A division by zero is worse: it may end the program.
    pub(super) fn is_unknown(self) -> bool {
        matches!(
            self,
            Self::Undefined(Undefined::SignedOverflow | Undefined::OutsideDomain | Undefined::SeveralResults)
        )
    }
}

#[derive(Clone, Debug)]
pub enum Numbers {
    /// Of one of OpenCL C's types. A float is its bit pattern.
    Small(Vec<i128>),
    Large(Vec<IBig>),
}

impl Numbers {
    pub fn small(&self) -> &[i128] {
        match self {
            Self::Small(numbers) => numbers,
            Self::Large(_) => unreachable!("typing casts each argument to its operand's type"),
        }
    }

    pub fn large(&self) -> &[IBig] {
        match self {
            Self::Large(numbers) => numbers,
            Self::Small(_) => unreachable!("typing casts each argument to its operand's type"),
        }
    }

    pub fn get(&self, row: usize) -> IBig {
        match self {
            Self::Small(numbers) => numbers[row].into(),
            Self::Large(numbers) => numbers[row].clone(),
        }
    }

    /// As C converts integers.
    pub fn cast(self, ty: Type) -> Self {
        let fit = |number| if ty == Type::Unbounded { number } else { number::wrapped(number, ty.bits()) };
        match (self, ty.is_native()) {
            (Self::Small(numbers), true) => Self::Small(numbers.into_iter().map(|it| ty.number(it as u64)).collect()),
            (Self::Large(numbers), true) => Self::Small(numbers.iter().map(|it| ty.number(low_word(it))).collect()),
            (Self::Small(numbers), false) => Self::Large(numbers.into_iter().map(|it| fit(it.into())).collect()),
            (Self::Large(numbers), false) => Self::Large(numbers.into_iter().map(fit).collect()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct EvaluatedColumn {
    /// An undefined number is zero, or was worked out from such a zero.
    pub numbers: Numbers,
    pub statuses: Vec<EvalStatus>,
}

impl EvaluatedColumn {
    pub fn exact(numbers: Numbers) -> Self {
        let rows = match &numbers {
            Numbers::Small(numbers) => numbers.len(),
            Numbers::Large(numbers) => numbers.len(),
        };
        Self { numbers, statuses: vec![EvalStatus::Exact; rows] }
    }

    pub fn repeating(value: &Value, rows: usize) -> Self {
        Self::exact(match value.ty {
            ty if ty.is_native() => Numbers::Small(vec![ty.number(value.word()); rows]),
            ty if ty.is_point() => Numbers::Large(vec![value.bits().clone(); rows]),
            _ => Numbers::Large(vec![value.number(); rows]),
        })
    }

    pub fn of_column(column: &Column) -> Self {
        let ty = column.ty;
        Self::exact(match ty {
            Type::Limbs(_) => Numbers::Large(column.values().map(|value| value.number()).collect()),
            _ if ty.is_native() => Numbers::Small(column.map_words(|word| ty.number(word))),
            _ => Numbers::Large(column.patterns().collect()),
        })
    }

    pub fn to_column(&self, name: Name, ty: Type) -> Column {
        match &self.numbers {
            Numbers::Small(numbers) => Column::of_words(name, ty, numbers.iter().map(|&number| number as u64)),
            Numbers::Large(numbers) => {
                let mut column = Column::empty(name, ty);
                numbers.iter().for_each(|number| Value::of_number(ty, number.clone()).append_bytes(&mut column.bytes));
                column
            }
        }
    }

    pub fn answer(&self, row: usize, ty: Type) -> Result<Answer, Undefined> {
        match self.statuses[row] {
            EvalStatus::Undefined(why) => Err(why),
            status => {
                Ok(Answer { value: Value::new(ty, self.numbers.get(row)), wrapped: status == EvalStatus::Wrapped })
            }
        }
    }

    /// C's `?:`, in which only the side that is chosen has to be defined.
    pub(crate) fn choosing([condition, then, otherwise]: [Self; 3]) -> Self {
        let sides =
            Vec::from_iter((0..condition.statuses.len()).map(|row| match condition.numbers.get(row).is_zero() {
                true => (&otherwise, row),
                false => (&then, row),
            }));
        let numbers = match then.numbers {
            Numbers::Small(_) => Numbers::Small(sides.iter().map(|&(side, row)| side.numbers.small()[row]).collect()),
            Numbers::Large(_) => Numbers::Large(sides.iter().map(|&(side, row)| side.numbers.get(row)).collect()),
        };
        let status = |&(side, row): &(&Self, usize)| match condition.statuses[row] {
            undefined @ EvalStatus::Undefined(_) => undefined,
            _ => side.statuses[row],
        };
        Self { numbers, statuses: sides.iter().map(status).collect() }
    }

    pub(super) fn inherit_statuses(&mut self, argument: &Self) {
        for (own, &earlier) in self.statuses.iter_mut().zip(&argument.statuses) {
            if earlier != EvalStatus::Exact && (own.is_defined() || !earlier.is_defined()) {
                *own = earlier;
            }
        }
    }
}
