//! Objects inside object streams: in a batch, one by one through an index, or all of them.

use crate::Document;
use crate::error::{Error, Repair, Result};
use crate::indexes::Built;
use crate::stream::Reach;
use crate::table::Location;
use pdfbound::{Access, Mode, Outcome, Pull, Slot, Summary, Walk};
use pdfbound::{Budget, Cause, Container, Growing, IndexBuilder, IndexedLookup, Lookup, Member};
use std::collections::BTreeMap;

/// A walk gets this many slots even with no index memory.
const MIN_SLOTS: u64 = 1024;

/// An object from an object stream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Its text.
    pub bytes: Vec<u8>,
    /// The repairs that its container needed.
    pub repairs: Vec<Repair>,
    /// How the container's index served the lookup. [`Access::FullPass`] warns that every lookup
    /// there decodes from the start, since the chain cannot resume or the index has too little
    /// memory. It is `None` where no index is wanted: in a batch, or with no `index_memory`.
    pub access: Option<Access>,
}

/// A container that the caller names in place of the table, and the entry to try first.
type Place = (u32, Option<u64>);

fn repairs(length: &Option<Repair>, summary: &Summary) -> Vec<Repair> {
    length.iter().cloned().chain(summary.repairs().map(Repair::Data)).collect()
}

impl Document<'_> {
    /// Looks up one object, as a parser that follows references does. The first lookup in a
    /// container builds its index, if the settings allow memory for one.
    ///
    /// The lookup and its retry after a broken table share a budget of the settings' `max_lookup`.
    pub fn object(&mut self, number: u32) -> Result<Object> {
        let budget = self.guard.budget().child(self.guard.settings().max_lookup());
        self.with_retry(|document| document.look_up(number, None, &budget))
    }

    /// As [`object`](Self::object), but in `container`, whatever the table says.
    pub fn object_in(&mut self, container: u32, index: Option<u64>, number: u32) -> Result<Object> {
        let budget = self.guard.budget().child(self.guard.settings().max_lookup());
        self.with_retry(|document| document.look_up(number, Some((container, index)), &budget))
    }

    /// Looks up any set of objects, with one pass over each container, and no index. The results are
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
        self.batch(numbers, Some((container, index)))
    }

    /// Calls `visit` with every entry of `container`, and returns the repairs. The entries are
    /// provisional until then. Each pass handles as many as fit in the free index memory.
    pub fn members(
        &mut self,
        container: u32,
        mut visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        let (settings, budget) = (self.guard.settings(), self.guard.budget());
        if self.table.get(container).is_none() {
            self.verify()?;
        }
        self.with_retry(|document| {
            document.walk(container, settings.mode(), settings.max_object(), budget, &mut visit)
        })
    }

    fn container(&mut self, number: u32, mode: Mode) -> Result<(Container, Option<Repair>)> {
        self.refuse_encrypted()?;
        let (stream, dictionary) = self.find_stream(number, Reach::FileBody)?;
        if !dictionary.has("First") && !dictionary.get("Type").is_name("ObjStm") {
            return Err(Error::NotFound(format!("object {number} is not an object stream")));
        }
        let mut integer = |key: &str| -> Result<i64> {
            self.resolve(dictionary.get(key), Reach::FileBody)?
                .integer()
                .ok_or(Cause::WrongCount.into())
        };
        let (count, first) = (integer("N")?, integer("First")?);
        let container = Container::new(stream.plan(mode)?, stream.data, count, first)?;
        Ok((container.with_max_object(self.guard.settings().max_object()), stream.repair))
    }

    fn place(&mut self, number: u32, named: Option<Place>, budget: &Budget<'_>) -> Result<Place> {
        self.refuse_encrypted()?;
        if let Some(place) = named {
            return if self.table.get(place.0).is_none() {
                self.verify().map(|()| place)
            } else {
                Ok(place)
            };
        }
        match self.locate(number, budget)? {
            Location::Packed { container, index } => Ok((container, Some(index.into()))),
            Location::File { offset, .. } => {
                self.enter(number, offset)?;
                Err(Error::NotFound(format!("object {number} is not in an object stream")))
            }
        }
    }

    /// An object that is not where the table says shows that the table is broken.
    fn blame_table(&self, error: Error, number: u32, named: Option<Place>) -> Error {
        match (error.outcome(), named, self.table.get(number)) {
            (Outcome::NotFound, None, Some(Location::Packed { container, .. }))
                if self.rebuilt.is_none() =>
            {
                Error::Broken(format!("object {number} is not in object stream {container}"))
            }
            _ => error,
        }
    }

    fn batch(&mut self, numbers: &[u32], named: Option<Place>) -> Vec<Result<Object>> {
        let budget = self.guard.budget().child(self.guard.settings().max_lookup());
        let mut results: Vec<_> =
            numbers.iter().map(|_| Err(Error::Broken(String::new()))).collect();
        let pending = |result: &Result<Object>| matches!(result, Err(Error::Broken(_)));
        let ended = self.with_retry(|document| {
            let mut groups = BTreeMap::<u32, Vec<(usize, Slot)>>::new();
            for (at, &number) in numbers.iter().enumerate() {
                if pending(&results[at]) {
                    match document.place(number, named, &budget) {
                        Ok((container, index)) => groups
                            .entry(container)
                            .or_default()
                            .push((at, Slot::new(number.into(), index))),
                        Err(error) if error.is_local() => results[at] = Err(error),
                        Err(error) => return Err(error),
                    }
                }
            }
            for (container, group) in groups {
                let found = document.pass(
                    container,
                    group.iter().map(|wanted| wanted.1).collect(),
                    &budget,
                );
                let found = match found {
                    Err(error) if !error.is_local() => return Err(error),
                    found => found.unwrap_or_else(|error| vec![Err(error); group.len()]),
                };
                for ((at, _), result) in group.into_iter().zip(found) {
                    results[at] =
                        result.map_err(|error| document.blame_table(error, numbers[at], named));
                }
            }
            results
                .iter()
                .find(|result| pending(result))
                .map_or(Ok(()), |broken| broken.clone().map(drop))
        });
        if let Some(error) = ended.err().filter(|error| !error.is_local()) {
            results
                .iter_mut()
                .filter(|result| pending(result))
                .for_each(|result| *result = Err(error.clone()));
        }
        results
    }

    /// One pass over a container.
    fn pass(
        &mut self,
        number: u32,
        slots: Vec<Slot>,
        budget: &Budget<'_>,
    ) -> Result<Vec<Result<Object>>> {
        let ((container, length), count) =
            (self.container(number, self.guard.settings().mode())?, slots.len());
        let mut lookup =
            Lookup::new(&container, slots, &mut self.workspace, Growing::new(u64::MAX))?;
        let result = self.input.drive(&mut lookup, budget);
        self.peak_buffer_bytes =
            self.peak_buffer_bytes.max(self.indexes.used + lookup.summary().peak_buffer_bytes);
        result?;
        let repairs = repairs(&length, lookup.summary());
        let object = |at| {
            let bytes = lookup.object(at)?.to_vec();
            Ok(Object { bytes, repairs: repairs.clone(), access: None })
        };
        Ok((0..count).map(object).collect())
    }

    pub(crate) fn look_up(
        &mut self,
        number: u32,
        named: Option<Place>,
        budget: &Budget<'_>,
    ) -> Result<Object> {
        let (container, index) = self.place(number, named, budget)?;
        let result = self.through_index(container, Slot::new(number.into(), index), budget);
        result.map_err(|error| self.blame_table(error, number, named))
    }

    fn through_index(&mut self, number: u32, slot: Slot, budget: &Budget<'_>) -> Result<Object> {
        let wanted = self.guard.settings().index_memory() > 0;
        if wanted && self.indexes.get(number).is_none() {
            self.build_index(number, budget)?;
        }
        let used = self.indexes.used;
        let Some(built) = self.indexes.get(number) else {
            let object = self.pass(number, vec![slot], budget)?.swap_remove(0)?;
            return Ok(Object { access: wanted.then_some(Access::FullPass), ..object });
        };
        let Built { container, index, repair } = &**built.as_ref().map_err(Error::clone)?;
        let mut store = Growing::new(u64::MAX);
        let mut lookup =
            IndexedLookup::new(container, index.borrowed(), slot, &mut self.workspace, &mut store)?;
        let result = self.input.drive(&mut lookup, budget);
        let others = used - index.used_bytes() as u64;
        self.peak_buffer_bytes =
            self.peak_buffer_bytes.max(others + lookup.summary().peak_buffer_bytes);
        result?;
        lookup.object()?;
        let repairs = repairs(repair, lookup.summary());
        Ok(Object { bytes: store.into_vec(), repairs, access: Some(index.access()) })
    }

    /// Builds and keeps an index, unless there is no room for one that is of any use.
    fn build_index(&mut self, number: u32, budget: &Budget<'_>) -> Result<()> {
        let (mode, allowance) =
            (self.guard.settings().mode(), self.guard.settings().index_memory());
        let (container, repair) = self.container(number, mode)?;
        let input = container.input();
        let size = self.indexes.reserve(number, input.end - input.start, &self.table, allowance);
        // More than this could not be filled before the lookup's budget ran out.
        let size = size.min(self.guard.settings().max_lookup().saturating_mul(2)).min(1 << 30);
        if size == 0 {
            return Ok(());
        }
        self.input.work(size / 32)?;
        let mut builder =
            IndexBuilder::new(&container, vec![0; size as usize], &mut self.workspace)?;
        let result = self.input.drive(&mut builder, budget);
        self.peak_buffer_bytes =
            self.peak_buffer_bytes.max(self.indexes.used + builder.summary().peak_buffer_bytes);
        let built = match result {
            Err(error) if !error.is_local() => return Err(error),
            result => result.and_then(|()| {
                let index = builder.finish()?;
                let used = index.used_bytes();
                let index = index.map(|mut memory| {
                    memory.truncate(used);
                    memory.shrink_to_fit();
                    memory
                });
                Ok(Box::new(Built { container, index, repair }))
            }),
        };
        self.indexes.keep(number, built, &self.table, allowance);
        Ok(())
    }

    pub(crate) fn walk(
        &mut self,
        number: u32,
        mode: Mode,
        max_object: u64,
        budget: &Budget<'_>,
        visit: &mut dyn FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        let (container, length) = self.container(number, mode)?;
        let free = self.guard.settings().index_memory().saturating_sub(self.indexes.used);
        let slots = Growing::new(MIN_SLOTS.max(free / size_of::<Slot>() as u64));
        let mut walk = Walk::new(
            &container.with_max_object(max_object),
            slots,
            &mut self.workspace,
            Growing::new(max_object),
            visit,
        )?;
        let result = self.input.drive(&mut walk, budget);
        self.peak_buffer_bytes =
            self.peak_buffer_bytes.max(self.indexes.used + walk.summary().peak_buffer_bytes);
        result.map(|()| repairs(&length, walk.summary()))
    }
}
