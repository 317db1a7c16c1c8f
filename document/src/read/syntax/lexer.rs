//! Splits text into tokens. A token of any length is stepped over in fixed memory.

use super::characters::{is_regular, is_space};
use crate::prices;

/// The bytes of a token that are kept, unless the caller asks for more.
pub(crate) const KEPT_BYTES: usize = 64 * 1024;

/// Part of the text. It has two bytes or more past the lexer's place, unless it is the last.
pub(crate) struct Window<'a> {
    pub(crate) start: u64,
    pub(crate) bytes: &'a [u8],
    pub(crate) last: bool,
}

impl<'a> Window<'a> {
    /// The bytes from `at` on. There are none if `at` is outside the window.
    #[inline]
    pub(crate) fn from(&self, at: u64) -> &'a [u8] {
        let skipped = at.checked_sub(self.start).and_then(|count| usize::try_from(count).ok());
        skipped.and_then(|count| self.bytes.get(count..)).unwrap_or(&[])
    }
}

/// Names and strings are as they are spelt, without their delimiters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Integer(i64),
    /// Any other text that begins like a number.
    Real(&'a [u8]),
    Name(&'a [u8]),
    Literal(&'a [u8]),
    Hex(&'a [u8]),
    /// A keyword, or junk.
    Word(&'a [u8]),
    OpenArray,
    CloseArray,
    OpenDictionary,
    CloseDictionary,
    End,
}

/// A token and where it lies.
pub(crate) struct Lexed<'a> {
    pub(crate) token: Token<'a>,
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// Whether the token's text is only its first bytes.
    pub(crate) cut: bool,
}

/// What the lexer's place is inside of. All but the first can go on into the next window.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inside {
    Nothing,
    Comment,
    Number,
    Word,
    Name,
    Literal { depth: u64, escaped: bool },
    Hex,
}

impl Inside {
    /// How many of `bytes` are still inside, if the end is among them.
    #[inline]
    fn length(&mut self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Nothing => Some(0),
            Self::Comment => memchr::memchr2(b'\r', b'\n', bytes),
            // Writers leave out the space in `0 obj`, `0 R` and `9 endobj`.
            Self::Number => bytes.iter().position(|b| !is_regular(*b) || b.is_ascii_alphabetic()),
            Self::Word | Self::Name => bytes.iter().position(|&byte| !is_regular(byte)),
            Self::Hex => memchr::memchr(b'>', bytes),
            Self::Literal { depth, escaped } => bytes.iter().position(|&byte| {
                match (byte, *escaped) {
                    (b'(', false) => *depth += 1,
                    (b')', false) => *depth -= 1,
                    _ => {}
                }
                *escaped = byte == b'\\' && !*escaped;
                *depth == 0
            }),
        }
    }
}

pub(crate) struct Lexer {
    at: u64,
    inside: Inside,
    /// Where the current token began.
    start: u64,
    /// The current token's bytes from earlier windows.
    held: Vec<u8>,
    cut: bool,
    keep: usize,
    work: u64,
}

impl Lexer {
    /// A lexer that keeps up to `keep` bytes of each token.
    pub(crate) fn new(at: u64, keep: usize) -> Self {
        Self { at, inside: Inside::Nothing, start: at, held: Vec::new(), cut: false, keep, work: 0 }
    }

    /// A lexer for text that is all numbers and keywords.
    pub(crate) fn for_keywords(at: u64) -> Self {
        Self::new(at, KEPT_BYTES)
    }

    /// Where the next window must begin.
    pub(crate) fn at(&self) -> u64 {
        self.at
    }

    /// The text that comes next, if the lexer is between tokens.
    pub(crate) fn upcoming<'a>(&self, window: &Window<'a>) -> &'a [u8] {
        if self.inside == Inside::Nothing { window.from(self.at) } else { &[] }
    }

    #[inline]
    pub(crate) fn advance(&mut self, count: usize) {
        self.at += count as u64;
        self.work += count as u64 * prices::LEXED_BYTE;
    }

    /// The work done since the last call.
    pub(crate) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// The next token, or `None` if that takes another window.
    #[inline]
    pub(crate) fn next<'a>(&'a mut self, window: &Window<'a>) -> Option<Lexed<'a>> {
        loop {
            if self.inside == Inside::Nothing {
                let blanks = window.from(self.at).iter().take_while(|&&b| is_space(b)).count();
                self.advance(blanks);
                let rest = window.from(self.at);
                if rest.len() < 2 && !window.last {
                    return None;
                } else if let Some(token) = self.begin(rest) {
                    return Some(Lexed { token, start: self.start, end: self.at, cut: false });
                }
            }
            let rest = window.from(self.at);
            let length = self.inside.length(rest);
            let text = &rest[..length.unwrap_or(rest.len())];
            self.advance(text.len());
            if length.is_none() && !window.last {
                self.hold(text);
                return None;
            } else if self.inside != Inside::Comment {
                return Some(self.finish(text, length.is_some()));
            }
            self.inside = Inside::Nothing;
        }
    }

    /// Steps over a token that is all delimiter and returns it, or steps into any other.
    #[inline]
    fn begin(&mut self, rest: &[u8]) -> Option<Token<'static>> {
        self.start = self.at;
        self.work += prices::TOKEN;
        self.held.clear();
        self.cut = false;
        let (length, inside, token) = match rest {
            [] => (0, Inside::Nothing, Some(Token::End)),
            [b'/', ..] => (1, Inside::Name, None),
            [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => (0, Inside::Number, None),
            [b'[', ..] => (1, Inside::Nothing, Some(Token::OpenArray)),
            [b']', ..] => (1, Inside::Nothing, Some(Token::CloseArray)),
            [b'<', b'<', ..] => (2, Inside::Nothing, Some(Token::OpenDictionary)),
            [b'>', b'>', ..] => (2, Inside::Nothing, Some(Token::CloseDictionary)),
            [b'<', ..] => (1, Inside::Hex, None),
            [b'(', ..] => (1, Inside::Literal { depth: 1, escaped: false }, None),
            [b'%', ..] => (1, Inside::Comment, None),
            [b')' | b'>' | b'{' | b'}', ..] => (1, Inside::Nothing, Some(Token::Word(b""))),
            _ => (0, Inside::Word, None),
        };
        self.advance(length);
        self.inside = inside;
        token
    }

    fn hold(&mut self, text: &[u8]) {
        if self.inside == Inside::Comment || self.cut {
            return;
        }
        let kept = &text[..text.len().min(self.keep - self.held.len())];
        let has_room = self.held.try_reserve(kept.len()).is_ok();
        if has_room {
            self.held.extend_from_slice(kept);
        }
        self.cut = !has_room || kept.len() < text.len();
    }

    /// Ends the token whose last bytes are `text`. A string that is not `closed` ends the text.
    #[inline]
    fn finish<'a>(&'a mut self, mut text: &'a [u8], closed: bool) -> Lexed<'a> {
        let is_held = !self.held.is_empty() || text.len() > self.keep;
        if is_held {
            self.hold(text);
        }
        let inside = std::mem::replace(&mut self.inside, Inside::Nothing);
        if closed && matches!(inside, Inside::Literal { .. } | Inside::Hex) {
            self.advance(1);
        }
        if is_held {
            text = &self.held;
        }
        let token = match inside {
            Inside::Number if self.cut => Token::Word(text),
            Inside::Number => integer(text).map_or(Token::Real(text), Token::Integer),
            Inside::Name => Token::Name(text),
            Inside::Literal { .. } if closed => Token::Literal(text),
            Inside::Hex if closed => Token::Hex(text),
            Inside::Literal { .. } | Inside::Hex => Token::End,
            Inside::Word | Inside::Nothing | Inside::Comment => Token::Word(text),
        };
        Lexed { token, start: self.start, end: self.at, cut: self.cut }
    }
}

#[inline]
fn integer(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0i64, |sum, &byte| {
        let digit = char::from(byte).to_digit(10)?;
        sum.checked_mul(10)?.checked_add(sign * i64::from(digit))
    })
}
