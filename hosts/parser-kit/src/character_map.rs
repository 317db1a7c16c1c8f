//! Prices a `/ToUnicode` map (ISO 32000-1, 9.10.3) before a host parses it.
//!
//! A few bytes can ask much of a host. Both make an entry for every code of a range. lopdf also
//! copies a range's array of strings each time that a later entry splits the range, and tries every
//! code space on every byte that it decodes.

use crate::content::is_line_end;
use crate::memory::PER_LOOSE_BYTE;
use crate::{File, Lease, Result};
use pdfbound::streams::is_white_space;
use pdfbound_document::Value;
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
    max_span: u64,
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

#[derive(Clone, Copy)]
enum Section {
    CodeSpaces,
    Characters,
    Ranges,
}

const SECTIONS: [(&[u8], Section); 3] = [
    (b"begincodespacerange", Section::CodeSpaces),
    (b"beginbfchar", Section::Characters),
    (b"beginbfrange", Section::Ranges),
];

impl Measures {
    fn of(mut text: &[u8], max_span: u64) -> Self {
        let mut measures = Self { max_span, ..Self::default() };
        while let Some((&first, after)) = text.split_first() {
            let Some(&(keyword, section)) = SECTIONS.iter().find(|it| text.starts_with(it.0))
            else {
                measures.loose_bytes += u64::from(!is_white_space(first));
                text = after;
                continue;
            };
            text = &text[keyword.len()..];
            while let Some(rest) = measures.entry(section, text) {
                text = rest;
            }
            if measures.unknown_bytes == 0 && !skip_space(text).starts_with(b"end") {
                // `pdf` goes on through other kinds of object, so the rest may be anything.
                measures.unknown_bytes = text.len() as u64;
                measures.codes += text.len() as u64 * UNKNOWN_CODES_PER_BYTE;
            }
        }
        measures
    }

    /// Measures the entry at the start of `text`, and returns what follows it.
    fn entry<'t>(&mut self, section: Section, mut text: &'t [u8]) -> Option<&'t [u8]> {
        let first = self.string(&mut text)?.code;
        let second = self.string(&mut text)?.code;
        match section {
            Section::CodeSpaces => self.code_spaces += 1,
            Section::Characters => {
                self.codes += 1;
                self.place(first, first);
            }
            Section::Ranges => {
                let span = u64::from(second.saturating_sub(first)) + 1;
                self.place(first, second);
                if let Some(items) = skip_space(text).strip_prefix(b"[") {
                    text = items;
                    let mut bytes = 0;
                    while let Some(item) = self.string(&mut text) {
                        bytes += ITEM_BYTES + item.len;
                    }
                    text = skip_space(text).strip_prefix(b"]")?;
                    self.largest_array = self.largest_array.max(bytes);
                    self.arrays.insert(first, second);
                    // lopdf steps through the whole span, however short the array is.
                    self.codes += span;
                } else {
                    self.string(&mut text)?;
                    self.codes += span.min(self.max_span);
                }
            }
        }
        Some(text)
    }

    /// Notes an entry for these codes. From the first overlap on, each may split an array.
    fn place(&mut self, first: u32, last: u32) {
        let before = self.arrays.range(..=last).next_back();
        self.has_overlap |= last < first || before.is_some_and(|(_, &end)| end >= first);
        if self.has_overlap {
            self.copied += self.largest_array;
        }
    }

    /// Takes a hexadecimal string from the start of `text`.
    fn string(&mut self, text: &mut &[u8]) -> Option<Hex> {
        let inside = skip_space(text).strip_prefix(b"<")?;
        let end =
            inside.iter().position(|&byte| !byte.is_ascii_hexdigit() && !is_white_space(byte))?;
        *text = inside[end..].strip_prefix(b">")?;
        let (mut code, mut digits) = (0u32, 0u64);
        for digit in inside[..end].iter().filter_map(|&byte| char::from(byte).to_digit(16)) {
            code = code << 4 | digit;
            digits += 1;
        }
        // A missing last digit is 0.
        let hex = Hex { code: code << (digits % 2 * 4), len: digits.div_ceil(2) };
        self.strings += 1;
        self.longest = self.longest.max(hex.len);
        Some(hex)
    }
}

struct Hex {
    /// Its last four bytes.
    code: u32,
    len: u64,
}

fn skip_space(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_white_space(byte)).count()..]
}
