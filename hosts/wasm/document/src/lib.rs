//! The WebAssembly module behind `pdfbound/document`: one whole file, read by ranges.
//!
//! Its only caller is the TypeScript in `js/document/`, which hands back each pointer as it got it,
//! and frees it once. The module imports nothing, so no call can re-enter it.
//!
//! All work is a [`Call`]. The functions in `calls` start one, and those in `call` drive it to its end.
//! What it has to say at each step, a failure included, is written on a tape of JavaScript values.
#![deny(missing_docs)]

mod answers;
mod call;
mod calls;
#[path = "../../src/heap.rs"]
mod heap;
#[path = "../../src/spelling.rs"]
mod spelling;
mod tape;

pub use call::*;
pub use calls::*;
pub use heap::*;
