//! The chart of a float function's error, with a cursor that reads out one sample. It opens on the range that fails, and
//! each new range is measured afresh on the devices.

mod commands;
mod series;

use std::sync::Arc;

use clarith_arith::float::{self, Format};
use clarith_arith::{Input, Name, Tuple, Type, Value};
use clarith_tests::error_chart::{ErrorSample, Sampling, Spacing, Window};
use clarith_tests::harness::Subject;
use crossterm::event::Event;
use ratatui::layout::Rect;

use self::series::{Series, measured, subject_of};
use crate::device_name::device_name;
use crate::figures::accuracy::{MARGIN, Measure, Plot, mark};
use crate::figures::axis::{Axis, label};
use crate::figures::number;
use crate::message::{ChartRequest, Effect, Message};
use crate::model::{Model, NodeId};
use crate::ui::Role::{Bad, Faint, Good, Key, Plain, Strong, Warning};
use crate::ui::{Canvas, Navigation, Page, Row, TextField, below, inside, shortened};
use crate::view::{Context, View};

/// How many operands a device is given for each range.
const SAMPLES: usize = 8192;
const RANGE_PROMPT: &str = "Range: ";

pub struct AccuracyChart {
    title: String,
    node: NodeId,
    ty: Type,
    /// `None` for a function that is known only from a report, and so cannot be measured.
    subject: Option<Arc<Subject>>,
    /// The operands with the run's worst error. The chart varies the first of them, and keeps the others.
    around: Tuple,
    /// That error in the words of the run's summary, and the rank of its first operand, which is always measured.
    worst_of_run: Option<(String, i64)>,
    failing: Vec<Window>,
    series: Vec<Series>,
    request: Option<Arc<ChartRequest>>,
    axis: Axis,
    earlier: Vec<Window>,
    measure: Measure,
    /// The scale of the y axis.
    spacing: Spacing,
    cursor: i64,
    /// If it is false, the cursor jumps to the worst error when samples arrive.
    is_cursor_placed: bool,
    /// While a range is typed: its field, and why it was refused.
    range_field: Option<(TextField, Option<&'static str>)>,
}

fn default_operand(input: &Input) -> (Name, Value) {
    (input.name, Value::new(input.ty, if input.ty.is_float() { Format::of(input.ty).nearest(1.5) } else { 2 }))
}

impl AccuracyChart {
    pub fn applies(model: &Model, node: NodeId) -> bool {
        subject_of(model, node).is_some()
            || measured(model, node).any(|(.., it)| it.binades.is_some() || !it.error_samples.is_empty())
    }

    pub fn open(node: NodeId, cx: &mut Context) {
        let model = &*cx.model;
        let subject = subject_of(model, node).cloned();
        let worst =
            measured(model, node).max_by(|left, right| left.2.share_of_bound().total_cmp(&right.2.share_of_bound()));
        let mut around =
            Tuple::from_iter(subject.iter().flat_map(|it| it.spec.signature.inputs.iter().map(default_operand)));
        for (name, value) in worst.iter().flat_map(|(.., accuracy)| accuracy.worst_tuple()) {
            if subject.is_none() || around.get(&name).is_some_and(|own| own.ty == value.ty) {
                around.insert(name, value);
            }
        }
        let Some(first) = around.values().next().filter(|first| first.ty.is_float()).cloned() else { return };
        let format = Format::of(first.ty);
        let mut failing =
            worst.map(|(_, result, it)| it.failing_windows(result.evidence.example())).unwrap_or_default();
        failing.retain(|window| window.format == format);
        let stored = measured(model, node).filter(|(column, ..)| column.report.is_some() || subject.is_none());
        let window = failing.first().cloned().unwrap_or(Window::whole(format));
        let mut chart = Self {
            title: model.tree.item_of(node).map_or(&model.tree[node].label, |item| &item.label).clone(),
            worst_of_run: worst.map(|(.., it)| (it.worst_in_words(), format.rank(first.word()))),
            series: stored.filter_map(|(column, _, accuracy)| Series::stored(column, accuracy, format)).collect(),
            measure: if worst.is_some_and(|(.., it)| it.closeness.is_some()) {
                Measure::Absolute
            } else {
                Measure::Ulps
            },
            axis: Axis::new(window.clone(), 0),
            ty: first.ty,
            request: None,
            earlier: Vec::new(),
            spacing: Spacing::Logarithmic,
            cursor: 0,
            is_cursor_placed: false,
            range_field: None,
            node,
            subject,
            around,
            failing,
        };
        chart.show(window, cx);
        cx.open(chart);
    }

    /// Puts the `window` on the axis, and has the devices measure it.
    fn show(&mut self, window: Window, cx: &mut Context) {
        self.is_cursor_placed &= window.ranks.contains(&self.cursor);
        let known =
            self.is_cursor_placed.then_some(self.cursor).into_iter().chain(self.worst_of_run.as_ref().map(|it| it.1));
        let sampling =
            Sampling { window: window.clone(), count: SAMPLES, known: known.collect(), around: self.around.clone() };
        self.axis = Axis::new(window, usize::from(inside(cx.area).width).saturating_sub(MARGIN));
        self.series.retain(|series| series.device.is_none());
        self.request = self.subject.clone().map(|subject| ChartRequest { subject, sampling }.into());
        if let Some(request) = self.request.clone() {
            let devices = cx.model.devices.chosen_for(request.subject.language()).unwrap_or_default();
            let live = devices.iter().map(|it| Series {
                name: device_name(it),
                device: Some(it.label.clone()),
                samples: None,
            });
            self.series.splice(..0, live);
            cx.effect(Effect::Chart { request, devices, build: cx.model.settings.build.clone() });
        }
        if !self.is_cursor_placed {
            self.cursor = *self.axis.window.ranks.start();
            self.go_to_worst();
        }
    }

    fn go_to_column(&mut self, column: usize) {
        let column = column.min(self.axis.columns() - 1);
        let worst =
            self.series.iter().find_map(|series| self.measure.worst(self.axis.within(column, series.samples())));
        (self.cursor, self.is_cursor_placed) = (worst.map_or(self.axis.start_of(column), |sample| sample.rank), true);
    }

    fn shift(&mut self, by: isize) {
        self.go_to_column(self.axis.column_of(self.cursor).saturating_add_signed(by));
    }

    fn in_range(&self) -> impl Iterator<Item = &ErrorSample> {
        self.series.iter().flat_map(Series::samples).filter(|sample| self.axis.window.ranks.contains(&sample.rank))
    }

    /// Among equals, it is the one that the run named.
    fn worst(&self) -> Option<&ErrorSample> {
        let is_runs = |sample: &ErrorSample| self.worst_of_run.as_ref().is_some_and(|it| it.1 == sample.rank);
        self.in_range().max_by(|left, right| left.compare(right).then(is_runs(left).cmp(&is_runs(right))))
    }

    fn go_to_worst(&mut self) {
        self.cursor = self.worst().map_or(self.cursor, |sample| sample.rank);
    }

    fn operand(&self, rank: i64) -> String {
        float::decimal(self.ty, self.axis.window.format.at_rank(rank))
    }

    /// The sample at the cursor, or else the worst in its column.
    fn readout(&self, index: usize, series: &Series) -> Row {
        let samples = self.axis.within(self.axis.column_of(self.cursor), series.samples());
        let sample = samples.iter().find(|sample| sample.rank == self.cursor).or(self.measure.worst(samples));
        let mut row = vec![mark(index, sample.is_none_or(|it| it.is_right)), Plain.of(" ")];
        match (&series.samples, sample) {
            (None, _) => row.push(Faint.of("measuring…")),
            (Some(Err(problem)), _) => row.push(Bad.of(problem.lines().next().unwrap_or_default())),
            (_, None) => row.push(Faint.of("nothing was tried here")),
            (_, Some(sample)) => {
                row.push(Strong.of(format!("at {}: ", self.operand(sample.rank))));
                row.push(if sample.is_right { Good } else { Bad }.of(self.measure.in_words(sample)));
                row.extend(sample.results.as_ref().map(|[nearest, actual]| match nearest == actual {
                    true => Plain.of(format!(", gave {}", actual.decimal())),
                    false => Plain.of(format!(", gave {}, for {}", actual.decimal(), nearest.decimal())),
                }));
            }
        }
        row.push(Faint.of(format!(" · {}", series.name)));
        row
    }

    /// The worst error of the chart, above that of the run. Each says what it is the worst of.
    fn summary(&self) -> [Row; 2] {
        let count = self.in_range().count();
        let is_whole = self.subject.is_some() && self.axis.window.count() <= SAMPLES as i128;
        let among = if is_whole { "every float here".into() } else { format!("{} samples here", number(count)) };
        let operands = |rank| {
            let value = |(at, (name, value)): (usize, (&Name, &Value))| {
                format!("{name} = {}", if at == 0 { self.operand(rank) } else { value.literal() })
            };
            Vec::from_iter(self.around.iter().enumerate().map(value)).join(", ")
        };
        let here = self.worst().map(|it| {
            vec![
                Faint.of(format!("Worst of {among}: ")),
                Plain.of(format!("{}, at {}", self.measure.in_words(it), operands(it.rank))),
            ]
        });
        let of_run = self
            .worst_of_run
            .as_ref()
            .map(|(words, _)| vec![Faint.of("Worst of the run's operands: "), Plain.of(words)]);
        [here, of_run].map(Option::unwrap_or_default)
    }
}

impl View for AccuracyChart {
    fn title(&self) -> &str {
        "Accuracy"
    }

    fn is_typing(&self) -> bool {
        self.range_field.is_some()
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        if let Some((field, problem)) = &mut self.range_field {
            field.edit(event);
            *problem = None;
        }
    }

    fn navigate(&mut self, navigation: Navigation, cx: &mut Context) {
        let area = inside(cx.area);
        match navigation {
            Navigation::Lines(count) | Navigation::Wheel(_, count) => self.shift(count.signum()),
            Navigation::Pages(count) => self.shift(8 * count),
            Navigation::Home => self.go_to_column(0),
            Navigation::End => self.go_to_column(usize::MAX),
            Navigation::Click(at) if area.contains(at) => {
                self.go_to_column(usize::from(at.x - area.x).saturating_sub(MARGIN))
            }
            Navigation::Click(_) | Navigation::OtherPane => {}
        }
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        let Message::ChartMeasured(request, device, samples) = message else { return };
        let is_asked = self.request.as_ref().is_some_and(|asked| Arc::ptr_eq(asked, request));
        if let Some(series) = self.series.iter_mut().find(|it| is_asked && it.device.as_ref() == Some(device)) {
            series.samples = Some(samples.clone());
            if !std::mem::replace(&mut self.is_cursor_placed, true) {
                self.go_to_worst();
            }
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        self.axis = Axis::new(self.axis.window.clone(), usize::from(inside(cx.area).width).saturating_sub(MARGIN));
        // Saving the function's source replaces its subject, and then the chart is measured again.
        let current = subject_of(cx.model, self.node);
        if current.map(Arc::as_ptr) == self.subject.as_ref().map(Arc::as_ptr) {
            return;
        }
        let signature = |subject: Option<&Arc<Subject>>| subject.map(|it| it.spec.signature.clone());
        let is_alike = signature(current) == signature(self.subject.as_ref());
        (self.subject, self.worst_of_run) = (current.filter(|_| is_alike).cloned(), None);
        if is_alike {
            self.show(self.axis.window.clone(), cx);
        }
        self.series.retain(|series| is_alike || series.device.is_none());
    }

    fn draw(&self, _: &Model, area: Rect, canvas: &mut Canvas) {
        let Window { ranks, spacing, .. } = &self.axis.window;
        // The ends get as few digits as tell them well apart.
        let ends = [ranks.start(), ranks.end()].map(|&rank| self.axis.window.value(rank));
        let digits = (ends[0].abs().max(ends[1].abs()) / (ends[1] - ends[0])).log10().clamp(0.0, 14.0) as usize + 2;
        let [first, last] = ends.map(|end| label(format!("{end:.digits$e}").parse().unwrap_or(end)));
        let title = format!("{} of {}", self.measure.name(), self.title);
        let [across, up] = [*spacing, self.spacing].map(|it| if it == Spacing::Linear { "linear" } else { "log" });
        let (pane, area) = (area, canvas.pane(area, &title, true));
        canvas.footnote(
            pane,
            &[
                Strong.of(format!(" {first} to {last}")),
                Faint.of(" · "),
                Warning.of("──"),
                Faint.of(format!(" tolerance · x {across} · y {up} ")),
            ],
        );

        let mut page = Page::new(area.width);
        let rows = usize::from(area.height).saturating_sub(4 + self.series.len().max(1)).max(2);
        let series = &Vec::from_iter(self.series.iter().map(Series::samples));
        let cursor = self.axis.column_of(self.cursor);
        Plot { axis: &self.axis, series, measure: self.measure, spacing: self.spacing, cursor }.write(rows, &mut page);
        self.series
            .iter()
            .enumerate()
            .for_each(|(index, it)| page.line(shortened(&self.readout(index, it), page.width)));
        match (&self.series[..], &self.subject) {
            ([], Some(_)) => page.text(Bad, "No device is chosen. Screen 1 has them."),
            ([], None) => page.text(Bad, "The function has changed, and this chart is no longer of it."),
            _ => {}
        }
        canvas.rows(area, page.rows());
        let foot = below(area, area.height.saturating_sub(2));
        let Some((field, problem)) = &self.range_field else { return canvas.rows(foot, &self.summary()) };
        let remark =
            problem.map_or(Faint.of("Two numbers, such as -12 to 4."), |problem| Bad.of(format!("✗ {problem}")));
        canvas.rows(foot, &[vec![Key.of(RANGE_PROMPT)], vec![remark]]);
        let indent = foot.width.min(RANGE_PROMPT.len() as u16);
        field.draw(Rect { x: foot.x + indent, width: foot.width - indent, ..foot }, true, canvas);
    }
}
