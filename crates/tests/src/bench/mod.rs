//! Throughput of the kernel library, with every result checked against the host.
//!
//! [`plan`] turns what a user asks for into [`Measurement`]s, and [`run`] makes a [`Rate`] of each.

mod measurement;
mod peak;
mod plan;
mod table;
// The comparison with other libraries times them on the same work, in the same way.
pub mod application;
pub mod operation;
pub mod timing;

use clarith_core::build_options::BuildOptions;
use clarith_lang::bench::Application;
use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};

pub use measurement::{Implementation, Measurement, Workload};
pub use peak::Peaks;
pub use plan::{BenchOptions, PlanError, operation_names, plan};

use clarith_arith::Type;
use clarith_arith::constants::modulus_name;

use clarith_core::backend::Backend;
use clarith_core::device::DeviceKind;
use clarith_core::worker::{Session, WorkerError};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub device: DeviceLabel,
    pub op: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub backend: Backend,
    pub workload: Workload,
    /// A constant's name, or else the number in hex.
    pub modulus: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub curve: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extension: Option<String>,
    #[serde(rename = "form")]
    pub function: Option<Implementation>,
    /// From the median launch.
    pub ops_per_second: f64,
    /// The slowest launch less the fastest, as a share of the median.
    pub spread: f64,
    /// Of the multiply peak if chained, and of the copy peak if streaming.
    pub share_of_peak: f64,
    pub verified: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    #[error(transparent)]
    Worker(#[from] WorkerError),
    #[error("the device's clock gave no time for a launch")]
    NoClock,
    #[error("the kernel that measures the device's {0} peak gave wrong results")]
    WrongPeak(&'static str),
}

#[derive(Debug)]
pub enum Event<'a> {
    /// Comes first, and once.
    Peaks(Peaks),
    Started(&'a Measurement),
    Measured(Rate),
    /// The rest of the plan still runs.
    Failed(&'a Measurement, BenchError),
}

/// Measures the device's peaks and then each of `plan`, built with the user's `options`.
///
/// It ends early only if the peaks cannot be measured, or with [`WorkerError::Cancelled`].
pub fn run<'a>(
    session: &mut Session,
    plan: &'a [Measurement],
    options: &BuildOptions,
    mut report: impl FnMut(Event<'a>),
) -> Result<(), BenchError> {
    let peaks = Peaks::measure(session)?;
    report(Event::Peaks(peaks.clone()));
    for measurement in plan {
        report(Event::Started(measurement));
        match measure(session, measurement, options, &peaks) {
            Ok(rate) => report(Event::Measured(rate)),
            Err(BenchError::Worker(WorkerError::Cancelled)) => return Err(WorkerError::Cancelled.into()),
            Err(error) => report(Event::Failed(measurement, error)),
        }
    }
    Ok(())
}

/// One measurement, set against peaks that are already known.
pub fn measure(
    session: &mut Session,
    it: &Measurement,
    options: &BuildOptions,
    peaks: &Peaks,
) -> Result<Rate, BenchError> {
    let rate = measure_alone(session, it, options, peaks)?;
    let Some(backend) = it.alternative.filter(|_| rate.verified) else {
        return Ok(rate);
    };
    let alternative = measure_alone(session, &Measurement { backend, ..it.clone() }, options, peaks)?;
    Ok(if !alternative.verified || alternative.ops_per_second > rate.ops_per_second { alternative } else { rate })
}

fn measure_alone(
    session: &mut Session,
    it: &Measurement,
    options: &BuildOptions,
    peaks: &Peaks,
) -> Result<Rate, BenchError> {
    let mut peak = peaks.multiplies_per_second / it.multiplies();
    let timing = if let Some(kernel) = Application::of(it.operation) {
        let work = application::ApplicationWork::new(it, kernel);
        let mut job = work.job(options, session.device());
        let is_right = |at, rounds, result: &[u8]| work.is_right(at, rounds, result);
        let mut best = timing::time(session, &job, is_right)?;
        let others = if session.device().kind == DeviceKind::Gpu { &application::GPU_GROUPS[1..] } else { &[] };
        for &group in others {
            if !best.verified {
                break;
            }
            job.gpu_group = group;
            let timing = timing::time(session, &job, is_right)?;
            if !timing.verified || timing.steps_per_second > best.steps_per_second {
                best = timing;
            }
        }
        best
    } else {
        let work = operation::OperationWork::new(it, session.device());
        if it.workload == Workload::Streaming {
            peak = peaks.copy_bytes_per_second / work.bytes_moved();
        }
        timing::time(session, &work.job(options, session.device()), |at, rounds, result| {
            work.expected(at, rounds) == result
        })?
    };
    Ok(Rate {
        device: session.device().label.clone(),
        op: it.operation.name.into(),
        ty: it.operation.ty,
        backend: it.backend,
        workload: it.workload,
        modulus: it.modulus.as_ref().map(|m| modulus_name(m).map_or_else(|| format!("{m:#x}"), Into::into)),
        curve: it.operation.curve.map(|curve| curve.name.into()),
        extension: it.operation.extension.map(|field| field.name.into()),
        function: it.function,
        ops_per_second: timing.steps_per_second,
        spread: timing.spread,
        share_of_peak: timing.steps_per_second / peak,
        verified: timing.verified,
    })
}

impl Rate {
    /// `72.9 G/s`.
    pub fn speed(&self) -> String {
        per_second(self.ops_per_second, "")
    }
}

/// Three or four digits, with a metric prefix to the `unit`.
pub fn per_second(rate: f64, unit: &str) -> String {
    let prefixes = [(1e13, 1e12, "T"), (1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e3, 1e3, "k")];
    let (_, scale, prefix) = prefixes.into_iter().find(|(from, ..)| rate >= *from).unwrap_or((0.0, 1.0, ""));
    let scaled = rate / scale;
    let decimals = usize::from(scaled < 100.0) + usize::from(scaled < 10.0);
    format!("{scaled:.decimals$} {prefix}{unit}/s")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_keep_three_digits() {
        let shown = [2204.6e9, 72.94e9, 0.21e9, 1.754e9, 950.0].map(|rate| per_second(rate, ""));
        assert_eq!(shown, ["2205 G/s", "72.9 G/s", "210 M/s", "1.75 G/s", "950 /s"]);
    }
}
