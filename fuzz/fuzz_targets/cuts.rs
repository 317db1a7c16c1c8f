//! Any cutting of input and output, in a workspace that held anything.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::streams::cuts(bytes));
