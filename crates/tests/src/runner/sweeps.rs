//! Running the cases of sweeps: a pack of them in one program, or one in a program of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use clarith_arith::Name;
use clarith_core::backend::Backend;
use clarith_core::harness::{Author, Call, Harness, Probe, Shape, Subject};
use clarith_core::worker::Fault;

use super::{Position, Station, building};
use crate::diagnosis::{self, NoReruns, Rerunner};
use crate::launch::{Stopped, from_fault};
use crate::plan::{Job, Origin};
use crate::report::{Accuracy, CaseResult, Status};
use crate::sweep::{Findings, Pack, Patience, Quota, Shortfall, Shortlist, Supply, Sweep, Tally, Trial};

/// How many edge values are looked at, to say what a check leaves out.
const EDGES_SURVEYED: u64 = 1 << 11;

/// Tuples for each operand that the result overwrites, where the shape `aliased` was not asked for.
const IN_PLACE_COUNT: u64 = 1 << 12;

const WRONG_IN_LOOP: &str =
    "a result is wrong in a kernel that loops over neighbouring operands, and right when they are sent singly";

/// The cases of the sweeps among `jobs`, by the program that each is in.
pub fn programs(jobs: &[Job]) -> Vec<Vec<Position>> {
    let (mut programs, mut packs) = (Vec::<Vec<Position>>::new(), BTreeMap::new());
    for (job, Job { origin, cases }) in jobs.iter().enumerate() {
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
        match sweep.backend(station.settings().build.backend, station.device()) {
            Ok(backend) => station.rig.build.backend = backend,
            Err(error) => return station.finish(place, CaseResult::with(Status::Error, error.to_string())),
        }
        let (shape, lacking) =
            (sweep.shapes[index], sweep.subject.language_option(&station.rig.build.options, station.device()));
        let unfit =
            (!shape.applies_to(&sweep.subject)).then(|| format!("the {shape} shape does not apply to this function"));
        let unsupported = lacking.err().or(unfit);
        match station.listed_skip(place).or(unsupported.map(|why| CaseResult::with(Status::Skip, why))) {
            Some(skip) => station.finish(place, skip)?,
            None => cases.push(Case { place, sweep, shape, pack: sweep.pack(index) }),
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
                let device = &station.device().label;
                station
                    .warn(format!("{device} did not build a kernel of many operations, so each of those gets its own"));
            }
            run_case(station, case, &harness, None, false)?;
            station.rig.session.offer_to_cache(&harness.program);
            Ok(())
        }
        Err(result) => station.finish(case.place, *result),
    }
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
    let probes = Vec::from_iter(positions(case, harness).into_iter().map(|index| &harness.probes[index]));
    let rerunner: &mut dyn Rerunner = if investigates { &mut station.rig } else { &mut NoReruns };
    let mut result = diagnosis::of_sweep_case(rerunner, &findings, case.sweep.check.as_ref())
        .or(ending)
        .or_else(|| findings.is_wrong_in_loop.then(|| CaseResult::with(Status::Fail, WRONG_IN_LOOP)))
        .or_else(|| Some(Shortfall::of(&findings, &probes, case.sweep.quota)?.into_result(probes[0])))
        .unwrap_or_default();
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
    result.tested = Some(findings.judged());
    result.notes.extend(case.sweep.notes.iter().cloned());
    if findings.errors.unbounded > 0 && findings.errors.judged > 0 {
        result.left_out.push("operands on which the specification sets no bound".into());
    }
    if status == Status::Pass && case.sweep.check.is_some() {
        result.left_out.extend(undefined_operands(case, probes[0]));
        result.safe_in_place = is_safe_in_place(station, case, &probes[0].subject);
    }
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
    let mut course = Course::new(quota, positions.len());
    for (harness, index) in positions {
        let outcome = match harness.probes[index].subject.author {
            Author::Driver if harness.probes.len() > 1 && !trusts_pack => {
                course.try_and_confirm(station, harness, index)
            }
            _ => course.try_variant(station, harness, index, Patience::ToTheEnd),
        };
        if outcome.is_err() || course.findings.is_abandoned || course.findings.errors.undecided.is_some() {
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
    fn new(quota: Quota, variants: usize) -> Self {
        Self { findings: Findings::default(), tally: Tally::default(), quota, done: 0, variants }
    }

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
            harness.warm_up_for_sweep(&mut rig.session)?;
        }
        let supply = Supply::new(probe, self.quota, seed, &mut self.tally).keeping_to(shortlist);
        let trial = Trial::new(&mut rig.session, harness, index, self.quota, &mut self.findings);
        trial.run(supply, patience, |fraction| advance(start + (1.0 - start) * fraction))?;
        self.findings.is_wrong_in_loop |= expects_failure && self.findings.is_clean();
        Ok(())
    }

    /// A failure is explained best in a kernel that holds nothing else. One that shows only among
    /// other operations is a wrong result all the same.
    fn try_and_confirm(&mut self, station: &mut Station, harness: &Harness, index: usize) -> Result<(), Fault> {
        let mut shared = Self { findings: Findings::default(), tally: self.tally.clone(), ..*self };
        let fault = match shared.try_variant(station, harness, index, Patience::UntilAnythingFails) {
            Err(Fault::Cancelled) => return Err(Fault::Cancelled),
            Ok(()) if shared.findings.is_clean() => {
                self.findings.add_counts(shared.findings);
                self.tally = shared.tally;
                return Ok(());
            }
            outcome => outcome.err(),
        };
        let alone = Harness::new(vec![harness.probes[index].clone()], &station.rig.build, station.device());
        let faults_before = self.findings.failing.len() + self.findings.stoppages.len();
        self.try_variant(station, &alone.map_err(|error| Fault::Refused(error.to_string()))?, 0, Patience::ToTheEnd)?;
        if self.findings.failing.len() + self.findings.stoppages.len() == faults_before {
            self.findings.add_failures(shared.findings);
            // A driver may refuse so large a kernel, but it must not crash in it.
            self.findings.unexplained = self.findings.unexplained.take().or(fault.filter(Fault::killed_worker));
        }
        Ok(())
    }
}

/// What a user's function was not tried on, since its formula has no one value there.
fn undefined_operands(case: &Case, probe: &Probe) -> Vec<String> {
    let claim = &probe.subject.claim;
    if case.shape != case.sweep.shapes[0] || claim.contract.points.is_some() {
        return Vec::new();
    }
    let edges = probe.generator().edges(Quota::scaled(EDGES_SURVEYED, claim).count);
    probe.oracle.undefined_among(&edges).into_iter().map(|why| why.in_brief().into()).collect()
}

/// The user has not claimed that it is, so this decides no verdict. `None` where the question does not arise.
fn is_safe_in_place(station: &mut Station, case: &Case, subject: &Arc<Subject>) -> Option<bool> {
    let is_open = !case.sweep.shapes.contains(&Shape::Aliased) && !Call::new(&subject.call).only_assigns(Name::R);
    (case.shape == Shape::Scalar && is_open && !subject.is_zeroed).then_some(())?;
    let harness = building::in_place(station, subject)?;
    station.rig.session.offer_to_cache(&harness.program);
    let count = case.sweep.quota.count.min(Quota::scaled(IN_PLACE_COUNT, &subject.claim).count);
    let mut course = Course { done: 1, ..Course::new(Quota { count, is_exhaustive: false }, 1) };
    for index in 0..harness.probes.len() {
        match course.try_variant(station, &harness, index, Patience::UntilAnythingFails) {
            Ok(()) if course.findings.is_clean() => {}
            Err(fault) if !fault.killed_worker() => return None,
            _ => return Some(false),
        }
    }
    Some(true)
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
