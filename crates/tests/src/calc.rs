//! The calculator: it evaluates a formula on a device, beside the host's answer.
//!
//! Each operation is a launch of its own, and its result feeds the next. So a wrong answer can be pinned on one step.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use clarith_arith::expr::{self, Formula, Structure};
use clarith_arith::float::ulps_in_words;
use clarith_arith::ops::{self, Answer, EvaluatedColumn, Family, Operation, Strategy, Undefined};
use clarith_arith::ulp::UlpMeasurement;
use clarith_arith::{Batch, Name, Tuple, Type, Value};
use clarith_core::backend::{Backend, BuildSettings, UnsuitableBackend};
use clarith_core::worker::{Session, WorkerError};
use clarith_lang::Language;
use clarith_lang::passing::Passing;
use clarith_text::SourceError;

use crate::harness::{CallResult, GROUP_SIZE, Harness, HarnessLaunch, Subject, TestCall, Variant};

#[derive(Debug, thiserror::Error)]
pub enum CalcError {
    /// Operands that an operation does not take.
    #[error("{}", .0.message)]
    Operands(SourceError),
    #[error("{}", .0.in_full())]
    Device(#[from] WorkerError),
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
    pub actual: Option<CallResult>,
    pub is_wrong: bool,
    /// Of the device's result, if that is a float.
    pub measure: Option<UlpMeasurement>,
}

#[derive(Clone, Debug)]
pub struct Calculation {
    /// The device's answer; without a device, the host's.
    pub value: Value,
    /// The host's own answer for the whole formula.
    pub reference: Result<Value, Undefined>,
    /// `None` without a device, or where the language defines no answer.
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
        let last = self.steps.last().filter(|step| step.operation.reports_carry)?;
        let reported = last.actual.as_ref().and_then(|call_result| call_result.carry);
        reported.or(last.expected.as_ref().ok().map(|answer| answer.wrapped))
    }
}

/// One device's calculator. It keeps a program for each operation that it has used.
pub struct Calculator {
    session: Session,
    settings: BuildSettings,
    harnesses: HashMap<(&'static str, Type), Arc<Harness>>,
    /// What the harnesses were built for.
    structure: Structure,
}

impl Calculator {
    pub fn new(session: Session, settings: &BuildSettings) -> Result<Self, UnsuitableBackend> {
        let settings = settings.resolve(session.device())?;
        Ok(Self { session, settings, harnesses: HashMap::new(), structure: Structure::None })
    }

    pub fn backend(&self) -> Backend {
        self.settings.backend
    }

    pub fn device_label(&self) -> &str {
        &self.session.device().label
    }

    pub fn evaluate(&mut self, formula: &Formula) -> Result<Calculation, CalcError> {
        if self.structure != formula.structure {
            self.harnesses.clear();
            self.structure = formula.structure.clone();
        }
        calculate(formula, Some(self))
    }

    fn harness(&mut self, operation: Operation) -> Result<Arc<Harness>, CalcError> {
        if let Some(harness) = self.harnesses.get(&(operation.name, operation.ty)) {
            return Ok(harness.clone());
        }
        let device = self.session.device();
        if device.language() == Language::OpenCl && [operation.ty, operation.result_type()].contains(&Type::Bf16) {
            return Err(CalcError::Unsupported("OpenCL C has no bf16".into()));
        }
        let subject =
            Subject::in_structure(operation, &self.structure, (device.language(), self.settings.backend), true)
                .map_err(|it| CalcError::Unsupported(it.to_string()))?
                .ok_or_else(|| {
                    CalcError::Unsupported(format!(
                        "{} has no `{}` of {}",
                        device.language(),
                        operation.name,
                        operation.ty
                    ))
                })?;
        subject.language_option(&self.settings.options, device).map_err(CalcError::Unsupported)?;
        let test_call = TestCall::new(subject.into(), Variant::SCALAR, &self.settings.options, device);
        let harness = Arc::new(Harness::new(vec![test_call], &self.settings, device));
        harness.warm_up(&mut self.session)?;
        self.session.offer_to_cache(&harness.program);
        self.harnesses.insert((operation.name, operation.ty), harness.clone());
        Ok(harness)
    }

    fn carry_out(&mut self, step: &mut Step, notes: &mut Vec<String>) -> Result<Value, CalcError> {
        let harness = self.harness(step.operation)?;
        let test_call = &harness.test_calls[0];
        if self.backend() == Backend::Lanes
            && test_call.subject.passing != Passing::Lanes
            && !step.operation.ty.is_native()
        {
            notes.push(format!("the lanes back end has no `{}`, so the portable one ran it", step.operation.name));
        }
        let operands: Tuple = step.operation.operands.iter().copied().zip(step.operands.clone()).collect();
        let inputs = Batch::of(vec![&operands; test_call.tuples_per_item()]);
        let limit = self.session.pool().limits.launch;
        let ran = harness
            .run(&mut self.session, HarnessLaunch { test_call: 0, batches: &[&inputs], group: GROUP_SIZE, limit })?;
        let (expected, actual) = (test_call.oracle.expect(&inputs), &ran.results[0]);
        if self.structure != Structure::None && !expected.admitted[0] {
            return Err(CalcError::Operands(SourceError::new(
                step.span.clone(),
                "an operand of this is not below the modulus",
            )));
        }
        step.is_wrong = expected.admitted[0] && !test_call.wrong_rows(&inputs, &expected.outputs, actual).is_empty();
        let checker = test_call.oracle.ulp_checker(Name::R).filter(|_| expected.admitted[0]);
        step.measure = checker.map(|it| it.measure(&it.row(&operands), actual.outputs[Name::R].value(0).word()));
        notes.extend(step.error());
        for (name, _) in &test_call.subject.spec.signature.further_results {
            notes.push(format!(
                "`{}` also gave {name} = {}",
                step.operation.name,
                actual.outputs[*name].value(0).literal()
            ));
        }
        Ok(step.actual.insert(actual.call_result(Name::R, 0)).value.clone())
    }
}

/// The same steps without a device.
pub fn on_host(formula: &Formula) -> Result<Calculation, CalcError> {
    calculate(formula, None)
}

fn calculate(formula: &Formula, device: Option<&mut Calculator>) -> Result<Calculation, CalcError> {
    let mut trace = Trace { device, steps: Vec::new(), notes: Vec::new() };
    let mut outcome = Ok(());
    let results = formula.root.evaluate_by_steps(&Batch::default(), false, &mut |step| {
        if outcome.is_ok() {
            outcome = trace.take(step);
        }
    });
    outcome?;
    let Trace { device, steps, mut notes } = trace;
    let value = Value::new(formula.root.ty, results.numbers.get(0));
    // The formula's own shifts are OpenCL C's.
    let wide_shift =
        steps.iter().find_map(|step| step.expected.clone().err().filter(|why| *why == Undefined::WideShift));
    let reference = wide_shift.map_or_else(|| formula.value().map(|answer| answer.value), Err);
    let is_wrong = steps.iter().any(|step| step.is_wrong);
    let agree = device.filter(|_| is_wrong || reference.is_ok()).map(|_| !is_wrong);
    let is_approximate = steps.iter().any(|step| step.error().is_some());
    if agree == Some(true)
        && !is_approximate
        && reference.as_ref().is_ok_and(|reference| reference.decimal() != value.decimal())
    {
        notes.push(
            "the language allows the device this other answer, as when it flushes a subnormal or chooses between zeros"
                .into(),
        );
    }
    let mut seen = std::collections::HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    let wrapped = steps.iter().any(|step| step.expected.as_ref().is_ok_and(|answer| answer.wrapped));
    Ok(Calculation { value, reference, agree, wrapped, steps, notes })
}

struct Trace<'a> {
    device: Option<&'a mut Calculator>,
    steps: Vec<Step>,
    notes: Vec<String>,
}

impl Trace<'_> {
    /// Records a step, and puts the device's result in place of the host's.
    fn take(&mut self, expr::Step { operation, span, arguments, results }: expr::Step) -> Result<(), CalcError> {
        let value = |(argument, &name): (&EvaluatedColumn, _)| {
            Value::new(operation.operand_type(name), argument.numbers.get(0))
        };
        let operands = Vec::from_iter(arguments.iter().zip(operation.operands).map(value));
        let is_cuda = self.device.as_ref().is_some_and(|it| it.session.device().language() == Language::Cuda);
        let expected = if is_cuda { ops::in_cpp(operation) } else { operation }.answer(&operands, false);
        let mut step =
            Step { operation, span: span.clone(), operands, expected, actual: None, is_wrong: false, measure: None };
        self.notes.extend(step.note());
        match (&step.expected, &mut self.device) {
            // What a device makes of an undefined operator is worth seeing. A broken contract is not.
            (expected, Some(device)) if expected.is_ok() || (operation.ty.is_native() && !operation.is_in_library) => {
                *results = EvaluatedColumn::repeating(&device.carry_out(&mut step, &mut self.notes)?, 1);
            }
            (Ok(_), _) => {}
            (Err(why), _) => return Err(CalcError::Operands(SourceError::new(span.clone(), why.to_string()))),
        }
        self.steps.push(step);
        Ok(())
    }
}

impl Step {
    /// Where the device's result is not the nearest one.
    fn error(&self) -> Option<String> {
        let UlpMeasurement { ulps, allowed, .. } = self.measure?;
        let ulps = ulps.filter(|ulps| *ulps > 0.5 && ulps.is_finite())?;
        let bound = allowed
            .map_or("the language sets no bound".into(), |it| format!("the language allows {}", ulps_in_words(it)));
        Some(format!("`{}` is {} ulps from exact, and {bound}", self.operation.name, ulps_in_words(ulps)))
    }

    fn divides_by_zero(&self) -> bool {
        let divides = matches!(self.operation.strategy, Strategy::Quotient | Strategy::WideQuotient)
            || self.operation.is_modular();
        divides && !self.operation.ty.is_native() && self.operands.last().is_some_and(|it| it.bits().is_zero())
    }

    fn note(&self) -> Option<String> {
        let (name, ty) = (self.operation.name, self.operation.ty);
        let answer = match &self.expected {
            Ok(answer) => answer,
            Err(why) => return Some(format!("{why}, so any answer from `{name}` is allowed")),
        };
        if let Some(stand_in) = self.operation.stand_in.filter(|&it| answer.value.number() == it.into()) {
            return Some(format!("`{name}` has no result here, and gives {stand_in} in its place"));
        }
        if self.divides_by_zero() {
            return Some(format!(
                "`{name}` has no result for a zero divisor; the library gives 0 in its place, as the EVM does"
            ));
        }
        if let Some(encoding) =
            self.operation.function().and_then(|it| it.encoding()).filter(|_| !answer.value.ty.is_float())
        {
            return Some(format!(
                "the code {} is {} in {}",
                answer.value.hex(),
                Value::new(encoding.ty, answer.value.word()).decimal(),
                encoding.ty
            ));
        }
        let result = answer.value.ty;
        match self.operation.promoted_answer(&self.operands) {
            Some(promoted) if answer.wrapped => Some(format!(
                "{ty} operands are promoted to int, where `{name}` gives {}; stored as {result} that is {}",
                promoted.decimal(),
                answer.value.decimal()
            )),
            Some(_) if matches!(self.operation.family, Family::Shift) => Some(format!(
                "{ty} operands are promoted to int, so a shift count is taken modulo 32; in a vector it is modulo {}",
                ty.bits()
            )),
            Some(_) => Some(format!("{ty} operands are promoted to int, and the result fits {result} again")),
            None => answer.wrapped.then(|| format!("`{name}` wrapped modulo 2^{}", result.bits())),
        }
    }
}
