//! The errors of many results: the worst of all, and the worst in each binade of the first operand.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Format;
use crate::{Batch, Name, Tuple, Type, Value};

/// What became of one result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UlpMeasurement {
    pub is_right: bool,
    /// Why any result would have passed, if it would.
    pub unjudged: Option<Unjudged>,
    /// Infinite for a NaN or an infinity that is out of place. `None` where there is nothing to measure.
    pub ulps: Option<f64>,
    /// The bound on these operands, if there is one.
    pub allowed: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unjudged {
    /// The specification allows any error here.
    NoBound,
    /// The reference cannot tell what the formula's value is.
    Undecided,
}

impl UlpMeasurement {
    pub(super) const ALLOWED: Self = Self { is_right: true, unjudged: None, ulps: None, allowed: None };
    pub(super) const UNDECIDED: Self = Self { unjudged: Some(Unjudged::Undecided), ..Self::ALLOWED };

    /// A bound may vary with the operands, so the worst error is the greatest share of its own.
    fn severity(&self) -> Option<(bool, f64)> {
        let ulps = self.ulps?;
        Some((self.allowed.is_some(), self.allowed.filter(|&it| it > 0.0).map_or(ulps, |allowed| ulps / allowed)))
    }
}

/// Operands by their ranks.
type RankRange = RangeInclusive<i64>;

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
    fn merge(&mut self, other: &Self) {
        self.worst = self.worst.max(other.worst);
        self.tried = joined(&self.tried, &other.tried);
        self.wrong = self.wrong.iter().chain(&other.wrong).cloned().reduce(|left, right| joined(&left, &right));
    }
}

#[derive(Clone, Debug, Default)]
pub struct ErrorStats {
    pub worst: Option<(UlpMeasurement, Tuple)>,
    pub judged: u64,
    /// Results that were only measured, for want of a bound.
    pub unbounded: u64,
    /// The first operands on which the reference could not decide.
    pub undecided: Option<Tuple>,
    /// The first operand, if that is a float.
    operand: Option<(Name, Type)>,
    /// By a rank without its fraction. Infinities and NaN have none.
    binades: BTreeMap<i64, Binade>,
}

/// A stretch of the first operand's values, with both ends.
#[derive(Clone, Debug, PartialEq)]
pub struct OperandRange {
    pub is_right: bool,
    pub ends: [Value; 2],
    pub binades: usize,
}

/// Adds the rows of one batch.
pub(super) struct BatchRecorder<'a> {
    errors: &'a mut ErrorStats,
    inputs: &'a Batch,
    first_operands: Vec<u64>,
    worst: Option<(UlpMeasurement, usize)>,
}

impl BatchRecorder<'_> {
    #[inline]
    pub fn add(&mut self, row: usize, measure: UlpMeasurement) {
        match measure.unjudged {
            None => self.errors.judged += 1,
            Some(Unjudged::NoBound) => self.errors.unbounded += 1,
            Some(Unjudged::Undecided) => _ = self.errors.undecided.get_or_insert_with(|| self.inputs.tuple(row)),
        }
        if measure.severity() > self.worst.and_then(|(worst, _)| worst.severity()) {
            self.worst = Some((measure, row));
        }
        let Some(format) = self.errors.operand.map(|(_, ty)| Format::of(ty)) else {
            return;
        };
        if measure.unjudged.is_none() && self.first_operands[row] & !format.sign() < format.infinity() {
            let rank = format.rank(self.first_operands[row]);
            let wrong = (!measure.is_right).then_some(rank..=rank);
            let own = Binade { worst: measure.ulps.unwrap_or(0.0), tried: rank..=rank, wrong };
            self.errors.binades.entry(rank >> format.fraction_bits).and_modify(|it| it.merge(&own)).or_insert(own);
        }
    }
}

impl Drop for BatchRecorder<'_> {
    fn drop(&mut self) {
        self.errors.keep_if_worse(self.worst.map(|(measure, row)| (measure, self.inputs.tuple(row))));
    }
}

impl ErrorStats {
    pub(super) fn recorder<'a>(&'a mut self, inputs: &'a Batch) -> BatchRecorder<'a> {
        let first = inputs.columns.iter().min_by_key(|column| column.name).filter(|column| column.ty.is_float());
        self.operand = first.map(|column| (column.name, column.ty));
        let first_operands = first.map(|column| column.map_words(|word| word)).unwrap_or_default();
        BatchRecorder { errors: self, inputs, first_operands, worst: None }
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
        self.unbounded += other.unbounded;
        self.undecided = self.undecided.take().or(other.undecided);
        self.operand = self.operand.or(other.operand);
        for (key, binade) in other.binades {
            self.binades.entry(key).and_modify(|known| known.merge(&binade)).or_insert(binade);
        }
    }

    pub fn operand(&self) -> Option<Name> {
        self.operand.map(|(name, _)| name)
    }

    /// Whether it is negative, its exponent, and its worst error. Subnormals have the exponent below the least.
    pub fn binades(&self) -> impl Iterator<Item = (bool, i32, f64)> {
        let bias = self.operand.map_or(0, |(_, ty)| Format::of(ty).greatest_exponent());
        self.binades.iter().map(move |(&key, it)| (key < 0, if key < 0 { !key } else { key } as i32 - bias, it.worst))
    }

    /// In order, the runs of binades that have wrong results, and the stretches between them that have none.
    pub fn operand_ranges(&self) -> Vec<OperandRange> {
        let Some((_, ty)) = self.operand else {
            return Vec::new();
        };
        let binades = Vec::from_iter(self.binades.values());
        let runs = Vec::from_iter(binades.chunk_by(|left, right| left.wrong.is_some() == right.wrong.is_some()));
        let wrong_in = |at: usize| {
            let run = runs.get(at)?;
            Some(joined(run[0].wrong.as_ref()?, run[run.len() - 1].wrong.as_ref()?))
        };
        let stretch = |(at, run): (usize, &&[&Binade])| {
            let start = wrong_in(at.wrapping_sub(1)).map_or(*run[0].tried.start(), |before| before.end() + 1);
            let end = wrong_in(at + 1).map_or(*run[run.len() - 1].tried.end(), |after| after.start() - 1);
            let ends = wrong_in(at).map_or([start, end], |wrong| [*wrong.start(), *wrong.end()]);
            let ends = ends.map(|rank| Value::new(ty, Format::of(ty).at_rank(rank)));
            OperandRange { is_right: run[0].wrong.is_none(), ends, binades: run.len() }
        };
        runs.iter().enumerate().map(stretch).collect()
    }
}
