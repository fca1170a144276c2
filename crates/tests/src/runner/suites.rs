//! Running one suite file: its gates, its build, then each case.

use clarith_arith::operands::Random;
use clarith_core::program::Program;
use clarith_core::worker::{Fault, Session};
use regex::Regex;

use super::{Position, Station};
use crate::compare::Compare;
use crate::diagnosis;
use crate::launch::{Compiled, Loadout, Stopped, compile, from_fault};
use crate::plan::Origin;
use crate::report::{CaseResult, Excerpt, Finding, Outcome, Status, WrongMemory};
use crate::suite::{Case, Code, Suite, work_items};

const EXCERPT_LINES: usize = 120;

pub(super) fn run(station: &mut Station, job: usize) -> Result<(), Stopped> {
    let file = Position { job, case: None };
    let suite = match (station.listed_skip(file), station.origin(file)) {
        (Some(skip), _) => return station.finish(file, skip),
        (_, Origin::Suite(suite)) => suite,
        (_, Origin::Unreadable(it)) => return station.finish(file, CaseResult::with(Status::Error, &it.message)),
        (_, Origin::Sweep(_)) => return Ok(()),
    };
    let compiled = match compile(suite, &station.rig.build, station.device(), station.settings().newest_api) {
        Ok(compiled) => compiled,
        Err(result) => return station.finish(file, *result),
    };
    let labelled =
        |result| CaseResult { backend: compiled.backend, emulated_statements: compiled.emulated_statements, ..result };

    let built = station.with_retry(file, |station| build(station, suite, &compiled.program))?;
    let goes_on = !suite.cases.is_empty() && (built.status == Status::Pass || built.outcome == Some(Outcome::Flake));
    if !goes_on || built.status != Status::Pass {
        station.finish(file, labelled(built))?;
    }
    let chosen = &station.run.jobs[job].cases;
    let mut all_is_well = goes_on && chosen.len() == suite.cases.len();
    for &index in chosen.iter().filter(|_| goes_on) {
        station.check_cancel()?;
        let place = Position { job, case: Some(index) };
        let listed_skip = station.listed_skip(place);
        all_is_well &= listed_skip.is_none();
        let result = listed_skip.map_or_else(|| run_case(station, place, suite, &suite.cases[index], &compiled), Ok)?;
        all_is_well &= !result.status.is_bad();
        station.finish(place, labelled(result))?;
    }
    if all_is_well && station.outcome(file, Status::Pass) == Some(Outcome::UnexpectedPass) {
        station.finish(
            file,
            CaseResult::with(Status::Pass, "the baseline lists this file, and none of its cases fails"),
        )?;
    }
    station.rig.session.offer_to_cache(&compiled.program);
    // NVIDIA's compiler goes on treating warnings as it was once told to, in later programs too.
    if suite.build_options.split_whitespace().any(|option| option == "-w" || option.starts_with("-W")) {
        station.rig.session.restart();
    }
    Ok(())
}

fn build(station: &mut Station, suite: &Suite, program: &Program) -> Result<CaseResult, Stopped> {
    let is_strict = station.settings().compare == Compare::Strict;
    let session = &mut station.rig.session;
    Ok(match session.build(program) {
        Ok(_) if suite.expect_build_fail => {
            CaseResult::with(Status::Fail, "the program built, and was expected not to")
        }
        Ok(built) => {
            match suite.kernel.as_ref().filter(|name| !built.kernels.is_empty() && !built.kernels.contains(name)) {
                Some(name) => CaseResult::with(Status::Fail, format!("the program has no kernel `{name}`")),
                None => CaseResult::default(),
            }
        }
        Err(Fault::Build { .. }) if suite.expect_build_fail => {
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
fn fault_in_options(session: &mut Session, suite: &Suite) -> Option<Fault> {
    let options: Vec<_> =
        suite.build_options.split_whitespace().filter(|option| !option.starts_with("-cl-std=")).collect();
    let trivial = Program::from_source("kernel void clarith_nothing(void) {}".into(), options.join(" "));
    (!options.is_empty()).then(|| session.build(&trivial).err()).flatten()
}

fn run_case(
    station: &mut Station,
    place: Position,
    suite: &Suite,
    case: &Case,
    compiled: &Compiled,
) -> Result<CaseResult, Stopped> {
    let (settings, device) = (station.settings(), station.device());
    let local = case.grid.local.unwrap_or_default();
    let is_over = local.iter().zip(&device.max_work_item_sizes).any(|(size, limit)| size > limit);
    if is_over || work_items(local) > device.max_work_group_size {
        return Ok(CaseResult::with(Status::Skip, "the local size is over the device's limit"));
    }
    let kernel = compiled.kernel_for(case);
    if kernel != case.kernel
        && station.rig.session.build(&compiled.program).is_ok_and(|built| !built.kernels.contains(&kernel))
    {
        return Ok(CaseResult::with(Status::Skip, format!("the lanes back end needs a kernel `{kernel}`")));
    }
    let loadout = Loadout::new(case, settings.compare, &mut Random::new(settings.seed, &case.name));
    let mut memory = Vec::new();
    let mut result = station.with_retry(place, |station| {
        let result;
        (result, memory) = loadout.attempt(&mut station.rig.session, compiled)?;
        Ok(result)
    })?;
    if result.status.is_bad() {
        result.evidence.source = excerpt(suite, &kernel);
    }
    if result.status == Status::Fail
        && result.outcome.is_none()
        && station.is_surprising(place, result.status)
        && let Finding::Memory(wrong) = &mut result.evidence.finding
    {
        diagnosis::of_suite_case(&mut station.rig, suite, &loadout, &memory, compiled, wrong);
    }
    Ok(result)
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
