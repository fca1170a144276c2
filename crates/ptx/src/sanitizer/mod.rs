//! Runs a whole kernel, and names its mistakes: stray accesses, races, missed barriers, and unset values that matter.
//!
//! `checker` watches one run. It keeps the latest accesses to each part of memory in `shadow`, where `races` compares
//! each new access with them, by the order that `clocks` and `signals` know. `barriers` looks for threads that pass a barrier by.
//!
//! A value that is loaded and then masked raises no alarm. If the run read something unset, `unset` runs the kernel again
//! with other contents there, to see whether an output changes. If a read raced, `racy_reads` sees whether it was used.
//!
//! The rest explains results. `slice` says what an element was computed from, and `other_runs` how far a device may
//! rightly differ from the simulator.

mod addresses;
mod barriers;
mod card_limits;
mod checker;
mod clocks;
mod idioms;
mod kernel;
mod mistake;
mod other_runs;
mod races;
mod racy_reads;
mod registers;
mod shadow;
mod signals;
mod slice;
mod unset;

use std::sync::{Mutex, PoisonError};

use checker::{Checker, Findings, Shared};
pub use kernel::{Kernel, KernelArgument, KernelLaunch, Limits, Memory, Usage};
pub use mistake::{Mistake, MistakeKind};
pub use other_runs::OtherRuns;
use racy_reads::UsedReads;
use shadow::GlobalShadow;
pub use slice::Input;

use crate::lanes::WARP_SIZE;
use crate::machine::{Cause, Launch, Pattern, Simulator, Stop, Thread};
use crate::module::Place;

/// In another order, each warp may take so many steps, or its share of this many if that is more.
const REORDERED_WARP_STEPS: u64 = 1 << 13;
const REORDERED_STEPS: u64 = 1 << 26;

#[derive(Default)]
pub struct Sanitized {
    pub mistakes: Vec<Mistake>,
    /// `None` if a mistake stopped the launch.
    pub finished: Option<Finished>,
    /// The runs with the threads in other orders, if the kernel has atomics or flags.
    pub reordered: Vec<Finished>,
}

pub struct Finished {
    pub memory: Memory,
    /// With the module's variables as the launch left them.
    pub simulator: Simulator,
    shadow: GlobalShadow,
    block_threads: usize,
}

/// The last write to an element.
#[derive(Clone, Copy)]
pub struct Writer {
    pub thread: Thread,
    pub is_atomic: bool,
    site: crate::module::Site,
}

impl Finished {
    /// `None` if nothing wrote that byte of the argument at `position`.
    pub fn writer(&self, position: usize, offset: usize) -> Option<Writer> {
        let record = self.shadow.last_write(position, offset)?;
        Some(Writer { thread: record.thread(self.block_threads), is_atomic: record.is_atomic(), site: record.site() })
    }

    pub fn place_of(&self, writer: Writer) -> Place {
        self.simulator.module().place(writer.site, &[])
    }
}

/// Blocks may rightly count on earlier ones having started, and then a run in reverse does not end.
fn reordered_step_limit(launch: &Launch) -> u64 {
    let blocks = launch.only_blocks.map_or(launch.grid_blocks(), <[usize]>::len);
    let warps = blocks * launch.block_threads().div_ceil(WARP_SIZE);
    launch.step_limit.min((REORDERED_STEPS / warps as u64).max(REORDERED_WARP_STEPS))
}

impl Kernel<'_> {
    /// An error is no mistake of the kernel's: the simulator lacks something, or the launch is past a limit.
    pub fn sanitize(&self) -> Result<Sanitized, Stop> {
        let launch =
            Launch { rubbish: Pattern::Zeros.into(), on_progress: self.limits.on_progress, ..self.machine_launch() };
        // Which of two blocks comes first to a race is chance, so anything that is found is looked for again in order.
        let (mut findings, outcome) = match self.check(&launch, true) {
            (findings, Ok(finished)) if findings.is_clean() => (findings, Ok(finished)),
            (_, Err(stop)) if !stop.cause.is_mistake() && stop.cause != Cause::NeedsOrder => return Err(stop),
            _ => self.check(&launch, false),
        };
        self.add_used_reads(&launch, &mut findings)?;
        let Findings { mut mistakes, written_inputs, doubtful_race, has_read_unset, .. } = findings;
        let mut finished = match outcome {
            Ok(finished) => finished,
            Err(stop) if stop.cause.is_mistake() => {
                mistakes.push(self.launch.mistake_of(stop));
                return Ok(Sanitized { mistakes, ..Sanitized::default() });
            }
            // A race may well keep a loop from ending.
            Err(Stop { cause: Cause::StepLimit(_), .. }) if !mistakes.is_empty() => {
                return Ok(Sanitized { mistakes, ..Sanitized::default() });
            }
            Err(stop) => return Err(stop),
        };
        let is_changed = |position: &usize| finished.memory[*position] != self.launch.arguments[*position].bytes;
        mistakes.extend(written_inputs.into_iter().filter(|(position, _)| is_changed(position)).map(|(_, it)| it));
        mistakes.extend(doubtful_race.filter(|_| self.differs_in_reverse(&launch, &finished)));
        let mut reordered = Vec::new();
        if mistakes.is_empty() {
            Sanitized { mistakes, reordered, .. } = self.in_other_orders(&launch)?;
        }
        // A read that comes too early is of an unset value too, and the race is its cause.
        if has_read_unset && mistakes.iter().all(|it| it.kind != MistakeKind::Race) {
            mistakes.extend(self.find_unset_value(&finished)?);
        }
        finished.shadow.restore_unwritten(&mut finished.memory, &self.launch.arguments);
        Ok(Sanitized { mistakes, finished: Some(finished), reordered })
    }

    /// Without atomics or flags, only a race can make an output depend on the order of the threads. With them, the sign of
    /// a race is a read that comes before its value is set.
    fn differs_in_reverse(&self, launch: &Launch, finished: &Finished) -> bool {
        if self.simulator.module().strong_accesses(launch.kernel).next().is_none() {
            return self
                .run_watched(&Launch { is_reversed: true, ..*launch }, &mut ())
                .is_ok_and(|memory| self.launch.first_difference([&memory, &finished.memory], |_, _| true).is_some());
        }
        let step_limit = reordered_step_limit(launch);
        let uses_unset_value = |is_reversed: bool| {
            let [zeros, noise] = [Pattern::Zeros, Pattern::Noise].map(|unset| {
                self.run_watched(&Launch { is_reversed, step_limit, rubbish: unset.into(), ..*launch }, &mut ()).ok()
            });
            let is_written = |position, offset| finished.writer(position, offset).is_some();
            Some(self.launch.first_difference([&zeros?, &noise?], is_written).is_some())
        };
        uses_unset_value(true) == Some(true) && uses_unset_value(false) == Some(false)
    }

    /// A thread that reads a flag or a counter has seen whatever came before it in this run, whether or not it waited for
    /// that. With the threads in the other order, only what it did wait for is ordered. With their turns interleaved,
    /// an update that is not one atomic step is lost.
    fn in_other_orders(&self, launch: &Launch) -> Result<Sanitized, Stop> {
        let mut sanitized = Sanitized::default();
        if self.simulator.module().strong_accesses(launch.kernel).next().is_none() {
            return Ok(sanitized);
        }
        let launch = Launch { step_limit: reordered_step_limit(launch), ..*launch };
        for launch in [Launch { is_reversed: true, ..launch }, Launch { is_interleaved: true, ..launch }] {
            let (mut findings, outcome) = self.check(&launch, false);
            match outcome {
                Err(stop) if stop.cause == Cause::Cancelled => return Err(stop),
                Err(_) => {}
                Ok(mut finished) => {
                    self.add_used_reads(&launch, &mut findings)?;
                    finished.shadow.restore_unwritten(&mut finished.memory, &self.launch.arguments);
                    sanitized.reordered.push(finished);
                }
            }
            sanitized.mistakes.extend(findings.mistakes.into_iter().filter(|it| it.kind == MistakeKind::Race));
        }
        Ok(sanitized)
    }

    fn add_used_reads(&self, launch: &Launch, findings: &mut Findings) -> Result<(), Stop> {
        let racy = std::mem::take(&mut findings.racy_reads);
        let mut watcher = UsedReads::new(self.simulator.module(), &racy);

        let is_traced = !racy.mistakes.is_empty()
            && !racy.is_full()
            && match self.run_watched(launch, &mut watcher) {
                Err(stop) if stop.cause == Cause::Cancelled => return Err(stop),
                outcome => outcome.is_ok(),
            };
        let harmful = racy.mistakes.iter().filter(|(load, _)| !is_traced || watcher.used.contains(load));
        harmful.for_each(|(_, mistake)| findings.add(mistake.clone()));
        Ok(())
    }

    fn check(&self, launch: &Launch, is_parallel: bool) -> (Findings, Result<Finished, Stop>) {
        let findings = Mutex::<Findings>::default();
        let outcome = self.with_grid(launch, is_parallel, |grid| {
            let shared = Shared::new(self, grid, &findings)?;
            match is_parallel {
                true => grid.run_in_parallel(|| Checker::new(&shared), || shared.findings().is_clean())?,
                false => grid.run_in_order(&mut Checker::new(&shared))?,
            }
            Ok(shared.global)
        });
        let finished = outcome.map(|(shadow, memory, simulator)| Finished {
            memory,
            simulator,
            shadow,
            block_threads: launch.block_threads(),
        });
        (findings.into_inner().unwrap_or_else(PoisonError::into_inner), finished)
    }
}
