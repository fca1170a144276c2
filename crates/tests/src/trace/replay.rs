//! Decides the result of each step of a traced run, and records the steps.

use std::cmp::Ordering;

use clarith_arith::float::{self, Format, Operands};
use clarith_arith::ops::{self, Family, Notation, Operation};
use clarith_arith::ulp::Bound;
use clarith_arith::{FastMath, Type, Value};
use clarith_lang::Language;
use clarith_ptx::float_trace::{Arithmetic, FloatStep, Operand, Prototype, StepKind};
use clarith_ptx::instruction::{FloatOp, Relation, Rounding};
use clarith_ptx::{Place, Site};

use super::alone::{Answer, OperationsAlone, Request};
use super::operations::{self, name_of, our_type, ptx_type};

#[derive(Clone, Copy)]
pub struct Replay<'a> {
    pub results: StepResults,
    pub fusion: Fusion,
    pub edit: Option<&'a FloatEdit>,
}

impl Replay<'_> {
    pub const NEAREST: Self = Self { results: StepResults::Nearest, fusion: Fusion::None, edit: None };
}

/// Where the results of the steps come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepResults {
    /// Each is correctly rounded.
    Nearest,
    /// A step that need not be correctly rounded takes the device's result, if that is within its bound.
    WithinBounds,
    /// Such a step takes the device's result, whatever that is.
    Inexact,
    /// Every step does.
    Device,
}

/// Which product is fused with a sum that has one or two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fusion {
    None,
    First,
    Last,
}

/// A change to each step that one operator or call of the source makes.
#[derive(Clone)]
pub struct FloatEdit {
    pub site: Site,
    /// One instruction may stand for a product and a sum, so the step's name is needed too.
    pub name: String,
    pub change: Change,
}

#[derive(Clone)]
pub enum Change {
    /// The operand at this position is the second value, where it was the first.
    Constant(usize, Value, Value),
    Operation(Operation),
    Relation(Relation),
    /// The result is the first operand.
    LeftOut,
}

#[derive(Clone)]
pub struct TracedOperand {
    pub value: Value,
    /// The step that gave it, apart from its sign.
    pub origin: Option<usize>,
}

#[derive(Clone)]
pub struct TracedStep {
    pub site: Site,
    pub place: Place,
    /// As the source has it, such as `+` or `__expf`.
    pub name: String,
    /// A comparison has a relation instead. A step with neither is known only by the simulator's result.
    pub operation: Option<Operation>,
    pub relation: Option<Relation>,
    pub operands: Vec<TracedOperand>,
    pub result: Value,
    /// It trades accuracy for speed.
    pub is_fast: bool,
    /// The language lets its result differ from the correctly rounded one.
    pub is_inexact: bool,
    /// It is a sum or a product whose rounding a compiler may leave out.
    pub is_fusable: bool,
    /// For a sum, how many of its terms are such products.
    pub fusable_products: usize,
    /// For a product, it went into a sum without being rounded.
    pub is_fused: bool,
    /// What the device gave for it alone.
    pub answer: Option<Answer>,
}

pub fn number(value: &Value) -> f64 {
    if value.ty.is_float() { float::widen(value.ty, value.word()) } else { value.ty.number(value.word()) as f64 }
}

pub fn holds(relation: Relation, left: f64, right: f64) -> bool {
    match left.partial_cmp(&right) {
        Some(Ordering::Less) => relation.less,
        Some(Ordering::Equal) => relation.equal,
        Some(Ordering::Greater) => relation.greater,
        None => relation.unordered,
    }
}

fn negated(value: &Value) -> Value {
    Value::new(value.ty, value.word() ^ Format::of(value.ty).sign())
}

impl TracedStep {
    pub fn number(&self) -> f64 {
        number(&self.result)
    }

    pub fn arguments(&self) -> Vec<Value> {
        self.operands.iter().map(|operand| operand.value.clone()).collect()
    }

    /// As in `1.0 + -0.99` or `tanh(-3.5)`.
    pub fn expression(&self) -> String {
        let arguments = Vec::from_iter(self.operands.iter().map(|operand| operand.value.decimal()));
        match self.name.contains(char::is_alphabetic) || arguments.len() == 1 {
            true if self.name.starts_with('(') => format!("{}{}", self.name, arguments[0]),
            true => format!("{}({})", self.name, arguments.join(", ")),
            false => arguments.join(&format!(" {} ", self.name)),
        }
    }

    /// As in `1.0 + -0.75 = 0.25`, or `2.0 < 3.0 is true`.
    pub fn equation(&self) -> String {
        match (self.relation.and_then(Relation::operator), &self.operands[..]) {
            (Some(operator), [left, right]) => {
                format!("{} {operator} {} is {}", left.value.decimal(), right.value.decimal(), self.result.word() == 1)
            }
            _ => format!("{} = {}", self.expression(), self.result.decimal()),
        }
    }

    pub fn is_sum(&self) -> bool {
        self.operation.is_some_and(|it| matches!(it.notation, Notation::Infix("+" | "-")))
    }

    fn is_product(&self) -> bool {
        self.operation.is_some_and(|it| it.notation == Notation::Infix("*"))
    }
}

pub struct Replayer<'a> {
    language: Language,
    replay: Replay<'a>,
    alone: Option<&'a mut OperationsAlone>,
    pub steps: Vec<TracedStep>,
    /// For each step that the tracer has counted, its position in `steps`.
    positions: Vec<usize>,
}

impl<'a> Replayer<'a> {
    pub fn new(language: Language, replay: Replay<'a>, alone: Option<&'a mut OperationsAlone>) -> Self {
        Self { language, replay, alone, steps: Vec::new(), positions: Vec::new() }
    }

    pub fn step_numbered(&self, number: usize) -> usize {
        self.positions[number]
    }

    /// The step as the simulator ran it, and how a device would run it alone.
    fn describe(&self, step: &FloatStep) -> (TracedStep, Option<Request>) {
        let operand = |it: &Operand| TracedOperand {
            value: Value::new(our_type(it.ty), it.bits),
            origin: it.origin.map(|it| self.positions[it]),
        };
        let mut operands = Vec::from_iter(step.operands.iter().map(operand));
        let function =
            if let StepKind::Call(symbol) = step.kind { self.language.library_function(symbol) } else { None };
        let operation = function.as_ref().map(|it| it.operation).or_else(|| operations::of_instruction(step));
        if operation.is_some_and(|it| it.operands.len() > operands.len()) {
            operands.insert(0, TracedOperand { value: operations::one(operands[0].value.ty), origin: None });
        }
        let (name, is_fast) = match (&function, step.kind) {
            (Some(function), _) => (function.name.clone(), function.is_fast),
            // PTX's name would mean nothing to one who wrote OpenCL C.
            (_, StepKind::Arithmetic(FloatOp::Approximate(it))) => {
                match operation.filter(|_| self.language == Language::OpenCl) {
                    Some(operation) => (name_of(operation), true),
                    None => (operations::of_approximation(it).1.into(), true),
                }
            }
            (_, StepKind::Comparison(_)) => ("compare".into(), false),
            _ => (operation.map_or("an instruction".into(), name_of), false),
        };
        let is_inexact = |operation: Operation| {
            let ones = Operands::none(operation.ty, operation.result_type(), false, FastMath::default())
                .with_values(operands.iter().map(|_| 1.0));
            self.language.error_bounds()(operation).at(&ones) != Bound::Nearest
        };
        let call = |operation: Operation| match &function {
            Some(function) => Some(format!("r = {}", operation.usage().replace(operation.name, &function.name))),
            None => operations::cuda_call(step, operation),
        };
        // Only CUDA lets a sum be fused with a product of another statement. clang has made an `fma` of the others.
        let is_fusable = self.language == Language::Cuda
            && matches!(step.kind, StepKind::Arithmetic(_))
            && step.modes.rounding.is_none()
            && !is_fast;
        let is_plain = matches!(step.kind, StepKind::Conversion)
            || step.modes.rounding.is_none_or(|it| it == Rounding::NearestEven);
        let request =
            operation.filter(|_| is_plain).map(|operation| Request { operation, call: call(operation), is_fast });
        let traced = TracedStep {
            site: step.site,
            place: step.place.clone(),
            name,
            operation,
            relation: if let StepKind::Comparison(relation) = step.kind { Some(relation) } else { None },
            result: Value::new(our_type(step.ty), step.result),
            is_fast,
            is_inexact: is_fast || operation.is_some_and(is_inexact),
            is_fusable,
            fusable_products: 0,
            is_fused: false,
            answer: None,
            operands,
        };
        (traced, request)
    }

    /// Returns whether the edit changed the step.
    fn edit(&self, step: &mut TracedStep) -> bool {
        let Some(edit) = self.replay.edit.filter(|it| it.site == step.site && it.name == step.name) else {
            return false;
        };
        match &edit.change {
            Change::Constant(at, old, new) if step.operands[*at].value == *old => {
                step.operands[*at].value = new.clone()
            }
            Change::Constant(..) => return false,
            Change::Operation(operation) => step.operation = Some(*operation),
            Change::Relation(relation) => step.relation = Some(*relation),
            Change::LeftOut => (step.operation, step.result) = (None, step.operands[0].value.clone()),
        }
        true
    }

    /// If the step is a sum that is to be fused with a product, the arguments of that `fma`.
    fn fuse(&mut self, sum: &mut TracedStep) -> Option<Vec<Value>> {
        let is_product = |at: &usize| {
            sum.operands[*at].origin.is_some_and(|it| self.steps[it].is_fusable && self.steps[it].is_product())
        };
        let products = Vec::from_iter((0..2).filter(|_| sum.is_fusable && sum.is_sum()).filter(is_product));
        sum.fusable_products = products.len();
        let at = *match self.replay.fusion {
            Fusion::None => None,
            Fusion::First => products.first(),
            Fusion::Last => products.last(),
        }?;
        let product = &mut self.steps[sum.operands[at].origin?];
        product.is_fused = true;
        let mut terms = sum.arguments();
        if matches!(sum.operation?.family, Family::Difference { .. }) {
            terms[1] = negated(&terms[1]);
        }
        let [left, right] = [0, 1].map(|it| product.operands[it].value.clone());
        Some(vec![if terms[at] == product.result { left } else { negated(&left) }, right, terms.swap_remove(1 - at)])
    }

    /// Records the step, and returns its result. Without `is_stale`, it holds the simulator's result for its own operands.
    fn carry_out(&mut self, mut step: TracedStep, mut request: Option<Request>, mut is_stale: bool) -> u64 {
        is_stale |= self.edit(&mut step);
        let (mut operation, mut arguments) = (step.operation, step.arguments());
        if let Some(fused) = self.fuse(&mut step) {
            (operation, arguments, is_stale) = (ops::find("fma", step.result.ty), fused, true);
            request = operation.map(|operation| Request { operation, call: None, is_fast: false });
        }
        let asks_device = match self.replay.results {
            StepResults::Nearest => false,
            StepResults::WithinBounds | StepResults::Inexact => step.is_inexact,
            StepResults::Device => true,
        };
        // Where the simulator is the device, the step has its result already.
        let is_settled = !is_stale && (!step.is_inexact || (asks_device && self.alone.is_none()));
        if let Some(nearest) = operation.filter(|_| !is_settled).and_then(|it| it.answer(&arguments, false).ok()) {
            step.result = nearest.value;
        }
        if let Some(relation) = step.relation.filter(|_| is_stale) {
            step.result = Value::new(Type::Uchar, holds(relation, number(&arguments[0]), number(&arguments[1])));
        }
        if let (true, Some(alone), Some(request)) = (asks_device, &mut self.alone, &request) {
            step.answer = alone.run(request, &arguments);
        }
        if let Some(answer) =
            step.answer.as_ref().filter(|it| it.measure.is_right || self.replay.results != StepResults::WithinBounds)
        {
            step.result = answer.result.clone();
        }
        let result = step.result.word();
        self.steps.push(step);
        result
    }

    /// Records an `fma` that clang made of a product and a sum as those two steps.
    fn carry_out_contraction(&mut self, mut whole: TracedStep) -> Option<u64> {
        let ty = whole.result.ty;
        let part = |name, operands, whole: &TracedStep| {
            let operation = ops::find(name, ty)?;
            let step = TracedStep {
                name: name_of(operation),
                operation: Some(operation),
                operands,
                is_fusable: true,
                ..whole.clone()
            };
            Some((step, Some(Request { operation, call: None, is_fast: false })))
        };
        let addend = whole.operands.pop()?;
        let (product, request) = part("mul", whole.operands.clone(), &whole)?;
        let value = Value::new(ty, self.carry_out(product, request, true));
        let position = self.steps.len() - 1;
        let (sum, request) = part("add", vec![TracedOperand { value, origin: Some(position) }, addend], &whole)?;
        let result = self.carry_out(sum, request, true);
        self.steps[position].is_fusable = false;
        Some(result)
    }
}

impl Arithmetic for Replayer<'_> {
    fn prototype(&mut self, symbol: &str) -> Option<Prototype> {
        let function = self.language.library_function(symbol)?;
        let operation = function.operation;
        let parameter = |(&name, width)| (ptx_type(operation.operand_type(name)), width);
        let parameters = operation.operands.iter().zip(function.widths).map(parameter).collect();
        Some(Prototype { parameters, result: ptx_type(operation.result_type()), is_lanewise: operation.is_lanewise })
    }

    fn step(&mut self, step: FloatStep) -> u64 {
        let (traced, request) = self.describe(&step);
        let is_contraction = self.language == Language::OpenCl
            && step.is_users
            && matches!(step.kind, StepKind::Arithmetic(FloatOp::Fma));
        let contracted = is_contraction.then(|| self.carry_out_contraction(traced.clone())).flatten();
        let result = contracted.unwrap_or_else(|| self.carry_out(traced, request, false));
        self.positions.push(self.steps.len() - 1);
        result
    }
}
