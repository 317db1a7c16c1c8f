//! Every chain against the payload that was encoded.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::streams::round_trip(bytes));
