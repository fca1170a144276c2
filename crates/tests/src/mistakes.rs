//! Looks for mistakes that a device may hide: an access outside an object, and an unset value that reaches a result.
//!
//! An optimiser deletes a store past an array's end, and gives an unset variable whatever value suits it. So a check also
//! runs some operands on the simulator, on a build without optimisation. Each launch is repeated with other rubbish in
//! whatever is unset. A result counts as depending on that only if it changes and is then wrong, so code that copies
//! or masks an unset value raises no alarm.

use clarith_arith::operands::Random;
use clarith_arith::{Batch, Tuple};
use clarith_core::backend::BuildSettings;
use clarith_core::worker::{Mistake, Session};
use clarith_ptx::{Cause, Pattern, Rubbish, Rules, Stop, Trace, UnsetValue, WARP_SIZE};

use crate::harness::{BatchResults, NotSimulated, SimulatedLaunch, Simulation, StepCounter, TestCall};
use crate::sweep::Budget;

const MAX_TUPLES: u64 = 1 << 10;

/// No more warps are started after this many steps in all, which take about a tenth of a second.
const STEP_BUDGET: u64 = 1 << 23;

/// A warp that takes longer is passed over, since only the device can say whether it would end.
const STEP_LIMIT: u64 = 1 << 24;

const PATTERNS: [Pattern; 3] = [Pattern::Noise, Pattern::Zeros, Pattern::Ones];

pub struct FoundMistake {
    /// Those of one work-item.
    pub operands: Vec<Tuple>,
    pub mistake: Mistake,
}

/// What one launch showed, before it is put into words.
enum Symptom {
    Stopped(Stop),
    /// The results with this pattern differ from those with the first, and one of the two is wrong.
    DependsOn(Pattern),
}

pub struct MistakeFinder {
    simulation: Simulation,
    steps: StepCounter,
    items_tried: usize,
}

fn with(rubbish: Rubbish) -> SimulatedLaunch {
    SimulatedLaunch { rules: Rules::AsIfOptimised, rubbish, step_limit: STEP_LIMIT }
}

impl MistakeFinder {
    pub fn new(like: &TestCall, session: &mut Session, settings: &BuildSettings) -> Result<Self, NotSimulated> {
        // Each operand is an object of its own here, and guards around it would hide a stray read.
        Ok(Self {
            simulation: Simulation::new(like.plain(false), session, settings)?,
            steps: StepCounter::default(),
            items_tried: 0,
        })
    }

    pub fn test_call(&self) -> &TestCall {
        self.simulation.test_call()
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// How many work-items the budget has lasted for.
    pub fn items_tried(&self) -> usize {
        self.items_tried
    }

    /// Whether the function is so short that all the operands so far took only a part of the budget.
    pub fn has_steps_left(&self) -> bool {
        self.steps.0 < STEP_BUDGET / 16
    }

    /// The `first` ones, and then a sample of others.
    pub fn some_operands(&self, first: &[Batch], seed: u64) -> Batch {
        let (test_call, mut random) = (self.test_call(), Random::new(seed, "operands for the simulator"));
        let others = test_call.sample(Budget::scaled(MAX_TUPLES, &test_call.subject.spec).count, &mut random);
        let mut operands = others.select(&[]);
        for batch in first.iter().chain([&others]) {
            operands.columns.iter_mut().for_each(|column| column.bytes.extend(&batch[column.name].bytes));
        }
        test_call.in_every_lane(operands)
    }

    /// The `inputs` fill whole work-items. They are tried a warp at a time, for as long as the budget lasts.
    pub fn find_among(&mut self, inputs: &Batch) -> Result<Option<FoundMistake>, NotSimulated> {
        let (rows, lanes) = (Vec::from_iter(0..inputs.rows()), self.test_call().tuples_per_item());
        let (mut has_finished_a_warp, mut too_slow) = (false, None);
        for warp in rows.chunks(WARP_SIZE * lanes) {
            match self.symptom(&inputs.select(warp)) {
                Ok(None) => has_finished_a_warp = true,
                // A mistake that no one work-item shows comes of how they were put together, so it is not reported.
                Ok(Some(_)) => {
                    for item in warp.chunks(lanes).map(|rows| inputs.select(rows)) {
                        if let Some(symptom) = self.symptom(&item)? {
                            let operands = (0..lanes).map(|row| item.tuple(row)).collect();
                            return Ok(Some(FoundMistake { operands, mistake: self.explain(symptom, &item) }));
                        }
                    }
                }
                Err(stop) if matches!(stop.cause, Cause::StepLimit(_)) => too_slow = Some(stop),
                Err(stop) => return Err(stop.into()),
            }
            self.items_tried += warp.len() / lanes;
            if self.steps.0 > STEP_BUDGET {
                break;
            }
        }
        too_slow.filter(|_| !has_finished_a_warp).map_or(Ok(None), |stop| Err(stop.into()))
    }

    fn symptom(&mut self, inputs: &Batch) -> Result<Option<Symptom>, Stop> {
        let mut first: Option<BatchResults> = None;
        for pattern in PATTERNS {
            let results = match self.simulation.run(inputs, with(pattern.into()), &mut self.steps) {
                // A function may rightly assert that its operands are of some kind, and the device's run judges that.
                Err(stop) if matches!(stop.cause, Cause::Trap | Cause::FailedAssertion) => return Ok(None),
                Err(stop) if stop.cause.is_mistake() => return Ok(Some(Symptom::Stopped(stop))),
                outcome => outcome?,
            };
            let Some(first) = first.as_ref().filter(|first| first.outputs != results.outputs) else {
                first.get_or_insert(results);
                continue;
            };
            let mut wrong = [first, &results].into_iter().flat_map(|it| self.simulation.wrong_rows(inputs, it));
            if wrong.any(|row| first.first_unlike(&results.outputs, row).is_some()) {
                return Ok(Some(Symptom::DependsOn(pattern)));
            }
        }
        Ok(None)
    }

    fn explain(&self, symptom: Symptom, item: &Batch) -> Mistake {
        let run = |rubbish, trace: Option<&mut Trace>| {
            let outcome = match trace {
                Some(trace) => self.simulation.run(item, with(rubbish), trace),
                None => self.simulation.run(item, with(rubbish), &mut ()),
            };
            outcome.ok().map(|results| results.outputs)
        };
        Mistake::SeenBySimulator(match symptom {
            Symptom::Stopped(stop) => stop.to_string(),
            Symptom::DependsOn(pattern) => {
                UnsetValue::find(&self.simulation.module, [PATTERNS[0], pattern], run).to_string()
            }
        })
    }
}
