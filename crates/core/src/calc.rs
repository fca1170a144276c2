//! Evaluating a formula on a device, one launch for each operation, beside the host's answer.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use clarith_text::Mistake;

use crate::backend::{Backend, BuildSettings, CannotRunPtx};
use crate::emulation::EmulationError;
use crate::expr::{Formula, Node, Term};
use crate::harness::{Form, Harness, Probe, Reading, Subject, Variant};
use crate::ops::{Answer, Operands, Operation, Undefined};
use crate::value::{Bits, Type, Value};
use crate::worker::{Fault, Session};

#[derive(Debug, thiserror::Error)]
pub enum CalcError {
    /// Operands that an operation does not take.
    #[error("{}", .0.message)]
    Mistake(Mistake),
    #[error("{}", .0.in_full())]
    Device(#[from] Fault),
    #[error(transparent)]
    Emulation(#[from] EmulationError),
    #[error("{0}")]
    Unsupported(String),
}

/// One operation of a formula, as it was carried out.
#[derive(Clone, Debug)]
pub struct Step {
    pub operation: Operation,
    /// Its bytes in the formula's text.
    pub span: Range<usize>,
    pub operands: Vec<Value>,
    /// The host's answer for these operands.
    pub expected: Result<Answer, Undefined>,
    /// `None` without a device.
    pub actual: Option<Reading>,
    pub is_wrong: bool,
}

#[derive(Clone, Debug)]
pub struct Calculation {
    /// The device's answer; without a device, the host's.
    pub value: Value,
    /// The host's own answer for the whole formula.
    pub reference: Result<Value, Undefined>,
    /// `None` without a device, or where OpenCL defines no answer.
    pub agree: Option<bool>,
    /// Some step's exact result did not fit its type.
    pub wrapped: bool,
    /// Innermost first.
    pub steps: Vec<Step>,
    /// What a user should know to read the answer: wrapping, promotion, undefined results.
    pub notes: Vec<String>,
}

impl Calculation {
    /// The carry or borrow out of the outermost operation, if that is a sum or a difference.
    pub fn carry(&self) -> Option<bool> {
        let last = self.steps.last().filter(|step| step.operation.reports_carry())?;
        last.actual.and_then(|reading| reading.carry).or(last.expected.ok().map(|answer| answer.wrapped))
    }
}

/// One device's calculator. It keeps a program for each operation that it has used.
pub struct Calculator {
    session: Session,
    settings: BuildSettings,
    harnesses: HashMap<(&'static str, Type), Arc<Harness>>,
}

impl Calculator {
    pub fn new(session: Session, settings: &BuildSettings) -> Result<Self, CannotRunPtx> {
        let settings = settings.resolve(session.device())?;
        Ok(Self { session, settings, harnesses: HashMap::new() })
    }

    pub fn backend(&self) -> Backend {
        self.settings.backend
    }

    pub fn device_label(&self) -> &str {
        &self.session.device().label
    }

    pub fn evaluate(&mut self, formula: &Formula) -> Result<Calculation, CalcError> {
        calculate(formula, Some(self))
    }

    fn harness(&mut self, operation: Operation) -> Result<Arc<Harness>, CalcError> {
        if let Some(harness) = self.harnesses.get(&(operation.name, operation.ty)) {
            return Ok(harness.clone());
        }
        let device = self.session.device();
        let subject = Subject::of(operation, self.settings.backend, None);
        subject.language_option(device).map_err(CalcError::Unsupported)?;
        let probe = Probe::new(subject.into(), Variant::SCALAR, device.may_flush(&self.settings.options));
        let harness = Arc::new(Harness::new(vec![probe], &self.settings, device)?);
        harness.warm_up(&mut self.session)?;
        self.session.offer_to_cache(&harness.program);
        self.harnesses.insert((operation.name, operation.ty), harness.clone());
        Ok(harness)
    }

    fn carry_out(&mut self, step: &mut Step, notes: &mut Vec<String>) -> Result<Value, CalcError> {
        let harness = self.harness(step.operation)?;
        let probe = &harness.probes[0];
        if self.backend() == Backend::Lanes && probe.subject.form == Form::Struct {
            notes.push(format!("the lanes back end has no `{}`, so the portable one ran it", step.operation.name));
        }
        let mut operands = Operands::default();
        step.operation.slots.iter().zip(&step.operands).for_each(|(&slot, value)| operands[slot] = value.low());
        let limit = self.session.pool().limits.launch;
        let actual = harness.run(&mut self.session, 0, &[operands], limit)?.readings[0];
        step.is_wrong = probe.expected(&operands).is_some_and(|expected| !probe.accepts(&operands, &expected, &actual));
        step.actual = Some(actual);
        Ok(actual.value)
    }
}

/// The same working without a device.
pub fn on_host(formula: &Formula) -> Result<Calculation, CalcError> {
    calculate(formula, None)
}

fn calculate(formula: &Formula, device: Option<&mut Calculator>) -> Result<Calculation, CalcError> {
    let mut working = Working { device, steps: Vec::new(), notes: Vec::new() };
    let value = working.evaluate(&formula.root)?;
    let Working { device, steps, mut notes } = working;
    let reference = formula.evaluate(&Operands::default(), false).map(|answer| answer.value);
    let is_wrong = steps.iter().any(|step| step.is_wrong);
    let agree = device.filter(|_| is_wrong || reference.is_ok()).map(|_| !is_wrong);
    if agree == Some(true) && reference.is_ok_and(|reference| reference.decimal() != value.decimal()) {
        notes.push("the device flushed a subnormal to zero, which OpenCL allows it to do".into());
    }
    let mut seen = std::collections::HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    let wrapped = steps.iter().any(|step| step.expected.is_ok_and(|answer| answer.wrapped));
    Ok(Calculation { value, reference, agree, wrapped, steps, notes })
}

struct Working<'a> {
    device: Option<&'a mut Calculator>,
    steps: Vec<Step>,
    notes: Vec<String>,
}

impl Working<'_> {
    fn evaluate(&mut self, node: &Node) -> Result<Value, CalcError> {
        let (operation, nodes) = match &node.term {
            Term::Constant(value) => return Ok(*value),
            Term::Operand(_, ty) => return Ok(Value::of(*ty, Bits::ZERO)),
            Term::Apply(operation, nodes) => (*operation, nodes),
        };
        let mut operands = Vec::new();
        for (node, &slot) in nodes.iter().zip(operation.slots) {
            operands.push(self.evaluate(node)?.cast(operation.operand_type(slot)));
        }
        let expected = operation.evaluate([0, 1, 2].map(|at| operands.get(at).map_or(Bits::ZERO, Value::low)), false);
        let mut step = Step { operation, span: node.span.clone(), operands, expected, actual: None, is_wrong: false };
        self.notes.extend(step.notes());
        let value = match (expected, &mut self.device) {
            // What a device makes of an undefined operator is worth seeing. A broken contract is not.
            (_, Some(device)) if expected.is_ok() || !operation.ty.is_big() => {
                device.carry_out(&mut step, &mut self.notes)?
            }
            (Ok(answer), _) => answer.value,
            (Err(why), _) => return Err(CalcError::Mistake(Mistake::new(node.span.clone(), why))),
        };
        self.steps.push(step);
        Ok(value)
    }
}

impl Step {
    fn notes(&self) -> Option<String> {
        let (name, ty) = (self.operation.name, self.operation.ty);
        let answer = match self.expected {
            Ok(answer) => answer,
            Err(why) => return Some(format!("{why}, so any answer from `{name}` is allowed")),
        };
        let result = answer.value.ty;
        let promoted = self.operation.is_promoted().then(|| self.operation.exact(&self.operands)).flatten();
        match promoted {
            Some(exact) if answer.wrapped => Some(format!(
                "{ty} operands are promoted to int, where `{name}` gives {exact}; stored as {result} that is {}",
                answer.value.decimal()
            )),
            Some(_) if matches!(name, "shl" | "shr") => Some(format!(
                "{ty} operands are promoted to int, so a shift count is taken modulo 32; in a vector it is modulo {}",
                ty.bits()
            )),
            Some(_) => Some(format!("{ty} operands are promoted to int, and the result fits {result} again")),
            None => answer.wrapped.then(|| format!("`{name}` wrapped modulo 2^{}", result.bits())),
        }
    }
}
