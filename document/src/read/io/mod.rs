//! How the file's bytes get here.
//!
//! The reader is written once, as `async` functions that wait for one thing only: the [`Port`]. When
//! they need bytes, they post a read there and suspend. Whoever polls them serves the read: from a
//! blocking [`Source`], or by handing the range to the caller of a [`Task`]. No executor is involved.

mod input;
mod layout;
mod port;
mod ranges;
mod source;
mod task;

pub(crate) use input::{Input, Needle, window};
pub(crate) use layout::Layout;
pub(crate) use port::{Port, lock};
pub use source::Source;
pub(crate) use source::wait;
pub(crate) use task::Link;
pub use task::{Step, Task};
