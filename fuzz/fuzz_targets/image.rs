//! Any data for each image codec, with any cutting and any limit.
#![no_main]

#[path = "../../document/tests/image/properties.rs"]
mod properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| properties::check(bytes));
