//! `config.toml`, which holds a user's defaults for the flags of devices and builds, and a few settings that have no flag.
//!
//! Other programs use that file name too, so clarith's settings go in a `[clarith]` table.

use std::path::{Path, PathBuf};

use clarith_core::files::{self, UserFolders};
use clarith_tests::options::toml_file::{self, Entry, MAX_BYTES};
use clarith_tests::options::values;
use clarith_tests::runner::RunOptions;
use clarith_text::{SourceError, quoted, suggestion};

use crate::output;

const FILE_NAME: &str = "config.toml";
const TABLE: &str = "clarith";
const FORMAT_VERSION: u32 = 1;

#[rustfmt::skip]
const KEYS: [&str; 13] = [
    "format_version", "devices", "nvcc", "backend", "build_options", "compare", "jobs", "timeout", "build_timeout",
    "cache", "cache_mib", "mouse", "repro_folder",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub run: RunOptions,
    pub cache: bool,
    pub cache_mib: u32,
    pub mouse: bool,
    pub repro_folder: PathBuf,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            run: RunOptions::default(),
            cache: true,
            cache_mib: 1024,
            mouse: true,
            repro_folder: "clarith-repro".into(),
        }
    }
}

impl Config {
    /// Reads the file that is named, or else the working folder's if it is ours, or else the user's.
    pub fn load(named: Option<&Path>) -> anyhow::Result<Self> {
        let local = || Some(PathBuf::from(FILE_NAME)).filter(|path| is_ours(path));
        let users = || Some(UserFolders::find()?.config.join(FILE_NAME)).filter(|path| path.exists());
        let Some(path) = named.map(Path::to_owned).or_else(local).or_else(users) else {
            return Ok(Self::default());
        };
        let text = files::read_text_within(&path, MAX_BYTES)?;
        Ok(Self::parse(&text).map_err(|error| error.located(&path.display().to_string(), &text))?)
    }

    fn parse(text: &str) -> Result<Self, SourceError> {
        let (tables, loose): (Vec<_>, Vec<_>) = toml_file::parse(text, "_")?.into_iter().partition(Entry::is_table);
        let (ours, others): (Vec<_>, Vec<_>) = tables.into_iter().partition(|table| table.name == TABLE);
        if let ([], [other, ..]) = (&ours[..], &others[..]) {
            return Err(other.unknown_table(format!("settings go under `[{TABLE}]`")));
        }
        // In a file that is shared with another program, all but our table is that program's.
        let mut entries = if others.is_empty() { loose } else { Vec::new() };
        entries.extend(ours.iter().filter_map(Entry::children).flatten());
        let mut config = Self::default();
        for entry in &entries {
            if !config.set(entry).map_err(|why| entry.bad_value(why))? {
                let help =
                    suggestion(&entry.name, KEYS).unwrap_or_else(|| format!("the settings are {}", KEYS.join(", ")));
                return Err(entry.bad_key(format!("unknown setting {}", quoted(&entry.key))).with_help(help));
            }
        }
        Ok(config)
    }

    /// Returns whether there is such a setting. The error says what is wrong with the value.
    fn set(&mut self, entry: &Entry) -> Result<bool, String> {
        let seconds = || values::seconds(&entry.get::<f64>()?.to_string());
        match entry.name.as_str() {
            "format_version" if entry.get::<u32>()? > FORMAT_VERSION => {
                return Err(format!("this clarith reads up to version {FORMAT_VERSION}; update clarith"));
            }
            "format_version" => {}
            "devices" | "device" => {
                let device = |item: Entry| item.get::<usize>().map(|index| index.to_string()).or_else(|_| item.get());
                self.run.devices = entry.items().into_iter().map(device).collect::<Result<_, _>>()?;
            }
            "nvcc" => self.run.nvcc = entry.items().iter().map(Entry::get).collect::<Result<_, _>>()?,
            "backend" => self.run.backend = entry.get::<String>()?.trim().parse()?,
            "build_options" => self.run.build_options = entry.get()?,
            "compare" => self.run.compare = entry.get::<String>()?.trim().parse()?,
            "jobs" => self.run.jobs = values::jobs(&entry.get::<i64>()?.to_string())?,
            "timeout" => self.run.timeout = seconds()?,
            "build_timeout" => self.run.build_timeout = seconds()?,
            "cache" => self.cache = entry.get()?,
            "cache_mib" => self.cache_mib = entry.get()?,
            "mouse" => self.mouse = entry.get()?,
            "repro_folder" => self.repro_folder = entry.get()?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Looks only for the table's header, so that a file of ours is recognised even when it does not parse.
fn is_ours(path: &Path) -> bool {
    let Some(text) = path.is_file().then(|| files::read_text_within(path, MAX_BYTES).ok()).flatten() else {
        return false;
    };
    let is_header = |line: &str| {
        let name = line.trim_start_matches(['[', ' ', '\t', '"', '\'']).to_lowercase();
        name.starts_with(&format!("{TABLE}."))
            || (line.trim().starts_with('[') && name.starts_with(&TABLE[..TABLE.len() - 1]))
    };
    let has_header = text.lines().any(is_header);
    if !has_header && Config::parse(&text).is_ok_and(|config| config != Config::default()) {
        output::note(format!("note: ./{FILE_NAME} is ignored, since it has no `[{TABLE}]` table"));
    }
    has_header
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use clarith_core::backend::Backend;

    use super::*;

    #[test]
    fn the_sample_has_every_setting_at_its_default() {
        let sample = files::read_text(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../config.toml"))).unwrap();
        assert_eq!(Config::parse(&sample), Ok(Config::default()));
        assert!(KEYS.iter().all(|key| sample.contains(&format!("\n{key} = "))));
    }

    #[test]
    fn letter_case_and_other_programs_tables_do_not_matter() {
        let config =
            Config::parse("jobs = 'many'\n[other]\nx = 1\n[Clarith]\nBuild-Timeout = 1E3\nDevice = 1\nbackend = 'PTX'")
                .unwrap();
        let (build_timeout, devices) = (Duration::from_secs(1000), vec!["1".into()]);
        let run = RunOptions { build_timeout, devices, backend: Backend::Ptx, ..RunOptions::default() };
        assert_eq!(config, Config { run, ..Config::default() });
    }

    #[test]
    fn an_error_has_its_place_and_cause() {
        let table = [
            ("timeuot = 3", "c:2:1: unknown setting `timeuot`", "did you mean `timeout`?"),
            ("timeout = -1", "c:2:11: bad value for `timeout`", "seconds"),
            ("backend = 'cuda'", "c:2:11:", "the back ends are"),
            ("cache = 'yes'", "c:2:9:", "expected a boolean"),
            ("jobs = ", "c:2:8:", "value"),
            ("format_version = 2", "c:2:18:", "update clarith"),
        ];
        for (line, place, cause) in table {
            let text = format!("[clarith]\n{line}");
            let message = Config::parse(&text).unwrap_err().located("c", &text).to_string();
            assert!(message.starts_with(place) && message.contains(cause), "{message}");
        }
    }
}
