//! A whole document, in place of lopdf's own loader.

use crate::error::{Error, Result};
use crate::file::{self, File, Found, Read};
use lopdf::{Document, Object};
use pdfbound::{Guard, Outcome};
use pdfbound_parser_kit::Objects;
use pdfbound_reader::{Location, Source};
use std::collections::BTreeSet;

/// Loads every object, with one walk over each object stream. An encrypted file is opened with the
/// empty password.
///
/// Every stream is decoded as far as its image codec, so that lopdf has no filter left to run. A
/// damaged one fails the load, and one with an unsupported filter is [left out](Read::left_out).
/// Object streams and cross-reference streams are not kept. Memory is that of the decoded bytes,
/// and of lopdf's tree of objects.
///
/// lopdf inflates inline images when it parses content. Pass content through
/// [`without_inline_images`](crate::without_inline_images) first, or use
/// [`extract_text`](crate::extract_text).
pub fn load(source: &dyn Source, guard: Guard<'_>) -> std::result::Result<Read<Document>, Error> {
    file::read(source, guard, |file| {
        let (mut document, mut streams) = (Document::new(), Vec::new());
        let mut containers = BTreeSet::new();
        for (number, location) in file.objects.locations.clone() {
            let id = match location {
                Location::File { generation, .. } => (number, generation),
                Location::Packed { container, .. } => {
                    containers.insert(container);
                    continue;
                }
            };
            match file.object(id)? {
                Some(Found::Value(object)) => drop(document.objects.insert(id, object)),
                Some(Found::Stream(encoded)) => {
                    let entries = &encoded.dictionary;
                    if entries.has_type(b"ObjStm") || entries.has_type(b"XRef") {
                        continue;
                    }
                    match file.measure(encoded) {
                        Err(error) if error.outcome() == Outcome::Unsupported => {
                            file.left_out.push(number);
                        }
                        measured => streams.push(measured?),
                    }
                }
                None => {}
            }
        }
        for container in containers {
            add_members(file, container, &mut document)?;
        }
        for measured in streams {
            let (id, stream) = file.decode(measured)?;
            document.objects.insert(id, Object::Stream(stream));
        }

        document.max_id = file.objects.locations.last().map_or(0, |entry| entry.0);
        for key in ["Root", "Info", "ID"] {
            if let Ok(value) = file.trailer.get(key.as_bytes()) {
                document.trailer.set(key, value.clone());
            }
        }
        document.trailer.set("Size", i64::from(document.max_id) + 1);
        document.version = version(source)?.unwrap_or(document.version);
        Ok(document)
    })
}

/// Adds the members that the cross-reference table places in `container`.
fn add_members(file: &mut File<'_>, container: u32, document: &mut Document) -> Result<()> {
    let File { objects: Objects { reader, unsealed, locations, .. }, left_out, .. } = file;
    let mut fault = None;
    let repairs = unsealed.as_mut().unwrap_or(reader).members(container, |member| {
        let Ok(number) = u32::try_from(member.number) else { return };
        let Some(Location::Packed { container: home, index }) = file::locate(locations, number)
        else {
            return;
        };
        // The entry at the table's index wins, and else the first with the number.
        let wins = u64::from(index) == member.index || !document.objects.contains_key(&(number, 0));
        if home == container && wins {
            match member.bytes.map(file::parse) {
                Ok(Some(object)) => drop(document.objects.insert((number, 0), object)),
                Ok(None) => left_out.push(number),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
    })?;
    file.objects.note(repairs);
    fault.map_or(Ok(()), |error| Err(error.into()))
}

/// The version in the header, if that is near the start.
fn version(source: &dyn Source) -> Result<Option<String>> {
    let mut front = [0; 1024];
    let len = source.read_at(&mut front, 0).map_err(pdfbound_reader::Error::from)?;
    Ok(front[..len].windows(8).find_map(|window| match *window {
        [b'%', b'P', b'D', b'F', b'-', major @ b'0'..=b'9', b'.', minor @ b'0'..=b'9'] => {
            Some(format!("{}.{}", char::from(major), char::from(minor)))
        }
        _ => None,
    }))
}
