//! `clarith completions` and `clarith man`.

use std::path::PathBuf;

use anyhow::Context as _;
use clap::{Args, Command};
use clap_complete::Shell;
use clarith_core::files::{self, OutputKind};

use crate::exit::Exit;
use crate::output;

/// Print a shell's completions
#[derive(Args)]
#[command(after_help = "\
Examples:
  clarith completions bash > ~/.local/share/bash-completion/completions/clarith
  clarith completions fish > ~/.config/fish/completions/clarith.fish")]
pub struct CompletionsCommand {
    /// The shell to complete in
    shell: Shell,
}

impl CompletionsCommand {
    pub fn run(self, mut program: Command) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "clarith", &mut script);
        output::print(&String::from_utf8(script)?).map(|()| Exit::Success)
    }
}

/// Print the man page, or write a page for every command
#[derive(Args)]
#[command(after_help = "Examples:\n  clarith man | man -l -\n  clarith man ~/.local/share/man/man1")]
pub struct ManCommand {
    /// Where to write the pages
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl ManCommand {
    pub fn run(self, program: Command) -> anyhow::Result<Exit> {
        let Some(folder) = self.folder else {
            return output::print(&page(program)?.1).map(|()| Exit::Success);
        };
        let mut program = program.disable_help_subcommand(true);
        program.build();
        let (mut commands, mut pages) = (vec![program], Vec::new());
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands().cloned());
            pages.push(page(command).map(|(name, text)| (folder.join(name), text))?);
        }
        files::check_outputs(pages.iter().map(|(path, _)| (path.as_path(), OutputKind::ManPage)))?;
        pages.iter().try_for_each(|(path, text)| files::write_output(path, OutputKind::ManPage, text))?;
        Ok(Exit::Success)
    }
}

/// The name of the page's file, and its text.
fn page(command: Command) -> anyhow::Result<(String, String)> {
    let (page, mut text) = (clap_mangen::Man::new(command), Vec::new());
    page.render(&mut text).context("cannot render the page")?;
    Ok((page.get_filename(), String::from_utf8(text)?))
}
