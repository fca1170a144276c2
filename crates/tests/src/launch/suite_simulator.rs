//! Runs a suite's cases on the simulator with every check on, inside this process, whatever the device under test is.

use std::sync::LazyLock;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use clarith_core::backend::BuildSettings;
use clarith_core::build_options::{BuildOptions, Switch};
use clarith_core::worker::{Cancel, Session, WorkerError, module_for_simulator};
use clarith_lang::Language;
use clarith_ptx::sanitizer::{Kernel, KernelArgument, KernelLaunch, Limits, Mistake, MistakeKind, Sanitized, Usage};
use clarith_ptx::{Cause, Rules, Simulator, Stop, signatures, symbol_of};
use regex::Regex;

use super::case_buffers::CaseBuffers;
use super::compile::ptx_for_simulator;
use super::simulated_case::SimulatedCase;
use crate::suite::{Argument, Code, Suite};

/// A launch may take this many steps of a warp for each second of the time limit.
const STEPS_IN_SECOND: f64 = 5e6;
/// A further run, such as that without optimisation, gets about a second.
const SECOND_LOOK_STEPS: u64 = 1 << 24;
/// A launch of at most so many threads runs whole without optimisation too, if it takes at most so many steps.
const SMALL_LAUNCH_THREADS: usize = 1 << 16;
const SMALL_LAUNCH_STEPS: u64 = 1 << 22;
/// Where a driver chooses the size of a work-group, each may take one that is so large.
const LARGE_GROUP: u64 = 256;
const OFFER: &str = "Raise --timeout, or choose some blocks, as with `simulate_blocks: 0 1`";

#[derive(Clone)]
pub(super) struct Build {
    pub ptx: Arc<str>,
    pub simulator: Simulator,
}

#[derive(Default)]
enum Variables {
    #[default]
    Initial,
    /// As the last case left them.
    Held(Simulator),
    /// A case has run on the device that was not simulated whole.
    Unknown,
}

/// What lasts from one case of a suite to the next.
#[derive(Default)]
pub struct SuiteSimulator {
    /// The macros of [`SimulationRequest::launch_macros`] that the builds were made with.
    macros: BuildOptions,
    build: Option<Result<Build, WorkerError>>,
    unoptimised: Option<Result<Build, WorkerError>>,
    optimised: Option<Result<Build, WorkerError>>,
    variables: Variables,
}

pub struct SimulationRequest<'a> {
    pub suite: &'a Suite,
    pub settings: &'a BuildSettings,
    pub buffers: &'a CaseBuffers<'a>,
    /// As the device is asked for it.
    pub kernel: &'a str,
    /// A launch that is past the limit is then checked in its first and last blocks.
    pub takes_a_sample: bool,
    pub on_progress: &'a (dyn Fn(f64) + Sync),
}

impl Build {
    fn new(
        suite: &Suite,
        settings: &BuildSettings,
        macros: &BuildOptions,
        session: &mut Session,
    ) -> Result<Self, WorkerError> {
        let settings = &BuildSettings { options: settings.options.then(macros), ..settings.clone() };
        let ptx = ptx_for_simulator(suite, settings, session)?;
        let mut module = module_for_simulator(&ptx, &suite.build_options.then(&settings.options))?;
        if let Code::Source(source) = &suite.code {
            module.file = source.is_ptx().then(|| source.origin.as_str().into());
        }
        Ok(Self { ptx, simulator: Simulator::new(module.into()) })
    }
}

impl SimulationRequest<'_> {
    pub(super) fn launch(&self, ptx: &str) -> Result<KernelLaunch, WorkerError> {
        let (case, kernel, is_opencl) =
            (self.buffers.case, symbol_of(ptx, self.kernel), self.suite.language() == Language::OpenCl);
        let grid = if is_opencl { case.grid.without_offset() } else { case.grid };
        let [blocks, threads] = grid.blocks_and_threads().map_err(|why| WorkerError::Unsupported(why.into()))?;
        // A null pointer and eight bytes of `local` memory are given in the same way.
        let is_shared = |index: u32| {
            let signature = signatures(ptx).into_iter().flatten().find(|it| it.symbol == kernel);
            signature.is_some_and(|it| it.parameters.get(index as usize).is_some_and(|it| it.is_shared))
        };
        let argument = |(position, parameter, argument): (usize, u32, &Argument)| {
            let mut bytes = self.buffers.contents[position].clone();
            let usage = match argument {
                Argument::Value(_) => Usage::Value,
                &Argument::Null(size) if is_opencl && (size != size_of::<usize>() || is_shared(parameter)) => {
                    Usage::Shared(size)
                }
                &Argument::Null(size) => {
                    bytes.resize(size, 0);
                    Usage::Value
                }
                Argument::Memory { image: Some(_), .. } | Argument::Sampler(_) => {
                    return Err(WorkerError::Unsupported("only OpenCL's own devices take images".into()));
                }
                Argument::Memory { input: None, .. } => Usage::Output,
                Argument::Memory { output: Some(_), .. } => Usage::InputOutput,
                Argument::Memory { .. } if self.buffers.scratch.contains(&position) => Usage::Scratch,
                Argument::Memory { .. } => Usage::Input,
            };
            let data = argument.output().map(|it| &it.data).or(argument.input());
            let (element_bytes, is_padded) = data.map_or((1, false), |data| (data.ty.bytes(), data.width == 3));
            Ok(KernelArgument { parameter, usage, bytes, element_bytes, is_padded })
        };
        Ok(KernelLaunch {
            arguments: self.buffers.arguments().map(argument).collect::<Result<_, _>>()?,
            kernel,
            blocks,
            threads,
            dynamic_shared_bytes: case.grid.dynamic_shared_bytes as usize,
            only_blocks: case.simulated_blocks.clone(),
            is_opencl,
        })
    }

    /// PTX has neither OpenCL's global offset nor its number of dimensions, so macros supply them.
    fn launch_macros(&self) -> BuildOptions {
        let (grid, mut macros) = (self.buffers.case.grid, BuildOptions::default());
        let (Code::Source(source), Language::OpenCl) = (&self.suite.code, self.suite.language()) else { return macros };
        let used = grid.offset.iter().flatten().take(grid.dimensions as usize).enumerate();
        let choices =
            String::from_iter(used.filter(|(_, it)| **it > 0).map(|(axis, it)| format!("(axis)=={axis}?{it}ul:")));
        if !choices.is_empty() {
            macros = macros
                .with_macro(&format!("get_global_offset(axis)=((size_t)({choices}0))"))
                .with_macro("get_global_id(axis)=(get_global_id(axis)+get_global_offset(axis))");
        }
        if source.text.contains("get_work_dim") {
            macros = macros.with_macro(&format!("get_work_dim()={}u", grid.dimensions));
        }
        macros
    }

    /// What follows `reqd_work_group_size` in each declaration of a kernel whose name ends as the `pattern` does.
    fn size_attributes(&self, pattern: &str) -> Vec<&str> {
        const ATTRIBUTE: &str = "reqd_work_group_size";
        let Code::Source(source) = &self.suite.code else { return Vec::new() };
        let declaration =
            source.text.contains(ATTRIBUTE).then(|| Regex::new(&format!(r"{ATTRIBUTE}([^{{}};]*)\b{pattern}\s*\(")));
        let found = declaration.iter().flatten().flat_map(|it| it.captures_iter(&source.text));
        found.map(|it| it.extract::<1>().1[0]).collect()
    }

    /// The size of work-group that the kernel requires, if it is written in plain numbers. clang leaves it out of the PTX.
    fn required_size(&self) -> Option<[u64; 3]> {
        static SIZES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\s*\(\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*\)[^#]*$").expect("a valid pattern")
        });
        let [attribute] = self.size_attributes(&regex::escape(self.kernel))[..] else { return None };
        let [x, y, z] = SIZES.captures(attribute)?.extract().1.map(|size| size.parse().ok());
        Some([x?, y?, z?])
    }

    /// Steps are counted so that a verdict is repeatable. The clock matters only for very slow instructions or hosts.
    fn sanitize(&self, kernel: Kernel, time: Duration, cancel: &Cancel) -> Result<Sanitized, Stop> {
        let started = Instant::now();
        let is_cancelled = &|| cancel.is_cancelled() || started.elapsed() / 4 > time;
        Kernel { limits: Limits { is_cancelled, on_progress: self.on_progress, ..kernel.limits }, ..kernel }.sanitize()
    }
}

fn ends_of(launch: &KernelLaunch) -> Vec<usize> {
    let mut ends = vec![0, launch.block_count() - 1];
    ends.dedup();
    ends
}

/// Without a local size a driver may choose one, and an array that is long enough for the usual size may not be for that.
fn look_in_large_groups(request: &SimulationRequest, case: &mut SimulatedCase) {
    let grid = request.buffers.case.grid.without_offset().in_blocks_of_at_most(LARGE_GROUP);
    let Ok([blocks, threads]) = grid.blocks_and_threads() else { return };
    // A macro may hold the attribute, so one anywhere in the file is reason enough to leave this out.
    let is_drivers_choice =
        case.launch.is_opencl && threads != case.launch.threads && request.size_attributes("").is_empty();
    if !is_drivers_choice || case.clean().is_none() {
        return;
    }
    let launch = KernelLaunch { blocks, threads, only_blocks: Some(vec![0]), ..case.launch.clone() };
    let outcome = case.with_kernel(|kernel| {
        Kernel { launch: &launch, limits: Limits { steps: SECOND_LOOK_STEPS, ..kernel.limits }, ..kernel }.sanitize()
    });
    let stray = outcome.into_iter().flat_map(|it| it.mistakes).filter(|it| it.kind == MistakeKind::StrayAccess);
    case.sanitized.mistakes.extend(stray.map(|it| Mistake {
        message: format!("{}. The case has no local size, so a driver may choose {}", it.message, threads[0]),
        ..it
    }));
}

impl SuiteSimulator {
    /// The device's program has started afresh.
    pub fn restart(&mut self) {
        self.variables = Variables::Initial;
    }

    /// Forgets the builds if the case needs other macros. Variables cannot pass from one build to another.
    fn follow_launch(&mut self, request: &SimulationRequest) {
        let macros = request.launch_macros();
        if macros != self.macros {
            let are_initial = matches!(self.variables, Variables::Initial);
            let variables = if are_initial { Variables::Initial } else { Variables::Unknown };
            *self = Self { macros, variables, ..Self::default() };
        }
    }

    fn build(&mut self, request: &SimulationRequest, session: &mut Session) -> Result<Build, WorkerError> {
        self.follow_launch(request);
        self.build.get_or_insert_with(|| Build::new(request.suite, request.settings, &self.macros, session)).clone()
    }

    pub fn run(&mut self, request: &SimulationRequest, session: &mut Session) -> Result<SimulatedCase, WorkerError> {
        if request.buffers.case.grid.local.is_none()
            && !request.size_attributes(&regex::escape(request.kernel)).is_empty()
        {
            return Err(WorkerError::Unsupported(
                "with `reqd_work_group_size`, the case must give its `local_size`".into(),
            ));
        }
        let Build { ptx, simulator } = self.build(request, session)?;
        let uses_variables = simulator.module().uses_global_variables(&symbol_of(&ptx, request.kernel));
        let variables = if uses_variables {
            std::mem::replace(&mut self.variables, Variables::Unknown)
        } else {
            Variables::Initial
        };
        let before = match variables {
            Variables::Held(held) => held,
            Variables::Unknown => {
                return Err(WorkerError::Unsupported(
                    "an earlier case was not simulated whole, and may have changed the program's variables".into(),
                ));
            }
            Variables::Initial => simulator,
        };
        let (time, cancel) = (session.pool().limits.launch, session.pool().cancel.clone());
        let mut case = SimulatedCase {
            blocks_communicate: before.module().blocks_communicate(&symbol_of(&ptx, request.kernel)),
            launch: request.launch(&ptx)?,
            ptx,
            before,
            sanitized: Sanitized::default(),
            is_a_sample: false,
            is_the_device: session.device().is_simulator(),
            steps: (time.as_secs_f64() * STEPS_IN_SECOND) as u64,
            cancel: cancel.clone(),
            other_runs: OnceLock::new(),
        };
        if let Some(required @ [x, y, z]) = request.required_size().filter(|_| case.is_the_device)
            && required != case.launch.threads.map(u64::from)
        {
            return Err(WorkerError::Refused(format!("the kernel requires work-groups of {x} × {y} × {z}")));
        }
        if case.is_the_device && !case.launch.is_opencl {
            case.with_kernel(|kernel| kernel.check_card_limits()).map_err(WorkerError::Refused)?;
        }
        let is_too_large = |stop: &Stop| {
            matches!(stop.cause, Cause::TooMuchWork { .. } | Cause::TooManyElements(_) | Cause::Cancelled)
                && !cancel.is_cancelled()
        };
        let mut outcome = case.with_kernel(|kernel| request.sanitize(kernel, time, &cancel));
        if outcome.as_ref().is_err_and(is_too_large) && request.takes_a_sample && case.launch.only_blocks.is_none() {
            (case.launch.only_blocks, case.is_a_sample) = (Some(ends_of(&case.launch)), true);
            outcome = case.with_kernel(|kernel| request.sanitize(kernel, time, &cancel));
        }
        case.sanitized = outcome.map_err(|stop| match stop.cause {
            Cause::Cancelled if is_too_large(&stop) => {
                WorkerError::Unsupported(format!("the simulator takes too long over it. {OFFER}"))
            }
            Cause::StepLimit(_) if case.launch.only_blocks.is_some() => {
                WorkerError::Unsupported(format!("{stop}. It may be waiting for a block that is not simulated"))
            }
            Cause::TooManyElements(_) => {
                WorkerError::Unsupported(format!("{stop}. Choose some blocks, as with `simulate_blocks: 0 1`"))
            }
            _ if is_too_large(&stop) => WorkerError::Unsupported(format!("{stop}. {OFFER}")),
            _ => WorkerError::of_stop(stop, time),
        })?;
        self.find_races_with_optimisation(request, session, &mut case)?;
        look_in_large_groups(request, &mut case);
        self.look_without_optimisation(request, session, &mut case)?;
        match &case.sanitized.finished {
            Some(finished) if uses_variables && case.launch.only_blocks.is_none() => {
                self.variables = Variables::Held(finished.simulator.clone())
            }
            // The device's program starts afresh too, as it does after a crash.
            None => session.restart(),
            _ => {}
        }
        Ok(case)
    }

    /// One run from the program's initial variables, if it ends within a few steps.
    pub fn run_briefly(
        &mut self,
        request: &SimulationRequest,
        session: &mut Session,
    ) -> Option<(KernelLaunch, Sanitized)> {
        let build = self.build(request, session).ok()?;
        let launch = request.launch(&build.ptx).ok()?;
        let limits = Limits { steps: SMALL_LAUNCH_STEPS, is_cancelled: &|| false, on_progress: request.on_progress };
        let kernel = Kernel { simulator: &build.simulator, launch: &launch, rules: Rules::Strict, limits };
        let sanitized = kernel.sanitize().ok()?;
        Some((launch, sanitized))
    }

    pub(super) fn unoptimised(
        &mut self,
        request: &SimulationRequest,
        session: &mut Session,
    ) -> Result<Build, WorkerError> {
        let options = request.settings.options.with(Switch::no_optimisation(request.suite.language()));
        let settings = BuildSettings { options, ..request.settings.clone() };
        self.follow_launch(request);
        self.unoptimised.get_or_insert_with(|| Build::new(request.suite, &settings, &self.macros, session)).clone()
    }

    /// Without optimisation every value passes through memory, which hides whether a read that races is harmless. So if the
    /// user asks for such a build, races are still those of the optimised one.
    fn find_races_with_optimisation(
        &mut self,
        request: &SimulationRequest,
        session: &mut Session,
        case: &mut SimulatedCase,
    ) -> Result<(), WorkerError> {
        let options = &request.settings.options;
        let is_only_racy = case.sanitized.mistakes.iter().all(|it| it.kind == MistakeKind::Race);
        let is_unoptimised = options.is_unoptimised() || request.suite.build_options.is_unoptimised();
        if !is_unoptimised || !is_only_racy || case.sanitized.finished.is_none() || !case.before.has_initial_variables()
        {
            return Ok(());
        }
        let build = self.optimised.get_or_insert_with(|| {
            let suite =
                Suite { build_options: request.suite.build_options.clone().optimised(), ..request.suite.clone() };
            Build::new(
                &suite,
                &BuildSettings { options: options.clone().optimised(), ..request.settings.clone() },
                &self.macros,
                session,
            )
        });
        let build = match build {
            Err(WorkerError::Cancelled) => return Err(WorkerError::Cancelled),
            Err(_) => return Ok(()),
            Ok(build) => build,
        };
        let launch = KernelLaunch { kernel: symbol_of(&build.ptx, request.kernel), ..case.launch.clone() };
        let outcome =
            case.with_kernel(|kernel| Kernel { simulator: &build.simulator, launch: &launch, ..kernel }.sanitize());
        if let Ok(Sanitized { mut mistakes, finished: Some(_), .. }) = outcome {
            mistakes.retain(|it| matches!(it.kind, MistakeKind::Race | MistakeKind::UnsetValue));
            case.sanitized.mistakes = mistakes;
        }
        Ok(())
    }

    /// An optimiser deletes a store past the end of a thread's array, gives an unset variable whatever value suits it,
    /// narrows a load, keeps a shared variable in a register, and moves code across a branch. So the kernel also runs as
    /// the source has it: in every block if the launch is small, and otherwise in a few.
    fn look_without_optimisation(
        &mut self,
        request: &SimulationRequest,
        session: &mut Session,
        case: &mut SimulatedCase,
    ) -> Result<(), WorkerError> {
        // clang's optimiser can forget that a pointer is to `local` memory.
        let is_opencl = request.suite.language() == Language::OpenCl;
        let is_doubtful =
            |it: &Mistake| it.kind == MistakeKind::MissedBarrier || (is_opencl && it.kind == MistakeKind::WildPointer);
        let has_source = matches!(&request.suite.code, Code::Source(source) if !source.is_ptx());
        // A read past an array's end may come out of the optimiser as an unset value.
        let has_unset_value = case.sanitized.mistakes.iter().any(|it| it.kind == MistakeKind::UnsetValue);
        if !has_source || !(has_unset_value || case.sanitized.mistakes.iter().all(is_doubtful)) {
            return Ok(());
        }
        let build = match self.unoptimised(request, session) {
            Err(WorkerError::Cancelled) => return Err(WorkerError::Cancelled),
            Err(_) => return Ok(()),
            Ok(build) => build,
        };
        // Its variables lie elsewhere, so it cannot be given those that earlier cases have changed.
        if !case.before.has_initial_variables() {
            return Ok(());
        }
        let accused = case.sanitized.mistakes.iter().flat_map(|it| &it.culprits).map(|(_, thread)| thread.block);
        let mut blocks = Vec::from_iter(
            case.launch.only_blocks.clone().unwrap_or_else(|| ends_of(&case.launch)).into_iter().chain(accused),
        );
        blocks.sort();
        blocks.dedup();
        let run = |only_blocks, steps| {
            let launch =
                KernelLaunch { kernel: symbol_of(&build.ptx, request.kernel), only_blocks, ..case.launch.clone() };
            case.with_kernel(|kernel| {
                let limits = Limits { steps, ..kernel.limits };
                Kernel { simulator: &build.simulator, launch: &launch, rules: Rules::AsIfOptimised, limits }.sanitize()
            })
        };
        let threads = case.launch.block_count().saturating_mul(case.launch.block_threads());
        let tries_all = case.launch.only_blocks.is_none()
            && blocks.len() < case.launch.block_count()
            && threads <= SMALL_LAUNCH_THREADS;
        let whole = tries_all.then(|| run(None, SMALL_LAUNCH_STEPS).ok()).flatten();
        if let Some(Sanitized { mut mistakes, finished, .. }) =
            whole.or_else(|| run(Some(blocks), SECOND_LOOK_STEPS).ok())
        {
            if has_unset_value {
                mistakes.retain(|it| it.kind == MistakeKind::StrayLocalAccess);
                if !mistakes.is_empty() {
                    case.sanitized.mistakes = mistakes;
                }
                return Ok(());
            }
            let is_confirmed = finished.is_none()
                || mistakes.iter().any(|it| {
                    is_doubtful(it) || matches!(it.kind, MistakeKind::BrokenBarrier | MistakeKind::DivergentBarrier)
                });
            if !is_confirmed && case.sanitized.finished.is_none() {
                return Err(WorkerError::Unsupported(
                    "clang's optimised PTX has a stray access that its unoptimised PTX lacks".into(),
                ));
            }
            case.sanitized.mistakes.retain(|_| is_confirmed);
            mistakes.retain(|_| case.sanitized.finished.is_some());
            mistakes.retain(|it| match it.kind {
                MistakeKind::StrayAccess
                | MistakeKind::WildPointer
                | MistakeKind::StrayLocalAccess
                | MistakeKind::UnsetValue
                | MistakeKind::Race
                | MistakeKind::DivergentBarrier => true,
                MistakeKind::BrokenBarrier => is_opencl,
                _ => false,
            });
            case.sanitized.mistakes.extend(mistakes);
        }
        Ok(())
    }
}
