//! Records the run of a user's function on the operands that failed, with the error of each float.

use std::cell::RefCell;
use std::collections::HashMap;

use clarith_arith::{Batch, Tuple};
use clarith_ptx::float_trace::FloatTracer;
use clarith_ptx::recording::{ActionAt, ActionKind, Recorder};
use clarith_ptx::{Cause, Lanes, Step, Watcher};

use super::causes::rounding_errors;
use super::replay::{Replay, Replayer};
use super::{Failure, LAUNCH, Tracer};
use crate::report::Recording;

const RIGHT_HERE: &str =
    "This run, on the simulator and without optimisation, gives the right result. The device's did not.";

/// The replay decides each float, and the recorder sees what it decided.
struct Watchers<'a> {
    tracer: FloatTracer<'a, Replayer<'a>>,
    recorder: Recorder<'a>,
    /// Where each step of the replay is in the recording.
    places: Vec<Option<ActionAt>>,
}

impl Watcher for Watchers<'_> {
    fn see(&mut self, step: &Step) {
        self.tracer.see(step);
        self.recorder.see(step);
    }

    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        self.tracer.amend(step, results);
        for traced in &self.tracer.arithmetic.steps[self.places.len()..] {
            self.places.push(self.recorder.add(traced.equation(), ActionKind::Plain));
        }
        self.recorder.amend(step, results);
    }
}

impl Tracer {
    /// For a `failure` of floats, it is the replay that gives the device's result, if there is one.
    pub fn record(&self, operands: &Tuple, failure: Option<Failure>) -> Option<Recording> {
        let telling = failure.and_then(|failure| self.telling_run(failure));
        let replay = telling.map_or(Replay::NEAREST, |(trace, _)| Replay {
            results: trace.results,
            fusion: trace.fusion,
            edit: None,
        });
        let (inputs, module) = (self.test_call.in_every_lane(Batch::of([operands])), &*self.simulation.module);
        let mut alone = self.alone.as_ref().map(RefCell::borrow_mut);
        let replayer = Replayer::new(self.test_call.subject.language(), replay, alone.as_deref_mut());
        let mut watchers = Watchers {
            tracer: FloatTracer::new(module, replayer),
            recorder: Recorder::new(module, 0, &[]),
            places: Vec::new(),
        };
        watchers.recorder.describes_floats = false;
        let outcome = self.simulation.run(&inputs, LAUNCH, &mut watchers);

        let errors = watchers.places.into_iter().zip(rounding_errors(&watchers.tracer.arithmetic.steps));
        let errors = HashMap::from_iter(errors.filter_map(|(place, error)| place.zip(error)));
        let mut recording = Recording::new(&watchers.recorder, &self.simulation.ptx, errors, None);
        match outcome {
            Ok(results) => {
                let wrong =
                    self.test_call.wrong_rows(&inputs, &self.test_call.oracle.prepare(&inputs).outputs, &results);
                recording.caveat = wrong.is_empty().then(|| RIGHT_HERE.into());
            }
            Err(stop) if matches!(stop.cause, Cause::StepLimit(_) | Cause::Cancelled) => recording.is_cut = true,
            Err(stop) => {
                (recording.start, recording.caveat) =
                    (recording.steps.len().checked_sub(1)?, Some(format!("The run stops: {stop}")));
            }
        }
        Some(recording).filter(|it| !it.steps.is_empty())
    }
}
