//! The little that diagnosis needs of devices.

use std::time::Duration;

use clarith_arith::{Batch, Tuple};
use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::worker::WorkerError;

use crate::harness::{Harness, HarnessLaunch, Results, TestCall};
use crate::launch::{DeviceSet, RerunTarget};
use crate::report::Setting;
use crate::sweep::Mismatch;

/// Simple operands, such as zero, are the likeliest to hang a function.
const LAUNCH_LIMIT: Duration = Duration::from_secs(3);

/// One launch of a kernel that holds one test call alone.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub test_call: &'a TestCall,
    /// A whole number of work-items.
    pub inputs: &'a Batch,
    pub group: usize,
    pub rerun_target: RerunTarget,
}

/// Why an experiment has no results.
#[derive(Debug)]
pub enum Inconclusive {
    /// It could not be built or run there, or its operands have no one answer there.
    DidNotRun,
    /// Oclgrind's.
    Complaint(String),
}

pub trait Rerunner {
    fn mismatches(&mut self, experiment: Experiment) -> Result<Vec<Mismatch>, Inconclusive>;

    /// Where else a test call can be tried, and what a report calls each place.
    fn other_devices(&mut self, test_call: &TestCall) -> Vec<(RerunTarget, Setting)>;

    /// Where Oclgrind would run a test call.
    fn simulator(&mut self, test_call: &TestCall) -> RerunTarget;

    /// The tuples that go wrong here, each tried in every lane of a work-item of its own. Those
    /// that the test call must not be given are passed over.
    fn mismatches_among(&mut self, test_call: &TestCall, tuples: &[Tuple]) -> Option<Vec<Mismatch>> {
        let taken = Vec::from_iter(tuples.iter().filter(|tuple| test_call.can_take(tuple)));
        if taken.is_empty() {
            return Some(Vec::new());
        }
        let all = Batch::of(taken);
        let admitted = test_call.oracle.prepare(&all).admitted_rows();
        if admitted.is_empty() {
            return Some(Vec::new());
        }
        let inputs =
            all.select(&Vec::from_iter(admitted.into_iter().flat_map(|row| vec![row; test_call.tuples_per_item()])));
        self.mismatches(Experiment {
            test_call,
            inputs: &inputs,
            group: test_call.variant.group,
            rerun_target: RerunTarget::Here,
        })
        .ok()
    }
}

/// What a device's `results` come to.
pub fn judge(test_call: &TestCall, inputs: &Batch, results: &Results) -> Result<Vec<Mismatch>, Inconclusive> {
    let expected = test_call.oracle.prepare(inputs);
    if expected.admitted.contains(&false) {
        return Err(Inconclusive::DidNotRun);
    }
    let mismatch = |row| Mismatch::in_row(test_call, inputs, &expected.outputs, results, row);
    Ok(test_call.wrong_rows(inputs, &expected.outputs, results).into_iter().map(mismatch).collect())
}

/// For a failure that is known already, or a run that is ending.
pub struct NoReruns;

impl Rerunner for NoReruns {
    fn mismatches(&mut self, _: Experiment) -> Result<Vec<Mismatch>, Inconclusive> {
        Err(Inconclusive::DidNotRun)
    }

    fn other_devices(&mut self, _: &TestCall) -> Vec<(RerunTarget, Setting)> {
        Vec::new()
    }

    fn simulator(&mut self, _: &TestCall) -> RerunTarget {
        RerunTarget::Simulator { has_ptx: false }
    }
}

impl DeviceSet {
    /// Whether the test call's program runs inline PTX here. What cannot be emulated surely has some.
    fn has_ptx(&self, test_call: &TestCall) -> bool {
        let emulating = BuildSettings { backend: Backend::PtxEmulated, ..self.build.clone() };
        let emulated = || Harness::new(vec![test_call.clone()], &emulating, self.session.device());
        self.build.backend.is_native_ptx() && emulated().ok().is_none_or(|harness| harness.emulated_statements > 0)
    }
}

impl Rerunner for DeviceSet {
    fn mismatches(
        &mut self,
        Experiment { test_call, inputs, group, rerun_target }: Experiment,
    ) -> Result<Vec<Mismatch>, Inconclusive> {
        let (session, build) = self.at(rerun_target).ok_or(Inconclusive::DidNotRun)?;
        let device = session.device();
        test_call.subject.language_option(&build.options, device).map_err(|_| Inconclusive::DidNotRun)?;
        let test_call = TestCall::new(test_call.subject.clone(), test_call.variant.clone(), &build.options, device);
        let harness = Harness::new(vec![test_call], &build, device).map_err(|_| Inconclusive::DidNotRun)?;

        let limits = session.pool().limits;
        let sending = HarnessLaunch { test_call: 0, batches: &[inputs], group, limit: limits.launch.min(LAUNCH_LIMIT) };
        // Some drivers compile at the first launch of each size of group.
        let warmed = harness.run(session, HarnessLaunch { batches: &[], limit: limits.build, ..sending });
        match warmed.and_then(|_| harness.run(session, sending)) {
            Ok(ran) => judge(&harness.test_calls[0], inputs, &ran.results[0]),
            Err(WorkerError::Complaint(complaint)) => Err(Inconclusive::Complaint(complaint)),
            Err(_) => Err(Inconclusive::DidNotRun),
        }
    }

    fn other_devices(&mut self, test_call: &TestCall) -> Vec<(RerunTarget, Setting)> {
        self.reference_devices(self.has_ptx(test_call))
    }

    fn simulator(&mut self, test_call: &TestCall) -> RerunTarget {
        RerunTarget::Simulator { has_ptx: self.has_ptx(test_call) }
    }
}
