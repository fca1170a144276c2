//! The devices that there are, and those that the user has chosen.

use clarith_core::device::{Device, Toolkit};
use clarith_core::doctor::Finding;
use clarith_core::inventory::{Inventory, SelectError};
use clarith_lang::Language;
use clarith_tests::plan::{self, Job};
use clarith_text::DeviceLabel;

use crate::device_name::device_name;

pub struct Devices {
    /// `None` while discovery is in progress.
    pub inventory: Option<Inventory>,
    /// In the inventory's order.
    pub chosen: Vec<Device>,
    /// CUDA is compiled by every toolkit but these.
    unused_toolkits: Vec<Toolkit>,
    /// What `clarith doctor` finds. It is asked only if discovery met a problem.
    pub findings: Vec<Finding>,
    /// The devices to choose at first, as `--device` names them.
    requested: Vec<String>,
}

impl Devices {
    pub fn new(requested: Vec<String>) -> Self {
        Self { inventory: None, chosen: Vec::new(), unused_toolkits: Vec::new(), findings: Vec::new(), requested }
    }

    pub fn all(&self) -> impl Iterator<Item = &Device> {
        self.inventory.iter().flat_map(Inventory::devices)
    }

    /// Whether discovery has ended and found no OpenCL device.
    pub fn are_missing(&self) -> bool {
        self.inventory.as_ref().is_some_and(|inventory| inventory.usual_for(Language::OpenCl).next().is_none())
    }

    pub fn is_chosen(&self, device: &Device) -> bool {
        self.chosen.iter().any(|chosen| chosen.label == device.label)
    }

    pub fn toggle(&mut self, toggled: &Device) {
        self.chosen = self.all().filter(|it| self.is_chosen(it) != (it.label == toggled.label)).cloned().collect();
    }

    pub fn toolkits(&self) -> &[Toolkit] {
        self.inventory.as_ref().and_then(|it| it.toolkits.as_deref().ok()).unwrap_or_default()
    }

    pub fn uses(&self, toolkit: &Toolkit) -> bool {
        !self.unused_toolkits.contains(toolkit)
    }

    /// Uses the toolkits for which `is_used` holds, unless there are none.
    pub fn choose_toolkits(&mut self, is_used: impl Fn(&Self, &Toolkit) -> bool) -> Result<(), &'static str> {
        let unused = Vec::from_iter(self.toolkits().iter().filter(|it| !is_used(self, it)).cloned());
        if unused.len() == self.toolkits().len() {
            return Err("CUDA needs a toolkit, so the last one stays chosen.");
        }
        self.unused_toolkits = unused;
        Ok(())
    }

    /// The chosen devices, once for each language and toolkit that they take.
    pub fn chosen_in_every_language(&self) -> Vec<Device> {
        let has_cuda = self.chosen.iter().any(|device| device.can_take(Language::Cuda));
        let languages = [Language::OpenCl].into_iter().chain(has_cuda.then_some(Language::Cuda));
        languages.flat_map(|language| self.chosen_for(language).unwrap_or_default()).collect()
    }

    pub fn name_of(&self, label: &DeviceLabel) -> String {
        self.all().find(|device| device.label == *label).map_or_else(|| label.to_string(), device_name)
    }

    /// Takes the result of discovery. Devices that were chosen before stay chosen. If there are none, the names from
    /// `--device` choose, and a name that matches nothing is an error.
    pub fn set_inventory(&mut self, inventory: Inventory) -> Result<(), String> {
        let kept: Vec<_> = inventory.devices().filter(|device| self.is_chosen(device)).cloned().collect();
        let chosen = if kept.is_empty() { inventory.select(&self.requested, Language::OpenCl) } else { Ok(kept) };
        (self.inventory, self.chosen) = (Some(inventory), Vec::new());
        self.findings.clear();
        self.unused_toolkits.clear();
        match chosen {
            Ok(chosen) => self.chosen = chosen,
            Err(SelectError::NoDevice(_)) => {}
            Err(error) => return Err(format!("{error}\nPress 1 to choose one.")),
        }
        self.chosen.sort_by_key(|device| device.index);
        Ok(())
    }

    /// Gives each job the chosen devices that take its language, and returns all that have a job. CUDA goes to its default
    /// device if none is chosen. With `only`, that device of an earlier result takes the place of the chosen ones.
    pub fn place(&self, jobs: &mut [Job], only: Option<&Device>) -> Result<Vec<Device>, String> {
        let inventory = self.inventory.as_ref().ok_or("Devices are still being looked for.")?;
        let only = only.and_then(|earlier| inventory.all_usable().into_iter().find(|it| it.label == earlier.label));
        if only.is_none() && jobs.iter().any(|job| job.origin.language() == Language::OpenCl) {
            self.require_chosen()?;
        }
        let choose = |language| match only.as_ref().filter(|device| device.language() == language) {
            Some(device) => Ok(vec![device.clone()]),
            None => self.chosen_for(language),
        };
        plan::place(jobs, inventory, choose).map_err(|error| error.to_string())
    }

    /// The chosen devices that take the language. If none takes CUDA, its default device does.
    pub fn chosen_for(&self, language: Language) -> Result<Vec<Device>, SelectError> {
        let chosen = self.chosen.iter().filter(|device| device.can_take(language));
        match self.inventory.as_ref().filter(|_| language == Language::Cuda) {
            Some(inventory) => {
                let mut paired = inventory.select(&Vec::from_iter(chosen.map(|it| it.index.to_string())), language)?;
                paired.retain(|device| device.toolkit.iter().all(|toolkit| self.uses(toolkit)));
                Ok(paired)
            }
            None => Ok(chosen.cloned().collect()),
        }
    }

    /// The devices that the language goes to, or why there is none.
    pub fn require_chosen_for(&self, language: Language) -> Result<Vec<Device>, String> {
        match language {
            Language::Cuda if self.inventory.is_some() => self.chosen_for(language).map_err(|error| error.to_string()),
            _ => Ok(self.require_chosen()?),
        }
    }

    /// The chosen devices that take OpenCL C, or what to do about there being none.
    pub fn require_chosen(&self) -> Result<Vec<Device>, &'static str> {
        match &self.chosen_for(Language::OpenCl).unwrap_or_default()[..] {
            [] if self.inventory.is_none() => Err("Devices are still being looked for."),
            [] if self.are_missing() => Err("There is no OpenCL device to run on. Press 1 to see why."),
            [] => Err("No OpenCL device is chosen. Press 1, then Space on a device."),
            chosen => Ok(chosen.into()),
        }
    }
}
