//! An index that owns and sizes its memory, and remembers from one lookup to the next.
//!
//! It is an [`Index`], and in the rest of its allowance two things that make lookups near earlier
//! ones cheap: decoders that rest where they stopped (`cursors`), and decoded data that was used
//! lately (`pieces`). `reads` decides how much to decode and keep when neither has the object.

mod cursors;
mod pieces;
mod reads;

use crate::index_parts::{Account, Flow, Growth, Progress, Search, Searched};
use crate::spare::Spare;
use crate::{Access, Budget, Cause, Container, Error, Growing};
use crate::{Index, IndexBuilder, IndexedLookup, Pull, Slot, Summary};
use reads::{Read, Recent};
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, mem};

/// The memory of a finished [`Index`], which lasts until its last user is dropped.
#[derive(Clone)]
pub struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for SharedBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedBytes({} bytes)", self.0.len())
    }
}

/// Serves one lookup after another in a container, within an allowance of memory.
///
/// It is a [`Pull`]. The first work is the pass that builds it, and after that each
/// [`look_up`](Self::look_up) starts new work. Lookups that go through the container in order, or in
/// a few interleaved runs, decode it about once together, whatever its filters. One that is served
/// from memory wants no input. A lookup is checked and charged as an [`IndexedLookup`] is.
///
/// ```
/// use pdfbound::{Budget, Container, Mode, OwnedIndex, Plan, Pull, Slot};
///
/// let (file, budget) = (b"7 0 8 5 (one)(two)", Budget::default());
/// let container = Container::new(Plan::new([], Mode::Strict)?, 0..18, 2, 8)?;
/// let mut index = OwnedIndex::new(&container, 8 << 20)?;
/// index.run(&budget, file)?;
///
/// index.look_up(Slot::new(8, Some(1)))?;
/// index.run(&budget, file)?;
/// assert_eq!(index.take_object()?, b"(two)");
/// # Ok::<(), pdfbound::Error>(())
/// ```
///
/// It allocates only what the container turns out to need, and at most the allowance, one decoder
/// and the object. If the allocator refuses it makes do with less, and fails only for want of a
/// decoder or of room for the object.
#[derive(Debug)]
pub struct OwnedIndex {
    stage: Stage,
    allowance: usize,
    account: Account,
}

#[derive(Debug)]
enum Stage {
    Building(Box<IndexBuilder<Vec<u8>, Spare>>),
    Built(Box<Built>),
    /// The pass failed, and the account says why.
    Failed,
}

/// Where the present lookup is.
#[derive(Debug)]
enum State {
    Idle,
    Searching(Search),
    /// The entry is not in the index's table, so this lookup decodes the header, and keeps nothing.
    Scanning(Box<IndexedLookup<SharedBytes, Spare, Growing<u8>>>),
    Decoding(Read),
    /// There is an object, or this is why not.
    Answered(Result<(), Error>),
}

#[derive(Debug)]
struct Built {
    index: Index<SharedBytes>,
    recent: Recent,
    slot: Slot,
    state: State,
    object: Vec<u8>,
}

/// What an [`OwnedIndex`] keeps free of resume points, out of `room`. Points serve scattered lookups,
/// and every one counts once the body is far larger than the memory. The rest serves lookups near
/// earlier ones, for which eight decoders and their data are plenty.
fn keep_free(room: usize, body_len: u64) -> usize {
    const PLENTY: usize = 1 << 20;
    let points_are_scarce = body_len / 32 > room as u64;
    let tenths = if points_are_scarce { 3 } else { 6 };
    (room / 10 * tenths).min(PLENTY)
}

/// Doubles the capacity, so that the time is in proportion to the final length.
fn lengthen(memory: &mut Vec<u8>, len: usize, limit: usize) {
    if len > memory.capacity() {
        let capacity = memory.capacity().saturating_mul(2).min(limit).max(len);
        if memory.try_reserve_exact(capacity - memory.len()).is_err() {
            return;
        }
    }
    memory.resize(len, 0);
}

impl OwnedIndex {
    /// Sets up the pass that builds the index in at most `allowance` bytes. Any allowance works: less
    /// memory makes lookups decode more.
    pub fn new(container: &Container, allowance: u64) -> Result<Self, Error> {
        Self::keeping_free(container, allowance, keep_free)
    }

    /// As [`new`](Self::new), for a host whose lookups go through [`shared`](Self::shared). They
    /// remember nothing, so all the allowance goes to the [`Index`].
    pub fn for_sharing(container: &Container, allowance: u64) -> Result<Self, Error> {
        Self::keeping_free(container, allowance, |_, _| 0)
    }

    fn keeping_free(
        container: &Container,
        allowance: u64,
        keep_free: fn(usize, u64) -> usize,
    ) -> Result<Self, Error> {
        let allowance = allowance.min(isize::MAX as u64) as usize;
        let growth = Growth { limit: allowance, lengthen, keep_free };
        let builder = IndexBuilder::growing(container, Vec::new(), growth, Spare::take())?;
        let stage = Stage::Building(Box::new(builder));
        Ok(Self { stage, allowance, account: Account::default() })
    }

    /// Starts a lookup, by the rules of a [`Lookup`](crate::Lookup), in place of any earlier one. The
    /// [summary](Pull::summary) is this lookup's from now on, with the repairs of the whole stream.
    ///
    /// It fails unless the index is built. A lookup that fails leaves the index fit for the next.
    pub fn look_up(&mut self, slot: Slot) -> Result<(), Error> {
        let built = match &mut self.stage {
            Stage::Built(built) => built,
            Stage::Building(_) | Stage::Failed => return Err(self.why_not_built()),
        };
        let max_object = built.index.container().max_object();
        built.state = State::Searching(Search::new(&built.index, slot, max_object));
        built.slot = slot;
        built.object = Vec::new();
        self.account.reopen();
        Ok(())
    }

    /// The object, or why there is none. Call it once, when the lookup wants no more input.
    pub fn take_object(&mut self) -> Result<Vec<u8>, Error> {
        self.account.result()?;
        match &mut self.stage {
            Stage::Built(built) => match built.state {
                State::Answered(answer) => {
                    built.state = State::Idle;
                    answer?;
                    Ok(mem::take(&mut built.object))
                }
                _ => Err(Cause::OutOfOrder.into()),
            },
            Stage::Building(_) | Stage::Failed => Err(Cause::OutOfOrder.into()),
        }
    }

    /// The index itself, once it is built, for [`IndexedLookup`]s that overlap. A clone of it shares
    /// its memory.
    pub fn shared(&self) -> Result<&Index<SharedBytes>, Error> {
        match &self.stage {
            Stage::Built(built) => Ok(&built.index),
            Stage::Building(_) | Stage::Failed => Err(self.why_not_built()),
        }
    }

    /// How a lookup is served that is near no earlier one. `None` unless the index is built.
    pub fn access(&self) -> Option<Access> {
        self.shared().ok().map(Index::access)
    }

    /// The bytes that it keeps now for the index and for what it remembers. 0 unless it is built.
    pub fn memory_bytes(&self) -> u64 {
        match &self.stage {
            Stage::Built(built) => built.memory_bytes() as u64,
            Stage::Building(_) | Stage::Failed => 0,
        }
    }

    /// The most that [`memory_bytes`](Self::memory_bytes) can come to after a [`trim`](Self::trim):
    /// the allowance, or less for a small container.
    pub fn max_memory_bytes(&self) -> u64 {
        match &self.stage {
            Stage::Built(built) => (built.index.used_bytes() + built.recent.room()) as u64,
            Stage::Building(_) | Stage::Failed => 0,
        }
    }

    /// Frees the one decoder that is kept even where the allowance has no room for it. A host with
    /// many indexes calls this when it turns from one to another. During a lookup it does nothing.
    pub fn trim(&mut self) {
        if let Stage::Built(built) = &mut self.stage
            && self.account.has_ended()
        {
            built.recent.trim();
        }
    }

    /// The bytes that it takes besides [`memory_bytes`](Self::memory_bytes), once it is built.
    pub const OVERHEAD_BYTES: u64 = (size_of::<Self>() + size_of::<Built>()) as u64;

    fn why_not_built(&self) -> Error {
        self.account.result().err().unwrap_or(Cause::OutOfOrder.into())
    }

    /// Ends the pass, and gives back the memory that the index does not use.
    fn finish(&mut self) -> Progress {
        let Stage::Building(builder) = mem::replace(&mut self.stage, Stage::Failed) else {
            return Err(Cause::OutOfOrder.into());
        };
        self.account.summary = builder.summary().clone();
        let decoder_bytes = builder.decoder_bytes();
        let index = builder.finish()?;
        let used = index.used_bytes();
        let index = index.map(|mut memory| {
            memory.truncate(used);
            memory.shrink_to_fit();
            SharedBytes(Arc::new(memory))
        });
        let recent = Recent::new(&index, self.allowance - used, decoder_bytes);
        let (slot, state, object) = (Slot::default(), State::Idle, Vec::new());
        self.stage = Stage::Built(Box::new(Built { index, recent, slot, state, object }));
        Ok(Flow::Finished)
    }
}

impl Built {
    fn memory_bytes(&self) -> usize {
        self.index.used_bytes() + self.recent.memory_bytes()
    }

    fn wants(&self) -> Range<u64> {
        let nothing = self.index.container().input().start;
        let wanted = match &self.state {
            State::Scanning(lookup) => lookup.wants(),
            State::Decoding(_) => self.recent.wants(),
            State::Idle | State::Searching(_) | State::Answered(_) => None,
        };
        wanted.unwrap_or(nothing..nothing)
    }

    fn advance(&mut self, budget: &Budget<'_>, input: &[u8], account: &mut Account) -> Progress {
        let seeking = budget.seeking();
        match &mut self.state {
            State::Searching(search) => match search.search_table(&self.index, &seeking)? {
                Searched::Paused => Ok(Flow::Unfinished),
                Searched::NeedsHeader => self.begin_scan(),
                Searched::Ended(Ok(range)) => {
                    account.charge_copy(budget, range.end - range.start)?;
                    self.begin_copy(range, &seeking, account)
                }
                Searched::Ended(Err(error)) => self.answer(Err(error)),
            },
            State::Scanning(lookup) => {
                let fed = lookup.feed(budget, input);
                account.summary = lookup.summary().clone();
                fed?;
                if lookup.wants().is_some() {
                    return Ok(Flow::Unfinished);
                }
                let answer = match lookup.object() {
                    Ok(bytes) => reserve(&mut self.object, bytes.len() as u64)
                        .map(|()| self.object.extend_from_slice(bytes)),
                    Err(error) => Err(error),
                };
                self.answer(answer)
            }
            State::Decoding(read) => {
                match self.recent.read(
                    &self.index,
                    read,
                    &seeking,
                    input,
                    &mut self.object,
                    account,
                )? {
                    Flow::Unfinished => Ok(Flow::Unfinished),
                    Flow::Finished => self.answer(Ok(())),
                }
            }
            State::Idle | State::Answered(_) => Ok(Flow::Finished),
        }
    }

    fn begin_scan(&mut self) -> Progress {
        self.recent.trim();
        let (container, index) = (self.index.container(), self.index.clone());
        let store = Growing::new(container.max_object());
        let lookup = IndexedLookup::new(container, index, self.slot, Spare::take(), store)?;
        self.state = State::Scanning(Box::new(lookup));
        Ok(Flow::Unfinished)
    }

    /// Copies as much of the object's beginning as is in memory, and starts to decode the rest.
    fn begin_copy(
        &mut self,
        mut range: Range<u64>,
        seeking: &Budget<'_>,
        account: &mut Account,
    ) -> Progress {
        if let Err(error) = reserve(&mut self.object, range.end - range.start) {
            return self.answer(Err(error));
        }
        while !range.is_empty() {
            let known = match self.index.held(range.clone()) {
                [] => self.recent.recall(range.clone()),
                held => held,
            };
            if known.is_empty() {
                self.state =
                    State::Decoding(self.recent.begin(&self.index, range, seeking, account)?);
                return Ok(Flow::Unfinished);
            }
            self.object.extend_from_slice(known);
            range.start += known.len() as u64;
        }
        self.answer(Ok(()))
    }

    fn answer(&mut self, answer: Result<(), Error>) -> Progress {
        self.state = State::Answered(answer);
        Ok(Flow::Finished)
    }
}

fn reserve(object: &mut Vec<u8>, len: u64) -> Result<(), Error> {
    let len = usize::try_from(len).map_err(|_| Cause::TooLargeToHold)?;
    object.try_reserve_exact(len).map_err(|_| Cause::TooLargeToHold.into())
}

impl Pull for OwnedIndex {
    fn wants(&self) -> Option<Range<u64>> {
        match &self.stage {
            Stage::Building(builder) => builder.wants(),
            Stage::Built(built) if !self.account.has_ended() => Some(built.wants()),
            Stage::Built(_) | Stage::Failed => None,
        }
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let progress = match &mut self.stage {
            Stage::Building(builder) => match builder.feed(budget, input) {
                Ok(()) if builder.wants().is_some() => Ok(Flow::Unfinished),
                // The builder keeps its error, and `finish` returns it.
                Ok(()) | Err(_) => self.finish(),
            },
            Stage::Built(built) if !self.account.has_ended() => {
                let progress = built.advance(budget, input, &mut self.account);
                self.account.note_memory(built.memory_bytes() + built.object.len());
                if progress.is_err() {
                    built.state = State::Idle;
                    built.object = Vec::new();
                }
                progress
            }
            Stage::Built(_) | Stage::Failed => return self.account.result(),
        };
        self.account.record(progress)
    }

    fn summary(&self) -> &Summary {
        match &self.stage {
            Stage::Building(builder) => builder.summary(),
            Stage::Built(_) | Stage::Failed => &self.account.summary,
        }
    }
}
