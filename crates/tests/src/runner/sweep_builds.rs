//! Building the programs of sweeps, and finding out why a user's call does not build.

use std::sync::Arc;

use clarith_arith::Name;
use clarith_arith::number::power_of_two;
use clarith_core::worker::WorkerError;
use clarith_lang::Language;

use clarith_ptx::Module;

use super::executor::Executor;
use crate::check::Check;
use crate::harness::{Author, CallText, Harness, KERNEL, Shape, Subject, TestCall, Variant};
use crate::launch::{Stopped, result_of_error};
use crate::report::{CaseResult, Status};
use crate::sweep::{SharedKernel, Sweep};

const NAME_CLASH: &str = "the call compiles only without guards around its operands, so a stray write would go unseen; \
                          a macro uses the name of an operand or a result for something else, so rename that";

fn build(executor: &mut Executor, subjects: &[(Arc<Subject>, Vec<Variant>)]) -> Result<Harness, WorkerError> {
    let (device, device_set) = (executor.device(), &mut executor.device_set);
    let mut test_calls = Vec::new();
    for (subject, variants) in subjects {
        test_calls.extend(
            variants
                .iter()
                .map(|variant| TestCall::new(subject.clone(), variant.clone(), &device_set.build.options, device)),
        );
    }
    let harness = Harness::new(test_calls, &device_set.build, device);
    harness.warm_up_for_sweep(&mut device_set.session)?;
    Ok(harness)
}

/// All of the shared kernel that this device supports. `None` if that does not build.
pub fn shared_kernel(executor: &mut Executor, shared_kernel: SharedKernel) -> Option<Harness> {
    part_of_shared_kernel(executor, shared_kernel, |variants| variants)
}

/// A compiler specialises a built-in for a literal only where all its callers agree. So the literal
/// that it is most often wrong on is tried again, in a program that calls each operation once.
pub fn sole_calls(executor: &mut Executor, shared_kernel: SharedKernel) -> Option<Harness> {
    let is_top_bit = |variant: &Variant| {
        variant.literal.as_ref().is_some_and(|(_, value)| *value.bits() == power_of_two(value.ty.bits() - 1))
    };
    let last_top_bit = |variants: Vec<Variant>| Vec::from_iter(variants.into_iter().rfind(is_top_bit));
    shared_kernel.has_wide_literals().then(|| part_of_shared_kernel(executor, shared_kernel, last_top_bit))?
}

fn part_of_shared_kernel(
    executor: &mut Executor,
    shared_kernel: SharedKernel,
    chosen: impl Fn(Vec<Variant>) -> Vec<Variant>,
) -> Option<Harness> {
    let (device, seed) = (executor.device(), executor.settings().seed);
    let supported = shared_kernel
        .members()
        .filter(|(subject, _)| subject.language_option(&executor.device_set.build.options, device).is_ok());
    let with_variants = |(subject, shapes): (Subject, Vec<Shape>)| {
        let variants = shapes.iter().flat_map(|shape| shape.variants(&subject, seed)).collect();
        (Arc::new(subject), chosen(variants))
    };
    let subjects = Vec::from_iter(supported.map(with_variants));
    build(executor, &subjects).ok()
}

/// A program for one case, or the result that takes the place of running it.
pub fn case(executor: &mut Executor, sweep: &Sweep, shape: Shape) -> Result<Result<Harness, Box<CaseResult>>, Stopped> {
    let variants = shape.variants(&sweep.subject, executor.settings().seed);
    let built = match &sweep.check {
        Some(_) => first_that_builds(executor, &sweep.subject, &variants),
        None => build(executor, &[(sweep.subject.clone(), variants)]),
    };
    let result = match (built, &sweep.check) {
        (Ok(harness), _) => return Ok(unless_unfit(executor, harness, sweep)),
        (Err(error @ WorkerError::Build { .. }), Some(check)) => {
            explain_build_error(executor, check, &sweep.subject, shape, error)?
        }
        // No arithmetic ran, so nothing is known against the function.
        (Err(error @ WorkerError::Refused(_)), Some(_)) => {
            let message = Some(format!("the driver built the function, and then would not run it: {error}"));
            CaseResult { status: Status::Error, message, ..result_of_error(error, &mut executor.device_set.session)? }
        }
        (Err(error), _) => result_of_error(error, &mut executor.device_set.session)?,
    };
    Ok(Err(result.into()))
}

/// A program that calls the function in place, for a check that did not ask for the shape `aliased`.
pub fn in_place(executor: &mut Executor, subject: &Arc<Subject>) -> Option<Harness> {
    let variants = Some(Shape::Aliased.variants(subject, 0)).filter(|variants| !variants.is_empty())?;
    build(executor, &[(subject.clone(), variants)]).ok()
}

/// Builds the call in each way that it may be meant, until one compiles. Only the compiler knows whether the user's
/// macros clash with the harness's, and whether a name such as `c` that the formula lacks is the user's own variable
/// or one that the harness should declare. In CUDA the same goes for whether 64 bits are a `long` or a `long long`.
fn first_that_builds(executor: &mut Executor, subject: &Subject, variants: &[Variant]) -> Result<Harness, WorkerError> {
    let call = CallText::new(&subject.call);
    let is_spare = |&name: &Name| call.uses(name) && subject.spec.signature.input(name).is_none();
    let spare = Vec::from_iter([Name::A, Name::B, Name::C].into_iter().filter(is_spare));
    let guarded =
        Vec::from_iter(subject.guarded.iter().chain(spare.iter().filter(|_| !subject.guarded.is_empty())).copied());
    let with_spare = (!spare.is_empty()).then(|| Subject { scratch: spare, guarded, ..subject.clone() });

    // The call is most like what was written in the first substitution, so its errors are the ones to show.
    let mut failures = Vec::new();
    for subject in [subject].into_iter().chain(&with_spare) {
        failures.clear();
        let spellings = subject.spellings();
        for (substitution, spelling) in
            subject.substitutions().iter().flat_map(|&it| spellings.iter().map(move |&spelling| (it, spelling)))
        {
            match build(executor, &[(Subject { substitution, spelling, ..subject.clone() }.into(), variants.into())]) {
                Err(failure @ WorkerError::Build { .. }) => failures.push(failure),
                outcome => return outcome,
            }
        }
    }
    Err(failures.remove(0))
}

/// The harness's PTX, if its device is given any.
pub fn module_of(executor: &mut Executor, harness: &Harness) -> Option<Module> {
    Module::parse(executor.device_set.session.build(&harness.program).ok()?.ptx.as_ref()?).ok()
}

/// Warns of doubtful `asm` once for each check, and skips a build in which the function cannot work.
fn unless_unfit(executor: &mut Executor, harness: Harness, sweep: &Sweep) -> Result<Harness, Box<CaseResult>> {
    let TestCall { subject, variant, .. } = &harness.test_calls[0];
    if subject.author == Author::User
        && executor.device_set.build.backend.takes_ptx()
        && variant.shape == sweep.shapes[0]
    {
        harness.ptx_warnings(executor.device()).into_iter().for_each(|warning| executor.reporter.warn(warning));
    }
    if !variant.is_optimised()
        && module_of(executor, &harness).is_some_and(|module| module.carries_across_calls(KERNEL))
    {
        let message = "it works only with optimisation: its carry flag must outlast a call, unless that is inlined";
        return Err(CaseResult::with(Status::Skip, message).into());
    }
    Ok(harness)
}

fn builds_without_guards(executor: &mut Executor, subject: &Subject) -> bool {
    let unguarded = Subject { guarded: Vec::new(), ..subject.clone() };
    !subject.guarded.is_empty() && first_that_builds(executor, &unguarded, &[Variant::SCALAR]).is_ok()
}

/// Says what does not build, by trying less: the files alone, the call, or only the call in this shape.
fn explain_build_error(
    executor: &mut Executor,
    check: &Check,
    subject: &Subject,
    shape: Shape,
    error: WorkerError,
) -> Result<CaseResult, Stopped> {
    let scalar_error = first_that_builds(executor, subject, &[Variant::SCALAR]).err();
    let (status, mut message, error) = match scalar_error {
        Some(scalar_error) => {
            let without_call = Subject { call: String::new(), guarded: Vec::new(), ..subject.clone() };
            match (build(executor, &[(without_call.into(), vec![Variant::SCALAR])]).err(), &check.files[..]) {
                (Some(error @ WorkerError::Build { bad_options: true, .. }), _) => {
                    (Status::Error, "the build options are refused".into(), error)
                }
                (Some(error), [file]) => (Status::Error, format!("{} does not compile", file.display()), error),
                (Some(error), _) => (Status::Error, "the files do not compile".into(), error),
                (None, _) if builds_without_guards(executor, subject) => {
                    (Status::Error, NAME_CLASH.into(), scalar_error)
                }
                (None, _) => (Status::Error, "the call does not compile".into(), scalar_error),
            }
        }
        // Inline assembly may well need the optimiser.
        None if shape == Shape::Unoptimised => (Status::Skip, "it builds only with optimisation".into(), error),
        None => (Status::Error, format!("the call does not compile in the {shape} shape"), error),
    };
    let looks_like_cuda =
        || check.language() == Language::OpenCl && (error.in_full() + &subject.prelude).contains("__device__");
    if status == Status::Error && looks_like_cuda() {
        message += "; if this is CUDA, add --cuda";
    } else if status == Status::Error
        && !executor.device_set.build.backend.takes_ptx()
        && error.in_full().contains("asm")
    {
        message += "; inline PTX needs NVIDIA's driver, or --backend ptx-emulated";
    }
    Ok(CaseResult { status, message: Some(message), ..result_of_error(error, &mut executor.device_set.session)? })
}
