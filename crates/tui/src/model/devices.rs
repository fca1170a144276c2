//! The devices that there are, and those that the user has chosen.

use clarith_core::device::{Device, Inventory, SelectError};
use clarith_core::doctor::Finding;

pub struct Devices {
    /// `None` while discovery is in progress.
    pub inventory: Option<Inventory>,
    /// In the inventory's order.
    pub chosen: Vec<Device>,
    /// What `clarith doctor` finds. It is asked only if discovery met a problem.
    pub findings: Vec<Finding>,
    /// The devices to choose at first, as `--device` names them.
    requested: Vec<String>,
}

impl Devices {
    pub fn new(requested: Vec<String>) -> Self {
        Self { inventory: None, chosen: Vec::new(), findings: Vec::new(), requested }
    }

    pub fn all(&self) -> impl Iterator<Item = &Device> {
        self.inventory.iter().flat_map(Inventory::devices)
    }

    /// Whether discovery has ended and found no device.
    pub fn are_missing(&self) -> bool {
        self.inventory.is_some() && self.all().next().is_none()
    }

    pub fn is_chosen(&self, device: &Device) -> bool {
        self.chosen.iter().any(|chosen| chosen.label == device.label)
    }

    pub fn toggle(&mut self, toggled: &Device) {
        self.chosen = self.all().filter(|it| self.is_chosen(it) != (it.label == toggled.label)).cloned().collect();
    }

    /// Takes the result of discovery. Devices that were chosen before stay chosen. If there are none, the names from
    /// `--device` choose, and a name that matches nothing is an error.
    pub fn set_inventory(&mut self, inventory: Inventory) -> Result<(), String> {
        let kept: Vec<_> = inventory.devices().filter(|device| self.is_chosen(device)).cloned().collect();
        let chosen = if kept.is_empty() { inventory.select(&self.requested) } else { Ok(kept) };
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
    pub fn require_chosen(&self) -> Result<Vec<Device>, &'static str> {
        match &self.chosen[..] {
            [] if self.inventory.is_none() => Err("Devices are still being looked for."),
            [] if self.are_missing() => Err("There is no OpenCL device to run on. Press 1 to see why."),
            [] => Err("No device is chosen. Press 1, then Space on a device."),
            chosen => Ok(chosen.into()),
        }
    }
}
