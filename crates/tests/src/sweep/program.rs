//! Sharing programs among the cases of sweeps, and running each program's cases.

use std::collections::HashMap;
use std::sync::Arc;

use clarith_core::backend::Backend;
use clarith_core::emulation;
use clarith_core::harness::{Author, Harness, Probe, Shape, Variant};
use clarith_core::ops::Operands;
use clarith_core::worker::Fault;

use super::supply::Supply;
use super::trial::Trial;
use super::{Sweep, exhaustive};
use crate::diagnosis::{self, Findings};
use crate::plan::{Job, Source};
use crate::report::{CaseResult, Status};
use crate::runner::{Place, Station, Stopped, from_fault};

/// Compiling has a large fixed cost, so small operations share a program.
const CASES_IN_SHARED_PROGRAM: usize = 40;

/// Without optimisation each work-item sets up every case's variables, which a simulator feels.
const CASES_IN_UNOPTIMISED_PROGRAM: usize = 8;

/// Groups the cases of the sweeps among `jobs`. Each group can be one program.
pub fn programs(jobs: &[Job]) -> Vec<Vec<Place>> {
    let (mut programs, mut open) = (Vec::<Vec<Place>>::new(), HashMap::new());
    for (job, Job { source, cases }) in jobs.iter().enumerate() {
        let Source::Sweep(sweep) = source else {
            continue;
        };
        let subject = &sweep.subject;
        let stands_alone = subject.author != Author::Driver || subject.needs_opencl_c_2() || sweep.exhaustive;
        for &case in cases {
            let is_unoptimised = sweep.shapes[case] == Shape::Unoptimised;
            let kind = (stands_alone.then_some(job), subject.ty, is_unoptimised);
            let room = if is_unoptimised { CASES_IN_UNOPTIMISED_PROGRAM } else { CASES_IN_SHARED_PROGRAM };
            let has_room = |&at: &usize| programs[at].len() < room;
            let at = open.get(&kind).copied().filter(has_room).unwrap_or_else(|| {
                programs.push(Vec::new());
                programs.len() - 1
            });
            open.insert(kind, at);
            programs[at].push(Place { job, case: Some(case) });
        }
    }
    programs
}

struct Case<'a> {
    place: Place,
    sweep: &'a Sweep,
    shape: Shape,
    probes: Vec<Probe>,
}

pub fn run(station: &mut Station, places: &[Place]) -> Result<(), Stopped> {
    let mut cases = Vec::new();
    for &place in places {
        let (Source::Sweep(sweep), Some(index)) = (station.source(place), place.case) else {
            continue;
        };
        let unsupported = sweep.subject.language_option(station.device()).err();
        let shape = sweep.shapes[index];
        match station.listed_skip(place).or(unsupported.map(|why| CaseResult::with(Status::Skip, why))) {
            Some(skip) => station.finish(place, skip)?,
            None => cases.push(Case { place, sweep, shape, probes: probes(station, sweep, shape) }),
        }
    }
    run_together(station, &cases, &mut HashMap::new())
}

fn probes(station: &Station, sweep: &Sweep, shape: Shape) -> Vec<Probe> {
    let may_flush = station.device().may_flush(&station.build.options);
    let probe = |variant| {
        let probe = Probe::new(Arc::clone(&sweep.subject), variant, may_flush);
        probe.with_variant(Variant { counted: sweep.exhaustive && exhaustive::applies(&probe), ..variant })
    };
    shape.variants(&sweep.subject).into_iter().map(probe).collect()
}

/// If the program does not build, it is halved until the case to blame stands alone.
fn run_together(
    station: &mut Station,
    cases: &[Case],
    fatal: &mut HashMap<usize, Vec<Operands>>,
) -> Result<(), Stopped> {
    let Some(first) = cases.first() else {
        return Ok(());
    };
    let probes = cases.iter().flat_map(|case| case.probes.clone()).collect();
    let harness = match prepare(station, first.sweep, probes) {
        Ok(harness) => harness,
        Err(message) => {
            return cases
                .iter()
                .try_for_each(|case| station.finish(case.place, CaseResult::with(Status::Error, &message)));
        }
    };
    if let Err(fault) = harness.warm_up(&mut station.session) {
        let result = from_fault(fault.clone(), &mut station.session)?;
        let plain_fault = (first.sweep.subject.author == Author::User && matches!(fault, Fault::Build { .. }))
            .then(|| plain_call_fault(station, first));
        return match (plain_fault, cases) {
            (Some(Some(fault)), _) => {
                let is_ptx = !station.device().runs_ptx() && fault.in_full().contains("asm");
                let hint = if is_ptx { "; inline PTX needs NVIDIA's driver, or --backend ptx-emulated" } else { "" };
                let result = CaseResult {
                    status: Status::Error,
                    message: Some(format!("the call does not compile{hint}")),
                    ..from_fault(fault, &mut station.session)?
                };
                cases.iter().try_for_each(|case| station.finish(case.place, result.clone()))
            }
            // Inline assembly may well need the optimiser.
            (Some(None), [Case { shape: Shape::Unoptimised, place, .. }]) => station.finish(
                *place,
                CaseResult { status: Status::Skip, message: Some("it builds only with optimisation".into()), ..result },
            ),
            (Some(None), [case]) => station.finish(
                case.place,
                CaseResult {
                    status: Status::Error,
                    message: Some(format!("the call does not compile in the {} shape", case.shape)),
                    ..result
                },
            ),
            (_, [case]) => station.finish(case.place, result),
            _ => cases.chunks(cases.len().div_ceil(2)).try_for_each(|half| run_together(station, half, fatal)),
        };
    }
    let mut first_probe = 0;
    for case in cases {
        let mut result = run_case(station, case, &harness, first_probe, fatal.entry(case.place.job).or_default())?;
        first_probe += case.probes.len();
        let (subject, backend) = (&case.sweep.subject, station.build.backend);
        let is_emulated = backend == Backend::PtxEmulated && subject.author != Author::Driver;
        let uses_library =
            subject.ty.is_big() && (subject.author == Author::Library || subject.prelude.contains("clarith_u256"));
        result.backend = (is_emulated || uses_library || backend == Backend::Ptx && subject.author == Author::User)
            .then_some(backend);
        result.emulated_statements = is_emulated.then_some(harness.emulated_statements);
        station.finish(case.place, result)?;
    }
    station.session.offer_to_cache(&harness.program);
    Ok(())
}

fn prepare(station: &Station, sweep: &Sweep, probes: Vec<Probe>) -> Result<Harness, String> {
    let (subject, backend) = (&sweep.subject, station.build.backend);
    let harness = Harness::new(probes, &station.build, station.device()).map_err(|error| error.to_string())?;
    if subject.author == Author::User && matches!(backend, Backend::Ptx | Backend::PtxEmulated) {
        if backend == Backend::PtxEmulated && harness.emulated_statements == 0 {
            return Err("no `asm` statement is left after preprocessing, so there is nothing to emulate".into());
        }
        let options = format!("{} {} {}", backend.options(station.device()), subject.options, station.build.options);
        // The warnings are advice. Real PTX runs without them where there is no preprocessor.
        let warnings = emulation::warnings(&subject.prelude, "", &options, station.device()).unwrap_or_default();
        warnings.iter().for_each(|warning| station.warn(warning.to_string()));
    }
    Ok(harness)
}

/// Why the call does not build even in the plainest kernel.
fn plain_call_fault(station: &mut Station, case: &Case) -> Option<Fault> {
    let plain =
        Harness::new(vec![case.probes[0].with_variant(Variant::SCALAR)], &station.build, station.device()).ok()?;
    station.session.build(&plain.program).err()
}

fn run_case(
    station: &mut Station,
    case: &Case,
    harness: &Harness,
    first_probe: usize,
    fatal: &mut Vec<Operands>,
) -> Result<CaseResult, Stopped> {
    let (mut findings, variants) = (Findings::default(), case.probes.len());
    // An earlier case's diagnosis may have cost the worker.
    let mut outcome = harness.warm_up(&mut station.session);
    for (done, probe) in case.probes.iter().enumerate() {
        if outcome.is_err() || findings.abandoned {
            break;
        }
        let progress =
            |station: &mut Station, fraction: f64| station.advance((done as f64 + fraction) / variants as f64);
        let index = first_probe + done;
        outcome = match probe.variant.counted {
            true => exhaustive::run(station, harness, index, &mut findings, progress),
            false => {
                let supply = Supply::new(
                    probe,
                    case.sweep.count.div_ceil(variants as u64),
                    case.sweep.exhaustive,
                    station.settings().seed,
                );
                Trial { station, harness, index, findings: &mut findings, fatal }.run(supply, progress)
            }
        };
    }
    let tested = Some(findings.tested);
    let fault = match outcome.err().or(findings.unexplained.take()) {
        // What was found before a cancellation is kept.
        Some(Fault::Cancelled) if findings.failed > 0 => None,
        fault => fault.map(|fault| from_fault(fault, &mut station.session)).transpose()?,
    };
    let result = match (diagnosis::of_sweep_case(station, case.place, &findings), fault) {
        (Some(result), _) | (None, Some(result)) => result,
        _ if findings.tested == 0 => CaseResult::with(Status::Skip, "no operands that it is meant for were found"),
        _ if findings.left_out > 0 => CaseResult::with(
            Status::Pass,
            format!("{} tuples like those that hung or crashed were left out", findings.left_out),
        ),
        _ => CaseResult::default(),
    };
    Ok(CaseResult { tested, ..result })
}
