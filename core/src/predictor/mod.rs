//! Predictors (ISO 32000-1, 7.4.4.4): gathers the input into rows, and undoes each in place.
//!
//! The buffer holds the row before the first new one, and then as many new rows as fit.

mod png;
mod tiff;

use crate::stage::{Call, Flow, SMALL_BUFFER, Stepped, copy};
use crate::{Cause, work};

/// The checked shape of an image's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rows {
    png: bool,
    bits: u8,
    colors: u32,
    /// Colors times columns. Times `bits`, it still fits.
    samples: u32,
}

impl Rows {
    /// Takes the length of a row out of `allowance`.
    pub(crate) fn new(parameters: [i64; 5], allowance: &mut u32) -> Result<Self, Cause> {
        let [predictor, colors, bits, columns, _] = parameters;
        let known = matches!((predictor, bits), (2 | 10..=15, 1 | 2 | 4 | 8 | 16));
        (known && colors > 0 && columns > 0).then_some(()).ok_or(Cause::BadParameter)?;
        let (png, samples) = (predictor >= 10, colors.saturating_mul(columns));
        let length = (samples.saturating_mul(bits) as u64).div_ceil(8);
        *allowance = u64::from(*allowance).checked_sub(length).ok_or(Cause::RowsTooWide)? as u32;
        Ok(Self { png, bits: bits as u8, colors: colors as u32, samples: samples as u32 })
    }

    fn length(self) -> usize {
        (self.samples * u32::from(self.bits)).div_ceil(8) as usize
    }

    /// The price of a row.
    fn work(self) -> u64 {
        work::ROW + if self.png || self.bits >= 8 { 0 } else { self.length() as u64 * work::PACKED }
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
        let length = self.rows.length();
        if self.start == 0 || self.start + length > buffer.len() {
            // No row is begun that does not fit, so only the row above has to move. At the start
            // there is none, and zeros stand in for it.
            let (front, rest) = buffer.split_at_mut_checked(length).ok_or(Cause::MemoryTooSmall)?;
            if let Some(above) = self.start.checked_sub(2 * length) {
                copy(front, rest.get(above..).unwrap_or_default());
            } else {
                front.fill(0);
                call.work += length as u64 / work::CLEARED_PER_UNIT;
            }
            self.start = length;
        }
        let mut local = *self;
        let result = local.rows(call, buffer, length);
        (call.output, *self) = (self.start..local.start, local);
        call.work += self.rows.work() * call.output.len().checked_div(length).unwrap_or(0) as u64;
        result
    }

    #[inline(always)]
    fn rows(&mut self, call: &mut Call, buffer: &mut [u8], length: usize) -> Stepped {
        let (stop, pixel) = (self.start + call.room, self.rows.pixel_bytes());
        while self.start < stop {
            if length <= 8 && self.rows.png && self.tag.is_none() {
                let out = buffer.get_mut(self.start - length..).unwrap_or_default();
                let rows = png::narrow_rows(call.input, out, length);
                call.take(rows * (1 + length));
                self.start += rows * length;
            }
            let both = buffer.get_mut(self.start - length..self.start + length);
            let Some((above, row)) = both.and_then(|both| both.split_at_mut_checked(length)) else {
                break;
            };
            if self.rows.png && self.tag.is_none() {
                self.tag = call.byte();
                if self.tag > Some(png::PAETH) {
                    call.tolerate(Cause::BadRowTag)?;
                }
            }
            self.filled += call.read(row.get_mut(self.filled..).unwrap_or_default());
            let whole = self.filled == length;
            if !whole && (!call.last || (self.filled, self.tag) == (0, None)) {
                return call.starved(Ok(Flow::Done));
            }
            // Half of a TIFF sample cannot be undone.
            self.filled -= if !self.rows.png && self.rows.bits == 16 { self.filled % 2 } else { 0 };
            let row = row.get_mut(..self.filled).unwrap_or_default();
            match self.tag.take() {
                Some(tag) => png::undo(tag, pixel, row, above),
                None => tiff::undo(self.rows, row, above),
            }
            self.start += core::mem::take(&mut self.filled);
            if !whole {
                return Err(Cause::ShortRow);
            }
        }
        Ok(Flow::Paused)
    }
}
