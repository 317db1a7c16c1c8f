//! The file reader, under a memory cap. An allocation past the cap aborts, which is a finding.
#![no_main]

use std::alloc::System;

#[global_allocator]
static HEAP: cap::Cap<System> = cap::Cap::new(System, 24 << 20);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::files::reader(bytes));
