//! A scanner as plain words, so that an index can keep a copy with each resume point.

use super::{Scanner, Token};

impl Scanner {
    /// Its whole state.
    pub fn to_words(self) -> [u64; 5] {
        let [tag, count, value] = match self.state {
            Token::Between => [0, 0, 0],
            Token::Plus => [1, 0, 0],
            Token::Comment => [2, 0, 0],
            Token::Digits { count, value } => [3, count.into(), value],
        };
        [tag, count, value, self.entries.into(), self.number.unwrap_or(u64::MAX)]
    }

    /// Undoes [`to_words`](Self::to_words).
    pub fn from_words([tag, count, value, entries, number]: [u64; 5]) -> Self {
        let state = match tag {
            0 => Token::Between,
            1 => Token::Plus,
            2 => Token::Comment,
            _ => Token::Digits { count: count as u8, value },
        };
        Self { state, entries: entries as u32, number: (number != u64::MAX).then_some(number) }
    }
}
