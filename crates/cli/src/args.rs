//! The command line, and the flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser};
use clarith_core::backend::Backend;
use clarith_flags::values::{backend, comparison, jobs, seconds};
use clarith_tests::compare::Compare;

use crate::commands::Command;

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
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Suite files, folders or saved reports to open in the lab
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Leave the mouse to the terminal, so that text can be selected in the lab
    #[arg(long)]
    pub no_mouse: bool,

    #[command(flatten)]
    pub setup: Setup,
}

/// The flags that override `config.toml`.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Devices and builds")]
pub struct Setup {
    /// An index, part of a platform's or device's name, gpu, cpu or all; repeatable [default: the first GPU, else the first device]
    #[arg(long = "device", short = 'd', value_name = "D", global = true)]
    pub devices: Vec<String>,

    /// The path through the kernel library [default: auto]
    #[arg(long, value_name = "B", global = true, ignore_case = true, value_parser = backend())]
    pub backend: Option<Backend>,

    /// Options to add to every build
    #[arg(long, value_name = "TEXT", global = true, allow_hyphen_values = true)]
    pub build_options: Option<String>,

    /// How suites' outputs are judged [default: strict]
    #[arg(long, value_name = "HOW", global = true, ignore_case = true, value_parser = comparison())]
    pub compare: Option<Compare>,

    /// Worker processes for each device [default: one for each core, up to 8, or 32 for fuzz]
    #[arg(long, short = 'j', value_name = "N", global = true, value_parser = jobs)]
    pub jobs: Option<usize>,

    /// The time limit for one case [default: 60]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// The time limit for one build [default: 120]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds)]
    pub build_timeout: Option<Duration>,

    /// Compile everything anew, with the drivers' own caches off too
    #[arg(long, global = true)]
    pub no_cache: bool,

    /// Settings to use in place of ./config.toml and your own
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
}
