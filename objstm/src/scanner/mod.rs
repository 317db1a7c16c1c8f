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

#[cfg(feature = "checkpoints")]
mod words;

use pdfbound_core::{Cause, is_white_space};

pub(crate) const MAX_INTEGER: u64 = (1 << 53) - 1;
const MAX_DIGITS: u8 = 16;
/// An entry's index, and the one after it, fit in 32 bits.
const MAX_ENTRIES: u32 = u32::MAX;

/// One pair of a header.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Its place in the header, from 0.
    pub index: u32,
    /// The object number.
    pub number: u64,
    /// The position in the decoded stream: `First` plus the offset.
    pub start: u64,
}

/// Why a header cannot be read further.
pub struct Fault {
    /// What is wrong.
    pub cause: Cause,
    /// The count of bytes scanned in this call, the faulty one included.
    pub scanned: usize,
}

/// How far into a token the scanner is.
#[derive(Clone, Copy, Debug, Default)]
enum Token {
    #[default]
    Between,
    Plus,
    Digits {
        count: u8,
        value: u64,
    },
    Comment,
}

/// A place in a header.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scanner {
    state: Token,
    /// The count of whole pairs.
    entries: u32,
    /// The first token of a pair whose second has yet to end.
    number: Option<u64>,
}

impl Scanner {
    /// The count of entries so far, and so the index of the next.
    pub fn entries(&self) -> u32 {
        self.entries
    }

    /// Scans the next bytes of a header that is `first` bytes long.
    pub fn scan(
        &mut self,
        bytes: &[u8],
        first: u64,
        mut visit: impl FnMut(Entry),
    ) -> Result<(), Fault> {
        let mut state = self.state;
        let mut rest = bytes;
        loop {
            // Most bytes are digits, so they have a loop of their own.
            if let Token::Digits { count, value } = &mut state {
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
                (Token::Digits { value, .. }, _) if is_white_space(byte) || byte == b'%' => {
                    self.token(value, first, &mut visit).map_err(fault)?;
                    if byte == b'%' { Token::Comment } else { Token::Between }
                }
                (Token::Between | Token::Plus, b'0'..=b'9') => {
                    Token::Digits { count: 1, value: u64::from(byte - b'0') }
                }
                (Token::Between, b'+') => Token::Plus,
                (Token::Between, b'%') => Token::Comment,
                (Token::Between, _) if is_white_space(byte) => Token::Between,
                (Token::Comment, b'\r' | b'\n') => Token::Between,
                (Token::Comment, _) => Token::Comment,
                (Token::Between | Token::Plus | Token::Digits { .. }, _) => {
                    return Err(fault(Cause::BadHeaderToken));
                }
            };
        }
        self.state = state;
        Ok(())
    }

    /// Ends the header. Its last token may touch the first object.
    pub fn finish(&mut self, first: u64, visit: impl FnMut(Entry)) -> Result<(), Cause> {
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
}
