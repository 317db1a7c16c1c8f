//! What a parser with `alloc` and no `std` does with the library. `.ci/run` builds it for a target
//! that has no `std`, and runs its test on the host, with the same features.
#![no_std]

extern crate alloc;

use alloc::vec::Vec;
use pdfbound::{Container, Containers, Error, Filter, Handle, Settings};

/// Decodes an object stream with `/N 2` and `/First 8`, and then takes object 8 out of it.
pub fn read(filter: &[u8], raw: &[u8]) -> Result<[Vec<u8>; 2], Error> {
    let handle = Handle::new(Settings::default());
    let filters = [Filter::named(filter)?];
    let whole = handle.decode(&filters, raw)?;
    let container = Container::new(handle.plan(&filters)?, 0..raw.len() as u64, 2, 8)?;
    let object = Containers::new(handle).object(5, &container, raw, 8, Some(1))?;
    Ok([whole.bytes, object.bytes])
}

#[test]
fn a_handle_decodes_and_looks_up() {
    let raw = b"37203020382035 20 286f6e6529 2874776f29>";
    let [whole, object] = read(b"ASCIIHexDecode", raw).unwrap();
    assert_eq!((&whole[..], &object[..]), (&b"7 0 8 5 (one)(two)"[..], &b"(two)"[..]));
}
