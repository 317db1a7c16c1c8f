//! Any graph of pages and forms against a model that draws it, and any bytes as a character map.
#![no_main]

#[path = "../../document/tests/drawing/properties.rs"]
mod properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    properties::drawing(bytes);
    properties::character_map(bytes);
});
