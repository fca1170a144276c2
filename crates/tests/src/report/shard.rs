//! Shards, the parts into which a run is split so that several machines can share it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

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
}

/// What all the shards of one run have in common. Shards that differ in any of it were dealt
/// different cases or judged them differently, so together they may miss a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WholeRun {
    pub command: String,
    /// The values of the flags, by their long names.
    pub flags: BTreeMap<String, Vec<String>>,
    /// A digest of the cases that were dealt out.
    pub cases: String,
    /// A digest of the baselines, skips and flakes.
    pub lists: String,
    /// How many devices each shard runs on.
    pub devices: usize,
}

impl WholeRun {
    /// The first thing in which they differ, in words.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let flag = self.flags.keys().chain(other.flags.keys()).find(|it| self.flags.get(*it) != other.flags.get(*it));
        Some(match flag {
            _ if self.command != other.command => format!("their commands, {} and {}", self.command, other.command),
            Some(flag) => format!("--{flag}"),
            None if self.cases != other.cases => "their cases or sources".into(),
            None if self.lists != other.lists => "their baselines, skips or flakes".into(),
            None if self.devices != other.devices => "how many devices they ran on".into(),
            None => return None,
        })
    }
}

/// `2/9 to 5/9, 7/9`, for shards in order. A long list is cut short.
pub fn shard_ranges(shards: &[Shard]) -> String {
    const LISTED: usize = 20;
    let runs = Vec::from_iter(shards.chunk_by(|left, right| left.index + 1 == right.index));
    let written = |run: &&[Shard]| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => Vec::from_iter(run.iter().map(Shard::to_string)).join(", "),
    };
    let listed = Vec::from_iter(runs.iter().take(LISTED).map(written)).join(", ");
    match runs.iter().skip(LISTED).map(|run| run.len()).sum() {
        0 => listed,
        rest => format!("{listed} and {rest} more"),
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
