//! Shadow memory: for each element that is accessed, its last write and two other accesses that a later one may race with.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Kernel, KernelArgument, Memory, Usage};
use crate::instruction::{Extent, Scope, Space};
use crate::machine::{Cause, Grid, Stop, Thread};
use crate::module::Site;

/// Every buffer starts at a multiple of this, so no page holds parts of two.
pub const PAGE_BYTES: usize = 256;
/// The most elements in all the buffers that a kernel may write. Their shadow takes 2.25 GiB.
const MAX_ELEMENTS: usize = 1 << 26;

/// One access by one thread.
#[derive(Clone, Copy, Default)]
pub struct Record {
    /// By its number in the whole grid.
    pub thread: u32,
    /// Time starts at 1, so 0 stands for no access.
    pub time: u32,
    /// The site, under these flags.
    bits: u32,
}

impl Record {
    pub const WRITES: u32 = 1 << 31;
    pub const ATOMIC: u32 = 1 << 30;
    /// An asynchronous copy that its thread has not yet waited for.
    pub const IN_FLIGHT: u32 = 1 << 29;
    const STRONG_IN_BLOCK: u32 = 1 << 28;
    const STRONG_IN_GRID: u32 = 1 << 27;
    /// A write of the value that another thread has just written. It is kept as a read is.
    const REWRITES: u32 = 1 << 26;
    /// A write whose value a later write has replaced. It is kept for those that write the new value again.
    const OVERWRITTEN: u32 = 1 << 25;

    /// `strong` is the scope of a strong access.
    pub fn new(time: u32, site: Site, flags: u32, strong: Option<Scope>) -> Self {
        let strength = match strong {
            Some(Scope::Grid) => Self::STRONG_IN_BLOCK | Self::STRONG_IN_GRID,
            Some(Scope::Block) => Self::STRONG_IN_BLOCK,
            None => 0,
        };
        Self { thread: 0, time, bits: site | flags | strength }
    }

    pub fn exists(self) -> bool {
        self.time != 0
    }

    pub fn has(self, flag: u32) -> bool {
        self.bits & flag != 0
    }

    pub fn without(self, flag: u32) -> Self {
        Self { bits: self.bits & !flag, ..self }
    }

    pub fn as_weak(self) -> Self {
        self.without(Self::STRONG_IN_BLOCK | Self::STRONG_IN_GRID)
    }

    pub fn as_rewrite(self) -> Self {
        Self { bits: self.bits & !Self::WRITES | Self::REWRITES, ..self }
    }

    pub fn as_overwritten(self) -> Self {
        Self { bits: self.bits & !Self::WRITES | Self::OVERWRITTEN, ..self }
    }

    /// The write as it was, if it is kept as overwritten.
    pub fn overwritten(self) -> Option<Self> {
        self.has(Self::OVERWRITTEN).then_some(Self { bits: self.bits & !Self::OVERWRITTEN | Self::WRITES, ..self })
    }

    pub fn is_rewrite(self) -> bool {
        self.has(Self::REWRITES)
    }

    pub fn is_atomic(self) -> bool {
        self.has(Self::ATOMIC)
    }

    pub fn is_strong(self, scope: Scope) -> bool {
        self.has(if scope == Scope::Block { Self::STRONG_IN_BLOCK } else { Self::STRONG_IN_GRID })
    }

    pub fn site(self) -> Site {
        self.bits % Self::OVERWRITTEN
    }

    pub fn thread(self, block_threads: usize) -> Thread {
        Thread { block: self.thread as usize / block_threads, in_block: self.thread as usize % block_threads }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub write: Record,
    pub read: Record,
    /// Of the earlier accesses that nothing has ordered yet, the one whose thread is farthest from the latest.
    pub other: Record,
}

/// Its cells are as wide as the narrowest access to it.
#[derive(Default)]
pub struct Page {
    cells: Vec<Cell>,
    /// A cell stands for 2 to this power of bytes.
    shift: u32,
}

impl Page {
    pub fn clear(&mut self) {
        self.cells.clear();
    }

    /// The cells of some bytes, each with its position in memory.
    #[inline(always)]
    pub fn cells(&mut self, position: usize, bytes: usize) -> impl Iterator<Item = (usize, &mut Cell)> {
        let needed = (position | bytes | 16).trailing_zeros();
        if self.cells.is_empty() || needed < self.shift {
            self.narrow(needed);
        }
        let (start, shift) = (position % PAGE_BYTES, self.shift);
        let cells = &mut self.cells[start >> shift..PAGE_BYTES.min(start + bytes) >> shift];
        cells.iter_mut().enumerate().map(move |(index, cell)| (position + (index << shift), cell))
    }

    #[inline(never)]
    fn narrow(&mut self, shift: u32) {
        match self.cells.is_empty() {
            true => self.cells.resize(PAGE_BYTES >> shift, Cell::default()),
            false => self.cells = (0..PAGE_BYTES >> shift).map(|at| self.cells[at << shift >> self.shift]).collect(),
        }
        self.shift = shift;
    }

    fn last_write(&self, position: usize) -> Option<Record> {
        self.cells.get((position % PAGE_BYTES) >> self.shift).map(|cell| cell.write).filter(|it| it.exists())
    }
}

/// A buffer, or all the module's variables.
pub struct Region {
    pub extent: Extent,
    /// The buffer's position among the arguments.
    pub argument: Option<usize>,
    pub starts_unset: bool,
    /// A buffer that must not be written has none, since reads alone cannot race.
    pages: Vec<Mutex<Page>>,
}

impl Region {
    #[inline(always)]
    pub fn page(&self, position: usize) -> Option<MutexGuard<'_, Page>> {
        Some(
            self.pages.get((position - self.extent.start) / PAGE_BYTES)?.lock().unwrap_or_else(PoisonError::into_inner),
        )
    }

    pub fn is_read_only(&self) -> bool {
        self.pages.is_empty()
    }
}

pub struct GlobalShadow {
    /// In the order of their places.
    regions: Vec<Region>,
}

impl GlobalShadow {
    pub fn new(kernel: &Kernel, grid: &Grid) -> Result<Self, Stop> {
        let arguments = &kernel.launch.arguments;
        let written = arguments.iter().filter(|it| it.usage.is_output() || it.usage == Usage::Scratch);
        if written.map(|it| it.bytes.len() / it.element_bytes).sum::<usize>() > MAX_ELEMENTS
            && kernel.launch.only_blocks.is_none()
        {
            return Err(Cause::TooManyElements(MAX_ELEMENTS).into());
        }
        let region = |extent: Extent, argument: Option<usize>, is_written: bool| Region {
            extent,
            argument,
            starts_unset: argument.is_some_and(|position| kernel.starts_unset(position)),
            pages: (0..if is_written { extent.size.div_ceil(PAGE_BYTES) } else { 0 })
                .map(|_| Mutex::default())
                .collect(),
        };
        let has_variables = grid.module.variables.iter().any(|it| it.space == Space::Global);
        let variables = region(Extent { start: 0, size: grid.module.initial_bytes.len() }, None, has_variables);
        let buffers = grid.buffers.iter().enumerate().filter_map(|(position, extent)| {
            Some(region((*extent)?, Some(position), arguments[position].usage != Usage::Input))
        });
        Ok(Self { regions: [variables].into_iter().chain(buffers).collect() })
    }

    #[inline(always)]
    pub fn region_at(&self, position: usize) -> &Region {
        &self.regions[self.regions.partition_point(|it| it.extent.start <= position) - 1]
    }

    pub fn last_write(&self, argument: usize, offset: usize) -> Option<Record> {
        let region = self.regions.iter().find(|it| it.argument == Some(argument))?;
        region.page(region.extent.start + offset)?.last_write(offset)
    }

    /// Takes the simulator's rubbish out of the bytes of outputs that no thread wrote.
    pub fn restore_unwritten(&self, memory: &mut Memory, arguments: &[KernelArgument]) {
        for (region, position) in
            self.regions.iter().filter(|it| it.starts_unset).filter_map(|it| Some((it, it.argument?)))
        {
            let both = memory[position].chunks_mut(PAGE_BYTES).zip(arguments[position].bytes.chunks(PAGE_BYTES));
            for (page, (now, given)) in region.pages.iter().zip(both) {
                let page = page.lock().unwrap_or_else(PoisonError::into_inner);
                if page.cells.is_empty() || page.cells.iter().any(|cell| !cell.write.exists()) {
                    (0..now.len()).filter(|&at| page.last_write(at).is_none()).for_each(|at| now[at] = given[at]);
                }
            }
        }
    }
}
