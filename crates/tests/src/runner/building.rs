//! Building the programs of sweeps, and finding out why a user's call does not build.

use std::sync::Arc;

use clarith_arith::Name;
use clarith_arith::number::power_of_two;
use clarith_core::backend::Backend;
use clarith_core::worker::WorkerError;

use super::Executor;
use crate::check::Check;
use crate::harness::{Author, CallText, Harness, Shape, Subject, TestCall, Variant};
use crate::launch::{Stopped, from_fault};
use crate::report::{CaseResult, Status};
use crate::sweep::{SharedKernel, Sweep};

const NAME_CLASH: &str = "the call compiles only without guards around its operands, so a stray write would go unseen; \
                          a macro uses the name of an operand or a result for something else, so rename that";

/// Why there is no harness.
enum Obstacle {
    /// The source was not even given to the driver.
    Unfit(String),
    WorkerError(WorkerError),
}

fn build(executor: &mut Executor, subjects: &[(Arc<Subject>, Vec<Variant>)]) -> Result<Harness, Obstacle> {
    let (device, device_set) = (executor.device(), &mut executor.device_set);
    let mut test_calls = Vec::new();
    for (subject, variants) in subjects {
        test_calls.extend(
            variants
                .iter()
                .map(|variant| TestCall::new(subject.clone(), variant.clone(), &device_set.build.options, device)),
        );
    }
    let harness =
        Harness::new(test_calls, &device_set.build, device).map_err(|error| Obstacle::Unfit(error.to_string()))?;
    harness.warm_up_for_sweep(&mut device_set.session).map_err(Obstacle::WorkerError)?;
    Ok(harness)
}

/// All of the pack that this device can be asked. `None` if that does not build.
pub fn pack(executor: &mut Executor, pack: SharedKernel) -> Option<Harness> {
    pack_of(executor, pack, |variants| variants)
}

/// A compiler specialises a built-in for a literal only where all its callers agree. So the literal
/// that it is most often wrong on is tried again, in a program that calls each operation once.
pub fn pack_of_sole_calls(executor: &mut Executor, pack: SharedKernel) -> Option<Harness> {
    let is_top_bit = |variant: &Variant| {
        variant.literal.as_ref().is_some_and(|(_, value)| *value.bits() == power_of_two(value.ty.bits() - 1))
    };
    let last_top_bit = |variants: Vec<Variant>| Vec::from_iter(variants.into_iter().rfind(is_top_bit));
    pack.has_wide_literals().then(|| pack_of(executor, pack, last_top_bit))?
}

fn pack_of(
    executor: &mut Executor,
    pack: SharedKernel,
    chosen: impl Fn(Vec<Variant>) -> Vec<Variant>,
) -> Option<Harness> {
    let (device, seed) = (executor.device(), executor.settings().seed);
    let supported = pack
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
        (Ok(harness), _) => return Ok(check_ptx(executor, harness)),
        (Err(Obstacle::Unfit(message)), _) => CaseResult::with(Status::Error, message),
        (Err(Obstacle::WorkerError(fault @ WorkerError::Build { .. })), Some(check)) => {
            explain(executor, check, &sweep.subject, shape, fault)?
        }
        // No arithmetic ran, so nothing is known against the function.
        (Err(Obstacle::WorkerError(fault @ WorkerError::Refused(_))), Some(_)) => {
            let message = Some(format!("the driver built the function, and then would not run it: {fault}"));
            CaseResult { status: Status::Error, message, ..from_fault(fault, &mut executor.device_set.session)? }
        }
        (Err(Obstacle::WorkerError(fault)), _) => from_fault(fault, &mut executor.device_set.session)?,
    };
    Ok(Err(result.into()))
}

/// The function in place, for a check that did not ask for that shape.
pub fn in_place(executor: &mut Executor, subject: &Arc<Subject>) -> Option<Harness> {
    let variants = Some(Shape::Aliased.variants(subject, 0)).filter(|variants| !variants.is_empty())?;
    build(executor, &[(subject.clone(), variants)]).ok()
}

/// Only the compiler knows whether the user's macros clash with ours, and whether a name that the
/// formula lacks is one of the user's own or a variable that the call expects of us.
fn first_that_builds(executor: &mut Executor, subject: &Subject, variants: &[Variant]) -> Result<Harness, Obstacle> {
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
        for &substitution in subject.substitutions() {
            match build(executor, &[(Subject { substitution, ..subject.clone() }.into(), variants.into())]) {
                Err(failure @ Obstacle::WorkerError(WorkerError::Build { .. })) => failures.push(failure),
                outcome => return outcome,
            }
        }
    }
    Err(failures.remove(0))
}

fn check_ptx(executor: &Executor, harness: Harness) -> Result<Harness, Box<CaseResult>> {
    let (subject, backend) = (&harness.test_calls[0].subject, executor.device_set.build.backend);
    if subject.author == Author::User && (backend.is_native_ptx() || backend == Backend::PtxEmulated) {
        if backend == Backend::PtxEmulated && harness.emulated_statements == 0 {
            let message = "no `asm` statement is left after preprocessing, so there is nothing to emulate";
            return Err(CaseResult::with(Status::Error, message).into());
        }
        harness.ptx_warnings(executor.device()).iter().for_each(|warning| executor.warn(warning.to_string()));
    }
    Ok(harness)
}

fn builds_without_guards(executor: &mut Executor, subject: &Subject) -> bool {
    let unguarded = Subject { guarded: Vec::new(), ..subject.clone() };
    !subject.guarded.is_empty() && first_that_builds(executor, &unguarded, &[Variant::SCALAR]).is_ok()
}

/// Finds the least that does not build: the files, the call, or the call in this shape.
fn explain(
    executor: &mut Executor,
    check: &Check,
    subject: &Subject,
    shape: Shape,
    fault: WorkerError,
) -> Result<CaseResult, Stopped> {
    let fault_of = |outcome| match outcome {
        Err(Obstacle::WorkerError(fault)) => Some(fault),
        _ => None,
    };
    let plain_fault = fault_of(first_that_builds(executor, subject, &[Variant::SCALAR]));
    let (status, mut message, fault) = match plain_fault {
        Some(plain_fault) => {
            let without_call = Subject { call: String::new(), guarded: Vec::new(), ..subject.clone() };
            match (fault_of(build(executor, &[(without_call.into(), vec![Variant::SCALAR])])), &check.files[..]) {
                (Some(fault @ WorkerError::Build { bad_options: true, .. }), _) => {
                    (Status::Error, "the build options are refused".into(), fault)
                }
                (Some(fault), [file]) => (Status::Error, format!("{} does not compile", file.display()), fault),
                (Some(fault), _) => (Status::Error, "the files do not compile".into(), fault),
                (None, _) if builds_without_guards(executor, subject) => {
                    (Status::Error, NAME_CLASH.into(), plain_fault)
                }
                (None, _) => (Status::Error, "the call does not compile".into(), plain_fault),
            }
        }
        // Inline assembly may well need the optimiser.
        None if shape == Shape::Unoptimised => (Status::Skip, "it builds only with optimisation".into(), fault),
        None => (Status::Error, format!("the call does not compile in the {shape} shape"), fault),
    };
    let looks_like_cuda = || !check.is_cuda() && (fault.in_full() + &subject.prelude).contains("__device__");
    if status == Status::Error && looks_like_cuda() {
        message += "; if this is CUDA, add --cuda";
    } else if status == Status::Error && !executor.device().runs_ptx() && fault.in_full().contains("asm") {
        message += "; inline PTX needs NVIDIA's driver, or --backend ptx-emulated";
    }
    Ok(CaseResult { status, message: Some(message), ..from_fault(fault, &mut executor.device_set.session)? })
}
