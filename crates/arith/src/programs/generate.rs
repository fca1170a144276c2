//! Growing a random program from a mix.

use strum::VariantArray;

use super::evaluate::MAX_TURNS;
use super::mix::{Feature, Mix};
use super::{Expr, Form, Handing, Lesson, Program, Query, Repertoire, Sort, Specimen, WorkSize, numbers};
use crate::operands::Random;
use crate::ops::{Aim, Operation};
use crate::{Name, Type};

const DEPTHS: [usize; 8] = [2, 2, 2, 3, 3, 3, 3, 4];
const MAX_INPUTS: usize = 4;
const MAX_NODES: usize = 64;

/// Compilers take a vector apart, so each lane costs as a node does.
const MAX_LANES: usize = 128;

/// After so many programs in a row that lessons rule out, they are set aside. A driver may be wrong on everything.
const PATIENCE: usize = 50;

/// How many programs in a row have one mix.
const BATCH: usize = 20;

impl Repertoire {
    /// Programs for one kernel, which show none of the faults that `lessons` tell of.
    pub fn specimens(&self, count: usize, lessons: &[Lesson], random: &mut Random) -> Vec<Specimen> {
        let (size, mut specimens) = (self.draw_size(random), Vec::new());
        while specimens.len() < count {
            let (mix, batch) = (Mix::draw(self, random), BATCH.min(count - specimens.len()));
            specimens.extend((0..batch).map(|_| mix.specimen(size, lessons, random)));
        }
        specimens
    }
}

impl Mix<'_> {
    fn specimen(&self, size: WorkSize, lessons: &[Lesson], random: &mut Random) -> Specimen {
        let attempt = |attempt| {
            let lessons = if attempt < PATIENCE { lessons } else { &[] };
            let program = Generator::new(self, random).program();
            let nodes = program.root.nodes();
            let is_fit = (2..=MAX_NODES).contains(&nodes.len())
                && nodes.iter().map(|node| node.sort.width).sum::<usize>() <= MAX_LANES
                && !lessons.iter().any(|lesson| lesson.is_among(&nodes));
            is_fit.then(|| Specimen::choose(program, size, None, lessons, random))?
        };
        (0..).find_map(attempt).expect("an endless search")
    }
}

pub(super) struct Generator<'a> {
    pub mix: &'a Mix<'a>,
    pub random: &'a mut Random,
    inputs: Vec<Expr>,
    /// Nodes that may be used again.
    earlier: Vec<Expr>,
    /// Inside a loop, the sort of what it carries.
    carried: Option<Sort>,
}

impl<'a> Generator<'a> {
    fn new(mix: &'a Mix<'a>, random: &'a mut Random) -> Self {
        Self { mix, random, inputs: Vec::new(), earlier: Vec::new(), carried: None }
    }

    fn program(mut self) -> Program {
        let (sort, depth) = (self.any_sort(), self.random.pick(&DEPTHS));
        let root = self.inner_node(sort, depth);
        Program::new(&if self.random.one_in(2) { root.fitted(sort) } else { root }).0
    }

    fn any_sort(&mut self) -> Sort {
        Sort { ty: self.random.pick(&self.mix.types), width: self.random.pick(&self.mix.widths) }
    }

    /// Mostly `sort` itself.
    fn near(&mut self, sort: Sort) -> Sort {
        if self.random.one_in(4) { sort.of(self.random.pick(&self.mix.types)) } else { sort }
    }

    pub fn expression(&mut self, sort: Sort, depth: usize) -> Expr {
        if !self.earlier.is_empty() && self.random.one_in(self.mix.sharing_odds) {
            return self.random.pick(&self.earlier).fitted(sort);
        }
        if depth == 0 || self.random.one_in(6) {
            return self.leaf(sort).fitted(sort);
        }
        let own = self.near(sort);
        let node = self.inner_node(own, depth);
        self.earlier.push(node.clone());
        node.fitted(sort)
    }

    fn leaf(&mut self, sort: Sort) -> Expr {
        if let Some(carried) = self.carried.filter(|_| self.random.one_in(2)) {
            return self.random.pick(&[Expr::leaf(carried, Form::Carried), Expr::leaf(Sort::UINT, Form::Turn)]);
        }
        if self.random.one_in(self.mix.literal_odds) {
            return Expr::literal(sort, numbers::hard(sort.ty, self.random));
        }
        if self.mix.asks_work_item && self.random.one_in(3) {
            return Expr::leaf(Sort::UINT, Form::WorkItem(self.random.pick(Query::VARIANTS)));
        }
        if self.inputs.len() < MAX_INPUTS && self.random.one_in(self.inputs.len() + 1) {
            let input = Expr::leaf(self.near(sort), Form::Input(self.inputs.len()));
            self.inputs.push(input.clone());
            return input;
        }
        self.random.pick(&self.inputs)
    }

    /// Of `sort` or near it.
    fn inner_node(&mut self, sort: Sort, depth: usize) -> Expr {
        let below = depth - 1;
        let node = match self.random.pick(&self.mix.features) {
            Feature::Operation => None,
            Feature::Cast => Some(self.converted(sort, depth)),
            Feature::Idiom => self.random.pick(&self.mix.idioms).instance(sort, below, self),
            Feature::Choice => Some(self.conditional(Form::Choice, sort, below)),
            Feature::Branch => Some(self.conditional(Form::Branch, sort, below)),
            Feature::Lanes => Some(self.rearranged(sort, below)),
            Feature::Loop if self.carried.is_some() => None,
            Feature::Loop => Some(self.repetition(sort, below)),
            Feature::Array => Some(self.array(sort, below)),
            Feature::Struct => Some(self.structure(sort, below)),
            Feature::Function => {
                let form = Form::Function { may_inline: self.random.one_in(2) };
                Some(Expr { sort, form, parts: vec![self.expression(sort, below.max(1))] })
            }
        };
        node.unwrap_or_else(|| self.operation(sort, below))
    }

    fn converted(&mut self, sort: Sort, depth: usize) -> Expr {
        let [from, through] = [(); 2].map(|()| self.random.pick(&self.mix.repertoire.types));
        self.operation(sort.of(from), depth - 1).cast(through)
    }

    fn operation(&mut self, sort: Sort, depth: usize) -> Expr {
        let drawn = self.random.pick(&self.mix.operations);
        let at_type = drawn.at(sort.ty).filter(|operation| self.mix.repertoire.operations.contains(operation));
        let operation = at_type.unwrap_or(drawn);
        let arguments = operation.operands.iter().map(|&name| self.argument(operation, name, sort.width, depth));
        Expr::apply(operation, arguments.collect())
    }

    /// Often one that leaves the operation defined, and worth optimising.
    fn argument(&mut self, operation: Operation, name: Name, width: usize, depth: usize) -> Expr {
        let sort = Sort { ty: operation.operand_type(name), width };
        let is_tamed = !self.random.one_in(3);
        match (operation.aim, name) {
            (Aim::Shift, Name::B) if is_tamed => Expr::literal(sort, numbers::shift_count(sort.ty, self.random)),
            (Aim::Quotient, Name::B) if is_tamed => Expr::literal(sort, numbers::divisor(sort.ty, self.random)),
            (Aim::Narrow24, Name::A | Name::B) if is_tamed => {
                let count = Expr::literal(sort, self.random.between(8, 24).into());
                let value = self.expression(sort, depth);
                self.operate("shr", value, count)
            }
            _ => self.expression(sort, depth),
        }
    }

    fn operate(&self, name: &str, left: Expr, right: Expr) -> Expr {
        let operation = self.mix.repertoire.operation(name, left.sort.ty).expect("an operator that every type has");
        Expr::apply(operation, vec![left, right])
    }

    fn conditional(&mut self, form: Form, sort: Sort, depth: usize) -> Expr {
        let compared = Sort::scalar(self.near(sort).ty);
        let mut condition = self.expression(compared, depth);
        if !self.random.one_in(4) {
            let (name, other) = (self.random.pick(&["lt", "le", "gt", "ge", "eq", "ne"]), self.expression(compared, 0));
            condition = self.operate(name, condition, other);
        }
        Expr { sort, form, parts: vec![condition, self.expression(sort, depth), self.expression(sort, depth)] }
    }

    /// Lane by lane, where the condition is a vector.
    pub fn choice(&self, condition: Expr, then: Expr, otherwise: Expr) -> Option<Expr> {
        let sort = then.sort;
        Some(match sort.is_vector() {
            true => Expr::apply(self.mix.repertoire.operation("select", sort.ty)?, vec![otherwise, then, condition]),
            false => Expr { sort, form: Form::Choice, parts: vec![condition, then, otherwise] },
        })
    }

    /// Lanes gathered from scalars, or taken from a vector.
    fn rearranged(&mut self, sort: Sort, depth: usize) -> Expr {
        if sort.is_vector() && self.random.one_in(3) {
            let depth = if sort.width > 4 { 0 } else { depth };
            let scalars = (0..sort.width).map(|_| self.expression(Sort::scalar(sort.ty), depth));
            return Expr::vector(sort.width, scalars.collect());
        }
        let width = self.random.pick(&self.mix.widths[1..]);
        let lanes = (0..sort.width).map(|_| self.random.below(width)).collect();
        self.expression(Sort { width, ..sort }, depth).swizzle(lanes)
    }

    /// A `uint` below `limit`.
    fn below(&mut self, limit: usize, depth: usize) -> Expr {
        if self.random.one_in(3) {
            return Expr::literal(Sort::UINT, self.random.below(limit) as i128);
        }
        let ty = self.random.pick(&self.mix.types);
        let any = self.expression(Sort::scalar(ty), depth.min(1)).cast(Type::Uint);
        match limit.is_power_of_two() {
            true => self.operate("and", any, Expr::literal(Sort::UINT, limit as i128 - 1)),
            false => self.operate("mod", any, Expr::literal(Sort::UINT, limit as i128)),
        }
    }

    fn repetition(&mut self, sort: Sort, depth: usize) -> Expr {
        let limit = self.random.pick(&[4, 5, MAX_TURNS as usize]);
        let (turns, start) = (self.below(limit, depth), self.expression(sort, depth));
        self.carried = Some(sort);
        // What is shared with the outside may hold a loop of its own.
        let earlier = std::mem::replace(&mut self.earlier, vec![Expr::leaf(sort, Form::Carried)]);
        let mut step = self.expression(sort, depth.max(1));
        if !step.nodes().iter().any(|node| node.form == Form::Carried) {
            let name = self.random.pick(&["add", "sub", "mul", "xor", "or", "and"]);
            step = self.operate(name, Expr::leaf(sort, Form::Carried), step).fitted(sort);
        }
        (self.earlier, self.carried) = (earlier, None);
        Expr { sort, form: Form::Loop, parts: vec![turns, start, step] }
    }

    fn array(&mut self, sort: Sort, depth: usize) -> Expr {
        let length = self.random.pick(&[2, 3, 4, 4, 8]);
        let mut parts = vec![self.below(length, depth), self.expression(sort, depth), self.below(length, depth)];
        parts.extend((0..length).map(|at| self.expression(sort, if at == 0 { depth } else { 0 })));
        Expr { sort, form: Form::Array, parts }
    }

    fn structure(&mut self, sort: Sort, depth: usize) -> Expr {
        let count = self.random.pick(&[2, 3]);
        let (written, read) = (self.random.below(count), self.random.below(count));
        let sorts = Vec::from_iter((0..count).map(|at| if at == read { sort } else { self.any_sort() }));
        let mut parts = vec![self.expression(sorts[written], depth)];
        parts.extend((0..count).map(|at| self.expression(sorts[at], if at == read { depth } else { 0 })));
        Expr { sort, form: Form::Struct { handing: self.random.pick(Handing::VARIANTS), written, read }, parts }
    }
}
