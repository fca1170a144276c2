//! Makes the statements of a dataflow from a module's text.

use std::collections::HashMap;
use std::ops::Range;

use crate::syntax::{self, InstructionText, Operand, StateSpace};

const CARRY: &str = "carry flag";

#[derive(Clone, Debug)]
pub(super) struct Statement {
    pub span: Range<usize>,
    pub opcode: String,
    pub is_guarded: bool,
    pub has_constant: bool,
    /// The line of the source that it comes from, if it is a kernel's own.
    pub line_in_kernel: Option<usize>,
    pub results: Vec<String>,
    /// For a store, only its value.
    pub sources: Vec<String>,
}

#[derive(Debug, Default)]
pub(super) struct Statements {
    pub all: Vec<Statement>,
    /// The type of each family of registers, such as `%rd`.
    pub types: HashMap<String, String>,
}

impl Statement {
    fn new(text: &InstructionText, ptx: &str, line_in_kernel: Option<usize>) -> Self {
        let (results, sources) = text.results_and_sources();
        let values = sources.iter().filter(|it| !matches!(it, Operand::Address(_)));
        let sources = values.clone().chain(&text.guard).flat_map(Operand::names);
        let results = results.iter().flat_map(Operand::names);
        let start = text.text.as_ptr().addr() - ptx.as_ptr().addr();
        Self {
            span: start..start + text.text.len(),
            opcode: text.opcode.to_string(),
            is_guarded: text.guard.is_some(),
            has_constant: values.clone().any(|it| it.names().is_empty()),
            line_in_kernel,
            results: results.chain(text.sets_carry().then_some(CARRY)).map(String::from).collect(),
            sources: sources.chain(text.reads_carry().then_some(CARRY)).map(String::from).collect(),
        }
    }

    pub fn stem(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    pub fn is_sink(&self) -> bool {
        matches!(self.stem(), "st" | "bra")
    }

    pub fn computes(&self) -> bool {
        !self.is_sink() && !matches!(self.stem(), "ld" | "mov" | "cvta")
    }
}

impl Statements {
    /// There are none if the text is no PTX.
    pub fn of(ptx: &str) -> Self {
        let mut read = Self::default();
        for function in syntax::parse(ptx).into_iter().flat_map(|it| it.functions) {
            let mut line = 0;
            for statement in function.body.iter().flatten() {
                match statement {
                    syntax::Statement::Location { position: [_, own, _], .. } => line = *own as usize,
                    syntax::Statement::Declaration(it) if it.space == StateSpace::Register && it.count.is_some() => {
                        read.types.insert(it.name.into(), it.ty.into());
                    }
                    syntax::Statement::Instruction(text) => {
                        read.all.push(Statement::new(text, ptx, function.is_kernel.then_some(line)));
                    }
                    _ => {}
                }
            }
        }
        read
    }
}
