//! Loads and stores in the analysis. Only local memory is tracked. Operands and constants are read where they lie.

use super::super::bounds::Bounds;
use super::super::state::{Origin, Value};
use super::{Analysis, Parameter, Path};
use crate::instruction::{Access, Extent, Space};
use crate::module::address;

/// What an address is known to lead to.
enum Target {
    Local(usize),
    /// Somewhere in this part of local memory.
    LocalWithin(Extent),
    /// A byte among the first values of the module's variables, if it is known which.
    Variable(Space, Option<usize>),
    /// A parameter's buffer, and the offset in the first thread.
    Buffer(usize, Option<usize>),
    Shared,
    Anywhere,
}

impl Analysis<'_> {
    fn first_buffer(&self) -> u64 {
        address::FIRST_GLOBAL + self.module.variables.len() as u64
    }

    pub(super) fn parameter(&self, index: usize) -> Value {
        match self.parameters.get(index) {
            Some(&Parameter::Word(word)) => Value::constant(word.into()),
            Some(Parameter::AnyWord) | None => Value::any(64, Origin::Unknown),
            Some(_) => Value::constant(address::of(self.first_buffer() + index as u64, 0)),
        }
    }

    fn target(&self, path: &Path, access: Access, base: Value) -> Target {
        if access.is_in_frame {
            return Target::Local(self.contexts[path.context].local + access.offset as usize);
        }
        let split = |base: u64| address::split(base.wrapping_add_signed(access.offset));
        let ((number, position), (last_number, _)) = (split(base.bounds.least), split(base.bounds.greatest));
        let position = usize::try_from(position).ok().filter(|_| base.bounds.constant().is_some());
        let local = number.checked_sub(address::FIRST_LOCAL).and_then(|it| self.local_objects.get(it as usize));
        let variable = self.module.variables.get(number.wrapping_sub(address::FIRST_GLOBAL) as usize);
        match (local, variable) {
            _ if access.space == Space::Shared => Target::Shared,
            _ if number != last_number => Target::Anywhere,
            (Some(&extent), _) => position.map_or(Target::LocalWithin(extent), Target::Local),
            (_, Some(variable)) => Target::Variable(variable.space, position),
            _ if number == address::SHARED => Target::Shared,
            _ => match number.checked_sub(self.first_buffer()).filter(|&it| it < self.parameters.len() as u64) {
                Some(index) => {
                    Target::Buffer(index as usize, base.in_first_thread().and_then(|it| split(it).1.try_into().ok()))
                }
                None => Target::Anywhere,
            },
        }
    }

    pub(super) fn load(&self, path: &Path, access: Access, base: Value, register_bits: u32, results: &mut [Value]) {
        let (target, bits) = (self.target(path, access, base), access.ty.register_bits());
        let bytes = bits as usize / 8;
        for (offset, result) in (0..).step_by(bytes).zip(results) {
            let known = match target {
                Target::Local(position) => path.state.load(position + offset, bytes),
                Target::Variable(space, _) if space != Space::Constant && !self.trusts_variables => None,
                Target::Variable(_, None) => Some(Value::any(bits, base.origin.max(Origin::Unknown))),
                Target::Variable(_, Some(position)) => (self.module.initial_bytes.get(position + offset..))
                    .and_then(|rest| rest.get(..bytes))
                    .map(|it| Value::constant(it.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))),
                Target::Buffer(index, Some(position)) => match &self.parameters[index] {
                    Parameter::Operand(range_at) => {
                        let range = range_at(position + offset, bytes);
                        Some(Value::new(Bounds::between(*range.start(), *range.end()), Origin::Operand))
                    }
                    _ => None,
                },
                _ => None,
            };
            *result = known.unwrap_or(Value::any(bits, Origin::Operand));
            if access.ty.is_signed() && register_bits > bits && result.bounds.greatest >> (bits - 1) != 0 {
                *result = Value::any(register_bits, result.origin.max(Origin::Unknown));
            }
        }
    }

    /// `guard` is 1 where the store is made.
    pub(super) fn store(&mut self, path: &mut Path, access: Access, base: Value, values: &[Value], guard: Value) {
        let bytes = access.ty.register_bits() as usize / 8;
        let origin = values.iter().fold(base.origin.max(guard.origin), |origin, it| origin.max(it.origin));
        match self.target(path, access, base) {
            Target::Local(position) if guard.bounds.least == 1 => {
                (position..).step_by(bytes).zip(values).for_each(|(at, &value)| path.state.store(at, bytes, value));
            }
            Target::Local(start) => path.state.forget(Extent { start, size: bytes * values.len() }, origin),
            Target::LocalWithin(extent) => path.state.forget(extent, origin),
            Target::Variable(..) => self.writes_variables = true,
            Target::Anywhere => {
                self.writes_variables |= access.space != Space::Local;
                if access.space != Space::Global {
                    path.state.forget(Extent { start: 0, size: 4 * path.state.local.len() }, origin);
                }
            }
            Target::Buffer(..) | Target::Shared => {}
        }
    }
}
