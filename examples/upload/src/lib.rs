//! An upload handler under a [`Gate`]: at most `workers` bodies are held, and jobs run, at once.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod check;
mod handler;
mod status;

pub use check::check;
pub use handler::{Job, router};
#[cfg(doc)]
use pdfbound::Gate;
pub use status::status;
