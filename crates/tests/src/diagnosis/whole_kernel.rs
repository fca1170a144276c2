//! Says who is at fault for a whole kernel's wrong output, where the simulator saw no mistake in it.

use std::time::{Duration, Instant};

use clarith_core::build_options::Switch;
use clarith_core::device::{Device, RuntimeKind};
use clarith_lang::Language;
use clarith_text::counted;

use super::experiments::{Experiments, Origin, RerunOutcome};
use super::miscompile::{Miscompile, shrink_miscompile};
use super::rerunner::{Conditions, DeviceRerunner};
use super::shrink::Shrunk;
use super::suites::SuiteFailure;
use crate::harness::Author;
use crate::launch::{DeviceSet, Judge, SimulatedCase};
use crate::report::{Blame, Reproducer, RerunSetting, WrongMemory};

const SHRINKING_TIME: Duration = Duration::from_secs(240);
/// More instructions than this are left to the reproducer.
const MAX_INSTRUCTIONS_SHOWN: usize = 20;

fn describe(original: usize, Shrunk { failure, was_cut_short }: &Shrunk<Miscompile>) -> Vec<String> {
    let Miscompile { listing, launch, results: [right, wrong], .. } = failure;
    let instructions = listing.instructions();
    let mut lines = vec![format!(
        "{} from {} to {}, in {}. The card gives {wrong:#x}, and the simulator {right:#x}.",
        if *was_cut_short { "Before its time was up, it was shrunk" } else { "It was shrunk" },
        counted(original, "instruction"),
        instructions.len(),
        counted(launch.block_count() * launch.block_threads(), "thread"),
    )];
    let shown = instructions.iter().filter(|(text, _)| instructions.len() <= MAX_INSTRUCTIONS_SHOWN && *text != "ret;");
    lines.extend(
        shown.map(|(text, place)| {
            format!("  {text}{}", place.map_or_else(String::new, |place| format!("  // {place}")))
        }),
    );
    lines
}

impl SuiteFailure<'_> {
    /// Whether a difference from the simulator that PTX may allow is the optimiser's doing: it repeats, and goes away
    /// without optimisation.
    pub fn depends_on_optimisation(&self, device_set: &mut DeviceSet) -> bool {
        let rerunner = &mut DeviceRerunner::new(device_set, None);
        let plain = match self.suite.language() {
            Language::Cuda => Conditions::Assembled(Switch::NoAssemblerOptimisation),
            Language::OpenCl => Conditions::Unoptimised,
        };
        self.launch_again(rerunner, Conditions::Usual).is_some_and(|again| again.memory == self.memory)
            && matches!(self.rerun(rerunner, plain), Some(RerunOutcome::Right))
    }

    fn is_right_on_simulator(&self, simulated: &SimulatedCase, wrong: &WrongMemory) -> Option<bool> {
        let finished = simulated.clean()?;
        let judge = Judge::new(self.case_buffers, &finished.memory, Some(simulated));
        let (position, offset) = self.first_wrong(wrong)?;
        let data = &self.case_buffers.case.arguments[position].1.output()?.data;
        simulated
            .knows(finished, position, offset)
            .then(|| judge.wrong_components(position).all(|at| data.offset(at) != offset))
    }

    /// The position of its argument, and its offset there.
    fn first_wrong(&self, wrong: &WrongMemory) -> Option<(usize, usize)> {
        let (judge, argument) =
            (Judge::new(self.case_buffers, self.memory, self.simulated), wrong.buffers.first()?.argument);
        let outputs = self.case_buffers.case.arguments.iter().enumerate().filter(|(_, (index, _))| *index == argument);
        outputs.into_iter().find_map(|(position, (_, it))| {
            Some((position, it.output()?.data.offset(judge.wrong_components(position).next()?)))
        })
    }

    /// Adds a diagnosis to `wrong`, and for a miscompile a reproducer.
    pub(super) fn blame_whole_kernel(
        &self,
        device_set: &mut DeviceSet,
        simulated: &SimulatedCase,
        wrong: &mut WrongMemory,
    ) -> Option<()> {
        let is_right = self.is_right_on_simulator(simulated, wrong)?;
        let mut experiments = Experiments::new(Origin::Suite(Author::User), None);
        let rerunner = &mut DeviceRerunner::new(device_set, Some(Instant::now() + SHRINKING_TIME));
        let rerun = |rerunner: &mut DeviceRerunner, conditions| {
            self.rerun(rerunner, conditions).unwrap_or(RerunOutcome::DidNotRun)
        };
        experiments.run(rerunner, true, false, rerun);
        let mut observations = Vec::new();
        match experiments.runtime {
            RuntimeKind::Simulator => {}
            RuntimeKind::Cuda => experiments.record(RerunSetting::SamePtxSimulated, RerunOutcome::wrong_if(!is_right)),
            RuntimeKind::OpenCl => {
                let setting = RerunSetting::OtherDevice { device: Device::simulator().label, backend: None };
                experiments.record(setting, RerunOutcome::wrong_if(!is_right));
            }
        }
        experiments.unspecified = is_right.then(|| simulated.first_unspecified()).flatten();
        if is_right && experiments.runtime == RuntimeKind::Cuda {
            let plain = Conditions::Assembled(Switch::NoAssemblerOptimisation);
            experiments.record(RerunSetting::AssemblerOptimisationOff, rerun(rerunner, plain));
            let (position, offset) = self.first_wrong(wrong)?;
            let block = simulated.clean()?.writer(position, offset).map_or(0, |it| it.thread.block);
            let (module, launch) = (simulated.before.module(), &simulated.launch);
            let shrunk = simulated
                .before
                .has_initial_variables()
                .then(|| shrink_miscompile(rerunner, &simulated.ptx, module, launch, block))
                .flatten();
            if let Some(shrunk) = shrunk.filter(|it| it.failure.unspecified.is_none()) {
                (observations, experiments.unspecified) =
                    (describe(module.sites_under(&launch.kernel).count(), &shrunk), None);
                let options = self.suite.build_options.clone().without_include_folders();
                wrong.reproducer =
                    Reproducer::of_ptx(shrunk.failure.ptx(), &shrunk.failure.launch, &shrunk.failure.expected, options);
            }
        }
        let open = experiments.unspecified.clone().filter(|_| experiments.runtime == RuntimeKind::OpenCl);
        let mut diagnosis = experiments.into_diagnosis(Vec::new());
        diagnosis.observations.extend(observations);
        if let Some((place, what)) = open {
            diagnosis.verdict = format!(
                "Unclear: it is right on the simulator, but {place} has {what}, so the device may rightly differ."
            );
        }
        if simulated.is_the_device && simulated.has_other_orders() && diagnosis.blame != Some(Blame::Kernel) {
            diagnosis.verdict =
                "Unclear: the kernel has atomics or flags, so it may be right in only some orders of its threads."
                    .into();
            diagnosis.blame = None;
        }
        if diagnosis.blame == Some(Blame::Kernel) {
            diagnosis.verdict += " If the kernel is right, the expected values, their tolerance or the launch are not.";
        }
        wrong.diagnosis = Some(diagnosis);
        Some(())
    }
}
