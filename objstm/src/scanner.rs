//! Reads an object stream's header as it streams past: pairs of a number and an offset.
//!
//! The header may be cut anywhere, so the scanner keeps its place inside a token:
//!
//! | State | A digit | `+` | White space | `%` | Anything else |
//! |---|---|---|---|---|---|
//! | `Between` | `Digits` | `Plus` | `Between` | `Comment` | a fault |
//! | `Plus` | `Digits` | a fault | a fault | a fault | a fault |
//! | `Digits` | `Digits`, up to 16 | a fault | a token, `Between` | a token, `Comment` | a fault |
//! | `Comment` | `Comment` | `Comment` | `Between` at a line end | `Comment` | `Comment` |

use pdfbound_core::Cause;

pub(crate) const MAX_INTEGER: u64 = (1 << 53) - 1;
const MAX_DIGITS: u8 = 16;
/// An entry's index, and the one after it, fit in 32 bits.
const MAX_ENTRIES: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) index: u32,
    pub(crate) number: u64,
    /// The position in the decoded stream: `First` plus the offset.
    pub(crate) start: u64,
}

pub(crate) struct Fault {
    pub(crate) cause: Cause,
    /// The count of bytes scanned in this call, the faulty one included.
    pub(crate) scanned: usize,
}

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Between,
    Plus,
    Digits {
        count: u8,
        value: u64,
    },
    Comment,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scanner {
    state: State,
    /// The count of whole pairs.
    entries: u32,
    /// The first token of a pair whose second has yet to end.
    number: Option<u64>,
}

/// The six white-space characters of ISO 32000-1, table 1.
const fn is_white_space(byte: u8) -> bool {
    matches!(byte, 0 | b'\t' | b'\n' | 0x0c | b'\r' | b' ')
}

impl Scanner {
    /// The count of entries so far, and so the index of the next.
    pub(crate) fn entries(&self) -> u32 {
        self.entries
    }

    /// Scans the next bytes of a header that is `first` bytes long.
    pub(crate) fn scan(
        &mut self,
        bytes: &[u8],
        first: u64,
        mut visit: impl FnMut(Entry),
    ) -> Result<(), Fault> {
        let mut state = self.state;
        let mut rest = bytes;
        loop {
            // Most bytes are digits, so they have a loop of their own.
            if let State::Digits { count, value } = &mut state {
                while let [digit @ b'0'..=b'9', after @ ..] = rest
                    && *count < MAX_DIGITS
                {
                    *value = *value * 10 + u64::from(digit - b'0');
                    *count += 1;
                    rest = after;
                }
            }
            let Some(&byte) = rest.split_off_first() else { break };
            let fault = |cause: Cause| Fault { cause, scanned: bytes.len() - rest.len() };
            state = match (state, byte) {
                (State::Digits { value, .. }, _) if is_white_space(byte) || byte == b'%' => {
                    self.token(value, first, &mut visit).map_err(fault)?;
                    if byte == b'%' { State::Comment } else { State::Between }
                }
                (State::Between | State::Plus, b'0'..=b'9') => {
                    State::Digits { count: 1, value: u64::from(byte - b'0') }
                }
                (State::Between, b'+') => State::Plus,
                (State::Between, b'%') => State::Comment,
                (State::Between, _) if is_white_space(byte) => State::Between,
                (State::Comment, b'\r' | b'\n') => State::Between,
                (State::Comment, _) => State::Comment,
                (State::Between | State::Plus | State::Digits { .. }, _) => {
                    return Err(fault(Cause::BadHeaderToken));
                }
            };
        }
        self.state = state;
        Ok(())
    }

    /// Ends the header. Its last token may touch the first object.
    pub(crate) fn finish(&mut self, first: u64, visit: impl FnMut(Entry)) -> Result<(), Cause> {
        self.scan(b" ", first, visit).map_err(|fault| fault.cause)?;
        match self.number {
            Some(_) => Err(Cause::BadHeaderToken),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn token(&mut self, value: u64, first: u64, visit: impl FnOnce(Entry)) -> Result<(), Cause> {
        if self.entries == MAX_ENTRIES {
            return Err(Cause::StructureLimit);
        }
        if value > MAX_INTEGER {
            return Err(Cause::BadHeaderToken);
        }
        match self.number.take() {
            None => self.number = Some(value),
            Some(number) => {
                visit(Entry { index: self.entries, number, start: first + value });
                self.entries += 1;
            }
        }
        Ok(())
    }

    /// Plain words, so that an index can keep a copy with each resume point.
    pub(crate) fn to_words(self) -> [u64; 5] {
        let [tag, count, value] = match self.state {
            State::Between => [0, 0, 0],
            State::Plus => [1, 0, 0],
            State::Comment => [2, 0, 0],
            State::Digits { count, value } => [3, count.into(), value],
        };
        [tag, count, value, self.entries.into(), self.number.unwrap_or(u64::MAX)]
    }

    pub(crate) fn from_words([tag, count, value, entries, number]: [u64; 5]) -> Self {
        let state = match tag {
            0 => State::Between,
            1 => State::Plus,
            2 => State::Comment,
            _ => State::Digits { count: count as u8, value },
        };
        Self { state, entries: entries as u32, number: (number != u64::MAX).then_some(number) }
    }
}
