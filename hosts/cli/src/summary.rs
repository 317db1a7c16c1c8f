//! What `check` found in one file, as JSON and for people.

use crate::failure::{Failure, Status};
use crate::{text, units};
use pdfbound::{Checksum, Outcome, Report};
use serde::{Serialize, Serializer};
use std::io::{self, Write};
use std::path::Path;

/// How many failures and repairs of one file are spelt out for people.
const SHOWN: usize = 10;

fn code<S: Serializer>(outcome: &Outcome, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(outcome.code())
}

#[derive(Serialize)]
pub struct StreamLine {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<u32>,
    #[serde(serialize_with = "code")]
    pub outcome: Outcome,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Option<String>>,
    pub stops_at: Option<&'static str>,
    checksum: &'static str,
    pub repairs: Vec<String>,
    /// Whether a repair left only a prefix of the data.
    loses_data: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl StreamLine {
    /// `repairs` are those made before decoding.
    pub fn new(
        object: Option<u32>,
        mut repairs: Vec<String>,
        report: Option<&Report>,
        failure: Option<&Failure>,
    ) -> Self {
        repairs.extend(
            report.iter().flat_map(|report| report.repairs()).map(|repair| repair.to_string()),
        );
        let success = if repairs.is_empty() { Outcome::Ok } else { Outcome::Repaired };
        Self {
            object,
            outcome: failure.map_or(success, |failure| failure.outcome),
            bytes: report.map_or(0, |report| report.output_bytes),
            sha256: None,
            stops_at: None,
            checksum: report.map_or(Checksum::NotComputed, |report| report.checksum).code(),
            repairs,
            loses_data: report.is_some_and(|report| report.repairs().any(|r| r.loses_data())),
            error: failure.map(Failure::to_string),
        }
    }
}

/// The findings so far. They outlive a job that is abandoned at its deadline.
#[derive(Default)]
pub struct Findings {
    pub streams: Vec<StreamLine>,
    pub repair: Option<String>,
    /// What stopped the file, if it was not a stream.
    pub failure: Option<Failure>,
    /// The stream being decoded.
    pub current: Option<u32>,
    pub decoded_bytes: u64,
}

impl Findings {
    /// The outcome with the highest exit status; of those, the first failure, or else a repair.
    pub fn outcome(&self) -> Outcome {
        let streams = self.streams.iter().map(|stream| stream.outcome);
        let all = streams.chain(self.failure.as_ref().map(|failure| failure.outcome));
        let all = all.chain(self.repair.as_ref().map(|_| Outcome::Repaired));
        all.rev()
            .max_by_key(|&outcome| (Status::from(outcome), outcome != Outcome::Ok))
            .unwrap_or(Outcome::Ok)
    }

    pub fn write_json(&self, path: &Path, to: &mut impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            file: &'a str,
            outcome: &'a str,
            decoded_bytes: u64,
            repairs: &'a [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<String>,
            streams: &'a [StreamLine],
        }
        let line = Line {
            file: &path.to_string_lossy(),
            outcome: self.outcome().code(),
            decoded_bytes: self.decoded_bytes,
            repairs: self.repair.as_slice(),
            error: self.failure.as_ref().map(Failure::to_string),
            streams: &self.streams,
        };
        text::json_line(to, &line)
    }

    pub fn write_summary(&self, path: &Path, to: &mut impl Write) -> io::Result<()> {
        let (streams, size) = (
            text::plural(self.streams.len() as u64, "stream"),
            units::describe(self.decoded_bytes),
        );
        write!(to, "{}: {}, {streams}, {size} decoded", text::path(path), self.outcome().code())?;
        let unchecked = |stream: &&StreamLine| {
            stream.error.is_none() && stream.checksum == Checksum::NotComputed.code()
        };
        match self.streams.iter().filter(unchecked).count() {
            0 => {}
            count => write!(to, ", {} not computed", text::plural(count as u64, "checksum"))?,
        }
        match self.streams.iter().filter(|stream| stream.stops_at.is_some()).count() {
            0 => writeln!(to)?,
            images => writeln!(to, ", {} left encoded", text::plural(images as u64, "image"))?,
        }
        for stream in &self.streams {
            if let (Some(object), Some(Some(sha256))) = (stream.object, &stream.sha256) {
                writeln!(to, "  {sha256}  object {object}")?;
            }
        }
        Ok(())
    }

    /// Tells stderr of the failures, worst first, and then of the repairs.
    pub fn say_messages(&self, path: &Path) {
        let mut streams: Vec<_> =
            self.streams.iter().filter(|stream| stream.outcome != Outcome::Ok).collect();
        streams.sort_by_key(|stream| std::cmp::Reverse(Status::from(stream.outcome)));
        let of_streams = streams.iter().flat_map(|stream| {
            let error =
                stream.error.iter().map(|error| format!("{error} [{}]", stream.outcome.code()));
            let notes =
                error.chain(stream.repairs.iter().map(|repair| format!("repaired: {repair}")));
            notes.map(|note| format!("object {}: {note}", stream.object.unwrap_or_default()))
        });
        let failure =
            self.failure.iter().map(|failure| format!("{failure} [{}]", failure.outcome.code()));
        let mut messages = failure
            .chain(self.repair.iter().map(|repair| format!("repaired: {repair}")))
            .chain(of_streams);
        let file = text::path(path);
        messages
            .by_ref()
            .take(SHOWN)
            .for_each(|message| text::say(format_args!("{file}: {message}")));
        match messages.count() {
            0 => {}
            more => text::say(format_args!("{file}: and {more} more; --json lists them all")),
        }
    }
}
