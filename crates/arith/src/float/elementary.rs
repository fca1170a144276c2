//! The elementary functions of [`Real`]s. Each reduces its argument to a small one and sums a Taylor series. A function
//! returns `None` where it has no real value.

use std::sync::LazyLock;

use super::Real;
use crate::IBig;
use crate::number::BitTest;

/// No function here loses more than so many bits of its argument's precision.
pub const LOST_BITS: usize = 24;

pub const MAX_PRECISION: usize = 6144;

/// Exponents and angles are worked out up to 2 to this power, which is above any `double`.
pub const MAX_ARGUMENT_SIZE: i64 = 1100;

/// The precision of π and the logarithms: enough to reduce the largest argument at the highest precision.
const CONSTANT_BITS: usize = 8704;

/// The arc tangent of 1/n, or with a `sign` of 1 the hyperbolic one, in fixed point.
fn arc_of_reciprocal(n: u32, sign: i32) -> IBig {
    let (mut power, mut sum) = ((IBig::ONE << CONSTANT_BITS) / n, IBig::ZERO);
    for odd in (1_u32..).step_by(2) {
        if power.is_zero() {
            break;
        }
        sum += &power / odd;
        power = power * sign / (n * n);
    }
    sum
}

fn constant(fixed: &IBig, precision: usize) -> Real {
    let kept = (precision + 2).min(CONSTANT_BITS);
    Real::from_integer(fixed >> (CONSTANT_BITS - kept), precision).scaled(-(kept as i64)).inexact()
}

/// By Machin's formula.
pub fn pi(precision: usize) -> Real {
    static PI: LazyLock<IBig> = LazyLock::new(|| 16 * arc_of_reciprocal(5, -1) - 4 * arc_of_reciprocal(239, -1));
    constant(&PI, precision)
}

pub fn ln_2(precision: usize) -> Real {
    static LN_2: LazyLock<IBig> = LazyLock::new(|| 2 * arc_of_reciprocal(3, 1));
    constant(&LN_2, precision)
}

pub fn ln_10(precision: usize) -> Real {
    static LN_FIVE_QUARTERS: LazyLock<IBig> = LazyLock::new(|| 2 * arc_of_reciprocal(9, 1));
    constant(&LN_FIVE_QUARTERS, precision) + ln_2(precision) * 3
}

/// Adds terms until they are below the precision. `next` makes term k, for k from 1 up, from the term before.
pub(super) fn series(first: Real, mut next: impl FnMut(&Real, i32) -> Real) -> Real {
    let (mut sum, mut term) = (first.clone(), first);
    for k in 1.. {
        term = next(&term, k);
        sum = sum + &term;
        if term.is_zero() || term.ilog2() + sum.precision() < sum.ilog2() {
            break;
        }
    }
    sum
}

impl Real {
    pub fn pi(&self) -> Self {
        pi(self.precision())
    }

    pub(super) fn one(&self) -> Self {
        Self::from_integer(1, self.precision())
    }

    /// Argument reduction: the n and the small r for which the number is n * `step` + r. `step` is given the precision
    /// that it needs.
    fn reduced_by(&self, step: impl Fn(usize) -> Self) -> (IBig, Self) {
        if self.clamped_ilog2() < -2 {
            return (IBig::ZERO, self.clone());
        }
        // A `double` can come within 2^-61 of a multiple of π/2.
        let wide = self.with_extra_bits(self.clamped_ilog2() + 80);
        let step = step(wide.precision());
        let count = (&wide / &step).to_integer();
        let rest = &wide - step * Self::from_integer(count.clone(), wide.precision());
        (count, rest.with_precision(self.precision()))
    }

    pub fn exp(&self) -> Self {
        let greatest = || self.one().scaled(MAX_ARGUMENT_SIZE + 1).signed_as(self);
        let (twos, rest) =
            if self.clamped_ilog2() > MAX_ARGUMENT_SIZE { greatest().reduced_by(ln_2) } else { self.reduced_by(ln_2) };
        (rest.exp_m1() + 1).scaled(twos)
    }

    pub fn exp2(&self) -> Self {
        match self.is_integer() && self.clamped_ilog2() <= MAX_ARGUMENT_SIZE {
            true => self.one().scaled(self.to_integer()),
            false => self.exp_of_product(ln_2),
        }
    }

    /// e^(x * `factor`). The constant `factor` is asked for more bits the larger the product is.
    pub fn exp_of_product(&self, factor: impl Fn(usize) -> Self) -> Self {
        let size = (self.clamped_ilog2() + factor(64).clamped_ilog2()).clamp(0, MAX_ARGUMENT_SIZE);
        (self * factor(self.precision() + size as usize)).exp().with_precision(self.precision())
    }

    pub fn exp_m1(&self) -> Self {
        if self.clamped_ilog2() >= 0 {
            return self.exp() - 1;
        }
        let halvings = (self.clamped_ilog2() + 10).max(0);
        let small = self.clone().scaled(-halvings);
        let excess = series(small.clone(), |term, k| term * &small / (k + 1));
        (0..halvings).fold(excess, |excess, _| (&excess + 2) * excess)
    }

    /// x + sign x^3 / 3 + x^5 / 5 + …, for a small x.
    fn arc_series(&self, sign: i32) -> Self {
        let (square, mut power) = (self.square() * sign, self.clone());
        series(self.clone(), |_, k| {
            power = &power * &square;
            &power / (2 * k + 1)
        })
    }

    pub fn ln(&self) -> Option<Self> {
        (*self > 0).then(|| {
            // Dividing by this power of two leaves a number from 2/3 to 4/3.
            let twos = (self * 3).ilog2() - 1_u8;
            let near_one = self.clone().scaled(-&twos);
            let rest = ((&near_one - 1) / (near_one + 1)).arc_series(1).scaled(1);
            rest + ln_2(self.precision()) * Self::from_integer(twos, self.precision())
        })
    }

    /// Exact for a power of ten.
    pub fn log10(&self) -> Option<Self> {
        let logarithm = self.ln()? / ln_10(self.precision());
        let digits = usize::try_from(logarithm.to_integer()).ok().filter(|&it| it < self.precision());
        let is_power =
            |&digits: &usize| self.is_exactly(&Self::from_integer(IBig::from(10).pow(digits), self.precision()));
        Some(digits.filter(is_power).map_or(logarithm, |it| Self::from_integer(it, self.precision())))
    }

    fn is_exactly(&self, other: &Self) -> bool {
        self.is_exact() && other.is_exact() && (self - other).is_zero()
    }

    pub fn ln_1p(&self) -> Option<Self> {
        if self.clamped_ilog2() < -2 { Some((self / (self + 2)).arc_series(1).scaled(1)) } else { (self + 1).ln() }
    }

    pub fn pow(&self, power: &Self) -> Option<Self> {
        if self.is_zero() || (self.is_negative() && !power.is_integer()) {
            return (self.is_zero() && !power.is_negative()).then(|| self.one() * i32::from(power.is_zero()));
        }
        // Small powers are often exact or ties, which only plain multiplication shows.
        if power.is_integer() && power.clamped_ilog2() < 4 {
            let product = (0..power.to_f64().abs() as u32).fold(self.one(), |product, _| product * self);
            return Some(if power.is_negative() { product.recip() } else { product });
        }
        let size = power
            .exp_of_product(|bits| self.abs().with_precision(bits.max(self.precision())).ln().expect("it is positive"));
        // A series cannot tell that 4 to the power of 1.5 is exactly 8.
        let twice = power.clone().scaled(1);
        let is_square_root = |short: &Self| self.pow(&twice).is_some_and(|it| short.square().is_exactly(&it));
        let exact = (!power.is_integer() && twice.is_integer()).then(|| size.nearest_double().filter(is_square_root));
        let size = exact.flatten().unwrap_or(size);
        Some(if power.is_odd() { size.signed_as(self) } else { size })
    }

    pub fn root(&self, degree: &Self) -> Option<Self> {
        let has_root = !degree.is_zero() && (degree.is_odd() || !self.is_negative());
        let root = self.abs().pow(&has_root.then(|| degree.recip())?)?.signed_as(self);
        // A series cannot tell that the cube root of 8 is exactly 2.

        let is_root =
            |short: &Self| degree.clamped_ilog2() < 4 && short.pow(degree).is_some_and(|it| it.is_exactly(self));
        Some(root.nearest_double().filter(is_root).unwrap_or(root))
    }

    fn nearest_double(&self) -> Option<Self> {
        Some(self.to_f64()).filter(|it| it.is_normal()).map(|it| Self::from_f64(it, self.precision()))
    }

    /// sin(x + `quarters` * π/2), for a small x.
    fn sine_in_quadrant(&self, quarters: IBig) -> Self {
        let (square, is_cosine) = (-self.square(), quarters.bit(0));
        let size = match is_cosine {
            true => series(self.one(), |term, k| term * &square / (2 * k * (2 * k - 1))),
            false => series(self.clone(), |term, k| term * &square / (2 * k * (2 * k + 1))),
        };
        if quarters.bit(1) { -size } else { size }
    }

    /// sin(x + `quarter_turns` * π/2).
    fn sine(&self, quarter_turns: u8) -> Self {
        let (quarters, rest) = self.reduced_by(|bits| pi(bits).scaled(-1));
        rest.sine_in_quadrant(quarters + quarter_turns)
    }

    fn sine_of_half_turns(&self, quarter_turns: u8) -> Self {
        let quarters = self.clone().scaled(1).to_integer();
        let rest = self - Self::from_integer(quarters.clone(), self.precision()).scaled(-1);
        (if rest.is_zero() { rest } else { rest * self.pi() }).sine_in_quadrant(quarters + quarter_turns)
    }

    pub fn sin(&self) -> Self {
        self.sine(0)
    }

    pub fn cos(&self) -> Self {
        self.sine(1)
    }

    pub fn sin_pi(&self) -> Self {
        self.sine_of_half_turns(0)
    }

    pub fn cos_pi(&self) -> Self {
        self.sine_of_half_turns(1)
    }

    pub fn checked_div(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self / divisor)
    }

    pub fn checked_sqrt(&self) -> Option<Self> {
        (!self.is_negative()).then(|| self.sqrt())
    }

    pub fn atan(&self) -> Self {
        if self.clamped_ilog2() >= 1 {
            return self.pi().scaled(-1).signed_as(self) - self.recip().atan();
        }
        let halvings = (self.clamped_ilog2() + 4).max(0);
        let small = (0..halvings).fold(self.clone(), |x, _| &x / ((x.square() + 1).sqrt() + 1));
        small.arc_series(-1).scaled(halvings)
    }

    /// The angle of the point (`x`, `self`).
    pub fn atan2(&self, x: &Self) -> Self {
        match self.checked_div(x) {
            None => (self.pi() * i32::from(!self.is_zero())).scaled(-1).signed_as(self),
            Some(slope) if x.is_negative() => slope.atan() + self.pi().signed_as(self),
            Some(slope) => slope.atan(),
        }
    }

    /// Factored, so that nothing cancels near ±1.
    fn sqrt_of_one_minus_square(&self) -> Option<Self> {
        ((-self + 1) * (self + 1)).checked_sqrt()
    }

    pub fn asin(&self) -> Option<Self> {
        Some(self.atan2(&self.sqrt_of_one_minus_square()?))
    }

    pub fn acos(&self) -> Option<Self> {
        Some(self.sqrt_of_one_minus_square()?.atan2(self))
    }

    pub fn sinh(&self) -> Self {
        let excess = self.abs().exp_m1();
        (&excess / (&excess + 1) + excess).scaled(-1).signed_as(self)
    }

    pub fn cosh(&self) -> Self {
        self.clone().scaled(-1).sinh().square().scaled(1) + 1
    }

    /// A number with this one's sign, whose size is below 1 by less than the precision can show.
    pub(super) fn nearly_one(&self) -> Self {
        (self.one() - self.one().scaled(-2 * self.precision() as i64)).signed_as(self)
    }

    pub fn tanh(&self) -> Self {
        if self.abs() > self.precision() as i32 {
            return self.nearly_one();
        }
        let excess = self.abs().scaled(1).exp_m1();
        let size = if self.clamped_ilog2() < 0 { &excess / (&excess + 2) } else { -(excess + 2).recip().scaled(1) + 1 };
        size.signed_as(self)
    }

    pub fn asinh(&self) -> Option<Self> {
        let square = self.square();
        Some((&square / ((&square + 1).sqrt() + 1) + self.abs()).ln_1p()?.signed_as(self))
    }

    pub fn acosh(&self) -> Option<Self> {
        let excess = Some(self - 1).filter(|excess| !excess.is_negative())?;
        (((&excess + 2) * &excess).sqrt() + excess).ln_1p()
    }

    pub fn atanh(&self) -> Option<Self> {
        let room = Some(-self.abs() + 1).filter(|room| *room > 0)?;
        Some((self.abs().scaled(1) / room).ln_1p()?.scaled(-1).signed_as(self))
    }
}
