//! Decodes the instructions that access memory, and the barriers and fences that order those accesses.

use super::Global;
use super::function::{Decoder, Symbol};
use super::modifiers::Modifiers;
use super::opcodes;
use super::operands::{Decoded, LACKING, elements, misshapen};
use crate::instruction::{
    Access, AtomicOp, Barrier, Collective, Extent, IntegerOp, Op, Order, Slot, Space, Strength, Type, ones,
};
use crate::syntax::Operand;

/// The last operand of an instruction with `.L2::cache_hint` is a policy for the cache.
fn without_policy<'o, 'a>(modifiers: &mut Modifiers, operands: &'o [Operand<'a>]) -> &'o [Operand<'a>] {
    let count = operands.len().saturating_sub(modifiers.has("L2::cache_hint").into());
    modifiers.ignore_cache_hints();
    &operands[..count]
}

impl<'a> Decoder<'a, '_> {
    /// The access, and the source that holds its address.
    fn address(
        &mut self,
        operand: &Operand<'a>,
        space: Space,
        ty: Type,
        bytes: usize,
    ) -> Result<(Access, Slot), String> {
        let Operand::Address(inside) = operand else { return misshapen() };
        let Operand::Name(name, offset) = **inside else {
            return Ok((
                Access { space, ty, offset: 0, is_in_frame: false, order: Order::default() },
                self.source(inside, Type::U64)?,
            ));
        };
        let symbol = self.resolve(name)?;
        let variable = match symbol {
            Symbol::InFrame { extent, .. } => Some(extent),
            _ => self.depot.as_ref().map(|(depot, _)| *depot).filter(|_| matches!(name, "%SP" | "%SPL")),
        };
        // Any other access is checked when it runs.
        let is_inside = |extent: &Extent| {
            usize::try_from(offset).is_ok_and(|offset| {
                offset + bytes <= extent.size && (extent.start + offset).is_multiple_of(bytes.next_power_of_two())
            })
        };
        if let Some(extent) = variable.filter(is_inside) {
            let access = Access {
                space: Space::Local,
                ty,
                offset: offset + extent.start as i64,
                is_in_frame: true,
                order: Order::default(),
            };
            return Ok((access, self.builder.constant(0)));
        }
        let space = if matches!(symbol, Symbol::Global(Global::Shared(_))) { Space::Shared } else { space };
        Ok((
            Access { space, ty, offset, is_in_frame: false, order: Order::default() },
            self.named_value(name, 0, Type::U64)?,
        ))
    }

    pub fn decode_access(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Result<Decoded, String> {
        let operands = without_policy(modifiers, operands);
        let order = modifiers.order(if matches!(name, "atom" | "red") { Strength::Strong } else { Strength::Weak });
        let (space, count) = (modifiers.space(), modifiers.one_of(&[("v2", 2), ("v4", 4)]).unwrap_or(1));
        let ty = modifiers.ty().filter(|ty| ty.register_bits() >= 8).ok_or(LACKING)?;
        let (results, register_bits, rest) = match operands {
            [result, rest @ ..] if !matches!(name, "st" | "red") => {
                self.results(result).map(|(slots, bits)| (slots, bits, rest))?
            }
            _ => (Vec::new(), 0, operands),
        };
        let [address, values @ ..] = rest else { return misshapen() };
        let (access, address) = self.address(address, space, ty, count * ty.register_bits() as usize / 8)?;
        let (access, values) = (Access { order, ..access }, self.sources(values, ty)?);
        let (op, has_right_operands) = match name {
            "ld" | "ldu" => (Op::Load { access, register_bits }, results.len() == count && values.is_empty()),
            "st" => (Op::Store(access), values.len() == count),
            _ => {
                let op = opcodes::atomic_op(modifiers).filter(|_| count == 1).ok_or(LACKING)?;
                modifiers.has("noftz");
                (
                    Op::Atomic(op, access),
                    results.len() <= 1 && values.len() == 1 + usize::from(op == AtomicOp::CompareAndSwap),
                )
            }
        };
        if has_right_operands { Ok((op, results, [vec![address], values].concat())) } else { misshapen() }
    }

    pub fn decode_matrix_access(
        &mut self,
        loads: bool,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Result<Decoded, String> {
        let has_shape = ["sync", "aligned", "m8n8", "b16"].iter().all(|word| modifiers.has(word));
        let count = modifiers.one_of(&[("x1", 1), ("x2", 2), ("x4", 4)]).filter(|_| has_shape).ok_or(LACKING)?;
        let ([first, second], transposes) = (operands, modifiers.has("trans")) else { return misshapen() };
        let (address, matrices) = if loads { (second, first) } else { (first, second) };
        let (Access { space, offset, is_in_frame: false, .. }, address) =
            self.address(address, modifiers.space(), Type::U32, 16)?
        else {
            return misshapen();
        };
        let (collective, results, values) = match loads {
            _ if elements(matrices).len() != count => return misshapen(),
            true => (Collective::LoadMatrices { transposes, space, offset }, self.results(matrices)?.0, Vec::new()),
            false => (
                Collective::StoreMatrices { transposes, space, offset },
                Vec::new(),
                self.sources(elements(matrices), Type::U32)?,
            ),
        };
        Ok((
            Op::Collective(collective),
            results,
            [vec![address], values, vec![self.builder.constant(ones(32))]].concat(),
        ))
    }

    pub fn decode_async_copy(
        &mut self,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Result<Decoded, String> {
        let (operands, is_async) = (without_policy(modifiers, operands), modifiers.has("async"));
        let (op, sources) = match operands {
            _ if !is_async => return Err(LACKING),
            [] if modifiers.has("commit_group") => (Op::CommitCopies, Vec::new()),
            [] if modifiers.has("wait_all") => (Op::WaitForCopies(None), Vec::new()),
            [event] if modifiers.has("commit_event") => (Op::CommitEvent, vec![self.source(event, Type::U64)?]),
            [event] if modifiers.has("wait_event") => (Op::WaitForEvent, vec![self.source(event, Type::U64)?]),
            &[Operand::Integer(groups)] if modifiers.has("wait_group") => {
                (Op::WaitForCopies(Some(groups as usize)), Vec::new())
            }
            &[
                Operand::Address(ref to),
                Operand::Address(ref from),
                Operand::Integer(bytes @ (4 | 8 | 16)),
                ref rest @ ..,
            ] if [modifiers.space(), modifiers.space()] == [Space::Shared, Space::Global] => {
                let (all, none) = (self.builder.constant(bytes), self.builder.constant(0));
                let read = match rest {
                    [] => all,
                    &[Operand::Name(name, 0)] if self.register(name).is_ok_and(|(_, bits)| bits == 1) => {
                        let ignores_source = self.register(name)?.0;
                        self.computed(Op::Integer(IntegerOp::Select, Type::U32), vec![none, all, ignores_source])
                    }
                    [size] => self.source(size, Type::U32)?,
                    _ => return misshapen(),
                };
                (
                    Op::AsyncCopy { bytes: bytes as usize },
                    vec![self.source(to, Type::U64)?, self.source(from, Type::U64)?, read],
                )
            }
            _ => return Err(LACKING),
        };
        Ok((op, Vec::new(), sources))
    }

    /// `name` is `bar`, which is always aligned, or `barrier`.
    pub fn decode_barrier(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Result<Decoded, String> {
        modifiers.has("cta");
        let is_aligned = modifiers.has("aligned") || name == "bar";
        let (is_of_warp, waits, arrives, reduces) =
            (modifiers.has("warp"), modifiers.has("sync"), modifiers.has("arrive"), modifiers.has("red"));
        let zero = self.builder.constant(0);
        let (reduction, results, predicate, number_and_count) = match operands {
            [mask] if is_of_warp && waits => {
                return Ok((Op::Collective(Collective::Sync), Vec::new(), vec![self.source(mask, Type::U32)?]));
            }
            [result, rest @ .., predicate] if reduces => {
                let reduction = opcodes::barrier_reduction(modifiers).ok_or(LACKING)?;
                (Some(reduction), self.results(result)?.0, self.source(predicate, Type::PREDICATE)?, rest)
            }
            _ if waits || arrives => (None, Vec::new(), zero, operands),
            _ => return Err(LACKING),
        };
        let (number, count) = match self.sources(number_and_count, Type::U32)?[..] {
            [number] => (number, zero),
            [number, count] => (number, count),
            _ => return Err(LACKING),
        };
        Ok((Op::Barrier(Barrier { reduction, waits: !arrives, is_aligned }), results, vec![predicate, number, count]))
    }
}
