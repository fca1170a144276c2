//! The chart of a float function's error, with a cursor that reads out one sample. Zooming in measures the smaller
//! range again on the devices.

use std::sync::Arc;

use clarith_arith::float::{Format, two_to, ulps_in_words};
use clarith_arith::{Input, Name, Tuple, Type, Value};
use clarith_tests::harness::Subject;
use clarith_tests::plan::Origin;
use clarith_tests::profile::{self, ErrorSample, Ranks};
use clarith_tests::report::Accuracy;
use ratatui::layout::Rect;

use crate::figures::accuracy::{self, Axis, MARGIN, worst};
use crate::message::{ChartRequest, Effect, Message};
use crate::model::{Column, Model, NodeId};
use crate::ui::Role::{Bad, Faint, Good, Plain, Strong};
use crate::ui::{Canvas, Navigation, Page, Row, inside, shortened};
use crate::view::{AppRequest, Command, Commands, Context, View};

/// Zooming in once divides the range by this.
const ZOOM: i128 = 16;

/// A run of right results has edges worth visiting only if it covers at least one part in this many of the range.
const LONG_RUN_DIVISOR: i128 = 128;

struct Series {
    name: String,
    is_stored: bool,
    /// `None` while the device measures.
    samples: Option<Result<Vec<ErrorSample>, String>>,
}

impl Series {
    fn samples(&self) -> &[ErrorSample] {
        self.samples.as_ref().and_then(|it| it.as_deref().ok()).unwrap_or_default()
    }
}

pub struct AccuracyChart {
    title: String,
    node: NodeId,
    /// `None` for a function that is known only from a report, and so cannot be measured.
    subject: Option<Arc<Subject>>,
    /// The operands with the worst error so far. The chart varies the first of them, and keeps the others.
    around: Tuple,
    series: Vec<Series>,
    axis: Axis,
    /// The ranges that were zoomed in from.
    wider: Vec<Ranks>,
    cursor: i64,
    /// Whether a run or the user has put the cursor somewhere.
    is_cursor_placed: bool,
}

impl Commands for AccuracyChart {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new(&["Esc", "a"], "back", "Close the chart", |_, cx| cx.request(AppRequest::ClosePopup)),
        Command::new(
            &["+", "=", "Enter"],
            "zoom in",
            "Zoom in on the cursor, and measure that range afresh",
            Self::zoom_in,
        )
        .when(|it, _| it.subject.is_some() && it.axis.count() > it.axis.columns as i128),
        Command::new(&["-"], "out", "Zoom out", Self::zoom_out).when(|it, _| !it.wider.is_empty()),
        Command::<Self>::new(
            &["n"],
            "next edge",
            "Go to where results next turn from right to wrong, or back",
            |it, _| it.go_to_edge(),
        ),
        Command::<Self>::new(&["w"], "worst", "Go to the worst error", |it, _| it.go_to_worst()),
        Command::<Self>::new(&["Left", "h"], "move", "Left by a column", |it, _| it.shift(-1)),
        Command::<Self>::new(&["Right", "l"], "move", "Right by a column", |it, _| it.shift(1)),
    ];
}

fn subject_of(model: &Model, node: NodeId) -> Option<&Arc<Subject>> {
    let Origin::Sweep(sweep) = &model.tree.item_of(node)?.source else { return None };
    sweep.subject.charted_input().map(|_| &sweep.subject)
}

/// The measured accuracy of the node's own case, or of the first case below it that has one.
fn accuracy_in<'a>(column: &'a Column, model: &Model, node: NodeId) -> Option<&'a Accuracy> {
    let of_floats = |it: &&Accuracy| it.worst_operands.first().is_some_and(|first| first.value.ty.is_float());
    let of_case = |case| column.cell(case)?.record.as_ref()?.result.accuracy.as_deref().filter(of_floats);
    let is_one_function = model.tree[node].is_case() || model.tree[node].item.is_some();
    is_one_function.then(|| model.tree.cases(node).find_map(of_case))?
}

/// The worst error of each binade, at its least operand.
fn stored_series(column: &Column, accuracy: &Accuracy, format: Format) -> Option<Series> {
    let binades = accuracy.binades.as_ref()?;
    let side = |(sign, errors): (f64, &Vec<Option<f32>>)| {
        let sample = |(exponent, ulps): (i32, &Option<f32>)| {
            let (rank, ulps) =
                (format.rank(format.nearest(sign * two_to(exponent.clamp(-1074, 1023)))), f64::from((*ulps)?));
            // A report lists wrong ranges only for a failure. If the bound varies, the report has it only at the
            // worst operands.
            let is_right = accuracy.ranges.is_empty() || accuracy.allowed_ulps.is_none_or(|allowed| ulps <= allowed);
            Some(ErrorSample { rank, ulps, allowed: accuracy.allowed_ulps, is_right, results: None })
        };
        Vec::from_iter((binades.first_exponent..=i32::MAX).zip(errors).filter_map(sample))
    };
    let mut samples = [(-1.0, &binades.negative), (1.0, &binades.positive)].map(side).concat();
    samples.sort_by_key(|sample| sample.rank);
    Some(Series { name: format!("by binade, {}", column.title()), is_stored: true, samples: Some(Ok(samples)) })
}

fn default_operand(input: &Input) -> (Name, Value) {
    (input.name, Value::new(input.ty, if input.ty.is_float() { Format::of(input.ty).nearest(1.5) } else { 2 }))
}

impl AccuracyChart {
    pub fn applies(model: &Model, node: NodeId) -> bool {
        let has_binades = |column| accuracy_in(column, model, node).is_some_and(|it| it.binades.is_some());
        subject_of(model, node).is_some() || model.results.columns.iter().any(has_binades)
    }

    pub fn open(node: NodeId, cx: &mut Context) {
        let model = &*cx.model;
        let (subject, columns) = (subject_of(model, node).cloned(), &model.results.columns);
        let known =
            Vec::from_iter(columns.iter().filter_map(|column| Some((column, accuracy_in(column, model, node)?))));
        let mut around =
            Tuple::from_iter(subject.iter().flat_map(|it| it.spec.signature.inputs.iter().map(default_operand)));
        let worst = known.iter().map(|(_, it)| it).max_by(|left, right| left.max_ulps.total_cmp(&right.max_ulps));
        for operand in worst.iter().flat_map(|it| &it.worst_operands) {
            let fits =
                |name: &Name| subject.is_none() || around.get(name).is_some_and(|own| own.ty == operand.value.ty);
            let name = operand.name.parse().ok().filter(fits);
            around.extend(name.map(|name| (name, operand.value.clone())));
        }
        let Some(first) = around.values().next().filter(|first| first.ty.is_float()) else { return };
        let (ty, format): (Type, _) = (first.ty, Format::of(first.ty));
        let stored = known.iter().filter(|(column, _)| column.report.is_some() || subject.is_none());
        let mut chart = Self {
            title: model.tree.item_of(node).map_or(&model.tree[node].label, |item| &item.label).clone(),
            series: stored.filter_map(|(column, accuracy)| stored_series(column, accuracy, format)).collect(),
            axis: Axis::new(ty, format.rank(format.infinity() | format.sign())..=format.rank(format.infinity()), 0),
            wider: Vec::new(),
            cursor: format.rank(first.word()),
            is_cursor_placed: !known.is_empty(),
            node,
            subject,
            around,
        };
        chart.measure(cx);
        cx.open(chart);
    }

    fn measure(&mut self, cx: &mut Context) {
        let Some(subject) = self.subject.clone() else { return };
        let devices = cx.model.devices.chosen_for(subject.language()).unwrap_or_default();
        self.series.retain(|series| series.is_stored);
        self.series.splice(
            ..0,
            devices.iter().map(|it| Series { name: it.label.to_string(), is_stored: false, samples: None }),
        );
        if let Some(first) = self.around.values_mut().next() {
            *first = Value::new(first.ty, Format::of(first.ty).at_rank(self.cursor));
        }
        let request = ChartRequest { subject, ranks: self.axis.ranks.clone(), around: self.around.clone() };
        cx.effect(Effect::Chart { request: request.into(), devices, build: cx.model.settings.build.clone() });
    }

    fn zoom_in(&mut self, cx: &mut Context) {
        let count = (self.axis.count() / ZOOM).max(self.axis.columns as i128);
        let (first, last) = (i128::from(*self.axis.ranks.start()), i128::from(*self.axis.ranks.end()));
        let start = (i128::from(self.cursor) - count / 2).clamp(first, last + 1 - count);
        self.wider.push(std::mem::replace(&mut self.axis.ranks, start as i64..=(start + count - 1) as i64));
        self.measure(cx);
    }

    fn zoom_out(&mut self, cx: &mut Context) {
        self.axis.ranks = self.wider.pop().unwrap_or(self.axis.ranks.clone());
        self.measure(cx);
    }

    fn go_to_column(&mut self, column: usize) {
        let column = column.min(self.axis.columns - 1);
        let worst = self.series.iter().find_map(|series| worst(self.axis.within(column, series.samples())));
        self.cursor = worst.map_or(self.axis.start_of(column), |sample| sample.rank);
        self.is_cursor_placed = true;
    }

    fn shift(&mut self, by: isize) {
        self.go_to_column(self.axis.column_of(self.cursor).saturating_add_signed(by));
    }

    fn go_to_worst(&mut self) {
        let columns = self
            .series
            .iter()
            .flat_map(|it| (0..self.axis.columns).filter_map(|at| worst(self.axis.within(at, it.samples()))));
        self.cursor = worst(&Vec::from_iter(columns.cloned())).map_or(self.cursor, |sample| sample.rank);
    }

    /// Moves to the next wrong operand that borders on a long run of right ones.
    fn go_to_edge(&mut self) {
        let samples = self.series.iter().flat_map(Series::samples);
        let mut samples = Vec::from_iter(samples.filter(|sample| self.axis.ranks.contains(&sample.rank)));
        samples.sort_by_key(|sample| sample.rank);
        let runs = Vec::from_iter(samples.chunk_by(|left, right| left.is_right == right.is_right));
        let is_long_run = |run: &[&ErrorSample]| {
            let width = i128::from(run[run.len() - 1].rank) - i128::from(run[0].rank);
            run[0].is_right && width * LONG_RUN_DIVISOR >= self.axis.count()
        };
        let edge = |pair: &[&[&ErrorSample]]| match pair {
            [before, after] if is_long_run(before) => Some(after[0].rank),
            [before, after] if is_long_run(after) => Some(before[before.len() - 1].rank),
            _ => None,
        };
        let edges = Vec::from_iter(runs.windows(2).filter_map(edge));
        self.cursor = edges.iter().find(|&&edge| edge > self.cursor).or(edges.first()).copied().unwrap_or(self.cursor);
    }

    /// The sample at the cursor, or else the worst in its column.
    fn readout(&self, index: usize, series: &Series) -> Row {
        let samples = self.axis.within(self.axis.column_of(self.cursor), series.samples());
        let mut row = vec![accuracy::mark(index), Plain.of(" ")];
        match (&series.samples, samples.iter().find(|sample| sample.rank == self.cursor).or(worst(samples))) {
            (None, _) => row.push(Faint.of("measuring…")),
            (Some(Err(problem)), _) => row.push(Bad.of(problem.lines().next().unwrap_or_default())),
            (_, None) => row.push(Faint.of("nothing was tried here")),
            (_, Some(sample)) => {
                let (role, glyph) = if sample.is_right { (Good, '✓') } else { (Bad, '✗') };
                row.push(role.of(format!("{glyph} {} ulps", ulps_in_words(sample.ulps))));
                row.extend(
                    (sample.rank != self.cursor).then(|| Plain.of(format!(" at {}", self.axis.label(sample.rank)))),
                );
                row.extend(sample.results.as_ref().map(|[nearest, actual]| match nearest == actual {
                    true => Plain.of(format!(": gave {}", actual.decimal())),
                    false => Plain.of(format!(": gave {}, for {}", actual.decimal(), nearest.decimal())),
                }));
            }
        }
        row.push(Faint.of(format!(" · {}", series.name)));
        row
    }

    fn operands(&self) -> Row {
        let mut others = self.around.iter().map(|(name, value)| (name, value.literal()));
        let first = others.next().map(|(name, _)| Strong.of(format!("{name} = {}", self.axis.label(self.cursor))));
        let others = others.map(|(name, value)| Plain.of(format!(", {name} = {value}")));
        let method = match &self.subject {
            None => String::new(),
            Some(_) if self.axis.count() <= profile::SAMPLES => " · every float in this range".into(),
            Some(_) => format!(" · the worst of {} samples", profile::SAMPLES),
        };
        first.into_iter().chain(others).chain([Faint.of(method)]).collect()
    }
}

impl View for AccuracyChart {
    fn title(&self) -> &str {
        "Accuracy"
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
        let is_asked = self.subject.as_ref().is_some_and(|it| Arc::ptr_eq(it, &request.subject))
            && request.ranks == self.axis.ranks;
        if let Some(series) = self.series.iter_mut().find(|it| is_asked && !it.is_stored && it.name == **device) {
            series.samples = Some(samples.clone());
            if !std::mem::replace(&mut self.is_cursor_placed, true) {
                self.go_to_worst();
            }
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        self.axis = Axis::new(self.axis.ty, self.axis.ranks.clone(), inside(cx.area).width.into());
        // Saving the function's source replaces its subject, and then the chart is measured again.
        let current = subject_of(cx.model, self.node);
        if current.map(Arc::as_ptr) == self.subject.as_ref().map(Arc::as_ptr) {
            return;
        }
        let signature = |subject: Option<&Arc<Subject>>| subject.map(|it| it.spec.signature.clone());
        let is_alike = signature(current) == signature(self.subject.as_ref());
        self.subject = current.filter(|_| is_alike).cloned();
        self.series.retain(|series| series.is_stored);
        self.measure(cx);
    }

    fn draw(&self, _: &Model, area: Rect, canvas: &mut Canvas) {
        let area = canvas.pane(area, &format!("Error of {} · the line is its bound", self.title), true);
        let mut page = Page::new(area.width);
        let rows = usize::from(area.height).saturating_sub(3 + self.series.len().max(1)).max(2);
        let samples = Vec::from_iter(self.series.iter().map(Series::samples));
        accuracy::write(&self.axis, &samples, self.axis.column_of(self.cursor), rows, &mut page);
        let readouts = self.series.iter().enumerate().map(|(index, series)| self.readout(index, series));
        [self.operands()].into_iter().chain(readouts).for_each(|row| page.line(shortened(&row, page.width)));
        match (&self.series[..], &self.subject) {
            ([], Some(_)) => page.text(Bad, "No device is chosen. Screen 1 has them."),
            ([], None) => page.text(Bad, "The function has changed, and this chart is no longer of it."),
            _ => {}
        }
        canvas.rows(area, page.rows());
    }
}
