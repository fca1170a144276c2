//! The parts that views are made of. Nothing here knows of OpenCL.

mod canvas;
mod field;
mod gesture;
mod keys;
mod list;
mod page;
mod panes;
mod reader;
mod search;
mod table;
mod text;
mod theme;

pub use canvas::{Canvas, below, centred, inside};
pub use field::Field;
pub use gesture::Gesture;
pub use keys::{is_text, key_name};
pub use list::List;
pub use page::Page;
pub use panes::{Panes, Split, WIDE};
pub use reader::Reader;
pub use search::Search;
pub use table::Table;
pub use text::{Piece, Row, fitted, shortened, width_of};
pub use theme::{Role, Theme};
