//! Checks a function on all 2^32 `float`s without working out each result on the host.
//!
//! The floats are cut into blocks of 4096 neighbours. Over one block, a smooth function equals a cubic to well within
//! an ulp. The host fits that cubic to a few values of its reference, and the device reports only its least and
//! greatest *residual*, the difference between a result and the cubic. Small residuals prove the whole block right.
//!
//! Values are measured in [ranks](Format::rank), with a fraction, so that one unit is about one ulp.

use super::{Bound, UlpChecker};
use crate::float::Format;

pub const BLOCK_BITS: u32 = 12;
pub const BLOCK_SIZE: u32 = 1 << BLOCK_BITS;
pub const BLOCK_COUNT: u32 = 1 << (32 - BLOCK_BITS);

/// Coefficients and residuals are ranks in fixed point, with so many bits after the point.
pub const FRACTION_BITS: u32 = 16;
const ONE: f64 = (1 << FRACTION_BITS) as f64;

/// Where a block is sampled. The cubic goes through the first four samples, and is checked at the others.
const SAMPLE_OFFSETS: [u32; 6] = [0, 1023, 3070, BLOCK_SIZE - 1, 2047, 509];

/// How near the cubic must come to the samples that check it.
const MAX_FIT_ERROR: f64 = 1.0 / 256.0;
/// How far inside the error bound a residual must be. This covers the errors of the fit and of fixed point.
const MARGIN: f64 = 1.0 / 32.0;

const FORMAT: Format = Format::FLOAT;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cubic {
    /// The constant term comes first. The variable runs from 0 to 1 over the block.
    pub coefficients: [i64; 4],
    /// The largest residual of a result that is surely right. `None` if no cubic fits the block.
    tolerance: Option<f64>,
}

/// The least and the greatest residual of a block. Each is multiplied by [`BLOCK_SIZE`] and has its operand's offset in
/// the block added, so that one `min` or `max` on the device keeps both.
#[derive(Clone, Copy, Debug)]
pub struct Residuals(pub [i64; 2]);

impl Residuals {
    pub fn places(self) -> [u32; 2] {
        self.0.map(|residual| residual as u32 % BLOCK_SIZE)
    }

    fn furthest(self) -> f64 {
        self.0.map(|residual| (residual >> BLOCK_BITS).abs() as f64 / ONE).into_iter().fold(0.0, f64::max)
    }
}

/// The rank that a real number would have in `float`, with a fraction. Every NaN gets the rank of the usual one.
fn rank(value: f64) -> f64 {
    let (size, ulp) = (value.abs(), FORMAT.ulp(value));
    let binades = f64::from((ulp.to_bits() >> 52) as i32 - 1023 - FORMAT.finest_exponent());
    let rank = (size / ulp + binades / FORMAT.epsilon()).min(FORMAT.infinity() as f64);
    match (value.is_nan(), value.is_sign_negative()) {
        (true, _) => FORMAT.nan() as f64,
        (_, true) => -1.0 - rank,
        (_, false) => rank,
    }
}

impl Cubic {
    /// A function that fits the block with a given number. `None` unless the checker is for a smooth built-in with one
    /// bound in ulps.
    pub fn fitter(judge: UlpChecker) -> Option<impl Fn(u32) -> Self + Sync> {
        let (Bound::Ulps(bound), true) = (judge.fixed_bound()?, judge.is_smooth()) else {
            return None;
        };
        Some(move |block: u32| {
            let samples = SAMPLE_OFFSETS.map(|place| judge.of_one_operand((block << BLOCK_BITS | place).into()));
            match samples.contains(&None) {
                true => Self::default(),
                false => Self::through(samples.map(Option::unwrap_or_default), bound),
            }
        })
    }

    /// Each sample is a value and its uncertainty, which is zero at an edge case.
    fn through(samples: [(f64, f64); 6], bound: f64) -> Self {
        let ranks = samples.map(|(value, _)| rank(value));
        let is_exact = |&(value, uncertainty): &(f64, f64)| uncertainty == 0.0 || value.abs() > FORMAT.greatest();
        if samples.iter().any(is_exact) {
            let is_constant = samples.iter().all(is_exact) && ranks.iter().all(|rank| *rank == ranks[0]);
            return Self { coefficients: [(ranks[0] * ONE) as i64, 0, 0, 0], tolerance: is_constant.then_some(0.0) };
        }

        // Newton's divided differences, multiplied out.
        let [_, x1, x2, x3, checks @ ..] = SAMPLE_OFFSETS.map(|place| f64::from(place) / f64::from(BLOCK_SIZE));
        let [s1, s2, s3] = [(1, x1), (2, x2), (3, x3)].map(|(at, x)| (ranks[at] - ranks[0]) / x);
        let [b2, b3] = [(s2 - s1) / (x2 - x1), (s3 - s1) / (x3 - x1)];
        let cubic = (b3 - b2) / (x3 - x2);
        let terms = [ranks[0], s1 - b2 * x1 + cubic * x1 * x2, b2 - cubic * (x1 + x2), cubic];
        let is_met = |(x, rank): (&f64, &f64)| {
            (terms.iter().rev().fold(0.0, |sum, term| sum * x + term) - rank).abs() < MAX_FIT_ERROR
        };

        let sizes = ranks.map(|rank| if rank < 0.0 { -1.0 - rank } else { rank });
        let (least, greatest) =
            sizes.iter().fold((f64::MAX, 0.0_f64), |(least, greatest), &it| (least.min(it), greatest.max(it)));
        // A result in the next binade up is two ulps away for each rank, so the tolerance shrinks near a binade's end.
        let ranks_to_binade_end = (least * FORMAT.epsilon()).ceil().max(1.0) / FORMAT.epsilon() - greatest;
        let is_smooth = (ranks_to_binade_end >= 0.0 || greatest - least < MAX_FIT_ERROR)
            && checks.iter().zip(&ranks[4..]).all(is_met);
        let tolerance = bound.min((bound + ranks_to_binade_end.max(0.0)) / 2.0) - MARGIN;
        Self { coefficients: terms.map(|term| (term * ONE).round() as i64), tolerance: is_smooth.then_some(tolerance) }
    }

    /// Whether every result of the block is surely right.
    pub fn proves_right(&self, residuals: Residuals) -> bool {
        self.tolerance.is_some_and(|tolerance| residuals.furthest() <= tolerance)
    }

    /// Whether some result of the block is far outside the bound.
    pub fn shows_failure(&self, residuals: Residuals) -> bool {
        self.tolerance.is_some_and(|tolerance| tolerance > 0.0 && residuals.furthest() > 4.0 * tolerance + 4.0)
    }
}
