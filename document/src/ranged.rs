//! The face for range requests, and for hosts that cannot be called back.

use crate::check::{CheckOptions, CheckReport};
use crate::error::Result;
use crate::image::Image;
use crate::io::{Link, Task, lock};
use crate::objects::LookupCosts;
use crate::reader::{File, Reader};
use crate::stream::{Data, Stream, StreamReader};
use crate::{Repair, Value};
use pdfbound::{Cause, Handle};
use std::fmt;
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
    let mut file = File::new(size, link.port.clone(), *handle.settings(), password);
    Task::new(link, async move {
        Ok(Reader::new(&mut file, &handle.budget()).open_and_check(options).await)
    })
}

/// A [`Document`](crate::Document) whose calls are [`Task`]s: each names the ranges of the file that
/// it needs. It keeps up to 4 MiB of them, and gives the same results at the same charges.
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
    lookups: LookupCosts,
}

impl Home {
    fn of(file: Box<File>) -> Self {
        let (is_encrypted, repairs, lookups) = (file.is_encrypted(), file.repairs(), file.lookups);
        Self { file: Some(file), is_encrypted, repairs, lookups }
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
    ($document:expr, |$reader:ident| $work:expr) => {{
        let RangeDocument { link, home } = $document.clone();
        Task::new(link.clone(), async move {
            let mut loan = Loan::take(home);
            let budget = link.handle.budget();
            let mut $reader = Reader::new(loan.file()?, &budget);
            $work
        })
    }};
}

impl RangeDocument {
    /// Opens a file of `size` bytes. `password` may be empty.
    pub fn open(size: u64, handle: Handle, password: &[u8]) -> Task<Self> {
        let link = Link::new(size, handle);
        let file = File::new(size, link.port.clone(), *link.handle.settings(), password);
        let document = Self { link, home: Arc::new(Mutex::new(Home::of(file))) };
        task!(document, |reader| {
            reader.open().await?;
            reader.file.require_unlocked().map(|()| document)
        })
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
        lock(&self.home).lookups.decoded_bytes
    }

    /// As [`Document::peak_buffer_bytes`](crate::Document::peak_buffer_bytes).
    pub fn peak_buffer_bytes(&self) -> u64 {
        lock(&self.home).lookups.peak_buffer_bytes
    }

    /// As [`Document::trailer`](crate::Document::trailer).
    pub fn trailer(&self) -> Task<Value> {
        task!(self, |reader| reader.call_trailer().await)
    }

    /// As [`Document::value`](crate::Document::value).
    pub fn value(&self, number: u32) -> Task<Value> {
        task!(self, |reader| reader.call_value(number).await)
    }

    /// As [`Document::text`](crate::Document::text).
    pub fn text(&self, number: u32) -> Task<Vec<u8>> {
        task!(self, |reader| reader.call_text(number).await)
    }

    /// As [`Document::stream_numbers`](crate::Document::stream_numbers).
    pub fn stream_numbers(&self) -> Task<Vec<u32>> {
        task!(self, |reader| reader.call_stream_numbers().await)
    }

    /// As [`Document::stream`](crate::Document::stream).
    pub fn stream(&self, number: u32) -> Task<Stream> {
        task!(self, |reader| reader.call_stream(number).await)
    }

    /// Finds stream `number`, and is then as [`Document::data`](crate::Document::data).
    pub fn data(&self, number: u32) -> Task<Data> {
        task!(self, |reader| {
            let stream = reader.call_stream(number).await?;
            reader.data(&stream).await
        })
    }

    /// Finds stream `number`, and is then as [`Document::image`](crate::Document::image).
    pub fn image(&self, number: u32) -> Task<Option<Image>> {
        task!(self, |reader| {
            let stream = reader.call_stream(number).await?;
            reader.call_image(&stream).await
        })
    }

    /// Finds stream `number`, and sets it up to be decoded by [`read`](Self::read).
    pub fn reader(&self, number: u32) -> Task<StreamReader> {
        task!(self, |reader| {
            let stream = reader.call_stream(number).await?;
            reader.stream_reader(&stream)
        })
    }

    /// Decodes the next [chunk](StreamReader::chunk) of a stream of this document, and gives the
    /// stream back.
    pub fn read(&self, mut stream: StreamReader) -> Task<StreamReader> {
        task!(self, |reader| reader.next_chunk(&mut stream).await.map(|()| stream))
    }

    /// As [`Document::check`](crate::Document::check).
    pub fn check(&self, options: CheckOptions) -> Task<CheckReport> {
        task!(self, |reader| Ok(reader.check(options).await))
    }
}

impl fmt::Debug for RangeDocument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RangeDocument").field("handle", self.handle()).finish_non_exhaustive()
    }
}
