//! What a right answer is. Nothing here reads a file or knows a device.
//!
//! [`expr`] parses a formula into a tree of the operations in [`ops`]. With a [`Contract`], the formula makes a
//! [`Spec`]. From a spec, [`operands`] draws a [`Batch`] of inputs, and an [`Oracle`] says which of them may be sent
//! and which results are right. For floats the oracle relies on [`float`] and [`ulp`], and for points on [`curves`].
//! [`programs`] makes the random programs that test a compiler.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod batch;
pub mod constants;
mod contract;
pub mod curves;
mod equivalence;
pub mod expr;
pub mod extensions;
pub mod float;
mod interned;
mod layout;
pub mod literal;
mod name;
pub mod number;
pub mod operands;
pub mod ops;
mod oracle;
mod prime;
pub mod programs;
mod signature;
mod spec;
mod storage;
mod types;
pub mod ulp;
mod value;

pub use batch::{Batch, Column, Tuple, in_words};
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
