//! The part of a parser embedding that needs no parser. It is internal to `hosts/lopdf` and
//! `hosts/pdf-rs`, whose tests cover it, and may change in any release.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod objects;
mod unsealed;

pub use objects::Objects;
pub use unsealed::Unsealed;
