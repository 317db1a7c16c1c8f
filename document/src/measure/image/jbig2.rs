//! `JBIG2Decode` (ITU-T T.88, clause 7): the header of each segment, and the start of its data.

use super::findings::{Findings, Shape};
use super::records::{Advance, Format, number, search};

/// A whole book that shares one dictionary has some hundred thousand symbols.
const MAX_SYMBOLS: u64 = 1 << 21;
/// A page of small print has some ten thousand.
const MAX_SYMBOL_USES: u64 = 1 << 24;
const MAX_SEGMENTS: u64 = 1 << 16;
/// The regions together may have four times the limit, or this many bytes if that is more.
const MIN_REGION_BYTES: u64 = 64 << 20;

/// A height or a length that the encoder did not know yet.
const UNKNOWN: u64 = 0xffff_ffff;
const FILE_HEADER: &[u8] = b"\x97JB2\r\n\x1a\n";
/// The region information field (7.4.1): width, height, x, y and a byte of flags.
const REGION_FIELD: usize = 17;

#[derive(Clone, Copy, Default)]
enum Place {
    /// At a segment's number.
    #[default]
    Header,
    /// At its page number, after the list of segments that it refers to.
    Page { flags: u8 },
    /// In a generic region of unknown length (7.2.7), which ends with a marker and a row count.
    OpenRegion { marker: [u8; 2], width: u64, top: u64 },
}

#[derive(Clone, Default)]
pub(super) struct Jbig2 {
    place: Place,
    /// Whether the page's height is unknown, so that it grows to hold each region.
    page_grows: bool,
    segments: u64,
    symbols: u64,
    symbol_uses: u64,
    region_bytes: u64,
    max_region_bytes: u64,
}

impl Format for Jbig2 {
    fn read(&mut self, bytes: &[u8], offset: u64, findings: &mut Findings) -> Option<Advance> {
        match self.place {
            // PDF leaves the file header out (D.3), but some decoders accept one.
            Place::Header if offset == 0 && bytes.get(..8)? == FILE_HEADER => {
                let has_page_count = bytes.get(8)? & 2 == 0;
                Some(Advance::Record(if has_page_count { 13 } else { 9 }))
            }
            Place::Header => self.header(bytes, findings),
            Place::Page { flags } => {
                let page_field = if flags & 0x40 == 0 { 1 } else { 4 };
                let length = number(bytes, page_field, 4)?;
                let skipped =
                    self.data(flags & 0x3f, length, &bytes[page_field + 4..], findings)?;
                Some(Advance::Record(page_field as u64 + 4 + skipped))
            }
            Place::OpenRegion { marker, width, top } => {
                if let Some(passed) = search(bytes, marker) {
                    return Some(passed);
                }
                self.region(width, number(bytes, 2, 4)?, top, findings);
                self.place = Place::Header;
                Some(Advance::Record(6))
            }
        }
    }
}

impl Jbig2 {
    pub(super) fn new(limit: u64) -> Self {
        Self { max_region_bytes: limit.saturating_mul(4).max(MIN_REGION_BYTES), ..Self::default() }
    }

    /// The reader for the image's own data, which starts a segment wherever the globals stopped.
    pub(super) fn after_globals(&self) -> Self {
        Self { place: Place::Header, ..self.clone() }
    }

    /// 7.2.2 to 7.2.5: number, flags, a count of segments with a flag for each, and their numbers.
    fn header(&mut self, bytes: &[u8], findings: &mut Findings) -> Option<Advance> {
        let (referred, count_field) = match number(bytes, 5, 1)? >> 5 {
            7 => {
                let referred = number(bytes, 5, 4)? & 0x1fff_ffff;
                (referred, 4 + (referred + 1).div_ceil(8))
            }
            referred => (referred, 1),
        };
        let number_field = match number(bytes, 0, 4)? {
            0..=256 => 1,
            257..=65_536 => 2,
            _ => 4,
        };
        self.place = Place::Page { flags: bytes[4] };
        self.segments += 1;
        findings.limit(self.segments, MAX_SEGMENTS, "the JBIG2 image has over 65,536 segments");
        Some(Advance::Record(5 + count_field + referred * number_field))
    }

    /// Reads the start of a segment's data, and says how much to skip. Like some decoders, it reads
    /// the fields even where the segment's length is too short for them.
    fn data(&mut self, kind: u8, length: u64, data: &[u8], findings: &mut Findings) -> Option<u64> {
        match kind {
            0 => self.symbol_dictionary(data, findings)?,
            4 | 6 | 7 => {
                self.text(data, findings)?;
                self.region_field(data, findings)?;
            }
            // 7.4.4.1: the patterns are decoded as one bitmap, side by side.
            16 => {
                let width = (number(data, 3, 4)? + 1) * number(data, 1, 1)?;
                self.side_bitmap(Shape::bitmap(width, number(data, 2, 1)?), findings);
            }
            // 7.4.5.1: a halftone has a grid of grey values.
            20 | 22 | 23 => {
                let width = number(data, REGION_FIELD + 1, 4)?;
                let height = number(data, REGION_FIELD + 5, 4)?;
                self.side_bitmap(Shape { width, height, components: 1, bits: 8 }, findings);
                self.region_field(data, findings)?;
            }
            38 | 39 if length == UNKNOWN => {
                let is_fax_coded = data.get(REGION_FIELD)? & 1 == 1;
                if number(data, 4, 4)? != UNKNOWN {
                    self.region_field(data, findings)?;
                }
                self.place = Place::OpenRegion {
                    marker: if is_fax_coded { [0, 0] } else { [0xff, 0xac] },
                    width: number(data, 0, 4)?,
                    top: number(data, 12, 4)?,
                };
                return Some(REGION_FIELD as u64 + 1);
            }
            36 | 38 | 39 | 40 | 42 | 43 => self.region_field(data, findings)?,
            48 => self.page(data, findings)?,
            // 7.4.10: the last row of a stripe.
            50 if self.page_grows => findings.grow(Shape::bitmap(0, number(data, 0, 4)? + 1)),
            _ => {}
        }
        self.place = Place::Header;
        Some(length)
    }

    /// 7.4.8: width, height, two resolutions, flags, and the most rows in a stripe.
    fn page(&mut self, data: &[u8], findings: &mut Findings) -> Option<()> {
        let height = number(data, 4, 4)?;
        let rows = if height == UNKNOWN { number(data, 17, 2)? & 0x7fff } else { height };
        self.page_grows = height == UNKNOWN;
        let page = Shape::bitmap(number(data, 0, 4)?, rows);
        findings.grow(page);
        findings.has_header = true;
        self.add_bytes(page.bytes(), findings);
        Some(())
    }

    /// 7.4.2.1: flags, the template pixels that they call for, and the counts of exported and of
    /// new symbols.
    fn symbol_dictionary(&mut self, data: &[u8], findings: &mut Findings) -> Option<()> {
        let flags = number(data, 0, 2)?;
        let (is_huffman, template) = (flags & 1 != 0, flags >> 10 & 3);
        let pixels = match (is_huffman, template) {
            (true, _) => 0,
            (false, 0) => 8,
            (false, _) => 2,
        };
        let refinement_pixels = if flags & 2 != 0 && flags & 0x1000 == 0 { 4 } else { 0 };
        let at = 2 + pixels + refinement_pixels;
        let (exported, new) = (number(data, at, 4)?, number(data, at + 4, 4)?);
        self.symbols = self.symbols.saturating_add(new);
        let most = self.symbols.max(exported);
        findings.limit(most, MAX_SYMBOLS, "the JBIG2 image has over 2,097,152 symbols");
        Some(())
    }

    /// 7.4.3.1: flags, the Huffman flags and template pixels that they call for, and a count.
    fn text(&mut self, data: &[u8], findings: &mut Findings) -> Option<()> {
        let flags = number(data, REGION_FIELD, 2)?;
        let huffman_flags = if flags & 1 != 0 { 2 } else { 0 };
        let refinement_pixels = if flags & 2 != 0 && flags & 0x8000 == 0 { 4 } else { 0 };
        let uses = number(data, REGION_FIELD + 2 + huffman_flags + refinement_pixels, 4)?;
        self.symbol_uses = self.symbol_uses.saturating_add(uses);
        let excess = "the JBIG2 image places over 16,777,216 symbols";
        findings.limit(self.symbol_uses, MAX_SYMBOL_USES, excess);
        Some(())
    }

    fn region_field(&mut self, data: &[u8], findings: &mut Findings) -> Option<()> {
        self.region(number(data, 0, 4)?, number(data, 4, 4)?, number(data, 12, 4)?, findings);
        Some(())
    }

    /// A region is decoded whole, however little of it lies on the page.
    fn region(&mut self, width: u64, height: u64, top: u64, findings: &mut Findings) {
        findings.grow(Shape::bitmap(width, if self.page_grows { top + height } else { height }));
        self.add_bytes(Shape::bitmap(width, height).bytes(), findings);
    }

    fn side_bitmap(&mut self, shape: Shape, findings: &mut Findings) {
        findings.side_bytes = findings.side_bytes.max(shape.bytes());
        self.add_bytes(shape.bytes(), findings);
    }

    fn add_bytes(&mut self, bytes: u64, findings: &mut Findings) {
        self.region_bytes = self.region_bytes.saturating_add(bytes);
        // An ordinary image has a page, and regions that cover it once.
        findings.effort = self.region_bytes / 2;
        let excess = "the JBIG2 image's regions add up to over four times the limit on an image";
        findings.limit(self.region_bytes, self.max_region_bytes, excess);
    }
}
