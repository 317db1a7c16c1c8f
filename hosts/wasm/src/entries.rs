//! A filter as a file gives it: a name from `/Filter`, and the entries of its `/DecodeParms`. They
//! mean here what they mean to `pdfbound-document`, so nothing in them is the caller's fault.
//!
//! `js/filters.ts` spells the name, and then the value of each of the [keys](parameter_keys).

use crate::Exchange;
use crate::chain::Refusal;
use pdfbound::{Filter, Outcome};
use std::num::IntErrorKind;

/// Comes before each value. UTF-8 never has this byte.
pub(crate) const FIELD: u8 = 0xfe;
/// The key of the crypt filter's name.
const CRYPT_KEY: &str = "Name";

enum Value<'a> {
    Null,
    Name(&'a str),
    Integer(i64),
    Other,
}

fn unsupported(message: String) -> Refusal {
    Refusal { outcome: Outcome::Unsupported, message }
}

/// The value of `key`, unless it is a reference.
fn value<'a>(key: &str, field: Option<&'a [u8]>) -> Result<Value<'a>, Refusal> {
    let text = str::from_utf8(field.unwrap_or_default()).unwrap_or_default();
    if text == "R" {
        return Err(unsupported(format!("/{key} lies behind a reference; resolve that first")));
    } else if let Some(name) = text.strip_prefix('/') {
        return Ok(Value::Name(name));
    }
    Ok(match text.parse() {
        Ok(integer) => Value::Integer(integer),
        Err(error) if *error.kind() == IntErrorKind::Empty => Value::Null,
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Value::Integer(i64::MAX),
        Err(_) => Value::Other,
    })
}

/// The filter that `fields` spell. A null name stands for none.
pub(crate) fn filter(fields: &[u8]) -> Result<Option<Filter>, Refusal> {
    let mut fields = fields.split(|&byte| byte == FIELD);
    let mut filter = match value("Filter", fields.next())? {
        Value::Null => return Ok(None),
        Value::Name(name) => Filter::named(name.as_bytes())
            .map_err(|_| unsupported(format!("the filter {name:?} is unknown")))?,
        Value::Integer(_) | Value::Other => {
            let message = "/Filter is not a name or an array of names".to_owned();
            return Err(Refusal { outcome: Outcome::Damaged, message });
        }
    };
    for key in Filter::PARAMETERS {
        filter = match value(key, fields.next())? {
            Value::Null => filter,
            Value::Integer(integer) => filter.with(key.as_bytes(), integer),
            // No parameter may be negative, so the plan refuses this if the filter needs it.
            Value::Name(_) | Value::Other => filter.with(key.as_bytes(), -1),
        };
    }
    if filter.name() == Filter::CRYPT.name()
        && !matches!(value(CRYPT_KEY, fields.next())?, Value::Null | Value::Name("Identity"))
    {
        return Err(unsupported("the data is encrypted; decrypt it first".to_owned()));
    }
    Ok(Some(filter))
}

/// Writes the keys of `/DecodeParms` that matter into the exchange, with spaces between, and gives
/// their length.
#[unsafe(no_mangle)]
pub extern "C" fn parameter_keys(exchange: &mut Exchange) -> usize {
    let keys = [Filter::PARAMETERS, &[CRYPT_KEY]].concat().join(" ");
    exchange.bytes[..keys.len()].copy_from_slice(keys.as_bytes());
    keys.len()
}
