//! Running the cases of sweeps, and giving each its verdict.
//!
//! A driver's own operations run many to a shared kernel, and a failure there is tried again in a kernel of its own. Any
//! other case has its own program from the start.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use clarith_arith::{Batch, Name};
use clarith_core::worker::WorkerError;
use clarith_lang::Language;

use super::dispatcher::Position;
use super::executor::Executor;
use super::run::Stage;
use super::{against, error_samples, simulator_aids, sweep_builds};
use crate::diagnosis::{self, DeviceRerunner, NoReruns, Rerunner};
use crate::harness::{Author, CallText, Harness, NotSimulated, Shape, Subject, TestCall};
use crate::launch::{Stopped, result_of_error};
use crate::plan::{Job, Origin};
use crate::reference::Reference;
use crate::report::{CaseResult, Status};
use crate::search::Search;
use crate::sweep::{
    BatchRunner, Budget, CloserLook, Findings, Inconclusive, OnFailure, OperandStream, RemainingOperands, RunLog,
    SharedKernel, Sweep, TupleCounter,
};

/// How many edge values are looked at, to say what a check leaves out.
const EDGES_SURVEYED: u64 = 1 << 11;

/// How many tuples are tried for each operand that the result overwrites, where the shape `aliased` was not asked for.
const IN_PLACE_COUNT: u64 = 1 << 12;

const WRONG_IN_LOOP: &str =
    "a result is wrong in a kernel that loops over neighbouring operands, and right when they are sent singly";

/// The cases of the sweeps among `jobs`, by the program that each is in.
pub fn programs(jobs: &[Job]) -> Vec<Vec<Position>> {
    let (mut programs, mut shared_kernels) = (Vec::<Vec<Position>>::new(), BTreeMap::new());
    for (job, Job { origin, cases, .. }) in jobs.iter().enumerate() {
        let Origin::Sweep(sweep) = origin else {
            continue;
        };
        for &case in cases {
            let at = sweep
                .shared_kernel(case)
                .map_or(programs.len(), |shared_kernel| *shared_kernels.entry(shared_kernel).or_insert(programs.len()));
            if at == programs.len() {
                programs.push(Vec::new());
            }
            programs[at].push(Position { job, case: Some(case) });
        }
    }
    programs
}

#[derive(Clone, Copy)]
struct Case<'a> {
    position: Position,
    sweep: &'a Sweep,
    shape: Shape,
    shared_kernel: Option<SharedKernel>,
    /// Under `--against`, what the sweep's spec calls.
    reference: Option<&'a Reference>,
}

/// How far a case came.
struct Attempt {
    findings: Findings,
    /// What ended it early.
    error: Option<WorkerError>,
}

/// The cases at `positions` are those of one program.
pub fn run(executor: &mut Executor, positions: &[Position]) -> Result<(), Stopped> {
    let mut cases = Vec::new();
    for &position in positions {
        let (Origin::Sweep(sweep), Some(index)) = (executor.origin(position), position.case) else {
            continue;
        };
        match sweep.own_backend().unwrap_or(executor.settings().build.backend).resolve(executor.device()) {
            Ok(backend) => executor.device_set.build.backend = backend,
            Err(error) => return executor.finish(position, CaseResult::with(Status::Error, error.to_string())),
        }
        let (shape, lacking) =
            (sweep.shapes[index], sweep.subject.language_option(&executor.device_set.build.options, executor.device()));
        let inapplicable =
            (!shape.applies_to(&sweep.subject)).then(|| format!("the {shape} shape does not apply to this function"));
        let unsupported = lacking.err().or(inapplicable);
        match executor.listed_skip(position).or(unsupported.map(|why| CaseResult::with(Status::Skip, why))) {
            Some(skip) => executor.finish(position, skip)?,
            None => {
                cases.push(Case { position, sweep, shape, shared_kernel: sweep.shared_kernel(index), reference: None })
            }
        }
    }

    cases.first().inspect(|case| executor.announce(case.position, Stage::Building));
    let shared_kernel = cases.first().and_then(|case| case.shared_kernel);
    let shared_harness = shared_kernel.and_then(|shared_kernel| sweep_builds::shared_kernel(executor, shared_kernel));
    let sole_calls = shared_kernel.and_then(|shared_kernel| sweep_builds::sole_calls(executor, shared_kernel));
    // The jobs whose operation has been seen to fail in a kernel of its own.
    let mut confirmed = BTreeSet::new();
    for case in &cases {
        executor.check_cancel()?;
        match &shared_harness {
            Some(harness) => {
                let skips_confirming = confirmed.contains(&case.position.job) && !executor.budget.allows_experiments();
                if run_case(executor, case, harness, sole_calls.as_ref(), skips_confirming)?.is_bad() {
                    confirmed.insert(case.position.job);
                }
            }
            None => match against::prepare(executor, case.sweep) {
                None => run_alone(executor, case, shared_kernel.is_some())?,
                Some(Ok((sweep, reference))) => {
                    run_alone(executor, &Case { sweep: &sweep, reference: Some(&reference), ..*case }, false)?
                }
                Some(Err(why)) => executor.finish(case.position, against::result_of(why)?)?,
            },
        }
    }
    shared_harness
        .iter()
        .chain(&sole_calls)
        .for_each(|harness| executor.device_set.session.offer_to_cache(&harness.program));
    Ok(())
}

fn run_alone(executor: &mut Executor, case: &Case, shared_kernel_failed: bool) -> Result<(), Stopped> {
    match sweep_builds::case(executor, case.sweep, case.shape)? {
        Ok(harness) => {
            if shared_kernel_failed {
                let device = &executor.device().label;
                executor
                    .reporter
                    .warn(format!("{device} did not build a kernel of many operations, so each of those gets its own"));
            }
            run_case(executor, case, &harness, None, false)?;
            executor.device_set.session.offer_to_cache(&harness.program);
            Ok(())
        }
        Err(result) => executor.finish(case.position, *result),
    }
}

/// The case may have more test calls in an `extra` program. With `skips_confirming`, a failure in a shared kernel is taken as it is.
fn run_case(
    executor: &mut Executor,
    case: &Case,
    harness: &Harness,
    extra: Option<&Harness>,
    skips_confirming: bool,
) -> Result<Status, Stopped> {
    let test_calls = Vec::from_iter(indices_in(case, harness).into_iter().map(|index| &harness.test_calls[index]));
    let is_searched_case = case.sweep.effort.is_some() && case.shape == case.sweep.main_shape();
    let is_main_of_check = case.sweep.check.is_some() && case.shape == case.sweep.main_shape();
    if is_searched_case {
        executor.announce(case.position, Stage::Searching);
    }
    let (search, not_searched) =
        match is_searched_case.then(|| simulator_aids::search(executor, case.sweep, test_calls[0], None)).flatten() {
            Some(Err(NotSimulated::Cancelled)) => return Err(Stopped),
            Some(Err(why)) => (None, Some(why.to_string())),
            search => (search.and_then(Result::ok), None),
        };
    let search_reference = |it| simulator_aids::search(executor, case.sweep, test_calls[0], Some(it))?.ok();
    let of_reference = case.reference.filter(|_| is_searched_case).and_then(search_reference);
    let (started, may_experiment) = (Instant::now(), executor.budget.allows_experiments());
    executor.announce(case.position, Stage::Running);
    let mut case_run = CaseRun::new(case.sweep.budget_on(executor.device(), case.shape));
    case_run.given = Vec::from_iter(
        case.sweep.given.clone().into_iter().chain(search.iter().chain(&of_reference).map(Search::operands)),
    );
    case_run.start = if search.is_some() { simulator_aids::SEARCH_SHARE } else { 0.0 };
    case_run.findings.log = RunLog::for_case(&test_calls, search.is_some());
    let Attempt { mut findings, error } =
        attempt(executor, case, case_run, [harness].into_iter().chain(extra), skips_confirming);
    // The diagnosis of a wrong result looks for mistakes itself, on the operands that failed.
    let looks_for_mistakes = is_searched_case && error.is_none() && findings.status().is_none();
    let not_simulated = looks_for_mistakes
        .then(|| {
            simulator_aids::find_mistake(executor, case.sweep, test_calls[0], search.as_ref(), &mut findings).err()
        })
        .flatten();
    let error = error.or(matches!(not_simulated, Some(NotSimulated::Cancelled)).then_some(WorkerError::Cancelled));
    let is_interrupted = error == Some(WorkerError::Cancelled);
    // What was found before a cancellation is kept.
    let error = error.or(findings.unexplained.take()).filter(|_| !(is_interrupted && findings.status().is_some()));
    // A sweep covers only what its device has.
    let is_lacking = case.sweep.subject.author == Author::Driver && matches!(error, Some(WorkerError::Unsupported(_)));
    let ending = error.map(|error| result_of_error(error, &mut executor.device_set.session)).transpose()?;
    let ending = ending.map(|result| if is_lacking { CaseResult { status: Status::Skip, ..result } } else { result });
    findings.is_abandoned |= is_interrupted || ending.is_some();

    let investigates = may_experiment
        && !is_interrupted
        && findings.status().is_some_and(|status| executor.is_surprising(case.position, status));
    if investigates {
        executor.announce(case.position, Stage::Diagnosing);
    }
    let rerunner: &mut dyn Rerunner =
        if investigates { &mut DeviceRerunner::new(&mut executor.device_set, None) } else { &mut NoReruns };
    let mut result = diagnosis::of_sweep_case(rerunner, &findings, case.sweep.check.as_ref())
        .or(ending)
        .or_else(|| findings.is_wrong_in_loop.then(|| CaseResult::with(Status::Fail, WRONG_IN_LOOP)))
        .or_else(|| Some(Inconclusive::of(&findings, &test_calls, case.sweep.budget)?.into_result(test_calls[0])))
        .or_else(|| Some(narrow_result(case, test_calls[0]).filter(|_| is_main_of_check)?.into_result(test_calls[0])))
        .unwrap_or_default();
    result.accuracy = diagnosis::accuracy(rerunner, &findings, test_calls[0], case.sweep.budget).map(Box::new);
    if is_main_of_check && investigates && findings.crashes.is_empty() {
        error_samples::add(executor, case.sweep, &mut result);
    }
    (result.not_simulated, result.not_searched) = (not_simulated.map(|why| why.to_string()), not_searched);
    search.iter().for_each(|search| {
        simulator_aids::report_search(executor, search, findings.log.take().filter(|_| investigates), &mut result)
    });
    if case.sweep.check.is_some() {
        simulator_aids::qualify(executor, harness, &findings, &mut result);
    }
    if let Some(reference) = case.reference.filter(|_| !is_interrupted) {
        result = against::qualify(executor, reference, of_reference.as_ref(), test_calls[0], result)?;
    }
    let status = result.status;
    if status.is_bad() && skips_confirming {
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
    executor.finish(case.position, result)?;
    if is_interrupted { Err(Stopped) } else { Ok(status) }
}

/// The test calls in `harness` that make up the case, by their indices.
fn indices_in(case: &Case, harness: &Harness) -> Vec<usize> {
    let operation = case.sweep.subject.formula().plain_operation();
    let is_ours = |test_call: &TestCall| {
        test_call.variant.shape == case.shape && test_call.subject.formula().plain_operation() == operation
    };
    (0..harness.test_calls.len()).filter(|&index| is_ours(&harness.test_calls[index])).collect()
}

fn attempt<'a>(
    executor: &mut Executor,
    case: &Case,
    mut case_run: CaseRun,
    harnesses: impl Iterator<Item = &'a Harness>,
    skips_confirming: bool,
) -> Attempt {
    let test_calls_in = |harness| indices_in(case, harness).into_iter().map(move |index| (harness, index));
    let positions = Vec::from_iter(harnesses.flat_map(test_calls_in));
    (case_run.budget.count, case_run.variants) =
        (case_run.budget.count.div_ceil(positions.len() as u64), positions.len());
    for (harness, index) in positions {
        let outcome = match harness.test_calls[index].subject.author {
            Author::Driver if harness.test_calls.len() > 1 && !skips_confirming => {
                case_run.try_and_confirm(executor, harness, index)
            }
            _ => case_run.try_variant(executor, harness, index, OnFailure::Continue),
        };
        if outcome.is_err() || case_run.findings.is_abandoned || case_run.findings.errors.undecided.is_some() {
            return Attempt { findings: case_run.findings, error: outcome.err() };
        }
        case_run.done += 1;
    }
    Attempt { findings: case_run.findings, error: None }
}

/// What a case has found and counted so far, as its variants are run in turn.
struct CaseRun {
    findings: Findings,
    counter: TupleCounter,
    /// The budget of each variant.
    budget: Budget,
    done: usize,
    variants: usize,
    /// The tuples that each variant is given first, and the share of the case's progress that was made before any ran.
    given: Vec<Batch>,
    start: f64,
}

impl CaseRun {
    fn new(budget: Budget) -> Self {
        let (findings, counter) = Default::default();
        Self { findings, counter, budget, done: 0, variants: 1, given: Vec::new(), start: 0.0 }
    }

    fn try_variant(
        &mut self,
        executor: &mut Executor,
        harness: &Harness,
        index: usize,
        on_failure: OnFailure,
    ) -> Result<(), WorkerError> {
        let seed = executor.settings().seed;
        let (Executor { device_set, progress, .. }, test_call) = (&mut *executor, &harness.test_calls[index]);
        let mut advance = |fraction: f64| {
            progress.advance(self.start + (1.0 - self.start) * (self.done as f64 + fraction) / self.variants as f64)
        };
        let remaining = if self.budget.is_exhaustive {
            RemainingOperands::of(test_call, device_set, |it| advance(it / 2.0))?
        } else {
            None
        };
        let (expects_failure, start) = remaining.as_ref().map_or((false, 0.0), |it| (it.has_failure, 0.5));
        // The worker that held the program may have been lost in a crash.
        if !device_set.session.holds(&harness.program) {
            harness.warm_up_for_sweep(&mut device_set.session)?;
        }
        let is_collective = harness.is_collective(&mut device_set.session);
        let operand_stream = OperandStream::new(test_call, self.budget, seed, &mut self.counter)
            .restricted_to(remaining)
            .starting_with(&self.given, is_collective);
        let batch_runner = BatchRunner::new(&mut device_set.session, harness, index, self.budget, &mut self.findings);
        batch_runner.run(operand_stream, on_failure, |fraction| advance(start + (1.0 - start) * fraction))?;
        self.findings.is_wrong_in_loop |= expects_failure && self.findings.is_clean();

        for stage in CloserLook::stages(test_call, self.budget, &self.findings.errors) {
            if !self.findings.is_clean() || self.findings.errors.undecided.is_some() {
                break;
            }
            // So many runs would be slow to repeat on the simulator.
            self.findings.log = None;
            let given = [stage.operands(test_call, &self.findings.errors, seed)];
            let budget = Budget { count: 1, is_exhaustive: false };
            let operands = OperandStream::new(test_call, budget, seed, &mut self.counter).starting_with(&given, false);
            BatchRunner::new(&mut device_set.session, harness, index, budget, &mut self.findings).run(
                operands,
                on_failure,
                |_| (),
            )?;
        }
        Ok(())
    }

    /// A failure is explained best in a kernel that holds nothing else. One that shows only among
    /// other operations is a wrong result all the same.
    fn try_and_confirm(&mut self, executor: &mut Executor, harness: &Harness, index: usize) -> Result<(), WorkerError> {
        let mut shared =
            Self { findings: Findings::default(), counter: self.counter.clone(), given: Vec::new(), ..*self };
        let error = match shared.try_variant(executor, harness, index, OnFailure::Stop) {
            Err(WorkerError::Cancelled) => return Err(WorkerError::Cancelled),
            Ok(()) if shared.findings.is_clean() => {
                self.findings.add_counts(shared.findings);
                self.counter = shared.counter;
                return Ok(());
            }
            outcome => outcome.err(),
        };
        let alone =
            Harness::new(vec![harness.test_calls[index].clone()], &executor.device_set.build, executor.device());
        let failures_before = self.findings.failing.len() + self.findings.crashes.len();
        self.try_variant(executor, &alone, 0, OnFailure::Continue)?;
        if self.findings.failing.len() + self.findings.crashes.len() == failures_before {
            self.findings.add_failures(shared.findings);
            // A driver may refuse so large a kernel, but it must not crash in it.
            self.findings.unexplained = self.findings.unexplained.take().or(error.filter(WorkerError::killed_worker));
        }
        Ok(())
    }
}

fn narrow_result(case: &Case, test_call: &TestCall) -> Option<Inconclusive> {
    let (check, subject) = (case.sweep.check.as_ref()?, &test_call.subject);
    let edges = || {
        let edges = test_call.generator().edges(EDGES_SURVEYED);
        edges.select(&test_call.oracle.rows_in_domain(&edges))
    };
    let returned = check.unjudged_return_type(subject, edges)?;
    Some(Inconclusive::NarrowResult { returned, judged: subject.spec.signature.result })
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

/// The user has not said that the function is safe in place, so this decides no verdict.
/// `None` where the question does not arise.
fn is_safe_in_place(executor: &mut Executor, case: &Case, subject: &Arc<Subject>) -> Option<bool> {
    let is_open = !case.sweep.shapes.contains(&Shape::Aliased) && !CallText::new(&subject.call).only_assigns(Name::R);
    (case.shape == Shape::Scalar && is_open && !subject.is_zeroed).then_some(())?;
    let harness = sweep_builds::in_place(executor, subject)?;
    executor.device_set.session.offer_to_cache(&harness.program);
    let count = case.sweep.budget.count.min(Budget::scaled(IN_PLACE_COUNT, &subject.spec).count);
    let mut case_run = CaseRun { done: 1, ..CaseRun::new(Budget { count, is_exhaustive: false }) };
    for index in 0..harness.test_calls.len() {
        match case_run.try_variant(executor, &harness, index, OnFailure::Stop) {
            Ok(()) if case_run.findings.is_clean() => {}
            Err(error) if !error.killed_worker() => return None,
            _ => return Some(false),
        }
    }
    Some(true)
}

fn name_backend(executor: &Executor, harness: &Harness, result: &mut CaseResult) {
    let (subject, backend): (&Arc<Subject>, _) = (&harness.test_calls[0].subject, executor.device_set.build.backend);
    let uses_library = !subject.ty().is_native()
        && (subject.author == Author::Library || harness.uses_big_integers(executor.device()));
    let may_run_ptx = backend.takes_ptx() && subject.author == Author::User && subject.language() == Language::OpenCl;
    result.backend = (uses_library || may_run_ptx).then_some(backend);
}
