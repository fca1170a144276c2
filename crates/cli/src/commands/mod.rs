//! The commands, one file each.

mod bench;
mod calc;
mod check;
mod devices;
mod doctor;
mod fuzz;
mod kernels;
mod lab;
mod list;
mod manual;
mod report;
mod reports;
mod run;
mod selection;
mod sweep;
mod testing;

use clap::Subcommand;

use crate::args::Cli;
use crate::environment::Environment;
use crate::exit::Exit;

#[derive(Subcommand)]
pub enum Command {
    Devices(devices::Devices),
    List(list::List),
    Run(run::Run),
    Calc(calc::Calc),
    Sweep(sweep::Sweep),
    Check(check::CheckCommand),
    Fuzz(fuzz::Fuzz),
    Bench(bench::Bench),
    #[command(subcommand)]
    Kernels(kernels::Kernels),
    #[command(subcommand)]
    Report(report::Report),
    Doctor(doctor::Doctor),
    Completions(manual::Completions),
    Man(manual::Man),
}

pub fn run(cli: Cli) -> anyhow::Result<Exit> {
    let environment = || Environment::from_flags(&cli.setup, &[]);
    let Some(command) = cli.command else {
        return lab::open(&environment()?, cli.paths, cli.no_mouse);
    };
    if let Some(path) = cli.paths.first() {
        anyhow::bail!("{} must come after the command", path.display());
    }
    match command {
        Command::Devices(command) => command.run(&environment()?),
        Command::List(command) => command.run(),
        Command::Run(command) => command.run(&environment()?),
        Command::Calc(command) => command.run(&environment()?),
        Command::Sweep(command) => command.run(&environment()?),
        Command::Check(command) => command.run(&cli.setup),
        Command::Fuzz(command) => command.run(&environment()?),
        Command::Bench(command) => command.run(&environment()?, cli.setup.run.raw().0.contains_key("backend")),
        Command::Kernels(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Doctor(command) => command.run(&environment()?),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    }
}
