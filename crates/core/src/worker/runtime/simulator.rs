//! The simulator of PTX as a device. The parent compiles each program, so the source that arrives here is PTX.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use clarith_ptx::{Argument, Module, Simulator};

use super::Runtime;
use super::buffers::HostArgument;
use crate::build_options::BuildOptions;
use crate::device::Platform;
use crate::program::Code;
use crate::worker::error::WorkerError;
use crate::worker::protocol::{Launch, LaunchOutput};

/// A warp may take this many steps for each second of the time limit. The simulator is a few times faster than that, so
/// an endless loop is stopped, with its line, before the parent gives up.
const STEPS_IN_SECOND: f64 = 2e7;

pub struct Simulated;

/// Products are fused as the assembler would fuse them under these options.
pub fn module_for_simulator(ptx: &str, options: &BuildOptions) -> Result<Module, WorkerError> {
    let is_literal = ["-O0", "fmad=false", "fmad false"].iter().any(|option| options.to_string().contains(option));
    if is_literal { Module::parse(ptx) } else { Module::parse_and_fuse(ptx) }
        .map_err(|error| WorkerError::Unsupported(format!("the simulator cannot read {error}")))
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
        let module = module_for_simulator(ptx, &options.into())?;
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
        let (parameters, mut held) = HostArgument::all_of(launch.arguments, shared)?;
        let simulated = clarith_ptx::Launch {
            parameters: &parameters,
            dynamic_shared_bytes: launch.grid.dynamic_shared_bytes as usize,
            step_limit: (limit.as_secs_f64() * STEPS_IN_SECOND) as u64,
            ..clarith_ptx::Launch::new(&launch.kernel, blocks, threads)
        };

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
        let seconds = (0..launch.repeats)
            .map(timed)
            .collect::<Result<_, _>>()
            .map_err(|stop| WorkerError::of_stop(stop, limit))?;
        Ok(LaunchOutput {
            grid: launch.grid,
            returned: held.into_iter().map(|it| it.give_back(shared)).collect(),
            seconds,
        })
    }
}
