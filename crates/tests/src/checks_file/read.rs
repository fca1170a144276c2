//! Reading a file of checks. Each value is parsed at once, so that an error in it can be shown in its place.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;
use clarith_core::files;
use clarith_text::{Diagnostic, SourceError, quoted, suggestion};

use crate::check::CheckKeys;
use crate::options::toml_file::{self, Entry, MAX_BYTES};
use crate::options::{GivenFlags, RawFlags, RawValue, SetupError, flags_of, key_of, reason_for, values};
use crate::runner::RunOptions;

pub const TABLE: &str = "check";
pub const FILES: &str = "files";
pub const OPERANDS: &str = "operands";

/// The keys of the whole run, which may stand only at the top.
const RUN_KEYS: [&str; 5] = ["seed", "device", "jobs", "timeout", "build-timeout"];

/// What a file says of the whole run.
#[derive(Args)]
#[command(mut_arg("devices", |flag| flag.value_delimiter(',')))]
pub struct RunKeys {
    #[arg(long, value_parser = values::whole_number)]
    pub seed: Option<u64>,

    #[command(flatten)]
    pub options: GivenFlags<RunOptions>,
}

/// A check, or the defaults at the top.
#[derive(Clone, Default)]
pub struct Table {
    pub flags: RawFlags,
    /// Relative to the file of checks.
    pub files: Option<Vec<PathBuf>>,
    pub header: Range<usize>,
    /// Where each key's value is.
    pub places: BTreeMap<String, Range<usize>>,
}

#[derive(Default)]
pub struct ChecksFile {
    pub(super) path: PathBuf,
    pub(super) text: String,
    run: RawFlags,
    pub(super) defaults: Table,
    pub(super) checks: Vec<Table>,
}

pub fn is_checks_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

impl ChecksFile {
    pub fn read(path: &Path) -> Result<Self, SetupError> {
        let mut file = Self { path: path.into(), text: files::read_text_within(path, MAX_BYTES)?, ..Self::default() };
        file.parse().map_err(|error| file.located(error))?;
        Ok(file)
    }

    pub(super) fn located(&self, error: SourceError) -> Diagnostic {
        error.located(&self.path.display().to_string(), &self.text)
    }

    pub fn run_keys(&self) -> Result<RunKeys, clap::Error> {
        self.run.parse()
    }

    /// The source files of all its checks.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.checks.iter().filter_map(|check| self.completed(check).files).flatten().collect()
    }

    /// The check with the defaults filled in, and with its paths made relative to the working folder.
    pub(super) fn completed(&self, check: &Table) -> Table {
        let files = check.files.as_ref().or(self.defaults.files.as_ref());
        let mut flags = self.defaults.flags.overridden_by(&check.flags);
        if let Some(RawValue::Text(file)) = flags.0.get_mut(OPERANDS) {
            *file = self.path.with_file_name("").join(&file).display().to_string();
        }
        Table {
            flags,
            files: files.map(|files| files.iter().map(|file| self.path.with_file_name("").join(file)).collect()),
            header: check.header.clone(),
            places: self.defaults.places.clone().into_iter().chain(check.places.clone()).collect(),
        }
    }

    fn parse(&mut self) -> Result<(), SourceError> {
        let how_checks_start = || format!("each check starts with `[[{TABLE}]]`");
        for entry in toml_file::parse(&self.text, "-")? {
            if entry.name == TABLE {
                for item in entry.items() {
                    let entries = item.children().ok_or_else(|| SourceError::new(item.span(), how_checks_start()))?;
                    let mut check = Table { header: item.span(), ..Table::default() };
                    entries.into_iter().try_for_each(|entry| check.set(entry))?;
                    self.checks.push(check);
                }
            } else if entry.items().iter().any(Entry::is_table) {
                return Err(entry.unknown_table(how_checks_start()));
            } else if RUN_KEYS.contains(&&*entry.name) {
                self.run.0.insert(entry.name.clone(), flag_value::<RunKeys>(&entry)?);
            } else {
                self.defaults.set(entry)?;
            }
        }
        Ok(())
    }
}

impl Table {
    fn set(&mut self, entry: Entry) -> Result<(), SourceError> {
        if self.places.insert(entry.name.clone(), entry.span()).is_some() {
            return Err(entry.bad_key(format!("`{}` is given twice", entry.name)));
        }
        if entry.name == FILES {
            self.files = Some(entry.words()?.into_iter().map(PathBuf::from).collect());
        } else {
            self.flags.0.insert(entry.name.clone(), flag_value::<CheckKeys>(&entry)?);
        }
        Ok(())
    }
}

/// The entry's value for the flag of the same name in `T`, provided that the flag accepts it.
fn flag_value<T: Args>(entry: &Entry) -> Result<RawValue, SourceError> {
    let flags = flags_of::<T>();
    let flag = flags.get_arguments().find(|flag| key_of(flag) == entry.name).ok_or_else(|| unknown_key(entry))?;
    let separator = if flag.get_value_delimiter().is_some() { "," } else { " " };
    let value = match (entry.get::<bool>().ok(), flag.get_action().takes_values()) {
        (Some(true), false) => RawValue::On,
        (Some(false), _) => RawValue::Cleared,
        (_, false) => return Err(entry.bad_value("expected true or false")),
        (_, true) => {
            Some(entry.words()?.join(separator)).filter(|it| !it.is_empty()).map_or(RawValue::Cleared, RawValue::Text)
        }
    };
    let alone = RawFlags([(entry.name.clone(), value.clone())].into());
    alone.matches::<T>().map(|_| value).map_err(|error| entry.bad_value(reason_for(&error)))
}

fn unknown_key(entry: &Entry) -> SourceError {
    let flags = flags_of::<CheckKeys>();
    let names = Vec::from_iter(flags.get_arguments().map(key_of).chain(RUN_KEYS).chain([FILES]));
    let help = match suggestion(&entry.name, names.iter().copied()) {
        _ if RUN_KEYS.contains(&&*entry.name) => {
            format!("it is for the whole run, so it goes above the first `[[{TABLE}]]`")
        }
        Some(suggestion) => suggestion,
        None => format!("the keys are {}; other flags go on the command line", names.join(", ")),
    };
    entry.bad_key(format!("unknown key {}", quoted(&entry.name))).with_help(help)
}
