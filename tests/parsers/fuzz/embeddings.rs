//! Both embeddings, under an allocator that aborts a little past their `max_memory`.
//!
//! The input is cut at each `|` into the parts of a file. A `*` in a part repeats the bytes between
//! it and the next `*` a thousand times, as a filter would.
#![no_main]

use cap::Cap;
use pdfbound_lopdf::{Options, Settings};

const MAX_MEMORY: usize = 16 << 20;
/// The file, and what the reader and the scanner hold.
const SLACK: usize = 24 << 20;
const REPEATS: usize = 1000;

#[global_allocator]
static ALLOCATOR: Cap<std::alloc::System> = Cap::new(std::alloc::System, usize::MAX);

/// The text before and after each part. The reader finds the objects by a scan.
const OBJECTS: [(&str, &str); 7] = [
    ("5 0 obj <<>> stream\n", "\nendstream"),
    ("6 0 obj <<>> stream\n", "\nendstream"),
    ("4 0 obj << /Type /Font /Subtype /Type0 /Encoding /Identity-H /ToUnicode 6 0 R ", " >>"),
    ("7 0 obj << /Subtype /Form >> stream\n", "\nendstream"),
    ("2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 ", " >>"),
    ("3 0 obj << /Type /Page /Parent 2 0 R /Contents 5 0 R /Resources 8 0 R ", " >>"),
    ("8 0 obj << /Font << /F 4 0 R >> /XObject << /X 7 0 R >> ", " >>"),
];

fn file(input: &[u8]) -> Vec<u8> {
    let mut file = b"%PDF-1.7\n1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj\n".to_vec();
    let mut parts = input.split(|&byte| byte == b'|');
    for (before, after) in OBJECTS {
        file.extend(before.bytes());
        let runs = parts.next().unwrap_or_default().split(|&byte| byte == b'*');
        for (place, run) in runs.enumerate() {
            file.extend(run.repeat(if place % 2 == 1 { REPEATS } else { 1 }));
        }
        file.extend(after.bytes().chain(*b"\nendobj\n"));
    }
    file.extend(b"trailer << /Root 1 0 R >>\n");
    file
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    ALLOCATOR.set_limit(ALLOCATOR.allocated() + MAX_MEMORY + SLACK).unwrap();
    let settings = Settings::builder().max_memory(MAX_MEMORY as u64).max_decoded(4 << 20);
    let (file, options) = (file(input), Options::new().settings(settings.build().unwrap()));
    drop(pdfbound_lopdf::text_with(&file, &options));
    drop(pdfbound_pdf_rs::text_with(&file, &options));
    drop(pdfbound_lopdf::open_with(&file, &options).map(|read| read.value.get_pages()));
});
