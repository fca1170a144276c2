//! Integers at which two large products in a formula are nearly equal, as in `a * b < c * d` or `b * b >= 4 * a * c`.
//!
//! A function that compares fractions, or tests an orientation or a discriminant, in floating point is wrong only there.
//! The factors come from a matrix whose determinant is ±1, and each is worked back to an operand.

use super::decisions::true_orders;
use super::pythagorean::plain_operand;
use super::substitution::set_input;
use super::{Random, inverse_values};
use crate::expr::{Formula, Node, Scope, Term};
use crate::number::{BitTest, SquareRoot, UnsignedAbs, gcd, inverse};
use crate::{Batch, IBig, Input, Signature, Spec, Type};

/// One hard row in so many gets such factors.
const ROWS_PER_MATRIX: usize = 16;

/// What a function without a formula may be comparing, by its number of operands: discriminants, fractions, and the
/// orientation of three points or of two segments.
fn usual_comparisons(operands: usize) -> &'static [&'static str] {
    match operands {
        3 => &["b * b < 4 * a * c", "b * b < a * c", "a * b < c * c", "a * a < b * c"],
        4 => &["a * b < c * d", "a * c < b * d", "a * d < b * c"],
        6 => &["(c - a) * (f - b) < (d - b) * (e - a)", "(b - a) * (f - d) < (e - d) * (c - a)"],
        8 => &["(c - a) * (h - f) < (d - b) * (g - e)", "(c - a) * (f - b) < (d - b) * (e - a)"],
        _ => &[],
    }
}

/// A constant times two factors, or times the square of one.
#[derive(Clone)]
struct Product {
    coefficient: IBig,
    factors: Vec<Node>,
}

impl Product {
    fn of(node: &Node) -> Option<Self> {
        let (mut coefficient, mut factors, mut pending) = (IBig::ONE, Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            match (node.constant_value(), &node.uncast().term) {
                _ if node.ty.is_float() => return None,
                (Some(constant), _) => coefficient *= constant.number().unsigned_abs(),
                (_, Term::Apply(operation, nodes)) if operation.name == "mul" => pending.extend(nodes.iter().rev()),
                _ => match node.uncast().squared() {
                    Some(base) => pending.extend([base; 2]),
                    None => factors.push(node.clone()),
                },
            }
        }
        let has_two_factors = factors.len() == 2 && !coefficient.is_zero();
        factors.dedup_by(|left, right| plain_operand(left).is_some_and(|name| plain_operand(right) == Some(name)));
        has_two_factors.then_some(Self { coefficient, factors })
    }
}

/// Two integer products that a formula compares or subtracts. If only one is a square, it is the first.
#[derive(Clone)]
pub struct ComparedProducts([Product; 2]);

/// Numbers of up to `length` bits for which j u v - k w z is 1, unless j u and k w happen to share a divisor.
fn unimodular(j: &IBig, k: &IBig, length: usize, random: &mut Random) -> [IBig; 4] {
    let [u, w] = [(); 2].map(|()| random.bits(length) | IBig::ONE);
    let v = inverse(&(j * &u), &(k * &w));
    let z = j * &u * &v / (k * &w);
    [u, v, w, z]
}

/// The last convergent of the continued fraction for √(k / j) whose terms have up to `length` bits.
fn convergent(j: &IBig, k: &IBig, length: usize) -> [IBig; 2] {
    let mut remainders = [IBig::from(((j * k) << (8 * length)).sqrt()), j << (4 * length)];
    let (mut earlier, mut last) = ([IBig::ZERO, IBig::ONE], [IBig::ONE, IBig::ZERO]);
    while !remainders[1].is_zero() {
        let next = [0, 1].map(|at| &remainders[0] / &remainders[1] * &last[at] + &earlier[at]);
        if next.iter().any(|term| term.bit_len() > length) {
            break;
        }
        remainders = [remainders[1].clone(), &remainders[0] % &remainders[1]];
        earlier = std::mem::replace(&mut last, next);
    }
    last
}

impl ComparedProducts {
    pub fn all_of(spec: &Spec) -> Vec<Self> {
        let operands = spec.formula.operands();
        let is_guessed = spec.formula.is_call() && operands.iter().all(|(_, ty)| ty.is_native() && !ty.is_float());
        let scope =
            Scope { is_exact: true, types: operands.iter().copied().collect(), ..Scope::with_operands(Type::Long) };
        let guesses = usual_comparisons(if is_guessed { operands.len() } else { 0 }).iter();
        let guesses = guesses.filter_map(|text| Formula::parse(text, &scope).ok());
        let guesses = Vec::from_iter(guesses.filter(|guess| guess.operands() == operands));
        let pairs = guesses
            .iter()
            .chain([&spec.formula])
            .flat_map(Formula::operations)
            .filter(|(it, _)| true_orders(*it).is_some() || it.name == "sub");
        let of_sides = |sides: &[Node]| {
            let mut products = [Product::of(&sides[0])?, Product::of(&sides[1])?];
            products.sort_by_key(|product| product.factors.len());
            Some(Self(products))
        };
        pairs.filter(|_| spec.contract.modulus.is_none()).filter_map(|(_, sides)| of_sides(sides)).collect()
    }

    /// A value of about `length` bits for each factor.
    fn near_tie(&self, length: usize, random: &mut Random) -> Vec<IBig> {
        let [first, second] = &self.0;
        let common = gcd(&first.coefficient, &second.coefficient);
        let (j, k) = (&first.coefficient / &common, &second.coefficient / &common);
        match (first.factors.len(), second.factors.len()) {
            (1, 1) => convergent(&j, &k, length).into(),
            (1, _) => {
                // The form x² ± y² keeps its discriminant under a substitution with determinant 1. The products
                // then differ by k, provided that j is 1 and k is a square.
                let [p, s, q, r] =
                    unimodular(&IBig::ONE, &IBig::ONE, length.saturating_sub(k.bit_len() / 2) / 2, random);
                let sign = random.pick(&[1, -1]);
                vec![(&p * &r + sign * &q * &s) * k.sqrt(), &p * &p + sign * &q * &q, &r * &r + sign * &s * &s]
            }
            _ if random.one_in(2) => unimodular(&j, &k, length, random).into(),
            _ => unimodular(&k, &j, length, random).into_iter().rev().collect(),
        }
    }

    /// Sets the factors in a few rows, which end in the middle of the batch.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let width = signature.free_inputs().map(Input::width).min().unwrap_or(0);
        let rows = Vec::from_iter((0..batch.rows() / 2).rev().take(batch.rows() / ROWS_PER_MATRIX));
        let near_tie = |_| {
            self.near_tie(width.saturating_sub(random.below(2) + random.below(2) * random.below(width / 2)), random)
        };
        let (ties, mut part) = (Vec::from_iter(rows.iter().map(near_tie)), batch.select(&rows));
        let factors = || self.0.iter().flat_map(|product| &product.factors);
        for (position, factor) in factors().enumerate() {
            // An operand that other factors read too would spoil them.
            let is_own = |input: &&Input| {
                inverse_values::leads_to(factor, input.name) && factors().filter(|it| it.reads(input.name)).count() == 1
            };
            if let Some(input) = signature.free_inputs().find(is_own) {
                let wanted = ties.iter().map(|values| values[position].clone()).collect();
                let solutions = inverse_values::solve(factor, input.name, wanted, &part, random);
                set_input(&mut part, input, solutions);
            }
        }
        batch.overwrite(&rows, &part);
    }
}
