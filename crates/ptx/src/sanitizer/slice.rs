//! Says which inputs an element of an output was computed from. That is its dynamic slice (Korel and Laski, 1988).
//!
//! The block that wrote it runs again and is logged. The log is then read backwards, with the set of registers and bytes
//! that the element depends on. Only values are followed, and not addresses or branches.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Kernel, Usage};
use crate::instruction::{Collective, Extent, IntegerOp, MatrixProduct, Op, Slot, Space};
use crate::lanes::{Mask, WARP_SIZE, lanes_of, mask_of};
use crate::machine::{Effect, Event, Launch, Spots, Step, Watcher};
use crate::module::{Module, Site};
use crate::semantics::collective::shuffle_source;

/// A block that takes more steps is not sliced.
const MAX_ENTRIES: usize = 1 << 21;

/// An argument, by its position, and the elements of it that were used. One that is passed by value has none.
#[derive(Debug, PartialEq)]
pub struct Input {
    pub position: usize,
    pub elements: Vec<usize>,
}

enum Detail {
    Nothing,
    /// The lanes in which a selection takes its first source.
    Selected(Mask),
    Read(Box<Spots>, usize),
    Written(Box<Spots>, usize),
    Shuffled(Box<[Option<u8>; WARP_SIZE]>),
    Passed {
        from: Extent,
        to: usize,
    },
}

struct TraceEvent {
    warp: usize,
    site: Site,
    lanes: Mask,
    /// Where the function's registers start.
    registers: usize,
    detail: Detail,
}

struct Log<'a> {
    module: &'a Module,
    block_threads: usize,
    entries: Vec<TraceEvent>,
    /// For each warp, those of its latest step.
    registers: [usize; WARP_SIZE],
}

impl Log<'_> {
    fn add(&mut self, warp: usize, site: Site, lanes: Mask, detail: Detail) {
        if self.entries.len() < MAX_ENTRIES && lanes != 0 {
            self.entries.push(TraceEvent { warp, site, lanes, registers: self.registers[warp], detail });
        }
    }
}

impl Watcher for Log<'_> {
    fn see(&mut self, step: &Step) {
        let warp = step.first_thread % self.block_threads / WARP_SIZE;
        self.registers[warp] = step.registers;
        match step.instruction.op {
            Op::Load { .. } | Op::Atomic(..) | Op::Collective(_) => {}
            Op::Integer(IntegerOp::Select, _) => {
                self.add(warp, step.site, step.active, Detail::Selected(mask_of(step.sources[2])))
            }
            _ if step.instruction.results.is_empty() => {}
            _ => self.add(warp, step.site, step.active, Detail::Nothing),
        }
    }

    fn notice(&mut self, event: Event) {
        match event {
            Event::Access { origin, lanes, spots, bytes, effect } => {
                let detail = if effect == Effect::Read { Detail::Read } else { Detail::Written };
                self.add(origin.warp, origin.site, lanes, detail(spots.clone().into(), bytes));
            }
            Event::Collective { origin, active, present, sources, .. } => match self.module.instruction(origin.site).op
            {
                Op::Collective(Collective::LoadMatrices { .. } | Collective::StoreMatrices { .. }) => {}
                Op::Collective(Collective::Shuffle(mode)) => {
                    let from =
                        std::array::from_fn(|lane| shuffle_source(mode, sources, present, lane).map(|it| it as u8));
                    self.add(origin.warp, origin.site, active, Detail::Shuffled(from.into()));
                }
                _ => self.add(origin.warp, origin.site, active, Detail::Nothing),
            },
            Event::Passed { warp, lanes, from, to } => self.add(warp, 0, lanes, Detail::Passed { from, to }),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Byte {
    Global(usize),
    Shared(usize),
    Local { thread: usize, position: usize },
}

/// What the element depends on, at one point in the log.
#[derive(Default)]
struct Needed {
    /// By warp and slot, with a register's number counted through all the warp's frames.
    registers: HashMap<(usize, Slot), Mask>,
    bytes: HashSet<Byte>,
    /// The lanes and offsets that are needed of the asynchronous copy whose write was seen last.
    copied: Vec<(usize, usize)>,
}

impl TraceEvent {
    fn key(&self, slot: Slot) -> (usize, Slot) {
        (self.warp, if let Slot::Register(index) = slot { Slot::Register(self.registers as u32 + index) } else { slot })
    }

    fn byte(&self, spots: &Spots, lane: usize, offset: usize) -> Byte {
        match (spots.space(lane), spots.positions[lane] + offset) {
            (Space::Global, position) => Byte::Global(position),
            (Space::Shared, position) => Byte::Shared(position),
            (_, position) => Byte::Local { thread: self.warp * WARP_SIZE + lane, position },
        }
    }

    /// The two halves of a lane's word of a matrix.
    fn matrix_bytes(&self, spots: &Spots, matrix: usize, lane: usize, transposes: bool) -> [Byte; 4] {
        std::array::from_fn(|byte| {
            let (row, column) = (lane / 4, 2 * (lane % 4) + byte / 2);
            let (row, column) = if transposes { (column, row) } else { (row, column) };
            self.byte(spots, 8 * matrix + row, 2 * column + byte % 2)
        })
    }
}

impl Needed {
    fn need(&mut self, entry: &TraceEvent, slot: Slot, lanes: Mask) {
        if lanes != 0 && matches!(slot, Slot::Register(_) | Slot::Carry) {
            *self.registers.entry(entry.key(slot)).or_default() |= lanes;
        }
    }

    /// Says whether any of the bytes were needed, which before their write they no longer are.
    fn take_bytes(&mut self, bytes: impl IntoIterator<Item = Byte>) -> bool {
        bytes.into_iter().filter(|byte| self.bytes.remove(byte)).count() > 0
    }

    fn step_back(&mut self, module: &Module, entry: &TraceEvent) {
        if let Detail::Passed { from, to } = entry.detail {
            for (lane, offset) in
                lanes_of(entry.lanes).flat_map(|lane| (0..from.size).map(move |offset| (lane, offset)))
            {
                let byte =
                    |start: usize| Byte::Local { thread: entry.warp * WARP_SIZE + lane, position: start + offset };
                if self.bytes.remove(&byte(to)) {
                    self.bytes.insert(byte(from.start));
                }
            }
            return;
        }
        let instruction = module.instruction(entry.site);
        let (op, sources) = (&instruction.op, &instruction.sources);
        // The rows of matrices are addressed by some lanes, and go to all.
        let lanes = if matches!(op, Op::Collective(Collective::LoadMatrices { .. })) { Mask::MAX } else { entry.lanes };
        let mut take = |&slot: &Slot| {
            self.registers
                .get_mut(&entry.key(slot))
                .map_or(0, |needed| std::mem::replace(needed, *needed & !lanes) & lanes)
        };
        let results = Vec::from_iter(instruction.results.iter().map(&mut take));
        let any = results.iter().fold(0, |any, lanes| any | lanes);
        let each_result =
            || results.iter().enumerate().flat_map(|(at, &lanes)| lanes_of(lanes).map(move |lane| (at, lane)));
        match (op, &entry.detail) {
            (Op::AsyncCopy { .. }, Detail::Written(spots, bytes)) => {
                let all = lanes_of(lanes).flat_map(|lane| (0..*bytes).map(move |offset| (lane, offset)));
                self.copied =
                    all.filter(|&(lane, offset)| self.bytes.remove(&entry.byte(spots, lane, offset))).collect();
            }
            (Op::AsyncCopy { .. }, Detail::Read(spots, _)) => {
                let copied = self.copied.drain(..).filter(|(lane, _)| lanes >> lane & 1 == 1);
                self.bytes.extend(copied.map(|(lane, offset)| entry.byte(spots, lane, offset)));
            }
            (&Op::Collective(Collective::LoadMatrices { transposes, .. }), Detail::Read(spots, _)) => {
                self.bytes.extend(
                    each_result().flat_map(|(matrix, lane)| entry.matrix_bytes(spots, matrix, lane, transposes)),
                );
            }
            (&Op::Collective(Collective::StoreMatrices { transposes, .. }), Detail::Written(spots, _)) => {
                for (matrix, lane) in
                    (0..sources.len() - 2).flat_map(|matrix| (0..WARP_SIZE).map(move |lane| (matrix, lane)))
                {
                    if self.take_bytes(entry.matrix_bytes(spots, matrix, lane, transposes)) {
                        self.need(entry, sources[1 + matrix], 1 << lane);
                    }
                }
            }
            (_, Detail::Read(spots, bytes)) => {
                let size = bytes / results.len();
                self.bytes
                    .extend(each_result().flat_map(|(at, lane)| {
                        (at * size..(at + 1) * size).map(move |it| entry.byte(spots, lane, it))
                    }));
            }
            (Op::Atomic(..), Detail::Written(spots, bytes)) => {
                for lane in lanes_of(lanes) {
                    if self.bytes.contains(&entry.byte(spots, lane, 0)) {
                        sources[1..].iter().for_each(|&source| self.need(entry, source, 1 << lane));
                    }
                    self.bytes.extend(
                        (0..*bytes).filter(|_| any >> lane & 1 == 1).map(|offset| entry.byte(spots, lane, offset)),
                    );
                }
            }
            (_, Detail::Written(spots, bytes)) => {
                let size = bytes / (sources.len() - 1);
                // Of several lanes that write one byte, the last one's value stays.
                for lane in (0..WARP_SIZE).rev().filter(|lane| lanes >> lane & 1 == 1) {
                    for (at, &source) in sources[1..].iter().enumerate() {
                        if self.take_bytes((at * size..(at + 1) * size).map(|offset| entry.byte(spots, lane, offset))) {
                            self.need(entry, source, 1 << lane);
                        }
                    }
                }
            }
            (_, &Detail::Selected(first)) => {
                self.need(entry, sources[0], any & first);
                self.need(entry, sources[1], any & !first);
            }
            (_, Detail::Shuffled(from)) => {
                lanes_of(results[0])
                    .filter_map(|lane| from[lane])
                    .for_each(|lane| self.need(entry, sources[0], 1 << lane));
            }
            (&Op::Collective(Collective::MultiplyMatrices(product)), _) => {
                for (result, lane) in each_result() {
                    self.need(entry, sources[product.first_addend() + result], 1 << lane);
                    let sums_in_word = 4 / results.len();
                    for (sum, word) in (0..sums_in_word).flat_map(|sum| (0..product.words).map(move |word| (sum, word)))
                    {
                        let (row, column) = MatrixProduct::row_and_column(lane, result * sums_in_word + sum);
                        for (source, lane) in [MatrixProduct::word_of_a(row, word), product.word_of_b(column, word)] {
                            self.need(entry, sources[source], 1 << lane);
                        }
                    }
                }
            }
            (Op::Collective(_), _) if any != 0 => self.need(entry, sources[0], lanes),
            _ => sources.iter().for_each(|&source| self.need(entry, source, any)),
        }
    }
}

impl Kernel<'_> {
    /// What the `block` computed an element of the argument at `position` from. `None` if it cannot be run alone.
    pub fn inputs_of(&self, position: usize, offset: usize, block: usize) -> Option<Vec<Input>> {
        let (module, arguments) = (&**self.simulator.module(), &self.launch.arguments);
        let launch = Launch { only_blocks: Some(&[block]), step_limit: MAX_ENTRIES as u64, ..self.machine_launch() };
        let mut log = Log { module, block_threads: launch.block_threads(), entries: Vec::new(), registers: [0; _] };
        let ran = self.with_grid(&launch, false, |grid| {
            grid.run_in_order(&mut log).map(|()| (grid.buffers.clone(), grid.kernel))
        });
        let (buffers, kernel) = ran.ok().filter(|_| log.entries.len() < MAX_ENTRIES)?.0;

        let (start, mut needed) = (buffers[position]?.start + offset, Needed::default());
        needed.bytes.extend((start..start + arguments[position].element_bytes).map(Byte::Global));
        log.entries.iter().rev().for_each(|entry| needed.step_back(module, entry));

        let holds = |extent: &Extent, byte: usize| (extent.start..extent.end()).contains(&byte);
        let mut inputs = BTreeMap::<usize, BTreeSet<usize>>::new();
        for byte in needed.bytes {
            match byte {
                Byte::Global(byte) => {
                    let found = buffers
                        .iter()
                        .enumerate()
                        .find_map(|(at, it)| Some((at, byte - it.filter(|it| holds(it, byte))?.start)));
                    found.into_iter().for_each(|(at, offset)| {
                        _ = inputs.entry(at).or_default().insert(offset / arguments[at].element_bytes)
                    });
                }
                Byte::Local { position, .. } => {
                    let index = module.functions[kernel as usize].parameters.iter().position(|it| holds(it, position));
                    let found = arguments
                        .iter()
                        .position(|it| Some(it.parameter as usize) == index && it.usage == Usage::Value);
                    found.into_iter().for_each(|at| _ = inputs.entry(at).or_default());
                }
                Byte::Shared(_) => {}
            }
        }
        Some(
            inputs
                .into_iter()
                .map(|(position, elements)| Input { position, elements: elements.into_iter().collect() })
                .collect(),
        )
    }
}
