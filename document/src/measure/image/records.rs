//! The loop that JPEG, JPEG 2000 and JBIG2 share: read the head of a record, and skip its body.

use super::findings::Findings;
use super::window::Window;

/// The work of finding and reading one record.
const RECORD_WORK: u64 = 24;

/// How far a reader moves on.
pub(super) enum Advance {
    /// Over a record, which may reach past the bytes at hand.
    Record(u64),
    /// Over bytes that were only searched. They were paid for when they were decoded.
    Search(usize),
    /// Over a record that ends the data.
    Last(u64),
}

pub(super) trait Format {
    /// Reads what starts at `bytes`, which are at `offset` in the data. If they are too few it
    /// changes nothing and returns `None`, to be asked again with more. It needs at most 300.
    fn read(&mut self, bytes: &[u8], offset: u64, findings: &mut Findings) -> Option<Advance>;
}

#[derive(Default)]
pub(super) struct Records<F> {
    pub(super) format: F,
    window: Window,
    offset: u64,
}

impl<F: Format> Records<F> {
    pub(super) fn new(format: F) -> Self {
        Self { format, window: Window::default(), offset: 0 }
    }

    pub(super) fn feed(&mut self, chunk: &[u8], findings: &mut Findings) {
        self.window.push(chunk, self.offset);
        while !findings.is_settled() {
            match self.format.read(self.window.from(self.offset), self.offset, findings) {
                None | Some(Advance::Search(0)) => break,
                Some(Advance::Search(len)) => self.offset += len as u64,
                Some(Advance::Record(len)) => {
                    self.offset = self.offset.saturating_add(len);
                    findings.work += RECORD_WORK;
                }
                Some(Advance::Last(len)) => findings.end = Some(self.offset + len),
            }
        }
    }
}

/// The big-endian number of `len` bytes at `at`.
pub(super) fn number(bytes: &[u8], at: usize, len: usize) -> Option<u64> {
    Some(bytes.get(at..at + len)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// The way to the next `marker`, or `None` if `bytes` start with it.
pub(super) fn search(bytes: &[u8], marker: [u8; 2]) -> Option<Advance> {
    if bytes.starts_with(&marker) {
        return None;
    }
    let found = memchr::memmem::find(bytes, &marker);
    Some(Advance::Search(found.unwrap_or(bytes.len().saturating_sub(1))))
}
