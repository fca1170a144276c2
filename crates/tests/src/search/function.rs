//! A user's function as the search sees it: compiled for the simulator, with its probes and the limbs of its operands.

use clarith_arith::{Batch, Name, Spec};
use clarith_core::backend::BuildSettings;
use clarith_core::worker::Session;
use clarith_lang::passing::Passing;
use clarith_ptx::coverage::{self, ProbeKind, Probes};
use clarith_ptx::{Rubbish, Rules, Stop, WARP_SIZE, Watcher};

use super::limbs::{Row, Space};
use crate::harness::{KERNEL, NotSimulated, Parameter, SimulatedLaunch, Simulation, StepCounter, TestCall};

/// A function that takes more steps than this on ordinary operands is not searched.
const MAX_STEPS: u64 = 1 << 25;

/// A warp is stopped once it has taken this many times the steps of ordinary operands, or the least limit.
const STEP_FACTOR: u64 = 16;
const LEAST_STEP_LIMIT: u64 = 1 << 17;

/// How a row's result would be judged.
#[derive(Clone, Copy, PartialEq)]
pub enum Judged {
    /// The row breaks the check's contract, so it may not be sent to a device.
    NotAtAll,
    /// Only its Z must be zero, so a carry that is lost on the way to X or Y does not show.
    AsInfinity,
    Fully,
}

impl Judged {
    pub fn is_legal(self) -> bool {
        self != Self::NotAtAll
    }

    /// Whether the row counts as having reached the outcomes of such a probe.
    pub fn counts_for(self, kind: ProbeKind) -> bool {
        self == Self::Fully || (self == Self::AsInfinity && (kind.tests_equality() || kind.is_condition()))
    }
}

pub struct Function {
    simulation: Simulation,
    pub probes: Probes,
    pub space: Space,
    step_limit: u64,
}

impl Function {
    pub fn new(test_call: TestCall, session: &mut Session, settings: &BuildSettings) -> Result<Self, NotSimulated> {
        let simulation = Simulation::new(test_call, session, settings)?;
        let test_call = simulation.test_call();
        let limb_bits = if let Passing::Limbs(limbs) = test_call.subject.passing { limbs.ty.bits() } else { 64 };
        let space = &Space::new(&test_call.signature(), limb_bits);
        let describe = |&parameter: &Parameter| match parameter {
            Parameter::Input(name) => {
                coverage::Parameter::Operand(Box::new(move |at, bytes| space.range_of(name, at, bytes)))
            }
            // So large a count leaves no thread without operands.
            Parameter::Items => coverage::Parameter::Word(i32::MAX as u32),
            _ if parameter.is_buffer() => coverage::Parameter::Result,
            _ => coverage::Parameter::AnyWord,
        };
        let parameters = Vec::from_iter(simulation.parameters().iter().map(describe));
        let probes = Probes::find(&simulation.module, KERNEL, &parameters);
        let probes = probes.map_err(|why| NotSimulated::Because(why.to_string()))?;
        Ok(Self { probes, space: Space::new(&test_call.signature(), limb_bits), simulation, step_limit: MAX_STEPS })
    }

    pub fn test_call(&self) -> &TestCall {
        self.simulation.test_call()
    }

    /// All that a search of it depends on, beside its seed and its effort.
    pub fn identity(&self) -> (String, String) {
        let TestCall { subject, variant, oracle, .. } = self.test_call();
        let Spec { formula, contract, signature, .. } = &*oracle.spec;
        (
            self.simulation.ptx.clone(),
            format!("{:?}", (&formula.text, contract, signature, variant, subject.passing, oracle.fast_math)),
        )
    }

    /// Sets the limit of steps from a run on `ordinary` operands. That run also shows whether the simulator can run it at all.
    pub fn limit_steps(&mut self, ordinary: &[Row]) -> Result<(), NotSimulated> {
        if ordinary.is_empty() {
            return Err(NotSimulated::Because("no operands that it is meant for were found".into()));
        }
        let mut steps = StepCounter::default();
        self.run(&ordinary[..ordinary.len().min(WARP_SIZE)], &mut steps)?;
        self.step_limit = (STEP_FACTOR * steps.0).clamp(LEAST_STEP_LIMIT, MAX_STEPS);
        Ok(())
    }

    /// Runs one warp, with a row in each lane. A row fills all the lanes of a vector.
    pub fn run(&self, rows: &[Row], watcher: &mut impl Watcher) -> Result<(), Stop> {
        self.launch(self.space.batch(rows), watcher).map(drop)
    }

    /// The same, with the results of each tuple.
    pub fn results(&self, tuples: Batch, watcher: &mut impl Watcher) -> Result<Batch, Stop> {
        let first_lanes = Vec::from_iter((0..tuples.rows()).map(|row| row * self.test_call().tuples_per_item()));
        Ok(self.launch(tuples, watcher)?.select(&first_lanes))
    }

    fn launch(&self, tuples: Batch, watcher: &mut impl Watcher) -> Result<Batch, Stop> {
        let how = SimulatedLaunch { rules: Rules::AsIfOptimised, rubbish: Rubbish::NOISE, step_limit: self.step_limit };
        Ok(self.simulation.run(&self.test_call().in_every_lane(tuples), how, watcher)?.outputs)
    }

    pub fn judgements(&self, rows: &[Row]) -> Vec<Judged> {
        let expected = self.test_call().oracle.prepare(&self.space.batch(rows));
        let points = self.test_call().subject.spec.contract.points.as_ref();
        let judged = |(row, &is_admitted): (usize, &bool)| match points {
            _ if !is_admitted => Judged::NotAtAll,
            Some(points) if points.has_arbitrary_xy(&expected.outputs[Name::R].value(row)) => Judged::AsInfinity,
            _ => Judged::Fully,
        };
        expected.admitted.iter().enumerate().map(judged).collect()
    }
}
