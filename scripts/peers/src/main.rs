//! Times other libraries beside clarith's kernels. Run it through `scripts/bench-peers`.
//!
//! Every library gets the operands and the chain of `clarith bench`, and is checked against the
//! same reference.

mod ec_gpu;
mod host;
mod sppark;

use std::env;
use std::time::{Duration};

use anyhow::{Result, ensure};
use clarith_arith::{Name, Tuple, Type, Value};
use ruint::aliases::{U256};
use clarith_core::backend::{Backend};
use clarith_core::bench::work::{Work};
use clarith_core::bench::{self, Function, Measurement, Selection, Workload, per_second};
use clarith_core::device::{Device, DeviceKind};
use clarith_core::discovery::{discover};
use clarith_core::worker::{self, Cancel, Limits, Pool};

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
        limits: Limits { start: limit, build: limit, launch: limit },
        cache: None,
        driver_caches: true,
        cancel: Cancel::default(),
    };
    discover(&pool).select(&wanted)?.iter().try_for_each(|device| compare(&pool, device))
}

fn compare(pool: &Pool, device: &Device) -> Result<()> {
    let is_cpu = device.kind == DeviceKind::Cpu;
    let operations: &[&str] =
        if is_cpu { &["montmul", "montsqr", "mul", "div"] } else { &["montmul", "montsqr", "invmod"] };
    let (passes, cores) = if is_cpu { (CPU_PASSES, f64::from(device.compute_units)) } else { (1, 1.0) };
    let sppark = if device.runs_ptx() { sppark::Program::build()? } else { None };
    let mut session = pool.session(device);
    let peaks = bench::Peaks::measure(&mut session)?;
    println!("{}{}: {}", device.label, if is_cpu { ", per core" } else { "" }, peaks.summary());

    for &name in operations {
        let selection = Selection {
            operations: vec![name.into()],
            backend: (!is_cpu).then_some(Backend::Auto),
            workload: Some(Workload::Chained),
            ..Selection::default()
        };
        let plan = bench::plan(&selection, device)?;
        // The peers fix their modulus at build time too.
        let work = Work::new(&Measurement { function: plan[0].function.map(|_| Function::Fixed), ..plan[0].clone() }, device);
        let mut best: Vec<Entry> = Vec::new();
        for _ in 0..passes {
            let mut entries = Vec::new();
            entries.extend(sppark.as_ref().map(|program| program.time(&work)).transpose()?);
            entries.extend(if is_cpu { host::time(&work)? } else { None });
            entries.extend(ec_gpu::time(&mut session, &work)?.map(|(library, rate)| (library, rate / cores)));
            for measurement in &plan {
                let rate = bench::measure(&mut session, measurement, "", &peaks)?;
                ensure!(rate.verified, "clarith gave wrong results for {measurement}");
                let form = rate.function.map_or(String::new(), |function| format!(", {function}"));
                entries.push((format!("clarith {}{form}", rate.backend), rate.ops_per_second / cores));
            }
            entries.iter_mut().zip(&best).for_each(|(entry, earlier)| entry.1 = entry.1.max(earlier.1));
            best = entries;
        }
        for (library, rate) in &best {
            println!("  {name:8} {library:27} {:>9}  {:5.2} x {}", per_second(*rate, ""), rate / best[0].1, best[0].0);
        }
    }
    Ok(())
}

/// Fails unless `results` are those of every tuple of `work` after `rounds`.
/// The operands `a` and `b` of each tuple. An operation that lacks one gets zero.
fn operands(work: &Work) -> Vec<[U256; 2]> {
    let operand = |tuple: &Tuple, name| tuple.get(&name).map_or(U256::ZERO, number);
    work.tuples.iter().map(|tuple| [Name::A, Name::B].map(|name| operand(tuple, name))).collect()
}

fn number(value: &Value) -> U256 {
    let mut bytes = Vec::new();
    value.append_bytes(&mut bytes);
    U256::from_le_slice(&bytes)
}

fn stride() -> U256 {
    number(&Value::new(Type::U256, bench::work::stride()))
}

fn verify(library: &str, work: &Work, rounds: u64, results: &[u8]) -> Result<()> {
    let expected = (0..work.tuples.len()).flat_map(|tuple| work.expected(tuple, rounds));
    ensure!(expected.eq(results.iter().copied()), "{library} gave wrong results");
    Ok(())
}
