//! Each property is a function of arbitrary bytes that panics if the property fails. `cargo test`
//! calls it with seeded random bytes, and a fuzz target with libFuzzer's.

pub mod brotli;
pub mod containers;
pub mod files;
pub mod generate;
pub mod model;
pub mod run;
pub mod streams;

/// Whether the inflate engine under test is miniz_oxide. Choose it through this crate's feature:
/// `cargo test --features miniz`, or with `--package`, `--features pdfbound-testkit/miniz`.
pub fn is_miniz() -> bool {
    cfg!(feature = "miniz")
}

/// Runs the examples in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../README.md")]
    struct Readme;
    #[doc = include_str!("../../../docs/documents.md")]
    struct Documents;
    #[doc = include_str!("../../../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../../../docs/object-streams.md")]
    struct ObjectStreams;
}
