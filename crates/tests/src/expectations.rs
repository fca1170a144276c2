//! Baselines and lists of skips and flakes, in deqp-runner's formats and with its meanings.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use clarith_core::files::{self, FileError};
use clarith_text::{Diagnostic, Mistake, quoted, suggestion};
use regex::Regex;

use crate::report::{CaseResult, Outcome, Report, Status};

/// A baseline's word for a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Listed {
    Status(Status),
    /// deqp-runner's `ExpectedFail`, which also covers a crash.
    AnyFailure,
    Missing,
    /// A row that expects nothing, as `results.csv` has for flakes.
    Nothing,
}

const WORDS: [(&str, Listed); 12] = [
    ("Pass", Listed::Status(Status::Pass)),
    ("Fail", Listed::Status(Status::Fail)),
    ("Skip", Listed::Status(Status::Skip)),
    ("Crash", Listed::Status(Status::Crash)),
    ("Timeout", Listed::Status(Status::Timeout)),
    ("Warn", Listed::Status(Status::Error)),
    ("ExpectedFail", Listed::AnyFailure),
    ("Missing", Listed::Missing),
    ("Flake", Listed::Nothing),
    ("KnownFlake", Listed::Nothing),
    ("UnexpectedPass", Listed::Nothing),
    ("UnexpectedImprovement", Listed::Nothing),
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
    rows: HashMap<String, Listed>,
    /// Everything that comes before an `@` in some row.
    groups: HashSet<String>,
    skips: Vec<Regex>,
    flakes: Vec<Regex>,
}

fn listed(word: &str) -> Option<Listed> {
    let word = word.split(['(', '#']).next().unwrap_or(word).trim();
    WORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, listed)| *listed)
}

/// Gives `read` each line that is neither blank nor a comment, and places what it objects to.
fn for_each_line(
    path: &Path,
    mut read: impl FnMut(&str) -> Result<(), (String, Option<String>)>,
) -> Result<(), ListError> {
    let text = files::read_text(path)?;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        let mistake = |(message, help)| Mistake::new(start..start + line.len(), message).with_help(help);
        read(line).map_err(|objection| mistake(objection).located(&path.display().to_string(), &text))?;
    }
    Ok(())
}

fn patterns(paths: &[PathBuf]) -> Result<Vec<Regex>, ListError> {
    let mut patterns = Vec::new();
    for path in paths {
        for_each_line(path, |line| {
            if line.rsplit_once(',').is_some_and(|(_, last)| listed(last).is_some()) {
                return Err((
                    "this is a baseline's row".into(),
                    Some("skips and flakes are regular expressions, without a status".into()),
                ));
            }
            // As in deqp-runner, the dots of a plain name stand for themselves.
            let is_plain = !line.contains(['*', '+', '?', '[', '(', '{', '\\', '|', '^', '$']);
            let pattern = Regex::new(&if is_plain { regex::escape(line) } else { line.into() });
            patterns
                .push(pattern.map_err(|error| ("this is not a regular expression".into(), Some(error.to_string())))?);
            Ok(())
        })?;
    }
    Ok(patterns)
}

impl Expectations {
    pub fn read(baselines: &[PathBuf], skips: &[PathBuf], flakes: &[PathBuf]) -> Result<Self, ListError> {
        let mut expectations = Self { skips: patterns(skips)?, flakes: patterns(flakes)?, ..Self::default() };
        for path in baselines {
            for_each_line(path, |line| expectations.add_row(line))?;
        }
        Ok(expectations)
    }

    fn add_row(&mut self, line: &str) -> Result<(), (String, Option<String>)> {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).trim(csv::Trim::All).from_reader(line.as_bytes());
        let row = reader.records().next().and_then(Result::ok).unwrap_or_default();
        let (id, word) = match (row.get(0), row.get(1)) {
            // A spreadsheet saves an empty row as commas, and may quote a comment.
            (Some(id), _) if id.starts_with('#') || row.iter().all(str::is_empty) => return Ok(()),
            (Some(id), Some(word)) => (id, word),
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

    /// Piglit's own runner writes names in lower case.
    fn row(&self, id: &str) -> Option<Listed> {
        self.rows.get(id).or_else(|| self.rows.get(&id.to_lowercase())).copied()
    }

    pub fn skips(&self, file: &str, id: &str) -> bool {
        self.skips.iter().any(|pattern| pattern.is_match(file) || pattern.is_match(id))
    }

    /// What the lists make of a `status` for the case `id` of `file`.
    pub fn outcome(&self, file: &str, id: &str, status: Status) -> Option<Outcome> {
        use Status::{Crash, Error, Fail, Pass, Skip, Timeout};
        // A file's row covers its cases, unless they have rows of their own. A crash or a
        // timeout ends piglit's runner, so that such a row cannot say which case it was.
        let inherited = self.row(file).filter(|row| {
            status.is_bad() && (!self.groups.contains(file) || matches!(row, Listed::Status(Crash | Timeout)))
        });
        let outcome = match (status, self.row(id), inherited) {
            (Fail, None, Some(Listed::Status(Crash | Timeout))) => Some(Outcome::ExpectedFail),
            (_, own, inherited) => match (status, own.or(inherited)) {
                (Pass | Skip, Some(Listed::Status(Fail | Crash | Timeout) | Listed::Missing)) => {
                    Some(Outcome::UnexpectedPass)
                }
                (Pass | Skip, _) => None,
                (Fail, Some(Listed::Status(Crash | Timeout))) => Some(Outcome::UnexpectedPass),
                (Fail | Crash, Some(Listed::AnyFailure)) => Some(Outcome::ExpectedFail),
                (_, Some(Listed::Status(listed))) if listed == status => Some(Outcome::ExpectedFail),
                _ => None,
            },
        };
        let is_unexpected = outcome.map_or(status.is_bad() && status != Error, |it| it == Outcome::UnexpectedPass);
        let is_flaky = || self.flakes.iter().any(|pattern| pattern.is_match(file) || pattern.is_match(id));
        if is_unexpected && is_flaky() { Some(Outcome::Flake) } else { outcome }
    }
}

impl Report {
    /// A row for each case that went wrong, on whichever device it went worst.
    pub fn to_baseline(&self) -> String {
        let mut rows: BTreeMap<&str, Status> = BTreeMap::new();
        let is_steady_failure = |case: &&CaseResult| case.status.is_bad() && case.outcome != Some(Outcome::Flake);
        for case in self.cases.iter().filter(is_steady_failure) {
            let worst = rows.entry(&case.id).or_default();
            *worst = case.status.max(*worst);
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (id, status) in rows {
            let word =
                WORDS.iter().find(|(_, listed)| *listed == Listed::Status(status)).map_or("Fail", |(word, _)| word);
            writer.write_record([id, word]).expect("writing to memory");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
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
            assert_eq!(expectations.outcome(id.split('@').next().unwrap(), id, status), expected, "{id} {status}");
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

    #[test]
    fn a_written_baseline_reads_back() {
        let id = "s@say \"hi\" = é";
        let cases = vec![CaseResult { id: id.into(), status: Crash, ..Default::default() }];
        let baseline = Report { cases, ..Default::default() }.to_baseline();
        assert_eq!(read(&baseline, "").unwrap().outcome("s", id, Crash), Some(ExpectedFail));
    }
}
