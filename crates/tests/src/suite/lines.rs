//! A description's lines: sections, comments, and values that continue on the next line.

use std::ops::Range;

use clarith_text::{Mistake, quoted, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Config,
    Test,
    Source,
    Binary,
}

const SECTIONS: [(&str, Kind); 4] = [
    ("config", Kind::Config),
    ("test", Kind::Test),
    ("program source", Kind::Source),
    ("program binary", Kind::Binary),
];

pub struct Section {
    pub kind: Kind,
    pub header: Range<usize>,
    pub entries: Vec<Entry>,
    /// The raw text of a program.
    pub body: Range<usize>,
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

    pub fn mistake(&self, part: &str, message: impl Into<String>) -> Mistake {
        Mistake::new(self.span_of(part), message)
    }

    /// Adds a line's piece, and says whether the value goes on.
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

/// The sections in the `span` of `text`.
pub fn sections(text: &str, span: Range<usize>) -> Result<Vec<Section>, Mistake> {
    let mut sections: Vec<Section> = Vec::new();
    let (mut next_start, mut continues) = (span.start, false);
    for whole_line in text[span].split_inclusive('\n') {
        let start = next_start;
        next_start += whole_line.len();
        let line = without_comment(whole_line).trim_end_matches('\n');
        let trimmed_start = start + line.len() - line.trim_start().len();
        let trimmed = trimmed_start..trimmed_start + line.trim().len();

        if let Some(name) = header_name(line) {
            let (_, kind) = *SECTIONS.iter().find(|(known, _)| *known == name).ok_or_else(|| {
                let mistake = Mistake::new(trimmed.clone(), format!("unknown section {}", quoted(line.trim())));
                mistake.with_help(suggestion(&name, SECTIONS.map(|(known, _)| known)))
            })?;
            sections.push(Section { kind, header: trimmed, entries: Vec::new(), body: next_start..next_start });
            continues = false;
            continue;
        }
        match sections.last_mut() {
            Some(section) if matches!(section.kind, Kind::Source | Kind::Binary) => section.body.end = next_start,
            _ if trimmed.is_empty() => continues = false,
            Some(Section { entries, .. }) => {
                if let Some(entry) = entries.last_mut().filter(|_| continues) {
                    continues = entry.append(line, start);
                    continue;
                }
                let (key, value) = line.split_once(':').ok_or_else(|| {
                    let help = "a value continues on the next line only after a `\\`".to_owned();
                    Mistake::new(trimmed.clone(), "expected `key: value` or a `[section]`").with_help(help)
                })?;
                let key_span = trimmed.start..trimmed.start + key.trim().len();
                let mut entry =
                    Entry { key: key.trim().to_lowercase(), key_span, joined: String::new(), pieces: Vec::new() };
                continues = entry.append(value, start + key.len() + 1);
                entries.push(entry);
            }
            None => return Err(Mistake::new(trimmed, "a description starts with `[config]`")),
        }
    }
    match sections.iter().flat_map(|section| &section.entries).find(|entry| entry.value().is_empty()) {
        Some(entry) => Err(Mistake::new(entry.key_span.clone(), format!("{} has no value", quoted(&entry.key)))),
        None => Ok(sections),
    }
}
