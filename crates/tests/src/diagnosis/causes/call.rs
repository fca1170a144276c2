//! What a cause may look at: one call's operands, its outermost operation, and its wrong result.

use clarith_arith::curves::SpecialCase;
use clarith_arith::expr::Term;
use clarith_arith::number;
use clarith_arith::ops::{Family, Operation};
use clarith_arith::{IBig, Name, Oracle, Tuple, Type, Value};

use crate::sweep::Mismatch;

/// The last operation of a formula on integers, with the values of its arguments.
pub(super) struct Outermost {
    pub operation: Operation,
    pub arguments: Vec<Value>,
}

impl Outermost {
    /// An argument as the operation reads it: signed division of big integers is in two's complement.
    pub fn number(&self, at: usize) -> IBig {
        match self.operation.family {
            Family::Quotient { twos_complement: true } | Family::Remainder { twos_complement: true } => {
                number::signed(self.arguments[at].number(), self.operation.ty.bits())
            }
            _ => self.arguments[at].number(),
        }
    }

    /// `None` unless the operation divides, and by something other than zero.
    pub fn divisor(&self) -> Option<IBig> {
        let divides = matches!(self.operation.family, Family::Quotient { .. } | Family::Remainder { .. });
        divides.then(|| self.number(1)).filter(|divisor| !divisor.is_zero())
    }

    pub fn is_quotient(&self) -> bool {
        matches!(self.operation.family, Family::Quotient { .. })
    }

    pub fn result(&self, number: IBig) -> Value {
        Value::new(self.operation.result_type(), number)
    }
}

/// One call, whether its result was right or wrong.
pub struct CallContext<'a> {
    pub(super) oracle: &'a Oracle,
    pub(super) operands: &'a Tuple,
    /// Which of the call's results is in question.
    pub(super) result: Name,
    pub(super) outermost: Option<Outermost>,
    pub(super) special_case: SpecialCase,
}

impl<'a> CallContext<'a> {
    pub fn new(oracle: &'a Oracle, operands: &'a Tuple, result: Name) -> Self {
        let Oracle { spec, in_vector, .. } = oracle;
        let outermost = match &spec.postcondition(result).reference.term {
            Term::Apply(operation, nodes) if spec.contract.points.is_none() && !spec.has_floats() => {
                let arguments = nodes.iter().map(|node| node.answer(operands, *in_vector).map(|it| it.value));
                arguments.collect::<Result<_, _>>().ok().map(|arguments| Outermost { operation: *operation, arguments })
            }
            _ => None,
        };
        let special_case = spec.contract.points.as_ref().map_or(SpecialCase::Ordinary, |it| it.special_case(operands));
        Self { oracle, operands, result, outermost, special_case }
    }

    /// Whether `actual` would pass where `expected` is the right result.
    pub(super) fn accepts(&self, expected: &Value, actual: &Value) -> bool {
        let Self { oracle, result, operands, .. } = *self;
        oracle.canonical_expected(result, operands, expected) == oracle.canonical(result, operands, actual)
    }

    /// What results are reduced by, if anything.
    pub(super) fn modulus(&self) -> Option<IBig> {
        let spec = &self.oracle.spec;
        let modular = self.outermost.as_ref().filter(|it| it.operation.operands.last() == Some(&Name::M));
        let is_reduced = !spec.flags().is_empty() || spec.contract.unreduced;
        let modulus = modular.and_then(|it| it.arguments.last()).map(Value::number);
        modulus.or(spec.contract.modulus.clone().filter(|_| is_reduced)).filter(|modulus| *modulus > IBig::ZERO)
    }
}

/// What is wrong with a call. Only the first that holds counts, since it may well have brought about the rest.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symptom {
    GuardViolation,
    /// The result changes with what its variable held before the call.
    DependsOnInitialValue,
    /// The value is right.
    WrongCarry,
    WrongValue,
}

pub struct FailedCall<'a> {
    pub context: CallContext<'a>,
    pub mismatch: &'a Mismatch,
    pub(super) symptom: Symptom,
    /// The two results as plain numbers, even where the function holds them in limbs of its own or as codes.
    pub(super) expected: Value,
    pub(super) actual: Value,
}

impl<'a> FailedCall<'a> {
    pub fn new(oracle: &'a Oracle, mismatch: &'a Mismatch) -> Self {
        let Mismatch { operands, expected, actual, .. } = mismatch;
        let context = CallContext::new(oracle, operands, expected.name);
        let symptom = if actual.guard_violation.is_some() {
            Symptom::GuardViolation
        } else if actual.start.is_some() {
            Symptom::DependsOnInitialValue
        } else if expected.carry.is_some() && context.accepts(&expected.value, &actual.value) {
            Symptom::WrongCarry
        } else {
            Symptom::WrongValue
        };
        let plain = |value: &Value| match value.ty {
            // The top limb may hold a whole word more than its share.
            Type::Limbs(layout) => value.cast(Type::Big((layout.span() + 64).next_multiple_of(32) as u16)),
            _ => oracle.spec.postcondition(expected.name).decoded(value),
        };
        Self { context, mismatch, symptom, expected: plain(&expected.value), actual: plain(&actual.value) }
    }
}
