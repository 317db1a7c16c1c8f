//! The ranges of a remote file that were fetched lately. It turns the reader's small reads into few
//! and large requests.

use std::collections::VecDeque;
use std::ops::Range;

const MIN_FETCH: u64 = 64 << 10;
const MAX_FETCH: u64 = 1 << 20;
const MAX_HELD_BYTES: usize = 4 << 20;
const MAX_HELD_RANGES: usize = 64;

pub(super) struct Ranges {
    file_len: u64,
    /// Each range's start and bytes. The one that was used last comes first.
    held: VecDeque<(u64, Vec<u8>)>,
    /// The bytes fetched so far.
    pub(super) fetched: u64,
}

fn span((start, bytes): &(u64, Vec<u8>)) -> Range<u64> {
    *start..start + bytes.len() as u64
}

impl Ranges {
    pub(super) fn new(file_len: u64) -> Self {
        Self { file_len, held: VecDeque::new(), fetched: 0 }
    }

    /// Copies as many of the bytes at `at` as one held range has, and says how many.
    pub(super) fn copy(&mut self, at: u64, to: &mut [u8]) -> usize {
        let place = self.held.iter().position(|held| span(held).contains(&at));
        let Some(held) = place.and_then(|place| self.held.remove(place)) else { return 0 };
        let bytes = &held.1[(at - held.0) as usize..];
        let count = bytes.len().min(to.len());
        to[..count].copy_from_slice(&bytes[..count]);
        self.held.push_front(held);
        count
    }

    /// What to fetch for the byte at `at`, which is not held. A fetch that goes on from a held range
    /// is twice as long as that one, and none takes in bytes that are held.
    pub(super) fn wanted(&self, at: u64, likely_end: u64) -> Range<u64> {
        let spans = || self.held.iter().map(span);
        let continued = spans().find(|held| held.end == at);
        let grown = continued.map_or(0, |held| 2 * (held.end - held.start));
        let size = likely_end.saturating_sub(at).max(grown).clamp(MIN_FETCH, MAX_FETCH);
        let next = spans().map(|held| held.start).filter(|&start| start > at).min();
        let end = at.saturating_add(size).min(next.unwrap_or(self.file_len));
        if end < self.file_len {
            return at..end;
        }
        // A file is read from its end backwards, so the last fetch begins earlier.
        let previous = spans().map(|held| held.end).filter(|&end| end <= at).max();
        end.saturating_sub(MIN_FETCH).clamp(previous.unwrap_or(0), at)..end
    }

    /// Holds `bytes`, which were fetched from `start`. Short answers in a row become one range.
    pub(super) fn add(&mut self, start: u64, bytes: &[u8]) {
        self.fetched += bytes.len() as u64;
        match self.held.front_mut() {
            Some(held) if span(held).end == start && (held.1.len() as u64) < MIN_FETCH => {
                held.1.extend_from_slice(bytes);
            }
            _ => self.held.push_front((start, bytes.to_vec())),
        }
        while self.held.len() > MAX_HELD_RANGES
            || self.held.iter().map(|held| held.1.len()).sum::<usize>() > MAX_HELD_BYTES
        {
            self.held.pop_back();
        }
    }
}
