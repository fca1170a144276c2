//! Where a `.cl` file's description is.

use std::ops::Range;

use clarith_text::SourceError;

use super::lines::header_name;

const OPENING: &str = "/*!";
const CLOSING: &str = "!*/";

/// The span between `/*!` and the last `!*/`, or `None` in a file that is only to be built.
///
/// A description whose markers are wrong is an error: as a comment it would pass, testing nothing.
pub fn locate(text: &str) -> Result<Option<Range<usize>>, SourceError> {
    let mut end_of_line = 0;
    let first_section = text.split_inclusive('\n').find_map(|line| {
        end_of_line += line.len();
        let name = header_name(line.trim_start().trim_start_matches(['/', '*', '!']))?;
        matches!(name.as_str(), "config" | "test").then_some(end_of_line - line.len()..end_of_line)
    });
    // Doxygen's comments open in the same way, and may come first.
    let opening = match &first_section {
        Some(section) => text[..section.end].rfind(OPENING),
        None => text.find(OPENING),
    };
    let closing = opening.and_then(|at| Some(at + OPENING.len() + text[at + OPENING.len()..].rfind(CLOSING)?));
    match (opening, closing, first_section) {
        (Some(opening), Some(closing), _) => Ok(Some(opening + OPENING.len()..closing)),
        (.., None) => Ok(None),
        (None, _, Some(section)) => Err(SourceError::new(section, "a description must open with `/*!`")),
        (Some(opening), None, _) => Err(match text[opening..].find("*/") {
            Some(at) => SourceError::new(
                opening + at..opening + at + 2,
                "a description must close with `!*/`, not a plain `*/`",
            ),
            None => SourceError::new(opening..opening + OPENING.len(), "this description is never closed with `!*/`"),
        }),
    }
}

/// The program alone.
pub fn without_description(text: &str) -> String {
    match locate(text) {
        Ok(Some(span)) => [&text[..span.start - OPENING.len()], &text[span.end + CLOSING.len()..]].concat(),
        _ => text.into(),
    }
}
