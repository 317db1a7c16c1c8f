//! The WebAssembly module behind the npm package's main entry point: decoders and object streams.
//!
//! Its only caller is the TypeScript in `js/`, which hands back each pointer as it got it, and
//! frees it once. The module imports nothing, so no call can re-enter it. A call that fails
//! returns null or [`Status::Failed`], and leaves a line about the fault in the [`Exchange`].
#![deny(missing_docs)]

mod budget;
mod chain;
mod decoding;
mod entries;
mod exchange;
mod heap;
mod lease;
mod objects;
mod spelling;

pub use budget::*;
pub use decoding::*;
pub use entries::*;
pub use exchange::*;
pub use heap::*;
pub use objects::*;
