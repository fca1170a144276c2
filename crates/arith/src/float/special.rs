//! The error function and the gamma function of [`Real`]s. Formulas are cited from NIST's Digital Library of
//! Mathematical Functions (DLMF).

use std::sync::LazyLock;

use super::Real;
use super::elementary::series;
use crate::IBig;

/// Enough of Stirling's series for the greatest precision.
const STIRLING_TERMS: usize = 256;

/// The tangent numbers T(k) = 1, 2, 16, 272, …, by the recurrence of Knuth and Buckholtz.
static TANGENT_NUMBERS: LazyLock<Vec<IBig>> = LazyLock::new(|| {
    let mut numbers = vec![IBig::ONE; STIRLING_TERMS];
    for k in 1..STIRLING_TERMS {
        numbers[k] = &numbers[k - 1] * k;
    }
    for k in 1..STIRLING_TERMS {
        for j in k..STIRLING_TERMS {
            numbers[j] = &numbers[j - 1] * (j - k) + &numbers[j] * (j - k + 2);
        }
    }
    numbers
});

impl Real {
    /// Whether x is large enough for the asymptotic series of `erfc` to reach the full precision.
    fn is_in_tail(&self) -> bool {
        self.square() > self.precision() as i32
    }

    /// e^(-x^2) / √π.
    fn gaussian(&self) -> Self {
        (-self.with_extra_bits(self.precision() as i64).square()).exp().with_precision(self.precision())
            / self.pi().sqrt()
    }

    /// By DLMF 7.6.2.
    pub fn erf(&self) -> Self {
        if self.is_in_tail() {
            return self.nearly_one();
        }
        let growth = self.square().scaled(1);
        series(self.clone(), |term, k| term * &growth / (2 * k + 1)) * self.gaussian().scaled(1)
    }

    /// By DLMF 7.12.1 in the tail, and otherwise as 1 - erf(x) with extra bits for the cancellation.
    pub fn erfc(&self) -> Self {
        if self.is_negative() {
            return self.abs().erf() + 1;
        }
        if self.is_in_tail() {
            let decay = -self.square().scaled(1).recip();
            return series(self.recip(), |term, k| term * &decay * (2 * k - 1)) * self.gaussian();
        }
        let cancelled = 1.5 * self.square().to_f64();
        (-self.with_extra_bits(cancelled as i64).erf() + 1).with_precision(self.precision())
    }

    /// Stirling's series for ln Γ of a large number, DLMF 5.11.1. Coefficient k is ±T(k) / ((2k - 1) 4^k (4^k - 1)).
    fn stirling(&self) -> Option<Self> {
        let (precision, step) = (self.precision(), -self.square().recip());
        let mut sum =
            (self.clone().scaled(1) - 1).scaled(-1) * self.ln()? - self + self.pi().scaled(1).ln()?.scaled(-1);
        let mut power = self.recip();
        for (k, tangent) in (1..).zip(TANGENT_NUMBERS.iter()) {
            let divisor = (((IBig::ONE << (2 * k)) - 1) * (2 * k - 1)) << (2 * k);
            let term = Self::from_integer(tangent.clone(), precision) / Self::from_integer(divisor, precision) * &power;
            (sum, power) = (sum + &term, power * &step);
            if term.clamped_ilog2() + (precision as i64) < sum.clamped_ilog2() {
                break;
            }
        }
        Some(sum)
    }

    /// The logarithm of the gamma function's magnitude.
    pub fn ln_gamma(&self) -> Option<Self> {
        if *self == 1 || *self == 2 {
            return Some(Self::from_integer(0, self.precision()));
        }
        // Near its zeros at 1 and 2, the result is a difference of large numbers.
        let mut x = self.with_extra_bits(96);
        let logarithm = if *self > 0 {
            let mut product = x.one();
            while x < self.precision() as i32 {
                (product, x) = (product * &x, x + 1);
            }
            x.stirling()? - product.ln()?
        } else if self.is_integer() {
            return None;
        } else {
            // The reflection formula, DLMF 5.5.3.
            (x.pi() / x.sin_pi().abs()).ln()? - (-x + 1).ln_gamma()?
        };
        Some(logarithm.with_precision(self.precision()))
    }

    pub fn gamma(&self) -> Option<Self> {
        let size = self.with_extra_bits(16).ln_gamma()?.exp().with_precision(self.precision());
        Some(if self.is_negative() { size.signed_as(&self.sin_pi()) } else { size })
    }
}
