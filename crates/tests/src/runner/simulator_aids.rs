//! What the simulator and the compiled PTX add to a check, on any device.

use clarith_arith::operands::Random;
use clarith_arith::{Batch, Name, in_words};
use clarith_core::worker::WorkerError;
use clarith_ptx::{CardErrors, Module, Rubbish, Rules};

use super::executor::Executor;
use super::sweep_builds;
use crate::harness::{CallResult, Harness, KERNEL, NotSimulated, SimulatedLaunch, Simulation, TestCall};
use crate::launch::DeviceSet;
use crate::mistakes::{FoundMistake, MistakeFinder};
use crate::reference::Reference;
use crate::report::{Accuracy, CaseResult, Status};
use crate::search::Search;
use crate::sweep::{Crash, Findings, RunLog, Sweep};

const APPROXIMATIONS: &str = "it has approximate instructions, such as ex2.approx, which the simulator rounds correctly; \
                              a card's results may be a few ulps worse";

/// Code may correct a card's known error, as `hexp` does, and so be a little worse where there is none.
const APPROXIMATION_ULPS: f64 = 1.0;
const NEEDS_CARD: &str = "the check could not be made: the error is just past its bound, but the function has approximate \
                          instructions, such as ex2.approx, whose last bits only a card knows. Run it on a card";

/// How many tuples are tried again with a card's errors.
const TUPLES_WITH_ERRORS: u64 = 1 << 13;

/// The share of a case's progress that its search takes.
pub const SEARCH_SHARE: f64 = 0.7;

/// Searches the function under test, or else its `reference`. `None` if there is nothing to search for, since every tuple
/// is tried anyway.
pub fn search(
    executor: &mut Executor,
    sweep: &Sweep,
    like: &TestCall,
    reference: Option<&Reference>,
) -> Option<Result<Search, NotSimulated>> {
    let (effort, aims) = (sweep.effort?, sweep.check.as_ref().map_or(&[][..], |check| &check.aims));
    sweep.budget.whole_domain(like).filter(|_| like.variant.has_whole_domain()).is_none().then_some(())?;
    let (seed, Executor { device_set: DeviceSet { session, build, .. }, progress, .. }) =
        (executor.settings().seed, executor);
    Some(match effort {
        0 => Err(NotSimulated::Because("--effort is 0".into())),
        _ if !like.variant.has_whole_domain() => {
            Err(NotSimulated::Because("none of its shapes takes any operands".into()))
        }
        _ => match reference {
            Some(it) => Search::run(it.test_call(), session, &it.settings, (seed, effort), aims, |_| ()),
            None => Search::run(&like.without_reference(), session, build, (seed, effort), aims, |done| {
                progress.advance(SEARCH_SHARE * done)
            }),
        },
    })
}

/// Adds what the search reached, and for a failure the line that its wrong runs have in common.
pub fn report_search(executor: &mut Executor, search: &Search, log: Option<RunLog>, result: &mut CaseResult) {
    result.coverage = Some(search.coverage().into());
    let (Some(mut log), Some(diagnosis)) = (log, result.evidence.diagnosis()) else { return };
    // The examples were shrunk from wrong runs, and are wrong runs too.
    for pattern in diagnosis.patterns.iter().filter(|it| it.example.values.actual.is_some()) {
        let operands = &pattern.example.values.operands;
        for column in &mut log.inputs.columns {
            let operand = operands.iter().find(|it| it.name == column.name.to_string());
            operand.iter().for_each(|it| it.value.append_bytes(&mut column.bytes));
        }
        log.are_wrong.push(true);
    }
    let DeviceSet { session, build, .. } = &mut executor.device_set;
    result.fault_line = search.fault_line(&log.inputs, &log.are_wrong, session, build).map(Box::new);
}

/// Runs some operands without optimisation, and adds any mistake to the `findings`.
pub fn find_mistake(
    executor: &mut Executor,
    sweep: &Sweep,
    like: &TestCall,
    search: Option<&Search>,
    findings: &mut Findings,
) -> Result<(), NotSimulated> {
    let (seed, DeviceSet { session, build, .. }) = (executor.settings().seed, &mut executor.device_set);
    let mut finder = MistakeFinder::new(like, session, build)?;
    let first = Vec::from_iter(sweep.given.clone().into_iter().chain(search.map(Search::operands_of_branches)));
    let mut found = finder.find_among(&finder.some_operands(&first, seed))?;
    if found.is_none() && search.is_some() && finder.has_steps_left() {
        found = match Search::branches_without_optimisation(like, session, build, seed) {
            Ok(tuples) => finder.find_among(&finder.test_call().in_every_lane(tuples))?,
            Err(NotSimulated::Cancelled) => return Err(NotSimulated::Cancelled),
            // Such a build may have recursion that the optimiser removes, and the operands above have been tried.
            Err(NotSimulated::Because(_)) => None,
        };
    }
    if let Some(FoundMistake { operands, mistake }) = found {
        let (test_call, error) = (finder.test_call().clone(), WorkerError::Mistake(mistake));
        let expected = CallResult::of(&test_call.oracle.expect(&Batch::of(&operands)).outputs, Name::R, 0);
        findings.crashes.push(Crash { test_call, operands, expected, error, output: String::new() });
    }
    Ok(())
}

/// Tries a function that is right on the simulator again, with the errors that a card's coarser instructions have.
fn with_card_errors(executor: &mut Executor, like: &TestCall, module: &Module, result: &mut CaseResult) -> Option<()> {
    CardErrors::of(module, KERNEL).next()?;
    let (seed, DeviceSet { session, build, .. }) = (executor.settings().seed, &mut executor.device_set);
    let simulation = Simulation::new(like.plain(like.variant.is_optimised()), session, build).ok()?;
    let test_call = simulation.test_call();
    let inputs =
        test_call.in_every_lane(test_call.sample(TUPLES_WITH_ERRORS, &mut Random::new(seed, "a card's errors")));
    for mut errors in CardErrors::of(&simulation.module, KERNEL) {
        let how = SimulatedLaunch { rules: Rules::AsIfOptimised, rubbish: Rubbish::NOISE, step_limit: 1 << 24 };
        let results = simulation.run(&inputs, how, &mut errors).ok()?;
        let verdict = test_call.judge(&inputs, &test_call.oracle.prepare(&inputs).outputs, &results, &|| false);
        if let Some((&row, (name, place))) = verdict.wrong_rows.first().zip(errors.first) {
            let message = format!(
                "the check could not be made: the function is right on the simulator, but `{name}` at {place} is far less accurate \
                 on a card. With an error as large as a card's, it is wrong for {}. Run it on a card, or allow a larger error",
                in_words(&inputs.tuple(row))
            );
            *result = CaseResult::with(Status::Error, message);
            return None;
        }
        let both =
            Accuracy::of(&verdict.errors, like.variant.shape).map(Box::new).into_iter().chain(result.accuracy.take());
        result.accuracy = both.max_by(|left, right| left.share_of_bound().total_cmp(&right.share_of_bound()));
    }
    Some(())
}

/// Says what the function's PTX shows about the result.
pub fn qualify(executor: &mut Executor, harness: &Harness, findings: &Findings, result: &mut CaseResult) {
    let is_mostly_wrong = result.status == Status::Fail && findings.failed() > findings.tested / 2;
    let has_floats = harness.test_calls[0].subject.spec.has_floats();
    let is_simulated_pass = result.status == Status::Pass && executor.device().is_simulator() && has_floats;
    let is_near_miss = |it: &Accuracy| {
        it.closeness.is_none() && it.allowed_ulps.is_some_and(|bound| it.max_ulps <= bound + APPROXIMATION_ULPS)
    };
    let is_simulated_near_miss = result.status == Status::Fail
        && executor.device().is_simulator()
        && findings.crashes.is_empty()
        && result.accuracy.as_deref().is_some_and(is_near_miss);
    let Some(module) = (is_mostly_wrong || is_simulated_pass || is_simulated_near_miss)
        .then(|| sweep_builds::module_of(executor, harness))
        .flatten()
    else {
        return;
    };
    result.notes.extend(
        (is_simulated_pass && findings.errors.judged > 0 && module.has_approximations(KERNEL))
            .then(|| APPROXIMATIONS.into()),
    );
    if is_simulated_pass {
        with_card_errors(executor, &harness.test_calls[0], &module, result);
    }
    if is_simulated_near_miss && module.has_approximations(KERNEL) {
        *result = CaseResult { accuracy: result.accuracy.take(), ..CaseResult::with(Status::Error, NEEDS_CARD) };
    }
    if let (true, [name, ..]) = (is_mostly_wrong, &module.constants_without_values(KERNEL)[..]) {
        let message = format!(
            "the check could not be made: most results are wrong, but {name} is `__constant__` and all zeros, as if the host \
             were to fill it. If the zeros are meant, the function is wrong. Otherwise give it an initialiser"
        );
        *result = CaseResult::with(Status::Error, message);
    }
}
