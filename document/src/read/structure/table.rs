//! Where each object is. Rows take 8 bytes each, in pages of 32 neighbouring numbers, so neither
//! their order in the file nor rows that newer ones supersede cost any memory.

use crate::error::{Error, Result};
use crate::prices;
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Settings};
use std::collections::BTreeMap;

/// ISO 32000-1, annex C. A byte limit above 128 MiB allows one object for each 16 bytes of it.
const MAX_OBJECTS: u64 = 8_388_607;
const LIMIT_BYTES_PER_OBJECT: u64 = 16;
/// Any file may have this many. Beyond it, a file cannot hold two objects a byte.
const FREE_OBJECTS: u64 = 1 << 18;
/// The shortest header, `1 0obj`, and one byte more.
const MIN_OBJECT_BYTES: u64 = 7;
const PAGE_ROWS: u32 = 32;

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

/// An object in the body of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Placed {
    pub(crate) offset: u64,
    pub(crate) number: u32,
}

/// The low two bits are the kind. Above them lie a generation and an offset (16 and 46 bits), or a
/// container, an index and `WAS_READ` (32, 29 and 1). What does not fit saturates, and is then found
/// wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Row(u64);

impl Row {
    const UNLISTED: Self = Self(0);
    const FREE: Self = Self(1);
    const FILE: u64 = 2;
    const PACKED: u64 = 3;
    const WAS_READ: u64 = 1 << 63;

    fn new(location: Option<Location>) -> Self {
        match location {
            None => Self::FREE,
            Some(Location::File { offset, generation }) => {
                Self(offset.min(u64::MAX >> 18) << 18 | u64::from(generation) << 2 | Self::FILE)
            }
            Some(Location::Packed { container, index }) => {
                let index = u64::from(index.min(u32::MAX >> 3));
                Self(index << 34 | u64::from(container) << 2 | Self::PACKED)
            }
        }
    }

    fn location(self) -> Option<Location> {
        let fields = self.0 >> 2;
        match self.0 & 3 {
            Self::FILE => Some(Location::File { offset: fields >> 16, generation: fields as u16 }),
            Self::PACKED => {
                let index = (fields >> 32) as u32 & (u32::MAX >> 3);
                Some(Location::Packed { container: fields as u32, index })
            }
            _ => None,
        }
    }

    fn is_in_file(self) -> bool {
        self.0 & 3 == Self::FILE
    }
}

type Page = [Row; PAGE_ROWS as usize];

#[derive(Clone)]
pub(crate) struct Table {
    pages: Vec<Page>,
    /// From an object's number over 32 to the place of its page.
    directory: BTreeMap<u32, u32>,
    /// The entry of the directory that was last written through.
    recent: Option<(u32, u32)>,
    rows: u64,
    in_file: u64,
    max_rows: u64,
    max_decoded: u64,
    /// The most rows that a file of this size may have, whatever the settings.
    max_for_size: u64,
    max_in_file: u64,
    max_pages: usize,
    work: u64,
}

impl Table {
    pub(crate) fn new(file_len: u64, settings: &Settings) -> Self {
        let most =
            MAX_OBJECTS.max(settings.max_decoded().saturating_sub(1) / LIMIT_BYTES_PER_OBJECT);
        let most = most.min(u32::MAX.into());
        Self {
            pages: Vec::new(),
            directory: BTreeMap::new(),
            recent: None,
            rows: 0,
            in_file: 0,
            max_rows: most,
            max_decoded: settings.max_decoded(),
            max_for_size: file_len.saturating_mul(2).saturating_add(FREE_OBJECTS),
            max_in_file: file_len / MIN_OBJECT_BYTES + 1,
            max_pages: (most / u64::from(PAGE_ROWS)) as usize + 1,
            work: 0,
        }
    }

    /// The number of rows, those of free objects included.
    pub(crate) fn len(&self) -> u64 {
        self.rows
    }

    /// The highest number that has a row.
    pub(crate) fn last_number(&self) -> u32 {
        let Some((&page, &place)) = self.directory.last_key_value() else { return 0 };
        let last = self.pages[place as usize].iter().rposition(|&row| row != Row::UNLISTED);
        page * PAGE_ROWS + last.unwrap_or(0) as u32
    }

    /// The work done since the last call.
    pub(crate) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// Lists an object, as free if it has no location, unless it is listed already. Sections are
    /// read from the newest, so that one wins.
    #[inline]
    pub(crate) fn add(
        &mut self,
        number: u32,
        row: impl FnOnce() -> Option<Location>,
    ) -> Result<()> {
        self.work += prices::ROW;
        if *self.row(number)? == Row::UNLISTED { self.set(number, row()) } else { Ok(()) }
    }

    /// Lists an object, in place of any earlier row.
    #[inline]
    pub(crate) fn set(&mut self, number: u32, location: Option<Location>) -> Result<()> {
        self.work += prices::STORED_ROW;
        let new = Row::new(location);
        let old = std::mem::replace(self.row(number)?, new);
        self.rows += u64::from(old == Row::UNLISTED);
        self.in_file = self.in_file + u64::from(new.is_in_file()) - u64::from(old.is_in_file());
        if self.rows > self.max_for_size {
            Err(Error::structure_limit("the file lists more objects than a file of its size may"))
        } else if self.rows > self.max_rows {
            Err(too_many(self.max_decoded))
        } else if self.in_file > self.max_in_file {
            Err(Error::Broken("the table lists more objects than fit in the file".to_owned()))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn row(&mut self, number: u32) -> Result<&mut Row> {
        let place = match self.recent {
            Some((page, place)) if page == number / PAGE_ROWS => place,
            _ => self.turn_to(number / PAGE_ROWS)?,
        };
        Ok(&mut self.pages[place as usize][(number % PAGE_ROWS) as usize])
    }

    /// The place of a page, which is made if it is new.
    fn turn_to(&mut self, page: u32) -> Result<u32> {
        self.work += prices::FAR_ROW;
        let place = match self.directory.get(&page) {
            Some(&place) => place,
            None => {
                let count = self.pages.len();
                if count == self.max_pages {
                    return Err(too_many(self.max_decoded));
                } else if count == self.pages.capacity() {
                    self.pages.try_reserve_exact(count.clamp(1, self.max_pages - count))?;
                }
                self.work += 2 * prices::FAR_ROW;
                self.pages.push([Row::UNLISTED; PAGE_ROWS as usize]);
                self.directory.insert(page, count as u32);
                count as u32
            }
        };
        self.recent = Some((page, place));
        Ok(place)
    }

    pub(crate) fn get(&self, number: u32) -> Option<Location> {
        let &place = self.directory.get(&(number / PAGE_ROWS))?;
        self.pages[place as usize][(number % PAGE_ROWS) as usize].location()
    }

    /// Marks an object in an object stream as read, and says whether that is news.
    pub(crate) fn is_first_reading(&mut self, number: u32) -> bool {
        let Some(&place) = self.directory.get(&(number / PAGE_ROWS)) else { return false };
        let row = &mut self.pages[place as usize][(number % PAGE_ROWS) as usize];
        let is_first = row.0 & (Row::WAS_READ | 3) == Row::PACKED;
        if is_first {
            row.0 |= Row::WAS_READ;
        }
        is_first
    }

    /// Where an object's header is, if it is in the body of the file.
    pub(crate) fn offset(&self, number: u32) -> Option<u64> {
        match self.get(number)? {
            Location::File { offset, .. } => Some(offset),
            Location::Packed { .. } => None,
        }
    }

    /// Every object that is in use, by number.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, Location)> {
        self.directory.iter().flat_map(|(&page, &place)| {
            let rows = self.pages[place as usize].iter().zip(0..PAGE_ROWS);
            rows.filter_map(move |(row, at)| Some((page * PAGE_ROWS + at, row.location()?)))
        })
    }

    /// The objects in the body of the file, in the file's order.
    pub(crate) fn in_file(&mut self) -> Result<Vec<Placed>> {
        let mut objects = Vec::new();
        objects.try_reserve_exact(self.in_file as usize)?;
        objects.extend(self.iter().filter_map(|(number, location)| match location {
            Location::File { offset, .. } => Some(Placed { offset, number }),
            Location::Packed { .. } => None,
        }));
        self.work += self.pages.len() as u64 * u64::from(PAGE_ROWS) * prices::ROW;
        if !objects.is_sorted() {
            self.work += self.in_file * u64::from(self.in_file.ilog2()) * prices::COMPARISON;
            objects.sort_unstable();
        }
        Ok(objects)
    }
}

fn too_many(max_decoded: u64) -> Error {
    let error = pdfbound::Error::over(Cause::StructureLimit, Setting::MaxDecoded, max_decoded);
    error.saying("the file lists more objects than the decoded-size limit allows").into()
}
