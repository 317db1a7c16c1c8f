//! Builds the arrays and dictionaries that a parser keeps, within its room.

use super::spelling;
use crate::error::Result;
use crate::{Value, prices};
use pdfbound::Cause;

/// With [`Keep::StreamKeys`]: a parameter lies in a dictionary in an array in a dictionary.
const KEPT_DEPTH: usize = 3;
/// More than the filters of a chain, and than the colorants of a colour space.
const KEPT_ITEMS: usize = 64;

/// An allocation of up to this size is like any that the program makes, and is not tried first.
const SMALL_BYTES: usize = 256;

/// How much of an object becomes its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Only its kind: an array or a dictionary comes out empty. Its end and its damage are the same.
    Nothing,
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

/// An array or dictionary that is open, with the key whose value is next.
struct Open {
    value: Value,
    key: Vec<u8>,
}

pub(super) struct Kept {
    keep: Keep,
    /// Outermost first. Nothing inside one that is not kept is kept.
    open: Vec<Open>,
    held: u64,
    pub(super) work: u64,
}

impl Kept {
    #[inline]
    pub(super) fn new(keep: Keep) -> Self {
        Self { keep, open: Vec::new(), held: 0, work: prices::OBJECT }
    }

    pub(super) fn is_all(&self) -> bool {
        matches!(self.keep, Keep::All(_))
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    /// The key whose value is next in the innermost one. It is empty if there is none.
    pub(super) fn key(&self) -> &[u8] {
        self.open.last().map_or(&[], |open| &open.key)
    }

    pub(super) fn last_value(&self) -> Option<&Value> {
        match &self.open.last()?.value {
            Value::Dictionary(entries) => entries.last().map(|(_, value)| value),
            other => other.as_array()?.last(),
        }
    }

    /// Whether to keep what an array or dictionary holds, if it is itself wanted.
    #[inline]
    pub(super) fn wants_contents(&self) -> bool {
        match self.keep {
            Keep::Nothing => false,
            Keep::StreamKeys if self.key().is_empty() => self.depth() < KEPT_DEPTH,
            Keep::StreamKeys => self.depth() == 1 && may_nest(self.key()),
            Keep::All(_) => true,
        }
    }

    #[inline]
    pub(super) fn begin(&mut self, value: Value) {
        self.open.push(Open { value, key: Vec::new() });
    }

    /// The innermost one, with at most twice the room that it uses.
    #[inline]
    pub(super) fn end(&mut self) -> Value {
        let mut value = self.open.pop().map(|open| open.value).unwrap_or_default();
        match &mut value {
            Value::Array(items) => items.shrink_to(2 * items.len()),
            Value::Dictionary(entries) => entries.shrink_to(2 * entries.len()),
            _ => {}
        }
        value
    }

    /// Takes the next key, and says whether its value is wanted.
    #[inline]
    pub(super) fn take_key(&mut self, key: &[u8]) -> Result<bool> {
        if !self.is_all() && !is_stream_key(key) {
            return Ok(false);
        }
        let copy = self.copy(key)?;
        if let Some(open) = self.open.last_mut() {
            open.key = copy;
        }
        Ok(true)
    }

    /// Adds `value` to the innermost one, and says whether an array wants more.
    #[inline(always)]
    pub(super) fn add(&mut self, value: Value) -> Result<bool> {
        self.hold_value()?;
        let is_all = self.is_all();
        match self.open.last_mut() {
            Some(Open { value: Value::Array(items), .. }) => {
                push(items, value)?;
                Ok(is_all || items.len() < KEPT_ITEMS)
            }
            Some(Open { value: Value::Dictionary(entries), key }) => {
                if !is_all {
                    make_room(entries, key, &value);
                }
                push(entries, (std::mem::take(key), value)).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Counts a value's place in a list, which may have twice the room that it uses.
    #[inline]
    pub(super) fn hold_value(&mut self) -> Result<()> {
        self.hold(2 * size_of::<Value>())
    }

    #[inline]
    pub(super) fn name(&mut self, text: &[u8]) -> Result<Value> {
        self.copy(&spelling::name(text)).map(Value::Name)
    }

    pub(super) fn string(&mut self, text: &[u8], is_hex: bool) -> Result<Value> {
        let mut string = Vec::new();
        if self.is_all() {
            string = self.room_for(text.len())?;
            spelling::string(text, is_hex, |byte| string.push(byte));
        }
        Ok(Value::String(string))
    }

    #[inline(always)]
    fn copy(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut copy = self.room_for(bytes.len())?;
        copy.extend_from_slice(bytes);
        Ok(copy)
    }

    #[inline(always)]
    fn room_for(&mut self, length: usize) -> Result<Vec<u8>> {
        self.hold(length + 2 * size_of::<Vec<u8>>())?;
        self.work += length as u64 * prices::LEXED_BYTE;
        if length <= SMALL_BYTES {
            return Ok(Vec::with_capacity(length));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length)?;
        Ok(bytes)
    }

    #[inline(always)]
    fn hold(&mut self, bytes: usize) -> Result<()> {
        self.work += prices::KEPT_VALUE;
        self.held += bytes as u64;
        match self.keep {
            Keep::All(limit) if self.held > limit => Err(Cause::TooLargeToHold.into()),
            _ => Ok(()),
        }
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

/// Grows by doubling from four items. A list that stays shorter gives its room back when it closes.
#[inline(always)]
fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.is_empty() {
        *items = Vec::with_capacity(4);
    } else if items.len() == items.capacity() {
        items.try_reserve_exact(items.len())?;
    }
    items.push(item);
    Ok(())
}
