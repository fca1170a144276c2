//! Lets short-lived values share registers.
//!
//! A compiler gives each value a new register, and a register is 256 bytes for a warp. Most values are set and used
//! within one basic block. Reusing their registers keeps a long function in the processor's nearest cache.

use crate::instruction::{Instruction, Op, Slot};

#[derive(Clone, Copy)]
enum Liveness {
    Unused,
    /// It is set before it is read, and is last named at this position in the same block.
    InBlock {
        block: usize,
        last: usize,
    },
    /// Its value may come from another block, or from nowhere.
    Long,
}

/// The registers that an instruction names, with its sources first, and whether it surely sets each one.
fn registers_of(instruction: &mut Instruction) -> impl Iterator<Item = (&mut u32, bool)> {
    let is_sure = instruction.guard.is_none();
    let read = instruction.guard.iter_mut().map(|guard| &mut guard.predicate).chain(&mut instruction.sources);
    let slots = read.map(|slot| (slot, false)).chain(instruction.results.iter_mut().map(move |slot| (slot, is_sure)));
    slots.filter_map(|(slot, is_set)| if let Slot::Register(index) = slot { Some((index, is_set)) } else { None })
}

/// Renumbers the registers. Returns how many there are now, and those that may be read before they are set, with
/// their widths.
pub(super) fn allocate(instructions: &mut [Instruction], widths: &[u32]) -> (u32, Vec<(u32, u32)>) {
    let (mut lives, mut block) = (vec![Liveness::Unused; widths.len()], 0);
    for (position, instruction) in instructions.iter_mut().enumerate() {
        block += usize::from(instruction.starts_block);
        for (&mut register, is_set) in registers_of(instruction) {
            let life = &mut lives[register as usize];
            *life = match *life {
                Liveness::Unused if is_set => Liveness::InBlock { block, last: position },
                Liveness::InBlock { block: own, .. } if own == block => Liveness::InBlock { block, last: position },
                _ => Liveness::Long,
            };
        }
    }

    let (mut numbers, mut free, mut count, mut maybe_unset) = (vec![None; widths.len()], Vec::new(), 0, Vec::new());
    for (position, instruction) in instructions.iter_mut().enumerate() {
        // An atomic whose result is never read is a reduction, and its result cannot depend on the order of threads.
        if let (Op::Atomic(..), &[Slot::Register(result)]) = (&instruction.op, &*instruction.results)
            && matches!(lives[result as usize], Liveness::InBlock { last, .. } if last == position)
        {
            instruction.results = [].into();
        }
        let mut ended = Vec::new();
        for (register, _) in registers_of(instruction) {
            let (old, life) = (*register as usize, lives[*register as usize]);
            *register = *numbers[old].get_or_insert_with(|| {
                let reused = if matches!(life, Liveness::Long) { None } else { free.pop() };
                maybe_unset.extend(matches!(life, Liveness::Long).then_some((count, widths[old])));
                count += u32::from(reused.is_none());
                reused.unwrap_or(count - 1)
            });
            if matches!(life, Liveness::InBlock { last, .. } if last == position) && !ended.contains(register) {
                ended.push(*register);
            }
        }
        free.append(&mut ended);
    }
    (count, maybe_unset)
}
