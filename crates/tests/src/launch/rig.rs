//! The device under test, and the others that may be asked for a second opinion.

use std::sync::{Arc, OnceLock};

use clarith_core::backend::BuildSettings;
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_core::worker::{Pool, Session};

use crate::report::Setting;

/// Enough for a second opinion, without starting a worker on every card of a large machine.
const MAX_WITNESSES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Venue {
    /// The device under test.
    Here,
    /// Another device, by its position among the witnesses. With `has_ptx`, one that cannot run
    /// the program's PTX emulates it.
    Witness { position: usize, has_ptx: bool },
    /// Oclgrind, registered or not.
    Simulator { has_ptx: bool },
}

pub struct Rig {
    pub session: Session,
    /// With the back end resolved for this device.
    pub build: BuildSettings,
    /// Their workers start when first asked.
    witnesses: Vec<Session>,
    simulator: Option<Session>,
    /// Looked for once in a run, and only if something fails.
    oclgrind: Arc<OnceLock<Option<Device>>>,
}

impl Rig {
    pub fn new(
        pool: &Pool,
        device: &Device,
        build: BuildSettings,
        present: &[Device],
        oclgrind: Arc<OnceLock<Option<Device>>>,
    ) -> Self {
        // A twin under the same driver would only repeat it.
        let others = present.iter().filter(|other| (&other.name, &other.platform) != (&device.name, &device.platform));
        let witnesses = others.take(MAX_WITNESSES).map(|other| pool.session(other)).collect();
        Self { session: pool.session(device), build, witnesses, simulator: None, oclgrind }
    }

    /// Each other device, with what a report calls it.
    pub fn witnesses(&self, has_ptx: bool) -> Vec<(Venue, Setting)> {
        let described = |(position, witness): (usize, &Session)| {
            let backend = Some(self.build.nearest_on(witness.device(), has_ptx).backend);
            let backend = backend.filter(|&backend| has_ptx && backend != self.build.backend);
            (
                Venue::Witness { position, has_ptx },
                Setting::OtherDevice { device: witness.device().label.clone(), backend },
            )
        };
        self.witnesses.iter().enumerate().map(described).collect()
    }

    /// A venue's session, and how to build there.
    pub fn at(&mut self, venue: Venue) -> Option<(&mut Session, BuildSettings)> {
        let (session, has_ptx) = match venue {
            Venue::Here => return Some((&mut self.session, self.build.clone())),
            Venue::Witness { position, has_ptx } => (self.witnesses.get_mut(position)?, has_ptx),
            Venue::Simulator { has_ptx } => {
                let (pool, here) = (self.session.pool(), self.session.device());
                let device = match oclgrind::is(here) {
                    true => here,
                    false => self.oclgrind.get_or_init(|| oclgrind::find(pool)).as_ref()?,
                };
                (self.simulator.get_or_insert_with(|| pool.session(device)), has_ptx)
            }
        };
        let build = self.build.nearest_on(session.device(), has_ptx);
        Some((session, build))
    }
}
