//! Launches a kernel: checks its arguments, gives them their places in memory, and copies its buffers in and out.

use std::ops::Range;
use std::sync::Arc;

use clarith_text::{counted, quoted};

use super::grid::Grid;
use super::memory::GlobalMemory;
use super::{Cause, Rubbish, Stop, Unset, Watcher, parameter_values};
use crate::instruction::{Extent, Space};
use crate::lanes::WARP_SIZE;
use crate::module::{Function, Module, Object, address};
use crate::syntax::BlockLimit;

pub const MAX_BLOCK_THREADS: u64 = 1024;
const SHARED_ALIGNMENT: usize = 128;
/// Blocks that give way are all in memory at once, so only the first so many of a grid do.
const INTERLEAVED_BLOCKS: usize = 256;

/// A module, and the present values of its variables, which last from one launch to the next.
#[derive(Clone)]
pub struct Simulator {
    module: Arc<Module>,
    variables: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: &'a str,
    pub blocks: [u32; 3],
    /// The threads in each block.
    pub threads: [u32; 3],
    pub dynamic_shared_bytes: usize,
    /// For each argument, the index of its parameter. Without any, each is a parameter of its own.
    pub parameters: &'a [u32],
    /// The numbers of the blocks that run, if not all do.
    pub only_blocks: Option<&'a [usize]>,
    /// Blocks, warps and the lanes of an atomic take their turns from the last to the first.
    pub is_reversed: bool,
    /// Warps and blocks give way to each other after every read of memory, but for the last, which runs ahead.
    pub is_interleaved: bool,
    pub rules: Rules,
    pub rubbish: Rubbish,
    /// The most instructions that one warp may run, and that all may together.
    pub step_limit: u64,
    pub grid_step_limit: u64,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
    /// It is told what share of the blocks has run.
    pub on_progress: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Launch<'a> {
    /// By a card's rules, and with no limit.
    pub fn new(kernel: &'a str, blocks: [u32; 3], threads: [u32; 3]) -> Self {
        Self {
            kernel,
            blocks,
            threads,
            dynamic_shared_bytes: 0,
            parameters: &[],
            only_blocks: None,
            is_reversed: false,
            is_interleaved: false,
            rules: Rules::Strict,
            rubbish: Rubbish::NOISE,
            step_limit: u64::MAX,
            grid_step_limit: u64::MAX,
            is_cancelled: &|| false,
            on_progress: &|_| (),
        }
    }

    pub fn block_threads(&self) -> usize {
        volume(self.threads)
    }

    pub fn grid_blocks(&self) -> usize {
        volume(self.blocks)
    }

    /// Whether the warp that starts with this thread gives way after every read.
    pub(super) fn gives_way(&self, first_thread: usize) -> bool {
        if !self.is_interleaved {
            return false;
        }
        let ahead = if self.grid_blocks() > 1 { self.block_threads() } else { WARP_SIZE };
        first_thread + ahead < self.grid_blocks().min(INTERLEAVED_BLOCKS) * self.block_threads()
    }

    /// The error says why the kernel cannot have such blocks.
    fn check_block(&self, kernel: &Function) -> Result<(), String> {
        let threads = self.block_threads() as u64;
        Err(match kernel.block_limit {
            _ if !(1..=MAX_BLOCK_THREADS).contains(&threads) => {
                format!("a block has from 1 to {MAX_BLOCK_THREADS} threads, not {threads}")
            }
            Some(BlockLimit::AtMost(most)) if threads > most => {
                format!("the kernel was compiled for blocks of at most {most} threads, not {threads}")
            }
            Some(BlockLimit::Exactly(sizes @ [x, y, z])) if sizes != self.threads.map(u64::from) => {
                format!("the kernel was compiled for blocks of {x} × {y} × {z} threads")
            }
            _ => return Ok(()),
        })
    }
}

fn volume(sizes: [u32; 3]) -> usize {
    sizes.iter().fold(1, |product: usize, &size| product.saturating_mul(size as usize))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Those of a card.
    Strict,
    /// For looking at the source through an unoptimised build. The carry flag survives a call, and an access need not be
    /// aligned, because an optimiser would inline the call and keep the array in registers. Every value
    /// then passes through memory, which hides whether a read that races is harmless, so only two stores can race.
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

impl Simulator {
    pub fn new(module: Arc<Module>) -> Self {
        Self { variables: module.initial_bytes.clone(), module }
    }

    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    pub fn has_initial_variables(&self) -> bool {
        self.variables == self.module.initial_bytes
    }

    /// The same variables, under another decoding of the same text.
    pub(crate) fn with_module(&self, module: Arc<Module>) -> Self {
        Self { module, variables: self.variables.clone() }
    }

    /// Runs the blocks on all the host's cores, unless they share more than their buffers.
    pub fn launch(&mut self, launch: &Launch, arguments: &mut [Argument]) -> Result<(), Stop> {
        match self.with_grid(launch, arguments, true, |grid| grid.run_in_parallel(|| (), || true)) {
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
        self.with_grid(launch, arguments, false, |grid| grid.run_in_order(watcher))
    }

    /// Nothing changes unless `run` succeeds.
    pub(crate) fn with_grid<T>(
        &mut self,
        launch: &Launch,
        arguments: &mut [Argument],
        is_parallel: bool,
        run: impl FnOnce(&Grid) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let module = &*self.module;
        let kernel = module.kernel(launch.kernel);
        let kernel =
            kernel.ok_or_else(|| Cause::BadLaunch(format!("the program has no kernel {}", quoted(launch.kernel))))?;
        let mut grid = Grid {
            module,
            launch,
            kernel: kernel as u32,
            parameters: Vec::new(),
            global: GlobalMemory::new(module, &self.variables, is_parallel),
            buffers: Vec::new(),
            shared_objects: Vec::new(),
            unset_shared: Vec::new(),
        };
        let function = &module.functions[kernel];
        launch.check_block(function).and_then(|()| grid.bind(function, arguments)).map_err(Cause::BadLaunch)?;
        let outcome = run(&grid)?;
        grid.global.copy_out(0, &mut self.variables);
        for (argument, buffer) in arguments.iter_mut().zip(&grid.buffers) {
            if let (Argument::Buffer { bytes, window }, Some(buffer)) = (argument, buffer) {
                grid.global.copy_out(buffer.start - window.start, bytes);
            }
        }
        Ok(outcome)
    }
}

/// Takes room in a block's shared memory, which is full up to `used`.
fn reserve_shared(used: &mut usize, size: usize, alignment: usize) -> Result<Extent, String> {
    let start = used.next_multiple_of(alignment);
    *used = start.saturating_add(size);
    match *used > address::MAX_SHARED_BYTES {
        true => Err(format!(
            "a block needs more than the simulator's {} KiB of shared memory",
            address::MAX_SHARED_BYTES >> 10
        )),
        false => Ok(Extent { start, size }),
    }
}

impl Grid<'_> {
    /// They are packed in order as ptxas packs them, so a vector's access to an array of scalars is misaligned when it is on
    /// a card. Returns how many bytes they take.
    fn place_shared_variables(&mut self, kernel: &Function) -> Result<usize, String> {
        let (variables, mut used) = (&self.module.shared_variables, 0);
        let mut extents = vec![Extent::default(); variables.len()];
        for index in self.module.shared_variables_under(kernel) {
            extents[index] = reserve_shared(&mut used, variables[index].size.unwrap_or(0), variables[index].alignment)?;
        }
        let dynamic = reserve_shared(&mut used, self.launch.dynamic_shared_bytes, SHARED_ALIGNMENT)?;
        for (variable, extent) in variables.iter().zip(extents) {
            let (name, extent) = match variable.size {
                Some(_) => (variable.name.clone(), extent),
                None => (format!("the dynamic shared memory {}", variable.name), dynamic),
            };
            self.shared_objects.push(Object { name, space: Space::Shared, extent, starts_set: false });
        }
        Ok(used)
    }

    /// Gives every buffer its place, and sets the parameters.
    fn bind(&mut self, kernel: &Function, arguments: &[Argument]) -> Result<(), String> {
        let (mut shared_bytes, mut values) = (self.place_shared_variables(kernel)?, Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            let index = self.launch.parameters.get(position).copied().unwrap_or(position as u32);
            let object = |space, extent| Object { name: format!("argument {index}"), space, extent, starts_set: true };
            let (value, buffer) = match argument {
                Argument::Value(bytes) => (bytes.to_vec(), None),
                Argument::Buffer { bytes, window } => {
                    let start = self.global.append(bytes) + window.start;
                    let extent = Extent { start, size: window.len().min(bytes.len().saturating_sub(window.start)) };
                    (self.global.add_object(object(Space::Global, extent)).to_le_bytes().into(), Some(extent))
                }
                &Argument::Shared(size) => {
                    self.shared_objects
                        .push(object(Space::Shared, reserve_shared(&mut shared_bytes, size, SHARED_ALIGNMENT)?));
                    (address::in_shared(self.shared_objects.len() - 1).to_le_bytes().into(), None)
                }
            };
            values.push((index, value));
            self.buffers.push(buffer);
        }
        let rubbish = |word| self.launch.rubbish.part(Unset::Shared, word) as u32;
        self.unset_shared = (0..shared_bytes.div_ceil(4)).map(rubbish).collect();

        let values = parameter_values(&values);
        if values.len() != kernel.parameters.len() {
            return Err(format!(
                "the kernel takes {}, not {}",
                counted(kernel.parameters.len(), "argument"),
                values.len()
            ));
        }
        for (position, ((index, value), parameter)) in (0..).zip(values.into_iter().zip(&kernel.parameters)) {
            if index != position {
                return Err(format!("argument {position} is not set"));
            }
            if value.len() != parameter.size {
                return Err(format!(
                    "argument {index} of the kernel has {}, not {}",
                    counted(parameter.size, "byte"),
                    value.len()
                ));
            }
            self.parameters.push(value);
        }
        Ok(())
    }
}
