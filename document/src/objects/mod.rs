//! Objects inside object streams: one by one through an index, in a batch, or all of them.

mod batch;
mod indexes;

pub(crate) use indexes::Indexes;

use crate::error::{Error, Result};
use crate::io::Input;
use crate::reader::Reader;
use crate::references::Reach;
use crate::stream::Plain;
use crate::structure::Placed;
use crate::{Location, Repair, prices};
use indexes::Built;
use pdfbound::{Access, Budget, Cause, Container, Growing, Lookup, Member, Mode, Outcome};
use pdfbound::{OwnedIndex, Pull, Slot, Summary, Walk};

/// A walk gets this many slots even with no index memory.
const MIN_SLOTS: u64 = 1024;
/// How many object streams may be needed, one for another, to read the first.
const MAX_OPENING: usize = 4;

/// An object from an object stream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Its text.
    pub bytes: Vec<u8>,
    /// The repairs that its container needed.
    pub repairs: Vec<Repair>,
    /// How the container's index served the lookup. [`Access::FullPass`] warns that a lookup out
    /// of order decodes from the start, since the chain cannot resume or the index has too little
    /// memory. It is `None` where no index is wanted: in a batch, or with no `index_memory`.
    pub access: Option<Access>,
}

/// What a document's lookups and walks have cost so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct LookupCosts {
    pub(crate) decoded_bytes: u64,
    pub(crate) peak_buffer_bytes: u64,
}

impl LookupCosts {
    fn add(&mut self, decoded_bytes: u64, buffer_bytes: u64) {
        self.decoded_bytes = self.decoded_bytes.saturating_add(decoded_bytes);
        self.peak_buffer_bytes = self.peak_buffer_bytes.max(buffer_bytes);
    }
}

/// A container, and the entry in it to try first.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) container: u32,
    pub(crate) index: Option<u64>,
}

/// An object stream that is ready to be read.
struct Opened {
    container: Container,
    plain: Plain,
    /// The repairs that finding its data took.
    repairs: Vec<Repair>,
}

fn all_repairs(earlier: &[Repair], summary: &Summary) -> Vec<Repair> {
    earlier.iter().cloned().chain(summary.repairs().map(Repair::Data)).collect()
}

/// The budgets that a pass or a lookup is charged to.
#[derive(Clone, Copy)]
struct Payers<'a> {
    /// For reading and decrypting the file.
    reading: &'a Budget<'a>,
    decoding: &'a Budget<'a>,
}

/// Feeds `pull` until it wants no more.
async fn drive(
    pull: &mut impl Pull,
    plain: &mut Plain,
    input: &mut Input,
    payers: Payers<'_>,
) -> Result<()> {
    while let Some(wanted) = pull.wants() {
        let piece = plain.piece(input, payers.reading, wanted).await?;
        pull.feed(&payers.decoding.turn(prices::TURN), piece)?;
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn payers(&self) -> Payers<'a> {
        Payers { reading: self.budget, decoding: self.lookups }
    }

    async fn container(&mut self, number: u32, mode: Mode) -> Result<Opened> {
        self.file.require_unlocked()?;
        if self.opening.contains(&number) || self.opening.len() == MAX_OPENING {
            return Err(Error::Malformed(
                "a dictionary refers to an object that cannot be read first",
            ));
        }
        self.opening.push(number);
        let opened = Box::pin(self.open_container(number, mode)).await;
        self.opening.pop();
        opened
    }

    async fn open_container(&mut self, number: u32, mode: Mode) -> Result<Opened> {
        self.work(prices::LOOKUP)?;
        let stream = self.stream(number).await?;
        let dictionary = &stream.dictionary;
        if dictionary.get("First").is_null() && dictionary.get("Type").as_name() != Some(b"ObjStm")
        {
            return Err(Error::NotFound(format!("object {number} is not an object stream")));
        }
        let count = self.resolve(dictionary.get("N"), Reach::Anything).await?.as_integer();
        let first = self.resolve(dictionary.get("First"), Reach::Anything).await?.as_integer();
        let (count, first) = count.zip(first).ok_or(Cause::WrongCount)?;
        let plain = stream.plain()?;
        let container = Container::new(stream.plan(mode)?, plain.range(), count, first)?;
        let container = container.with_max_object(self.file.settings.max_object());
        Ok(Opened { container, plain, repairs: stream.repairs().collect() })
    }

    /// Where an object that the caller asked for is. A table is believed to lack it only if the rest
    /// of the table is sound.
    pub(crate) async fn locate(&mut self, number: u32) -> Result<Location> {
        self.verify_if_missing(number).await?;
        Box::pin(self.list_members()).await?;
        let missing = || Error::NotFound(format!("the file has no object {number}"));
        self.file.table.get(number).ok_or_else(missing)
    }

    pub(crate) async fn verify_if_missing(&mut self, number: u32) -> Result<()> {
        if self.file.table.get(number).is_none() { self.verify().await } else { Ok(()) }
    }

    /// Where to look for `number`: in the place that the caller `named`, or else in the table's.
    async fn place(&mut self, number: u32, named: Option<Place>) -> Result<Place> {
        self.file.require_unlocked()?;
        if let Some(place) = named {
            return self.verify_if_missing(place.container).await.map(|()| place);
        }
        match self.locate(number).await? {
            Location::Packed { container, index } => {
                Ok(Place { container, index: Some(index.into()) })
            }
            Location::File { offset, .. } => {
                self.enter(Placed { offset, number }).await?;
                Err(Error::NotFound(format!("object {number} is not in an object stream")))
            }
        }
    }

    /// An object that is not where the table says shows that the table is broken.
    fn blame_table(&self, error: Error, number: u32, container: u32) -> Error {
        if error.outcome() == Outcome::NotFound && self.file.rebuilt.is_none() {
            return Error::Broken(format!("object {number} is not in object stream {container}"));
        }
        error
    }

    /// Looks up one object that the caller asked for.
    pub(crate) async fn member(&mut self, number: u32, named: Option<Place>) -> Result<Object> {
        let Place { container, index } = self.place(number, named).await?;
        let result = self.through_index(container, Slot::new(number.into(), index)).await;
        match named {
            Some(_) => result,
            None => result.map_err(|error| self.blame_table(error, number, container)),
        }
    }

    /// Looks up one object where the table lists it.
    pub(crate) async fn listed_member(
        &mut self,
        number: u32,
        container: u32,
        index: u32,
    ) -> Result<Object> {
        let slot = Slot::new(number.into(), Some(index.into()));
        let result = self.through_index(container, slot).await;
        result.map_err(|error| self.blame_table(error, number, container))
    }

    async fn through_index(&mut self, number: u32, slot: Slot) -> Result<Object> {
        self.work(prices::LOOKUP)?;
        if self.file.settings.index_memory() == 0 {
            return Box::pin(self.pass(number, vec![slot], self.payers())).await?.swap_remove(0);
        }
        self.file.indexes.keep_only(self.mode);
        if !self.is_checking {
            let reading = self.budget.seeking();
            return self.seek(number, slot, Payers { reading: &reading, ..self.payers() }).await;
        }
        let decoding = self.lookups.child(u64::MAX);
        let result = self.seek(number, slot, Payers { decoding: &decoding, ..self.payers() }).await;
        self.work(decoding.work()).and(result)
    }

    /// Looks up one object by way of an index. Only the first pass over a container counts as
    /// decoded bytes, and after that the objects that are handed out. The rest is seeking.
    async fn seek(&mut self, number: u32, slot: Slot, payers: Payers<'_>) -> Result<Object> {
        if self.file.indexes.get(number).is_none()
            && let Some(object) = Box::pin(self.index_or_pass(number, slot, payers)).await?
        {
            return Ok(object);
        }
        let file = &mut *self.file;
        let used = file.indexes.used;
        let built = file.indexes.get(number).ok_or(Cause::OutOfOrder)?;
        let Built { index, plain, repairs } =
            &mut **built.as_mut().map_err(|error| error.clone())?;
        index.look_up(slot)?;
        // The index knows which of its own charges are seeking.
        let result = drive(index, plain, &mut file.input, payers).await;
        let (others, summary) = (used - index.max_memory_bytes(), index.summary());
        file.lookups.add(summary.redecoded_bytes, others + summary.peak_buffer_bytes);
        result?;
        let repairs = all_repairs(repairs, summary);
        Ok(Object { bytes: index.take_object()?, repairs, access: index.access() })
    }

    /// Gives a container its index. If there is no room for one, it gives the object instead.
    async fn index_or_pass(
        &mut self,
        number: u32,
        slot: Slot,
        payers: Payers<'_>,
    ) -> Result<Option<Object>> {
        let seeking = payers.decoding.seeking();
        let was_decoded = self.file.indexes.was_decoded(number);
        let payers =
            if was_decoded { Payers { decoding: &seeking, ..payers } } else { self.payers() };
        self.build_index(number, payers).await?;
        if self.file.indexes.get(number).is_some() {
            return Ok(None);
        }
        let object = self.pass(number, vec![slot], payers).await?.swap_remove(0)?;
        if was_decoded {
            self.lookups.charge(object.bytes.len() as u64)?;
        }
        Ok(Some(Object { access: Some(Access::FullPass), ..object }))
    }

    /// Builds and keeps an index, unless there is no room for one.
    async fn build_index(&mut self, number: u32, payers: Payers<'_>) -> Result<()> {
        let allowance = self.file.settings.index_memory();
        let Opened { container, mut plain, repairs } = self.container(number, self.mode).await?;
        let room = self.file.indexes.reserve(number, &self.file.table, allowance);
        let size = room.saturating_sub(plain.max_memory_bytes());
        if size == 0 {
            return Ok(());
        }
        let mut index = OwnedIndex::new(&container, size)?;
        let result = drive(&mut index, &mut plain, &mut self.file.input, payers).await;
        self.note_pass(number, index.summary())?;
        let built = match result {
            Err(error) if !error.is_local() => return Err(error),
            result => result.map(|()| Box::new(Built { index, plain, repairs })),
        };
        self.file.indexes.keep(number, built, &self.file.table, allowance);
        Ok(())
    }

    fn note_pass(&mut self, number: u32, summary: &Summary) -> Result<()> {
        let buffer_bytes = self.file.indexes.used + summary.peak_buffer_bytes;
        self.file.lookups.add(summary.decoded_bytes, buffer_bytes);
        if matches!(summary.outcome(), Outcome::Ok | Outcome::Repaired) && summary.passes > 0 {
            self.file.indexes.note_decoded(number)?;
        }
        Ok(())
    }

    /// One pass over a container.
    async fn pass(
        &mut self,
        number: u32,
        slots: Vec<Slot>,
        payers: Payers<'_>,
    ) -> Result<Vec<Result<Object>>> {
        let Opened { container, mut plain, repairs } = self.container(number, self.mode).await?;
        let count = slots.len();
        let store = Growing::new(u64::MAX);
        let mut lookup = Lookup::new(&container, slots, &mut self.file.workspace, store)?;
        let result = drive(&mut lookup, &mut plain, &mut self.file.input, payers).await;
        let summary = lookup.summary().clone();
        let repairs = all_repairs(&repairs, &summary);
        let object = |place: usize| {
            let bytes = lookup.object(place)?.to_vec();
            Ok(Object { bytes, repairs: repairs.clone(), access: None })
        };
        let objects = result.map(|()| (0..count).map(object).collect());
        self.note_pass(number, &summary)?;
        objects
    }

    /// Calls `visit` with every entry of a container, and returns its repairs.
    pub(crate) async fn walk(
        &mut self,
        number: u32,
        mode: Mode,
        max_object: u64,
        visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        let Opened { container, mut plain, repairs } = self.container(number, mode).await?;
        let free = self.file.settings.index_memory().saturating_sub(self.file.indexes.used);
        let slots = Growing::new(MIN_SLOTS.max(free / size_of::<Slot>() as u64));
        let container = container.with_max_object(max_object);
        let (store, payers) = (Growing::new(max_object), self.payers());
        let mut walk = Walk::new(&container, slots, &mut self.file.workspace, store, visit)?;
        let result = drive(&mut walk, &mut plain, &mut self.file.input, payers).await;
        let summary = walk.summary().clone();
        drop(walk);
        self.note_pass(number, &summary)?;
        result.map(|()| all_repairs(&repairs, &summary))
    }
}
