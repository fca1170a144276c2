//! Programs as typed trees. Every conversion is a node, C's promotions included.

use std::fmt;

use super::numbers;
use crate::Type;
use crate::ops::Operation;

/// The type of a scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub ty: Type,
    pub width: usize,
}

impl Sort {
    pub const UINT: Self = Self::scalar(Type::Uint);

    pub const fn scalar(ty: Type) -> Self {
        Self { ty, width: 1 }
    }

    pub fn is_vector(self) -> bool {
        self.width > 1
    }

    pub fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() { write!(formatter, "{}{}", self.ty, self.width) } else { self.ty.fmt(formatter) }
    }
}

/// A work-item function, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case", prefix = "get_")]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    LocalSize,
}

/// Where a structure has one of its fields changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Handing {
    InPlace,
    /// In a function that has only a copy, so the change is lost.
    ByValue,
    ByPointer,
    /// In a function that returns its copy.
    Returned,
}

/// What a node does. The brackets list its parts.
#[derive(Clone, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Input(usize),
    /// The same in every lane.
    Literal(i128),
    /// As a `uint`.
    WorkItem(Query),
    /// The value that the loop around it has come to.
    Carried,
    /// That loop's counter, a `uint`.
    Turn,
    /// `[value]`
    Cast,
    /// `[arguments…]`
    Apply(Operation),
    /// `[condition, then, otherwise]`, written with `?:`.
    Choice,
    /// The same, written with `if`.
    Branch,
    /// `[scalars…]`: one for each lane, or one for all.
    Vector,
    /// `[vector]`
    Swizzle(Vec<usize>),
    /// `[turns, start, step]`. A step holds no other loop.
    Loop,
    /// `[index written, value written, index read, elements…]`
    Array,
    /// `[value written, fields…]`
    Struct {
        handing: Handing,
        written: usize,
        read: usize,
    },
    /// `[body]`, worked out in a function of its own.
    Function {
        may_inline: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub sort: Sort,
    pub form: Form,
    pub parts: Vec<Expr>,
}

impl Expr {
    pub fn leaf(sort: Sort, form: Form) -> Self {
        Self { sort, form, parts: Vec::new() }
    }

    /// `number` is wrapped to the type.
    pub fn literal(sort: Sort, number: i128) -> Self {
        Self::leaf(sort, Form::Literal(sort.ty.number(number as u64)))
    }

    /// The arguments have one width, and are cast as the operation needs.
    pub fn apply(operation: Operation, arguments: Vec<Self>) -> Self {
        let sort = arguments[0].sort;
        let promoted = operation.at(Type::Int).filter(|_| operation.is_promoted() && !sort.is_vector());
        let cast = |(argument, &name): (Self, _)| {
            argument.cast(operation.operand_type(name)).cast(promoted.unwrap_or(operation).operand_type(name))
        };
        let parts = arguments.into_iter().zip(operation.operands).map(cast).collect();
        let operation = promoted.unwrap_or(operation);
        let ty = if operation.yields_truth() && !sort.is_vector() { Type::Int } else { operation.result_type() };
        Self { sort: sort.of(ty), form: Form::Apply(operation), parts }
    }

    /// Leaves out the casts that change nothing.
    pub fn cast(mut self, ty: Type) -> Self {
        let sort = self.sort.of(ty);
        match self.form {
            _ if self.sort == sort => self,
            Form::Literal(number) => Self::literal(sort, number),
            Form::Cast if ty.bits() <= self.sort.ty.bits() || holds(self.sort.ty, self.parts[0].sort.ty) => {
                self.parts.remove(0).cast(ty)
            }
            _ => Self { sort, form: Form::Cast, parts: vec![self] },
        }
    }

    /// Of scalars of one type: one for each lane, or one for all.
    pub fn vector(width: usize, mut scalars: Vec<Self>) -> Self {
        let sort = Sort { width, ..scalars[0].sort };
        match &scalars[..] {
            _ if width == 1 => scalars.remove(0),
            [Self { form: Form::Literal(number), .. }] => Self::literal(sort, *number),
            _ => Self { sort, form: Form::Vector, parts: scalars },
        }
    }

    /// A scalar counts as having every lane.
    pub fn swizzle(self, lanes: Vec<usize>) -> Self {
        let sort = Sort { width: lanes.len(), ..self.sort };
        match self.form {
            Form::Literal(number) => Self::literal(sort, number),
            _ if !self.sort.is_vector() => Self::vector(sort.width, vec![self]),
            _ if lanes.iter().copied().eq(0..self.sort.width) => self,
            _ => Self { sort, form: Form::Swizzle(lanes), parts: vec![self] },
        }
    }

    /// Made to stand where `sort` is wanted.
    pub fn fitted(self, sort: Sort) -> Self {
        let lanes = (0..sort.width).map(|lane| lane % self.sort.width).collect();
        self.swizzle(lanes).cast(sort.ty)
    }

    /// This node and all below it, each before its parts.
    pub fn nodes(&self) -> Vec<&Self> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(node.parts.iter().rev());
        }
        nodes
    }

    /// What is inside any casts.
    pub fn uncast(&self) -> &Self {
        if self.form == Form::Cast { self.parts[0].uncast() } else { self }
    }

    /// The variables that it needs from outside itself, each once.
    pub fn variables(&self) -> Vec<&Self> {
        let mut variables = Vec::new();
        if matches!(self.form, Form::Input(_) | Form::Carried | Form::Turn) {
            variables.push(self);
        }
        for (at, part) in self.parts.iter().enumerate() {
            let is_step = self.form == Form::Loop && at == 2;
            for variable in part.variables() {
                if (!is_step || matches!(variable.form, Form::Input(_))) && !variables.contains(&variable) {
                    variables.push(variable);
                }
            }
        }
        variables
    }

    /// Whether it has a meaning outside a loop.
    pub fn is_closed(&self) -> bool {
        self.variables().iter().all(|variable| matches!(variable.form, Form::Input(_)))
    }

    /// A copy in which each outermost node for which `replace` has an answer is that answer.
    pub fn rewritten(&self, replace: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(replacement) = replace(self) {
            return replacement.fitted(self.sort);
        }
        let mut parts = Vec::from_iter(self.parts.iter().map(|part| part.rewritten(replace)));
        match &self.form {
            Form::Cast => parts.remove(0).cast(self.sort.ty),
            Form::Vector => Self::vector(self.sort.width, parts),
            Form::Swizzle(lanes) => parts.remove(0).swizzle(lanes.clone()),
            form => Self { sort: self.sort, form: form.clone(), parts },
        }
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        self.nodes().into_iter().filter_map(|node| match node.form {
            Form::Apply(operation) => Some(operation),
            _ => None,
        })
    }
}

/// Whether `outer` has every value of `inner`.
fn holds(outer: Type, inner: Type) -> bool {
    outer.least() <= inner.least() && inner.greatest() <= outer.greatest()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// In the order of their first use.
    pub inputs: Vec<Sort>,
    pub root: Expr,
}

impl Program {
    /// Numbers the inputs afresh, and also returns the number that each had.
    pub fn new(root: &Expr) -> (Self, Vec<usize>) {
        let (mut inputs, mut former) = (Vec::new(), Vec::new());
        let root = root.rewritten(&mut |node| {
            let Form::Input(number) = node.form else {
                return None;
            };
            let position = former.iter().position(|&known| known == number).unwrap_or_else(|| {
                former.push(number);
                inputs.push(node.sort);
                former.len() - 1
            });
            Some(Expr::leaf(node.sort, Form::Input(position)))
        });
        (Self { inputs, root }, former)
    }

    /// `a`, `b` and so on.
    pub fn input_name(number: usize) -> String {
        char::from(b'a' + number as u8).into()
    }

    /// Whether its result depends on which work-item runs it.
    pub fn asks_work_item(&self) -> bool {
        self.root.nodes().iter().any(|node| matches!(node.form, Form::WorkItem(_)))
    }

    /// The same for all programs that differ only in their larger literals.
    pub fn canonical(&self) -> Self {
        let root = self.root.rewritten(&mut |node| match node.form {
            Form::Literal(number) => Some(Expr::literal(node.sort, numbers::canonical(number))),
            _ => None,
        });
        Self { inputs: self.inputs.clone(), root }
    }
}
