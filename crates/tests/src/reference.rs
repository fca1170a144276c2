//! The reference of `--against`: a second call of the user's, whose results on the simulator are the right ones.
//!
//! It is built without fast math, since it stands for what is meant. Its results come from an optimised build. A build
//! without optimisation is run on some operands too, where more of what is undefined can be seen. A reference that has no
//! one answer on some operands makes the check an error, since nothing can be judged there.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use clarith_arith::expr::Callable;
use clarith_arith::operands::Random;
use clarith_arith::ops::{EvalStatus, EvaluatedColumn, Undefined};
use clarith_arith::{Batch, Column, Name, Oracle, Tuple, Type, in_words};
use clarith_core::backend::BuildSettings;
use clarith_core::worker::Session;
use clarith_lang::Language;
use clarith_ptx::{Cause, Place, Rubbish, Rules, SourceRules, Stop, UndefinedOperations, WARP_SIZE};

use crate::harness::{CallText, InitialValue, NotSimulated, SimulatedLaunch, Simulation, Subject, TestCall, Variant};
use crate::mistakes::MistakeFinder;
use crate::trace::Tracer;

/// A warp of the reference may take about a second.
const LAUNCH: SimulatedLaunch =
    SimulatedLaunch { rules: Rules::AsIfOptimised, rubbish: Rubbish::NOISE, step_limit: 1 << 26 };
/// The oracle asks for a batch's results more than once, so those of this many batches are kept.
const BATCHES_KEPT: usize = 8;
/// How many tuples are traced, to see whether the reference has a step that may differ between devices.
const TUPLES_TRACED: usize = 256;

/// Why the reference cannot be the judge.
#[derive(Clone, Debug, thiserror::Error)]
pub enum UnfitReference {
    #[error("--against cannot be run on the simulator: {}", .0.replace("--call", "--against"))]
    NotSimulated(String),
    #[error("the check could not be made: the reference is undefined for {}: {}. Mend it, or leave such operands out with --where", in_words(.0), .1.replace("--call", "--against"))]
    Undefined(Tuple, String),
    #[error("the reference has {}, which may rightly differ between devices; say what error is allowed with --ulps, --atol or --rtol", .0.replace("--call", "--against"))]
    NeedsTolerance(String),
    #[error("for {}, the reference's value does not fit `r`, which is a {}; give `r` its type, as in --type {},r=…", in_words(.0), .1, .1)]
    LosesResult(Tuple, Type),
    #[error("cancelled")]
    Cancelled,
}

impl From<NotSimulated> for UnfitReference {
    fn from(why: NotSimulated) -> Self {
        match why {
            NotSimulated::Because(why) => Self::NotSimulated(why),
            NotSimulated::Cancelled => Self::Cancelled,
        }
    }
}

pub struct Reference {
    simulation: Simulation,
    pub settings: BuildSettings,
    /// The first reason that has turned up. From then on, no operands have a result.
    unfit: OnceLock<UnfitReference>,
    recent: Mutex<Vec<(Batch, Arc<Outputs>)>>,
}

struct Outputs {
    columns: Batch,
    are_defined: bool,
}

impl fmt::Debug for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.test_call().subject.call)
    }
}

impl Reference {
    /// `subject` is the function under test, whose operands and results the `call` shares.
    pub fn new(
        call: &str,
        subject: &Subject,
        session: &mut Session,
        settings: &BuildSettings,
    ) -> Result<Self, UnfitReference> {
        let settings = BuildSettings { options: settings.options.without_fast_math(), ..settings.clone() };
        let own = Subject {
            call: call.into(),
            guarded: Vec::new(),
            options: subject.options.without_fast_math(),
            ..subject.clone()
        };
        let mut build = |spelling| {
            let test_call = TestCall::new(
                Subject { spelling, ..own.clone() }.into(),
                Variant::SCALAR,
                &settings.options,
                session.device(),
            );
            Simulation::new(test_call, session, &settings)
        };
        let spellings = own.spellings();
        let built = spellings[1..]
            .iter()
            .fold(build(spellings[0]), |built, &other| built.or_else(|why| build(other).map_err(|_| why)));
        Ok(Self { simulation: built?, settings, unfit: OnceLock::new(), recent: Mutex::default() })
    }

    /// Its oracle knows the contract, and no results.
    pub fn test_call(&self) -> &TestCall {
        self.simulation.test_call()
    }

    /// The error is the first reason that has turned up why it cannot be the judge.
    pub fn fitness(&self) -> Result<(), UnfitReference> {
        self.unfit.get().cloned().map_or(Ok(()), Err)
    }

    /// The outputs of a build of the reference, with a row for each of the `inputs`.
    fn run(&self, simulation: &Simulation, inputs: &Batch) -> Result<Batch, UnfitReference> {
        let (test_call, language) = (simulation.test_call(), self.test_call().subject.language());
        let sees_source = !test_call.variant.is_optimised();
        let rules = SourceRules {
            wide_shifts: sees_source && language == Language::Cuda,
            wide_casts: sees_source && language == Language::OpenCl,
        };
        let (lanes, mut watcher) = (test_call.tuples_per_item(), UndefinedOperations::new(&simulation.module, rules));
        match (simulation.run(&test_call.in_every_lane(inputs.clone()), LAUNCH, &mut watcher), watcher.first) {
            (_, Some((thread, place, what))) => Err(UnfitReference::Undefined(
                inputs.tuple(thread.min(inputs.rows() - 1)),
                format!("{place} has {what}"),
            )),
            (Ok(results), _) if lanes == 1 => Ok(results.outputs),
            (Ok(results), _) => Ok(results.outputs.select(&Vec::from_iter((0..inputs.rows()).map(|row| row * lanes)))),
            (Err(stop), _) => Err(self.stopping(simulation, inputs, stop)),
        }
    }

    /// Finds one of the `inputs` on which the simulator stops, by halving them.
    fn stopping(&self, simulation: &Simulation, inputs: &Batch, stop: Stop) -> UnfitReference {
        if !stop.cause.is_mistake() && !matches!(stop.cause, Cause::StepLimit(_)) {
            return NotSimulated::from(stop).into();
        }
        let mut halves = [inputs.clone(), Batch::default()];
        halves[1] = halves[0].split_off(inputs.rows() / 2);
        let in_half = halves.iter().filter(|_| inputs.rows() > 1).find_map(|half| self.run(simulation, half).err());
        in_half.unwrap_or_else(|| UnfitReference::Undefined(inputs.tuple(0), stop.to_string()))
    }

    fn outputs(&self, inputs: &Batch) -> Outputs {
        let Oracle { spec, .. } = &self.test_call().oracle;
        let zeros = |(name, ty): (Name, Type)| Column { name, ty, bytes: vec![0; inputs.rows() * ty.bytes()] };
        let mut columns = Batch::new(spec.signature.outputs().into_iter().map(zeros).collect());
        // The reference need not even end on operands that the check is not meant for.
        let rows = self.test_call().oracle.rows_in_domain(inputs);
        if self.unfit.get().is_none() && !rows.is_empty() {
            match self.run(&self.simulation, &inputs.select(&rows)) {
                Ok(outputs) => columns.overwrite(&rows, &outputs),
                Err(why) => _ = self.unfit.set(why),
            }
        }
        Outputs { columns, are_defined: self.unfit.get().is_none() }
    }

    /// Refuses a function whose value changes as it is stored in `r`, for a check that has left the type of `r` to a guess.
    /// Both functions would be cut short alike, and might agree on nothing but zeros.
    pub fn check_result_fits(&self, session: &mut Session, seed: u64) -> Result<(), UnfitReference> {
        let (subject, ty) = (&*self.test_call().subject, self.test_call().subject.spec.signature.result);
        let Some(value) =
            CallText::new(&subject.call).only_function_call().filter(|_| ty.is_native() && subject.width == 1)
        else {
            return Ok(());
        };
        // A float is meant to round a wider float. Only integers make a quotient of zero here.
        let is_changed = match ty.is_float() {
            true => format!("(1 ? 1 : {value}) / 2 == 0 && (long)r != (long){value}"),
            false => format!("r != {value}"),
        };
        let probe = self
            .test_call()
            .with_subject(Subject { call: format!("r = {value}; r = {is_changed}"), ..subject.clone() });
        let inputs = probe.sample(TUPLES_TRACED as u64, &mut Random::new(seed, "the reference's result"));
        // A value of a class, such as `__half`, may have no such operators.
        let outputs =
            Simulation::new(probe, session, &self.settings).ok().and_then(|it| it.run(&inputs, LAUNCH, &mut ()).ok());
        let row = outputs.and_then(|it| it.outputs[Name::R].values().position(|is_changed| is_changed.word() != 0));
        row.map_or(Ok(()), |row| Err(UnfitReference::LosesResult(inputs.tuple(row), ty)))
    }

    /// Looks more closely at the reference on the `chosen` operands and on some others.
    ///
    /// `like` is the function under test, with this as its reference.
    pub fn examine(
        &self,
        like: &TestCall,
        session: &mut Session,
        chosen: &[Batch],
        seed: u64,
    ) -> Result<(), UnfitReference> {
        self.fitness()?;
        let judged = self
            .test_call()
            .with_subject(Subject { spec: like.subject.spec.clone(), ..(*self.test_call().subject).clone() });
        let mut finder = MistakeFinder::new(&judged, session, &self.settings)?;
        let items = finder.some_operands(chosen, seed);
        if let Some(found) = finder.find_among(&items)? {
            return Err(UnfitReference::Undefined(found.operands[0].clone(), found.mistake.to_string()));
        }
        let rows = Vec::from_iter(
            (0..items.rows()).step_by(judged.tuples_per_item()).take(finder.items_tried().max(WARP_SIZE)),
        );
        let inputs = items.select(&rows);
        if inputs.rows() > 0 {
            self.compare_runs(&judged, finder.simulation(), &inputs, session)?;
        }
        if judged.subject.spec.has_floats() && judged.subject.spec.contract.tolerance.is_none() {
            let (tracer, fast_math) = (Tracer::new(&judged, session, &self.settings)?, like.oracle.fast_math);
            let is_loose = fast_math.relaxes()
                || fast_math.flushes
                || fast_math.approximates_division
                || fast_math.approximates_roots;
            let under_fast_math = |operands: &Tuple| {
                Some((
                    tracer.first_arithmetic(operands).filter(|_| is_loose)?,
                    "arithmetic that fast math may change".into(),
                ))
            };
            let open = |row| -> Option<(Place, String)> {
                tracer.open_step(&inputs.tuple(row)).or_else(|| under_fast_math(&inputs.tuple(row)))
            };
            if let Some((place, what)) = (0..inputs.rows().min(TUPLES_TRACED)).find_map(open) {
                return Err(UnfitReference::NeedsTolerance(format!("{what} at {place}")));
            }
        }
        self.fitness()
    }

    /// The reference must give the same results without optimisation, beside other neighbours, and from other rubbish.
    fn compare_runs(
        &self,
        judged: &TestCall,
        unoptimised: &Simulation,
        inputs: &Batch,
        session: &mut Session,
    ) -> Result<(), UnfitReference> {
        let usual = self.run(&self.simulation, inputs)?;
        let require_same = |other: Batch, what: &str| {
            let differs = |&row: &usize| {
                let (operands, results) = (inputs.tuple(row), [&usual, &other].map(|it| it.tuple(row)));
                let canonical = |name, value| {
                    if name == Name::Carry {
                        Clone::clone(value)
                    } else {
                        judged.oracle.canonical_expected(name, &operands, value)
                    }
                };
                results[0].iter().any(|(&name, value)| canonical(name, value) != canonical(name, &results[1][&name]))
            };
            (0..inputs.rows())
                .find(differs)
                .map_or(Ok(()), |row| Err(UnfitReference::Undefined(inputs.tuple(row), what.into())))
        };
        let without = self.run(unoptimised, inputs)?;
        // An optimiser may rightly change floats, by fusing.
        if !judged.subject.spec.has_floats() {
            require_same(without, "its result depends on optimisation, as after a signed overflow")?;
        }
        let shifted = |by: usize| Vec::from_iter((0..inputs.rows()).map(|row| (row + by) % inputs.rows()));
        require_same(
            self.run(&self.simulation, &inputs.select(&shifted(1)))?.select(&shifted(inputs.rows() - 1)),
            "its result depends on its thread, or on the others of its warp",
        )?;
        let complement = self.test_call().with_variant(Variant { start: InitialValue::Complement, ..Variant::SCALAR });
        require_same(
            self.run(&Simulation::new(complement, session, &self.settings)?, inputs)?,
            "it leaves part of a result unwritten",
        )
    }
}

impl Callable for Reference {
    fn evaluate(&self, operands: &Batch, result: Name) -> EvaluatedColumn {
        let recent = || self.recent.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let known = recent().iter().find(|(inputs, _)| inputs == operands).map(|(_, outputs)| outputs.clone());
        let outputs = known.unwrap_or_else(|| {
            let (outputs, mut recent) = (Arc::new(self.outputs(operands)), recent());
            recent.truncate(BATCHES_KEPT - 1);
            recent.insert(0, (operands.clone(), outputs.clone()));
            outputs
        });
        let mut column = EvaluatedColumn::of_column(&outputs.columns[result]);
        match outputs.columns.get(Name::Carry) {
            _ if !outputs.are_defined => column.statuses.fill(EvalStatus::Undefined(Undefined::InReference)),
            Some(carries) => {
                column.statuses =
                    carries.map_words(|carry| if carry == 0 { EvalStatus::Exact } else { EvalStatus::Wrapped })
            }
            None => {}
        }
        column
    }
}
