//! `clarith bench`.

use clap::Args;
use clarith_arith::Type;
use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_core::files::Topic;
use clarith_core::worker::WorkerError;
use clarith_lang::Language;
use clarith_tests::bench::{self, BenchError, BenchOptions, Event, Measurement, Peaks, Rate};
use clarith_text::printable_line;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::environment::Environment;
use crate::exit::Exit;
use crate::output::{self, BAD, HEADING, Painter};
use crate::output_options::{Format, OutputOptions};

/// Measure the kernel library's throughput, and verify what was measured
#[derive(Args)]
#[command(after_help = "\
Without --backend, each back end that suits the device is measured; auto is the fastest for each operation.
The forms are field (on a field's own elements), warp (the same in whole warps), curve (a curve's own functions),
fixed (the modulus is known at build time) and run-time. The default field and curve are BN254's.
The share is of the multiply peak if chained, and of the copy peak if streaming.

Examples:
  clarith bench add mul mul_wide
  clarith bench montmul --modulus secp256k1.p --workload chained
  clarith bench butterfly point_add --curve bls12_381
  clarith bench butterfly --modulus babybear.p --cuda
  clarith bench hadd fma --format json")]
pub struct BenchCommand {
    #[command(flatten)]
    options: BenchOptions,

    #[command(flatten)]
    destination: OutputOptions,
}

#[derive(Default, Serialize)]
struct BenchReport {
    peaks: Vec<Peaks>,
    results: Vec<Rate>,
    /// Some measurements were not made.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
}

/// Shows each row as it is measured, or keeps it for a file.
struct Table {
    progress: ProgressBar,
    painter: Painter,
    is_live: bool,
    kept: String,
}

impl BenchCommand {
    /// Here, leaving `--backend` out is not the same as giving `auto`.
    pub fn run(self, environment: &Environment, has_backend_flag: bool) -> anyhow::Result<Exit> {
        let backend = Some(environment.config.run.backend).filter(|it| has_backend_flag || *it != Backend::Auto);
        let options = BenchOptions { backend, ..self.options };
        // Bad input is reported even where there is no device.
        bench::plan(&BenchOptions { backend: None, ..options.clone() }, &Device::default())?;
        self.destination.check(Topic::Bench)?;
        let devices = environment.devices(Language::cuda_if(options.cuda))?;
        let plans = devices.iter().map(|device| bench::plan(&options, device)).collect::<Result<Vec<_>, _>>()?;

        environment.catch_signals()?;
        let file = self.destination.output.as_deref();
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}  {wide_msg}")?;
        let mut table = Table {
            progress: ProgressBar::new(plans.iter().map(Vec::len).sum::<usize>() as u64).with_style(style),
            painter: Painter::for_results(file),
            is_live: self.destination.format == Format::Human && file.is_none(),
            kept: String::new(),
        };
        let (mut report, mut exit) = (BenchReport::default(), Exit::Success);
        for (device, plan) in devices.iter().zip(&plans) {
            exit = exit.max(measure(environment, device, plan, &mut report, &mut table));
        }
        table.progress.finish_and_clear();
        report.partial = report.results.len() < plans.iter().map(Vec::len).sum();
        match self.destination.refuse_to_replace("nothing was measured") {
            Err(refusal) if report.results.is_empty() => output::error(refusal),
            _ => self.destination.write(Topic::Bench, &report, || table.kept)?,
        }
        Ok(environment.unless_signalled(exit))
    }
}

fn measure(
    environment: &Environment,
    device: &Device,
    plan: &[Measurement],
    report: &mut BenchReport,
    table: &mut Table,
) -> Exit {
    let mut exit = Exit::Success;
    let mut session = environment.pool.session(device);
    let outcome = bench::run(&mut session, plan, &environment.config.run.build_options, |event| match event {
        Event::Peaks(peaks) => {
            table.heading(&peaks);
            report.peaks.push(peaks);
        }
        Event::Started(measurement) => table.progress.set_message(measurement.to_string()),
        Event::Measured(rate) => {
            exit = exit.max(if rate.verified { Exit::Success } else { Exit::Failed });
            table.row(&rate);
            report.results.push(rate);
        }
        Event::Failed(measurement, error) => {
            exit = exit.max(table.failure(&format!("{}: {measurement}", device.label), &error));
            table.progress.inc(1);
        }
    });
    match outcome {
        Ok(()) | Err(BenchError::Worker(WorkerError::Cancelled)) => exit,
        Err(error) => exit.max(table.failure(&device.label, &error)),
    }
}

fn aligned([op, form, backend, workload, rate, spread, share, modulus]: [&str; 8]) -> String {
    format!("  {op:20} {form:8}  {backend:12} {workload:9} {rate:>9} {spread:>7} {share:>7}  {modulus}")
}

impl Table {
    fn add(&mut self, line: &str) {
        let line = format!("{}\n", line.trim_end());
        // What could not be shown is tried again at the end, which reports the error.
        if !self.is_live || self.progress.suspend(|| output::print(&line)).is_err() {
            self.kept += &line;
        }
    }

    fn heading(&mut self, peaks: &Peaks) {
        let device = self.painter.paint(HEADING, printable_line(&peaks.device));
        self.add(&format!("{device}: {}", peaks.summary()));
        self.add(&aligned(["operation", "form", "back end", "workload", "median", "spread", "of peak", "modulus"]));
    }

    fn row(&mut self, rate: &Rate) {
        let op = if !matches!(rate.ty, Type::U256 | Type::Float) && rate.curve.is_none() && rate.extension.is_none() {
            format!("{} {}", rate.op, rate.ty)
        } else {
            rate.op.clone()
        };
        let [spread, share] = [rate.spread, rate.share_of_peak].map(|part| format!("{:.1}%", 100.0 * part));
        let form = rate.function.map(|function| function.to_string()).unwrap_or_default();
        let (backend, workload) = (rate.backend.to_string(), rate.workload.to_string());
        let modulus =
            rate.curve.as_deref().or(rate.extension.as_deref()).or(rate.modulus.as_deref()).unwrap_or_default();
        let row = aligned([&op, &form, &backend, &workload, &rate.speed(), &spread, &share, modulus]);
        let verdict = if rate.verified { String::new() } else { self.painter.paint(BAD, "WRONG RESULTS") };
        self.add(&format!("{}  {verdict}", row.trim_end()));
        self.progress.inc(1);
    }

    fn failure(&self, place: &str, error: &BenchError) -> Exit {
        let (exit, cause) = match error {
            BenchError::Worker(error @ WorkerError::Unavailable(_)) => (Exit::NoDevice, error.to_string()),
            BenchError::Worker(error @ WorkerError::Build { bad_options: true, .. }) => {
                (Exit::BadInput, error.in_full())
            }
            BenchError::Worker(error @ WorkerError::Killed { .. }) => (Exit::BadInput, error.to_string()),
            BenchError::Worker(error) => (Exit::Failed, error.in_full()),
            _ => (Exit::Failed, error.to_string()),
        };
        self.progress.suspend(|| output::error(format!("{place}: {cause}")));
        exit
    }
}
