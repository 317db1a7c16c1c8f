//! The record of one wanted object, and how header entries fix its interval.

use crate::scanner::Entry;
use pdfbound_core::Cause;

/// The end of an object that runs to the end of the data, and the start of one not found.
pub(crate) const OPEN: u64 = u64::MAX;
const NO_SLOT: usize = usize::MAX;
/// The scanner never counts this far.
pub(crate) const NO_HINT: u32 = u32::MAX;

/// Room for one object of a [`Lookup`](crate::Lookup) or a [`Walk`](crate::Walk): 48 bytes at most.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    pub(crate) number: u64,
    pub(crate) start: u64,
    /// Once the slot is settled, the object's length.
    pub(crate) end: u64,
    /// During the header, the next slot whose end is open. Later, where the object's bytes are.
    pub(crate) at: usize,
    pub(crate) hint: u32,
    /// The index of the entry that was chosen.
    pub(crate) index: u32,
    /// The place that the caller gave the slot.
    pub(crate) order: u32,
    /// Why there is no object, once the slot is settled.
    pub(crate) fault: Option<Cause>,
}

impl Slot {
    /// Asks for object `number`. The entry at `index`, from the cross-reference stream, wins if it
    /// has that number; otherwise the first entry that has it.
    pub fn new(number: u64, index: Option<u64>) -> Self {
        let hint = index.and_then(|index| index.try_into().ok()).unwrap_or(NO_HINT);
        Self { number, hint, start: OPEN, end: OPEN, ..Self::default() }
    }
}

/// The slots whose end is still open, linked through `at`. While offsets ascend, the next greater
/// one ends them all. If offsets turn out not to, [`bound`] works the ends out again.
#[derive(Clone, Copy)]
pub(crate) struct OpenEnds(usize);

impl OpenEnds {
    pub(crate) const NONE: Self = Self(NO_SLOT);

    pub(crate) fn close(&mut self, slots: &mut [Slot], entry: Entry) {
        while let Some(slot) = slots.get_mut(self.0).filter(|slot| slot.start < entry.start) {
            (slot.end, self.0) = (entry.start, slot.at);
        }
    }

    pub(crate) fn assign(&mut self, slot: &mut Slot, place: usize, entry: Entry) {
        if slot.start == OPEN || slot.end != OPEN {
            (slot.at, self.0) = (self.0, place);
        }
        (slot.start, slot.end, slot.index) = (entry.start, OPEN, entry.index);
    }

    /// Gives `entry` to the slots that want it. They are sorted by number and hint, and each is
    /// assigned at most twice, however often a number recurs.
    pub(crate) fn offer(&mut self, slots: &mut [Slot], entry: Entry) {
        self.close(slots, entry);
        let group = slots.partition_point(|slot| slot.number < entry.number);
        let Some(head) = slots.get(group).filter(|slot| slot.number == entry.number) else {
            return;
        };
        let (is_first, key) = (head.start == OPEN, (entry.number, entry.index));
        let from =
            if is_first { group } else { slots.partition_point(|s| (s.number, s.hint) < key) };
        for (place, slot) in slots.iter_mut().enumerate().skip(from) {
            if slot.number != entry.number || !(is_first || slot.hint == entry.index) {
                break;
            }
            self.assign(slot, place, entry);
        }
    }
}

/// Lets `entry` end the object before it. Slots are sorted by start. Of those that share a start,
/// only the last one's end is kept true.
pub(crate) fn bound(slots: &mut [Slot], entry: Entry) {
    let before = slots.partition_point(|slot| slot.start < entry.start);
    if let Some(slot) = slots.get_mut(before.wrapping_sub(1)) {
        slot.end = slot.end.min(entry.start);
    }
}

/// A heapsort, because the sorts of `core` can panic. Returns a bound on the moves that it made.
pub(crate) fn sort(slots: &mut [Slot], key: fn(&Slot) -> (u64, u32)) -> u64 {
    let len = if slots.is_sorted_by_key(key) { 0 } else { slots.len() };
    for round in (1..len + len / 2).rev() {
        // The rounds from `len` up build the heap. Each later one moves its top to the end.
        let mut parent = round.saturating_sub(len);
        if let Ok([top, last]) = slots.get_disjoint_mut([0, round]) {
            core::mem::swap(top, last);
        }
        let heap = slots.get_mut(..round.min(len)).unwrap_or_default();
        loop {
            let left = 2 * parent + 1;
            let child = left + usize::from(heap.get(left + 1).map(key) > heap.get(left).map(key));
            match heap.get_disjoint_mut([parent, child]) {
                Ok([above, below]) if key(above) < key(below) => core::mem::swap(above, below),
                _ => break,
            }
            parent = child;
        }
    }
    len as u64 * u64::from((len | 1).ilog2())
}
