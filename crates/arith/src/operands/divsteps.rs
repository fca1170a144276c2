//! Operands on which a modular inverse by division steps takes unusually many steps.
//!
//! Bernstein and Yang's "safegcd" runs a fixed number of steps on two numbers f and g, and is wrong if that number is
//! too small. Each step branches on the parity of g, and the low n bits of g / f, as a 2-adic number, decide the first
//! n parities. So a beam search finds the parities under which f and g shrink most slowly, once for all moduli. That
//! fixes about half of the steps. The operand's top bits are random, so the other half varies.

use std::ops::{Add, Sub};
use std::sync::LazyLock;

use super::Random;
use crate::number::{BitTest, inverse, power_of_two, wrapped};
use crate::{IBig, Type};

const BEAM_WIDTH: usize = 16;
const MOST_RANDOM_BITS: usize = 14;

/// For the paper's steps, where delta starts at 1, and for libsecp256k1's, where it starts at 1/2.
static SLOW_RATIOS: LazyLock<[IBig; 2]> = LazyLock::new(|| [2, 1].map(slow_ratio));

/// The matrix of n steps. Its rows `f` and `g`, applied to the first f and g, give 2^n times the present ones.
#[derive(Clone)]
struct Transition<T> {
    twice_delta: i32,
    f: [T; 2],
    g: [T; 2],
}

impl<T: Clone + From<u8> + Add<Output = T> + Sub<Output = T>> Transition<T> {
    fn identity(twice_delta: i32) -> Self {
        Self { twice_delta, f: [1, 0].map(T::from), g: [0, 1].map(T::from) }
    }

    fn step(&self, is_odd: bool) -> Self {
        let Self { twice_delta, f, g } = self;
        let sum = |x: &[T; 2], y: &[T; 2]| [0, 1].map(|at| x[at].clone() + y[at].clone());
        if is_odd && *twice_delta > 0 {
            return Self {
                twice_delta: 2 - twice_delta,
                f: sum(g, g),
                g: [0, 1].map(|at| g[at].clone() - f[at].clone()),
            };
        }
        Self { twice_delta: twice_delta + 2, f: sum(f, f), g: if is_odd { sum(g, f) } else { g.clone() } }
    }
}

impl Transition<f64> {
    /// An estimate of the work that is left. Delta is about the number of bits by which f is longer than g.
    fn size(&self) -> f64 {
        let weight = libm::ldexp(1.0, self.twice_delta).sqrt();
        let [f, g] = [self.f, self.g].map(|[x, y]| x * x + y * y);
        f / weight + g * weight
    }

    fn divided(&self, scale: f64) -> Self {
        Self { f: self.f.map(|it| it / scale), g: self.g.map(|it| it / scale), ..*self }
    }
}

/// The ratio g / f that gives the slowest parities, modulo 2^n, where n is the width of the widest type.
fn slow_ratio(twice_delta: i32) -> IBig {
    let steps = Type::WIDEST.bits();
    let mut beam = vec![(Transition::<f64>::identity(twice_delta), IBig::ZERO)];
    for _ in 0..steps {
        // Dividing by the greatest size keeps the doubles from overflowing.
        let scale = beam[0].0.size().sqrt();
        let successors = |(transition, parities): &(Transition<f64>, IBig)| {
            [false, true].map(|is_odd| (transition.divided(scale).step(is_odd), (parities << 1) + u8::from(is_odd)))
        };
        beam = beam.iter().flat_map(successors).collect();
        beam.sort_by(|left, right| right.0.size().total_cmp(&left.0.size()));
        beam.truncate(BEAM_WIDTH);
    }
    let parities = (0..steps).rev().map(|at| beam[0].1.bit(at));
    let [of_f, of_g] = parities.fold(Transition::<IBig>::identity(twice_delta), |it, is_odd| it.step(is_odd)).g;
    // The steps have these parities exactly when the last g is an integer.
    wrapped(-of_f * inverse(&of_g, &power_of_two(steps)), steps)
}

pub fn slow_operand(modulus: &IBig, random: &mut Random) -> IBig {
    let chosen_bits = modulus.bit_len().saturating_sub(1 + random.below(MOST_RANDOM_BITS));
    let low = wrapped(wrapped(SLOW_RATIOS[random.below(2)].clone(), chosen_bits) * modulus, chosen_bits);
    let high = random.bits(MOST_RANDOM_BITS + 16) % ((modulus >> chosen_bits).max(IBig::ONE));
    (high << chosen_bits) + low
}
