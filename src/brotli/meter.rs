//! The allocator that the Brotli crate is given. It is also the meter of the crate's tables.
//!
//! A meta-block can ask for hundreds of prefix codes and a large context map, at a few bits each,
//! and then yield one byte. The crate reads any number of meta-blocks in a call, and reports none.
//! But it borrows a cell mutably each time that it fills a code or a map, and the cells are ours.

use alloc::sync::Arc;
use alloc::vec::Vec;
use brotli_decompressor::{Allocator, HuffmanCode, SliceWrapper, SliceWrapperMut};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Reading a prefix code, and building its table.
const PREFIX_CODE: u64 = 1536;
/// One pass over an entry of a context map.
const MAP_ENTRY: u64 = 4;
/// Bytes of a new cell that one unit clears.
const CLEARED_PER_UNIT: usize = 8;
/// Smaller cells are free. The size of a very small window depends on how the input is cut.
const FREE_BYTES: usize = 4096;

/// A map has 64 entries for each kind of literal block (RFC 7932, 7.3), and there are up to 256.
const CONTEXTS: usize = 64;
const MAX_MAP: usize = 256 * CONTEXTS;

/// Clones share their totals.
#[derive(Clone, Default)]
pub(super) struct Meter(Arc<Totals>);

#[derive(Default)]
struct Totals {
    /// It saturates. Some targets have no wider atomics.
    work: AtomicUsize,
    bytes: AtomicUsize,
    peak_bytes: AtomicUsize,
}

impl Meter {
    /// The work since the last call.
    pub(super) fn take_work(&self) -> u64 {
        self.0.work.swap(0, Relaxed) as u64
    }

    pub(super) fn peak_bytes(&self) -> usize {
        self.0.peak_bytes.load(Relaxed)
    }

    fn charge(&self, units: u64) {
        let units = usize::try_from(units).unwrap_or(usize::MAX);
        // One decoder has all the clones, so nothing comes between the load and the store.
        self.0.work.store(self.0.work.load(Relaxed).saturating_add(units), Relaxed);
    }
}

/// What the crate keeps in cells.
pub(super) trait Item: Clone + Default {
    /// The price of each mutable borrow of a cell of `len` of these, if it has one.
    fn price(len: usize) -> Option<u64>;
}

impl Item for HuffmanCode {
    fn price(_: usize) -> Option<u64> {
        Some(PREFIX_CODE)
    }
}

/// The offsets of the tables.
impl Item for u32 {
    fn price(_: usize) -> Option<u64> {
        None
    }
}

/// Maps, and the window. That is a power of two with some slack, and so never the length of a map.
impl Item for u8 {
    fn price(len: usize) -> Option<u64> {
        let is_map = len <= MAX_MAP && len.is_multiple_of(CONTEXTS);
        is_map.then_some(len as u64 * MAP_ENTRY)
    }
}

#[derive(Default)]
pub(super) struct Cell<T> {
    items: Vec<T>,
    toll: Option<Toll>,
}

struct Toll {
    meter: Meter,
    price: u64,
}

impl<T> SliceWrapper<T> for Cell<T> {
    #[inline]
    fn slice(&self) -> &[T] {
        &self.items
    }
}

impl<T> SliceWrapperMut<T> for Cell<T> {
    #[inline]
    fn slice_mut(&mut self) -> &mut [T] {
        if let Some(toll) = &self.toll {
            toll.meter.charge(toll.price);
        }
        &mut self.items
    }
}

impl<T: Item> Allocator<T> for Meter {
    type AllocatedMemory = Cell<T>;

    /// The crate takes an empty cell for a refusal.
    fn alloc_cell(&mut self, len: usize) -> Cell<T> {
        let mut items = Vec::new();
        if items.try_reserve_exact(len).is_err() {
            return Cell::default();
        }
        items.resize(len, T::default());

        let bytes = size_of_val(&items[..]);
        self.charge((bytes.saturating_sub(FREE_BYTES) / CLEARED_PER_UNIT) as u64);
        let held = self.0.bytes.fetch_add(bytes, Relaxed) + bytes;
        self.0.peak_bytes.fetch_max(held, Relaxed);
        Cell { items, toll: T::price(len).map(|price| Toll { meter: self.clone(), price }) }
    }

    fn free_cell(&mut self, cell: Cell<T>) {
        self.0.bytes.fetch_sub(size_of_val(&cell.items[..]), Relaxed);
    }
}
