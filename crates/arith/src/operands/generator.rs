//! Draws batches of operands for one spec, by combining the generators and solvers that apply to it.

use dashu_int::ops::Abs;

use super::cancellation::CancellationSolver;
use super::conditions::ConditionSolver;
use super::decisions::DecisionSolver;
use super::determinants::ComparedProducts;
use super::dividends::DividendSolver;
use super::edges::{self, SquareRoots};
use super::equations::{Equation, equations};
use super::exact_sums::ExactSum;
use super::factors::FactorSolver;
use super::floats::FloatGenerator;
use super::jumps::JumpSolver;
use super::modular_results::ResultSolver;
use super::points::PointGenerator;
use super::reductions::likely_modulus;
use super::remainders::RemainderSolver;
use super::strategies::OperationGenerator;
use super::uniform::uniform_column;
use super::{Random, pythagorean, unreduced};
use crate::expr::{Condition, Term};
use crate::float::Format;
use crate::number::{self, BitTest, low_word};
use crate::{Batch, Column, Domain, IBig, Input, Name, Signature, Spec, Type, Value};

const MAX_EDGES: u64 = 1 << 16;

/// The source of operands for one spec. Each optional part is `None` where it does not apply to the spec.
#[derive(Clone)]
pub struct Generator {
    pub signature: Signature,
    operations: Vec<OperationGenerator>,
    /// The integers that the spec's condition compares with.
    bounds: Vec<IBig>,
    /// The modulus, if operands may exceed it.
    unreduced_modulus: Option<IBig>,
    /// The edge values that the spec's modulus adds to those of the type.
    field_edges: Vec<IBig>,
    square_roots: Option<SquareRoots>,
    /// The reference is a function, so nothing is known of what it computes.
    is_opaque: bool,
    points: Option<PointGenerator>,
    floats: Option<FloatGenerator>,
    results: Option<ResultSolver>,
    factors: Option<FactorSolver>,
    exact_sum: Option<ExactSum>,
    dividends: Option<DividendSolver>,
    remainders: Option<RemainderSolver>,
    cancellations: Option<CancellationSolver>,
    decisions: Option<DecisionSolver>,
    squared_operands: Vec<Name>,
    compared_products: Vec<ComparedProducts>,
    equations: Vec<Equation>,
    jumps: Option<JumpSolver>,
    condition: Option<ConditionSolver>,
}

impl Generator {
    /// `signature` is the spec's own, perhaps with inputs fixed, narrowed or in another order.
    pub fn new(spec: &Spec, signature: Signature) -> Self {
        let bounds = Vec::from_iter(spec.contract.condition.iter().flat_map(Condition::bounds));
        let modulus = likely_modulus(spec);
        Self {
            operations: OperationGenerator::all_of(spec, &signature, modulus.as_ref()),
            unreduced_modulus: spec.contract.modulus.clone().filter(|_| spec.contract.has_unreduced_operands()),
            field_edges: edges::of_field(spec),
            square_roots: SquareRoots::of(spec),
            is_opaque: spec.formula.nodes().any(|node| matches!(node.term, Term::Call(..))),
            points: spec.contract.points.as_ref().map(PointGenerator::new),
            floats: FloatGenerator::of(spec),
            results: ResultSolver::of(spec),
            factors: FactorSolver::of(spec, modulus.as_ref()),
            exact_sum: ExactSum::of(spec, signature.free_inputs()),
            dividends: DividendSolver::of(spec, &bounds),
            remainders: RemainderSolver::of(spec),
            cancellations: CancellationSolver::of(spec),
            decisions: DecisionSolver::of(spec),
            squared_operands: pythagorean::squared_operands(spec),
            compared_products: ComparedProducts::all_of(spec),
            equations: equations(spec),
            jumps: JumpSolver::of(spec),
            condition: ConditionSolver::of(spec, &signature),
            bounds,
            signature,
        }
    }

    /// Changes operands so that more rows meet the spec's condition, if chance seldom meets it.
    pub(super) fn meet_condition(&self, batch: &mut Batch, random: &mut Random) {
        if let Some(condition) = &self.condition {
            condition.adjust(batch, &self.signature, random);
        }
    }

    /// The tuples at these positions in an enumeration of the whole domain. The first input changes fastest.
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

    /// Every combination of edge values, using as many of the simplest values as give at most `limit` tuples.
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
                None => self.integer_edges(input, side as usize),
            };
        let lists = Vec::from_iter(self.signature.inputs.iter().map(values));
        for mut number in 0..lists.iter().map(Vec::len).product() {
            for (column, list) in batch.columns.iter_mut().zip(&lists) {
                column.push(list[number % list.len()].clone());
                number /= list.len();
            }
        }
        let room = limit as usize - lists.iter().map(Vec::len).product::<usize>().min(limit as usize);
        let is_plain = |input: &Input| {
            !input.ty.is_float()
                && input.bound().is_none()
                && !matches!(input.ty, Type::Limbs(it) if it.is_signed || it.span() < input.ty.bits())
        };
        let wants_text = self.is_opaque && self.signature.free_inputs().all(is_plain);
        let width = self.signature.free_inputs().map(Input::width).max().filter(|_| wants_text);
        let roots = self.square_roots.iter().flat_map(SquareRoots::roots);
        let lone = width.filter(|_| self.signature.inputs.len() == 1);
        let special = width.into_iter().flat_map(edges::digits_and_text);
        for number in roots.chain(special).chain(lone.into_iter().flat_map(edges::likely_pseudoprimes)).take(room) {
            for (column, input) in batch.columns.iter_mut().zip(&self.signature.inputs) {
                column.push(input.fixed().cloned().unwrap_or_else(|| input.bits_for(number.clone())));
            }
        }
        batch
    }

    /// The bits of at most `limit` edge values of one integer input, simplest first.
    fn integer_edges(&self, input: &Input, limit: usize) -> Vec<IBig> {
        if let Some(bits) = input.fixed() {
            return vec![bits.clone()];
        }
        let mut numbers = edges::integer(input.width());
        if self.signature.inputs.len() == 1 {
            numbers.extend(
                edges::STRONG_PSEUDOPRIMES
                    .into_iter()
                    .chain(edges::FACTORS_OF_BASES)
                    .map(IBig::from)
                    .filter(|it| it.bit_len() <= input.width()),
            );
        }
        numbers.splice(2..2, self.field_edges.iter().cloned());
        if let Some(bound) = input.bound() {
            numbers.splice(2..2, edges::modular(bound));
        }
        let multiples = self.unreduced_modulus.iter().flat_map(|modulus| unreduced::multiples(input, modulus));
        let centres = self.bounds.iter().cloned().chain(multiples);
        numbers.splice(2..2, centres.flat_map(|centre| [0, -1, 1].map(|step| &centre + step)));
        if let Domain::Within(_) = input.domain {
            numbers = numbers.into_iter().flat_map(|number| [number.clone(), -number]).collect();
        }
        let mut patterns = Vec::from_iter(numbers.into_iter().map(|number| input.bits_for(number)));
        patterns.splice(1..1, unreduced::extreme_limbs(input));
        let mut kept = Vec::new();
        for bits in patterns {
            if kept.len() < limit && !kept.contains(&bits) && input.admits(&Value::new(input.ty, bits.clone())) {
                kept.push(bits);
            }
        }
        kept
    }

    /// Tuples in which one big operand differs from zero, or from its bound, in a single limb. The others are zero.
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

    /// For a conversion to a narrow float, each of its numbers and ties, with their neighbours.
    pub fn ties(&self) -> Option<Batch> {
        Some(Batch::new(vec![self.floats.as_ref()?.ties(&self.signature)?]))
    }

    /// Operands that are spread as evenly as the spec's condition allows.
    pub fn uniform(&self, rows: usize, random: &mut Random) -> Batch {
        let mut batch = match &self.points {
            Some(points) => points.uniform(&self.signature, rows, random),
            None => Batch::new(self.signature.inputs.iter().map(|it| uniform_column(it, rows, random)).collect()),
        };
        self.meet_condition(&mut batch, random);
        batch
    }

    /// Operands with patterned bits, most of them built for one of the formula's operations.
    pub fn hard(&self, rows: usize, random: &mut Random) -> Batch {
        let mut batch = match &self.points {
            Some(points) => points.hard(&self.signature, rows, random),
            None => self.hard_numbers(rows, random),
        };
        self.meet_condition(&mut batch, random);
        if let Some(remainders) = &self.remainders {
            // It changes uniform operands, since patterned ones seldom need a division's rare corrections.
            // They replace early rows that have not been solved for already.
            let mut solved = self.uniform(rows / 4, random);
            remainders.adjust(&mut solved, &self.signature, random);
            let first = if self.factors.is_some() { rows / 4 } else { 0 };
            batch.overwrite(&Vec::from_iter(first..first + rows / 4), &solved);
        }
        if let Some(cancellations) = &self.cancellations {
            let mut solved = batch.split_off(rows - rows / 4);
            cancellations.adjust(&mut solved, &self.signature, random);
            batch.append(solved);
        }
        if let Some(decisions) = &self.decisions {
            decisions.adjust(&mut batch, &self.signature, random);
        }
        pythagorean::set_triples(&self.squared_operands, &mut batch, &self.signature, random);
        if !self.compared_products.is_empty() {
            let products = &self.compared_products[random.below(self.compared_products.len())];
            products.adjust(&mut batch, &self.signature, random);
        }
        if !self.equations.is_empty() {
            // The equation gets the first half of the rows, since the jumps take the last ones.
            let rest = batch.split_off(rows / 2);
            self.equations[random.below(self.equations.len())].adjust(&mut batch, &self.signature, random);
            batch.append(rest);
        }
        if let Some(jumps) = &self.jumps {
            jumps.adjust(&mut batch, &self.signature, random);
        }
        batch
    }

    fn hard_numbers(&self, rows: usize, random: &mut Random) -> Batch {
        let mut batch = self.signature.empty_batch();
        let mut chosen = vec![None; self.signature.inputs.len()];
        for _ in 0..rows {
            if let Some(floats) = &self.floats {
                floats.choose(&self.signature, &mut chosen, random);
            }
            if let Some(operation) = self.operations.get(random.below(self.operations.len()))
                && !random.one_in(3)
            {
                operation.choose(&mut chosen, random);
            }
            for ((input, column), chosen) in self.signature.inputs.iter().zip(&mut batch.columns).zip(&mut chosen) {
                column.push(input.fixed().cloned().unwrap_or_else(|| self.hard_bits(input, chosen.take(), random)));
            }
        }
        if let Some(factors) = &self.factors {
            let kept = batch.split_off(rows / 4);
            factors.adjust(&mut batch, &self.signature, random);
            batch.append(kept);
        }
        if let Some(results) = &self.results {
            let mut solved = batch.split_off(rows - rows / 4);
            results.adjust(&mut solved, &self.signature, random);
            batch.append(solved);
        }
        if let Some(sum) = &self.exact_sum {
            sum.adjust(&mut batch, random);
        }
        if let Some(dividends) = &self.dividends {
            let mut solved = batch.split_off(rows - rows / 4);
            dividends.adjust(&mut solved, &self.signature, random);
            batch.append(solved);
        }
        batch
    }

    /// The bits of one input: the `chosen` number, or else a patterned one, brought into the input's domain.
    fn hard_bits(&self, input: &Input, chosen: Option<IBig>, random: &mut Random) -> IBig {
        if let (Type::Limbs(layout), None) = (input.ty, &chosen)
            && !random.one_in(3)
        {
            return layout.stored(&unreduced::any_limbs(input, layout, false, random));
        }
        let mut number = chosen.unwrap_or_else(|| random.patterned(input.width()));
        if !self.bounds.is_empty() && !input.ty.is_float() && random.one_in(8) {
            number = random.pick(&self.bounds) + random.small_offset();
        }
        if let Some(modulus) = self.unreduced_modulus.as_ref().filter(|_| random.one_in(8)) {
            number = random.residue(modulus);
        }
        // If the operand may be negative, the bound applies to its magnitude.
        let is_negative = matches!(input.domain, Domain::Within(_)) && (number < IBig::ZERO || random.one_in(3));
        if is_negative {
            number = number::signed(number, input.ty.bits()).abs();
        }
        number = match input.bound() {
            Some(bound) => random.fit_below(number, bound),
            None => number::wrapped(number, input.ty.bits()),
        };
        if let Some(modulus) = self.unreduced_modulus.as_ref().filter(|&modulus| number < *modulus) {
            number = unreduced::plus_multiple(input, number, modulus, random);
        }
        unreduced::loose_bits(input, if is_negative { -number } else { number }, random)
    }
}
