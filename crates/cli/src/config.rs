//! `config.toml`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clarith_core::backend::Backend;
use clarith_core::files::{self, UserFolders};
use clarith_tests::compare::Compare;
use clarith_text::{SourceError, quoted, suggestion};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::output;
use clarith_flags::values;

const FILE_NAME: &str = "config.toml";
const TABLE: &str = "clarith";
const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

#[rustfmt::skip]
const KEYS: [&str; 12] = [
    "format_version", "devices", "backend", "build_options", "compare", "jobs", "timeout", "build_timeout",
    "cache", "cache_mib", "mouse", "repro_folder",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub devices: Vec<String>,
    pub backend: Backend,
    pub build_options: String,
    pub compare: Compare,
    pub jobs: usize,
    pub timeout: Duration,
    pub build_timeout: Duration,
    pub cache: bool,
    pub cache_mib: u32,
    pub mouse: bool,
    pub repro_folder: PathBuf,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            devices: Vec::new(),
            backend: Backend::Auto,
            build_options: String::new(),
            compare: Compare::Strict,
            jobs: 0,
            timeout: Duration::from_secs(60),
            build_timeout: Duration::from_secs(120),
            cache: true,
            cache_mib: 1024,
            mouse: true,
            repro_folder: "clarith-repro".into(),
        }
    }
}

type Entry<'a> = (Spanned<DeString<'a>>, Spanned<DeValue<'a>>);

impl Config {
    /// From the file that is named, or else the working folder's if it is ours, or else the user's.
    pub fn load(named: Option<&Path>) -> anyhow::Result<Self> {
        let local = || Some(PathBuf::from(FILE_NAME)).filter(|path| is_ours(path));
        let users = || Some(UserFolders::find()?.config.join(FILE_NAME)).filter(|path| path.exists());
        let Some(path) = named.map(Path::to_owned).or_else(local).or_else(users) else {
            return Ok(Self::default());
        };
        let text = files::read_text_within(&path, MAX_BYTES)?;
        Ok(Self::parse(&text).map_err(|mistake| mistake.located(&path.display().to_string(), &text))?)
    }

    fn parse(text: &str) -> Result<Self, SourceError> {
        let document =
            DeTable::parse(text).map_err(|error| SourceError::new(error.span().unwrap_or(0..0), error.message()))?;
        let (tables, loose): (Vec<Entry>, Vec<Entry>) =
            document.into_inner().into_iter().partition(|(_, value)| value.get_ref().is_table());
        let (ours, others): (Vec<Entry>, Vec<Entry>) =
            tables.into_iter().partition(|(name, _)| name.get_ref().eq_ignore_ascii_case(TABLE));
        if let ([], [(name, _), ..]) = (&ours[..], &others[..]) {
            let mistake = SourceError::new(name.span(), format!("unknown table {}", quoted(name.get_ref())));
            return Err(mistake.with_help(format!("settings go under `[{TABLE}]`")));
        }
        // In a file that is shared with another program, all but our table is that program's.
        let mut entries = if others.is_empty() { loose } else { Vec::new() };
        entries.extend(ours.iter().filter_map(|(_, table)| table.get_ref().as_table()).flat_map(DeTable::clone));
        let mut config = Self::default();
        entries.into_iter().try_for_each(|entry| config.set(entry))?;
        Ok(config)
    }

    fn set(&mut self, (key, value): Entry) -> Result<(), SourceError> {
        let name = key.get_ref().to_lowercase().replace('-', "_");
        let wrong = |message: String| SourceError::new(value.span(), format!("bad value for `{name}`: {message}"));
        let seconds = || values::seconds(&typed::<f64>(&value)?.to_string());
        match name.as_str() {
            "format_version" if typed::<u32>(&value).map_err(wrong)? > FORMAT_VERSION => {
                return Err(wrong(format!("this clarith reads up to version {FORMAT_VERSION}; update clarith")));
            }
            "format_version" => {}
            "devices" | "device" => {
                let names = value.get_ref().as_array().map_or(std::slice::from_ref(&value), |names| names);
                let name = |name| typed::<usize>(name).map(|index| index.to_string()).or_else(|_| typed(name));
                self.devices = names.iter().map(name).collect::<Result<_, _>>().map_err(wrong)?;
            }
            "backend" => self.backend = typed::<String>(&value).and_then(|name| name.trim().parse()).map_err(wrong)?,
            "build_options" => self.build_options = typed(&value).map_err(wrong)?,
            "compare" => self.compare = typed::<String>(&value).and_then(|name| name.trim().parse()).map_err(wrong)?,
            "jobs" => {
                self.jobs = typed::<i64>(&value).and_then(|jobs| values::jobs(&jobs.to_string())).map_err(wrong)?
            }
            "timeout" => self.timeout = seconds().map_err(wrong)?,
            "build_timeout" => self.build_timeout = seconds().map_err(wrong)?,
            "cache" => self.cache = typed(&value).map_err(wrong)?,
            "cache_mib" => self.cache_mib = typed(&value).map_err(wrong)?,
            "mouse" => self.mouse = typed(&value).map_err(wrong)?,
            "repro_folder" => self.repro_folder = typed(&value).map_err(wrong)?,
            _ => {
                let help = suggestion(&name, KEYS).unwrap_or_else(|| format!("the settings are {}", KEYS.join(", ")));
                return Err(
                    SourceError::new(key.span(), format!("unknown setting {}", quoted(key.get_ref()))).with_help(help)
                );
            }
        }
        Ok(())
    }
}

fn typed<'a, T: Deserialize<'a>>(value: &Spanned<DeValue<'a>>) -> Result<T, String> {
    T::deserialize(value.clone().into_deserializer()).map_err(|error| error.message().to_owned())
}

/// It goes by the table's header alone, so that ours is still known when it does not parse.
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
        assert_eq!(config, Config { build_timeout, devices, backend: Backend::Ptx, ..Config::default() });
    }

    #[test]
    fn a_mistake_has_its_place_and_cause() {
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
