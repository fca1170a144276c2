//! The panel of benchmarks. It measures the library's throughput, and draws bars that compare devices and back ends.

use std::time::{Duration, Instant};

use clarith_arith::constants::CONSTANTS;
use clarith_arith::curves::CURVES;
use clarith_arith::expr::Structure;
use clarith_core::backend::Backend;
use clarith_tests::bench::{self, BenchOptions, Measurement, Peaks};
use ratatui::layout::{Constraint, Rect};

use crate::figures::bench_chart::{self, Bar, SPEED_WIDTH};
use crate::figures::progress;
use crate::message::{BenchEvent, Effect, Message};
use crate::model::{Model, ProgressRate};
use crate::ui::Role::{Accent, Faint, Good, Key, Plain};
use crate::ui::{Canvas, ListShare, Navigation, Page, Pager, Panes, Row, fitted, inside};
use crate::view::{Command, Commands, Context, View};

struct Progress {
    done: usize,
    total: usize,
    current: Option<Measurement>,
    started: Instant,
    elapsed: Duration,
    pace: ProgressRate,
}

impl Progress {
    fn share(&self) -> f64 {
        self.done as f64 / self.total.max(1) as f64
    }
}

#[derive(Default)]
pub struct Benchmarks {
    panes: Panes<&'static str>,
    selected: Vec<&'static str>,
    /// Without a field or a curve, the benchmarks take their own default.
    structure: Structure,
    bars: Vec<Bar>,
    peaks: Vec<Peaks>,
    progress: Option<Progress>,
}

impl Commands for Benchmarks {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Esc"], "back", "Back to the operations", |it, _| it.panes.is_in_pager = false)
            .when(|it, _| it.panes.is_in_pager),
        Command::<Self>::new(&["Esc"], "cancel", "Stop measuring, keeping the bars so far", |_, cx| {
            cx.effect(Effect::CancelBench)
        })
        .when(|it, _| it.progress.is_some()),
        Command::<Self>::new(&["Space"], "select", "Select this operation, or drop it", |it, _| {
            let Some(name) = it.panes.list.current() else { return };
            match it.selected.iter().position(|selected| *selected == name) {
                Some(at) => _ = it.selected.remove(at),
                None => it.selected.push(name),
            }
        }),
        Command::new(&["r"], "measure", "Measure the selected operations, or else this one", Self::measure),
        Command::<Self>::new(&["Enter"], "chart", "Give the chart the focus", |it, _| it.panes.is_in_pager = true)
            .when(|it, _| !it.panes.is_in_pager),
        Command::<Self>::new(&["m"], "modulus", "Take the next modulus for modular operations", |it, cx| {
            let moduli = CONSTANTS.iter().map(|(name, modulus)| (*name, Structure::Field(modulus.clone())));
            cx.model.notify(format!("Modular operations are measured modulo {}", it.select_next(moduli.collect())));
        }),
        Command::<Self>::new(&["v"], "curve", "Take the next curve, and its field", |it, cx| {
            let curves = CURVES.iter().map(|curve| (curve.name, Structure::Curve(curve)));
            cx.model.notify(format!("Points and modular operations are those of {}", it.select_next(curves.collect())));
        }),
        Command::<Self>::new(&["y"], "copy", "Copy all rates as JSON", |it, cx| {
            let results: Vec<_> = it.bars.iter().flat_map(|bar| &bar.rate).collect();
            cx.effect(Effect::Copy(format!("{:#}\n", serde_json::json!({ "results": results }))));
        })
        .when(|it, _| !it.bars.is_empty()),
    ];
}

impl Benchmarks {
    /// Moves on to the field or curve after the current one in `named`, and returns its name.
    fn select_next(&mut self, mut named: Vec<(&'static str, Structure)>) -> &'static str {
        let next = named.iter().position(|(_, it)| *it == self.structure).map_or(0, |now| (now + 1) % named.len());
        let (name, structure) = named.swap_remove(next);
        self.structure = structure;
        name
    }

    fn measure(&mut self, cx: &mut Context) {
        if self.progress.is_some() || cx.model.is_running() {
            return cx.model.show_error("The devices are busy, which would spoil the figures. Esc cancels their work.");
        }
        let names = if self.selected.is_empty() {
            self.panes.list.current().into_iter().collect()
        } else {
            self.selected.clone()
        };
        let build = cx.model.settings.build.clone();
        let selection = BenchOptions {
            operations: names.into_iter().map(String::from).collect(),
            backend: Some(build.backend).filter(|backend| *backend != Backend::Auto),
            structure: self.structure.clone().into(),
            ..BenchOptions::default()
        };
        let plans = cx.model.devices.require_chosen().map_err(String::from).and_then(|devices| {
            let plan = |device| Ok((bench::plan(&selection, &device).map_err(|error| error.to_string())?, device));
            devices.into_iter().map(plan).collect::<Result<Vec<_>, String>>()
        });
        match plans {
            Ok(plans) => {
                let total = plans.iter().map(|(plan, _)| plan.len()).sum();
                self.progress = Some(Progress {
                    done: 0,
                    total,
                    current: None,
                    started: Instant::now(),
                    elapsed: Duration::ZERO,
                    pace: ProgressRate::default(),
                });
                cx.effect(Effect::RunBench { plans, build_options: build.options });
            }
            Err(problem) => cx.model.show_error(problem),
        }
    }

    fn bars_of(&self, name: &str) -> impl Iterator<Item = &Bar> {
        self.bars.iter().filter(move |bar| bar.measurement.operation.name == name)
    }

    /// The bars of the operation that is named, then those of all others.
    fn chart(&self, name: &str, page: &mut Page) {
        if self.bars_of(name).next().is_none() {
            let what = if self.selected.is_empty() { name.into() } else { self.selected.join(", ") };
            page.line(vec![Key.of("r"), Plain.of(format!(" measures {what} on each chosen device and back end."))]);
            page.text(Faint, "Every result is checked against the host. A bar takes a few seconds.");
        }
        for name in [name].into_iter().chain(self.panes.list.items().iter().copied().filter(|other| *other != name)) {
            bench_chart::write(name, &Vec::from_iter(self.bars_of(name)), page);
        }
        page.gap();
        for peaks in &self.peaks {
            page.line_ending_in(vec![Faint.of(peaks.summary())], Faint.of(format!(" · {}", peaks.device)));
        }
    }

    fn row(&self, name: &'static str, width: usize) -> Row {
        let verified = self.bars_of(name).flat_map(|bar| &bar.rate).filter(|rate| rate.verified);
        let best = verified.max_by(|left, right| left.ops_per_second.total_cmp(&right.ops_per_second));
        let tick = if self.selected.contains(&name) { Accent.of("[x] ") } else { Faint.of("[ ] ") };
        let mut row = fitted(&[tick, Plain.of(name)], width.saturating_sub(SPEED_WIDTH));
        row.extend(best.map(|rate| Good.of(format!("{:>SPEED_WIDTH$}", rate.speed()))));
        row
    }
}

impl View for Benchmarks {
    fn title(&self) -> &str {
        "Benchmarks"
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        self.panes.navigate(navigation);
    }

    fn receive(&mut self, message: &Message, cx: &mut Context) {
        let Some(progress) = &mut self.progress else { return };
        match message {
            Message::Tick => {
                progress.elapsed = progress.started.elapsed();
                progress.pace.note(progress.elapsed, progress.share());
            }
            Message::Bench(BenchEvent::Peaks(peaks)) => {
                let device = cx.model.devices.name_of(&peaks.device).into();
                self.peaks.retain(|old| old.device != device);
                self.peaks.push(Peaks { device, ..peaks.clone() });
            }
            Message::Bench(BenchEvent::Started(measurement)) => progress.current = Some(measurement.clone()),
            Message::Bench(BenchEvent::Finished(device, measurement, rate)) => {
                (progress.done, progress.current) = (progress.done + 1, None);
                let device = &cx.model.devices.name_of(device).into();
                self.bars.retain(|old| (&old.device, &old.measurement) != (device, measurement));
                self.bars.push(Bar { device: device.clone(), measurement: measurement.clone(), rate: rate.clone() });
            }
            Message::Bench(BenchEvent::Ended) => self.progress = None,
            _ => {}
        }
    }

    fn status(&self) -> Option<Row> {
        let it = self.progress.as_ref()?;
        let mut row = progress(it.share(), it.elapsed, it.pace.time_left());
        row.push(Plain.of(it.current.as_ref().map_or("the device's peaks".into(), |current| current.to_string())));
        Some(row)
    }

    fn prepare(&mut self, cx: &mut Context) {
        self.panes.list.replace(bench::operation_names());
        let area = self
            .panes
            .lay_out(cx.area, ListShare { beside: Constraint::Length(36), above: Constraint::Percentage(33) });
        self.panes.list.prepare(inside(self.panes.list_area));
        let (mut page, name) = (Pager::page_for(area), self.panes.list.current().unwrap_or_default());
        self.chart(name, &mut page);
        self.panes.pager.show(area, format!("Operations a second · {name}"), page);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let Panes { list, pager, is_in_pager, list_area } = &self.panes;
        let selected =
            if self.selected.is_empty() { String::new() } else { format!(" · {} selected", self.selected.len()) };
        canvas.pane(*list_area, &format!("Operations{selected}"), !is_in_pager);
        list.draw(!is_in_pager, canvas, |name, width| self.row(name, width));
        pager.draw(*is_in_pager, "Enter", canvas);
    }
}
