//! What is done with a failure in CUDA, where the simulator can tell nvcc's front end from its assembler.

use clarith_core::build_options::Switch;
use clarith_core::device::RuntimeKind;
use clarith_lang::Language;
use clarith_ptx::Dataflow;

use super::failure::Failure;
use crate::diagnosis::{Conditions, Experiments, Pass, RerunOutcome, Rerunner, shrink};
use crate::harness::fuzz_kernel::{FuzzKernel, SimulatedPrograms};
use crate::report::RerunSetting;

/// The most altered kernels that are assembled for one finding.
const MAX_ALTERED: usize = 64;
/// ptxas works at level 3 unless it is told otherwise.
const LOWER_LEVELS: [Switch; 3] = [Switch::NoAssemblerOptimisation, Switch::AssemblerLevel1, Switch::AssemblerLevel2];

fn simulate(failure: &Failure, ptx: &str) -> Option<SimulatedPrograms> {
    FuzzKernel::new(&failure.kernel, Language::Cuda).simulate(ptx)
}

fn is_right(failure: &Failure, simulated: &SimulatedPrograms) -> bool {
    simulated.results[failure.blamed] == failure.fuzz_case().expected
}

/// The PTX of each program that gave wrong results in one kernel. That has just been compiled, so this costs little.
pub fn dataflows(rerunner: &mut dyn Rerunner, failures: &[Failure]) -> Vec<Dataflow> {
    let kernel = failures.first().filter(|first| first.results.is_ok()).map(|first| &first.kernel);
    let Some((kernel, ptx)) = kernel.and_then(|it| Some((it, rerunner.ptx_of(it, Conditions::Usual)?))) else {
        return Vec::new();
    };
    let kernel = FuzzKernel::new(kernel, rerunner.language());
    Dataflow::each_of(&ptx, &Vec::from_iter(failures.iter().map(|failure| kernel.line_of(failure.blamed))))
}

fn dataflow(rerunner: &mut dyn Rerunner, failure: &Failure) -> Option<Dataflow> {
    dataflows(rerunner, std::slice::from_ref(failure)).pop()
}

/// Whether a build without optimisation gives the host's results on the simulator. If not, the mistake may be our own.
pub fn is_confirmed(rerunner: &mut dyn Rerunner, failure: &Failure) -> bool {
    let simulated = rerunner.ptx_of(&failure.kernel, Conditions::Unoptimised).and_then(|ptx| simulate(failure, &ptx));
    simulated.is_some_and(|it| is_right(failure, &it))
}

/// Finds the stage that is at fault. For the assembler, also returns the fewest instructions that show it.
/// An OpenCL driver's stages cannot be run apart, so its PTX serves only to group findings.
pub fn experiment(rerunner: &mut dyn Rerunner, failure: &Failure, experiments: &mut Experiments) -> Option<Dataflow> {
    match rerunner.device_under_test()?.0.address.runtime {
        RuntimeKind::OpenCl => return dataflow(rerunner, failure),
        RuntimeKind::Simulator => return None,
        RuntimeKind::Cuda => {}
    }
    let simulated = rerunner.ptx_of(&failure.kernel, Conditions::Usual).and_then(|ptx| simulate(failure, &ptx));
    let outcome =
        simulated.as_ref().map_or(RerunOutcome::DidNotRun, |it| RerunOutcome::wrong_if(!is_right(failure, it)));
    experiments.record(RerunSetting::SamePtxSimulated, outcome);
    experiments.unspecified = simulated.filter(|it| is_right(failure, it))?.unspecified;

    let whole = dataflow(rerunner, failure)?;
    let is_wrong_at = |&(_, level): &(u8, Switch)| {
        let results = rerunner.run_ptx(&failure.kernel, whole.ptx(), Conditions::Assembled(level));
        results.is_some_and(|it| it[failure.blamed] != failure.fuzz_case().expected)
    };
    experiments.assembler_levels =
        (0..).zip(LOWER_LEVELS).filter(is_wrong_at).map(|(level, _)| level).chain([3]).collect();
    let smallest = shrink(rerunner, whole, &mut [FewerInstructions(failure)]).failure;
    experiments.instructions = smallest.instructions();
    Some(smallest)
}

/// Leaves out an instruction. The simulator says what the altered kernel must give.
struct FewerInstructions<'a>(&'a Failure);

impl Pass for FewerInstructions<'_> {
    type Failure = Dataflow;
    type Candidate = Dataflow;

    fn candidates(&mut self, dataflow: &Dataflow) -> Vec<Dataflow> {
        dataflow.simpler()
    }

    fn try_batch(&mut self, rerunner: &mut dyn Rerunner, _: &Dataflow, batch: Vec<Dataflow>) -> Option<Dataflow> {
        batch.into_iter().find(|altered| {
            let right = simulate(self.0, altered.ptx()).filter(|it| it.unspecified.is_none());
            let Failure { kernel, blamed, .. } = self.0;
            let differs = |right: SimulatedPrograms| {
                rerunner
                    .run_ptx(kernel, altered.ptx(), Conditions::Usual)
                    .is_some_and(|it| it[*blamed] != right.results[*blamed])
            };
            right.is_some_and(differs)
        })
    }

    fn must_stop(&self, _: &dyn Rerunner, batches: usize) -> bool {
        batches >= MAX_ALTERED
    }
}
