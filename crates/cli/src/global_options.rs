//! The flags that every command takes.

use std::path::PathBuf;

use clap::Args;
use clarith_tests::options::GivenFlags;
use clarith_tests::runner::RunOptions;

use crate::invocation::Invocation;

#[derive(Args)]
#[command(next_help_heading = "Devices and builds")]
pub struct GlobalOptions {
    #[command(flatten)]
    pub run: GivenFlags<RunOptions>,

    /// Compile everything anew, with the drivers' own caches off too
    #[arg(long, global = true)]
    pub no_cache: bool,

    /// Settings to use in place of ./config.toml and your own
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,

    #[arg(skip)]
    pub invocation: Invocation,
}
