//! Picks the operations that bear on text out of a page's or a form's content.
//!
//! The content streams past the scanner and is never held. A host then parses the operations that
//! were picked, one at a time, so it builds no list of them, meets no inline image, and loses no
//! more than one operation to a fault.

use crate::memory::PER_LOOSE_BYTE;
use crate::{File, Lease, Result, effort};
use pdfbound::streams::is_white_space;
use pdfbound_document::content::{Event, Operation, Scanner};
use pdfbound_document::{Error, Stream, Value};

/// The longest operation that is picked. It is also more than the scanner's events can lag by.
const MAX_OPERATION: usize = 4 << 20;
/// A string is copied while a host undoes its escapes, into a list that may be half empty.
const PER_STRING_BYTE: u64 = 4;

/// An operator that bears on text (ISO 32000-1, 9.3, 9.4 and 8.8).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `Tf`.
    Font,
    /// `Tj`, `TJ`, `'` or `"`.
    Show,
    /// `T*` or `ET`. Its text is not kept.
    LineEnd,
    /// `Do`.
    XObject,
}

impl Operator {
    fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"Tf" => Some(Self::Font),
            b"Tj" | b"TJ" | b"'" | b"\"" => Some(Self::Show),
            b"T*" | b"ET" => Some(Self::LineEnd),
            // `pdf` knows the second spelling from real files.
            b"Do" | b"Do0" => Some(Self::XObject),
            _ => None,
        }
    }
}

struct Entry {
    operator: Operator,
    len: u32,
    /// The most memory that a host needs to parse it.
    price: u32,
}

/// The operations that were picked.
pub(crate) struct Operations {
    text: Vec<u8>,
    entries: Vec<Entry>,
    lease: Lease,
    /// The price in time of parsing them all.
    effort: u64,
}

impl Operations {
    /// Scans a stream, or an array of them, as `/Contents` has.
    pub(crate) fn read(file: &mut File<'_>, contents: Value) -> Result<Self> {
        let lease = file.memory.lease(0)?;
        let mut picker =
            Picker::new(Self { text: Vec::new(), entries: Vec::new(), lease, effort: 0 });
        let (mut scanner, handle) = (Scanner::new(), file.handle.clone());
        let budget = &handle.budget();
        let mut feed = |chunk: &[u8]| {
            picker.push(chunk);
            scanner.feed(chunk, budget, &mut |event| picker.take(event))?;
            picker.failure.take().map_or(Ok(()), Err)
        };

        let number = crate::fonts::number(&contents);
        if let Some(stream) = number.map(|number| file.stream(number)).transpose()?.flatten() {
            decode(file, &stream, &mut feed)?;
        } else if let (Value::Array(parts), _lease) = file.hold(contents.clone())? {
            for number in parts.iter().map(crate::fonts::number) {
                match number.map(|number| file.stream(number)).transpose()?.flatten() {
                    Some(stream) => decode(file, &stream, &mut feed)?,
                    None => file.omit(number, "a part of the content is missing")?,
                }
                feed(b"\n")?;
            }
        } else if !contents.is_null() {
            file.omit(number, "the content is missing")?;
        }

        scanner.finish(budget, &mut |event| picker.take(event))?;
        picker.failure.map_or(Ok(()), Err)?;
        file.effort.spend(picker.picked.effort)?;
        if picker.has_endless_image {
            file.omit(number, "an inline image has no clear end, and may hide text after it")?;
        }
        if picker.has_stray_string {
            file.omit(number, "the content has a string that no text operator shows")?;
        }
        Ok(picker.picked)
    }

    /// Each operator, with the text of its operation and the price of parsing that.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Operator, &[u8], u64)> {
        let mut rest = self.text.as_slice();
        self.entries.iter().map(move |entry| {
            let text;
            (text, rest) = rest.split_at(entry.len as usize);
            (entry.operator, text, entry.price.into())
        })
    }

    fn push(&mut self, operator: Operator, text: &[u8], operation: &Operation) -> Result<()> {
        self.lease.reserve(&mut self.text, text.len())?;
        self.lease.reserve(&mut self.entries, 1)?;
        let start = self.text.len();
        self.text.extend_from_slice(text);
        if text.contains(&b'%') {
            blank_comments(&mut self.text[start..]);
        }
        // `pdf` reads on inside a hexadecimal string that it cannot parse.
        let in_strings = if text.contains(&b'<') { 0 } else { operation.bytes };
        let len = text.len() as u64;
        let loose = len.min(len.saturating_sub(in_strings) + operation.operands + operation.items);
        // `MAX_OPERATION` keeps both within 32 bits.
        let price = (loose * PER_LOOSE_BYTE + len * PER_STRING_BYTE) as u32;
        self.effort += match operator {
            Operator::LineEnd => effort::LINE_END,
            Operator::Font | Operator::Show | Operator::XObject => effort::price(text, operation),
        };
        self.entries.push(Entry { operator, len: len as u32, price });
        Ok(())
    }
}

/// Decodes content, which no image codec may still cover.
fn decode(
    file: &mut File<'_>,
    stream: &Stream,
    sink: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let result = match stream.plan(file.handle.settings().mode()) {
        Ok(plan) if plan.stops_at().is_some() => {
            file.omit(Some(stream.number), "the content is encoded as an image")
        }
        _ => file.decode(stream, sink),
    };
    file.get_past(stream.number, result)
}

/// Keeps the latest content, and copies operations out of it as the scanner reports them.
struct Picker {
    picked: Operations,
    recent: Vec<u8>,
    /// The offset of `recent`, and that of the first byte that no event has covered.
    recent_start: u64,
    next: u64,
    has_endless_image: bool,
    has_stray_string: bool,
    failure: Option<Error>,
}

impl Picker {
    fn new(picked: Operations) -> Self {
        Self {
            picked,
            recent: Vec::new(),
            recent_start: 0,
            next: 0,
            has_endless_image: false,
            has_stray_string: false,
            failure: None,
        }
    }

    fn push(&mut self, chunk: &[u8]) {
        let mut done = 0;
        if let Some(covered) = self.next.checked_sub(self.recent_start) {
            let rest = &self.recent[covered as usize..];
            let spaces = rest.iter().take_while(|&&byte| is_white_space(byte)).count();
            self.next += spaces as u64;
            done = covered as usize + spaces;
        }
        if self.recent.len() - done > MAX_OPERATION + MAX_OPERATION / 2 {
            done = self.recent.len() - MAX_OPERATION;
        }
        self.recent.drain(..done);
        self.recent_start += done as u64;
        self.recent.extend_from_slice(chunk);
    }

    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Image(image) => {
                self.has_endless_image |= image.ending.may_lose_content();
                self.next = image.range.end;
            }
            Event::Operation { operator, operation } => {
                if let Err(error) = self.operation(operator, operation) {
                    self.failure.get_or_insert(error);
                }
                self.next = operation.end;
            }
        }
    }

    fn operation(&mut self, name: &[u8], operation: &Operation) -> Result<()> {
        let operator = Operator::named(name);
        if operator != Some(Operator::Show) {
            self.look_for_string(name, operation);
        }
        match operator {
            Some(Operator::LineEnd) => self.picked.push(Operator::LineEnd, b"", operation),
            Some(operator) => {
                let text = text(&self.recent, self.recent_start, self.next, operation.end);
                let text =
                    text.ok_or(Error::structure_limit("a text operation is over 4 MiB long"))?;
                self.picked.push(operator, text, operation)
            }
            None => Ok(()),
        }
    }

    /// Of the operators that show no text, only those of marked content take a string.
    fn look_for_string(&mut self, name: &[u8], operation: &Operation) {
        if operation.bytes > name.len() as u64 && !matches!(name, b"BDC" | b"DP") {
            let text = text(&self.recent, self.recent_start, self.next, operation.end);
            self.has_stray_string |= text.is_none_or(has_string);
        }
    }
}

/// The content from `start` to `end`, less the white space and comments before its first token.
/// `recent` is the content from `offset` on.
fn text(recent: &[u8], offset: u64, start: u64, end: u64) -> Option<&[u8]> {
    let (start, end) = (start.checked_sub(offset)?, end.checked_sub(offset)?);
    let mut text = recent.get(start as usize..end as usize)?;
    loop {
        let skipped = match text.first() {
            Some(b'%') => text.iter().take_while(|&&byte| !is_line_end(byte)).count(),
            Some(&byte) if is_white_space(byte) => 1,
            _ => return Some(text).filter(|text| text.len() <= MAX_OPERATION),
        };
        text = &text[skipped..];
    }
}

/// Whether a string or a dictionary opens in `text`, outside its comments.
fn has_string(text: &[u8]) -> bool {
    let mut in_comment = false;
    text.iter().any(|&byte| {
        in_comment = if in_comment { !is_line_end(byte) } else { byte == b'%' };
        !in_comment && matches!(byte, b'(' | b'<')
    })
}

/// Turns comments into spaces. lopdf allows none between operands, and `pdf` ends one only at a
/// line feed.
fn blank_comments(text: &mut [u8]) {
    let (mut depth, mut is_escaped, mut in_comment) = (0usize, false, false);
    for byte in text {
        in_comment = if in_comment { !is_line_end(*byte) } else { depth == 0 && *byte == b'%' };
        match *byte {
            _ if in_comment => *byte = b' ',
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = depth > 0,
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
}

pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}
