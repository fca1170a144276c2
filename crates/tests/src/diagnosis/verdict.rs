//! Puts the results of the experiments into words, and says who is at fault.
//!
//! A verdict blames the kernel or the driver only as far as an experiment shows it. Where two
//! explanations remain, it names both.

use clarith_arith::programs::WorkSize;
use clarith_core::device::RuntimeKind;
use clarith_lang::Language;
use clarith_text::counted;

use super::experiments::{Experiments, Origin, Recurrence};
use crate::harness::Author;
use crate::report::{Blame, Diagnosis, Pattern, RerunResult, RerunSetting};
use crate::trace::FloatBlame;

type Verdict = (Blame, String);

impl Experiments {
    pub fn into_diagnosis(self, patterns: Vec<Pattern>) -> Diagnosis {
        let (blame, verdict) = match self.origin {
            Origin::TestCall(author) | Origin::Suite(author) => self.verdict_on_function(author),
            Origin::RandomProgram { gave_results } => self.verdict_on_program(gave_results),
        };
        let blame = if blame == Blame::Driver && self.is_compiled_by_clang() { Blame::FrontEnd } else { blame };
        let (observations, repair) = (self.observations(), self.repair.filter(|it| !it.lines.is_empty()).map(Box::new));
        Diagnosis { patterns, observations, repair, verdict, blame: Some(blame), reruns: self.reruns }
    }

    fn is_compiled_by_clang(&self) -> bool {
        self.runtime == RuntimeKind::Simulator && self.language == Language::OpenCl
    }

    fn observations(&self) -> Vec<String> {
        let others = counted(self.other_programs, "other program");
        let observations = [
            self.needs_build_options.then(|| "Without --build-options: right".into()),
            (self.other_programs > 0)
                .then(|| format!("It depends on its neighbours: it fails only in a kernel with {others}.")),
            self.is_compiled_by_clang()
                .then(|| "The driver here is clang, which compiles OpenCL C for the simulator.".into()),
            self.observation_on_launch(),
            self.undefined_behaviour.as_ref().map(ToString::to_string),
            self.repair.as_ref().map(|it| it.explanation.clone()),
            self.trigger.map(|trigger| format!("Every wrong result needs {trigger}.")),
            (!self.assembler_levels.is_empty()).then(|| {
                format!(
                    "ptxas is wrong at {}.",
                    Vec::from_iter(self.assembler_levels.iter().map(|it| format!("-O{it}"))).join(", ")
                )
            }),
            (!self.instructions.is_empty()).then(|| format!("In PTX: {}", self.instructions.join(" "))),
        ];
        observations.into_iter().flatten().collect()
    }

    fn observation_on_launch(&self) -> Option<String> {
        let is_program = matches!(self.origin, Origin::RandomProgram { .. });
        Some(match (self.recurrence?, is_program) {
            (Recurrence::NotRun, _) | (Recurrence::Vanished, true) | (Recurrence::InGroupOf(1), false) => return None,
            (Recurrence::Vanished, false) => {
                "It did not fail again in a kernel of its own, so there is no reproducer.".into()
            }
            (Recurrence::InGroupOf(1), true) => "A single work-item shows it.".into(),
            (Recurrence::InGroupOf(group), true) => {
                format!("It depends on the launch: wrong in a work-group of {group}, and right in one of 1.")
            }
            (Recurrence::InGroupOf(group), false) => {
                let half = group / 2;
                format!(
                    "It depends on the launch's size: wrong in a work-group of {group}, and right in one of {half}."
                )
            }
            (Recurrence::AmongOtherOperands, true) => {
                "It depends on the launch: one work-group that has only these operands is right.".into()
            }
            (Recurrence::AmongOtherOperands, false) => {
                "It shows only beside the other operands of its work-group.".into()
            }
            (Recurrence::AmongOtherLanes, _) => {
                "It is right with these operands in every lane, so one lane may be reading another's. --repro saves them all.".into()
            }
            (Recurrence::AmongWorkItems(WorkSize { items, group, .. }), _) => {
                format!("It shows among {items} work-items in groups of {group}, and not in a single one.")
            }
        })
    }

    /// Whether the rerun with optimisation switched, on the device under test, had this result.
    fn is_here(&self, result: RerunResult) -> bool {
        self.reruns.iter().any(|rerun| {
            matches!(rerun.setting, RerunSetting::OptimisationOff | RerunSetting::OptimisationOn)
                && rerun.result == result
        })
    }

    /// Whether some other device had this result.
    fn is_elsewhere(&self, result: RerunResult) -> bool {
        self.reruns
            .iter()
            .any(|rerun| matches!(rerun.setting, RerunSetting::OtherDevice { .. }) && rerun.result == result)
    }

    fn verdict_on_function(&self, author: Author) -> Verdict {
        let kernel = if author == Author::Library { "clarith's kernel" } else { "the kernel" };
        if let Some(flags) = self.other_flags.as_ref().filter(|_| !self.is_here(RerunResult::Right)) {
            let words = format!(
                "Perhaps the check: every result is right {flags}. If the function is not meant to compute that, it is at fault."
            );
            return (Blame::Unknown, words);
        }
        if author == Author::Driver && self.language == Language::Cuda && self.recurrence != Some(Recurrence::Vanished)
        {
            return self.stage_in_cuda("CUDA defines this result, and the kernel holds nothing but the operation");
        }
        if author == Author::Driver {
            let is_sure = self.recurrence != Some(Recurrence::Vanished);
            return (if is_sure { Blame::Driver } else { Blame::Unknown }, self.verdict_on_built_in());
        }
        if let Some(operation) = self.wrong_built_in {
            let words = format!(
                "Most likely this driver: its own `{}` gives the same wrong result, in a kernel that holds nothing else.",
                operation.name
            );
            return (Blame::Driver, words);
        }
        if self.undefined_behaviour.is_some() {
            return (Blame::Kernel, format!("Most likely {kernel}: it has undefined behaviour."));
        }
        if self.recurrence == Some(Recurrence::Vanished) {
            let words = format!(
                "Unclear: it comes and goes, as with an uninitialised variable in {kernel}, or an unsteady driver."
            );
            return (Blame::Unknown, words);
        }
        if self.has_floats && !matches!(self.float_blame, Some(FloatBlame::NoFloatSteps)) {
            return self.verdict_on_floats(kernel);
        }
        if self.language == Language::Cuda { self.verdict_on_cuda() } else { self.verdict_from_reruns(kernel) }
    }

    /// Two devices may rightly differ on floats, so only what a replay showed counts.
    fn verdict_on_floats(&self, kernel: &str) -> Verdict {
        let simulated = self.simulated();
        let is_ptx_right = simulated == Some(RerunResult::Right);
        let why = match &self.float_blame {
            Some(FloatBlame::Kernel(evidence)) => return (Blame::Kernel, format!("The kernel: {evidence}.")),
            _ if is_ptx_right && self.unspecified.is_none() => return self.verdict_on_cuda(),
            Some(FloatBlame::Driver(evidence)) => {
                let (blame, culprit) = match self.language {
                    Language::OpenCl => (Blame::Driver, "The driver"),
                    Language::Cuda if is_ptx_right => (Blame::Assembler, "The card or its assembler"),
                    Language::Cuda => (Blame::FrontEnd, "CUDA's math library"),
                };
                return (blame, format!("{culprit}: {evidence}."));
            }
            _ if self.recurrence == Some(Recurrence::AmongOtherLanes) => "a replay has the same operands in every lane".into(),
            Some(_) => "it is right when it is replayed step by step, with correct rounding and with this device's own operations".into(),
            None => format!("{kernel} was not replayed on the simulator, and devices may rightly differ on floats"),
        };
        let optimiser = match self.is_here(RerunResult::Right) {
            true => {
                " The result depends on optimisation, which may be fast math, undefined behaviour, or a fault of the compiler."
            }
            false => "",
        };
        (Blame::Unknown, format!("Not known: {why}.{optimiser}"))
    }

    /// The simulator and the card can run the same PTX, which tells the assembler from all that comes before it.
    fn verdict_on_cuda(&self) -> Verdict {
        let simulated = self.simulated();
        let is_ptx_wrong = self.runtime == RuntimeKind::Simulator || simulated == Some(RerunResult::Wrong);
        let (blame, words) = match (simulated, &self.unspecified) {
            (Some(RerunResult::Right), None) => (
                Blame::Assembler,
                "The assembler: the same PTX is right on the simulator, and each of its instructions has one defined answer.",
            ),
            (Some(RerunResult::Right), Some((place, what))) => {
                let words = format!(
                    "Unclear: the same PTX is right on the simulator, but {place} has {what}, so the card may rightly differ."
                );
                return (Blame::Unknown, words);
            }
            _ if self.is_elsewhere(RerunResult::Right) && self.runtime == RuntimeKind::Simulator => (
                Blame::Unknown,
                "Unclear: it is right on a card, so the kernel may rely on something that PTX does not define.",
            ),
            _ if is_ptx_wrong && self.is_here(RerunResult::Right) => (
                Blame::Unknown,
                "Optimised and unoptimised PTX differ. That is either nvcc's front end, or what PTX does not show in the kernel: \
                 signed overflow, aliasing, a wide shift, a race, a wrong asm constraint, or a product that nvcc may fuse with a sum.",
            ),
            _ if is_ptx_wrong && self.is_here(RerunResult::Wrong) => {
                (Blame::Kernel, "Most likely the kernel: its PTX is wrong, with and without optimisation.")
            }
            _ if is_ptx_wrong => (
                Blame::Unknown,
                "The kernel or nvcc's front end: the PTX is wrong, and it could not be run without optimisation.",
            ),
            _ if self.is_here(RerunResult::Wrong) => {
                (Blame::Unknown, "Not the optimiser: it is wrong with and without it. It was not run on the simulator.")
            }
            _ => (Blame::Unknown, "Unclear: it was not run on the simulator."),
        };
        (blame, words.into())
    }

    /// For code of our own, where only the compiler can be at fault, for the given `reason`.
    fn stage_in_cuda(&self, reason: &str) -> Verdict {
        let (blame, culprit) = match self.simulated() {
            _ if self.runtime == RuntimeKind::Simulator && self.is_here(RerunResult::Right) => {
                (Blame::FrontEnd, "nvcc's front end")
            }
            _ if self.runtime == RuntimeKind::Simulator => (Blame::Unknown, "nvcc's front end, or the simulator"),
            Some(RerunResult::Right) if self.unspecified.is_some() => {
                (Blame::Unknown, "The assembler, or PTX that leaves it too much other_runs")
            }
            Some(RerunResult::Right) => (Blame::Assembler, "The assembler"),
            Some(RerunResult::Wrong) => (Blame::FrontEnd, "nvcc's front end"),
            _ => (Blame::Unknown, "nvcc's front end or its assembler"),
        };
        (blame, format!("{culprit}: {reason}."))
    }

    /// What the simulator made of the PTX that a card ran.
    fn simulated(&self) -> Option<RerunResult> {
        self.reruns.iter().find(|rerun| rerun.setting == RerunSetting::SamePtxSimulated).map(|rerun| rerun.result)
    }

    fn verdict_from_reruns(&self, kernel: &str) -> Verdict {
        let undefined = format!("undefined behaviour in {kernel} (signed overflow, aliasing, a wrong asm constraint)");
        let words = match (self.is_elsewhere(RerunResult::Right), self.is_elsewhere(RerunResult::Wrong)) {
            _ if self.is_here(RerunResult::Right) => {
                format!("Either the compiler, or {undefined}: the result depends on optimisation.")
            }
            (false, true) => {
                return (Blame::Kernel, format!("Most likely {kernel}: it is wrong on every device that ran it."));
            }
            (true, false) => format!(
                "Most likely this driver, unless {kernel} relies on undefined behaviour or takes another path here: it is right elsewhere."
            ),
            (true, true) => format!(
                "Unclear: devices disagree, so either {kernel} relies on undefined behaviour, or several drivers share a fault."
            ),
            _ if matches!(self.recurrence, Some(Recurrence::InGroupOf(2..) | Recurrence::AmongOtherOperands)) => {
                format!(
                    "Either the compiler, or {kernel} sharing something among work-items: the result depends on the launch."
                )
            }
            _ if self.is_here(RerunResult::Wrong) => format!(
                "Not the optimiser: it is wrong with and without it. That leaves {kernel}, or an operation of the driver's that it uses; a second device would tell which."
            ),
            _ if self.reruns.is_empty() => "It was not run in other settings.".into(),
            _ => "Unclear: it could not be run in any other setting.".into(),
        };
        (Blame::Unknown, words)
    }

    /// For an operator or a built-in function of the language, where no one but the driver wrote any code.
    fn verdict_on_built_in(&self) -> String {
        if self.recurrence == Some(Recurrence::Vanished) {
            return "Either the compiler, or a build option that changes the operation: it was wrong in the sweep's \
                    own kernel, and right when it was run again alone."
                .into();
        }
        let sentences = [
            (
                self.is_implementation_defined,
                "The driver, if its conversions to a signed type keep the low bits, which OpenCL C leaves to the implementation.",
            ),
            (!self.is_implementation_defined, "The driver: OpenCL C defines this result."),
            (self.is_repeatable(), "The kernel holds nothing but the operation."),
            (self.is_here(RerunResult::Right), "It depends on optimisation, which points at the compiler."),
            (
                self.is_elsewhere(RerunResult::Wrong),
                "Another device is wrong too: they may share a compiler, but check the specification before you report it.",
            ),
        ];
        Vec::from_iter(sentences.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence))).join(" ")
    }

    /// A random program is defined on its operands, so the program itself is never a suspect.
    fn verdict_on_program(&self, gave_results: bool) -> Verdict {
        if self.recurrence == Some(Recurrence::NotRun) {
            return (Blame::Unknown, "The run ended before it could be tried again.".into());
        }
        if self.recurrence == Some(Recurrence::Vanished) {
            return (
                Blame::Unknown,
                "Unclear: it did not fail again in a fresh worker, as with an unsteady driver or device.".into(),
            );
        }
        if self.needs_build_options {
            return (Blame::Unknown, "The driver, unless the build options change what the program means.".into());
        }
        if self.language == Language::Cuda {
            return self.stage_in_cuda(match gave_results {
                true => "C++20 and PTX define every step of this program on these operands",
                false => "this is a valid program",
            });
        }
        let culprit = if self.is_here(RerunResult::Right) { "The driver's optimiser" } else { "The driver" };
        let reason = if !gave_results {
            ": this is a valid program"
        } else if self.is_implementation_defined {
            ", if its conversions to a signed type keep the low bits, which OpenCL C leaves to the implementation"
        } else {
            ": OpenCL C defines every step of this program on these operands"
        };
        let is_right_somewhere = self.reruns.iter().any(|rerun| rerun.result == RerunResult::Right);
        let doubt = if self.is_elsewhere(RerunResult::Wrong) && !is_right_somewhere {
            " It was right nowhere: devices may share a compiler, but check the specification before you report it."
        } else {
            ""
        };
        (Blame::Driver, format!("{culprit}{reason}.{doubt}"))
    }
}
