//! One Brotli stage: the window limit, the prices, and the rules for faults.
//!
//! The engine gets its input in *pieces* that end at fixed offsets, however the caller cuts it. The
//! first piece is the header, so the window is checked before anything is allocated for it. The
//! later ones bound the time of a call, and each is priced as a whole.
//!
//! The engine decodes ahead into its window, by at most that window's size. What it decoded before
//! a fault is handed on, and so charged, before the fault is reported.

use super::engine::{Engine, Need};
use crate::Cause;
use crate::outside::Exchange;
use crate::streams::Status;
use alloc::boxed::Box;

/// The window's size takes up to 14 bits. No meta-block with data can start within these bytes.
const HEADER_BYTES: usize = 2;
const PIECE_BYTES: usize = 16 * 1024;

/// The price of a byte by which a piece is longer than its output. Empty meta-blocks take a byte
/// each, and so does little more than a dictionary word that a transform cuts down to nothing.
const BARREN_BYTE: u64 = 24;
/// The price of a byte by which its output is longer. A literal may take no bits, and so no input pays for it.
const SPARE_BYTE: u64 = 1;

/// The part of the input that is being read.
struct Piece {
    len: usize,
    consumed: usize,
    produced: u64,
}

impl Piece {
    fn new(len: usize) -> Self {
        Self { len, consumed: 0, produced: 0 }
    }

    fn work(&self) -> u64 {
        let consumed = self.consumed as u64;
        consumed.saturating_sub(self.produced) * BARREN_BYTE
            + self.produced.saturating_sub(consumed) * SPARE_BYTE
    }
}

pub(super) struct Stage {
    /// Dropped at the end of the data, so that its window is freed.
    engine: Option<Box<Engine>>,
    /// What the engine needs, once its output has been handed on.
    need: Need,
    piece: Piece,
    /// The size of the window, once the data has declared it.
    window: Option<u64>,
    peak_bytes: usize,
}

impl Stage {
    pub(super) fn new() -> Self {
        Self {
            engine: Some(Box::new(Engine::new())),
            need: Need::Input,
            piece: Piece::new(HEADER_BYTES),
            window: None,
            peak_bytes: 0,
        }
    }

    pub(super) fn window(&self) -> u64 {
        self.window.unwrap_or(0)
    }

    pub(super) fn peak_bytes(&self) -> usize {
        self.peak_bytes
    }

    /// Reads at most one piece.
    pub(super) fn step(
        &mut self,
        exchange: &mut Exchange<'_>,
        window_limit: u64,
    ) -> Result<Status, Cause> {
        let mut engine = self.engine.take().ok_or(Cause::OutOfOrder)?;
        let result = self.advance(&mut engine, exchange, window_limit);
        exchange.charge_work(engine.take_work());
        self.peak_bytes = engine.peak_bytes();
        match result {
            Ok(Status::NeedsInput | Status::Output) => self.engine = Some(engine),
            Ok(Status::Done) | Err(_) => exchange.charge_work(self.piece.work()),
        }
        result
    }

    fn advance(
        &mut self,
        engine: &mut Engine,
        exchange: &mut Exchange<'_>,
        window_limit: u64,
    ) -> Result<Status, Cause> {
        let offered = exchange.input().len();
        loop {
            while exchange.room() > 0 && engine.has_output() {
                let output = engine.take_output(exchange.room())?;
                self.piece.produced += exchange.write(output) as u64;
            }
            if exchange.room() == 0 {
                return Ok(Status::Output);
            }

            match self.need {
                Need::Nothing(end) => return end.map(|()| Status::Done),
                Need::Room => {}
                Need::Input if exchange.input().is_empty() => {
                    return if exchange.is_last() {
                        self.end(engine)
                    } else {
                        Ok(Status::NeedsInput)
                    };
                }
                Need::Input if self.piece.consumed == self.piece.len => {
                    exchange.charge_work(self.piece.work());
                    self.piece = Piece::new(PIECE_BYTES);
                    if exchange.input().len() < offered {
                        return Ok(Status::Output);
                    }
                }
                Need::Input => {}
            }
            self.feed(engine, exchange, window_limit)?;
        }
    }

    /// Gives the engine as much of the piece as has arrived.
    fn feed(
        &mut self,
        engine: &mut Engine,
        exchange: &mut Exchange<'_>,
        window_limit: u64,
    ) -> Result<(), Cause> {
        let input = exchange.input();
        let input = &input[..input.len().min(self.piece.len - self.piece.consumed)];
        let (consumed, need) = engine.decode(input);
        exchange.consume(consumed);
        self.piece.consumed += consumed;
        self.need = need;

        let has_header = match need {
            Need::Input | Need::Room => self.piece.consumed == HEADER_BYTES,
            Need::Nothing(end) => end.is_ok(),
        };
        if self.window.is_none() && has_header {
            self.window = Some(engine.window());
            if engine.window() > window_limit {
                return Err(Cause::WindowTooLarge);
            }
        }
        Ok(())
    }

    /// What it means that the input has ended where the engine wants more.
    fn end(&self, engine: &Engine) -> Result<Status, Cause> {
        let is_empty = self.window.is_none() && self.piece.consumed == 0;
        if is_empty { Ok(Status::Done) } else { Err(engine.cause_if_cut()) }
    }
}
