//! Errors in a user's text. A parser returns a [`SourceError`], which knows only a range of bytes. Whoever
//! knows the file's name turns that into a [`Diagnostic`], which shows the line with a caret under the cause.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::{printable, printable_line};

/// An error at some bytes of a text that the caller still holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl SourceError {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { span, message, help: None }
    }

    pub fn with_help(self, help: impl Into<Option<String>>) -> Self {
        let help = help.into();
        Self { help, ..self }
    }

    /// Ties the error to `text`, which the user knows as `origin`.
    pub fn located(self, origin: &str, text: &str) -> Diagnostic {
        let boundary = |offset: usize| {
            let mut below = (0..=offset.min(text.len())).rev();
            below.find(|&at| text.is_char_boundary(at)).unwrap_or(0)
        };
        let start = boundary(self.span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = boundary(self.span.end).clamp(start, line_end);

        // A line may be megabytes of numbers, and only the neighbourhood helps.
        const NEIGHBOURHOOD: usize = 4096;
        let shown_start = boundary(start.saturating_sub(NEIGHBOURHOOD)).max(line_start);
        let shown_end = boundary(start + NEIGHBOURHOOD).min(line_end);
        let marked_start = printable(&text[shown_start..start]).len();
        let marked_length = printable(&text[start..end.min(shown_end)]).len();
        Diagnostic(Box::new(DiagnosticDetails {
            origin: printable_line(origin),
            line: text[..start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            excerpt: printable(&text[shown_start..shown_end]),
            marked: marked_start..marked_start + marked_length,
            message: printable_line(&self.message),
            help: self.help.as_deref().map(printable),
        }))
    }
}

/// A [`SourceError`] that can be shown on its own, with a caret under its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<DiagnosticDetails>);

/// The fields of a [`Diagnostic`], which boxes them to keep `Result`s small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiagnosticDetails {
    pub origin: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub help: Option<String>,
    excerpt: String,
    marked: Range<usize>,
}

impl std::ops::Deref for Diagnostic {
    type Target = DiagnosticDetails;

    fn deref(&self) -> &DiagnosticDetails {
        &self.0
    }
}

impl std::error::Error for Diagnostic {}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DiagnosticDetails { origin, line, column, message, .. } = &*self.0;
        let snippet = Snippet::source(&self.excerpt)
            .line_start(*line)
            .annotation(AnnotationKind::Primary.span(self.marked.clone()));
        let group = Level::ERROR
            .no_name()
            .primary_title(format!("{origin}:{line}:{column}: {message}"))
            .element(snippet)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        formatter.write_str(&Renderer::plain().render(&[group]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_sits_under_the_cause() {
        let error = SourceError::new(9..12, "bad word").with_help("drop it".to_owned());
        let shown = error.located("f.cl", "first\né bad\n").to_string();
        assert!(shown.starts_with("f.cl:2:3: bad word"), "{shown}");
        assert!(shown.contains("2 | é bad\n  |   ^^^"), "{shown}");
        assert!(shown.ends_with("help: drop it"), "{shown}");
    }
}
