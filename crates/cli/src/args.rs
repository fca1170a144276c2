//! The command line, and the flags that several commands share.

use std::path::PathBuf;

use clap::{Args, Parser};
use clarith_tests::options::GivenFlags;
use clarith_tests::runner::RunOptions;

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
#[derive(Args)]
#[command(next_help_heading = "Devices and builds")]
pub struct Setup {
    #[command(flatten)]
    pub run: GivenFlags<RunOptions>,

    /// Compile everything anew, with the drivers' own caches off too
    #[arg(long, global = true)]
    pub no_cache: bool,

    /// Settings to use in place of ./config.toml and your own
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
}
