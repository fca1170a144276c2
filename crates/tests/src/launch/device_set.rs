//! The device under test, and the others that may be asked for a second opinion.

use std::sync::{Arc, OnceLock};

use clarith_core::backend::BuildSettings;
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_core::worker::{Pool, Session};

use crate::report::RerunSetting;

/// Enough for a second opinion, without starting a worker on every card of a large machine.
const MAX_REFERENCE_DEVICES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RerunTarget {
    /// The device under test.
    Here,
    /// Another device, by its position among the reference devices. With `has_ptx`, one that cannot run
    /// the program's PTX emulates it.
    ReferenceDevice { position: usize, has_ptx: bool },
    /// Oclgrind, registered or not.
    Oclgrind { has_ptx: bool },
}

pub struct DeviceSet {
    pub session: Session,
    /// With the back end resolved for this device.
    pub build: BuildSettings,
    /// Their workers start when first asked.
    reference_devices: Vec<Session>,
    oclgrind_session: Option<Session>,
    /// Looked for once in a run, and only if something fails.
    oclgrind: Arc<OnceLock<Option<Device>>>,
}

impl DeviceSet {
    pub fn new(
        pool: &Pool,
        device: &Device,
        build: BuildSettings,
        present: &[Device],
        oclgrind: Arc<OnceLock<Option<Device>>>,
    ) -> Self {
        // A device of the same model under the same driver would only repeat the result.
        let others = present.iter().filter(|other| (&other.name, &other.platform) != (&device.name, &device.platform));
        let reference_devices = others.take(MAX_REFERENCE_DEVICES).map(|other| pool.session(other)).collect();
        Self { session: pool.session(device), build, reference_devices, oclgrind_session: None, oclgrind }
    }

    /// Each other device, with what a report calls it.
    pub fn reference_devices(&self, has_ptx: bool) -> Vec<(RerunTarget, RerunSetting)> {
        let described = |(position, reference_device): (usize, &Session)| {
            let backend = Some(self.build.nearest_on(reference_device.device(), has_ptx).backend);
            let backend = backend.filter(|&backend| has_ptx && backend != self.build.backend);
            (
                RerunTarget::ReferenceDevice { position, has_ptx },
                RerunSetting::OtherDevice { device: reference_device.device().label.clone(), backend },
            )
        };
        self.reference_devices.iter().enumerate().map(described).collect()
    }

    /// A rerun target's session, and how to build there.
    pub fn at(&mut self, rerun_target: RerunTarget) -> Option<(&mut Session, BuildSettings)> {
        let (session, has_ptx) = match rerun_target {
            RerunTarget::Here => return Some((&mut self.session, self.build.clone())),
            RerunTarget::ReferenceDevice { position, has_ptx } => (self.reference_devices.get_mut(position)?, has_ptx),
            RerunTarget::Oclgrind { has_ptx } => {
                let (pool, here) = (self.session.pool(), self.session.device());
                let device = match oclgrind::is(here) {
                    true => here,
                    false => self.oclgrind.get_or_init(|| oclgrind::find(pool)).as_ref()?,
                };
                (self.oclgrind_session.get_or_insert_with(|| pool.session(device)), has_ptx)
            }
        };
        let build = self.build.nearest_on(session.device(), has_ptx);
        Some((session, build))
    }
}
