//! The reader's values as `pdf`'s primitives.

use pdf::object::PlainRef;
use pdf::primitive::{Dictionary, PdfString, Primitive};
use pdfbound_document::Value;
use pdfbound_parser_kit::weigh;

/// The memory that [`primitive`] takes for `value`. A dictionary's list may be half empty.
pub(crate) fn price(value: &Value) -> u64 {
    weigh(value, 2 * size_of::<Primitive>())
}

/// The reader has limited the depth of `value`. `pdf` has only 32-bit numbers, and names in UTF-8.
pub(crate) fn primitive(value: Value) -> Primitive {
    match value {
        Value::Boolean(boolean) => Primitive::Boolean(boolean),
        Value::Integer(integer) => {
            i32::try_from(integer).map_or(Primitive::Number(integer as f32), Primitive::Integer)
        }
        Value::Real(real) => Primitive::Number(real as f32),
        Value::Name(name) => Primitive::name(&*String::from_utf8_lossy(&name)),
        Value::String(string) => Primitive::String(PdfString::new(string.into())),
        Value::Array(items) => Primitive::Array(items.into_iter().map(primitive).collect()),
        Value::Dictionary(_) => Primitive::Dictionary(dictionary(value)),
        Value::Reference(to) => {
            Primitive::Reference(PlainRef { id: to.number.into(), r#gen: to.generation.into() })
        }
        _ => Primitive::Null,
    }
}

/// Anything but a dictionary gives an empty one.
pub(crate) fn dictionary(value: Value) -> Dictionary {
    let mut dictionary = Dictionary::new();
    if let Value::Dictionary(entries) = value {
        for (key, value) in entries {
            dictionary.insert(&*String::from_utf8_lossy(&key), primitive(value));
        }
    }
    dictionary
}
