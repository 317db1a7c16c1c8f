//! Turns the chunks of a cross-reference stream into rows of the table (ISO 32000-1, 7.5.8).

use super::{Location, Table};
use crate::Value;
use crate::error::Result;

const MAX_FIELD_BYTES: usize = 8;

/// A run of consecutive object numbers.
struct Subsection {
    next: u32,
    left: u32,
}

pub(super) struct Rows {
    layout: Layout,
    /// The subsections still to come, last one first.
    subsections: Vec<Subsection>,
    /// The start of a row that lies across two chunks.
    partial: Vec<u8>,
    /// A free row matters only if it hides an older one.
    keep_free: bool,
    /// The rows that the dictionary announces, and the bytes that have come.
    count: u64,
    bytes: u64,
    has_unknown_kind: bool,
    /// Whether the subsections are out of order, and so may list an object twice.
    pub(super) is_odd: bool,
}

#[derive(Clone, Copy)]
struct Layout {
    widths: [usize; 3],
    /// The offset that the file's own offsets count from.
    base: u64,
}

fn number(field: &[u8]) -> u64 {
    field.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

impl Layout {
    fn row_len(self) -> usize {
        self.widths.iter().sum()
    }

    #[inline]
    fn kind(self, row: &[u8]) -> u64 {
        if self.widths[0] == 0 { 1 } else { number(&row[..self.widths[0]]) }
    }

    #[inline]
    fn location(self, row: &[u8]) -> Option<Location> {
        let (second, third) = row[self.widths[0]..].split_at(self.widths[1]);
        match (self.kind(row), number(second), number(third)) {
            (1, offset @ 1.., generation) => Some(Location::File {
                offset: offset.saturating_add(self.base),
                generation: generation as u16,
            }),
            (2, container, index) => Some(Location::Packed {
                container: container.try_into().ok()?,
                index: index.try_into().unwrap_or(u32::MAX),
            }),
            _ => None,
        }
    }
}

impl Rows {
    /// `None` if the dictionary's `/W`, `/Index` or `/Size` is not usable.
    pub(super) fn new(dictionary: &Value, base: u64, keep_free: bool) -> Option<Self> {
        let width = |value: &Value| {
            usize::try_from(value.as_integer()?).ok().filter(|&width| width <= MAX_FIELD_BYTES)
        };
        let [kind, second, third] = dictionary.get("W").as_array()?.first_chunk()?;
        let layout = Layout { widths: [width(kind)?, width(second)?, width(third)?], base };
        if layout.row_len() == 0 {
            return None;
        }
        let whole = [Value::Integer(0), dictionary.get("Size").clone()];
        let index = match dictionary.get("Index") {
            Value::Null => &whole,
            index => index.as_array()?,
        };
        // A count beyond the rows that follow is found out when they end.
        let subsection = |[first, count]: &[Value; 2]| {
            let next = first.as_integer()?.try_into().ok()?;
            let left = count.as_integer()?.min(u32::MAX.into()).try_into().ok()?;
            Some(Subsection { next, left })
        };
        let mut subsections: Vec<Subsection> =
            index.as_chunks().0.iter().rev().map(subsection).collect::<Option<_>>()?;
        subsections.retain(|subsection| subsection.left > 0);
        let count = subsections.iter().map(|subsection| u64::from(subsection.left)).sum();
        let is_odd = subsections.windows(2).any(|pair| {
            let (later, earlier) = (&pair[0], &pair[1]);
            later.next < earlier.next.saturating_add(earlier.left)
        });
        let partial = Vec::new();
        Some(Self {
            layout,
            subsections,
            partial,
            keep_free,
            count,
            bytes: 0,
            has_unknown_kind: false,
            is_odd,
        })
    }

    /// What is wrong with the data, once it has ended.
    pub(super) fn fault(&self) -> Option<&'static str> {
        if !self.subsections.is_empty() {
            return Some("is cut short");
        }
        // Spare bytes and unknown kinds are each allowed. Together they show data that is still
        // encoded, as does exactly the byte that a PNG predictor adds to each row.
        let spare = self.bytes - self.count * self.layout.row_len() as u64;
        let is_encoded = (spare > 0 && self.has_unknown_kind) || (spare > 1 && spare == self.count);
        is_encoded.then_some("has lost a filter or its predictor")
    }

    /// Stores the rows in `chunk`, and says how many it looked at without asking the table.
    pub(super) fn take(&mut self, mut chunk: &[u8], table: &mut Table) -> Result<u64> {
        let row_len = self.layout.row_len();
        let mut passed = 0;
        self.bytes += chunk.len() as u64;
        if !self.partial.is_empty() {
            let (missing, rest) = chunk.split_at(chunk.len().min(row_len - self.partial.len()));
            self.partial.extend_from_slice(missing);
            chunk = rest;
            if self.partial.len() == row_len {
                let row = std::mem::take(&mut self.partial);
                passed += self.store(&row, table)?;
            }
        }
        let (whole, rest) = chunk.split_at(chunk.len() - chunk.len() % row_len);
        self.partial.extend_from_slice(rest);
        Ok(passed + self.store(whole, table)?)
    }

    fn store(&mut self, rows: &[u8], table: &mut Table) -> Result<u64> {
        let layout = self.layout;
        let mut passed = 0;
        for row in rows.chunks_exact(layout.row_len()) {
            let Some(subsection) = self.subsections.last_mut() else { break };
            let number = subsection.next;
            subsection.next = number.saturating_add(1);
            subsection.left -= 1;
            if subsection.left == 0 {
                self.subsections.pop();
            }
            let mut location = || {
                self.has_unknown_kind |= layout.kind(row) > 2;
                layout.location(row)
            };
            if self.keep_free {
                table.add(number, location)?;
            } else {
                passed += 1;
                if let Some(location) = location() {
                    table.add(number, || Some(location))?;
                }
            }
        }
        Ok(passed)
    }
}
