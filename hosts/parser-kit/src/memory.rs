//! The meter for the settings' `max_memory`. A thing is priced first, and then built.

use crate::Result;
use pdfbound::Cause;
use pdfbound::outcomes::Setting;
use pdfbound_document::{Error, Value};
use std::cell::Cell;
use std::rc::Rc;

/// What an allocator may add to a block.
const BLOCK: u64 = 32;
/// A dictionary's entry apart from its value: the key, its hash, and its place in the table.
const ENTRY: u64 = 48;

/// The most that either host builds from a byte that is not in a string. The worst is lopdf's `[]`:
/// an object of 120 bytes in a list that may be half empty, and room for four more.
pub(crate) const PER_LOOSE_BYTE: u64 = 400;

/// The bytes that one document may still take. Clones share them.
#[derive(Clone, Debug)]
pub struct Memory {
    limit: u64,
    room: Rc<Cell<u64>>,
}

impl Memory {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, room: Rc::new(Cell::new(limit)) }
    }

    /// Fails unless there is room for `bytes`. It suits what is freed before the next call.
    pub fn check(&self, bytes: u64) -> Result<()> {
        if bytes <= self.room.get() { Ok(()) } else { Err(self.over_the_limit()) }
    }

    fn over_the_limit(&self) -> Error {
        let error = pdfbound::Error::over(Cause::StructureLimit, Setting::MaxMemory, self.limit);
        error.saying("the parser would need more memory than it may have").into()
    }

    /// Takes `bytes` for as long as the document is read.
    pub fn spend(&self, bytes: u64) -> Result<()> {
        self.check(bytes)?;
        self.room.set(self.room.get() - bytes);
        Ok(())
    }

    /// Takes `bytes` until the lease is dropped.
    pub fn lease(&self, bytes: u64) -> Result<Lease> {
        self.spend(bytes)?;
        Ok(Lease { memory: self.clone(), bytes })
    }

    pub(crate) fn is_half_full(&self) -> bool {
        self.room.get() < self.limit / 2
    }
}

/// Memory that is in use. Keep it beside what it pays for.
#[derive(Debug)]
#[must_use]
pub struct Lease {
    memory: Memory,
    bytes: u64,
}

impl Lease {
    /// Takes `bytes` more.
    pub fn grow(&mut self, bytes: u64) -> Result<()> {
        self.memory.spend(bytes)?;
        self.bytes += bytes;
        Ok(())
    }

    /// Makes room in `list` for `more` items, and pays for it.
    pub fn reserve<T>(&mut self, list: &mut Vec<T>, more: usize) -> Result<()> {
        let extra = self.pay_for_room(list.len(), list.capacity(), more, size_of::<T>())?;
        Ok(list.try_reserve_exact(extra)?)
    }

    /// Pays for a list to take `more` items, and returns how many to reserve. A list grows by a
    /// quarter, so that little of the limit goes to room that is never used.
    pub(crate) fn pay_for_room(
        &mut self,
        len: usize,
        capacity: usize,
        more: usize,
        item_bytes: usize,
    ) -> Result<usize> {
        if more <= capacity - len {
            return Ok(0);
        }
        let extra = more.max(len / 4).max(256);
        self.grow((extra - (capacity - len)) as u64 * item_bytes as u64)?;
        Ok(extra)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.memory.room.set(self.memory.room.get() + self.bytes);
    }
}

/// The memory of `value` as a tree in which each value takes `slot` bytes of its container. The
/// reader has limited its depth.
pub fn weigh(value: &Value, slot: usize) -> u64 {
    let block = |bytes: &Vec<u8>| BLOCK + bytes.capacity() as u64;
    let owned = match value {
        Value::Name(bytes) | Value::String(bytes) => block(bytes),
        Value::Array(items) => BLOCK + items.iter().map(|item| weigh(item, slot)).sum::<u64>(),
        Value::Dictionary(entries) => {
            let entries = entries.iter().map(|(key, item)| ENTRY + block(key) + weigh(item, slot));
            2 * BLOCK + entries.sum::<u64>()
        }
        _ => 0,
    };
    slot as u64 + owned
}

/// The memory of `value` as the reader has built it, in lists that may be half empty.
pub(crate) fn weigh_as_read(value: &Value) -> u64 {
    weigh(value, 3 * size_of::<Value>())
}
