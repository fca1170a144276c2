//! What a right answer is. Nothing here reads a file or knows a device.
//!
//! ```text
//! text ─ expr ─ Formula ─ Spec ┬ Signature ─ operands ─ Batch ─┐
//!          └ ops                └ Oracle ───────────────────────┴─ right results
//! ```
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod batch;
pub mod constants;
mod contract;
pub mod curves;
mod equivalence;
pub mod expr;
pub mod float;
mod layout;
pub mod literal;
mod name;
pub mod number;
pub mod operands;
pub mod ops;
mod oracle;
mod prime;
pub mod programs;
mod reference;
mod signature;
mod spec;
mod storage;
mod types;
mod value;

pub use batch::{Batch, Column, Tuple};
pub use contract::{Contract, ContractError};
pub use dashu_int::{IBig, UBig};
pub use equivalence::{Equivalence, Modulus, ResultRange};
pub use float::FastMath;
pub use layout::{Layout, Radix};
pub use name::Name;
pub use oracle::{BatchVerdict, Expected, Oracle};
pub use prime::Prime;
pub use signature::{Domain, Input, Narrowing, Signature};
pub use spec::{Postcondition, Spec};
pub use storage::Storage;
pub use types::Type;
pub use value::Value;
