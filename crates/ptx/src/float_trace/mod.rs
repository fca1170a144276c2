//! Follows the floats of a launch's first thread from step to step, in a build without optimisation.
//!
//! A *step* is one instruction on floats, or one call of a function of the math library, for one element. An [`Arithmetic`]
//! is told each step, with the earlier steps that its operands came from, and decides its result. The run goes on from
//! that result, so it can be replayed with another device's operations. All threads must have the same operands.

mod origins;

use origins::{Candidates, Origins};

use crate::instruction::{Call, Comparison, FloatOp, Modes, Op, Relation, Type};
use crate::lanes::{Lanes, ones};
use crate::machine::{Step, Watcher};
use crate::module::{Module, Place, Site};
use crate::semantics::externs::{self, Extern};

/// A library's function on floats that is longer than this is not followed inside, since its tricks with rounding are meant.
const MAX_FOLLOWED_LENGTH: usize = 40;

#[derive(Clone, Copy, Debug)]
pub enum StepKind<'a> {
    Arithmetic(FloatOp),
    Conversion,
    Comparison(Relation),
    /// By the function's symbol.
    Call(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub ty: Type,
    pub bits: u64,
    /// The step whose result it is, apart from its sign. Steps are numbered from 0.
    pub origin: Option<usize>,
}

pub struct FloatStep<'a> {
    pub kind: StepKind<'a>,
    pub modes: Modes,
    pub operands: Vec<Operand>,
    pub ty: Type,
    /// The simulator's own.
    pub result: u64,
    pub site: Site,
    /// Whether the instruction is in the user's own code.
    pub is_users: bool,
    pub place: Place,
}

/// How a function of the math library is called.
pub struct Prototype {
    /// The type and the lanes of each parameter.
    pub parameters: Vec<(Type, usize)>,
    pub result: Type,
    /// Each lane has a result of its own. Otherwise all the lanes are the operands of one step.
    pub is_lanewise: bool,
}

pub trait Arithmetic {
    /// `None` unless a call of the function with this symbol is a step.
    fn prototype(&mut self, symbol: &str) -> Option<Prototype>;

    /// The result to go on with.
    fn step(&mut self, step: FloatStep) -> u64;
}

pub struct FloatTracer<'a, A> {
    module: &'a Module,
    pub arithmetic: A,
    origins: Origins,
    /// The type and the bits of each step's result.
    results: Vec<(Type, u64)>,
    /// The depth of the call that is not being followed, while that runs.
    passing_over: Option<usize>,
    /// The steps of the last such call, which wait for their results to be loaded from these places in local memory.
    waiting: Vec<(usize, FloatStep<'a>)>,
    /// The first function on floats that was neither a step nor followed inside.
    pub unknown_function: Option<(&'a str, Place)>,
}

fn element(ty: Type) -> Type {
    Type { is_packed: false, ..ty }
}

impl<'a, A: Arithmetic> FloatTracer<'a, A> {
    pub fn new(module: &'a Module, arithmetic: A) -> Self {
        Self {
            module,
            arithmetic,
            origins: Origins::default(),
            results: Vec::new(),
            passing_over: None,
            waiting: Vec::new(),
            unknown_function: None,
        }
    }

    /// The step that gave one of the kernel's outputs, apart from its sign.
    pub fn origin_of_output(&self, width: u32, bits: u64) -> Option<usize> {
        self.origins.stored.iter().copied().rfind(|&step| self.gave(step, width, bits))
    }

    fn gave(&self, step: usize, width: u32, bits: u64) -> bool {
        match self.results[step] {
            (ty, result) if ty.format().is_some() => ty.bits == width && (result ^ bits) & ones(width - 1) == 0,
            (ty, result) => (result ^ bits) & ones(ty.bits.min(width)) == 0,
        }
    }

    fn operand(&self, ty: Type, bits: u64, candidates: Option<&Candidates>) -> Operand {
        let (ty, bits) = (element(ty), bits & ones(ty.bits));
        let is_origin = |&step: &usize| self.results[step].0.format() == ty.format() && self.gave(step, ty.bits, bits);
        Operand { ty, bits, origin: candidates.into_iter().flatten().copied().rfind(is_origin) }
    }

    fn new_step(
        &self,
        step: &Step,
        kind: StepKind<'a>,
        modes: Modes,
        operands: Vec<Operand>,
        ty: Type,
    ) -> FloatStep<'a> {
        let (site, place) = (step.site, self.module.place(step.site, step.calls));
        FloatStep {
            kind,
            modes,
            operands,
            ty: element(ty),
            result: 0,
            site,
            is_users: self.module.is_users(site),
            place,
        }
    }

    /// Has the step whose result lies at `shift` in the `register` decided, and returns its number.
    fn decide(&mut self, step: FloatStep, register: &mut Lanes, shift: u32) -> usize {
        let (ty, mask) = (step.ty, ones(step.ty.bits));
        let own = register[0] >> shift & mask;
        let result = self.arithmetic.step(FloatStep { result: own, ..step }) & mask;
        if result != own {
            *register = [register[0] & !(mask << shift) | result << shift; _];
        }
        self.results.push((ty, result));
        self.results.len() - 1
    }

    /// Returns whether the call is to be followed inside.
    fn call(&mut self, step: &Step, call: &Call) -> bool {
        let Some(callee) = self.module.function_at(step.sources[0][0]) else { return false };
        let has_source = callee.sites.clone().any(|site| self.module.locations_of(site).next().is_some());
        let prototype = self.arithmetic.prototype(&callee.name).filter(|_| !has_source);
        let computes = |site| matches!(self.module.instruction(site).op, Op::Float(..));
        let is_long = callee.sites.len() > MAX_FOLLOWED_LENGTH && callee.sites.clone().any(computes);
        if prototype.is_none() && !callee.sites.is_empty() && (has_source || !is_long) {
            return true;
        }
        let result = call.result.unwrap_or_default();
        self.origins.clear_local(step.frame + result.start, result.size);
        let Some(Prototype { parameters, result: ty, is_lanewise }) = prototype else {
            if is_long || matches!(externs::named(&callee.name), Some(Extern::Math(_))) {
                self.unknown_function.get_or_insert_with(|| (&callee.name, self.module.place(step.site, step.calls)));
            }
            return false;
        };
        let in_lane = |parameter: usize, lane: usize| {
            let ((ty, width), argument) = (parameters[parameter], call.arguments.get(parameter)?);
            let bytes = ty.bits as usize / 8;
            let (bits, candidates) = self.origins.in_local(step.frame + argument.start + bytes * (lane % width), bytes);
            Some(self.operand(ty, bits, Some(&candidates)))
        };
        let (count, lanes) = (parameters.len(), parameters.iter().map(|&(_, width)| width).max().unwrap_or(1));
        let of_lane = |lane: usize| {
            let operands = match is_lanewise {
                true => (0..count).map(|parameter| in_lane(parameter, lane)).collect::<Option<_>>(),
                false => (0..count * lanes).map(|at| in_lane(at / lanes, at % lanes)).collect(),
            };
            let position = step.frame + result.start + lane * ty.bits as usize / 8;
            Some((position, self.new_step(step, StepKind::Call(&callee.name), Modes::default(), operands?, ty)))
        };
        self.waiting = (0..if is_lanewise { lanes } else { 1 }).filter_map(of_lane).collect();
        false
    }

    /// The step that an instruction takes for the element at `shift` in its result, if it works on floats.
    fn of_instruction(&self, step: &Step, is_upper: bool) -> Option<FloatStep<'a>> {
        let source = |index: usize, ty: Type| {
            let shift = if is_upper && ty.is_packed { ty.bits } else { 0 };
            self.operand(ty, step.sources[index][0] >> shift, self.origins.of_source(step, index))
        };
        let (kind, modes, operands, ty) = match step.instruction.op {
            Op::Float(FloatOp::Test(_), ..) => return None,
            Op::Float(op, ty, modes) => (
                StepKind::Arithmetic(op),
                modes,
                (0..step.instruction.sources.len()).map(|index| source(index, ty)).collect(),
                ty,
            ),
            // Two sources make a packed result, with the first as its upper half.
            Op::Convert { to, from, modes, .. } if to.format().or(from.format()).is_some() => (
                StepKind::Conversion,
                modes,
                vec![source(usize::from(to.is_packed && !from.is_packed && !is_upper), from)],
                to,
            ),
            Op::Compare(Comparison { relation, ty, logic: None, truth: 1, .. })
                if ty.format().is_some() && !ty.is_packed =>
            {
                (StepKind::Comparison(relation), Modes::default(), vec![source(0, ty), source(1, ty)], Type::PREDICATE)
            }
            _ => return None,
        };
        (ty.is_packed || !is_upper).then(|| self.new_step(step, kind, modes, operands, ty))
    }

    fn is_followed(&self, step: &Step) -> bool {
        step.first_thread == 0
            && step.active & 1 == 1
            && self.passing_over.is_none_or(|depth| step.calls.len() <= depth)
    }
}

impl<A: Arithmetic> Watcher for FloatTracer<'_, A> {
    fn see(&mut self, step: &Step) {
        if !self.is_followed(step) {
            return;
        }
        self.passing_over = None;
        match &step.instruction.op {
            Op::Call(call) if !self.call(step, call) => self.passing_over = Some(step.calls.len()),
            // These are taken in once their results are known.
            Op::Float(..) | Op::Convert { .. } | Op::Compare(_) => {}
            _ => self.origins.follow(self.module, step),
        }
    }

    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        if !self.is_followed(step) {
            return;
        }
        match step.instruction.op {
            Op::Load { access, .. } if access.is_in_frame && !self.waiting.is_empty() => {
                let bytes = access.ty.register_bits() as usize / 8;
                for (index, register) in results.iter_mut().enumerate().take(step.instruction.results.len()) {
                    let start = step.frame + access.offset as usize + index * bytes;
                    let loaded = Vec::from_iter(
                        self.waiting.extract_if(.., |(position, _)| (start..start + bytes).contains(position)),
                    );
                    let steps = Vec::from_iter(
                        loaded
                            .into_iter()
                            .map(|(position, it)| self.decide(it, register, 8 * (position - start) as u32)),
                    );
                    if !steps.is_empty() {
                        self.origins.set_result(step, index, steps);
                    }
                }
            }
            Op::Float(..) | Op::Convert { .. } | Op::Compare(_) => {
                let elements = [false, true].map(|is_upper| self.of_instruction(step, is_upper));
                self.origins.follow(self.module, step);
                let decide = |(half, it): (u32, FloatStep)| {
                    let shift = half * it.ty.bits;
                    self.decide(it, &mut results[0], shift)
                };
                let steps = Vec::from_iter((0..).zip(elements.into_iter().flatten()).map(decide));
                if !steps.is_empty() {
                    self.origins.set_result(step, 0, steps);
                }
            }
            _ => {}
        }
    }
}
