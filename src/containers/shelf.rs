//! Shares one allowance of memory among the indexes of a document's containers.
//!
//! Each container has a share in proportion to its members. An index within its share is never
//! dropped, so a stream of small containers cannot push out the index that was dear to build. One
//! that is over its share stays while there is room, and the least recently used goes first.

use alloc::collections::BTreeMap;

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

/// The values that are kept for containers, by the containers' numbers.
pub(super) struct Shelf<V> {
    allowance: u64,
    /// The members of each container, and of all of them.
    members: BTreeMap<u64, u64>,
    all_members: u64,
    kept: BTreeMap<u64, Kept<V>>,
    evictable: BTreeMap<u64, u64>,
    clock: u64,
    used: u64,
}

impl<V> Shelf<V> {
    pub(super) fn new(allowance: u64) -> Self {
        Self {
            allowance,
            members: BTreeMap::new(),
            all_members: 0,
            kept: BTreeMap::new(),
            evictable: BTreeMap::new(),
            clock: 0,
            used: 0,
        }
    }

    pub(super) fn used(&self) -> u64 {
        self.used
    }

    /// Takes the container of each member.
    pub(super) fn share_by(&mut self, members: impl Iterator<Item = u64>) {
        self.members.clear();
        self.all_members = 0;
        let mut members = members.peekable();
        while let Some(container) = members.next() {
            let run = 1 + core::iter::from_fn(|| members.next_if_eq(&container)).count() as u64;
            *self.members.entry(container).or_default() += run;
            self.all_members += run;
        }
    }

    fn share(&self, container: u64) -> u64 {
        match self.members.get(&container) {
            None => 0,
            Some(&own) if own == self.all_members => self.allowance,
            Some(&own) => {
                let shared = u128::from(self.allowance - self.allowance / COMMON_SHARE);
                (shared * u128::from(own) / u128::from(self.all_members)) as u64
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
        if let Some(kept) = self.kept.remove(&container) {
            self.used -= kept.size;
            if let Some(used_at) = kept.used_at {
                self.evictable.remove(&used_at);
            }
        }
    }

    /// Keeps `value`, which takes `size` bytes, as the one that was used last.
    pub(super) fn put(&mut self, container: u64, value: V, size: u64) {
        let is_over_share = size > self.share(container);
        let kept =
            self.kept.entry(container).or_insert(Kept { value: None, size: 0, used_at: None });
        self.used = self.used - kept.size + size;
        kept.size = size;
        kept.value = Some(value);
        if let Some(used_at) = kept.used_at.take() {
            self.evictable.remove(&used_at);
        }
        if is_over_share {
            self.clock += 1;
            kept.used_at = Some(self.clock);
            self.evictable.insert(self.clock, container);
        }
    }

    pub(super) fn get(&mut self, container: u64) -> Option<&mut V> {
        self.kept.get_mut(&container)?.value.as_mut()
    }

    /// Lends a value. It counts as used until it is put back, or its room is reserved anew.
    pub(super) fn take(&mut self, container: u64) -> Option<V> {
        self.kept.get_mut(&container)?.value.take()
    }
}
