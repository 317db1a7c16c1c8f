//! Streaming PDF filter decoders and object-stream extraction, at a cost fixed in advance.
//!
//! A PDF of 9 KB can ask its reader to decode 8 GiB, or to work for minutes and produce nothing. A
//! parser that decodes whatever it is asked to runs out of memory or time. To prevent that, give each
//! document one [`Handle`], and decode every stream through it. The handle counts the bytes and the
//! work, and ends the document at the limits of its [`Settings`].
//!
//! ```
//! use pdfbound::{Filter, Handle, Settings};
//! # let raw = b"\x78\x9c\xcb\xc8\x04\x00\x01\x3b\x00\xd2";
//!
//! let handle = Handle::new(Settings::default()); // 128 MiB and 30 s, for the whole document
//! let decoded = handle.decode(&[Filter::named(b"FlateDecode")?], raw)?;
//! assert_eq!(decoded.bytes, b"hi");
//! # Ok::<(), pdfbound::Error>(())
//! ```
//!
//! For objects in object streams, give the document one [`Containers`] as well. It finds each object
//! without holding its stream.
//!
//! The root of the crate has the names that most programs need. The modules have those and the rest:
//!
//! | Module | What it has |
//! |---|---|
//! | [`limits`] | The handle and its settings, and the gate that bounds many documents at once. |
//! | [`streams`] | Filters, and decoding a stream in pieces. |
//! | [`objects`] | Lookups, walks and indexes over an object stream. |
//! | [`outcomes`] | What went wrong, and what was repaired. |
//! | [`storage`] | The memory that decoders work in, and buffers for their output. |
//! | [`outside`] | The seam for a filter of your own. |
//!
//! The crate needs only `alloc`. The default feature `std` adds `Reader`, deadlines and the `Gate`.
#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

extern crate alloc;

#[cfg(feature = "brotli")]
mod brotli;
mod containers;
mod filter_text;
#[cfg(feature = "std")]
mod gate;
mod handle;
#[cfg(feature = "std")]
mod job;
#[cfg(feature = "std")]
mod reader;
mod settings;
#[cfg(feature = "std")]
mod shared_index;
mod spare;
mod whole;
mod workspace;

pub mod limits {
    //! What a document may cost.
    //!
    //! Give each document a [`Handle`], and decode through it. It holds the [`Settings`], the
    //! deadline and the [`Budget`]. A service runs each document on a `Gate`, which makes the handle
    //! and bounds the number of threads.

    #[cfg(feature = "std")]
    pub use crate::gate::{Counts, Gate, Permit, Ticket};
    pub use crate::handle::Handle;
    #[cfg(feature = "std")]
    pub use crate::job::Job;
    pub use crate::settings::{Settings, SettingsBuilder, SettingsError};
    pub use pdfbound_core::budget::{Budget, Cost};
}

pub mod streams {
    //! Decoding one stream. [`Handle::decode`](crate::Handle::decode) gives it as a `Vec`. For a stream
    //! that is too large to hold, check its [`Filter`]s with a [`Plan`]. Then pull the output through a
    //! `Reader`, or push the input into a [`Decoder`].

    pub use crate::filter_text::{FilterTextError, parse_filter};
    #[cfg(feature = "std")]
    pub use crate::reader::Reader;
    pub use crate::whole::{Decoded, decode, decode_up_to};
    pub use pdfbound_core::{
        CHUNK_BYTES, Decoder, Filter, Mode, Plan, Status, Step, is_white_space,
    };
}

pub mod objects {
    //! Taking objects out of object streams. A [`Container`] describes one such stream.
    //!
    //! | To get | Use |
    //! |---|---|
    //! | a document's objects one after another, as a parser does | [`Containers`] |
    //! | a known set of objects, in one pass | [`Lookup`] |
    //! | every member, in one pass | [`Walk`] |
    //! | objects one after another from a single container | [`OwnedIndex`] |

    pub use crate::containers::{Attachment, Containers, Search};
    #[cfg(feature = "std")]
    pub use crate::shared_index::{SharedIndex, SharedLookup};
    pub use crate::whole::{Object, lookup};
    pub use pdfbound_index::{Access, Cursor, Index, IndexBuilder, IndexedLookup, Numbers};
    pub use pdfbound_objstm::{Container, Lookup, Member, Pull, Slot, Summary, Walk};

    /// An index over one container, which sizes its own memory and decodes every filter of this crate.
    ///
    /// ```
    /// use pdfbound::{Budget, Container, Mode, OwnedIndex, Plan, Pull, Slot};
    ///
    /// let (file, budget) = (b"7 0 8 5 (one)(two)", Budget::default());
    /// let container = Container::new(Plan::new([], Mode::Strict)?, 0..18, 2, 8)?;
    /// let mut index = OwnedIndex::new(&container, 8 << 20)?;
    /// index.run(&budget, file)?;
    ///
    /// index.look_up(Slot::new(8, Some(1)))?;
    /// index.run(&budget, file)?;
    /// assert_eq!(index.take_object()?, b"(two)");
    /// # Ok::<(), pdfbound::Error>(())
    /// ```
    pub type OwnedIndex = pdfbound_index::OwnedIndex<crate::spare::Spare>;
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

    pub use crate::workspace::Workspace;
    pub use pdfbound_core::{Buffer, Lent, Loan, Memory, Stage};
    pub use pdfbound_index::Growing;
}

pub use pdfbound_core::outside;

#[doc(no_inline)]
pub use limits::{Budget, Handle, Settings};
#[doc(no_inline)]
pub use objects::{Container, Containers, Lookup, Member, OwnedIndex, Pull, Slot, Walk, lookup};
#[doc(no_inline)]
pub use outcomes::{Cause, Error, Outcome};
#[doc(no_inline)]
pub use storage::{Growing, Workspace};
#[doc(no_inline)]
pub use streams::{Decoder, Filter, Mode, Plan, decode, parse_filter};
#[cfg(feature = "std")]
#[doc(no_inline)]
pub use {limits::Gate, streams::Reader};
