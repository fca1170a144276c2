//! Lays out the variables in global, constant and shared memory, and gives them their first values.

use clarith_text::quoted;

use super::modifiers::type_named;
use super::operands::constant_bits;
use super::{Builder, Global};
use crate::instruction::{Extent, Space};
use crate::module::{Object, SharedVariable, address};
use crate::symbols::demangled;
use crate::syntax::{Declaration, Operand, ParseError, StateSpace};

const MAX_VARIABLE_BYTES: usize = 256 << 20;
const MAX_VARIABLES: usize = 1 << 20;

impl Declaration<'_> {
    pub(super) fn error(&self, problem: &str) -> ParseError {
        ParseError { line: self.line, message: format!("{} {problem}", quoted(self.name)) }
    }

    fn element_bytes(&self) -> Result<usize, ParseError> {
        let bits = if self.ty == "b128" { Some(128) } else { type_named(self.ty).map(|ty| ty.register_bits()) };
        bits.map(|bits| bits.div_ceil(8) as usize).ok_or_else(|| self.error("has a type that the simulator lacks"))
    }

    /// Its place in a memory that is full up to `used`, and may hold `limit` bytes.
    pub(super) fn placed(&self, used: usize, limit: usize) -> Result<Extent, ParseError> {
        let element = self.element_bytes()?;
        // Every object starts at a whole word, so that it can be copied and filled by words.
        let alignment = self.alignment.map_or(element, |it| it.min(limit as u64) as usize).max(4);
        let size = self.elements.saturating_mul(element as u64).min(limit as u64 + 1) as usize;
        let extent = Extent { start: used.next_multiple_of(alignment.next_power_of_two()), size };
        let too_large = || self.error(&format!("does not fit in the simulator's {} KiB for such memory", limit >> 10));
        if extent.end() > limit { Err(too_large()) } else { Ok(extent) }
    }
}

/// A variable's own name, without the namespaces or the function that C++ wraps it in.
fn source_name(symbol: &str) -> String {
    // nvcc may number a variable as `name_$_0`, and clang writes `kernel_$_name`.
    let is_name = |part: &&str| part.parse::<u32>().is_err();
    let name = demangled(symbol.rsplit("_$_").find(is_name).unwrap_or(symbol));
    name.rsplit("::").next().unwrap_or(&name).into()
}

impl<'a> Builder<'a> {
    pub(super) fn declare_variables(&mut self, declarations: &[Declaration<'a>]) -> Result<(), ParseError> {
        let declared =
            declarations.iter().map(|it| self.declare(it).inspect(|&global| _ = self.globals.insert(it.name, global)));
        let declared = declared.collect::<Result<Vec<_>, _>>()?;
        // A first value may be the address of a variable that is declared later.
        declarations.iter().zip(declared).try_for_each(|(declaration, global)| self.initialise(declaration, global))
    }

    pub(super) fn declare(&mut self, declaration: &Declaration) -> Result<Global, ParseError> {
        let (name, starts_set) = (quoted(&source_name(declaration.name)), declaration.initial.is_some());
        let module = &mut self.module;
        let space = match declaration.space {
            StateSpace::Shared if module.shared_variables.len() < address::MAX_SHARED_OBJECTS / 2 => {
                let size = declaration.placed(0, address::MAX_SHARED_BYTES)?.size;
                let alignment =
                    declaration.alignment.map_or(declaration.element_bytes()?, |it| it.clamp(1, 1 << 12) as usize);
                module.shared_variables.push(SharedVariable {
                    name,
                    alignment,
                    size: (size > 0 || !declaration.is_extern).then_some(size),
                });
                return Ok(Global::Shared(module.shared_variables.len() - 1));
            }
            _ if declaration.is_extern => return Ok(Global::Missing),
            StateSpace::Global if module.variables.len() < MAX_VARIABLES => Space::Global,
            StateSpace::Constant if module.variables.len() < MAX_VARIABLES => Space::Constant,
            StateSpace::Shared | StateSpace::Global | StateSpace::Constant => {
                return Err(declaration.error("is one variable more than the simulator has room for"));
            }
            _ => return Err(declaration.error("can be declared only inside a function")),
        };
        let extent = declaration.placed(module.initial_bytes.len(), MAX_VARIABLE_BYTES)?;
        module.initial_bytes.resize(extent.end(), 0);
        module.variables.push(Object { name, space, extent, starts_set });
        Ok(Global::Variable(module.variables.len() - 1))
    }

    pub(super) fn initialise(&mut self, declaration: &Declaration, global: Global) -> Result<(), ParseError> {
        let (Global::Variable(index), Some(values)) = (global, &declaration.initial) else {
            return Ok(());
        };
        let unreadable = || declaration.error("has a first value that the simulator cannot read");
        let ty = type_named(declaration.ty).ok_or_else(unreadable)?;
        let (start, size) = (self.module.variables[index].extent.start, declaration.element_bytes()?);
        for (position, value) in values.iter().enumerate() {
            let address =
                |name, offset: i64| Some(self.address_of(*self.globals.get(name)?)?.wrapping_add_signed(offset));
            let bits = match *value {
                Operand::Name(name, offset) | Operand::Generic(name, offset) => address(name, offset),
                _ => constant_bits(value, ty),
            };
            let bytes = bits.ok_or_else(unreadable)?.to_le_bytes();
            self.module.initial_bytes[start + position * size..][..size].copy_from_slice(&bytes[..size]);
        }
        Ok(())
    }

    /// The address in the symbol's own state space.
    pub(super) fn address_of(&self, global: Global) -> Option<u64> {
        Some(match global {
            Global::Variable(index) => {
                address::of(address::FIRST_GLOBAL + index as u64, self.module.variables[index].extent.start as i64)
            }
            Global::Shared(index) => address::in_shared(index),
            Global::Function(index) => address::of(address::FIRST_FUNCTION + index as u64, 0),
            Global::Missing => return None,
        })
    }
}
