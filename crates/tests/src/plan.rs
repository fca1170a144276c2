//! Which cases a run is to take: jobs, filters and shards.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::suite::{Loaded, Suite, Unreadable, case_id};
use crate::sweep::Sweep;

/// Where cases come from.
#[derive(Clone, Debug)]
pub enum Source {
    Suite(Arc<Suite>),
    Unreadable(Arc<Unreadable>),
    Sweep(Arc<Sweep>),
}

impl From<Loaded> for Source {
    fn from(loaded: Loaded) -> Self {
        loaded.map_or_else(|unreadable| Self::Unreadable(unreadable.into()), |suite| Self::Suite(suite.into()))
    }
}

impl From<Sweep> for Source {
    fn from(sweep: Sweep) -> Self {
        Self::Sweep(sweep.into())
    }
}

impl Source {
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

    pub fn case_id(&self, index: usize) -> String {
        if self.is_one_case() { self.id().into() } else { case_id(self.id(), &self.case_name(index)) }
    }
}

/// Some cases of one source.
#[derive(Clone, Debug)]
pub struct Job {
    pub source: Source,
    pub cases: Vec<usize>,
}

impl Job {
    pub fn whole(source: impl Into<Source>) -> Self {
        let source = source.into();
        Self { cases: (0..source.case_count()).collect(), source }
    }
}

pub fn case_count(jobs: &[Job]) -> usize {
    jobs.iter().map(|job| job.cases.len()).sum()
}

/// Keeps the cases whose id holds any of the `texts`, in any letter case. A file that cannot be
/// read stays, since its cases might have matched.
pub fn filter(jobs: &mut Vec<Job>, texts: &[String]) {
    let texts: Vec<_> = texts.iter().map(|text| text.to_lowercase().replace(',', "-")).collect();
    for Job { source, cases } in
        jobs.iter_mut().filter(|job| !texts.is_empty() && !matches!(job.source, Source::Unreadable(_)))
    {
        cases.retain(|&case| {
            let id = source.case_id(case).to_lowercase();
            texts.iter().any(|text| id.contains(text))
        });
    }
    jobs.retain(|job| !job.cases.is_empty());
}

/// One of `count` parts of a run. They count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const MAX_COUNT: usize = 100_000;

    pub fn all(count: usize) -> impl Iterator<Item = Self> {
        (1..=count).map(move |index| Self { index, count })
    }

    /// Deals whole files out in the order of their ids, so that each is compiled once. With fewer
    /// files than shards, it deals cases.
    pub fn take(self, jobs: &mut Vec<Job>) {
        let deals_files = jobs.len() >= self.count;
        let mut in_order: Vec<&mut Job> = jobs.iter_mut().collect();
        in_order.sort_by_cached_key(|job| job.source.case_id(0));
        let mut turns = (1..=self.count).cycle().map(|turn| turn == self.index);
        for job in in_order {
            let file_is_ours = deals_files.then(|| turns.next()).flatten();
            job.cases.retain(|_| file_is_ours.or_else(|| turns.next()) == Some(true));
        }
        jobs.retain(|job| !job.cases.is_empty());
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
        match numbers {
            Some((index @ 1.., count @ ..=Self::MAX_COUNT)) if index <= count => Ok(Self { index, count }),
            _ => Err(format!("a shard is I/N, with I from 1 to N and N at most {}", Self::MAX_COUNT)),
        }
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(jobs: &[Job]) -> Vec<String> {
        jobs.iter().flat_map(|job| job.cases.iter().map(|&case| job.source.case_id(case))).collect()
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
                assert!(count > all.len() || forwards.iter().all(|job| job.cases.len() == job.source.case_count()));
                dealt.extend(ids(&forwards));
            }
            let mut expected = ids(&all);
            expected.sort();
            dealt.sort();
            assert_eq!(dealt, expected);
        }
    }
}
