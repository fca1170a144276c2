//! The little that fuzzing needs of devices.

use std::time::{Duration, Instant};

use clarith_arith::programs::{FuzzCase, Lanes};
use clarith_core::worker::WorkerError;

use crate::harness::fuzz_kernel::FuzzKernel;
use crate::launch::{DeviceSet, RerunTarget};
use crate::report::{Reproducer, Setting};

pub const UNOPTIMISED: &str = "-cl-opt-disable";

/// A kernel is suspected of a hang once it takes this many times as long as any before it.
const SUSPICION: u32 = 8;
const LEAST_SUSPICIOUS: Duration = Duration::from_secs(2);

/// Compilers leak, so a worker is replaced after so many programs.
const PROGRAMS_PER_WORKER: usize = 10_000;

/// How a kernel is built and run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conditions {
    /// Given up as a hang when it is far slower than the others.
    Usual,
    /// In a fresh worker, with all the time that the user allows a build.
    Afresh,
    Unoptimised,
    WithoutOptions,
    Elsewhere(RerunTarget),
}

/// A kernel that gave no results.
#[derive(Clone, Debug)]
pub struct Mishap {
    pub fault: WorkerError,
    /// By the driver.
    pub printed: String,
}

pub trait Compiler {
    /// Runs the fuzz cases as one kernel, and returns the results of each.
    fn run(&mut self, fuzz_cases: &[FuzzCase], conditions: Conditions) -> Result<Vec<Lanes>, Mishap>;

    /// The user's build options.
    fn options(&self) -> &str;

    /// The other devices, and what a report calls each.
    fn reference_devices(&self) -> Vec<(RerunTarget, Setting)>;

    fn reproducer(&self, fuzz_cases: &[FuzzCase]) -> Option<Reproducer>;

    /// Whether shrinking must make do with what it has.
    fn is_out_of_time(&self) -> bool;
}

/// A real one.
pub struct Driver {
    pub device_set: DeviceSet,
    shrinks_until: Option<Instant>,
    slowest: Duration,
    programs_in_worker: usize,
}

impl Driver {
    pub fn new(device_set: DeviceSet, shrinks_until: Option<Instant>) -> Self {
        Self { device_set, shrinks_until, slowest: Duration::ZERO, programs_in_worker: 0 }
    }
}

impl Compiler for Driver {
    fn run(&mut self, fuzz_cases: &[FuzzCase], conditions: Conditions) -> Result<Vec<Lanes>, Mishap> {
        self.programs_in_worker += fuzz_cases.len();
        if conditions == Conditions::Afresh || self.programs_in_worker > PROGRAMS_PER_WORKER {
            self.device_set.session.restart();
            self.programs_in_worker = 0;
        }
        let allowed = self.device_set.session.pool().limits.build;
        let suspicious = (SUSPICION * self.slowest).max(LEAST_SUSPICIOUS).min(allowed);
        let (rerun_target, options, limit) = match conditions {
            Conditions::Usual => (RerunTarget::Here, self.options().into(), suspicious),
            Conditions::Afresh => (RerunTarget::Here, self.options().into(), allowed),
            Conditions::Unoptimised => (RerunTarget::Here, format!("{} {UNOPTIMISED}", self.options()), allowed),
            Conditions::WithoutOptions => (RerunTarget::Here, String::new(), allowed),
            Conditions::Elsewhere(rerun_target) => (rerun_target, self.options().into(), allowed),
        };
        let (session, _) = self.device_set.at(rerun_target).expect("a venue that the rig named");
        let started = Instant::now();
        let results = FuzzKernel::new(fuzz_cases).run(session, &options, limit);
        let results = results.map_err(|fault| Mishap { fault, printed: session.take_printed() })?;
        if rerun_target == RerunTarget::Here {
            self.slowest = self.slowest.max(started.elapsed());
        }
        Ok(results)
    }

    fn options(&self) -> &str {
        &self.device_set.build.options
    }

    fn reference_devices(&self) -> Vec<(RerunTarget, Setting)> {
        self.device_set.reference_devices(false)
    }

    fn reproducer(&self, fuzz_cases: &[FuzzCase]) -> Option<Reproducer> {
        let fuzz_kernel = FuzzKernel::new(fuzz_cases);
        let options = fuzz_kernel.own_options(self.options(), self.device_set.session.device()).ok()?;
        Some(Reproducer::of_fuzz_kernel(&fuzz_kernel, options))
    }

    fn is_out_of_time(&self) -> bool {
        self.device_set.session.pool().cancel.is_cancelled()
            || self.shrinks_until.is_some_and(|end| Instant::now() > end)
    }
}
