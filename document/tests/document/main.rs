//! The document layer, through its public interface. The tests of `pdfbound-reader` cover it too.

mod common;
mod damage;
mod encryption;
mod properties;
mod ranges;
mod seeded;
mod shared;
mod sizes;
mod upload;
mod values;
