//! The record of one wanted object, and how header entries fix its extent.
//!
//! A slot goes through these states, from left to right:
//!
//! ```text
//! Wanted ── its entry ──▶ Open ── a greater offset ──▶ Bounded ── its bytes ──▶ Stored or refused
//! ```
//!
//! An object's end is not in its own entry, hence `Open`. The last object stays so until the data
//! ends. A slot goes back to `Open` if the entry at its hint turns up after another with its number,
//! or if the offsets prove not to ascend.

use crate::scanner::Entry;
use pdfbound_core::Cause;

/// Where an object lies in the decoded stream, according to the header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) start: u64,
    /// `None` if it runs to the end of the data.
    pub(crate) end: Option<u64>,
}

/// `index` is that of the entry that was chosen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum State {
    #[default]
    Wanted,
    /// `below` is the next slot in [`OpenEnds`].
    Open {
        index: u32,
        start: u64,
        below: Option<u32>,
    },
    Bounded {
        index: u32,
        start: u64,
        end: u64,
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
    pub(crate) state: State,
}

const _: () = assert!(size_of::<Slot>() <= 48);

impl Slot {
    /// Asks for object `number`. The entry at `index`, from the cross-reference stream, wins if it
    /// has that number; otherwise the first entry that has it.
    pub fn new(number: u64, index: Option<u64>) -> Self {
        let hint = index.and_then(|index| u32::try_from(index).ok());
        Self { number, hint, order: 0, state: State::Wanted }
    }

    /// The extent of the chosen entry, until the object is settled.
    pub(crate) fn extent(&self) -> Option<Extent> {
        match self.state {
            State::Open { start, .. } => Some(Extent { start, end: None }),
            State::Bounded { start, end, .. } => Some(Extent { start, end: Some(end) }),
            State::Wanted | State::Stored { .. } | State::TooLarge | State::Failed(_) => None,
        }
    }

    /// The index of the chosen entry, until the object is settled.
    pub(crate) fn index(&self) -> Option<u32> {
        match self.state {
            State::Open { index, .. } | State::Bounded { index, .. } => Some(index),
            State::Wanted | State::Stored { .. } | State::TooLarge | State::Failed(_) => None,
        }
    }

    /// The order of the data. Slots with no entry come last.
    pub(crate) fn by_start(&self) -> (u64, u32) {
        match self.state {
            State::Open { index, start, .. } | State::Bounded { index, start, .. } => {
                (start, index)
            }
            State::Wanted | State::Stored { .. } | State::TooLarge | State::Failed(_) => {
                (u64::MAX, 0)
            }
        }
    }

    pub(crate) fn by_number(&self) -> (u64, Option<u32>) {
        (self.number, self.hint)
    }

    /// Ends the object at `end`, unless it is known to end sooner.
    fn end_by(&mut self, end: u64) {
        match &mut self.state {
            &mut State::Open { index, start, .. } => {
                self.state = State::Bounded { index, start, end };
            }
            State::Bounded { end: known, .. } => *known = end.min(*known),
            State::Wanted | State::Stored { .. } | State::TooLarge | State::Failed(_) => {}
        }
    }

    pub(crate) fn forget_end(&mut self) {
        if let State::Bounded { index, start, .. } = self.state {
            self.state = State::Open { index, start, below: None };
        }
    }
}

/// A stack of the slots that are `Open`, linked through the slots themselves. While offsets ascend,
/// the next greater one ends them all. If they turn out not to, [`bound`] works the ends out again.
#[derive(Clone, Copy, Default)]
pub(crate) struct OpenEnds {
    top: Option<u32>,
}

impl OpenEnds {
    /// Ends the open objects that start before `entry`.
    pub(crate) fn close(&mut self, slots: &mut [Slot], entry: Entry) {
        while let Some(slot) = self.top.and_then(|top| slots.get_mut(top as usize))
            && let State::Open { start, below, .. } = slot.state
            && start < entry.start
        {
            slot.end_by(entry.start);
            self.top = below;
        }
    }

    /// Gives `entry` to `slot`, which is at `place` among the slots.
    pub(crate) fn assign(&mut self, slot: &mut Slot, place: usize, entry: Entry) {
        let below = match slot.state {
            // It is on the stack already.
            State::Open { below, .. } => below,
            _ => self.top.replace(place as u32),
        };
        slot.state = State::Open { index: entry.index, start: entry.start, below };
    }

    /// Gives `entry` to the slots that want it. They are sorted [by number](Slot::by_number), and
    /// each is assigned at most twice, however often a number recurs.
    pub(crate) fn offer(&mut self, slots: &mut [Slot], entry: Entry) {
        self.close(slots, entry);
        let group = slots.partition_point(|slot| slot.number < entry.number);
        let Some(head) = slots.get(group).filter(|slot| slot.number == entry.number) else {
            return;
        };
        // The first entry with a number goes to all who want it, a later one only where hinted.
        let is_first = matches!(head.state, State::Wanted);
        let hinted = (entry.number, Some(entry.index));
        let from =
            if is_first { group } else { slots.partition_point(|slot| slot.by_number() < hinted) };
        for (place, slot) in slots.iter_mut().enumerate().skip(from) {
            let wants_it =
                if is_first { slot.number == entry.number } else { slot.by_number() == hinted };
            if !wants_it {
                break;
            }
            self.assign(slot, place, entry);
        }
    }
}

/// Lets `entry` end the object before it. Slots are sorted [by start](Slot::by_start). Of those that
/// share a start, only the last one's end is kept true.
pub(crate) fn bound(slots: &mut [Slot], entry: Entry) {
    let before = slots.partition_point(|slot| slot.by_start() < (entry.start, 0));
    if let Some(slot) = before.checked_sub(1).and_then(|last| slots.get_mut(last)) {
        slot.end_by(entry.start);
    }
}
