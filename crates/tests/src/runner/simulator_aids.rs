//! What the simulator and the compiled PTX add to a check, on any device.

use clarith_arith::{Batch, Name};
use clarith_core::worker::WorkerError;

use super::executor::Executor;
use super::sweep_builds;
use crate::harness::{CallResult, Harness, KERNEL, NotSimulated, TestCall};
use crate::launch::DeviceSet;
use crate::mistakes::{FoundMistake, MistakeFinder};
use crate::report::{CaseResult, Status};
use crate::sweep::{Crash, Findings};

const APPROXIMATIONS: &str = "it has approximate instructions, such as ex2.approx, which the simulator rounds correctly; \
                              a card's results may be a few ulps worse";

/// Runs some operands without optimisation, and adds any mistake to the `findings`.
pub fn find_mistake(executor: &mut Executor, like: &TestCall, findings: &mut Findings) -> Result<(), NotSimulated> {
    let (seed, DeviceSet { session, build, .. }) = (executor.settings().seed, &mut executor.device_set);
    let mut finder = MistakeFinder::new(like, session, build)?;
    if let Some(FoundMistake { operands, mistake }) = finder.find_among(&finder.some_operands(seed))? {
        let (test_call, error) = (finder.test_call().clone(), WorkerError::Mistake(mistake));
        let expected = CallResult::of(&test_call.oracle.expect(&Batch::of(&operands)).outputs, Name::R, 0);
        findings.crashes.push(Crash { test_call, operands, expected, error, output: String::new() });
    }
    Ok(())
}

/// Says what the function's PTX shows about the result.
pub fn qualify(executor: &mut Executor, harness: &Harness, findings: &Findings, result: &mut CaseResult) {
    let is_mostly_wrong = result.status == Status::Fail && findings.failed() > findings.tested / 2;
    let is_simulated_pass =
        result.status == Status::Pass && executor.device().is_simulator() && findings.errors.judged > 0;
    let Some(module) =
        (is_mostly_wrong || is_simulated_pass).then(|| sweep_builds::module_of(executor, harness)).flatten()
    else {
        return;
    };
    result.notes.extend((is_simulated_pass && module.has_approximations(KERNEL)).then(|| APPROXIMATIONS.into()));
    if let (true, [name, ..]) = (is_mostly_wrong, &module.constants_without_values(KERNEL)[..]) {
        let message = format!(
            "the check could not be made: most results are wrong, but {name} is `__constant__` and all zeros, as if the host \
             were to fill it. Give it an initialiser"
        );
        *result = CaseResult::with(Status::Error, message);
    }
}
