//! Metered access to the file's bytes, through a few small windows.
//!
//! What is read here, and so what is charged, is the same whatever serves the reads.

use super::port::{Port, Read, pause};
use crate::error::Result;
use crate::prices;
use crate::read::syntax::Window;
use memchr::memmem::Finder;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Cause, Handle};
use std::ops::Range;
use std::sync::LazyLock;

pub(super) const MIN_READ: u64 = 2048;
pub(super) const MAX_READ: u64 = CHUNK_BYTES as u64 / 2;
/// Enough for a dictionary, the objects that it refers to, and both ends of its stream.
const WINDOWS: usize = 6;
/// Work is passed on to the budget in amounts of about this size.
const BATCH: u64 = 8192;

/// A word to search for.
pub(crate) type Needle = LazyLock<Finder<'static>>;

#[derive(Default)]
struct Held {
    start: u64,
    bytes: Vec<u8>,
}

impl Held {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

pub(crate) struct Input {
    pub(crate) len: u64,
    port: Port,
    /// Its totals say when a pause is due.
    handle: Handle,
    /// The one that was used last comes first.
    windows: [Held; WINDOWS],
    owed: u64,
    /// The budget's bytes and work at the last pause.
    turn_began: u64,
}

impl Input {
    pub(crate) fn new(len: u64, port: Port, handle: Handle) -> Self {
        Self { len, port, handle, windows: Default::default(), owed: 0, turn_began: 0 }
    }

    #[inline]
    pub(crate) fn work(&mut self, budget: &Budget<'_>, units: u64) -> Result<()> {
        self.owed = self.owed.saturating_add(units);
        if self.owed >= BATCH {
            budget.charge_work(std::mem::take(&mut self.owed))?;
        }
        Ok(())
    }

    /// Lets the caller of a task have a turn, after each few milliseconds of work.
    pub(crate) async fn pause_if_due(&mut self) {
        let spent = self.handle.budget().spent().units();
        if spent.wrapping_sub(self.turn_began) >= prices::TURN {
            self.turn_began = spent;
            pause().await;
        }
    }

    /// Bytes from `at` on: `least` or more (up to 2 KiB), unless the file ends first. The caller
    /// expects to go on to `likely_end`. Every loop of the reader comes through here, so this is also
    /// where it pauses.
    pub(crate) async fn bytes(
        &mut self,
        budget: &Budget<'_>,
        at: u64,
        least: u64,
        likely_end: u64,
    ) -> Result<&[u8]> {
        self.pause_if_due().await;
        if at >= self.len {
            return Ok(&[]);
        }
        let end = self.len.min(at.saturating_add(least));
        match self.windows.iter().position(|held| held.start <= at && end <= held.end()) {
            Some(0) => {}
            Some(place) => self.windows[..=place].rotate_right(1),
            None => self.load(budget, at, likely_end).await?,
        }
        let held = &self.windows[0];
        Ok(&held.bytes[(at - held.start) as usize..])
    }

    /// A read that goes on from a window replaces that window, and is twice as long.
    async fn load(&mut self, budget: &Budget<'_>, at: u64, likely_end: u64) -> Result<()> {
        let continued = self.windows.iter().position(|held| held.start < at && at <= held.end());
        self.windows[..=continued.unwrap_or(WINDOWS - 1)].rotate_right(1);
        let mut buffer = std::mem::take(&mut self.windows[0]).bytes;
        let grown = if continued.is_some() { 2 * buffer.len() as u64 } else { 0 };
        let size = likely_end.saturating_sub(at).max(grown).clamp(MIN_READ, MAX_READ);
        let size = size.min(self.len - at);
        self.work(budget, prices::READ + size / prices::COPIED_PER_UNIT)?;
        buffer.resize(size as usize, 0);
        let bytes = self.port.read(Read { at, buffer, likely_end }).await?;
        self.windows[0] = Held { start: at, bytes };
        Ok(())
    }

    /// The text from `at` on, for a lexer.
    pub(crate) async fn window(&mut self, budget: &Budget<'_>, at: u64) -> Result<Window<'_>> {
        let len = self.len;
        let bytes = self.bytes(budget, at, 2, at).await?;
        Ok(Window { start: at, bytes, last: at.saturating_add(bytes.len() as u64) >= len })
    }

    /// Some of the first bytes of `range`: at least one, if it has any.
    pub(crate) async fn piece(&mut self, budget: &Budget<'_>, range: Range<u64>) -> Result<&[u8]> {
        let at = if range.is_empty() { self.len } else { range.start };
        let bytes = self.bytes(budget, at, 1, range.end).await?;
        if bytes.is_empty() && !range.is_empty() {
            return Err(Cause::InputEnded.into());
        }
        Ok(&bytes[..range.end.saturating_sub(range.start).min(bytes.len() as u64) as usize])
    }

    /// All of a short `range`, as far as it is inside the file.
    pub(crate) async fn peek(&mut self, budget: &Budget<'_>, range: Range<u64>) -> Result<&[u8]> {
        let size = range.end - range.start;
        self.work(budget, prices::TOKEN + size)?;
        let bytes = self.bytes(budget, range.start, size, range.end).await?;
        Ok(&bytes[..bytes.len().min(size as usize)])
    }

    /// Whether `text` is at `at`.
    pub(crate) async fn has(&mut self, budget: &Budget<'_>, at: u64, text: &[u8]) -> Result<bool> {
        Ok(self.peek(budget, at..at.saturating_add(text.len() as u64)).await? == text)
    }

    /// Where the first byte from `at` on that is not in `class` is.
    pub(crate) async fn skip(
        &mut self,
        budget: &Budget<'_>,
        mut at: u64,
        class: fn(u8) -> bool,
    ) -> Result<u64> {
        loop {
            let bytes = self.bytes(budget, at, 1, at).await?;
            let count = bytes.iter().take_while(|&&byte| class(byte)).count();
            let ended = count < bytes.len() || bytes.is_empty();
            at += count as u64;
            self.work(budget, prices::TOKEN + 2 * count as u64 * prices::LEXED_BYTE)?;
            if ended {
                return Ok(at);
            }
        }
    }

    /// Replaces the contents of `copy` with `range`, which lies inside the file.
    pub(crate) async fn copy(
        &mut self,
        budget: &Budget<'_>,
        mut range: Range<u64>,
        copy: &mut Vec<u8>,
    ) -> Result<()> {
        let size = range.end.saturating_sub(range.start);
        copy.clear();
        copy.try_reserve_exact(usize::try_from(size).map_err(|_| Cause::TooLargeToHold)?)?;
        while !range.is_empty() {
            let piece = self.piece(budget, range.clone()).await?;
            copy.extend_from_slice(piece);
            range.start += piece.len() as u64;
        }
        self.work(budget, size / prices::COPIED_PER_UNIT)
    }

    /// Where the first match that begins in `range` is.
    pub(crate) async fn find(
        &mut self,
        budget: &Budget<'_>,
        mut range: Range<u64>,
        needle: &Needle,
    ) -> Result<Option<u64>> {
        let length = needle.needle().len() as u64;
        while range.start < range.end && range.start.saturating_add(length) <= self.len {
            let bytes = self.bytes(budget, range.start, length, range.start).await?;
            let reach = (range.end - range.start).saturating_add(length - 1);
            let bytes = &bytes[..reach.min(bytes.len() as u64) as usize];
            let found = needle.find(bytes).map(|at| at as u64);
            let passed = found.unwrap_or(bytes.len() as u64 + 1 - length);
            self.work(budget, prices::SEARCH + passed * prices::SEARCHED_BYTE)?;
            range.start += passed;
            if found.is_some() {
                return Ok(Some(range.start));
            }
        }
        Ok(None)
    }

    /// Where the last match in the file is.
    pub(crate) async fn find_last(
        &mut self,
        budget: &Budget<'_>,
        needle: &Needle,
    ) -> Result<Option<u64>> {
        let mut end = self.len;
        let mut stride = MIN_READ;
        while end > 0 {
            let start = end.saturating_sub(stride);
            let mut last = None;
            while let Some(at) =
                self.find(budget, last.map_or(start, |at| at + 1)..end, needle).await?
            {
                last = Some(at);
            }
            if last.is_some() {
                return Ok(last);
            }
            end = start;
            stride = stride.saturating_mul(2);
        }
        Ok(None)
    }
}
