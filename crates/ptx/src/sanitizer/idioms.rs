//! Tells from the code around a load what it is for, where that decides whether it may race.

use std::collections::HashSet;

use super::addresses::have_one_address;
use super::registers::{around, is_live, is_uniform};
use crate::instruction::{AtomicOp, FloatOp, Instruction, IntegerOp, Op, Slot, Space, Strength};
use crate::module::{Module, Site};

/// How far past a load its atomic is looked for.
const PEEK_REACH: Site = 48;

/// A branch over more instructions than this does more than set a mark.
const MARK_INSTRUCTIONS: usize = 4;

/// Whether a plain load only looks at a value before an atomic changes that same value, as at the start of a loop around
/// `atomicCAS`, or in `if (x > *most) atomicMax(most, x)`. A stale value does no harm there.
pub fn is_peek(module: &Module, site: Site) -> bool {
    let following =
        (site + 1..site + PEEK_REACH).map_while(|next| Some((next, module.instructions.get(next as usize)?)));
    let corrects = |(next, instruction): (Site, &Instruction)| {
        let tolerates_stale_value = match instruction.op {
            // A thread that ignores the result cannot try again.
            Op::Atomic(AtomicOp::CompareAndSwap, _) => !instruction.results.is_empty(),
            Op::Atomic(AtomicOp::Min | AtomicOp::Max | AtomicOp::Logic(_), _) => true,
            // The look only saves an atomic, whose own result then decides, as in `!*seen && !atomicExch(seen, 1)`.
            Op::Atomic(..) => is_tested(module, site) && is_tested(module, next),
            _ => false,
        };
        tolerates_stale_value && have_one_address(module, site, next)
    };
    matches!(module.instruction(site).op, Op::Load { .. })
        && following.take_while(|(_, it)| !matches!(it.op, Op::Store(_) | Op::Barrier(_))).any(corrects)
}

/// Whether a load is volatile, and its value is never tested. A flag is tested, and so is a hint such as the best value so far.
/// A thread cannot tell whether any other value is stale, so it must come after a fence like one that is not volatile.
/// A polled flag may be read again, as when the holder of a ticket lock adds 1 to it.
pub fn is_volatile_data_load(module: &Module, site: Site) -> bool {
    let rereads_flag = || {
        let mut flags = around(module, site).filter(|&(other, it)| is_volatile_load(it) && is_tested(module, other));
        flags.any(|(flag, _)| is_polled(module, flag) && have_one_address(module, site, flag))
    };
    is_volatile_load(module.instruction(site)) && !is_tested(module, site) && !rereads_flag()
}

fn is_volatile_load(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Load { access, .. } if access.order.strength == Strength::Volatile)
}

fn is_tested(module: &Module, site: Site) -> bool {
    let load = module.instruction(site);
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
                return true;
            }
            pending.extend(user.results.iter().flat_map(|&result| after(site, result)));
        }
        if user.guard.is_some() || !user.results.contains(&slot) {
            pending.extend(after(site, slot));
        }
    }
    false
}

/// Whether a thread can come to a load again with the same address.
fn is_polled(module: &Module, site: Site) -> bool {
    let address = module.instruction(site).sources.first();
    let (mut pending, mut seen) = (Vec::from_iter(module.successors(site)), HashSet::new());
    while let Some(next) = pending.pop().filter(|_| !seen.contains(&site)) {
        if seen.insert(next) && address.is_none_or(|it| !module.instruction(next).results.contains(it)) {
            pending.extend(module.successors(next));
        }
    }
    seen.contains(&site)
}

/// Whether a stale value does no harm to a load: it is polled, or it is of one flag for all threads, and only saves work
/// before its thread may set that flag itself. Any other needs a barrier first. A function may be called in a loop.
fn is_poll_or_hint(module: &Module, site: Site) -> bool {
    let may_set_flag = |instruction: &Instruction| match instruction.op {
        Op::Store(access) => access.order.strength != Strength::Weak && access.space != Space::Global,
        Op::Atomic(..) | Op::Call(_) => true,
        _ => false,
    };
    !module.functions.iter().any(|it| it.is_kernel && it.sites.contains(&site))
        || is_polled(module, site)
        || (module.instruction(site).sources.iter().all(|&address| is_uniform(module, site, address))
            && around(module, site).any(|(later, it)| may_set_flag(it) && module.leads_to(site, later)))
}

/// Whether a volatile access to shared memory looks like one to a flag: a load whose value is tested, or a store of a
/// uniform value.
pub fn is_flag_access(module: &Module, site: Site) -> bool {
    let instruction = module.instruction(site);
    match instruction.op {
        Op::Load { access, .. } => {
            access.order.strength == Strength::Volatile
                && !is_volatile_data_load(module, site)
                && is_poll_or_hint(module, site)
        }
        Op::Store(access) => {
            access.order.strength == Strength::Volatile && is_uniform(module, site, instruction.sources[1])
        }
        _ => false,
    }
}

/// Whether the branch only passes over a store of a uniform value to what the `load` read, as in
/// `if (!seen[k]) seen[k] = 1`.
pub fn only_skips_a_mark(module: &Module, branch: Site, load: Site) -> bool {
    let (load, &Op::Branch(target)) = (module.instruction(load), &module.instruction(branch).op) else { return false };
    let skipped = || (branch + 1..target).map(|site| (site, module.instruction(site)));
    let is_mark = |(site, store): (Site, &Instruction)| {
        matches!((&load.op, &store.op), (Op::Load { access, .. }, Op::Store(other)) if access.offset == other.offset)
            && store.sources.first() == load.sources.first()
            && is_uniform(module, site, store.sources[1])
    };
    let is_harmless = |(site, instruction): (Site, &Instruction)| {
        let others = || around(module, site).filter(|(other, _)| !(branch..target).contains(other));
        match instruction.op {
            Op::Integer(..) => instruction.results.iter().all(|&result| !is_live(module, target, result)),
            // The store might have changed what was loaded before it, so a compiler loads that again.
            Op::Load { access, .. } => others().any(|(_, it)| {
                matches!(it.op, Op::Load { access: earlier, .. } if earlier.offset == access.offset)
                    && (&it.results, &it.sources) == (&instruction.results, &instruction.sources)
            }),
            _ => is_mark((site, instruction)),
        }
    };
    skipped().count() <= MARK_INSTRUCTIONS && skipped().any(is_mark) && skipped().all(is_harmless)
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
