//! What the experiments on a failure say about who is at fault. Blame goes no further than they do.

use clarith_arith::ops::Operation;
use clarith_arith::{Batch, Tuple, Value};
use clarith_core::backend::Backend;

use super::Rerunner;
use super::rerunner::Experiment;
use crate::harness::{Author, GROUP_SIZE, Subject, TestCall};
use crate::launch::RerunTarget;
use crate::report::{Diagnosis, Pattern, Rerun, RerunResult, Setting};

#[derive(Default)]
pub struct Opinions {
    pub reruns: Vec<Rerun>,
    /// The smallest work-group in which it shows, where that is more than one work-item.
    pub least_group: Option<usize>,
    pub needs_neighbours: bool,
    /// It was right when it was run again in a kernel of its own.
    pub has_vanished: bool,
    /// It could not be run again, or there was no time to.
    pub was_not_rerun: bool,
    /// The right result is one that C leaves to the implementation.
    pub is_implementation_defined: bool,
    /// The device's own operation gives the same wrong result.
    pub wrong_built_in: Option<Operation>,
    /// Oclgrind's.
    pub complaint: Option<String>,
    /// Flags under which the function is right.
    pub other_reading: Option<String>,
}

/// Whether the device's own `operation` turns the operands into the same wrong result, in a whole
/// work-group of kernels like `like`.
pub fn built_in_agrees(
    rerunner: &mut dyn Rerunner,
    like: &TestCall,
    operation: Operation,
    operands: &Tuple,
    wrong: &Value,
) -> bool {
    if !operation.ty.is_native() || operation.header.is_some() {
        return false;
    }
    let subject = Subject { width: like.subject.width, ..Subject::of(operation, Backend::Auto) };
    let cast = |&name| (name, operands[&name].cast(operation.operand_type(name)));
    let operands: Tuple = operation.operands.iter().map(cast).collect();
    let test_call = like.with_subject(subject);
    let inputs = Batch::of(vec![&operands; GROUP_SIZE * test_call.tuples_per_item()]);
    let mismatches = rerunner.mismatches(Experiment {
        test_call: &test_call,
        inputs: &inputs,
        group: GROUP_SIZE,
        rerun_target: RerunTarget::Here,
    });
    mismatches.is_ok_and(|mismatches| mismatches.iter().any(|mismatch| mismatch.actual.value == *wrong))
}

impl Opinions {
    pub fn into_diagnosis(self, author: Author, patterns: Vec<Pattern>) -> Diagnosis {
        Diagnosis { patterns, observations: self.observations(), verdict: self.verdict(author), reruns: self.reruns }
    }

    fn observations(&self) -> Vec<String> {
        let observations = [
            self.least_group.map(|least| {
                format!(
                    "It depends on the launch's size: wrong in a work-group of {least}, and right in one of {}.",
                    least / 2
                )
            }),
            self.needs_neighbours.then(|| "It shows only beside the other operands of its work-group.".into()),
            self.has_vanished
                .then(|| "It did not fail again in a kernel of its own, so there is no reproducer.".into()),
            self.complaint.as_ref().map(|complaint| format!("Oclgrind reports: {complaint}")),
        ];
        observations.into_iter().flatten().collect()
    }

    fn is_here(&self, result: RerunResult) -> bool {
        self.reruns.iter().any(|rerun| !matches!(rerun.setting, Setting::OtherDevice { .. }) && rerun.result == result)
    }

    fn is_elsewhere(&self, result: RerunResult) -> bool {
        self.reruns.iter().any(|rerun| matches!(rerun.setting, Setting::OtherDevice { .. }) && rerun.result == result)
    }

    fn verdict(&self, author: Author) -> String {
        let kernel = if author == Author::Library { "clarith's kernel" } else { "the kernel" };
        if let Some(flags) = &self.other_reading {
            return format!(
                "Perhaps the check: every result is right {flags}. If the function is not meant to compute that, it is at fault."
            );
        }
        if author == Author::Driver {
            return self.verdict_on_driver();
        }
        if let Some(operation) = self.wrong_built_in {
            return format!(
                "Most likely this driver: its own `{}` gives the same wrong result, in a kernel that holds nothing else.",
                operation.name
            );
        }
        if self.complaint.is_some() {
            return format!("Most likely {kernel}: it has undefined behaviour.");
        }
        if self.has_vanished {
            return format!(
                "Unclear: it comes and goes, as with an uninitialised variable in {kernel}, or an unsteady driver."
            );
        }
        self.verdict_from_reruns(kernel)
    }

    fn verdict_on_driver(&self) -> String {
        if self.has_vanished {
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
            (!self.was_not_rerun, "The kernel holds nothing but the operation."),
            (self.is_here(RerunResult::Right), "It depends on optimisation, which points at the compiler."),
            (
                self.is_elsewhere(RerunResult::Wrong),
                "Another device is wrong too: they may share a compiler, but check the specification before you report it.",
            ),
        ];
        Vec::from_iter(sentences.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence))).join(" ")
    }

    fn verdict_from_reruns(&self, kernel: &str) -> String {
        let undefined = format!("undefined behaviour in {kernel} (signed overflow, aliasing, a wrong asm constraint)");
        match (self.is_elsewhere(RerunResult::Right), self.is_elsewhere(RerunResult::Wrong)) {
            _ if self.is_here(RerunResult::Right) => {
                format!("Either the compiler, or {undefined}: the result depends on optimisation.")
            }
            (false, true) => format!("Most likely {kernel}: it is wrong on every device that ran it."),
            (true, false) => format!(
                "Most likely this driver, unless {kernel} relies on undefined behaviour or takes another path here: it is right elsewhere."
            ),
            (true, true) => format!(
                "Unclear: devices disagree, so either {kernel} relies on undefined behaviour, or several drivers share a fault."
            ),
            _ if self.least_group.is_some() || self.needs_neighbours => {
                format!(
                    "Either the compiler, or {kernel} sharing something among work-items: the result depends on the launch."
                )
            }
            _ if self.is_here(RerunResult::Wrong) => format!(
                "Not the optimiser: it is wrong with and without it. That leaves {kernel}, or an operation of the driver's that it uses; a second device would tell which."
            ),
            _ if self.reruns.is_empty() => "It was not run in other settings.".into(),
            _ => "Unclear: it could not be run in any other setting.".into(),
        }
    }
}
