//! An object stream's index: built in one pass, then shared by lookups.

use crate::boundary::{array, call, create, get, nth_repair, required};
use crate::budget::pdfbound_budget;
use crate::container::pdfbound_container;
use crate::error::{Failure, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use crate::progress::Progress;
use crate::pull::{pdfbound_range, pdfbound_summary};
use pdfbound::{Cause, Container, Index, IndexBuilder, Pull, Summary, Workspace};
use std::mem::MaybeUninit;
use std::sync::Arc;

/// The usual memory for an index: 8 MiB.
pub const PDFBOUND_DEFAULT_INDEX_MEMORY: usize = 8_388_608;

/// A finished index's memory, which lasts until its last lookup is freed.
#[derive(Clone)]
pub(crate) struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// What one pass learnt about a container, so that each later lookup decodes only a small part.
pub struct pdfbound_index {
    pub(crate) container: Container,
    /// It is dropped, with its workspace, when the pass ends.
    builder: Option<IndexBuilder<Vec<u8>, Workspace>>,
    built: Option<Index<Shared>>,
    budget: pdfbound_budget,
    summary: Summary,
    progress: Progress,
}

impl pdfbound_index {
    pub(crate) fn built(&self) -> Result<Index<Shared>, Failure> {
        self.progress.check()?;
        Ok(self.built.clone().ok_or(Cause::OutOfOrder)?)
    }

    fn feed(&mut self, input: &[u8]) -> Result<(), Failure> {
        self.progress.check()?;
        let builder = self.builder.as_mut().ok_or(Failure::Misuse("the index is already built"))?;
        let fed = self.progress.advance(|| {
            builder.feed(self.budget.get(), input)?;
            Ok(builder.wants().is_none())
        });
        self.summary = builder.summary().clone();
        let ended = self.builder.take_if(|_| self.progress.has_ended());
        fed?;
        if let Some(builder) = ended {
            let index = builder.finish()?;
            let used = index.used_bytes();
            self.built = Some(index.map(|mut memory| {
                memory.truncate(used);
                memory.shrink_to_fit();
                Shared(Arc::new(memory))
            }));
        }
        Ok(())
    }
}

/// Sets up the pass that builds an index, and charges it to `budget`. It allocates `index_memory`
/// bytes now, and gives back what it did not need when the pass ends. Any size works: less memory
/// makes each lookup decode more.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_index_new(
    container: Option<&pdfbound_container>,
    budget: Option<&pdfbound_budget>,
    index_memory: usize,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_index>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let container = required(container, "container")?.0.clone();
        let budget = required(budget, "budget")?.clone();
        let mut space = Vec::new();
        let refused = Failure::Misuse("`index_memory` is more than can be allocated");
        space.try_reserve_exact(index_memory).map_err(|_| refused)?;
        space.resize(index_memory, 0);
        let builder = Some(IndexBuilder::new(&container, space, Workspace::new())?);
        let (summary, progress) = Default::default();
        Ok(pdfbound_index { container, builder, built: None, budget, summary, progress })
    })
}

/// The bytes that the pass wants next.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_index_wants(
    index: Option<&pdfbound_index>,
    result: Option<&mut MaybeUninit<pdfbound_range>>,
) -> pdfbound_outcome {
    get(index, result, |index| {
        Some(pdfbound_range::new(index.builder.as_ref().and_then(Pull::wants), &index.progress))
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
