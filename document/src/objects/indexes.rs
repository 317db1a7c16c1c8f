//! Shares one allowance of memory among the indexes of a document's object streams.
//!
//! Each container has a share in proportion to its members. An index within its share is never
//! dropped, so a stream of small containers cannot push out the index that was dear to build. One
//! that is over its share stays while there is room, and the least recently used goes first.

use crate::error::Result;
use crate::stream::Plain;
use crate::structure::{Location, Table};
use pdfbound::{Mode, OwnedIndex};
use std::collections::{BTreeMap, HashMap, HashSet};

/// What an entry takes besides its index's own memory.
const OVERHEAD: u64 = (size_of::<Kept>() + size_of::<Built>()) as u64 + OwnedIndex::OVERHEAD_BYTES;

pub(crate) struct Built {
    pub(crate) index: OwnedIndex,
    pub(crate) plain: Plain,
    /// The repairs that finding the container's data took.
    pub(crate) repairs: Vec<crate::Repair>,
}

impl Built {
    fn max_memory_bytes(&self) -> u64 {
        self.index.max_memory_bytes() + self.plain.max_memory_bytes()
    }
}

struct Kept {
    /// A damaged container is remembered too, so that it is not decoded again.
    built: Result<Box<Built>>,
    size: u64,
    /// Its key in `evictable`, if it is over its share.
    used_at: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Indexes {
    /// The mode that they were all built in.
    mode: Mode,
    kept: HashMap<u32, Kept>,
    /// The containers that have been decoded to their end, and so are paid for.
    decoded: HashSet<u32>,
    evictable: BTreeMap<u64, u32>,
    clock: u64,
    /// The container of the last lookup. Only its index may keep a decoder beyond its size.
    current: Option<u32>,
    pub(crate) used: u64,
    /// The members of each container, and of all of them.
    members: Option<(HashMap<u32, u64>, u64)>,
}

impl Indexes {
    /// Drops the indexes if they were built in another mode, since they would answer in that one.
    pub(crate) fn keep_only(&mut self, mode: Mode) {
        if self.mode != mode {
            *self = Self { mode, ..Self::default() };
        }
    }

    pub(crate) fn note_decoded(&mut self, container: u32) -> Result<()> {
        self.decoded.try_reserve(1)?;
        self.decoded.insert(container);
        Ok(())
    }

    pub(crate) fn was_decoded(&self, container: u32) -> bool {
        self.decoded.contains(&container)
    }

    pub(crate) fn get(&mut self, container: u32) -> Option<&mut Result<Box<Built>>> {
        if let Some(earlier) = self.current.replace(container).filter(|&other| other != container)
            && let Some(Kept { built: Ok(built), .. }) = self.kept.get_mut(&earlier)
        {
            built.index.trim();
            built.plain.release();
        }
        let kept = self.kept.get_mut(&container)?;
        if let Some(used_at) = &mut kept.used_at {
            self.evictable.remove(used_at);
            self.clock += 1;
            *used_at = self.clock;
            self.evictable.insert(self.clock, container);
        }
        Some(&mut kept.built)
    }

    /// An eighth of the allowance is nobody's share, unless there is only one container.
    fn share(&mut self, container: u32, table: &Table, allowance: u64) -> u64 {
        let (each, all) = self.members.get_or_insert_with(|| {
            let mut containers = table
                .iter()
                .filter_map(|(_, location)| match location {
                    Location::Packed { container, .. } => Some(container),
                    Location::File { .. } => None,
                })
                .peekable();
            let (mut each, mut all) = (HashMap::new(), 0);
            while let Some(container) = containers.next() {
                let run =
                    1 + std::iter::from_fn(|| containers.next_if_eq(&container)).count() as u64;
                // A table may name millions of containers that do not exist.
                if table.offset(container).is_some() {
                    *each.entry(container).or_default() += run;
                }
                all += run;
            }
            (each, all)
        });
        match each.get(&container).copied().unwrap_or(0) {
            own if own == *all => allowance,
            own => {
                (u128::from(allowance - allowance / 8) * u128::from(own) / u128::from(*all)) as u64
            }
        }
    }

    /// Makes the shares be worked out again, after the table has gained members.
    pub(crate) fn forget_shares(&mut self) {
        self.members = None;
    }

    /// Makes room for the index of a container, and says how many bytes it may have.
    pub(crate) fn reserve(&mut self, container: u32, table: &Table, allowance: u64) -> u64 {
        let wanted = self.share(container, table, allowance).max(allowance / 8);
        while self.used.saturating_add(wanted) > allowance
            && let Some((_, oldest)) = self.evictable.pop_first()
        {
            self.used -= self.kept.remove(&oldest).map_or(0, |kept| kept.size);
        }
        wanted.min(allowance.saturating_sub(self.used)).saturating_sub(OVERHEAD)
    }

    pub(crate) fn keep(
        &mut self,
        container: u32,
        built: Result<Box<Built>>,
        table: &Table,
        allowance: u64,
    ) {
        let size = OVERHEAD + built.as_deref().map_or(0, Built::max_memory_bytes);
        // `get` gives an evictable entry its first real key.
        let used_at = (size > self.share(container, table, allowance)).then_some(0);
        self.used += size;
        self.kept.insert(container, Kept { built, size, used_at });
        self.get(container);
    }
}
