//! Finds the selects and conditions that may discard an instruction's result.
//!
//! A compiler turns `if (a == 1 && b == 2) r = 7` into two comparisons and two selects, which all run whatever the operands
//! are. That `b` was once 2 then shows nothing, unless `a` was 1 in the same run. So an outcome counts only in the lanes
//! where every *gate* on the result's way lets it pass.

use std::collections::{HashMap, HashSet};

use crate::instruction::{Instruction, IntegerOp, Logic, Op, Slot, Type};
use crate::lanes::{Mask, mask_of};
use crate::module::{Function, Module, Site};
use crate::semantics::Sources;

/// Gates past this many are taken to be open.
const MAX_GATES: usize = 16;

/// A gate, and which of its first two sources the result becomes.
pub(super) type Passage = (Site, usize);

pub(super) fn is_gate(instruction: &Instruction) -> bool {
    let joins_conditions =
        matches!(instruction.op, Op::Integer(IntegerOp::Logic(Logic::And | Logic::Or), Type::PREDICATE));
    joins_conditions || matches!(instruction.op, Op::Integer(IntegerOp::Select, _))
}

/// The lanes in which each of a gate's first two sources decides its result.
pub(super) fn open_lanes(gate: &Instruction, [a, b, c, _]: Sources) -> [Mask; 2] {
    match gate.op {
        Op::Integer(IntegerOp::Logic(Logic::And), _) => [mask_of(b), mask_of(a)],
        Op::Integer(IntegerOp::Logic(_), _) => [!mask_of(b), !mask_of(a)],
        _ => [mask_of(c), !mask_of(c)],
    }
}

/// For each instruction of a function, the gates that its result passes, in order. A result is followed only within its
/// basic block, and only while it has a single use.
pub(super) fn passages(module: &Module, function: &Function) -> Vec<Vec<Passage>> {
    let outlives_block = HashSet::<Slot>::from_iter(function.maybe_unset.iter().map(|it| Slot::Register(it.0)));
    let (first, mut all) = (function.sites.start, vec![Vec::new(); function.sites.len()]);
    // For each register, its uses from here to where it is next set. A use that leads to no gate is `None`.
    let mut uses = HashMap::<Slot, Vec<Option<Passage>>>::new();
    for site in function.sites.clone().rev() {
        let instruction = module.instruction(site);
        let is_pure = instruction.guard.is_none()
            && matches!(instruction.op, Op::Integer(..) | Op::Float(..) | Op::Compare(_) | Op::Convert { .. });
        let results = Vec::from_iter(instruction.results.iter().filter(|&&it| it != Slot::Sink));
        let own_uses = Vec::from_iter(results.iter().flat_map(|slot| uses.remove(slot).unwrap_or_default()));
        if let ([slot @ Slot::Register(_)], &[Some((user, source))]) = (&results[..], &own_uses[..])
            && is_pure
            && !outlives_block.contains(slot)
        {
            let gate = (is_gate(module.instruction(user)) && source < 2).then_some((user, source));
            let later = all[(user - first) as usize].iter().copied();
            all[(site - first) as usize] = gate.into_iter().chain(later).take(MAX_GATES).collect();
        }
        if matches!(instruction.op, Op::Call(_) | Op::Collective(_) | Op::Barrier(_)) {
            // Other threads may run between the two sides of these.
            uses.values_mut().for_each(|uses| uses.push(None));
        }
        for (source, &slot) in instruction.sources.iter().enumerate().filter(|(_, it)| matches!(it, Slot::Register(_)))
        {
            uses.entry(slot).or_default().push(is_pure.then_some((site, source)));
        }
        instruction.guard.iter().for_each(|guard| uses.entry(guard.predicate).or_default().push(None));
        if instruction.starts_block {
            uses.clear();
        }
    }
    all
}
