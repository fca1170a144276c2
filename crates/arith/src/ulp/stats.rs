//! The error of one float result, and statistics over many: the worst error of all, and the worst in each binade of the
//! first operand. The binades tell a user for which range of operands a function is wrong.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Tolerance;
use crate::float::Format;
use crate::{Batch, Name, Tuple, Type, Value};

/// A *run* is the `float`s that differ only in so many low bits.
pub const RUN_BITS: u32 = 16;

/// A smaller error, in ulps, comes from the last rounding alone, and says nothing of the operand's neighbours.
const LEAST_TELLING_ERROR: f64 = 0.55;

/// The verdict on one result, with its error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UlpMeasurement {
    pub is_right: bool,
    /// Set if any result would have passed, with the reason.
    pub unjudged: Option<Unjudged>,
    /// The error. It is infinite for a NaN or an infinity that is out of place, and `None` if there is nothing to
    /// measure.
    pub ulps: Option<f64>,
    /// The bound on these operands, if there is one.
    pub allowed: Option<f64>,
    pub distance: Distance,
}

/// An error as a plain number, and not in ulps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distance {
    pub error: f64,
    /// That of the true value.
    pub magnitude: f64,
    /// What `--atol` and `--rtol` allow, if either is given.
    pub allowed: Option<f64>,
    /// The result is not finite, or the true value is past the format's range.
    pub is_overflow: bool,
}

impl Distance {
    const NONE: Self = Self { error: 0.0, magnitude: 0.0, allowed: None, is_overflow: false };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unjudged {
    /// The specification allows any error here.
    NoBound,
    /// The reference cannot tell what the formula's value is.
    Undecided,
}

impl UlpMeasurement {
    pub(super) const ALLOWED: Self =
        Self { is_right: true, unjudged: None, ulps: None, allowed: None, distance: Distance::NONE };
    pub(super) const EXACT: Self = Self { ulps: Some(0.0), allowed: Some(0.0), ..Self::ALLOWED };
    pub(super) const UNDECIDED: Self = Self { unjudged: Some(Unjudged::Undecided), ..Self::ALLOWED };

    /// `None` if it has no bound, or if the error is too small to say anything of the neighbouring operands.
    #[inline]
    pub fn share_of_bound(&self) -> Option<f64> {
        let (has_bound, share) = self.severity().filter(|_| self.ulps > Some(LEAST_TELLING_ERROR))?;
        has_bound.then_some(share)
    }

    /// In ulps, the size beside which an uncertainty is small or large.
    pub(super) fn scale(&self) -> f64 {
        self.distance.allowed.and(self.allowed).unwrap_or(1.0).max(1.0)
    }

    /// Orders measurements by how bad they are. A bound may vary with the operands, so each error counts as a fraction
    /// of its own bound. Errors with a bound come before those without.
    #[inline]
    fn severity(&self) -> Option<(bool, f64)> {
        if let Some(allowed) = self.distance.allowed.filter(|&it| it > 0.0) {
            return Some((true, self.distance.error / allowed));
        }
        let ulps = self.ulps?;
        Some((self.allowed.is_some(), self.allowed.filter(|&it| it > 0.0).map_or(ulps, |allowed| ulps / allowed)))
    }
}

/// A range of operands, by their [ranks](Format::rank).
type RankRange = RangeInclusive<i64>;

#[inline]
fn joined(left: &RankRange, right: &RankRange) -> RankRange {
    *left.start().min(right.start())..=*left.end().max(right.end())
}

#[derive(Clone, Debug)]
struct Binade {
    worst: f64,
    tried: RankRange,
    wrong: Option<RankRange>,
}

impl Binade {
    #[inline]
    fn merge(&mut self, other: &Self) {
        self.worst = self.worst.max(other.worst);
        self.tried = joined(&self.tried, &other.tried);
        if let Some(wrong) = &other.wrong {
            self.wrong = Some(joined(self.wrong.as_ref().unwrap_or(wrong), wrong));
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ErrorStats {
    pub worst: Option<(UlpMeasurement, Tuple)>,
    pub judged: u64,
    /// How many results were measured but not judged, because they have no bound.
    pub unbounded: u64,
    /// The first operands on which the reference could not decide.
    pub undecided: Option<Tuple>,
    /// For each part of a tolerance, the least that would have made every wrong result right, were the other parts
    /// kept. It is infinite where none would.
    pub needed: Tolerance,
    /// The first operand, if that is a float.
    operand: Option<(Name, Type)>,
    /// The key is a rank without its fraction bits. Infinities and NaNs are left out.
    binades: BTreeMap<i64, Binade>,
    /// For a function of one `float`, each run in which an error took over half of its bound, with the greatest such share.
    runs: BTreeMap<u64, f64>,
}

/// A range of the first operand's values, including both ends.
#[derive(Clone, Debug, PartialEq)]
pub struct OperandRange {
    pub is_right: bool,
    pub ends: [Value; 2],
    pub binades: usize,
}

/// Adds the rows of one batch to the statistics. The worst row is copied only once, when the recorder is dropped.
pub(super) struct BatchRecorder<'a> {
    errors: &'a mut ErrorStats,
    inputs: &'a Batch,
    tolerance: Tolerance,
    first_operands: Vec<u64>,
    worst: Option<(UlpMeasurement, usize)>,
    worst_severity: Option<(bool, f64)>,
    /// The binade of the last rows, with its key. In a walk through all floats, it seldom changes.
    open: Option<(i64, Binade)>,
}

impl BatchRecorder<'_> {
    #[inline]
    pub fn add(&mut self, row: usize, measure: &UlpMeasurement) {
        match measure.unjudged {
            None => self.errors.judged += 1,
            Some(Unjudged::NoBound) => self.errors.unbounded += 1,
            Some(Unjudged::Undecided) => _ = self.errors.undecided.get_or_insert_with(|| self.inputs.tuple(row)),
        }
        if !measure.is_right {
            self.errors.needed = self.errors.needed.covering(self.tolerance.needed_for(measure));
        }
        if measure.severity() > self.worst_severity {
            (self.worst, self.worst_severity) = (Some((*measure, row)), measure.severity());
        }
        let Some(format) = self.errors.operand.map(|(_, ty)| Format::of(ty)) else {
            return;
        };
        if let Some(share @ 0.5..) = measure.share_of_bound()
            && (format, self.inputs.columns.len()) == (Format::FLOAT, 1)
        {
            self.errors.add_runs([(self.first_operands[row] >> RUN_BITS, share)]);
        }
        if measure.unjudged.is_none() && self.first_operands[row] & !format.sign() <= format.last_finite() {
            let rank = format.rank(self.first_operands[row]);
            let wrong = (!measure.is_right).then_some(rank..=rank);
            let own = Binade { worst: measure.ulps.unwrap_or(0.0), tried: rank..=rank, wrong };
            match &mut self.open {
                Some((key, binade)) if *key == rank >> format.fraction_bits => binade.merge(&own),
                open => self.errors.add_binades(open.replace((rank >> format.fraction_bits, own))),
            }
        }
    }
}

impl Drop for BatchRecorder<'_> {
    fn drop(&mut self) {
        self.errors.add_binades(self.open.take());
        self.errors.keep_if_worse(self.worst.map(|(measure, row)| (measure, self.inputs.tuple(row))));
    }
}

impl ErrorStats {
    pub(super) fn recorder<'a>(&'a mut self, inputs: &'a Batch, tolerance: Tolerance) -> BatchRecorder<'a> {
        let first = inputs.columns.iter().min_by_key(|column| column.name).filter(|column| column.ty.is_float());
        self.operand = first.map(|column| (column.name, column.ty));
        let first_operands = first.map(|column| column.map_words(|word| word)).unwrap_or_default();
        BatchRecorder { errors: self, inputs, tolerance, first_operands, worst: None, worst_severity: None, open: None }
    }

    fn keep_if_worse(&mut self, other: Option<(UlpMeasurement, Tuple)>) {
        let severity =
            |worst: &Option<(UlpMeasurement, Tuple)>| worst.as_ref().and_then(|(measure, _)| measure.severity());
        if severity(&other) > severity(&self.worst) {
            self.worst = other;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.keep_if_worse(other.worst);
        self.judged += other.judged;
        self.needed = self.needed.covering(other.needed);
        self.unbounded += other.unbounded;
        self.undecided = self.undecided.take().or(other.undecided);
        self.operand = self.operand.or(other.operand);
        self.add_binades(other.binades);
        self.add_runs(other.runs);
    }

    fn add_runs(&mut self, runs: impl IntoIterator<Item = (u64, f64)>) {
        for (run, share) in runs {
            self.runs.entry(run).and_modify(|known| *known = known.max(share)).or_insert(share);
        }
    }

    /// The high bits of each run whose error came near its bound, the worst first.
    pub fn worst_runs(&self) -> impl Iterator<Item = u64> {
        let mut runs = Vec::from_iter(self.runs.clone());
        runs.sort_by(|left, right| right.1.total_cmp(&left.1));
        runs.into_iter().map(|(run, _)| run)
    }

    #[inline]
    fn add_binades(&mut self, binades: impl IntoIterator<Item = (i64, Binade)>) {
        for (key, binade) in binades {
            self.binades.entry(key).and_modify(|known| known.merge(&binade)).or_insert(binade);
        }
    }

    pub fn operand(&self) -> Option<Name> {
        self.operand.map(|(name, _)| name)
    }

    /// For each binade: whether it is negative, its exponent, and its worst error. Subnormals count as one binade below
    /// the least normal one.
    pub fn binades(&self) -> impl Iterator<Item = (bool, i32, f64)> {
        let bias = self.operand.map_or(0, |(_, ty)| Format::of(ty).bias());
        self.binades.iter().map(move |(&key, it)| (key < 0, if key < 0 { !key } else { key } as i32 - bias, it.worst))
    }

    /// In order, the ranges of consecutive binades that have wrong results, and the ranges between them that have none.
    pub fn operand_ranges(&self) -> Vec<OperandRange> {
        let Some((_, ty)) = self.operand else {
            return Vec::new();
        };
        let binades = Vec::from_iter(self.binades.values());
        let groups = Vec::from_iter(binades.chunk_by(|left, right| left.wrong.is_some() == right.wrong.is_some()));
        let wrong_in = |at: usize| {
            let group = groups.get(at)?;
            Some(joined(group[0].wrong.as_ref()?, group[group.len() - 1].wrong.as_ref()?))
        };
        let range = |(at, group): (usize, &&[&Binade])| {
            let start = wrong_in(at.wrapping_sub(1)).map_or(*group[0].tried.start(), |before| before.end() + 1);
            let end = wrong_in(at + 1).map_or(*group[group.len() - 1].tried.end(), |after| after.start() - 1);
            let ends = wrong_in(at).map_or([start, end], |wrong| [*wrong.start(), *wrong.end()]);
            let ends = ends.map(|rank| Value::new(ty, Format::of(ty).at_rank(rank)));
            OperandRange { is_right: group[0].wrong.is_none(), ends, binades: group.len() }
        };
        groups.iter().enumerate().map(range).collect()
    }
}
