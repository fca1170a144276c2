//! What a shrunk failure depends on. Blame goes no further than these experiments do.

use std::collections::BTreeMap;

use clarith_arith::programs::{Part, WorkSize};
use clarith_core::worker::WorkerError;

use super::compiler::{Compiler, Conditions, UNOPTIMISED};
use super::describe::numbers;
use super::failure::Failure;
use crate::report::{Diagnosis, ProgramNode, Rerun, RerunResult, Setting};

/// The smallest launch that still fails, with its wrong work-item, and what is said of that.
pub fn smallest_launch(compiler: &mut dyn Compiler, failure: Failure, item: usize) -> (Failure, usize, Option<String>) {
    let fuzz_case = failure.fuzz_case();
    let WorkSize { items, group } = fuzz_case.size;
    if failure.kernel.len() > 1
        || compiler.is_out_of_time()
        || failure.seen.as_ref().is_err_and(|it| matches!(it.fault, WorkerError::Build { .. }))
    {
        return (failure, item, None);
    }
    let mut fails_at = |size| failure.again_with(compiler, fuzz_case.uniform(item, size)?);
    let one_group = WorkSize { items: group, group };
    let (smaller, observation) = if let Some(single) = fails_at(WorkSize::SINGLE) {
        (single, "A single work-item shows it.".into())
    } else if fuzz_case.program.asks_work_item() || failure.seen.is_err() {
        let observation = format!("It shows among {items} work-items in groups of {group}, and not in a single one.");
        return (failure, item, Some(observation));
    } else if let Some(grouped) = fails_at(one_group) {
        (grouped, format!("It depends on the launch: wrong in a work-group of {group}, and right in one of 1."))
    } else {
        let observation = "It depends on the launch: one work-group that has only these operands is right.";
        return (failure, item, Some(observation.into()));
    };
    let item = smaller.wrong_items().first().copied().unwrap_or(0);
    (smaller, item, Some(observation))
}

/// Each node's value in one work-item. Asking a device for an inner one would change the program
/// and may hide the fault, so those run as programs of their own.
pub fn nodes(compiler: &mut dyn Compiler, failure: &Failure, item: usize) -> Vec<ProgramNode> {
    let (fuzz_case, Ok(whole)) = (failure.fuzz_case(), &failure.seen) else {
        return Vec::new();
    };
    let parts = fuzz_case.parts(item);
    let (places, inner): (Vec<_>, Vec<_>) =
        parts.iter().enumerate().skip(1).filter_map(|(at, part)| Some((at, fuzz_case.alone(part.node)?))).unzip();
    let is_worth_running = !inner.is_empty() && !compiler.is_out_of_time();
    let alone = is_worth_running.then(|| compiler.run(&inner, Conditions::Usual).ok()).flatten().unwrap_or_default();
    let results = BTreeMap::from_iter(places.into_iter().zip(&alone).chain([(0, whole)]));
    let node = |(at, part): (usize, &Part)| ProgramNode {
        depth: part.depth,
        label: part.label(),
        sort: part.node.value_type.to_string(),
        expected: numbers(&part.lanes),
        actual: results.get(&at).map(|lanes| numbers(&lanes[item * part.lanes.len()..][..part.lanes.len()])),
    };
    parts.iter().enumerate().map(node).collect()
}

/// Whether it goes wrong under other conditions too. `None` if it cannot be run there.
fn shows(compiler: &mut dyn Compiler, failure: &Failure, conditions: Conditions) -> Option<bool> {
    match compiler.run(&failure.kernel, conditions) {
        Ok(results) => Some(results[failure.blamed] != failure.fuzz_case().expected),
        Err(mishap) => (mishap.symptom() == failure.symptom()).then_some(true),
    }
}

pub fn diagnose(compiler: &mut dyn Compiler, failure: &Failure) -> Diagnosis {
    let is_optimised = !compiler.options().split_whitespace().any(|option| option == UNOPTIMISED);
    let unoptimised = is_optimised.then_some((Conditions::Unoptimised, Setting::OptimisationOff));
    let elsewhere = compiler
        .reference_devices()
        .into_iter()
        .map(|(rerun_target, setting)| (Conditions::Elsewhere(rerun_target), setting));
    let rerun = |(conditions, setting)| Rerun::new(setting, shows(compiler, failure, conditions));
    let reruns = Vec::from_iter(unoptimised.into_iter().chain(elsewhere).map(rerun));

    let has_options = !compiler.options().trim().is_empty();
    let needs_options = has_options && shows(compiler, failure, Conditions::WithoutOptions) == Some(false);
    let mut observations = Vec::from_iter(needs_options.then(|| "Without --build-options: right".into()));
    if let others @ 1.. = failure.kernel.len() - 1 {
        let others = clarith_text::counted(others, "other program");
        observations.push(format!("It depends on its neighbours: it fails only in a kernel with {others}."));
    }
    let verdict = verdict(&reruns, needs_options, failure);
    Diagnosis { patterns: Vec::new(), verdict, observations, reruns }
}

fn verdict(reruns: &[Rerun], needs_options: bool, failure: &Failure) -> String {
    let results = |is_here: bool| {
        let there = reruns.iter().filter(move |rerun| (rerun.setting == Setting::OptimisationOff) == is_here);
        Vec::from_iter(there.map(|rerun| rerun.result))
    };
    let (here, elsewhere) = (results(true), results(false));
    if needs_options {
        return "The driver, unless the build options change what the program means.".into();
    }
    let culprit = if here == [RerunResult::Right] { "The driver's optimiser" } else { "The driver" };
    let is_unopposed = !reruns.iter().any(|rerun| rerun.result == RerunResult::Right);
    let doubt = match elsewhere.contains(&RerunResult::Wrong) && is_unopposed {
        true => {
            " It was right nowhere: devices may share a compiler, but check the specification before you report it."
        }
        false => "",
    };
    let reason = match failure.seen {
        Err(_) => ": this is a valid program",
        Ok(_) if failure.wrong_items().into_iter().all(|item| failure.fuzz_case().cuts_to_signed(item)) => {
            ", if its conversions to a signed type keep the low bits, which OpenCL C leaves to the implementation"
        }
        Ok(_) => ": OpenCL C defines every step of this program on these operands",
    };
    format!("{culprit}{reason}.{doubt}")
}
