//! Views that open over a panel, and close with Esc.

pub mod accuracy;
mod changes;
pub mod check;
mod form;
pub mod forms;
pub mod help;
pub mod map;
mod question;
pub mod save_run;
