//! An open file, with its memory meter and the record of what was repaired or left out.

use crate::effort::Effort;
use crate::memory::weigh_as_read;
use crate::{Lease, Memory, Omission, Read, Result};
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Handle};
use pdfbound_document::image::Image;
use pdfbound_document::{
    Document, Error, Location, ParserGuard, Reference, Repair, Source, Stream, Value,
};
use std::collections::BTreeSet;
use std::fmt;

/// The settings' `max_memory`, where they have none.
const DEFAULT_MEMORY: u64 = 128 << 20;
/// What a whole document adds to that for a byte of its file. A tagged book, whose objects are all
/// compressed, takes about this much in either host.
const MEMORY_PER_FILE_BYTE: u64 = 128;
const MAX_DEFAULT_MEMORY: u64 = 1 << 30;

/// A repair that equals one of this many before it is not listed again.
const RECENT_REPAIRS: usize = 64;
/// The memory of a repair or an omission, apart from its text.
const NOTE_BYTES: u64 = 256;

type Reader<'a> = Document<&'a dyn Source>;

/// How much of a document a job may hold at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// One page, and the text.
    Page,
    /// Every object.
    Document,
}

/// A file that is yet to be opened, and the rules to read it under.
#[derive(Clone)]
pub struct Job<'a> {
    /// The file.
    pub source: &'a dyn Source,
    pub(crate) handle: Handle,
    pub(crate) password: &'a [u8],
    /// Whether text goes on past a stream that cannot be read at all.
    pub(crate) skips_damage: bool,
}

impl<'a> Job<'a> {
    /// Opens the file for the length of `work`. A limit trips the handle, so that a gate reports it
    /// whatever the caller does.
    pub fn run<T>(&self, span: Span, work: impl FnOnce(File<'_>) -> Result<T>) -> Result<T> {
        let result = self.admit(span).and_then(|()| File::open(self, span)).and_then(work);
        if let Some(limit) = result.as_ref().err().and_then(Error::limit) {
            self.handle.latch(limit);
        }
        result
    }

    /// A host that has every object may draw the pages by its own calls, which nothing meters.
    fn admit(&self, span: Span) -> Result<()> {
        match span {
            Span::Page => Ok(()),
            Span::Document => {
                ParserGuard::new(self.handle.clone()).admit(self.source, self.password).map(drop)
            }
        }
    }

    fn open(&self) -> Result<Reader<'a>> {
        Document::open_with_password(self.source, self.handle.clone(), self.password)
    }

    fn memory_limit(&self, span: Span) -> Result<u64> {
        let extra = match span {
            Span::Page => 0,
            Span::Document => self.source.size()?.saturating_mul(MEMORY_PER_FILE_BYTE),
        };
        let default = DEFAULT_MEMORY.saturating_add(extra).min(MAX_DEFAULT_MEMORY);
        Ok(self.handle.settings().max_memory().unwrap_or(default))
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("handle", &self.handle).finish_non_exhaustive()
    }
}

/// An open file.
#[derive(Debug)]
pub struct File<'a> {
    /// The reader.
    pub document: Reader<'a>,
    /// The budget and settings.
    pub handle: Handle,
    /// The meter.
    pub memory: Memory,
    pub(crate) effort: Effort,
    /// The trailer. It has a `/Root`.
    pub trailer: Value,
    /// The page that is being read, for omissions.
    pub(crate) page: Option<u64>,
    /// The same job, under a budget that takes no charge for decoded bytes.
    paid: Job<'a>,
    paid_document: Option<Reader<'a>>,
    repairs: Vec<Repair>,
    omissions: BTreeSet<Omission>,
}

impl<'a> File<'a> {
    fn open(job: &Job<'a>, span: Span) -> Result<Self> {
        let mut document = job.open()?;
        let mut file = Self {
            trailer: document.trailer()?,
            document,
            handle: job.handle.clone(),
            memory: Memory::new(job.memory_limit(span)?),
            effort: Effort::new(job.handle.settings().max_decoded(), job.source.size()?),
            page: None,
            paid: Job { handle: job.handle.already_paid(u64::MAX), ..*job },
            paid_document: None,
            repairs: Vec::new(),
            omissions: BTreeSet::new(),
        };
        file.memory.spend(weigh_as_read(&file.trailer))?;
        if file.trailer.get("Root").is_null() {
            file.find_catalog()?;
        }
        Ok(file)
    }

    /// When the trailer is lost, takes the last catalog for the root.
    fn find_catalog(&mut self) -> Result<()> {
        const WHY: &str = "the file has no readable trailer";
        let (objects, _lease) = self.objects()?;
        for &(root, _) in objects.iter().rev() {
            let value = match self.document.value(root.number) {
                Err(error) if error.is_local() => continue,
                value => value?,
            };
            if value.get("Type").as_name() == Some(b"Catalog") {
                self.trailer = Value::Dictionary(vec![(b"Root".to_vec(), Value::Reference(root))]);
                return self.note([Repair::CrossReference(WHY.to_owned())]);
            }
        }
        Err(Error::Broken(format!("{WHY}, and no catalog")))
    }

    /// Every object, by number.
    pub fn objects(&mut self) -> Result<(Vec<(Reference, Location)>, Lease)> {
        let (mut objects, mut lease) = (Vec::new(), self.memory.lease(0)?);
        for (number, location) in self.document.locations()? {
            let generation = match location {
                Location::File { generation, .. } => generation,
                Location::Packed { .. } => 0,
            };
            lease.reserve(&mut objects, 1)?;
            objects.push((Reference { number, generation }, location));
        }
        Ok((objects, lease))
    }

    /// `value`, or what it refers to. A missing object is null, and so is a loop of references.
    pub fn resolve(&mut self, mut value: Value) -> Result<Value> {
        for _ in 0..Reference::MAX_HOPS {
            let Value::Reference(reference) = value else { return Ok(value) };
            value = self.value(reference.number)?;
        }
        Ok(Value::Null)
    }

    /// As [`resolve`](Self::resolve), for a value that is kept while others are read.
    pub fn hold(&mut self, value: Value) -> Result<(Value, Lease)> {
        let value = self.resolve(value)?;
        let lease = self.memory.lease(weigh_as_read(&value))?;
        Ok((value, lease))
    }

    /// One object. It is null if it is missing.
    pub fn value(&mut self, number: u32) -> Result<Value> {
        match self.document.value(number) {
            Err(error) if error.outcome() == pdfbound::Outcome::NotFound => Ok(Value::Null),
            value => value,
        }
    }

    /// Object `number`, if it is a stream.
    pub fn stream(&mut self, number: u32) -> Result<Option<Stream>> {
        match self.document.stream(number) {
            Err(Error::NotFound(_)) => Ok(None),
            stream => stream.map(Some),
        }
    }

    /// Decodes `stream` into `sink`, and notes its repairs.
    pub fn decode(&mut self, stream: &Stream, sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let decoding = self.document.decode(stream, sink);
        decoding.result?;
        let of_data = decoding.report.iter().flat_map(|report| report.repairs()).map(Repair::Data);
        self.note(stream.repairs().chain(of_data))
    }

    /// The size of `stream` if it is an image. It fails past the settings' `max_image`.
    pub fn image(&mut self, stream: &Stream) -> Result<Option<Image>> {
        self.already_paid()?.image(stream)
    }

    /// The data of `stream`, up to the size that [`check_size`] allows.
    pub fn data(&mut self, stream: &Stream, image: Option<Image>) -> Result<(Vec<u8>, Lease)> {
        let (mut bytes, mut lease) = (Vec::new(), self.memory.lease(0)?);
        let max_stream = self.handle.settings().max_stream();
        self.decode(stream, |chunk| {
            check_size((bytes.len() + chunk.len()) as u64, image, max_stream)?;
            lease.reserve(&mut bytes, chunk.len())?;
            bytes.extend_from_slice(chunk);
            Ok(())
        })?;
        Ok((bytes, lease))
    }

    /// A second reader, for going over a stream that has been charged already.
    pub fn already_paid(&mut self) -> Result<&mut Reader<'a>> {
        let document = self.paid_document.take().map_or_else(|| self.paid.open(), Ok)?;
        Ok(self.paid_document.insert(document))
    }

    /// Makes an omission of a fault in object `number`, if the caller has allowed that.
    pub(crate) fn get_past<T: Default>(&mut self, number: u32, result: Result<T>) -> Result<T> {
        match result {
            Err(error) if error.is_local() && self.paid.skips_damage => {
                self.omit(Some(number), &error.to_string()).map(|()| T::default())
            }
            result => result,
        }
    }

    /// Adds to the repairs.
    pub fn note(&mut self, repairs: impl IntoIterator<Item = Repair>) -> Result<()> {
        for repair in repairs {
            if !self.repairs.iter().rev().take(RECENT_REPAIRS).any(|known| *known == repair) {
                self.memory.spend(NOTE_BYTES)?;
                self.repairs.push(repair);
            }
        }
        Ok(())
    }

    /// Records that something is missing from the result. It is listed once for each page.
    pub fn omit(&mut self, object: Option<u32>, reason: &str) -> Result<()> {
        if self.omissions.insert(Omission { page: self.page, object, reason: reason.to_owned() }) {
            self.memory.spend(NOTE_BYTES + reason.len() as u64)?;
        }
        Ok(())
    }

    /// Closes the file.
    pub fn finish<T>(mut self, value: T) -> Result<Read<T>> {
        self.handle.budget().check()?;
        self.note(self.document.repairs())?;
        Ok(Read { value, repairs: self.repairs, omissions: self.omissions.into_iter().collect() })
    }
}

/// Fails unless `size` bytes may be held: `max_stream`, and for an image its own size besides, since
/// `max_image` has limited that.
pub fn check_size(size: u64, image: Option<Image>, max_stream: u64) -> Result<()> {
    if size.saturating_sub(image.map_or(0, |image| image.bytes)) > max_stream {
        let error = pdfbound::Error::over(Cause::TooLargeToHold, Setting::MaxStream, max_stream);
        return Err(error.into());
    }
    Ok(())
}
