//! From a file to a [`Suite`].

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use clarith_core::build_options::BuildOptions;
use clarith_core::files::{self, FileError, MAX_FILE_BYTES};

use clarith_text::{Diagnostic, SourceError};

use super::argument::Surroundings;
use super::description;
use super::keys::{self, Config};
use super::lines::{self, SectionKind, UnparsedSection};
use super::model::{Case, Code, Source, Suite, case_id, has_extension};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Malformed(#[from] Diagnostic),
}

/// How much of a suite is kept. All of it is checked either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Whole,
    /// Enough to list its cases, and not to run them.
    Names,
}

/// A `.program_test` file is a description. Any other is a program with its description inside.
pub fn load(path: &Path, id: &str) -> Result<Suite, LoadError> {
    load_in(Detail::Whole, path, id)
}

pub(super) fn load_in(detail: Detail, path: &Path, id: &str) -> Result<Suite, LoadError> {
    let (suite, inputs) = files::listing_inputs(|| read(detail, path, id));
    Ok(Suite { inputs, ..suite? })
}

fn read(detail: Detail, path: &Path, id: &str) -> Result<Suite, LoadError> {
    if has_extension(path, "bin") {
        return Ok(Suite::build_only(program_in(path, true)?).found_at(path, id));
    }
    let (text, origin) = (files::read_text(path)?, path.display().to_string());
    let suite = match has_extension(path, "program_test") {
        true => parse(&text, 0..text.len(), &origin, path, None, detail),
        false => from_program_in(detail, &text, &origin),
    };
    Ok(suite.map_err(|error| error.located(&origin, &text))?.found_at(path, id))
}

/// The source or binary in `program`, under a description that is kept apart from it.
pub fn load_with_description(program: &Path, description: &Path, id: &str) -> Result<Suite, LoadError> {
    let code = program_in(program, has_extension(program, "bin"))?;
    let (text, origin) = (files::read_text(description)?, description.display().to_string());
    let suite = from_description(&text, &origin, description, Some(code));
    Ok(suite.map_err(|error| error.located(&origin, &text))?.found_at(program, id))
}

/// The source alone, whatever description it has.
pub(crate) fn load_program(path: &Path) -> Result<Suite, FileError> {
    Ok(Suite::build_only(program_in(path, false)?).found_at(path, ""))
}

pub(super) fn from_program(text: &str, origin: &str) -> Result<Suite, SourceError> {
    from_program_in(Detail::Whole, text, origin)
}

fn from_program_in(detail: Detail, text: &str, origin: &str) -> Result<Suite, SourceError> {
    if text.trim().is_empty() {
        return Err(SourceError::new(0..0, "the file is empty"));
    }
    let code = Code::Source(Source { text: text.into(), origin: origin.into(), first_line: 1 });
    match description::locate(text)? {
        Some(span) => parse(text, span, origin, Path::new(origin), Some(code), detail),
        None => Ok(Suite::build_only(code)),
    }
}

pub(crate) fn from_description(
    text: &str,
    origin: &str,
    path: &Path,
    code: Option<Code>,
) -> Result<Suite, SourceError> {
    parse(text, 0..text.len(), origin, path, code, Detail::Whole)
}

fn program_in(path: &Path, is_binary: bool) -> Result<Code, FileError> {
    let empty = || FileError::reading(path, std::io::Error::other("it is empty"));
    if is_binary {
        let bytes = files::read_bytes(path, MAX_FILE_BYTES)?;
        return if bytes.is_empty() { Err(empty()) } else { Ok(Code::Binary(bytes)) };
    }
    match files::read_text(path)? {
        text if text.trim().is_empty() => Err(empty()),
        text => Ok(Code::Source(Source { text: text.into(), origin: path.display().to_string(), first_line: 1 })),
    }
}

fn parse(
    text: &str,
    span: Range<usize>,
    origin: &str,
    path: &Path,
    code: Option<Code>,
    detail: Detail,
) -> Result<Suite, SourceError> {
    let sections = lines::split_sections(text, span.clone())?;
    let of_kind = |kind| sections.iter().filter(move |section| section.kind == kind);
    let error = |section: &UnparsedSection, message| SourceError::new(section.header.clone(), message);
    let config_section = of_kind(SectionKind::Config).next().ok_or_else(|| {
        let place = sections.first().map_or(span.start..span.start, |section| section.header.clone());
        SourceError::new(place, "a description needs a `[config]` section")
    })?;
    if let Some(second) = of_kind(SectionKind::Config).nth(1) {
        return Err(error(second, "a description has only one `[config]`"));
    }
    let config_entries = config_section.parse(text)?;
    let config = keys::config(&config_entries)?;
    let mut programs = Vec::from_iter(code);
    programs.extend(programs_named(&config, path)?);
    for section in of_kind(SectionKind::Source).chain(of_kind(SectionKind::Binary)) {
        let (body, first_line) = (&text[section.body.clone()], text[..section.body.start].lines().count() + 1);
        programs.push(match section.kind {
            _ if body.trim().is_empty() => return Err(error(section, "this program is empty")),
            SectionKind::Binary => Code::Binary(body.into()),
            _ => Code::Source(Source { text: body.into(), origin: origin.into(), first_line }),
        });
    }
    let [code] = <[Code; 1]>::try_from(programs).map_err(|programs| {
        let message = format!("a suite has exactly one program, not {}", programs.len());
        let help = "that is the `.cl` file itself, or else `program_source_file` or a `[program source]` section";
        SourceError::new(config_section.header.clone(), message).with_help(help.to_owned())
    })?;
    let surroundings = Surroundings { folder: path.parent().unwrap_or(path), language: code.language() };
    let mut cases = Vec::with_capacity(of_kind(SectionKind::Test).count());
    let mut impossible_values = HashMap::new();
    for (index, section) in of_kind(SectionKind::Test).enumerate() {
        let (case, impossible) = keys::test(&section.parse(text)?, &config.common, index + 1, surroundings)?;
        impossible_values.extend(impossible.map(|error| (index, error.located(origin, text))));
        cases.push(if detail == Detail::Whole {
            case
        } else {
            Case { arguments: Vec::new(), kernel: String::new(), ..case }
        });
    }
    if config.expect_build_fail && (config.common.kernel.is_some() || !cases.is_empty()) {
        return Err(error(config_section, "with `expect_build_fail` there can be no `[test]` and no `kernel_name`"));
    }
    number_repeated_names(&mut cases);

    let Config { common, requirements, build_options, expect_build_fail, .. } = config;
    Ok(Suite {
        title: common.name,
        kernel: common.kernel,
        requirements,
        build_options,
        expect_build_fail,
        cases,
        impossible_values,
        ..Suite::build_only(code)
    })
}

fn programs_named(config: &Config, description: &Path) -> Result<Vec<Code>, SourceError> {
    let named = [(config.source_file, false), (config.binary_file, true)].into_iter();
    let read = named.filter_map(|(entry, is_binary)| {
        let (entry, folder) = (entry?, description.parent().unwrap_or(description));
        Some(
            program_in(&folder.join(entry.value()), is_binary)
                .map_err(|error| entry.error(entry.value(), error.to_string())),
        )
    });
    read.collect()
}

/// Two cases of one name would have one id, and then one result could hide the other.
fn number_repeated_names(cases: &mut [Case]) {
    let mut uses: HashMap<_, usize> = HashMap::new();
    for case in cases {
        loop {
            let count = uses.entry(case_id("", &case.name)).or_default();
            *count += 1;
            match *count {
                1 => break,
                count => case.name = format!("{} ({count})", case.name),
            }
        }
    }
}

impl Suite {
    /// A suite without cases, which only builds its program.
    fn build_only(code: Code) -> Self {
        Self {
            id: String::new(),
            name: String::new(),
            path: None,
            inputs: Vec::new(),
            title: None,
            requirements: Default::default(),
            code,
            build_options: BuildOptions::default(),
            expect_build_fail: false,
            kernel: None,
            cases: Vec::new(),
            impossible_values: HashMap::new(),
        }
    }

    fn found_at(self, path: &Path, id: &str) -> Self {
        Self { id: id.into(), name: path.display().to_string(), path: Some(path.into()), ..self }
    }
}
