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

    fn add_string(&mut self, text: &[u8], is_kept: bool) {
        let inside = text.get(1..text.len().saturating_sub(1)).unwrap_or_default();
        let is_hex = text.starts_with(b"<");
        if !is_kept && !is_hex && !inside.iter().any(|&byte| byte == b'\\' || byte == b'\r') {
            self.text += inside.len() as u64;
            self.words += words(inside);
            return;
        }
        let before = self.strings.len();
        let spell = if is_hex { spelling::hex } else { spelling::literal };
        spell(inside, &mut self.strings);
        let len = (self.strings.len() - before) as u64;
        self.text += len;
        self.words += words(&self.strings[before..]);
        if !is_kept || self.strings.len() > Self::MAX_KEPT {
            self.strings.truncate(before);
            self.unseen += len;
        }
    }
}

fn words(string: &[u8]) -> u64 {
    let pairs = string.iter().zip(string.iter().skip(1));
    let later = pairs.filter(|&(&before, &byte)| (before == b' ') & (byte != b' '));
    u64::from(string.first().is_some_and(|&first| first != b' ')) + later.count() as u64
}
