//! Seeking in RC4, whose key stream can only be made from its start.
//!
//! The `rc4` crate cannot copy a state, so there are no fixed points to resume from. Two bounded
//! things stand in for them:
//!
//! - Each state is parked where it stopped, and a seek moves the nearest one before it. A new state
//!   starts only if none is before. Scattered seeks thus spread states over the stream, and each
//!   steps over a small part of it.
//! - The latest pages of key stream are kept, those stepped over too. A reader that works backwards
//!   thus starts a new state only once for all of them.
//!
//! Together they take at most about 400 KiB, and less for a short stream.

use super::key::ShortKey;
use super::price;
use pdfbound::{Budget, Error};
use rc4::{Rc4, StreamCipher};
use std::collections::VecDeque;

const PAGE_LEN: u64 = 4096;
const MAX_PAGES: usize = 64;
const MAX_STATES: usize = 256;

struct Page {
    number: u64,
    bytes: Vec<u8>,
}

struct State {
    next_page: u64,
    rc4: Box<Rc4>,
}

pub(super) struct Keystream {
    key: ShortKey,
    len: u64,
    /// The oldest first.
    pages: VecDeque<Page>,
    /// In the order of `next_page`.
    parked: Vec<State>,
}

impl Keystream {
    pub(super) fn new(key: ShortKey, len: u64) -> Self {
        Self { key, len, pages: VecDeque::new(), parked: Vec::new() }
    }

    /// The most that is kept for a stream of `len` bytes.
    pub(super) fn max_memory_bytes(len: u64) -> u64 {
        let pages = len.div_ceil(PAGE_LEN);
        let state_bytes = (size_of::<State>() + size_of::<Rc4>()) as u64;
        len.min(MAX_PAGES as u64 * PAGE_LEN) + pages.min(MAX_STATES as u64) * state_bytes
    }

    /// XORs `data` with the key stream from `offset` on.
    pub(super) fn apply(
        &mut self,
        mut offset: u64,
        mut data: &mut [u8],
        budget: &Budget,
    ) -> Result<(), Error> {
        while !data.is_empty() && offset < self.len {
            let key = &self.page(offset / PAGE_LEN, budget)?[(offset % PAGE_LEN) as usize..];
            let (now, later) = data.split_at_mut(key.len().min(data.len()));
            budget.charge_work(price::RC4_PAGE + now.len() as u64 / price::APPLIED_PER_UNIT)?;
            for (byte, key) in now.iter_mut().zip(key) {
                *byte ^= key;
            }
            offset += now.len() as u64;
            data = later;
        }
        Ok(())
    }

    fn page(&mut self, number: u64, budget: &Budget) -> Result<&[u8], Error> {
        if let Some(index) = self.pages.iter().rposition(|page| page.number == number) {
            return Ok(&self.pages[index].bytes);
        }
        let mut state = self.take_state(number, budget)?;
        while state.next_page <= number {
            self.make_page(&mut state, budget)?;
        }
        self.park(state);
        Ok(&self.pages[self.pages.len() - 1].bytes)
    }

    /// The nearest state that has not passed `page`.
    fn take_state(&mut self, page: u64, budget: &Budget) -> Result<State, Error> {
        let usable = self.parked.partition_point(|state| state.next_page <= page);
        if let Some(nearest) = usable.checked_sub(1) {
            return Ok(self.parked.remove(nearest));
        }
        budget.charge_work(price::RC4_SET_UP)?;
        Ok(State { next_page: 0, rc4: Box::new(self.key.rc4()) })
    }

    /// Adds the state's next page to those kept, in place of the oldest if they are many.
    fn make_page(&mut self, state: &mut State, budget: &Budget) -> Result<(), Error> {
        let len = PAGE_LEN.min(self.len - state.next_page * PAGE_LEN);
        budget.charge_work(len * price::RC4_BYTE)?;
        let oldest = if self.pages.len() == MAX_PAGES { self.pages.pop_front() } else { None };
        let mut bytes = oldest.map_or_else(Vec::new, |page| page.bytes);
        bytes.resize(len as usize, 0);
        state.rc4.write_keystream(&mut bytes);
        self.pages.push_back(Page { number: state.next_page, bytes });
        state.next_page += 1;
        Ok(())
    }

    /// Of too many states, the one that is nearest to the one before it goes: it saves the least.
    fn park(&mut self, state: State) {
        let place = self.parked.partition_point(|other| other.next_page < state.next_page);
        self.parked.insert(place, state);
        if self.parked.len() > MAX_STATES {
            let gap =
                |&index: &usize| self.parked[index].next_page - self.parked[index - 1].next_page;
            if let Some(least) = (1..self.parked.len()).min_by_key(gap) {
                self.parked.remove(least);
            }
        }
    }
}
