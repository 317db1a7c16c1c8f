//! A check's report, as JSON and for people.

use crate::{text, units};
use pdfbound::Settings;
use pdfbound::outcomes::Checksum;
use pdfbound_document::{CheckReport, Refusal, StreamReport};
use serde::Serialize;
use std::io::{self, Write};
use std::path::Path;

/// How many failures and repairs of one file are spelt out for people.
const SHOWN: usize = 10;

/// Writes a file's report, and its messages to stderr. A refused upload has one line for people.
pub fn write(
    report: &CheckReport,
    path: &Path,
    json: bool,
    upload: bool,
    to: &mut impl Write,
) -> io::Result<()> {
    let refusal = if upload { report.error() } else { None };
    if json {
        write_json(report, path, to)?;
    } else if refusal.is_none() {
        write_text(report, path, to)?;
    }
    to.flush()?;
    match refusal {
        Some(why) => text::say(format_args!("{}: {why} [{}]", text::path(path), report.outcome())),
        None => say_messages(report, path),
    }
    Ok(())
}

fn write_json(report: &CheckReport, path: &Path, to: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        file: &'a str,
        #[serde(flatten)]
        report: &'a CheckReport,
    }
    text::json_line(to, &Line { file: &path.to_string_lossy(), report })
}

fn write_text(report: &CheckReport, path: &Path, to: &mut impl Write) -> io::Result<()> {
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
        (report.streams_left_out, "more stream", "checked and left out of this report"),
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
    let repairs = stream.repairs.iter().map(|repair| format!("repaired: {repair}"));
    let note = stream.image_note.map(|note| format!("{note}, so its size is the dictionary's"));
    let kind = if stream.listed { "object" } else { "unlisted object" };
    let all = stream.refusal.as_deref().map(refused).into_iter().chain(repairs).chain(note);
    all.map(move |message| format!("{kind} {}: {message}", stream.object))
}

/// Tells stderr of the failures, worst first, and then of the repairs.
fn say_messages(report: &CheckReport, path: &Path) {
    let has_message = |stream: &&StreamReport| stream.counts() && messages(stream).next().is_some();
    let mut streams: Vec<_> = report.streams.iter().filter(has_message).collect();
    streams.sort_by_key(|stream| std::cmp::Reverse(stream.outcome().rank()));
    let (failed, repaired) = streams.split_at(streams.partition_point(|s| s.refusal.is_some()));
    let mut all = (report.refusal.iter().map(refused))
        .chain(failed.iter().flat_map(|stream| messages(stream)))
        .chain(report.repairs.iter().map(|repair| format!("repaired: {repair}")))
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
