//! The terminal lab of the `clarith` program.
//!
//! [`app::App`] is the state. It takes [`message::Message`]s, returns [`message::Effect`]s, and
//! draws without changing. Only [`runtime`] touches the terminal, files, threads and devices.
//! Each panel and popup is a [`view::View`] in a file of its own, and what they share is in [`model`].
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod app;
mod case_file;
mod everywhere;
mod figures;
mod history;
mod message;
mod model;
mod panels;
mod popups;
mod runtime;
mod screen;
#[cfg(test)]
mod tests;
mod ui;
mod view;

use std::path::PathBuf;

use clarith_core::worker::Pool;
use clarith_tests::runner::Settings;

pub use runtime::run;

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
