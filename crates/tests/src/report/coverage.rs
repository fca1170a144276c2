//! What the search inside a user's function reached, and the line at which its wrong runs differ from its right ones.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use clarith_text::{counted, grouped};
use serde::{Deserialize, Serialize};

use super::{Report, SourceLine};

/// The places that are in no file of the user's.
const NOT_FILES: [&str; 3] = ["--call", "harness", "the PTX"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub goals: u64,
    pub reached: u64,
    /// These were shown to be out of any legal operand's reach.
    pub impossible: u64,
    /// The kinds of goal on each line of which some were missed, and those of which none was.
    pub missed: Vec<GoalsAt>,
    #[serde(default)]
    pub covered: Vec<GoalsAt>,
    /// Those of which every one is impossible.
    #[serde(default)]
    pub ruled_out: Vec<GoalsAt>,
}

/// The goals of one kind on one line, over all the calls and turns of loops that lead there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GoalsAt {
    pub file: String,
    pub line: u32,
    /// As in `addition wraps`.
    pub what: String,
    pub reached: u64,
    pub missed: u64,
    #[serde(default)]
    pub impossible: u64,
}

/// A goal that was met in every wrong run, and in no right one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FaultLine {
    pub file: String,
    pub line: u32,
    /// As in `addition` and `wraps`.
    pub subject: String,
    pub predicate: String,
    /// Present if the line is in a function that is called from elsewhere too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub called_from: Option<SourceLine>,
    /// Present if the goal is that of one call or one turn of a loop, among so many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub one_of_uses: Option<usize>,
    /// How many of those come after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub later_uses: Option<usize>,
    /// The goal is that of several calls or turns, but not of all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_some_uses: bool,
    /// How many distinct tuples were right.
    pub right: u64,
}

fn number(count: u64) -> String {
    grouped(&count.to_string(), 3)
}

impl fmt::Display for FaultLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, subject, predicate, .. } = self;
        write!(formatter, "Wrong exactly when the {subject} at {file}:{line} {predicate}")?;
        self.one_of_uses.iter().try_for_each(|uses| write!(formatter, " (one of {uses} there)"))?;
        formatter.write_str(if self.is_in_some_uses { " (in some of its uses)" } else { "" })?;
        write!(formatter, ": it does so in every wrong run, and in none of {} right ones.", number(self.right))?;
        self.called_from
            .iter()
            .try_for_each(|SourceLine { file, line }| write!(formatter, " That is in the call at {file}:{line}."))
    }
}

impl Coverage {
    /// Takes in what was reached in another function.
    pub(crate) fn add(&mut self, other: Self) {
        self.goals += other.goals;
        self.reached += other.reached;
        self.impossible += other.impossible;
        self.missed.extend(other.missed);
        self.covered.extend(other.covered);
        self.ruled_out.extend(other.ruled_out);
    }

    /// Every kind of goal on every line.
    pub fn all(&self) -> impl Iterator<Item = &GoalsAt> {
        self.missed.iter().chain(&self.covered).chain(&self.ruled_out)
    }

    /// `1,204 of 1,500 goals reached, 280 impossible, 16 missed`.
    pub fn counts(&self) -> String {
        let mut text = format!("{} of {} reached", number(self.reached), counted(number(self.goals), "goal"));
        let missed = self.goals.saturating_sub(self.reached.saturating_add(self.impossible));
        for (count, word) in [(self.impossible, "impossible"), (missed, "missed")].into_iter().filter(|it| it.0 > 0) {
            _ = write!(text, ", {} {word}", number(count));
        }
        text
    }

    /// A line of text for each line of source with missed goals. Those with a goal that was never reached come first.
    pub fn missed_lines(&self) -> Vec<String> {
        let mut lines =
            Vec::from_iter(self.missed.chunk_by(|one, next| (&one.file, one.line) == (&next.file, next.line)));
        lines.sort_by_key(|goals| goals.iter().all(|it| it.reached > 0));
        let what = |it: &GoalsAt| match it.reached {
            0 => it.what.clone(),
            _ => format!("{} ({} of {})", it.what, number(it.missed), number(it.missed.saturating_add(it.reached))),
        };
        let line = |goals: &[GoalsAt]| {
            format!("{}:{}: {}", goals[0].file, goals[0].line, Vec::from_iter(goals.iter().map(what)).join(", "))
        };
        lines.into_iter().map(line).collect()
    }
}

impl Report {
    /// The coverage of every check, as a tracefile of lcov. Each kind of goal on a line is a branch there. It counts as
    /// taken if one check reached it in every call and turn.
    pub fn to_lcov(&self) -> String {
        let mut files = BTreeMap::<&str, BTreeMap<u32, BTreeMap<&str, [u64; 2]>>>::new();
        let searched = self.cases.iter().filter_map(|case| case.coverage.as_deref());
        for goals in searched.flat_map(|it| it.missed.iter().chain(&it.covered)) {
            let [reached, taken] =
                files.entry(&goals.file).or_default().entry(goals.line).or_default().entry(&goals.what).or_default();
            *reached = goals.reached.max(*reached);
            *taken = if goals.missed == 0 { goals.reached.max(*taken) } else { *taken };
        }
        let mut text = String::from("TN:clarith\n");
        // The format cannot quote a line break in a name.
        for (file, lines) in
            files.into_iter().filter(|(file, _)| !NOT_FILES.contains(file) && !file.contains(['\n', '\r']))
        {
            _ = writeln!(text, "SF:{file}");
            let branches = lines
                .iter()
                .flat_map(|(line, goals)| goals.values().enumerate().map(move |(at, it)| (line, at, it[1])));
            branches.clone().for_each(|(line, at, taken)| _ = writeln!(text, "BRDA:{line},0,{at},{taken}"));
            _ = writeln!(text, "BRF:{}\nBRH:{}", branches.clone().count(), branches.filter(|it| it.2 > 0).count());
            let counts = lines.iter().map(|(line, goals)| (line, goals.values().map(|it| it[0]).max().unwrap_or(0)));
            counts.clone().for_each(|(line, count)| _ = writeln!(text, "DA:{line},{count}"));
            _ = writeln!(text, "LF:{}\nLH:{}\nend_of_record", lines.len(), counts.filter(|it| it.1 > 0).count());
        }
        text
    }
}
