//! Single, batch, walk and indexed lookups against a model that buffers everything.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pdfbound_testkit::containers::lookups(bytes));
