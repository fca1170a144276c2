//! Runs a kernel again, as it first ran or with one thing changed.
//!
//! Shrinking and the experiments need nothing else of a device. [`DeviceRerunner`] uses real devices,
//! and the tests implement [`Rerunner`] with closures.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clarith_arith::programs::{FuzzCase, Lanes};
use clarith_arith::{Batch, Tuple};
use clarith_core::backend::BuildSettings;
use clarith_core::build_options::{BuildOptions, Switch};
use clarith_core::device::Device;
use clarith_core::program::Program;
use clarith_core::worker::protocol::{Argument, Buffer, Grid, Launch};
use clarith_core::worker::{Mistake, Session, WorkerError};
use clarith_lang::Language;
use clarith_ptx::sanitizer::{KernelArgument, KernelLaunch, Memory, Usage};
use clarith_ptx::{Place, Rubbish, Rules, UnspecifiedResults};

use crate::harness::fuzz_kernel::FuzzKernel;
use crate::harness::{BatchResults, Harness, HarnessLaunch, SimulatedLaunch, Simulation, TestCall};
use crate::launch::{DeviceSet, RerunTarget};
use crate::mistakes::MistakeFinder;
use crate::report::RerunSetting;
use crate::sweep::Mismatch;
use crate::trace::Tracer;

/// A test call's launch gets little time, because simple operands such as zero are the likeliest to hang it.
const CALL_LIMIT: Duration = Duration::from_secs(3);

/// A warp on the simulator gets about as long.
const SIMULATED_STEPS: u64 = 1 << 28;

/// A kernel of random programs is taken to hang once it takes this many times as long as any before it.
const HANG_FACTOR: u32 = 8;
const MIN_HANG_TIME: Duration = Duration::from_secs(2);

/// Compilers leak memory, so a worker is replaced after this many random programs.
const PROGRAMS_PER_WORKER: usize = 10_000;

/// What is changed from the run that failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conditions {
    /// Nothing. A kernel of random programs counts as hung when it is far slower than earlier ones.
    Usual,
    /// A new worker, and all the time that the user allows a build.
    FreshWorker,
    Unoptimised,
    /// For a test call that failed in the shape `unoptimised`.
    Optimised,
    WithoutBuildOptions,
    /// The same PTX, assembled at another level of optimisation.
    Assembled(Switch),
    On(RerunTarget),
}

/// One launch of a kernel that holds a single test call.
#[derive(Clone, Copy)]
pub struct CallLaunch<'a> {
    pub test_call: &'a TestCall,
    /// The operands of a whole number of work-items.
    pub inputs: &'a Batch,
    pub group: usize,
}

/// What the simulator made of the PTX that a card ran.
pub struct SimulatedRun {
    pub is_right: bool,
    /// The first instruction to which PTX gives no one answer: its place, and what it is.
    pub unspecified: Option<(Place, &'static str)>,
}

/// Why a kernel gave no results.
#[derive(Clone, Debug)]
pub struct RunError {
    pub error: WorkerError,
    /// What the driver printed. It is kept only for random programs.
    pub printed: String,
}

impl RunError {
    /// The kernel cannot be built or run under the conditions, or its operands have no single answer there.
    pub fn not_run() -> Self {
        WorkerError::Unavailable("it could not be run again".into()).into()
    }
}

impl From<WorkerError> for RunError {
    fn from(error: WorkerError) -> Self {
        Self { error, printed: String::new() }
    }
}

/// By default nothing can be run, so a test implements only the method for its own kind of kernel.
pub trait Rerunner {
    /// Returns the wrong results.
    fn run_call(&mut self, _: CallLaunch, _: Conditions) -> Result<Vec<Mismatch>, RunError> {
        Err(RunError::not_run())
    }

    /// Runs random programs as one kernel, and returns the results of each.
    fn run_programs(&mut self, _: &[FuzzCase], _: Conditions) -> Result<Vec<Lanes>, RunError> {
        Err(RunError::not_run())
    }

    /// The PTX of such a kernel, in CUDA or from NVIDIA's OpenCL driver.
    fn ptx_of(&mut self, _: &[FuzzCase], _: Conditions) -> Option<Arc<str>> {
        None
    }

    /// Runs other PTX in place of such a kernel's own.
    fn run_ptx(&mut self, _: &[FuzzCase], _ptx: &str, _: Conditions) -> Option<Vec<Lanes>> {
        None
    }

    /// Launches a whole kernel in PTX, and returns what its arguments then hold.
    fn run_kernel(&mut self, _ptx: &str, _: &KernelLaunch, _: Conditions) -> Option<Memory> {
        None
    }

    /// Looks for a stray access or an unset value on the simulator, without optimisation.
    fn find_mistake(&mut self, _: CallLaunch) -> Option<Mistake> {
        None
    }

    /// Runs the PTX that the device under test was given on the simulator.
    fn simulate_same_ptx(&mut self, _: CallLaunch) -> Option<SimulatedRun> {
        None
    }

    /// Builds a user's function so that its floats can be traced on the simulator.
    fn tracer(&mut self, _: &TestCall) -> Option<Tracer> {
        None
    }

    /// The device that failed, and how kernels are built for it.
    fn device_under_test(&self) -> Option<(&Device, &BuildSettings)> {
        None
    }

    /// The devices to compare with, and what a report calls each.
    fn other_devices(&self, _has_ptx: bool) -> Vec<(RerunTarget, RerunSetting)> {
        Vec::new()
    }

    /// The same device under each other toolkit.
    fn other_toolkits(&self) -> Vec<(RerunTarget, RerunSetting)> {
        Vec::new()
    }

    fn language(&self) -> Language {
        self.device_under_test().map_or(Language::OpenCl, |(device, _)| device.language())
    }

    /// Whether the run was cancelled or has passed its deadline.
    fn is_out_of_time(&self) -> bool {
        false
    }
}

impl dyn Rerunner + '_ {
    /// Whether the user's build options leave optimisation on.
    pub fn optimises(&self) -> bool {
        self.device_under_test().is_none_or(|(_, build)| !build.options.is_unoptimised())
    }

    /// Tries each tuple in every lane of a work-item of its own, and returns the wrong results, or `None`
    /// if the kernel did not run. Tuples that the test call must not be given are left out.
    pub fn mismatches_among(&mut self, test_call: &TestCall, tuples: &[Tuple]) -> Option<Vec<Mismatch>> {
        let taken = Vec::from_iter(tuples.iter().filter(|tuple| test_call.can_take(tuple)));
        if taken.is_empty() {
            return Some(Vec::new());
        }
        let all = Batch::of(taken);
        let admitted = test_call.oracle.prepare(&all).admitted_rows();
        if admitted.is_empty() {
            return Some(Vec::new());
        }
        let inputs = &test_call.in_every_lane(all.select(&admitted));
        let launch = CallLaunch { test_call, inputs, group: test_call.variant.group };
        self.run_call(launch, Conditions::Usual).ok()
    }
}

/// The wrong ones among a device's `results`.
pub fn mismatches_in(test_call: &TestCall, inputs: &Batch, results: &BatchResults) -> Result<Vec<Mismatch>, RunError> {
    let expected = test_call.oracle.prepare(inputs);
    if expected.admitted.contains(&false) {
        return Err(RunError::not_run());
    }
    let mismatch = |row| Mismatch::in_row(test_call, inputs, &expected.outputs, results, row);
    Ok(test_call.wrong_rows(inputs, &expected.outputs, results).into_iter().map(mismatch).collect())
}

/// Runs nothing: for a failure that is known already, or a run that is ending.
pub struct NoReruns;

impl Rerunner for NoReruns {}

pub struct DeviceRerunner<'a> {
    pub device_set: &'a mut DeviceSet,
    deadline: Option<Instant>,
    /// The longest that a kernel of random programs has taken on the device under test.
    slowest: Duration,
    programs_in_worker: usize,
}

impl<'a> DeviceRerunner<'a> {
    pub fn new(device_set: &'a mut DeviceSet, deadline: Option<Instant>) -> Self {
        Self { device_set, deadline, slowest: Duration::ZERO, programs_in_worker: 0 }
    }

    /// Where and how to build under `conditions`. Every kind of kernel is run through this.
    pub(super) fn session_for(&mut self, conditions: Conditions) -> Result<(&mut Session, BuildSettings), RunError> {
        if conditions == Conditions::FreshWorker || self.programs_in_worker > PROGRAMS_PER_WORKER {
            self.device_set.session.restart();
            self.programs_in_worker = 0;
        }
        let target = if let Conditions::On(target) = conditions { target } else { RerunTarget::Here };
        let (session, mut build) = self.device_set.at(target).ok_or_else(RunError::not_run)?;
        match conditions {
            Conditions::Unoptimised => {
                build.options = build.options.with(Switch::no_optimisation(session.device().language()))
            }
            Conditions::Assembled(level) => build.options = build.options.with(level),
            Conditions::WithoutBuildOptions => build.options = BuildOptions::default(),
            _ => {}
        }
        Ok((session, build))
    }
}

impl Rerunner for DeviceRerunner<'_> {
    fn run_call(&mut self, launch: CallLaunch, conditions: Conditions) -> Result<Vec<Mismatch>, RunError> {
        let CallLaunch { test_call, inputs, group } = launch;
        let (session, build) = self.session_for(conditions)?;
        let device = session.device();
        test_call.subject.language_option(&build.options, device).map_err(|_| RunError::not_run())?;
        let test_call = TestCall::new(test_call.subject.clone(), test_call.variant.clone(), &build.options, device);
        let harness = Harness::new(vec![test_call], &build, device);

        let limits = session.pool().limits;
        let launch = HarnessLaunch { test_call: 0, batches: &[inputs], group, limit: limits.launch.min(CALL_LIMIT) };
        // Some drivers compile at the first launch of each size of group, so an empty launch gets a build's time.
        harness.run(session, HarnessLaunch { batches: &[], limit: limits.build, ..launch })?;
        mismatches_in(&harness.test_calls[0], inputs, &harness.run(session, launch)?.results[0])
    }

    fn run_programs(&mut self, fuzz_cases: &[FuzzCase], conditions: Conditions) -> Result<Vec<Lanes>, RunError> {
        self.programs_in_worker += fuzz_cases.len();
        let mut limit = self.device_set.session.pool().limits.build;
        if conditions == Conditions::Usual {
            limit = limit.min((HANG_FACTOR * self.slowest).max(MIN_HANG_TIME));
        }
        let (session, build) = self.session_for(conditions)?;
        let started = Instant::now();
        let kernel = FuzzKernel::new(fuzz_cases, session.device().language());
        let results = kernel.program(&build.options, session.device()).and_then(|it| kernel.run(session, &it, limit));
        let results = results.map_err(|error| RunError { error, printed: session.take_printed() })?;
        if !matches!(conditions, Conditions::On(_)) {
            self.slowest = self.slowest.max(started.elapsed());
        }
        Ok(results)
    }

    fn ptx_of(&mut self, fuzz_cases: &[FuzzCase], conditions: Conditions) -> Option<Arc<str>> {
        let (session, build) = self.session_for(conditions).ok()?;
        let device = session.device().clone();
        let program = || FuzzKernel::new(fuzz_cases, device.language()).program(&build.options, &device).ok();
        match device.language() {
            Language::Cuda => session.ptx_for(&program()?, &device).ok()?.ptx,
            // The driver's PTX has no lines of source, by which one program could be told from another.
            Language::OpenCl if device.runs_ptx() && fuzz_cases.len() == 1 => {
                Some(String::from_utf8(session.binary_of(&program()?).ok()?).ok()?.into())
            }
            Language::OpenCl => None,
        }
    }

    fn run_ptx(&mut self, fuzz_cases: &[FuzzCase], ptx: &str, conditions: Conditions) -> Option<Vec<Lanes>> {
        let (session, build) = self.session_for(conditions).ok()?;
        let (program, limit) = (Program::from_ptx(ptx.into(), build.options), session.pool().limits.build);
        FuzzKernel::new(fuzz_cases, Language::Cuda).run(session, &program, limit).ok()
    }

    fn run_kernel(&mut self, ptx: &str, launch: &KernelLaunch, conditions: Conditions) -> Option<Memory> {
        let (session, build) = self.session_for(conditions).ok()?;
        let argument = |KernelArgument { parameter, usage, bytes, .. }: &KernelArgument| {
            let buffer = || Buffer {
                size: bytes.len(),
                pattern: bytes.clone(),
                window: None,
                returned: if usage.is_output() { bytes.len() } else { 0 },
            };
            (
                *parameter,
                if *usage == Usage::Value { Argument::Value(bytes.clone()) } else { Argument::Buffer(buffer()) },
            )
        };
        let launch = Launch {
            kernel: launch.kernel.clone(),
            arguments: launch.arguments.iter().map(argument).collect(),
            grid: Grid::of_blocks(launch.blocks, launch.threads, launch.dynamic_shared_bytes as u32),
            repeats: 1,
            may_shrink_group: false,
        };
        let launched = session.launch_within(&Program::from_ptx(ptx.into(), build.options), launch, CALL_LIMIT).ok()?;
        Some(launched.returned.into_iter().map(|bytes| bytes.into_vec()).collect())
    }

    fn other_toolkits(&self) -> Vec<(RerunTarget, RerunSetting)> {
        self.device_set.other_toolkits()
    }

    fn find_mistake(&mut self, launch: CallLaunch) -> Option<Mistake> {
        let DeviceSet { session, build, .. } = self.device_set;
        let found = MistakeFinder::new(launch.test_call, session, build).ok()?.find_among(launch.inputs);
        Some(found.ok()??.mistake)
    }

    fn simulate_same_ptx(&mut self, CallLaunch { test_call, inputs, .. }: CallLaunch) -> Option<SimulatedRun> {
        let DeviceSet { session, build, .. } = self.device_set;
        let (simulation, mut watcher) =
            (Simulation::new(test_call.clone(), session, build).ok()?, UnspecifiedResults::default());
        let how = SimulatedLaunch { rules: Rules::Strict, rubbish: Rubbish::NOISE, step_limit: SIMULATED_STEPS };
        let results = simulation.run(inputs, how, &mut watcher).ok()?;
        Some(SimulatedRun {
            is_right: simulation.wrong_rows(inputs, &results).is_empty(),
            unspecified: watcher.first(&simulation.module),
        })
    }

    fn tracer(&mut self, test_call: &TestCall) -> Option<Tracer> {
        Tracer::new(test_call, &mut self.device_set.session, &self.device_set.build).ok()
    }

    fn device_under_test(&self) -> Option<(&Device, &BuildSettings)> {
        Some((self.device_set.session.device(), &self.device_set.build))
    }

    fn other_devices(&self, has_ptx: bool) -> Vec<(RerunTarget, RerunSetting)> {
        self.device_set.reference_devices(has_ptx)
    }

    fn is_out_of_time(&self) -> bool {
        self.device_set.session.pool().cancel.is_cancelled() || self.deadline.is_some_and(|end| Instant::now() > end)
    }
}
