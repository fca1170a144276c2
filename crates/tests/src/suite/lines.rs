//! A description's lines: sections, comments, and values that continue on the next line.

use std::ops::Range;

use clarith_text::{SourceError, quoted, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Config,
    Test,
    Source,
    Binary,
}

const SECTIONS: [(&str, SectionKind); 4] = [
    ("config", SectionKind::Config),
    ("test", SectionKind::Test),
    ("program source", SectionKind::Source),
    ("program binary", SectionKind::Binary),
];

/// A section whose lines have not been parsed yet.
pub struct UnparsedSection {
    pub kind: SectionKind,
    pub header: Range<usize>,
    pub body: Range<usize>,
}

pub struct Section {
    pub header: Range<usize>,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// In lower case.
    pub key: String,
    pub key_span: Range<usize>,
    joined: String,
    /// Where each line's piece starts, in the joined value and in the file.
    pieces: Vec<(usize, usize)>,
}

impl Entry {
    pub fn value(&self) -> &str {
        self.joined.trim()
    }

    /// The place in the file of `part`, which must be a slice of the value.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let offset = part.as_ptr() as usize - self.joined.as_ptr() as usize;
        let (joined, file) = self.pieces[self.pieces.partition_point(|(start, _)| *start <= offset) - 1];
        file + offset - joined..file + offset - joined + part.len()
    }

    /// The value from the start of one of its slices to the end of a later one.
    pub fn between(&self, first: &str, last: &str) -> &str {
        let offset = |part: &str| part.as_ptr() as usize - self.joined.as_ptr() as usize;
        &self.joined[offset(first)..offset(last) + last.len()]
    }

    pub fn error(&self, part: &str, message: impl Into<String>) -> SourceError {
        SourceError::new(self.span_of(part), message)
    }

    /// Adds one line's part of the value, and returns whether the value continues on the next line.
    fn append(&mut self, piece: &str, start: usize) -> bool {
        self.pieces.push((self.joined.len(), start));
        let continued = piece.trim_end().strip_suffix('\\');
        self.joined.push_str(continued.unwrap_or(piece));
        continued.is_some()
    }
}

/// The name between the brackets, if the line is shaped like a section's header.
pub fn header_name(line: &str) -> Option<String> {
    let name = without_comment(line).trim().strip_prefix('[')?.strip_suffix(']')?;
    let is_name = name.chars().all(|letter| letter.is_alphabetic() || letter.is_whitespace() || letter == '_');
    is_name.then(|| Vec::from_iter(name.split_whitespace()).join(" ").to_lowercase())
}

fn without_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(code, _)| code)
}

/// The sections in the `span` of `text`. Their entries are read one section at a time, since a
/// suite may have millions.
pub fn split_sections(text: &str, span: Range<usize>) -> Result<Vec<UnparsedSection>, SourceError> {
    let (mut sections, mut next_start) = (Vec::<UnparsedSection>::new(), span.start);
    for line in text[span].split_inclusive('\n') {
        let header = trimmed(without_comment(line), next_start);
        next_start += line.len();
        match (header_name(line), sections.last_mut()) {
            (Some(name), _) => {
                let (_, kind) = *SECTIONS.iter().find(|(known, _)| *known == name).ok_or_else(|| {
                    let error =
                        SourceError::new(header.clone(), format!("unknown section {}", quoted(&text[header.clone()])));
                    error.with_help(suggestion(&name, SECTIONS.map(|(known, _)| known)))
                })?;
                sections.push(UnparsedSection { kind, header, body: next_start..next_start });
            }
            (None, Some(section)) => section.body.end = next_start,
            (None, None) if header.is_empty() => {}
            (None, None) => return Err(SourceError::new(header, "a description starts with `[config]`")),
        }
    }
    Ok(sections)
}

/// The place of what `line`, which begins at `start`, holds besides white space.
fn trimmed(line: &str, start: usize) -> Range<usize> {
    let start = start + line.len() - line.trim_start().len();
    start..start + line.trim().len()
}

impl UnparsedSection {
    pub fn parse(&self, text: &str) -> Result<Section, SourceError> {
        let mut entries: Vec<Entry> = Vec::new();
        let (mut next_start, mut continues) = (self.body.start, false);
        for whole_line in text[self.body.clone()].split_inclusive('\n') {
            let (line, start) = (without_comment(whole_line).trim_end_matches('\n'), next_start);
            next_start += whole_line.len();
            continues = match entries.last_mut() {
                _ if line.trim().is_empty() => false,
                Some(entry) if continues => entry.append(line, start),
                _ => {
                    let place = trimmed(line, start);
                    let (key, value) = line.split_once(':').ok_or_else(|| {
                        let help = "a value continues on the next line only after a `\\`".to_owned();
                        SourceError::new(place.clone(), "expected `key: value` or a `[section]`").with_help(help)
                    })?;
                    let key_span = place.start..place.start + key.trim().len();
                    let mut entry =
                        Entry { key: key.trim().to_lowercase(), key_span, joined: String::new(), pieces: Vec::new() };
                    let continues = entry.append(value, start + key.len() + 1);
                    entries.push(entry);
                    continues
                }
            };
        }
        match entries.iter().find(|entry| entry.value().is_empty()) {
            Some(entry) => {
                Err(SourceError::new(entry.key_span.clone(), format!("{} has no value", quoted(&entry.key))))
            }
            None => Ok(Section { header: self.header.clone(), entries }),
        }
    }
}
