//! Launches a kernel: checks its arguments, copies its buffers in and out, and runs the blocks of its grid.

use std::ops::Range;
use std::sync::Arc;

use clarith_text::{counted, quoted};
use rayon::prelude::*;

use super::block::Block;
use super::memory::GlobalMemory;
use super::{Cause, Rubbish, Stop, Watcher};
use crate::instruction::{Extent, Space};
use crate::module::{Function, Module, Object, address};

pub const MAX_BLOCK_THREADS: u64 = 1024;

/// A module, and the present values of its variables, which last from one launch to the next.
pub struct Simulator {
    module: Arc<Module>,
    variables: Vec<u8>,
}

pub struct Launch<'a> {
    pub kernel: &'a str,
    pub blocks: [u32; 3],
    /// The threads in each block.
    pub threads: [u32; 3],
    pub rules: Rules,
    pub rubbish: Rubbish,
    /// The most instructions that one warp may run.
    pub step_limit: u64,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Those of a card.
    Strict,
    /// For looking at the source through an unoptimised build. The carry flag survives a call, and an access need not be
    /// aligned, because an optimiser would inline the call and keep the array in registers.
    AsIfOptimised,
}

pub enum Argument<'a> {
    Value(&'a [u8]),
    /// The kernel is given a pointer to the `window`, and may reach only that.
    Buffer {
        bytes: &'a mut [u8],
        window: Range<usize>,
    },
    /// OpenCL C's pointer to this many bytes of `local` memory.
    Shared(usize),
}

/// What all the blocks of a launch share.
pub(super) struct Grid<'a> {
    pub module: &'a Module,
    pub launch: &'a Launch<'a>,
    pub kernel: u32,
    /// The value of each of the kernel's parameters.
    pub parameters: Vec<Vec<u8>>,
    pub global: GlobalMemory,
    pub shared_objects: Vec<Object>,
}

fn bad_launch(message: String) -> Stop {
    Stop { cause: Cause::BadLaunch(message), place: None }
}

impl Simulator {
    pub fn new(module: Arc<Module>) -> Self {
        Self { variables: module.initial_bytes.clone(), module }
    }

    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    /// Runs the blocks on all the host's cores, unless they share more than their buffers.
    pub fn launch(&mut self, launch: &Launch, arguments: &mut [Argument]) -> Result<(), Stop> {
        let in_parallel = self.with_grid(launch, arguments, true, |grid| {
            let outcomes =
                grid.block_numbers().into_par_iter().map_init(Block::default, |block, at| block.run(grid, at, &mut ()));
            outcomes.find_first(Result::is_err).unwrap_or(Ok(()))
        });
        match in_parallel {
            Err(Stop { cause: Cause::NeedsOrder, .. }) => self.launch_watched(launch, arguments, &mut ()),
            outcome => outcome,
        }
    }

    /// Runs the blocks in order.
    pub fn launch_watched(
        &mut self,
        launch: &Launch,
        arguments: &mut [Argument],
        watcher: &mut impl Watcher,
    ) -> Result<(), Stop> {
        let mut block = Block::default();
        self.with_grid(launch, arguments, false, |grid| {
            grid.block_numbers().try_for_each(|at| block.run(grid, at, watcher))
        })
    }

    /// Nothing changes unless `run` succeeds.
    fn with_grid(
        &mut self,
        launch: &Launch,
        arguments: &mut [Argument],
        is_parallel: bool,
        run: impl FnOnce(&Grid) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let module = &*self.module;
        let kernel = module.kernel(launch.kernel);
        let kernel =
            kernel.ok_or_else(|| bad_launch(format!("the program has no kernel {}", quoted(launch.kernel))))?;
        let threads = launch.threads.iter().fold(1, |product: u64, &size| product.saturating_mul(size.into()));
        if !(1..=MAX_BLOCK_THREADS).contains(&threads) {
            return Err(bad_launch(format!("a block has from 1 to {MAX_BLOCK_THREADS} threads, not {threads}")));
        }
        let global = GlobalMemory::new(module, &self.variables, is_parallel);
        let shared_objects = module.shared_variables.clone();
        let mut grid = Grid { module, launch, kernel: kernel as u32, parameters: Vec::new(), global, shared_objects };
        let starts = grid.bind(&module.functions[kernel], arguments)?;

        run(&grid)?;
        grid.global.copy_out(0, &mut self.variables);
        let buffers = arguments
            .iter_mut()
            .filter_map(|it| if let Argument::Buffer { bytes, .. } = it { Some(bytes) } else { None });
        buffers.zip(starts).for_each(|(bytes, start)| grid.global.copy_out(start, bytes));
        Ok(())
    }
}

impl Grid<'_> {
    fn block_numbers(&self) -> Range<usize> {
        0..self.launch.blocks.iter().fold(1, |product: usize, &size| product.saturating_mul(size as usize))
    }

    /// Sets the parameters. Returns where each buffer starts in global memory.
    fn bind(&mut self, kernel: &Function, arguments: &[Argument]) -> Result<Vec<usize>, Stop> {
        if arguments.len() != kernel.parameters.len() {
            let wanted = counted(kernel.parameters.len(), "argument");
            return Err(bad_launch(format!("the kernel takes {wanted}, not {}", arguments.len())));
        }
        let mut starts = Vec::new();
        for (index, (argument, parameter)) in arguments.iter().zip(&kernel.parameters).enumerate() {
            let object = |space, extent| Object { name: format!("argument {index}"), space, extent, starts_set: true };
            let value = match argument {
                Argument::Value(bytes) => bytes.to_vec(),
                Argument::Buffer { bytes, window } => {
                    let start = self.global.append(bytes);
                    starts.push(start);
                    let extent = Extent {
                        start: start + window.start,
                        size: window.len().min(bytes.len().saturating_sub(window.start)),
                    };
                    self.global.add_object(object(Space::Global, extent)).to_le_bytes().into()
                }
                &Argument::Shared(size) => {
                    let start = self.shared_bytes().next_multiple_of(128);
                    if size > address::MAX_SHARED_BYTES - start.min(address::MAX_SHARED_BYTES) {
                        return Err(bad_launch(format!("argument {index} needs more shared memory than there is")));
                    }
                    self.shared_objects.push(object(Space::Shared, Extent { start, size }));
                    address::in_shared(self.shared_objects.len() - 1, start as i64).to_le_bytes().into()
                }
            };
            if value.len() != parameter.size {
                let wanted = counted(parameter.size, "byte");
                return Err(bad_launch(format!("argument {index} of the kernel has {wanted}, not {}", value.len())));
            }
            self.parameters.push(value);
        }
        Ok(starts)
    }

    pub fn shared_bytes(&self) -> usize {
        self.shared_objects.last().map_or(0, |object| object.extent.end())
    }
}
