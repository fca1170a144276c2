//! What a failure shows: values, buffers, logs and source.

use clarith_arith::expr::{Formula, Scope};
use clarith_arith::programs::FuzzCase;
use clarith_arith::{Name, Tuple, Type, Value};
use clarith_text::CaseId;
use serde::{Deserialize, Serialize};

use super::stored::StoredEvidence;
use super::{Diagnosis, FaultMap, OtherResult, PointName, ProgramNode, Reproducer};
use crate::harness::CallResult;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "StoredEvidence", from = "StoredEvidence")]
pub struct Evidence {
    pub finding: Finding,
    pub source: Option<Excerpt>,
    pub build_log: Option<String>,
    /// What the driver and the kernel printed.
    pub output: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Finding {
    /// It passed, or never came to results.
    #[default]
    Nothing,
    /// Of a sweep or a check.
    Results(WrongResults),
    /// Of a suite's case.
    Memory(WrongMemory),
    /// Of fuzzing.
    Program(WrongProgram),
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrongProgram {
    /// A function `f` of OpenCL C, in one line.
    pub text: String,
    /// A vector's lanes are operands of their own, and the results are those of the first wrong lane.
    pub example: Option<Counterexample>,
    pub nodes: Vec<ProgramNode>,
    /// That lane, as the calculator takes it.
    pub expression: Option<String>,
    /// It has no patterns.
    pub diagnosis: Diagnosis,
    /// An earlier finding that seems to have the same cause.
    pub like: Option<CaseId>,
    pub reproducer: Option<Reproducer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrongResults {
    /// Distinct tuples of operands.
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
    /// Where the case's operation was recognised.
    pub analysis: Option<Analysis>,
}

/// One tuple that went wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub operands: Vec<Operand>,
    pub expected: Value,
    /// `None` if the kernel never returned.
    pub actual: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carry: Option<Carry>,
    /// The simplest kernel that still fails, in a sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    /// Which result the values are of, unless that is `r`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// The size of the user's limbs, where they are full and that is not 32.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limb_bits: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_results: Vec<OtherResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<PointName>,
}

/// What can be said once it is known what was to be computed.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// As in `mod(a, b)`.
    pub operation: String,
    /// The type that the operation is read at.
    pub ty: Type,
    /// Those under which the calculator would not give the expected results, such as `--exact`.
    pub flags: Vec<String>,
    pub diagnosis: Diagnosis,
    pub map: Option<FaultMap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    /// `a`, or where the operation is unknown `argument 1`.
    pub name: String,
    #[serde(flatten)]
    pub value: Value,
}

impl Counterexample {
    pub fn new(operands: &Tuple, expected: &CallResult, actual: Option<&CallResult>) -> Self {
        let operand = |(name, value): (_, &Value)| Operand { name: format!("{name}"), value: value.clone() };
        let carries = expected.carry.zip(actual.and_then(|actual| actual.carry));
        let operands = operands.iter().map(operand).collect();
        Self {
            carry: carries.map(|(expected, actual)| Carry { expected, actual }),
            result: (expected.name != Name::R).then(|| expected.name.to_string()),
            ..Self::plain(operands, expected.value.clone(), actual.map(|actual| actual.value.clone()))
        }
    }

    pub fn plain(operands: Vec<Operand>, expected: Value, actual: Option<Value>) -> Self {
        Self {
            operands,
            expected,
            actual,
            carry: None,
            shape: None,
            result: None,
            limb_bits: None,
            other_results: Vec::new(),
            points: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carry {
    pub expected: bool,
    pub actual: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrongBuffer {
    pub argument: u32,
    /// Counts of components.
    pub wrong: usize,
    pub total: usize,
    /// The first wrong components, among their neighbours.
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Element {
    /// Counts components, so that the first of `int4[1]` is 4.
    pub index: usize,
    pub expected: Value,
    pub actual: Value,
    pub wrong: bool,
    /// It still holds what the buffer was filled with.
    pub unwritten: bool,
}

/// A write that no case allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overrun {
    pub argument: u32,
    pub place: Place,
    /// The furthest byte's distance from the buffer, or in an input its offset.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    BeforeStart,
    PastEnd,
    Input,
}

impl std::fmt::Display for Overrun {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (argument, bytes) = (self.argument, clarith_text::counted(self.bytes, "byte"));
        match self.place {
            Place::BeforeStart => write!(formatter, "wrote up to {bytes} before the start of argument {argument}"),
            Place::PastEnd => write!(formatter, "wrote up to {bytes} past the end of argument {argument}"),
            Place::Input => {
                write!(formatter, "changed byte {} of argument {argument}, which is only an input", self.bytes)
            }
        }
    }
}

/// Some lines of OpenCL C.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// A file's path, or the name of something built in.
    pub origin: String,
    pub first_line: usize,
    pub text: String,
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
        self.analysis().map(|analysis| &analysis.diagnosis).or(self.program().map(|program| &program.diagnosis))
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

    pub fn overruns(&self) -> &[Overrun] {
        self.memory().map_or(&[], |memory| &memory.overruns)
    }

    pub fn is_strict_only(&self) -> bool {
        self.memory().is_some_and(|memory| memory.is_strict_only)
    }

    pub fn formula(&self) -> Option<Formula> {
        self.analysis()?.formula()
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
