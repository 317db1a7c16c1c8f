//! Indexed lookups with resume points, before and after the input changes.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::containers::index(bytes));
