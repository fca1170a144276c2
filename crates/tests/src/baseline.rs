//! Writing a baseline from a run's results.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use clarith_core::files::{self, FileError, OutputKind};
use clarith_text::printable_line;

use crate::expectations::word_for;
use crate::report::{CaseResult, Outcome, Status};

/// The id as the first field of a row, quoted if need be.
fn field(id: &str) -> String {
    let id = printable_line(id);
    let needs_quotes = id.starts_with(['#', '\u{feff}']) || id.trim() != id || id.contains([',', '"']);
    if needs_quotes { format!("\"{}\"", id.replace('"', "\"\"")) } else { id }
}

/// A row for each case that went wrong, on whichever device it went worst. The rows of an `earlier`
/// baseline stay unless their cases were run, so a run of some cases loses nothing about the others.
pub fn updated(earlier: &str, cases: &[CaseResult]) -> String {
    let was_judged = |case: &&CaseResult| case.listed_by.is_none() && case.outcome != Some(Outcome::Flake);
    let (mut judged, mut worst) = (HashSet::new(), BTreeMap::<String, Status>::new());
    for case in cases.iter().filter(was_judged) {
        judged.extend([&*case.id, case.suite_id()].map(field));
        if case.status.is_bad() {
            let known = worst.entry(field(&case.id)).or_default();
            *known = case.status.max(*known);
        }
    }
    let kept = earlier.lines().filter_map(|row| row.rsplit_once(',')).filter(|(id, _)| !judged.contains(*id));
    let rows = BTreeMap::from_iter(kept.chain(worst.iter().map(|(id, status)| (id.as_str(), word_for(*status)))));
    rows.into_iter().map(|(id, word)| format!("{id},{word}\n")).collect()
}

/// Updates a baseline that clarith wrote. One with anything else in it, such as a comment, is refused.
pub fn write(path: &Path, cases: &[CaseResult]) -> Result<(), FileError> {
    let _lock = (!files::is_stream(path)).then(|| files::lock(path)).transpose()?;
    let earlier = files::read_output(path, OutputKind::Baseline)?;
    files::write_output(path, OutputKind::Baseline, &updated(&earlier, cases))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::Compare;
    use crate::expectations::{CaseLookup, Expectations};

    #[test]
    fn a_written_baseline_reads_back_and_is_updated() {
        for id in ["s@say \"hi\" = é", "#a@x", " a@x", "a@x ", "two\nlines@x", "a\tb@x"] {
            let file = tempfile::NamedTempFile::new().unwrap();
            for status in [Status::Fail, Status::Crash] {
                write(file.path(), &[CaseResult { id: id.into(), status, ..Default::default() }]).unwrap();
            }
            let lists = Expectations::read(&[file.path().into()], &[], &[]).unwrap();
            let entry =
                CaseLookup { file: id.split('@').next().unwrap(), id, ended_by: None, compare: Compare::Strict };
            assert_eq!(lists.outcome(entry, Status::Crash), Some(Outcome::ExpectedFail), "{id:?}");
        }
    }
}
