//! Any bytes as a file, under a memory cap. An allocation past the cap aborts, which is a finding.
#![no_main]

#[path = "../../document/tests/document/properties.rs"]
#[allow(dead_code, reason = "each target uses a part")]
mod properties;

use std::alloc::System;

// Two Brotli windows and two tables of objects come to most of this.
#[global_allocator]
static HEAP: cap::Cap<System> = cap::Cap::new(System, 192 << 20);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| properties::document(bytes));
