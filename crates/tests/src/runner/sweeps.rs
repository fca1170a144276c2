//! Running the cases of sweeps: a pack of them in one program, or one in a program of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use clarith_arith::Name;
use clarith_core::backend::Backend;
use clarith_core::worker::WorkerError;

use super::{Executor, Position, building};
use crate::diagnosis::{self, DeviceRerunner, NoReruns, Rerunner};
use crate::harness::{Author, CallText, Harness, Shape, Subject, TestCall};
use crate::launch::{Stopped, from_fault};
use crate::plan::{Job, Origin};
use crate::report::{Accuracy, CaseResult, Status};
use crate::sweep::{
    Budget, Findings, OperandStream, Patience, SharedKernel, Shortfall, Shortlist, Sweep, Tally, Trial,
};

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
    pack: Option<SharedKernel>,
}

/// How far a case came.
struct Attempt {
    findings: Findings,
    /// What ended it early.
    fault: Option<WorkerError>,
}

/// The cases at `places` are those of one program.
pub fn run(executor: &mut Executor, places: &[Position]) -> Result<(), Stopped> {
    let mut cases = Vec::new();
    for &place in places {
        let (Origin::Sweep(sweep), Some(index)) = (executor.origin(place), place.case) else {
            continue;
        };
        match sweep.backend(executor.settings().build.backend, executor.device()) {
            Ok(backend) => executor.device_set.build.backend = backend,
            Err(error) => return executor.finish(place, CaseResult::with(Status::Error, error.to_string())),
        }
        let (shape, lacking) =
            (sweep.shapes[index], sweep.subject.language_option(&executor.device_set.build.options, executor.device()));
        let unfit =
            (!shape.applies_to(&sweep.subject)).then(|| format!("the {shape} shape does not apply to this function"));
        let unsupported = lacking.err().or(unfit);
        match executor.listed_skip(place).or(unsupported.map(|why| CaseResult::with(Status::Skip, why))) {
            Some(skip) => executor.finish(place, skip)?,
            None => cases.push(Case { place, sweep, shape, pack: sweep.pack(index) }),
        }
    }

    let pack = cases.first().and_then(|case| case.pack);
    let packed = pack.and_then(|pack| building::pack(executor, pack));
    let sole_calls = pack.and_then(|pack| building::pack_of_sole_calls(executor, pack));
    // The jobs whose operation has been seen to fail in a kernel of its own.
    let mut confirmed = BTreeSet::new();
    for case in &cases {
        executor.check_cancel()?;
        match &packed {
            Some(harness) => {
                let trusts_pack = confirmed.contains(&case.place.job) && !executor.budget.allows_experiments();
                if run_case(executor, case, harness, sole_calls.as_ref(), trusts_pack)?.is_bad() {
                    confirmed.insert(case.place.job);
                }
            }
            None => run_alone(executor, case, pack.is_some())?,
        }
    }
    packed.iter().chain(&sole_calls).for_each(|harness| executor.device_set.session.offer_to_cache(&harness.program));
    Ok(())
}

fn run_alone(executor: &mut Executor, case: &Case, pack_failed: bool) -> Result<(), Stopped> {
    match building::case(executor, case.sweep, case.shape)? {
        Ok(harness) => {
            if pack_failed {
                let device = &executor.device().label;
                executor
                    .warn(format!("{device} did not build a kernel of many operations, so each of those gets its own"));
            }
            run_case(executor, case, &harness, None, false)?;
            executor.device_set.session.offer_to_cache(&harness.program);
            Ok(())
        }
        Err(result) => executor.finish(case.place, *result),
    }
}

/// The case may have more test calls in an `extra` program. With `trusts_pack`, a failure in a shared kernel is taken as it is.
fn run_case(
    executor: &mut Executor,
    case: &Case,
    harness: &Harness,
    extra: Option<&Harness>,
    trusts_pack: bool,
) -> Result<Status, Stopped> {
    let (started, may_experiment) = (Instant::now(), executor.budget.allows_experiments());
    let Attempt { mut findings, fault } = attempt(executor, case, [harness].into_iter().chain(extra), trusts_pack);
    let is_interrupted = fault == Some(WorkerError::Cancelled);
    // What was found before a cancellation is kept.
    let fault = fault.or(findings.unexplained.take()).filter(|_| !(is_interrupted && findings.status().is_some()));
    let ending = fault.map(|fault| from_fault(fault, &mut executor.device_set.session)).transpose()?;
    findings.is_abandoned |= is_interrupted || ending.is_some();

    let investigates = may_experiment
        && !is_interrupted
        && findings.status().is_some_and(|status| executor.is_surprising(case.place, status));
    let test_calls = Vec::from_iter(positions(case, harness).into_iter().map(|index| &harness.test_calls[index]));
    let rerunner: &mut dyn Rerunner =
        if investigates { &mut DeviceRerunner::new(&mut executor.device_set, None) } else { &mut NoReruns };
    let mut result = diagnosis::of_sweep_case(rerunner, &findings, case.sweep.check.as_ref())
        .or(ending)
        .or_else(|| findings.is_wrong_in_loop.then(|| CaseResult::with(Status::Fail, WRONG_IN_LOOP)))
        .or_else(|| Some(Shortfall::of(&findings, &test_calls, case.sweep.budget)?.into_result(test_calls[0])))
        .unwrap_or_default();
    result.accuracy = Accuracy::of(&findings.errors, case.shape).map(Box::new);
    if let Some((accuracy, failing)) = result.accuracy.as_mut().zip(findings.failing.first()) {
        diagnosis::refine_ranges(rerunner, &failing.test_call, &mut accuracy.ranges);
    }
    let status = result.status;
    if status.is_bad() && trusts_pack {
        result
            .notes
            .push("so many cases fail that this one was tried only in a kernel that it shares with others".into());
    } else if status.is_bad() {
        executor.budget.charge(started);
    }
    result.tested = Some(findings.judged());
    result.notes.extend(case.sweep.notes.iter().cloned());
    if findings.errors.unbounded > 0 && findings.errors.judged > 0 {
        result.left_out.push("operands on which the specification sets no bound".into());
    }
    if status == Status::Pass && case.sweep.check.is_some() {
        result.left_out.extend(undefined_operands(case, test_calls[0]));
        result.safe_in_place = is_safe_in_place(executor, case, &test_calls[0].subject);
    }
    name_backend(executor, harness, &mut result);
    executor.finish(case.place, result)?;
    if is_interrupted { Err(Stopped) } else { Ok(status) }
}

/// The test calls in `harness` that make up the case, by their positions.
fn positions(case: &Case, harness: &Harness) -> Vec<usize> {
    let operation = case.sweep.subject.formula().plain_operation();
    let is_ours = |test_call: &TestCall| {
        test_call.variant.shape == case.shape && test_call.subject.formula().plain_operation() == operation
    };
    (0..harness.test_calls.len()).filter(|&index| is_ours(&harness.test_calls[index])).collect()
}

fn attempt<'a>(
    executor: &mut Executor,
    case: &Case,
    harnesses: impl Iterator<Item = &'a Harness>,
    trusts_pack: bool,
) -> Attempt {
    let test_calls_in = |harness| positions(case, harness).into_iter().map(move |index| (harness, index));
    let positions = Vec::from_iter(harnesses.flat_map(test_calls_in));
    let budget = Budget { count: case.sweep.budget.count.div_ceil(positions.len() as u64), ..case.sweep.budget };
    let mut course = Course::new(budget, positions.len());
    for (harness, index) in positions {
        let outcome = match harness.test_calls[index].subject.author {
            Author::Driver if harness.test_calls.len() > 1 && !trusts_pack => {
                course.try_and_confirm(executor, harness, index)
            }
            _ => course.try_variant(executor, harness, index, Patience::ToTheEnd),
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
    budget: Budget,
    done: usize,
    variants: usize,
}

impl Course {
    fn new(budget: Budget, variants: usize) -> Self {
        Self { findings: Findings::default(), tally: Tally::default(), budget, done: 0, variants }
    }

    fn try_variant(
        &mut self,
        executor: &mut Executor,
        harness: &Harness,
        index: usize,
        patience: Patience,
    ) -> Result<(), WorkerError> {
        let seed = executor.settings().seed;
        let (Executor { device_set, progress, .. }, test_call) = (&mut *executor, &harness.test_calls[index]);
        let mut advance = |fraction: f64| progress.advance((self.done as f64 + fraction) / self.variants as f64);
        let shortlist = if self.budget.is_exhaustive {
            Shortlist::of(test_call, device_set, |it| advance(it / 2.0))?
        } else {
            None
        };
        let (expects_failure, start) = shortlist.as_ref().map_or((false, 0.0), |it| (it.has_failure, 0.5));
        // An earlier fault may have cost the worker.
        if !device_set.session.holds(&harness.program) {
            harness.warm_up_for_sweep(&mut device_set.session)?;
        }
        let operand_stream = OperandStream::new(test_call, self.budget, seed, &mut self.tally).keeping_to(shortlist);
        let trial = Trial::new(&mut device_set.session, harness, index, self.budget, &mut self.findings);
        trial.run(operand_stream, patience, |fraction| advance(start + (1.0 - start) * fraction))?;
        self.findings.is_wrong_in_loop |= expects_failure && self.findings.is_clean();
        Ok(())
    }

    /// A failure is explained best in a kernel that holds nothing else. One that shows only among
    /// other operations is a wrong result all the same.
    fn try_and_confirm(&mut self, executor: &mut Executor, harness: &Harness, index: usize) -> Result<(), WorkerError> {
        let mut shared = Self { findings: Findings::default(), tally: self.tally.clone(), ..*self };
        let fault = match shared.try_variant(executor, harness, index, Patience::UntilAnythingFails) {
            Err(WorkerError::Cancelled) => return Err(WorkerError::Cancelled),
            Ok(()) if shared.findings.is_clean() => {
                self.findings.add_counts(shared.findings);
                self.tally = shared.tally;
                return Ok(());
            }
            outcome => outcome.err(),
        };
        let alone =
            Harness::new(vec![harness.test_calls[index].clone()], &executor.device_set.build, executor.device());
        let faults_before = self.findings.failing.len() + self.findings.crashes.len();
        self.try_variant(
            executor,
            &alone.map_err(|error| WorkerError::Refused(error.to_string()))?,
            0,
            Patience::ToTheEnd,
        )?;
        if self.findings.failing.len() + self.findings.crashes.len() == faults_before {
            self.findings.add_failures(shared.findings);
            // A driver may refuse so large a kernel, but it must not crash in it.
            self.findings.unexplained = self.findings.unexplained.take().or(fault.filter(WorkerError::killed_worker));
        }
        Ok(())
    }
}

/// What a user's function was not tried on, since its formula has no one value there.
fn undefined_operands(case: &Case, test_call: &TestCall) -> Vec<String> {
    let spec = &test_call.subject.spec;
    if case.shape != case.sweep.shapes[0] || spec.contract.points.is_some() {
        return Vec::new();
    }
    let edges = test_call.generator().edges(Budget::scaled(EDGES_SURVEYED, spec).count);
    test_call.oracle.undefined_among(&edges).into_iter().map(|why| why.in_brief().into()).collect()
}

/// The user has not claimed that it is, so this decides no verdict. `None` where the question does not arise.
fn is_safe_in_place(executor: &mut Executor, case: &Case, subject: &Arc<Subject>) -> Option<bool> {
    let is_open = !case.sweep.shapes.contains(&Shape::Aliased) && !CallText::new(&subject.call).only_assigns(Name::R);
    (case.shape == Shape::Scalar && is_open && !subject.is_zeroed).then_some(())?;
    let harness = building::in_place(executor, subject)?;
    executor.device_set.session.offer_to_cache(&harness.program);
    let count = case.sweep.budget.count.min(Budget::scaled(IN_PLACE_COUNT, &subject.spec).count);
    let mut course = Course { done: 1, ..Course::new(Budget { count, is_exhaustive: false }, 1) };
    for index in 0..harness.test_calls.len() {
        match course.try_variant(executor, &harness, index, Patience::UntilAnythingFails) {
            Ok(()) if course.findings.is_clean() => {}
            Err(fault) if !fault.killed_worker() => return None,
            _ => return Some(false),
        }
    }
    Some(true)
}

fn name_backend(executor: &Executor, harness: &Harness, result: &mut CaseResult) {
    let (subject, backend): (&Arc<Subject>, _) = (&harness.test_calls[0].subject, executor.device_set.build.backend);
    let is_emulated = backend == Backend::PtxEmulated && subject.author != Author::Driver;
    let uses_library = !subject.ty().is_native()
        && (subject.author == Author::Library || harness.uses_big_integers(executor.device()));
    let may_run_ptx = backend.is_native_ptx() && subject.author == Author::User;
    result.backend = (is_emulated || uses_library || may_run_ptx).then_some(backend);
    result.emulated_statements = is_emulated.then_some(harness.emulated_statements);
}
