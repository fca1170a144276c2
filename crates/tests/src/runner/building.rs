//! Building the programs of sweeps, and finding out why a user's call does not build.

use std::sync::Arc;

use clarith_arith::Name;
use clarith_arith::number::power_of_two;
use clarith_core::backend::Backend;
use clarith_core::harness::{Author, Call, Harness, Probe, Shape, Subject, Variant};
use clarith_core::worker::Fault;

use super::Station;
use crate::launch::{Stopped, from_fault};
use crate::report::{CaseResult, Status};
use crate::sweep::{Check, Pack, Sweep};

const NAME_CLASH: &str = "the call compiles only without guards around its operands, so a stray write would go unseen; \
                          a macro uses the name of an operand or a result for something else, so rename that";

/// Why there is no harness.
enum Obstacle {
    /// The source was not even given to the driver.
    Unfit(String),
    Fault(Fault),
}

fn build(station: &mut Station, subjects: &[(Arc<Subject>, Vec<Variant>)]) -> Result<Harness, Obstacle> {
    let (device, rig) = (station.device(), &mut station.rig);
    let mut probes = Vec::new();
    for (subject, variants) in subjects {
        probes.extend(
            variants.iter().map(|variant| Probe::new(subject.clone(), variant.clone(), &rig.build.options, device)),
        );
    }
    let harness = Harness::new(probes, &rig.build, device).map_err(|error| Obstacle::Unfit(error.to_string()))?;
    harness.warm_up_for_sweep(&mut rig.session).map_err(Obstacle::Fault)?;
    Ok(harness)
}

/// All of the pack that this device can be asked. `None` if that does not build.
pub fn pack(station: &mut Station, pack: Pack) -> Option<Harness> {
    pack_of(station, pack, |variants| variants)
}

/// A compiler specialises a built-in for a literal only where all its callers agree. So the literal
/// that it is most often wrong on is tried again, in a program that calls each operation once.
pub fn pack_of_sole_calls(station: &mut Station, pack: Pack) -> Option<Harness> {
    let is_top_bit = |variant: &Variant| {
        variant.literal.as_ref().is_some_and(|(_, value)| *value.bits() == power_of_two(value.ty.bits() - 1))
    };
    let last_top_bit = |variants: Vec<Variant>| Vec::from_iter(variants.into_iter().rfind(is_top_bit));
    pack.has_wide_literals().then(|| pack_of(station, pack, last_top_bit))?
}

fn pack_of(station: &mut Station, pack: Pack, chosen: impl Fn(Vec<Variant>) -> Vec<Variant>) -> Option<Harness> {
    let (device, seed) = (station.device(), station.settings().seed);
    let supported =
        pack.members().filter(|(subject, _)| subject.language_option(&station.rig.build.options, device).is_ok());
    let with_variants = |(subject, shapes): (Subject, Vec<Shape>)| {
        let variants = shapes.iter().flat_map(|shape| shape.variants(&subject, seed)).collect();
        (Arc::new(subject), chosen(variants))
    };
    let subjects = Vec::from_iter(supported.map(with_variants));
    build(station, &subjects).ok()
}

/// A program for one case, or the result that takes the place of running it.
pub fn case(station: &mut Station, sweep: &Sweep, shape: Shape) -> Result<Result<Harness, Box<CaseResult>>, Stopped> {
    let variants = shape.variants(&sweep.subject, station.settings().seed);
    let built = match &sweep.check {
        Some(_) => first_that_builds(station, &sweep.subject, &variants),
        None => build(station, &[(sweep.subject.clone(), variants)]),
    };
    let result = match (built, &sweep.check) {
        (Ok(harness), _) => return Ok(check_ptx(station, harness)),
        (Err(Obstacle::Unfit(message)), _) => CaseResult::with(Status::Error, message),
        (Err(Obstacle::Fault(fault @ Fault::Build { .. })), Some(check)) => {
            explain(station, check, &sweep.subject, shape, fault)?
        }
        // No arithmetic ran, so nothing is known against the function.
        (Err(Obstacle::Fault(fault @ Fault::Refused(_))), Some(_)) => {
            let message = Some(format!("the driver built the function, and then would not run it: {fault}"));
            CaseResult { status: Status::Error, message, ..from_fault(fault, &mut station.rig.session)? }
        }
        (Err(Obstacle::Fault(fault)), _) => from_fault(fault, &mut station.rig.session)?,
    };
    Ok(Err(result.into()))
}

/// The function in place, for a check that did not ask for that shape.
pub fn in_place(station: &mut Station, subject: &Arc<Subject>) -> Option<Harness> {
    let variants = Some(Shape::Aliased.variants(subject, 0)).filter(|variants| !variants.is_empty())?;
    build(station, &[(subject.clone(), variants)]).ok()
}

/// Only the compiler knows whether the user's macros clash with ours, and whether a name that the
/// formula lacks is one of the user's own or a variable that the call expects of us.
fn first_that_builds(station: &mut Station, subject: &Subject, variants: &[Variant]) -> Result<Harness, Obstacle> {
    let call = Call::new(&subject.call);
    let is_spare = |&name: &Name| call.uses(name) && subject.claim.signature.input(name).is_none();
    let spare = Vec::from_iter([Name::A, Name::B, Name::C].into_iter().filter(is_spare));
    let guarded =
        Vec::from_iter(subject.guarded.iter().chain(spare.iter().filter(|_| !subject.guarded.is_empty())).copied());
    let with_spare = (!spare.is_empty()).then(|| Subject { scratch: spare, guarded, ..subject.clone() });

    // The call is most like what was written in the first substitution, so its errors are the ones to show.
    let mut failures = Vec::new();
    for subject in [subject].into_iter().chain(&with_spare) {
        failures.clear();
        for &substitution in subject.substitutions() {
            match build(station, &[(Subject { substitution, ..subject.clone() }.into(), variants.into())]) {
                Err(failure @ Obstacle::Fault(Fault::Build { .. })) => failures.push(failure),
                outcome => return outcome,
            }
        }
    }
    Err(failures.remove(0))
}

fn check_ptx(station: &Station, harness: Harness) -> Result<Harness, Box<CaseResult>> {
    let (subject, backend) = (&harness.probes[0].subject, station.rig.build.backend);
    if subject.author == Author::User && (backend.is_native_ptx() || backend == Backend::PtxEmulated) {
        if backend == Backend::PtxEmulated && harness.emulated_statements == 0 {
            let message = "no `asm` statement is left after preprocessing, so there is nothing to emulate";
            return Err(CaseResult::with(Status::Error, message).into());
        }
        harness.ptx_warnings(station.device()).iter().for_each(|warning| station.warn(warning.to_string()));
    }
    Ok(harness)
}

fn builds_without_guards(station: &mut Station, subject: &Subject) -> bool {
    let unguarded = Subject { guarded: Vec::new(), ..subject.clone() };
    !subject.guarded.is_empty() && first_that_builds(station, &unguarded, &[Variant::SCALAR]).is_ok()
}

/// Finds the least that does not build: the files, the call, or the call in this shape.
fn explain(
    station: &mut Station,
    check: &Check,
    subject: &Subject,
    shape: Shape,
    fault: Fault,
) -> Result<CaseResult, Stopped> {
    let fault_of = |outcome| match outcome {
        Err(Obstacle::Fault(fault)) => Some(fault),
        _ => None,
    };
    let plain_fault = fault_of(first_that_builds(station, subject, &[Variant::SCALAR]));
    let (status, mut message, fault) = match plain_fault {
        Some(plain_fault) => {
            let without_call = Subject { call: String::new(), guarded: Vec::new(), ..subject.clone() };
            match (fault_of(build(station, &[(without_call.into(), vec![Variant::SCALAR])])), &check.files[..]) {
                (Some(fault @ Fault::Build { bad_options: true, .. }), _) => {
                    (Status::Error, "the build options are refused".into(), fault)
                }
                (Some(fault), [file]) => (Status::Error, format!("{} does not compile", file.display()), fault),
                (Some(fault), _) => (Status::Error, "the files do not compile".into(), fault),
                (None, _) if builds_without_guards(station, subject) => (Status::Error, NAME_CLASH.into(), plain_fault),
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
    } else if status == Status::Error && !station.device().runs_ptx() && fault.in_full().contains("asm") {
        message += "; inline PTX needs NVIDIA's driver, or --backend ptx-emulated";
    }
    Ok(CaseResult { status, message: Some(message), ..from_fault(fault, &mut station.rig.session)? })
}
