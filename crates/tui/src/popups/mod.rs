//! Views that open over a panel, and close with Esc.

pub mod accuracy;
pub mod check;
mod completion;
mod form;
mod form_field;
pub mod forms;
pub mod help;
pub mod map;
mod report_diff;
pub mod save_run;
pub mod source;
