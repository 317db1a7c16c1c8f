//! What in an object's text parsers read in different ways, where that bears on decoding or drawing.

use super::characters::is_space_to_some;
use crate::Value;
use std::fmt;

/// How much of a key a message shows.
const SHOWN_BYTES: usize = 32;

/// Why an object has two readings.
#[derive(Clone, Debug)]
pub(crate) enum Doubt {
    /// This key has two values. Some parsers take the first, and some the last.
    Twice(Vec<u8>),
    /// This name is no key to us, and may be one to a parser that gets past the damage in another way.
    Displaced(Vec<u8>),
    /// We drop a reference, an array or a dictionary that such a parser may keep.
    Dropped,
    /// It ends before its brackets do, and parsers read on.
    Unclosed,
    /// A dictionary's last key has no value. Poppler takes the bracket for one, and reads on.
    LacksValue,
    /// A string stands where a key should. PDFium drops its bracket, and reads the rest as entries.
    StringForKey,
}

/// Whether `name` is a key that says how a stream is decoded, or leads to something that is drawn.
#[rustfmt::skip]
pub(super) fn decides(name: &[u8]) -> bool {
    matches!(name,
        b"Filter" | b"F" | b"DecodeParms" | b"DP" | b"Predictor" | b"Columns" | b"Colors"
        | b"Width" | b"Height" | b"W" | b"H" | b"BitsPerComponent" | b"Subtype" | b"N" | b"First"
        | b"Root" | b"Encrypt" | b"Pages" | b"Kids" | b"Parent" | b"Contents" | b"Resources" | b"Annots"
        | b"AP" | b"XObject" | b"Pattern" | b"ExtGState" | b"SMask" | b"Mask" | b"G" | b"Font"
        | b"ToUnicode" | b"Encoding" | b"CharProcs" | b"DescendantFonts")
}

/// Whether `name` is a deciding key to the parsers that end it early. Poppler ends one at a NUL.
pub(super) fn decides_if_cut(name: &[u8]) -> bool {
    let end = name.iter().position(|&byte| byte == 0 || is_space_to_some(byte));
    end.is_some_and(|end| decides(&name[..end]))
}

impl Doubt {
    /// The first key in `value`, at any depth, whose two values may differ in cost. The parser has
    /// limited the depth.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        let entries = value.entries();
        if entries.len() > 1 && may_repeat_a_key(entries) {
            let mut sorted = Vec::from_iter(entries);
            sorted.sort_unstable_by_key(|(key, _)| (key.len(), key));
            for pair in sorted.windows(2) {
                let [(key, first), (again, second)] = [pair[0], pair[1]];
                if key == again && first != second && matters(key, [first, second]) {
                    return Some(Self::Twice(key.clone()));
                }
            }
        }
        let is_cut_resource =
            |(key, value): &&(Vec<u8>, Value)| key.contains(&0) && value.has_reference();
        if let Some((key, _)) = entries.iter().find(is_cut_resource) {
            return Some(Self::Displaced(key.clone()));
        }
        let items = value.as_array().unwrap_or_default();
        let inner = entries.iter().map(|(_, value)| value).chain(items);
        inner
            .filter(|value| matches!(value, Value::Array(_) | Value::Dictionary(_)))
            .find_map(Self::of)
    }
}

/// Whether two keys have the same mark, which is quicker to see than that they are the same.
fn may_repeat_a_key(entries: &[(Vec<u8>, Value)]) -> bool {
    let mut is_taken = [false; 256];
    entries.iter().any(|(key, _)| {
        let mark = key.iter().fold(0u8, |mark, &byte| mark.wrapping_mul(37).wrapping_add(byte));
        std::mem::replace(&mut is_taken[usize::from(mark)], true)
    })
}

/// A resource may have any name, so it is known by the reference in its value.
fn matters(key: &[u8], values: [&Value; 2]) -> bool {
    decides(key) || values.into_iter().any(Value::has_reference)
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |key: &[u8]| key[..key.len().min(SHOWN_BYTES)].escape_ascii().to_string();
        match self {
            Self::Twice(key) => write!(f, "/{} is given twice", shown(key)),
            Self::Displaced(key) => {
                write!(f, "/{} stands where it may be a key or not", shown(key))
            }
            Self::Dropped => f.write_str("a value is out of its place"),
            Self::LacksValue => f.write_str("a dictionary ends in a key that has no value"),
            Self::StringForKey => f.write_str("a string stands in the place of a key"),
            Self::Unclosed => f.write_str("it lacks a closing bracket"),
        }
    }
}
