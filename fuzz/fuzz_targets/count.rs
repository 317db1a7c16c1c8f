//! Counting against decoding.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::streams::count(bytes));
