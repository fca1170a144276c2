//! How accurate a case's float results were: the worst error, the error at each exponent, and the
//! ranges of operands on which results were right or wrong.

use clarith_arith::Value;
use clarith_arith::float::ulps_in_words;
use clarith_arith::ulp::{ErrorStats, OperandRange};
use serde::{Deserialize, Serialize};

use super::counterexample::Operand;
use crate::harness::Shape;

/// JSON has no infinity, so this stands for any larger error, and for a NaN where a number is right.
const MAX_ULPS: f64 = 1e30;

/// Only this many of the widest right ranges are kept, and as many wrong ones.
const RANGES_KEPT: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    pub max_ulps: f64,
    /// The bound on the worst operands, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allowed_ulps: Option<f64>,
    pub worst_operands: Vec<Operand>,
    /// Ranges of the first operand. There are none if every result is right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<AccuracyRange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binades: Option<Binades>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccuracyRange {
    /// Whether every result that was tried in it is right. Otherwise those at its ends are wrong.
    pub right: bool,
    pub from: Value,
    pub to: Value,
}

/// The worst error for each exponent of the first operand, or null where none was tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binades {
    pub first_exponent: i32,
    pub positive: Vec<Option<f32>>,
    pub negative: Vec<Option<f32>>,
}

/// Rounds up, so that an error past its bound does not look as if it were at it.
fn rounded_up(ulps: f64) -> f64 {
    (ulps.min(MAX_ULPS) * 1e4).ceil() / 1e4
}

impl Binades {
    fn of(errors: &ErrorStats) -> Option<Self> {
        let exponents = || errors.binades().map(|(_, exponent, _)| exponent);
        let (first_exponent, last) = exponents().min().zip(exponents().max())?;
        let untried = vec![None; (last - first_exponent + 1) as usize];
        let mut binades = Self { first_exponent, positive: untried.clone(), negative: untried };
        for (is_negative, exponent, ulps) in errors.binades() {
            let side = if is_negative { &mut binades.negative } else { &mut binades.positive };
            side[(exponent - first_exponent) as usize] = Some(rounded_up(ulps) as f32);
        }
        Some(binades)
    }
}

fn widest_ranges(all: Vec<OperandRange>) -> Vec<AccuracyRange> {
    let count_wider = |(at, own): (usize, &OperandRange)| {
        let alike = all.iter().enumerate().filter(|(_, other)| other.is_right == own.is_right);
        alike.filter(|&(place, other)| (other.binades, at) > (own.binades, place)).count()
    };
    let has_wrong = all.iter().any(|range| !range.is_right);
    let widest = all.iter().enumerate().filter(|&range| has_wrong && count_wider(range) < RANGES_KEPT);
    widest
        .map(|(_, it)| AccuracyRange { right: it.is_right, from: it.ends[0].clone(), to: it.ends[1].clone() })
        .collect()
}

impl Accuracy {
    /// `None` if no float was measured.
    pub(crate) fn of(errors: &ErrorStats, shape: Shape) -> Option<Self> {
        let (measure, operands) = errors.worst.as_ref()?;
        let max_ulps = rounded_up(measure.ulps?);
        // With other operands, a range of the first may have been right only by luck.
        let all = errors.operand_ranges().into_iter().filter(|it| !it.is_right || operands.len() == 1);
        Some(Self {
            max_ulps,
            allowed_ulps: measure.allowed.map(rounded_up),
            worst_operands: Operand::all_of(operands),
            ranges: if shape == Shape::Literal { Vec::new() } else { widest_ranges(all.collect()) },
            binades: Binades::of(errors).filter(|_| shape == Shape::Scalar && max_ulps > 0.0),
        })
    }

    /// The worst error as a multiple of its bound.
    pub fn share_of_bound(&self) -> f64 {
        self.max_ulps / self.allowed_ulps.filter(|allowed| *allowed > 0.0).unwrap_or(1.0)
    }

    pub fn bound_in_words(&self) -> String {
        self.allowed_ulps.map_or("none".into(), ulps_in_words)
    }

    /// The worst operands, as in `a = 1.5, b = -2`.
    pub fn place(&self) -> String {
        Vec::from_iter(self.worst_operands.iter().map(|it| format!("{} = {}", it.name, it.value.literal()))).join(", ")
    }

    pub fn lines(&self) -> Vec<String> {
        let name = self.worst_operands.first().map_or("a", |operand| &operand.name);
        let words = |range: &AccuracyRange| match range.from == range.to {
            true => range.from.literal(),
            false => format!("{} to {}", range.from.literal(), range.to.literal()),
        };
        let line = |(right, opening): (bool, &str)| {
            let ranges = Vec::from_iter(self.ranges.iter().filter(|range| range.right == right).map(words));
            (!ranges.is_empty()).then(|| format!("{opening} {name} in: {}", ranges.join(", ")))
        };
        let worst = format!(
            "Worst error: {} ulps (bound {}), at {}",
            ulps_in_words(self.max_ulps),
            self.bound_in_words(),
            self.place()
        );
        (self.max_ulps > 0.0)
            .then_some(worst)
            .into_iter()
            .chain([(false, "Some were wrong for"), (true, "None was wrong for")].into_iter().filter_map(line))
            .collect()
    }
}
