//! The kinds of token, and where each begins and ends (ISO 32000-1, 7.2 and 7.3).

use super::characters::is_regular;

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

/// What the lexer's place is inside of. All but the first can go on into the next window.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inside {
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
    #[inline(always)]
    pub(super) fn length(&mut self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Nothing => Some(0),
            Self::Comment => memchr::memchr2(b'\r', b'\n', bytes),
            Self::Number => bytes.iter().position(|&byte| ends_number(byte)),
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

    /// The token that `text` is, and the length of the delimiter that closes it.
    #[inline(always)]
    pub(super) fn token(self, text: &[u8]) -> (Token<'_>, usize) {
        match self {
            Self::Number => (integer(text).map_or(Token::Real(text), Token::Integer), 0),
            Self::Name => (Token::Name(text), 0),
            Self::Literal { .. } => (Token::Literal(text), 1),
            Self::Hex => (Token::Hex(text), 1),
            Self::Word | Self::Nothing | Self::Comment => (Token::Word(text), 0),
        }
    }
}

/// Writers leave out the space in `0 obj`, `0 R` and `9 endobj`.
#[inline(always)]
fn ends_number(byte: u8) -> bool {
    !is_regular(byte) || byte.is_ascii_alphabetic()
}

/// How a token begins.
pub(super) enum Beginning<'a> {
    /// The window has all of it, in this many bytes.
    Whole(Token<'a>, usize),
    /// It goes on after a delimiter of this length.
    Open(Inside, usize),
}

impl<'a> Beginning<'a> {
    /// Of the token at the start of `text`. One of over `keep` bytes is never whole.
    #[inline(always)]
    pub(super) fn of(text: &'a [u8], keep: usize) -> Self {
        if let Some((integer, length)) = short_integer(text) {
            return Self::Whole(Token::Integer(integer), length);
        }
        match text {
            [] => Self::Whole(Token::End, 0),
            [b'/', ..] => Self::run(Inside::Name, 1, text, keep),
            [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => Self::run(Inside::Number, 0, text, keep),
            [b'[', ..] => Self::Whole(Token::OpenArray, 1),
            [b']', ..] => Self::Whole(Token::CloseArray, 1),
            [b'<', b'<', ..] => Self::Whole(Token::OpenDictionary, 2),
            [b'>', b'>', ..] => Self::Whole(Token::CloseDictionary, 2),
            [b'<', ..] => Self::run(Inside::Hex, 1, text, keep),
            [b'(', ..] => Self::run(Inside::Literal { depth: 1, escaped: false }, 1, text, keep),
            [b'%', ..] => Self::Open(Inside::Comment, 1),
            [b')' | b'>' | b'{' | b'}', ..] => Self::Whole(Token::Word(b""), 1),
            _ => Self::run(Inside::Word, 0, text, keep),
        }
    }

    #[inline(always)]
    fn run(inside: Inside, opening: usize, text: &'a [u8], keep: usize) -> Self {
        let text = &text[opening..];
        // An open token is read again from its start, so what this finds on the way is not kept.
        let mut on_the_way = inside;
        match on_the_way.length(text) {
            Some(length) if length <= keep => {
                let (token, closing) = inside.token(&text[..length]);
                Self::Whole(token, opening + length + closing)
            }
            _ => Self::Open(inside, opening),
        }
    }
}

/// The commonest token, in one pass: digits that cannot overflow, and their count.
#[inline(always)]
fn short_integer(text: &[u8]) -> Option<(i64, usize)> {
    const SAFE_DIGITS: usize = i64::MAX.ilog10() as usize;
    let mut sum = 0;
    for (length, &byte) in text.iter().take(SAFE_DIGITS).enumerate() {
        if !byte.is_ascii_digit() {
            return (length > 0 && ends_number(byte)).then_some((sum, length));
        }
        sum = 10 * sum + i64::from(byte - b'0');
    }
    None
}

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
