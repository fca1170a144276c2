//! From the tree of a module to instructions that are ready to run.
//!
//! `variables` lays out the module's memory. `function` resolves the names in each body, and `opcodes` types each
//! instruction. `order` then arranges the basic blocks so that divergent threads meet again, and `registers` lets
//! short-lived values share registers. An instruction that cannot be decoded becomes [`Op::Unsupported`], so a kernel
//! runs whatever else its file holds.
//!
//! [`Op::Unsupported`]: crate::instruction::Op::Unsupported

mod accesses;
mod debug_info;
mod frame;
mod function;
mod fusion;
mod modifiers;
mod opcodes;
mod operands;
mod order;
mod registers;
mod variables;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use frame::MAX_LOCAL_BYTES;
pub(crate) use modifiers::type_named;

use crate::instruction::Slot;
use crate::module::{Function, Location, Module, Place};
use crate::syntax::{self, ModuleText, ParseError, Position};

/// What a name means in the whole module.
#[derive(Clone, Copy, Debug)]
enum Global {
    Variable(usize),
    Shared(usize),
    Function(usize),
    /// An `.extern` variable, which another module would define.
    Missing,
}

/// The module so far, and the tables that find things in it.
#[derive(Default)]
struct Builder<'a> {
    module: Module,
    fuses: bool,
    globals: HashMap<&'a str, Global>,
    constants: HashMap<u64, u32>,
    files: HashMap<u64, Arc<str>>,
    locations: HashMap<(Position, Option<u32>), u32>,
    /// The last location that was seen at each position, which is the one that `inlined_at` means.
    latest_locations: HashMap<Position, u32>,
}

impl Builder<'_> {
    fn constant(&mut self, value: u64) -> Slot {
        let constants = &mut self.module.constants;
        Slot::Constant(*self.constants.entry(value).or_insert_with(|| {
            constants.push([value; _]);
            constants.len() as u32 - 1
        }))
    }

    /// `None` for line 0, which is a compiler's mark for code that belongs to no one line.
    fn location(&mut self, position @ [file, line, column]: Position, inlined_at: Option<Position>) -> Option<u32> {
        let outer =
            inlined_at.and_then(|at| self.latest_locations.get(&at).copied().or_else(|| self.location(at, None)));
        let place = Place { file: self.files.get(&file).filter(|_| line != 0)?.clone(), line: line as u32 };
        let locations = &mut self.module.locations;
        let index = *self.locations.entry((position, outer)).or_insert_with(|| {
            locations.push(Location { place, column: column as u32, inlined_at: outer });
            locations.len() as u32 - 1
        });
        self.latest_locations.insert(position, index);
        Some(index)
    }
}

impl Module {
    /// Every instruction is kept as it is written, as when the assembler does not optimise.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        Self::decode(text, false)
    }

    /// Products are fused with sums where an optimising assembler would fuse them.
    pub fn parse_and_fuse(text: &str) -> Result<Self, ParseError> {
        Self::decode(text, true)
    }

    fn decode(text: &str, may_fuse: bool) -> Result<Self, ParseError> {
        let text: ModuleText = syntax::parse(text)?;
        let files = text.files.iter().map(|(&number, path)| (number, path.as_str().into())).collect();
        let mut builder = Builder { files, fuses: may_fuse && !text.is_debug, ..Builder::default() };
        builder.module.is_for_one_architecture = text.is_for_one_architecture;

        // A function may be declared first and defined later, and has one number for both.
        let mut texts = Vec::new();
        for function in &text.functions {
            match *builder.globals.entry(function.name).or_insert(Global::Function(texts.len())) {
                Global::Function(index) if index < texts.len() && function.body.is_none() => {}
                Global::Function(index) if index < texts.len() => texts[index] = function,
                _ => texts.push(function),
            }
        }
        builder.declare_variables(&text.variables)?;

        let described = if text.is_debug { debug_info::local_variables(&text.sections) } else { None };
        for function in texts {
            let decoded: Function = function::decode(&mut builder, function, described.as_ref())?;
            builder.module.functions.push(decoded);
        }
        Ok(builder.module)
    }
}
