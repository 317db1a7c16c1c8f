//! Follows the nesting of an object's tokens, without recursion, and gets past damage as the major
//! readers do: a token that cannot stand where it is counts as null, and closes nothing.

use super::damage::Damage;
use super::doubt::{Doubt, decides, decides_if_cut};
use super::kept::{Keep, Kept};
use super::lexer::Lexed;
use super::spelling;
use super::token::Token;
use crate::error::{Error, Result};
use crate::{Reference, Value};
use pdfbound::Cause;
use std::ops::Range;

const MAX_NESTING: usize = 500;
/// After an object's value, the search for its `stream` keyword gives up after this many tokens.
const MAX_STRAYS: usize = 256;

/// What the place of the next token is for.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    /// It is outside all brackets.
    Object,
    Item,
    UnwantedItem,
    Key,
    Value,
    UnwantedValue,
}

pub(super) struct Builder {
    pub(super) kept: Kept,
    /// Whether to read on past the value, to `stream` or `endobj`.
    to_keyword: bool,
    next: Next,
    /// The arrays and dictionaries that are open.
    depth: usize,
    /// What was next where each of them began, but for the outermost.
    outer: Vec<Next>,
    /// The last two integers, each with its end, and how many of them may yet begin a reference.
    integers: [(i64, u64); 2],
    pending: usize,
    pub(super) value: Option<Value>,
    pub(super) end: u64,
    pub(super) stream: Option<u64>,
    pub(super) damage: Damage,
    pub(super) doubt: Option<Doubt>,
    strays: usize,
}

impl Builder {
    #[inline]
    pub(super) fn new(at: u64, to_keyword: bool, keep: Keep) -> Self {
        Self {
            kept: Kept::new(keep),
            to_keyword,
            next: Next::Object,
            depth: 0,
            outer: Vec::new(),
            integers: [(0, 0); 2],
            pending: 0,
            value: None,
            end: at,
            stream: None,
            damage: Damage::None,
            doubt: None,
            strays: 0,
        }
    }

    /// Takes one token, and says whether the object has ended.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn take(&mut self, lexed: &Lexed<'_>) -> Result<bool> {
        if lexed.cut && self.kept.is_all() {
            return Err(Cause::TooLargeToHold.into());
        }
        match (lexed.token, self.pending) {
            (Token::Integer(integer), _) => {
                self.settle_integers(1)?;
                self.integers = [self.integers[1], (integer, lexed.end)];
                self.pending += 1;
            }
            (Token::Word(word @ (b"R" | b"Rendobj")), 2) => {
                self.pending = 0;
                self.take_reference(lexed.start + 1)?;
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
        if self.value.is_none() {
            return Ok(false);
        }
        self.strays += 1;
        Ok(self.has_enough())
    }

    fn has_enough(&self) -> bool {
        self.value.is_some() && (!self.to_keyword || self.strays > MAX_STRAYS)
    }

    /// Some parsers cut a number that is too large down to 32 bits.
    fn take_reference(&mut self, end: u64) -> Result<()> {
        let [(number, _), (generation, _)] = self.integers;
        let value = match u32::try_from(number) {
            Ok(number) => Value::Reference(Reference { number, generation: generation as u16 }),
            Err(_) => {
                self.doubt.get_or_insert(Doubt::Dropped);
                Value::Null
            }
        };
        self.place(value, end)
    }

    /// Places the oldest pending integers, until `left` are left.
    #[inline(always)]
    fn settle_integers(&mut self, left: usize) -> Result<()> {
        while self.pending > left {
            if !self.passes_over() {
                self.place_integer()?;
            }
            self.pending -= 1;
        }
        Ok(())
    }

    fn place_integer(&mut self) -> Result<()> {
        let (integer, end) = self.integers[self.integers.len() - self.pending];
        self.place(Value::Integer(integer), end)
    }

    /// Whether the value that has come is not wanted. If so, it has had its place.
    #[inline(always)]
    fn passes_over(&mut self) -> bool {
        if self.next == Next::UnwantedValue {
            self.next = Next::Key;
            return true;
        }
        self.next == Next::UnwantedItem
    }

    /// Takes a token that is no part of a reference.
    #[inline(always)]
    fn take_other(&mut self, lexed: &Lexed<'_>) -> Result<bool> {
        if self.damage > Damage::None {
            self.watch_after_damage(lexed.token);
        }
        match lexed.token {
            Token::Name(text) if self.awaits_key()? => self.take_key(text)?,
            Token::Name(_) | Token::Real(_) | Token::Literal(_) | Token::Hex(_)
                if self.passes_over() => {}
            Token::OpenArray => self.begin(Next::Item)?,
            Token::OpenDictionary => self.begin(Next::Key)?,
            Token::CloseArray if self.is_in_array() => self.close(lexed.end)?,
            Token::CloseDictionary if self.depth > 0 && !self.is_in_array() => {
                self.close(lexed.end)?
            }
            token => return self.take_value(token, lexed.start..lexed.end, lexed.cut),
        }
        Ok(false)
    }

    fn is_in_array(&self) -> bool {
        matches!(self.next, Next::Item | Next::UnwantedItem)
    }

    /// Whether what the innermost array or dictionary holds is kept.
    fn is_in_kept(&self) -> bool {
        self.kept.depth() == self.depth
    }

    /// Takes a token that is a whole value, a keyword or a stray, and says whether the object has ended.
    fn take_value(&mut self, token: Token<'_>, place: Range<u64>, is_cut: bool) -> Result<bool> {
        let value = match token {
            Token::Name(text) => self.kept.name(text)?,
            Token::Real(text) => Value::Real(spelling::real(text)),
            Token::Literal(text) | Token::Hex(text) if self.next == Next::Key => {
                if is_cut || text.contains(&b'/') || text.contains(&b'>') {
                    self.doubt.get_or_insert(Doubt::StringForKey);
                }
                Value::Null
            }
            Token::Literal(text) | Token::Hex(text) => {
                self.kept.string(text, matches!(token, Token::Hex(_)))?
            }
            Token::Integer(integer) => Value::Integer(integer),
            Token::OpenArray
            | Token::OpenDictionary
            | Token::CloseArray
            | Token::CloseDictionary => self.stray(),
            Token::Word(b"true") => Value::Boolean(true),
            Token::Word(b"false") => Value::Boolean(false),
            Token::Word(b"null") => Value::Null,
            Token::Word(word) if self.is_ended_by(word) => {
                if word.starts_with(b"stream") {
                    self.stream = Some(place.start + "stream".len() as u64);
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
        self.place(value, place.end).map(|()| false)
    }

    /// Past damage, parsers differ on which names are keys, and of which dictionary.
    #[cold]
    fn watch_after_damage(&mut self, token: Token<'_>) {
        let Token::Name(text) = token else { return };
        let name = spelling::name(text);
        let is_own_key = matches!((self.depth, self.next), (0, _) | (1, Next::Key));
        let is_type = self.next == Next::Value && self.kept.key() == b"Type";
        if decides(&name) && !is_own_key && !is_type {
            self.doubt.get_or_insert_with(|| Doubt::Displaced(name.into_owned()));
        }
    }

    fn last_value(&self) -> Option<&Value> {
        self.kept.last_value().filter(|_| self.is_in_kept())
    }

    /// A value that has no place. Another parser may take it for the object, or for the value of a name
    /// that was no key to us.
    fn drop_value(&mut self, value: &Value) {
        let may_be_kept = self.depth == 0 || self.last_value().and_then(Value::as_name).is_some();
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
        match self.next {
            Next::Object => KEYWORDS.iter().any(|keyword| word.starts_with(keyword)),
            Next::Item | Next::UnwantedItem | Next::Key => KEYWORDS.contains(&word),
            Next::Value | Next::UnwantedValue => false,
        }
    }

    /// A name after the object's dictionary shows that a bracket closed that too early.
    #[inline(always)]
    fn awaits_key(&mut self) -> Result<bool> {
        if self.next == Next::Object && matches!(self.value, Some(Value::Dictionary(_))) {
            self.begin(Next::Key)?;
        }
        Ok(self.next == Next::Key)
    }

    #[inline(always)]
    fn take_key(&mut self, text: &[u8]) -> Result<()> {
        self.next = Next::UnwantedValue;
        if self.is_in_kept() { self.keep_key(text) } else { Ok(()) }
    }

    fn keep_key(&mut self, text: &[u8]) -> Result<()> {
        let key = spelling::name(text);
        if self.kept.take_key(&key)? {
            self.next = Next::Value;
        }
        if decides_if_cut(&key) {
            self.doubt.get_or_insert_with(|| Doubt::Displaced(key.into_owned()));
        }
        Ok(())
    }

    fn wants_value(&self) -> bool {
        matches!(self.next, Next::Object | Next::Item | Next::Value)
    }

    /// Opens an array if an item is `first`, and else a dictionary.
    fn begin(&mut self, first: Next) -> Result<()> {
        if self.depth == MAX_NESTING {
            return Err(Error::structure_limit("arrays and dictionaries nest more than 500 deep"));
        }
        let is_kept = self.wants_value() && self.kept.wants_contents();
        if self.depth > 0 {
            self.outer.push(self.next);
        }
        self.depth += 1;
        self.next = if first == Next::Item && !is_kept { Next::UnwantedItem } else { first };
        if is_kept {
            self.kept.begin(empty(self.is_in_array()));
        }
        Ok(())
    }

    fn close(&mut self, end: u64) -> Result<()> {
        if matches!(self.next, Next::Value | Next::UnwantedValue) {
            self.doubt.get_or_insert(Doubt::LacksValue);
            self.stray();
        }
        let (is_kept, is_array) = (self.is_in_kept(), self.is_in_array());
        self.depth -= 1;
        self.next = self.outer.pop().unwrap_or(Next::Object);
        if self.passes_over() {
            return Ok(());
        }
        let value = if is_kept { self.kept.end() } else { empty(is_array) };
        self.place(value, end)
    }

    /// Puts a whole value where it belongs.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn place(&mut self, value: Value, end: u64) -> Result<()> {
        match self.next {
            Next::Object => {
                self.kept.hold_value()?;
                self.place_outermost(value, end);
            }
            Next::Item | Next::Value => {
                let wants_more = self.kept.add(value)?;
                self.next = match self.next {
                    Next::Item if wants_more => Next::Item,
                    Next::Item => Next::UnwantedItem,
                    _ => Next::Key,
                };
            }
            Next::UnwantedItem | Next::UnwantedValue => _ = self.passes_over(),
            Next::Key => self.drop_value(&value),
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

    /// Closes what is still open at `at`.
    pub(super) fn finish(&mut self, at: u64) -> Result<()> {
        if self.value.is_none() && self.depth > 0 {
            self.damage = self.damage.max(Damage::Unclosed);
        }
        if self.damage == Damage::Unclosed {
            self.doubt.get_or_insert(Doubt::Unclosed);
        }
        while self.depth > 0 {
            self.close(at)?;
        }
        if self.stream.is_some() && !matches!(self.value, Some(Value::Dictionary(_))) {
            self.stray();
        }
        Ok(())
    }
}

fn empty(is_array: bool) -> Value {
    if is_array { Value::Array(Vec::new()) } else { Value::Dictionary(Vec::new()) }
}
