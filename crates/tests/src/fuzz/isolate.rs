//! From a kernel of many programs to the fewest that go wrong.

use std::rc::Rc;

use clarith_arith::programs::FuzzCase;

use super::compiler::{Compiler, Conditions};
use super::failure::Failure;

/// The most kernels that are tried in thinning out a program's neighbours.
const THINNING_TRIES: usize = 48;

/// What is wrong in a kernel, in the order of its programs. One that gives no results is one failure.
pub fn failures(compiler: &mut dyn Compiler, kernel: &[FuzzCase], conditions: Conditions) -> Vec<Failure> {
    let shared = Rc::<[FuzzCase]>::from(kernel);
    let failure = |blamed: usize, seen| Failure { kernel: shared.clone(), blamed, seen };
    match compiler.run(kernel, conditions) {
        Ok(results) => {
            let wrong = results.into_iter().enumerate().filter(|(at, results)| *results != kernel[*at].expected);
            wrong.map(|(at, results)| failure(at, Ok(results))).collect()
        }
        Err(mishap) => vec![failure(0, Err(mishap))],
    }
}

/// A kernel that gives no results, halved while one half fails alone.
pub fn halved(compiler: &mut dyn Compiler, failure: Failure) -> Failure {
    if failure.kernel.len() == 1 || failure.seen.is_ok() || failure.symptom().is_none() {
        return failure;
    }
    let mut halves = failure.kernel.chunks(failure.kernel.len().div_ceil(2));
    match halves.find_map(|half| failure.again_in(compiler, half.into(), 0)) {
        Some(smaller) => halved(compiler, smaller),
        None => failure,
    }
}

/// The blamed program alone, or else with the neighbours that it needs. `None` if it does not fail again.
pub fn isolate(compiler: &mut dyn Compiler, failure: &Failure) -> Option<Failure> {
    if failure.seen.is_err() {
        return Some(thinned(compiler, failure.clone()));
    }
    failure.again_in(compiler, [failure.fuzz_case().clone()].into(), 0).or_else(|| {
        let again = Failure::of(compiler, failure.kernel.clone(), failure.blamed, Conditions::Afresh)?;
        Some(thinned(compiler, again))
    })
}

/// Drops ever shorter runs of neighbours, after Zeller and Hildebrandt's delta debugging.
fn thinned(compiler: &mut dyn Compiler, mut failure: Failure) -> Failure {
    let (mut run, mut start) = (failure.kernel.len() / 2, 0);
    for _ in 0..THINNING_TRIES {
        if start >= failure.kernel.len() {
            (run, start) = (run / 2, 0);
        }
        if run == 0 || failure.kernel.len() == 1 || compiler.is_out_of_time() {
            break;
        }
        let is_kept =
            |at: &usize| !(start..start + run).contains(at) || (*at == failure.blamed && failure.seen.is_ok());
        let kept = Vec::from_iter((0..failure.kernel.len()).filter(is_kept));
        let blamed = kept.iter().position(|&at| at == failure.blamed).unwrap_or(0);
        let kernel: Rc<[_]> = Rc::from_iter(kept.iter().map(|&at| failure.kernel[at].clone()));
        let is_thinner = (1..failure.kernel.len()).contains(&kernel.len());
        match is_thinner.then(|| failure.again_in(compiler, kernel, blamed)).flatten() {
            Some(thinner) => failure = thinner,
            None => start += run,
        }
    }
    failure
}
