//! The widgets that views are made of. Text is built as rows of styled spans, laid out on a [`Page`], and put on the
//! screen by a [`Canvas`]. Nothing here knows of devices or results.

mod canvas;
mod choices;
mod field;
mod keys;
mod list;
mod navigation;
mod page;
mod pager;
mod panes;
mod search;
mod table;
mod text;
mod theme;

pub use canvas::{Canvas, below, centred, inside};
pub use choices::Choices;
pub use field::TextField;
pub use keys::{is_text, key_name};
pub use list::List;
pub use navigation::Navigation;
pub use page::Page;
pub use pager::Pager;
pub use panes::{ListShare, Panes, WIDE_SCREEN};
pub use search::SearchBox;
pub use table::Table;
pub use text::{Row, Span, fitted, shortened, width_of};
pub use theme::{Role, Theme};
