//! A check's report, as JSON and for people.

use crate::failure::Status;
use crate::{text, units};
use pdfbound::{Checksum, Settings};
use pdfbound_document::{CheckReport, Refusal, StreamReport};
use serde::Serialize;
use std::io::{self, Write};
use std::path::Path;

/// How many failures and repairs of one file are spelt out for people.
const SHOWN: usize = 10;

pub fn write_json(report: &CheckReport, path: &Path, to: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        file: &'a str,
        #[serde(flatten)]
        report: &'a CheckReport,
    }
    text::json_line(to, &Line { file: &path.to_string_lossy(), report })
}

pub fn write_text(report: &CheckReport, path: &Path, to: &mut impl Write) -> io::Result<()> {
    let count =
        |test: fn(&&StreamReport) -> bool| report.streams.iter().filter(test).count() as u64;
    let streams = text::plural(count(|stream| stream.listed), "stream");
    let size = units::describe(report.decoded_bytes);
    write!(to, "{}: {}, {streams}, {size} decoded", text::path(path), report.outcome().code())?;
    let unchecked =
        count(|stream| stream.refusal.is_none() && stream.checksum == Checksum::NotComputed);
    for (count, noun, state) in [
        (count(|stream| !stream.listed), "stream", "unlisted"),
        (unchecked, "checksum", "not computed"),
        (count(|stream| stream.stops_at.is_some()), "image", "left encoded"),
    ] {
        if count > 0 {
            write!(to, ", {} {state}", text::plural(count, noun))?;
        }
    }
    let images = report.streams.iter().filter_map(|stream| Some((stream.image?, stream.object)));
    if let Some((image, object)) = images.max_by_key(|(image, _)| image.bytes)
        && image.bytes > Settings::DEFAULT_MAX_IMAGE
    {
        write!(to, "; object {object} is an image of {}", units::describe(image.bytes))?;
    }
    writeln!(to)?;
    for stream in &report.streams {
        if let Some(sha256) = stream.sha256 {
            writeln!(to, "  {}  object {}", text::hex(&sha256), stream.object)?;
        }
    }
    Ok(())
}

fn refused(refusal: &Refusal) -> String {
    format!("{} [{}]", refusal.message, refusal.outcome.code())
}

fn messages(stream: &StreamReport) -> impl Iterator<Item = String> {
    // A repair that an upload is refused for is told once, as the refusal.
    let is_told =
        |repair: &String| stream.refusal.iter().any(|why| why.message.starts_with(repair));
    let repairs = stream.repairs.iter().map(ToString::to_string).filter(move |r| !is_told(r));
    let repairs = repairs.map(|repair| format!("repaired: {repair}"));
    let note = stream.image_note.map(|note| format!("{note}, so its size is the dictionary's"));
    let kind = if stream.listed { "object" } else { "unlisted object" };
    let all = stream.refusal.as_deref().map(refused).into_iter().chain(repairs).chain(note);
    all.map(move |message| format!("{kind} {}: {message}", stream.object))
}

/// Tells stderr of the failures, worst first, and then of the repairs.
pub fn say_messages(report: &CheckReport, path: &Path) {
    let has_message = |stream: &&StreamReport| stream.counts() && messages(stream).next().is_some();
    let mut streams: Vec<_> = report.streams.iter().filter(has_message).collect();
    streams.sort_by_key(|stream| std::cmp::Reverse(Status::from(stream.outcome())));
    let is_told =
        |repair: &String| report.refusal.iter().any(|why| why.message.starts_with(repair));
    let repairs = report.repairs.iter().map(ToString::to_string).filter(|repair| !is_told(repair));
    let (failed, repaired) = streams.split_at(streams.partition_point(|s| s.refusal.is_some()));
    let mut all = (report.refusal.iter().map(refused))
        .chain(failed.iter().flat_map(|stream| messages(stream)))
        .chain(repairs.map(|repair| format!("repaired: {repair}")))
        .chain(repaired.iter().flat_map(|stream| messages(stream)));
    let file = text::path(path);
    for message in all.by_ref().take(SHOWN) {
        text::say(format_args!("{file}: {message}"));
    }
    match all.count() {
        0 => {}
        more => text::say(format_args!("{file}: and {more} more; --json lists them all")),
    }
}
