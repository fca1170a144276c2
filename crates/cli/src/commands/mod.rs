//! The command line, and its commands, one file each.
//!
//! A command's file has its help and whatever it prints. The options that the lab shares are in `clarith_tests`.

mod bench;
mod calc;
mod check;
mod describe;
mod devices;
mod doctor;
mod fuzz;
mod kernels;
mod lab;
mod list;
mod manual;
mod report;
mod report_options;
mod run;
mod selection;
mod sweep;
mod test_options;

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::environment::Environment;
use crate::exit::Exit;
use crate::global_options::GlobalOptions;
use crate::invocation::Invocation;

/// A terminal lab for OpenCL arithmetic: is the wrong number your kernel's fault, or the driver's?
#[derive(Parser)]
#[command(
    name = "clarith",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  clarith                          open the lab
  clarith run                      run the embedded suites
  clarith sweep --type long        test the driver's own arithmetic
  clarith fuzz                     find its compiler's miscompiles
  clarith check mine.cl --as mul --call 'my_mul(r, a, b)'
  clarith calc '2^255 - 19'

Exit codes: 0 all as expected; 1 a case failed; 2 bad input, or nothing ran; 3 no usable device."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// Suite files, folders or saved reports to open in the lab
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Leave the mouse to the terminal, so that text can be selected in the lab
    #[arg(long)]
    no_mouse: bool,

    #[command(flatten)]
    globals: GlobalOptions,
}

#[derive(Subcommand)]
enum Command {
    Devices(devices::DevicesCommand),
    List(list::ListCommand),
    Run(run::RunCommand),
    Describe(describe::DescribeCommand),
    Calc(calc::CalcCommand),
    Sweep(sweep::SweepCommand),
    Check(check::CheckCommand),
    Fuzz(fuzz::FuzzCommand),
    Bench(bench::BenchCommand),
    #[command(subcommand)]
    Kernels(kernels::KernelsCommand),
    #[command(subcommand)]
    Report(report::ReportCommand),
    Doctor(doctor::DoctorCommand),
    Completions(manual::CompletionsCommand),
    Man(manual::ManCommand),
}

pub fn run() -> anyhow::Result<Exit> {
    let mut program = Cli::command();
    let matches = program.get_matches_mut();
    let mut cli = Cli::from_arg_matches(&matches)?;
    cli.globals.invocation = Invocation::of(&program, &matches).unwrap_or_default();
    let environment = || Environment::from_flags(&cli.globals, &[]);
    let Some(command) = cli.command else {
        return lab::open(&environment()?, &Cli::command(), cli.paths, cli.no_mouse);
    };
    if let Some(path) = cli.paths.first() {
        anyhow::bail!("{} must come after the command", path.display());
    }
    match command {
        Command::Devices(command) => command.run(&environment()?),
        Command::List(command) => command.run(),
        Command::Run(command) => command.run(&environment()?),
        Command::Describe(command) => command.run(&environment()?),
        Command::Calc(command) => command.run(&environment()?),
        Command::Sweep(command) => command.run(&environment()?),
        Command::Check(command) => command.run(&cli.globals),
        Command::Fuzz(command) => command.run(&environment()?),
        Command::Bench(command) => command.run(&environment()?, cli.globals.run.has("backend")),
        Command::Kernels(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Doctor(command) => command.run(&environment()?),
        Command::Completions(command) => command.run(Cli::command()),
        Command::Man(command) => command.run(Cli::command()),
    }
}
