//! The ranges of a remote file that were fetched lately. It turns the reader's small reads into few
//! and large requests.
//!
//! A fetch takes in more than was read, since the next objects are likely to be read too. That is
//! wasted where it ends inside a large object: a caller who wants only pages never looks there, and
//! one who wants the object needs another request in any case. Such a fetch stops soon after the
//! object begins.

use super::input::{MAX_READ, MIN_READ};
use super::layout::{LARGE_BYTES, Layout};
use super::port::Read;
use std::collections::VecDeque;
use std::ops::Range;

const MIN_FETCH: u64 = 64 << 10;
pub(super) const MAX_FETCH: u64 = 1 << 20;
const MAX_HELD_BYTES: usize = 4 << 20;
const MAX_HELD_RANGES: usize = 64;
const MAX_CREDIT: u64 = 4 * MIN_FETCH;

pub(super) struct Ranges {
    file_len: u64,
    /// Each range's start and bytes. The one that was used last comes first.
    held: VecDeque<(u64, Vec<u8>)>,
    /// The bytes fetched so far.
    pub(super) fetched: u64,
    /// How many bytes may still be fetched of large objects that nobody has asked for. A long
    /// read earns twice its size: it overshoots its stream, so a short fetch would cost a request.
    credit: u64,
}

fn span((start, bytes): &(u64, Vec<u8>)) -> Range<u64> {
    *start..start + bytes.len() as u64
}

/// How far past `end` the reader may read, if it goes on from `read` to there. Its windows double
/// while it goes on, and start small again after a large object that it passes over.
fn overshoot(read: &Read, end: u64, layout: &Layout) -> u64 {
    let began = match layout.large_at(read.at) {
        Some(object) => object.start,
        None => read.at.max(layout.end_of_large_before(end)),
    };
    2 * MIN_READ + (end - began).min(MAX_READ)
}

impl Ranges {
    pub(super) fn new(file_len: u64) -> Self {
        Self { file_len, held: VecDeque::new(), fetched: 0, credit: MAX_CREDIT }
    }

    /// Copies as many of the bytes at `at` as one held range has, and says how many.
    pub(super) fn copy(&mut self, at: u64, to: &mut [u8]) -> usize {
        let place = self.held.iter().position(|held| span(held).contains(&at));
        let Some(held) = place.and_then(|place| self.held.remove(place)) else { return 0 };
        let bytes = &held.1[(at - held.0) as usize..];
        let count = bytes.len().min(to.len());
        to[..count].copy_from_slice(&bytes[..count]);
        self.held.push_front(held);
        if to.len() as u64 >= *LARGE_BYTES.start() {
            self.credit = MAX_CREDIT.min(self.credit + 2 * count as u64);
        }
        count
    }

    /// What to fetch for the byte of `read` at `at`, which is not held.
    pub(super) fn wanted(&mut self, at: u64, read: &Read, layout: &Layout) -> Range<u64> {
        // The fetch before may have stopped short of this object, so one more takes all the rest.
        let entered = layout.large_at(read.at).filter(|object| {
            self.held.iter().map(span).any(|held| held.start < object.start && held.end == at)
        });
        let likely_end = entered.map_or(0, |object| object.end).max(read.likely_end);
        let mut wanted = self.ahead(at, likely_end);
        if let Some(unasked) = layout.large_at(wanted.end)
            && read.at < unasked.start
            && likely_end <= unasked.start
        {
            let read_end = read.at + read.buffer.len() as u64;
            let reach = unasked.start.saturating_add(overshoot(read, unasked.start, layout));
            let enough = read_end.max(reach);
            match self.credit.checked_sub(wanted.end.saturating_sub(enough)) {
                Some(left) => self.credit = left,
                None => wanted.end = enough,
            }
        }
        wanted
    }

    /// A fetch that goes on from a held range is twice as long as that one, and none takes in bytes
    /// that are held.
    fn ahead(&self, at: u64, likely_end: u64) -> Range<u64> {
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
