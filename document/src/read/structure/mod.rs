//! Where a file's objects are: its cross-reference data, and the scan that replaces broken data.

mod rebuild;
mod rows;
mod sections;
mod table;
mod text_rows;

pub(crate) use rebuild::TRAILER_KEYWORD;
pub(crate) use sections::History;
pub use table::Location;
pub(crate) use table::{Placed, Table};
