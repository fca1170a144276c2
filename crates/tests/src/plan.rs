//! Which cases a run is to take.
//!
//! A [`Job`] is some of the cases of one suite or sweep. Filters and shards narrow a list of jobs before anything is built.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::files;
use clarith_core::includes::possible_headers;
use clarith_core::inventory::{Inventory, SIMULATOR, SelectError};
use clarith_lang::Language;
use clarith_text::{CaseId, DeviceLabel};

use crate::check::Check;
use crate::report::Shard;
use crate::suite::{Code, DEMONSTRATION, Loaded, Suite, Unreadable, case_id};
use crate::sweep::{self, Sweep};

/// Where cases come from.
#[derive(Clone, Debug)]
pub enum Origin {
    Suite(Arc<Suite>),
    Unreadable(Arc<Unreadable>),
    Sweep(Arc<Sweep>),
}

impl From<Loaded> for Origin {
    fn from(loaded: Loaded) -> Self {
        loaded.map_or_else(|unreadable| Self::Unreadable(unreadable.into()), |suite| Self::Suite(suite.into()))
    }
}

impl From<Sweep> for Origin {
    fn from(sweep: Sweep) -> Self {
        Self::Sweep(sweep.into())
    }
}

impl Origin {
    /// What its cases' ids start with.
    pub fn id(&self) -> &str {
        match self {
            Self::Suite(suite) => &suite.id,
            Self::Unreadable(unreadable) => &unreadable.id,
            Self::Sweep(sweep) => sweep.suite(),
        }
    }

    /// The `suite` field of its cases' results.
    pub fn name(&self) -> &str {
        match self {
            Self::Suite(suite) => &suite.name,
            Self::Unreadable(unreadable) => &unreadable.name,
            Self::Sweep(sweep) => sweep.suite(),
        }
    }

    pub fn language(&self) -> Language {
        match self {
            Self::Suite(suite) => suite.language(),
            Self::Unreadable(unreadable) => Language::of_file(unreadable.name.as_ref()),
            Self::Sweep(sweep) => sweep.subject.language(),
        }
    }

    /// Whether its only case is the file itself.
    pub fn is_one_case(&self) -> bool {
        match self {
            Self::Suite(suite) => suite.cases.is_empty(),
            Self::Unreadable(_) => true,
            Self::Sweep(_) => false,
        }
    }

    pub fn case_count(&self) -> usize {
        match self {
            Self::Suite(suite) => suite.cases.len().max(1),
            Self::Unreadable(_) => 1,
            Self::Sweep(sweep) => sweep.shapes.len(),
        }
    }

    /// What the case that stands for the whole file is called.
    pub fn title(&self) -> &str {
        match self {
            Self::Suite(suite) => suite.title.as_deref().unwrap_or(&suite.id),
            _ => self.id(),
        }
    }

    pub fn case_name(&self, index: usize) -> String {
        match self {
            Self::Suite(suite) if !suite.cases.is_empty() => suite.cases[index].name.clone(),
            Self::Sweep(sweep) => sweep.case_name(index),
            _ => self.title().into(),
        }
    }

    pub fn case_id(&self, index: usize) -> CaseId {
        if self.is_one_case() { self.id().into() } else { case_id(self.id(), &self.case_name(index)) }
    }

    /// The name of the smallest group of cases that can go to a shard. A file is never split, since a case may fail only after
    /// another one, and a baseline's row for the file is judged by all its cases.
    fn smallest_group(&self, index: usize) -> CaseId {
        if matches!(self, Self::Sweep(_)) { self.case_id(index) } else { self.id().into() }
    }

    /// A name that is the same for all the cases that are compiled together.
    fn program_name(&self, index: usize) -> CaseId {
        match self {
            Self::Sweep(sweep) => sweep
                .shared_kernel(index)
                .map_or_else(|| self.case_id(index), |shared_kernel| format!("{shared_kernel:?}").into()),
            _ => self.id().into(),
        }
    }
}

/// Some cases of one origin.
#[derive(Clone, Debug)]
pub struct Job {
    pub origin: Origin,
    pub cases: Vec<usize>,
    /// The devices that are to run it, once it has been [placed](place). Until then, all of a run's.
    pub devices: Option<Vec<DeviceLabel>>,
}

impl Job {
    pub fn whole(origin: impl Into<Origin>) -> Self {
        let origin = origin.into();
        Self { cases: (0..origin.case_count()).collect(), origin, devices: None }
    }

    pub fn runs_on(&self, device: &Device) -> bool {
        self.devices.as_ref().is_none_or(|labels| labels.contains(&device.label))
    }
}

/// Gives each job the devices that `choose` has for its language, and returns all that have a job. A check that asks
/// for the simulator's back end goes to the simulator.
pub fn place(
    jobs: &mut [Job],
    inventory: &Inventory,
    choose: impl Fn(Language) -> Result<Vec<Device>, SelectError>,
) -> Result<Vec<Device>, SelectError> {
    let (mut choices, mut all) = (BTreeMap::new(), Vec::new());
    // A file that cannot be read needs no device. It is reported on those of the other jobs.
    let has_readable = jobs.iter().any(|job| !matches!(job.origin, Origin::Unreadable(_)));
    for job in jobs.iter_mut().filter(|job| !has_readable || !matches!(job.origin, Origin::Unreadable(_))) {
        let is_simulated =
            matches!(&job.origin, Origin::Sweep(sweep) if sweep.own_backend() == Some(Backend::PtxEmulated));
        let language = job.origin.language();
        let devices: &Vec<Device> = match choices.entry((language, is_simulated)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) if is_simulated => new.insert(inventory.select(&[SIMULATOR.into()], language)?),
            Entry::Vacant(new) => new.insert(choose(language)?),
        };
        job.devices = Some(devices.iter().map(|device| device.label.clone()).collect());
        for device in devices {
            all.extend((!all.contains(device)).then(|| device.clone()));
        }
    }
    Ok(all)
}

/// The checks that go with any of the named suites.
pub fn checks_beside(names: &[PathBuf]) -> Vec<Job> {
    let is_named = names.iter().any(|name| name.as_os_str() == DEMONSTRATION);
    if is_named { sweep::demonstration().into_iter().map(Job::whole).collect() } else { Vec::new() }
}

pub fn case_count(jobs: &[Job]) -> usize {
    jobs.iter().map(|job| job.cases.len()).sum()
}

pub fn case_ids(jobs: &[Job]) -> impl Iterator<Item = CaseId> {
    jobs.iter().flat_map(|job| job.cases.iter().map(|&case| job.origin.case_id(case)))
}

/// A hash of the cases, by which the shards of one run are recognised. It depends neither on the order of the jobs nor on
/// where their files are.
pub fn digest(jobs: &[Job], options: &BuildOptions) -> String {
    // A pipe cannot be read twice.
    let texts = |files: &mut dyn Iterator<Item = &PathBuf>| {
        Vec::from_iter(files.filter(|file| file.is_file()).map(|file| files::read_text(file).ok()))
    };
    let headers = |files: &[PathBuf], own: &BuildOptions| {
        BTreeSet::from_iter(texts(&mut possible_headers(files, &own.then(options)).iter()))
    };
    let of_job = |job: &Job| {
        let contents = match &job.origin {
            Origin::Suite(suite) => match &suite.code {
                Code::Source(source) => {
                    let headers = headers(&[source.origin.as_str().into()], &suite.build_options);
                    format!("{} {} {headers:?}", suite.build_options, source.text)
                }
                Code::Binary(bytes) => blake3::hash(bytes).to_string(),
            },
            Origin::Sweep(sweep) => {
                let (sources, headers) =
                    (texts(&mut sweep.files().iter()), headers(sweep.files(), &sweep.subject.options));
                let check = sweep.check.clone().map(|check| Check { files: Vec::new(), ..check });
                format!("{:?} {check:?} {sources:?} {headers:?}", sweep.budget)
            }
            Origin::Unreadable(_) => String::new(),
        };
        let ids = Vec::from_iter(case_ids(std::slice::from_ref(job)));
        *blake3::hash(format!("{ids:?} {contents}").as_bytes()).as_bytes()
    };
    let digests = Vec::from_iter(BTreeSet::from_iter(jobs.iter().map(of_job)));
    blake3::hash(digests.as_flattened()).to_hex()[..16].into()
}

/// Keeps the cases whose id holds any of the `texts`, in any letter case. A file that cannot be
/// read stays, since its cases might have matched.
pub fn filter(jobs: &mut Vec<Job>, texts: &[String]) {
    let texts: Vec<_> = texts.iter().map(|text| text.to_lowercase().replace(',', "-")).collect();
    for Job { origin, cases, .. } in
        jobs.iter_mut().filter(|job| !texts.is_empty() && !matches!(job.origin, Origin::Unreadable(_)))
    {
        cases.retain(|&case| {
            let id = origin.case_id(case).to_lowercase();
            texts.iter().any(|text| id.contains(text))
        });
    }
    jobs.retain(|job| !job.cases.is_empty());
}

impl Shard {
    /// Deals whole programs out in the order of their names, so that each is compiled once. With
    /// fewer programs than shards, it deals the cases of sweeps one by one.
    pub fn take(self, jobs: &mut Vec<Job>) {
        let names = |name: fn(&Origin, usize) -> CaseId| {
            BTreeSet::from_iter(jobs.iter().flat_map(|job| job.cases.iter().map(move |&case| name(&job.origin, case))))
        };
        let name =
            if names(Origin::program_name).len() >= self.count { Origin::program_name } else { Origin::smallest_group };
        let ours = BTreeSet::from_iter(names(name).into_iter().skip(self.index - 1).step_by(self.count));
        for Job { origin, cases, .. } in jobs.iter_mut() {
            cases.retain(|&case| ours.contains(&name(origin, case)));
        }
        jobs.retain(|job| !job.cases.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(jobs: &[Job]) -> Vec<CaseId> {
        case_ids(jobs).collect()
    }

    #[test]
    fn shards_are_disjoint_complete_and_blind_to_order() {
        let all: Vec<_> = crate::suite::find(&[]).into_iter().map(Job::whole).collect();
        for count in [1, 3, 50] {
            let mut dealt = Vec::new();
            for shard in Shard::all(count) {
                let (mut forwards, mut backwards) = (all.clone(), Vec::from_iter(all.iter().rev().cloned()));
                shard.take(&mut forwards);
                shard.take(&mut backwards);
                backwards.reverse();
                assert_eq!(ids(&forwards), ids(&backwards));
                assert!(forwards.iter().all(|job| job.cases.len() == job.origin.case_count()));
                dealt.extend(ids(&forwards));
            }
            let mut expected = ids(&all);
            expected.sort();
            dealt.sort();
            assert_eq!(dealt, expected);
        }
    }
}
