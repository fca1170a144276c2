//! Running one suite file: its gates, its build, then each case.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use clarith_arith::operands::Random;
use clarith_core::build_options::BuildOptions;
use clarith_core::program::Program;
use clarith_core::worker::{Session, WorkerError};
use regex::Regex;

use super::{Executor, Position, Settings, retries};
use crate::compare::Compare;
use crate::launch::{CaseBuffers, Compiled, Stopped, compile, from_fault};
use crate::plan::Origin;
use crate::report::{CaseResult, Excerpt, Finding, Outcome, Status, WrongMemory};
use crate::suite::{Case, Code, Suite, work_items};

const EXCERPT_LINES: usize = 120;

/// A suite whose program is ready for one device.
pub(super) struct Built<'a> {
    pub suite: &'a Suite,
    pub compiled: Compiled,
    read_only_buffers: HashSet<(&'a str, u32)>,
    /// By kernel. Finding one takes a search through the whole file.
    excerpts: Mutex<HashMap<String, Option<Excerpt>>>,
}

impl<'a> Built<'a> {
    fn case(&self, place: Position) -> &'a Case {
        &self.suite.cases[place.case.unwrap_or_default()]
    }

    fn labelled(&self, result: CaseResult) -> CaseResult {
        CaseResult { backend: self.compiled.backend, emulated_statements: self.compiled.emulated_statements, ..result }
    }

    pub fn case_buffers(&self, executor: &Executor, place: Position) -> CaseBuffers<'a> {
        let (settings, case) = (executor.settings(), self.case(place));
        let indices = case.arguments.iter().map(|(index, _)| *index);
        let scratch = indices.filter(|&index| !self.read_only_buffers.contains(&(&case.kernel, index))).collect();
        CaseBuffers { scratch, ..CaseBuffers::new(case, settings.compare, &mut Random::new(settings.seed, &case.name)) }
    }

    /// Why the case cannot run on this device.
    fn obstacle(&self, executor: &mut Executor, case: &Case) -> Option<String> {
        let (device, local) = (executor.device(), case.grid.local.unwrap_or_default());
        let is_over = local.iter().zip(&device.max_work_item_sizes).any(|(size, limit)| size > limit);
        if is_over || work_items(local) > device.max_work_group_size {
            return Some("the local size is over the device's limit".into());
        }
        let kernel = self.compiled.kernel_for(case);
        let is_missing = |executor: &mut Executor| {
            executor.device_set.session.has_kernel(&self.compiled.program, &kernel) == Ok(false)
        };
        (kernel != case.kernel && is_missing(executor)).then(|| format!("the lanes back end needs a kernel `{kernel}`"))
    }

    /// Runs a case once. Also returns what its arguments held afterwards.
    pub fn attempt(&self, executor: &mut Executor, place: Position) -> Result<(CaseResult, Vec<Vec<u8>>), Stopped> {
        let (case, started) = (self.case(place), Instant::now());
        let impossible = place.case.and_then(|index| self.suite.impossible_values.get(&index));
        if let Some(value) = impossible.filter(|_| executor.settings().compare == Compare::Strict) {
            return Ok((self.labelled(CaseResult::with(Status::Error, value.to_string())), Vec::new()));
        }
        if let Some(why) = self.obstacle(executor, case) {
            return Ok((self.labelled(CaseResult::with(Status::Skip, why)), Vec::new()));
        }
        let (mut result, memory) =
            self.case_buffers(executor, place).attempt(&mut executor.device_set.session, &self.compiled)?;
        if result.status.is_bad() {
            let mut excerpts = self.excerpts.lock().unwrap_or_else(PoisonError::into_inner);
            let found =
                excerpts.entry(self.compiled.kernel_for(case)).or_insert_with_key(|kernel| excerpt(self.suite, kernel));
            result.evidence.source = found.clone();
        }
        Ok((self.labelled(result.timed_from(started)), memory))
    }
}

pub(super) fn run(executor: &mut Executor, job: usize) -> Result<(), Stopped> {
    let whole = Position { job, case: None };
    let suite = match (executor.listed_skip(whole), executor.origin(whole)) {
        (Some(skip), _) => return executor.finish(whole, skip),
        (_, Origin::Suite(suite)) => suite,
        (_, Origin::Unreadable(it)) => return executor.finish(whole, CaseResult::with(Status::Error, &it.message)),
        (_, Origin::Sweep(_)) => return Ok(()),
    };
    let Settings { newest_api, compare, .. } = *executor.settings();
    let file = match compile(suite, &executor.device_set.build, executor.device(), newest_api, compare) {
        Ok(compiled) => Arc::new(Built {
            suite,
            compiled,
            read_only_buffers: suite.read_only_buffers(),
            excerpts: Mutex::default(),
        }),
        Err(result) => return executor.finish(whole, *result),
    };

    // Another file had the very same program, and may have changed its variables.
    if executor.device_set.session.holds(&file.compiled.program) {
        executor.device_set.session.restart();
    }
    let built = build_with_retry(executor, whole, &file)?;
    let goes_on = !suite.cases.is_empty() && (built.status == Status::Pass || built.outcome == Some(Outcome::Flake));
    if !goes_on || built.status != Status::Pass {
        executor.finish(whole, file.labelled(built))?;
    }
    if goes_on {
        run_cases(executor, job, &file)?;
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
    let sets_warnings = options.sets_warnings();
    // OpenCL C 2.0 brought variables at program scope. PoCL shares them between programs that differ only in comments.
    sets_warnings || options.language().is_some_and(|version| version >= 20)
}

fn run_cases<'a>(executor: &mut Executor<'a>, job: usize, file: &Arc<Built<'a>>) -> Result<(), Stopped> {
    let chosen = &executor.run.jobs[job].cases;
    let (mut ran_all, mut any_failed) = (chosen.len() == file.suite.cases.len(), false);
    let mut first_in_worker = 0;
    for &index in chosen {
        executor.check_cancel()?;
        let place = Position { job, case: Some(index) };
        if !executor.device_set.session.holds(&file.compiled.program) {
            first_in_worker = index;
        }
        let listed_skip = executor.listed_skip(place);
        ran_all &= listed_skip.is_none();
        let result = listed_skip.map_or_else(|| file.attempt(executor, place).map(|(result, _)| result), Ok)?;
        any_failed |= result.status.is_bad();
        executor.note_status(place, result.status);
        if executor.is_surprising(place, result.status) {
            executor.backlog.add(file, place, first_in_worker, result);
            executor.progress.count_case();
            executor.check_device()?;
        } else {
            executor.finish(place, result)?;
        }
        retries::settle_if_urgent(executor)?;
    }

    // The file's own row must hold too. One for a crash or a timeout is met by the case that had it.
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
fn build_with_retry(executor: &mut Executor, whole: Position, file: &Built) -> Result<CaseResult, Stopped> {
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
            Some((_, Err(fault))) => from_fault(fault, session)?,
            _ => CaseResult::default(),
        },
        Err(WorkerError::Build { .. }) if suite.expect_build_fail => {
            match is_strict.then(|| fault_in_options(session, suite)).flatten() {
                Some(fault) => {
                    let mut result = from_fault(fault, session)?;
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
        Err(fault) => from_fault(fault, session)?,
    })
}

/// A bad `-cl-std` is left out, since that is what a test of the language version is about.
fn fault_in_options(session: &mut Session, suite: &Suite) -> Option<WorkerError> {
    let options = suite.build_options.clone().without_language();
    let trivial = Program::from_source("kernel void clarith_nothing(void) {}".into(), options.clone());
    (!options.is_empty()).then(|| session.build(&trivial).err()).flatten()
}

/// The kernel's own lines, or where a macro makes it, the start of the code.
pub fn excerpt(suite: &Suite, kernel: &str) -> Option<Excerpt> {
    let Code::Source(source) = &suite.code else {
        return None;
    };
    let code_start = source.text.rfind("!*/").map_or(0, |at| at + 3);
    let definition = Regex::new(&format!(r"(?m)^.*\b{}\s*\(", regex::escape(kernel))).ok()?;
    let found = definition.find_at(&source.text, code_start).or_else(|| definition.find(&source.text));
    let start = found.map_or(source.text.len() - source.text[code_start..].trim_start().len(), |found| found.start());
    let (mut text, mut depth) = (String::new(), 0_isize);
    for line in source.text[start..].lines().take(EXCERPT_LINES) {
        text.extend(line.chars().take(400).chain(['\n']));
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        if found.is_some() && depth <= 0 && line.contains('}') {
            break;
        }
    }
    Some(Excerpt {
        origin: source.origin.clone(),
        first_line: source.first_line + source.text[..start].bytes().filter(|&byte| byte == b'\n').count(),
        text,
    })
}
