//! Shares one allowance of memory among the indexes of a document's object streams.
//!
//! Each container has a share in proportion to its members. An index within its share is never
//! dropped, so a stream of small containers cannot push out the index that was dear to build. One
//! that is over its share stays while there is room, and the least recently used goes first.

use crate::error::Result;
use crate::table::{Location, Table};
use pdfbound::{Container, Index};
use std::collections::{BTreeMap, HashMap};

/// What an entry takes besides its index's own memory.
const OVERHEAD: u64 = size_of::<Kept>() as u64 + size_of::<Built>() as u64;
/// Room enough to hold what a byte of Flate data can decode to, with the header's table.
const MAX_RATIO: u64 = 2048;

pub(crate) struct Built {
    pub(crate) container: Container,
    pub(crate) index: Index<Vec<u8>>,
    pub(crate) repair: Option<crate::Repair>,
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
    kept: HashMap<u32, Kept>,
    evictable: BTreeMap<u64, u32>,
    clock: u64,
    pub(crate) used: u64,
    /// The members of each container, and of all of them.
    members: Option<(HashMap<u32, u64>, u64)>,
}

impl Indexes {
    pub(crate) fn get(&mut self, container: u32) -> Option<&Result<Box<Built>>> {
        let kept = self.kept.get_mut(&container)?;
        if let Some(used_at) = &mut kept.used_at {
            self.evictable.remove(used_at);
            self.clock += 1;
            *used_at = self.clock;
            self.evictable.insert(self.clock, container);
        }
        Some(&kept.built)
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
                *each.entry(container).or_default() += run;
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

    /// Makes room for the index of a container with `input_len` bytes of raw data, and says how
    /// many bytes it may have.
    pub(crate) fn reserve(
        &mut self,
        container: u32,
        input_len: u64,
        table: &Table,
        allowance: u64,
    ) -> u64 {
        let most = input_len.saturating_mul(MAX_RATIO).saturating_add(OVERHEAD);
        let wanted = self.share(container, table, allowance).max(allowance / 8).min(most);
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
        let size = OVERHEAD + built.as_ref().map_or(0, |built| built.index.used_bytes() as u64);
        // `get` gives an evictable entry its first real key.
        let used_at = (size > self.share(container, table, allowance)).then_some(0);
        self.used += size;
        self.kept.insert(container, Kept { built, size, used_at });
        self.get(container);
    }
}
