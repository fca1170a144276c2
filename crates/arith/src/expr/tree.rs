//! A tree of typed operations, and its evaluator, which works on a whole column of operands at each step.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use crate::ops::{self, Answer, EvalStatus, EvaluatedColumn, Family, Operation, Undefined};
use crate::{Batch, Name, Tuple, Type, Value};

#[derive(Clone, Debug)]
pub struct Node {
    pub term: Term,
    pub ty: Type,
    /// Its bytes in the expression's text.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Term {
    Constant(Value),
    Operand(Name),
    /// To the node's own type, as C converts integers.
    Cast(Box<Node>),
    /// Each argument has its operand's type.
    Apply(Operation, Vec<Node>),
    /// `condition ? then : otherwise`, whose sides have the node's own type.
    Choice(Box<[Node; 3]>),
    /// One result of a function that has no formula, with its operands. Until the function is given, the result is zero.
    Call(Option<Arc<dyn Callable>>, Name, Vec<Node>),
}

/// A function that stands in the place of a formula. The user's reference under `--against` is one.
pub trait Callable: Debug + Send + Sync {
    /// One of its results for each row. The status `Wrapped` says that it set `carry`.
    fn evaluate(&self, operands: &Batch, result: Name) -> EvaluatedColumn;
}

/// One operation of a formula, just worked out.
pub struct Step<'a> {
    pub operation: Operation,
    pub span: &'a Range<usize>,
    pub arguments: &'a [EvaluatedColumn],
    /// An observer may change these, and later steps then get the changed values.
    pub results: &'a mut EvaluatedColumn,
}

impl Node {
    pub fn constant(value: Value, span: Range<usize>) -> Self {
        Self { ty: value.ty, term: Term::Constant(value), span }
    }

    pub(crate) fn applying(operation: Operation, arguments: Vec<Self>, span: Range<usize>) -> Self {
        let cast = |(argument, &name): (Self, _)| argument.cast(operation.operand_type(name));
        let arguments = arguments.into_iter().zip(operation.operands).map(cast).collect();
        Self { term: Term::Apply(operation, arguments), ty: operation.result_type(), span }
    }

    /// Both sides have the same type.
    pub(super) fn choosing(condition: Self, then: Self, otherwise: Self, span: Range<usize>) -> Self {
        Self { ty: then.ty, term: Term::Choice([condition, then, otherwise].into()), span }
    }

    pub fn cast(self, ty: Type) -> Self {
        let span = self.span.clone();
        match self.ty {
            own if own == ty => self,
            own if own.is_float() || ty.is_float() => Self::applying(ops::conversion(own, ty), vec![self], span),
            _ => Self { span, term: Term::Cast(self.into()), ty },
        }
    }

    /// What is inside any casts.
    pub fn uncast(&self) -> &Self {
        match &self.term {
            Term::Cast(inner) => inner.uncast(),
            _ => self,
        }
    }

    pub fn operation(&self) -> Option<Operation> {
        if let Term::Apply(operation, _) = self.term { Some(operation) } else { None }
    }

    /// The base, if the node is a square that is written as `sqr(x)` or as `x^2`.
    pub(crate) fn squared(&self) -> Option<&Self> {
        let Term::Apply(operation, nodes) = &self.term else { return None };
        let is_square = match operation.family {
            Family::Square => true,
            Family::Power => nodes[1].constant_value()?.number() == 2.into(),
            _ => false,
        };
        is_square.then(|| &nodes[0])
    }

    /// If the node is the code of a narrow float, as `to_bf16(x)` is, that float itself.
    pub(crate) fn as_float(&self) -> Option<Self> {
        let Term::Apply(operation, nodes) = &self.term else { return None };
        let encoding = operation.function()?.encoding().filter(|_| !self.ty.is_float())?;
        Some(Self::applying(ops::encoding(operation.ty, encoding), nodes.clone(), self.span.clone()))
    }

    fn children(&self) -> &[Self] {
        match &self.term {
            Term::Constant(_) | Term::Operand(_) => &[],
            Term::Cast(inner) => std::slice::from_ref(inner),
            Term::Apply(_, arguments) | Term::Call(.., arguments) => arguments,
            Term::Choice(parts) => &parts[..],
        }
    }

    /// This node and all below it, outermost first.
    pub fn descendants(&self) -> Vec<&Self> {
        let mut nodes = vec![self];
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            nodes.extend(node.children());
            next += 1;
        }
        nodes
    }

    /// Whether the operand occurs in this tree.
    pub fn reads(&self, name: Name) -> bool {
        self.descendants().iter().any(|node| matches!(node.term, Term::Operand(it) if it == name))
    }

    pub(super) fn has_operands(&self) -> bool {
        self.descendants().iter().any(|it| matches!(it.term, Term::Operand(_)))
    }

    /// `None` if the node reads an operand, or is undefined.
    pub fn constant_value(&self) -> Option<Value> {
        Some((!self.has_operands()).then(|| self.answer(&Tuple::new(), false))?.ok()?.value)
    }

    /// Whether it is a modular operation whose modulus is an operand.
    pub(super) fn is_residue_of_operand(&self) -> bool {
        let Term::Apply(operation, arguments) = &self.term else {
            return false;
        };
        operation.is_modular() && arguments.last().is_some_and(|it| matches!(it.uncast().term, Term::Operand(_)))
    }

    /// A copy in which each outermost node for which `replace` has an answer is that answer, at the same type.
    pub(crate) fn rewritten(&self, replace: &impl Fn(&Self) -> Option<Self>) -> Self {
        if let Some(replacement) = replace(self) {
            return replacement.cast(self.ty);
        }
        let term = match &self.term {
            Term::Constant(_) | Term::Operand(_) | Term::Call(..) => return self.clone(),
            Term::Cast(inner) => Term::Cast(inner.rewritten(replace).into()),
            Term::Apply(operation, nodes) => {
                Term::Apply(*operation, nodes.iter().map(|it| it.rewritten(replace)).collect())
            }
            Term::Choice(parts) => Term::Choice(parts.each_ref().map(|part| part.rewritten(replace)).into()),
        };
        Self { term, ty: self.ty, span: self.span.clone() }
    }

    /// A batch without columns counts as one row.
    pub fn evaluate(&self, operands: &Batch, in_vector: bool) -> EvaluatedColumn {
        self.evaluate_by_steps(operands, in_vector, &mut |_| {})
    }

    /// Shows each step to `observe`, innermost first.
    pub fn evaluate_by_steps(
        &self,
        operands: &Batch,
        in_vector: bool,
        observe: &mut dyn FnMut(Step),
    ) -> EvaluatedColumn {
        match &self.term {
            Term::Constant(value) => {
                EvaluatedColumn::repeating(value, operands.columns.first().map_or(1, |it| it.rows()))
            }
            Term::Operand(name) => EvaluatedColumn::of_column(&operands[*name]),
            Term::Call(Some(function), result, _) => function.evaluate(operands, *result),
            Term::Call(None, ..) => EvaluatedColumn::repeating(&Value::new(self.ty, 0), operands.rows()),
            Term::Cast(inner) => {
                let EvaluatedColumn { numbers, mut statuses } = inner.evaluate_by_steps(operands, in_vector, observe);
                let exact = (inner.ty == Type::Unbounded).then(|| numbers.clone());
                let numbers = numbers.cast(self.ty);
                // Leaving the unbounded integers is where an exact formula wraps.
                if let Some(exact) = exact {
                    let wrapped =
                        statuses.iter_mut().enumerate().filter(|(row, _)| numbers.get(*row) != exact.get(*row));
                    wrapped.for_each(|(_, status)| *status = EvalStatus::Wrapped.max(*status));
                }
                EvaluatedColumn { numbers, statuses }
            }
            Term::Apply(operation, nodes) => {
                let arguments =
                    Vec::from_iter(nodes.iter().map(|it| it.evaluate_by_steps(operands, in_vector, observe)));
                let mut results = operation.apply(&arguments, in_vector);
                observe(Step { operation: *operation, span: &self.span, arguments: &arguments, results: &mut results });
                results
            }
            Term::Choice(parts) => EvaluatedColumn::choosing(
                parts.each_ref().map(|part| part.evaluate_by_steps(operands, in_vector, observe)),
            ),
        }
    }

    pub fn answer(&self, operands: &Tuple, in_vector: bool) -> Result<Answer, Undefined> {
        self.evaluate(&Batch::of([operands]), in_vector).answer(0, self.ty)
    }
}
