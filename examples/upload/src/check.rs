//! The example's job. A real service would go on to extract text, through one of the embeddings.

use pdfbound::{Handle, Outcome};
use pdfbound_document::CheckOptions;

/// Checks `file` as `pdfbound check --upload` does, and keeps nothing.
pub fn check(file: &[u8], handle: &Handle) -> Outcome {
    pdfbound_document::check(&file, handle, b"", CheckOptions::default().upload(true)).outcome()
}
