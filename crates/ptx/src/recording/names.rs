//! Says which variable or buffer an address is in, by the name that the source gives it.

use std::collections::HashMap;

use crate::instruction::{Access, Op, Space};
use crate::machine::Step;
use crate::module::{Function, Module, Object, Site, address};

#[derive(Clone)]
struct Named {
    name: String,
    start: i64,
    /// `None` for a buffer.
    size: Option<usize>,
    space: Space,
}

pub struct MemoryNames<'a> {
    module: &'a Module,
    parameters: &'a [String],
    /// By the number that addresses give it, each object that the thread has had a pointer to.
    objects: HashMap<u64, Option<Named>>,
}

/// Messages have a variable's name between backticks. Temporaries have none.
fn variable(name: &str) -> Option<String> {
    name.split('`').nth(1).map(String::from)
}

impl Named {
    fn of(object: &Object, base: usize) -> Option<Self> {
        let (start, size) = ((base + object.extent.start) as i64, Some(object.extent.size));
        let is_parameter = object.space == Space::Local && object.starts_set;
        Some(Self { name: variable(&object.name).filter(|_| !is_parameter)?, start, size, space: object.space })
    }
}

impl<'a> MemoryNames<'a> {
    pub fn new(module: &'a Module, parameters: &'a [String]) -> Self {
        let variables = (address::FIRST_GLOBAL..).zip(&module.variables).map(|(number, it)| (number, Named::of(it, 0)));
        Self { module, parameters, objects: variables.collect() }
    }

    fn function(&self, site: Site) -> Option<&'a Function> {
        self.module.functions.iter().find(|function| function.sites.contains(&site))
    }

    /// Takes note of the `result` of an instruction, if that is the first pointer to a variable or a buffer.
    pub fn learn(&mut self, step: &Step, result: u64) {
        let (number, start) = address::split(result);
        let named = match step.instruction.op {
            Op::LocalAddress { .. } | Op::Load { .. } if self.objects.contains_key(&number) => return,
            Op::LocalAddress { object, .. } => {
                self.function(step.site).and_then(|it| Named::of(it.objects.get(object as usize)?, step.frame))
            }
            Op::Load { access, .. } if access.is_in_frame && step.calls.is_empty() && is_buffer(number, start) => {
                let parameters = self.function(step.site).map_or(&[][..], |it| &it.parameters);
                let Some(index) = parameters.iter().position(|it| it.start == access.offset as usize) else { return };
                let name = self.parameters.get(index).cloned().unwrap_or_else(|| format!("argument {index}"));
                Some(Named { name, start, size: None, space: Space::Global })
            }
            _ => return,
        };
        self.objects.insert(number, named);
    }

    pub fn is_address(&self, word: u64) -> bool {
        let ((number, position), (shared, offset)) = (address::split(word), address::split_shared(word as u32));
        let is_in_shared = shared < self.module.shared_variables.len() && (0..1 << 16).contains(&offset);
        let is_known = number == address::SHARED || self.objects.contains_key(&number);
        (is_known && position.abs() < 1 << 33) || (word >> 32 == 0 && is_in_shared)
    }

    /// The element with this `index` in an access, as in `sum` or `parts[16]`, and the space that it is in.
    pub fn element(&self, step: &Step, lane: usize, access: Access, index: usize) -> Option<(String, Space)> {
        let target = step.sources[0][lane].wrapping_add_signed(access.offset);
        let (object, position) = match address::split(target) {
            _ if access.is_in_frame => {
                let holds = |it: &&Object| (it.extent.start..it.extent.end()).contains(&(access.offset as usize));
                (self.function(step.site)?.objects.iter().filter(holds).find_map(|it| Named::of(it, 0))?, access.offset)
            }
            (number, _) if number == address::SHARED || access.space == Space::Shared => {
                let (index, offset) = address::split_shared(target as u32);
                let known = self.module.shared_variables.get(index);
                let name = known.and_then(|it| variable(&it.name)).unwrap_or("shared memory".into());
                (Named { name, start: 0, size: known.and_then(|it| it.size), space: Space::Shared }, offset)
            }
            (number, position) => (self.objects.get(&number)?.clone()?, position),
        };
        let bytes = (access.ty.register_bits() as usize / 8).max(1);
        let element = (position - object.start).div_euclid(bytes as i64) + index as i64;
        let is_scalar = element == 0 && object.size.is_some_and(|size| size <= bytes);
        Some((if is_scalar { object.name } else { format!("{}[{element}]", object.name) }, object.space))
    }
}

/// Tells a pointer among a kernel's parameters from a number.
fn is_buffer(number: u64, position: i64) -> bool {
    (address::FIRST_GLOBAL..address::FIRST_FUNCTION).contains(&number) && (0..1 << 33).contains(&position)
}
