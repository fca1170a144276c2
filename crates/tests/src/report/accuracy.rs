//! How accurate a case's float results were: the worst error, the error at each exponent, and the
//! ranges of operands on which results were right or wrong.

use clarith_arith::float::{Format, error_in_words, ulps_in_words, widen};
use clarith_arith::ulp::{ErrorStats, OperandRange, Tolerance};
use clarith_arith::{Tuple, Value};
use clarith_text::{counted, grouped};
use serde::{Deserialize, Serialize};

use super::counterexample::{Counterexample, Operand};
use crate::error_chart::{ErrorSample, Window};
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
    /// Under `--atol` or `--rtol`, the error on the worst operands as a plain number, and what they allow there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closeness: Option<Closeness>,
    /// For a user's function with wrong results. It is empty if no tolerance would have passed them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes_with: Option<Suggestions>,
    /// How well the right ones of the `ranges` were tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub right_samples: Option<Samples>,
    /// Ranges of the first operand. There are none if every result is right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<AccuracyRange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binades: Option<Binades>,
    /// In a check that failed, the errors at some points of its main failing range. The lab charts them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub error_samples: Vec<ErrorSample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closeness {
    pub error: f64,
    pub allowed: f64,
}

/// Values of flags. Any one of them, beside the check's other flags, would have passed every result that was seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suggestions {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub atol: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rtol: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ulps: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Samples {
    /// Every float in them.
    All,
    /// So many distinct floats.
    #[serde(untagged)]
    Some(u64),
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

/// A number of one digit with some room above `needed`, since other operands may need a little more.
fn with_room(needed: f64) -> Option<f64> {
    let roomy = 1.25 * needed;
    let digits = (1..=10).filter_map(|digit| format!("{digit}e{}", roomy.log10().floor()).parse().ok());
    if needed <= 0.0 { Some(0.0) } else { digits.into_iter().find(|it: &f64| *it >= roomy && it.is_finite()) }
}

impl Suggestions {
    /// `given` is the check's own tolerance.
    pub(crate) fn of(errors: &ErrorStats, given: Option<Tolerance>, is_float: bool) -> Option<Self> {
        let Tolerance { ulps, absolute, relative } = errors.needed.if_given()?;
        // Either flag would take away the language's bound, and results within that were not looked at.
        let keeps_bound = |needed: Option<f64>| needed.filter(|_| given.is_some());
        let whole = |it: f64| if is_float { with_room(it) } else { Some(it.ceil()).filter(|it| it.is_finite()) };
        let rtol = keeps_bound(relative).and_then(with_room).filter(|&it| it < 1.0);
        Some(Self {
            // A large absolute error that is a small relative one says only that some result was huge.
            atol: keeps_bound(absolute).and_then(whole).filter(|&it| it < 1.0 || rtol.is_none() || !is_float),
            rtol,
            ulps: ulps.and_then(with_room).map(|it| it.max(0.5)).filter(|&it| is_float && it <= 1e15),
        })
    }

    /// Those that also cover what the `other` does.
    pub fn covering(self, other: Self) -> Self {
        let greater = |own: Option<f64>, other: Option<f64>| Some(own?.max(other?));
        Self {
            atol: greater(self.atol, other.atol),
            rtol: greater(self.rtol, other.rtol),
            ulps: greater(self.ulps, other.ulps),
        }
    }

    pub fn in_words(self) -> String {
        let flags = [("--atol", self.atol), ("--rtol", self.rtol), ("--ulps", self.ulps)];
        // An integer's tolerance has no room to spare, so it must not be rounded.
        let in_full =
            |value: f64| Some(error_in_words(value)).filter(|it| it.parse() == Ok(value)).unwrap_or(value.to_string());
        let flags =
            Vec::from_iter(flags.into_iter().filter_map(|(flag, value)| Some(format!("{flag} {}", in_full(value?)))));
        match flags.is_empty() {
            true => "No tolerance would pass it: a NaN, an infinity or a prescribed zero is wrong.".into(),
            false => format!("These results would pass with {}", flags.join(", or with ")),
        }
    }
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
        let max_ulps = rounded_up(measure.ulps.or(measure.distance.allowed.map(|_| f64::INFINITY))?);
        // With other operands, a range of the first may have been right only by luck.
        let all = errors.operand_ranges().into_iter().filter(|it| !it.is_right || operands.len() == 1);
        Some(Self {
            max_ulps,
            allowed_ulps: measure.allowed.map(rounded_up),
            worst_operands: Operand::all_of(operands),
            closeness: measure.distance.allowed.map(|allowed| Closeness {
                error: measure.distance.error.min(f64::MAX),
                allowed: allowed.min(f64::MAX),
            }),
            passes_with: None,
            right_samples: None,
            error_samples: Vec::new(),
            ranges: if shape == Shape::Literal { Vec::new() } else { widest_ranges(all.collect()) },
            binades: Binades::of(errors).filter(|_| shape == Shape::Scalar && max_ulps > 0.0),
        })
    }

    /// A window for each range of wrong results. The one that has the first operand of the `example` comes first.
    pub fn failing_windows(&self, example: Option<&Counterexample>) -> Vec<Window> {
        let number = |value: &Value| {
            Some(widen(value.ty.is_float().then_some(value.ty)?, value.word())).filter(|it| !it.is_nan())
        };
        let shown = example.and_then(|it| number(&it.operands.first()?.value));
        let wrong = self.ranges.iter().filter(|range| !range.right);
        let mut wrong = Vec::from_iter(wrong.filter_map(|it| Some((it.from.ty, [number(&it.from)?, number(&it.to)?]))));
        wrong.retain(|(_, [low, high])| low <= high);
        wrong.sort_by_key(|&(_, [low, high])| !shown.is_some_and(|it| (low..=high).contains(&it)));
        wrong.into_iter().map(|(ty, ends)| Window::around(Format::of(ty), ends)).collect()
    }

    /// The operands of the worst error.
    pub fn worst_tuple(&self) -> Tuple {
        self.worst_operands.iter().filter_map(|it| Some((it.name.parse().ok()?, it.value.clone()))).collect()
    }

    /// The worst error as a multiple of its bound.
    pub fn share_of_bound(&self) -> f64 {
        if let Some(Closeness { error, allowed }) = self.closeness.filter(|it| it.allowed > 0.0) {
            return error / allowed;
        }
        self.max_ulps / self.allowed_ulps.filter(|allowed| *allowed > 0.0).unwrap_or(1.0)
    }

    pub fn bound_in_words(&self) -> String {
        self.allowed_ulps.map_or("none".into(), ulps_in_words)
    }

    /// The worst operands, as in `a = 1.5, b = -2`.
    pub fn place(&self) -> String {
        Vec::from_iter(self.worst_operands.iter().map(|it| format!("{} = {}", it.name, it.value.literal()))).join(", ")
    }

    /// The worst error beside its bound, and its operands.
    pub fn worst_in_words(&self) -> String {
        match self.closeness {
            Some(Closeness { error: 0.0, .. }) => "0".into(),
            Some(Closeness { error, allowed }) => {
                let size = format!("{} (tolerance {})", error_in_words(error), error_in_words(allowed));
                format!("{}, at {}", if error < f64::MAX { &size } else { "a NaN or an infinity" }, self.place())
            }
            None => {
                format!("{} ulps (bound {}), at {}", ulps_in_words(self.max_ulps), self.bound_in_words(), self.place())
            }
        }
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
        let none = match self.right_samples {
            Some(Samples::All) => "None was wrong for".into(),
            Some(Samples::Some(count)) => {
                format!("None of {} was wrong for", counted(grouped(&count.to_string(), 3), "sample"))
            }
            None => "None of the samples was wrong for".into(),
        };
        let worst = (self.max_ulps > 0.0).then(|| format!("Worst error: {}", self.worst_in_words()));
        let ranges = [(false, "Some were wrong for"), (true, &none)].into_iter().filter_map(line);
        worst.into_iter().chain(ranges).chain(self.passes_with.map(Suggestions::in_words)).collect()
    }
}
