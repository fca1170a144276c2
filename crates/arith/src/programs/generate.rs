//! Grows a random program from the root down, out of one set of features.
//!
//! Some nodes repeat earlier ones, and shift counts and divisors are often literals, because optimisers
//! do more with such code.

use strum::VariantArray;

use super::evaluate::{MAX_ITERATIONS, WARP_SIZE, WorkSize};
use super::feature_set::{Feature, FeatureSet};
use super::fuzz_case::FuzzCase;
use super::idioms::Subexpressions;
use super::numbers;
use super::supported_features::SupportedFeatures;
use super::suppressions::Suppression;
use super::tree::{Expr, ExprKind, Program, StructPassing, ValueType, WarpFunction, WorkItemFunction};
use crate::operands::Random;
use crate::ops::{Operation, Strategy};
use crate::{Name, Type};

const DEPTHS: [usize; 8] = [2, 2, 2, 3, 3, 3, 3, 4];
const MAX_INPUTS: usize = 4;
const MAX_NODES: usize = 64;

/// Compilers split vectors into scalars, so each lane takes as long to compile as a node does.
const MAX_LANES: usize = 128;

/// Suppressions are ignored after this many attempts at one program, since a driver may be wrong on everything.
const MAX_SUPPRESSED_ATTEMPTS: usize = 50;

/// How many programs in a row share a set of features.
const BATCH: usize = 20;

impl SupportedFeatures {
    /// Programs for one kernel, which avoid the faults that `suppressions` describe.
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
            let suppressions = if attempt < MAX_SUPPRESSED_ATTEMPTS { suppressions } else { &[] };
            let program = ProgramGenerator::new(self, random).program();
            let nodes = program.root.nodes();
            let is_usable = (2..=MAX_NODES).contains(&nodes.len())
                && nodes.iter().map(|node| node.value_type.width).sum::<usize>() <= MAX_LANES
                && !suppressions.iter().any(|suppression| suppression.occurs_in(&nodes));
            is_usable.then(|| FuzzCase::choose(program, size, None, suppressions, random))?
        };
        (0..).find_map(attempt).expect("an endless search")
    }
}

struct ProgramGenerator<'a> {
    feature_set: &'a FeatureSet<'a>,
    random: &'a mut Random,
    inputs: Vec<Expr>,
    /// Nodes that may be used again.
    earlier: Vec<Expr>,
    /// Inside a loop, the type of its accumulator.
    accumulator: Option<ValueType>,
}

impl<'a> ProgramGenerator<'a> {
    fn new(feature_set: &'a FeatureSet<'a>, random: &'a mut Random) -> Self {
        Self { feature_set, random, inputs: Vec::new(), earlier: Vec::new(), accumulator: None }
    }

    fn program(mut self) -> Program {
        let (value_type, depth) = (self.any_type(), self.random.pick(&DEPTHS));
        let root = self.inner_node(value_type, depth);
        Program::new(&if self.random.one_in(2) { root.converted_to(value_type) } else { root }).0
    }

    fn any_type(&mut self) -> ValueType {
        ValueType { ty: self.random.pick(&self.feature_set.types), width: self.random.pick(&self.feature_set.widths) }
    }

    /// Usually `value_type` itself, and otherwise another type of the same width.
    fn similar_type(&mut self, value_type: ValueType) -> ValueType {
        if self.random.one_in(4) { value_type.of(self.random.pick(&self.feature_set.types)) } else { value_type }
    }

    fn leaf(&mut self, value_type: ValueType) -> Expr {
        if let Some(accumulator) = self.accumulator.filter(|_| self.random.one_in(2)) {
            return self.random.pick(&[
                Expr::leaf(accumulator, ExprKind::Accumulator),
                Expr::leaf(ValueType::UINT, ExprKind::LoopCounter),
            ]);
        }
        if self.random.one_in(self.feature_set.literal_odds) {
            return Expr::literal(value_type, numbers::hard(value_type.ty, self.random));
        }
        if self.feature_set.uses_work_item_functions && self.random.one_in(3) {
            return Expr::leaf(ValueType::UINT, ExprKind::WorkItem(self.random.pick(WorkItemFunction::VARIANTS)));
        }
        if self.inputs.len() < MAX_INPUTS && self.random.one_in(self.inputs.len() + 1) {
            let input = Expr::leaf(self.similar_type(value_type), ExprKind::Input(self.inputs.len()));
            self.inputs.push(input.clone());
            return input;
        }
        self.random.pick(&self.inputs)
    }

    /// The node's type may differ from `value_type`.
    fn inner_node(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let below = depth - 1;
        let node = match self.random.pick(&self.feature_set.features) {
            Feature::Operation => None,
            Feature::Cast => Some(self.cast_operation(value_type, depth)),
            Feature::Idiom => {
                self.random.pick(&self.feature_set.idioms).instance(value_type, below, self.feature_set.supported, self)
            }
            Feature::Choice => Some(self.conditional(ExprKind::Choice, value_type, below)),
            Feature::Branch => Some(self.conditional(ExprKind::Branch, value_type, below)),
            Feature::Lanes => Some(self.rearranged(value_type, below)),
            Feature::Loop if self.accumulator.is_some() => None,
            Feature::Loop => Some(self.for_loop(value_type, below)),
            Feature::Warp => Some(self.across_warp(below)),
            Feature::Array => Some(self.array(value_type, below)),
            Feature::Struct => Some(self.structure(value_type, below)),
            Feature::Function => {
                let kind = ExprKind::Function { may_inline: self.random.one_in(2) };
                Some(Expr { value_type, kind, children: vec![self.expression(value_type, below.max(1))] })
            }
        };
        node.unwrap_or_else(|| self.operation(value_type, below))
    }

    fn cast_operation(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let supported = self.feature_set.supported;
        let [from, other] = [(); 2].map(|()| self.random.pick(&supported.types));
        let idiom = self.random.one_in(2).then(|| self.random.pick(&self.feature_set.idioms));
        let idiom = idiom.and_then(|it| it.instance(value_type.of(from), depth - 1, supported, self));
        // A value that keeps to its own width, with either sign, may be computed at that width and then extended.
        let own = Type::integer(from.bits(), self.random.one_in(2)).filter(|it| supported.types.contains(it));
        let through = own.filter(|_| self.random.one_in(2)).unwrap_or(other);
        idiom.unwrap_or_else(|| self.operation(value_type.of(from), depth - 1)).cast(through)
    }

    fn across_warp(&mut self, depth: usize) -> Expr {
        use WarpFunction::*;
        let lane = self.random.below(WARP_SIZE);
        let function = self.random.pick(&[ShuffleXor(lane), ShuffleDown(lane), Broadcast(lane), Ballot, Any, All]);
        let children = vec![self.expression(ValueType::UINT, depth)];
        Expr { value_type: ValueType::UINT, kind: ExprKind::Warp(function), children }
    }

    fn operation(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let drawn = self.random.pick(&self.feature_set.operations);
        let at_type =
            drawn.at(value_type.ty).filter(|operation| self.feature_set.supported.operations.contains(operation));
        let operation = at_type.unwrap_or(drawn);
        let width = if operation.is_only_in_cuda() { 1 } else { value_type.width };
        let arguments = operation.operands.iter().map(|&name| self.argument(operation, name, width, depth));
        Expr::apply(operation, arguments.collect())
    }

    /// Often the argument is constrained, so that the operation is defined and worth optimising.
    fn argument(&mut self, operation: Operation, name: Name, width: usize, depth: usize) -> Expr {
        let value_type = ValueType { ty: operation.operand_type(name), width };
        let is_constrained = !self.random.one_in(3);
        match (operation.strategy, name) {
            (Strategy::Shift, Name::B) if is_constrained => {
                Expr::literal(value_type, numbers::shift_count(value_type.ty, self.random))
            }
            (Strategy::Quotient, Name::B) if is_constrained => {
                Expr::literal(value_type, numbers::divisor(value_type.ty, self.random))
            }
            (Strategy::Narrow24, Name::A | Name::B) if is_constrained => {
                let count = Expr::literal(value_type, self.random.between(8, 24).into());
                let value = self.expression(value_type, depth);
                self.binary("shr", value, count)
            }
            _ => self.expression(value_type, depth),
        }
    }

    fn binary(&self, name: &str, left: Expr, right: Expr) -> Expr {
        let operation =
            self.feature_set.supported.operation(name, left.value_type.ty).expect("an operator that every type has");
        Expr::apply(operation, vec![left, right])
    }

    fn conditional(&mut self, kind: ExprKind, value_type: ValueType, depth: usize) -> Expr {
        let compared = ValueType::scalar(self.similar_type(value_type).ty);
        let mut condition = self.expression(compared, depth);
        if !self.random.one_in(4) {
            let (name, other) = (self.random.pick(&["lt", "le", "gt", "ge", "eq", "ne"]), self.expression(compared, 0));
            condition = self.binary(name, condition, other);
        }
        Expr {
            value_type,
            kind,
            children: vec![condition, self.expression(value_type, depth), self.expression(value_type, depth)],
        }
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

    fn uint_below(&mut self, limit: usize, depth: usize) -> Expr {
        if self.random.one_in(3) {
            return Expr::literal(ValueType::UINT, self.random.below(limit) as i128);
        }
        let ty = self.random.pick(&self.feature_set.types);
        let any = self.expression(ValueType::scalar(ty), depth.min(1)).cast(Type::Uint);
        match limit.is_power_of_two() {
            true => self.binary("and", any, Expr::literal(ValueType::UINT, limit as i128 - 1)),
            false => self.binary("mod", any, Expr::literal(ValueType::UINT, limit as i128)),
        }
    }

    fn for_loop(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let limit = self.random.pick(&[4, 5, MAX_ITERATIONS as usize]);
        let (iterations, start) = (self.uint_below(limit, depth), self.expression(value_type, depth));
        self.accumulator = Some(value_type);
        // The body must not repeat nodes from outside, since those may hold loops of their own.
        let earlier = std::mem::replace(&mut self.earlier, vec![Expr::leaf(value_type, ExprKind::Accumulator)]);
        let mut body = self.expression(value_type, depth.max(1));
        if !body.nodes().iter().any(|node| node.kind == ExprKind::Accumulator) {
            let name = self.random.pick(&["add", "sub", "mul", "xor", "or", "and"]);
            body = self.binary(name, Expr::leaf(value_type, ExprKind::Accumulator), body).converted_to(value_type);
        }
        (self.earlier, self.accumulator) = (earlier, None);
        Expr { value_type, kind: ExprKind::Loop, children: vec![iterations, start, body] }
    }

    fn array(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let length = self.random.pick(&[2, 3, 4, 4, 8]);
        let mut children =
            vec![self.uint_below(length, depth), self.expression(value_type, depth), self.uint_below(length, depth)];
        children.extend((0..length).map(|at| self.expression(value_type, if at == 0 { depth } else { 0 })));
        Expr { value_type, kind: ExprKind::Array, children }
    }

    fn structure(&mut self, value_type: ValueType, depth: usize) -> Expr {
        let count = self.random.pick(&[2, 3]);
        let (written, read) = (self.random.below(count), self.random.below(count));
        let value_types = Vec::from_iter((0..count).map(|at| if at == read { value_type } else { self.any_type() }));
        let mut children = vec![self.expression(value_types[written], depth)];
        children.extend((0..count).map(|at| self.expression(value_types[at], if at == read { depth } else { 0 })));
        Expr {
            value_type,
            kind: ExprKind::Struct { passing: self.random.pick(StructPassing::VARIANTS), written, read },
            children,
        }
    }
}

impl Subexpressions for ProgramGenerator<'_> {
    fn expression(&mut self, value_type: ValueType, depth: usize) -> Expr {
        if !self.earlier.is_empty() && self.random.one_in(self.feature_set.sharing_odds) {
            return self.random.pick(&self.earlier).converted_to(value_type);
        }
        if depth == 0 || self.random.one_in(6) {
            return self.leaf(value_type).converted_to(value_type);
        }
        let own = self.similar_type(value_type);
        let node = self.inner_node(own, depth);
        self.earlier.push(node.clone());
        node.converted_to(value_type)
    }

    fn random(&mut self) -> &mut Random {
        self.random
    }
}
