//! A random program as a typed tree. Every conversion is a node, C's promotions included, so that
//! evaluating or printing a tree needs no rules for implicit conversions.

use std::fmt;

use super::numbers;
use crate::Type;
use crate::ops::{Notation, Operation};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case", prefix = "get_")]
pub enum WorkItemFunction {
    GlobalId,
    LocalId,
    GroupId,
    LocalSize,
}

/// What the 32 threads of a warp do together, each with a `uint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpFunction {
    /// Each takes the value of the thread whose number differs from its own in these bits.
    ShuffleXor(usize),
    /// Each takes the value of the thread that is so far above it, or keeps its own if there is none.
    ShuffleDown(usize),
    /// All take the value of this thread.
    Broadcast(usize),
    /// A bit for each thread whose value is not zero.
    Ballot,
    Any,
    All,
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

/// What a node does. The brackets list its children.
#[derive(Clone, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ExprKind {
    Input(usize),
    /// The same in every lane.
    Literal(i128),
    /// As a `uint`.
    WorkItem(WorkItemFunction),
    /// The value that the enclosing loop has computed so far.
    #[strum(serialize = "carried")]
    Accumulator,
    /// A `uint`.
    #[strum(serialize = "turn")]
    LoopCounter,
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
    /// `[iterations, start, body]`. A body holds no other loop.
    Loop,
    /// `[index written, value written, index read, elements…]`
    Array,
    /// `[value written, fields…]`
    Struct {
        passing: StructPassing,
        written: usize,
        read: usize,
    },
    /// `[body]`, computed in a function of its own.
    Function {
        may_inline: bool,
    },
    /// `[value]`. It is defined only where the whole warp is sure to come.
    Warp(WarpFunction),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub value_type: ValueType,
    pub kind: ExprKind,
    pub children: Vec<Expr>,
}

impl Expr {
    pub fn leaf(value_type: ValueType, kind: ExprKind) -> Self {
        Self { value_type, kind, children: Vec::new() }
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
        let children = arguments.into_iter().zip(operation.operands).map(cast).collect();
        let operation = promoted.unwrap_or(operation);
        let ty = if operation.yields_truth() && !value_type.is_vector() { Type::Int } else { operation.result_type() };
        Self { value_type: value_type.of(ty), kind: ExprKind::Apply(operation), children }
    }

    /// Leaves out the casts that change nothing.
    pub fn cast(mut self, ty: Type) -> Self {
        let value_type = self.value_type.of(ty);
        match self.kind {
            _ if self.value_type == value_type => self,
            ExprKind::Literal(number) => Self::literal(value_type, number),
            ExprKind::Cast
                if ty.bits() <= self.value_type.ty.bits()
                    || has_every_value(self.value_type.ty, self.children[0].value_type.ty) =>
            {
                self.children.remove(0).cast(ty)
            }
            _ => Self { value_type, kind: ExprKind::Cast, children: vec![self] },
        }
    }

    /// The scalars have one type: one for each lane, or one for all.
    pub fn vector(width: usize, mut scalars: Vec<Self>) -> Self {
        let value_type = ValueType { width, ..scalars[0].value_type };
        match &scalars[..] {
            _ if width == 1 => scalars.remove(0),
            [Self { kind: ExprKind::Literal(number), .. }] => Self::literal(value_type, *number),
            _ => Self { value_type, kind: ExprKind::Vector, children: scalars },
        }
    }

    /// A scalar counts as having every lane.
    pub(super) fn swizzle(self, lanes: Vec<usize>) -> Self {
        let value_type = ValueType { width: lanes.len(), ..self.value_type };
        match self.kind {
            ExprKind::Literal(number) => Self::literal(value_type, number),
            _ if !self.value_type.is_vector() => Self::vector(value_type.width, vec![self]),
            _ if lanes.iter().copied().eq(0..self.value_type.width) => self,
            _ => Self { value_type, kind: ExprKind::Swizzle(lanes), children: vec![self] },
        }
    }

    /// Adds the swizzle and the cast that make it a `value_type`.
    pub(super) fn converted_to(self, value_type: ValueType) -> Self {
        let lanes = (0..value_type.width).map(|lane| lane % self.value_type.width).collect();
        self.swizzle(lanes).cast(value_type.ty)
    }

    /// This node and all below it, each before its children.
    pub fn nodes(&self) -> Vec<&Self> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(node.children.iter().rev());
        }
        nodes
    }

    /// What is inside any casts.
    pub fn without_casts(&self) -> &Self {
        if self.kind == ExprKind::Cast { self.children[0].without_casts() } else { self }
    }

    /// The variables that it needs from outside itself, each once.
    pub fn variables(&self) -> Vec<&Self> {
        let mut variables = Vec::new();
        if matches!(self.kind, ExprKind::Input(_) | ExprKind::Accumulator | ExprKind::LoopCounter) {
            variables.push(self);
        }
        for (at, child) in self.children.iter().enumerate() {
            let is_loop_body = self.kind == ExprKind::Loop && at == 2;
            for variable in child.variables() {
                if (!is_loop_body || matches!(variable.kind, ExprKind::Input(_))) && !variables.contains(&variable) {
                    variables.push(variable);
                }
            }
        }
        variables
    }

    /// Whether every work-item that computes this node also computes its child at `position`.
    pub(super) fn always_computes(&self, position: usize) -> bool {
        match self.kind {
            ExprKind::Choice | ExprKind::Branch => position == 0,
            ExprKind::Apply(operation) if matches!(operation.notation, Notation::Infix("&&" | "||")) => position == 0,
            // The count of turns is written in the loop's condition, and so is computed at each turn.
            ExprKind::Loop => position == 1,
            _ => true,
        }
    }

    /// Whether it needs no variable of an enclosing loop.
    pub(super) fn is_closed(&self) -> bool {
        self.variables().iter().all(|variable| matches!(variable.kind, ExprKind::Input(_)))
    }

    /// A copy in which a node is replaced wherever `replace` returns one. A replacement is not searched again.
    pub fn rewritten(&self, replace: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(replacement) = replace(self) {
            return replacement.converted_to(self.value_type);
        }
        let mut children = Vec::from_iter(self.children.iter().map(|child| child.rewritten(replace)));
        match &self.kind {
            ExprKind::Cast => children.remove(0).cast(self.value_type.ty),
            ExprKind::Vector => Self::vector(self.value_type.width, children),
            ExprKind::Swizzle(lanes) => children.remove(0).swizzle(lanes.clone()),
            kind => Self { value_type: self.value_type, kind: kind.clone(), children },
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
fn has_every_value(outer: Type, inner: Type) -> bool {
    outer.least() <= inner.least() && inner.greatest() <= outer.greatest()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// In the order of their first use.
    pub inputs: Vec<ValueType>,
    pub root: Expr,
}

impl Program {
    /// Renumbers the inputs in the order of their first use, and also returns the old number of each.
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
    pub fn uses_work_item_functions(&self) -> bool {
        self.root.nodes().iter().any(|node| matches!(node.kind, ExprKind::WorkItem(_) | ExprKind::Warp(_)))
    }

    /// Programs that differ only in their larger literals have the same canonical form.
    pub fn canonical(&self) -> Self {
        let root = self.root.rewritten(&mut |node| match node.kind {
            ExprKind::Literal(number) => Some(Expr::literal(node.value_type, numbers::canonical(number))),
            _ => None,
        });
        Self { inputs: self.inputs.clone(), root }
    }
}
