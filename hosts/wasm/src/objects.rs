//! The calls that take objects out of an object stream.

use crate::chain::{Chain, helping};
use crate::exchange::Span;
use crate::lease::Lease;
use crate::{Exchange, Status};
use pdfbound::{Access, Cause, Container, Error, Growing, Pull, Slot};
use pdfbound::{Index, IndexBuilder, IndexedLookup, Lookup};
use std::rc::Rc;

/// An object stream, and what is known about it.
pub struct ObjectStream {
    chain: Chain,
    container: Container,
    count: u64,
    /// The objects that the next lookup is for.
    slots: Growing<Slot>,
    index: Option<Index<Shared>>,
}

/// An index's memory. Lookups that are under way keep it alive.
#[derive(Clone)]
struct Shared(Rc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Work that pulls its input from the file.
pub struct Job {
    work: Work,
    helping: usize,
}

enum Work {
    Lookup(Box<Lookup<Vec<Slot>, Lease, Growing<u8>>>),
    Indexed(Box<IndexedLookup<Shared, Lease, Growing<u8>>>),
    Build(Box<IndexBuilder<Vec<u8>, Lease>>),
}

impl Work {
    fn pull(&mut self) -> &mut dyn Pull {
        match self {
            Self::Lookup(lookup) => &mut **lookup,
            Self::Indexed(lookup) => &mut **lookup,
            Self::Build(builder) => &mut **builder,
        }
    }
}

impl ObjectStream {
    fn job(&self, exchange: &mut Exchange, work: Result<Work, Error>) -> Option<Box<Job>> {
        let work = exchange.attempt(work)?;
        Some(Box::new(Job { work, helping: helping(self.chain.expansion) }))
    }
}

/// A negative `index` stands for none.
fn slot(number: f64, index: f64) -> Slot {
    Slot::new(number as u64, (index >= 0.0).then_some(index as u64))
}

/// Checks an object stream, whose chain the first `len` bytes of the exchange spell.
#[unsafe(no_mangle)]
pub extern "C" fn stream_new(
    exchange: &mut Exchange,
    len: usize,
    lenient: bool,
    start: f64,
    end: f64,
    n: f64,
    first: f64,
) -> Option<Box<ObjectStream>> {
    let chain = Chain::read(exchange, len, lenient)?;
    let container = Container::new(chain.plan, start as u64..end as u64, n as i64, first as i64);
    let (container, slots) = (exchange.attempt(container)?, Growing::new(u64::MAX));
    Some(Box::new(ObjectStream { chain, container, count: n as u64, slots, index: None }))
}

/// Adds an object to those that [`job_lookup`] takes.
#[unsafe(no_mangle)]
pub extern "C" fn stream_want(
    exchange: &mut Exchange,
    stream: &mut ObjectStream,
    number: f64,
    index: f64,
) -> Status {
    if pdfbound::Buffer::append(&mut stream.slots, &[slot(number, index)]) {
        return Status::Done;
    }
    exchange.fail(Cause::TooLargeToHold.into());
    Status::Failed
}

/// Frees the job of [`job_index`], once it is done, and gives its index to `stream`.
#[unsafe(no_mangle)]
pub extern "C" fn stream_adopt(
    exchange: &mut Exchange,
    stream: &mut ObjectStream,
    job: Box<Job>,
) -> Status {
    let index = match job.work {
        Work::Build(builder) => builder.finish(),
        _ => Err(Cause::OutOfOrder.into()),
    };
    let Some(index) = exchange.attempt(index) else { return Status::Failed };
    let used = index.used_bytes();
    exchange.reply.used_bytes = used as f64;
    exchange.reply.access = Span::of(match index.access() {
        Access::Held => "held",
        Access::Resumed => "resumed",
        _ => "full-pass",
    });
    stream.index = Some(index.map(|mut space| {
        space.truncate(used);
        space.shrink_to_fit();
        Shared(Rc::new(space))
    }));
    Status::Done
}

/// Frees an object stream. Its jobs can go on without it.
#[unsafe(no_mangle)]
pub extern "C" fn stream_free(stream: Box<ObjectStream>) {
    drop(stream);
}

/// Starts one pass for the wanted objects, which may take `max_total` bytes together.
#[unsafe(no_mangle)]
pub extern "C" fn job_lookup(
    exchange: &mut Exchange,
    stream: &mut ObjectStream,
    max_object: f64,
    max_total: f64,
) -> Option<Box<Job>> {
    let container = stream.container.clone().with_max_object(max_object as u64);
    let slots = std::mem::replace(&mut stream.slots, Growing::new(u64::MAX)).into_vec();
    let (memory, store) = (Lease::new(&stream.chain.plan), Growing::new(max_total as u64));
    let lookup = Lookup::new(&container, slots, memory, store);
    stream.job(exchange, lookup.map(|lookup| Work::Lookup(Box::new(lookup))))
}

/// Starts the pass that builds an index in at most `index_memory` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn job_index(
    exchange: &mut Exchange,
    stream: &ObjectStream,
    index_memory: f64,
) -> Option<Box<Job>> {
    // Linear memory never shrinks, so a small stream takes no more than it could use: entries get
    // a third of the space, and resume points are smaller than the data between them.
    let input = stream.container.input();
    let decoded = (input.end - input.start).saturating_mul(stream.chain.expansion);
    let useful = decoded.saturating_mul(2).saturating_add(stream.count * 3 * 8);
    let len = usize::try_from(useful.min(index_memory as u64)).unwrap_or(usize::MAX);
    let mut space = Vec::new();
    exchange.attempt(space.try_reserve_exact(len).map_err(|_| Cause::TooLargeToHold.into()))?;
    space.resize(len, 0);
    let builder = IndexBuilder::new(&stream.container, space, Lease::new(&stream.chain.plan));
    stream.job(exchange, builder.map(|builder| Work::Build(Box::new(builder))))
}

/// Starts a lookup through the index that `stream` adopted.
#[unsafe(no_mangle)]
pub extern "C" fn job_indexed(
    exchange: &mut Exchange,
    stream: &ObjectStream,
    number: f64,
    index: f64,
    max_object: f64,
) -> Option<Box<Job>> {
    let (slot, max_object) = (slot(number, index), max_object as u64);
    let container = stream.container.clone().with_max_object(max_object);
    let (memory, store) = (Lease::new(&stream.chain.plan), Growing::new(max_object));
    let index = stream.index.clone().ok_or(Cause::OutOfOrder.into());
    let lookup = index.and_then(|index| IndexedLookup::new(&container, index, slot, memory, store));
    stream.job(exchange, lookup.map(|lookup| Work::Indexed(Box::new(lookup))))
}

/// Goes on with the first `len` bytes of the exchange, which lie at `at` in the file. It answers
/// with the range that it wants next, or when done, with the summary.
#[unsafe(no_mangle)]
pub extern "C" fn job_step(exchange: &mut Exchange, job: &mut Job, at: f64, len: usize) -> Status {
    let (input, pull, mut result) = (&exchange.bytes[..len], job.work.pull(), Ok(()));
    let status = exchange.ledger.take_turn(&mut |budget| {
        let Some(wanted) = pull.wants() else { return Some(Status::Done) };
        let skipped = usize::try_from(wanted.start.wrapping_sub(at as u64)).unwrap_or(usize::MAX);
        let rest = input.get(skipped..).unwrap_or_default();
        let most = (wanted.end - wanted.start).min(job.helping as u64) as usize;
        result = match &rest[..rest.len().min(most)] {
            // A budget that has tripped is worth no read.
            [] if most > 0 => match budget.check() {
                Ok(()) => return Some(Status::NeedsInput),
                tripped => tripped,
            },
            offered => pull.feed(budget, offered),
        };
        result.is_err().then_some(Status::Failed)
    });
    let reply = &mut exchange.reply;
    if let Err(error) = result {
        exchange.fail(error);
    } else if let Some(wanted) = pull.wants() {
        (reply.wanted_start, reply.wanted_end) = (wanted.start as f64, wanted.end as f64);
    } else {
        let summary = pull.summary();
        reply.checksum = Span::of(summary.checksum().code());
        reply.decoded_bytes = summary.decoded_bytes as f64;
        reply.peak_buffer_bytes = summary.peak_buffer_bytes as f64;
        reply.passes = summary.passes.into();
        exchange.list_repairs(&mut summary.repairs());
    }
    status
}

/// Locates the object that was wanted at `place`, once the lookup is done.
#[unsafe(no_mangle)]
pub extern "C" fn job_object(exchange: &mut Exchange, job: &mut Job, place: usize) -> Status {
    let object = match &mut job.work {
        Work::Lookup(lookup) => lookup.object(place),
        Work::Indexed(lookup) => lookup.object(),
        Work::Build(_) => Err(Cause::OutOfOrder.into()),
    };
    let Some(object) = exchange.attempt(object) else { return Status::Failed };
    exchange.reply.output = Span::of(object);
    Status::Output
}

/// Frees a job, ended or not.
#[unsafe(no_mangle)]
pub extern "C" fn job_free(job: Box<Job>) {
    drop(job);
}
