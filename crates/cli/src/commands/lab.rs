//! `clarith [PATH…]`, with no command, opens the lab.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::bail;
use clarith_core::files::UserFolders;
use clarith_tests::suite;
use clarith_text::{quoted, suggestion};
use clarith_tui::LabOptions;

use crate::environment::Environment;
use crate::exit::Exit;

pub fn open(
    environment: &Environment,
    program: &clap::Command,
    paths: Vec<PathBuf>,
    no_mouse: bool,
) -> anyhow::Result<Exit> {
    if let Some(missing) = paths.iter().find(|path| !path.exists() && !suite::is_embedded(path)) {
        let word = missing.to_string_lossy();
        let help = suggestion(&word, program.get_subcommands().map(|command| command.get_name()));
        bail!("{} is no command, file or folder; {}", quoted(&word), help.unwrap_or("see `clarith --help`".into()));
    }
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        bail!("the lab needs a terminal; use `clarith run` to run suites without one");
    }
    environment.catch_signals()?;
    clarith_tui::run(LabOptions {
        pool: environment.pool.clone(),
        devices: environment.config.run.devices.clone(),
        settings: environment.settings(),
        paths,
        repro_folder: environment.config.repro_folder.clone(),
        history_file: UserFolders::find().map(|folders| folders.state.join("history.json")),
        mouse: environment.config.mouse && !no_mouse,
    })?;
    Ok(environment.unless_signalled(Exit::Success))
}
