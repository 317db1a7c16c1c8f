//! 10,000 good and hostile submissions from 64 threads, through one gate. It prints the threads and
//! memory of the process (on Linux) as it goes, and fails if a permit is lost.

use pdfbound::{Gate, Handle, Outcome, Settings};
use pdfbound_document::{Document, Error};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const SUBMISSIONS: usize = 10_000;
const SUBMITTERS: usize = 64;
const WORKERS: usize = 2;
const TIMEOUT: Duration = Duration::from_millis(25);

fn check(file: &[u8], handle: Handle) -> Result<(), Error> {
    let mut document = Document::open(file, handle)?;
    for number in document.stream_numbers()? {
        let stream = document.stream(number)?;
        document.decode(&stream, |_| Ok(())).result?;
    }
    Ok(())
}

fn status(key: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
    status
        .lines()
        .find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())
        .expect("a known key")
}

fn main() {
    let settings = Settings::builder().workers(WORKERS).max_decoded(16 << 20).timeout(TIMEOUT);
    let gate = Gate::new(settings.build().expect("valid settings"));
    let good = Arc::new(pdfbound_fixtures::read("good-small.pdf"));
    let files: Vec<_> = pdfbound_fixtures::all()
        .flat_map(|(name, _)| [Arc::new(pdfbound_fixtures::read(name)), good.clone()])
        .collect();
    let (next, outcomes, most_threads) =
        (AtomicUsize::new(0), Mutex::new(BTreeMap::<&str, u64>::new()), AtomicUsize::new(0));

    println!("| Submitted | Most threads | Resident memory |\n|--:|--:|--:|");
    let submit = |at: usize| {
        let file = files[at % files.len()].clone();
        // Some jobs ignore their deadline, as a parser stuck in its own code would.
        let stall = if at.is_multiple_of(500) { 2 * TIMEOUT } else { Duration::ZERO };
        let result = gate.run(move |handle| {
            std::thread::sleep(stall);
            check(&file, handle).map_or_else(|error| error.outcome(), |()| Outcome::Ok)
        });
        result.unwrap_or_else(|error| error.outcome())
    };
    std::thread::scope(|scope| {
        for _ in 0..SUBMITTERS {
            scope.spawn(|| {
                while let at @ ..SUBMISSIONS = next.fetch_add(1, Relaxed) {
                    // A refused caller backs off and tries again, so that every submission is read.
                    let tries = std::iter::repeat_with(|| submit(at)).inspect(|&outcome| {
                        if outcome == Outcome::TooManyRequests {
                            std::thread::sleep(Duration::from_millis(5));
                        }
                    });
                    let outcome = { tries }
                        .find(|&outcome| outcome != Outcome::TooManyRequests)
                        .expect("an endless iterator");
                    *outcomes.lock().expect("no panic").entry(outcome.code()).or_default() += 1;
                    most_threads.fetch_max(status("Threads:") as usize, Relaxed);
                    if at % 2000 == 1999 {
                        println!(
                            "| {} | {} | {:.1} MiB |",
                            at + 1,
                            most_threads.swap(0, Relaxed),
                            status("VmRSS:") as f64 / 1024.0
                        );
                    }
                }
            });
        }
    });
    let permits: Vec<_> = (0..WORKERS).map(|_| gate.acquire()).collect();
    drop(permits);
    let counts = gate.counts();
    println!("\n{:?}\n{counts:?}", outcomes.into_inner().expect("no panic"));
    assert_eq!((counts.running, counts.abandoned), (0, 0));
}
