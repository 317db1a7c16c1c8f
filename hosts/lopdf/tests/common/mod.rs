//! The helpers that both parser embeddings share, bound to this one.

#[path = "../../../../tests/parsers/common.rs"]
mod both_hosts;

pub use both_hosts::*;
pub use pdfbound_lopdf as host;
