//! Decodes one instruction's operands, and the instructions that have operands of their own kind: moves, branches
//! and calls.
//!
//! An error completes the sentence "the simulator cannot run `opcode`, in which …". It is empty where the opcode
//! itself is lacking.

use clarith_text::quoted;

use super::Global;
use super::function::{Decoder, Symbol, offset_in_depot};
use super::modifiers::{Modifiers, relation_named};
use super::opcodes::{self, Form, Implied};
use crate::instruction::{
    Call, Collective, Comparison, Format, Guard, IntegerOp, Kind, Op, Slot, Space, Special, Type, ones,
};
use crate::module::address;
use crate::syntax::{InstructionText, Operand};

/// An operation, its results and its sources.
pub(super) type Decoded = (Op, Vec<Slot>, Vec<Slot>);

pub(super) const LACKING: String = String::new();

pub(super) fn misshapen<T>() -> Result<T, String> {
    Err("the operands are of a form that it lacks".into())
}

/// The bits of a literal in a register of the type.
pub(super) fn constant_bits(operand: &Operand, ty: Type) -> Option<u64> {
    let format = ty.format().filter(|_| !ty.is_packed);
    Some(match (operand, format) {
        (&Operand::Integer(value), None) if ty == Type::PREDICATE => (value != 0).into(),
        (&Operand::Integer(value), None) => value & ones(ty.register_bits()),
        (&Operand::Integer(value), Some(format)) => format.nearest(value as i64 as f64),
        (&Operand::Single(bits), None | Some(Format::F32)) if ty.bits == 32 => bits.into(),
        (&Operand::Double(value), None | Some(Format::F64)) if ty.bits == 64 => value.to_bits(),
        (&Operand::Single(bits), Some(format)) => format.nearest(f32::from_bits(bits).into()),
        (&Operand::Double(value), Some(format)) => format.nearest(value),
        _ => return None,
    })
}

fn special_register(name: &str) -> Option<Special> {
    let (stem, axis) = name.split_once('.').unwrap_or((name, ""));
    let axis = ["x", "y", "z"].iter().position(|it| *it == axis);
    Some(match stem {
        "%tid" => Special::ThreadIndex(axis?),
        "%ntid" => Special::BlockSize(axis?),
        "%ctaid" => Special::BlockIndex(axis?),
        "%nctaid" => Special::GridSize(axis?),
        "%laneid" => Special::Lane,
        "%warpid" => Special::Warp,
        "%clock" | "%clock64" => Special::Clock,
        "%dynamic_smem_size" => Special::DynamicSharedBytes,
        _ => Special::LaneMask(relation_named(stem.strip_prefix("%lanemask_")?)?),
    })
}

/// The elements of a vector, or else the operand itself.
pub(super) fn elements<'o, 'a>(operand: &'o Operand<'a>) -> &'o [Operand<'a>] {
    if let Operand::List(elements) = operand { elements } else { std::slice::from_ref(operand) }
}

impl<'a> Decoder<'a, '_> {
    pub fn decode_instruction(&mut self, text: &InstructionText<'a>, guard: Option<Guard>) -> Result<(), String> {
        let ((name, mut modifiers), operands) = (Modifiers::of(&text.opcode), &text.operands[..]);
        let modifiers = &mut modifiers;
        let in_depot = self.depot.as_ref().zip(offset_in_depot(text)).and_then(|((depot, objects), offset)| {
            Some(Op::LocalAddress { object: *objects.get(&offset)?, offset: (depot.start + offset) as i64 })
        });
        let (op, results, sources) = match (name, in_depot) {
            (_, Some(op)) => (modifiers.ty().map(|_| op).ok_or(LACKING)?, self.results(&operands[0])?.0, Vec::new()),
            ("mov", _) => self.decode_move(modifiers, operands)?,
            ("cvta", _) => self.decode_address_conversion(modifiers, operands)?,
            ("isspacep", _) => self.decode_space_test(modifiers, operands)?,
            ("slct", _) => self.decode_select_by_sign(modifiers, operands)?,
            ("ld" | "ldu" | "st" | "atom" | "red", _) => self.decode_access(name, modifiers, operands)?,
            ("ldmatrix" | "stmatrix", _) => self.decode_matrix_access(name == "ldmatrix", modifiers, operands)?,
            ("cp", _) => self.decode_async_copy(modifiers, operands)?,
            ("bar" | "barrier", _) => self.decode_barrier(name, modifiers, operands)?,
            ("bra" | "brx" | "call" | "ret" | "exit" | "trap", _) => self.decode_jump(name, modifiers, operands)?,
            ("membar" | "fence", _) => {
                let scope = modifiers.scope();
                modifiers.ignore(|_| true);
                (Op::Fence(scope), Vec::new(), Vec::new())
            }
            ("createpolicy", _) => {
                modifiers.ignore(|_| true);
                let policy = self.results(operands.first().ok_or(LACKING)?)?.0;
                (Op::Integer(IntegerOp::Move, Type::U64), policy, vec![self.builder.constant(0)])
            }
            ("prefetch" | "prefetchu" | "pmevent" | "nanosleep" | "griddepcontrol", _) => {
                modifiers.ignore(|_| true);
                (Op::Nothing, Vec::new(), Vec::new())
            }
            _ => self.decode_form(opcodes::form(name, modifiers).ok_or(LACKING)?, operands)?,
        };
        if !modifiers.are_all_taken() {
            return Err(LACKING);
        }
        self.emit(op, guard, results, sources);
        Ok(())
    }

    pub fn guard(&mut self, operand: &Operand<'a>) -> Result<Guard, String> {
        let (&Operand::Name(name, _) | &Operand::Negated(name)) = operand else { return misshapen() };
        Ok(Guard { predicate: self.register(name)?.0, is_negated: matches!(operand, Operand::Negated(_)) })
    }

    /// A register and its width.
    pub fn register(&mut self, name: &'a str) -> Result<(Slot, u32), String> {
        match self.resolve(name)? {
            Symbol::Register { index, bits } => Ok((Slot::Register(index), bits)),
            _ => Err(format!("{} is not a register", quoted(name))),
        }
    }

    /// The registers in a result's operand, and the width of the widest.
    pub fn results(&mut self, operand: &Operand<'a>) -> Result<(Vec<Slot>, u32), String> {
        let name = |operand: &Operand<'a>| if let Operand::Name(name, 0) = *operand { Ok(name) } else { misshapen() };
        let names = match *operand {
            Operand::Pair(first, second) => vec![first, second],
            _ => elements(operand).iter().map(name).collect::<Result<_, _>>()?,
        };
        if !(1..=4).contains(&names.len()) {
            return misshapen();
        }
        let register = |name| if name == "_" { Ok((Slot::Sink, 1)) } else { self.register(name) };
        let registers = names.into_iter().map(register).collect::<Result<Vec<_>, _>>()?;
        Ok((registers.iter().map(|it| it.0).collect(), registers.iter().map(|it| it.1).max().unwrap_or(1)))
    }

    pub fn source(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Slot, String> {
        match *operand {
            Operand::Negated(name) => {
                let (predicate, _) = self.register(name)?;
                Ok(self.computed(Op::Integer(IntegerOp::Not, Type::PREDICATE), vec![predicate]))
            }
            Operand::Name(name, offset) => match special_register(name) {
                Some(special) => Ok(self.computed(Op::Special(special), Vec::new())),
                None => self.named_value(name, offset, ty),
            },
            _ => constant_bits(operand, ty).map_or_else(misshapen, |bits| Ok(self.builder.constant(bits))),
        }
    }

    pub fn sources(&mut self, operands: &[Operand<'a>], ty: Type) -> Result<Vec<Slot>, String> {
        operands.iter().flat_map(elements).map(|operand| self.source(operand, ty)).collect()
    }

    /// A register's value or a symbol's address, plus the offset.
    pub fn named_value(&mut self, name: &'a str, offset: i64, ty: Type) -> Result<Slot, String> {
        match self.resolve(name)? {
            Symbol::Register { index, .. } if offset == 0 => Ok(Slot::Register(index)),
            Symbol::Register { index, .. } => {
                let sources = vec![Slot::Register(index), self.builder.constant(offset as u64 & ones(ty.bits))];
                Ok(self.computed(Op::Integer(IntegerOp::Add, Type::scalar(Kind::Unsigned, ty.bits)), sources))
            }
            Symbol::InFrame { extent, object: Some(object) } => Ok(self
                .computed(Op::LocalAddress { object, offset: offset.wrapping_add(extent.start as i64) }, Vec::new())),
            Symbol::Global(global) => {
                match global {
                    Global::Function(index) => _ = self.callees.insert(index),
                    Global::Variable(index) => _ = self.variables.insert(index),
                    Global::Shared(index) => _ = self.shared_variables.insert(index),
                    _ => {}
                }
                let address = self
                    .builder
                    .address_of(global)
                    .ok_or_else(|| format!("{} is defined in another file", quoted(name)))?;
                Ok(self.builder.constant(address.wrapping_add_signed(offset)))
            }
            _ => Err(format!("{} has no value", quoted(name))),
        }
    }

    fn decode_form(&mut self, form: Form, operands: &[Operand<'a>]) -> Result<Decoded, String> {
        let Some((result, written)) = operands.split_first() else { return misshapen() };
        let (written, mut op) = (Vec::from_iter(written.iter().flat_map(elements)), form.op);
        let (mut results, result_bits) = self.results(result)?;
        let most_results = match op {
            Op::Collective(Collective::MultiplyMatrices(_)) => 4,
            Op::Compare(_) | Op::Collective(Collective::Shuffle(_) | Collective::Match { .. }) => 2,
            _ => 1,
        };
        if written.len() != form.sources.len() || results.len() > most_results {
            return misshapen();
        }
        let mut sources = Vec::new();
        for (operand, ty) in written.into_iter().zip(form.sources) {
            // Only a conversion may take its value from a wider register.
            if let (&Operand::Name(name, 0), false) = (operand, matches!(op, Op::Convert { .. }))
                && self.register(name).is_ok_and(|(_, bits)| bits != ty.register_bits())
            {
                return Err(format!("{} has the wrong width", quoted(name)));
            }
            sources.push(self.source(operand, ty)?);
        }
        if let Op::Integer(op, ty) = op
            && results[0] != Slot::Sink
            && result_bits != op.result_bits(ty)
        {
            return Err("the result has the wrong width".into());
        }
        sources.extend(form.implied.into_iter().map(|implied| match implied {
            Implied::Constant(value) => self.builder.constant(value),
            Implied::Carry => Slot::Carry,
        }));
        results.extend(form.sets_carry.then_some(Slot::Carry));
        if let Op::Convert { register_bits, .. } = &mut op {
            *register_bits = result_bits;
        }
        Ok((op, results, sources))
    }

    fn decode_move(&mut self, modifiers: &mut Modifiers, operands: &[Operand<'a>]) -> Result<Decoded, String> {
        let (ty, [result, source]) = (modifiers.ty().ok_or(LACKING)?, operands) else { return misshapen() };
        let (bits, results) = (ty.register_bits(), self.results(result)?.0);
        let part = |parts: usize| match parts {
            2 | 4 if bits >= 8 * parts as u32 => Ok(Type::scalar(Kind::Bits, bits / parts as u32)),
            _ => misshapen(),
        };
        Ok(match (results.len(), elements(source)) {
            (1, [only]) => {
                (Op::Integer(IntegerOp::Move, Type::scalar(Kind::Bits, bits)), results, vec![self.source(only, ty)?])
            }
            (1, parts) => {
                (Op::Integer(IntegerOp::Pack, part(parts.len())?), results, self.sources(parts, part(parts.len())?)?)
            }
            (parts, _) => (Op::Unpack(part(parts)?.bits), results, vec![self.source(source, ty)?]),
        })
    }

    /// Only an address in shared memory differs from its generic form.
    fn decode_address_conversion(
        &mut self,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Result<Decoded, String> {
        let (is_from_generic, space) = (modifiers.has("to"), modifiers.space());
        let (Some(Type::U64), [result, source]) = (modifiers.ty(), operands) else { return Err(LACKING) };
        let window = if space == Space::Shared { address::shared_window() } else { 0 };
        let added = self.builder.constant(if is_from_generic { window.wrapping_neg() } else { window });
        Ok((
            Op::Integer(IntegerOp::Add, Type::U64),
            self.results(result)?.0,
            vec![self.source(source, Type::U64)?, added],
        ))
    }

    /// `isspacep` is a test of the range that a generic address lies in.
    fn decode_space_test(&mut self, modifiers: &mut Modifiers, operands: &[Operand<'a>]) -> Result<Decoded, String> {
        let window = address::window_of(modifiers.space()).ok_or(LACKING)?;
        let [result, source] = operands else { return misshapen() };
        let terms = vec![self.source(source, Type::U64)?, self.builder.constant(window.start.wrapping_neg())];
        let offset = self.computed(Op::Integer(IntegerOp::Add, Type::U64), terms);
        let relation = relation_named("lt").ok_or(LACKING)?;
        let comparison = Comparison { relation, ty: Type::U64, flushes: false, logic: None, truth: 1, packs: false };
        let size = self.builder.constant(window.end - window.start);
        Ok((Op::Compare(comparison), self.results(result)?.0, vec![offset, size]))
    }

    /// `slct` is a comparison with zero, and then a selection.
    fn decode_select_by_sign(
        &mut self,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Result<Decoded, String> {
        let (ty, tested) = modifiers.ty().zip(modifiers.ty()).ok_or(LACKING)?;
        let [result, first, second, third] = operands else { return misshapen() };
        let (relation, flushes) = (relation_named("ge").ok_or(LACKING)?, modifiers.has("ftz"));
        let comparison = Comparison { relation, ty: tested, flushes, logic: None, truth: 1, packs: false };
        let compared = vec![self.source(third, tested)?, self.builder.constant(0)];
        let sources =
            vec![self.source(first, ty)?, self.source(second, ty)?, self.computed(Op::Compare(comparison), compared)];
        Ok((Op::Integer(IntegerOp::Select, ty), self.results(result)?.0, sources))
    }

    fn label(&mut self, name: &'a str) -> Result<u32, String> {
        if let Symbol::Label(label) = self.resolve(name)? {
            Ok(label)
        } else {
            Err(format!("{} is not a label", quoted(name)))
        }
    }

    /// A branch names labels by their numbers, until `order` puts positions in their place.
    fn decode_jump(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Result<Decoded, String> {
        modifiers.has("uni");
        let (op, sources) = match (name, operands) {
            ("ret", []) => (Op::Return, Vec::new()),
            ("exit", []) => (Op::Exit, Vec::new()),
            ("trap", []) => (Op::Trap, Vec::new()),
            ("bra", &[Operand::Name(label, 0)]) => (Op::Branch(self.label(label)?), Vec::new()),
            ("brx", [index, Operand::Name(table, 0)]) if modifiers.has("idx") => {
                let Some(&labels) = self.branch_tables.get(table) else { return misshapen() };
                let targets = labels.iter().map(|label| self.label(label)).collect::<Result<_, _>>()?;
                (Op::BranchTable(targets), vec![self.source(index, Type::U32)?])
            }
            ("call", [Operand::List(results), callee, rest @ ..]) => self.decode_call(results, callee, rest)?,
            ("call", [callee, rest @ ..]) => self.decode_call(&[], callee, rest)?,
            _ => return misshapen(),
        };
        Ok((op, Vec::new(), sources))
    }

    fn decode_call(
        &mut self,
        results: &[Operand<'a>],
        callee: &Operand<'a>,
        rest: &[Operand<'a>],
    ) -> Result<(Op, Vec<Slot>), String> {
        let mut extent = |operand: &Operand<'a>| {
            let &Operand::Name(name, 0) = operand else { return misshapen() };
            if let Symbol::InFrame { extent, .. } = self.resolve(name)? { Ok(extent) } else { misshapen() }
        };
        let arguments = if let Some(Operand::List(arguments)) = rest.first() { &arguments[..] } else { &[] };
        let arguments = arguments.iter().map(&mut extent).collect::<Result<_, _>>()?;
        let call = Call { arguments, result: results.first().map(extent).transpose()? };
        Ok((Op::Call(call.into()), vec![self.source(callee, Type::U64)?]))
    }
}
