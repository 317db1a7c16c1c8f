//! Shares one allowance of memory among the indexes of a document's containers.
//!
//! Each container has a share in proportion to its members. An index within its share is never
//! dropped, so a stream of small containers cannot push out the index that was dear to build. One
//! that is over its share stays while there is room, and the least recently used goes first.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::mem::replace;

/// One part in this many of the allowance is nobody's share, unless there is only one container. Any
/// container may use that much for a while.
const COMMON_SHARE: u64 = 8;

struct Kept<V> {
    /// `None` while it is lent.
    value: Option<V>,
    size: u64,
    /// Its key in `evictable`, if it is over its share.
    used_at: Option<u64>,
}

/// What is known of one container. It stays when the value is dropped.
struct Record<V> {
    members: u64,
    /// Whether it has been decoded to its end, and so is paid for.
    is_paid: bool,
    kept: Option<Box<Kept<V>>>,
}

/// The values that are kept for containers, by the containers' numbers.
pub(super) struct Shelf<V> {
    allowance: u64,
    records: BTreeMap<u64, Record<V>>,
    all_members: u64,
    evictable: BTreeMap<u64, u64>,
    clock: u64,
    used: u64,
}

impl<V> Shelf<V> {
    pub(super) fn new(allowance: u64) -> Self {
        Self {
            allowance,
            records: BTreeMap::new(),
            all_members: 0,
            evictable: BTreeMap::new(),
            clock: 0,
            used: 0,
        }
    }

    pub(super) fn used(&self) -> u64 {
        self.used
    }

    fn record(&mut self, container: u64) -> &mut Record<V> {
        self.records.entry(container).or_insert(Record { members: 0, is_paid: false, kept: None })
    }

    fn kept(&mut self, container: u64) -> Option<&mut Kept<V>> {
        self.records.get_mut(&container)?.kept.as_deref_mut()
    }

    pub(super) fn is_paid(&self, container: u64) -> bool {
        self.records.get(&container).is_some_and(|record| record.is_paid)
    }

    pub(super) fn set_paid(&mut self, container: u64, is_paid: bool) {
        self.record(container).is_paid = is_paid;
    }

    /// Takes the container of each member.
    pub(super) fn share_by(&mut self, members: impl Iterator<Item = u64>) {
        self.records.values_mut().for_each(|record| record.members = 0);
        self.all_members = 0;
        let mut members = members.peekable();
        while let Some(container) = members.next() {
            let run = 1 + core::iter::from_fn(|| members.next_if_eq(&container)).count() as u64;
            self.record(container).members += run;
            self.all_members += run;
        }
    }

    fn share(&self, container: u64) -> u64 {
        match self.records.get(&container).map_or(0, |record| record.members) {
            0 => 0,
            own if own == self.all_members => self.allowance,
            own => {
                // This is `shared * own / all`, in parts that do not overflow.
                let (shared, all) =
                    (self.allowance - self.allowance / COMMON_SHARE, self.all_members);
                shared / all * own + (shared % all).saturating_mul(own) / all
            }
        }
    }

    /// Makes room for the value of a container, and says how many bytes it may have.
    pub(super) fn reserve(&mut self, container: u64) -> u64 {
        self.remove(container);
        // With no shares at all, two large containers can still be kept at once.
        let common = self.allowance / if self.all_members == 0 { 2 } else { COMMON_SHARE };
        let wanted = self.share(container).max(common);
        while self.used.saturating_add(wanted) > self.allowance
            && let Some((_, &oldest)) = self.evictable.first_key_value()
        {
            self.remove(oldest);
        }
        wanted.min(self.allowance.saturating_sub(self.used))
    }

    fn remove(&mut self, container: u64) {
        if let Some(kept) = self.record(container).kept.take() {
            self.used -= kept.size;
            if let Some(used_at) = kept.used_at {
                self.evictable.remove(&used_at);
            }
        }
    }

    /// Keeps `value`, which takes `size` bytes, as the one that was used last.
    pub(super) fn put(&mut self, container: u64, value: V, size: u64) {
        self.clock += 1;
        let used_at = (size > self.share(container)).then_some(self.clock);
        let empty = || Box::new(Kept { value: None, size: 0, used_at: None });
        let kept = self.record(container).kept.get_or_insert_with(empty);
        kept.value = Some(value);
        let (old_size, old_key) =
            (replace(&mut kept.size, size), replace(&mut kept.used_at, used_at));
        self.used = self.used - old_size + size;
        if let Some(key) = old_key {
            self.evictable.remove(&key);
        }
        if let Some(key) = used_at {
            self.evictable.insert(key, container);
        }
    }

    pub(super) fn get(&mut self, container: u64) -> Option<&mut V> {
        self.kept(container)?.value.as_mut()
    }

    /// Lends a value. It counts as used until it is put back, or its room is reserved anew.
    pub(super) fn take(&mut self, container: u64) -> Option<V> {
        self.kept(container)?.value.take()
    }
}
