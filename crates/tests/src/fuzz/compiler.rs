//! The little that fuzzing needs of devices.

use std::time::{Duration, Instant};

use clarith_arith::programs::{Lanes, Specimen};
use clarith_core::bundle::Bundle;
use clarith_core::worker::Fault;

use crate::launch::{Rig, Venue};
use crate::report::{Reproducer, Setting};

pub const UNOPTIMISED: &str = "-cl-opt-disable";

/// A kernel is suspected of a hang once it takes this many times as long as any before it.
const SUSPICION: u32 = 8;
const LEAST_SUSPICIOUS: Duration = Duration::from_secs(2);

/// Compilers leak, so a worker is replaced after so many programs.
const PROGRAMS_PER_WORKER: usize = 10_000;

/// How a kernel is built and run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conditions {
    /// Given up as a hang when it is far slower than the others.
    Usual,
    /// In a fresh worker, with all the time that the user allows a build.
    Afresh,
    Unoptimised,
    WithoutOptions,
    Elsewhere(Venue),
}

/// A kernel that gave no results.
#[derive(Clone, Debug)]
pub struct Mishap {
    pub fault: Fault,
    /// By the driver.
    pub printed: String,
}

pub trait Compiler {
    /// Runs the specimens as one kernel, and returns the results of each.
    fn run(&mut self, specimens: &[Specimen], conditions: Conditions) -> Result<Vec<Lanes>, Mishap>;

    /// The user's build options.
    fn options(&self) -> &str;

    /// The other devices, and what a report calls each.
    fn witnesses(&self) -> Vec<(Venue, Setting)>;

    fn reproducer(&self, specimens: &[Specimen]) -> Option<Reproducer>;

    /// Whether shrinking must make do with what it has.
    fn is_out_of_time(&self) -> bool;
}

/// A real one.
pub struct Driver {
    pub rig: Rig,
    shrinks_until: Option<Instant>,
    slowest: Duration,
    programs_in_worker: usize,
}

impl Driver {
    pub fn new(rig: Rig, shrinks_until: Option<Instant>) -> Self {
        Self { rig, shrinks_until, slowest: Duration::ZERO, programs_in_worker: 0 }
    }
}

impl Compiler for Driver {
    fn run(&mut self, specimens: &[Specimen], conditions: Conditions) -> Result<Vec<Lanes>, Mishap> {
        self.programs_in_worker += specimens.len();
        if conditions == Conditions::Afresh || self.programs_in_worker > PROGRAMS_PER_WORKER {
            self.rig.session.restart();
            self.programs_in_worker = 0;
        }
        let allowed = self.rig.session.pool().limits.build;
        let suspicious = (SUSPICION * self.slowest).max(LEAST_SUSPICIOUS).min(allowed);
        let (venue, options, limit) = match conditions {
            Conditions::Usual => (Venue::Here, self.options().into(), suspicious),
            Conditions::Afresh => (Venue::Here, self.options().into(), allowed),
            Conditions::Unoptimised => (Venue::Here, format!("{} {UNOPTIMISED}", self.options()), allowed),
            Conditions::WithoutOptions => (Venue::Here, String::new(), allowed),
            Conditions::Elsewhere(venue) => (venue, self.options().into(), allowed),
        };
        let (session, _) = self.rig.at(venue).expect("a venue that the rig named");
        let started = Instant::now();
        let results = Bundle::new(specimens).run(session, &options, limit);
        let results = results.map_err(|fault| Mishap { fault, printed: session.take_printed() })?;
        if venue == Venue::Here {
            self.slowest = self.slowest.max(started.elapsed());
        }
        Ok(results)
    }

    fn options(&self) -> &str {
        &self.rig.build.options
    }

    fn witnesses(&self) -> Vec<(Venue, Setting)> {
        self.rig.witnesses(false)
    }

    fn reproducer(&self, specimens: &[Specimen]) -> Option<Reproducer> {
        let bundle = Bundle::new(specimens);
        let options = bundle.own_options(self.options(), self.rig.session.device()).ok()?;
        Some(Reproducer::of_bundle(&bundle, options))
    }

    fn is_out_of_time(&self) -> bool {
        self.rig.session.pool().cancel.is_cancelled() || self.shrinks_until.is_some_and(|end| Instant::now() > end)
    }
}
