//! What every command that uses a device starts from: settings, workers and signals.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use clarith_arith::operands::Random;
use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::cache::Cache;
use clarith_core::device::Device;
use clarith_core::discovery;
use clarith_core::files::UserFolders;
use clarith_core::inventory::{Inventory, SIMULATOR};
use clarith_core::worker::{Cancel, Pool, TimeLimits};
use clarith_lang::Language;
use clarith_tests::checks_file::RunKeys;
use clarith_tests::runner::Settings;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::config::Config;
use crate::exit::Exit;
use crate::global_options::GlobalOptions;
use crate::invocation::Invocation;

/// The argument with which the program starts itself as a worker.
pub const WORKER_ARGUMENT: &str = "__worker";

/// The time limit for listing devices or opening one.
const START_LIMIT: Duration = Duration::from_secs(30);

/// Each worker holds a context, which on a GPU takes hundreds of megabytes.
const USUAL_MAX_WORKERS: usize = 8;

pub struct Environment {
    /// The settings, with the flags applied.
    pub config: Config,
    pub pool: Pool,
    pub invocation: Invocation,
    signal: Arc<AtomicUsize>,
}

impl Environment {
    /// The flags override what files of checks say, and those override `config.toml`. Of two such files, the first wins.
    pub fn from_flags(flags: &GlobalOptions, checks_files: &[RunKeys]) -> anyhow::Result<Self> {
        let mut config = Config::load(flags.config.as_deref())?;
        for given in checks_files.iter().rev().map(|keys| &keys.options).chain([&flags.run]) {
            given.apply_to(&mut config.run)?;
        }
        config.cache &= !flags.no_cache;
        let mut environment = Self::new(config)?;
        environment.invocation = flags.invocation.clone();
        Ok(environment)
    }

    pub fn new(mut config: Config) -> anyhow::Result<Self> {
        if config.run.backend == Backend::PtxEmulated {
            config.run.devices = vec![SIMULATOR.into()];
        }
        let folders = UserFolders::find().filter(|_| config.cache);
        let pool = Pool {
            program: std::env::current_exe()?,
            arguments: vec![WORKER_ARGUMENT.into()],
            limits: TimeLimits {
                start: START_LIMIT.min(config.run.build_timeout),
                build: config.run.build_timeout,
                launch: config.run.timeout,
            },
            cache: folders.map(|folders| Cache::new(folders.cache, u64::from(config.cache_mib) << 20).into()),
            driver_caches: config.cache,
            nvcc: config.run.nvcc.clone(),
            cancel: Cancel::default(),
        };
        Ok(Self { config, pool, invocation: Invocation::default(), signal: Arc::default() })
    }

    /// From now on Ctrl-C, SIGTERM and SIGHUP cancel the pool's work, and do not end the program.
    pub fn catch_signals(&self) -> anyhow::Result<()> {
        crate::output::stop_waiting_on(&self.pool.cancel);
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register_usize(signal, self.signal.clone(), signal as usize)?;
            signal_hook::flag::register(signal, self.pool.cancel.flag())?;
        }
        Ok(())
    }

    /// `exit`, unless a signal was caught.
    pub fn unless_signalled(&self, exit: Exit) -> Exit {
        match self.signal.load(Ordering::Relaxed) {
            0 => exit,
            signal => Exit::Signalled(signal as u8),
        }
    }

    /// It has toolkits only if it is wanted for CUDA.
    pub fn inventory(&self, language: Language) -> Inventory {
        discovery::discover(&self.pool, language == Language::Cuda)
    }

    /// The devices that the user chose, for OpenCL C.
    pub fn devices(&self, language: Language) -> anyhow::Result<Vec<Device>> {
        Ok(self.inventory(language).select(&self.config.run.devices, language)?)
    }

    pub fn build(&self) -> BuildSettings {
        BuildSettings { backend: self.config.run.backend, options: self.config.run.build_options.clone() }
    }

    /// The workers for each device. Unless the user says otherwise, there is one for each core, up to `usual_max`.
    pub fn workers(&self, usual_max: usize) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(usual_max);
        if self.config.run.jobs == 0 { cores() } else { self.config.run.jobs }
    }

    /// The settings for a run, with a fresh seed.
    pub fn settings(&self) -> Settings {
        Settings::new(self.build(), self.config.run.compare, Random::fresh_seed(), self.workers(USUAL_MAX_WORKERS))
    }
}

impl Drop for Environment {
    fn drop(&mut self) {
        self.pool.cache.iter().for_each(|cache| cache.trim());
    }
}
