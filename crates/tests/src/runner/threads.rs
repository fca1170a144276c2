//! Records threads of a suite's case: those that its failure names, or one that the lab asks for.

use std::sync::PoisonError;

use clarith_arith::operands::Random;
use clarith_core::worker::{Session, WorkerError};
use clarith_ptx::Thread;

use super::built_suite::BuiltSuite;
use super::executor::Executor;
use super::run::Settings;
use crate::launch::{Blamed, CaseBuffers, DeviceSet, SimulationRequest, SuiteSimulator};
use crate::report::{CaseResult, Recording};
use crate::suite::Suite;

impl BuiltSuite<'_> {
    /// Records the threads that made the first mistake, or else the writer of the first wrong element. The verdict needs
    /// none of this, so what cannot be recorded is left out.
    pub(super) fn record_culprits(
        &self,
        executor: &mut Executor,
        buffers: &CaseBuffers,
        result: &CaseResult,
    ) -> Vec<Recording> {
        let origin = result.evidence.buffers().iter().find_map(|it| it.origin.as_ref());
        let (culprits, blamed) = match (result.evidence.mistakes().first().map(|it| &it.culprits[..]), origin) {
            (Some(both @ [first, second]), _) => (both, Blamed::Race([first.line.clone(), second.line.clone()])),
            (Some(culprits @ [_, ..]), _) => (culprits, Blamed::Nothing),
            (_, Some(it)) => (std::slice::from_ref(&it.writer), Blamed::Element(it.index, it.writer.line.clone())),
            _ => return Vec::new(),
        };
        let threads = Vec::from_iter(culprits.iter().map(|it| Thread { block: it.block, in_block: it.thread }));
        let DeviceSet { session, build, .. } = &mut executor.device_set;
        let kernel = &self.compiled.kernel_for(buffers.case);
        let request = SimulationRequest {
            suite: self.suite,
            settings: build,
            buffers,
            kernel,
            takes_a_sample: false,
            on_progress: &|_| (),
        };
        let mut simulator = self.simulator.lock().unwrap_or_else(PoisonError::into_inner);
        simulator.record(&request, session, &threads, blamed).unwrap_or_default()
    }
}

/// Simulates the `case` of the suite afresh, with the inputs that a run under these `settings` gives it.
pub fn record_thread(
    session: &mut Session,
    suite: &Suite,
    case: usize,
    settings: &Settings,
    [block, in_block]: [usize; 2],
) -> Result<Recording, WorkerError> {
    let case = suite.cases.get(case).ok_or(WorkerError::Unsupported("the suite launches nothing".into()))?;
    let buffers = &CaseBuffers::new(case, settings.compare, &mut Random::new(settings.seed, &case.name));
    let build =
        &settings.build.resolve(session.device()).map_err(|error| WorkerError::Unsupported(error.to_string()))?;
    let request = SimulationRequest {
        suite,
        settings: build,
        buffers,
        kernel: &case.kernel,
        takes_a_sample: false,
        on_progress: &|_| (),
    };
    let mut recording =
        SuiteSimulator::default().record(&request, session, &[Thread { block, in_block }], Blamed::Nothing)?.remove(0);
    recording.focus(&[], None);
    recording.keep_steps(|_| true);
    Ok(recording)
}
