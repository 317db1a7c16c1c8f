//! Streaming PDF filter decoders, at a cost fixed in advance. No allocator, no `unsafe`.
//!
//! ```
//! use pdfbound_core::{Budget, Decoder, Filter, Lent, Mode, Plan, Stage, Buffer};
//!
//! let plan = Plan::new([Filter::named(b"ASCIIHexDecode")?], Mode::Strict)?;
//! let (mut stages, mut bytes) = ([Stage::EMPTY; 1], [0; 20_000]);
//! assert!(plan.stages() <= stages.len() && plan.workspace_bytes() <= bytes.len());
//!
//! let mut decoder = Decoder::new(&plan, (&mut stages[..], &mut bytes[..]))?;
//! let mut space = [0; 16];
//! let mut output = Lent::new(&mut space);
//! decoder.copy(&Budget::new(1024), b"68 69>", true, &mut output)?;
//! assert_eq!(output.items(), b"hi");
//! # Ok::<(), pdfbound_core::Error>(())
//! ```
//!
//! A [`Plan`] checks a chain of [`Filter`]s and prices its workspace. A [`Decoder`] runs the plan
//! in [`Memory`] that the caller lends, and charges a [`Budget`] as it goes. Hosts with `std` get
//! `Vec` and `Read` adapters from the `pdfbound` crate.
//!
//! The `simd` feature needs `std`, and adds dependencies that use `unsafe`: vector checksums, and a
//! macro that calls the inflate loop compiled for this CPU.
#![cfg_attr(not(feature = "simd"), no_std)]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod ascii85;
mod ascii_hex;
mod budget;
mod checksum;
mod counter;
mod decoder;
mod driver;
mod error;
mod filter;
#[cfg(not(feature = "miniz"))]
mod inflate;
mod lzw;
#[cfg(feature = "miniz")]
mod miniz;
mod plan;
mod predictor;
mod report;
mod run_length;
mod sink;
mod stage;
mod window;
mod work;
mod zlib;

pub use budget::Budget;
pub use decoder::{CHECKPOINT_BYTES, Decoder, Memory, Status, Step};
pub use error::{Cause, Error, Outcome};
pub use filter::Filter;
pub use plan::{Mode, Plan};
pub use report::{Checksum, Repair, Report};
pub use sink::{Buffer, Lent};
pub use stage::Stage;

/// The most bytes that a stage reads or writes between two looks at the budget, and so the size of
/// the largest chunk that a sink receives. A predictor undoes a whole row at a time, though.
pub const CHUNK_BYTES: usize = 64 * 1024;
