//! `clarith completions` and `clarith man`.

use std::path::PathBuf;

use anyhow::Context as _;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::args::Cli;
use crate::exit::Exit;
use crate::output;

/// Print a shell's completions
#[derive(Args)]
#[command(after_help = "\
Examples:
  clarith completions bash > ~/.local/share/bash-completion/completions/clarith
  clarith completions fish > ~/.config/fish/completions/clarith.fish")]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "clarith", &mut script);
        output::print(&String::from_utf8(script)?).map(|()| Exit::Success)
    }
}

/// Print the man page, or write a page for every command
#[derive(Args)]
#[command(after_help = "Examples:\n  clarith man | man -l -\n  clarith man ~/.local/share/man/man1")]
pub struct Man {
    /// Where to write the pages
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> anyhow::Result<Exit> {
        if let Some(folder) = self.folder {
            let written =
                std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
            return written
                .map(|()| Exit::Success)
                .map_err(|error| clarith_core::files::FileError::writing(&folder, error).into());
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page).context("cannot render the page")?;
        output::print(&String::from_utf8(page)?).map(|()| Exit::Success)
    }
}
