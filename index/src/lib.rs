//! A cache for PDF object streams. One pass over a container builds an [`Index`], and each lookup
//! after that decodes only a small part. It changes what a lookup costs, and never its result.
//!
//! ```
//! use pdfbound_core::{Budget, Lent, Mode, Plan};
//! use pdfbound_index::{IndexBuilder, IndexedLookup};
//! use pdfbound_objstm::{Container, Pull, Slot};
//!
//! let (file, budget) = (b"7 0 8 5 (one)(two)", Budget::default());
//! let container = Container::new(Plan::new([], Mode::Strict)?, 0..18, 2, 8)?;
//! // A container with no filter needs no workspace.
//! let workspace = || (&mut [][..], &mut [][..]);
//!
//! let mut builder = IndexBuilder::new(&container, [0; 1024], workspace())?;
//! builder.run(&budget, file)?;
//!
//! let (index, slot, mut space) = (builder.finish()?, Slot::new(8, Some(1)), [0; 64]);
//! let mut lookup = IndexedLookup::new(&container, index, slot, workspace(), Lent::new(&mut space))?;
//! lookup.run(&budget, file)?;
//! assert_eq!(lookup.object()?, b"(two)");
//!
//! lookup.look_up(Slot::new(7, Some(0)));
//! lookup.run(&budget, file)?;
//! assert_eq!(lookup.object()?, b"(one)");
//! # Ok::<(), pdfbound_core::Error>(())
//! ```
//!
//! That needs no allocator. The feature `alloc` adds `OwnedIndex`, which is the same builder and the
//! same lookup in memory that it sizes itself. It also keeps what was used lately.
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;

// What an index holds.
mod index;
mod marks;
mod starts;
mod table;

// Building one.
mod builder;
mod draft;
mod schedule;
mod space;

// Using one.
mod cursor;
mod lookup;
#[cfg(feature = "alloc")]
mod owned;
mod recall;
mod search;

mod numbers;
mod work;

pub use builder::IndexBuilder;
pub use cursor::Cursor;
pub use index::{Access, Index};
pub use lookup::IndexedLookup;
pub use numbers::Numbers;
#[cfg(feature = "alloc")]
pub use owned::{Allocated, Growing, OwnedIndex};
