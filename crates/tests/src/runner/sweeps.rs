//! Running the cases of sweeps: a pack of them in one program, or one in a program of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use clarith_arith::float::Errors;
use clarith_core::backend::Backend;
use clarith_core::harness::{Author, Harness, Probe, Shape, Subject, UNWRITTEN, Variant};
use clarith_core::worker::Fault;
use clarith_text::{counted, grouped};

use super::{Position, Station, building};
use crate::diagnosis::{self, NoReruns, Rerunner};
use crate::launch::{Stopped, from_fault};
use crate::plan::{Job, Origin};
use crate::report::{Accuracy, CaseResult, Status};
use crate::sweep::{Findings, Pack, Patience, Quota, Shortlist, Supply, Sweep, Tally, Trial};

/// A condition that leaves less than this share of what was asked for gets a warning.
const FEW: u64 = 16;

/// The cases of the sweeps among `jobs`, by the program that each is in.
pub fn programs(jobs: &[Job]) -> Vec<Vec<Position>> {
    let (mut programs, mut packs) = (Vec::<Vec<Position>>::new(), BTreeMap::new());
    for (job, Job { origin, cases, .. }) in jobs.iter().enumerate() {
        let Origin::Sweep(sweep) = origin else {
            continue;
        };
        for &case in cases {
            let at = sweep.pack(case).map_or(programs.len(), |pack| *packs.entry(pack).or_insert(programs.len()));
            if at == programs.len() {
                programs.push(Vec::new());
            }
            programs[at].push(Position { job, case: Some(case) });
        }
    }
    programs
}

struct Case<'a> {
    place: Position,
    sweep: &'a Sweep,
    shape: Shape,
    pack: Option<Pack>,
}

/// How far a case came.
struct Attempt {
    findings: Findings,
    /// What ended it early.
    fault: Option<Fault>,
}

/// The cases at `places` are those of one program.
pub fn run(station: &mut Station, places: &[Position]) -> Result<(), Stopped> {
    let mut cases = Vec::new();
    for &place in places {
        let (Origin::Sweep(sweep), Some(index)) = (station.origin(place), place.case) else {
            continue;
        };
        sweep.caveats.iter().for_each(|caveat| station.warn(caveat.clone()));
        match sweep.backend(station.settings().build.backend, station.device()) {
            Ok(backend) => station.rig.build.backend = backend,
            Err(error) => return station.finish(place, CaseResult::with(Status::Error, error.to_string())),
        }
        let unsupported = sweep.subject.language_option(&station.rig.build.options, station.device()).err();
        match station.listed_skip(place).or(unsupported.map(|why| CaseResult::with(Status::Skip, why))) {
            Some(skip) => station.finish(place, skip)?,
            None => cases.push(Case { place, sweep, shape: sweep.shapes[index], pack: sweep.pack(index) }),
        }
    }

    let pack = cases.first().and_then(|case| case.pack);
    let packed = pack.and_then(|pack| building::pack(station, pack));
    let sole_calls = pack.and_then(|pack| building::pack_of_sole_calls(station, pack));
    // The jobs whose operation has been seen to fail in a kernel of its own.
    let mut confirmed = BTreeSet::new();
    for case in &cases {
        station.check_cancel()?;
        match &packed {
            Some(harness) => {
                let trusts_pack = confirmed.contains(&case.place.job) && !station.budget.allows_experiments();
                if run_case(station, case, harness, sole_calls.as_ref(), trusts_pack)?.is_bad() {
                    confirmed.insert(case.place.job);
                }
            }
            None => run_alone(station, case, pack.is_some())?,
        }
    }
    packed.iter().chain(&sole_calls).for_each(|harness| station.rig.session.offer_to_cache(&harness.program));
    Ok(())
}

fn run_alone(station: &mut Station, case: &Case, pack_failed: bool) -> Result<(), Stopped> {
    match building::case(station, case.sweep, case.shape)? {
        Ok(harness) => {
            if pack_failed {
                warn_of_packing(station);
            }
            run_case(station, case, &harness, None, false)?;
            station.rig.session.offer_to_cache(&harness.program);
            Ok(())
        }
        Err(result) => station.finish(case.place, *result),
    }
}

fn warn_of_packing(station: &Station) {
    station.warn(format!(
        "{} fails on a large kernel that holds many operations, though each works in a kernel of its own. \
         That is a fault of its compiler; the verdicts are those of the small kernels",
        station.device().label
    ));
}

/// The case may have more probes in an `extra` program. With `trusts_pack`, a failure in a shared kernel is taken as it is.
fn run_case(
    station: &mut Station,
    case: &Case,
    harness: &Harness,
    extra: Option<&Harness>,
    trusts_pack: bool,
) -> Result<Status, Stopped> {
    let (started, may_experiment) = (Instant::now(), station.budget.allows_experiments());
    let Attempt { mut findings, fault } = attempt(station, case, [harness].into_iter().chain(extra), trusts_pack);
    let is_interrupted = fault == Some(Fault::Cancelled);
    // What was found before a cancellation is kept.
    let fault = fault.or(findings.unexplained.take()).filter(|_| !(is_interrupted && findings.status().is_some()));
    let ending = fault.map(|fault| from_fault(fault, &mut station.rig.session)).transpose()?;
    findings.is_abandoned |= is_interrupted || ending.is_some();

    let investigates = may_experiment
        && !is_interrupted
        && findings.status().is_some_and(|status| station.is_surprising(case.place, status));
    let is_users = case.sweep.subject.author == Author::User;
    let rerunner: &mut dyn Rerunner = if investigates { &mut station.rig } else { &mut NoReruns };
    let mut result = match diagnosis::of_sweep_case(rerunner, &findings, case.sweep.check.as_ref()).or(ending) {
        Some(failure) => failure,
        None if findings.tested == 0 => CaseResult::with(Status::Skip, "no operands that it is meant for were found"),
        None if is_users && findings.errors.unjudged > 0 && findings.errors.judged == 0 => {
            CaseResult::with(Status::Skip, format!("no result could be judged: {}", why_unjudged(case)))
        }
        None => CaseResult::default(),
    };
    result.accuracy = Accuracy::of(&findings.errors, case.shape).map(Box::new);
    if let Some((accuracy, failing)) = result.accuracy.as_mut().zip(findings.failing.first()) {
        diagnosis::sharpen(rerunner, &failing.probe, &mut accuracy.ranges);
    }
    let status = result.status;
    if status.is_bad() && trusts_pack {
        result
            .notes
            .push("so many cases fail that this one was tried only in a kernel that it shares with others".into());
    } else if status.is_bad() {
        station.budget.charge(started);
    }
    result.tested = Some(findings.tested);
    add_notes(station, case, harness, &findings, &mut result);
    name_backend(station, harness, &mut result);
    station.finish(case.place, result)?;
    if is_interrupted { Err(Stopped) } else { Ok(status) }
}

/// The probes in `harness` that make up the case, by their positions.
fn positions(case: &Case, harness: &Harness) -> Vec<usize> {
    let operation = case.sweep.subject.formula().plain_operation();
    let is_ours =
        |probe: &Probe| probe.variant.shape == case.shape && probe.subject.formula().plain_operation() == operation;
    (0..harness.probes.len()).filter(|&index| is_ours(&harness.probes[index])).collect()
}

fn attempt<'a>(
    station: &mut Station,
    case: &Case,
    harnesses: impl Iterator<Item = &'a Harness>,
    trusts_pack: bool,
) -> Attempt {
    let probes_in = |harness| positions(case, harness).into_iter().map(move |index| (harness, index));
    let positions = Vec::from_iter(harnesses.flat_map(probes_in));
    let quota = Quota { count: case.sweep.quota.count.div_ceil(positions.len() as u64), ..case.sweep.quota };
    let mut course =
        Course { findings: Findings::default(), tally: Tally::default(), quota, done: 0, variants: positions.len() };
    for (harness, index) in positions {
        let outcome = match harness.probes[index].subject.author {
            Author::Driver if harness.probes.len() > 1 && !trusts_pack => {
                course.try_and_confirm(station, harness, index)
            }
            _ => course.try_variant(station, harness, index, Patience::ToTheEnd),
        };
        if outcome.is_err() || course.findings.is_abandoned {
            return Attempt { findings: course.findings, fault: outcome.err() };
        }
        course.done += 1;
    }
    Attempt { findings: course.findings, fault: None }
}

/// A case on its way through its variants.
struct Course {
    findings: Findings,
    tally: Tally,
    /// For each variant.
    quota: Quota,
    done: usize,
    variants: usize,
}

impl Course {
    fn try_variant(
        &mut self,
        station: &mut Station,
        harness: &Harness,
        index: usize,
        patience: Patience,
    ) -> Result<(), Fault> {
        let seed = station.settings().seed;
        let (Station { rig, progress, .. }, probe) = (&mut *station, &harness.probes[index]);
        let mut advance = |fraction: f64| progress.advance((self.done as f64 + fraction) / self.variants as f64);
        let shortlist =
            if self.quota.is_exhaustive { Shortlist::of(probe, rig, |it| advance(it / 2.0))? } else { None };
        let (expects_failure, start) = shortlist.as_ref().map_or((false, 0.0), |it| (it.has_failure, 0.5));
        // An earlier fault may have cost the worker.
        if !rig.session.holds(&harness.program) {
            harness.warm_up(&mut rig.session)?;
        }
        let supply = Supply::new(probe, self.quota, seed, &mut self.tally).keeping_to(shortlist);
        let trial = Trial::new(&mut rig.session, harness, index, self.quota, &mut self.findings);
        trial.run(supply, patience, |fraction| advance(start + (1.0 - start) * fraction))?;
        if expects_failure && self.findings.is_clean() {
            let name = probe.subject.formula().name();
            station.warn(format!(
                "{name} was wrong in a loop over neighbouring operands, and right when they were sent singly"
            ));
        }
        Ok(())
    }

    /// The driver is blamed for an operation only on the evidence of a kernel that holds nothing else.
    fn try_and_confirm(&mut self, station: &mut Station, harness: &Harness, index: usize) -> Result<(), Fault> {
        let mut first = Self { findings: Findings::default(), tally: self.tally.clone(), ..*self };
        match first.try_variant(station, harness, index, Patience::UntilAnythingFails) {
            Err(Fault::Cancelled) => return Err(Fault::Cancelled),
            Ok(()) if first.findings.is_clean() => {
                self.findings.add_counts(first.findings);
                self.tally = first.tally;
                return Ok(());
            }
            _ => {}
        }
        let alone = Harness::new(vec![harness.probes[index].clone()], &station.rig.build, station.device());
        let faults_before = self.findings.failing.len() + self.findings.stoppages.len();
        self.try_variant(station, &alone.map_err(|error| Fault::Refused(error.to_string()))?, 0, Patience::ToTheEnd)?;
        if self.findings.failing.len() + self.findings.stoppages.len() == faults_before {
            warn_of_packing(station);
        }
        Ok(())
    }
}

fn add_notes(station: &mut Station, case: &Case, harness: &Harness, findings: &Findings, result: &mut CaseResult) {
    let (quota, positions) = (case.sweep.quota, positions(case, harness));
    let probe = &harness.probes[positions[0]];
    let subject = &probe.subject;
    result.notes.extend(case.sweep.notes.iter().cloned());
    if quota.is_exhaustive && positions.iter().any(|&index| quota.whole_domain(&harness.probes[index]).is_none()) {
        result.notes.push("sampled, not exhaustive: there are more than 2^32 tuples of operands".into());
    }
    if subject.guarded.len() < case.sweep.subject.guarded.len() {
        let why = "the call builds only without guards, so a write outside an operand goes unseen";
        result.notes.push(format!("{why}; it may use the name of an operand or a result for something else too"));
    }
    if result.status == Status::Pass && case.shape == Shape::Scalar && needs_clean_result(station, harness) {
        result.notes.push("the result is right only if r starts as zero; --shape dirty fails on that".into());
    }
    let Errors { judged, unjudged, .. } = findings.errors;
    if subject.author == Author::User && judged > 0 && unjudged > 0 {
        result.notes.push(format!(
            "up to {unjudged} of {} results were not judged: {}",
            judged + unjudged,
            why_unjudged(case)
        ));
    }

    let wanted = quota.whole_domain(probe).unwrap_or(quota.count).min(quota.count);
    let is_whole = probe.variant.has_whole_domain() && probe.variant.rounds == 1 && !findings.is_abandoned;
    if subject.claim.contract.condition.is_some() && is_whole && findings.tested * FEW < wanted {
        let left = counted(grouped(&findings.tested.to_string(), 3), "distinct tuple");
        result.notes.push(format!("--where left only {left} of operands"));
        let formula = subject.formula();
        station.warn(format!(
            "--where leaves few operands for {} on {}, so a pass says little",
            formula.name(),
            formula.ty
        ));
    }
}

fn why_unjudged(case: &Case) -> &'static str {
    match case.sweep.subject.claim.contract.ulps {
        Some(_) => "the formula has no real value there, or none that can be pinned down",
        None => "the specification, with any build options, sets no bound there; give one with --ulps",
    }
}

/// Tries a user's scalar kernel again, with an `r` that starts as rubbish.
fn needs_clean_result(station: &mut Station, harness: &Harness) -> bool {
    let quota =
        Quota { count: Quota::scaled(1 << 12, &harness.probes[0].subject.claim).count.min(256), is_exhaustive: false };
    if harness.probes[0].subject.author != Author::User {
        return false;
    }
    [UNWRITTEN, !UNWRITTEN].into_iter().any(|start| {
        let dirty = harness.with_variant(Variant { start, ..Variant::SCALAR });
        let mut course = Course { findings: Findings::default(), tally: Tally::default(), quota, done: 1, variants: 1 };
        let outcome = course.try_variant(station, &dirty, 0, Patience::UntilAnythingFails);
        !course.findings.is_clean() || outcome.is_err_and(|fault| fault.killed_worker())
    })
}

fn name_backend(station: &Station, harness: &Harness, result: &mut CaseResult) {
    let (subject, backend): (&Arc<Subject>, _) = (&harness.probes[0].subject, station.rig.build.backend);
    let is_emulated = backend == Backend::PtxEmulated && subject.author != Author::Driver;
    let uses_library =
        !subject.ty().is_native() && (subject.author == Author::Library || harness.uses_big_integers(station.device()));
    let may_run_ptx = backend.is_native_ptx() && subject.author == Author::User;
    result.backend = (is_emulated || uses_library || may_run_ptx).then_some(backend);
    result.emulated_statements = is_emulated.then_some(harness.emulated_statements);
}
