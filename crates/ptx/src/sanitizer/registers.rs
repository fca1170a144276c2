//! Tells from the code alone where a register's value comes from, and whether it is read again.

use std::collections::HashSet;

use crate::instruction::{Instruction, Op, Slot};
use crate::module::{Module, Site};

/// The instructions of the function that `site` is in.
pub fn around(module: &Module, site: Site) -> impl Iterator<Item = (Site, &Instruction)> {
    let function = module.functions.iter().find(|it| it.sites.contains(&site));
    function.into_iter().flat_map(|it| it.sites.clone()).map(|site| (site, module.instruction(site)))
}

/// The one instruction that gives a register its value at `site`. Short-lived values share registers, but only within a
/// basic block. `None` if the value may depend on the path that its thread took.
pub fn setter(module: &Module, site: Site, register: Slot) -> Option<Site> {
    let sets = |&site: &Site| module.instruction(site).results.contains(&register);
    let in_block = (0..site).rev().take_while(|&it| !module.instruction(it + 1).starts_block).find(sets);
    let only = || match Vec::from_iter(around(module, site).map(|(site, _)| site).filter(sets))[..] {
        [only] => Some(only),
        _ => None,
    };
    in_block.or_else(only).filter(|&it| module.instruction(it).guard.is_none())
}

/// Whether a thread that comes to `site` may read the register before it sets it.
pub fn is_live(module: &Module, site: Site, register: Slot) -> bool {
    let (mut pending, mut seen) = (vec![site], HashSet::new());
    while let Some(site) = pending.pop() {
        let instruction = module.instruction(site);
        if instruction.sources.contains(&register) || instruction.guard.is_some_and(|it| it.predicate == register) {
            return true;
        }
        if instruction.guard.is_some() || !instruction.results.contains(&register) {
            pending.extend(module.successors(site).filter(|&next| seen.insert(next)));
        }
    }
    false
}

/// Whether a source of the instruction at `site` is made only of constants and the kernel's parameters.
pub fn is_uniform(module: &Module, site: Site, source: Slot) -> bool {
    let kernel = module.functions.iter().find(|it| it.is_kernel && it.sites.contains(&site));
    let is_parameter =
        |offset| kernel.iter().flat_map(|it| &it.parameters).any(|it| (it.start..it.end()).contains(&offset));
    let (mut pending, mut seen) = (vec![(site, source)], HashSet::new());
    while let Some((site, slot)) = pending.pop() {
        if matches!(slot, Slot::Constant(_)) || !seen.insert((site, slot)) {
            continue;
        }
        let Some(site) = setter(module, site, slot) else { return false };
        let setter = module.instruction(site);
        match setter.op {
            Op::Integer(..) | Op::Float(..) | Op::Convert { .. } => {
                pending.extend(setter.sources.iter().map(|&it| (site, it)))
            }
            Op::Load { access, .. } if access.is_in_frame && is_parameter(access.offset as usize) => {}
            _ => return false,
        }
    }
    true
}
