//! Hard factors for a product inside a longer modular formula, such as `(a - b) * c` or `a + b * c`.
//!
//! The strategy of a product can choose only factors that are operands. Here each factor is worked back to an operand.
//! A product that is left too large by the modulus often shows only if the next sum is large too, so the operands outside
//! the product are often made extreme.

use super::Random;
use super::reductions::Reduction;
use super::substitution::{Univariate, set_input};
use crate::expr::{Node, Term};
use crate::ops::Strategy;
use crate::{Batch, IBig, Input, Name, Signature, Spec};

#[derive(Clone)]
pub struct FactorSolver {
    products: Vec<[Node; 2]>,
    modulus: IBig,
    width: usize,
    is_montgomery: bool,
}

impl FactorSolver {
    pub fn of(spec: &Spec, modulus: Option<&IBig>) -> Option<Self> {
        let factors = |node: &Node| match (&node.term, node.squared()) {
            (_, Some(base)) => Some([base.clone(), base.clone()]),
            (Term::Apply(operation, nodes), _)
                if matches!(operation.strategy, Strategy::Product | Strategy::ModularProduct) =>
            {
                Some([nodes[0].clone(), nodes.get(1)?.clone()])
            }
            _ => None,
        };
        let varies = |factors: &[Node; 2]| factors.iter().all(|it| it.constant_value().is_none());
        let products = Vec::from_iter(spec.formula.nodes().filter_map(factors).filter(varies));
        let is_wanted = spec.formula.operations().count() > 1
            && !products.is_empty()
            && spec.contract.points.is_none()
            && spec.formula.nodes().all(|node| !node.ty.is_float());
        let modulus = modulus.filter(|&modulus| is_wanted && *modulus > IBig::ONE)?.clone();
        Some(Self { products, modulus, width: spec.formula.ty.bits(), is_montgomery: spec.contract.montgomery })
    }

    /// It succeeds for a factor that is linear in an operand which the other factor does not read.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let (product, modulus) = (&self.products[random.below(self.products.len())], &self.modulus);
        let inputs = Vec::from_iter(signature.free_inputs().filter(|it| it.name != Name::M && it.narrowing.is_none()));
        let read_by = |readers: [bool; 2]| {
            let is_such = |input: &&Input| product.each_ref().map(|factor| factor.reads(input.name)) == readers;
            Vec::from_iter(inputs.iter().copied().filter(is_such))
        };
        for input in read_by([false, false]) {
            let given = Vec::from_iter(batch[input.name].values().map(|value| value.number()));
            let extreme = |given: IBig| random.pick(&[modulus - 1, modulus - 1, IBig::ZERO, given]);
            set_input(batch, input, given.into_iter().map(extreme));
        }

        let reduction = Reduction { modulus, width: self.width, is_montgomery: self.is_montgomery };
        let mut unknowns = [read_by([true, false]), read_by([false, true])];
        let is_square = unknowns.iter().all(Vec::is_empty);
        if is_square {
            unknowns[0] = read_by([true, true]);
        }
        let draw = |_| {
            let mut factors = if is_square { [reduction.root(random), IBig::ZERO] } else { reduction.factors(random) };
            factors.rotate_left(usize::from(!is_square && random.one_in(2)));
            factors
        };
        let wanted = Vec::from_iter((0..batch.rows()).map(draw));
        for (side, unknowns) in unknowns.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let factor = Univariate { expression: &product[side], input: random.pick(unknowns) };
            let solutions = factor.solve_linear(batch, modulus, |row| wanted[row][side].clone());
            set_input(batch, factor.input, solutions);
        }
    }
}
