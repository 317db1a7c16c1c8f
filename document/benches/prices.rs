//! The time that one unit of the budget buys, for every kind of work: `cargo bench -p
//! pdfbound-document --bench prices`. Each file is nearly all of one kind. A unit is a decoded byte or a unit of work,
//! so the dearest row bounds the time that a budget can cost. Words after `--` choose rows by name.

use pdfbound::{Handle, Settings};
use pdfbound_document::{CheckOptions, check};
use pdfbound_fixtures::dear;
use std::time::{Duration, Instant};

const RUNS: usize = 25;
/// A costly file stops after about 80 Mi units.
const LIMIT: u64 = 16 << 20;

/// The nanoseconds for a unit in the quickest run, the units, and the outcome.
fn measure(file: &[u8]) -> (f64, u64, &'static str) {
    let (mut best, mut units, mut outcome) = (Duration::MAX, 0, "");
    for _ in 0..RUNS {
        let handle = Handle::without_deadline(LIMIT, Settings::default());
        let start = Instant::now();
        let report = check(&file, &handle, b"", CheckOptions::default().upload(true));
        best = best.min(start.elapsed());
        units = handle.budget().decoded_bytes() + handle.budget().work();
        outcome = report.outcome().code();
    }
    (best.as_nanos() as f64 / units as f64, units, outcome)
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!(
        "| Work | ns a unit | Against page content | Units | Outcome |\n|---|--:|--:|--:|---|"
    );
    let mut yardstick = None;
    for (name, make) in dear::ALL {
        if yardstick.is_none() || words.is_empty() || words.iter().any(|word| name.contains(word)) {
            let (price, units, outcome) = measure(&make(1000));
            let ratio = price / *yardstick.get_or_insert(price);
            println!("| {name} | {price:.2} | {ratio:.1}× | {units} | {outcome} |");
        }
    }
}
