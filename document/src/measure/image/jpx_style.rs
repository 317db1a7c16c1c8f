//! What a JPEG 2000 coding style (ITU-T T.800, A.6.1 and A.6.2) asks of a decoder.
//!
//! A style cuts each resolution of each tile into precincts, and those into code blocks (annex B). A
//! decoder makes a record of every one before it reads any data, and goes through them for each layer.

use super::records::number;

/// The bytes of a record. OpenJPEG's code block takes about this much.
const RECORD_BYTES: u64 = 512;
/// What each layer adds to a record.
const LAYER_BYTES: u64 = 4;
const MAX_LEVELS: usize = 32;
/// The exponent of a precinct's side, where the style gives none.
const WHOLE: u8 = 15;

const STYLE_MARKER: u8 = 0x52;
pub(super) const COMPONENT_STYLE_MARKER: u8 = 0x53;

/// The tiles of a codestream.
#[derive(Clone, Copy, Default)]
pub(super) struct Tiles {
    /// The width and the height of one.
    pub(super) sides: [u64; 2],
    /// How many there are, counting each component's.
    pub(super) count: u64,
    pub(super) components: u64,
}

/// The dearest of the styles so far. It is taken to hold for every tile and component.
#[derive(Default)]
pub(super) struct Styles {
    records: u64,
    layers: u64,
}

impl Styles {
    /// Reads the marker that `bytes` start with. `None` if they are too few.
    ///
    /// Coded data may hold a marker's two bytes by chance, but not with every field in its range.
    pub(super) fn read(&mut self, bytes: &[u8], tiles: Tiles) -> Option<()> {
        let (flags, layers, style) = if *bytes.get(1)? == STYLE_MARKER {
            let is_order = *bytes.get(5)? <= 4;
            (is_order.then_some(bytes[4]), number(bytes, 6, 2)?, bytes.get(9..)?)
        } else {
            let field = if tiles.components > 256 { 2 } else { 1 };
            let is_component = number(bytes, 4, field)? < tiles.components;
            (is_component.then_some(*bytes.get(4 + field)?), 1, bytes.get(5 + field..)?)
        };
        let &[levels, width, height, _, _] = style.first_chunk()?;
        let levels = usize::from(levels);
        let Some(flags) = flags.filter(|&flags| flags < 8 && bytes[2] == 0) else {
            return Some(());
        };
        if levels > MAX_LEVELS || width > 8 || height > 8 {
            return Some(());
        }
        let precincts = match flags & 1 {
            0 => &[WHOLE << 4 | WHOLE; MAX_LEVELS + 1][..=levels],
            _ => style.get(5..=5 + levels)?,
        };
        let records = records(tiles, [width + 2, height + 2], precincts);
        self.records = self.records.max(records.saturating_mul(tiles.count));
        self.layers = self.layers.max(layers);
        Some(())
    }

    /// The memory and time of the records, as bytes.
    pub(super) fn price(&self) -> u64 {
        self.records.saturating_mul(RECORD_BYTES + self.layers * LAYER_BYTES)
    }
}

/// The precincts and code blocks in one component of one tile. `block` has the exponents of a code
/// block's sides, and `precincts` has those of each resolution, from the lowest.
fn records(tiles: Tiles, block: [u8; 2], precincts: &[u8]) -> u64 {
    let mut records = 0u64;
    for (resolution, &precinct) in precincts.iter().enumerate() {
        let precinct = [precinct & 0xf, precinct >> 4];
        // Above the lowest resolution there are three bands, each half as wide and high.
        let (bands, halved) = if resolution == 0 { (1, 0) } else { (3, 1) };
        let reduction = precincts.len() - 1 - resolution;
        let count = |exponents: [u8; 2]| {
            let along = |axis: usize| tiles.sides[axis].div_ceil(1 << reduction << exponents[axis]);
            along(0).saturating_mul(along(1)).saturating_mul(bands)
        };
        let blocks = [0, 1].map(|axis| (block[axis] + halved).min(precinct[axis]));
        records = records.saturating_add(count(precinct)).saturating_add(count(blocks));
    }
    records
}
