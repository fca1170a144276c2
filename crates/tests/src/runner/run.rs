//! What a run is given, and the events that it sends to a front end.

use std::sync::Arc;

use clarith_core::backend::BuildSettings;
use clarith_core::device::Device;
use clarith_core::worker::Pool;
use clarith_text::CaseId;

use crate::compare::Compare;
use crate::expectations::Expectations;
use crate::plan::Job;
use crate::report::{AbandonedDevice, CaseResult};

pub struct Run {
    /// Cancelling it ends the run with the results so far.
    pub pool: Pool,
    pub devices: Vec<Device>,
    /// The devices that may be asked for a second opinion on a failure.
    pub present: Vec<Device>,
    pub jobs: Vec<Job>,
    pub settings: Settings,
}

/// Piglit asks for no OpenCL beyond 3.0.
pub const NEWEST_API: u32 = 30;

#[derive(Clone, Debug)]
pub struct Settings {
    pub build: BuildSettings,
    pub compare: Compare,
    pub seed: u64,
    /// Workers for each device.
    pub workers: usize,
    pub expectations: Arc<Expectations>,
    /// Stops the run at this many unexpected failures.
    pub max_fails: Option<usize>,
    /// Whether a failure is tried again and diagnosed.
    pub investigates: bool,
    /// The newest OpenCL that suites are built for, times ten.
    pub newest_api: u32,
}

impl Settings {
    pub fn new(build: BuildSettings, compare: Compare, seed: u64, workers: usize) -> Self {
        let expectations = Arc::default();
        Self {
            build,
            compare,
            seed,
            workers,
            expectations,
            max_fails: None,
            investigates: true,
            newest_api: NEWEST_API,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Event {
    Finished(Box<CaseResult>),
    /// What one of the run's threads is doing now. `None` once it has nothing left to do.
    Working {
        thread: usize,
        activity: Option<Activity>,
    },
    /// The cases that are done, over all devices. A case that is still running counts as a fraction.
    Progress {
        done: f64,
        total: usize,
    },
    /// Sent in place of `Progress` while fuzzing: the programs tried over all devices, and the share of the run that is done.
    Fuzzed {
        programs: u64,
        fraction: f64,
    },
    /// Something that bears on the whole run.
    Warning(String),
    AbandonedDevice(AbandonedDevice),
}

#[derive(Clone, Debug)]
pub struct Activity {
    pub id: CaseId,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Building,
    Searching,
    Running,
    /// A failure is tried again, shrunk and explained. Nothing says how long that will take.
    Diagnosing,
}
