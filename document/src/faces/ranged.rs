//! The face for range requests, and for hosts that cannot be called back.

use super::StreamOrNumber;
use crate::check::{self, CheckOptions, CheckReport};
use crate::error::Result;
use crate::image::Image;
use crate::read::io::{Layout, Link, Task, lock};
use crate::read::objects::{Object, Place};
use crate::read::stream::{Data, Decoding, Stream, StreamReader};
use crate::read::{File, Reader};
use crate::{Location, Repair, Value};
use pdfbound::{Cause, Handle, Member, Plan};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// As [`check`](crate::check()), for a file of `size` bytes that is read by ranges. The task fails
/// only if it is misused: a failed read is in the report.
pub fn check_ranges(
    size: u64,
    handle: Handle,
    password: &[u8],
    options: CheckOptions,
) -> Task<CheckReport> {
    let link = Link::new(size, handle.clone());
    let mut file = File::new(size, link.port.clone(), &handle, password);
    Task::new(
        link,
        async move { Ok(check::open_and_check(&mut file, &handle.budget(), options).await) },
    )
}

/// A [`Document`](crate::Document) whose calls are [`Task`]s: each names the ranges of the file that
/// it needs. It keeps up to 4 MiB of them, and gives the same results at the same charges. A task
/// outlives the call that made it, so it owns its sink and the stream that it reads.
///
/// Clones refer to the same document. It runs one task at a time: a task that is stepped while
/// another is half way fails as `invalid-use`.
///
/// ```
/// use pdfbound::{Handle, Settings};
/// use pdfbound_document::{RangeDocument, Step, Task};
///
/// const FILE: &[u8] = b"%PDF-1.7\n1 0 obj <</Type /Catalog>> endobj\ntrailer <</Root 1 0 R>>";
///
/// // In asynchronous Rust: `task.run(|range| fetch(range)).await`.
/// fn run<T: 'static>(mut task: Task<T>) -> Result<T, pdfbound_document::Error> {
///     loop {
///         match task.step()? {
///             Step::Read(range) => task.feed(&FILE[range.start as usize..range.end as usize]),
///             Step::Paused => {}
///             Step::Done(result) => return Ok(result),
///         }
///     }
/// }
///
/// let document = run(RangeDocument::open(FILE.len() as u64, Handle::new(Settings::default()), b""))?;
/// assert_eq!(run(document.value(1))?.get("Type").as_name(), Some(&b"Catalog"[..]));
/// # Ok::<(), pdfbound_document::Error>(())
/// ```
#[derive(Clone)]
pub struct RangeDocument {
    link: Link,
    home: Arc<Mutex<Home>>,
}

/// Where the file's state lies between tasks, with what can be asked of it at any time.
struct Home {
    file: Option<Box<File>>,
    is_encrypted: bool,
    repairs: Vec<Repair>,
    lookup_bytes: u64,
    peak_buffer_bytes: u64,
}

impl Home {
    fn of(file: Box<File>) -> Self {
        Self {
            is_encrypted: file.is_encrypted(),
            repairs: file.repairs(),
            lookup_bytes: file.indexes.containers.lookup_bytes(),
            peak_buffer_bytes: file.indexes.containers.peak_buffer_bytes(),
            file: Some(file),
        }
    }
}

/// The file's state while a task has it. It goes home however the task ends.
struct Loan {
    file: Option<Box<File>>,
    home: Arc<Mutex<Home>>,
}

impl Loan {
    fn take(home: Arc<Mutex<Home>>) -> Self {
        let file = lock(&home).file.take();
        Self { file, home }
    }

    fn file(&mut self) -> Result<&mut File> {
        Ok(self.file.as_deref_mut().ok_or(Cause::OutOfOrder)?)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(file) = self.file.take() {
            *lock(&self.home) = Home::of(file);
        }
    }
}

/// A task that evaluates `$work`, with `$reader` as the reader of this call.
macro_rules! task {
    ($document:expr, |$reader:pat_param| $work:expr) => {{
        let RangeDocument { link, home } = $document.clone();
        Task::new(link.clone(), async move {
            let mut loan = Loan::take(home);
            let budget = link.handle.budget();
            let $reader = Reader::new(loan.file()?, &budget);
            $work
        })
    }};
}

impl RangeDocument {
    /// Opens a file of `size` bytes. `password` may be empty.
    pub fn open(size: u64, handle: Handle, password: &[u8]) -> Task<Self> {
        let link = Link::new(size, handle);
        let file = File::new(size, link.port.clone(), &link.handle, password);
        let document = Self { link, home: Arc::new(Mutex::new(Home::of(file))) };
        task!(document, |mut reader| {
            reader.open().await?;
            reader.file.require_unlocked()?;
            let offsets = reader.file.table.iter().filter_map(|(_, location)| match location {
                Location::File { offset, .. } => Some(offset),
                Location::Packed { .. } => None,
            });
            Ok(document.with_layout(Layout::new(size, offsets)))
        })
    }

    fn with_layout(self, layout: Layout) -> Self {
        Self { link: self.link.with_layout(layout), ..self }
    }

    /// The handle that it was opened with.
    pub fn handle(&self) -> &Handle {
        &self.link.handle
    }

    /// Whether the file is encrypted.
    pub fn is_encrypted(&self) -> bool {
        lock(&self.home).is_encrypted
    }

    /// As [`Document::repairs`](crate::Document::repairs).
    pub fn repairs(&self) -> Vec<Repair> {
        lock(&self.home).repairs.clone()
    }

    /// As [`Document::lookup_bytes`](crate::Document::lookup_bytes).
    pub fn lookup_bytes(&self) -> u64 {
        lock(&self.home).lookup_bytes
    }

    /// As [`Document::peak_buffer_bytes`](crate::Document::peak_buffer_bytes).
    pub fn peak_buffer_bytes(&self) -> u64 {
        lock(&self.home).peak_buffer_bytes
    }

    /// As [`Document::trailer`](crate::Document::trailer).
    pub fn trailer(&self) -> Task<Value> {
        task!(self, |mut reader| reader.call_trailer().await)
    }

    /// As [`Document::trailer_text`](crate::Document::trailer_text).
    pub fn trailer_text(&self) -> Task<Option<Vec<u8>>> {
        task!(self, |mut reader| reader.call_trailer_text().await)
    }

    /// As [`Document::value`](crate::Document::value).
    pub fn value(&self, number: u32) -> Task<Value> {
        task!(self, |mut reader| reader.call_value(number).await)
    }

    /// As [`Document::text`](crate::Document::text).
    pub fn text(&self, number: u32) -> Task<Vec<u8>> {
        task!(self, |mut reader| reader.call_text(number).await)
    }

    /// As [`Document::location`](crate::Document::location).
    pub fn location(&self, number: u32) -> Task<Option<Location>> {
        task!(self, |reader| Ok(reader.file.table.get(number)))
    }

    /// As [`Document::locations`](crate::Document::locations).
    pub fn locations(&self) -> Task<Vec<(u32, Location)>> {
        task!(self, |mut reader| {
            reader.call_complete_table().await?;
            let mut locations = Vec::new();
            locations.try_reserve_exact(reader.file.table.iter().count())?;
            locations.extend(reader.file.table.iter());
            Ok(locations)
        })
    }

    /// As [`Document::stream_numbers`](crate::Document::stream_numbers).
    pub fn stream_numbers(&self) -> Task<Vec<u32>> {
        task!(self, |mut reader| reader.call_stream_numbers().await)
    }

    /// As [`Document::stream`](crate::Document::stream).
    pub fn stream(&self, number: u32) -> Task<Stream> {
        task!(self, |mut reader| reader.call_stream(number).await)
    }

    /// As [`Document::data`](crate::Document::data).
    pub fn data<'s>(&self, stream: impl Into<StreamOrNumber<'s>>) -> Task<Data> {
        let stream = stream.into().into_owned();
        task!(self, |reader| stream.data(reader).await)
    }

    /// As [`Document::decode`](crate::Document::decode).
    pub fn decode<'s>(
        &self,
        stream: impl Into<StreamOrNumber<'s>>,
        sink: impl FnMut(&[u8]) -> Result<()> + Send + 'static,
    ) -> Task<Decoding> {
        let stream = stream.into().into_owned();
        task!(self, |reader| Ok(stream.decode(reader, |plan| plan, sink).await))
    }

    /// As [`Document::count`](crate::Document::count).
    pub fn count<'s>(&self, stream: impl Into<StreamOrNumber<'s>>) -> Task<Decoding> {
        let stream = stream.into().into_owned();
        task!(self, |reader| Ok(stream.decode(reader, Plan::count_only, |_| Ok(())).await))
    }

    /// As [`Document::reader`](crate::Document::reader).
    pub fn reader<'s>(&self, stream: impl Into<StreamOrNumber<'s>>) -> Task<StreamReader> {
        let stream = stream.into().into_owned();
        task!(self, |reader| stream.reader(reader).await)
    }

    /// Decodes the next [chunk](StreamReader::chunk) of a stream of this document, and gives the
    /// stream back.
    pub fn read(&self, mut stream: StreamReader) -> Task<StreamReader> {
        task!(self, |mut reader| reader.next_chunk(&mut stream).await.map(|()| stream))
    }

    /// As [`Document::image`](crate::Document::image).
    pub fn image<'s>(&self, stream: impl Into<StreamOrNumber<'s>>) -> Task<Option<Image>> {
        let stream = stream.into().into_owned();
        task!(self, |reader| stream.image(reader).await)
    }

    /// As [`Document::raw`](crate::Document::raw).
    pub fn raw(&self, range: Range<u64>) -> Task<Vec<u8>> {
        task!(self, |mut reader| reader.call_raw(range).await)
    }

    /// As [`Document::object`](crate::Document::object).
    pub fn object(&self, number: u32) -> Task<Object> {
        task!(self, |mut reader| reader.call_member(number, None).await)
    }

    /// As [`Document::object_in`](crate::Document::object_in).
    pub fn object_in(&self, container: u32, index: Option<u64>, number: u32) -> Task<Object> {
        task!(self, |mut reader| reader.call_member(number, Some(Place { container, index })).await)
    }

    /// As [`Document::objects`](crate::Document::objects).
    pub fn objects(&self, numbers: &[u32]) -> Task<Vec<Result<Object>>> {
        let numbers = numbers.to_vec();
        task!(self, |mut reader| Ok(reader.call_batch(&numbers, None).await))
    }

    /// As [`Document::objects_in`](crate::Document::objects_in).
    pub fn objects_in(
        &self,
        container: u32,
        index: Option<u64>,
        numbers: &[u32],
    ) -> Task<Vec<Result<Object>>> {
        let numbers = numbers.to_vec();
        let named = Some(Place { container, index });
        task!(self, |mut reader| Ok(reader.call_batch(&numbers, named).await))
    }

    /// As [`Document::members`](crate::Document::members).
    pub fn members(
        &self,
        container: u32,
        visit: impl FnMut(Member<'_>) + Send + 'static,
    ) -> Task<Vec<Repair>> {
        task!(self, |mut reader| reader.call_members(container, visit).await)
    }

    /// As [`Document::check`](crate::Document::check).
    pub fn check(&self, options: CheckOptions) -> Task<CheckReport> {
        // A check reads every object, so no fetch should stop short of one.
        let whole = self.clone().with_layout(Layout::default());
        task!(whole, |reader| Ok(check::check(reader.file, reader.budget, options).await))
    }
}

impl fmt::Debug for RangeDocument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RangeDocument").field("handle", self.handle()).finish_non_exhaustive()
    }
}
