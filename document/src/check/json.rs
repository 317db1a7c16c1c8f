//! A check's report as the command line's JSON, so that every language has the same keys.

use super::{CheckOptions, CheckReport, Drawing, PageSize, StreamReport};
use crate::Refusal;
use crate::measure::image::Image;
use crate::{Advice, Repair};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::fmt::{self, Display};

impl Serialize for Repair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Image {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = [("width", self.width), ("height", self.height), ("bytes", self.bytes)];
        serializer.collect_map(entries)
    }
}

impl Serialize for PageSize {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("width", self.width), ("height", self.height)])
    }
}

impl Serialize for Drawing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("pages", &self.pages)?;
        map.serialize_entry("operations", &self.operations)?;
        map.serialize_entry("steps", &self.steps)?;
        map.serialize_entry("text_bytes", &self.text_bytes)?;
        map.serialize_entry("image_bytes", &self.image_bytes)?;
        map.serialize_entry("largest_page", &self.largest_page)?;
        map.end()
    }
}

impl Serialize for Advice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("option", self.name())?;
        if let Self::Raise(_, value) = self {
            map.serialize_entry("value", value)?;
        }
        map.end()
    }
}

/// Adds the advice, if it is left to the reader of the JSON to spell it.
fn add_advice<M: SerializeMap>(map: &mut M, refusal: &Refusal) -> Result<(), M::Error> {
    match refusal.advice {
        Some(advice) if !refusal.is_respelt => map.serialize_entry("advice", &advice),
        _ => Ok(()),
    }
}

struct Hex<'a>(&'a [u8]);

impl Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// A stream, with the keys that the check's options add.
struct Line<'a>(&'a StreamReport, CheckOptions);

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(stream, options) = self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("object", &stream.object)?;
        if options.upload {
            map.serialize_entry("listed", &stream.listed)?;
        }
        map.serialize_entry("outcome", stream.outcome().code())?;
        map.serialize_entry("bytes", &stream.bytes)?;
        if options.sha256 {
            map.serialize_entry("sha256", &stream.sha256.map(|hash| Hex(&hash).to_string()))?;
        }
        map.serialize_entry("stops_at", &stream.stops_at)?;
        map.serialize_entry("image", &stream.image)?;
        if let Some(note) = stream.image_note {
            map.serialize_entry("image_note", note)?;
        }
        map.serialize_entry("checksum", stream.checksum.code())?;
        map.serialize_entry("repairs", &stream.repairs)?;
        map.serialize_entry("loses_data", &stream.loses_data())?;
        if let Some(refusal) = &stream.refusal {
            map.serialize_entry("error", &refusal.message)?;
            add_advice(&mut map, refusal)?;
        }
        map.end()
    }
}

impl Serialize for StreamReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let options = CheckOptions::default().upload(!self.listed).sha256(self.sha256.is_some());
        Line(self, options).serialize(serializer)
    }
}

struct Lines<'a>(&'a CheckReport);

impl Serialize for Lines<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.streams.iter().map(|stream| Line(stream, self.0.options)))
    }
}

impl Serialize for CheckReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("outcome", self.outcome().code())?;
        if let Some((refusal, _)) = self.worst() {
            map.serialize_entry("error", &self.error())?;
            add_advice(&mut map, refusal)?;
        }
        map.serialize_entry("decoded_bytes", &self.decoded_bytes)?;
        map.serialize_entry("encrypted", &self.encrypted)?;
        map.serialize_entry("needs_password", &self.needs_password())?;
        if self.options.upload || self.drawing.is_some() {
            map.serialize_entry("drawing", &self.drawing)?;
        }
        map.serialize_entry("repairs", &self.repairs)?;
        map.serialize_entry("streams", &Lines(self))?;
        map.serialize_entry("streams_left_out", &self.streams_left_out)?;
        map.end()
    }
}
