//! Growing a random program from a mix.

use strum::VariantArray;

use super::evaluate::MAX_TURNS;
use super::feature_set::{Feature, FeatureSet};
use super::{
    Expr, ExprKind, FuzzCase, Program, Query, StructPassing, SupportedFeatures, Suppression, ValueType, WorkSize,
    numbers,
};
use crate::operands::Random;
use crate::ops::{Operation, Strategy};
use crate::{Name, Type};

const DEPTHS: [usize; 8] = [2, 2, 2, 3, 3, 3, 3, 4];
const MAX_INPUTS: usize = 4;
const MAX_NODES: usize = 64;

/// Compilers take a vector apart, so each lane costs as a node does.
const MAX_LANES: usize = 128;

/// After so many programs in a row that suppressions rule out, they are set aside. A driver may be wrong on everything.
const PATIENCE: usize = 50;

/// How many programs in a row have one mix.
const BATCH: usize = 20;

impl SupportedFeatures {
    /// Programs for one kernel, which show none of the faults that `suppressions` tell of.
    pub fn fuzz_cases(&self, count: usize, suppressions: &[Suppression], random: &mut Random) -> Vec<FuzzCase> {
        let (size, mut fuzz_cases) = (self.draw_size(random), Vec::new());
        while fuzz_cases.len() < count {
            let (feature_set, batch) = (FeatureSet::draw(self, random), BATCH.min(count - fuzz_cases.len()));
            fuzz_cases.extend((0..batch).map(|_| feature_set.fuzz_case(size, suppressions, random)));
        }
        fuzz_cases
    }
}

impl FeatureSet<'_> {
    fn fuzz_case(&self, size: WorkSize, suppressions: &[Suppression], random: &mut Random) -> FuzzCase {
        let attempt = |attempt| {
            let suppressions = if attempt < PATIENCE { suppressions } else { &[] };
            let program = Generator::new(self, random).program();
            let nodes = program.root.nodes();
            let is_fit = (2..=MAX_NODES).contains(&nodes.len())
                && nodes.iter().map(|node| node.value_type.width).sum::<usize>() <= MAX_LANES
                && !suppressions.iter().any(|suppression| suppression.is_among(&nodes));
            is_fit.then(|| FuzzCase::choose(program, size, None, suppressions, random))?
        };
        (0..).find_map(attempt).expect("an endless search")
    }
}

pub(super) struct Generator<'a> {
    pub feature_set: &'a FeatureSet<'a>,
    pub random: &'a mut Random,
    inputs: Vec<Expr>,
    /// Nodes that may be used again.
    earlier: Vec<Expr>,
    /// Inside a loop, the sort of what it carries.
    carried: Option<ValueType>,
}

impl<'a> Generator<'a> {
    fn new(feature_set: &'a FeatureSet<'a>, random: &'a mut Random) -> Self {
        Self { feature_set, random, inputs: Vec::new(), earlier: Vec::new(), carried: None }
    }

    fn program(mut self) -> Program {
        let (value_type, depth) = (self.any_sort(), self.random.pick(&DEPTHS));
        let root = self.inner_node(value_type, depth);
        Program::new(&if self.random.one_in(2) { root.fitted(value_type) } else { root }).0
    }

    fn any_sort(&mut self) -> ValueType {
        ValueType { ty: self.random.pick(&self.feature_set.types), width: self.random.pick(&self.feature_set.widths) }
    }

    /// Mostly `value_type` itself.
    fn near(&mut self, value_type: ValueType) -> ValueType {
        if self.random.one_in(4) { value_type.of(self.random.pick(&self.feature_set.types)) } else { value_type }
    }

    pub fn expression(&mut self, value_type: ValueType, depth: usize) -> Expr {
        if !self.earlier.is_empty() && self.random.one_in(self.feature_set.sharing_odds) {
            return self.random.pick(&self.earlier).fitted(value_type);
        }
        if depth == 0 || self.random.one_in(6) {
            return self.leaf(value_type).fitted(value_type);
        }
        let own = self.near(value_type);
        let node = self.inner_node(own, depth);
        self.earlier.push(node.clone());
        node.fitted(value_type)
    }

    fn leaf(&mut self, value_type: ValueType) -> Expr {
        if let Some(carried) = self.carried.filter(|_| self.random.one_in(2)) {
            return self
                .random
                .pick(&[Expr::leaf(carried, ExprKind::Carried), Expr::leaf(ValueType::UINT, ExprKind::Turn)]);
        }
        if self.random.one_in(self.feature_set.literal_odds) {
            return Expr::literal(value_type, numbers::hard(value_type.ty, self.random));
        }
        if self.feature_set.asks_work_item && self.random.one_in(3) {
            return Expr::leaf(ValueType::UINT, ExprKind::WorkItem(self.random.pick(Query::VARIANTS)));
        }
        if self.inputs.len() < MAX_INPUTS && self.random.one_in(self.inputs.len() + 1) {
            let input = Expr::leaf(self.near(value_type), ExprKind::Input(self.inputs.len()));
            self.inputs.push(input.clone());
            return input;
        }
        self.random.pick(&self.inputs)
    }

    /// Of `value_type` or near it.
    fn inner_node(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let below = depth - 1;
        let node = match self.random.pick(&self.feature_set.features) {
            Feature::Operation => None,
            Feature::Cast => Some(self.converted(value_type, depth)),
            Feature::Idiom => self.random.pick(&self.feature_set.idioms).instance(value_type, below, self),
            Feature::Choice => Some(self.conditional(ExprKind::Choice, value_type, below)),
            Feature::Branch => Some(self.conditional(ExprKind::Branch, value_type, below)),
            Feature::Lanes => Some(self.rearranged(value_type, below)),
            Feature::Loop if self.carried.is_some() => None,
            Feature::Loop => Some(self.repetition(value_type, below)),
            Feature::Array => Some(self.array(value_type, below)),
            Feature::Struct => Some(self.structure(value_type, below)),
            Feature::Function => {
                let kind = ExprKind::Function { may_inline: self.random.one_in(2) };
                Some(Expr { value_type, kind, parts: vec![self.expression(value_type, below.max(1))] })
            }
        };
        node.unwrap_or_else(|| self.operation(value_type, below))
    }

    fn converted(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let [from, through] = [(); 2].map(|()| self.random.pick(&self.feature_set.supported_features.types));
        self.operation(value_type.of(from), depth - 1).cast(through)
    }

    fn operation(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let drawn = self.random.pick(&self.feature_set.operations);
        let at_type = drawn
            .at(value_type.ty)
            .filter(|operation| self.feature_set.supported_features.operations.contains(operation));
        let operation = at_type.unwrap_or(drawn);
        let arguments = operation.operands.iter().map(|&name| self.argument(operation, name, value_type.width, depth));
        Expr::apply(operation, arguments.collect())
    }

    /// Often one that leaves the operation defined, and worth optimising.
    fn argument(&mut self, operation: Operation, name: Name, width: usize, depth: usize) -> Expr {
        let value_type = ValueType { ty: operation.operand_type(name), width };
        let is_tamed = !self.random.one_in(3);
        match (operation.strategy, name) {
            (Strategy::Shift, Name::B) if is_tamed => {
                Expr::literal(value_type, numbers::shift_count(value_type.ty, self.random))
            }
            (Strategy::Quotient, Name::B) if is_tamed => {
                Expr::literal(value_type, numbers::divisor(value_type.ty, self.random))
            }
            (Strategy::Narrow24, Name::A | Name::B) if is_tamed => {
                let count = Expr::literal(value_type, self.random.between(8, 24).into());
                let value = self.expression(value_type, depth);
                self.operate("shr", value, count)
            }
            _ => self.expression(value_type, depth),
        }
    }

    fn operate(&self, name: &str, left: Expr, right: Expr) -> Expr {
        let operation = self
            .feature_set
            .supported_features
            .operation(name, left.value_type.ty)
            .expect("an operator that every type has");
        Expr::apply(operation, vec![left, right])
    }

    fn conditional(&mut self, kind: ExprKind, value_type: ValueType, depth: usize) -> Expr {
        let compared = ValueType::scalar(self.near(value_type).ty);
        let mut condition = self.expression(compared, depth);
        if !self.random.one_in(4) {
            let (name, other) = (self.random.pick(&["lt", "le", "gt", "ge", "eq", "ne"]), self.expression(compared, 0));
            condition = self.operate(name, condition, other);
        }
        Expr {
            value_type,
            kind,
            parts: vec![condition, self.expression(value_type, depth), self.expression(value_type, depth)],
        }
    }

    /// Lane by lane, where the condition is a vector.
    pub fn choice(&self, condition: Expr, then: Expr, otherwise: Expr) -> Option<Expr> {
        let value_type = then.value_type;
        Some(match value_type.is_vector() {
            true => Expr::apply(
                self.feature_set.supported_features.operation("select", value_type.ty)?,
                vec![otherwise, then, condition],
            ),
            false => Expr { value_type, kind: ExprKind::Choice, parts: vec![condition, then, otherwise] },
        })
    }

    /// Lanes gathered from scalars, or taken from a vector.
    fn rearranged(&mut self, value_type: ValueType, depth: usize) -> Expr {
        if value_type.is_vector() && self.random.one_in(3) {
            let depth = if value_type.width > 4 { 0 } else { depth };
            let scalars = (0..value_type.width).map(|_| self.expression(ValueType::scalar(value_type.ty), depth));
            return Expr::vector(value_type.width, scalars.collect());
        }
        let width = self.random.pick(&self.feature_set.widths[1..]);
        let lanes = (0..value_type.width).map(|_| self.random.below(width)).collect();
        self.expression(ValueType { width, ..value_type }, depth).swizzle(lanes)
    }

    /// A `uint` below `limit`.
    fn below(&mut self, limit: usize, depth: usize) -> Expr {
        if self.random.one_in(3) {
            return Expr::literal(ValueType::UINT, self.random.below(limit) as i128);
        }
        let ty = self.random.pick(&self.feature_set.types);
        let any = self.expression(ValueType::scalar(ty), depth.min(1)).cast(Type::Uint);
        match limit.is_power_of_two() {
            true => self.operate("and", any, Expr::literal(ValueType::UINT, limit as i128 - 1)),
            false => self.operate("mod", any, Expr::literal(ValueType::UINT, limit as i128)),
        }
    }

    fn repetition(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let limit = self.random.pick(&[4, 5, MAX_TURNS as usize]);
        let (turns, start) = (self.below(limit, depth), self.expression(value_type, depth));
        self.carried = Some(value_type);
        // What is shared with the outside may hold a loop of its own.
        let earlier = std::mem::replace(&mut self.earlier, vec![Expr::leaf(value_type, ExprKind::Carried)]);
        let mut step = self.expression(value_type, depth.max(1));
        if !step.nodes().iter().any(|node| node.kind == ExprKind::Carried) {
            let name = self.random.pick(&["add", "sub", "mul", "xor", "or", "and"]);
            step = self.operate(name, Expr::leaf(value_type, ExprKind::Carried), step).fitted(value_type);
        }
        (self.earlier, self.carried) = (earlier, None);
        Expr { value_type, kind: ExprKind::Loop, parts: vec![turns, start, step] }
    }

    fn array(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let length = self.random.pick(&[2, 3, 4, 4, 8]);
        let mut parts = vec![self.below(length, depth), self.expression(value_type, depth), self.below(length, depth)];
        parts.extend((0..length).map(|at| self.expression(value_type, if at == 0 { depth } else { 0 })));
        Expr { value_type, kind: ExprKind::Array, parts }
    }

    fn structure(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let count = self.random.pick(&[2, 3]);
        let (written, read) = (self.random.below(count), self.random.below(count));
        let value_types = Vec::from_iter((0..count).map(|at| if at == read { value_type } else { self.any_sort() }));
        let mut parts = vec![self.expression(value_types[written], depth)];
        parts.extend((0..count).map(|at| self.expression(value_types[at], if at == read { depth } else { 0 })));
        Expr {
            value_type,
            kind: ExprKind::Struct { handing: self.random.pick(StructPassing::VARIANTS), written, read },
            parts,
        }
    }
}
