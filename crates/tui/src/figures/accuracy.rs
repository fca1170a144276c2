//! The plot of a float function's error in ulps along a range of its operand. The first series is drawn as bars, the
//! others as marks, and the error bound as a line.

use clarith_arith::Type;
use clarith_arith::float::{self, Format, ulps_in_words};
use clarith_tests::profile::{ErrorSample, Ranks};

use crate::ui::Role::{Accent, Bad, Faint, Key, Plain, Strong, Warning};
use crate::ui::{Page, Row, Span};

/// The width of the vertical scale at the left.
pub const MARGIN: usize = 8;

/// The scale is logarithmic, between these powers of two at most.
const MIN_EXPONENT: f64 = -3.0;
const MAX_EXPONENT: f64 = 24.0;

const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MARKS: [char; 5] = ['█', '●', '◆', '■', '▲'];

/// The horizontal axis. A float's rank is its position among all floats in order. The ranks are shared evenly among
/// the columns, so each binade gets the same room.
pub struct Axis {
    pub ty: Type,
    pub ranks: Ranks,
    pub columns: usize,
}

impl Axis {
    pub fn new(ty: Type, ranks: Ranks, width: usize) -> Self {
        let axis = Self { ty, ranks, columns: 1 };
        Self { columns: axis.count().min(width.saturating_sub(MARGIN).max(1) as i128) as usize, ..axis }
    }

    pub fn count(&self) -> i128 {
        i128::from(*self.ranks.end()) - i128::from(*self.ranks.start()) + 1
    }

    /// The first rank of a column. For the column after the last, it is one past the end of the range.
    pub fn start_of(&self, column: usize) -> i64 {
        let columns = self.columns as i128;
        (i128::from(*self.ranks.start()) + (self.count() * column as i128 + columns - 1) / columns) as i64
    }

    pub fn column_of(&self, rank: i64) -> usize {
        let offset = (i128::from(rank) - i128::from(*self.ranks.start())).clamp(0, self.count() - 1);
        (offset * self.columns as i128 / self.count()) as usize
    }

    /// The samples that fall in a column. `samples` must be sorted by rank.
    pub fn within<'a>(&self, column: usize, samples: &'a [ErrorSample]) -> &'a [ErrorSample] {
        let [start, end] =
            [column, column + 1].map(|it| samples.partition_point(|sample| sample.rank < self.start_of(it)));
        &samples[start..end]
    }

    pub fn label(&self, rank: i64) -> String {
        float::decimal(self.ty, Format::of(self.ty).at_rank(rank))
    }
}

/// The sample with the largest error, except that any wrong sample is worse than any right one.
pub fn worst(samples: &[ErrorSample]) -> Option<&ErrorSample> {
    samples.iter().max_by(|left, right| right.is_right.cmp(&left.is_right).then(left.ulps.total_cmp(&right.ulps)))
}

pub fn mark(series: usize) -> Span {
    if series == 0 { Accent } else { Strong }.of(MARKS[series % MARKS.len()])
}

struct Scale {
    top_exponent: f64,
    rows: usize,
}

impl Scale {
    /// The height of a bar, in eighths of a row. It is at least 1.
    fn height(&self, ulps: f64) -> usize {
        let share = (ulps.log2() - MIN_EXPONENT) / (self.top_exponent - MIN_EXPONENT);
        ((share.clamp(0.0, 1.0) * (8 * self.rows) as f64).ceil() as usize).max(1)
    }

    fn row_of(&self, ulps: f64) -> usize {
        (self.height(ulps) - 1) / 8
    }

    /// A wrong sign of zero has no error, and must still stand out.
    fn height_of(&self, sample: &ErrorSample) -> usize {
        let is_hidden = !sample.is_right && sample.ulps <= sample.allowed.unwrap_or(0.0);
        self.height(if is_hidden { f64::INFINITY } else { sample.ulps })
    }
}

/// Writes the plot in `rows` rows, and its axis in two more.
pub fn write(axis: &Axis, series: &[&[ErrorSample]], cursor: usize, rows: usize, page: &mut Page) {
    let columns = Vec::from_iter(
        (0..axis.columns).map(|it| Vec::from_iter(series.iter().map(|all| worst(axis.within(it, all))))),
    );
    let shown = || columns.iter().flatten().flatten();
    let highest = shown().map(|it| it.ulps.max(2.0 * it.allowed.unwrap_or(0.0))).fold(2.0, f64::max);
    let scale = Scale { top_exponent: highest.log2().ceil().min(MAX_EXPONENT), rows };
    let bound = shown().find_map(|sample| sample.allowed);
    for row in (0..rows).rev() {
        let label = match bound.filter(|bound| scale.row_of(*bound) == row) {
            Some(bound) => Warning.of(format!("{:>6.6} ", ulps_in_words(bound))),
            None if row == rows - 1 && scale.top_exponent > 13.0 => {
                Faint.of(format!("{:>6} ", format!("2^{}", scale.top_exponent)))
            }
            None if row == rows - 1 => Faint.of(format!("{:>6} ", scale.top_exponent.exp2())),
            None if row == 0 => Faint.of("   1/8 "),
            None => Plain.repeated(" ", MARGIN - 1),
        };
        let cells = columns.iter().enumerate().map(|(at, column)| cell(column, &scale, row, at == cursor));
        page.line([label, Faint.of("│")].into_iter().chain(cells).collect());
    }
    let is_wrong = |column: &Vec<Option<&ErrorSample>>| column.iter().flatten().any(|sample| !sample.is_right);
    let foot = columns.iter().enumerate().map(|(at, column)| match (at == cursor, is_wrong(column)) {
        (true, _) => Key.of("▲"),
        (false, true) => Bad.of("✗"),
        (false, false) => Faint.of("─"),
    });
    page.line([Faint.of("  ulps └")].into_iter().chain(foot).collect());
    page.line(axis_labels(axis));
}

fn cell(column: &[Option<&ErrorSample>], scale: &Scale, row: usize, is_cursor: bool) -> Span {
    let samples = column.iter().enumerate().filter_map(|(series, sample)| Some((series, (*sample)?)));
    let marked = samples.clone().rfind(|(series, sample)| *series > 0 && (scale.height_of(sample) - 1) / 8 == row);
    let bar = column.first().copied().flatten().map(|sample| (sample, scale.height_of(sample).saturating_sub(8 * row)));
    let is_bound = samples.clone().any(|(_, sample)| sample.allowed.is_some_and(|bound| scale.row_of(bound) == row));
    match (marked, bar) {
        (Some((series, sample)), _) if sample.is_right => mark(series),
        (Some((series, _)), _) => Bad.of(mark(series).text()),
        (_, Some((sample, eighths @ 1..))) => {
            if sample.is_right { Accent } else { Bad }.of(EIGHTHS[eighths.min(8) - 1])
        }
        _ if is_cursor => Key.of("┊"),
        _ if is_bound => Warning.of("─"),
        _ => Plain.of(" "),
    }
}

/// Labels for both ends of the axis, and for as many places between them as fit.
fn axis_labels(axis: &Axis) -> Row {
    let last = axis.label(*axis.ranks.end());
    let mut line = format!("{:MARGIN$}{}", "", axis.label(*axis.ranks.start()));
    let last_start = (MARGIN + axis.columns).saturating_sub(last.len());
    let format = Format::of(axis.ty);
    let landmarks = [-1.0, 0.0, 1.0].map(|value| format.rank(format.nearest(value)));
    let has_landmarks = landmarks.iter().any(|rank| axis.ranks.contains(rank));
    let middle = (!has_landmarks).then(|| axis.start_of(axis.columns * 2 / 5));
    for rank in landmarks.into_iter().chain(middle).filter(|rank| axis.ranks.contains(rank)) {
        let (start, label) = (MARGIN + axis.column_of(rank), axis.label(rank));
        if start > line.len() && start + label.len() < last_start {
            line = format!("{line:start$}{label}");
        }
    }
    vec![Faint.of(format!("{:last_start$}{last}", line + " "))]
}
