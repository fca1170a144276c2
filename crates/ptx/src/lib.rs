//! A simulator of PTX, the assembly language that nvcc and clang write for NVIDIA's cards.
//!
//! ```text
//! text ── syntax ── decode ── Module ── machine, which runs warps ── semantics, which computes each instruction
//! ```
//!
//! [`Module::parse`] turns the text into typed instructions, once. A [`Simulator`] then launches its kernels, and a
//! [`Watcher`] may see every instruction that runs. The card is the judge of what an instruction means:
//! `tests/card.rs` holds the simulator to answers that an H100 gave. None of the arithmetic here is shared with
//! the oracles in `clarith-arith`.
//!
//! [`coverage`] says which carries and branches a kernel has, and which of them a run reached.
//!
//! [`sanitizer`] runs a whole kernel and names its mistakes, such as races. A [`Listing`] is a kernel's text in a form
//! that can be shrunk.
//!
//! [`float_trace`] follows the floats of one thread from step to step. [`recording`] notes what one thread does on each line.
//!
//! [`asm`] is apart from the rest. It reads C and C++, and warns of inline PTX whose constraints are wrong.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod lanes;

mod ieee;

pub mod instruction;

mod module;

pub mod asm;

mod syntax;

mod decode;

mod semantics;

mod machine;

mod unset;

mod unspecified;

mod undefined;

mod edits;

mod card_errors;

pub mod float_trace;
pub mod sanitizer;
mod symbols;

pub mod recording;

pub mod coverage;

mod dataflow;
mod listing;
mod signature;
pub use listing::{Change, Listing, OBSERVED_BYTES, ThreadValues};
pub use signature::{KernelParameter, KernelSignature, signatures};

pub use card_errors::CardErrors;
pub use dataflow::Dataflow;
pub use edits::{Edit, Edits};
pub use lanes::{Lanes, Mask, WARP_SIZE, lanes_of};
pub use machine::{
    Argument, Arrival, Cause, Effect, Event, Launch, Origin, Pattern, Rubbish, Rules, Simulator, Spots, Step, Stop,
    Thread, Watcher, parameter_values,
};
pub use module::{Module, Place, Site, is_system_header};
pub use symbols::{base_name, demangled, instantiation, kernel_symbols, symbol_of};
pub use syntax::ParseError;
pub use undefined::{SourceRules, UndefinedOperations};
pub use unset::{Trace, UnsetValue};
pub use unspecified::UnspecifiedResults;
