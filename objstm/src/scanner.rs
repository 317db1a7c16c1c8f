//! Reads an object stream's header as it streams past: pairs of a number and an offset.

use pdfbound_core::Cause;

pub(crate) const MAX_INTEGER: u64 = (1 << 53) - 1;
const MAX_DIGITS: u64 = 16;

/// States, after the 1 to 16 that count the digits of a token.
const BETWEEN: u64 = 0;
const PLUS: u64 = MAX_DIGITS + 1;
const COMMENT: u64 = MAX_DIGITS + 2;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) index: u32,
    pub(crate) number: u64,
    /// The position in the decoded stream: `First` plus the offset.
    pub(crate) start: u64,
}

/// A receiver of entries.
pub(crate) trait Visit: FnMut(Entry) {}
impl<F: FnMut(Entry)> Visit for F {}

/// A fault, and the count of bytes scanned up to it.
type Scanned = Result<(), (Cause, usize)>;

/// Plain words, so that an index can keep a copy with each resume point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scanner {
    pub(crate) tokens: u64,
    pub(crate) state: u64,
    pub(crate) value: u64,
    /// The first token of the pair being read.
    pub(crate) number: u64,
}

impl Scanner {
    /// Scans the next bytes of the header.
    pub(crate) fn scan(&mut self, bytes: &[u8], first: u64, mut visit: impl Visit) -> Scanned {
        let Self { mut state, mut value, .. } = *self;
        for (at, &byte) in bytes.iter().enumerate() {
            let digit = u64::from(byte.wrapping_sub(b'0'));
            (state, value) = match (state, byte) {
                (0..MAX_DIGITS, b'0'..=b'9') => (state + 1, value * 10 + digit),
                (PLUS, b'0'..=b'9') => (1, digit),
                (COMMENT, b'\r' | b'\n') => (BETWEEN, 0),
                (COMMENT, _) => (COMMENT, 0),
                (BETWEEN, b'+') => (PLUS, 0),
                (0..=MAX_DIGITS, 0 | b'\t' | b'\n' | 0x0c | b'\r' | b' ' | b'%') => {
                    if state != BETWEEN {
                        self.token(value, first, &mut visit).map_err(|cause| (cause, at + 1))?;
                    }
                    (if byte == b'%' { COMMENT } else { BETWEEN }, 0)
                }
                _ => return Err((Cause::BadHeaderToken, at + 1)),
            };
        }
        (self.state, self.value) = (state, value);
        Ok(())
    }

    /// Ends the header. Its last token may touch the first object.
    pub(crate) fn finish(&mut self, first: u64, visit: impl Visit) -> Result<(), Cause> {
        self.scan(b" ", first, visit).map_err(|(cause, _)| cause)?;
        self.tokens.is_multiple_of(2).then_some(()).ok_or(Cause::BadHeaderToken)
    }

    #[inline(always)]
    fn token(&mut self, value: u64, first: u64, visit: impl FnOnce(Entry)) -> Result<(), Cause> {
        let index = u32::try_from(self.tokens / 2 + 1).map_err(|_| Cause::StructureLimit)? - 1;
        if value > MAX_INTEGER {
            return Err(Cause::BadHeaderToken);
        } else if self.tokens % 2 == 1 {
            visit(Entry { index, number: self.number, start: first + value });
        }
        (self.number, self.tokens) = (value, self.tokens + 1);
        Ok(())
    }
}
