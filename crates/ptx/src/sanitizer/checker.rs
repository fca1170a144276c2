//! The watcher that makes every check during one run of a kernel.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::barriers::LastWrites;
use super::clocks::{BlockClocks, Distance, History};
use super::idioms::{is_flag_access, is_peek, is_volatile_data_load};
use super::races::{EqualWrites, Race, RaceFinder};
use super::racy_reads::RacyReads;
use super::shadow::{Cell, GlobalShadow, PAGE_BYTES, Page, Record};
use super::signals::{Channel, Signals};
use super::{Kernel, KernelLaunch, Mistake, MistakeKind};
use crate::instruction::{Collective, Op, Order, Scope, Slot, Space, Strength};
use crate::lanes::{Lanes, Mask, WARP_SIZE, lanes_of, lanes_where, ones};
use crate::machine::{Arrival, Effect, Event, Grid, Origin, Rules, Spots, Step, Stop, Thread, Watcher};
use crate::module::{Module, Site};
use crate::semantics::collective::shuffle_source;

/// Mistakes at other lines that are kept. Later ones mostly follow from the first.
const MAX_MISTAKES: usize = 4;

#[derive(Default)]
pub struct Findings {
    pub mistakes: Vec<Mistake>,
    /// By its position, the first write to each input. It is a mistake if the input ends up changed.
    pub written_inputs: BTreeMap<usize, Mistake>,
    /// Races that are mistakes only if the value that was read is used.
    pub racy_reads: RacyReads,
    /// Without optimisation, the first race that is not between two writes. It is a mistake if order changes an output.
    pub doubtful_race: Option<Mistake>,
    pub has_read_unset: bool,
}

impl Findings {
    pub fn is_clean(&self) -> bool {
        self.mistakes.is_empty()
            && self.written_inputs.is_empty()
            && self.racy_reads.mistakes.is_empty()
            && self.doubtful_race.is_none()
    }

    pub fn add(&mut self, mistake: Mistake) {
        let places = |it: &Mistake| BTreeSet::from_iter(it.culprits.iter().map(|(place, _)| place.clone()));
        let is_new = self.mistakes.iter().all(|known| known.kind != mistake.kind || places(known) != places(&mistake));
        if is_new && self.mistakes.len() < MAX_MISTAKES {
            self.mistakes.push(mistake);
        }
    }
}

/// What the checkers on all cores share.
pub struct Shared<'a> {
    launch: &'a KernelLaunch,
    grid: &'a Grid<'a>,
    pub global: GlobalShadow,
    findings: &'a Mutex<Findings>,
    has_fences: bool,
    /// The kernel may order plain accesses by flags of its own.
    hands_data_on: bool,
    peeks: HashSet<Site>,
    flags: HashSet<Site>,
    /// The volatile loads of data, as against those of flags.
    data_loads: HashSet<Site>,
}

fn stored_bytes(module: &Module, write: Record) -> usize {
    let instruction = module.instruction(write.site());
    match instruction.op {
        Op::Store(access) => access.ty.register_bits() as usize / 8 * (instruction.sources.len() - 1),
        Op::Atomic(_, access) => access.ty.register_bits() as usize / 8,
        _ => 16,
    }
}

fn is_non_coherent(module: &Module, read: Record) -> bool {
    matches!(module.instruction(read.site()).op, Op::Load { access, .. } if access.order.is_non_coherent)
}

impl<'a> Shared<'a> {
    pub fn new(kernel: &Kernel<'a>, grid: &'a Grid<'a>, findings: &'a Mutex<Findings>) -> Result<Self, Stop> {
        let (module, sites) = (grid.module, || grid.module.sites_under(grid.launch.kernel));
        let has_fences = sites().any(|site| matches!(module.instruction(site).op, Op::Fence(_)));
        let releases = |site| matches!(module.instruction(site).op, Op::Store(access) | Op::Atomic(_, access) if access.order.releases);
        let data_loads = HashSet::from_iter(sites().filter(|&site| is_volatile_data_load(module, site)));
        let shared = Self {
            launch: kernel.launch,
            grid,
            findings,
            global: GlobalShadow::new(kernel, grid)?,
            has_fences,
            hands_data_on: (has_fences || sites().any(releases) || !data_loads.is_empty())
                && module.strong_accesses(grid.launch.kernel).next().is_some(),
            data_loads,
            flags: sites().filter(|&site| is_flag_access(module, site)).collect(),
            peeks: sites().filter(|&site| is_peek(module, site)).collect(),
        };
        // Local memory and the registers of other functions have no shadow, so anything there may be unset.
        let function = &module.functions[grid.kernel as usize];
        shared.findings().has_read_unset =
            function.objects.iter().any(|it| !it.starts_set) || sites().count() > function.sites.len();
        Ok(shared)
    }

    pub fn findings(&self) -> MutexGuard<'a, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, mistake: Mistake) {
        self.findings().add(mistake);
    }

    fn address_name(&self, space: Space, position: usize) -> String {
        let region = self.global.region_at(position);
        match region.argument {
            Some(argument) if space == Space::Global => {
                self.launch.element_name(argument, position - region.extent.start)
            }
            _ => {
                let objects =
                    if space == Space::Shared { &self.grid.shared_objects } else { &self.grid.module.variables };
                let object = objects.iter().find(|it| (it.extent.start..it.extent.end()).contains(&position));
                object.map_or_else(String::new, |it| format!("byte {} of {}", position - it.extent.start, it.name))
            }
        }
    }

    fn race(&self, space: Space, calls: &[Site], Race { earlier, later, distance, position }: Race) -> Mistake {
        let (module, threads) = (self.grid.module, self.launch.block_threads());
        let [first, second] = [(earlier, &[][..]), (later, calls)]
            .map(|(it, calls)| (module.place(it.site(), calls), it.thread(threads)));
        let verb = |access: Record| match module.instruction(access.site()).op {
            Op::Load { .. } | Op::Collective(Collective::LoadMatrices { .. }) => "reads",
            Op::AsyncCopy { .. } if space == Space::Global => "reads",
            Op::AsyncCopy { .. } => "copies to",
            Op::Atomic(..) => "atomically changes",
            _ => "writes",
        };
        let (barrier, is_opencl) = ("No barrier comes between them", self.launch.is_opencl);
        let why = match distance {
            _ if is_non_coherent(module, later) => {
                "It reads through the read-only cache, as `__ldg` does, and may not see that write"
            }
            _ if earlier.has(Record::IN_FLIGHT) => "That copy was not waited for, or began too early",
            _ if !earlier.has(Record::WRITES)
                && earlier.is_strong(Scope::Block)
                && self.data_loads.contains(&earlier.site()) =>
            {
                "No flag or barrier tells it that this read is over, and `volatile` orders nothing"
            }
            Distance::OtherBlock if earlier.is_strong(Scope::Grid) && later.is_strong(Scope::Grid) => {
                "It has waited for a flag, but no fence comes between that write and the flag's, and `volatile` is none"
            }
            Distance::OtherBlock => "Nothing orders the two blocks",
            Distance::SameWarp | Distance::SameBlock
                if earlier.is_strong(Scope::Block) && later.is_strong(Scope::Block) =>
            {
                "No barrier or fence comes between them, and `volatile` does not make an update atomic"
            }
            Distance::PastBarrier if space == Space::Shared => "The barrier between them lacks `CLK_LOCAL_MEM_FENCE`",
            Distance::PastBarrier => "The barrier between them lacks `CLK_GLOBAL_MEM_FENCE`",
            Distance::SameWarp if !is_opencl => {
                "No barrier comes between them, and the lanes of a warp need not run in step"
            }
            _ => barrier,
        };
        let deed = format!(
            "{} {}, which {} {} at {}. {why}",
            verb(later),
            self.address_name(space, position),
            self.launch.thread_name(first.1),
            verb(earlier),
            first.0
        );
        self.launch.mistake(MistakeKind::Race, vec![second, first], &deed)
    }
}

/// One instruction's asynchronous copies.
struct Copies {
    lanes: Mask,
    positions: [usize; WARP_SIZE],
    bytes: usize,
    /// For each lane, how many groups its thread had committed before.
    groups: [usize; WARP_SIZE],
    /// In OpenCL C, the event that stands for them. A group's work-items all have the same one.
    event: Option<u64>,
}

#[derive(Default)]
struct WarpState {
    /// For each of the kernel's own registers and then the carry flag, the lanes in which it has been set.
    set: Vec<Mask>,
    copies: VecDeque<Copies>,
    commits: [usize; WARP_SIZE],
}

#[derive(Default)]
struct BlockState {
    /// `None` once it has ended.
    number: Option<usize>,
    clocks: BlockClocks,
    shared: Vec<Page>,
    equal_writes: EqualWrites,
    last_writes: LastWrites,
    warps: Vec<WarpState>,
}

pub struct Checker<'a> {
    shared: &'a Shared<'a>,
    history: History,
    block: BlockState,
    /// The blocks that wait for others.
    resident: HashMap<usize, BlockState>,
    has_read_unset: bool,
    /// The pairs of sites whose race has been put into words.
    raced: HashSet<[Site; 2]>,
}

impl<'a> Checker<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Self {
        let has_read_unset = shared.findings().has_read_unset;
        Self {
            shared,
            history: History::new(Signals::new(shared.hands_data_on)),
            block: BlockState::default(),
            resident: HashMap::new(),
            has_read_unset,
            raced: HashSet::new(),
        }
    }

    fn thread(&self, warp: usize, lane: usize) -> Thread {
        Thread { block: self.block.number.unwrap_or_default(), in_block: warp * WARP_SIZE + lane }
    }

    fn enter(&mut self, number: usize) {
        if let Some(waiting) = self.block.number {
            self.resident.insert(waiting, std::mem::take(&mut self.block));
        }
        if let Some(block) = self.resident.remove(&number) {
            self.block = block;
            return;
        }
        let (block, grid) = (&mut self.block, self.shared.grid);
        let (threads, registers) = (grid.launch.block_threads(), grid.module.functions[grid.kernel as usize].registers);
        block.number = Some(number);
        block.clocks.start(&mut self.history, number, threads);
        block.shared.resize_with((4 * grid.unset_shared.len()).div_ceil(PAGE_BYTES), Page::default);
        block.shared.iter_mut().for_each(Page::clear);
        block.equal_writes.clear();
        block.last_writes.start(threads.div_ceil(WARP_SIZE));
        block.warps.resize_with(threads.div_ceil(WARP_SIZE), WarpState::default);
        for warp in &mut block.warps {
            warp.set.clear();
            warp.set.resize(registers as usize + 1, 0);
            warp.copies.clear();
        }
    }

    #[inline(always)]
    fn follow_registers(&mut self, warp: usize, step: &Step) {
        let (set, instruction) = (&mut self.block.warps[warp].set, step.instruction);
        let carry = set.len() - 1;
        let index = |slot: &Slot| match *slot {
            Slot::Register(index) => Some(index as usize),
            Slot::Carry => Some(carry),
            _ => None,
        };
        let guard = instruction.guard.and_then(|it| index(&it.predicate)).map_or(0, |it| step.present & !set[it]);
        let unset =
            instruction.sources.iter().filter_map(index).fold(guard, |unset, it| unset | step.active & !set[it]);
        instruction.results.iter().filter_map(index).for_each(|it| set[it] |= step.active);
        self.has_read_unset = unset != 0;
    }

    /// Finishes those of the `lanes`' copies that are awaited, going by their event and by how many commits came after them.
    fn wait_for_copies(&mut self, warp: usize, lanes: Mask, is_awaited: impl Fn(Option<u64>, usize) -> bool) {
        let BlockState { warps, shared, .. } = &mut self.block;
        let WarpState { copies, commits, .. } = &mut warps[warp];
        copies.retain_mut(|copies| {
            for lane in lanes_of(copies.lanes & lanes) {
                if is_awaited(copies.event, commits[lane] - copies.groups[lane]) {
                    let position = copies.positions[lane];
                    for (_, cell) in shared[position / PAGE_BYTES].cells(position, copies.bytes) {
                        cell.write = cell.write.without(Record::IN_FLIGHT);
                        cell.write.time = self.history.now;
                    }
                    copies.lanes &= !(1 << lane);
                }
            }
            copies.lanes != 0
        });
    }

    fn report(&mut self, space: Space, origin: Origin, race: Race) {
        let (shared, Race { earlier, later, position, .. }) = (self.shared, race);
        // The shadow keeps only the latest reads, which in an interleaved run are seldom those that order a write. So there a
        // race counts only between warps that have not heard from each other at all.
        if shared.grid.launch.is_interleaved && self.block.clocks.may_have_heard(&self.history, earlier, later.thread) {
            return;
        }
        let is_store = |it: Record| matches!(shared.grid.module.instruction(it.site()).op, Op::Store(_));
        let changes = |it: Record| is_store(it) && it.has(Record::WRITES);
        if shared.grid.launch.rules == Rules::AsIfOptimised && !(changes(earlier) && changes(later)) {
            shared.findings().doubtful_race.get_or_insert_with(|| shared.race(space, origin.calls, race));
            return;
        }
        let is_load = |it: Record| matches!(shared.grid.module.instruction(it.site()).op, Op::Load { .. });
        match [(earlier, later), (later, earlier)]
            .into_iter()
            .find(|(read, write)| is_load(*read) && !write.has(Record::IN_FLIGHT))
        {
            Some((read, write)) => {
                let block = self.block.number.filter(|_| space == Space::Shared);
                let writer = Some(write.thread).filter(|_| !is_non_coherent(shared.grid.module, later));
                // The cell may be as wide as the write, and so stand for several results of the load.
                let (reads, bytes) = (&mut shared.findings().racy_reads, stored_bytes(shared.grid.module, write));
                let (start, end) = (position, (position / bytes + 1) * bytes);
                for position in start..end {
                    reads.add((read.site(), block, position), writer, || shared.race(space, origin.calls, race));
                }
            }
            None if self.raced.insert([earlier.site(), later.site()]) => {
                shared.add(shared.race(space, origin.calls, race))
            }
            None => {}
        }
    }

    fn access(&mut self, origin: Origin, space: Space, lanes: Mask, spots: &Spots, bytes: usize, effect: Effect) {
        let (shared, warp) = (self.shared, origin.warp);
        let order = match shared.grid.module.instruction(origin.site).op {
            Op::Load { access, .. } | Op::Store(access) | Op::Atomic(_, access) => access.order,
            _ => Order::default(),
        };
        // Without a fence, `volatile` on shared memory is a flag, or else the old way to count on a warp's lanes running in step.
        let is_strong = order.strength == Strength::Strong
            || (order.strength == Strength::Volatile
                && (space == Space::Global || shared.has_fences || shared.flags.contains(&origin.site)));
        let scope = if space == Space::Shared { Scope::Block } else { order.scope };
        let observes = !shared.grid.module.instruction(origin.site).results.is_empty();
        let is_peek = effect == Effect::Read && !shared.peeks.is_empty() && shared.peeks.contains(&origin.site);
        let (flags, unchanged) = match effect {
            Effect::Read => (0, 0),
            Effect::Write { unchanged } => (Record::WRITES, unchanged),
            Effect::Atomic => (Record::WRITES | Record::ATOMIC, 0),
            Effect::AsyncWrite => (Record::WRITES | Record::IN_FLIGHT, 0),
        };
        let BlockState { clocks, equal_writes, shared: pages, .. } = &mut self.block;
        // A read that does not come before this write in time has then seen it.
        if is_strong && effect != Effect::Read {
            self.history.tick();
        }
        let record = Record::new(self.history.now, origin.site, flags, (is_strong || is_peek).then_some(order.scope));
        let first_thread = clocks.first_thread + (warp * WARP_SIZE) as u32;
        let mut finder = RaceFinder {
            clocks,
            history: &self.history,
            equal_writes,
            space,
            races: Vec::new(),
            has_read_unwritten: false,
            has_read_strong_write: false,
            observes,
            is_non_coherent: order.is_non_coherent,
            data_loads: &shared.data_loads,
            takes_data: is_strong && shared.data_loads.contains(&origin.site),
        };
        let check = |finder: &mut RaceFinder, page: &mut Page, lane: usize| {
            let mut access = record;
            access.thread = first_thread + lane as u32;
            page.cells(spots.positions[lane], bytes).for_each(|(position, cell): (_, &mut Cell)| match effect {
                Effect::Read => finder.read(cell, access, position),
                _ => finder.write(cell, access, position, unchanged >> lane & 1 == 1),
            });
        };

        let mut written_input = None;
        if space == Space::Shared {
            lanes_of(lanes).for_each(|lane| check(&mut finder, &mut pages[spots.positions[lane] / PAGE_BYTES], lane));
            self.has_read_unset |= finder.has_read_unwritten;
        } else {
            let mut left = lanes;
            while let Some(first) = lanes_of(left).next() {
                // The lanes that share a page take its lock once.
                let position = spots.positions[first];
                let region = shared.global.region_at(position);
                let alike = match region.page(position) {
                    Some(mut page) => {
                        let alike =
                            left & lanes_where(|lane| spots.positions[lane] / PAGE_BYTES == position / PAGE_BYTES);
                        lanes_of(alike).for_each(|lane| check(&mut finder, &mut page, lane));
                        alike
                    }
                    None => {
                        left & lanes_where(|lane| {
                            spots.positions[lane].wrapping_sub(region.extent.start) < region.extent.size
                        })
                    }
                };
                self.has_read_unset |= std::mem::take(&mut finder.has_read_unwritten) && region.starts_unset;
                if effect != Effect::Read && region.is_read_only() {
                    written_input = written_input.or(region.argument.zip(lanes_of(alike & !unchanged).next()));
                }
                left &= !alike & !(1 << first);
            }
        }

        let RaceFinder { races, has_read_strong_write, .. } = finder;
        races.into_iter().for_each(|race| self.report(space, origin, race));
        if let Some((argument, lane)) = written_input {
            shared.findings().written_inputs.entry(argument).or_insert_with(|| {
                let culprit = (shared.grid.module.place(origin.site, origin.calls), self.thread(warp, lane));
                let deed =
                    format!("writes {}, which is only an input", shared.address_name(space, spots.positions[lane]));
                shared.launch.mistake(MistakeKind::WrittenInput, vec![culprit], &deed)
            });
        }
        let clocks = &mut self.block.clocks;
        if is_strong && effect != Effect::Read {
            if order.releases {
                clocks.fence(&mut self.history, warp, lanes, order.scope);
            }
            clocks.release(&mut self.history, warp, lanes, scope);
        }
        if is_strong && has_read_strong_write && observes {
            clocks.acquire(&mut self.history, warp, scope, !shared.data_loads.contains(&origin.site));
        }
        if is_strong && self.history.signals.is_complete() {
            let block = self.block.number.unwrap_or_default();
            let channels = lanes_of(lanes).flat_map(|lane| Channel::words(space, block, spots.positions[lane], bytes));
            for channel in channels {
                self.note_signal(warp, channel, effect != Effect::Read, observes);
            }
        }
    }

    fn note_signal(&mut self, warp: usize, channel: Channel, writes: bool, reads: bool) {
        let (History { now, signals, .. }, warp) =
            (&mut self.history, self.block.clocks.first_thread + (warp * WARP_SIZE) as u32);
        if writes {
            signals.write(warp, channel, *now);
        }
        if reads {
            signals.read(warp, channel, *now);
        }
    }

    /// Every collective orders its lanes' accesses. PTX promises that only of `bar.warp.sync`, but cards do it for all.
    fn collective(&mut self, origin: Origin, active: Mask, present: Mask, sources: &[Lanes]) {
        let (shared, masks) = (self.shared, &sources[sources.len() - 1]);
        let whole = ones((shared.launch.block_threads() - origin.warp * WARP_SIZE).min(WARP_SIZE) as u32) as Mask;
        let mut left = active;
        while let Some(first) = lanes_of(left).next() {
            let members = masks[first] as Mask & present;
            self.block.clocks.lanes_meet(&mut self.history, origin.warp, members, members == whole);
            left &= !members & !(1 << first);
        }

        let op = &shared.grid.module.instruction(origin.site).op;
        // A card stops at an empty mask. Under another mask, a shuffle gives a lane that is left out an unset value.
        let left_out = match op {
            Op::Collective(Collective::Shuffle(_)) => lanes_of(active).find(|&lane| masks[lane] as Mask == 0),
            _ => lanes_of(active).find(|&lane| masks[lane] >> lane & 1 == 0),
        };
        let at_odds = |lane: usize| {
            let named = lanes_of(masks[lane] as Mask & active);
            let mut differing = named.filter(|&other| masks[other] != masks[lane] && masks[other] >> other & 1 == 1);
            let other = differing.next().filter(|_| masks[lane] >> lane & 1 == 1)?;
            Some((lane, format!("and lane {other} with {:#x}", masks[other] as Mask)))
        };
        let have_one_mask = lanes_of(active).all(|lane| masks[lane] == masks[active.trailing_zeros() as usize]);
        let stray = match left_out {
            Some(lane) => Some((lane, "which leaves it out".into())),
            None if have_one_mask => None,
            None => lanes_of(active).find_map(at_odds),
        };
        if let Some((lane, flaw)) = stray.filter(|_| self.raced.insert([origin.site; 2])) {
            let culprit = (shared.grid.module.place(origin.site, origin.calls), self.thread(origin.warp, lane));
            let deed = format!("waits for its warp with the mask {:#x}, {flaw}", masks[lane] as Mask);
            shared.add(shared.launch.mistake(MistakeKind::BrokenBarrier, vec![culprit], &deed));
        }
        let absent_for = |lane: usize| masks[lane] as Mask & whole & !present;
        if let Some(lane) = lanes_of(active).find(|&lane| absent_for(lane) != 0)
            && let Some((other, place)) = self.block.last_writes.passer_by(shared.grid.module, origin, absent_for(lane))
            && self.raced.insert([origin.site; 2])
        {
            let mask = masks[lane] as Mask;
            let deed = format!(
                "waits for its warp with the mask {mask:#x}, but lane {other} passes it by, and goes on to {place}"
            );
            let own = (shared.grid.module.place(origin.site, origin.calls), self.thread(origin.warp, lane));
            let culprits = vec![own, (place, self.thread(origin.warp, other))];
            shared.add(shared.launch.mistake(MistakeKind::MissedBarrier, culprits, &deed));
        }
        if let Op::Collective(Collective::Shuffle(mode)) = *op
            && !self.has_read_unset
        {
            self.has_read_unset = lanes_of(active).any(|lane| shuffle_source(mode, sources, present, lane).is_none());
        }
    }
}

impl Watcher for Checker<'_> {
    const COMPARES_WRITES: bool = true;

    #[inline(always)]
    fn see(&mut self, step: &Step) {
        let warp = (step.first_thread as u32).wrapping_sub(self.block.clocks.first_thread) as usize / WARP_SIZE;
        if !self.has_read_unset {
            self.follow_registers(warp, step);
        }
        let event = || step.sources[0][step.active.trailing_zeros() as usize];
        match step.instruction.op {
            _ if step.active == 0 => {}
            Op::Collective(_) => self.block.last_writes.come_to_collective(warp),
            Op::Fence(scope) => self.block.clocks.fence(&mut self.history, warp, step.active, scope),
            Op::Barrier(barrier) if !barrier.waits => self.block.clocks.arrive(&mut self.history, warp),
            Op::CommitCopies => lanes_of(step.active).for_each(|lane| self.block.warps[warp].commits[lane] += 1),
            Op::WaitForCopies(left) => {
                self.wait_for_copies(warp, step.active, |_, commits| left.is_none_or(|left| commits > left))
            }
            Op::CommitEvent => {
                self.block.warps[warp].copies.iter_mut().for_each(|it| _ = it.event.get_or_insert_with(event))
            }
            Op::WaitForEvent => self.wait_for_copies(warp, step.active, |own, _| own == Some(event())),
            _ => {}
        }
    }

    #[inline(never)]
    fn notice(&mut self, event: Event) {
        let (shared, module) = (self.shared, self.shared.grid.module);
        match event {
            Event::BlockEntered(number) => self.enter(number),
            Event::BlockEnded => {
                self.block.number = None;
                shared.findings().has_read_unset |= self.has_read_unset;
            }
            Event::Access { origin, lanes, spots, bytes, effect } => {
                for (space, lanes) in [(Space::Shared, spots.shared), (Space::Global, spots.global)] {
                    if lanes != 0 {
                        self.access(origin, space, lanes, spots, bytes, effect);
                    }
                }
                if effect != Effect::Read && spots.shared | spots.global != 0 {
                    self.block.last_writes.note(origin, spots.shared | spots.global);
                }
                if effect == Effect::AsyncWrite {
                    let warp = &mut self.block.warps[origin.warp];
                    warp.copies.push_back(Copies {
                        lanes,
                        positions: spots.positions,
                        bytes,
                        groups: warp.commits,
                        event: None,
                    });
                }
            }
            Event::Collective { origin, active, present, sources, .. } => {
                self.collective(origin, active, present, sources)
            }
            Event::Barrier { number, arrivals, is_of_block } => {
                if shared.launch.is_opencl {
                    self.block.clocks.note_missing_fences([number & 1 != 0, number & 2 != 0]);
                }
                let waits = |it: &Arrival| matches!(module.instruction(it.origin.site).op, Op::Barrier(it) if it.waits);
                self.block.clocks.barrier_opens(&mut self.history, arrivals, is_of_block, waits);
                let block = self.block.number.unwrap_or_default();
                if self.history.signals.is_complete() {
                    let channel = Channel::Barrier { block, number };
                    arrivals.iter().for_each(|it| self.note_signal(it.origin.warp, channel, true, waits(it)));
                }
                if is_of_block
                    && let Some(mistake) =
                        self.block.last_writes.check(module, shared.grid.launch.rules, shared.launch, block, arrivals)
                {
                    shared.add(mistake);
                }
            }
            Event::Passed { .. } => {}
        }
    }
}
