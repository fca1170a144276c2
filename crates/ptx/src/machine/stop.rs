//! The reasons for which the simulator stops a launch.

use std::fmt;

use clarith_text::counted;

use crate::instruction::Space;
use crate::module::Place;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub cause: Cause,
    /// `None` if no instruction ran.
    pub place: Option<Place>,
    pub thread: Option<Thread>,
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self { cause, place: None, thread: None }
    }
}

/// Both numbers count through all the dimensions, with `x` fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thread {
    pub block: usize,
    pub in_block: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub is_write: bool,
    pub bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("{transfer} at offset {offset} of {object}, which has {}", counted(size, "byte"))]
    OutOfBounds { transfer: Transfer, offset: i64, object: String, size: usize, space: Space },
    #[error("{0} through a null pointer")]
    NullPointer(Transfer),
    #[error("{0} through a pointer that leads to no object")]
    WildPointer(Transfer),
    #[error("{transfer} at offset {offset} of {object}, which is not aligned for it")]
    Misaligned { transfer: Transfer, offset: i64, object: String },
    #[error("{transfer} in {object}, which is in another state space or is constant")]
    WrongSpace { transfer: Transfer, object: String },
    #[error("a call or a branch through a value that leads to no code")]
    WildJump,
    #[error("a trap")]
    Trap,
    #[error("a failed assertion")]
    FailedAssertion,
    #[error("threads wait here for others that never come")]
    Deadlock,
    #[error("lanes wait here for the rest of the mask {0:#x}, who never come")]
    WarpDeadlock(u32),
    #[error("barrier {number} is given a count of {count} threads, {flaw}")]
    BarrierCount { number: u32, count: u32, flaw: CountFlaw },
    #[error("calls nest deeper than a thread's stack allows")]
    StackOverflow,
    #[error("a warp is still running after {} steps", clarith_text::grouped(&.0.to_string(), 3))]
    StepLimit(u64),
    #[error("the launch would take about {estimate:.1e} steps of a warp, and the simulator's limit is {limit:.1e}")]
    TooMuchWork { estimate: u64, limit: u64 },
    #[error("the launch may write more than the simulator's limit of {0} elements")]
    TooManyElements(usize),
    #[error("the simulator cannot run {0}")]
    Unsupported(String),
    /// The launch does not suit the kernel.
    #[error("{0}")]
    BadLaunch(String),
    #[error("cancelled")]
    Cancelled,
    /// Blocks were running in parallel, and one would change memory that others may use. The launch begins again, with
    /// one block at a time, so callers never see this.
    #[error("the blocks must run in order")]
    NeedsOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CountFlaw {
    #[error("which is not a whole number of warps")]
    PartWarp,
    #[error("while other threads give it {0}")]
    Disagrees(u32),
    #[error("but it can get {0} arrivals at once, so chance decides which of them meet")]
    TooSmall(u32),
}

impl Cause {
    /// Whether the kernel itself did something that it must not.
    pub fn is_mistake(&self) -> bool {
        !matches!(
            self,
            Self::StepLimit(_)
                | Self::TooMuchWork { .. }
                | Self::TooManyElements(_)
                | Self::Unsupported(_)
                | Self::BadLaunch(_)
                | Self::Cancelled
                | Self::NeedsOrder
        )
    }
}

impl fmt::Display for Transfer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a {} of {}", if self.is_write { "write" } else { "read" }, counted(self.bytes, "byte"))
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(formatter, "{place}: "))?;
        self.cause.fmt(formatter)
    }
}

impl std::error::Error for Stop {}
