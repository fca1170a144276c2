//! Programs as typed trees. Every conversion is a node, C's promotions included.

use std::fmt;

use super::numbers;
use crate::Type;
use crate::ops::Operation;

/// The type of a scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueType {
    pub ty: Type,
    pub width: usize,
}

impl ValueType {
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

impl fmt::Display for ValueType {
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
pub enum StructPassing {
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
pub enum ExprKind {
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
        handing: StructPassing,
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
    pub value_type: ValueType,
    pub kind: ExprKind,
    pub parts: Vec<Expr>,
}

impl Expr {
    pub fn leaf(value_type: ValueType, kind: ExprKind) -> Self {
        Self { value_type, kind, parts: Vec::new() }
    }

    /// `number` is wrapped to the type.
    pub fn literal(value_type: ValueType, number: i128) -> Self {
        Self::leaf(value_type, ExprKind::Literal(value_type.ty.number(number as u64)))
    }

    /// The arguments have one width, and are cast as the operation needs.
    pub fn apply(operation: Operation, arguments: Vec<Self>) -> Self {
        let value_type = arguments[0].value_type;
        let promoted = operation.at(Type::Int).filter(|_| operation.is_promoted() && !value_type.is_vector());
        let cast = |(argument, &name): (Self, _)| {
            argument.cast(operation.operand_type(name)).cast(promoted.unwrap_or(operation).operand_type(name))
        };
        let parts = arguments.into_iter().zip(operation.operands).map(cast).collect();
        let operation = promoted.unwrap_or(operation);
        let ty = if operation.yields_truth() && !value_type.is_vector() { Type::Int } else { operation.result_type() };
        Self { value_type: value_type.of(ty), kind: ExprKind::Apply(operation), parts }
    }

    /// Leaves out the casts that change nothing.
    pub fn cast(mut self, ty: Type) -> Self {
        let value_type = self.value_type.of(ty);
        match self.kind {
            _ if self.value_type == value_type => self,
            ExprKind::Literal(number) => Self::literal(value_type, number),
            ExprKind::Cast
                if ty.bits() <= self.value_type.ty.bits() || holds(self.value_type.ty, self.parts[0].value_type.ty) =>
            {
                self.parts.remove(0).cast(ty)
            }
            _ => Self { value_type, kind: ExprKind::Cast, parts: vec![self] },
        }
    }

    /// Of scalars of one type: one for each lane, or one for all.
    pub fn vector(width: usize, mut scalars: Vec<Self>) -> Self {
        let value_type = ValueType { width, ..scalars[0].value_type };
        match &scalars[..] {
            _ if width == 1 => scalars.remove(0),
            [Self { kind: ExprKind::Literal(number), .. }] => Self::literal(value_type, *number),
            _ => Self { value_type, kind: ExprKind::Vector, parts: scalars },
        }
    }

    /// A scalar counts as having every lane.
    pub fn swizzle(self, lanes: Vec<usize>) -> Self {
        let value_type = ValueType { width: lanes.len(), ..self.value_type };
        match self.kind {
            ExprKind::Literal(number) => Self::literal(value_type, number),
            _ if !self.value_type.is_vector() => Self::vector(value_type.width, vec![self]),
            _ if lanes.iter().copied().eq(0..self.value_type.width) => self,
            _ => Self { value_type, kind: ExprKind::Swizzle(lanes), parts: vec![self] },
        }
    }

    /// Made to stand where `value_type` is wanted.
    pub fn fitted(self, value_type: ValueType) -> Self {
        let lanes = (0..value_type.width).map(|lane| lane % self.value_type.width).collect();
        self.swizzle(lanes).cast(value_type.ty)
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
        if self.kind == ExprKind::Cast { self.parts[0].uncast() } else { self }
    }

    /// The variables that it needs from outside itself, each once.
    pub fn variables(&self) -> Vec<&Self> {
        let mut variables = Vec::new();
        if matches!(self.kind, ExprKind::Input(_) | ExprKind::Carried | ExprKind::Turn) {
            variables.push(self);
        }
        for (at, part) in self.parts.iter().enumerate() {
            let is_step = self.kind == ExprKind::Loop && at == 2;
            for variable in part.variables() {
                if (!is_step || matches!(variable.kind, ExprKind::Input(_))) && !variables.contains(&variable) {
                    variables.push(variable);
                }
            }
        }
        variables
    }

    /// Whether it has a meaning outside a loop.
    pub fn is_closed(&self) -> bool {
        self.variables().iter().all(|variable| matches!(variable.kind, ExprKind::Input(_)))
    }

    /// A copy in which each outermost node for which `replace` has an answer is that answer.
    pub fn rewritten(&self, replace: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(replacement) = replace(self) {
            return replacement.fitted(self.value_type);
        }
        let mut parts = Vec::from_iter(self.parts.iter().map(|part| part.rewritten(replace)));
        match &self.kind {
            ExprKind::Cast => parts.remove(0).cast(self.value_type.ty),
            ExprKind::Vector => Self::vector(self.value_type.width, parts),
            ExprKind::Swizzle(lanes) => parts.remove(0).swizzle(lanes.clone()),
            kind => Self { value_type: self.value_type, kind: kind.clone(), parts },
        }
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        self.nodes().into_iter().filter_map(|node| match node.kind {
            ExprKind::Apply(operation) => Some(operation),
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
    pub inputs: Vec<ValueType>,
    pub root: Expr,
}

impl Program {
    /// Numbers the inputs afresh, and also returns the number that each had.
    pub fn new(root: &Expr) -> (Self, Vec<usize>) {
        let (mut inputs, mut former) = (Vec::new(), Vec::new());
        let root = root.rewritten(&mut |node| {
            let ExprKind::Input(number) = node.kind else {
                return None;
            };
            let position = former.iter().position(|&known| known == number).unwrap_or_else(|| {
                former.push(number);
                inputs.push(node.value_type);
                former.len() - 1
            });
            Some(Expr::leaf(node.value_type, ExprKind::Input(position)))
        });
        (Self { inputs, root }, former)
    }

    /// `a`, `b` and so on, and past `z` a numbered name.
    pub fn input_name(number: usize) -> String {
        ('a'..='z').nth(number).map_or_else(|| format!("in{number}"), String::from)
    }

    /// Whether its result depends on which work-item runs it.
    pub fn asks_work_item(&self) -> bool {
        self.root.nodes().iter().any(|node| matches!(node.kind, ExprKind::WorkItem(_)))
    }

    /// The same for all programs that differ only in their larger literals.
    pub fn canonical(&self) -> Self {
        let root = self.root.rewritten(&mut |node| match node.kind {
            ExprKind::Literal(number) => Some(Expr::literal(node.value_type, numbers::canonical(number))),
            _ => None,
        });
        Self { inputs: self.inputs.clone(), root }
    }
}
