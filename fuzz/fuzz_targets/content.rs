//! Any content, with any cutting, through the scanner.
#![no_main]

#[path = "../../document/tests/content/properties.rs"]
mod properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| properties::check(bytes));
