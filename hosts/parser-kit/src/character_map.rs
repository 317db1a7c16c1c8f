//! Prices a `/ToUnicode` map (ISO 32000-1, 9.10.3) before a host parses it.
//!
//! A few bytes can ask much of a host. Both make an entry for every code of a range. lopdf also
//! copies a range's array of strings each time that a later entry splits the range, and tries every
//! code space on every byte that it decodes.

use crate::content::is_line_end;
use crate::memory::PER_LOOSE_BYTE;
use crate::{File, Lease, Result};
use pdfbound_document::Value;
use pdfbound_document::font::{MapEntry, Section, read_map};
use std::collections::BTreeMap;

/// Neither host makes entries for more codes than this. lopdf adds 256 for a simple font.
const MAX_CODES: u64 = 1 << 16;
const SIMPLE_CODES: u64 = 256;
/// A range of `pdf`'s takes 9 bytes or more, and makes at most 256 entries.
const UNKNOWN_CODES_PER_BYTE: u64 = 32;
/// The memory of an entry apart from its string, and of a string in an array.
const ENTRY_BYTES: u64 = 176;
const ITEM_BYTES: u64 = 64;
/// The work of parsing a byte, and of making an entry apart from its string.
const BYTE_WORK: u64 = 8;
const ENTRY_WORK: u64 = 64;

/// A font's map, decoded.
#[derive(Debug)]
pub struct CharacterMap {
    /// The text for the host.
    pub bytes: Vec<u8>,
    _lease: Lease,
}

impl CharacterMap {
    /// The map that `entry` refers to, if that is a stream. Its comments are blanked. lopdf allows
    /// them between entries, so its maps can be priced only without them.
    pub fn read(file: &mut File<'_>, entry: &Value) -> Result<Option<Self>> {
        let Some(reference) = entry.as_reference() else { return Ok(None) };
        let Some(stream) = file.stream(reference.number)? else { return Ok(None) };
        let data = file.data(&stream, None).map(Some);
        let Some((mut bytes, lease)) = file.get_past(stream.number, data)? else { return Ok(None) };
        let mut in_comment = false;
        for byte in &mut bytes {
            in_comment = if in_comment { !is_line_end(*byte) } else { *byte == b'%' };
            if in_comment {
                *byte = b' ';
            }
        }
        Ok(Some(Self::new(bytes, lease)))
    }

    /// The map with this text.
    pub fn new(bytes: Vec<u8>, lease: Lease) -> Self {
        Self { bytes, _lease: lease }
    }

    /// Charges the work of parsing the map, and takes the memory for the result. The host makes
    /// at most `max_span` entries of a range that has one string.
    pub fn pay(&self, file: &File<'_>, max_span: u64) -> Result<MapPrice> {
        let len = self.bytes.len() as u64;
        file.handle.budget().charge_work(len * BYTE_WORK)?;
        // Measuring keeps a range for each array, which takes less than this.
        file.memory.check(len * 4)?;
        let measures = Measures::of(&self.bytes, max_span);

        let entries = measures.strings + measures.codes.min(MAX_CODES) + SIMPLE_CODES;
        let kept = entries.saturating_mul(ENTRY_BYTES + 2 * measures.longest);
        // lopdf may hold two copies of a map at once.
        let copies = measures.copied.saturating_mul(2);
        let unknown = measures.unknown_bytes * PER_LOOSE_BYTE;
        let lease = file.memory.lease(kept.saturating_add(copies).saturating_add(unknown))?;
        file.memory.check(measures.loose_bytes * PER_LOOSE_BYTE + len * 4)?;

        let work = (measures.codes + SIMPLE_CODES).saturating_mul(ENTRY_WORK + measures.longest);
        file.handle.budget().charge_work(work.saturating_add(measures.copied))?;
        let Measures { longest, code_spaces, .. } = measures;
        Ok(MapPrice { longest, code_spaces, _lease: lease })
    }
}

/// What a parsed map holds, and what using it costs.
#[derive(Debug)]
pub struct MapPrice {
    /// The most bytes of UTF-16 that one code stands for.
    pub longest: u64,
    /// How many ranges of codes it declares.
    pub code_spaces: u64,
    _lease: Lease,
}

#[derive(Default)]
struct Measures {
    /// The bytes that are not known to be strings of an entry, white space aside.
    loose_bytes: u64,
    /// The bytes after the first section that is not as the standard has it.
    unknown_bytes: u64,
    strings: u64,
    longest: u64,
    /// The codes that a host steps through.
    codes: u64,
    code_spaces: u64,
    /// The memory of the arrays that overlapping entries have copied.
    copied: u64,
    largest_array: u64,
    /// The first and last code of each range with an array, until an entry overlaps one.
    arrays: BTreeMap<u32, u32>,
    has_overlap: bool,
}

impl Measures {
    fn of(text: &[u8], max_span: u64) -> Self {
        let mut measures = Self::default();
        let rest = read_map(text, |entry| measures.add(entry, max_span));
        measures.loose_bytes = rest.loose_bytes;
        // `pdf` goes on through other kinds of object, so the rest may be anything.
        measures.unknown_bytes = rest.irregular_bytes;
        measures.codes += rest.irregular_bytes * UNKNOWN_CODES_PER_BYTE;
        measures
    }

    fn add(&mut self, entry: MapEntry, max_span: u64) {
        self.longest = self.longest.max(entry.longest);
        self.strings += 2;
        if entry.section == Section::CodeSpaces {
            self.code_spaces += 1;
            return;
        }
        self.place(entry.first, entry.last);
        let Some(items) = entry.items else {
            self.strings += u64::from(entry.section == Section::Ranges);
            self.codes += entry.codes().min(max_span);
            return;
        };
        self.strings += items;
        self.largest_array = self.largest_array.max(items * ITEM_BYTES + entry.string_bytes);
        self.arrays.insert(entry.first, entry.last);
        // lopdf steps through the whole span, however short the array is.
        self.codes += entry.codes();
    }

    /// Notes an entry for these codes. From the first overlap on, each may split an array.
    fn place(&mut self, first: u32, last: u32) {
        let before = self.arrays.range(..=last).next_back();
        self.has_overlap |= last < first || before.is_some_and(|(_, &end)| end >= first);
        if self.has_overlap {
            self.copied += self.largest_array;
        }
    }
}
