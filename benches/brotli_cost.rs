//! What metering adds to the bare Brotli crate, on files of raw Brotli data:
//!
//! ```sh
//! cargo run --release --features brotli --example brotli-cost -- FILE.br...
//! ```
//!
//! Under callgrind, `--toggle-collect='*::bare'` or `'*::metered'` counts one side's instructions.

use brotli_decompressor::{Allocator, BrotliResult, BrotliState, SliceWrapper, SliceWrapperMut};
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Decoder, Filter, Mode, Plan, Workspace};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// The crate's standard allocator, which is behind a feature that the library leaves off.
struct Heap;

#[derive(Default)]
struct Cell<T>(Vec<T>);

impl<T> SliceWrapper<T> for Cell<T> {
    fn slice(&self) -> &[T] {
        &self.0
    }
}

impl<T> SliceWrapperMut<T> for Cell<T> {
    fn slice_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Clone + Default> Allocator<T> for Heap {
    type AllocatedMemory = Cell<T>;

    fn alloc_cell(&mut self, len: usize) -> Cell<T> {
        Cell(vec![T::default(); len])
    }

    fn free_cell(&mut self, _: Cell<T>) {}
}

/// Both sides stream the output through a buffer that they keep, and return its size.
#[inline(never)]
fn bare(raw: &[u8], chunk: &mut [u8]) -> u64 {
    let mut state = BrotliState::new(Heap, Heap, Heap);
    let (mut left, mut consumed, mut total) = (raw.len(), 0, 0);
    loop {
        let (mut room, mut written) = (chunk.len(), 0);
        let result = brotli_decompressor::BrotliDecompressStream(
            &mut left,
            &mut consumed,
            raw,
            &mut room,
            &mut written,
            chunk,
            &mut total,
            &mut state,
        );
        black_box(&*chunk);
        if !matches!(result, BrotliResult::NeedsMoreOutput) {
            return total as u64;
        }
    }
}

#[inline(never)]
fn metered(raw: &[u8], workspace: &mut Workspace, budget: &Budget<'_>) -> u64 {
    let brotli = Filter::named(b"BrotliDecode").expect("a known filter");
    let plan = Plan::new([brotli], Mode::Strict).expect("a valid chain");
    let mut decoder = Decoder::new(&plan, workspace).expect("enough memory");
    decoder.count(budget, raw, true).expect("sound Brotli data");
    decoder.report().output_bytes
}

fn main() -> std::io::Result<()> {
    const ROUNDS: u64 = 9;
    let (mut chunk, mut workspace) = (vec![0; CHUNK_BYTES], Workspace::new());
    println!("{:>10} {:>10} {:>12}  file", "bytes", "work", "time / bare");
    for path in std::env::args().skip(1) {
        let (raw, budget) = (std::fs::read(&path)?, Budget::new(u64::MAX));
        let (mut best_bare, mut best_metered) = (Duration::MAX, Duration::MAX);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            let expected = bare(&raw, &mut chunk);
            let middle = Instant::now();
            assert_eq!(metered(&raw, &mut workspace, &budget), expected);
            best_metered = best_metered.min(middle.elapsed());
            best_bare = best_bare.min(middle - start);
        }
        let (bytes, work) = (budget.decoded_bytes() / ROUNDS, budget.work() / ROUNDS);
        println!(
            "{bytes:>10} {work:>10} {:>12.3}  {path}",
            best_metered.div_duration_f64(best_bare)
        );
    }
    Ok(())
}
