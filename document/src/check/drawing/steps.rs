//! What each thing costs in steps.
//!
//! A step is about 100 ns or 10 bytes, in whichever of Poppler, MuPDF and PDFium spends most on that
//! thing while it extracts text. `benches/dearest.rs` writes the files that these were measured on.

use crate::check::early::Seen;

/// A kid of the page tree, and what a page adds to that.
pub(super) const VISIT: u64 = 500;
pub(super) const PAGE: u64 = 1000;
pub(super) const ANNOTATION: u64 = 500;
/// A stream of a page's content.
pub(super) const PART: u64 = 250;
/// Entering a form, a pattern's cell or a soft mask.
pub(super) const FORM: u64 = 250;
/// Drawing a glyph of a Type 3 font again. Parsers keep it parsed.
pub(super) const GLYPH: u64 = 10;

/// Any operation, and each of its operands.
pub(super) const OPERATION: u64 = 4;
pub(super) const OPERAND: u64 = 4;
/// What an operation adds if a parser keeps an object for it: a path, a run of text or an image.
pub(super) const OBJECT: u64 = 80;
/// What an operation adds if it names a resource, or if it is one that parsers do not know.
pub(super) const NAME: u64 = 10;
pub(super) const UNKNOWN: u64 = 20;
/// A clip or a mark copies those that are in force. This is the price of each.
pub(super) const COPIED: u64 = 2;
/// A byte of text that is shown.
pub(super) const LETTER: u64 = 20;
/// The bytes of content, of other data and of an inline image's pixels that make a step.
pub(super) const BYTES_PER_STEP: u64 = 8;

/// The units of the budget's work that make a step, where a parser's filters do that work.
const WORK_PER_STEP: u64 = 16;

/// A value in a dictionary that a parser reads again at each use.
pub(super) const VALUE: u64 = 4;
/// The most values that count in one table of resources. A page's forms often all share its table.
pub(super) const MAX_LISTED: u64 = 2048;

/// Loading a font, which Poppler does for every one that a page or a form lists.
pub(super) const FONT: u64 = 400;
/// What a font takes once, and each code of its ranges.
pub(super) const NEW_FONT: u64 = 2000;
pub(super) const CODE: u64 = 4;
/// The bytes and the codes of a map that make a step, each time that its font is loaded.
pub(super) const MAP_BYTES_PER_STEP: u64 = 2;
pub(super) const CODES_PER_STEP: u64 = 8;

/// The samples of a JPEG 2000 image that make a step. MuPDF decodes it even for text.
pub(super) const SAMPLES_PER_STEP: u64 = 2;

/// Decoding a stream. Its filters may work long for few bytes.
pub(super) fn decoding(stream: Seen) -> u64 {
    stream.bytes / BYTES_PER_STEP + stream.work / WORK_PER_STEP
}

/// Putting a page's letters in order, which takes Poppler longer than their number alone explains.
pub(super) fn ordering(letters: u64) -> u64 {
    letters.saturating_mul(letters) / 4096
}
