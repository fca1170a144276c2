//! Works an expression backwards, to find the value of one operand that gives the expression a wanted value.
//!
//! Each step goes from an operation's result to one of its arguments, and keeps the other arguments as they are, as in
//! Niemetz, Preiner and Biere's propagation-based local search. A step may have no exact solution, so the caller checks
//! the outcome.

use super::Random;
use crate::expr::{Node, Term};
use crate::float::{self, Format};
use crate::number::{inverse, low_word, ones, power_of_two, residue};
use crate::ops::Operation;
use crate::{Batch, IBig, Name, Type};

/// One operation to be inverted, in one row. Floats are given as their bits.
struct Inversion<'a> {
    ty: Type,
    wanted: IBig,
    /// The present values of the argument that is to change, of the other argument, and of the last one, which is the
    /// modulus of a modular operation.
    current: IBig,
    other: IBig,
    last: IBig,
    is_first: bool,
    random: &'a mut Random,
}

type Inverse = fn(Inversion) -> IBig;

fn quotient(dividend: IBig, divisor: &IBig) -> IBig {
    if divisor.is_zero() { dividend } else { dividend / divisor }
}

fn remainder(dividend: &IBig, divisor: &IBig) -> IBig {
    if divisor.is_zero() { IBig::ZERO } else { dividend % divisor }
}

fn count(number: &IBig, most: usize) -> usize {
    usize::try_from(number).map_or(most, |count| count.min(most))
}

fn with_either_sign(number: IBig, random: &mut Random) -> IBig {
    if random.one_in(2) { -number } else { number }
}

fn with_bits_set(Inversion { ty, wanted, random, .. }: Inversion) -> IBig {
    let mut places = Vec::from_iter(0..ty.bits());
    (0..count(&wanted, ty.bits())).map(|_| power_of_two(places.swap_remove(random.below(places.len())))).sum()
}

/// The function that solves an integer operation for its argument at `position`, if there is one.
fn of_integers(operation: Operation, position: usize) -> Option<Inverse> {
    Some(match (operation.name, position) {
        ("add", _) => |it| it.wanted - it.other,
        ("sub", _) => |it| if it.is_first { it.wanted + it.other } else { it.other - it.wanted },
        ("neg", _) => |it| -it.wanted,
        ("not", _) => |it| !it.wanted,
        ("xor", _) => |it| it.wanted ^ it.other,
        ("and", _) => |it| it.current & !it.other | it.wanted,
        ("or", _) => |it| it.current & &it.other | it.wanted & !it.other,
        ("mul", _) => |it| quotient(it.wanted, &it.other),
        ("div", 0) => |it| it.wanted * &it.other + remainder(&it.current, &it.other),
        ("mod", 0) => |it| &it.current - remainder(&it.current, &it.other) + it.wanted,
        ("shl", 0) => |it| it.wanted >> count(&it.other, it.ty.bits()),
        ("shr", 0) => |it| {
            let places = count(&it.other, it.ty.bits());
            it.wanted << places | it.current & ones(places)
        },
        ("abs", _) => |it| with_either_sign(it.wanted, it.random),
        ("abs_diff", _) => |it| it.other + with_either_sign(it.wanted, it.random),
        ("min" | "max", _) => |it| it.wanted,
        ("clz", _) => {
            |it| (it.current & ones(it.ty.bits()) | power_of_two(it.ty.bits() - 1)) >> count(&it.wanted, it.ty.bits())
        }
        ("ctz", _) => |it| (it.current | IBig::ONE) << count(&it.wanted, it.ty.bits()),
        ("popcount", _) => with_bits_set,
        ("addmod", ..2) => |it| residue(&(it.wanted - it.other), &it.last),
        ("submod", ..2) => {
            |it| residue(&if it.is_first { it.wanted + it.other } else { it.other - it.wanted }, &it.last)
        }
        ("mulmod", ..2) => |it| residue(&(it.wanted * inverse(&it.other, &it.last)), &it.last),
        _ if operation.is_conversion() && !operation.rounds() => |it| it.wanted,
        _ => return None,
    })
}

impl Inversion<'_> {
    /// `solve` is given the wanted value and the other argument.
    fn in_reals(&self, solve: impl Fn(f64, f64) -> f64) -> IBig {
        let [wanted, other] = [&self.wanted, &self.other].map(|bits| float::widen(self.ty, low_word(bits)));
        Format::of(self.ty).nearest(solve(wanted, other)).into()
    }

    fn with_own_sign(&self, magnitude: u64) -> IBig {
        (low_word(&self.current) & Format::of(self.ty).sign() | magnitude).into()
    }
}

fn of_floats(operation: Operation) -> Option<Inverse> {
    Some(match operation.name {
        "add" => |it| it.in_reals(|sum, other| sum - other),
        "sub" => {
            |it| it.in_reals(|difference, other| if it.is_first { difference + other } else { other - difference })
        }
        "mul" => |it| it.in_reals(|product, other| product / other),
        "div" => |it| it.in_reals(|ratio, other| if it.is_first { ratio * other } else { other / ratio }),
        "neg" => |it| it.in_reals(|negated, _| -negated),
        "sqrt" => |it| it.in_reals(|root, _| root * root),
        "rsqrt" => |it| it.in_reals(|root, _| 1.0 / (root * root)),
        "cbrt" => |it| it.in_reals(|root, _| root * root * root),
        "exp" => |it| it.in_reals(|power, _| libm::log(power)),
        "exp2" => |it| it.in_reals(|power, _| libm::log2(power)),
        "exp10" => |it| it.in_reals(|power, _| libm::log10(power)),
        "expm1" => |it| it.in_reals(|power, _| libm::log1p(power)),
        "log" => |it| it.in_reals(|logarithm, _| libm::exp(logarithm)),
        "log2" => |it| it.in_reals(|logarithm, _| libm::exp2(logarithm)),
        "log10" => |it| it.in_reals(|logarithm, _| libm::exp10(logarithm)),
        "log1p" => |it| it.in_reals(|logarithm, _| libm::expm1(logarithm)),
        "sin" => |it| it.in_reals(|sine, _| libm::asin(sine)),
        "cos" => |it| it.in_reals(|cosine, _| libm::acos(cosine)),
        "tan" => |it| it.in_reals(|tangent, _| libm::atan(tangent)),
        "tanh" => |it| it.in_reals(|tangent, _| libm::atanh(tangent)),
        "pow" => |it| {
            it.in_reals(|power, other| match it.is_first {
                true => libm::pow(power, 1.0 / other),
                false => libm::log(power) / libm::log(other),
            })
        },
        "fabs" => |it| it.with_own_sign(low_word(&it.wanted)),
        "fmin" | "fmax" | "min" | "max" => |it| it.wanted,
        "isinf" => |it| if it.wanted.is_zero() { it.current } else { it.with_own_sign(Format::of(it.ty).infinity()) },
        "isnan" => |it| if it.wanted.is_zero() { it.current } else { it.current | Format::of(it.ty).infinity() },
        _ => return None,
    })
}

fn inverse_of(operation: Operation, position: usize) -> Option<Inverse> {
    if operation.ty.is_float() { of_floats(operation) } else { of_integers(operation, position) }
}

/// Whether every operation on some path from the node down to the operand can be inverted.
pub fn leads_to(node: &Node, name: Name) -> bool {
    match &node.term {
        Term::Operand(current) => *current == name,
        Term::Cast(inner) => leads_to(inner, name),
        Term::Apply(operation, nodes) => invertible_argument(*operation, nodes, name).is_some(),
        Term::Constant(_) | Term::Choice(_) | Term::Call(..) => false,
    }
}

/// The position of the first argument that leads to the operand, and the function that solves for it.
fn invertible_argument(operation: Operation, nodes: &[Node], name: Name) -> Option<(usize, Inverse)> {
    let step =
        |position| Some((position, inverse_of(operation, position)?)).filter(|_| leads_to(&nodes[position], name));
    (0..nodes.len()).find_map(step)
}

/// For each of the `rows`, a value of the operand that is likely to give the node its `wanted` one.
/// The node must [lead to](leads_to) the operand.
pub fn solve(node: &Node, name: Name, wanted: Vec<IBig>, rows: &Batch, random: &mut Random) -> Vec<IBig> {
    match &node.term {
        Term::Cast(inner) => solve(inner, name, wanted, rows, random),
        Term::Apply(operation, nodes) => {
            let (position, inverse) =
                invertible_argument(*operation, nodes, name).expect("the node leads to the operand");
            let arguments = Vec::from_iter(nodes.iter().map(|node| node.evaluate(rows, false).numbers));
            let (last, is_first) = (nodes.len() - 1, position == 0);
            let step = |(row, wanted)| {
                let [current, other, last] =
                    [position, usize::from(is_first).min(last), last].map(|at| arguments[at].get(row));
                inverse(Inversion { ty: operation.ty, wanted, current, other, last, is_first, random })
            };
            let wanted = wanted.into_iter().enumerate().map(step).collect();
            solve(&nodes[position], name, wanted, rows, random)
        }
        _ => wanted,
    }
}
