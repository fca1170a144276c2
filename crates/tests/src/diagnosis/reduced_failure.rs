//! Reduces a test call's failure to its simplest form: first the plainest kernel that shows it, then
//! the simplest operands, then the smallest launch. The result is the report's example and its reproducer.

use clarith_arith::{Batch, Tuple};
use clarith_core::build_options::Switch;
use clarith_core::device::RuntimeKind;
use clarith_core::worker::WorkerError;
use clarith_lang::Language;

use super::experiments::{Experiments, Recurrence, RerunOutcome, smallest_failing_group};
use super::rerunner::{CallLaunch, Conditions, Rerunner, RunError};
use super::shrink::shrink;
use super::simpler_operands::{Complexity, SimplerOperands};
use crate::harness::{Author, GROUP_SIZE, Harness, TestCall, Variant};
use crate::launch::RerunTarget;
use crate::report::RerunSetting;
use crate::sweep::{FailingVariant, Mismatch};

/// How many of a pattern's wrong results are tried again in a plainer kernel.
const MISMATCHES_RETRIED: usize = 64;

pub struct ReducedFailure {
    pub test_call: TestCall,
    pub mismatch: Mismatch,
    /// The operands of one whole work-group.
    pub tuples: Vec<Tuple>,
    pub recurrence: Recurrence,
}

impl ReducedFailure {
    /// `mismatches` are all from `failing`. A simpler example counts only if it `has_same_cause`.
    pub fn find(
        rerunner: &mut dyn Rerunner,
        failing: &FailingVariant,
        mismatches: &[&Mismatch],
        has_same_cause: impl Fn(&TestCall, &Mismatch) -> bool,
    ) -> Self {
        let original = &failing.test_call;
        let mut mismatches = mismatches.to_vec();
        mismatches.sort_by_cached_key(|mismatch| Complexity::of(&mismatch.operands, &original.subject.spec));
        mismatches.truncate(MISMATCHES_RETRIED);

        let mut variants = vec![Variant::SCALAR, Variant { group: GROUP_SIZE, ..original.variant.clone() }];
        variants.dedup();
        let in_each_group =
            |variant: Variant| original.group_sizes().iter().map(move |&group| Variant { group, ..variant.clone() });
        for test_call in variants.into_iter().flat_map(in_each_group).map(|variant| original.with_variant(variant)) {
            // Where the original is a loop, a single call is tried on the operands of each of its rounds.
            let rounds = if test_call.variant.rounds > 1 { 1 } else { usize::MAX };
            let tuples =
                mismatches.iter().flat_map(|it| original.oracle.rounds_from(&it.operands).into_iter().take(rounds));
            let pass = SimplerOperands::new(&test_call, &has_same_cause);
            let Some(mismatch) = pass.simplest_failing(rerunner, &Vec::from_iter(tuples)) else {
                continue;
            };
            let mismatch = shrink(rerunner, mismatch, &mut [SimplerOperands::new(&test_call, &has_same_cause)]).failure;
            let failure_in = |group| {
                let failure = Self::repeated(test_call.clone(), mismatch.clone(), group);
                matches!(failure.rerun(rerunner, Conditions::Usual), RerunOutcome::Wrong).then_some(failure)
            };
            if let Some(failure) = smallest_failing_group(GROUP_SIZE, failure_in) {
                return failure;
            }
        }
        let first = Self::as_first_sent(rerunner, failing, mismatches[0]);
        let mut failure = first.in_one_vector(rerunner).unwrap_or(first);
        // The example must show the cause that it stands under.
        if !has_same_cause(&failure.test_call, &failure.mismatch) {
            failure.mismatch = mismatches[0].clone();
        }
        failure
    }

    /// The one work-item of a failing group whose lanes show the failure by themselves.
    fn in_one_vector(&self, rerunner: &mut dyn Rerunner) -> Option<Self> {
        let lanes = self.test_call.tuples_per_item();
        let items =
            self.tuples.chunks(lanes).filter(|_| lanes > 1 && self.recurrence == Recurrence::AmongOtherOperands);
        items.filter(|item| item.contains(&self.mismatch.operands)).find_map(|item| {
            let (test_call, mismatch) = (self.test_call.clone(), self.mismatch.clone());
            let alone = Self { test_call, mismatch, tuples: item.to_vec(), recurrence: Recurrence::AmongOtherLanes };
            matches!(alone.rerun(rerunner, Conditions::Usual), RerunOutcome::Wrong).then_some(alone)
        })
    }

    /// Every work-item of the group has the operands of `mismatch`.
    fn repeated(test_call: TestCall, mismatch: Mismatch, group: usize) -> Self {
        let tuples = vec![mismatch.operands.clone(); group * test_call.tuples_per_item()];
        Self { test_call, mismatch, tuples, recurrence: Recurrence::InGroupOf(group) }
    }

    /// The whole work-group in which the failure first showed, for one that does not show on its own.
    fn as_first_sent(rerunner: &mut dyn Rerunner, failing: &FailingVariant, simplest: &Mismatch) -> Self {
        let first = Self {
            test_call: failing.test_call.clone(),
            mismatch: simplest.clone(),
            tuples: failing.first_group.clone(),
            recurrence: Recurrence::AmongOtherOperands,
        };
        match first.launch(rerunner, &first.test_call, Conditions::Usual).map(|wrong| wrong.into_iter().next()) {
            Ok(Some(mismatch)) => Self { mismatch, ..first },
            Ok(None) => Self { recurrence: Recurrence::Vanished, ..first },
            Err(_) => {
                Self { recurrence: Recurrence::NotRun, ..Self::repeated(first.test_call, first.mismatch, GROUP_SIZE) }
            }
        }
    }

    fn launch(
        &self,
        rerunner: &mut dyn Rerunner,
        test_call: &TestCall,
        conditions: Conditions,
    ) -> Result<Vec<Mismatch>, RunError> {
        let group = (self.tuples.len() / self.test_call.tuples_per_item()).next_power_of_two();
        rerunner.run_call(CallLaunch { test_call, inputs: &Batch::of(&self.tuples), group }, conditions)
    }

    pub fn rerun(&self, rerunner: &mut dyn Rerunner, conditions: Conditions) -> RerunOutcome {
        // Optimisation is part of a test call's variant. Oclgrind runs without it, lest it remove the fault.
        let optimised = |is_optimised| self.test_call.with_variant(self.test_call.variant.optimised(is_optimised));
        let (test_call, conditions) = match conditions {
            Conditions::Optimised => (optimised(true), Conditions::Usual),
            Conditions::Unoptimised => (optimised(false), Conditions::Usual),
            Conditions::On(RerunTarget::Oclgrind) => (optimised(false), conditions),
            _ => (self.test_call.clone(), conditions),
        };
        match self.launch(rerunner, &test_call, conditions).map_err(|it| it.error) {
            Ok(mismatches) => RerunOutcome::wrong_if(!mismatches.is_empty()),
            Err(WorkerError::Mistake(mistake)) => RerunOutcome::UndefinedBehaviour(mistake),
            Err(_) => RerunOutcome::DidNotRun,
        }
    }

    /// Runs all the experiments that apply to it.
    pub fn experiment(&self, rerunner: &mut dyn Rerunner, experiments: &mut Experiments) {
        let (test_call, inputs) = (&self.test_call, &Batch::of(&self.tuples));
        let launch = CallLaunch { test_call, inputs, group: GROUP_SIZE };
        if test_call.subject.author == Author::User {
            experiments.undefined_behaviour = rerunner.find_mistake(launch);
        }
        let has_ptx = self.has_inline_ptx(rerunner);
        experiments.run(rerunner, test_call.variant.is_optimised(), has_ptx, |rerunner, conditions| {
            self.rerun(rerunner, conditions)
        });

        if experiments.runtime == RuntimeKind::Cuda && experiments.is_repeatable() {
            let simulated = rerunner.simulate_same_ptx(launch);
            let outcome =
                simulated.as_ref().map_or(RerunOutcome::DidNotRun, |run| RerunOutcome::wrong_if(!run.is_right));
            experiments.record(RerunSetting::SamePtxSimulated, outcome);
            if let Some(run) = simulated.filter(|run| run.is_right) {
                experiments.unspecified = run.unspecified;
                experiments.record(
                    RerunSetting::AssemblerOptimisationOff,
                    self.rerun(rerunner, Conditions::Assembled(Switch::NoAssemblerOptimisation)),
                );
            }
        }
    }

    /// Whether the kernel is OpenCL C that runs inline PTX on the device under test.
    fn has_inline_ptx(&self, rerunner: &dyn Rerunner) -> bool {
        rerunner.device_under_test().is_some_and(|(device, build)| {
            let may_run_asm = || Harness::new(vec![self.test_call.clone()], build, device).may_run_asm(device);
            device.language() == Language::OpenCl && build.backend.takes_ptx() && may_run_asm()
        })
    }
}
