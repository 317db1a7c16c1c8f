//! A whole document, in place of lopdf's own loader.
//!
//! Every stream is measured before any is held, so a file over the limit is refused in little
//! memory. The second pass is not charged.

use crate::object::{dictionary, object, price};
use lopdf::{Dictionary, Document, Object, ObjectId};
use pdfbound::Mode;
use pdfbound_document::{Error, Location, Source, Stream, Value};
use pdfbound_parser_kit::{File, Job, Read, Result, Span, check_size};

/// An object's place in lopdf's tree, whose nodes may be half empty.
const OBJECT_BYTES: u64 = 160;
/// What is kept of a stream between the two passes.
const MEASURED_BYTES: u64 = 2 << 10;

/// A stream that has passed its integrity check, and whose bytes have been charged.
struct Measured {
    id: ObjectId,
    entries: Dictionary,
    stream: Stream,
    size: u64,
}

pub(crate) fn load(job: Job<'_>) -> Result<Read<Document>> {
    job.run(Span::Document, |mut file| {
        let mut document = Document::new();
        let streams = add_objects(&mut file, &mut document)?;
        file.memory.spend(streams.iter().map(|measured| measured.size).sum())?;
        for measured in streams {
            document.objects.insert(measured.id, decode(&mut file, measured)?.into());
        }
        crate::page_counts::limit(&mut file, &mut document)?;

        for key in ["Root", "Info", "ID"] {
            let value = file.trailer.take(key);
            if !value.is_null() {
                file.memory.spend(price(&value))?;
                document.trailer.set(key, object(value));
            }
        }
        document.trailer.set("Size", i64::from(document.max_id) + 1);
        document.version = version(job.source)?.unwrap_or(document.version);
        file.finish(document)
    })
}

/// Adds the objects that are no streams, and measures the others.
fn add_objects(file: &mut File<'_>, document: &mut Document) -> Result<Vec<Measured>> {
    let (mut objects, _lease) = file.objects()?;
    document.max_id = objects.last().map_or(0, |(last, _)| last.number);
    // In this order each container takes one pass.
    objects.sort_unstable_by_key(|&(_, location)| match location {
        Location::File { offset, .. } => (None, offset),
        Location::Packed { container, index } => (Some(container), index.into()),
    });
    let encryption = file.trailer.get("Encrypt").as_reference().map(|to| to.number);

    let mut streams = Vec::new();
    for (reference, location) in objects {
        if reference.number == 0 || Some(reference.number) == encryption {
            continue;
        }
        let id = (reference.number, reference.generation);
        match add_object(file, document, id, location) {
            Ok(measured) => streams.extend(measured),
            Err(error) if error.is_local() => file.omit(Some(id.0), &error.to_string())?,
            Err(error) => return Err(error),
        }
    }
    Ok(streams)
}

fn add_object(
    file: &mut File<'_>,
    document: &mut Document,
    id: ObjectId,
    location: Location,
) -> Result<Option<Measured>> {
    let value = file.document.value(id.0)?;
    file.memory.spend(OBJECT_BYTES + price(&value))?;
    let stream = match (location, &value) {
        (Location::File { .. }, Value::Dictionary(_)) => file.stream(id.0)?,
        _ => None,
    };
    let Some(stream) = stream else {
        document.objects.insert(id, object(value));
        return Ok(None);
    };
    if matches!(value.get("Type").as_name(), Some(b"ObjStm" | b"XRef")) {
        return Ok(None);
    }
    file.memory.spend(MEASURED_BYTES)?;
    let mut size = 0;
    file.decode(&stream, |chunk| {
        size += chunk.len() as u64;
        Ok(())
    })?;
    let max_stream = file.handle.settings().max_stream();
    if size > max_stream {
        check_size(size, file.image(&stream)?, max_stream)
            .map_err(|error| error.in_object(id.0))?;
    }
    Ok(Some(Measured { id, entries: dictionary(value), stream, size }))
}

/// The stream, with no filter left but an image codec and what follows it. lopdf's decoder stops at
/// such a codec.
fn decode(file: &mut File<'_>, measured: Measured) -> Result<lopdf::Stream> {
    let Measured { mut entries, stream, size, .. } = measured;
    file.image(&stream)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    let hold = |chunk: &[u8]| {
        if (bytes.len() + chunk.len()) as u64 > size {
            return Err(Error::Broken("the file changed while it was read".into()));
        }
        bytes.extend_from_slice(chunk);
        Ok(())
    };
    file.already_paid()?.decode(&stream, hold).result?;

    entries.remove(b"Filter");
    let parameters = entries.remove(b"DecodeParms");
    if let Some(codec) = stream.plan(Mode::Strict)?.stop_position() {
        let filters = stream.filters()?.iter().skip(codec);
        entries.set("Filter", filters.map(|filter| filter.name().into()).collect::<Vec<Object>>());
        let parameters = match parameters {
            Some(Object::Reference((number, _))) => {
                let value = file.value(number)?;
                file.memory.spend(price(&value))?;
                Some(object(value))
            }
            direct => direct,
        };
        match parameters {
            Some(Object::Array(mut each)) => {
                each.drain(..codec.min(each.len()));
                entries.set("DecodeParms", each);
            }
            Some(one) => entries.set("DecodeParms", one),
            None => {}
        }
    }
    Ok(lopdf::Stream::new(entries, bytes))
}

/// The version in the header, if that is near the start.
fn version(source: &dyn Source) -> Result<Option<String>> {
    let mut front = [0; 1024];
    let len = source.read_at(&mut front, 0)?;
    Ok(front[..len].windows(8).find_map(|window| match *window {
        [b'%', b'P', b'D', b'F', b'-', major @ b'0'..=b'9', b'.', minor @ b'0'..=b'9'] => {
            Some(format!("{}.{}", char::from(major), char::from(minor)))
        }
        _ => None,
    }))
}
