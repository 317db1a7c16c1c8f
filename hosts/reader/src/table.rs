//! Where each object is. It grows by the entries that were really read, 16 bytes each.

use crate::error::{Error, Result};

/// ISO 32000-1, annex C.
const MAX_ENTRIES: u64 = 8_388_607;
/// Any file may have this many. Beyond it, a file cannot hold two objects a byte.
const FREE_ENTRIES: u64 = 1 << 18;
pub(crate) const ENTRY_WORK: u64 = 24;

/// Where an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In the body of the file.
    File {
        /// The offset of its `N G obj`.
        offset: u64,
        /// Its generation number.
        generation: u16,
    },
    /// In an object stream.
    Packed {
        /// The object stream's number.
        container: u32,
        /// Its entry in that stream's header, as far as the file knows.
        index: u32,
    },
}

/// A flat form of a number and an optional `Location`, which would take 24 bytes.
#[derive(Clone, Copy)]
struct Row {
    place: u64,
    number: u32,
    generation: u16,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Free,
    File,
    Packed,
}

impl Row {
    fn new(number: u32, location: Option<Location>) -> Self {
        let (kind, place, generation) = match location {
            None => (Kind::Free, 0, 0),
            Some(Location::File { offset, generation }) => (Kind::File, offset, generation),
            Some(Location::Packed { container, index }) => {
                (Kind::Packed, u64::from(container) << 32 | u64::from(index), 0)
            }
        };
        Self { place, number, generation, kind }
    }

    fn location(&self) -> Option<Location> {
        match self.kind {
            Kind::Free => None,
            Kind::File => Some(Location::File { offset: self.place, generation: self.generation }),
            Kind::Packed => Some(Location::Packed {
                container: (self.place >> 32) as u32,
                index: self.place as u32,
            }),
        }
    }
}

pub(crate) struct Table {
    rows: Vec<Row>,
    limit: u64,
}

impl Table {
    pub(crate) fn new(file_len: u64) -> Self {
        Self {
            rows: Vec::new(),
            limit: file_len.saturating_mul(2).saturating_add(FREE_ENTRIES).min(MAX_ENTRIES),
        }
    }

    /// Adds an entry, which is free if it has no location. The earliest for a number wins.
    #[inline]
    pub(crate) fn push(&mut self, number: u32, location: Option<Location>) -> Result<()> {
        if self.rows.len() as u64 >= self.limit {
            return Err(Error::Limit(
                "the file lists more objects than the reader allows for its size",
            ));
        }
        self.rows.push(Row::new(number, location));
        Ok(())
    }

    /// Makes the latest entry for a number win instead.
    pub(crate) fn reverse(&mut self) {
        self.rows.reverse();
    }

    /// Readies the table for `get` and `iter`.
    pub(crate) fn seal(&mut self) {
        if !self.rows.is_sorted_by_key(|row| row.number) {
            self.rows.sort_by_key(|row| row.number);
        }
        self.rows.dedup_by_key(|row| row.number);
    }

    pub(crate) fn get(&self, number: u32) -> Option<Location> {
        self.rows[self.rows.binary_search_by_key(&number, |row| row.number).ok()?].location()
    }

    /// Whether there is an entry for `number`, free or not.
    pub(crate) fn lists(&self, number: u32) -> bool {
        self.rows.binary_search_by_key(&number, |row| row.number).is_ok()
    }

    pub(crate) fn replace(&mut self, number: u32, location: Location) {
        if let Ok(at) = self.rows.binary_search_by_key(&number, |row| row.number) {
            self.rows[at] = Row::new(number, Some(location));
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, Location)> {
        self.rows.iter().filter_map(|row| Some((row.number, row.location()?)))
    }

    /// The offsets and numbers of the objects in the body of the file, in the file's order.
    pub(crate) fn in_file(&self) -> Vec<(u64, u32)> {
        let in_file = self.rows.iter().filter(|row| matches!(row.kind, Kind::File));
        let mut objects: Vec<_> = in_file.map(|row| (row.place, row.number)).collect();
        objects.sort_unstable();
        objects
    }
}
