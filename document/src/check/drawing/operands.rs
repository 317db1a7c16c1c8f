//! What the tally keeps of an operation's operands: two names, and the measure of the strings.

use crate::measure::content::{Operand, Token};
use crate::read::syntax::spelling;

#[derive(Default)]
pub(super) struct Operands {
    /// Parsers differ on which name counts, if there are too many: the first or the last. Each is as it
    /// is written, with its slash.
    pub(super) names: [Vec<u8>; 2],
    pub(super) name_count: usize,
    /// The bytes and the words of the strings.
    pub(super) text: u64,
    pub(super) words: u64,
    /// The strings that were to be kept, and the bytes of those that were not.
    pub(super) strings: Vec<u8>,
    pub(super) unseen: u64,
}

impl Operands {
    /// The most bytes of strings that are kept for one operation.
    const MAX_KEPT: usize = 1 << 20;

    #[inline]
    pub(super) fn add(&mut self, Operand { token, len, text }: Operand<'_>, keeps_strings: bool) {
        match (token, text) {
            (Token::Name, text) => {
                let name = &mut self.names[self.name_count.min(1)];
                name.clear();
                name.extend_from_slice(text.unwrap_or(b"/"));
                self.name_count += 1;
            }
            (_, Some(text)) => self.add_string(text, keeps_strings),
            (_, None) => {
                self.text += len;
                self.words += len / 2;
                self.unseen += len;
            }
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.name_count = 0;
        self.text = 0;
        self.words = 0;
        self.unseen = 0;
        self.strings.clear();
    }

    #[inline]
    fn add_string(&mut self, text: &[u8], is_kept: bool) {
        let inside = text.get(1..text.len().saturating_sub(1)).unwrap_or_default();
        let is_hex = text.starts_with(b"<");
        let (mut len, mut words, mut is_in_word) = (0u32, 0, false);
        spelling::string(inside, is_hex, |byte| {
            len += 1;
            words += u64::from((byte != b' ') & !is_in_word);
            is_in_word = byte != b' ';
        });
        let len = u64::from(len);
        self.text += len;
        self.words += words;
        if is_kept && self.strings.len() as u64 + len <= Self::MAX_KEPT as u64 {
            spelling::string(inside, is_hex, |byte| self.strings.push(byte));
        } else {
            self.unseen += len;
        }
    }
}
