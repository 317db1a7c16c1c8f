//! The reader's values as lopdf's objects.

use lopdf::{Dictionary, Object, StringFormat};
use pdfbound_document::Value;
use pdfbound_parser_kit::weigh;

/// The memory that [`object`] takes for `value`.
pub(crate) fn price(value: &Value) -> u64 {
    weigh(value, size_of::<Object>())
}

/// The reader has limited the depth of `value`.
pub(crate) fn object(value: Value) -> Object {
    match value {
        Value::Boolean(boolean) => Object::Boolean(boolean),
        Value::Integer(integer) => Object::Integer(integer),
        Value::Real(real) => Object::Real(real),
        Value::Name(name) => Object::Name(name),
        Value::String(string) => Object::String(string, StringFormat::Literal),
        Value::Array(items) => Object::Array(items.into_iter().map(object).collect()),
        Value::Dictionary(_) => Object::Dictionary(dictionary(value)),
        Value::Reference(to) => Object::Reference((to.number, to.generation)),
        _ => Object::Null,
    }
}

/// Anything but a dictionary gives an empty one.
pub(crate) fn dictionary(value: Value) -> Dictionary {
    let mut dictionary = Dictionary::new();
    if let Value::Dictionary(entries) = value {
        dictionary.as_hashmap_mut().reserve_exact(entries.len());
        for (key, value) in entries {
            dictionary.set(key, object(value));
        }
    }
    dictionary
}
