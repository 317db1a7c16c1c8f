//! Predictors (ISO 32000-1, 7.4.4.4): gathers the input into rows, and undoes each in place.
//!
//! The buffer holds the row before the first new one, and then as many new rows as fit.

mod paeth;
mod png;
mod tiff;

use crate::bytes::copy;
use crate::contract::{Call, Flow, SMALL_BUFFER, Stepped};
use crate::{Cause, work};

/// The checked shape of an image's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rows {
    /// Whether each row starts with a PNG tag. If not, the predictor is TIFF's.
    png: bool,
    bits: u8,
    colors: u32,
    /// Colors times columns. Times `bits`, it still fits.
    samples: u32,
    /// Whether rows are only checked and counted, and come out as they were predicted.
    is_left_predicted: bool,
}

impl Rows {
    /// Takes the length of a row out of `allowance`, which is at most `u32::MAX / 8`.
    pub(crate) fn new(parameters: [i64; 5], allowance: &mut u32) -> Result<Self, Cause> {
        let [predictor, colors, bits, columns, _] = parameters;
        let known = matches!(predictor, 2 | 10..=15) && matches!(bits, 1 | 2 | 4 | 8 | 16);
        if !known || colors < 1 || columns < 1 {
            return Err(Cause::BadParameter);
        }
        let samples = colors.saturating_mul(columns);
        let length = (samples.saturating_mul(bits) as u64).div_ceil(8);
        if length > u64::from(*allowance) {
            return Err(Cause::RowsTooWide);
        }
        *allowance -= length as u32;
        Ok(Self {
            png: predictor >= 10,
            bits: bits as u8,
            colors: colors as u32,
            samples: samples as u32,
            is_left_predicted: false,
        })
    }

    /// Narrow rows are still undone, since their own loop is the quickest way through them.
    pub(crate) fn leave_predicted(&mut self) {
        self.is_left_predicted = self.length() > png::NARROW;
    }

    /// The bytes of a row, without its tag.
    fn length(self) -> usize {
        (self.samples * u32::from(self.bits)).div_ceil(8) as usize
    }

    fn pixel_bytes(self) -> usize {
        (self.colors * u32::from(self.bits)).div_ceil(8) as usize
    }
}

pub(crate) fn workspace_bytes(rows: Rows) -> usize {
    2 * rows.length() + SMALL_BUFFER
}

#[derive(Clone, Copy)]
pub(crate) struct Predictor {
    rows: Rows,
    /// Where the current row starts in the buffer; 0 before the first call.
    start: usize,
    /// How much of the current row has arrived.
    filled: usize,
    /// The current row's PNG tag, once it has arrived.
    tag: Option<u8>,
}

impl Predictor {
    pub(crate) fn new(rows: Rows) -> Self {
        Self { rows, start: 0, filled: 0, tag: None }
    }

    pub(crate) fn step(&mut self, call: &mut Call, buffer: &mut [u8]) -> Stepped {
        self.make_room(call, buffer)?;
        // A copy stays in registers.
        let mut state = *self;
        let result = state.undo_rows(call, buffer);
        call.output = self.start..state.start;
        *self = state;
        result
    }

    /// Sees to it that the current row fits, and has a row above it.
    fn make_room(&mut self, call: &mut Call, buffer: &mut [u8]) -> Result<(), Cause> {
        let length = self.rows.length();
        if self.start > 0 && self.start + length <= buffer.len() {
            return Ok(());
        }
        let (front, rest) = buffer.split_at_mut_checked(length).ok_or_else(Cause::internal)?;
        if self.start == 0 {
            // Zeros stand in for the row above the first.
            front.fill(0);
            call.work += length as u64 / work::CLEARED_PER_UNIT;
        } else {
            // No row is begun that does not fit, so only the row above has to move.
            copy(front, rest.get(self.start - 2 * length..).ok_or_else(Cause::internal)?);
        }
        self.start = length;
        Ok(())
    }

    #[inline(always)]
    fn undo_rows(&mut self, call: &mut Call, buffer: &mut [u8]) -> Stepped {
        let length = self.rows.length();
        let stop = self.start + call.room;
        while self.start < stop {
            let needs_tag = self.rows.png && self.tag.is_none();
            if needs_tag && length <= png::NARROW {
                let out = buffer.get_mut(self.start - length..).ok_or_else(Cause::internal)?;
                let rows = png::narrow_up_rows(call.input, out, length);
                call.take(rows * (1 + length));
                call.work += rows as u64 * work::NARROW_ROW;
                self.start += rows * length;
            }
            let Some(both) = buffer.get_mut(self.start - length..self.start + length) else {
                break;
            };
            let (above, row) = both.split_at_mut_checked(length).ok_or_else(Cause::internal)?;
            if needs_tag {
                self.tag = call.byte();
                if self.tag.is_some_and(|tag| tag > png::PAETH) {
                    call.tolerate(Cause::BadRowTag)?;
                }
            }
            self.filled += call.read(row.get_mut(self.filled..).ok_or_else(Cause::internal)?);
            if self.filled < length {
                return self.out_of_input(call, row, above);
            }
            self.undo_row(call, row, above);
        }
        Ok(Flow::Paused)
    }

    /// The input has run out before `row` is full.
    #[inline(always)]
    fn out_of_input(&mut self, call: &mut Call, row: &mut [u8], above: &[u8]) -> Stepped {
        let is_begun = self.filled > 0 || self.tag.is_some();
        if !call.last || !is_begun {
            return call.starved(Ok(Flow::Done));
        }
        // Half of a TIFF sample cannot be undone.
        let half_sample = if !self.rows.png && self.rows.bits == 16 { self.filled % 2 } else { 0 };
        self.undo_row(
            call,
            row.get_mut(..self.filled - half_sample).ok_or_else(Cause::internal)?,
            above,
        );
        Err(Cause::ShortRow)
    }

    /// Turns `row` into output, charges for it, and starts on the next.
    #[inline(always)]
    fn undo_row(&mut self, call: &mut Call, row: &mut [u8], above: &[u8]) {
        match self.tag {
            _ if self.rows.is_left_predicted => {}
            Some(tag) => png::undo(tag, self.rows.pixel_bytes(), row, above),
            None => tiff::undo(self.rows, row, above),
        }
        // A narrow row costs the same here, so that the cutting does not change the charge.
        let is_narrow = self.tag == Some(png::UP) && self.rows.length() <= png::NARROW;
        call.work += if is_narrow { work::NARROW_ROW } else { work::ROW };
        if !self.rows.is_left_predicted && self.tag.is_none_or(png::is_serial) {
            call.work += work::serial_row(row.len());
        }
        self.start += row.len();
        self.filled = 0;
        self.tag = None;
    }
}
