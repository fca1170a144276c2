//! Explains a wrong float by running the user's function again on the simulator, one step at a time.
//!
//! The function is built without optimisation, so each operator and each call of the math library is a *step* with a
//! line of its own. A [`Replay`] says where the results of the steps come from: correct rounding, or the device under test,
//! which `alone` asks for one operation at a time. From such runs, `blame` says who is at fault, `causes` finds the line
//! where the error grows, and `repair` looks for one small change that makes the function right.

mod alone;
mod blame;
mod causes;
mod operations;
mod recording;
mod repair;
mod replay;

use std::cell::RefCell;
use std::collections::BTreeMap;

use clarith_arith::{Batch, Name, Tuple, Value, ops};
use clarith_core::backend::BuildSettings;
use clarith_core::build_options::BuildOptions;
use clarith_core::worker::Session;
use clarith_lang::Language;
use clarith_ptx::float_trace::FloatTracer;
use clarith_ptx::{Place, Rubbish, Rules};

use self::alone::OperationsAlone;
pub use self::blame::FloatBlame;
pub use self::causes::{CauseKind, TracedCause};
use self::replay::{Fusion, Replay, Replayer, StepResults, TracedStep};
use crate::harness::{NotSimulated, SimulatedLaunch, Simulation, Subject, TestCall};

/// A longer run is not traced.
const LAUNCH: SimulatedLaunch =
    SimulatedLaunch { rules: Rules::AsIfOptimised, rubbish: Rubbish::NOISE, step_limit: 1 << 18 };

pub struct Tracer {
    simulation: Simulation,
    /// It has the rules of the device under test, by which each run is judged.
    test_call: TestCall,
    /// `None` if the simulator is the device under test.
    alone: Option<RefCell<OperationsAlone>>,
}

/// One run of the function on one tuple.
struct Trace {
    /// How it was replayed.
    results: StepResults,
    fusion: Fusion,
    steps: Vec<TracedStep>,
    outputs: Tuple,
    is_right: bool,
    /// The step that gave each output, if one did.
    origins: BTreeMap<Name, usize>,
    /// A function of the language that is no operation of ours, and the line that calls it.
    unknown_function: Option<(String, Place)>,
}

/// A build option that redefines a built-in changes what the driver provides, as it does in a sweep. The simulator is to
/// run the user's code with the true built-ins.
fn with_true_built_ins(options: &BuildOptions) -> BuildOptions {
    let is_built_in = |name: &str| {
        ops::find(name, clarith_arith::Type::Float).is_some() || Language::Cuda.library_function(name).is_some()
    };
    options.clone().without_function_macros(is_built_in)
}

impl Tracer {
    pub fn new(like: &TestCall, session: &mut Session, settings: &BuildSettings) -> Result<Self, NotSimulated> {
        let test_call = like.plain(false);
        let (subject, is_simulated) = (&*test_call.subject, session.device().is_simulator());
        let options = |options| if is_simulated { BuildOptions::clone(options) } else { with_true_built_ins(options) };
        let traced = test_call.with_subject(Subject { options: options(&subject.options), ..subject.clone() });
        let simulation = Simulation::new(
            traced,
            session,
            &BuildSettings { options: options(&settings.options), ..settings.clone() },
        )?;
        let alone = (!is_simulated).then(|| OperationsAlone::new(session, settings, subject).into());
        Ok(Self { simulation, test_call, alone })
    }

    fn run(&self, operands: &Tuple, replay: Replay) -> Option<Trace> {
        let inputs = self.test_call.in_every_lane(Batch::of([operands]));
        let mut alone = self.alone.as_ref().map(RefCell::borrow_mut);
        let replayer = Replayer::new(self.test_call.subject.language(), replay, alone.as_deref_mut());
        let mut tracer = FloatTracer::new(&self.simulation.module, replayer);
        let results = self.simulation.run(&inputs, LAUNCH, &mut tracer).ok()?;
        let outputs = results.outputs.tuple(0);
        let origin = |(&name, value): (&Name, &Value)| {
            let step = tracer.arithmetic.step_numbered(tracer.origin_of_output(value.ty.bits() as u32, value.word())?);
            // A float that is put together from an integer's bits has no step that gave its value.
            let judged = self.test_call.oracle.spec.postcondition(name).decoded(value).ty;
            (tracer.arithmetic.steps[step].result.ty.is_float() == judged.is_float()).then_some((name, step))
        };
        Some(Trace {
            origins: outputs.iter().filter(|(_, value)| value.ty.is_native()).filter_map(origin).collect(),
            is_right: self
                .test_call
                .wrong_rows(&inputs, &self.test_call.oracle.prepare(&inputs).outputs, &results)
                .is_empty(),
            unknown_function: tracer.unknown_function.map(|(name, place)| (name.into(), place)),
            steps: tracer.arithmetic.steps,
            results: replay.results,
            fusion: replay.fusion,
            outputs,
        })
    }

    /// A run for each way in which a compiler may fuse products with sums. The first fuses none.
    fn runs(&self, operands: &Tuple, results: StepResults) -> Option<Vec<Trace>> {
        let run = |fusion| self.run(operands, Replay { results, fusion, edit: None });
        let mut runs = vec![run(Fusion::None)?];
        let products = runs[0].steps.iter().map(|step| step.fusable_products).max().unwrap_or(0);
        for fusion in [Fusion::First, Fusion::Last].into_iter().take(products) {
            runs.push(run(fusion)?);
        }
        Some(runs)
    }

    /// Whether the run gave what the device did. Any NaN is as any other.
    fn repeats(&self, trace: &Trace, failure: Failure) -> bool {
        let canonical = |value| self.test_call.oracle.canonical(failure.result, failure.operands, value);
        !trace.is_right && canonical(&trace.outputs[&failure.result]) == canonical(failure.actual)
    }

    /// The first step whose result may rightly differ between devices, on these operands: its line, and what it is.
    pub fn open_step(&self, operands: &Tuple) -> Option<(Place, String)> {
        let runs = self.runs(operands, StepResults::Nearest)?;
        let inexact = runs[0]
            .steps
            .iter()
            .find(|step| step.is_inexact)
            .map(|step| (step.place.clone(), format!("`{}`", step.name)));
        let has_either_zero = |step: &&TracedStep| {
            let is_choice = step.operation.is_some_and(|it| ["fmax", "fmin", "max", "min"].contains(&it.name));
            is_choice
                && matches!(&step.arguments()[..], [left, right] if left != right && [left, right].map(replay::number) == [0.0; 2])
        };
        let either_zero = || {
            let step = runs[0]
                .steps
                .iter()
                .find(has_either_zero)
                .filter(|_| self.test_call.subject.language() == Language::OpenCl)?;
            Some((step.place.clone(), format!("`{}` of two zeros", step.name)))
        };
        let unknown = || runs[0].unknown_function.clone().map(|(name, place)| (place, format!("`{name}`")));
        let fused = || {
            let (_, step) = runs[1..].iter().find_map(|run| run.first_unlike(&runs[0]))?;
            Some((step.place.clone(), "a product that a compiler may fuse with a sum".into()))
        };
        inexact.or_else(either_zero).or_else(unknown).or_else(fused)
    }

    /// The line of the first step that computes a float, on these operands.
    pub fn first_arithmetic(&self, operands: &Tuple) -> Option<Place> {
        let trace = self.run(operands, Replay::NEAREST)?;
        trace.steps.into_iter().find(|step| step.operation.is_some_and(|it| !it.is_conversion())).map(|step| step.place)
    }
}

impl Trace {
    /// The first step that has another result in the `other` run, with that run's step before it.
    fn first_unlike<'a>(&'a self, other: &'a Self) -> Option<(&'a TracedStep, &'a TracedStep)> {
        other
            .steps
            .iter()
            .zip(&self.steps)
            .find(|(other, own)| other.result != own.result && !(own.number().is_nan() && other.number().is_nan()))
    }
}

/// One wrong result of the device's.
#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub operands: &'a Tuple,
    pub result: Name,
    pub expected: &'a Value,
    pub actual: &'a Value,
}
