//! The plot of a float function's error along a range of its operand. Each column has a mark for each series' worst sample,
//! and a dot wherever the first series has others. The tolerance is a line.

use std::collections::BTreeSet;

use clarith_arith::float::{error_in_words, ulps_in_words};
use clarith_tests::error_chart::{ErrorSample, Spacing};

use super::axis::{Axis, label, powers_of_ten, round_numbers};
use crate::ui::Role::{Accent, Bad, Faint, Key, Plain, Strong, Warning};
use crate::ui::{Page, Span};

/// The width of the vertical scale at the left.
pub const MARGIN: usize = 8;
/// Smaller errors are drawn at the bottom.
const LEAST_ULPS: f64 = 0.01;

/// For each series, the mark of a right sample and that of a wrong one.
const MARKS: [[char; 2]; 4] = [['•', '×'], ['◇', '◆'], ['□', '■'], ['△', '▲']];

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Ulps,
    Absolute,
    Relative,
}

impl Measure {
    pub fn next(self) -> Self {
        match self {
            Self::Ulps => Self::Absolute,
            Self::Absolute => Self::Relative,
            Self::Relative => Self::Ulps,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ulps => "Error in ulps",
            Self::Absolute => "Absolute error",
            Self::Relative => "Relative error",
        }
    }

    fn convert(self, sample: &ErrorSample, ulps: f64, absolute: f64) -> f64 {
        match self {
            Self::Ulps => ulps,
            Self::Absolute => absolute,
            Self::Relative if absolute == 0.0 || absolute == f64::MAX => absolute,
            Self::Relative => absolute / sample.magnitude,
        }
    }

    /// It is NaN if the sample has no error of this kind. A wrong sign of zero has no error, and must still stand out.
    fn error(self, sample: &ErrorSample) -> f64 {
        let error = self.convert(sample, sample.ulps, sample.error);
        if error >= f64::MAX || (!sample.is_right && sample.ulps == 0.0) { f64::INFINITY } else { error }
    }

    fn tolerance(self, sample: &ErrorSample) -> Option<f64> {
        Some(self.convert(sample, sample.allowed?, sample.allowed_error.unwrap_or(f64::NAN)))
            .filter(|it| *it < f64::MAX)
    }

    /// As in `47 ulps (bound 16)`, in the words of a check's summary.
    pub fn in_words(self, sample: &ErrorSample) -> String {
        let (error, tolerance) = (self.convert(sample, sample.ulps, sample.error), self.tolerance(sample));
        match self {
            Self::Ulps => {
                format!("{} ulps (bound {})", ulps_in_words(error), tolerance.map_or("none".into(), ulps_in_words))
            }
            _ if error.is_nan() => Self::Ulps.in_words(sample),
            _ if error >= f64::MAX => "an error without bound".into(),
            _ => format!("{} (tolerance {})", error_in_words(error), tolerance.map_or("none".into(), error_in_words)),
        }
    }

    /// The sample with the largest error, except that any wrong sample is worse than any right one.
    pub fn worst(self, samples: &[ErrorSample]) -> Option<&ErrorSample> {
        samples.iter().max_by(|left, right| {
            right.is_right.cmp(&left.is_right).then(self.error(left).total_cmp(&self.error(right)))
        })
    }
}

pub fn mark(series: usize, is_right: bool) -> Span {
    let role = if !is_right {
        Bad
    } else if series == 0 {
        Accent
    } else {
        Strong
    };
    role.of(MARKS[series % MARKS.len()][usize::from(!is_right)])
}

/// The vertical scale.
struct Scale {
    spacing: Spacing,
    ends: [f64; 2],
    /// Those for finite errors. If there are others, they have one more row above.
    rows: usize,
}

impl Scale {
    /// It spans all the `values`, in so many `rows`.
    fn new(values: &[f64], spacing: Spacing, floor: f64, rows: usize) -> Self {
        let finite = || values.iter().copied().filter(|it| it.is_finite() && *it > 0.0);
        let high = finite().reduce(f64::max).unwrap_or(1.0).max(floor);
        let low = finite().fold(high, f64::min).max(floor);
        let ends = match spacing {
            Spacing::Linear => [0.0, high],
            Spacing::Logarithmic => {
                [(low.log10() - 0.3).floor().max(-323.0), high.log10().ceil().min(308.0)].map(|it| 10_f64.powf(it))
            }
        };
        Self { spacing, ends, rows: rows - usize::from(values.contains(&f64::INFINITY)) }
    }

    fn row_of(&self, value: f64) -> Option<usize> {
        let [low, high] = self.ends;
        let share = match self.spacing {
            _ if !value.is_finite() => return (!value.is_nan()).then_some(self.rows),
            Spacing::Linear => value / high,
            Spacing::Logarithmic => (value.log10() - low.log10()) / (high.log10() - low.log10()),
        };
        Some((share.clamp(0.0, 1.0) * (self.rows - 1) as f64).round() as usize)
    }

    fn ticks(&self) -> Vec<f64> {
        let count = self.rows.div_ceil(2) + 1;
        if self.spacing == Spacing::Linear { round_numbers(self.ends, count) } else { powers_of_ten(self.ends, count) }
    }
}

pub struct Plot<'a> {
    pub axis: &'a Axis,
    pub series: &'a [&'a [ErrorSample]],
    pub measure: Measure,
    /// That of the vertical scale.
    pub spacing: Spacing,
    pub cursor: usize,
}

impl Plot<'_> {
    /// Writes the plot in `rows` rows, which are at least 2, and its axis in two more.
    pub fn write(&self, rows: usize, page: &mut Page) {
        let Self { axis, series, measure, .. } = *self;
        let worst = |column| Vec::from_iter(series.iter().map(|all| measure.worst(axis.within(column, all))));
        let columns = Vec::from_iter((0..axis.columns()).map(worst));
        // Where a true value underflows, its relative tolerance is vast. So the scale need only reach the middling one.
        let mut tolerances = Vec::from_iter(columns.iter().flatten().flatten().filter_map(|it| measure.tolerance(it)));
        tolerances.sort_by(f64::total_cmp);
        let errors = columns.iter().flatten().flatten().map(|it| measure.error(it));
        let shown = Vec::from_iter(errors.chain(tolerances.iter().copied().take(tolerances.len().div_ceil(2))));
        let floor = if measure == Measure::Ulps { LEAST_ULPS } else { 0.0 };
        let scale = Scale::new(&shown, self.spacing, floor, rows);

        // Each thing is drawn over those before it.
        let mut cells = vec![vec![Plain.of(" "); axis.columns()]; rows];
        cells.iter_mut().for_each(|row| row[self.cursor] = Key.of("┊"));
        for (column, worst) in columns.iter().enumerate() {
            let mut put = |row: Option<usize>, span: &Span| {
                row.and_then(|row| cells.get_mut(row)).map(|row| row[column] = span.clone())
            };
            let others = series.first().map_or(&[][..], |all| axis.within(column, all));
            let dotted = BTreeSet::from_iter(others.iter().map(|it| scale.row_of(measure.error(it))));
            dotted.into_iter().for_each(|row| _ = put(row, &Faint.of("·")));
            put(
                worst
                    .iter()
                    .flatten()
                    .find_map(|it| scale.row_of(measure.tolerance(it).filter(|it| *it <= scale.ends[1])?)),
                &Warning.of("─"),
            );
            for (index, sample) in worst.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?))) {
                put(scale.row_of(measure.error(sample)), &mark(index, sample.is_right));
            }
        }
        let ticks = scale.ticks();
        for (row, cells) in cells.into_iter().enumerate().rev() {
            let tick = ticks.iter().find(|&&tick| scale.row_of(tick) == Some(row)).map(|&tick| label(tick));
            let tick = tick.or((row == scale.rows).then(|| "∞, NaN".into()));
            let margin = format!(
                "{:>1$}{2}",
                tick.as_deref().unwrap_or_default(),
                MARGIN - 1,
                if tick.is_some() { '┤' } else { '│' }
            );
            page.line([Faint.of(margin)].into_iter().chain(cells).collect());
        }
        self.write_axis(&Vec::from_iter(columns.iter().map(|it| it.iter().flatten().any(|it| !it.is_right))), page);
    }

    fn write_axis(&self, are_wrong: &[bool], page: &mut Page) {
        let (mut labels, mut ticked) = (vec![' '; MARGIN + self.axis.columns()], Vec::new());
        for (column, label) in self.axis.ticks() {
            let start = (MARGIN + column).saturating_sub(label.len() / 2).min(labels.len().saturating_sub(label.len()));
            if labels.iter().skip(start.saturating_sub(1)).take(label.len() + 2).all(|it| *it == ' ') {
                labels[start..].iter_mut().zip(label.chars()).for_each(|(cell, letter)| *cell = letter);
                ticked.push(column);
            }
        }
        let foot = are_wrong.iter().enumerate().map(|(column, is_wrong)| match (is_wrong, ticked.contains(&column)) {
            _ if column == self.cursor => Key.of("▲"),
            (true, is_tick) => Bad.of(if is_tick { "┯" } else { "━" }),
            (false, is_tick) => Faint.of(if is_tick { "┬" } else { "─" }),
        });
        page.line([Faint.of(format!("{:>MARGIN$}", "└"))].into_iter().chain(foot).collect());
        page.line(vec![Faint.of(String::from_iter(labels))]);
    }
}
