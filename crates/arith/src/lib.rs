//! What a right answer is. Nothing here reads a file or knows a device.
//!
//! ```text
//! text ─ expr ─ Formula ─ Claim ┬ Signature ─ operands ─ Batch ─┐
//!          └ ops                └ Oracle ───────────────────────┴─ right results
//! ```
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod batch;
mod claim;
mod contract;
pub mod curves;
pub mod expr;
pub mod float;
mod layout;
mod leeway;
pub mod literal;
pub mod number;
pub mod operands;
pub mod ops;
mod oracle;
mod prime;
pub mod programs;
mod reference;
mod signature;
mod types;
mod value;

pub use batch::{Batch, Column, Tuple};
pub use claim::{Claim, Promise};
pub use contract::{Contract, Storage, UnfitContract};
pub use dashu_int::{IBig, UBig};
pub use float::Liberties;
pub use layout::{Layout, Radix};
pub use leeway::{Leeway, Modulus, ResultRange};
pub use oracle::{Expected, Judgement, Oracle};
pub use prime::Prime;
pub use signature::{Domain, Input, Name, Narrowing, Signature};
pub use types::Type;
pub use value::Value;
