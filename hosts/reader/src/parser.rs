//! PDF objects, pruned as they are read to the keys that locate and decode streams. So a value
//! takes little memory, however large its text.

use crate::error::{Error, Result};
use crate::lexer::{Lexer, Token, Word};

const MAX_NESTING: usize = 500;
/// Values deeper than a parameter in a dictionary in an array in a dictionary are stepped over.
const KEPT_DEPTH: usize = 3;
/// One more than the longest chain, so that a longer one is still seen to be too long.
const KEPT_ITEMS: usize = 17;
/// `/Index` has two integers for each subsection.
const MAX_INDEX_ITEMS: usize = 1 << 20;

const KEYS: [&str; 21] = [
    "Length",
    "Filter",
    "DecodeParms",
    "Type",
    "N",
    "First",
    "Size",
    "W",
    "Index",
    "Prev",
    "XRefStm",
    "Root",
    "Encrypt",
    "O",
    "U",
    "Name",
    "Predictor",
    "Colors",
    "BitsPerComponent",
    "Columns",
    "EarlyChange",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Null,
    Integer(i64),
    Name(Word),
    Reference(u32),
    Array(Vec<Value>),
    Integers(Vec<i64>),
    Dictionary(Vec<(&'static str, Value)>),
    Other,
}

impl Value {
    /// The entry of a dictionary; null if there is none, or if this is no dictionary.
    pub(crate) fn get(&self, key: &str) -> &Self {
        let Self::Dictionary(entries) = self else { return &Self::Null };
        entries.iter().find(|entry| entry.0 == key).map_or(&Self::Null, |entry| &entry.1)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        *self.get(key) != Self::Null
    }

    pub(crate) fn is_name(&self, name: &str) -> bool {
        matches!(self, Self::Name(word) if word.get() == name.as_bytes())
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        if let Self::Integer(value) = *self { Some(value) } else { None }
    }

    pub(crate) fn offset(&self) -> Option<u64> {
        self.integer().and_then(|value| value.try_into().ok())
    }
}

impl Lexer<'_, '_> {
    /// Reads `N G obj`.
    pub(crate) fn object_header(&mut self) -> Result<Option<(u32, u32)>> {
        let Some(number) = self.header_number()? else { return Ok(None) };
        let Some(generation) = self.header_number()? else { return Ok(None) };
        self.skip_blank()?;
        Ok(self.eat(b"obj")?.then_some((number, generation)))
    }

    /// A wrong offset can land in stream data, where a long run of one byte is no token. So the
    /// limit on tokens does not apply until a header has been found.
    fn header_number(&mut self) -> Result<Option<u32>> {
        match self.next() {
            Ok(Token::Integer(number)) => Ok(number.try_into().ok()),
            Ok(_) | Err(Error::Limit(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Reads a dictionary if one comes next.
    pub(crate) fn dictionary(&mut self) -> Result<Value> {
        self.skip_blank()?;
        if self.eat(b"<<")? { self.parse(Token::OpenDictionary, 0) } else { Ok(Value::Null) }
    }

    pub(crate) fn value(&mut self) -> Result<Value> {
        self.inner()?.map_or(Ok(Value::Null), |token| self.parse(token, 0))
    }

    /// Reads the `stream` keyword and its line end if they come next, and returns where data begins.
    pub(crate) fn stream_start(&mut self) -> Result<Option<u64>> {
        // A dictionary with one closing bracket too many still has its stream.
        self.skip(|byte| byte == b'>' || crate::lexer::is_space(byte))?;
        self.skip_blank()?;
        if !self.eat(b"stream")? {
            return Ok(None);
        }
        let bare = self.at;
        self.skip(|byte| byte == b' ' || byte == b'\t')?;
        let ended = self.eat(b"\r")? | self.eat(b"\n")?;
        Ok(Some(if ended { self.at } else { bare }))
    }

    /// The next token inside an array or dictionary. It is `None` at the closing bracket, and before
    /// a keyword which shows that the bracket is missing.
    fn inner(&mut self) -> Result<Option<Token>> {
        let before = self.at;
        Ok(match self.next()? {
            Token::Close | Token::End => None,
            Token::Keyword(word)
                if matches!(word.get(), b"stream" | b"endobj" | b"obj" | b"startxref") =>
            {
                self.at = before;
                None
            }
            token => Some(token),
        })
    }

    fn parse(&mut self, token: Token, depth: usize) -> Result<Value> {
        Ok(match token {
            Token::Integer(number) => {
                let before = self.at;
                if self.skip_blank()?.is_some_and(|byte| byte.is_ascii_digit())
                    && matches!(self.next()?, Token::Integer(_))
                    && self.next()?.is(b"R")
                {
                    return Ok(number.try_into().map_or(Value::Null, Value::Reference));
                }
                self.at = before;
                Value::Integer(number)
            }
            Token::Name(name) => Value::Name(name),
            Token::OpenArray if depth < KEPT_DEPTH => {
                let mut items = Vec::new();
                while let Some(token) = self.inner()? {
                    match items.len() {
                        KEPT_ITEMS => self.pass_over(token, depth + 1)?,
                        _ => items.push(self.parse(token, depth + 1)?),
                    }
                }
                Value::Array(items)
            }
            Token::OpenDictionary if depth < KEPT_DEPTH => self.entries(depth + 1)?,
            _ if token.is(b"null") => Value::Null,
            _ => self.pass_over(token, depth).map(|()| Value::Other)?,
        })
    }

    fn entries(&mut self, depth: usize) -> Result<Value> {
        let mut entries = Vec::new();
        while let Some(token) = self.inner()? {
            // Anything but a name is the rest of a reference that was stepped over, or junk.
            let Token::Name(name) = token else {
                self.pass_over(token, depth)?;
                continue;
            };
            let Some(token) = self.inner()? else { break };
            let Some(&key) = KEYS.iter().find(|key| key.as_bytes() == name.get()) else {
                self.pass_over(token, depth)?;
                continue;
            };
            let value = match (key, token, depth) {
                ("Index" | "W", Token::OpenArray, 1) => self.integers()?,
                (_, Token::OpenArray | Token::OpenDictionary, _)
                    if depth > 1 || !matches!(key, "Filter" | "DecodeParms") =>
                {
                    self.pass_over(token, depth).map(|()| Value::Other)?
                }
                _ => self.parse(token, depth)?,
            };
            entries.retain(|&(earlier, _)| earlier != key);
            entries.push((key, value));
        }
        Ok(Value::Dictionary(entries))
    }

    fn integers(&mut self) -> Result<Value> {
        let (mut items, mut plain) = (Vec::new(), true);
        while let Some(token) = self.inner()? {
            match token {
                Token::Integer(value) if items.len() < MAX_INDEX_ITEMS => items.push(value),
                _ => self.pass_over(token, 2).map(|()| plain = false)?,
            }
        }
        Ok(if plain { Value::Integers(items) } else { Value::Other })
    }

    /// Steps over the value that `token` begins, without recursion.
    fn pass_over(&mut self, token: Token, outer: usize) -> Result<()> {
        let (mut token, mut depth) = (Some(token), outer);
        loop {
            match token {
                Some(Token::OpenArray | Token::OpenDictionary) if depth == MAX_NESTING => {
                    return Err(Error::Limit("arrays and dictionaries nest more than 500 deep"));
                }
                Some(Token::OpenArray | Token::OpenDictionary) => depth += 1,
                Some(_) => {}
                None => depth -= 1,
            }
            if depth == outer {
                return Ok(());
            }
            token = self.inner()?;
        }
    }
}
