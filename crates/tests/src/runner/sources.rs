//! Adds the user's source to a result, so that a saved report can show its lines without the files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use clarith_core::files;
use regex::Regex;

use crate::check::Check;
use crate::plan::Origin;
use crate::report::{CaseResult, Excerpt, SourceLine};
use crate::suite::Code;

/// A file of up to this many lines is kept whole. Of a longer one, the part around the lines that are named is kept.
const WHOLE_FILE_LINES: usize = 500;
const MARGIN_LINES: usize = 40;
const MAX_LINES: usize = 5000;

const MAX_FILES: usize = 16;

/// The text of a file that a compiler has named, from its first line.
fn text_of(origin: &Origin, file: &str) -> Option<String> {
    if let Origin::Suite(suite) = origin
        && let Code::Source(source) = &suite.code
        && source.origin == file
    {
        return Some("\n".repeat(source.first_line - 1) + &source.text);
    }
    if let Origin::Sweep(sweep) = origin
        && let Some(text) = sweep.check.as_ref()?.embedded
    {
        return (file == Check::EMBEDDED_FILE).then(|| text.into());
    }
    files::read_text_again(Path::new(file))
}

/// `lines` are those that are named in the file, the one that matters most first.
fn excerpt(file: &str, text: &str, lines: &[usize]) -> Excerpt {
    let main = lines.first().copied().unwrap_or(1);
    let (first, last) = match text.lines().count() {
        count @ ..=WHOLE_FILE_LINES => (1, count),
        _ => {
            let near = || lines.iter().copied().filter(|line| line.abs_diff(main) < MAX_LINES / 2);
            (
                near().min().unwrap_or(1).saturating_sub(MARGIN_LINES).max(1),
                near().max().unwrap_or(WHOLE_FILE_LINES) + MARGIN_LINES,
            )
        }
    };
    let kept = text
        .lines()
        .take(last)
        .skip(first - 1)
        .flat_map(|line| line.chars().take(Excerpt::MAX_LINE_CHARS).chain(['\n']));
    Excerpt { origin: file.into(), first_line: first, text: kept.collect() }
}

/// The places in a compiler's log, which clang writes as `a.h:8:1: error` and nvcc as `a.h(8): error`.
fn lines_of_errors(log: &str) -> impl Iterator<Item = SourceLine> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:error: )?(.+?)[:(](\d+)[:)]").expect("a valid pattern"));
    log.lines().filter(|line| line.contains("error")).filter_map(|line| {
        let (_, [file, line]) = PLACE.captures(line)?.extract();
        Some(SourceLine { file: file.into(), line: line.parse().ok()? })
    })
}

/// `case` is the result's index in its `origin`. Recordings are cut down to what a report keeps of them.
pub fn attach(origin: &Origin, case: Option<usize>, result: &mut CaseResult) {
    let own_files = match origin {
        Origin::Sweep(sweep) => {
            let is_main = case.is_some_and(|case| sweep.shapes[case] == sweep.main_shape());
            let Some(check) = sweep.check.as_ref().filter(|_| is_main || result.status.is_bad()) else { return };
            let files = check.files.iter().map(|file| file.display().to_string());
            Vec::from_iter(files.chain(check.embedded.map(|_| Check::EMBEDDED_FILE.into())))
        }
        _ if result.status.is_bad() => Vec::new(),
        _ => return,
    };
    let blamed = Vec::from_iter(result.blamed_lines().into_iter().map(|(line, _)| line));
    for (at, recording) in result.recordings.iter_mut().enumerate() {
        // The second thread of a race has the second line.
        recording.focus(blamed.get(at..).filter(|it| !it.is_empty()).unwrap_or(&blamed), result.fault_line.as_deref());
    }
    let errors = Vec::from_iter(result.evidence.build_log.iter().flat_map(|log| lines_of_errors(log)));
    let steps = result.recordings.iter().flat_map(|it| &it.steps).map(|step| &step.line);
    let goals = result.coverage.iter().flat_map(|it| it.all()).map(|it| (&it.file, it.line));
    let mut named = BTreeMap::<&str, Vec<usize>>::new();
    for (file, line) in blamed.iter().chain(steps).chain(&errors).map(|it| (&it.file, it.line)).chain(goals) {
        named.entry(file).or_default().push(line as usize);
    }
    // A compiler names a file that is included by its whole path.
    let is_named = |own: &str| named.keys().any(|file| std::path::absolute(file).ok() == std::path::absolute(own).ok());
    let unnamed = Vec::from_iter(own_files.iter().filter(|own| !is_named(own)).map(|own| (own.as_str(), Vec::new())));
    let found = named
        .into_iter()
        .chain(unnamed)
        .filter_map(|(file, lines)| Some(excerpt(file, &text_of(origin, file)?, &lines)));
    result.sources = found.take(MAX_FILES).collect();

    // Steps in the call itself have no line to show, and those on a closing brace have no value.
    for recording in &mut result.recordings {
        recording.keep_steps(|file| result.sources.iter().any(|it| it.origin == file));
    }
    result.recordings.retain(|it| !it.steps.is_empty());
}
