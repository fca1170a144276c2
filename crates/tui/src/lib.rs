//! The terminal lab of the `clarith` program.
//!
//! [`app::App`] is the lab's state. It takes a [`message::Message`], which says what happened, and returns
//! [`message::Effect`]s, which say what to do. Drawing only reads the state. [`runtime`] alone touches the terminal,
//! files, threads and devices, so the tests can put stand-ins in its place. The exception is
//! [`file_names`], which a form must ask before it takes the next key.
//!
//! Each panel and popup is a [`view::View`]. The state that views share is in [`model`], their widgets are in [`ui`],
//! and [`figures`] lays out numbers and failures for them.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod app;
mod case_file;
mod device_name;
mod figures;
mod file_names;
mod global_commands;
mod history;
mod message;
mod model;
mod pair_map;
mod panels;
mod popups;
mod runtime;
mod screen;
#[cfg(test)]
mod tests;
mod tree_items;
mod ui;
mod view;

use std::path::PathBuf;

use clarith_core::worker::Pool;
use clarith_tests::runner::Settings;

pub use runtime::run;

/// What the lab starts with.
pub struct LabOptions {
    /// The pool's cancel flag is set by SIGINT, SIGTERM and SIGHUP.
    pub pool: Pool,
    /// The devices to choose at first, as `--device` names them.
    pub devices: Vec<String>,
    pub settings: Settings,
    /// Suites, folders and saved reports.
    pub paths: Vec<PathBuf>,
    pub repro_folder: PathBuf,
    pub history_file: Option<PathBuf>,
    pub mouse: bool,
}
