//! Which cases a run is to take: jobs, filters and shards.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use clarith_text::CaseId;

use crate::report::Shard;
use crate::suite::{DEMONSTRATION, Loaded, Suite, Unreadable, case_id};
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

    /// What a result has as its `suite`.
    pub fn name(&self) -> &str {
        match self {
            Self::Suite(suite) => &suite.name,
            Self::Unreadable(unreadable) => &unreadable.name,
            Self::Sweep(sweep) => sweep.suite(),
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

    /// The same for cases that are compiled together.
    fn program_name(&self, index: usize) -> CaseId {
        match self {
            Self::Sweep(sweep) => {
                sweep.pack(index).map_or_else(|| self.case_id(index), |pack| format!("{pack:?}").into())
            }
            _ => self.id().into(),
        }
    }
}

/// Some cases of one origin.
#[derive(Clone, Debug)]
pub struct Job {
    pub origin: Origin,
    pub cases: Vec<usize>,
    /// Earlier cases of a suite, which other shards report. A case can affect later ones, so they run here too.
    pub of_other_shards: BTreeSet<usize>,
}

impl Job {
    pub fn whole(origin: impl Into<Origin>) -> Self {
        let origin = origin.into();
        Self { cases: (0..origin.case_count()).collect(), origin, of_other_shards: BTreeSet::new() }
    }

    /// In the order of the file.
    pub fn cases_to_launch(&self) -> BTreeSet<usize> {
        self.cases.iter().chain(&self.of_other_shards).copied().collect()
    }
}

/// The checks that go with any of the named suites.
pub fn checks_beside(names: &[PathBuf]) -> Vec<Job> {
    let is_named = names.iter().any(|name| name.as_os_str() == DEMONSTRATION);
    if is_named { sweep::demonstration().into_iter().map(Job::whole).collect() } else { Vec::new() }
}

pub fn case_count(jobs: &[Job]) -> usize {
    jobs.iter().map(|job| job.cases.len()).sum()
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
    /// fewer programs than shards, it deals cases.
    pub fn take(self, jobs: &mut Vec<Job>) {
        let names = |name: fn(&Origin, usize) -> CaseId| {
            BTreeSet::from_iter(jobs.iter().flat_map(|job| job.cases.iter().map(move |&case| name(&job.origin, case))))
        };
        let name = if names(Origin::program_name).len() >= self.count { Origin::program_name } else { Origin::case_id };
        let ours = BTreeSet::from_iter(names(name).into_iter().skip(self.index - 1).step_by(self.count));
        for Job { origin, cases, of_other_shards } in jobs.iter_mut() {
            let others = Vec::from_iter(cases.extract_if(.., |case| !ours.contains(&name(origin, *case))));
            if let (Origin::Suite(_), Some(&last)) = (origin, cases.last()) {
                of_other_shards.extend(others.into_iter().filter(|&case| case < last));
            }
        }
        jobs.retain(|job| !job.cases.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(jobs: &[Job]) -> Vec<CaseId> {
        jobs.iter().flat_map(|job| job.cases.iter().map(|&case| job.origin.case_id(case))).collect()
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
                assert!(count > all.len() || forwards.iter().all(|job| job.cases.len() == job.origin.case_count()));
                dealt.extend(ids(&forwards));
            }
            let mut expected = ids(&all);
            expected.sort();
            dealt.sort();
            assert_eq!(dealt, expected);
        }
    }
}
