//! The calls that take objects out of an object stream.

use crate::chain::Chain;
use crate::exchange::Span;
use crate::lease::Lease;
use crate::{Exchange, Status};
use pdfbound::objects::{Access, SharedIndex, SharedLookup};
use pdfbound::{Cause, Container, Error, Growing, Lookup, OwnedIndex, Pull, Slot};

/// An object stream, and what is known about it.
pub struct ObjectStream {
    chain: Chain,
    container: Container,
    /// The objects that the next lookup is for.
    slots: Growing<Slot>,
    /// Lookups that are under way keep its memory alive.
    index: Option<SharedIndex>,
}

/// Work that pulls its input from the file.
pub struct Job(Work);

enum Work {
    Lookup(Box<Lookup<Vec<Slot>, Lease, Growing<u8>>>),
    Indexed(Box<SharedLookup>),
    Build(Box<OwnedIndex>),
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

impl Job {
    fn start(exchange: &mut Exchange, work: Result<Work, Error>) -> Option<Box<Self>> {
        exchange.attempt(work).map(|work| Box::new(Self(work)))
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
    Some(Box::new(ObjectStream { chain, container, slots, index: None }))
}

/// Adds an object to those that [`job_lookup`] takes.
#[unsafe(no_mangle)]
pub extern "C" fn stream_want(
    exchange: &mut Exchange,
    stream: &mut ObjectStream,
    number: f64,
    index: f64,
) -> Status {
    if pdfbound::storage::Buffer::append(&mut stream.slots, &[slot(number, index)]) {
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
    let Work::Build(index) = job.0 else {
        exchange.fail(Cause::OutOfOrder.into());
        return Status::Failed;
    };
    exchange.reply.used_bytes = index.max_memory_bytes() as f64;
    exchange.reply.access = Span::of(match index.access() {
        Some(Access::Held) => "held",
        Some(Access::Resumed) => "resumed",
        _ => "full-pass",
    });
    stream.index = exchange.attempt(SharedIndex::new(*index));
    if stream.index.is_none() {
        return Status::Failed;
    }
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
    let (memory, store) = (Lease::new(&stream.chain), Growing::new(max_total as u64));
    let lookup = Lookup::new(&container, slots, memory, store);
    Job::start(exchange, lookup.map(|lookup| Work::Lookup(Box::new(lookup))))
}

/// Starts the pass that builds an index in at most `index_memory` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn job_index(
    exchange: &mut Exchange,
    stream: &ObjectStream,
    index_memory: f64,
) -> Option<Box<Job>> {
    let builder = OwnedIndex::new(&stream.container, index_memory as u64);
    Job::start(exchange, builder.map(|builder| Work::Build(Box::new(builder))))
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
    let shared = stream.index.as_ref().ok_or(Cause::OutOfOrder.into());
    let lookup = shared.and_then(|shared| shared.look_up(slot(number, index), max_object as u64));
    Job::start(exchange, lookup.map(|lookup| Work::Indexed(Box::new(lookup))))
}

/// Goes on with the first `len` bytes of the exchange, which lie at `at` in the file, under the
/// budget at `depth`. It answers with the range that it wants next, or when done, the summary.
#[unsafe(no_mangle)]
pub extern "C" fn job_step(
    exchange: &mut Exchange,
    job: &mut Job,
    depth: usize,
    at: f64,
    len: usize,
) -> Status {
    let (input, pull, mut result) = (&exchange.bytes[..len], job.0.pull(), Ok(()));
    let status = exchange.budgets.take_turn(depth, &mut |budget| {
        let Some(wanted) = pull.wants() else { return Some(Status::Done) };
        let skipped = usize::try_from(wanted.start.wrapping_sub(at as u64)).unwrap_or(usize::MAX);
        let rest = input.get(skipped..).unwrap_or_default();
        let most = (wanted.end - wanted.start).min(len as u64) as usize;
        result = match &rest[..rest.len().min(most)] {
            // A budget that has tripped is worth no read.
            [] if !wanted.is_empty() => match budget.check() {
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
        reply.redecoded_bytes = summary.redecoded_bytes as f64;
        reply.passes = summary.passes.into();
        exchange.list_repairs(&mut summary.repairs());
    }
    status
}

/// Locates the object that was wanted at `place`, once the lookup is done.
#[unsafe(no_mangle)]
pub extern "C" fn job_object(exchange: &mut Exchange, job: &mut Job, place: usize) -> Status {
    let object = match &mut job.0 {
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
