//! What a case under `--against` needs besides: its reference, and the assurance that the reference has one answer.

use std::sync::Arc;

use clarith_arith::expr::Callable;
use clarith_arith::{Batch, Name, Tuple};

use super::executor::Executor;
use crate::harness::{Subject, TestCall};
use crate::launch::{DeviceSet, Stopped};
use crate::reference::{Reference, UnfitReference};
use crate::report::{CaseResult, Status};
use crate::search::Search;
use crate::sweep::Sweep;

/// The sweep with its reference built for the executor's device. `None` if it has a formula instead.
pub fn prepare(executor: &mut Executor, sweep: &Sweep) -> Option<Result<(Sweep, Arc<Reference>), UnfitReference>> {
    let check = sweep.check.as_ref()?;
    let call = check.against.as_ref()?;
    let (seed, DeviceSet { session, build, .. }) = (executor.settings().seed, &mut executor.device_set);
    Some(Reference::new(call, &sweep.subject, session, build).map(Arc::new).and_then(|reference| {
        let spec = sweep.subject.spec.calling(Some(&(reference.clone() as Arc<dyn Callable>))).into();
        let subject = Arc::new(Subject { spec, ..(*sweep.subject).clone() });
        let like =
            TestCall::new(subject.clone(), reference.test_call().variant.clone(), &build.options, session.device());
        reference.examine(&like, session, sweep.given.as_slice(), seed)?;
        if !check.named_types().contains_key(&Name::R) {
            reference.check_result_fits(session, seed)?;
        }
        Ok((Sweep { subject, ..sweep.clone() }, reference))
    }))
}

pub fn result_of(why: UnfitReference) -> Result<CaseResult, Stopped> {
    match why {
        UnfitReference::Cancelled => Err(Stopped),
        why => Ok(CaseResult::with(Status::Error, why.to_string())),
    }
}

/// The `result` stands only if the reference has one answer on the operands that failed, and on those that its `search`
/// found. What that search reached is added.
pub fn qualify(
    executor: &mut Executor,
    reference: &Reference,
    search: Option<&Search>,
    like: &TestCall,
    mut result: CaseResult,
) -> Result<CaseResult, Stopped> {
    let examples =
        result.evidence.diagnosis().into_iter().flat_map(|it| &it.patterns).map(|it| &it.example.values.operands);
    let failed: Vec<Tuple> = examples
        .map(|operands| operands.iter().filter_map(|it| Some((it.name.parse().ok()?, it.value.clone()))).collect())
        .collect();
    let chosen = Vec::from_iter(
        (!failed.is_empty()).then(|| Batch::of(&failed)).into_iter().chain(search.map(Search::operands_of_branches)),
    );
    let (seed, session) = (executor.settings().seed, &mut executor.device_set.session);
    let examined =
        if chosen.is_empty() { reference.fitness() } else { reference.examine(like, session, &chosen, seed) };
    if let Some((coverage, search)) = result.coverage.as_mut().zip(search) {
        coverage.add(search.coverage());
    }
    examined.map_or_else(result_of, |()| Ok(result))
}
