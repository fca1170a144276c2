//! How many tuples of operands a case tries.

use clarith_arith::Spec;

use super::distinct::EXACT_UP_TO;
use crate::harness::TestCall;

/// Domains up to this size are always tried whole, and so are the first two operands of 8 bits.
pub const SMALL_DOMAIN: u64 = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Distinct tuples.
    pub count: u64,
    pub is_exhaustive: bool,
}

impl Budget {
    /// The largest domain whose tuples can all be tried.
    pub const LARGEST_WALK: u64 = 1 << 32;

    /// As many of the spec's tuples as take about as long as `count` sums of 256 bits.
    pub fn scaled(count: u64, spec: &Spec) -> Self {
        const FEWEST: u64 = 16;
        Self { count: (count / spec.cost()).max(FEWEST), is_exhaustive: false }
    }

    /// A long case is expected to take its time, and can afford a kernel and a grid size of its own.
    pub fn is_long(self) -> bool {
        self.is_exhaustive || self.count > EXACT_UP_TO
    }

    /// The size of the test call's domain, if all of it is to be tried.
    pub fn whole_domain(self, test_call: &TestCall) -> Option<u64> {
        let largest =
            if self.is_exhaustive { Self::LARGEST_WALK } else { self.count.clamp(SMALL_DOMAIN, Self::LARGEST_WALK) };
        test_call.signature().size().filter(|&size| size <= largest)
    }
}
