//! Keeps what was made of recent objects, in bounded memory.

use std::collections::BTreeMap;

/// The weight of a generation, in values. One takes about 100 bytes.
const GENERATION: u64 = 1 << 16;
/// What an item weighs besides its values.
const ITEM: u64 = 4;

/// Items by object number, in two generations. When the young one is full, the old one is dropped. So
/// an item stays for as long as it is asked for once in each generation, however heavy it is.
pub(crate) struct Cache<T> {
    young: BTreeMap<u32, (T, u64)>,
    old: BTreeMap<u32, (T, u64)>,
    weight: u64,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { young: BTreeMap::new(), old: BTreeMap::new(), weight: 0 }
    }
}

impl<T: Clone> Cache<T> {
    pub(crate) fn get(&mut self, number: Option<u32>) -> Option<T> {
        if let Some((item, _)) = self.young.get(&number?) {
            return Some(item.clone());
        }
        let (item, weight) = self.old.remove(&number?)?;
        self.insert(number, &item, weight);
        Some(item)
    }

    /// Keeps `item`, if it has a number. It counts for half a generation at most.
    pub(crate) fn insert(&mut self, number: Option<u32>, item: &T, weight: u64) {
        let Some(number) = number else { return };
        if self.weight > GENERATION {
            self.old = std::mem::take(&mut self.young);
            self.weight = 0;
        }
        self.weight += ITEM + weight.min(GENERATION / 2);
        self.young.insert(number, (item.clone(), weight));
    }
}
