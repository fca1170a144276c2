//! Records single threads of a suite's launch, and finds the accesses that are blamed in their recordings.

use std::collections::HashMap;

use clarith_core::worker::{Session, WorkerError};
use clarith_ptx::recording::{ActionAt, ActionKind, Recorder};
use clarith_ptx::sanitizer::{Kernel, KernelLaunch, Limits};
use clarith_ptx::{Cause, Rules, Thread};
use clarith_text::counted;

use super::suite_simulator::{SimulationRequest, SuiteSimulator};
use crate::definitions::definitions;
use crate::report::{Recording, SourceLine, ValueMark};
use crate::suite::Code;

/// For all the warps together. They take about a second.
const MAX_STEPS: u64 = 1 << 24;

/// What the recorded threads are blamed for.
pub enum Blamed {
    Nothing,
    /// The first two threads race, on these lines.
    Race([SourceLine; 2]),
    /// The first thread writes the wrong element with this index, on this line.
    Element(usize, SourceLine),
}

/// The accesses to shared memory on one line: the element, how many barriers came before, and whether it is a write.
fn accesses<'a>(
    recorder: &'a Recorder,
    line: &'a SourceLine,
) -> impl Iterator<Item = ((&'a str, usize, bool), ActionAt)> {
    let visits = recorder.visits.iter().enumerate().filter(move |(_, it)| SourceLine::from(&it.place) == *line);
    let actions =
        visits.flat_map(|(at, visit)| visit.actions.iter().enumerate().map(move |(index, it)| (it, (at, index))));
    actions.filter_map(|(action, at)| match &action.kind {
        ActionKind::Shared { element, is_write, barriers } => Some(((element.as_str(), *barriers, *is_write), at)),
        _ => None,
    })
}

/// The first two accesses to one element of which one is a write. Threads of one block must be between the same barriers.
fn racing_pair([first, second]: [&Recorder; 2], lines: &[SourceLine; 2], is_one_block: bool) -> Option<[ActionAt; 2]> {
    let key = |element, barriers, is_write| (element, if is_one_block { barriers } else { 0 }, is_write);
    let mut others = HashMap::new();
    for ((element, barriers, is_write), at) in accesses(second, &lines[1]) {
        others.entry(key(element, barriers, is_write)).or_insert(at);
    }
    accesses(first, &lines[0]).find_map(|((element, barriers, is_write), at)| {
        let other = |writes| others.get(&key(element, barriers, writes));
        Some([at, *other(true).or(other(false).filter(|_| is_write))?])
    })
}

impl SimulationRequest<'_> {
    /// The names that the source gives to the kernel's parameters.
    fn parameter_names(&self) -> Vec<String> {
        let Code::Source(source) = &self.suite.code else { return Vec::new() };

        let kernel = definitions(&source.text).into_iter().find(|it| it.name == clarith_ptx::base_name(self.kernel));
        kernel.into_iter().flat_map(|it| it.parameters).map(|it| it.name).collect()
    }
}

impl SuiteSimulator {
    /// A recording for each of the `threads`.
    pub fn record(
        &mut self,
        request: &SimulationRequest,
        session: &mut Session,
        threads: &[Thread],
        blamed: Blamed,
    ) -> Result<Vec<Recording>, WorkerError> {
        let build = self.unoptimised(request, session)?;
        let (launch, module, names) =
            (request.launch(&build.ptx)?, build.simulator.module(), request.parameter_names());
        if threads.iter().any(|it| it.block >= launch.block_count() || it.in_block >= launch.block_threads()) {
            let (blocks, threads) = (counted(launch.block_count(), "block"), counted(launch.block_threads(), "thread"));
            return Err(WorkerError::Unsupported(format!("the launch has {blocks} of {threads}, counted from 0")));
        }
        let limits =
            Limits { steps: MAX_STEPS, is_cancelled: &|| session.pool().cancel.is_cancelled(), on_progress: &|_| () };
        let run = |thread: &Thread| {
            let only_blocks = (!module.blocks_communicate(&launch.kernel)).then(|| vec![thread.block]);
            let launch = KernelLaunch { only_blocks: only_blocks.or(launch.only_blocks.clone()), ..launch.clone() };
            let mut recorder = Recorder::new(module, thread.block * launch.block_threads() + thread.in_block, &names);
            let kernel = Kernel { simulator: &build.simulator, launch: &launch, rules: Rules::AsIfOptimised, limits };
            let stop = kernel.watch(&mut recorder).err();
            (recorder, stop)
        };
        let runs = Vec::from_iter(threads.iter().map(run));
        let marks = match (&runs[..], blamed) {
            ([(first, _), (second, _), ..], Blamed::Race(lines)) => {
                let pair = racing_pair([first, second], &lines, threads[0].block == threads[1].block);
                Vec::from_iter(pair.into_iter().flatten().map(|at| (at, ValueMark::Race)))
            }
            ([(writer, _), ..], Blamed::Element(index, line)) => {
                let writes = accesses(writer, &line)
                    .filter(|((element, _, is_write), _)| *is_write && element.ends_with(&format!("[{index}]")));
                Vec::from_iter(writes.last().map(|(_, at)| (at, ValueMark::Wrong)))
            }
            _ => Vec::new(),
        };
        let mut recordings = Vec::new();
        for (at, ((recorder, stop), &thread)) in runs.iter().zip(threads).enumerate() {
            let mut recording = Recording::new(recorder, &build.ptx, HashMap::new(), marks.get(at).copied());
            recording.thread = Some(launch.thread_name(thread));
            match stop.as_ref().map(|stop| (stop, &stop.cause)) {
                Some((_, Cause::Cancelled)) => return Err(WorkerError::Cancelled),
                Some((_, Cause::StepLimit(_) | Cause::TooMuchWork { .. })) => recording.is_cut = true,
                Some((stop, _)) => recording.caveat = Some(format!("The launch stops: {stop}")),
                None => {}
            }
            recordings.push(recording);
        }
        Ok(recordings)
    }
}
