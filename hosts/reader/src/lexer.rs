//! PDF tokens (ISO 32000-1, 7.2 and 7.3). It keeps only what the reader has a use for.

use crate::error::{Error, Result};
use crate::input::Input;

const MAX_TOKEN: u64 = 64 * 1024;
const BYTE_WORK: u64 = 2;

/// The first bytes of a name or keyword: more than any that the reader knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    bytes: [u8; Word::KEPT],
    len: u8,
}

impl Word {
    const KEPT: usize = 31;

    pub(crate) fn get(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    /// Replaces each `#xx` with its byte.
    fn unescaped(mut self) -> Self {
        let (source, mut read, mut written) = (self, 0, 0);
        while let Some(&byte) = source.get().get(read) {
            let digit = |at: usize| source.get().get(at).and_then(|&d| char::from(d).to_digit(16));
            let code =
                (byte == b'#').then(|| Some(digit(read + 1)? * 16 + digit(read + 2)?)).flatten();
            self.bytes[written] = code.map_or(byte, |code| code as u8);
            (read, written) = (read + if code.is_some() { 3 } else { 1 }, written + 1);
        }
        Self { len: written as u8, ..self }
    }

    /// The value of an integer, or of a real with nothing after the point. It saturates.
    fn integer(&self) -> Option<i64> {
        let (sign, rest) = match self.get() {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let (digits, fraction) =
            rest.split_at(rest.iter().take_while(|d| d.is_ascii_digit()).count());
        let whole = fraction
            .split_first()
            .is_none_or(|(&point, zeros)| point == b'.' && zeros.iter().all(|&z| z == b'0'));
        let add =
            |sum: i64, digit: &u8| sum.saturating_mul(10).saturating_add(i64::from(digit - b'0'));
        (whole && !digits.is_empty()).then(|| sign * digits.iter().fold(0, add))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Integer(i64),
    Name(Word),
    /// A keyword, or a real number.
    Keyword(Word),
    OpenArray,
    OpenDictionary,
    /// `]` or `>>`.
    Close,
    /// A string, or a stray delimiter.
    Other,
    End,
}

impl Token {
    pub(crate) fn is(&self, keyword: &[u8]) -> bool {
        matches!(self, Self::Keyword(word) if word.get() == keyword)
    }
}

pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, 0 | b'\t' | b'\n' | 0x0c | b'\r' | b' ')
}

fn is_regular(byte: u8) -> bool {
    static REGULAR: [bool; 256] = {
        let (mut regular, mut others) = ([true; 256], b"\0\t\n\x0c\r ()<>[]{}/%".as_slice());
        while let [byte, rest @ ..] = others {
            (regular[*byte as usize], others) = (false, rest);
        }
        regular
    };
    REGULAR[usize::from(byte)]
}

pub(crate) struct Lexer<'i, 'a> {
    pub(crate) input: &'i mut Input<'a>,
    pub(crate) at: u64,
}

impl Lexer<'_, '_> {
    /// Steps over bytes while `more` holds, and returns the first that fails it.
    #[inline]
    pub(crate) fn skip(&mut self, mut more: impl FnMut(u8) -> bool) -> Result<Option<u8>> {
        loop {
            let bytes = self.input.bytes(self.at, 1, 0)?;
            let count = bytes.iter().position(|&byte| !more(byte)).unwrap_or(bytes.len());
            let next = bytes.get(count).copied();
            self.at += count as u64;
            self.input.work(count as u64 * BYTE_WORK)?;
            if next.is_some() || count == 0 {
                return Ok(next);
            }
        }
    }

    /// Steps over `text` if it comes next.
    pub(crate) fn eat(&mut self, text: &[u8]) -> Result<bool> {
        let found = self.input.bytes(self.at, text.len() as u64, 0)?.starts_with(text);
        self.at += if found { text.len() as u64 } else { 0 };
        Ok(found)
    }

    /// Steps over white space and comments.
    #[inline]
    pub(crate) fn skip_blank(&mut self) -> Result<Option<u8>> {
        // Most tokens come at once, or after one space.
        if let [b' ', next, ..] | [next, ..] = *self.input.bytes(self.at, 1, 0)?
            && next > b'%'
        {
            self.at += u64::from(self.input.bytes(self.at, 1, 0)?[0] == b' ');
            return Ok(Some(next));
        }
        let mut comment = false;
        self.skip(|byte| {
            comment = byte == b'%' || (comment && byte != b'\r' && byte != b'\n');
            comment || is_space(byte)
        })
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Result<Token> {
        self.input.token()?;
        let Some(first) = self.skip_blank()? else { return Ok(Token::End) };
        if is_regular(first) {
            // Writers leave out the space in `0 obj`, `0 R` and `9endobj`.
            let numeric = matches!(first, b'0'..=b'9' | b'+' | b'-' | b'.');
            let word =
                self.word(|byte| is_regular(byte) && !(numeric && byte.is_ascii_alphabetic()))?;
            return Ok(word.integer().map_or(Token::Keyword(word), Token::Integer));
        }
        self.at += 1;
        Ok(match first {
            b'/' => {
                let word = self.word(is_regular)?;
                Token::Name(if word.get().contains(&b'#') { word.unescaped() } else { word })
            }
            b'[' => Token::OpenArray,
            b']' => Token::Close,
            b'>' if self.eat(b">")? => Token::Close,
            b'<' if self.eat(b"<")? => Token::OpenDictionary,
            b'<' => {
                self.skip(|byte| byte != b'>')?;
                self.eat(b">").map(|_| Token::Other)?
            }
            b'(' => {
                let (mut depth, mut escaped) = (1u64, false);
                self.skip(|byte| {
                    depth = depth + u64::from(byte == b'(' && !escaped)
                        - u64::from(byte == b')' && !escaped);
                    escaped = byte == b'\\' && !escaped;
                    depth > 0
                })?;
                self.eat(b")").map(|_| Token::Other)?
            }
            _ => Token::Other,
        })
    }

    #[inline]
    fn word(&mut self, more: impl Fn(u8) -> bool) -> Result<Word> {
        let (start, mut bytes) = (self.at, [0; Word::KEPT]);
        let window = self.input.bytes(start, Word::KEPT as u64, 0)?;
        match window.first_chunk() {
            Some(first) => bytes = *first,
            None => bytes[..window.len()].copy_from_slice(window),
        }
        let len = window.iter().take(Word::KEPT).take_while(|&&byte| more(byte)).count();
        self.at += len as u64;
        self.input.work(len as u64 * BYTE_WORK)?;
        if len == Word::KEPT {
            self.skip(more)?;
        }
        if self.at - start > MAX_TOKEN {
            return Err(Error::Limit("a name, number or keyword is longer than 64 KiB"));
        }
        Ok(Word { bytes, len: len as u8 })
    }
}
