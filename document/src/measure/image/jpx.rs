//! `JPXDecode` (ITU-T T.800): the boxes of annex I, if any, and annex A's markers of size and style.
//!
//! The size is that of the reference grid, since a decoder scales subsampled components up to it.

use super::findings::{Findings, Shape};
use super::jpx_style::{COMPONENT_STYLE_MARKER, Styles, Tiles};
use super::records::{Advance, Format, number};

/// A decoder keeps parameters for each component of each tile before it decodes any. The format
/// allows 65,535 tiles, so this passes all of them in four components.
const MAX_TILE_COMPONENTS: u64 = 1 << 18;

/// The records of precincts and code blocks may take as much as the limit, or this if it is more.
const MIN_RECORD_BYTES: u64 = 64 << 20;
/// The work of pricing a coding style.
const STYLE_WORK: u64 = 1024;

const START_OF_CODESTREAM: [u8; 2] = [0xff, 0x4f];
const SIZE_MARKER: [u8; 2] = [0xff, 0x51];

#[derive(Default)]
enum Place {
    #[default]
    Boxes,
    /// Where a codestream should start.
    Start,
    /// Anywhere else in a codestream, or in data that makes no sense as boxes.
    Codestream,
    /// In the list of components of a `SIZ` marker.
    Components { left: u64 },
}

#[derive(Default)]
pub(super) struct Jpx {
    place: Place,
    /// Where the last box that holds others ends.
    parent_end: u64,
    /// The components that a palette adds: it turns one into several.
    added_components: u64,
    tiles: Tiles,
    styles: Styles,
}

impl Format for Jpx {
    fn read(&mut self, bytes: &[u8], offset: u64, findings: &mut Findings) -> Option<Advance> {
        match self.place {
            Place::Boxes => self.read_box(bytes, offset, findings),
            Place::Start
                if bytes.get(..4)? == [START_OF_CODESTREAM, SIZE_MARKER].as_flattened() =>
            {
                self.size(&bytes[2..], findings)?;
                Some(Advance::Record(42))
            }
            Place::Start => {
                self.place = Place::Codestream;
                Some(Advance::Record(0))
            }
            Place::Codestream => {
                if let Some(passed) = to_next_marker(bytes) {
                    return Some(passed);
                } else if !bytes.starts_with(&SIZE_MARKER) {
                    return self.style(bytes, findings);
                }
                // Coded data may hold these two bytes by chance, but not with a length that fits.
                let components = number(bytes, 38, 2)?;
                if components > 255 || number(bytes, 2, 2)? != 38 + 3 * components {
                    return Some(Advance::Record(2));
                }
                self.size(bytes, findings)?;
                Some(Advance::Record(40))
            }
            Place::Components { left: 0 } => {
                self.place = Place::Codestream;
                Some(Advance::Record(0))
            }
            Place::Components { left } => {
                findings.grow(Shape { bits: depth(*bytes.first()?), ..Shape::default() });
                self.place = Place::Components { left: left - 1 };
                Some(Advance::Record(3))
            }
        }
    }
}

impl Jpx {
    /// I.4: a length that counts the head, and a type. A length of 1 stands for a longer field
    /// after the type, and 0 for the rest of the data.
    fn read_box(&mut self, bytes: &[u8], offset: u64, findings: &mut Findings) -> Option<Advance> {
        let kind = bytes.get(4..8)?;
        if offset == 0 && kind != b"jP  " {
            self.place = Place::Start;
            return Some(Advance::Record(0));
        }
        let (head, length) = match number(bytes, 0, 4)? {
            1 => (16, number(bytes, 8, 8)?),
            length => (8, length),
        };
        let body = &bytes[head..];
        let head = head as u64;
        let end = offset.saturating_add(length);
        if offset < self.parent_end && end > self.parent_end {
            findings.doubt =
                Some("a box of the JPEG 2000 data is longer than the one that holds it");
        }
        match kind {
            b"jp2h" | b"jpch" => {
                self.parent_end = self.parent_end.max(end);
                return Some(Advance::Record(head));
            }
            b"jp2c" => {
                self.place = Place::Start;
                return Some(Advance::Record(head));
            }
            b"ihdr" => findings.grow(Shape {
                height: number(body, 0, 4)?,
                width: number(body, 4, 4)?,
                components: number(body, 8, 2)?,
                bits: 0,
            }),
            b"pclr" => {
                let columns = body.get(3..3 + usize::from(*body.get(2)?))?;
                let bits = columns.iter().map(|&column| depth(column)).max().unwrap_or(0);
                findings.grow(Shape { bits, ..Shape::default() });
                let added = columns.len().saturating_sub(1) as u64;
                self.added_components = self.added_components.max(added);
            }
            _ => {}
        }
        if length < head {
            self.place = Place::Codestream;
        }
        Some(Advance::Record(length.max(head)))
    }

    /// A.5.1: after the marker, length and capabilities come four pairs of x and y: the grid's
    /// size, the image's offset, a tile's size and the tiles' offset. Then the component count.
    fn size(&mut self, bytes: &[u8], findings: &mut Findings) -> Option<()> {
        let components = number(bytes, 38, 2)?;
        let axis = |at: usize| {
            let field = |pair: usize| number(bytes, at + 8 * pair, 4);
            let tiles = field(0)?.saturating_sub(field(3)?).div_ceil(field(2)?.max(1));
            let side = field(0)?.saturating_sub(field(1)?);
            Some((side, tiles, side.min(field(2)?)))
        };
        let (width, across, tile_width) = axis(6)?;
        let (height, down, tile_height) = axis(10)?;
        let count = (across * down).saturating_mul(components);
        self.tiles = Tiles { sides: [tile_width, tile_height], count, components };
        let channels = components + self.added_components;
        findings.grow(Shape { width, height, components: channels, bits: 0 });
        findings.has_header = true;
        findings.limit(
            count,
            MAX_TILE_COMPONENTS,
            "the JPEG 2000 image has more than 262,144 tiles, counting each component's",
        );
        self.place = Place::Components { left: components };
        Some(())
    }

    fn style(&mut self, bytes: &[u8], findings: &mut Findings) -> Option<Advance> {
        self.styles.read(bytes, self.tiles)?;
        findings.work += STYLE_WORK;
        findings.effort = self.styles.price();
        findings.limit(
            findings.effort,
            findings.max_bytes.max(MIN_RECORD_BYTES),
            "the JPEG 2000 image's precincts and code blocks take more than the limit on an image",
        );
        Some(Advance::Record(2))
    }
}

/// The way to the next marker of size or style, or `None` if `bytes` start with one.
fn to_next_marker(bytes: &[u8]) -> Option<Advance> {
    const BLOCK: usize = 32;
    let is_marker = |(&first, &code): (&u8, &u8)| {
        (first == 0xff) & (SIZE_MARKER[1]..=COMPONENT_STYLE_MARKER).contains(&code)
    };
    let pairs = |at: usize| bytes.iter().skip(at).zip(bytes.iter().skip(at + 1));
    // A block with no early exit is tested all at once.
    let mut at = 0;
    while let Some(block) = bytes.get(at..=at + BLOCK)
        && !block.iter().zip(&block[1..]).fold(false, |found, pair| found | is_marker(pair))
    {
        at += BLOCK;
    }
    match pairs(at).position(is_marker).map(|found| at + found) {
        Some(0) => None,
        found => Some(Advance::Search(found.unwrap_or(bytes.len().saturating_sub(1)))),
    }
}

/// The bits of a sample. The top bit of the field is its sign.
fn depth(field: u8) -> u64 {
    u64::from(field & 0x7f) + 1
}
