//! Objects out of an object stream: any number in one pass, or one by way of an index.

use crate::boundary::{array, buffer, call, create, fill, get, nth_repair, required};
use crate::budget::pdfbound_budget;
use crate::container::pdfbound_container;
use crate::error::{Failure, PDFBOUND_NONE, pdfbound_error};
use crate::index::pdfbound_index;
use crate::outcome::pdfbound_outcome;
use crate::progress::Progress;
use crate::pull::{pdfbound_range, pdfbound_summary};
use pdfbound::objects::SharedLookup;
use pdfbound::{Cause, Error, Growing, Lookup, Pull, Slot, Workspace};
use std::mem::MaybeUninit;

/// Asks for one object.
#[repr(C)]
pub struct pdfbound_slot {
    /// The object's number.
    pub number: u64,
    /// Its index, from the cross-reference stream, or PDFBOUND_NONE. That entry wins if it has the
    /// number; otherwise the first entry that has it.
    pub index: u64,
}

impl pdfbound_slot {
    fn to_slot(&self) -> Slot {
        Slot::new(self.number, (self.index != PDFBOUND_NONE).then_some(self.index))
    }
}

trait Objects: Pull + Send + Sync {
    fn at(&self, place: usize) -> Result<&[u8], Error>;
}

impl Objects for Lookup<Vec<Slot>, Workspace, Growing<u8>> {
    fn at(&self, place: usize) -> Result<&[u8], Error> {
        self.object(place)
    }
}

impl Objects for SharedLookup {
    fn at(&self, place: usize) -> Result<&[u8], Error> {
        if place == 0 { self.object() } else { Err(Cause::InvalidArgument.into()) }
    }
}

/// Takes objects out of a container, and holds them until it is freed.
pub struct pdfbound_lookup {
    objects: Box<dyn Objects>,
    budget: pdfbound_budget,
    progress: Progress,
}

impl pdfbound_lookup {
    fn new(objects: impl Objects + 'static, budget: &pdfbound_budget) -> Self {
        Self { objects: Box::new(objects), budget: budget.clone(), progress: Progress::default() }
    }
}

/// Sets up a lookup of `count` objects, which costs one pass however many they are.
///
/// # Safety
/// `slots` points to `count` slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_lookup_new(
    container: Option<&pdfbound_container>,
    budget: Option<&pdfbound_budget>,
    slots: *const pdfbound_slot,
    count: usize,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_lookup>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let (container, budget) = (required(container, "container")?, required(budget, "budget")?);
        // SAFETY: the caller vouches for `count` slots during this call.
        let asked = unsafe { array(slots, count, "slots") }?;
        let mut slots = Vec::new();
        let refused = Failure::Misuse("there are more slots than can be allocated");
        slots.try_reserve_exact(count).map_err(|_| refused)?;
        slots.extend(asked.iter().map(pdfbound_slot::to_slot));
        // The store needs no limit of its own: `max_object` bounds each object, and the budget their sum.
        let lookup = Lookup::new(&container.0, slots, Workspace::new(), Growing::new(u64::MAX))?;
        Ok(pdfbound_lookup::new(lookup, budget))
    })
}

/// Sets up a lookup of one object, at place 0, by way of an index that is built. It wants no
/// bytes if the index has the object in memory. It fails later with PDFBOUND_IO_ERROR if the bytes that
/// it is fed are not those that the index was built from.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_lookup_new_indexed(
    index: Option<&pdfbound_index>,
    budget: Option<&pdfbound_budget>,
    slot: Option<&pdfbound_slot>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_lookup>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let (index, budget) = (required(index, "index")?, required(budget, "budget")?);
        let lookup = index.look_up(required(slot, "slot")?.to_slot())?;
        Ok(pdfbound_lookup::new(lookup, budget))
    })
}

/// The bytes that the lookup wants next.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_lookup_wants(
    lookup: Option<&pdfbound_lookup>,
    result: Option<&mut MaybeUninit<pdfbound_range>>,
) -> pdfbound_outcome {
    get(lookup, result, |lookup| {
        Some(pdfbound_range::new(lookup.objects.wants(), &lookup.progress))
    })
}

/// Takes bytes that start where the wanted range does, as few as one. It may want some of them
/// again. Feeding none when some are wanted says that the source has ended, and gives
/// PDFBOUND_IO_ERROR. The budget bounds the time. Misuse leaves the lookup as it was; every other
/// failure is final.
///
/// # Safety
/// `input` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_lookup_feed(
    lookup: Option<&mut pdfbound_lookup>,
    input: *const u8,
    len: usize,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let pdfbound_lookup { objects, budget, progress } = required(lookup, "lookup")?;
        // SAFETY: the caller vouches for `len` bytes during this call.
        let input = unsafe { array(input, len, "input") }?;
        progress.check()?;
        if progress.has_ended() {
            return Err(Failure::Misuse("the lookup is done, and wants no more input"));
        }
        Ok(progress.advance(|| {
            objects.feed(&budget.get(), input)?;
            Ok(objects.wants().is_none())
        })?)
    })
}

/// Copies out the object that the slot at `place` asked for, once the lookup is done, or says why
/// there is none. `len` gets its size, even if `room` is too small. With a NULL `output` and a
/// `room` of 0, the call only asks for that size.
///
/// # Safety
/// `output` points to `room` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_lookup_object(
    lookup: Option<&mut pdfbound_lookup>,
    place: usize,
    output: *mut u8,
    room: usize,
    len: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let len = required(len, "len")?.write(0);
        let lookup = required(lookup, "lookup")?;
        lookup.progress.check()?;
        let object = lookup.objects.at(place)?;
        *len = object.len();
        if output.is_null() && room == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for `room` bytes during this call.
        fill(unsafe { buffer(output, room, "output") }?, object)
    })
}

/// The account so far. It stays readable after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_lookup_summary(
    lookup: Option<&pdfbound_lookup>,
    result: Option<&mut MaybeUninit<pdfbound_summary>>,
) -> pdfbound_outcome {
    get(lookup, result, |l| Some(pdfbound_summary::new(l.objects.summary(), &l.progress)))
}

/// The repair at `place`, which is below the summary's `repairs`.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_lookup_repair(
    lookup: Option<&pdfbound_lookup>,
    place: usize,
    result: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    get(lookup, result, |lookup| nth_repair(lookup.objects.summary().repairs(), place))
}

/// Frees the lookup and its objects.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_lookup_free(lookup: Option<Box<pdfbound_lookup>>) {
    drop(lookup);
}
