//! The options of devices and builds, which every command takes.
//!
//! They start at their defaults. `config.toml`, a file of checks and the command line then change them, in that order.
//! So their flags are not required, and have no default values for clap to fill in.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;

use crate::compare::Compare;
use crate::options::values::{backend, comparison, jobs, seconds};

#[derive(Args, Clone, Debug, PartialEq)]
pub struct RunOptions {
    /// An index, part of a platform's or device's name, gpu, cpu, all, or sim for the simulator; repeatable [default: the first GPU, else the first device]
    #[arg(long = "device", short = 'd', value_name = "D", global = true)]
    pub devices: Vec<String>,

    /// CUDA's compiler, or its toolkit's folder; repeatable, to compare toolkits [default: the first that is found]
    #[arg(long, value_name = "PATH", global = true)]
    pub nvcc: Vec<PathBuf>,

    /// The path through the kernel library [default: auto]
    #[arg(long, value_name = "B", global = true, ignore_case = true, value_parser = backend(), required = false)]
    pub backend: Backend,

    /// Options to add to every build
    #[arg(long, value_name = "TEXT", global = true, allow_hyphen_values = true, required = false)]
    pub build_options: BuildOptions,

    /// How suites' outputs are judged [default: strict]
    #[arg(long, value_name = "HOW", global = true, ignore_case = true, value_parser = comparison(), required = false)]
    pub compare: Compare,

    /// Worker processes for each device [default: one for each core, up to 8, or 32 for fuzz]
    #[arg(long, short = 'j', value_name = "N", global = true, value_parser = jobs, required = false)]
    pub jobs: usize,

    /// The time limit for one case [default: 60]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds, required = false)]
    pub timeout: Duration,

    /// The time limit for one build [default: 120]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds, required = false)]
    pub build_timeout: Duration,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            devices: Vec::new(),
            nvcc: Vec::new(),
            backend: Backend::Auto,
            build_options: BuildOptions::default(),
            compare: Compare::Strict,
            jobs: 0,
            timeout: Duration::from_secs(60),
            build_timeout: Duration::from_secs(120),
        }
    }
}
