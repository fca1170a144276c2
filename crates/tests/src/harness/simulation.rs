//! Runs a test call on the simulator inside this process, whatever the device under test is.
//!
//! The simulator is safe code with a limit on its steps, so it needs no worker. Its results here help to choose operands
//! and to explain a failure, and are never taken for the device's.

use std::path::Path;
use std::sync::Arc;

use clarith_arith::{Batch, Column};
use clarith_core::backend::BuildSettings;

use clarith_core::files;
use clarith_core::worker::{Cancel, Session, WorkerError};
use clarith_ptx::{Argument, Cause, Lanes, Launch, Module, Rubbish, Rules, Simulator, Step, Stop, WARP_SIZE, Watcher};

use super::{BatchResults, GROUP_SIZE, Harness, KERNEL, Parameter, TestCall, UNWRITTEN};

/// Why a function cannot be run on the simulator. It is then tested on its device alone.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NotSimulated {
    #[error("{0}")]
    Because(String),
    #[error("cancelled")]
    Cancelled,
}

impl From<WorkerError> for NotSimulated {
    fn from(error: WorkerError) -> Self {
        match &error {
            WorkerError::Cancelled => Self::Cancelled,
            WorkerError::Build { error, log, .. } => Self::Because(format!(
                "{error}: {}",
                log.lines().find(|line| line.contains("error")).unwrap_or_default().trim()
            )),
            _ => Self::Because(error.to_string()),
        }
    }
}

impl From<Stop> for NotSimulated {
    fn from(stop: Stop) -> Self {
        if stop.cause == Cause::Cancelled { Self::Cancelled } else { Self::Because(stop.to_string()) }
    }
}

#[derive(Clone, Copy)]
pub struct SimulatedLaunch {
    pub rules: Rules,
    pub rubbish: Rubbish,
    /// For each warp.
    pub step_limit: u64,
}

#[derive(Default)]
pub struct StepCounter(pub u64);

impl Watcher for StepCounter {
    fn see(&mut self, _: &Step) {
        self.0 += 1;
    }
}

/// Shows a watcher only the warps that have some of so many work-items. The rest only fill their block.
struct WarpsWithItems<'a, W>(&'a mut W, usize);

impl<W: Watcher> Watcher for WarpsWithItems<'_, W> {
    #[inline(always)]
    fn see(&mut self, step: &Step) {
        if step.first_thread < self.1 {
            self.0.see(step);
        }
    }

    #[inline(always)]
    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        if step.first_thread < self.1 {
            self.0.amend(step, results);
        }
    }
}

pub struct Simulation {
    harness: Harness,
    /// Otherwise a single warp can stand for a block, at half the cost.
    needs_whole_blocks: bool,
    pub ptx: String,
    pub module: Arc<Module>,
    cancel: Cancel,
}

impl Simulation {
    /// Compiles the test call so that it takes the same path through its source as on the session's device.
    pub fn new(test_call: TestCall, session: &mut Session, settings: &BuildSettings) -> Result<Self, NotSimulated> {
        let (simulator, settings) = settings.imitating(session.device());
        let harness = Harness::new(vec![test_call], &settings, &simulator);
        let ptx = session.ptx_for(&harness.program, &simulator)?.ptx.unwrap_or_default();
        let ptx = clarith_ptx::asm::with_own_lines(&ptx, |file| files::read_text_again(Path::new(file)));
        let module =
            Module::parse(&ptx).map_err(|error| NotSimulated::Because(format!("the simulator cannot read {error}")))?;
        Ok(Self {
            harness,
            needs_whole_blocks: module.depends_on_block(KERNEL),
            ptx,
            module: module.into(),
            cancel: session.pool().cancel.clone(),
        })
    }

    pub fn test_call(&self) -> &TestCall {
        &self.harness.test_calls[0]
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.harness.parameters
    }

    /// Work-item `i` is the grid's thread `i`. The `inputs` fill a whole number of work-items.
    pub fn run(&self, inputs: &Batch, how: SimulatedLaunch, watcher: &mut impl Watcher) -> Result<BatchResults, Stop> {
        let (test_call, parameters) = (self.test_call(), &self.harness.parameters);
        let (items, invocation) = (inputs.rows() / test_call.tuples_per_item(), test_call.invocation());
        let contents = |&parameter: &Parameter| match (parameter, invocation.buffer_type(parameter)) {
            (Parameter::Input(name), _) => inputs[name].bytes.clone(),
            (_, Some(ty)) => vec![UNWRITTEN; inputs.rows() * ty.bytes()],
            _ => test_call.word(parameter, 0, items).unwrap_or_default().to_le_bytes().into(),
        };
        let mut memory = Vec::from_iter(parameters.iter().map(contents));
        let mut arguments =
            Vec::from_iter(parameters.iter().zip(&mut memory).map(|(parameter, bytes)| match parameter.is_buffer() {
                true => Argument::Buffer { window: 0..bytes.len(), bytes },
                false => Argument::Value(bytes),
            }));
        let threads = if items <= WARP_SIZE && !self.needs_whole_blocks { WARP_SIZE } else { GROUP_SIZE };
        let launch = Launch {
            rules: how.rules,
            rubbish: how.rubbish,
            step_limit: how.step_limit,
            is_cancelled: &|| self.cancel.is_cancelled(),
            ..Launch::new(KERNEL, [items.div_ceil(threads) as u32, 1, 1], [threads as u32, 1, 1])
        };
        Simulator::new(self.module.clone()).launch_watched(
            &launch,
            &mut arguments,
            &mut WarpsWithItems(watcher, items),
        )?;

        let mut results = BatchResults { outputs: Batch::default(), broken_guards: Vec::new(), from_complement: None };
        for (&parameter, bytes) in parameters.iter().zip(memory) {
            match (parameter, invocation.buffer_type(parameter)) {
                (Parameter::Output(name), Some(ty)) => results.outputs.columns.push(Column { name, ty, bytes }),
                (Parameter::BrokenGuards, _) => {
                    results.broken_guards = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
                }
                _ => {}
            }
        }
        Ok(results)
    }

    /// The rows of the `inputs` on which the `results` are wrong.
    pub fn wrong_rows(&self, inputs: &Batch, results: &BatchResults) -> Vec<usize> {
        self.test_call().wrong_rows(inputs, &self.test_call().oracle.prepare(inputs).outputs, results)
    }
}
