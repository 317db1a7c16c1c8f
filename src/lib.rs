//! Streaming PDF filter decoders and object-stream extraction, at a cost fixed in advance.
//!
//! ```
//! use pdfbound::{Budget, Filter, Mode, Plan};
//! # let raw = b"\x78\x9c\xcb\xc8\x04\x00\x01\x3b\x00\xd2";
//!
//! let budget = Budget::default(); // 128 MiB, for the whole document
//! let plan = Plan::new([Filter::named(b"FlateDecode")?], Mode::Strict)?;
//! let decoded = pdfbound::decode(&plan, raw, &budget)?;
//! assert_eq!(decoded.bytes, b"hi");
//! # Ok::<(), pdfbound::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | decode a stream into a `Vec` | [`decode`] |
//! | decode a stream of any size | [`Reader`], or a [`Decoder`] with a [`Workspace`] |
//! | take one object out of an object stream | [`lookup`] |
//! | take many | [`Lookup`], [`Walk`], [`IndexBuilder`] and [`IndexedLookup`] |
//! | bound a whole extraction in time and threads | [`Gate`] |
//! | keep a parser's own decoders, but measure first | [`Guard::delegate`] |
//!
//! Everything in `pdfbound-core` and `pdfbound-objstm`, which need no allocator, is re-exported.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod filter_text;
mod gate;
mod guard;
mod job;
mod memory;
mod reader;
mod settings;
mod whole;

pub use filter_text::{FilterTextError, parse_filter};
pub use gate::{Counts, Gate, Permit, Ticket};
pub use guard::Guard;
pub use job::Job;
pub use memory::{Growing, Workspace};
pub use pdfbound_core::*;
pub use pdfbound_objstm::*;
pub use reader::Reader;
pub use settings::{Settings, SettingsBuilder, SettingsError};
pub use whole::{Decoded, Object, decode, decode_up_to, lookup};
