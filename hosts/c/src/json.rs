//! PDF values as JSON, both ways. `docs/c.md` has the table of spellings.
//!
//! A name or a string is bytes, and JSON has only text. So each byte is written as the character
//! with the same number, which loses nothing and leaves ASCII as it is.

use pdfbound_document::{Reference, Value};
use serde::de::Error as _;
use serde::ser::{self, Serialize, Serializer};
use serde_json::Value as Json;

/// A value that serialises as its JSON, with no copy in between.
pub(crate) struct Spelt<'a>(pub(crate) &'a Value);

fn characters(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

impl Serialize for Spelt<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_unit(),
            Value::Boolean(boolean) => serializer.serialize_bool(*boolean),
            Value::Integer(integer) => serializer.serialize_i64(*integer),
            Value::Real(real) => serializer.serialize_f64(*real),
            Value::Name(name) => serializer.serialize_str(&format!("/{}", characters(name))),
            Value::String(bytes) => serializer.serialize_str(&format!("({})", characters(bytes))),
            Value::Reference(Reference { number, generation }) => {
                serializer.serialize_str(&format!("{number} {generation} R"))
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(Spelt)),
            Value::Dictionary(entries) => serializer
                .collect_map(entries.iter().map(|(key, value)| (characters(key), Spelt(value)))),
            _ => Err(ser::Error::custom("this kind of value has no spelling in JSON")),
        }
    }
}

/// Reads a value. The parser of JSON limits its depth.
pub(crate) fn parse(text: &[u8]) -> serde_json::Result<Value> {
    value(serde_json::from_slice(text)?)
}

fn value(json: Json) -> serde_json::Result<Value> {
    Ok(match json {
        Json::Null => Value::Null,
        Json::Bool(boolean) => Value::Boolean(boolean),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => Value::Integer(integer),
            None => Value::Real(number.as_f64().unwrap_or(f64::MAX)),
        },
        Json::String(text) => from_text(&text)?,
        Json::Array(items) => Value::Array(items.into_iter().map(value).collect::<Result<_, _>>()?),
        Json::Object(entries) => {
            let entry = |(key, item): (String, Json)| Ok((bytes(&key)?, value(item)?));
            Value::Dictionary(entries.into_iter().map(entry).collect::<serde_json::Result<_>>()?)
        }
    })
}

fn from_text(text: &str) -> serde_json::Result<Value> {
    if let Some(name) = text.strip_prefix('/') {
        Ok(Value::Name(bytes(name)?))
    } else if let Some(string) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Ok(Value::String(bytes(string)?))
    } else {
        let neither = r#"a string must be "/Name", "(bytes)" or "12 0 R""#;
        reference(text).map(Value::Reference).ok_or_else(|| serde_json::Error::custom(neither))
    }
}

fn reference(text: &str) -> Option<Reference> {
    let (number, generation) = text.strip_suffix(" R")?.split_once(' ')?;
    Some(Reference { number: number.parse().ok()?, generation: generation.parse().ok()? })
}

fn bytes(text: &str) -> serde_json::Result<Vec<u8>> {
    let bytes = text.chars().map(u8::try_from).collect::<Result<_, _>>();
    bytes.map_err(|_| serde_json::Error::custom("each character stands for a byte, up to U+00FF"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_is_read_as_it_is_written() {
        let text = r#"[null,true,-3,2.0,"/Aÿ","(\u0000)ÿ)","12 3 R",{"Key":[]}]"#;
        let items = Value::Array(vec![
            Value::Null,
            Value::Boolean(true),
            Value::Integer(-3),
            Value::Real(2.0),
            Value::Name(b"A\xff".to_vec()),
            Value::String(b"\0)\xff".to_vec()),
            Value::Reference(Reference { number: 12, generation: 3 }),
            Value::Dictionary(vec![(b"Key".to_vec(), Value::Array(Vec::new()))]),
        ]);
        assert_eq!(serde_json::to_string(&Spelt(&items)).unwrap(), text);
        assert_eq!(parse(text.as_bytes()).unwrap(), items);
    }

    #[test]
    fn a_string_of_no_known_kind_is_refused() {
        for text in [r#""DeviceRGB""#, r#""1 R""#, r#""/€""#, r#""(""#] {
            assert!(parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
