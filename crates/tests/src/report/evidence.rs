//! What a failed case has to show: its wrong values, its diagnosis, its source and the driver's logs.
//!
//! Sweeps, suites and fuzzing each find something different, so [`Finding`] has a variant for each.

use clarith_arith::expr::{Formula, Scope};
use clarith_arith::programs::FuzzCase;
use clarith_arith::{Name, Type, Value};
use clarith_text::CaseId;
use serde::{Deserialize, Serialize};

use super::counterexample::Counterexample;
use super::diagnosis::{Diagnosis, Reproducer};
use super::element_map::ElementMap;
use super::fault_map::{Cell, FaultMap};
use super::whole_kernel::{ElementOrigin, KernelMistake};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    pub finding: Finding,
    pub source: Option<Excerpt>,
    pub build_log: Option<String>,
    /// What the driver and the kernel printed.
    pub output: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Finding {
    /// The case passed, or ended before it had results.
    #[default]
    Nothing,
    /// From a sweep or a check.
    Results(WrongResults),
    /// From a suite.
    Memory(WrongMemory),
    /// From fuzzing.
    Program(WrongProgram),
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrongProgram {
    /// A function `f`, in one line.
    pub text: String,
    /// A vector's lanes are operands of their own, and the results are those of the first wrong lane.
    pub example: Option<Counterexample>,
    pub nodes: Vec<ProgramNode>,
    /// The first wrong lane's computation, as an expression for the calculator.
    pub expression: Option<String>,
    /// A program's diagnosis has no patterns.
    pub diagnosis: Diagnosis,
    /// An earlier finding that seems to have the same cause.
    pub like: Option<CaseId>,
    pub reproducer: Option<Reproducer>,
}

/// One node of a random program. In a program's list, each node comes before its operands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramNode {
    pub depth: usize,
    pub label: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub expected: String,
    /// For an inner node, this is what it gave when run as a program of its own. A leaf has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
}

impl ProgramNode {
    pub fn is_wrong(&self) -> bool {
        self.actual.as_ref().is_some_and(|actual| *actual != self.expected)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrongResults {
    /// How many distinct tuples of operands gave a wrong result.
    pub failed: u64,
    pub example: Counterexample,
    pub analysis: Analysis,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WrongMemory {
    pub buffers: Vec<WrongBuffer>,
    pub overruns: Vec<Overrun>,
    /// Piglit's comparison would have passed it.
    pub is_strict_only: bool,
    /// The first wrong value, if any is.
    pub example: Option<Counterexample>,
    /// Present if the case's operation was recognised.
    pub analysis: Option<Analysis>,
    /// What the simulator saw the kernel do that it must not.
    pub mistakes: Vec<KernelMistake>,
    /// Who is at fault, where no operation was recognised.
    pub diagnosis: Option<Diagnosis>,
    /// A miscompile, shrunk to a few instructions of PTX.
    pub reproducer: Option<Reproducer>,
}

/// The operation that a case was meant to compute, and the diagnosis that knowing it allows.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// As in `mod(a, b)`.
    pub operation: String,
    /// The type that the operation is read at.
    pub ty: Type,
    /// The flags that change the operation's meaning from the calculator's, such as `--exact`.
    pub flags: Vec<String>,
    pub diagnosis: Diagnosis,
    pub map: Option<FaultMap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrongBuffer {
    pub argument: u32,
    /// How many components are wrong, out of `total`.
    pub wrong: usize,
    pub total: usize,
    /// The first wrong components, among their neighbours.
    pub elements: Vec<BufferElement>,
    /// The components in a row, if the expected array has several axes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub columns: Option<usize>,
    /// Where the wrong components lie, in sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub layout: Vec<String>,
    /// That of the first wrong component.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<ElementOrigin>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub map: Option<ElementMap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferElement {
    /// Counts components, so that the first of `int4[1]` is 4.
    pub index: usize,
    pub expected: Value,
    pub actual: Value,
    pub wrong: bool,
    /// It still holds what the buffer was filled with.
    pub unwritten: bool,
}

/// A write outside a buffer, or into one that is only an input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overrun {
    pub argument: u32,
    pub place: OverrunPlace,
    /// The furthest byte's distance from the buffer, or in an input its offset.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OverrunPlace {
    BeforeStart,
    PastEnd,
    Input,
}

impl std::fmt::Display for Overrun {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (argument, bytes) = (self.argument, clarith_text::counted(self.bytes, "byte"));
        match self.place {
            OverrunPlace::BeforeStart => {
                write!(formatter, "wrote up to {bytes} before the start of argument {argument}")
            }
            OverrunPlace::PastEnd => write!(formatter, "wrote up to {bytes} past the end of argument {argument}"),
            OverrunPlace::Input => {
                write!(formatter, "changed byte {} of argument {argument}, which is only an input", self.bytes)
            }
        }
    }
}

/// Some lines of source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// A file's path, or the name of something built in.
    pub origin: String,
    pub first_line: usize,
    pub text: String,
}

impl Excerpt {
    pub const MAX_LINE_CHARS: usize = 400;
}

impl Analysis {
    /// `None` where the formula alone does not give the expected results.
    pub fn formula(&self) -> Option<Formula> {
        Formula::parse(&self.operation, &Scope::with_operands(self.ty)).ok().filter(|_| self.flags.is_empty())
    }
}

/// `mod(a, b) on char`.
impl std::fmt::Display for Analysis {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} on {}", self.operation, self.ty)?;
        self.flags.iter().try_for_each(|flag| write!(formatter, ", {flag}"))
    }
}

impl From<Finding> for Box<Evidence> {
    fn from(finding: Finding) -> Self {
        Self::new(Evidence { finding, ..Evidence::default() })
    }
}

impl Evidence {
    pub fn example(&self) -> Option<&Counterexample> {
        match &self.finding {
            Finding::Nothing => None,
            Finding::Results(results) => Some(&results.example),
            Finding::Memory(memory) => memory.example.as_ref(),
            Finding::Program(program) => program.example.as_ref(),
        }
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        match &self.finding {
            Finding::Nothing | Finding::Program(_) => None,
            Finding::Results(results) => Some(&results.analysis),
            Finding::Memory(memory) => memory.analysis.as_ref(),
        }
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        let of_program = self.program().map(|program| &program.diagnosis);
        self.analysis().map(|analysis| &analysis.diagnosis).or(of_program).or_else(|| self.memory()?.diagnosis.as_ref())
    }

    pub fn program(&self) -> Option<&WrongProgram> {
        match &self.finding {
            Finding::Program(program) => Some(program),
            _ => None,
        }
    }

    fn memory(&self) -> Option<&WrongMemory> {
        match &self.finding {
            Finding::Memory(memory) => Some(memory),
            _ => None,
        }
    }

    pub fn buffers(&self) -> &[WrongBuffer] {
        self.memory().map_or(&[], |memory| &memory.buffers)
    }

    pub fn mistakes(&self) -> &[KernelMistake] {
        self.memory().map_or(&[], |memory| &memory.mistakes)
    }

    pub fn overruns(&self) -> &[Overrun] {
        self.memory().map_or(&[], |memory| &memory.overruns)
    }

    pub fn is_strict_only(&self) -> bool {
        self.memory().is_some_and(|memory| memory.is_strict_only)
    }

    pub fn formula(&self) -> Option<Formula> {
        self.analysis()?.formula()
    }

    pub fn map(&self) -> Option<&FaultMap> {
        self.analysis()?.map.as_ref()
    }

    pub fn cells(&self) -> Option<Vec<Cell>> {
        self.map()?.cells(self.formula()?)
    }

    /// The failing computation as the calculator takes it, with its type.
    pub fn expression(&self) -> Option<(String, Type)> {
        if let Some(program) = self.program() {
            return Some((program.expression.clone()?, FuzzCase::CALCULATED_AT));
        }
        let (formula, example) = self.formula().zip(self.example())?;
        let operands = example.operands.iter().filter_map(|it| Some((it.name.parse().ok()?, it.value.clone())));
        let result = example.result.as_ref().and_then(|name| name.parse().ok()).unwrap_or(Name::R);
        let text = formula.with_values(result, &operands.collect());
        // A check may use widths and operations that no device has.
        let is_calculable = formula.ty.has_operations() && Formula::parse(&text, &Scope::new(formula.ty)).is_ok();
        is_calculable.then_some((text, formula.ty))
    }
}
