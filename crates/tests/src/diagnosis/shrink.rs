//! The shrinker, which makes a failure as simple as it can while the failure still shows.
//!
//! As in Hypothesis, it is one loop over small passes. A pass knows one way to simplify a failure:
//! simpler operands, a smaller program, fewer programs in the kernel. The loop repeats a pass for as
//! long as that makes progress, then goes to the next, and ends when no pass can do more. Candidates
//! are tried in batches, because one launch or one build can try many for the price of one.

use super::rerunner::Rerunner;

/// One way to simplify a failure.
pub trait Pass {
    type Failure;
    type Candidate;

    /// The simplest come first. All must be simpler than `failure`, or the loop would never end.
    fn candidates(&mut self, failure: &Self::Failure) -> Vec<Self::Candidate>;

    /// How many candidates are tried together. `is_first` marks the batch of the simplest ones.
    fn batch_size(&self, _failure: &Self::Failure, _is_first: bool) -> usize {
        1
    }

    /// Runs the batch, and returns the simplest candidate that fails in the same way as `failure`.
    fn try_batch(
        &mut self,
        rerunner: &mut dyn Rerunner,
        failure: &Self::Failure,
        batch: Vec<Self::Candidate>,
    ) -> Option<Self::Failure>;

    /// Whether shrinking must end here, after all the passes together have tried `batches` batches.
    fn must_stop(&self, _rerunner: &dyn Rerunner, _batches: usize) -> bool {
        false
    }
}

pub struct Shrunk<F> {
    pub failure: F,
    /// A pass stopped the loop, so something simpler may fail too.
    pub was_cut_short: bool,
}

pub fn shrink<P: Pass>(rerunner: &mut dyn Rerunner, mut failure: P::Failure, passes: &mut [P]) -> Shrunk<P::Failure> {
    let (mut current, mut exhausted, mut batches) = (0, 0, 0);
    'passes: while exhausted < passes.len() {
        let pass = &mut passes[current];
        let mut candidates = pass.candidates(&failure).into_iter();
        for number in 0.. {
            // This is asked after the last batch too, which may have passed only because the run was cancelled.
            if pass.must_stop(rerunner, batches) {
                return Shrunk { failure, was_cut_short: true };
            }
            let batch = Vec::from_iter(candidates.by_ref().take(pass.batch_size(&failure, number == 0)));
            if batch.is_empty() {
                break;
            }
            batches += 1;
            if let Some(simpler) = pass.try_batch(rerunner, &failure, batch) {
                (failure, exhausted) = (simpler, 0);
                continue 'passes;
            }
        }
        (current, exhausted) = ((current + 1) % passes.len(), exhausted + 1);
    }
    Shrunk { failure, was_cut_short: false }
}
