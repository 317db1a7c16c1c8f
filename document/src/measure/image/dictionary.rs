//! What an image's dictionary says of its size (ISO 32000-1, 8.9.5 and 8.9.7).
//!
//! Where a key is given twice, or in both its spellings, parsers differ on which counts. The
//! largest value does here.

use super::findings::Shape;
use crate::Value;

/// A key's full and short spelling.
pub(crate) type Key = [&'static str; 2];

pub(crate) const WIDTH: Key = ["Width", "W"];
pub(crate) const HEIGHT: Key = ["Height", "H"];
pub(crate) const BITS: Key = ["BitsPerComponent", "BPC"];
pub(crate) const COLOUR_SPACE: Key = ["ColorSpace", "CS"];
pub(crate) const MASK: Key = ["ImageMask", "IM"];

/// What a colour space that is only named counts as: CMYK, the widest in common use.
const UNKNOWN_COMPONENTS: u64 = 4;

/// Every value that `dictionary` gives for `key`.
pub(crate) fn values(dictionary: &Value, key: Key) -> impl Iterator<Item = &Value> {
    let named = move |name: &[u8]| name == key[0].as_bytes() || name == key[1].as_bytes();
    dictionary.entries().iter().filter(move |(name, _)| named(name)).map(|(_, value)| value)
}

/// A number as a count, rounded up. It loses its sign, as it may in a parser.
pub(crate) fn count(value: &Value) -> Option<u64> {
    match *value {
        Value::Integer(integer) => Some(integer.unsigned_abs()),
        Value::Real(real) => Some(real.abs().ceil() as u64),
        _ => None,
    }
}

fn largest(dictionary: &Value, key: Key) -> Option<u64> {
    values(dictionary, key).filter_map(count).max()
}

pub(super) fn is_image(dictionary: &Value) -> bool {
    dictionary.get("Subtype").as_name() == Some(b"Image")
        || (largest(dictionary, WIDTH).is_some() && largest(dictionary, HEIGHT).is_some())
}

/// Whether a colour space is one that only the page's resources describe.
pub(crate) fn has_unknown_components(dictionary: &Value) -> bool {
    values(dictionary, COLOUR_SPACE).any(|space| components(space).is_none())
}

pub(crate) fn shape(dictionary: &Value, codec: Option<&str>) -> Shape {
    let is_bitmap = values(dictionary, MASK).any(|mask| *mask == Value::Boolean(true))
        || matches!(codec, Some("JBIG2Decode" | "CCITTFaxDecode"));
    // A codec's data says how many components it has.
    let unknown = if codec.is_some() || is_bitmap { 1 } else { UNKNOWN_COMPONENTS };
    let spaces = values(dictionary, COLOUR_SPACE).map(|space| components(space).unwrap_or(unknown));
    let bits = largest(dictionary, BITS).filter(|&bits| bits > 0);
    Shape {
        width: largest(dictionary, WIDTH).unwrap_or(0),
        height: largest(dictionary, HEIGHT).unwrap_or(0),
        components: spaces.max().unwrap_or(1).max(1),
        bits: bits.unwrap_or(if is_bitmap { 1 } else { 8 }),
    }
}

/// The components of a colour space (8.6), if it says.
fn components(space: &Value) -> Option<u64> {
    let (family, argument) = match space.as_array() {
        Some(items) => (items.first()?, items.get(1)),
        None if space.is_null() => return Some(1),
        None => (space, None),
    };
    match family.as_name()? {
        b"DeviceGray" | b"G" | b"CalGray" | b"Indexed" | b"I" | b"Separation" => Some(1),
        b"DeviceRGB" | b"RGB" | b"CalRGB" | b"Lab" => Some(3),
        b"DeviceCMYK" | b"CMYK" | b"CalCMYK" => Some(4),
        b"ICCBased" => count(argument?.get("N")),
        b"DeviceN" => Some(argument?.as_array()?.len() as u64),
        _ => None,
    }
}
