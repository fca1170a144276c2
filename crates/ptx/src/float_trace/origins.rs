//! Remembers which steps each register and each byte of memory of one thread was made from.
//!
//! Any instruction passes on the origins of all its sources. So an origin is only a candidate, and the tracer picks the
//! one whose result has the same bits. That follows a float through packing, shuffles and masks of its sign alike.

use std::collections::HashMap;

use crate::instruction::{Access, Call, Extent, IntegerOp, Op, Slot, Space};
use crate::machine::Step;
use crate::module::{Module, address};

/// Enough for the four bytes of a word to come from different steps.
const MAX_CANDIDATES: usize = 4;

/// Steps by their numbers, the latest last.
pub type Candidates = Vec<usize>;

/// A byte of memory: the object that it is in, unless that is local, and its position.
type Cell = (Option<u64>, i64);

#[derive(Default)]
pub struct Origins {
    /// By the depth of calls and the register's number.
    registers: HashMap<(usize, u32), Candidates>,
    memory: HashMap<Cell, (u8, Candidates)>,
    /// For each call that is running, where its caller wants the result, and where it leaves that.
    calls: Vec<Option<(usize, Extent)>>,
    /// Arguments on their way to the next frame, by their places in it.
    arguments: Vec<(usize, Option<(u8, Candidates)>)>,
    /// What has been stored outside the thread's own memory.
    pub stored: Candidates,
}

fn local(position: usize) -> Cell {
    (None, position as i64)
}

fn joined<'a>(all: impl Iterator<Item = &'a Candidates>) -> Candidates {
    let mut candidates = Vec::from_iter(all.flatten().copied());
    candidates.sort_unstable();
    candidates.dedup();
    candidates.split_off(candidates.len().saturating_sub(MAX_CANDIDATES))
}

/// The cells of the element with this `index` in an access.
fn cells(step: &Step, access: Access, index: usize) -> impl Iterator<Item = Cell> + use<> {
    let (object, start) = match address::split(step.sources[0][0].wrapping_add_signed(access.offset)) {
        _ if access.is_in_frame => local(step.frame + access.offset as usize),
        (object, position) if object >= address::FIRST_LOCAL && access.space != Space::Shared => (None, position),
        (object, position) => (Some(object), position),
    };
    let bytes = i64::from(access.ty.register_bits() / 8);
    (0..bytes).map(move |byte| (object, start + index as i64 * bytes + byte))
}

impl Origins {
    pub fn of_source(&self, step: &Step, index: usize) -> Option<&Candidates> {
        let Slot::Register(register) = step.instruction.sources.get(index)? else { return None };
        self.registers.get(&(step.calls.len(), *register))
    }

    pub fn set_result(&mut self, step: &Step, index: usize, candidates: Candidates) {
        if let Some(Slot::Register(register)) = step.instruction.results.get(index) {
            self.registers.insert((step.calls.len(), *register), candidates);
        }
    }

    /// The value of some `bytes` of local memory, and its origins.
    pub fn in_local(&self, start: usize, bytes: usize) -> (u64, Candidates) {
        let known = Vec::from_iter((start..start + bytes).filter_map(|position| self.memory.get(&local(position))));
        (
            known.iter().rev().fold(0, |word, (byte, _)| word << 8 | u64::from(*byte)),
            joined(known.iter().map(|(_, it)| it)),
        )
    }

    /// Forgets what a call that is not followed has overwritten.
    pub fn clear_local(&mut self, start: usize, bytes: usize) {
        (start..start + bytes).for_each(|position| _ = self.memory.remove(&local(position)));
    }

    /// Takes in a step of the first thread.
    pub fn follow(&mut self, module: &Module, step: &Step) {
        for (position, byte) in std::mem::take(&mut self.arguments) {
            self.memory.insert(local(step.frame + position), byte.unwrap_or_default());
        }
        let Step { instruction, sources, .. } = *step;
        match &instruction.op {
            Op::Load { access, .. } => {
                for index in 0..instruction.results.len() {
                    let bytes = cells(step, *access, index).filter_map(|cell| self.memory.get(&cell));
                    self.set_result(step, index, joined(bytes.map(|(_, it)| it)));
                }
            }
            Op::Store(access) => {
                for index in 0..instruction.sources.len() - 1 {
                    let candidates = self.of_source(step, index + 1).cloned().unwrap_or_default();
                    let value = step.source(index + 1).map_or(0, |it| it[0]);
                    for (cell, byte) in cells(step, *access, index).zip(value.to_le_bytes()) {
                        self.stored.extend(candidates.iter().filter(|_| cell.0.is_some()));
                        self.memory.insert(cell, (byte, candidates.clone()));
                    }
                }
            }
            Op::Call(call) => self.enter(module, step, call),
            Op::Return => {
                for (to, from) in
                    self.calls.pop().flatten().into_iter().flat_map(|(to, from)| (to..).zip(from.start..from.end()))
                {
                    let byte = self.memory.get(&local(step.frame + from)).cloned();
                    self.memory.insert(local(to), byte.unwrap_or_default());
                }
            }
            Op::Integer(IntegerOp::Select, _) => {
                let chosen = usize::from(sources[2][0] & 1 == 0);
                self.set_result(step, 0, self.of_source(step, chosen).cloned().unwrap_or_default());
            }
            _ => {
                let all = joined((0..instruction.sources.len()).filter_map(|index| self.of_source(step, index)));
                (0..instruction.results.len()).for_each(|index| self.set_result(step, index, all.clone()));
            }
        }
    }

    fn enter(&mut self, module: &Module, step: &Step, call: &Call) {
        let Some(callee) = module.function_at(step.sources[0][0]) else { return };
        for (argument, parameter) in call.arguments.iter().zip(&callee.parameters) {
            let byte = |(to, from)| (to, self.memory.get(&local(step.frame + from)).cloned());
            let bytes =
                Vec::from_iter((parameter.start..parameter.end()).zip(argument.start..argument.end()).map(byte));
            self.arguments.extend(bytes);
        }
        self.calls.push(call.result.map(|it| step.frame + it.start).zip(callee.result));
    }
}
