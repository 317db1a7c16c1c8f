//! Objects inside object streams: one by one through an index, in a batch, or all of them.

mod batch;
mod indexes;

pub(crate) use indexes::Indexes;

use crate::error::{Error, Result};
use crate::read::io::Input;
use crate::read::references::{Reach, resolve};
use crate::read::stream::{Plain, Stream};
use crate::read::structure::Placed;
use crate::read::{File, Reader};
use crate::{Location, Repair, prices};
use indexes::ContainerData;
use pdfbound::objects::{Access, Numbers, Search, Summary};
use pdfbound::{
    Budget, Cause, Container, Growing, Lookup, Member, Mode, Outcome, Pull, Slot, Walk,
};

/// A walk gets this many slots even with no index memory.
const MIN_SLOTS: u64 = 1024;
/// The fewest bytes of a sound file that a member of an object stream takes, on average.
const MEMBER_BYTES: u64 = 8;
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

/// A container, and the entry in it to try first.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) container: u32,
    pub(crate) index: Option<u64>,
}

fn all_repairs(earlier: &[Repair], summary: &Summary) -> Vec<Repair> {
    earlier.iter().cloned().chain(summary.repairs().map(Repair::Data)).collect()
}

/// Feeds `pull` until it wants no more. Reading and decrypting the file are charged to `reading`.
async fn drive(
    pull: &mut impl Pull,
    plain: &mut Plain,
    input: &mut Input,
    reading: &Budget<'_>,
    decoding: &Budget<'_>,
) -> Result<()> {
    while let Some(wanted) = pull.wants() {
        let piece = plain.piece(input, reading, wanted).await?;
        pull.feed(&decoding.turn(prices::TURN), piece)?;
    }
    Ok(())
}

impl Reader<'_> {
    async fn container(&mut self, number: u32, mode: Mode) -> Result<(Container, ContainerData)> {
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

    async fn open_container(
        &mut self,
        number: u32,
        mode: Mode,
    ) -> Result<(Container, ContainerData)> {
        self.work(prices::LOOKUP)?;
        let stream = self.stream(number).await?;
        if !stream.may_be_container() {
            return Err(Error::NotFound(format!("object {number} is not an object stream")));
        }
        self.container_of(&stream, mode).await
    }

    async fn container_of(
        &mut self,
        stream: &Stream,
        mode: Mode,
    ) -> Result<(Container, ContainerData)> {
        let dictionary = &stream.dictionary;
        let count = resolve!(self, dictionary.get("N"), Reach::Anything)?.as_integer();
        let first = resolve!(self, dictionary.get("First"), Reach::Anything)?.as_integer();
        let (count, first) = count.zip(first).ok_or(Cause::WrongCount)?;
        let plain = stream.plain()?;
        let container = Container::new(stream.plan(mode)?, plain.range(), count, first)?;
        let container = container.with_max_object(self.file.settings.max_object());
        Ok((container, ContainerData { plain, repairs: stream.repairs().collect() }))
    }

    /// Where an object that the caller asked for is. A table is believed to lack it only if the rest
    /// of the table is sound.
    pub(crate) async fn locate(&mut self, number: u32) -> Result<Location> {
        self.verify_if_missing(number).await?;
        self.list_members().await?;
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
        self.file.indexes.keep_only(self.mode);
        let (mut search, mut data) = match self.file.indexes.containers.resume(number.into(), slot)
        {
            Some(resumed) => resumed,
            None => Box::pin(self.start_search(number, slot)).await?,
        };
        let fed = self.feed_search(&mut search, &mut data.plain).await;
        let repairs = all_repairs(&data.repairs, search.summary());
        let access = (self.file.settings.index_memory() > 0).then(|| search.access());
        let bytes = self.file.indexes.containers.finish(search, data);
        fed?;
        Ok(Object { bytes: bytes?, repairs, access })
    }

    async fn start_search(&mut self, number: u32, slot: Slot) -> Result<(Search, ContainerData)> {
        let (container, data) = self.container(number, self.mode).await?;
        self.file.indexes.share_by(&self.file.table);
        let search = self.file.indexes.containers.start(number.into(), &container, &data, slot)?;
        Ok((search, data))
    }

    /// Reading the file is seeking whenever decoding it is.
    async fn feed_search(&mut self, search: &mut Search, plain: &mut Plain) -> Result<()> {
        let seeking = self.budget.seeking();
        while let Some(wanted) = search.wants() {
            let is_seeking = self.may_seek && !search.is_in_first_pass();
            let reading = if is_seeking { &seeking } else { self.budget };
            let piece = plain.piece(&mut self.file.input, reading, wanted).await?;
            let turn = self.lookups.turn(prices::TURN);
            let fed = search.feed(&turn, piece);
            if !self.may_seek {
                // The allowance for seeking has paid for this, so it is charged again as other work.
                self.work(turn.spent().seeking)?;
            }
            fed?;
        }
        Ok(())
    }

    /// One pass over a container.
    async fn pass(&mut self, number: u32, slots: Vec<Slot>) -> Result<Vec<Result<Object>>> {
        let (container, mut data) = self.container(number, self.mode).await?;
        let File { workspace, input, indexes, .. } = &mut *self.file;
        let count = slots.len();
        let mut lookup = Lookup::new(&container, slots, workspace, Growing::new(u64::MAX))?;
        let fed = drive(&mut lookup, &mut data.plain, input, self.budget, self.lookups).await;
        indexes.containers.note_pass(number.into(), lookup.summary());
        fed?;
        let repairs = all_repairs(&data.repairs, lookup.summary());
        let object = |place: usize| {
            let bytes = lookup.object(place)?.to_vec();
            Ok(Object { bytes, repairs: repairs.clone(), access: None })
        };
        Ok((0..count).map(object).collect())
    }

    /// Calls `visit` with every entry of a container, and returns its repairs.
    pub(crate) async fn walk(
        &mut self,
        number: u32,
        visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        let (container, data) = self.container(number, self.mode).await?;
        self.walk_container(number, &container, data, MIN_SLOTS, visit).await
    }

    /// As [`walk`](Self::walk), for a stream that the table need not list. It takes one pass for as many
    /// entries as a sound file of this size has.
    pub(crate) async fn walk_stream(
        &mut self,
        stream: &Stream,
        visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        self.work(prices::LOOKUP)?;
        let (container, data) = self.container_of(stream, self.mode).await?;
        let slots = MIN_SLOTS.max(self.file.input.len / MEMBER_BYTES);
        self.walk_container(stream.number, &container, data, slots, visit).await
    }

    async fn walk_container(
        &mut self,
        number: u32,
        container: &Container,
        mut data: ContainerData,
        min_slots: u64,
        visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        let File { workspace, input, indexes, settings, .. } = &mut *self.file;
        let free = settings.index_memory().saturating_sub(indexes.containers.used_bytes());
        let slots = Growing::new(min_slots.max(free / size_of::<Slot>() as u64));
        let store = Growing::new(settings.max_object());
        let mut walk = Walk::new(container, slots, workspace, store, visit)?;
        let fed = drive(&mut walk, &mut data.plain, input, self.budget, self.lookups).await;
        indexes.containers.note_pass(number.into(), walk.summary());
        fed.map(|()| all_repairs(&data.repairs, walk.summary()))
    }

    /// Calls `visit` with the index and the number of every entry that lenient mode finds.
    pub(crate) async fn numbers(&mut self, number: u32, visit: impl FnMut(u64, u64)) -> Result<()> {
        let (container, mut data) = self.container(number, Mode::Lenient).await?;
        let File { workspace, input, indexes, .. } = &mut *self.file;
        let mut numbers = Numbers::new(&container, workspace, visit)?;
        let fed = drive(&mut numbers, &mut data.plain, input, self.budget, self.lookups).await;
        indexes.containers.note_pass(number.into(), numbers.summary());
        fed
    }
}
