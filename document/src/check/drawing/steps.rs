//! What each thing costs in steps.
//!
//! A step is about 100 ns or 10 bytes, in whichever of Poppler, MuPDF and PDFium spends most on that
//! thing while it extracts text. `benches/dearest.rs` writes the files that these were measured on.

use crate::check::early::Seen;
use crate::measure::content::Operation;

/// A kid of the page tree, and what a page adds to that. MuPDF searches the kids for each page.
pub(super) const VISIT: u64 = 2000;
pub(super) const PAGE: u64 = 800;
pub(super) const ANNOTATION: u64 = 500;
/// A stream of a page's content, and each of its filters if there are several. MuPDF opens all at once.
pub(super) const PART: u64 = 250;
pub(super) const OPEN_FILTER: u64 = 4000;
/// Entering a form, a pattern's cell or a soft mask.
pub(super) const FORM: u64 = 40;
/// Drawing a glyph of a Type 3 font again. Parsers keep it parsed.
pub(super) const GLYPH: u64 = 10;

/// What an operation adds if a parser keeps an object for it: a path, a run of text or an image.
pub(super) const OBJECT: u64 = 40;
/// What an inline image adds to that, apart from its pixels.
pub(super) const INLINE_IMAGE: u64 = 200;
/// What it adds if it begins a part of a path that has many. Poppler holds them all.
pub(super) const SUBPATH: u64 = 32;
pub(super) const FEW_SUBPATHS: u64 = 8;
/// What it adds if it names a resource, or if parsers do not know it.
pub(super) const NAME: u64 = 10;
pub(super) const UNKNOWN: u64 = 20;
/// A clip or a mark copies those that are in force. This is the price of each.
pub(super) const COPIED: u64 = 4;
/// Saving the state copies its colour space, which takes this part of the steps of reading that.
pub(super) const READINGS_PER_COPY: u64 = 4;
/// A letter that is shown.
pub(super) const LETTER: u64 = 20;
/// PDFium searches a font's widths for each byte that is shown. So many widths make a step.
pub(super) const WIDTHS_PER_STEP: u64 = 128;

/// The bytes of content, of other data and of an inline image's pixels that make a step. Content
/// counts once more, for the memory that PDFium holds it in.
pub(super) const BYTES_PER_STEP: u64 = 8;
/// The units of the budget's work that make a step, where a parser's filters do that work.
const WORK_PER_STEP: u64 = 64;

/// A value in a dictionary that a parser reads again at each use, and one that it also builds something
/// from, as in a function or a font.
pub(super) const VALUE: u64 = 2;
pub(super) const BUILT_VALUE: u64 = 6;
/// The most values that count in one table of resources. A page's forms often all share its table.
pub(super) const MAX_LISTED: u64 = 4096;

/// Loading a font, which Poppler does for every one that a page or a form lists.
pub(super) const FONT: u64 = 600;
/// What a font takes once, and each code of its ranges.
pub(super) const NEW_FONT: u64 = 2000;
pub(super) const CODE: u64 = 1;
/// The bytes and the codes of a map that make a step, each time that its font is loaded.
pub(super) const MAP_BYTES_PER_STEP: u64 = 2;
pub(super) const CODES_PER_STEP: u64 = 8;

/// The samples of a JPEG 2000 image that make a step. MuPDF decodes it even for text.
pub(super) const SAMPLES_PER_STEP: u64 = 2;

/// Any operation, with its operands. Poppler reports each one past the 33rd as an error.
#[inline]
pub(super) fn operation(operation: &Operation) -> u64 {
    let Operation { operands, items, containers, .. } = *operation;
    3 + operands + 13 * operands.saturating_sub(33) + 7 * items + 16 * containers
}

/// A file's longest pattern of dashes, which parsers copy with each saved state and each path. Real ones are short.
pub(super) fn dashes(items: u64) -> u64 {
    items.saturating_sub(32).saturating_mul(1 << 17)
}

/// Decoding a stream. Its filters may work long for few bytes.
pub(super) fn decoding(stream: Seen) -> u64 {
    stream.bytes / BYTES_PER_STEP + stream.work / WORK_PER_STEP
}

/// Putting the words of a page in order, as Poppler does for paragraphs. Words that each stand alone
/// take it eight times as long, but only laying the page out would tell those apart.
pub(super) fn ordering(words: u64) -> u64 {
    words.saturating_mul(words) / 16
}
