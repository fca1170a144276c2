//! Tells from the code around a load what it is for, where that decides whether it may race.

use std::collections::HashSet;

use crate::instruction::{AtomicOp, FloatOp, IntegerOp, Op, Slot, Space, Strength};
use crate::module::{Module, Site};

/// How far past a load its atomic is looked for.
const PEEK_REACH: Site = 48;

/// Whether a plain load only looks at a value before an atomic changes it, as at the start of a loop around
/// `atomicCAS`, or in `if (x > *most) atomicMax(most, x)`. A stale value does no harm there.
pub fn is_peek(module: &Module, site: Site) -> bool {
    let mut following = (site + 1..site + PEEK_REACH).map_while(|next| module.instructions.get(next as usize));
    let next = following.find(|it| matches!(it.op, Op::Store(_) | Op::Atomic(..) | Op::Barrier(_)));
    matches!(module.instruction(site).op, Op::Load { .. })
        && next.is_some_and(|next| match next.op {
            // A thread that ignores the result cannot try again.
            Op::Atomic(AtomicOp::CompareAndSwap, _) => !next.results.is_empty(),
            Op::Atomic(AtomicOp::Min | AtomicOp::Max | AtomicOp::Logic(_), _) => true,
            _ => false,
        })
}

/// Whether a load is volatile, and its value is never tested. A flag is tested, and so is a hint such as the best value so far.
/// A thread cannot tell whether any other value is stale, so it must come after a fence like one that is not volatile.
pub fn is_volatile_data_load(module: &Module, site: Site) -> bool {
    let load = module.instruction(site);
    if !matches!(load.op, Op::Load { access, .. } if access.order.strength == Strength::Volatile) {
        return false;
    }
    // Each pair is a register that holds something derived from the value, as an instruction is about to run.
    let after = |site: Site, slot: Slot| module.successors(site).map(move |next| (next, slot));
    let mut pending = Vec::from_iter(load.results.iter().flat_map(|&slot| after(site, slot)));
    let (mut seen, is_in_loop) = (HashSet::new(), || module.leads_to(site, site));
    while let Some((site, slot)) = pending.pop() {
        let user = module.instruction(site);
        if !seen.insert((site, slot)) {
            continue;
        }
        if user.sources.contains(&slot) {
            // A loop may hand a flag to its block through shared memory. A sum that is stored there is no flag.
            let is_handed_on = matches!(user.op, Op::Store(access) if access.space != Space::Global)
                && load.results.contains(&slot)
                && is_in_loop();
            if is_handed_on || may_test(&user.op) {
                return false;
            }
            pending.extend(user.results.iter().flat_map(|&result| after(site, result)));
        }
        if user.guard.is_some() || !user.results.contains(&slot) {
            pending.extend(after(site, slot));
        }
    }
    true
}

fn may_test(op: &Op) -> bool {
    matches!(
        op,
        Op::Compare(_)
            | Op::Call(_)
            | Op::Barrier(_)
            | Op::Atomic(AtomicOp::CompareAndSwap, _)
            | Op::Integer(IntegerOp::Min { .. } | IntegerOp::Max { .. }, _)
            | Op::Float(FloatOp::MinMax { .. }, ..)
    )
}
