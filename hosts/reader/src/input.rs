//! Metered access to the file's bytes, through one small window.

use crate::error::Result;
use memchr::memmem::Finder;
use pdfbound::{Budget, CHUNK_BYTES, Cause, Pull};
use std::ops::Range;
use std::{fs::File, io};

/// Bytes that can be read at any offset.
pub trait Source {
    /// How many there are.
    fn size(&self) -> io::Result<u64>;
    /// Reads some of the bytes at `offset`. It returns 0 only at the end.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

impl Source for File {
    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    #[cfg(unix)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(self, buffer, offset)
    }

    #[cfg(not(unix))]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        io::Seek::seek(&mut &*self, io::SeekFrom::Start(offset))?;
        io::Read::read(&mut &*self, buffer)
    }
}

impl Source for &[u8] {
    fn size(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.get(offset..));
        io::Read::read(&mut rest.unwrap_or_default(), buffer)
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> io::Result<u64> {
        self.as_slice().size()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.as_slice().read_at(buffer, offset)
    }
}

const MIN_READ: u64 = 2048;
const MAX_READ: u64 = CHUNK_BYTES as u64 / 2;
/// The work of a read: the call, and a unit for this many bytes.
const READ_WORK: u64 = 512;
const BYTES_PER_UNIT: u64 = 4;
const TOKEN_WORK: u64 = 32;
/// The price of a token once more have been read than the file has bytes.
const REPEATED_TOKEN_WORK: u64 = 256;
/// Work is passed on to the budget in amounts of about this size.
const BATCH: u64 = 8192;

pub(crate) struct Input<'a> {
    source: &'a dyn Source,
    budget: &'a Budget<'a>,
    pub(crate) len: u64,
    buffer: Vec<u8>,
    /// The part of the file that is at the start of `buffer`.
    window: Range<u64>,
    owed: u64,
    tokens: u64,
}

impl<'a> Input<'a> {
    pub(crate) fn new(source: &'a dyn Source, budget: &'a Budget<'a>) -> Result<Self> {
        budget.check()?;
        let len = source.size()?;
        let buffer = vec![0; len.min(MAX_READ) as usize];
        Ok(Self { source, budget, len, buffer, window: 0..0, owed: 0, tokens: 0 })
    }

    #[inline]
    pub(crate) fn work(&mut self, units: u64) -> Result<()> {
        self.owed += units;
        if self.owed >= BATCH {
            self.budget.charge_work(std::mem::take(&mut self.owed))?;
        }
        Ok(())
    }

    /// Charges for a token. The first price is below the cost, so that an honest file with millions
    /// of tokens passes. Only a file that sends the reader over the same text many times pays the other.
    #[inline]
    pub(crate) fn token(&mut self) -> Result<()> {
        self.tokens += 1;
        self.work(if self.tokens > self.len { REPEATED_TOKEN_WORK } else { TOKEN_WORK })
    }

    /// Bytes from `at` on: `least` or more (up to 2 KiB), unless the file ends first. `expected`
    /// says how many the caller is likely to go through.
    #[inline]
    pub(crate) fn bytes(&mut self, at: u64, least: u64, expected: u64) -> Result<&[u8]> {
        if at >= self.len {
            return Ok(&[]);
        } else if at < self.window.start || self.len.min(at + least) > self.window.end {
            self.load(at, expected)?;
        }
        let place = |offset: u64| (offset - self.window.start) as usize;
        Ok(&self.buffer[place(at)..place(self.window.end)])
    }

    #[cold]
    fn load(&mut self, at: u64, expected: u64) -> Result<()> {
        // Reads grow for as long as they are consecutive.
        let grown = if at == self.window.end { 2 * (at - self.window.start) } else { 0 };
        let size = expected.max(grown).clamp(MIN_READ, MAX_READ).min(self.len - at);
        self.window = at..at;
        self.work(READ_WORK + size / BYTES_PER_UNIT)?;
        while self.window.end < at + size {
            let free = &mut self.buffer[(self.window.end - at) as usize..size as usize];
            match self.source.read_at(free, self.window.end) {
                Ok(0) => return Err(Cause::InputEnded.into()),
                Ok(count) => self.window.end += count.min(free.len()) as u64,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Some of the first bytes of `range`.
    pub(crate) fn piece(&mut self, range: &Range<u64>) -> Result<&[u8]> {
        let size = range.end - range.start;
        let bytes = if size == 0 { &[] } else { self.bytes(range.start, 1, size)? };
        Ok(&bytes[..size.min(bytes.len() as u64) as usize])
    }

    /// A copy of `range`, which lies inside the file.
    pub(crate) fn copy(&mut self, mut range: Range<u64>, limit: u64) -> Result<Vec<u8>> {
        self.budget.check()?;
        range.end = range.end.min(self.len);
        if range.end.saturating_sub(range.start) > limit {
            return Err(Cause::TooLargeToHold.into());
        }
        let mut bytes = Vec::new();
        while !range.is_empty() {
            let piece = self.piece(&range)?;
            bytes.extend_from_slice(piece);
            range.start += piece.len() as u64;
        }
        self.work(bytes.len() as u64 / BYTES_PER_UNIT)?;
        Ok(bytes)
    }

    /// Where the first match that begins in `range` is.
    pub(crate) fn find(
        &mut self,
        mut range: Range<u64>,
        finder: &Finder<'_>,
    ) -> Result<Option<u64>> {
        let length = finder.needle().len() as u64;
        while range.start < range.end && range.start + length <= self.len {
            let bytes = self.bytes(range.start, length, MAX_READ)?;
            let bytes =
                &bytes[..(range.end - range.start + length - 1).min(bytes.len() as u64) as usize];
            let (found, passed) = (finder.find(bytes), bytes.len() as u64 + 1 - length);
            // Near misses make a search several times slower than a read, so it costs more.
            self.work(32 + found.map_or(passed, |at| at as u64))?;
            if let Some(at) = found {
                return Ok(Some(range.start + at as u64));
            }
            range.start += passed;
        }
        Ok(None)
    }

    /// Feeds `pull` until it wants no more.
    pub(crate) fn drive(&mut self, pull: &mut impl Pull, budget: &Budget<'_>) -> Result<()> {
        while let Some(wanted) = pull.wants() {
            pull.feed(budget, self.piece(&wanted)?)?;
        }
        Ok(())
    }
}
