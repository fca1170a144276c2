//! Tells from the code alone whether two accesses are to one address.

use std::collections::HashSet;

use super::registers::setter;
use crate::instruction::{Instruction, IntegerOp, Op, Slot, Space};
use crate::module::{Module, Site, address};

/// A generic address, as a constant plus some values. Each value is known by the instruction that sets it, or else by its register.
struct Address {
    constant: u64,
    /// Those of the access.
    bytes: u64,
    values: HashSet<Result<Site, Slot>>,
}

impl Address {
    /// Sums that are nested deeper than this count as values.
    const MAX_SUMS: usize = 16;

    fn of(module: &Module, site: Site) -> Option<Self> {
        let Instruction { op: Op::Load { access, .. } | Op::Atomic(_, access), sources, results, .. } =
            module.instruction(site)
        else {
            return None;
        };
        let window = if access.space == Space::Shared { address::shared_window() } else { 0 };
        let bytes = u64::from(access.ty.register_bits() / 8) * results.len().max(1) as u64;
        let mut sum = Self { constant: window.wrapping_add_signed(access.offset), bytes, values: HashSet::new() };
        let (mut pending, mut sums) = (vec![(site, sources[0])], 0..Self::MAX_SUMS);
        while let Some((site, slot)) = pending.pop() {
            if let Some(constant) = module.constant(slot) {
                sum.constant = sum.constant.wrapping_add(constant);
                continue;
            }
            match setter(module, site, slot).map(|site| (site, module.instruction(site))) {
                Some((site, Instruction { op: Op::Integer(IntegerOp::Move | IntegerOp::Add, _), sources, .. }))
                    if sums.next().is_some() =>
                {
                    pending.extend(sources.iter().map(|&source| (site, source)))
                }
                other => _ = sum.values.insert(other.map(|(site, _)| site).ok_or(slot)),
            }
        }
        Some(sum)
    }
}

/// Whether two accesses seem to overlap. A compiler may work out one index in two ways, so two indices into one array
/// are taken to be equal.
pub fn have_one_address(module: &Module, one: Site, other: Site) -> bool {
    let Some((one, other)) = Address::of(module, one).zip(Address::of(module, other)) else { return false };
    let starts_in = |one: &Address, other: &Address| one.constant.wrapping_sub(other.constant) < other.bytes;
    let is_index =
        |value: &Result<Site, Slot>| value.is_ok_and(|site| !matches!(module.instruction(site).op, Op::Load { .. }));
    let has_one_array =
        one.values.len() == other.values.len() && one.values.symmetric_difference(&other.values).all(is_index);
    has_one_array && (starts_in(&one, &other) || starts_in(&other, &one))
}
