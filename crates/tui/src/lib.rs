//! The terminal lab of the `clarith` program.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

use std::io;
use std::path::PathBuf;

use clarith_core::worker::Pool;
use clarith_tests::runner::Settings;

/// What the lab starts with.
pub struct Lab {
    /// Its cancel flag is set by SIGINT, SIGTERM and SIGHUP.
    pub pool: Pool,
    /// As `--device` names them.
    pub devices: Vec<String>,
    pub settings: Settings,
    /// Suites, folders and saved reports.
    pub paths: Vec<PathBuf>,
    pub repro_folder: PathBuf,
    pub history_file: Option<PathBuf>,
    pub mouse: bool,
}

pub fn run(_: Lab) -> io::Result<()> {
    Err(io::Error::other("the lab is not built yet"))
}
