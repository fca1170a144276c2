//! The device under test, and the others that may be asked for a second opinion.

use std::sync::{Arc, OnceLock};

use clarith_core::backend::BuildSettings;
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_core::worker::{Pool, Session};
use clarith_lang::Language;

use crate::report::RerunSetting;

/// Enough for a second opinion, without starting a worker on every card of a large machine.
const MAX_REFERENCE_DEVICES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RerunTarget {
    /// The device under test.
    Here,
    /// Another device, by its position among the reference devices.
    ReferenceDevice(usize),
    /// The device under test with another toolkit, by its position among those.
    OtherToolkit(usize),
    /// Oclgrind, registered or not.
    Oclgrind,
}

pub struct DeviceSet {
    pub session: Session,
    /// With the back end resolved for this device.
    pub build: BuildSettings,
    /// Their workers start when first asked.
    reference_devices: Vec<Session>,
    other_toolkits: Vec<Session>,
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
        let reference_devices =
            others.filter(|other| other.toolkit == device.toolkit).map(|other| pool.session(other)).collect();
        let is_twin = |other: &&Device| {
            other.address == device.address && other.toolkit.is_some() && other.toolkit != device.toolkit
        };
        let other_toolkits = present.iter().filter(is_twin).map(|other| pool.session(other)).collect();
        Self {
            session: pool.session(device),
            build,
            reference_devices,
            other_toolkits,
            oclgrind_session: None,
            oclgrind,
        }
    }

    /// Each other device that can run the same source, with what a report calls it. In OpenCL C, only NVIDIA's driver and
    /// the simulator take a source that `has_ptx`, and the simulator is asked about nothing else.
    pub fn reference_devices(&self, has_ptx: bool) -> Vec<(RerunTarget, RerunSetting)> {
        let is_suited = |(_, other): &(usize, &Device)| match other.language() {
            Language::OpenCl if has_ptx => other.runs_ptx() || other.is_simulator(),
            _ => !other.is_simulator(),
        };
        let described = |(position, other): (usize, &Device)| {
            let backend = Some(self.build.nearest_on(other).backend).filter(|&it| has_ptx && it != self.build.backend);
            (RerunTarget::ReferenceDevice(position), RerunSetting::OtherDevice { device: other.label.clone(), backend })
        };
        let others = self.reference_devices.iter().map(Session::device).enumerate();
        others.filter(is_suited).take(MAX_REFERENCE_DEVICES).map(described).collect()
    }

    pub fn other_toolkits(&self) -> Vec<(RerunTarget, RerunSetting)> {
        let described = |(position, other): (usize, &Session)| {
            (RerunTarget::OtherToolkit(position), RerunSetting::OtherToolkit { device: other.device().label.clone() })
        };
        self.other_toolkits.iter().enumerate().map(described).collect()
    }

    /// A rerun target's session, and how to build there.
    pub fn at(&mut self, rerun_target: RerunTarget) -> Option<(&mut Session, BuildSettings)> {
        let session = match rerun_target {
            RerunTarget::Here => return Some((&mut self.session, self.build.clone())),
            RerunTarget::ReferenceDevice(position) => self.reference_devices.get_mut(position)?,
            RerunTarget::OtherToolkit(position) => self.other_toolkits.get_mut(position)?,
            RerunTarget::Oclgrind => {
                let (pool, here) = (self.session.pool(), self.session.device());
                let device = match oclgrind::is(here) {
                    true => here,
                    false => self.oclgrind.get_or_init(|| oclgrind::find(pool)).as_ref()?,
                };
                self.oclgrind_session.get_or_insert_with(|| pool.session(device))
            }
        };
        let build = self.build.nearest_on(session.device());
        Some((session, build))
    }
}
