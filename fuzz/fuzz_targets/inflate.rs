//! Inflate against miniz_oxide, and the fast loop against the careful one.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::streams::inflate(bytes));
