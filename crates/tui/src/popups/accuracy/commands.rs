//! The chart's keys, and what they do.

use clarith_tests::error_chart::{ErrorSample, Spacing, Window};

use super::AccuracyChart;
use super::series::Series;
use crate::ui::TextField;
use crate::view::{AppRequest, Command, Commands, Context, View};

/// Zooming in once divides the range by this.
const ZOOM: usize = 8;
/// A run of right results has edges worth visiting only if it covers at least one part in this many of the range.
const LONG_RUN_DIVISOR: usize = 128;

impl Commands for AccuracyChart {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new(&["Enter"], "go", "Chart the range that was typed", Self::take_range).when(|it, _| it.is_typing()),
        Command::<Self>::new(&["Esc"], "cancel", "Keep the range as it is", |it, _| it.range_field = None)
            .when(|it, _| it.is_typing()),
        Command::new(&["Esc", "a"], "back", "Close the chart", |_, cx| cx.request(AppRequest::ClosePopup)),
        Command::<Self>::new(&["/"], "range", "Type a range, such as -12 to 4", |it, _| {
            it.range_field = Some((TextField::default(), None))
        }),
        Command::new(
            &["+", "=", "Enter"],
            "zoom in",
            "Zoom in on the cursor, and measure that range afresh",
            Self::zoom_in,
        )
        .when(|it, _| it.axis.window.count() > it.axis.columns() as i128),
        Command::<Self>::new(&["-"], "out", "Back to the range before, or out to every float", |it, cx| {
            let window = it.earlier.pop().unwrap_or(Window::whole(it.axis.window.format));
            it.show(window, cx);
        })
        .when(|it, _| !it.earlier.is_empty() || it.axis.window != Window::whole(it.axis.window.format)),
        Command::<Self>::new(
            &["m"],
            "measure",
            "Show the error in ulps, the absolute error or the relative error",
            |it, _| it.measure = it.measure.next(),
        ),
        Command::<Self>::new(&["x"], "x axis", "Make the operand's axis linear or logarithmic", |it, cx| {
            it.show(Window { spacing: other(it.axis.window.spacing), ..it.axis.window.clone() }, cx)
        }),
        Command::<Self>::new(&["y"], "y axis", "Make the error's axis linear or logarithmic", |it, _| {
            it.spacing = other(it.spacing)
        }),
        Command::<Self>::new(&["w"], "worst", "Go to the worst error in this range", |it, _| it.go_to_worst()),
        Command::new(&["f"], "failing range", "Go to the next range that fails", Self::next_failing)
            .when(|it, _| !it.failing.is_empty()),
        Command::<Self>::new(
            &["n"],
            "next edge",
            "Go to where results next turn from right to wrong, or back",
            |it, _| it.go_to_edge(),
        ),
        Command::<Self>::new(&["Left", "h"], "", "Left by a column", |it, _| it.shift(-1)),
        Command::<Self>::new(&["Right", "l"], "", "Right by a column", |it, _| it.shift(1)),
    ];
}

fn other(spacing: Spacing) -> Spacing {
    if spacing == Spacing::Linear { Spacing::Logarithmic } else { Spacing::Linear }
}

/// Two numbers, with spaces, `to`, `..` or a comma between them. The lesser comes first.
fn parse_range(text: &str) -> Option<[f64; 2]> {
    let text = text.replace("to", " ").replace("..", " ").replace(',', " ");
    let numbers = Option::<Vec<f64>>::from_iter(text.split_whitespace().map(|word| word.parse().ok()))?;
    let [first, second] = numbers[..] else { return None };
    (first.partial_cmp(&second)?.is_ne()).then(|| [first.min(second), first.max(second)])
}

impl AccuracyChart {
    /// Shows another range, which `-` comes back from.
    fn move_to(&mut self, window: Window, cx: &mut Context) {
        self.earlier.push(self.axis.window.clone());
        self.show(window, cx);
    }

    fn take_range(&mut self, cx: &mut Context) {
        let Some((field, _)) = self.range_field.take() else { return };
        match parse_range(field.text()) {
            Some(ends) => self.move_to(Window::between(self.axis.window.format, ends), cx),
            None => {
                self.range_field = Some((field, Some("Type two different numbers, such as -12 to 4, or 1e-6 to inf.")))
            }
        }
    }

    fn next_failing(&mut self, cx: &mut Context) {
        let next = self.failing.iter().position(|it| it.ranks == self.axis.window.ranks).map_or(0, |now| now + 1);
        self.move_to(self.failing[next % self.failing.len()].clone(), cx);
    }

    fn zoom_in(&mut self, cx: &mut Context) {
        let (Window { ranks, .. }, columns) = (&self.axis.window, self.axis.columns());
        let width = columns.div_ceil(ZOOM);
        let start = self.axis.column_of(self.cursor).saturating_sub(width / 2).min(columns - width);
        let last = if start + width < columns { self.axis.start_of(start + width) } else { *ranks.end() };
        // There is no use in fewer floats than columns.
        let first = self.axis.start_of(start).min(last.saturating_sub(columns as i64 - 1)).max(*ranks.start());
        let ranks = first..=last.max(first.saturating_add(columns as i64 - 1)).min(*ranks.end());
        self.move_to(Window { ranks, ..self.axis.window.clone() }, cx);
    }

    /// Moves to the next wrong operand that borders on a long run of right ones.
    fn go_to_edge(&mut self) {
        let samples = self.series.iter().flat_map(Series::samples);
        let mut samples = Vec::from_iter(samples.filter(|sample| self.axis.window.ranks.contains(&sample.rank)));
        samples.sort_by_key(|sample| sample.rank);
        let runs = Vec::from_iter(samples.chunk_by(|left, right| left.is_right == right.is_right));
        let is_long_run = |run: &[&ErrorSample]| run[0].is_right && run.len() * LONG_RUN_DIVISOR >= samples.len();
        let edge = |pair: &[&[&ErrorSample]]| match pair {
            [before, after] if is_long_run(before) => Some(after[0].rank),
            [before, after] if is_long_run(after) => Some(before[before.len() - 1].rank),
            _ => None,
        };
        let edges = Vec::from_iter(runs.windows(2).filter_map(edge));
        self.cursor = edges.iter().find(|&&edge| edge > self.cursor).or(edges.first()).copied().unwrap_or(self.cursor);
    }
}
