//! Views that open over a panel, and close with Esc.

mod form;
pub mod forms;
pub mod help;
pub mod map;
