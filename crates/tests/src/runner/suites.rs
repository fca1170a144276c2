//! Running one suite file: its program is built, and then each of its cases is run.

use std::sync::Arc;

use clarith_core::build_options::BuildOptions;
use clarith_core::program::Program;
use clarith_core::worker::{Session, WorkerError};
use clarith_lang::Language;

use super::built_suite::BuiltSuite;
use super::dispatcher::Position;
use super::executor::Executor;
use super::retries::RetryQueue;
use super::run::{Settings, Stage};
use crate::compare::Compare;
use crate::launch::{Stopped, compile, result_of_error};
use crate::plan::Origin;
use crate::report::{CaseResult, Finding, Outcome, Status, WrongMemory};
use crate::suite::Suite;

const ONLY_BUILT: &str = "it builds, but has no [test] to launch. `clarith describe` drafts one, as does L in the lab";

pub fn run<'a>(executor: &mut Executor<'a>, retries: &mut RetryQueue<'a>, job: usize) -> Result<(), Stopped> {
    let whole = Position { job, case: None };
    let suite = match (executor.listed_skip(whole), executor.origin(whole)) {
        (Some(skip), _) => return executor.finish(whole, skip),
        (_, Origin::Suite(suite)) => suite,
        (_, Origin::Unreadable(it)) => return executor.finish(whole, CaseResult::with(Status::Error, &it.message)),
        (_, Origin::Sweep(_)) => return Ok(()),
    };
    let Settings { newest_api, compare, .. } = *executor.settings();
    let file = match compile(suite, &executor.device_set.build, executor.device(), newest_api, compare) {
        Ok(compiled) => Arc::new(BuiltSuite::new(suite, compiled)),
        Err(result) => return executor.finish(whole, *result),
    };

    // Another file had the very same program, and may have changed its variables.
    if executor.device_set.session.holds(&file.compiled.program) {
        executor.device_set.session.restart();
    }
    executor.announce(whole, Stage::Building);
    let built = build_with_retry(executor, whole, &file)?;
    let goes_on = !suite.cases.is_empty() && (built.status == Status::Pass || built.outcome == Some(Outcome::Flake));
    if !goes_on || built.status != Status::Pass {
        executor.finish(whole, file.labelled(built))?;
    }
    if goes_on {
        run_cases(executor, retries, job, &file)?;
    }

    executor.device_set.session.store_in_cache(&file.compiled.program);
    if may_affect_later_files(&suite.build_options) || may_affect_later_files(&executor.device_set.build.options) {
        executor.device_set.session.restart();
    }
    Ok(())
}

/// Whether a program with these options can leave something behind in its worker.
fn may_affect_later_files(options: &BuildOptions) -> bool {
    // NVIDIA's compiler goes on treating warnings as it was once told to.
    // OpenCL C 2.0 brought variables at program scope. PoCL shares them between programs that differ only in comments.
    options.sets_warnings() || options.language().is_some_and(|version| version >= 20)
}

fn run_cases<'a>(
    executor: &mut Executor<'a>,
    retries: &mut RetryQueue<'a>,
    job: usize,
    file: &Arc<BuiltSuite<'a>>,
) -> Result<(), Stopped> {
    let chosen = &executor.run.jobs[job].cases;
    let (mut ran_all, mut any_failed) = (chosen.len() == file.suite.cases.len(), false);
    let mut first_in_worker = 0;
    for &index in chosen {
        executor.check_cancel()?;
        let position = Position { job, case: Some(index) };
        if !executor.device_set.session.holds(&file.compiled.program) {
            first_in_worker = index;
        }
        executor.announce(position, Stage::Running);
        let listed_skip = executor.listed_skip(position);
        ran_all &= listed_skip.is_none();
        let result = listed_skip.map_or_else(|| file.attempt(executor, position).map(|it| it.result), Ok)?;
        any_failed |= result.status.is_bad();
        executor.note_status(position, result.status);
        // A mistake needs no second try, since the simulator always runs the same way.
        if executor.is_surprising(position, result.status) && result.evidence.mistakes().is_empty() {
            retries.add(file, position, first_in_worker, result);
            executor.progress.count_case();
            executor.check_device()?;
        } else {
            executor.finish(position, result)?;
        }
        retries.flush_if_urgent(executor)?;
    }

    // A baseline may have a row for the whole file, which must hold too. If a case crashed or timed out, that case has
    // already been held to the row.
    let (whole, status) = (Position { job, case: None }, if any_failed { Status::Fail } else { Status::Pass });
    if ran_all && !executor.has_ended_abruptly(job) && executor.outcome(whole, status) == Some(Outcome::UnexpectedPass)
    {
        let what = if any_failed { "crashes or times out" } else { "fails" };
        let result =
            CaseResult::with(Status::Pass, format!("the baseline lists this file, and none of its cases {what}"));
        executor.finish(whole, result)?;
    }
    Ok(())
}

/// An unexpected failure is tried again in a fresh worker, since an earlier file may have spoilt this one.
/// No kernel has run yet, so one that then builds is a flake.
fn build_with_retry(executor: &mut Executor, whole: Position, file: &BuiltSuite) -> Result<CaseResult, Stopped> {
    let first = build(executor, file.suite, &file.compiled.program)?;
    if !executor.is_surprising(whole, first.status) {
        return Ok(first);
    }
    executor.device_set.session.restart();
    Ok(match build(executor, file.suite, &file.compiled.program) {
        Ok(second) if second.status.is_bad() => second,
        Ok(_) => CaseResult { outcome: Some(Outcome::Flake), ..first },
        // The failure stands, and the next case will notice the stop.
        Err(Stopped) => first,
    })
}

fn build(executor: &mut Executor, suite: &Suite, program: &Program) -> Result<CaseResult, Stopped> {
    let is_strict = executor.settings().compare == Compare::Strict;
    let session = &mut executor.device_set.session;
    Ok(match session.build(program) {
        Ok(_) if suite.expect_build_fail => {
            CaseResult::with(Status::Fail, "the program built, and was expected not to")
        }
        Ok(_) => match suite.kernel.as_ref().map(|name| (name, session.has_kernel(program, name))) {
            Some((name, Ok(false))) => CaseResult::with(Status::Fail, format!("the program has no kernel `{name}`")),
            Some((_, Err(error))) => result_of_error(error, session)?,
            _ if !suite.cases.is_empty() || !is_strict => CaseResult::default(),
            // In piglit's format a program without tests is a test of the compiler. CUDA has no such custom.
            None if suite.language() == Language::Cuda => CaseResult::with(Status::Skip, ONLY_BUILT),
            _ => CaseResult::with(Status::Pass, ONLY_BUILT),
        },
        Err(WorkerError::Build { .. }) if suite.expect_build_fail => {
            match is_strict.then(|| error_in_options(session, suite)).flatten() {
                Some(error) => {
                    let mut result = result_of_error(error, session)?;
                    result.evidence.finding =
                        Finding::Memory(WrongMemory { is_strict_only: true, ..WrongMemory::default() });
                    CaseResult {
                        message: Some("the build options are refused for any program, so this tests nothing".into()),
                        ..result
                    }
                }
                None => CaseResult::default(),
            }
        }
        Err(error) => result_of_error(error, session)?,
    })
}

/// The error that the build options give even for an empty kernel. `-cl-std` is left out, since a test of the
/// language version may give a bad one on purpose.
fn error_in_options(session: &mut Session, suite: &Suite) -> Option<WorkerError> {
    let options = suite.build_options.clone().without_language();
    let trivial = Program::from_source(suite.language().empty_program().into(), options.clone());
    (!options.is_empty()).then(|| session.build(&trivial).err()).flatten()
}
