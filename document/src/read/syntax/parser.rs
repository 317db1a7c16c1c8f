//! Builds one object from its tokens, without recursion, and gets past damage as the major readers
//! do: a token that cannot stand where it is counts as null, and closes nothing.

use super::doubt::{Doubt, decides, decides_if_cut};
use super::lexer::{KEPT_BYTES, Lexed, Lexer, Token, Window};
use super::spelling;
use crate::error::{Error, Result};
use crate::{Reference, Value, prices};
use pdfbound::Cause;

const MAX_NESTING: usize = 500;
/// After an object's value, the search for its `stream` keyword gives up after this many tokens.
const MAX_STRAYS: usize = 256;

/// With [`Keep::StreamKeys`]: a parameter lies in a dictionary in an array in a dictionary.
const KEPT_DEPTH: usize = 3;
/// More than the filters of a chain, and than the colorants of a colour space.
const KEPT_ITEMS: usize = 64;

/// How much of an object becomes its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Only what locates, decodes and prices a stream, so that the value is small however large its
    /// text is. Strings, and arrays and dictionaries that do not matter, come out empty.
    StreamKeys,
    /// Everything, in at most this many bytes of memory.
    All(u64),
}

fn may_nest(key: &[u8]) -> bool {
    matches!(key, b"Filter" | b"F" | b"DecodeParms" | b"DP" | b"ColorSpace" | b"CS")
}

#[rustfmt::skip]
fn is_stream_key(key: &[u8]) -> bool {
    may_nest(key) || matches!(key,
        b"Length" | b"Type" | b"Subtype" | b"N" | b"First" | b"Root" | b"Encrypt" | b"O" | b"U"
        | b"Name" | b"Predictor" | b"Colors" | b"BitsPerComponent" | b"Columns" | b"EarlyChange"
        | b"Width" | b"Height" | b"ImageMask" | b"JBIG2Globals" | b"K" | b"Rows" | b"EndOfLine"
        | b"EncodedByteAlign" | b"EndOfBlock" | b"DamagedRowsBeforeError" | b"Metadata"
        | b"W" | b"H" | b"BPC" | b"IM")
}

/// What was wrong with an object's text, from least to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Damage {
    None,
    /// A token stood where it cannot.
    Stray,
    /// A keyword came before a closing bracket.
    Unclosed,
    /// The text ended first.
    CutShort,
}

pub(crate) struct Parsed {
    pub(crate) value: Value,
    /// Where the text of the value ends.
    pub(crate) end: u64,
    /// Where the `stream` keyword ends, if there is one.
    pub(crate) stream: Option<u64>,
    pub(crate) damage: Damage,
    /// What the damage leaves in doubt. A key that is given twice is for [`Doubt::of`] to find.
    pub(crate) doubt: Option<Doubt>,
}

/// An array or dictionary that is open.
struct Frame {
    value: Value,
    kept: bool,
    next: Next,
}

enum Next {
    Item,
    Key,
    ValueOf(Vec<u8>),
    UnwantedValue,
}

pub(crate) struct Parser {
    lexer: Lexer,
    builder: Builder,
}

struct Builder {
    keep: Keep,
    /// Whether to read on past the value, to `stream` or `endobj`.
    to_keyword: bool,
    open: Vec<Frame>,
    /// Up to two integers that may yet begin a reference, each with its end.
    integers: [(i64, u64); 2],
    pending: usize,
    value: Option<Value>,
    end: u64,
    stream: Option<u64>,
    damage: Damage,
    doubt: Option<Doubt>,
    strays: usize,
    held: u64,
    work: u64,
}

impl Parser {
    /// Reads the body of an indirect object, from just after its `obj`.
    pub(crate) fn for_object(at: u64, keep: Keep) -> Self {
        Self::new(at, keep, true)
    }

    /// Reads one value, and no further.
    pub(crate) fn for_value(at: u64, keep: Keep) -> Self {
        Self::new(at, keep, false)
    }

    fn new(at: u64, keep: Keep, to_keyword: bool) -> Self {
        let kept_bytes = match keep {
            Keep::StreamKeys => KEPT_BYTES,
            Keep::All(limit) => usize::try_from(limit).unwrap_or(usize::MAX),
        };
        let builder = Builder {
            keep,
            to_keyword,
            open: Vec::new(),
            integers: [(0, 0); 2],
            pending: 0,
            value: None,
            end: at,
            stream: None,
            damage: Damage::None,
            doubt: None,
            strays: 0,
            held: 0,
            work: prices::OBJECT,
        };
        Self { lexer: Lexer::new(at, kept_bytes), builder }
    }

    /// Where the next window must begin.
    pub(crate) fn at(&self) -> u64 {
        self.lexer.at()
    }

    /// The work done since the last call.
    pub(crate) fn take_work(&mut self) -> u64 {
        self.lexer.take_work() + std::mem::take(&mut self.builder.work)
    }

    /// The object, or `None` if that takes another window.
    pub(crate) fn feed(&mut self, window: &Window<'_>) -> Result<Option<Parsed>> {
        while let Some(lexed) = self.lexer.next(window) {
            if self.builder.take(&lexed)? {
                return self.builder.finish(lexed.start).map(Some);
            }
        }
        Ok(None)
    }
}

impl Builder {
    /// Takes one token, and says whether the object has ended.
    #[inline]
    fn take(&mut self, lexed: &Lexed<'_>) -> Result<bool> {
        if lexed.cut && self.keep != Keep::StreamKeys {
            return Err(Cause::TooLargeToHold.into());
        }
        match (lexed.token, self.pending) {
            (Token::Integer(integer), _) => {
                self.settle_integers(1)?;
                self.integers[self.pending] = (integer, lexed.end);
                self.pending += 1;
            }
            (Token::Word(word @ (b"R" | b"Rendobj")), 2) => {
                self.pending = 0;
                let reference = self.reference();
                self.place(reference, lexed.start + 1)?;
                if word != b"R" {
                    return Ok(true);
                }
            }
            // The header of the next object: this one has no `endobj`.
            (Token::Word([b'o', b'b', b'j', ..]), 2) => {
                self.pending = 0;
                return Ok(true);
            }
            _ => {
                self.settle_integers(0)?;
                if self.has_enough() || self.take_other(lexed)? {
                    return Ok(true);
                }
            }
        }
        self.strays += usize::from(self.value.is_some());
        Ok(self.has_enough())
    }

    fn has_enough(&self) -> bool {
        self.value.is_some() && (!self.to_keyword || self.strays > MAX_STRAYS)
    }

    /// Some parsers cut a number that is too large down to 32 bits.
    fn reference(&mut self) -> Value {
        let [(number, _), (generation, _)] = self.integers;
        let Ok(number) = u32::try_from(number) else {
            self.doubt.get_or_insert(Doubt::Dropped);
            return Value::Null;
        };
        Value::Reference(Reference { number, generation: generation as u16 })
    }

    /// Places the oldest pending integers, until `left` are left.
    #[inline]
    fn settle_integers(&mut self, left: usize) -> Result<()> {
        while self.pending > left {
            let (integer, end) = self.integers[0];
            self.integers[0] = self.integers[1];
            self.pending -= 1;
            self.place(Value::Integer(integer), end)?;
        }
        Ok(())
    }

    fn take_other(&mut self, lexed: &Lexed<'_>) -> Result<bool> {
        if self.damage > Damage::None {
            self.watch_after_damage(lexed.token);
        }
        let wanted = self.wants_value();
        let value = match lexed.token {
            Token::Name(text) if self.awaits_key()? => return self.take_key(text).map(|()| false),
            Token::Name(text) if wanted => Value::Name(self.copy(&spelling::name(text))?),
            Token::Real(text) if wanted => Value::Real(spelling::real(text)),
            Token::Literal(text) | Token::Hex(text) if self.is_at_key() => {
                if lexed.cut || text.contains(&b'/') || text.contains(&b'>') {
                    self.doubt.get_or_insert(Doubt::StringForKey);
                }
                Value::Null
            }
            Token::Literal(text) => self.string(text, spelling::literal)?,
            Token::Hex(text) => self.string(text, spelling::hex)?,
            Token::Name(_) | Token::Real(_) | Token::Integer(_) => Value::Null,
            Token::OpenArray => return self.begin(Next::Item).map(|()| false),
            Token::OpenDictionary => return self.begin(Next::Key).map(|()| false),
            Token::CloseArray | Token::CloseDictionary => {
                let is_array = self.open.last().map(|frame| matches!(frame.next, Next::Item));
                if is_array == Some(lexed.token == Token::CloseArray) {
                    return self.close(lexed.end).map(|()| false);
                }
                self.stray()
            }
            Token::Word(b"true") => Value::Boolean(true),
            Token::Word(b"false") => Value::Boolean(false),
            Token::Word(b"null") => Value::Null,
            Token::Word(word) if self.is_ended_by(word) => {
                if word.starts_with(b"stream") {
                    self.stream = Some(lexed.start + "stream".len() as u64);
                }
                return Ok(true);
            }
            Token::Word(word) => {
                // Some parsers make a reference of numbers that we do not take for integers.
                if word.starts_with(b"R") && self.last_value().and_then(Value::as_real).is_some() {
                    self.doubt.get_or_insert(Doubt::Dropped);
                }
                self.stray()
            }
            Token::End => {
                if self.to_keyword || self.value.is_none() {
                    self.damage = Damage::CutShort;
                }
                return Ok(true);
            }
        };
        self.place(value, lexed.end).map(|()| false)
    }

    /// Past damage, parsers differ on which names are keys, and of which dictionary.
    #[cold]
    fn watch_after_damage(&mut self, token: Token<'_>) {
        let Token::Name(text) = token else { return };
        let name = spelling::name(text);
        let is_own_key = matches!(self.open[..], [] | [Frame { next: Next::Key, .. }]);
        let is_type = matches!(self.open.last(), Some(Frame { next: Next::ValueOf(key), .. }) if key == b"Type");
        if decides(&name) && !is_own_key && !is_type {
            self.doubt.get_or_insert_with(|| Doubt::Displaced(name.into_owned()));
        }
    }

    fn last_value(&self) -> Option<&Value> {
        match &self.open.last()?.value {
            Value::Dictionary(entries) => entries.last().map(|(_, value)| value),
            other => other.as_array()?.last(),
        }
    }

    /// A value that has no place. Another parser may take it for the object, or for the value of a name
    /// that was no key to us.
    fn drop_value(&mut self, value: &Value) {
        let may_be_kept =
            self.open.is_empty() || self.last_value().and_then(Value::as_name).is_some();
        if may_be_kept
            && matches!(value, Value::Reference(_) | Value::Array(_) | Value::Dictionary(_))
        {
            self.doubt.get_or_insert(Doubt::Dropped);
        }
        self.stray();
    }

    fn stray(&mut self) -> Value {
        self.damage = self.damage.max(Damage::Stray);
        Value::Null
    }

    /// Outside all brackets a keyword may touch what follows it. As a key's value it is only junk.
    fn is_ended_by(&self, word: &[u8]) -> bool {
        const KEYWORDS: [&[u8]; 6] =
            [b"stream", b"endobj", b"endstream", b"xref", b"trailer", b"startxref"];
        match self.open.last().map(|frame| &frame.next) {
            None => KEYWORDS.iter().any(|keyword| word.starts_with(keyword)),
            Some(Next::Item | Next::Key) => KEYWORDS.contains(&word),
            Some(Next::ValueOf(_) | Next::UnwantedValue) => false,
        }
    }

    /// A name after the object's dictionary shows that a bracket closed that too early.
    fn awaits_key(&mut self) -> Result<bool> {
        if self.open.is_empty() && matches!(self.value, Some(Value::Dictionary(_))) {
            self.begin(Next::Key)?;
        }
        Ok(self.is_at_key())
    }

    fn is_at_key(&self) -> bool {
        matches!(self.open.last(), Some(Frame { next: Next::Key, .. }))
    }

    fn take_key(&mut self, text: &[u8]) -> Result<()> {
        let mut next = Next::UnwantedValue;
        if self.open.last().is_some_and(|frame| frame.kept) {
            let key = spelling::name(text);
            if self.keep != Keep::StreamKeys || is_stream_key(&key) {
                next = Next::ValueOf(self.copy(&key)?);
            }
            if decides_if_cut(&key) {
                self.doubt.get_or_insert_with(|| Doubt::Displaced(key.into_owned()));
            }
        }
        if let Some(frame) = self.open.last_mut() {
            frame.next = next;
        }
        Ok(())
    }

    fn wants_value(&self) -> bool {
        match self.open.last() {
            None | Some(Frame { next: Next::ValueOf(_), .. }) => true,
            Some(Frame { value: Value::Array(items), kept: true, .. }) => {
                self.keep != Keep::StreamKeys || items.len() < KEPT_ITEMS
            }
            Some(_) => false,
        }
    }

    fn begin(&mut self, next: Next) -> Result<()> {
        if self.open.len() == MAX_NESTING {
            return Err(Error::structure_limit("arrays and dictionaries nest more than 500 deep"));
        }
        let matters = match self.open.last().map(|frame| &frame.next) {
            Some(Next::ValueOf(key)) => self.open.len() == 1 && may_nest(key),
            _ => self.open.len() < KEPT_DEPTH,
        };
        let kept = self.wants_value() && (self.keep != Keep::StreamKeys || matters);
        let value = match next {
            Next::Item => Value::Array(Vec::new()),
            _ => Value::Dictionary(Vec::new()),
        };
        self.open.push(Frame { value, kept, next });
        Ok(())
    }

    fn close(&mut self, end: u64) -> Result<()> {
        let Some(frame) = self.open.pop() else { return Ok(()) };
        if matches!(frame.next, Next::ValueOf(_) | Next::UnwantedValue) {
            self.doubt.get_or_insert(Doubt::LacksValue);
            self.stray();
        }
        self.place(frame.value, end)
    }

    /// Puts a whole value where it belongs.
    #[inline]
    fn place(&mut self, value: Value, end: u64) -> Result<()> {
        let wanted = self.wants_value();
        if wanted {
            // A list may have twice the room that it uses.
            self.hold(2 * size_of::<Value>())?;
        }
        let Some(frame) = self.open.last_mut() else {
            self.place_outermost(value, end);
            return Ok(());
        };
        match (&mut frame.value, std::mem::replace(&mut frame.next, Next::Key)) {
            (Value::Array(items), _) => {
                frame.next = Next::Item;
                if wanted {
                    push(items, value)?;
                }
            }
            (Value::Dictionary(entries), Next::ValueOf(key)) => {
                if self.keep == Keep::StreamKeys {
                    make_room(entries, &key, &value);
                }
                push(entries, (key, value))?;
            }
            (_, Next::UnwantedValue) => {}
            _ => self.drop_value(&value),
        }
        Ok(())
    }

    /// The first value is the object. Of what follows it, only dictionary entries are of use.
    fn place_outermost(&mut self, value: Value, end: u64) {
        if self.value.is_some() && self.to_keyword {
            self.stray();
        }
        match (&mut self.value, value) {
            (Some(Value::Dictionary(entries)), Value::Dictionary(mut strays)) => {
                strays.append(entries);
                *entries = strays;
            }
            (None, value) | (Some(_), value @ Value::Dictionary(_)) => {
                self.value = Some(value);
                self.end = end;
            }
            (Some(_), value) if self.to_keyword => self.drop_value(&value),
            (Some(_), _) => {}
        }
    }

    fn string(&mut self, text: &[u8], spell: fn(&[u8], &mut Vec<u8>)) -> Result<Value> {
        let mut string = Vec::new();
        if self.keep != Keep::StreamKeys {
            string = self.room_for(text.len())?;
            spell(text, &mut string);
        }
        Ok(Value::String(string))
    }

    fn copy(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut copy = self.room_for(bytes.len())?;
        copy.extend_from_slice(bytes);
        Ok(copy)
    }

    fn room_for(&mut self, length: usize) -> Result<Vec<u8>> {
        self.hold(length + 2 * size_of::<Vec<u8>>())?;
        self.work += length as u64 * prices::LEXED_BYTE;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length)?;
        Ok(bytes)
    }

    fn hold(&mut self, bytes: usize) -> Result<()> {
        self.work += prices::KEPT_VALUE;
        self.held += bytes as u64;
        match self.keep {
            Keep::All(limit) if self.held > limit => Err(Cause::TooLargeToHold.into()),
            _ => Ok(()),
        }
    }

    /// Closes what is still open at `at`.
    fn finish(&mut self, at: u64) -> Result<Parsed> {
        if self.value.is_none() && !self.open.is_empty() {
            self.damage = self.damage.max(Damage::Unclosed);
        }
        if self.damage == Damage::Unclosed {
            self.doubt.get_or_insert(Doubt::Unclosed);
        }
        while !self.open.is_empty() {
            self.close(at)?;
        }
        let value = self.value.take().unwrap_or_default();
        if self.stream.is_some() && !matches!(value, Value::Dictionary(_)) {
            self.stray();
        }
        let Self { end, stream, damage, .. } = *self;
        Ok(Parsed { value, end, stream, damage, doubt: self.doubt.take() })
    }
}

/// Leaves `key` at most one value, which differs from the `value` that is to come. That is enough to
/// show that it is given twice.
fn make_room(entries: &mut Vec<(Vec<u8>, Value)>, key: &[u8], value: &Value) {
    let mut has_other = false;
    entries.retain(|(name, earlier)| {
        name != key || (earlier != value && !std::mem::replace(&mut has_other, true))
    });
}

/// Grows by doubling from one item, so that small lists waste no more than large ones.
fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        items.try_reserve_exact(items.len().max(1))?;
    }
    items.push(item);
    Ok(())
}
