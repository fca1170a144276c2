//! A run as a person reads it: each failure, and then a summary.

mod cases;
mod summary;
mod toolkits;

pub use cases::CasePrinter;
pub use summary::summary;
