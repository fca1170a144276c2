//! A suite whose program is ready for one device, and one attempt at one of its cases.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use clarith_arith::operands::Random;
use clarith_lang::Language;
use clarith_ptx::base_name;
use regex::Regex;

use super::dispatcher::Position;
use super::executor::Executor;
use crate::compare::Compare;
use crate::launch::{CaseBuffers, CompiledSuite, SimulatedCase, Stopped, SuiteSimulator};
use crate::report::{CaseResult, Excerpt, Status};
use crate::suite::{Case, Code, DEMONSTRATION, Suite, work_items};

const EXCERPT_LINES: usize = 120;

pub struct BuiltSuite<'a> {
    pub suite: &'a Suite,
    pub compiled: CompiledSuite,
    read_only_buffers: HashSet<(&'a str, usize)>,
    pub(super) simulator: Mutex<SuiteSimulator>,
    /// The source of each kernel that has failed. These are kept because finding one takes a search through the whole file.
    excerpts: Mutex<HashMap<String, Option<Excerpt>>>,
}

/// One run of a case.
pub struct Attempt {
    pub result: CaseResult,
    /// What its arguments held afterwards, if it came that far.
    pub memory: Vec<Vec<u8>>,
    pub simulated: Option<SimulatedCase>,
}

impl From<CaseResult> for Attempt {
    fn from(result: CaseResult) -> Self {
        Self { result, memory: Vec::new(), simulated: None }
    }
}

impl<'a> BuiltSuite<'a> {
    pub fn new(suite: &'a Suite, compiled: CompiledSuite) -> Self {
        Self {
            suite,
            compiled,
            read_only_buffers: suite.read_only_buffers(),
            simulator: Mutex::default(),
            excerpts: Mutex::default(),
        }
    }

    fn case(&self, position: Position) -> &'a Case {
        &self.suite.cases[position.case.unwrap_or_default()]
    }

    pub fn labelled(&self, result: CaseResult) -> CaseResult {
        CaseResult { backend: self.compiled.backend, ..result }
    }

    pub fn case_buffers(&self, executor: &Executor, position: Position) -> CaseBuffers<'a> {
        let (settings, case) = (executor.settings(), self.case(position));
        let scratch = (0..case.arguments.len())
            .filter(|&position| !self.read_only_buffers.contains(&(&case.kernel, position)))
            .collect();
        CaseBuffers { scratch, ..CaseBuffers::new(case, settings.compare, &mut Random::new(settings.seed, &case.name)) }
    }

    /// Why the case cannot run on this device.
    fn reason_to_skip(&self, executor: &mut Executor, case: &Case) -> Option<String> {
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

    /// Our own suites have no mistakes to look for, except for the whole kernels of the demonstration.
    /// Nor is it worth three runs of clang to watch one work-item of a driver's test.
    fn is_simulated(&self, executor: &Executor, case: &Case) -> bool {
        let shows_mistakes = self.suite.name == DEMONSTRATION && case.grid.local.is_some_and(|it| work_items(it) > 1);
        let is_users = (self.suite.path.is_some() || shows_mistakes) && matches!(self.suite.code, Code::Source(_));
        let is_worth_it = self.suite.language() == Language::Cuda
            || executor.device().is_simulator()
            || work_items(case.grid.global) > 1;
        case.has_simulated_output()
            || (is_users && is_worth_it && !case.expect_fail && executor.settings().compare == Compare::Strict)
    }

    pub fn attempt(&self, executor: &mut Executor, position: Position) -> Result<Attempt, Stopped> {
        let (case, started) = (self.case(position), Instant::now());
        let impossible = position.case.and_then(|index| self.suite.impossible_values.get(&index));
        if let Some(value) = impossible.filter(|_| executor.settings().compare == Compare::Strict) {
            return Ok(self.labelled(CaseResult::with(Status::Error, value.to_string())).into());
        }
        if let Some(why) = self.reason_to_skip(executor, case) {
            return Ok(self.labelled(CaseResult::with(Status::Skip, why)).into());
        }
        let buffers = self.case_buffers(executor, position);
        let Attempt { mut result, memory, simulated } = if self.is_simulated(executor, case) {
            self.attempt_with_simulator(executor, &buffers)?
        } else {
            let session = &mut executor.device_set.session;
            match buffers.launch(session, &self.compiled)? {
                Ok(launched) => Attempt {
                    result: buffers.judge(&launched, None, &session.pool().cancel)?,
                    memory: launched.memory,
                    simulated: None,
                },
                Err(result) => result.into(),
            }
        };
        if result.status.is_bad() {
            let mut excerpts = self.excerpts.lock().unwrap_or_else(PoisonError::into_inner);
            let found =
                excerpts.entry(self.compiled.kernel_for(case)).or_insert_with_key(|kernel| excerpt(self.suite, kernel));
            result.evidence.source = found.clone();
        }
        Ok(Attempt { result: self.labelled(result.timed_from(started)), memory, simulated })
    }
}

/// The kernel's own lines, or where a macro makes it, the start of the code.
pub fn excerpt(suite: &Suite, kernel: &str) -> Option<Excerpt> {
    let Code::Source(source) = &suite.code else {
        return None;
    };
    let code_start = source.text.rfind("!*/").map_or(0, |at| at + 3);
    let definition = Regex::new(&format!(r"(?m)^.*\b{}\s*\(", regex::escape(base_name(kernel)))).ok()?;
    let found = definition.find_at(&source.text, code_start).or_else(|| definition.find(&source.text));
    let start = found.map_or(source.text.len() - source.text[code_start..].trim_start().len(), |found| found.start());
    let (mut text, mut depth) = (String::new(), 0_isize);
    for line in source.text[start..].lines().take(EXCERPT_LINES) {
        text.extend(line.chars().take(Excerpt::MAX_LINE_CHARS).chain(['\n']));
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
