//! The index: what one verifying pass learnt about a container, so that a lookup needs no other.
//!
//! A container's *input* is its raw data. That decodes to a *header* of `/First` bytes, with an
//! entry for each object, and a *body* with the objects. The pass is *verifying* because it decodes
//! to the end, and gives no index unless the stream is sound, or in lenient mode repaired.
//!
//! The index's memory has five regions, in this order. The pass sets room for the checks aside,
//! appends the other four, and never moves a byte:
//!
//! | Region | Holds | So that a lookup |
//! |---|---|---|
//! | checks | the CRC-32 of the input so far, at even steps | can tell that the input has changed |
//! | table | the header's entries, packed | does not scan the header |
//! | starts | the entries' starts in order, if the header's are not | finds an object's end by bisection |
//! | held | the body, or its beginning | copies, and does not decode |
//! | points | states of the decoder, evenly spread | decodes from nearby |
//!
//! Any of them may be short or empty. That costs time, and never changes a result.

use crate::marks::{Check, Place, Point};
use crate::starts;
use crate::table::Table;
use core::fmt;
use core::num::NonZeroU64;
use core::ops::Range;
use pdfbound_objstm::parts::{Chunk, Order};
use pdfbound_objstm::{Container, Summary};

/// How an [`Index`] serves lookups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// The decoded data fits in the index, and is copied from there.
    Held,
    /// Decoding resumes at the nearest point.
    Resumed,
    /// The chain cannot resume, or no point fits, so a lookup that cannot go on from an earlier one
    /// decodes from the start.
    FullPass,
}

/// What one pass learnt about a container that passed its integrity policy. It lives in memory
/// only, and serves any number of [`IndexedLookup`](crate::IndexedLookup)s.
#[derive(Clone)]
pub struct Index<I> {
    pub(crate) memory: I,
    pub(crate) facts: Facts,
}

/// All of an index that is not in its memory.
#[derive(Clone)]
pub(crate) struct Facts {
    pub(crate) container: Container,
    pub(crate) summary: Summary,

    /// Where each region lies in the memory.
    pub(crate) checks: Range<usize>,
    pub(crate) table: Range<usize>,
    pub(crate) starts: Range<usize>,
    pub(crate) held: Range<usize>,
    pub(crate) points: Range<usize>,

    /// The bytes of input from one check to the next.
    pub(crate) check_stride: NonZeroU64,
    /// The input that the pass consumed, and the length of the data.
    pub(crate) end: Check,

    /// The count of entries in the header, and of those that are in the table.
    pub(crate) entries: u32,
    pub(crate) entries_in_table: u32,
    pub(crate) order: Order,
    /// Whether each entry's number is greater than the one before.
    pub(crate) numbers_ascend: bool,
}

impl<I: AsRef<[u8]>> Index<I> {
    /// How lookups are served.
    pub fn access(&self) -> Access {
        if self.facts.container.first() + self.facts.held.len() as u64 == self.decoded_len() {
            Access::Held
        } else if self.facts.points.is_empty() {
            Access::FullPass
        } else {
            Access::Resumed
        }
    }

    /// How much of the start of its memory the index needs. The host may free the rest.
    pub fn used_bytes(&self) -> usize {
        self.facts.points.end
    }

    /// The same index in other storage, which must begin with the same [used](Self::used_bytes)
    /// bytes.
    pub fn map<J>(self, convert: impl FnOnce(I) -> J) -> Index<J> {
        Index { memory: convert(self.memory), facts: self.facts }
    }

    /// The same index, borrowed for a lookup.
    pub fn borrowed(&self) -> Index<&[u8]> {
        Index { memory: self.memory.as_ref(), facts: self.facts.clone() }
    }

    /// The container that it was built for.
    pub fn container(&self) -> &Container {
        &self.facts.container
    }

    /// Whether it was built for `container`, whatever the limit on objects.
    pub fn is_for(&self, container: &Container) -> bool {
        let unlimited = |container: &Container| container.clone().with_max_object(u64::MAX);
        unlimited(container) == unlimited(self.container())
    }

    /// The length of the decoded stream, with its header.
    pub(crate) fn decoded_len(&self) -> u64 {
        self.facts.end.output
    }

    /// As much of the beginning of `range`, in the body, as the index holds.
    pub(crate) fn held(&self, range: Range<u64>) -> &[u8] {
        Chunk { at: self.facts.container.first(), bytes: self.region(&self.facts.held) }
            .within(range)
    }

    /// Where a new decoder would begin, to reach `position`.
    #[cfg(feature = "alloc")]
    pub(crate) fn resumes_at(&self, position: u64) -> u64 {
        self.last_point(|point| point.output <= position).map_or(0, |point| point.output)
    }

    /// A region is missing only if [`map`](Self::map) was misused. A lookup then finds nothing in
    /// it, and fails or decodes.
    fn region(&self, region: &Range<usize>) -> &[u8] {
        self.memory.as_ref().get(region.clone()).unwrap_or(&[])
    }

    pub(crate) fn table(&self) -> Table<'_> {
        Table::new(self.region(&self.facts.table))
    }

    /// The least start that is greater than `start`, in an index that has the sorted starts.
    pub(crate) fn start_after(&self, start: u64) -> Option<u64> {
        starts::after(self.region(&self.facts.starts), start)
    }

    /// The last point that is `usable`. It bisects, so all those before it must be usable too.
    pub(crate) fn last_point(&self, usable: impl Fn(&Point) -> bool) -> Option<Point<'_>> {
        let (records, _) = self.region(&self.facts.points).as_chunks();
        let count =
            records.partition_point(|record| Point::read(record).is_some_and(|p| usable(&p)));
        Point::read(records.get(count.checked_sub(1)?)?)
    }

    /// The first check that lies at or after `input`, and by which `output` bytes have come out.
    /// The end of the input is the last check.
    pub(crate) fn next_check(&self, input: u64, output: u64) -> Place {
        let Facts { container, check_stride, .. } = &self.facts;
        let (records, _) = self.region(&self.facts.checks).as_chunks();
        // Record 0 is one stride into the input.
        let by_input = (input - container.input().start).saturating_sub(1) / *check_stride;
        let by_output = records.partition_point(|record| Check::output_of(record) < output);
        let number = by_input.max(by_output as u64);
        match usize::try_from(number).ok().and_then(|number| records.get(number)) {
            Some(record) => Place {
                input: container.input().start + (number + 1) * check_stride.get(),
                crc: Check::crc_of(record),
            },
            None => self.facts.end.place,
        }
    }
}

impl<I> fmt::Debug for Index<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Facts { container, checks, table, starts, held, points, .. } = &self.facts;
        f.debug_struct("Index")
            .field("container", container)
            .field("checks", checks)
            .field("table", table)
            .field("starts", starts)
            .field("held", held)
            .field("points", points)
            .finish_non_exhaustive()
    }
}
