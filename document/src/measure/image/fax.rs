//! `CCITTFaxDecode` (ITU-T T.4 and T.6): counts rows, since the data has no header.
//!
//! A row is a list of the columns at which the colour changes, starting from white. It is coded as
//! run lengths (one-dimensional), or against the row above (two-dimensional), where one bit can
//! repeat a blank row. So the codes must be followed, but no pixel is made.
//!
//! Decoders part ways at damage: some stop, and some go on, each in its own way. This one goes on
//! too, for a likely count. But any decoder makes at most a row of each bit. So if a row for each
//! *byte* after the first damage would be over the limit, those rows count, and then no decoder can
//! get more than eight times the limit out of that data. Bytes after the end are doubted likewise.

use super::dictionary::count;
use super::fax_codes::{LONGEST_CODE, Mode, mode, run};
use super::findings::{Findings, Shape};
use crate::Value;

/// Decoders keep eight bytes or more for each column, whatever the number of rows.
const MAX_COLUMNS: u64 = 1 << 20;
/// The changes of colour that are kept of one row. More count as damage.
const MAX_CHANGES: usize = 1 << 16;
/// The work of one code.
const CODE_WORK: u64 = 8;
/// An end-of-line code is this many zeros, or more as fill, and a one.
const END_OF_LINE_ZEROS: u32 = 11;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Before a row, where fill and end-of-line codes may come.
    Between,
    /// At the bit that says how the next row is coded, when `K` is above 0.
    Tag,
    /// In a two-dimensional row.
    Modes,
    /// In one of the two runs of a horizontal mode.
    Horizontal {
        is_second: bool,
    },
    /// In a one-dimensional row.
    Runs,
    /// After damage, looking for the next end-of-line code.
    Lost,
    Ended,
}

pub(super) struct Fax {
    k: i64,
    columns: i64,
    byte_aligned: bool,
    has_line_ends: bool,
    /// The rows after which the data ends, if it has no end-of-block code.
    last_row: Option<u64>,
    limit: u64,

    /// Unread bits, from the top, and zeros below them.
    bits: u64,
    bit_count: u32,
    /// The bytes that have gone into `bits`, and all that were offered.
    loaded: u64,
    offered: u64,

    phase: Phase,
    /// End-of-line codes since the last row.
    line_ends: u32,
    /// The phase that the tag bit chose for the next row.
    tagged: Option<Phase>,
    above: Vec<u32>,
    row: Vec<u32>,
    /// The index of the first change in `above` that may lie right of `column`.
    next_above: usize,
    /// The standard's a0: −1 at the start of a row.
    column: i64,
    is_black: bool,
    rows: u64,
    /// The offset from which decoders may differ.
    doubted_from: Option<u64>,
}

impl Fax {
    pub(super) fn new(parameters: &Value, limit: u64, findings: &mut Findings) -> Self {
        let positive = |key: &str| count(parameters.get(key)).filter(|&count| count > 0);
        let is = |key: &str, value: bool| *parameters.get(key) == Value::Boolean(value);
        let columns = positive("Columns").unwrap_or(1728);
        // Some decoders allocate `/Rows` rows before they read any.
        findings.grow(Shape::bitmap(columns, positive("Rows").unwrap_or(0)));
        findings.limit(columns, MAX_COLUMNS, "the fax image has over 1,048,576 columns");
        Self {
            k: parameters.get("K").as_integer().unwrap_or(0),
            columns: columns.min(u32::MAX.into()) as i64,
            byte_aligned: is("EncodedByteAlign", true),
            has_line_ends: is("EndOfLine", true),
            last_row: positive("Rows").filter(|_| is("EndOfBlock", false)),
            limit,
            bits: 0,
            bit_count: 0,
            loaded: 0,
            offered: 0,
            phase: Phase::Between,
            line_ends: 0,
            tagged: None,
            above: Vec::new(),
            row: Vec::new(),
            next_above: 0,
            column: -1,
            is_black: false,
            rows: 0,
            doubted_from: None,
        }
    }

    pub(super) fn feed(&mut self, chunk: &[u8], findings: &mut Findings) {
        self.offered += chunk.len() as u64;
        let mut bytes = chunk.iter();
        while self.goes_on(findings) {
            // Enough for a code after the padding to a whole byte.
            if self.bit_count < LONGEST_CODE + 7 {
                for &byte in bytes.by_ref().take(5) {
                    self.bits |= u64::from(byte) << (56 - self.bit_count);
                    self.bit_count += 8;
                    self.loaded += 1;
                }
                if self.bit_count < LONGEST_CODE + 7 {
                    break;
                }
            }
            self.step();
            findings.work += CODE_WORK;
        }
        self.report(findings);
    }

    /// Reads the last few bits.
    pub(super) fn finish(&mut self, findings: &mut Findings) {
        while self.bit_count > 0 && self.goes_on(findings) {
            self.step();
        }
        self.report(findings);
    }

    fn goes_on(&self, findings: &Findings) -> bool {
        let is_broken = findings.is_embedded && self.doubted_from.is_some();
        self.phase != Phase::Ended && !is_broken && !findings.is_settled()
    }

    fn report(&self, findings: &mut Findings) {
        findings.grow(Shape::bitmap(0, self.rows));
        let Some(from) = self.doubted_from else { return };
        let doubted = Shape::bitmap(self.columns as u64, self.offered - from);
        if findings.is_embedded {
            findings.end = Some(from);
        } else if doubted.bytes() > self.limit {
            findings.grow(doubted);
        }
    }

    fn step(&mut self) {
        match self.phase {
            Phase::Between => self.between_rows(),
            Phase::Tag => {
                self.tagged = Some(if self.bits >> 63 == 1 { Phase::Runs } else { Phase::Modes });
                self.consume(1);
                self.phase = Phase::Between;
                self.end_at_block_end();
            }
            Phase::Modes => self.read_mode(),
            Phase::Horizontal { .. } | Phase::Runs => self.read_run(),
            Phase::Lost if self.bits.leading_zeros() >= END_OF_LINE_ZEROS => {
                self.phase = Phase::Between;
            }
            Phase::Lost => self.consume(self.bits.leading_zeros() + 1),
            Phase::Ended => {}
        }
    }

    fn between_rows(&mut self) {
        let zeros = self.bits.leading_zeros();
        let is_first = self.line_ends == 0 && self.tagged.is_none();
        // Where rows have line ends, it is the end of that code that lies on a byte boundary.
        let may_have_line_end = self.k >= 0 && (self.has_line_ends || self.rows == 0);
        let is_filled = may_have_line_end && zeros >= END_OF_LINE_ZEROS;
        if self.byte_aligned && is_first && !is_filled && !self.bit_count.is_multiple_of(8) {
            self.consume(self.bit_count % 8);
        } else if zeros > END_OF_LINE_ZEROS {
            self.consume((zeros - END_OF_LINE_ZEROS).min(8));
        } else if zeros == END_OF_LINE_ZEROS {
            self.consume(END_OF_LINE_ZEROS + 1);
            self.has_line_ends |= self.rows == 0;
            self.line_ends += 1;
            if self.k > 0 {
                self.phase = Phase::Tag;
            } else {
                self.end_at_block_end();
            }
        } else {
            self.phase = match self.k {
                ..0 => Phase::Modes,
                0 => Phase::Runs,
                1.. => self.tagged.unwrap_or(Phase::Tag),
            };
        }
    }

    /// A block ends with two line ends in T.6, and six in T.4.
    fn end_at_block_end(&mut self) {
        if self.line_ends >= if self.k < 0 { 2 } else { 6 } {
            self.doubt();
            self.phase = Phase::Ended;
        }
    }

    /// T.4, 4.2.1.3.
    fn read_mode(&mut self) {
        let Some((mode, len)) = mode(self.bits).filter(|&(_, len)| len <= self.bit_count) else {
            return self.bad_code();
        };
        self.consume(len);
        while self.above.get(self.next_above).is_some_and(|&at| i64::from(at) <= self.column) {
            self.next_above += 1;
        }
        // Changes to black have even indexes. b1 is the next change away from the present colour.
        let b1 = self.next_above + (self.next_above + usize::from(self.is_black)) % 2;
        let change = |index: usize| self.above.get(index).map_or(self.columns, |&at| at.into());
        match mode {
            Mode::Horizontal => {
                self.phase = Phase::Horizontal { is_second: false };
                return;
            }
            Mode::Pass => self.column = change(b1 + 1),
            Mode::Vertical(shift) => {
                let column = change(b1) + shift;
                if column < self.column.max(0) {
                    return self.end_damaged_row();
                }
                self.column = column;
                self.change_colour();
            }
        }
        self.end_row_if_full();
    }

    /// T.4, 4.1.1: a run is any number of codes for multiples of 64, and one for the rest.
    fn read_run(&mut self) {
        let code = run(self.bits, self.is_black).filter(|&(_, len)| len <= self.bit_count);
        let Some((pixels, len)) = code else { return self.bad_code() };
        self.consume(len);
        self.column = self.column.max(0).saturating_add(pixels);
        if pixels >= 64 {
            return;
        }
        self.change_colour();
        if self.phase == (Phase::Horizontal { is_second: false }) {
            self.phase = Phase::Horizontal { is_second: true };
            return;
        }
        if self.phase != Phase::Runs {
            self.phase = Phase::Modes;
        }
        self.end_row_if_full();
    }

    fn change_colour(&mut self) {
        self.is_black = !self.is_black;
        if self.column >= self.columns {
            return;
        }
        let column = self.column as u32;
        if self.row.last() == Some(&column) {
            self.row.pop();
        } else if self.row.len() < MAX_CHANGES {
            self.row.push(column);
        } else {
            self.doubt();
        }
    }

    fn end_row_if_full(&mut self) {
        if self.column > self.columns {
            self.end_damaged_row();
        } else if self.column == self.columns {
            self.end_row();
        }
    }

    fn bad_code(&mut self) {
        if self.bits.leading_zeros() < END_OF_LINE_ZEROS {
            self.consume(1);
        }
        self.end_damaged_row();
    }

    fn end_damaged_row(&mut self) {
        self.doubt();
        self.end_row();
        if self.has_line_ends && self.k >= 0 && self.phase != Phase::Ended {
            self.phase = Phase::Lost;
        }
    }

    fn end_row(&mut self) {
        // Padding at the end of the data breaks before it has made a pixel, and is no row.
        self.rows += u64::from(self.column > 0);
        // Bits that repeat a row here repeat a blank one, at a bit each, for a decoder that
        // recovered otherwise.
        if self.doubted_from.is_some() && self.k < 0 && self.row == self.above {
            self.row.clear();
        }
        std::mem::swap(&mut self.above, &mut self.row);
        self.row.clear();
        self.next_above = 0;
        self.column = -1;
        self.is_black = false;
        self.line_ends = 0;
        self.tagged = None;
        self.phase = Phase::Between;
        if Some(self.rows) == self.last_row {
            self.doubt();
            self.phase = Phase::Ended;
        }
    }

    fn doubt(&mut self) {
        self.doubted_from.get_or_insert(self.loaded - u64::from(self.bit_count / 8));
    }

    fn consume(&mut self, len: u32) {
        self.bits <<= len;
        self.bit_count = self.bit_count.saturating_sub(len);
    }
}
