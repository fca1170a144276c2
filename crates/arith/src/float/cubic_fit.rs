//! Runs of neighbouring `float`s, over which a smooth function is a cubic to well within an ulp.
//!
//! The host fits the cubic to its own reference, and a device says how far its results stray from
//! that. Everything is in ranks, which count representable numbers.

use super::{Bound, Format, UlpChecker};

pub const BLOCK_BITS: u32 = 12;
pub const BLOCK_SIZE: u32 = 1 << BLOCK_BITS;
pub const BLOCK_COUNT: u32 = 1 << (32 - BLOCK_BITS);

/// Of a rank, in a coefficient or a stray.
pub const FRACTION_BITS: u32 = 16;
const ONE: f64 = (1 << FRACTION_BITS) as f64;

/// The cubic goes through the first four, and is checked at the others.
const PLACES: [u32; 6] = [0, 1023, 3070, BLOCK_SIZE - 1, 2047, 509];

/// How near it must come there, and how near the bound a block may then come and still be cleared.
const FIT: f64 = 1.0 / 256.0;
const MARGIN: f64 = 1.0 / 32.0;

const FORMAT: Format = Format::FLOAT;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cubic {
    /// Lowest first, in the share of the block that has been gone through.
    pub coefficients: [i64; 4],
    /// How far a result may stray and surely be right. `None` if the block is no cubic.
    leeway: Option<f64>,
}

/// The least and the greatest of a block, each times [`BLOCK_SIZE`] and plus its place there.
#[derive(Clone, Copy, Debug)]
pub struct Residuals(pub [i64; 2]);

impl Residuals {
    pub fn places(self) -> [u32; 2] {
        self.0.map(|stray| stray as u32 % BLOCK_SIZE)
    }

    fn furthest(self) -> f64 {
        self.0.map(|stray| (stray >> BLOCK_BITS).abs() as f64 / ONE).into_iter().fold(0.0, f64::max)
    }
}

/// With its fraction. Each NaN has that of the usual one.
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
    /// For each block by its number. `None` unless the judge is of a smooth built-in with one bound in ulps.
    pub fn fitter(judge: UlpChecker) -> Option<impl Fn(u32) -> Self + Sync> {
        let (Bound::Ulps(bound), true) = (judge.fixed_bound()?, judge.is_smooth()) else {
            return None;
        };
        Some(move |block: u32| {
            let samples = PLACES.map(|place| judge.of_one_operand((block << BLOCK_BITS | place).into()));
            match samples.contains(&None) {
                true => Self::default(),
                false => Self::through(samples.map(Option::unwrap_or_default), bound),
            }
        })
    }

    /// Each sample is a value and its doubt, which is zero at an edge case.
    fn through(samples: [(f64, f64); 6], bound: f64) -> Self {
        let ranks = samples.map(|(value, _)| rank(value));
        let is_fixed = |&(value, uncertainty): &(f64, f64)| uncertainty == 0.0 || value.abs() > FORMAT.greatest();
        if samples.iter().any(is_fixed) {
            let is_constant = samples.iter().all(is_fixed) && ranks.iter().all(|rank| *rank == ranks[0]);
            return Self { coefficients: [(ranks[0] * ONE) as i64, 0, 0, 0], leeway: is_constant.then_some(0.0) };
        }

        // Newton's divided differences, multiplied out.
        let [_, x1, x2, x3, checks @ ..] = PLACES.map(|place| f64::from(place) / f64::from(BLOCK_SIZE));
        let [s1, s2, s3] = [(1, x1), (2, x2), (3, x3)].map(|(at, x)| (ranks[at] - ranks[0]) / x);
        let [b2, b3] = [(s2 - s1) / (x2 - x1), (s3 - s1) / (x3 - x1)];
        let cubic = (b3 - b2) / (x3 - x2);
        let terms = [ranks[0], s1 - b2 * x1 + cubic * x1 * x2, b2 - cubic * (x1 + x2), cubic];
        let is_met =
            |(x, rank): (&f64, &f64)| (terms.iter().rev().fold(0.0, |sum, term| sum * x + term) - rank).abs() < FIT;

        let sizes = ranks.map(|rank| if rank < 0.0 { -1.0 - rank } else { rank });
        let (least, greatest) =
            sizes.iter().fold((f64::MAX, 0.0_f64), |(least, greatest), &it| (least.min(it), greatest.max(it)));
        // Above the end of a binade, each rank is two ulps.
        let room = (least * FORMAT.epsilon()).ceil().max(1.0) / FORMAT.epsilon() - greatest;
        let is_smooth = (room >= 0.0 || greatest - least < FIT) && checks.iter().zip(&ranks[4..]).all(is_met);
        let leeway = bound.min((bound + room.max(0.0)) / 2.0) - MARGIN;
        Self { coefficients: terms.map(|term| (term * ONE).round() as i64), leeway: is_smooth.then_some(leeway) }
    }

    /// Whether every result of the block is right.
    pub fn proves_right(&self, residuals: Residuals) -> bool {
        self.leeway.is_some_and(|leeway| residuals.furthest() <= leeway)
    }

    /// Whether some result of the block is far from the reference.
    pub fn shows_failure(&self, residuals: Residuals) -> bool {
        self.leeway.is_some_and(|leeway| leeway > 0.0 && residuals.furthest() > 4.0 * leeway + 4.0)
    }
}
