//! The starts of all entries in ascending order, for a header whose offsets do not ascend.
//!
//! An object ends at the least greater start. Without these, each lookup reads every entry to find it.

use crate::table::Table;
use pdfbound_objstm::parts::sort;

pub(crate) const START_BYTES: usize = size_of::<u32>();

fn read(record: &[u8; START_BYTES]) -> u32 {
    u32::from_ne_bytes(*record)
}

/// Fills `region` from `table`, whose starts all fit in a record. Returns a bound on the
/// moves that it took.
pub(crate) fn fill(region: &mut [u8], table: Table) -> u64 {
    let (records, _) = region.as_chunks_mut();
    for (record, entry) in records.iter_mut().zip(table.entries()) {
        *record = (entry.start as u32).to_ne_bytes();
    }
    sort(records, read)
}

/// The least start in `region` that is greater than `start`.
pub(crate) fn after(region: &[u8], start: u64) -> Option<u64> {
    let (records, _) = region.as_chunks();
    let place = records.partition_point(|record| u64::from(read(record)) <= start);
    records.get(place).map(|record| read(record).into())
}
