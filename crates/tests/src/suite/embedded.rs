//! The suites that are built into the program.

use std::path::Path;

use include_dir::{Dir, include_dir};

use super::load::{self, LoadError};
use super::model::Suite;

static SUITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/suites");

/// The suite that is wrong on purpose.
pub const DEMONSTRATION: &str = "demo-faults";

/// Some devices rightly fail the suites of faults, and some take minutes to compile the curves.
pub fn runs_by_default(name: &str) -> bool {
    !name.ends_with("-faults") && !name.starts_with("curve-")
}

/// The suites that run by default come first.
pub fn embedded_names() -> Vec<&'static str> {
    let mut names: Vec<_> = SUITES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".cl")).collect();
    names.sort_by_key(|name| (!runs_by_default(name), *name));
    names
}

pub fn is_embedded(name: &Path) -> bool {
    embedded_names().iter().any(|known| name.as_os_str() == *known)
}

pub fn embedded(name: &str) -> Option<Result<Suite, LoadError>> {
    let text = SUITES.get_file(format!("{name}.cl"))?.contents_utf8()?;
    let suite = load::from_program(text, name).map_err(|error| error.located(name, text).into());
    Some(suite.map(|suite| Suite { id: name.into(), name: name.into(), ..suite }))
}
