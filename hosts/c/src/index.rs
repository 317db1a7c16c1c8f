//! An object stream's index: built in one pass, then shared by lookups.

use crate::boundary::{array, call, create, get, nth_repair, required};
use crate::budget::pdfbound_budget;
use crate::container::pdfbound_container;
use crate::error::{Failure, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use crate::progress::Progress;
use crate::pull::{pdfbound_range, pdfbound_summary};
use pdfbound::objects::{SharedIndex, SharedLookup, Summary};
use pdfbound::{Cause, OwnedIndex, Pull, Slot};
use std::mem::MaybeUninit;

/// The usual memory for an index: 8 MiB.
pub const PDFBOUND_DEFAULT_INDEX_MEMORY: usize = 8_388_608;

/// What one pass learnt about a container, so that each later lookup decodes only a small part. It
/// keeps what its last lookups decoded, so lookups in order decode the container about once together.
pub struct pdfbound_index {
    /// The pass, until it has ended well.
    building: Option<OwnedIndex>,
    built: Option<SharedIndex>,
    summary: Summary,
    max_object: u64,
    budget: pdfbound_budget,
    progress: Progress,
}

impl pdfbound_index {
    pub(crate) fn look_up(&self, slot: Slot) -> Result<SharedLookup, Failure> {
        self.progress.check()?;
        Ok(self.built.as_ref().ok_or(Cause::OutOfOrder)?.look_up(slot, self.max_object)?)
    }

    fn feed(&mut self, input: &[u8]) -> Result<(), Failure> {
        self.progress.check()?;
        let pass = self.building.as_mut().ok_or(Failure::Misuse("the index is already built"))?;
        let fed = self.progress.advance(|| {
            pass.feed(&self.budget.get(), input)?;
            Ok(pass.wants().is_none())
        });
        self.summary = pass.summary().clone();
        fed?;
        if self.progress.has_ended() {
            self.built = self.building.take().map(SharedIndex::new).transpose()?;
        }
        Ok(())
    }
}

/// Sets up the pass that builds an index, and charges it to `budget`. It allocates what the
/// container turns out to need, up to `index_memory` bytes. Any size works: less memory makes each
/// lookup decode more.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_index_new(
    container: Option<&pdfbound_container>,
    budget: Option<&pdfbound_budget>,
    index_memory: usize,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_index>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let (container, budget) = (required(container, "container")?, required(budget, "budget")?);
        if isize::try_from(index_memory).is_err() {
            return Err(Failure::Misuse("`index_memory` is negative or too large"));
        }
        Ok(pdfbound_index {
            building: Some(OwnedIndex::new(&container.0, index_memory as u64)?),
            built: None,
            summary: Summary::default(),
            max_object: container.0.max_object(),
            budget: budget.clone(),
            progress: Progress::default(),
        })
    })
}

/// The bytes that the pass wants next.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_index_wants(
    index: Option<&pdfbound_index>,
    result: Option<&mut MaybeUninit<pdfbound_range>>,
) -> pdfbound_outcome {
    get(index, result, |index| {
        Some(pdfbound_range::new(index.building.as_ref().and_then(Pull::wants), &index.progress))
    })
}

/// Takes bytes, by the rules of `pdfbound_lookup_feed`.
///
/// # Safety
/// `input` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_index_feed(
    index: Option<&mut pdfbound_index>,
    input: *const u8,
    len: usize,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    // SAFETY: the caller vouches for `len` bytes during this call.
    call(error, || required(index, "index")?.feed(unsafe { array(input, len, "input") }?))
}

/// The account of the pass so far. It stays readable after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_index_summary(
    index: Option<&pdfbound_index>,
    result: Option<&mut MaybeUninit<pdfbound_summary>>,
) -> pdfbound_outcome {
    get(index, result, |index| Some(pdfbound_summary::new(&index.summary, &index.progress)))
}

/// The repair at `place`, which is below the summary's `repairs`.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_index_repair(
    index: Option<&pdfbound_index>,
    place: usize,
    result: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    get(index, result, |index| nth_repair(index.summary.repairs(), place))
}

/// Frees the handle. Lookups that use the index keep its memory until they are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_index_free(index: Option<Box<pdfbound_index>>) {
    drop(index);
}
