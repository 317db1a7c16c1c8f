//! The record of one wanted object, and how header entries fix its extent.
//!
//! An object ends at the least greater offset in the header, so its end is not in its own entry.
//! There are two ways to find it:
//!
//! - **As the header goes by** ([`Latest`]). While offsets ascend, the end is the next greater one.
//! - **In a second scan** ([`bound`]), once the slots are sorted by start. That is right for any order.
//!
//! Slots that share a start form a *group*, and it is enough that one of them learns the end. No two
//! of them know different ends. While offsets ascend, the next greater one is the same for all. The
//! second scan begins with every end forgotten, and tells only the last slot of each group.
//! `collect.rs` makes that scan if the offsets did not ascend, or if a group [`lacks_an_end`].

use crate::scanner::Entry;
use core::num::NonZeroU64;
use core::ops::Range;
use pdfbound_core::Cause;

/// Where an object lies in the decoded stream, according to the header.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The position of its first byte.
    pub start: u64,
    /// The position after its last, or `None` if it runs to the end of the data.
    pub end: Option<u64>,
}

/// The entry that was chosen for a slot.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub(crate) index: u32,
    extent: Extent,
}

/// A slot is `Wanted`, then `Chosen` if the header has its number, and then one of the last three.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum SlotState {
    #[default]
    Wanted,
    /// `end` is the least greater start that the slot has been shown.
    Chosen {
        index: u32,
        start: u64,
        end: Option<NonZeroU64>,
    },
    /// The object is at this place in the store.
    Stored {
        at: usize,
        len: usize,
    },
    /// The object is over the container's limit.
    TooLarge,
    Failed(Cause),
}

/// Room for one object of a [`Lookup`](crate::Lookup) or a [`Walk`](crate::Walk): 48 bytes at most.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    pub(crate) number: u64,
    /// The index that the cross-reference stream gives.
    pub(crate) hint: Option<u32>,
    /// The place that the caller gave the slot.
    pub(crate) order: u32,
    pub(crate) state: SlotState,
}

const _: () = assert!(size_of::<Slot>() <= 48);

impl Slot {
    /// Asks for object `number`. The entry at `index`, from the cross-reference stream, wins if it
    /// has that number; otherwise the first entry that has it.
    pub fn new(number: u64, index: Option<u64>) -> Self {
        let hint = index.and_then(|index| u32::try_from(index).ok());
        Self { number, hint, order: 0, state: SlotState::Wanted }
    }

    pub(crate) fn choose(&mut self, Entry { index, start, .. }: Entry) {
        self.state = SlotState::Chosen { index, start, end: None };
    }

    /// The chosen entry, until the object is settled.
    pub(crate) fn choice(&self) -> Option<Choice> {
        let SlotState::Chosen { index, start, end } = self.state else { return None };
        Some(Choice { index, extent: Extent { start, end: end.map(NonZeroU64::get) } })
    }

    /// The order of the data. Slots with no entry come last.
    pub(crate) fn by_start(&self) -> (u64, u32) {
        self.choice().map_or((u64::MAX, 0), |choice| (choice.extent.start, choice.index))
    }

    pub(crate) fn by_number(&self) -> (u64, Option<u32>) {
        (self.number, self.hint)
    }

    /// Ends the object at `end`, which is after its start, unless it is known to end sooner.
    fn end_by(&mut self, end: u64) {
        if let SlotState::Chosen { end: known, .. } = &mut self.state
            && known.is_none_or(|known| end < known.get())
        {
            *known = NonZeroU64::new(end);
        }
    }

    pub(crate) fn forget_end(&mut self) {
        if let SlotState::Chosen { end, .. } = &mut self.state {
            *end = None;
        }
    }
}

/// The slots that chose an entry last. They lie side by side, and wait for a greater offset.
#[derive(Default)]
pub(crate) struct Latest {
    pub(crate) places: Range<usize>,
    pub(crate) start: u64,
}

impl Latest {
    /// Ends their object at `entry`, if that starts later.
    #[inline]
    pub(crate) fn end_at(&mut self, slots: &mut [Slot], entry: Entry) {
        if entry.start > self.start {
            let Range { start, end } = core::mem::take(&mut self.places);
            for slot in slots.iter_mut().take(end).skip(start) {
                slot.end_by(entry.start);
            }
        }
    }
}

/// Lets `entry` end the group that starts last before it. Slots are sorted [by start](Slot::by_start).
/// No earlier group can end at `entry`, since that one starts sooner.
pub(crate) fn bound(slots: &mut [Slot], entry: Entry) {
    let before = slots.partition_point(|slot| slot.by_start() < (entry.start, 0));
    if let Some(slot) = before.checked_sub(1).and_then(|last| slots.get_mut(last)) {
        slot.end_by(entry.start);
    }
}

/// Slots that share a start, and so an object.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) len: usize,
    pub(crate) extent: Extent,
}

impl Group {
    /// The first group of `slots`, which are sorted by start. `None` if no slot has an entry.
    #[inline]
    pub(crate) fn first(slots: &[Slot]) -> Option<Self> {
        let start = slots.first()?.choice()?.extent.start;
        let mut group = Self { len: 0, extent: Extent { start, end: None } };
        for choice in slots.iter().map_while(Slot::choice).take_while(|it| it.extent.start == start)
        {
            group.len += 1;
            group.extent.end = group.extent.end.or(choice.extent.end);
        }
        Some(group)
    }
}

/// Whether a group of `slots` has no end, although the header has a greater start. That happens if
/// the one slot that knew it went on to the entry at its hint.
pub(crate) fn lacks_an_end(mut slots: &[Slot], greatest_start: Option<u64>) -> bool {
    while let Some(Group { len, extent }) = Group::first(slots) {
        if extent.end.is_none() && Some(extent.start) < greatest_start {
            return true;
        }
        slots = slots.get(len..).unwrap_or(&[]);
    }
    false
}
