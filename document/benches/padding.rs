//! The time that a file's size buys from the check of an upload, as multiples of the time for 120 MiB of
//! honest content: `cargo bench -p pdfbound-document --bench padding`.

use pdfbound::{Handle, Settings};
use pdfbound_document::{CheckOptions, check};
use pdfbound_fixtures::{many, padded};
use std::time::Instant;

const RUNS: usize = 3;
const PADDED_BYTES: usize = 30_000_000;
const STEP_BYTES: f64 = 4e6;

/// The seconds of the quickest run, and the outcome.
fn measure(file: &[u8]) -> (f64, &'static str) {
    let (mut best, mut outcome) = (f64::MAX, "");
    for _ in 0..RUNS {
        let (handle, start) = (Handle::new(Settings::default()), Instant::now());
        outcome = check(&file, &handle, b"", CheckOptions::default().upload(true)).outcome().code();
        best = best.min(start.elapsed().as_secs_f64());
    }
    (best, outcome)
}

fn main() {
    let (honest, _) = measure(&many::long_pages(1920));
    println!("The honest file takes {:.0} ms.\n", honest * 1e3);
    println!("| Work | Size | Time | At 30 MB | Each 4 MB adds | Outcome |");
    println!("|---|--:|--:|--:|--:|---|");
    for (name, make) in padded::ALL {
        let (small, large) = (make(0), make(PADDED_BYTES));
        let ((first, _), (second, outcome)) = (measure(&small), measure(&large));
        let (first, second) = (first / honest, second / honest);
        let step = (second - first) * STEP_BYTES / (large.len() - small.len()) as f64;
        let size = small.len().div_ceil(1000);
        println!("| {name} | {size} KB | {first:.1}× | {second:.1}× | {step:.2}× | {outcome} |");
    }
}
