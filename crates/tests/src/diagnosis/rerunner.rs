//! The little that diagnosis needs of devices.

use std::time::Duration;

use clarith_arith::{Batch, Tuple};
use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::harness::{Harness, Probe, Results, Sending};
use clarith_core::worker::Fault;

use crate::launch::{Rig, Venue};
use crate::report::Setting;
use crate::sweep::Miss;

/// Simple operands, such as zero, are the likeliest to hang a function.
const LAUNCH_LIMIT: Duration = Duration::from_secs(3);

/// One launch of a kernel that holds one probe alone.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub probe: &'a Probe,
    /// A whole number of work-items.
    pub inputs: &'a Batch,
    pub group: usize,
    pub venue: Venue,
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
    fn misses(&mut self, experiment: Experiment) -> Result<Vec<Miss>, Inconclusive>;

    /// Where else a probe can be tried, and what a report calls each place.
    fn other_devices(&mut self, probe: &Probe) -> Vec<(Venue, Setting)>;

    /// Where Oclgrind would run a probe.
    fn simulator(&mut self, probe: &Probe) -> Venue;

    /// The tuples that go wrong here, each tried in every lane of a work-item of its own. Those
    /// that the probe must not be given are passed over.
    fn misses_among(&mut self, probe: &Probe, tuples: &[Tuple]) -> Option<Vec<Miss>> {
        let taken = Vec::from_iter(tuples.iter().filter(|tuple| probe.can_take(tuple)));
        if taken.is_empty() {
            return Some(Vec::new());
        }
        let all = Batch::of(taken);
        let admitted = probe.oracle.prepare(&all).admitted_rows();
        if admitted.is_empty() {
            return Some(Vec::new());
        }
        let inputs =
            all.select(&Vec::from_iter(admitted.into_iter().flat_map(|row| vec![row; probe.tuples_per_item()])));
        self.misses(Experiment { probe, inputs: &inputs, group: probe.variant.group, venue: Venue::Here }).ok()
    }
}

/// What a device's `results` come to.
pub fn judge(probe: &Probe, inputs: &Batch, results: &Results) -> Result<Vec<Miss>, Inconclusive> {
    let expected = probe.oracle.prepare(inputs);
    if expected.admitted.contains(&false) {
        return Err(Inconclusive::DidNotRun);
    }
    let miss = |row| Miss::in_row(probe, inputs, &expected.outputs, results, row);
    Ok(probe.wrong_rows(inputs, &expected.outputs, results).into_iter().map(miss).collect())
}

/// For a failure that is known already, or a run that is ending.
pub struct NoReruns;

impl Rerunner for NoReruns {
    fn misses(&mut self, _: Experiment) -> Result<Vec<Miss>, Inconclusive> {
        Err(Inconclusive::DidNotRun)
    }

    fn other_devices(&mut self, _: &Probe) -> Vec<(Venue, Setting)> {
        Vec::new()
    }

    fn simulator(&mut self, _: &Probe) -> Venue {
        Venue::Simulator { has_ptx: false }
    }
}

impl Rig {
    /// Whether the probe's program runs inline PTX here. What cannot be emulated surely has some.
    fn has_ptx(&self, probe: &Probe) -> bool {
        let emulating = BuildSettings { backend: Backend::PtxEmulated, ..self.build.clone() };
        let emulated = || Harness::new(vec![probe.clone()], &emulating, self.session.device());
        self.build.backend.is_native_ptx() && emulated().ok().is_none_or(|harness| harness.emulated_statements > 0)
    }
}

impl Rerunner for Rig {
    fn misses(&mut self, Experiment { probe, inputs, group, venue }: Experiment) -> Result<Vec<Miss>, Inconclusive> {
        let (session, build) = self.at(venue).ok_or(Inconclusive::DidNotRun)?;
        let device = session.device();
        probe.subject.language_option(&build.options, device).map_err(|_| Inconclusive::DidNotRun)?;
        let probe = Probe::new(probe.subject.clone(), probe.variant.clone(), &build.options, device);
        let harness = Harness::new(vec![probe], &build, device).map_err(|_| Inconclusive::DidNotRun)?;

        let limits = session.pool().limits;
        let sending = Sending { probe: 0, batches: &[inputs], group, limit: limits.launch.min(LAUNCH_LIMIT) };
        // Some drivers compile at the first launch of each size of group.
        let warmed = harness.run(session, Sending { batches: &[], limit: limits.build, ..sending });
        match warmed.and_then(|_| harness.run(session, sending)) {
            Ok(ran) => judge(&harness.probes[0], inputs, &ran.results[0]),
            Err(Fault::Complaint(complaint)) => Err(Inconclusive::Complaint(complaint)),
            Err(_) => Err(Inconclusive::DidNotRun),
        }
    }

    fn other_devices(&mut self, probe: &Probe) -> Vec<(Venue, Setting)> {
        self.witnesses(self.has_ptx(probe))
    }

    fn simulator(&mut self, probe: &Probe) -> Venue {
        Venue::Simulator { has_ptx: self.has_ptx(probe) }
    }
}
