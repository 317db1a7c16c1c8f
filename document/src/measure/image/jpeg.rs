//! `DCTDecode` (ITU-T T.81, annex B): the markers from the start of the image to its end.
//!
//! A marker is `FF` and a code. Most are followed by a length that counts itself. Decoders pass
//! over anything between markers, so coded data and junk are the same thing here.

use super::findings::{Findings, Shape};
use super::records::{Advance, Format, number, search};

/// A decoder goes over the whole image for each scan. Encoders write about ten.
const MAX_SCANS: u64 = 500;
/// This many scans of a component cost about as much as turning it into pixels.
const SCANS_PER_DECODING: u64 = 8;

/// The most rows or columns that libjpeg takes. A sheet-fed scanner writes the frame header before
/// the page has ended, with a height above this as a placeholder.
const MAX_SIDE: u64 = 65_500;

const START_OF_IMAGE: u8 = 0xd8;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
const NUMBER_OF_LINES: u8 = 0xdc;

#[derive(Default)]
pub(super) struct Jpeg {
    /// The offset of the start-of-image marker.
    start: Option<u64>,
    scans: u64,
    /// The components of all the scans together.
    scanned_components: u64,
    /// A placeholder for the height, until the true one is known. Otherwise 0.
    placeholder: u64,
}

impl Format for Jpeg {
    fn read(&mut self, bytes: &[u8], offset: u64, findings: &mut Findings) -> Option<Advance> {
        if self.start.is_none() {
            if let Some(junk) = search(bytes, [0xff, START_OF_IMAGE]) {
                return Some(junk);
            }
            self.start = Some(offset);
        }
        if *bytes.first()? != 0xff {
            return Some(Advance::Search(memchr::memchr(0xff, bytes).unwrap_or(bytes.len())));
        }
        let segment = || Some(Advance::Record(2 + number(bytes, 2, 2)?.max(2)));
        match *bytes.get(1)? {
            0xff => Some(Advance::Record(1)),
            // What follows the image may be anything: cameras put a video there.
            END_OF_IMAGE if self.scans > 0 => Some(Advance::Last(2)),
            // An inline image that lacks its end has run into the next one.
            START_OF_IMAGE if self.scans > 0 && findings.is_embedded => Some(Advance::Last(0)),
            // The frame headers, and the header of a hierarchy of frames.
            0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf | 0xde => {
                self.frame(bytes, findings)
            }
            START_OF_SCAN => {
                let header = segment()?;
                self.scanned_components += number(bytes, 4, 1)?.clamp(1, 4);
                self.scans += 1;
                findings.limit(self.scans, MAX_SCANS, "the JPEG image has more than 500 scans");
                Some(header)
            }
            // libjpeg steps over such a segment by its length, and other decoders do not.
            NUMBER_OF_LINES if !findings.has_header => {
                findings.doubt = Some("the JPEG data gives a late height before its frame header");
                segment()
            }
            NUMBER_OF_LINES => {
                let height = number(bytes, 4, 2)?;
                findings.grow(Shape { height, ..Shape::default() });
                if height > 0 {
                    self.placeholder = 0;
                }
                Some(Advance::Record(6))
            }
            // Tables, the restart interval, application data and comments.
            0xc4 | 0xcc | 0xdb | 0xdd | 0xe0..=0xef | 0xfe => segment(),
            // A decoder that gets past an unknown marker does not take it to have a length.
            _ => Some(Advance::Record(2)),
        }
    }
}

impl Jpeg {
    /// A placeholder that nothing has replaced is the height. Each scan goes over all of it.
    pub(super) fn finish(&self, findings: &mut Findings) {
        findings.grow(Shape { height: self.placeholder, ..Shape::default() });
        let scanned = Shape { components: self.scanned_components, bits: 8, ..findings.shape() };
        findings.effort = scanned.bytes() / SCANS_PER_DECODING;
    }

    /// B.2.2: length, precision, lines, samples per line, and three bytes for each component.
    fn frame(&mut self, bytes: &[u8], findings: &mut Findings) -> Option<Advance> {
        let components = number(bytes, 9, 1)?;
        let length = number(bytes, 2, 2)?;
        // Not every decoder checks the length. But in junk or damaged data, only the length tells
        // a header from chance.
        let is_expected = self.start == Some(0) && self.scans == 0;
        if length != 8 + 3 * components && !is_expected {
            return Some(Advance::Record(2));
        }
        let (width, mut height) = (number(bytes, 7, 2)?, number(bytes, 5, 2)?);
        let bits = number(bytes, 4, 1)?.clamp(8, 16);
        if height > MAX_SIDE && width <= MAX_SIDE {
            // A dictionary that understates the width is not believed about the height either.
            let is_declared = findings.declared.height > 0 && findings.declared.width >= width;
            if !is_declared {
                self.placeholder = self.placeholder.max(height);
            }
            height = 0;
        }
        findings.grow(Shape { width, height, components, bits });
        findings.has_header = true;
        Some(Advance::Record(10 + 3 * components))
    }
}
