//! The wrapper policy: damage is never clean, and lenient mode agrees with strict mode.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::streams::wrapper(bytes));
