//! Whole chains under arbitrary budgets: nothing past the limit, work bounded, errors sticky.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::streams::budgets(bytes));
