//! The helpers that both parser embeddings share, bound to this one.

#[path = "../../../../tests/parsers/common.rs"]
mod both_hosts;
#[allow(dead_code)]
pub mod plain;

pub use both_hosts::*;
pub use pdfbound_pdf_rs as host;
