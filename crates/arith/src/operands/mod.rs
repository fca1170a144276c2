//! Operands for a spec: edge values, ones aimed at known kinds of fault, and uniform ones.

mod dividends;
mod divsteps;
mod edges;
mod floats;
mod fma;
mod halfway;
mod inverses;
mod lazy;
mod patterns;
mod points;
mod polynomials;
mod random;
mod reductions;
mod repair;
mod solving;
mod strategies;
#[cfg(test)]
mod tests;

use dashu_int::ops::Abs;
use dividends::Dividends;
use edges::SquareRoots;
use floats::FloatSource;
pub use floats::special_values;
pub use fma::hard_fma;
use lazy::Loosener;
use points::PointSource;
pub use random::Random;
use repair::Repair;
pub use repair::operand_with_too_few_values;
use solving::Solver;

use crate::expr::{Condition, Node, Term};
use crate::float::Format;
use crate::number::{self, low_word};
use crate::ops::{Family, Operation, Strategy};
use crate::{Batch, Column, Domain, IBig, Input, Name, Signature, Spec, Type, Value};

/// The most tuples of edge values.
const MAX_EDGES: u64 = 1 << 16;

/// Where an operation inside the formula gets an argument.
#[derive(Clone, PartialEq)]
enum Argument {
    /// The input at this position, which is ours to choose.
    Free(usize),
    Given(IBig),
    Computed,
}

/// An operation inside the formula, as something to aim at.
#[derive(Clone)]
struct Mark {
    strategy: Strategy,
    ty: Type,
    arguments: Vec<Argument>,
    modulus: Option<IBig>,
    has_equal_arguments: bool,
}

#[derive(Clone)]
pub struct Generator {
    pub signature: Signature,
    marks: Vec<Mark>,
    /// The numbers at which the spec's condition changes.
    bounds: Vec<IBig>,
    /// The modulus, where operands may be past it.
    lazy_modulus: Option<IBig>,
    /// The edge values that the spec's modulus adds to those of the type.
    field_edges: Vec<IBig>,
    square_roots: Option<SquareRoots>,
    points: Option<PointSource>,
    floats: Option<FloatSource>,
    solver: Option<Solver>,
    dividends: Option<Dividends>,
    repair: Option<Repair>,
}

impl Mark {
    /// An operation is aimed at as it stands and, under a modulus, as a step of modular arithmetic.
    fn all_of(operation: Operation, nodes: &[Node], spec: &Spec, signature: &Signature) -> Vec<Self> {
        let argument = |node: &Node| match &node.uncast().term {
            Term::Constant(value) => Argument::Given(number::wrapped(value.number(), spec.formula.ty.bits())),
            Term::Operand(name) => match signature.inputs.iter().position(|input| input.name == *name) {
                Some(at) => match (&signature.inputs[at].ty, signature.inputs[at].fixed()) {
                    (&ty @ Type::Limbs(_), Some(bits)) => Argument::Given(Value::new(ty, bits.clone()).number()),
                    (_, fixed) => fixed.cloned().map_or(Argument::Free(at), Argument::Given),
                },
                None => Argument::Computed,
            },
            _ => Argument::Computed,
        };
        let arguments = Vec::from_iter(nodes.iter().map(argument));
        let modulus = match (operation.operands.last(), arguments.last()) {
            (Some(Name::M), Some(Argument::Given(modulus))) => Some(modulus.clone()),
            _ => spec.contract.modulus.clone(),
        };
        let product = if spec.contract.montgomery { Strategy::MontgomeryProduct } else { Strategy::ModularProduct };
        let (own, modular) = match (operation.strategy, operation.family) {
            (Strategy::ModularProduct, _) => (product, None),
            (strategy @ Strategy::Product, _) | (strategy, Family::Square) => (strategy, Some(product)),
            (strategy @ Strategy::Sum, _) => (strategy, Some(Strategy::ModularSum)),
            (strategy, _) => (strategy, None),
        };
        let factors = &arguments[..arguments.len() - usize::from(operation.operands.contains(&Name::M))];
        let has_equal_arguments = factors.windows(2).all(|pair| pair[0] == pair[1]);
        let ty = if operation.ty == Type::Unbounded { spec.formula.ty } else { operation.ty };
        let strategies = [own].into_iter().chain(modular.filter(|_| modulus.is_some()));
        strategies
            .map(|strategy| Self {
                strategy,
                ty,
                arguments: arguments.clone(),
                modulus: modulus.clone(),
                has_equal_arguments,
            })
            .collect()
    }

    fn arguments(&self, signature: &Signature, random: &mut Random) -> [IBig; 3] {
        let given = [0, 1, 2].map(|at| match self.arguments.get(at) {
            Some(Argument::Given(value)) => Some(value),
            _ => None,
        });
        let (width, signed) = match signature.inputs.iter().find_map(|input| input.narrowing) {
            Some(narrowing) => (narrowing.width.min(self.ty.bits()), narrowing.signed),
            None => (self.ty.bits(), self.ty.is_signed()),
        };
        let (strategy, modulus, has_equal_arguments) = (self.strategy, self.modulus.as_ref(), self.has_equal_arguments);
        strategies::Target { strategy, width, signed, given, modulus, has_equal_arguments }.operands(random)
    }
}

impl Generator {
    /// `signature` is the spec's own, perhaps with inputs fixed, narrowed or in another order.
    pub fn new(spec: &Spec, signature: Signature) -> Self {
        let on_integers = spec.formula.operations().filter(|(operation, _)| !operation.ty.is_float());
        let marks = on_integers.flat_map(|(it, nodes)| Mark::all_of(it, nodes, spec, &signature));
        let bounds = Vec::from_iter(spec.contract.condition.iter().flat_map(Condition::bounds));
        let dividends = Dividends::of(spec, &bounds);
        let lazy_modulus = spec.contract.modulus.clone().filter(|_| spec.contract.has_unreduced_operands());
        let points = spec.contract.points.as_ref().map(PointSource::new);
        let (floats, solver) = (FloatSource::of(spec), Solver::of(spec));
        let field_edges = edges::of_field(spec);
        let marks = marks.collect();
        let plain = Self {
            marks,
            signature,
            bounds,
            lazy_modulus,
            field_edges,
            square_roots: SquareRoots::of(spec),
            points,
            floats,
            solver,
            dividends,
            repair: None,
        };
        Self { repair: Repair::of(spec, &plain), ..plain }
    }

    fn repair(&self, batch: &mut Batch, random: &mut Random) {
        if let Some(repair) = &self.repair {
            repair.apply(batch, self, random);
        }
    }

    fn loosener<'a>(&'a self, input: &'a Input) -> Loosener<'a> {
        Loosener { input, modulus: self.lazy_modulus.as_ref() }
    }

    /// The tuples with these numbers in the whole domain. The first input changes fastest.
    pub fn numbered(&self, mut numbers: Vec<u64>) -> Batch {
        let column = |input: &Input| {
            let mut column = Column::empty(input.name, input.ty);
            if let Some(bits) = input.fixed() {
                column.push(bits.clone());
                return Column { bytes: column.bytes.repeat(numbers.len()), ..column };
            }
            let size = low_word(&input.size());
            let digits = numbers.iter_mut().map(|number| {
                let (rest, digit) = match size.is_power_of_two() {
                    true => (*number >> size.trailing_zeros(), *number & (size - 1)),
                    false => (*number / size, *number % size),
                };
                *number = rest;
                digit
            });
            let least = input.least();
            if input.ty.is_native() && input.narrowing.is_none() {
                let least = low_word(&least);
                return Column::of_words(input.name, input.ty, digits.map(|digit| digit.wrapping_add(least)));
            }
            digits.for_each(|digit| column.push(input.narrowed(&least + digit)));
            column
        };
        Batch::new(self.signature.inputs.iter().map(column).collect())
    }

    /// Edge values crossed with each other: as many of the simplest as make at most `limit` tuples.
    pub fn edges(&self, limit: u64) -> Batch {
        if let Some(points) = &self.points {
            return points.edges(&self.signature, limit as usize);
        }
        let mut batch = self.single_limbs(limit as usize / 2);
        let (free, limit) = (self.signature.free_inputs().count().max(1) as u32, limit - batch.rows() as u64);
        let side = (1_u64..).take_while(|side| side.pow(free) <= limit.min(MAX_EDGES)).last().unwrap_or(0);
        let values =
            |input: &Input| match self.floats.as_ref().filter(|_| input.ty.is_float() && input.fixed().is_none()) {
                Some(floats) => floats.edges(Format::of(input.ty), side as usize).into_iter().map(IBig::from).collect(),
                None => edge_values(self.loosener(input), &self.bounds, &self.field_edges, side as usize),
            };
        let lists = Vec::from_iter(self.signature.inputs.iter().map(values));
        for mut number in 0..lists.iter().map(Vec::len).product() {
            for (column, list) in batch.columns.iter_mut().zip(&lists) {
                column.push(list[number % list.len()].clone());
                number /= list.len();
            }
        }
        let room = limit as usize - lists.iter().map(Vec::len).product::<usize>().min(limit as usize);
        for root in self.square_roots.iter().flat_map(SquareRoots::roots).take(room) {
            for (column, input) in batch.columns.iter_mut().zip(&self.signature.inputs) {
                column.push(input.fixed().cloned().unwrap_or_else(|| input.bits_for(root.clone())));
            }
        }
        batch
    }

    /// Tuples in which one limb of one operand is all that differs from zero, or from its bound.
    fn single_limbs(&self, limit: usize) -> Batch {
        let (mut batch, inputs) = (self.signature.empty_batch(), &self.signature.inputs);
        for chosen in self.signature.free_inputs().filter(|input| !input.ty.is_native()) {
            let steps = (0..chosen.width()).step_by(32).map(number::power_of_two);
            for number in steps.flat_map(|step| chosen.bound().map(|bound| bound - &step).into_iter().chain([step])) {
                let bits = |input: &Input| if input == chosen { input.bits_for(number.clone()) } else { IBig::ZERO };
                if batch.rows() < limit {
                    let columns = batch.columns.iter_mut().zip(inputs);
                    columns
                        .for_each(|(column, input)| column.push(input.fixed().cloned().unwrap_or_else(|| bits(input))));
                }
            }
        }
        batch
    }

    /// As evenly spread as the spec's condition lets them be.
    pub fn uniform(&self, rows: usize, random: &mut Random) -> Batch {
        let mut batch = match &self.points {
            Some(points) => points.uniform(&self.signature, rows, random),
            None => Batch::new(self.signature.inputs.iter().map(|it| self.uniform_column(it, rows, random)).collect()),
        };
        self.repair(&mut batch, random);
        batch
    }

    fn uniform_column(&self, input: &Input, rows: usize, random: &mut Random) -> Column {
        let (mut column, least) = (Column::empty(input.name, input.ty), input.least());
        let size = input.bound().map(|bound| bound - &least);
        for _ in 0..rows {
            column.push(match (input.fixed(), &size, input.ty) {
                (Some(bits), ..) => bits.clone(),
                (_, _, Type::Limbs(layout)) if input.slack.is_some() => {
                    layout.stored(&self.loosener(input).any_limbs(layout, true, random))
                }
                // The spare bits even out the residues.
                (_, Some(size), _) => input.bits_for(random.bits(input.width() + 32) % size + &least),
                _ => input.bits_for(random.bits(input.width())),
            });
        }
        column
    }

    /// Patterned operands, mostly aimed at one of the formula's operations.
    pub fn hard(&self, rows: usize, random: &mut Random) -> Batch {
        let mut batch = match &self.points {
            Some(points) => points.hard(&self.signature, rows, random),
            None => self.hard_numbers(rows, random),
        };
        self.repair(&mut batch, random);
        batch
    }

    fn hard_numbers(&self, rows: usize, random: &mut Random) -> Batch {
        let mut batch = self.signature.empty_batch();
        let mut aimed = vec![None; self.signature.inputs.len()];
        for _ in 0..rows {
            if let Some(floats) = &self.floats {
                floats.aim(&self.signature, &mut aimed, random);
            }
            if let Some(mark) = self.marks.get(random.below(self.marks.len()))
                && !random.one_in(3)
            {
                for (argument, value) in mark.arguments.iter().zip(mark.arguments(&self.signature, random)) {
                    if let Argument::Free(at) = *argument {
                        aimed[at].get_or_insert(value);
                    }
                }
            }
            for ((input, column), aimed) in self.signature.inputs.iter().zip(&mut batch.columns).zip(&mut aimed) {
                column.push(input.fixed().cloned().unwrap_or_else(|| self.hard_bits(input, aimed.take(), random)));
            }
        }
        if let Some(solver) = &self.solver {
            let mut solved = batch.split_off(rows - rows / 4);
            solver.aim(&mut solved, &self.signature, random);
            batch.append(solved);
        }
        if let Some(dividends) = &self.dividends {
            let mut solved = batch.split_off(rows - rows / 4);
            dividends.aim(&mut solved, &self.signature, random);
            batch.append(solved);
        }
        batch
    }

    fn hard_bits(&self, input: &Input, aimed: Option<IBig>, random: &mut Random) -> IBig {
        let loosener = self.loosener(input);
        if let (Type::Limbs(layout), None) = (input.ty, &aimed)
            && !random.one_in(3)
        {
            return layout.stored(&loosener.any_limbs(layout, false, random));
        }
        let mut number = aimed.unwrap_or_else(|| random.patterned(input.width()));
        if !self.bounds.is_empty() && !input.ty.is_float() && random.one_in(8) {
            number = random.pick(&self.bounds) + random.nudge();
        }
        if let Some(modulus) = self.lazy_modulus.as_ref().filter(|_| random.one_in(8)) {
            number = random.residue(modulus);
        }
        // Where an operand may be negative, its magnitude is what is fitted.
        let is_negative = matches!(input.domain, Domain::Within(_)) && (number < IBig::ZERO || random.one_in(3));
        if is_negative {
            number = number::signed(number, input.ty.bits()).abs();
        }
        number = match input.bound() {
            Some(bound) => random.fit_below(number, bound),
            None => number::wrapped(number, input.ty.bits()),
        };
        if self.lazy_modulus.as_ref().is_some_and(|modulus| number < *modulus) {
            number = loosener.lifted(number, random);
        }
        self.bits_holding(input, if is_negative { -number } else { number }, random)
    }

    /// Limbs that have slack may be loose.
    fn bits_holding(&self, input: &Input, number: IBig, random: &mut Random) -> IBig {
        match input.ty {
            Type::Limbs(layout) => layout.stored(&self.loosener(input).limbs(layout, &number, random)),
            _ => input.narrowed(number),
        }
    }
}

/// Unlike `Batch::replace`, it keeps the columns in the order of the signature.
fn set_operand(batch: &mut Batch, input: &Input, numbers: &[IBig]) {
    let mut column = Column::empty(input.name, input.ty);
    numbers.iter().for_each(|number| column.push(input.bits_for(number.clone())));
    batch.columns.iter_mut().filter(|it| it.name == input.name).for_each(|it| *it = column.clone());
}

/// The bits of at most `limit` of the simplest.
fn edge_values(loosener: Loosener, bounds: &[IBig], field_edges: &[IBig], limit: usize) -> Vec<IBig> {
    let input = loosener.input;
    if let Some(bits) = input.fixed() {
        return vec![bits.clone()];
    }
    let mut numbers = edges::integer(input.width());
    numbers.splice(2..2, field_edges.iter().cloned());
    if let Some(bound) = input.bound() {
        numbers.splice(2..2, edges::modular(bound));
    }
    let marks = bounds.iter().cloned().chain(loosener.multiples());
    numbers.splice(2..2, marks.flat_map(|mark| [0, -1, 1].map(|step| &mark + step)));
    if let Domain::Within(_) = input.domain {
        numbers = numbers.into_iter().flat_map(|number| [number.clone(), -number]).collect();
    }
    let mut patterns = Vec::from_iter(numbers.into_iter().map(|number| input.bits_for(number)));
    patterns.splice(1..1, loosener.loosest());
    let mut kept = Vec::new();
    for bits in patterns {
        if kept.len() < limit && !kept.contains(&bits) && input.admits(&Value::new(input.ty, bits.clone())) {
            kept.push(bits);
        }
    }
    kept
}
