//! What CI expects of a run, from three kinds of list, in deqp-runner's formats and with its meanings.
//!
//! A baseline has a row of `id,status` for each known failure. A list of skips has patterns for the cases not to run, and
//! a list of flakes has patterns for the cases whose failures do not count.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use clarith_core::files::{self, FileError};
use clarith_text::{CaseId, Diagnostic, SourceError, printable_line, quoted, suggestion};

use crate::compare::Compare;
use crate::patterns::{IdMatcher, Pattern};
use crate::report::{CaseResult, Outcome, Status};

/// The status in a row of a baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RowStatus {
    Status(Status),
    /// deqp-runner's `ExpectedFail`, which also covers a crash.
    AnyFailure,
    Missing,
    /// A row that expects nothing, as `results.csv` has for flakes.
    Nothing,
}

const WORDS: [(&str, RowStatus); 12] = [
    ("Pass", RowStatus::Status(Status::Pass)),
    ("Fail", RowStatus::Status(Status::Fail)),
    ("Skip", RowStatus::Status(Status::Skip)),
    ("Crash", RowStatus::Status(Status::Crash)),
    ("Timeout", RowStatus::Status(Status::Timeout)),
    ("Warn", RowStatus::Status(Status::Error)),
    ("ExpectedFail", RowStatus::AnyFailure),
    ("Missing", RowStatus::Missing),
    ("Flake", RowStatus::Nothing),
    ("KnownFlake", RowStatus::Nothing),
    ("UnexpectedPass", RowStatus::Nothing),
    ("UnexpectedImprovement", RowStatus::Nothing),
];

#[derive(Debug, thiserror::Error)]
pub enum ListError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Malformed(#[from] Diagnostic),
}

#[derive(Clone, Debug, Default)]
pub struct Expectations {
    rows: HashMap<String, RowStatus>,
    /// Everything that comes before an `@` in some row.
    groups: HashSet<String>,
    /// The rows that spell a case's id exactly, and so stand for no case that is spelt otherwise.
    reserved: HashSet<String>,
    skips: IdMatcher,
    flakes: IdMatcher,
}

/// A case, as it is looked up in the lists.
#[derive(Clone, Copy)]
pub(crate) struct CaseLookup<'a> {
    /// The id of its whole file.
    pub file: &'a str,
    pub id: &'a str,
    /// The crash or timeout of an earlier case of that file.
    pub ended_by: Option<Status>,
    /// Piglit's comparison brings deqp-runner's rules for skips and flakes with it.
    pub compare: Compare,
}

/// How deep lists may include each other.
const MAX_NESTING: usize = 16;

/// The word that a baseline has for a `status`.
pub(crate) fn word_for(status: Status) -> &'static str {
    WORDS.iter().find(|(_, listed)| *listed == RowStatus::Status(status)).map_or("Fail", |(word, _)| word)
}

fn listed(word: &str) -> Option<RowStatus> {
    let word = word.split(['(', '#']).next().unwrap_or(word).trim();
    WORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, listed)| *listed)
}

/// Gives `read` each line that is neither blank nor a comment, and shows its error, a message and any help, at that line.
fn for_each_line(
    path: &Path,
    mut read: impl FnMut(&str) -> Result<(), (String, Option<String>)>,
) -> Result<(), ListError> {
    let text = files::read_text(path)?;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        let at_line = |(message, help)| SourceError::new(start..start + line.len(), message).with_help(help);
        read(line).map_err(|problem| at_line(problem).located(&path.display().to_string(), &text))?;
    }
    Ok(())
}

fn patterns(paths: &[PathBuf]) -> Result<IdMatcher, ListError> {
    let (mut patterns, mut seen) = (Vec::new(), HashSet::new());
    paths.iter().try_for_each(|path| add_patterns(path, 0, &mut seen, &mut patterns))?;
    Ok(IdMatcher::new(patterns))
}

/// A line that ends in `.txt` names another list, relative to this one.
fn add_patterns(
    path: &Path,
    depth: usize,
    seen: &mut HashSet<PathBuf>,
    patterns: &mut Vec<Pattern>,
) -> Result<(), ListError> {
    if !seen.insert(std::fs::canonicalize(path).unwrap_or_else(|_| path.into())) {
        return Ok(());
    }
    let mut included = Vec::new();
    for_each_line(path, |line| {
        if !line.ends_with(".txt") {
            return pattern(line).map(|pattern| patterns.push(pattern));
        }
        let other = path.with_file_name("").join(line);
        match other.exists() {
            _ if depth == MAX_NESTING => Err((format!("lists are nested past the limit of {MAX_NESTING}"), None)),
            false => Err((
                format!("this includes {}, which does not exist", other.display()),
                Some("a line that ends in `.txt` names another list; end a pattern in `.tx[t]`".into()),
            )),
            true => {
                included.push(other);
                Ok(())
            }
        }
    })?;
    included.iter().try_for_each(|other| add_patterns(other, depth + 1, seen, patterns))
}

fn pattern(line: &str) -> Result<Pattern, (String, Option<String>)> {
    if line.rsplit_once(',').is_some_and(|(_, last)| listed(last).is_some()) {
        let help = "skips and flakes are regular expressions, without a status";
        return Err(("this is a baseline's row".into(), Some(help.into())));
    }
    Pattern::new(line).map_err(|error| ("this is not a regular expression".into(), Some(error.to_string())))
}

impl Expectations {
    pub fn read(baselines: &[PathBuf], skips: &[PathBuf], flakes: &[PathBuf]) -> Result<Self, ListError> {
        let mut expectations = Self { skips: patterns(skips)?, flakes: patterns(flakes)?, ..Self::default() };
        for path in baselines {
            for_each_line(path, |line| expectations.add_row(line))?;
        }
        Ok(expectations)
    }

    /// Keeps the row for `f@nan` from also standing for `f@NaN`, where the run has both cases.
    pub fn reserve_rows_for(&mut self, ids: impl Iterator<Item = CaseId>) {
        if !self.rows.is_empty() {
            self.reserved.extend(ids.map(|id| id.to_string()).filter(|id| self.rows.contains_key(id)));
        }
    }

    /// Whether the baseline expects that this file cannot be read.
    pub fn expects_error(&self, file: &str) -> bool {
        self.row(file).is_some_and(|row| row.expects(Status::Error))
    }

    /// A hash of what the lists hold, which does not depend on where their files are.
    pub fn digest(&self) -> String {
        let (skips, flakes) = (BTreeSet::from_iter(self.skips.lines()), BTreeSet::from_iter(self.flakes.lines()));
        let text = format!("{:?} {skips:?} {flakes:?}", BTreeMap::from_iter(&self.rows));
        blake3::hash(text.as_bytes()).to_hex()[..16].into()
    }

    fn add_row(&mut self, line: &str) -> Result<(), (String, Option<String>)> {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(line.as_bytes());
        let row = reader.records().next().and_then(Result::ok).unwrap_or_default();
        let (id, word) = match (row.get(0), row.get(1).map(str::trim)) {
            // A spreadsheet saves an empty row as commas, and may quote a comment.
            _ if row.iter().all(|field| field.trim().is_empty()) => return Ok(()),
            (Some(id), word) if id.trim().starts_with('#') && word.and_then(listed).is_none() => return Ok(()),
            (Some(id), Some(word)) => (if line.starts_with('"') { id } else { id.trim() }, word),
            _ => return Err(("expected an id, a comma and a status".into(), Some("as in `char@min % 3,Fail`".into()))),
        };
        let listed = listed(word).ok_or_else(|| {
            let help = suggestion(word, WORDS.map(|(word, _)| word));
            (
                format!("unknown status {}", quoted(word)),
                help.or(Some("the usual ones are Fail, Crash and Timeout".into())),
            )
        })?;
        self.groups.extend(id.match_indices('@').map(|(at, _)| id[..at].to_owned()));
        match self.rows.insert(id.into(), listed) {
            Some(earlier) if earlier != listed => {
                Err((format!("{} is listed already, with another status", quoted(id)), None))
            }
            _ => Ok(()),
        }
    }

    /// A row may spell an id in lower case, as piglit's runner does, or with line breaks escaped, as clarith does.
    fn row(&self, id: &str) -> Option<RowStatus> {
        let other_spelling = || {
            let spellings = [id.to_lowercase(), printable_line(id)];
            spellings.iter().filter(|id| !self.reserved.contains(*id)).find_map(|id| self.rows.get(id))
        };
        if self.rows.is_empty() { None } else { self.rows.get(id).or_else(other_spelling).copied() }
    }

    /// The line that skips the case. deqp-runner skips only whole files.
    pub(crate) fn skip_pattern(&self, lookup: CaseLookup) -> Option<&str> {
        let own = || self.skips.first_match(lookup.id).filter(|_| lookup.compare == Compare::Strict);
        self.skips.first_match(lookup.file).or_else(own)
    }

    /// The line that excuses an unexpected result of the case.
    fn flake_pattern(&self, lookup: CaseLookup, status: Status) -> Option<&str> {
        let (own, files) = (self.flakes.first_match(lookup.id), self.flakes.first_match(lookup.file));
        match lookup.compare {
            Compare::Strict => own.or(files),
            // In deqp-runner, a crash or a timeout is its file's result, and no later case is run.
            Compare::Piglit if matches!(status, Status::Crash | Status::Timeout) || lookup.ended_by.is_some() => files,
            // There a failing case fails its file too, and each of the two needs an excuse.
            Compare::Piglit => own.filter(|_| files.is_some() || self.row(lookup.file).is_some()),
        }
    }

    /// Sets the result's outcome and, for a flake, the line that excuses it.
    pub(crate) fn annotate(&self, lookup: CaseLookup, result: &mut CaseResult) {
        result.outcome = self.outcome(lookup, result.status);
        let excuse = self.flake_pattern(lookup, result.status).filter(|_| result.outcome == Some(Outcome::Flake));
        result.listed_by = excuse.map(String::from);
    }

    /// Whether the lists expect a `status`, excuse it as a flake, or expect worse. `None` if they do none of these.
    pub(crate) fn outcome(&self, lookup: CaseLookup, status: Status) -> Option<Outcome> {
        let outcome = self.outcome_by_baseline(lookup, status);
        let is_unexpected =
            outcome.map_or(status.is_bad() && status != Status::Error, |it| it == Outcome::UnexpectedPass);
        if is_unexpected && self.flake_pattern(lookup, status).is_some() { Some(Outcome::Flake) } else { outcome }
    }

    fn outcome_by_baseline(
        &self,
        CaseLookup { file, id, ended_by, .. }: CaseLookup,
        status: Status,
    ) -> Option<Outcome> {
        use Status::{Crash, Fail, Pass, Skip, Timeout};
        if let Some(own) = self.row(id) {
            return match (status, own) {
                (Pass | Skip, RowStatus::Status(Fail | Crash | Timeout) | RowStatus::Missing) => {
                    Some(Outcome::UnexpectedPass)
                }
                (Fail, RowStatus::Status(Crash | Timeout)) => Some(Outcome::UnexpectedPass),
                _ => own.expects(status).then_some(Outcome::ExpectedFail),
            };
        }
        let files = self.row(file).filter(|_| status.is_bad())?;
        let is_covered = match (ended_by, status) {
            // Piglit's runner would not have come this far, so no list can know of this case.
            (Some(ending), _) if files.expects(ending) => true,
            // A case that ends piglit's runner has no row of its own in a baseline that was made with it.
            (_, Crash | Timeout) => files.expects(status),
            _ => files.expects(status) && !self.groups.contains(file),
        };
        is_covered.then_some(Outcome::ExpectedFail)
    }
}

impl RowStatus {
    fn expects(self, status: Status) -> bool {
        match self {
            Self::Status(listed) => listed == status && status.is_bad(),
            Self::AnyFailure => matches!(status, Status::Fail | Status::Crash),
            Self::Missing | Self::Nothing => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Outcome::{ExpectedFail, Flake, UnexpectedPass};
    use super::Status::{Crash, Error, Fail, Pass, Skip, Timeout};
    use super::*;

    fn read(baseline: &str, flakes: &str) -> Result<Expectations, String> {
        let folder = tempfile::tempdir().unwrap();
        let [baseline, flakes] = [("baseline", baseline), ("flakes", flakes)].map(|(name, text)| {
            std::fs::write(folder.path().join(name), text).unwrap();
            [folder.path().join(name)]
        });
        Expectations::read(&baseline, &[], &flakes).map_err(|error| error.to_string())
    }

    fn lookup(id: &str) -> CaseLookup<'_> {
        CaseLookup { file: id.split('@').next().unwrap(), id, ended_by: None, compare: Compare::Strict }
    }

    #[test]
    fn a_files_crash_covers_only_the_cases_after_it() {
        let expectations = read("f,Crash", "").unwrap();
        assert_eq!(expectations.outcome(lookup("f@before"), Fail), None);
        assert_eq!(expectations.outcome(lookup("f@itself"), Crash), Some(ExpectedFail));
        assert_eq!(
            expectations.outcome(CaseLookup { ended_by: Some(Crash), ..lookup("f@after") }, Fail),
            Some(ExpectedFail)
        );
    }

    #[test]
    fn outcomes_follow_deqp_runners_table() {
        let baseline =
            "# known\nf@fail,Fail\nf@crash,Crash,0.5\n\nf@slow , timeout # why\nf,Fail\nwhole,Fail\nbad,Warn\n";
        let expectations = read(baseline, "^f@shaky\n").unwrap();
        let table = [
            ("f@fail", Fail, Some(ExpectedFail)),
            ("f@FAIL", Fail, Some(ExpectedFail)),
            ("f@fail", Pass, Some(UnexpectedPass)),
            ("f@fail", Skip, Some(UnexpectedPass)),
            ("f@fail", Crash, None),
            ("f@crash", Crash, Some(ExpectedFail)),
            ("f@crash", Fail, Some(UnexpectedPass)),
            ("f@slow", Timeout, Some(ExpectedFail)),
            ("f@new", Fail, None),
            ("f@shaky one", Crash, Some(Flake)),
            ("f@shaky one", Pass, None),
            ("whole@any", Fail, Some(ExpectedFail)),
            ("whole@any", Pass, None),
            ("whole", Pass, Some(UnexpectedPass)),
            ("bad", Error, Some(ExpectedFail)),
        ];
        for (id, status, expected) in table {
            assert_eq!(expectations.outcome(lookup(id), status), expected, "{id} {status}");
        }
    }

    #[test]
    fn a_bad_line_is_placed() {
        assert!(read("a,Fail\nb,Fial", "").unwrap_err().contains("baseline:2:1: unknown status `Fial`"));
        assert!(read("a;Fail", "").unwrap_err().contains("a comma"));
        assert!(read("a,Fail\na,Crash", "").unwrap_err().contains("listed already"));
        assert!(read("", "\n(").unwrap_err().contains("flakes:2:1: this is not a regular expression"));
        assert!(read("", "a,Fail").unwrap_err().contains("a baseline's row"));
    }
}
