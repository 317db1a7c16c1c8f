//! Where a file's large objects lie, so that a fetch need not run on into one that nobody reads.
//!
//! It is only a hint. A wrong one changes what is fetched, and never what is read.

use super::ranges::MAX_FETCH;
use std::ops::{Range, RangeInclusive};

/// The sizes that count as large. Leaving out a part of a smaller object saves too little. A larger
/// one might take a request more, and what is fetched of it in vain is a sixteenth at most.
pub(super) const LARGE_BYTES: RangeInclusive<u64> = (16 << 10)..=MAX_FETCH;
/// A file of over 1 GiB gets longer blocks, and some of its shorter large objects go unnoticed.
const MAX_BLOCKS: u64 = 1 << 16;

#[derive(Default)]
pub(crate) struct Layout {
    /// Each reaches to the start of the next object. They are in the file's order.
    large: Vec<Range<u64>>,
}

impl Layout {
    /// Takes the objects' offsets in any order. A large object does not fit in a block, so it is
    /// enough to know the first and the last offset in each, and nothing is sorted.
    pub(crate) fn new(file_len: u64, offsets: impl Iterator<Item = u64>) -> Self {
        let block_bytes = file_len.div_ceil(MAX_BLOCKS).max(*LARGE_BYTES.start());
        let mut blocks = vec![Block::EMPTY; file_len.div_ceil(block_bytes) as usize];
        for offset in offsets.filter(|&offset| offset < file_len) {
            let block = &mut blocks[(offset / block_bytes) as usize];
            block.first = block.first.min(offset);
            block.last = block.last.max(offset);
        }
        blocks.retain(|block| block.first <= block.last);
        let gaps = blocks.windows(2).map(|pair| pair[0].last..pair[1].first);
        Self { large: gaps.filter(|gap| LARGE_BYTES.contains(&(gap.end - gap.start))).collect() }
    }

    /// The large object that has the byte at `at`.
    pub(super) fn large_at(&self, at: u64) -> Option<&Range<u64>> {
        let place = self.large.partition_point(|object| object.end <= at);
        self.large.get(place).filter(|object| object.start <= at)
    }

    /// Where the last large object that lies wholly before `at` ends, or 0.
    pub(super) fn end_of_large_before(&self, at: u64) -> u64 {
        let place = self.large.partition_point(|object| object.end <= at);
        self.large[..place].last().map_or(0, |object| object.end)
    }
}

/// The offsets of the first and the last object that begin in a stretch of the file.
#[derive(Clone, Copy)]
struct Block {
    first: u64,
    last: u64,
}

impl Block {
    const EMPTY: Self = Self { first: u64::MAX, last: 0 };
}
