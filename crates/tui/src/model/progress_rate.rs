//! Estimates the time that work has left, and says nothing when it cannot tell.

use std::collections::VecDeque;
use std::time::Duration;

/// The recent pace is taken over this long.
const WINDOW: Duration = Duration::from_secs(3);
/// There is an estimate only while the recent pace is within this factor of the pace so far.
const STEADY_FACTOR: f64 = 2.0;

/// The share that was done at each recent moment.
#[derive(Default)]
pub struct ProgressRate(VecDeque<(Duration, f64)>);

impl ProgressRate {
    pub fn note(&mut self, elapsed: Duration, share: f64) {
        self.0.push_back((elapsed, share));
        while self.0.get(1).is_some_and(|&(then, _)| elapsed.saturating_sub(then) >= WINDOW) {
            self.0.pop_front();
        }
    }

    pub fn time_left(&self) -> Option<Duration> {
        let (&(then, earlier), &(now, share)) = self.0.front().zip(self.0.back())?;
        let span = now.checked_sub(then).filter(|&span| span >= WINDOW)?;
        let (recent, overall) = ((share - earlier) / span.as_secs_f64(), share / now.as_secs_f64());
        let is_steady = recent.max(overall) <= STEADY_FACTOR * recent.min(overall) && share < 1.0;
        Duration::try_from_secs_f64((1.0 - share) / recent.min(overall)).ok().filter(|_| is_steady)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_needs_a_steady_pace_and_goes_when_the_work_stalls() {
        let mut pace = ProgressRate::default();
        let left = Vec::from_iter((0..=14_u32).map(|second| {
            pace.note(Duration::from_secs(second.into()), f64::from(second.min(7)) / 8.0);
            pace.time_left().map(|left| left.as_secs_f64().round())
        }));
        assert_eq!(left[..8], [None, None, None, Some(5.0), Some(4.0), Some(3.0), Some(2.0), Some(1.0)]);
        assert!(left[9..].iter().all(Option::is_none), "{left:?}");
    }
}
