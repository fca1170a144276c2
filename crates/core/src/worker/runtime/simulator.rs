//! The simulator of PTX as a device. The parent compiles each program, so the source that arrives here is PTX.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use clarith_ptx::{Argument, Cause, Module, Rubbish, Rules, Simulator, Stop};

use super::Runtime;
use super::buffers::HostArgument;
use crate::device::Platform;
use crate::program::Code;
use crate::worker::error::{Mistake, WorkerError};
use crate::worker::protocol::{Launch, LaunchOutput};

/// A warp may take this many steps for each second of the time limit. The simulator is a few times faster than that, so
/// an endless loop is stopped, with its line, before the parent gives up.
const STEPS_IN_SECOND: f64 = 2e7;

pub struct Simulated;

fn error_of(stop: Stop, limit: Duration) -> WorkerError {
    match stop.cause {
        Cause::StepLimit(_) => WorkerError::Timeout { doing: format!("running the kernel ({stop})"), limit },
        Cause::Unsupported(_) => WorkerError::Unsupported(stop.to_string()),
        _ if stop.cause.is_mistake() => WorkerError::Mistake(Mistake::SeenBySimulator(stop.to_string())),
        _ => WorkerError::Refused(stop.to_string()),
    }
}

impl Runtime for Simulated {
    type Program = RefCell<Simulator>;

    fn load() -> Result<(), WorkerError> {
        Ok(())
    }

    /// The parent knows the simulator without asking.
    fn platform_names() -> Result<Vec<String>, WorkerError> {
        Ok(Vec::new())
    }

    fn describe_platform(_: usize) -> Result<Platform, WorkerError> {
        Err(WorkerError::garbled())
    }

    fn open(_: usize, _: usize) -> Result<Self, WorkerError> {
        Ok(Self)
    }

    fn build(&self, code: &Code, options: &str) -> Result<(Self::Program, String), WorkerError> {
        let Code::Source(ptx) = code else { return Err(WorkerError::garbled()) };
        let is_literal = ["-O0", "fmad=false", "fmad false"].iter().any(|option| options.contains(option));
        let module = if is_literal { Module::parse(ptx) } else { Module::parse_and_fuse(ptx) }
            .map_err(|error| WorkerError::Unsupported(format!("the simulator cannot read {error}")))?;
        Ok((Simulator::new(module.into()).into(), String::new()))
    }

    fn has_kernel(&self, program: &Self::Program, name: &str) -> Result<bool, WorkerError> {
        Ok(program.borrow().module().has_kernel(name))
    }

    fn launch(
        &self,
        program: &Self::Program,
        launch: Launch,
        shared: &mut [u8],
        limit: Duration,
    ) -> Result<LaunchOutput, WorkerError> {
        let [blocks, threads] = launch.grid.blocks_and_threads().map_err(|why| WorkerError::Unsupported(why.into()))?;
        let simulated = clarith_ptx::Launch {
            kernel: &launch.kernel,
            blocks,
            threads,
            rules: Rules::Strict,
            rubbish: Rubbish::NOISE,
            step_limit: (limit.as_secs_f64() * STEPS_IN_SECOND) as u64,
            is_cancelled: &|| false,
        };
        let mut held = HostArgument::all_of(launch.arguments, shared)?;
        let mut arguments = Vec::from_iter(held.iter_mut().map(|argument| match argument {
            HostArgument::Value(bytes) => Argument::Value(bytes),
            HostArgument::Null(8) => Argument::Value(&[0; 8]),
            HostArgument::Null(size) => Argument::Shared(*size),
            HostArgument::Buffer { bytes, window, .. } => Argument::Buffer { bytes, window: window.clone() },
        }));
        let timed = |_| {
            let started = Instant::now();
            program.borrow_mut().launch(&simulated, &mut arguments).map(|()| started.elapsed().as_secs_f64())
        };
        let seconds = (0..launch.repeats).map(timed).collect::<Result<_, _>>().map_err(|stop| error_of(stop, limit))?;
        Ok(LaunchOutput {
            grid: launch.grid,
            returned: held.into_iter().map(|it| it.give_back(shared)).collect(),
            seconds,
        })
    }
}
