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
    #[inline]
    fn covers(&self, range: Range<u64>) -> bool {
        self.start <= range.start && range.end <= self.end()
    }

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
    /// Whether work has been passed on since it last looked for a pause.
    has_charged: bool,
}

/// The text from `$at` on, after a [`fetch`](Input::fetch) if that is needed. Without the last two
/// arguments it is a window for a lexer. As a function it would be a suspension itself.
macro_rules! window {
    ($input:expr, $budget:expr, $at:expr) => {
        $crate::read::io::window!($input, $budget, $at, 2, $at)
    };
    ($input:expr, $budget:expr, $at:expr, $least:expr, $likely_end:expr) => {{
        if !$input.holds($at, $least) {
            $input.fetch($budget, $at, $least, $likely_end).await?;
        }
        $input.held($at)
    }};
}
pub(crate) use window;

impl Input {
    pub(crate) fn new(len: u64, port: Port, handle: Handle) -> Self {
        Self {
            len,
            port,
            handle,
            windows: Default::default(),
            owed: 0,
            turn_began: 0,
            has_charged: false,
        }
    }

    #[inline]
    pub(crate) fn work(&mut self, budget: &Budget<'_>, units: u64) -> Result<()> {
        self.owed = self.owed.saturating_add(units);
        if self.owed >= BATCH {
            self.has_charged = true;
            budget.charge_work(std::mem::take(&mut self.owed))?;
        }
        Ok(())
    }

    /// Whether a few milliseconds of work have passed since the last pause.
    #[inline]
    pub(crate) fn is_pause_due(&self) -> bool {
        self.handle.budget().spent().units().wrapping_sub(self.turn_began) >= prices::TURN
    }

    /// Lets the caller of a task have a turn.
    pub(crate) async fn pause(&mut self) {
        self.turn_began = self.handle.budget().spent().units();
        pause().await;
    }

    /// Whether [`held`](Self::held) has `least` bytes from `at` on, with no need to [`fetch`](Self::fetch).
    /// Most reads go on where the last one ended, and this spares them a suspension.
    #[inline]
    pub(crate) fn holds(&self, at: u64, least: u64) -> bool {
        self.windows[0].covers(at..self.len.min(at.saturating_add(least))) && !self.has_charged
    }

    /// Gets bytes from `at` on: `least` or more (up to 2 KiB), unless the file ends first. The caller
    /// expects to go on to `likely_end`. Every loop of the reader comes through here within a batch of
    /// work, so this is also where it pauses.
    pub(crate) async fn fetch(
        &mut self,
        budget: &Budget<'_>,
        at: u64,
        least: u64,
        likely_end: u64,
    ) -> Result<()> {
        self.has_charged = false;
        if self.is_pause_due() {
            self.pause().await;
        }
        if at >= self.len {
            return Ok(());
        }
        let end = self.len.min(at.saturating_add(least));
        match self.windows.iter().position(|held| held.covers(at..end)) {
            Some(0) => {}
            Some(place) => self.windows[..=place].rotate_right(1),
            None => self.load(budget, at, likely_end).await?,
        }
        Ok(())
    }

    /// The text from `at` on, as far as the window that was used last has it.
    #[inline]
    pub(crate) fn held(&self, at: u64) -> Window<'_> {
        let Held { start, bytes } = &self.windows[0];
        let bytes = Window { start: *start, bytes, last: false }.from(at);
        Window { start: at, bytes, last: at.saturating_add(bytes.len() as u64) >= self.len }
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

    /// Some of the first bytes of `range`, which is not empty: at least one.
    pub(crate) async fn piece(&mut self, budget: &Budget<'_>, range: Range<u64>) -> Result<&[u8]> {
        let bytes = window!(self, budget, range.start, 1, range.end).bytes;
        if bytes.is_empty() {
            return Err(Cause::InputEnded.into());
        }
        Ok(&bytes[..range.end.saturating_sub(range.start).min(bytes.len() as u64) as usize])
    }

    /// All of a short `range`, as far as it is inside the file.
    pub(crate) async fn peek(&mut self, budget: &Budget<'_>, range: Range<u64>) -> Result<&[u8]> {
        let size = range.end - range.start;
        self.work(budget, prices::TOKEN + size)?;
        let bytes = window!(self, budget, range.start, size, range.end).bytes;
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
            let bytes = window!(self, budget, at, 1, at).bytes;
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
            let bytes = window!(self, budget, range.start, length, range.start).bytes;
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
