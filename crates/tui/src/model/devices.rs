//! The devices that there are, and those that the user has chosen.

use clarith_core::device::{Device, Inventory, SelectError};
use clarith_core::doctor::Finding;

pub struct Devices {
    /// `None` while they are looked for.
    pub inventory: Option<Inventory>,
    /// In the inventory's order.
    pub chosen: Vec<Device>,
    /// What the doctor says, where something is amiss.
    pub findings: Vec<Finding>,
    /// As `--device` names them.
    wanted: Vec<String>,
}

impl Devices {
    pub fn wanting(wanted: Vec<String>) -> Self {
        Self { inventory: None, chosen: Vec::new(), findings: Vec::new(), wanted }
    }

    pub fn all(&self) -> impl Iterator<Item = &Device> {
        self.inventory.iter().flat_map(Inventory::devices)
    }

    /// They were looked for, and there are none.
    pub fn are_missing(&self) -> bool {
        self.inventory.is_some() && self.all().next().is_none()
    }

    pub fn is_chosen(&self, device: &Device) -> bool {
        self.chosen.iter().any(|chosen| chosen.label == device.label)
    }

    pub fn toggle(&mut self, toggled: &Device) {
        self.chosen = self.all().filter(|it| self.is_chosen(it) != (it.label == toggled.label)).cloned().collect();
    }

    /// A choice outlasts a rescan. A name that matches nothing chooses nothing, and says so.
    pub fn found(&mut self, inventory: Inventory) -> Result<(), String> {
        let kept: Vec<_> = inventory.devices().filter(|device| self.is_chosen(device)).cloned().collect();
        let chosen = if kept.is_empty() { inventory.select(&self.wanted) } else { Ok(kept) };
        (self.inventory, self.chosen) = (Some(inventory), Vec::new());
        self.findings.clear();
        match chosen {
            Ok(chosen) => self.chosen = chosen,
            Err(SelectError::NoDevice(_)) => {}
            Err(error) => return Err(format!("{error}\nPress 1 to choose one.")),
        }
        self.chosen.sort_by_key(|device| device.index);
        Ok(())
    }

    /// The chosen devices, or what to do about there being none.
    pub fn for_work(&self) -> Result<Vec<Device>, &'static str> {
        match &self.chosen[..] {
            [] if self.inventory.is_none() => Err("Devices are still being looked for."),
            [] if self.are_missing() => Err("There is no OpenCL device to run on. Press 1 to see why."),
            [] => Err("No device is chosen. Press 1, then Space on a device."),
            chosen => Ok(chosen.into()),
        }
    }
}
