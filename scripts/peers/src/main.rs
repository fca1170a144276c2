//! Times other libraries beside clarith's kernels. Run it through `scripts/bench-peers`.
//!
//! Every library gets the operands and the chain of `clarith bench`, and is checked against the
//! same reference.

mod ec_gpu;
mod host;
mod plonky3;
mod sppark;
mod task;

use std::time::Duration;
use std::{env, thread};

use anyhow::{Result, ensure};
use clarith_arith::expr::{self, Structure};
use clarith_core::backend::Backend;
use clarith_core::cache::Cache;
use clarith_core::device::{Device, DeviceKind};
use clarith_core::discovery::discover;
use clarith_core::worker::{self, Cancel, Pool, TimeLimits};
use clarith_lang::Language;
use clarith_tests::bench::{self, BenchOptions, Implementation, Measurement, Workload, per_second};
use task::Task;

/// A modulus, and the operations that are timed with it.
type Rows = &'static [(&'static str, &'static [&'static str])];

const ON_CPU: Rows = &[("bn254.p", &["point_add", "butterfly", "montmul", "montsqr", "mul", "div"])];
const ON_GPU: Rows = &[
    ("bn254.p", &["point_add", "butterfly", "montmul", "montsqr", "invmod"]),
    ("bls12_381.r", &["butterfly", "montmul"]),
    ("bls12_381.p", &["point_add", "montmul", "montsqr"]),
];
const ON_BOTH: Rows = &[
    ("babybear.p", &["mulmod", "butterfly"]),
    ("m31.p", &["mulmod", "butterfly"]),
    ("goldilocks.p", &["mulmod", "butterfly"]),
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
    let moduli = Vec::from_iter(wanted.extract_if(.., |it| expr::modulus(it).is_ok() && it.contains('.')));
    if wanted.is_empty() {
        wanted.push("all".into());
    }
    let (limit, cache) = (Duration::from_secs(120), tempfile::tempdir()?);
    let pool = Pool {
        program: env::current_exe()?,
        arguments: vec![WORKER.into()],
        limits: TimeLimits { start: limit, build: limit, launch: limit },
        cache: Some(Cache::new(cache.path().into(), u64::MAX).into()),
        driver_caches: true,
        cancel: Cancel::default(),
        nvcc: Default::default(),
    };
    let inventory = discover(&pool, true);
    let cards = inventory.select(&["gpu".into()], Language::Cuda).unwrap_or_default();
    let compare = |device: &Device| compare(&pool, device, cards.first().filter(|_| device.runs_ptx()), &moduli);
    inventory.select(&wanted, Language::OpenCl)?.iter().try_for_each(compare)
}

/// `card` is the same device, for CUDA. With no `moduli`, all are timed.
fn compare(pool: &Pool, device: &Device, card: Option<&Device>, moduli: &[String]) -> Result<()> {
    let is_cpu = device.kind == DeviceKind::Cpu;
    let mut rows = Vec::new();
    for &(modulus, names) in [if is_cpu { ON_CPU } else { ON_GPU }, ON_BOTH].concat().iter() {
        for &name in names.iter().filter(|_| moduli.is_empty() || moduli.iter().any(|it| it == modulus)) {
            rows.push((modulus, name, plan(modulus, name, device)?));
        }
    }
    let (passes, cores) = if is_cpu { (CPU_PASSES, f64::from(device.compute_units)) } else { (1, 1.0) };
    let sppark = if device.runs_ptx() { sppark::Programs::build()? } else { None };
    let (mut session, mut in_cuda) = (pool.session(device), card.map(|card| pool.session(card)));
    let peaks = bench::Peaks::measure(&mut session)?;
    println!("{}{}: {}", device.label, if is_cpu { ", per core" } else { "" }, peaks.summary());

    // Compiling takes most of the time. So every row first runs at once, to fill the cache, and those rates are dropped.
    thread::scope(|scope| {
        for (_, _, plan) in rows.iter().filter(|_| !is_cpu) {
            let peaks = &peaks;
            scope.spawn(move || ec_gpu::time(&mut pool.session(device), &Task::new(&plan[0], device)).map(drop));
            for mut session in [device].into_iter().chain(card).map(|it| pool.session(it)) {
                scope.spawn(move || {
                    plan.iter().for_each(|it| _ = bench::measure(&mut session, it, &Default::default(), peaks))
                });
            }
        }
    });
    for (modulus, name, plan) in &rows {
        let task = Task::new(&plan[0], device);
        let mut best: Vec<Entry> = Vec::new();
        for _ in 0..passes {
            let mut entries = Vec::new();
            entries.extend(sppark.as_ref().map(|programs| programs.time(&task)).transpose()?.flatten());
            entries.extend(if is_cpu { host::time(&task)? } else { Vec::new() });
            entries.extend(if is_cpu { plonky3::time(&task)? } else { None });
            entries.extend(ec_gpu::time(&mut session, &task)?.map(|(library, rate)| (library, rate / cores)));
            for session in [&mut session].into_iter().chain(&mut in_cuda) {
                for measurement in plan {
                    let rate = bench::measure(session, measurement, &Default::default(), &peaks)?;
                    ensure!(rate.verified, "clarith gave wrong results for {measurement}");
                    let form = rate.function.map_or(String::new(), |function| format!(", {function}"));
                    let build = if rate.backend == Backend::Auto { "default".into() } else { rate.backend.to_string() };
                    let name = format!("clarith, {}, {build}{form}", session.device().language());
                    entries.push((name, rate.ops_per_second / cores));
                }
            }
            entries.iter_mut().zip(&best).for_each(|(entry, earlier)| entry.1 = entry.1.max(earlier.1));
            best = entries;
        }
        for (library, rate) in &best {
            let (speed, (peer, peers_rate)) = (per_second(*rate, ""), &best[0]);
            println!("  {modulus:12} {name:9} {library:35} {speed:>9}  {:5.2} x {peer}", rate / peers_rate);
        }
    }
    Ok(())
}

/// clarith's measurements for one row.
fn plan(modulus: &str, name: &str, device: &Device) -> Result<Vec<Measurement>> {
    let selection = BenchOptions {
        operations: vec![name.into()],
        workload: Some(Workload::Chained),
        structure: expr::modulus(modulus).map(Structure::Field).unwrap_or_default().into(),
        ..BenchOptions::default()
    };
    let mut plan = bench::plan(&selection, device)?;
    plan.retain(|it| it.function != Some(Implementation::RunTime));
    if device.runs_ptx() {
        // With no macro the headers choose for themselves, and that is what a user gets.
        let in_warps = Vec::from_iter(plan.iter().filter(|it| it.function == Some(Implementation::Warp)).cloned());
        let in_limbs = Vec::from_iter(plan.into_iter().filter(|it| it.backend == Backend::Ptx));
        plan =
            in_limbs.iter().chain(&in_warps).map(|it| Measurement { backend: Backend::Auto, ..it.clone() }).collect();
        plan.extend(in_limbs.into_iter().filter(|_| !in_warps.is_empty()));
    }
    Ok(plan)
}
