//! Brotli through the seam: round trips, and any cutting of damaged data.
#![no_main]

use pdfbound_testkit::brotli;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes {
    [0..128, rest @ ..] => brotli::round_trip(rest),
    _ => brotli::cuts(bytes),
});
