//! Times other libraries beside clarith's kernels. Run it through `scripts/bench-peers`.
//!
//! Every library gets the operands and the chain of `clarith bench`, and is checked against the
//! same reference.

mod ec_gpu;
mod host;
mod sppark;
mod task;

use std::env;
use std::time::Duration;

use anyhow::{Result, ensure};
use clarith_arith::expr::{self, Structure};
use clarith_core::backend::Backend;
use clarith_tests::bench::{self, BenchOptions, Workload, per_second};
use clarith_core::device::{Device, DeviceKind};
use clarith_core::discovery::discover;
use clarith_core::worker::{self, Cancel, TimeLimits, Pool};
use task::Task;

/// A modulus, and the operations that are timed with it.
type Rows = &'static [(&'static str, &'static [&'static str])];

const ON_CPU: Rows = &[("bn254.p", &["point_add", "butterfly", "montmul", "montsqr", "mul", "div"])];
const ON_GPU: Rows = &[
    ("bn254.p", &["point_add", "butterfly", "montmul", "montsqr", "invmod"]),
    ("bls12_381.r", &["butterfly", "montmul"]),
    ("bls12_381.p", &["point_add", "montmul", "montsqr"]),
];

const WORKER: &str = "--worker";

/// A CPU is shared with other programs, so the libraries take turns and each keeps its best.
const CPU_PASSES: usize = 5;

/// A library and its operations a second.
type Entry = (String, f64);

fn main() -> Result<()> {
    let mut wanted: Vec<String> = env::args().skip(1).collect();
    if wanted == [WORKER] {
        return Err(worker::serve().into());
    }
    if wanted.is_empty() {
        wanted.push("all".into());
    }
    let limit = Duration::from_secs(120);
    let pool = Pool {
        program: env::current_exe()?,
        arguments: vec![WORKER.into()],
        limits: TimeLimits { start: limit, build: limit, launch: limit },
        cache: None,
        driver_caches: true,
        cancel: Cancel::default(),
    };
    discover(&pool).select(&wanted)?.iter().try_for_each(|device| compare(&pool, device))
}

fn compare(pool: &Pool, device: &Device) -> Result<()> {
    let is_cpu = device.kind == DeviceKind::Cpu;
    let rows = if is_cpu { ON_CPU } else { ON_GPU };
    let (passes, cores) = if is_cpu { (CPU_PASSES, f64::from(device.compute_units)) } else { (1, 1.0) };
    let sppark = if device.runs_ptx() { sppark::Programs::build()? } else { None };
    let mut session = pool.session(device);
    let peaks = bench::Peaks::measure(&mut session)?;
    println!("{}{}: {}", device.label, if is_cpu { ", per core" } else { "" }, peaks.summary());

    for (modulus, &name) in rows.iter().flat_map(|(modulus, names)| names.iter().map(move |name| (modulus, name))) {
        let selection = BenchOptions {
            operations: vec![name.into()],
            workload: Some(Workload::Chained),
            structure: expr::modulus(modulus).map(Structure::Field).unwrap_or_default().into(),
            ..BenchOptions::default()
        };
        let mut plan = bench::plan(&selection, device)?;
        plan.retain(|it| !device.runs_ptx() || it.backend != Backend::Portable);
        let task = Task::new(&plan[0], device);
        let mut best: Vec<Entry> = Vec::new();
        for _ in 0..passes {
            let mut entries = Vec::new();
            entries.extend(sppark.as_ref().map(|programs| programs.time(&task)).transpose()?.flatten());
            entries.extend(if is_cpu { host::time(&task)? } else { Vec::new() });
            entries.extend(ec_gpu::time(&mut session, &task)?.map(|(library, rate)| (library, rate / cores)));
            for measurement in &plan {
                let rate = bench::measure(&mut session, measurement, &Default::default(), &peaks)?;
                ensure!(rate.verified, "clarith gave wrong results for {measurement}");
                let form = rate.function.map_or(String::new(), |function| format!(", {function}"));
                entries.push((format!("clarith {}{form}", rate.backend), rate.ops_per_second / cores));
            }
            entries.iter_mut().zip(&best).for_each(|(entry, earlier)| entry.1 = entry.1.max(earlier.1));
            best = entries;
        }
        for (library, rate) in &best {
            let (speed, (peer, peers_rate)) = (per_second(*rate, ""), &best[0]);
            println!("  {modulus:11} {name:9} {library:27} {speed:>9}  {:5.2} x {peer}", rate / peers_rate);
        }
    }
    Ok(())
}
