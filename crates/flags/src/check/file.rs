//! A file of checks. Its keys are the long names of flags, and their values are read as the flags' are.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clarith_core::backend::Backend;
use clarith_core::files;
use clarith_text::{Diagnostic, SourceError, quoted, suggestion};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Description;
use crate::values;
use crate::written::{Setting, Written, flags_of, objection};

pub const TABLE: &str = "check";
pub const FILES: &str = "files";

pub const MAX_BYTES: u64 = 1 << 20;

/// The keys of a check.
#[derive(Args)]
pub struct CheckKeys {
    #[command(flatten)]
    pub description: Description,
    /// The back end of this check alone
    #[arg(long, ignore_case = true, value_parser = values::backend())]
    pub backend: Option<Backend>,
    /// Options to add to its builds
    #[arg(long)]
    pub build_options: Option<String>,
}

/// The keys of the whole run, which stand only at the top.
#[derive(Args)]
pub struct RunKeys {
    #[arg(long, value_parser = values::whole_number)]
    pub seed: Option<u64>,
    #[arg(long = "device", value_delimiter = ',')]
    pub devices: Vec<String>,
    #[arg(long, value_parser = values::jobs)]
    pub jobs: Option<usize>,
    #[arg(long, value_parser = values::seconds)]
    pub timeout: Option<Duration>,
    #[arg(long, value_parser = values::seconds)]
    pub build_timeout: Option<Duration>,
}

/// A check, or the defaults at the top.
#[derive(Clone, Default)]
pub struct Table {
    pub flags: Written,
    /// As they are written.
    pub files: Option<Vec<PathBuf>>,
    pub header: Range<usize>,
    /// Where each key's value is.
    pub places: BTreeMap<String, Range<usize>>,
}

#[derive(Default)]
pub struct ChecksFile {
    pub path: PathBuf,
    pub text: String,
    pub run: Written,
    pub defaults: Table,
    pub checks: Vec<Table>,
}

pub fn is_checks_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

impl ChecksFile {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut file = Self { path: path.into(), text: files::read_text_within(path, MAX_BYTES)?, ..Self::default() };
        file.parse().map_err(|mistake| file.located(mistake))?;
        Ok(file)
    }

    pub fn located(&self, mistake: SourceError) -> Diagnostic {
        mistake.located(&self.path.display().to_string(), &self.text)
    }

    /// Those of all its checks.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.checks.iter().filter_map(|check| self.completed(check).files).flatten().collect()
    }

    /// With the defaults filled in, and its files as they are reached from the working folder.
    pub fn completed(&self, check: &Table) -> Table {
        let files = check.files.as_ref().or(self.defaults.files.as_ref());
        Table {
            flags: self.defaults.flags.under(&check.flags),
            files: files.map(|files| files.iter().map(|file| self.path.with_file_name("").join(file)).collect()),
            header: check.header.clone(),
            places: self.defaults.places.clone().into_iter().chain(check.places.clone()).collect(),
        }
    }

    fn parse(&mut self) -> Result<(), SourceError> {
        let text = &self.text.clone();
        let document =
            DeTable::parse(text).map_err(|error| SourceError::new(error.span().unwrap_or(0..0), error.message()))?;
        for (key, value) in document.get_ref() {
            let entry = Entry::new(key, value, text);
            let tables = value.get_ref().as_array().map_or(std::slice::from_ref(value), |tables| tables);
            if entry.name == TABLE {
                self.checks.extend(tables.iter().map(|table| check(table, text)).collect::<Result<Vec<_>, _>>()?);
            } else if tables.iter().any(|table| table.get_ref().is_table()) {
                let mistake = SourceError::new(key.span(), format!("unknown table {}", quoted(key.get_ref())));
                return Err(mistake.with_help(format!("each check starts with `[[{TABLE}]]`")));
            } else if let Some(setting) = entry.setting::<RunKeys>()? {
                self.run.0.insert(entry.name, setting);
            } else {
                self.defaults.set(entry)?;
            }
        }
        Ok(())
    }
}

fn check(value: &Spanned<DeValue>, text: &str) -> Result<Table, SourceError> {
    let misplaced = || SourceError::new(value.span(), format!("each check starts with `[[{TABLE}]]`"));
    let mut table = Table { header: value.span(), ..Table::default() };
    for (key, value) in value.get_ref().as_table().ok_or_else(misplaced)? {
        table.set(Entry::new(key, value, text))?;
    }
    Ok(table)
}

impl Table {
    fn set(&mut self, entry: Entry) -> Result<(), SourceError> {
        if self.places.insert(entry.name.clone(), entry.value.span()).is_some() {
            return Err(SourceError::new(entry.key, format!("`{}` is given twice", entry.name)));
        }
        if entry.name == FILES {
            self.files = Some(entry.words()?.into_iter().map(PathBuf::from).collect());
            return Ok(());
        }
        let setting = entry.setting::<CheckKeys>()?.ok_or_else(|| entry.unknown())?;
        self.flags.0.insert(entry.name, setting);
        Ok(())
    }
}

/// A key and its value.
struct Entry<'a> {
    /// As the flag is spelt.
    name: String,
    key: Range<usize>,
    value: &'a Spanned<DeValue<'a>>,
    text: &'a str,
}

fn names_of<T: Args>() -> Vec<String> {
    flags_of::<T>().get_arguments().filter_map(|flag| flag.get_long().map(String::from)).collect()
}

impl<'a> Entry<'a> {
    fn new(key: &Spanned<toml::de::DeString>, value: &'a Spanned<DeValue<'a>>, text: &'a str) -> Self {
        Self { name: key.get_ref().to_lowercase().replace('_', "-"), key: key.span(), value, text }
    }

    fn wrong(&self, why: impl std::fmt::Display) -> SourceError {
        SourceError::new(self.value.span(), format!("bad value for `{}`: {why}", self.name))
    }

    fn unknown(&self) -> SourceError {
        let (of_run, mut names) = (names_of::<RunKeys>(), names_of::<CheckKeys>());
        let is_of_run = of_run.contains(&self.name);
        names.extend(of_run.into_iter().chain([FILES.into()]));
        let help = match suggestion(&self.name, names.iter().map(String::as_str)) {
            _ if is_of_run => format!("it is for the whole run, so it goes above the first `[[{TABLE}]]`"),
            Some(suggestion) => suggestion,
            None => format!("the keys are {}; other flags go on the command line", names.join(", ")),
        };
        SourceError::new(self.key.clone(), format!("unknown key {}", quoted(&self.name))).with_help(help)
    }

    /// The value, or those of a list. A number is taken as it is written, however large.
    fn words(&self) -> Result<Vec<String>, SourceError> {
        let word = |value: &Spanned<DeValue>| match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(_) | DeValue::Float(_) => Ok(self.text[value.span()].into()),
            _ => Err(self.wrong("expected text or a number")),
        };
        self.value.get_ref().as_array().map_or(std::slice::from_ref(self.value), |it| it).iter().map(word).collect()
    }

    /// `None` unless it is one of the flags of `T`.
    fn setting<T: Args>(&self) -> Result<Option<Setting>, SourceError> {
        let flags = flags_of::<T>();
        let Some(flag) = flags.get_arguments().find(|flag| flag.get_long() == Some(&self.name)) else {
            return Ok(None);
        };
        let separator = if flag.get_value_delimiter().is_some() { "," } else { " " };
        let setting = match (self.value.get_ref().as_bool(), flag.get_action().takes_values()) {
            (Some(true), false) => Setting::On,
            (Some(false), _) => Setting::Cleared,
            (_, false) => return Err(self.wrong("expected true or false")),
            (_, true) => {
                Some(self.words()?.join(separator)).filter(|it| !it.is_empty()).map_or(Setting::Cleared, Setting::Text)
            }
        };
        Written([(self.name.clone(), setting.clone())].into())
            .parse::<T>()
            .map_err(|error| self.wrong(objection(&error)))?;
        Ok(Some(setting))
    }
}
