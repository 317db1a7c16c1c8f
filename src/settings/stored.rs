//! Settings as serde writes and reads them.
//!
//! Some formats store a struct as its bare fields, with neither names nor a count. So the first field
//! is a version. Versions 1 and 2 have none, and begin with `max_decoded`, which is never so small.

use super::SettingsBuilder;
use core::fmt;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, SerializeStruct, Serializer};

const VERSION: u64 = 3;
const NAME: &str = "SettingsBuilder";

/// Every key, in the order that they are stored. The last are those of the drawing.
const KEYS: &[&str] = &[
    "version",
    "max_decoded",
    "max_stream",
    "max_object",
    "max_lookup",
    "index_memory",
    "timeout_seconds",
    "workers",
    "lenient",
    "max_image",
    "max_memory",
    "max_operations",
    "max_steps",
    "max_text",
    "max_page_text",
    "max_nesting",
    "max_saves",
    "max_codes",
    "max_values",
    "max_pixels",
];
/// The places in `KEYS` of the first key that each version added.
const ADDED_IN_2: usize = 9;
const ADDED_IN_3: usize = 11;

impl Serialize for SettingsBuilder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct(NAME, KEYS.len())?;
        fields.serialize_field("version", &VERSION)?;
        fields.serialize_field("max_decoded", &self.max_decoded)?;
        fields.serialize_field("max_stream", &self.max_stream)?;
        fields.serialize_field("max_object", &self.max_object)?;
        fields.serialize_field("max_lookup", &self.max_lookup)?;
        fields.serialize_field("index_memory", &self.index_memory)?;
        fields.serialize_field("timeout_seconds", &self.timeout_seconds)?;
        fields.serialize_field("workers", &self.workers)?;
        fields.serialize_field("lenient", &self.lenient)?;
        fields.serialize_field("max_image", &self.max_image)?;
        fields.serialize_field("max_memory", &self.max_memory)?;
        for (key, limit) in KEYS[ADDED_IN_3..].iter().zip(&self.drawing) {
            fields.serialize_field(key, limit)?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for SettingsBuilder {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct(NAME, KEYS, Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = SettingsBuilder;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("pdfbound's settings")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<SettingsBuilder, A::Error> {
        let mut settings = SettingsBuilder::default();
        let mut seen = [false; KEYS.len()];
        while let Some(Key(place)) = map.next_key()? {
            if core::mem::replace(&mut seen[place], true) {
                return Err(Error::duplicate_field(KEYS[place]));
            }
            map.next_value_seed(Field { settings: &mut settings, place })?;
        }
        Ok(settings)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<SettingsBuilder, A::Error> {
        let mut settings = SettingsBuilder::default();
        let Some(first) = fields.next_element()? else { return Ok(settings) };
        let has_version = first == VERSION;
        if !has_version {
            settings.max_decoded = first;
        }
        for place in if has_version { 1..KEYS.len() } else { 2..ADDED_IN_3 } {
            match fields.next_element_seed(Field { settings: &mut settings, place }) {
                Ok(Some(())) => {}
                Ok(None) => break,
                // Where there is no count, only the end of the data shows that this is version 1.
                Err(_) if place == ADDED_IN_2 && !has_version => break,
                Err(error) => return Err(error),
            }
        }
        Ok(settings)
    }
}

/// A place in `KEYS`.
struct Key(usize);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_identifier(KeyReader)
    }
}

struct KeyReader;

impl Visitor<'_> for KeyReader {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a setting")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Key, E> {
        let place = KEYS.iter().position(|&known| known == key);
        place.map(Key).ok_or_else(|| E::unknown_field(key, KEYS))
    }

    fn visit_bytes<E: Error>(self, key: &[u8]) -> Result<Key, E> {
        self.visit_str(str::from_utf8(key).map_err(E::custom)?)
    }
}

/// Reads the value of the key at `place` into `settings`.
struct Field<'a> {
    settings: &'a mut SettingsBuilder,
    place: usize,
}

impl<'de> DeserializeSeed<'de> for Field<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let Self { settings, place } = self;
        match KEYS[place] {
            "version" => {
                let version = u64::deserialize(value)?;
                if version > VERSION {
                    return Err(Error::custom(
                        "these settings are from a later version of pdfbound",
                    ));
                }
            }
            "max_decoded" => settings.max_decoded = Deserialize::deserialize(value)?,
            "max_stream" => settings.max_stream = Deserialize::deserialize(value)?,
            "max_object" => settings.max_object = Deserialize::deserialize(value)?,
            "max_lookup" => settings.max_lookup = Deserialize::deserialize(value)?,
            "index_memory" => settings.index_memory = Deserialize::deserialize(value)?,
            "timeout_seconds" => settings.timeout_seconds = Deserialize::deserialize(value)?,
            "workers" => settings.workers = Deserialize::deserialize(value)?,
            "lenient" => settings.lenient = Deserialize::deserialize(value)?,
            "max_image" => settings.max_image = Deserialize::deserialize(value)?,
            "max_memory" => settings.max_memory = Deserialize::deserialize(value)?,
            _ => settings.drawing[place - ADDED_IN_3] = Deserialize::deserialize(value)?,
        }
        Ok(())
    }
}
