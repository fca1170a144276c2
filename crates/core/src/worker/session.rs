//! A session builds programs and launches kernels on one device.
//!
//! The session starts a worker when it needs one, and remembers which programs that worker has built. After
//! a crash or a timeout the next request gets a fresh worker, which builds its program again or loads it
//! from the cache. If a worker is killed from outside, the request is repeated and the caller never knows.

use std::sync::Arc;
use std::time::Duration;

use clarith_arith::operands::Random;

use super::error::{WorkerError, retry_if_killed};
use super::pool::Pool;
use super::process::Process;
use super::protocol::{Launch, LaunchOutput, Reply, Request};
use super::shared_file::SharedFile;
use crate::build_options::BuildOptions;
use crate::cache::{CacheKey, DriverFingerprint};
use crate::compilers::Compilations;
use crate::compilers::tool::Limits;
use crate::device::{Device, RuntimeKind};
use crate::includes::CompilerInput;
use crate::program::{Code, Program};

/// How many programs a worker keeps. It is enough for one program for each operation of a type.
const PROGRAM_SLOTS: usize = 96;

#[derive(Debug)]
pub struct BuildOutput {
    pub log: String,
    /// Whether the program came from clarith's cache of binaries.
    pub cached: bool,
    /// Present on a card in CUDA, and on the simulator.
    pub ptx: Option<Arc<str>>,
}

impl BuildOutput {
    /// The symbol of a kernel. C++ mangles the name of one that is not `extern "C"`.
    fn symbol_of(&self, kernel: &str) -> String {
        self.ptx.as_ref().map_or_else(|| kernel.into(), |ptx| clarith_ptx::symbol_of(ptx, kernel))
    }
}

struct LoadedProgram {
    program: blake3::Hash,
    slot: usize,
    built: Arc<BuildOutput>,
}

struct Worker {
    process: Process,
    /// `None` if the driver's own binaries are not to be cached.
    driver: Option<DriverFingerprint>,
    /// The least recently used program is first.
    programs: Vec<LoadedProgram>,
}

pub struct Session {
    pool: Pool,
    device: Device,
    worker: Option<Worker>,
    /// The shared memory of a worker that was killed from outside, which the next one takes over.
    orphaned_memory: Option<Arc<SharedFile>>,
    compilations: Compilations,
    printed: String,
    deaths_in_a_row: u32,
}

impl Pool {
    /// A session on `device`. Its worker starts at the first request.
    pub fn session(&self, device: &Device) -> Session {
        let (pool, device) = (self.clone(), device.clone());
        let compilations = Compilations::new(pool.cache.clone());
        Session {
            pool,
            device,
            worker: None,
            orphaned_memory: None,
            compilations,
            printed: String::new(),
            deaths_in_a_row: 0,
        }
    }
}

impl Session {
    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Ends the worker, so that the next request gets a fresh one.
    pub fn restart(&mut self) {
        self.worker = None;
    }

    /// What the driver and kernels printed during the last request.
    pub(crate) fn printed(&self) -> &str {
        &self.printed
    }

    /// The same text, which the session then forgets.
    pub fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.printed)
    }

    /// Whether the current worker has already built `program`.
    pub fn holds(&self, program: &Program) -> bool {
        self.worker.iter().flat_map(|worker| &worker.programs).any(|loaded| loaded.program == program.id())
    }

    /// Makes sure that the current worker holds `program`.
    pub fn build(&mut self, program: &Program) -> Result<Arc<BuildOutput>, WorkerError> {
        retry_if_killed(|_| self.load(program)).map(|(_, built)| built)
    }

    /// Builds a program that will be used only once, within `limit`. The worker's other programs are
    /// forgotten, so that such programs do not pile up in its memory.
    pub fn build_alone(&mut self, program: &Program, limit: Duration) -> Result<(), WorkerError> {
        if !self.holds(program)
            && let Some(worker) = &mut self.worker
        {
            worker.programs.clear();
        }
        let usual = std::mem::replace(&mut self.pool.limits.build, limit);
        let built = self.build(program);
        self.pool.limits.build = usual;
        built.map(drop)
    }

    pub fn has_kernel(&mut self, program: &Program, name: &str) -> Result<bool, WorkerError> {
        let reply = retry_if_killed(|_| {
            let (slot, built) = self.load(program)?;
            self.ask(&Request::FindKernel { slot, name: built.symbol_of(name) }, self.pool.limits.build)
        });
        let Reply::KernelExists(exists) = reply? else {
            return Err(WorkerError::garbled());
        };
        Ok(exists)
    }

    /// The memory that is shared with the worker that holds `program`.
    pub fn shared_memory(&mut self, program: &Program) -> Result<&SharedFile, WorkerError> {
        self.build(program)?;
        Ok(self.worker()?.process.shared())
    }

    pub fn launch(&mut self, program: &Program, launch: Launch) -> Result<LaunchOutput, WorkerError> {
        self.launch_within(program, launch, self.pool.limits.launch)
    }

    pub fn launch_within(
        &mut self,
        program: &Program,
        launch: Launch,
        limit: Duration,
    ) -> Result<LaunchOutput, WorkerError> {
        let launch = Arc::new(Launch { kernel: self.build(program)?.symbol_of(&launch.kernel), ..launch });
        let reply = retry_if_killed(|retries| {
            let (slot, _) = self.load(program)?;
            // Some drivers compile at a worker's first launch, which the caller's limit does not allow for.
            let limit = if retries == 0 { limit } else { limit.saturating_add(self.pool.limits.build) };
            self.ask(&Request::Launch { slot, launch: launch.clone(), limit }, limit)
        });
        let Reply::Launched(launched) = reply? else {
            return Err(WorkerError::garbled());
        };
        self.deaths_in_a_row = 0;
        Ok(launched)
    }

    /// Stores a generated program in the cache, but only if it has been offered before. Many are never
    /// built twice, and exporting a program makes PoCL compile it again.
    pub fn offer_to_cache(&mut self, program: &Program) {
        if self.pool.cache.as_ref().zip(self.cache_key(program)).is_some_and(|(cache, key)| cache.has_seen(key)) {
            self.store_in_cache(program);
        }
    }

    /// Call this after the launches, since PoCL compiles during them.
    pub fn store_in_cache(&mut self, program: &Program) {
        let Some((cache, key)) = self.pool.cache.clone().zip(self.cache_key(program)) else {
            return;
        };
        let mut loaded = self.worker.iter().flat_map(|worker| &worker.programs);
        let fresh = loaded.find(|loaded| loaded.program == program.id() && !loaded.built.cached);
        let Some(slot) = fresh.map(|loaded| loaded.slot) else {
            return;
        };
        if let Ok(Reply::Binary(binary)) = self.ask(&Request::Export { slot }, self.pool.limits.build)
            && let Some(libraries) = self.worker.as_ref().and_then(|it| it.process.libraries())
        {
            cache.store(key, &libraries, binary.into_vec());
        }
    }

    /// The program as the OpenCL driver exports it. NVIDIA's exports PTX.
    pub fn binary_of(&mut self, program: &Program) -> Result<Vec<u8>, WorkerError> {
        let (slot, _) = self.load(program)?;
        let Reply::Binary(binary) = self.ask(&Request::Export { slot }, self.pool.limits.build)? else {
            return Err(WorkerError::garbled());
        };
        Ok(binary.into_vec())
    }

    /// How many workers have died, or failed to start, since the last successful launch.
    pub(crate) fn deaths_in_a_row(&self) -> u32 {
        self.deaths_in_a_row
    }

    fn cache_key(&self, program: &Program) -> Option<CacheKey> {
        self.worker.as_ref()?.driver.as_ref()?.key(program)
    }

    /// Builds `program` unless the worker holds it, and returns its slot.
    fn load(&mut self, program: &Program) -> Result<(usize, Arc<BuildOutput>), WorkerError> {
        let programs = &mut self.worker()?.programs;
        let loaded = match programs.iter().position(|loaded| loaded.program == program.id()) {
            Some(position) => programs.remove(position),
            None => {
                if programs.len() == PROGRAM_SLOTS {
                    programs.remove(0);
                }
                let is_free = |slot: &usize| programs.iter().all(|loaded| loaded.slot != *slot);
                let slot = (0..PROGRAM_SLOTS).find(is_free).unwrap_or_default();
                let built = Arc::new(self.build_into(slot, program)?);
                LoadedProgram { program: program.id(), slot, built }
            }
        };
        let found = (loaded.slot, loaded.built.clone());
        self.worker()?.programs.push(loaded);
        Ok(found)
    }

    /// The program's PTX, as it is compiled for `device`. That need not be the session's own.
    pub fn ptx_for(&mut self, program: &Program, device: &Device) -> Result<BuildOutput, WorkerError> {
        let source = match program.code() {
            Code::Source(source) => source,
            Code::Ptx(ptx) => {
                return Ok(BuildOutput { log: String::new(), cached: false, ptx: Some(ptx.as_str().into()) });
            }
            Code::Binary(_) => return Err(WorkerError::Unsupported("only OpenCL's own devices take a binary".into())),
        };
        let limits = Limits { time: self.pool.limits.build, is_cancelled: &|| self.pool.cancel.is_cancelled() };
        let compiled = self.compilations.compile_to_ptx(source, program.options(), device, limits)?;
        Ok(BuildOutput {
            log: compiled.log,
            cached: compiled.is_cached,
            ptx: Some(String::from_utf8_lossy(&compiled.code).into()),
        })
    }

    fn build_through_ptx(&mut self, slot: usize, program: &Program) -> Result<BuildOutput, WorkerError> {
        let built = self.ptx_for(program, &self.device.clone())?;
        let ptx = built.ptx.as_deref().unwrap_or_default();
        let code = match self.device.toolkit.as_ref().filter(|_| !self.device.is_simulator()) {
            Some(toolkit) => {
                let limits = Limits { time: self.pool.limits.build, is_cancelled: &|| self.pool.cancel.is_cancelled() };
                Code::Binary(
                    self.compilations.assemble(ptx, program.options(), toolkit, &self.device, limits)?.code.to_vec(),
                )
            }
            None => Code::Source(ptx.into()),
        };
        self.build_code(slot, code, program.options(), None)?;
        self.pool.cache.iter().filter(|_| built.cached).for_each(|cache| cache.count_hit());
        Ok(built)
    }

    fn build_into(&mut self, slot: usize, program: &Program) -> Result<BuildOutput, WorkerError> {
        if self.device.address.runtime != RuntimeKind::OpenCl {
            return self.build_through_ptx(slot, program);
        }
        if let Some((cache, key)) = self.pool.cache.clone().zip(self.cache_key(program))
            && let Some(binary) = cache.load(key)
        {
            match self.build_code(slot, Code::Binary(binary), program.options(), None) {
                Ok(built) => {
                    cache.count_hit();
                    return Ok(BuildOutput { cached: true, ..built });
                }
                Err(error @ (WorkerError::Cancelled | WorkerError::Killed { .. })) => return Err(error),
                Err(_) => cache.forget(key),
            }
        }
        match program.code() {
            Code::Source(source) if !program.is_cacheable() => self.build_with_headers(slot, source, program.options()),
            code => self.build_code(slot, code.clone(), program.options(), None),
        }
    }

    fn build_with_headers(
        &mut self,
        slot: usize,
        source: &str,
        options: &BuildOptions,
    ) -> Result<BuildOutput, WorkerError> {
        let input = CompilerInput::new(source, options)
            .map_err(|error| WorkerError::Refused(format!("cannot prepare the program's headers: {error}")))?;
        // Some drivers' own caches look only at the top file, and would miss a changed header. A random
        // comment defeats them.
        let source = format!("{}\n/* {} {} */\n", input.source, Random::fresh_seed(), Random::fresh_seed());
        let mut outcome = self.build_code(slot, Code::Source(source), &input.options, input.working_folder.clone());
        if let Ok(BuildOutput { log, .. }) | Err(WorkerError::Build { log, .. }) = &mut outcome {
            *log = input.with_real_paths(log);
        }
        outcome
    }

    fn build_code(
        &mut self,
        slot: usize,
        code: Code,
        options: &BuildOptions,
        working_folder: Option<String>,
    ) -> Result<BuildOutput, WorkerError> {
        let options = options.to_string();
        match self.ask(&Request::Build { slot, code, options, working_folder }, self.pool.limits.build)? {
            Reply::Built { log } => Ok(BuildOutput { log, cached: false, ptx: None }),
            _ => Err(WorkerError::garbled()),
        }
    }

    fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply, WorkerError> {
        let process = &mut self.worker()?.process;
        let reply = process.ask(request, limit);
        self.printed = process.take_printed();
        match &reply {
            Err(WorkerError::Killed { .. }) => {
                self.orphaned_memory = self.worker.take().map(|worker| worker.process.shared().clone());
            }
            Err(error) if error.killed_worker() || *error == WorkerError::Cancelled => {
                self.worker = None;
                self.deaths_in_a_row += 1;
            }
            _ => {}
        }
        reply
    }

    fn worker(&mut self) -> Result<&mut Worker, WorkerError> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => {
                self.start_worker().inspect_err(|error| self.deaths_in_a_row += u32::from(!error.is_from_outside()))?
            }
        };
        Ok(self.worker.insert(worker))
    }

    fn start_worker(&mut self) -> Result<Worker, WorkerError> {
        let address = &self.device.address;
        let mut process = Process::start_sharing(
            &self.pool,
            address.runtime,
            address.only_driver.as_deref(),
            self.orphaned_memory.clone(),
        )?;
        let open = Request::Open { platform: address.platform, device: address.device };
        let opened = process.ask(&open, self.pool.limits.start);
        self.printed = process.take_printed();
        opened?;
        self.orphaned_memory = None;
        let libraries = self
            .pool
            .cache
            .as_ref()
            .filter(|_| address.runtime == RuntimeKind::OpenCl)
            .and_then(|_| process.libraries());
        let driver = libraries.and_then(|libraries| DriverFingerprint::of(&self.device, &libraries));
        Ok(Worker { process, driver, programs: Vec::new() })
    }
}
