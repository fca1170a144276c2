//! The experiments that show who is at fault: the failing kernel runs again with one thing changed.
//!
//! Sweeps, checks, suites and fuzzing all use [`Experiments::run`]. Each gives it a closure that runs
//! their kind of kernel under any [`Conditions`], and says whether the failure showed.
//!
//! To add an experiment, add a variant to `Conditions` (or to `RerunTarget`, for a new place to run),
//! and say in `DeviceRerunner::session_for` what it changes. Then run it here, and use its result in `verdict.rs`.

use clarith_arith::ops::Operation;
use clarith_arith::programs::{Trigger, WorkSize};
use clarith_arith::{Batch, Tuple};
use clarith_core::backend::Backend;
use clarith_core::device::RuntimeKind;
use clarith_core::worker::Mistake;
use clarith_lang::Language;
use clarith_ptx::Place;

use super::rerunner::{CallLaunch, Conditions, Rerunner};
use crate::harness::{Author, GROUP_SIZE, Subject, TestCall};
use crate::launch::RerunTarget;
use crate::report::{Repair, Rerun, RerunResult, RerunSetting};
use crate::sweep::Mismatch;
use crate::trace::FloatBlame;

/// Where the failing kernel comes from. This decides which experiments apply, and who can be blamed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A sweep or a check.
    TestCall(Author),
    Suite(Author),
    /// Fuzzing. A program that crashed, hung or did not build gave no results.
    RandomProgram {
        gave_results: bool,
    },
}

/// What it took for a failure to show again in a kernel of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recurrence {
    /// One work-group of this size, in which every work-item has the same operands. Smaller groups are right.
    InGroupOf(usize),
    /// The other operands that it was first sent with.
    AmongOtherOperands,
    /// One work-item shows it, but not with the same operands in every lane of its vectors.
    AmongOtherLanes,
    /// A launch of this size. Of the smaller ones, only a single work-item was tried, and that was right.
    AmongWorkItems(WorkSize),
    /// It was right when it ran again.
    Vanished,
    /// It could not be run again, or there was no time to.
    NotRun,
}

/// What one experiment showed.
pub enum RerunOutcome {
    Right,
    Wrong,
    UndefinedBehaviour(Mistake),
    DidNotRun,
}

impl RerunOutcome {
    pub fn wrong_if(is_wrong: bool) -> Self {
        if is_wrong { Self::Wrong } else { Self::Right }
    }
}

/// All that the experiments have shown about one failure.
pub struct Experiments {
    pub(super) origin: Origin,
    /// `None` if no other launch was tried.
    pub recurrence: Option<Recurrence>,
    pub(super) reruns: Vec<Rerun>,
    /// It is right without the user's build options.
    pub(super) needs_build_options: bool,
    pub(super) undefined_behaviour: Option<Mistake>,
    /// The language, and the way in which the device under test is reached.
    pub(super) language: Language,
    pub(super) runtime: RuntimeKind,
    /// In CUDA, the first instruction of the failing run to which PTX gives no one answer.
    pub unspecified: Option<(Place, &'static str)>,
    /// The right result is one that C leaves to the implementation.
    pub is_implementation_defined: bool,
    /// The device's own operation, which gives the same wrong result as the user's function.
    pub(super) wrong_built_in: Option<Operation>,
    /// Changes to a check's flags under which the function is right, in words.
    pub(super) other_flags: Option<String>,
    /// The function computes with floats, on which two devices may rightly differ.
    pub(super) has_floats: bool,
    /// What replays of such a function on the simulator showed.
    pub(super) float_blame: Option<FloatBlame>,
    /// A small change to the function that makes it right, in a sentence.
    pub repair: Option<Repair>,
    /// How many other random programs the kernel must hold for this one to fail.
    pub other_programs: usize,
    pub trigger: Option<Trigger>,
    /// The levels of optimisation at which the assembler is wrong, where it is at fault.
    pub assembler_levels: Vec<u8>,
    /// The fewest instructions of PTX that were found to show it.
    pub instructions: Vec<String>,
}

impl Experiments {
    pub fn new(origin: Origin, recurrence: Option<Recurrence>) -> Self {
        Self {
            origin,
            recurrence,
            reruns: Vec::new(),
            needs_build_options: false,
            undefined_behaviour: None,
            language: Language::OpenCl,
            runtime: RuntimeKind::OpenCl,
            unspecified: None,
            is_implementation_defined: false,
            wrong_built_in: None,
            other_flags: None,
            has_floats: false,
            float_blame: None,
            repair: None,
            other_programs: 0,
            trigger: None,
            assembler_levels: Vec::new(),
            instructions: Vec::new(),
        }
    }

    /// Whether the failure can be brought back, without which a rerun that is right means nothing.
    pub(super) fn is_repeatable(&self) -> bool {
        !matches!(self.recurrence, Some(Recurrence::Vanished | Recurrence::NotRun))
    }

    /// `is_optimised` and `has_ptx` describe the build that failed, and `rerun` runs its kernel again.
    pub fn run<R: Rerunner + ?Sized>(
        &mut self,
        rerunner: &mut R,
        is_optimised: bool,
        has_ptx: bool,
        rerun: impl Fn(&mut R, Conditions) -> RerunOutcome,
    ) {
        if let Some((device, _)) = rerunner.device_under_test() {
            (self.language, self.runtime) = (device.language(), device.address.runtime);
        }
        // Oclgrind is asked even about a failure that vanished, since an uninitialised variable would explain that.
        if matches!(self.origin, Origin::TestCall(Author::User | Author::Library))
            && (self.language == Language::OpenCl && !has_ptx && self.undefined_behaviour.is_none())
            && let RerunOutcome::UndefinedBehaviour(mistake) = rerun(rerunner, Conditions::On(RerunTarget::Oclgrind))
        {
            self.undefined_behaviour = Some(mistake);
        }
        if !self.is_repeatable() {
            return;
        }

        let other_optimisation = match self.origin {
            _ if is_optimised => Some((Conditions::Unoptimised, RerunSetting::OptimisationOff)),
            Origin::TestCall(_) => Some((Conditions::Optimised, RerunSetting::OptimisationOn)),
            _ => None,
        };
        let other_devices = rerunner.other_devices(has_ptx).into_iter().chain(rerunner.other_toolkits());
        let other_devices = other_devices.map(|(target, setting)| (Conditions::On(target), setting));
        for (conditions, setting) in other_optimisation.into_iter().chain(other_devices) {
            self.record(setting, rerun(rerunner, conditions));
        }

        let has_options = rerunner.device_under_test().is_some_and(|(_, build)| !build.options.is_empty());
        if has_options && matches!(self.origin, Origin::RandomProgram { .. }) {
            self.needs_build_options = matches!(rerun(rerunner, Conditions::WithoutBuildOptions), RerunOutcome::Right);
        }
    }

    pub fn record(&mut self, setting: RerunSetting, outcome: RerunOutcome) {
        let result = match outcome {
            RerunOutcome::Right => RerunResult::Right,
            RerunOutcome::Wrong | RerunOutcome::UndefinedBehaviour(_) => RerunResult::Wrong,
            RerunOutcome::DidNotRun => RerunResult::DidNotRun,
        };
        self.reruns.push(Rerun { setting, result });
    }

    /// Asks whether the device's own `operation` gives the same wrong result as a user's function did.
    /// It runs in a whole work-group, in a kernel of the same shape as `like`.
    pub(super) fn run_built_in(
        &mut self,
        rerunner: &mut dyn Rerunner,
        like: &TestCall,
        operation: Operation,
        mismatch: &Mismatch,
    ) {
        if !operation.ty.is_native() || operation.is_in_library || self.language == Language::Cuda {
            return;
        }
        let test_call =
            like.with_subject(Subject { width: like.subject.width, ..Subject::of(operation, Backend::Auto) });
        let cast = |&name| (name, mismatch.operands[&name].cast(operation.operand_type(name)));
        let operands: Tuple = operation.operands.iter().map(cast).collect();
        let inputs = Batch::of(vec![&operands; GROUP_SIZE * test_call.tuples_per_item()]);
        let launch = CallLaunch { test_call: &test_call, inputs: &inputs, group: GROUP_SIZE };
        let mismatches = rerunner.run_call(launch, Conditions::Usual).unwrap_or_default();
        self.wrong_built_in = mismatches.iter().any(|it| it.actual.value == mismatch.actual.value).then_some(operation);
    }
}

/// The failure in the smallest work-group, of at most `largest` work-items, for which `failure_in` finds one.
/// The size matters when a compiler packs work-items into vectors, with one path for full vectors and one for the rest.
pub fn smallest_failing_group<F>(largest: usize, mut failure_in: impl FnMut(usize) -> Option<F>) -> Option<F> {
    failure_in(1).or_else(|| {
        let in_largest = (largest > 1).then(|| failure_in(largest))??;
        (1..largest.ilog2()).find_map(|power| failure_in(1 << power)).or(Some(in_largest))
    })
}
