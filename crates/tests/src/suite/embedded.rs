//! The suites that are built into the program.

use std::path::Path;

use clarith_lang::Language;
use include_dir::{Dir, include_dir};

use super::load::{self, LoadError};
use super::model::Suite;

static SUITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/suites");

const EXTENSIONS: [&str; 2] = ["cl", "cu"];

/// The suite that is wrong on purpose.
pub const DEMONSTRATION: &str = "demo-faults";

/// Some devices rightly fail the suites of faults, and some take minutes to compile the curves.
pub fn runs_by_default(name: &str) -> bool {
    !name.ends_with("-faults") && !name.starts_with("curve-")
}

/// The suites that run by default come first.
pub fn embedded_names() -> Vec<&'static str> {
    let mut names: Vec<_> = SUITES
        .files()
        .filter_map(|file| file.path().to_str()?.rsplit_once('.'))
        .filter_map(|(name, extension)| EXTENSIONS.contains(&extension).then_some(name))
        .collect();
    names.sort_by_key(|name| (!runs_by_default(name), *name));
    names
}

pub fn is_embedded(name: &Path) -> bool {
    embedded_names().iter().any(|known| name.as_os_str() == *known)
}

pub fn embedded(name: &str) -> Option<Result<Suite, LoadError>> {
    let file = EXTENSIONS.iter().find_map(|extension| SUITES.get_file(format!("{name}.{extension}")))?;
    // A source's language is told by the extension of its origin.
    let origin = if Language::of_file(file.path()) == Language::Cuda { file.path().to_str()? } else { name };
    let text = file.contents_utf8()?;
    let suite = load::from_program(text, origin).map_err(|error| error.located(name, text).into());
    Some(suite.map(|suite| Suite { id: name.into(), name: name.into(), ..suite }))
}
