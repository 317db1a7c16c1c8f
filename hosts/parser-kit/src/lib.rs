//! The part of a parser embedding that needs no parser. It is internal to `hosts/lopdf` and
//! `hosts/pdf-rs`, whose tests cover it. What they do not export may change in any release.
//!
//! `pdfbound-document` parses, decrypts and decodes, and finds the pages. This crate picks out the
//! operations that bear on text, and prices whatever a host is about to build.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod character_map;
mod content;
mod effort;
mod error;
mod file;
mod fonts;
mod input;
mod memory;
mod options;
mod pages;
mod read;
mod text;

pub use character_map::{CharacterMap, MapPrice};
pub use content::Operator;
pub use file::{File, Job, Span, check_size};
pub use input::Input;
pub use memory::{Lease, Memory, weigh};
pub use options::Options;
pub use read::{Omission, Read};
pub use text::{Extractor, Request, Text, extract};

/// The result of a call that involves no host.
pub type Result<T> = std::result::Result<T, pdfbound_document::Error>;
