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
//! | Module | For | Start with |
//! |---|---|---|
//! | [`limits`] | bounding a document, and many at once | [`Handle`], [`Gate`] |
//! | [`streams`] | decoding a stream | [`decode`], [`Reader`] |
//! | [`objects`] | taking objects out of an object stream | [`lookup`] |
//! | [`outcomes`] | what went wrong, and what was repaired | [`Error`] |
//! | [`storage`] | choosing where the memory comes from | [`Workspace`] |
//! | [`outside`] | supplying a filter of your own | [`outside::Supplier`] |
//!
//! The items of the first five are also at the root. They include all of `pdfbound-core` and
//! `pdfbound-objstm`, which need no allocator.
#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

#[cfg(feature = "brotli")]
mod brotli;
mod filter_text;
mod gate;
mod guard;
mod handle;
mod index;
mod job;
mod memory;
mod reader;
mod settings;
mod spare;
mod whole;

pub mod limits {
    //! What a document may cost.
    //!
    //! Give each document a [`Handle`], and decode through it. It holds the [`Settings`], the
    //! deadline and the [`Budget`]. A [`Guard`] is its borrowed form, and a bare budget is enough
    //! for the calls in [`streams`](crate::streams) and [`objects`](crate::objects).
    //!
    //! A service runs each document on a [`Gate`], which makes the handle and bounds the threads.

    pub use crate::gate::{Counts, Gate, Permit, Ticket};
    pub use crate::guard::Guard;
    pub use crate::handle::Handle;
    pub use crate::job::Job;
    pub use crate::settings::{Settings, SettingsBuilder, SettingsError};
    pub use pdfbound_core::Budget;
}

pub mod streams {
    //! Decoding one stream. Check its [`Filter`]s with a [`Plan`], and then:
    //!
    //! | To | Use |
    //! |---|---|
    //! | get a `Vec` | [`decode`] |
    //! | read a stream of any size | [`Reader`] |
    //! | push the input yourself | [`Decoder`] |

    pub use crate::filter_text::{FilterTextError, parse_filter};
    pub use crate::reader::Reader;
    pub use crate::whole::{Decoded, decode, decode_up_to};
    pub use pdfbound_core::{CHUNK_BYTES, Decoder, Filter, Mode, Plan, Status, Step};
}

pub mod objects {
    //! Taking objects out of an object stream. Describe it with a [`Container`], and then:
    //!
    //! | To get | Use |
    //! |---|---|
    //! | one object | [`lookup`] |
    //! | a known set | [`Lookup`] |
    //! | every member | [`Walk`] |
    //! | objects one after another | an [`Index`] |

    pub use crate::index::*;
    pub use crate::whole::{Object, lookup};
    pub use pdfbound_objstm::*;
}

pub mod outcomes {
    //! How work ends. An [`Error`] has an exact [`Cause`], and an [`Outcome`] that is the same in
    //! every host. A limit names the [`Setting`] to raise. A stream's [`Report`] has its sizes, its
    //! [`Checksum`] and each [`Repair`].

    pub use pdfbound_core::{Cause, Checksum, Error, Outcome, Repair, Report, Setting};
}

pub mod storage {
    //! Where memory comes from. A decoder works in a [`Memory`], and output goes in a [`Buffer`].
    //!
    //! | | On the heap | With no allocator |
    //! |---|---|---|
    //! | `Memory` | [`Workspace`] | a slice of [`Stage`]s and one of bytes |
    //! | `Buffer` | [`Growing`] | [`Lent`], or a `heapless::Vec` |

    pub use crate::memory::{Growing, Workspace};
    pub use pdfbound_core::{Buffer, Lent, Loan, Memory, Stage};
}

pub use pdfbound_core::outside;
#[doc(hidden)]
pub use pdfbound_core::{CHECKPOINT_BYTES, Invariant};
#[doc(no_inline)]
pub use {limits::*, objects::*, outcomes::*, storage::*, streams::*};
