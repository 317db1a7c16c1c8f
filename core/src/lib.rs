//! Streaming PDF filter decoders, at a cost fixed in advance. No allocator, no `unsafe`.
//!
//! ```
//! use pdfbound_core::{Budget, Decoder, Filter, Mode, Plan, Stage};
//!
//! let plan = Plan::new([Filter::FLATE], Mode::Strict)?;
//! // On a small stack, keep these two in a static or an arena.
//! let mut stages = [Stage::EMPTY; 1];
//! let mut bytes = [0; Plan::FLATE_WORKSPACE];
//! let mut decoder = Decoder::new(&plan, (&mut stages[..], &mut bytes[..]))?;
//!
//! let raw = b"\x78\x9c\xcb\xc8\x04\x00\x01\x3b\x00\xd2";
//! let mut output = heapless::Vec::<u8, 16>::new();
//! decoder.copy(&Budget::new(1024), raw, true, &mut output)?;
//! assert_eq!(output, b"hi");
//! # Ok::<(), pdfbound_core::Error>(())
//! ```
//!
//! A [`Plan`] checks a chain of [`Filter`]s and prices its workspace. A [`Decoder`] runs the plan
//! in [`Memory`] that the caller lends, and charges a [`Budget`] as it goes. With an allocator,
//! use the `pdfbound` crate instead.
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` | `From<Error> for std::io::Error` |
//! | `simd` | `std`, a second fast inflate loop, and dependencies that use `unsafe`: vector checksums, and a macro that calls the inflate and Paeth loops compiled for this CPU |
//! | `miniz` | miniz_oxide in place of this crate's inflate engine |
//! | `checkpoints` | `Decoder::save` and `Decoder::resume`, for an index |
#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

// From the bottom up: each group uses only itself and those before it.
mod bytes;
mod cause;
mod error;
mod invariant;
mod kind;
mod outcome;
mod setting;
mod status;
mod work;

pub mod budget;
mod buffer;
mod contract;
mod filter;
mod report;

mod filters;
pub mod outside;

mod driver;
mod plan;

pub use budget::Budget;
pub use buffer::{Buffer, Lent};
pub use bytes::is_white_space;
pub use cause::Cause;
#[cfg(feature = "checkpoints")]
pub use driver::checkpoint::CHECKPOINT_BYTES;
pub use driver::decoder::{Decoder, Step};
pub use driver::memory::{Loan, Memory};
pub use driver::stage::Stage;
pub use error::Error;
pub use filter::Filter;
pub use outcome::Outcome;
pub use plan::{Mode, Plan};
pub use report::{Checksum, Repair, Report};
pub use setting::Setting;
pub use status::Status;

/// The most bytes that a stage reads or writes between two looks at the budget, and so the size of
/// the largest chunk that a sink receives. A predictor undoes a whole row at a time, though.
pub const CHUNK_BYTES: usize = 64 * 1024;
