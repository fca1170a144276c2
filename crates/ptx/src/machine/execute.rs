//! The simulator's inner loop, which runs one path of a warp until it may have met another, or must wait.

use super::transfers::Addresses;
use super::warp::{Path, Running};
use super::{Cause, Step, Watcher};
use crate::instruction::{Access, Op, Special};
use crate::lanes::{Aligned, Lanes, Mask, WARP_SIZE, fill, for_each_vector_width, lanes_of};
use crate::module::{Site, address};
use crate::semantics::{self, Results};

/// A cancellation is noticed within this many steps.
const STEPS_BETWEEN_POLLS: u64 = 1 << 16;

/// The coordinates of the item with this `number`, in a box of these sizes.
fn coordinate(number: usize, sizes: [u32; 3], axis: usize) -> u64 {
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
                sources,
                fifth_source: read(4),
            };
            watcher.see(&step);

            if active != 0 && !semantics::compute(&instruction.op, sources, results) {
                let addresses = |access: Access| Addresses { access, bases: first, frame: path.frame.local, active };
                match instruction.op {
                    Op::Load { access, register_bits } => {
                        self.memory.load(
                            addresses(access),
                            register_bits,
                            &mut results[..instruction.results.len()],
                        )?;
                    }
                    Op::Store(access) => {
                        let values = [second, third, sources[3], step.fifth_source];
                        self.memory.store(addresses(access), &values[..instruction.sources.len() - 1])?;
                    }
                    Op::Atomic(op, access) => {
                        self.memory.atomic(op, addresses(access), [second, third], &mut results[0])?
                    }
                    Op::LocalAddress { object, offset } => {
                        let number = address::FIRST_LOCAL + u64::from(path.frame.first_object + object);
                        results[0].fill(address::of(number, offset.wrapping_add(path.frame.local as i64)));
                    }
                    Op::Special(special) => self.read_special(special, &mut results[0]),
                    Op::ActiveMask => results[0].fill(active.into()),
                    Op::Nothing => {}
                    Op::Branch(target) if active == path.lanes && self.warp.paths.is_empty() => {
                        path.site = target;
                        continue;
                    }
                    _ => {
                        self.change_course(path, active)?;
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
            if !self.warp.paths.is_empty() && module.instruction(path.site).starts_block {
                return Ok(());
            }
        }
    }

    /// Runs an instruction that may send some lanes elsewhere, or make them wait.
    #[inline(never)]
    fn change_course(&mut self, path: &mut Path, active: Mask) -> Result<(), Cause> {
        let instruction = self.module.instruction(path.site);
        if let Op::Collective(_) = instruction.op
            && self.lanes_needed(path, active) & !active == 0
        {
            self.exchange(path, active, &self.sources_of(path), active)?;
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
            Op::Call(call) => self.call(path, call, target)?,
            Op::Return if !path.calls.is_empty() => self.return_from_call(path),
            Op::Return | Op::Exit => self.warp.living &= !std::mem::take(&mut path.lanes),
            Op::Trap => return Err(Cause::Trap),
            Op::Unsupported(what) => return Err(Cause::Unsupported(what.to_string())),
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
        }
    }
}
