//! Solves the modular equations that a formula tests, such as `(b * b - a * a * a - 7) % m == 0`.
//!
//! Chance never satisfies such an equation, so a function that always answers "no" would pass. The difference of its
//! sides is treated as a polynomial in one input, and a root of that is found. A function that compares only some limbs
//! would pass too, so the difference is also made a single bit.

use super::Random;
use super::polynomials::Polynomial;
use super::substitution::{Univariate, set_input};
use crate::expr::{Node, Term};
use crate::number::{BitTest, inverse, power_of_two};
use crate::ops;
use crate::{Batch, IBig, Name, Signature, Spec, Type};

/// Finding a root costs thousands of products, so only one row in so many gets one.
const ROWS_PER_ROOT: usize = 64;

#[derive(Clone)]
pub struct Equation {
    /// The left side less the right.
    pub difference: Node,
    pub modulus: IBig,
    /// The value for which the function stores 1. In Montgomery form that is the inverse of the radix.
    unit: IBig,
}

/// The equalities in the spec's formula that hold modulo the spec's modulus, or modulo a constant after `%`.
pub fn equations(spec: &Spec) -> Vec<Equation> {
    let constant_divisor = |side: &Node| match &side.uncast().term {
        Term::Apply(operation, nodes) if operation.name == "mod" => Some(nodes[1].constant_value()?.number()),
        _ => None,
    };
    let equation = |node: &Node| {
        let Term::Apply(operation, sides) = &node.term else {
            return None;
        };
        let is_computed = sides.iter().any(|side| side.uncast().operation().is_some());
        let is_equation = matches!(operation.name, "eq" | "ne") && !operation.ty.is_float() && is_computed;
        let modulus =
            is_equation.then(|| sides.iter().find_map(constant_divisor).or(spec.contract.modulus.clone()))??;
        let difference = Node::applying(ops::find("sub", Type::Unbounded)?, sides.clone(), node.span.clone());
        let unit = inverse(&power_of_two(if spec.contract.montgomery { spec.formula.ty.bits() } else { 0 }), &modulus);
        (modulus > IBig::ONE).then_some(Equation { difference, modulus, unit })
    };
    spec.postconditions().iter().flat_map(|it| it.reference.descendants()).filter_map(equation).collect()
}

impl Equation {
    /// Changes one input in the last few rows, so that the equation is likely to hold there, or to miss by one bit.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let is_usable = |name: Name| name != Name::M && self.difference.reads(name);
        let inputs = Vec::from_iter(signature.free_inputs().filter(|it| is_usable(it.name) && it.narrowing.is_none()));
        let Some(input) = inputs.get(random.below(inputs.len())) else {
            return;
        };
        let mut few = batch.split_off(batch.rows() - batch.rows().div_ceil(ROWS_PER_ROOT));
        let polynomials = Univariate { expression: &self.difference, input }.interpolate(&mut few, &self.modulus);
        let root = |polynomial: &Polynomial| {
            let difference = random.pick(&[0, 1, -1]) * power_of_two(random.below(self.modulus.bit_len())) * &self.unit;
            polynomial.solve(&difference, random).unwrap_or_else(|| random.residue(&self.modulus))
        };
        set_input(&mut few, input, polynomials.iter().map(root));
        batch.append(few);
    }
}
