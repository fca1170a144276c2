//! The simulator's inner loop, which runs one path of a warp until it may have met another, or must wait.

use super::transfers::Addresses;
use super::warp::{Path, Running};
use super::{Cause, Effect, Event, Origin, Step, Watcher};
use crate::instruction::{Access, Op, Space, Special, Strength};
use crate::lanes::{Aligned, Lanes, Mask, WARP_SIZE, fill, for_each_vector_width, lanes_of};
use crate::module::{Site, address};
use crate::semantics::{self, Results};

/// A cancellation is noticed within this many steps.
const STEPS_BETWEEN_POLLS: u64 = 1 << 16;

/// A path lets the others run when its strong reads have repeated themselves this often.
const REPEATS_BEFORE_PAUSE: u32 = 8;

/// The coordinates of the item with this `number`, in a box of these sizes.
pub(crate) fn coordinate(number: usize, sizes: [u32; 3], axis: usize) -> u64 {
    let below: u64 = sizes[..axis].iter().map(|&size| u64::from(size)).product();
    number as u64 / below % u64::from(sizes[axis])
}

for_each_vector_width! {
    pub(super) fn run_path<W: Watcher>(running: &mut Running, path: &mut Path, watcher: &mut W) -> Result<(), Cause> {
        running.run_instructions(path, watcher)
    }
}

impl Running<'_> {
    #[inline(always)]
    fn run_instructions<W: Watcher>(&mut self, path: &mut Path, watcher: &mut W) -> Result<(), Cause> {
        let (module, launch) = (self.module, self.memory.grid.launch);
        let first_thread = self.warp.block * launch.threads.iter().product::<u32>() as usize + self.warp.first_thread;
        let results = &mut Aligned::<Results>::default().0;
        let gives_way = self.memory.grid.launch.gives_way(self.warp.first_thread);
        loop {
            let instruction = module.instruction(path.site);
            self.warp.steps += 1;
            if self.warp.steps > launch.step_limit {
                return Err(Cause::StepLimit(launch.step_limit));
            }
            if self.warp.steps.is_multiple_of(STEPS_BETWEEN_POLLS) && (launch.is_cancelled)() {
                return Err(Cause::Cancelled);
            }
            let active = self.active_lanes(path, instruction);
            let read = |index: usize| self.warp.registers.read(module, &path.frame, instruction.sources.get(index));
            let sources @ [first, second, third, _] = [read(0), read(1), read(2), read(3)];
            let (site, calls, present) = (path.site, &path.calls[..], path.lanes);
            let step = Step {
                site,
                instruction,
                calls,
                present,
                active,
                first_thread,
                frame: path.frame.local,
                registers: path.frame.registers,
                sources,
                fifth_source: read(4),
            };
            watcher.see(&step);
            let mut is_strong_read = false;

            if active != 0 && !semantics::compute(&instruction.op, sources, results) {
                let addresses = |access: Access| Addresses { access, bases: first, frame: path.frame.local, active };
                let origin = Origin { warp: self.warp.first_thread / WARP_SIZE, site, calls };
                let accessed = |spots, bytes, effect| Event::Access { origin, lanes: active, spots, bytes, effect };
                match instruction.op {
                    Op::Load { access, register_bits } => {
                        let count = instruction.results.len();
                        self.memory.load(addresses(access), register_bits, &mut results[..count])?;
                        watcher.notice(accessed(
                            &self.memory.spots,
                            count * addresses(access).element_bytes(),
                            Effect::Read,
                        ));
                        is_strong_read = access.order.strength != Strength::Weak;
                    }
                    Op::Store(access) => {
                        let (values, count) =
                            ([second, third, sources[3], step.fifth_source], instruction.sources.len() - 1);
                        let unchanged = self.memory.store(addresses(access), &values[..count], W::COMPARES_WRITES)?;
                        watcher.notice(accessed(
                            &self.memory.spots,
                            count * addresses(access).element_bytes(),
                            Effect::Write { unchanged },
                        ));
                    }
                    Op::Atomic(op, access) => {
                        self.memory.atomic(
                            op,
                            addresses(access),
                            [second, third],
                            watcher.rounding(),
                            &mut results[0],
                        )?;
                        watcher.notice(accessed(&self.memory.spots, addresses(access).element_bytes(), Effect::Atomic));
                        is_strong_read = !instruction.results.is_empty();
                    }
                    Op::AsyncCopy { bytes } => {
                        self.memory.copy_async([first, second, third], bytes, active, origin, watcher)?
                    }
                    Op::LocalAddress { object, offset } => {
                        let number = address::FIRST_LOCAL + u64::from(path.frame.first_object + object);
                        results[0].fill(address::of(number, offset.wrapping_add(path.frame.local as i64)));
                    }
                    Op::Special(special) => self.read_special(special, &mut results[0]),
                    Op::ActiveMask => results[0].fill(active.into()),
                    Op::Nothing
                    | Op::Fence(_)
                    | Op::CommitCopies
                    | Op::WaitForCopies(_)
                    | Op::CommitEvent
                    | Op::WaitForEvent => {}
                    Op::Branch(target) if active == path.lanes && self.warp.paths.is_empty() => {
                        path.site = target;
                        continue;
                    }
                    _ => {
                        self.change_course(path, active, watcher)?;
                        if path.lanes == 0 || path.is_waiting || !self.warp.paths.is_empty() {
                            return Ok(());
                        }
                        continue;
                    }
                }
            }
            if active != 0 {
                watcher.amend(&step, results);
                self.warp.registers.write(&path.frame, &instruction.results, results, active);
            }
            path.site += 1;
            if (is_strong_read && self.keeps_polling(site, active, &results[0]))
                || (gives_way && reads_memory(&instruction.op))
            {
                (path.is_waiting, path.is_polling) = (true, true);
                return Ok(());
            }
            if !self.warp.paths.is_empty() && module.instruction(path.site).starts_block {
                return Ok(());
            }
        }
    }

    /// Notes a strong read. A loop that waits for another thread reads the same value from the same place again and again.
    #[inline(never)]
    fn keeps_polling(&mut self, site: Site, active: Mask, values: &Lanes) -> bool {
        let words = lanes_of(active).flat_map(|lane| [self.memory.spots.positions[lane] as u64, values[lane]]);
        let digest = words.fold(u64::from(site) + 1, |digest, word| {
            (digest.rotate_left(27) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        let warp = &mut *self.warp;
        if warp.polls.contains(&digest) {
            warp.repeated_polls = (warp.repeated_polls + 1) % REPEATS_BEFORE_PAUSE;
            return warp.repeated_polls == 0;
        }
        warp.polls.rotate_right(1);
        warp.polls[0] = digest;
        false
    }

    /// Runs an instruction that may send some lanes elsewhere, or make them wait.
    #[inline(never)]
    fn change_course(&mut self, path: &mut Path, active: Mask, watcher: &mut impl Watcher) -> Result<(), Cause> {
        let instruction = self.module.instruction(path.site);
        if let Op::Collective(_) = instruction.op
            && self.lanes_needed(path, active) & !active == 0
        {
            self.exchange(path, active, &self.sources_of(path), active, watcher)?;
            path.site += 1;
            return Ok(());
        }
        self.split_off(path, path.lanes & !active, path.site + 1);

        // The lanes that have another target than the first one's come back for a turn of their own.
        let targets = *self.warp.registers.read(self.module, &path.frame, instruction.sources.first());
        let target = targets[active.trailing_zeros() as usize];
        if matches!(instruction.op, Op::Call(_) | Op::BranchTable(_)) {
            let others = lanes_of(active).filter(|&lane| targets[lane] != target).map(|lane| 1 << lane).sum();
            self.split_off(path, others, path.site);
        }
        match &instruction.op {
            Op::Branch(target) => path.site = *target,
            Op::BranchTable(table) => path.site = *table.get(target as usize).ok_or(Cause::WildJump)?,
            Op::Call(call) => self.call(path, call, target, watcher)?,
            Op::Return if !path.calls.is_empty() => self.return_from_call(path, watcher),
            Op::Return | Op::Exit => self.warp.living &= !std::mem::take(&mut path.lanes),
            Op::Trap => return Err(Cause::Trap),
            Op::Unsupported(what) => return Err(Cause::Unsupported(what.to_string())),
            Op::Barrier(barrier) if !barrier.waits => {
                let waiter = self.warp.waiter(self.module, path);
                self.warp.arrived.extend(waiter);
                path.site += 1;
            }
            _ => path.is_waiting = true,
        }
        Ok(())
    }

    /// Gives some of a path's lanes a path of their own.
    fn split_off(&mut self, path: &mut Path, lanes: Mask, site: Site) {
        if lanes != 0 {
            self.warp.paths.push(Path { lanes, site, ..path.clone() });
            path.lanes &= !lanes;
        }
    }

    fn read_special(&self, special: Special, result: &mut Lanes) {
        let (launch, warp) = (self.memory.grid.launch, &*self.warp);
        match special {
            Special::ThreadIndex(0) if launch.threads[1..] == [1, 1] => {
                fill(result, |lane| (warp.first_thread + lane) as u64)
            }
            Special::ThreadIndex(axis) => {
                fill(result, |lane| coordinate(warp.first_thread + lane, launch.threads, axis))
            }
            Special::BlockSize(axis) => result.fill(launch.threads[axis].into()),
            Special::BlockIndex(axis) => result.fill(coordinate(warp.block, launch.blocks, axis)),
            Special::GridSize(axis) => result.fill(launch.blocks[axis].into()),
            Special::Lane => fill(result, |lane| lane as u64),
            Special::Warp => result.fill((warp.first_thread / WARP_SIZE) as u64),
            Special::LaneMask(relation) => fill(result, |lane| {
                (0..WARP_SIZE).filter(|other| relation.holds(Some(other.cmp(&lane)))).map(|other| 1 << other).sum()
            }),
            Special::Clock => result.fill(warp.steps),
            Special::DynamicSharedBytes => result.fill(launch.dynamic_shared_bytes as u64),
        }
    }
}

/// Whether it reads memory that other threads may change.
fn reads_memory(op: &Op) -> bool {
    matches!(op, Op::Load { access, .. } | Op::Atomic(_, access) if matches!(access.space, Space::Global | Space::Shared | Space::Generic))
}
