//! A PTX module as it is written.

use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct ModuleText<'a> {
    /// It was compiled for a debugger, so each variable has a place of its own in its function's frame.
    pub is_debug: bool,
    /// Its target ends in `a`, as `sm_90a` does.
    pub is_for_one_architecture: bool,
    /// The directives that name its version and its target.
    pub header: Vec<&'a str>,
    pub files: HashMap<u64, String>,
    pub variables: Vec<Declaration<'a>>,
    pub functions: Vec<FunctionText<'a>>,
    /// The sections of debugging information, by name.
    pub sections: HashMap<&'a str, Section<'a>>,
}

#[derive(Debug, Default)]
pub struct Section<'a> {
    pub bytes: Vec<u8>,
    /// A 64-bit address in the section is written as a position in this list, counted from 1.
    pub symbols: Vec<&'a str>,
}

#[derive(Debug)]
pub struct FunctionText<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    pub block_limit: Option<BlockLimit>,
    /// All of it, as it is written.
    pub text: &'a str,
    pub results: Vec<Declaration<'a>>,
    pub parameters: Vec<Declaration<'a>>,
    /// `None` where the function is only declared.
    pub body: Option<Vec<Statement<'a>>>,
}

/// The blocks that a kernel was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockLimit {
    /// `.maxntid`
    AtMost(u64),
    /// `.reqntid`
    Exactly([u64; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateSpace {
    Register,
    Parameter,
    Local,
    Shared,
    Global,
    Constant,
}

#[derive(Clone, Debug)]
pub struct Declaration<'a> {
    pub space: StateSpace,
    /// Without its dot, as in `u32`.
    pub ty: &'a str,
    pub name: &'a str,
    pub alignment: Option<u64>,
    /// `%r<8>` declares this many registers, whose names end in their numbers.
    pub count: Option<u64>,
    /// The elements in all its dimensions. It is 0 for `name[]` with no initialiser.
    pub elements: u64,
    pub is_extern: bool,
    pub initial: Option<Vec<Operand<'a>>>,
    pub line: u32,
    /// As it is written, with any other names that the same statement declares.
    pub text: &'a str,
}

#[derive(Debug)]
pub enum Statement<'a> {
    OpenScope,
    CloseScope,
    Declaration(Declaration<'a>),
    Label(&'a str),
    /// `name: .branchtargets a, b;`
    BranchTargets(&'a str, Vec<&'a str>),
    /// One that only guides the assembler, such as `.pragma`.
    Directive(&'a str),
    /// `.loc`
    Location {
        position: Position,
        inlined_at: Option<Position>,
    },
    Instruction(InstructionText<'a>),
}

/// A file's number, a line and a column.
pub type Position = [u64; 3];

#[derive(Debug)]
pub struct InstructionText<'a> {
    pub guard: Option<Operand<'a>>,
    /// With its modifiers, as in `madc.hi.cc.u32`.
    pub opcode: std::borrow::Cow<'a, str>,
    pub operands: Vec<Operand<'a>>,
    pub line: u32,
    pub text: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    /// A register, a variable, a function or a label, plus a constant.
    Name(&'a str, i64),
    /// `generic(name)`, plus a constant.
    Generic(&'a str, i64),
    /// `!p`
    Negated(&'a str),
    Integer(u64),
    /// `0f3F800000`
    Single(u32),
    Double(f64),
    /// `[name + 4]`
    Address(Box<Operand<'a>>),
    /// `{a, b}`, or in a call `(a, b)`.
    List(Vec<Operand<'a>>),
    /// `p|q`
    Pair(&'a str, &'a str),
}

impl<'a> Operand<'a> {
    /// Every name in it, in order.
    pub fn names(&self) -> Vec<&'a str> {
        match self {
            &Self::Name(name, _) | &Self::Generic(name, _) | &Self::Negated(name) => vec![name],
            &Self::Pair(first, second) => vec![first, second],
            Self::Address(inside) => inside.names(),
            Self::List(items) => items.iter().flat_map(Self::names).collect(),
            Self::Integer(_) | Self::Single(_) | Self::Double(_) => Vec::new(),
        }
    }
}

/// The instructions whose first operand is no result.
const WITHOUT_RESULT: [&str; 12] =
    ["st", "stmatrix", "red", "bra", "brx", "call", "cp", "prefetch", "nanosleep", "bar", "barrier", "pmevent"];

impl<'a> InstructionText<'a> {
    /// The opcode without its modifiers.
    pub fn stem(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    pub fn results_and_sources(&self) -> (&[Operand<'a>], &[Operand<'a>]) {
        let has_result = !WITHOUT_RESULT.contains(&self.stem()) || self.opcode.contains(".red.");
        self.operands.split_at(usize::from(has_result).min(self.operands.len()))
    }

    pub fn reads_carry(&self) -> bool {
        matches!(self.stem(), "addc" | "subc" | "madc")
    }

    pub fn sets_carry(&self) -> bool {
        self.opcode.contains(".cc")
    }
}
