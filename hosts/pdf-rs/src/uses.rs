//! Prices what `pdf` builds from an object without asking the resolver again.
//!
//! A resolver is not told why data is wanted. But `pdf` reaches a stream only through a dictionary
//! that the resolver gave it, and that shows whether the stream is content, a map or a function.

use crate::text::MAX_SPAN;
use pdf::content::Op;
use pdf::primitive::Primitive;
use pdfbound_document::Value;
use pdfbound_parser_kit::{CharacterMap, File, Lease, Result};
use std::collections::HashMap;

/// The memory of remembering a stream's use.
const USE_BYTES: u64 = 64;
/// A width, in a list that may be half empty.
const WIDTH_BYTES: u64 = 8;
/// What a byte of a stream may become in a typed object: at worst a step of a PostScript function.
const PER_FUNCTION_BYTE: u64 = 8;
const PER_TABLE_BYTE: u64 = 2;

/// How dictionaries have named a stream. One stream may have every use.
#[derive(Clone, Copy, Default)]
struct Use {
    is_map: bool,
    is_content: bool,
    /// Whether `pdf` may join it to earlier parts of a page's content.
    follows: bool,
}

#[derive(Default)]
pub(crate) struct Uses {
    streams: HashMap<u32, Use>,
    /// The price of the parts so far of the page whose content was last asked for.
    page: u64,
}

impl Uses {
    /// Looks through an object that `pdf` is about to get. The reader has limited its depth.
    pub(crate) fn inspect(&mut self, file: &mut File<'_>, value: &Value) -> Result<()> {
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.inspect(file, item)),
            Value::Dictionary(entries) => {
                if let Some(map) = value.get("ToUnicode").as_reference() {
                    self.of(file, map.number)?.is_map = true;
                }
                if value.get("Type").as_name() == Some(b"Page") || !value.get("Parent").is_null() {
                    self.note_content(file, value.get("Contents"))?;
                }
                if !value.get("CIDSystemInfo").is_null() {
                    check_widths(file, value.get("W"))?;
                }
                entries.iter().try_for_each(|(_, item)| self.inspect(file, item))
            }
            _ => Ok(()),
        }
    }

    fn note_content(&mut self, file: &mut File<'_>, contents: &Value) -> Result<()> {
        let parts = contents.as_array().unwrap_or(std::slice::from_ref(contents));
        for (place, part) in parts.iter().filter_map(Value::as_reference).enumerate() {
            let used = self.of(file, part.number)?;
            used.is_content = true;
            used.follows |= place > 0;
        }
        Ok(())
    }

    fn of(&mut self, file: &File<'_>, number: u32) -> Result<&mut Use> {
        if !self.streams.contains_key(&number) {
            file.memory.spend(USE_BYTES)?;
        }
        Ok(self.streams.entry(number).or_default())
    }

    /// Prices the data of stream `number`, and hands it back. `is_kept` says that it is for a typed
    /// object, which lives as long as the resolver.
    pub(crate) fn price(
        &mut self,
        file: &mut File<'_>,
        number: u32,
        (bytes, lease): (Vec<u8>, Lease),
        is_kept: bool,
    ) -> Result<Vec<u8>> {
        let (len, dictionary) = (bytes.len() as u64, file.value(number)?);
        let has = |key: &str| !dictionary.get(key).is_null();
        let used = self.streams.get(&number).copied().unwrap_or_default();
        let price = if used.is_content {
            self.page = operations(&bytes) + if used.follows { self.page } else { 0 };
            self.page
        } else if has("BBox") {
            // A form or a pattern.
            operations(&bytes)
        } else if has("FunctionType") {
            len * PER_FUNCTION_BYTE
        } else if is_kept {
            len * PER_TABLE_BYTE
        } else {
            // The copy that `pdf` gets.
            len
        };
        if is_kept {
            file.memory.spend(price)?;
        } else {
            file.memory.check(price)?;
        }
        if !used.is_map {
            return Ok(bytes);
        }
        let map = CharacterMap::new(bytes, lease);
        map.pay(file, MAX_SPAN)?;
        Ok(map.bytes)
    }
}

/// The most memory that `parse_ops` takes for `content`. Every byte that could start a token counts,
/// since `pdf` reads on inside a string or an image that it cannot parse.
fn operations(content: &[u8]) -> u64 {
    let (mut slots, mut in_token) = (0, false);
    for &byte in content {
        slots += match byte {
            0 | b'\t' | b'\n' | b'\r' | b' ' => 0,
            // A list starts with room for four.
            b'[' | b'<' => 4,
            b'(' | b')' | b'>' | b']' | b'{' | b'}' | b'/' | b'%' => 1,
            _ if in_token => 0,
            // These operators are several of `pdf`'s.
            b'"' => 4,
            b'b' | b's' | b'T' | b'\'' => 2,
            _ => 1,
        };
        in_token = !b"\0\t\n\r ()<>[]{}%".contains(&byte);
    }
    // The lists may be half empty, and the content is held twice, or may be a function as well.
    let slot = size_of::<Op>().max(size_of::<Primitive>()) as u64;
    2 * slots * slot + PER_FUNCTION_BYTE * content.len() as u64
}

/// `Font::widths` makes a table up to the highest code in a `/W` array, and fills each range of it.
fn check_widths(file: &mut File<'_>, widths: &Value) -> Result<()> {
    let (Value::Array(items), _lease) = file.hold(widths.clone())? else { return Ok(()) };
    // As `pdf` does, this takes a negative code for a huge one.
    let code = |item: &Value| item.as_integer().map(|code| code as u64);
    let (mut highest, mut steps, mut rest) = (0u64, 0u64, items.as_slice());
    let mut lowest = u64::MAX;
    while let [first, second, after @ ..] = rest {
        let Some(first) = code(first) else { break };
        rest = after;
        highest = highest.max(first);
        if let Some(last) = code(second) {
            highest = highest.max(last);
            steps = steps.saturating_add(last.saturating_sub(first));
            rest = rest.get(1..).unwrap_or_default();
        }
        if first < lowest {
            // A lower code than any before moves the whole table up.
            lowest = first;
            steps = steps.saturating_add(highest - first);
        }
    }
    file.memory.check(highest.saturating_mul(WIDTH_BYTES))?;
    Ok(file.handle.budget().charge_work(steps)?)
}
