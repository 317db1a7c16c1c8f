//! All of a document's object streams: their indexes, and the memory that those share.

mod search;
mod shelf;

pub use search::Search;

use crate::objects::{Numbers, Object, Summary};
use crate::spare::Spare;
use crate::{Container, Error, Growing, Handle, Lookup, Outcome, OwnedIndex, Pull, Slot};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use search::{PassCost, Way};
use shelf::Shelf;

/// What a host keeps beside a container's index, such as the state of its decryption.
pub trait Attachment {
    /// The most memory that it keeps after [`rest`](Self::rest). It counts against `index_memory`.
    fn max_memory_bytes(&self) -> u64;
    /// Frees what it can, since the lookups have turned to another container.
    fn rest(&mut self);
}

impl Attachment for () {
    fn max_memory_bytes(&self) -> u64 {
        0
    }

    fn rest(&mut self) {}
}

/// Takes objects out of a document's object streams, one after another, under the document's handle.
///
/// The first lookup in a container builds an index of it, and later ones decode only a small part.
/// All the indexes together stay within the settings' `index_memory`. The calls also apply
/// `max_object` and `max_lookup`, and any limit trips the handle.
///
/// ```
/// use pdfbound::{Container, Containers, Handle, Settings};
///
/// let handle = Handle::new(Settings::default());
/// let mut containers = Containers::new(handle.clone());
///
/// // Object 5 is an object stream with no filter, `/N 2` and `/First 8`.
/// let raw = b"7 0 8 5 (one)(two)";
/// let container = Container::new(handle.plan(&[])?, 0..raw.len() as u64, 2, 8)?;
/// assert_eq!(containers.object(5, &container, raw, 8, Some(1))?.bytes, b"(two)");
///
/// let mut numbers = Vec::new();
/// containers.numbers(5, &container, raw, |_index, number| numbers.push(number))?;
/// assert_eq!(numbers, [7, 8]);
/// # Ok::<(), pdfbound::Error>(())
/// ```
///
/// A host that does not have the raw data in memory uses [`resume`](Self::resume),
/// [`start`](Self::start) and [`finish`](Self::finish), and may keep a `T` with each index.
pub struct Containers<T = ()> {
    handle: Handle,
    shelf: Shelf<(OwnedIndex, T)>,
    /// The container of the last lookup. Only its index may keep a decoder beyond its size.
    current: Option<u64>,
    lookup_bytes: u64,
    peak_buffer_bytes: u64,
}

impl Containers {
    /// Takes object `number` out of `container`, whose raw data is in `source`. `id` is the
    /// container's own object number, and `index` the one that the cross-reference stream gives.
    pub fn object(
        &mut self,
        id: u64,
        container: &Container,
        source: &[u8],
        number: u64,
        index: Option<u64>,
    ) -> Result<Object, Error> {
        // A parser that repairs its table may find another stream under the same number.
        if let Some((kept, ())) = self.shelf.get(id)
            && kept.access().is_some()
            && !kept.is_for(container)
        {
            self.shelf.take(id);
            self.shelf.set_paid(id, false);
        }
        let (handle, slot) = (self.handle.clone(), Slot::new(number, index));
        handle.as_one_lookup(|budget| {
            let mut search = match self.resume(id, slot) {
                Some((search, ())) => search,
                None => self.start(id, container, &(), slot)?,
            };
            let fed = search.run(budget, source);
            let summary = search.summary().clone();
            let bytes =
                fed.and(self.finish(search, ())).map_err(|error| error.in_object(number))?;
            Ok(Object { bytes, summary })
        })
    }

    /// Calls `visit` with the index and the object number of each entry of `container`, as a parser
    /// does that rebuilds its table. It copies no member. The entries are provisional until it returns.
    pub fn numbers(
        &mut self,
        id: u64,
        container: &Container,
        source: &[u8],
        visit: impl FnMut(u64, u64),
    ) -> Result<(), Error> {
        self.handle.clone().as_one_lookup(|budget| {
            let mut numbers = Numbers::new(container, Spare::take(), visit)?;
            let seeking = budget.seeking();
            let fed = numbers.run(if self.shelf.is_paid(id) { &seeking } else { budget }, source);
            self.note_pass(id, numbers.summary());
            fed.map_err(|error| error.in_object(id))
        })
    }
}

impl<T: Attachment> Containers<T> {
    /// What a container takes besides the memory of its index and its attachment.
    const OVERHEAD_BYTES: u64 =
        OwnedIndex::OVERHEAD_BYTES + 2 * size_of::<(OwnedIndex, T)>() as u64;

    /// It has no index yet, and allocates nothing.
    pub fn new(handle: Handle) -> Self {
        Self {
            shelf: Shelf::new(handle.settings().index_memory()),
            handle,
            current: None,
            lookup_bytes: 0,
            peak_buffer_bytes: 0,
        }
    }

    /// Shares the memory in proportion to the containers' members, so that no large index is dropped
    /// to make room for small ones. Give it the container's number for each compressed object in the
    /// cross-reference table. Without this, the index that was used least recently is dropped.
    pub fn share_by(&mut self, members: impl IntoIterator<Item = u64>) {
        self.shelf.share_by(members.into_iter());
    }

    /// Forgets every container, as when the table has been rebuilt.
    pub fn clear(&mut self) {
        self.shelf = Shelf::new(self.handle.settings().index_memory());
    }

    /// Starts a lookup in container `id` if that has an index, and lends the index's attachment.
    pub fn resume(&mut self, id: u64, slot: Slot) -> Option<(Search, T)> {
        self.turn_to(id);
        let (mut index, attachment) = self.shelf.take(id)?;
        // An index that could not be built gives this error again when it is fed.
        let _ = index.look_up(slot);
        let way = Way::Index(index);
        Some((Search { id, way, waiting: None, is_paid: true, pass: None }, attachment))
    }

    /// Starts a lookup in a container that has no index. It builds one first, if there is room.
    pub fn start(
        &mut self,
        id: u64,
        container: &Container,
        attachment: &T,
        slot: Slot,
    ) -> Result<Search, Error> {
        self.turn_to(id);
        let settings = *self.handle.settings();
        let container = container.clone().with_max_object_at_most(settings.max_object());
        let besides = Self::OVERHEAD_BYTES + attachment.max_memory_bytes();
        let way = match self.shelf.reserve(id).saturating_sub(besides) {
            0 => {
                let lookup = Lookup::new(&container, [slot], Spare::take(), Growing::new(u64::MAX));
                Way::OnePass(Box::new(lookup?))
            }
            room => Way::Index(OwnedIndex::new(&container, room)?),
        };
        // A host that asks for no index pays for every pass.
        let is_paid = self.shelf.is_paid(id) && settings.index_memory() > 0;
        Ok(Search { id, way, waiting: Some(slot), is_paid, pass: None })
    }

    /// Ends a search, however far it got, and gives its object. It keeps the index with `attachment`.
    pub fn finish(&mut self, mut search: Search, attachment: T) -> Result<Vec<u8>, Error> {
        let object = search.take_object();
        if let Some(pass) = search.pass {
            self.note(search.id, pass);
        }
        let Way::Index(index) = search.way else { return object };
        let summary = index.summary();
        let is_built = index.access().is_some();
        if is_built || summary.outcome() == Outcome::Damaged {
            let (redecoded_bytes, peak) = (summary.redecoded_bytes, summary.peak_buffer_bytes);
            let own = index.max_memory_bytes();
            let size = Self::OVERHEAD_BYTES + own + attachment.max_memory_bytes();
            self.shelf.put(search.id, (index, attachment), size);
            self.add_costs(redecoded_bytes, self.shelf.used() - own + peak);
        }
        object
    }

    /// Takes note of a pass that the host made over container `id` itself, such as a walk.
    pub fn note_pass(&mut self, id: u64, summary: &Summary) {
        self.note(id, PassCost::of(summary));
    }

    /// The part of `index_memory` that the indexes have.
    pub fn used_bytes(&self) -> u64 {
        self.shelf.used()
    }

    /// The bytes that passes and lookups have decoded so far, with those that an index decoded again.
    pub fn lookup_bytes(&self) -> u64 {
        self.lookup_bytes
    }

    /// The most memory that they have used at once: decoder, slots, objects and indexes.
    pub fn peak_buffer_bytes(&self) -> u64 {
        self.peak_buffer_bytes
    }

    fn turn_to(&mut self, id: u64) {
        if let Some(earlier) = self.current.replace(id).filter(|&earlier| earlier != id)
            && let Some((index, attachment)) = self.shelf.get(earlier)
        {
            index.trim();
            attachment.rest();
        }
    }

    fn note(&mut self, id: u64, pass: PassCost) {
        self.add_costs(pass.decoded_bytes, self.shelf.used() + pass.peak_buffer_bytes);
        if pass.is_whole {
            self.shelf.set_paid(id, true);
        }
    }

    fn add_costs(&mut self, decoded_bytes: u64, buffer_bytes: u64) {
        self.lookup_bytes = self.lookup_bytes.saturating_add(decoded_bytes);
        self.peak_buffer_bytes = self.peak_buffer_bytes.max(buffer_bytes);
    }
}

impl<T> fmt::Debug for Containers<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Containers").field("used_bytes", &self.shelf.used()).finish_non_exhaustive()
    }
}
