//! The first floor: finds a file's objects, and decrypts and decodes its streams. It knows nothing of
//! images, content or the check.
//!
//! | Part | Job |
//! |---|---|
//! | `io` | gets bytes of the file, from a blocking source or by range requests |
//! | `syntax`, `crypt` | parse and decrypt bytes that they are shown, and never read the file |
//! | `text` | reads tokens, objects and streams' extents at a given offset, with no table |
//! | `file` | keeps what is known of the file from one call to the next |
//! | `reader` | runs one call, and gives a broken table its one retry |
//! | `notes`, `view` | keep what other parsers may read in another way, and show the file as they would see it |
//! | `pages` | goes through the page tree and its resources, with objects that its caller reads |
//!
//! The rest add their subjects to the [`Reader`]. They call each other because the format does: a
//! reference may lead into an object stream, whose dictionary has references of its own.

mod calls;
mod crypt;
mod encryption;
mod file;
pub(crate) mod io;
mod notes;
pub(crate) mod objects;
pub mod pages;
pub(crate) mod reader;
pub(crate) mod references;
pub(crate) mod stream;
pub(crate) mod structure;
pub(crate) mod syntax;
pub(crate) mod text;
mod view;

pub(crate) use file::{File, KeyHolder, MAX_REPAIRS};
pub(crate) use notes::Notes;
pub(crate) use reader::Reader;
pub(crate) use view::View;
