//! A launch that holds its own arguments, so that it can be run many times with one thing changed.

use crate::machine::{Argument, Cause, Grid, Launch, Rules, Simulator, Stop, Thread, Unset, Watcher, coordinate};

/// The bytes of each argument.
pub type Memory = Vec<Vec<u8>>;

#[derive(Clone, Debug, PartialEq)]
pub struct KernelLaunch {
    /// The kernel's symbol.
    pub kernel: String,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub dynamic_shared_bytes: usize,
    /// The numbers of the blocks that are simulated, if not all are.
    pub only_blocks: Option<Vec<usize>>,
    pub arguments: Vec<KernelArgument>,
    /// In OpenCL C a work-item that has returned still counts for a barrier. The two low bits of a barrier's number then
    /// say that its flags leave out local memory, and global memory.
    pub is_opencl: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KernelArgument {
    /// The members of a struct share one index.
    pub parameter: u32,
    pub usage: Usage,
    pub bytes: Vec<u8>,
    pub element_bytes: usize,
    /// Every fourth element means nothing, as in OpenCL's vectors of three.
    pub is_padded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Value,
    /// OpenCL C's pointer to this many bytes of `local` memory.
    Shared(usize),
    /// A buffer that the kernel must not change.
    Input,
    /// A buffer that it may change, and that is not looked at afterwards.
    Scratch,
    /// A buffer whose first contents the kernel cannot count on.
    Output,
    InputOutput,
}

impl Usage {
    pub fn is_output(self) -> bool {
        matches!(self, Self::Output | Self::InputOutput)
    }
}

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// For all the warps together.
    pub steps: u64,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
    /// It is told what share of the blocks has been checked.
    pub on_progress: &'a (dyn Fn(f64) + Sync),
}

#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    /// With the module's variables as they are before the launch.
    pub simulator: &'a Simulator,
    pub launch: &'a KernelLaunch,

    pub rules: Rules,
    pub limits: Limits<'a>,
}

/// A thread's or a block's index as the source sees it: `5`, or `(5, 1)`.
fn index_in(number: usize, sizes: [u32; 3]) -> String {
    let axes = sizes.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
    let parts = Vec::from_iter((0..axes).map(|axis| coordinate(number, sizes, axis).to_string())).join(", ");
    if axes == 1 { parts } else { format!("({parts})") }
}

impl KernelLaunch {
    pub fn block_count(&self) -> usize {
        Launch::new("", self.blocks, self.threads).grid_blocks()
    }

    pub fn block_threads(&self) -> usize {
        Launch::new("", self.blocks, self.threads).block_threads()
    }

    pub fn block_name(&self, block: usize) -> String {
        format!("block {}", index_in(block, self.blocks))
    }

    pub fn thread_name(&self, thread: Thread) -> String {
        format!("thread {} of {}", index_in(thread.in_block, self.threads), self.block_name(thread.block))
    }

    /// As in `element 17 of argument 2`.
    pub(super) fn element_name(&self, position: usize, offset: usize) -> String {
        let KernelArgument { parameter, element_bytes, is_padded, .. } = self.arguments[position];
        let element = offset / element_bytes;
        format!("element {} of argument {parameter}", if is_padded { element - element / 4 } else { element })
    }

    /// The first byte of the outputs at which two runs differ: its argument's position, and its offset there.
    pub fn first_difference(
        &self,
        [one, other]: [&Memory; 2],
        counts: impl Fn(usize, usize) -> bool,
    ) -> Option<(usize, usize)> {
        let outputs =
            self.arguments.iter().enumerate().filter(|(at, it)| it.usage.is_output() && one[*at] != other[*at]);
        outputs.into_iter().find_map(|(position, argument)| {
            let is_padding = |offset: usize| argument.is_padded && offset / argument.element_bytes % 4 == 3;
            let differing =
                one[position].iter().zip(&other[position]).enumerate().filter(|(_, (one, other))| one != other);
            let offset =
                differing.map(|(offset, _)| offset).find(|&offset| !is_padding(offset) && counts(position, offset))?;
            Some((position, offset))
        })
    }
}

impl<'a> Kernel<'a> {
    pub(super) fn machine_launch(&self) -> Launch<'a> {
        let (launch, Limits { steps, is_cancelled, .. }) = (self.launch, self.limits);
        Launch {
            dynamic_shared_bytes: launch.dynamic_shared_bytes,
            only_blocks: launch.only_blocks.as_deref(),
            rules: self.rules,
            step_limit: steps,
            grid_step_limit: steps,
            is_cancelled,
            ..Launch::new(&launch.kernel, launch.blocks, launch.threads)
        }
    }

    /// An output counts as unset only if every block runs, since any of them might write it.
    pub(super) fn starts_unset(&self, position: usize) -> bool {
        self.launch.arguments[position].usage == Usage::Output && self.launch.only_blocks.is_none()
    }

    /// Also returns the arguments and the module's variables as `run` leaves them.
    pub(super) fn with_grid<T>(
        &self,
        launch: &Launch,
        is_parallel: bool,
        run: impl FnOnce(&Grid) -> Result<T, Stop>,
    ) -> Result<(T, Memory, Simulator), Stop> {
        let given = &self.launch.arguments;
        let mut memory = Vec::from_iter(given.iter().map(|it| it.bytes.clone()));
        for (position, bytes) in memory.iter_mut().enumerate().filter(|(position, _)| self.starts_unset(*position)) {
            for (index, word) in bytes.chunks_mut(4).enumerate() {
                word.copy_from_slice(&launch.rubbish.part(Unset::Buffer(position), index).to_le_bytes()[..word.len()]);
            }
        }
        let mut arguments =
            Vec::from_iter(given.iter().zip(&mut memory).map(|(argument, bytes)| match argument.usage {
                Usage::Value => Argument::Value(bytes),
                Usage::Shared(size) => Argument::Shared(size),
                _ => Argument::Buffer { window: 0..bytes.len(), bytes },
            }));
        let (parameters, mut simulator) = (Vec::from_iter(given.iter().map(|it| it.parameter)), self.simulator.clone());
        let outcome =
            simulator.with_grid(&Launch { parameters: &parameters, ..*launch }, &mut arguments, is_parallel, run)?;
        Ok((outcome, memory, simulator))
    }

    /// Runs on all the host's cores if it can, with a watcher for each.
    pub(super) fn run<W: Watcher>(&self, launch: &Launch, watcher: impl Fn() -> W + Sync) -> Result<Memory, Stop> {
        match self.with_grid(launch, true, |grid| grid.run_in_parallel(&watcher, || true)) {
            Err(Stop { cause: Cause::NeedsOrder, .. }) => self.run_watched(launch, &mut watcher()),
            outcome => outcome.map(|(_, memory, _)| memory),
        }
    }

    pub(super) fn run_watched(&self, launch: &Launch, watcher: &mut impl Watcher) -> Result<Memory, Stop> {
        self.with_grid(launch, false, |grid| grid.run_in_order(watcher)).map(|(_, memory, _)| memory)
    }

    /// Runs the blocks in order, with no checks.
    pub fn watch(&self, watcher: &mut impl Watcher) -> Result<Memory, Stop> {
        self.run_watched(&self.machine_launch(), watcher)
    }
}
