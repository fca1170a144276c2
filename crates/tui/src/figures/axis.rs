//! The horizontal axis of a chart, which shares a range of floats among columns, and the round numbers that label an axis.

use clarith_tests::error_chart::{ErrorSample, Spacing, Window};

/// The columns that a label gets, at the least.
const LABEL_ROOM: usize = 9;

pub struct Axis {
    pub window: Window,
    /// The rank of the first float in each column.
    starts: Vec<i64>,
}

/// The shorter of `0.001` and `1e-3`, without the noise in the last digits.
pub fn label(value: f64) -> String {
    let rounded: f64 = format!("{value:.13e}").parse().unwrap_or(value) + 0.0;
    let [plain, scientific] = [format!("{rounded}"), format!("{rounded:e}")];
    if plain.len() <= scientific.len() + 1 { plain } else { scientific }
}

/// At most about `count` multiples of 1, 2 or 5 times a power of ten, from `low` to `high`.
pub fn round_numbers([low, high]: [f64; 2], count: usize) -> Vec<f64> {
    let least = high / count.max(1) as f64 - low / count.max(1) as f64;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10_f64.powf(least.log10().floor()));
    let Some(step) = steps.into_iter().find(|&step| step >= least && step > 0.0) else { return vec![low] };
    (0..=count).map(|at| ((low / step).ceil() + at as f64) * step).filter(|&value| value <= high).collect()
}

/// At most about `count` powers of ten from `low` to `high`, which are positive. If they include 1, it is among them.
pub fn powers_of_ten([low, high]: [f64; 2], count: usize) -> Vec<f64> {
    let [first, last] = [(low.log10() - 1e-9).ceil(), (high.log10() + 1e-9).floor()].map(|it| it as i32);
    let strides = [1, 2, 3, 5, 10, 20, 50, 100, 200];
    let stride = strides.into_iter().find(|stride| (last - first) / stride < count as i32).unwrap_or(500);
    (first..=last).filter(|exponent| exponent % stride == 0).map(|exponent| 10_f64.powi(exponent)).collect()
}

impl Axis {
    pub fn new(window: Window, width: usize) -> Self {
        let columns = window.count().clamp(1, width.max(1) as i128) as usize;
        let (first, last) = (*window.ranks.start(), *window.ranks.end());
        let start = |column: usize| match window.count() == columns as i128 || column == 0 {
            true => first + column as i64,
            false => window.rank_at(column as f64 / columns as f64).min(last).max(first),
        };
        let mut starts = Vec::from_iter((0..columns).map(start));
        starts.sort_unstable();
        Self { starts, window }
    }

    pub fn columns(&self) -> usize {
        self.starts.len()
    }

    pub fn start_of(&self, column: usize) -> i64 {
        self.starts[column]
    }

    pub fn column_of(&self, rank: i64) -> usize {
        self.starts.partition_point(|&start| start <= rank).saturating_sub(1)
    }

    /// The samples that fall in a column. `samples` must be sorted by rank.
    pub fn within<'a>(&self, column: usize, samples: &'a [ErrorSample]) -> &'a [ErrorSample] {
        let samples = &samples[samples.partition_point(|it| it.rank < self.starts[column])..];
        let last = self.starts.get(column + 1).map_or(*self.window.ranks.end(), |next| next.saturating_sub(1));
        &samples[..samples.partition_point(|it| it.rank <= last)]
    }

    /// Round numbers and their columns. Those that matter most come first.
    pub fn ticks(&self) -> Vec<(usize, String)> {
        let (Window { format, ranks, spacing }, ends @ [low, high]) = (&self.window, self.window.ends());
        let count = (self.columns() / LABEL_ROOM).max(2);
        let (has_zero, greatest) = (low * high <= 0.0, low.abs().max(high.abs()));
        let least = if has_zero { format.value(1) } else { low.abs().min(high.abs()) };
        let values = match spacing {
            Spacing::Logarithmic if greatest > 100.0 * least => {
                let powers =
                    powers_of_ten([least, greatest], if low < 0.0 && high > 0.0 { count / 2 + 1 } else { count });
                [0.0].into_iter().chain(powers.into_iter().rev().flat_map(|power| [-power, power])).collect()
            }
            _ => round_numbers(ends, count),
        };
        let ticks = values.into_iter().map(|value| (format.rank(format.nearest(value)), label(value)));
        ticks.filter(|(rank, _)| ranks.contains(rank)).map(|(rank, label)| (self.column_of(rank), label)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_round_and_short() {
        let labels = |values: Vec<f64>| Vec::from_iter(values.into_iter().map(label)).join(" ");
        assert_eq!(labels(round_numbers([-12.1, 0.3], 7)), "-12 -10 -8 -6 -4 -2 0");
        assert_eq!(labels(round_numbers([0.1, 0.42], 4)), "0.1 0.2 0.3 0.4");
        assert_eq!(labels(powers_of_ten([1e-2, 1e9], 6)), "0.01 1 100 1e4 1e6 1e8");
        assert_eq!(labels(round_numbers([2.0, 2.0], 5)), "2");
    }
}
