//! A JavaScript value, spelt as numbers. `js/document/tape.ts` reads it.
//!
//! Each value is a tag and its operands. Bytes are not copied: their operands are an address and a
//! length, and the tape keeps them alive.

use pdfbound_document::Value;

/// `js/document/tape.ts` has the same numbers.
enum Tag {
    Null,
    Boolean,
    Number,
    Bytes,
    /// A string with a character for each byte.
    Name,
    /// A string in UTF-8.
    Text,
    /// A count, and then the items.
    Array,
    /// A count, and then each key and its value.
    Dictionary,
    Reference,
}

#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) numbers: Vec<f64>,
    kept: Vec<Vec<u8>>,
}

impl Tape {
    /// A tape with what `write` puts on it.
    pub(crate) fn of(write: impl FnOnce(&mut Self)) -> Self {
        let mut tape = Self::default();
        write(&mut tape);
        tape
    }

    fn put(&mut self, tag: Tag, operands: &[f64]) {
        self.numbers.push(f64::from(tag as u8));
        self.numbers.extend_from_slice(operands);
    }

    fn locate(&mut self, tag: Tag, bytes: &[u8]) {
        self.put(tag, &[bytes.as_ptr().expose_provenance() as f64, bytes.len() as f64]);
    }

    fn keep(&mut self, tag: Tag, bytes: Vec<u8>) {
        self.locate(tag, &bytes);
        self.kept.push(bytes);
    }

    pub(crate) fn null(&mut self) {
        self.put(Tag::Null, &[]);
    }

    pub(crate) fn boolean(&mut self, value: bool) {
        self.put(Tag::Boolean, &[value.into()]);
    }

    pub(crate) fn number(&mut self, value: u64) {
        self.put(Tag::Number, &[value as f64]);
    }

    pub(crate) fn bytes(&mut self, bytes: Vec<u8>) {
        self.keep(Tag::Bytes, bytes);
    }

    pub(crate) fn text(&mut self, text: String) {
        self.keep(Tag::Text, text.into_bytes());
    }

    /// A constant in ASCII.
    pub(crate) fn word(&mut self, word: &'static str) {
        self.locate(Tag::Name, word.as_bytes());
    }

    pub(crate) fn optional<T>(&mut self, value: Option<T>, write: fn(&mut Self, T)) {
        match value {
            Some(value) => write(self, value),
            None => self.null(),
        }
    }

    pub(crate) fn array<T>(&mut self, items: Vec<T>, write: fn(&mut Self, T)) {
        self.put(Tag::Array, &[items.len() as f64]);
        for item in items {
            write(self, item);
        }
    }

    /// Starts an object. Exactly `count` [fields](Self::field) must follow.
    pub(crate) fn object(&mut self, count: u8) {
        self.put(Tag::Dictionary, &[count.into()]);
    }

    /// Starts a field. Its value must follow.
    pub(crate) fn field(&mut self, key: &'static str) -> &mut Self {
        self.word(key);
        self
    }

    /// The parser bounds the nesting, and so this recursion.
    pub(crate) fn value(&mut self, value: Value) {
        match value {
            Value::Boolean(value) => self.boolean(value),
            Value::Integer(value) => self.put(Tag::Number, &[value as f64]),
            Value::Real(value) => self.put(Tag::Number, &[value]),
            Value::Name(name) => self.keep(Tag::Name, name),
            Value::String(string) => self.bytes(string),
            Value::Array(items) => self.array(items, Self::value),
            Value::Dictionary(entries) => {
                self.put(Tag::Dictionary, &[entries.len() as f64]);
                for (key, value) in entries {
                    self.keep(Tag::Name, key);
                    self.value(value);
                }
            }
            Value::Reference(to) => {
                self.put(Tag::Reference, &[to.number.into(), to.generation.into()]);
            }
            _ => self.null(),
        }
    }
}
