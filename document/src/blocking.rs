//! The face for blocking positional reads.

use crate::check::{CheckOptions, CheckReport};
use crate::error::{Error, Result};
use crate::image::Image;
use crate::io::{Port, Source, wait};
use crate::objects::{Object, Place};
use crate::reader::{File, Reader, with_retry};
use crate::stream::{Data, Decoding, Stream, StreamReader};
use crate::{Location, Repair, Value};
use pdfbound::{Cause, Guard, Handle, Member, Plan, Setting};
use std::fmt;
use std::ops::Range;

/// A budget and its settings: an owned [`Handle`], or a borrowed [`Guard`].
pub trait Bounds: sealed::Sealed {
    /// Lends them as a guard.
    fn with_guard<T>(&self, work: impl FnOnce(Guard<'_>) -> T) -> T;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for pdfbound::Handle {}
    impl Sealed for pdfbound::Guard<'_> {}
}

impl Bounds for Handle {
    fn with_guard<T>(&self, work: impl FnOnce(Guard<'_>) -> T) -> T {
        Self::with_guard(self, work)
    }
}

impl Bounds for Guard<'_> {
    fn with_guard<T>(&self, work: impl FnOnce(Guard<'_>) -> T) -> T {
        work(*self)
    }
}

/// Checks a file: decodes every stream, keeps nothing, and reports. A file that does not open is
/// reported too. `password` may be empty.
pub fn check(
    source: &dyn Source,
    bounds: &impl Bounds,
    password: &[u8],
    options: CheckOptions,
) -> CheckReport {
    match source.size() {
        Ok(size) => bounds.with_guard(|guard| {
            let port = Port::default();
            let mut file = File::new(size, port.clone(), *guard.settings(), password);
            wait(&port, source, Reader::new(&mut file, guard.budget()).open_and_check(options))
        }),
        Err(error) => CheckReport { options, ..CheckReport::refused(&error.into()) },
    }
}

/// A PDF file that is read through positional reads, and never held.
///
/// The budget bounds the time of every call, and the settings the memory. A limit is returned like
/// any error: pass [`Error::limit`] to the handle's `latch` if it should end the document.
pub struct Document<S = std::fs::File, B = Handle> {
    source: S,
    bounds: B,
    port: Port,
    file: Box<File>,
}

/// Runs `$work` to its end, with `$reader` as the reader of this call.
macro_rules! call {
    ($document:expr, |$reader:ident| $work:expr) => {{
        let Document { source, bounds, port, file } = &mut *$document;
        bounds.with_guard(|guard| {
            let $reader = &mut Reader::new(file, guard.budget());
            wait(port, &*source, $work)
        })
    }};
}

impl<S: Source, B: Bounds> Document<S, B> {
    /// Reads the cross-reference data, or scans the file for objects if that is broken. An encrypted
    /// file opens if its password is empty.
    pub fn open(source: S, bounds: B) -> Result<Self> {
        Self::open_with_password(source, bounds, b"")
    }

    /// As [`open`](Self::open), with the user's or the owner's password, as it is typed.
    pub fn open_with_password(source: S, bounds: B, password: &[u8]) -> Result<Self> {
        let document = Self::start(source, bounds, password, Error::NeedsPassword)?;
        document.file.require_unlocked().map(|()| document)
    }

    /// As [`open`](Self::open), but a file that needs a password opens too, and gives only raw data.
    /// It is for `pdfbound-reader` alone.
    #[doc(hidden)]
    pub fn open_even_if_locked(source: S, bounds: B) -> Result<Self> {
        Self::start(source, bounds, b"", Cause::Encrypted.into())
    }

    fn start(source: S, bounds: B, password: &[u8], when_locked: Error) -> Result<Self> {
        let port = Port::default();
        let settings = bounds.with_guard(|guard| *guard.settings());
        let mut file = File::new(source.size()?, port.clone(), settings, password);
        file.when_locked = when_locked;
        let mut document = Self { source, bounds, port, file };
        call!(&mut document, |reader| reader.open()).map(|()| document)
    }

    /// The handle or guard that it was opened with.
    pub fn bounds(&self) -> &B {
        &self.bounds
    }

    /// Whether the file is encrypted.
    pub fn is_encrypted(&self) -> bool {
        self.file.is_encrypted()
    }

    /// The repair of the cross-reference table, if any call so far has needed one.
    pub fn repair(&self) -> Option<&Repair> {
        self.file.rebuilt.as_ref()
    }

    /// That repair, and up to 100 that reading values and texts has taken. A stream's repairs come
    /// with its data.
    pub fn repairs(&self) -> Vec<Repair> {
        self.file.repairs()
    }

    /// The bytes that lookups and walks have decoded so far, with those that an index decoded again.
    pub fn lookup_bytes(&self) -> u64 {
        self.file.lookups.decoded_bytes
    }

    /// The most memory that lookups and walks have used at once: decoder, slots, objects and indexes.
    pub fn peak_buffer_bytes(&self) -> u64 {
        self.file.lookups.peak_buffer_bytes
    }

    /// The newest trailer dictionary with a `/Root`, or null if a rebuilt file has none.
    pub fn trailer(&mut self) -> Result<Value> {
        call!(self, |reader| reader.call_trailer())
    }

    /// The text of that dictionary.
    pub fn trailer_text(&mut self) -> Result<Option<Vec<u8>>> {
        call!(self, |reader| reader.call_trailer_text())
    }

    /// An object, wherever it is, with its strings decrypted. For a stream it is the dictionary, and
    /// for an object that the table does not list it is null. It may nest 500 deep, and take four
    /// times the settings' `max_object` in memory.
    pub fn value(&mut self, number: u32) -> Result<Value> {
        call!(self, |reader| reader.call_value(number))
    }

    /// The text of an object, wherever it is, up to the settings' `max_object`. For a stream it is
    /// that of the dictionary. Strings in the body of an encrypted file are still encrypted.
    pub fn text(&mut self, number: u32) -> Result<Vec<u8>> {
        call!(self, |reader| reader.call_text(number))
    }

    /// Where the table puts an object, so far. Reading the object may show that to be wrong.
    pub fn location(&self, number: u32) -> Option<Location> {
        self.file.table.get(number)
    }

    /// Every object and where it is, by number. It first checks the table against the file.
    pub fn locations(&mut self) -> Result<impl Iterator<Item = (u32, Location)>> {
        call!(self, |reader| reader.call_complete_table())?;
        Ok(self.file.table.iter())
    }

    /// The numbers of all streams, in the order of the file. It reads every object that is not in an
    /// object stream.
    pub fn stream_numbers(&mut self) -> Result<Vec<u32>> {
        call!(self, |reader| reader.call_stream_numbers())
    }

    /// Finds stream `number`. The outcome is `not-found` if the object is missing, or is no stream.
    pub fn stream(&mut self, number: u32) -> Result<Stream> {
        call!(self, |reader| reader.call_stream(number))
    }

    /// Decrypts and decodes `stream` into memory, up to the settings' `max_stream`.
    pub fn data(&mut self, stream: &Stream) -> Result<Data> {
        call!(self, |reader| reader.data(stream))
    }

    /// Decrypts and decodes `stream`, and hands `sink` its chunks as they come. They are provisional
    /// until the result is known.
    pub fn decode(
        &mut self,
        stream: &Stream,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Decoding {
        self.run(stream, |plan| plan, &mut sink)
    }

    /// As [`decode`](Self::decode), but [counts only](Plan::count_only).
    pub fn count(&mut self, stream: &Stream) -> Decoding {
        self.run(stream, Plan::count_only, &mut |_| Ok(()))
    }

    fn run(
        &mut self,
        stream: &Stream,
        adapt: fn(Plan) -> Plan,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Decoding {
        call!(self, |reader| async {
            match reader.plan(stream) {
                Ok(plan) => {
                    let paid = reader.take_paid(stream);
                    let decoding = reader.run(stream, &adapt(plan), paid, sink).await;
                    let result = decoding.result.map_err(|error| error.in_object(stream.number));
                    Decoding { result, ..decoding }
                }
                Err(error) => Decoding::refused(error),
            }
        })
    }

    /// Sets `stream` up to be decoded a chunk at a time, by [`read`](Self::read).
    pub fn reader(&mut self, stream: &Stream) -> Result<StreamReader> {
        call!(self, |reader| std::future::ready(reader.stream_reader(stream)))
    }

    /// The next chunk of a stream of this document. It is empty once the stream has ended well.
    pub fn read<'s>(&mut self, stream: &'s mut StreamReader) -> Result<&'s [u8]> {
        call!(self, |reader| reader.next_chunk(stream))?;
        Ok(stream.chunk())
    }

    /// The decoded size of `stream` if it is an image, found without decoding its pixels. Past the
    /// settings' `max_image`, or 256 MiB if they have none, it is [`Error::ImageTooLarge`].
    pub fn image(&mut self, stream: &Stream) -> Result<Option<Image>> {
        call!(self, |reader| reader.call_image(stream))
    }

    /// A copy of part of the file, such as a stream's raw data, up to the settings' `max_stream`.
    pub fn raw(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        let limit = self.file.settings.max_stream();
        call!(self, |reader| reader.copy(range, Setting::MaxStream, limit))
    }

    /// Looks up a member of an object stream, as a parser that follows references does. The first
    /// lookup in a container builds its index, if the settings allow memory for one.
    ///
    /// The lookup and its retry after a broken table share a budget of the settings' `max_lookup`.
    pub fn object(&mut self, number: u32) -> Result<Object> {
        call!(self, |reader| reader.call_member(number, None))
    }

    /// As [`object`](Self::object), but in `container`, whatever the table says.
    pub fn object_in(&mut self, container: u32, index: Option<u64>, number: u32) -> Result<Object> {
        call!(self, |reader| reader.call_member(number, Some(Place { container, index })))
    }

    /// Looks up any set of members, with one pass over each container, and no index. The results are
    /// in the order asked.
    pub fn objects(&mut self, numbers: &[u32]) -> Vec<Result<Object>> {
        self.batch(numbers, None)
    }

    /// As [`objects`](Self::objects), but in `container`, whatever the table says.
    pub fn objects_in(
        &mut self,
        container: u32,
        index: Option<u64>,
        numbers: &[u32],
    ) -> Vec<Result<Object>> {
        self.batch(numbers, Some(Place { container, index }))
    }

    fn batch(&mut self, numbers: &[u32], named: Option<Place>) -> Vec<Result<Object>> {
        call!(self, |reader| async {
            let budget = reader.lookup_budget();
            reader.charging(&budget).batch(numbers, named).await
        })
    }

    /// Calls `visit` with every entry of `container`, and returns the repairs. The entries are
    /// provisional until then. Each pass handles as many as fit in the free index memory.
    pub fn members(
        &mut self,
        container: u32,
        mut visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        let visit: &mut dyn FnMut(Member<'_>) = &mut visit;
        let settings = self.file.settings;
        call!(self, |reader| async {
            with_retry!(reader, async {
                reader.verify_if_missing(container).await?;
                reader.walk(container, settings.mode(), settings.max_object(), &mut *visit).await
            })
        })
        .map_err(|error| error.in_object(container))
    }

    /// Decodes every stream, keeps nothing, and reports. [`check`] also reports on a file that does
    /// not open.
    pub fn check(&mut self, options: CheckOptions) -> CheckReport {
        call!(self, |reader| reader.check(options))
    }
}

impl<S, B> fmt::Debug for Document<S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("size", &self.file.input.len).finish_non_exhaustive()
    }
}
