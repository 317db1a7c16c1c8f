//! What a host says about an object stream.

use crate::boundary::{create, required};
use crate::error::{Failure, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use crate::plan::pdfbound_plan;
use pdfbound::Container;
use std::mem::MaybeUninit;

/// The usual limit on the size of one object: 16 MiB.
pub const PDFBOUND_DEFAULT_MAX_OBJECT: u64 = 16_777_216;
const _: () = assert!(PDFBOUND_DEFAULT_MAX_OBJECT == Container::DEFAULT_MAX_OBJECT);

/// An object stream: its filters, where its raw data lies, and its /N and /First.
pub struct pdfbound_container(pub(crate) Container);

/// Describes the object stream whose raw data is the `length` bytes at `offset` of the host's
/// source. It checks `n` and `first`, in constant time. An object of more than `max_object` bytes
/// is refused when it is looked up. The plan must not be one that only counts.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_container_new(
    plan: Option<&pdfbound_plan>,
    offset: u64,
    length: u64,
    n: i64,
    first: i64,
    max_object: u64,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_container>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let end =
            offset.checked_add(length).ok_or(Failure::Misuse("`offset + length` overflows"))?;
        let container = Container::new(required(plan, "plan")?.plan, offset..end, n, first)?;
        Ok(pdfbound_container(container.with_max_object(max_object)))
    })
}

/// Frees the handle. Lookups and indexes have their own copy.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_container_free(container: Option<Box<pdfbound_container>>) {
    drop(container);
}
