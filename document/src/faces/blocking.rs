//! The face for blocking positional reads.

use super::StreamOrNumber;
use crate::check::{self, CheckOptions, CheckReport};
use crate::error::Result;
use crate::image::Image;
use crate::read::io::{Port, Source, wait};
use crate::read::objects::{Object, Place};
use crate::read::stream::{Data, Decoding, Stream, StreamReader};
use crate::read::{File, Reader};
use crate::{Location, Repair, Value};
use pdfbound::{Handle, Member, Plan};
use std::fmt;
use std::ops::Range;

/// Checks a file: decodes every stream, keeps nothing, and reports. A file that does not open is
/// reported too. `password` may be empty.
pub fn check(
    source: &dyn Source,
    handle: &Handle,
    password: &[u8],
    options: CheckOptions,
) -> CheckReport {
    let size = match source.size() {
        Ok(size) => size,
        Err(error) => return CheckReport { options, ..CheckReport::refused(&error.into()) },
    };
    let port = Port::default();
    let mut file = File::new(size, port.clone(), handle, password);
    wait(&port, source, check::open_and_check(&mut file, &handle.budget(), options))
}

/// A PDF file that is read through positional reads, and never held.
///
/// The budget bounds the time of every call, and the settings the memory. A limit is returned like
/// any error: pass [`Error::limit`](crate::Error::limit) to the handle's `latch` if it should end the
/// document.
pub struct Document<S = std::fs::File> {
    source: S,
    handle: Handle,
    port: Port,
    file: Box<File>,
}

/// Runs `$work` to its end, with `$reader` as the reader of this call.
macro_rules! call {
    ($document:expr, |$reader:pat_param| $work:expr) => {{
        let Document { source, handle, port, file } = &mut *$document;
        let budget = handle.budget();
        let $reader = Reader::new(file, &budget);
        wait(port, &*source, $work)
    }};
}

impl<S: Source> Document<S> {
    /// Reads the cross-reference data, or scans the file for objects if that is broken. An encrypted
    /// file opens if its password is empty.
    pub fn open(source: S, handle: Handle) -> Result<Self> {
        Self::open_with_password(source, handle, b"")
    }

    /// As [`open`](Self::open), with the user's or the owner's password, as it is typed.
    pub fn open_with_password(source: S, handle: Handle, password: &[u8]) -> Result<Self> {
        let port = Port::default();
        let file = File::new(source.size()?, port.clone(), &handle, password);
        let mut document = Self { source, handle, port, file };
        call!(&mut document, |mut reader| reader.open())?;
        document.file.require_unlocked().map(|()| document)
    }

    /// The handle that it was opened with.
    pub fn handle(&self) -> &Handle {
        &self.handle
    }

    /// Whether the file is encrypted.
    pub fn is_encrypted(&self) -> bool {
        self.file.is_encrypted()
    }

    /// The repair of the cross-reference table, if any call so far has needed one, and up to 100 that
    /// reading values and texts has taken. A stream's repairs come with its data.
    pub fn repairs(&self) -> Vec<Repair> {
        self.file.repairs()
    }

    /// The bytes that lookups and walks have decoded so far, with those that an index decoded again.
    pub fn lookup_bytes(&self) -> u64 {
        self.file.indexes.containers.lookup_bytes()
    }

    /// The most memory that lookups and walks have used at once: decoder, slots, objects and indexes.
    pub fn peak_buffer_bytes(&self) -> u64 {
        self.file.indexes.containers.peak_buffer_bytes()
    }

    /// The newest trailer dictionary with a `/Root`, or null if a rebuilt file has none.
    pub fn trailer(&mut self) -> Result<Value> {
        call!(self, |mut reader| reader.call_trailer())
    }

    /// The text of that dictionary.
    pub fn trailer_text(&mut self) -> Result<Option<Vec<u8>>> {
        call!(self, |mut reader| reader.call_trailer_text())
    }

    /// An object, wherever it is, with its strings decrypted. For a stream it is the dictionary, and
    /// for an object that the table does not list it is null. It may nest 500 deep, and take four
    /// times the settings' `max_object` in memory.
    pub fn value(&mut self, number: u32) -> Result<Value> {
        call!(self, |mut reader| reader.call_value(number))
    }

    /// The text of an object, wherever it is, up to the settings' `max_object`. For a stream it is
    /// that of the dictionary. Strings in the body of an encrypted file are still encrypted.
    pub fn text(&mut self, number: u32) -> Result<Vec<u8>> {
        call!(self, |mut reader| reader.call_text(number))
    }

    /// Where the table puts an object, so far. Reading the object may show that to be wrong.
    pub fn location(&self, number: u32) -> Option<Location> {
        self.file.table.get(number)
    }

    /// Every object and where it is, by number. It first checks the table against the file.
    pub fn locations(&mut self) -> Result<impl Iterator<Item = (u32, Location)>> {
        call!(self, |mut reader| reader.call_complete_table())?;
        Ok(self.file.table.iter())
    }

    /// The numbers of all streams, in the order of the file. It reads every object that is not in an
    /// object stream.
    pub fn stream_numbers(&mut self) -> Result<Vec<u32>> {
        call!(self, |mut reader| reader.call_stream_numbers())
    }

    /// Finds stream `number`. The outcome is `not-found` if the object is missing, or is no stream.
    pub fn stream(&mut self, number: u32) -> Result<Stream> {
        call!(self, |mut reader| reader.call_stream(number))
    }

    /// Decrypts and decodes `stream` into memory, up to the settings' `max_stream`.
    pub fn data<'s>(&mut self, stream: impl Into<StreamOrNumber<'s>>) -> Result<Data> {
        call!(self, |reader| stream.into().data(reader))
    }

    /// Decrypts and decodes `stream`, and hands `sink` its chunks as they come. They are provisional
    /// until the result is known.
    pub fn decode<'s>(
        &mut self,
        stream: impl Into<StreamOrNumber<'s>>,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Decoding {
        let sink: &mut dyn FnMut(&[u8]) -> Result<()> = &mut sink;
        call!(self, |reader| stream.into().decode(reader, |plan| plan, sink))
    }

    /// As [`decode`](Self::decode), but [counts only](Plan::count_only).
    pub fn count<'s>(&mut self, stream: impl Into<StreamOrNumber<'s>>) -> Decoding {
        call!(self, |reader| stream.into().decode(reader, Plan::count_only, |_| Ok(())))
    }

    /// Sets `stream` up to be decoded a chunk at a time, by [`read`](Self::read).
    pub fn reader<'s>(&mut self, stream: impl Into<StreamOrNumber<'s>>) -> Result<StreamReader> {
        call!(self, |reader| stream.into().reader(reader))
    }

    /// The next chunk of a stream of this document. It is empty once the stream has ended well.
    pub fn read<'s>(&mut self, stream: &'s mut StreamReader) -> Result<&'s [u8]> {
        call!(self, |mut reader| reader.next_chunk(stream))?;
        Ok(stream.chunk())
    }

    /// The decoded size of `stream` if it is an image, found without decoding its pixels. Past the
    /// settings' `max_image` it is [`Error::ImageTooLarge`](crate::Error::ImageTooLarge).
    pub fn image<'s>(&mut self, stream: impl Into<StreamOrNumber<'s>>) -> Result<Option<Image>> {
        call!(self, |reader| stream.into().image(reader))
    }

    /// A copy of part of the file, such as a stream's raw data, up to the settings' `max_stream`.
    pub fn raw(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        call!(self, |mut reader| reader.call_raw(range))
    }

    /// Looks up a member of an object stream, as a parser that follows references does. The first
    /// lookup in a container builds its index, if the settings allow memory for one.
    ///
    /// The lookup and its retry after a broken table share a budget of the settings' `max_lookup`.
    pub fn object(&mut self, number: u32) -> Result<Object> {
        call!(self, |mut reader| reader.call_member(number, None))
    }

    /// As [`object`](Self::object), but in `container`, whatever the table says.
    pub fn object_in(&mut self, container: u32, index: Option<u64>, number: u32) -> Result<Object> {
        call!(self, |mut reader| reader.call_member(number, Some(Place { container, index })))
    }

    /// Looks up any set of members, with one pass over each container, and no index. The results are
    /// in the order asked.
    pub fn objects(&mut self, numbers: &[u32]) -> Vec<Result<Object>> {
        call!(self, |mut reader| reader.call_batch(numbers, None))
    }

    /// As [`objects`](Self::objects), but in `container`, whatever the table says.
    pub fn objects_in(
        &mut self,
        container: u32,
        index: Option<u64>,
        numbers: &[u32],
    ) -> Vec<Result<Object>> {
        call!(self, |mut reader| reader.call_batch(numbers, Some(Place { container, index })))
    }

    /// Calls `visit` with every entry of `container`, and returns the repairs. The entries are
    /// provisional until then. Each pass handles as many as fit in the free index memory.
    pub fn members(
        &mut self,
        container: u32,
        mut visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        let visit: &mut dyn FnMut(Member<'_>) = &mut visit;
        call!(self, |mut reader| reader.call_members(container, visit))
    }

    /// Decodes every stream, keeps nothing, and reports. [`check()`] also reports on a file that does
    /// not open.
    pub fn check(&mut self, options: CheckOptions) -> CheckReport {
        call!(self, |reader| check::check(reader.file, reader.budget, options))
    }
}

impl<S> fmt::Debug for Document<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("size", &self.file.input.len).finish_non_exhaustive()
    }
}
