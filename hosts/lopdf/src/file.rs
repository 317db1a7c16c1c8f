//! An open file, whose objects the reader finds and lopdf parses.

use crate::error::{Error, Result};
use lopdf::{Dictionary, Document, EncryptionState, Object, ObjectId, ObjectStream, dictionary};
use pdfbound::{Cause, Guard, Outcome, Workspace};
use pdfbound_parser_kit::{Objects, Unsealed};
use pdfbound_reader::{self as reader, Location, Repair, Source};
use std::cell::OnceCell;

/// What was read from a file, and the faults that were got past on the way.
#[derive(Debug)]
#[non_exhaustive]
pub struct Read<T> {
    /// The text or the document.
    pub value: T,
    /// Repairs of the file's structure and, in lenient mode, of its stream data.
    pub repairs: Vec<Repair>,
    /// The numbers of objects that were left out: those that lopdf cannot parse, streams aside, and
    /// in a [`load`](crate::load) the streams whose filter is unsupported.
    pub left_out: Vec<u32>,
}

impl<T> Read<T> {
    /// [`Outcome::Ok`] or [`Outcome::Repaired`].
    pub fn outcome(&self) -> Outcome {
        let clean = self.repairs.is_empty() && self.left_out.is_empty();
        if clean { Outcome::Ok } else { Outcome::Repaired }
    }
}

/// An object as the file has it. A stream's data has not been read.
pub(crate) enum Found {
    Value(Object),
    Stream(Box<Encoded>),
}

pub(crate) struct Encoded {
    pub(crate) id: ObjectId,
    pub(crate) dictionary: Dictionary,
    pub(crate) stream: reader::Stream,
}

pub(crate) struct File<'a> {
    pub(crate) guard: Guard<'a>,
    pub(crate) objects: Objects<'a>,
    pub(crate) key: Option<EncryptionState>,
    pub(crate) trailer: Dictionary,
    pub(crate) workspace: Workspace,
    pub(crate) left_out: Vec<u32>,
}

/// Opens `source` for the length of `work`.
pub(crate) fn read<T>(
    source: &dyn Source,
    guard: Guard<'_>,
    work: impl FnOnce(&mut File<'_>) -> Result<T>,
) -> Result<Read<T>> {
    let decrypted = OnceCell::new();
    let run = || {
        let mut file = File::open(source, guard)?;
        if file.objects.reader.is_encrypted() {
            file.unlock()?;
            file.unseal(source, &decrypted)?;
        } else if !file.trailer.has(b"Root") {
            file.find_catalog()?;
        }
        let value = work(&mut file)?;
        guard.budget().check()?;
        file.left_out.sort_unstable();
        file.left_out.dedup();
        Ok(Read { value, repairs: file.objects.into_repairs(), left_out: file.left_out })
    };
    run().map_err(|error: Error| error.latch(guard))
}

/// lopdf's parser of objects is private, but an unfiltered object stream of one member leads to it.
pub(crate) fn parse(text: &[u8]) -> Option<Object> {
    const HEADER: &[u8] = b"1 0 ";
    let entries = dictionary! { "N" => 1, "First" => HEADER.len() as i64 };
    let stream = lopdf::Stream::new(entries, [HEADER, text].concat());
    ObjectStream::new(&stream).ok()?.objects.remove(&(1, 0))
}

pub(crate) fn locate(locations: &[(u32, Location)], number: u32) -> Option<Location> {
    Some(locations[locations.binary_search_by_key(&number, |entry| entry.0).ok()?].1)
}

impl<'a> File<'a> {
    fn open(source: &'a dyn Source, guard: Guard<'a>) -> Result<Self> {
        let mut objects = Objects::open(source, guard)?;
        objects.locations.retain(|&(number, _)| number != 0);
        let trailer = match objects.reader.trailer_text()?.as_deref().and_then(parse) {
            Some(Object::Dictionary(trailer)) => trailer,
            _ => Dictionary::new(),
        };
        let (workspace, left_out) = (Workspace::new(), Vec::new());
        Ok(Self { guard, objects, key: None, trailer, workspace, left_out })
    }

    /// As lopdf's loader does when the trailer is lost, takes the last catalog for the root.
    fn find_catalog(&mut self) -> Result<()> {
        const WHY: &str = "the file has no readable trailer";
        for at in (0..self.objects.locations.len()).rev() {
            let id = match self.objects.locations[at] {
                (number, Location::File { generation, .. }) => (number, generation),
                (number, Location::Packed { .. }) => (number, 0),
            };
            if let Some(Found::Value(Object::Dictionary(entries))) = self.object(id)?
                && entries.has_type(b"Catalog")
            {
                self.trailer.set("Root", id);
                self.objects.note([Repair::CrossReference(WHY.to_owned())]);
                return Ok(());
            }
        }
        Err(Error::broken(format!("{WHY}, and no catalog")))
    }

    /// Has lopdf derive the key from the empty password.
    fn unlock(&mut self) -> Result<()> {
        let id = self.trailer.get(b"Encrypt").and_then(Object::as_reference);
        let id = id.map_err(|_| Cause::Encrypted)?;
        let Some(Found::Value(entries)) = self.object(id)? else {
            return Err(Cause::Encrypted.into());
        };
        let mut document = Document::new();
        document.trailer = self.trailer.clone();
        document.objects.insert(id, entries);
        document.authenticate_password("")?;
        self.key = Some(EncryptionState::decode(&document, "")?);
        self.trailer.remove(b"Encrypt");
        self.objects.locations.retain(|&(number, _)| number != id.0);
        Ok(())
    }

    /// Decrypts the object streams.
    fn unseal(&mut self, source: &dyn Source, store: &'a OnceCell<Vec<u8>>) -> Result<()> {
        let mut unsealed = Unsealed::new(source)?;
        for number in self.objects.reader.stream_numbers()? {
            let Some(Found::Stream(encoded)) = self.object((number, 0))? else { continue };
            if encoded.dictionary.has_type(b"ObjStm") {
                let text = self.objects.reader.object_text(number)?;
                unsealed.add(number, &text, &self.raw(&encoded)?)?;
            }
        }
        Ok(unsealed.attach(&mut self.objects, store, self.guard)?)
    }

    fn parse(&mut self, number: u32, text: &[u8]) -> Option<Object> {
        let object = parse(text);
        self.left_out.extend(object.is_none().then_some(number));
        object
    }

    /// One object, if the file has it. One in an object stream comes through the reader's index.
    pub(crate) fn object(&mut self, id: ObjectId) -> Result<Option<Found>> {
        let result = match locate(&self.objects.locations, id.0) {
            Some(Location::File { generation, .. }) if generation == id.1 => self.in_body(id),
            Some(Location::Packed { container, index }) if id.1 == 0 => {
                let text = self.objects.packed(id.0, container, index).map_err(Error::from);
                text.map(|text| self.parse(id.0, &text).map(Found::Value))
            }
            _ => Ok(None),
        };
        match result {
            Err(error) if error.outcome() == Outcome::NotFound => Ok(None),
            result => result,
        }
    }

    fn in_body(&mut self, id: ObjectId) -> Result<Option<Found>> {
        let text = self.objects.reader.object_text(id.0)?;
        let mut object = self.parse(id.0, &text);
        if let (Some(key), Some(object)) = (&self.key, &mut object) {
            // As in lopdf's loader, a string that does not decrypt stays as it is.
            let _ = lopdf::encryption::decrypt_object(key, id, object);
        }
        match (self.objects.reader.stream(id.0), object) {
            (Ok(stream), Some(Object::Dictionary(dictionary))) => {
                Ok(Some(Found::Stream(Box::new(Encoded { id, dictionary, stream }))))
            }
            (Ok(_), _) => {
                Err(Error::broken(format!("lopdf cannot parse the dictionary of stream {}", id.0)))
            }
            (Err(reader::Error::NotFound(_)), object) => Ok(object.map(Found::Value)),
            (Err(error), _) => Err(error.into()),
        }
    }
}
