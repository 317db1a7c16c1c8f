//! Takes objects out of PDF object streams (ISO 32000-1, 7.5.7) without holding the stream. No
//! allocator, no `unsafe`.
//!
//! ```
//! use pdfbound_core::{Budget, Lent, Mode, Plan};
//! use pdfbound_objstm::{Container, Lookup, Pull, Slot};
//!
//! let file = b"7 0 8 5 (one)(two)";
//! let container = Container::new(Plan::new([], Mode::Strict)?, 0..18, 2, 8)?;
//! let (memory, mut space) = ((&mut [][..], &mut [][..]), [0; 64]);
//!
//! let mut lookup = Lookup::new(&container, [Slot::new(8, Some(1))], memory, Lent::new(&mut space))?;
//! lookup.run(&Budget::new(1024), file)?;
//! assert_eq!(lookup.object(0)?, b"(two)");
//! # Ok::<(), pdfbound_core::Error>(())
//! ```
//!
//! | To get | Use | Cost |
//! |---|---|---|
//! | one object, or a known set | [`Lookup`] | one pass |
//! | every member | [`Walk`] | one pass, given a [`Slot`] for each |
//!
//! Each of these is a [`Pull`]: it says which bytes of the file it needs, and the host feeds them.
//! To take objects out one after another, use the `pdfbound-index` crate.
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod collect;
mod container;
mod lookup;
#[cfg(feature = "checkpoints")]
pub mod parts;
mod pass;
mod pull;
mod scanner;
mod slot;
mod sort;
mod summary;
mod walk;
mod work;

pub use container::Container;
pub use lookup::Lookup;
pub use pull::Pull;
pub use slot::Slot;
pub use summary::Summary;
pub use walk::{Member, Walk};
