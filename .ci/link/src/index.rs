//! The index's calls that need no allocator. It is no part of the base, and is proved only at
//! `opt-level` 3.

use super::{any, any_value, bytes, memory, pull};
use pdfbound_core::{Error, Lent};
use pdfbound_index::{IndexBuilder, IndexedLookup, Numbers};

pub fn everything() -> Result<(), Error> {
    let container = any_value();
    pull(&mut Numbers::new(container, memory(), |index, number| _ = any((index, number)))?)?;

    let mut builder = IndexBuilder::new(container, bytes(), memory())?;
    pull(&mut builder)?;
    let index = any(any(builder).finish()?.map(any));
    any((index.access(), index.used_bytes()));

    let (index, store) = (any(index.borrowed()), Lent::new(bytes()));
    let mut lookup = IndexedLookup::new(container, index, any_value(), memory(), store)?;
    any(&mut lookup).look_up(any_value());
    pull(&mut lookup)?;
    any(any(&lookup).object()?);
    Ok(())
}
