//! Builds an inline image's dictionary from the tokens between `BI` and `ID`.
//!
//! Only the entries that decide the image's size and length are kept, and no string's bytes, so
//! padding can neither fill memory nor push an entry out.

use super::lexer::{Lexer, Token};
use crate::Value;
use crate::measure::image::dictionary::{BITS, COLOUR_SPACE, HEIGHT, Key, MASK, WIDTH};
use crate::read::syntax::{Doubt, spelling};
use pdfbound::Filter;

pub(super) const FILTER: Key = ["Filter", "F"];
pub(super) const PARAMETERS: Key = ["DecodeParms", "DP"];
pub(super) const LENGTH: Key = ["Length", "L"];
const KEPT_KEYS: [Key; 8] = [WIDTH, HEIGHT, BITS, COLOUR_SPACE, MASK, FILTER, PARAMETERS, LENGTH];

const MAX_VALUES: u32 = 1024;
/// Nothing deeper bears on the size.
const KEPT_DEPTH: usize = 4;
/// Parsers read a word in a value's place as null. This many say that the data is no dictionary.
const MAX_WORDS: u32 = 16;

/// The work of a token whose value is built, and of one that is passed over.
const KEPT_WORK: u64 = 32;
const PASSED_WORK: u64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Open,
    /// The token was `ID`.
    Complete,
    /// The token shows that this is no inline image.
    Failed,
}

/// What the next token at the top level is.
#[derive(Default)]
enum Expected {
    #[default]
    FirstKey,
    Key,
    KeptValue(Vec<u8>),
    OtherValue,
}

/// An array or dictionary that is being built.
struct Container {
    is_dictionary: bool,
    items: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Header {
    entries: Vec<(Vec<u8>, Value)>,
    expected: Expected,
    /// The containers that are open, and those of them that are kept.
    depth: u64,
    open: Vec<Container>,
    values: u32,
    words: u32,
    /// Whether a token stood where it cannot, or something that bears on the size was too long to keep.
    has_junk: bool,
}

impl Header {
    /// Takes the token that `lexer` has just read, and adds its price to `work`.
    pub(super) fn push(&mut self, token: Token, lexer: &Lexer, work: &mut u64) -> Progress {
        let is_kept = matches!(self.expected, Expected::KeptValue(_));
        *work += if is_kept { KEPT_WORK } else { PASSED_WORK };
        let at_key = self.depth == 0 && matches!(self.expected, Expected::FirstKey | Expected::Key);
        self.has_junk |= match token {
            Token::Word => lexer.text() != b"ID" || !at_key,
            Token::Stray => true,
            Token::Close => self.depth == 0,
            Token::Name => false,
            _ => at_key || lexer.has_met_junk,
        };
        match token {
            Token::Name if at_key => self.key(spelling::name(lexer.text()).into_owned()),
            _ if matches!(self.expected, Expected::FirstKey) => return Progress::Failed,
            Token::Word if lexer.text() == b"ID" => return Progress::Complete,
            // The last part of a reference, which has no meaning here.
            Token::Word if lexer.text() == b"R" => {}
            Token::Word if at_key || self.words == MAX_WORDS => return Progress::Failed,
            Token::OpenArray | Token::OpenDictionary => {
                if is_kept && self.depth < KEPT_DEPTH as u64 {
                    let is_dictionary = token == Token::OpenDictionary;
                    self.open.push(Container { is_dictionary, items: Vec::new() });
                }
                self.depth += 1;
            }
            Token::Close if self.depth > 0 => {
                let was_kept = self.depth == self.open.len() as u64;
                let closed = if was_kept { self.open.pop() } else { None };
                self.depth -= 1;
                self.add(closed.map_or(Value::Null, Container::into_value));
            }
            _ => {
                self.words += u32::from(token == Token::Word);
                let value = if is_kept { self.scalar(token, lexer) } else { Value::Null };
                self.add(value);
            }
        }
        Progress::Open
    }

    /// What parsers read in different ways in it, once it is complete.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        let given = |key: Key| {
            let named = self
                .entries
                .iter()
                .filter(move |(name, _)| key.iter().any(|it| it.as_bytes() == name));
            named.map(|(_, value)| value.as_list())
        };
        let filter = |name: &Value| Some(Filter::named(name.as_name()?).ok()?.name());
        let filters = |names: &[Value]| Vec::from_iter(names.iter().map(filter));
        let chain = given(FILTER).next().map(filters).unwrap_or_default();
        let parameters = given(PARAMETERS).next().unwrap_or_default();
        let is_allowed = |(place, name): (usize, &Option<&str>)| match *name {
            Some("DCTDecode" | "CCITTFaxDecode") => place + 1 == chain.len(),
            Some("JPXDecode" | "JBIG2Decode" | "BrotliDecode" | "Crypt") | None => false,
            Some(_) => true,
        };
        if self.has_junk {
            Some("an inline image's dictionary does not parse cleanly")
        } else if given(FILTER).any(|other| filters(other) != chain)
            || given(PARAMETERS).any(|other| other != parameters)
            || parameters.iter().any(|each| Doubt::of(each).is_some())
        {
            Some("an inline image's filters or their parameters are given twice")
        } else if !chain.iter().enumerate().all(is_allowed) {
            Some("an inline image has a filter that it may not have")
        } else {
            None
        }
    }

    pub(super) fn into_dictionary(self) -> Value {
        Value::Dictionary(self.entries)
    }

    fn key(&mut self, key: Vec<u8>) {
        let is_kept = KEPT_KEYS.as_flattened().iter().any(|kept| kept.as_bytes() == key);
        self.expected = if is_kept { Expected::KeptValue(key) } else { Expected::OtherValue };
    }

    fn scalar(&mut self, token: Token, lexer: &Lexer) -> Value {
        let text = lexer.text();
        match token {
            Token::Number => {
                self.has_junk |= lexer.len() > text.len() as u64 && !text.contains(&b'.');
                number(text)
            }
            Token::Name => Value::Name(spelling::name(text).into_owned()),
            Token::String => Value::String(Vec::new()),
            Token::Constant if text != b"null" => Value::Boolean(text == b"true"),
            _ => Value::Null,
        }
    }

    /// Puts a finished value in its container, or under its key.
    fn add(&mut self, value: Value) {
        let has_room = self.values < MAX_VALUES;
        if self.depth == 0 {
            let expected = std::mem::replace(&mut self.expected, Expected::Key);
            let Expected::KeptValue(key) = expected else { return };
            self.entries.extend(has_room.then_some((key, value)));
        } else if self.depth == self.open.len() as u64
            && let Some(container) = self.open.last_mut()
        {
            container.items.extend(has_room.then_some(value));
        } else {
            return;
        }
        self.values += u32::from(has_room);
        self.has_junk |= !has_room;
    }
}

impl Container {
    fn into_value(self) -> Value {
        if !self.is_dictionary {
            return Value::Array(self.items);
        }
        let (mut items, mut entries) = (self.items.into_iter(), Vec::new());
        while let Some(key) = items.next() {
            if let Value::Name(key) = key {
                entries.push((key, items.next().unwrap_or_default()));
            }
        }
        Value::Dictionary(entries)
    }
}

/// A number, read as generously as any parser does: two minus signs cancel, and a sign after the
/// first digit is passed over.
fn number(text: &[u8]) -> Value {
    let signs = text.iter().take_while(|byte| matches!(byte, b'+' | b'-'));
    let is_negative = signs.filter(|&&sign| sign == b'-').count() % 2 == 1;
    let mut parts = text.split(|&byte| byte == b'.');
    let digits = |part: &[u8]| {
        let digits = part.iter().filter(|byte| byte.is_ascii_digit());
        digits.fold((0.0, 1.0), |(sum, scale): (f64, f64), digit| {
            (sum * 10.0 + f64::from(digit - b'0'), scale * 10.0)
        })
    };
    let sign = if is_negative { -1.0 } else { 1.0 };
    let (whole, _) = digits(parts.next().unwrap_or_default());
    match parts.next().map(digits) {
        Some((fraction, scale)) => Value::Real(sign * (whole + fraction / scale)),
        None if whole < 1e15 => Value::Integer((sign * whole) as i64),
        None => Value::Real(sign * whole),
    }
}
