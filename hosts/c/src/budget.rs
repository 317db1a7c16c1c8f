//! Budgets, owned jointly by their handle and by all that runs under them.

use crate::boundary::{call, create, get, required};
use crate::error::{Failure, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use crate::settings::pdfbound_settings;
use pdfbound::{Budget, Handle, Settings};
use std::mem::MaybeUninit;

/// The usual limit on decoded bytes per document: 128 MiB.
pub const PDFBOUND_DEFAULT_MAX_DECODED: u64 = 134_217_728;
const _: () = assert!(PDFBOUND_DEFAULT_MAX_DECODED == Budget::DEFAULT_LIMIT);

/// Every charge walks the whole chain of budgets.
const MAX_DEPTH: usize = 64;

/// An allowance of decoded bytes and of work, with settings and perhaps a deadline. Nothing is
/// refunded, and once tripped it stays so.
#[derive(Clone)]
pub struct pdfbound_budget {
    handle: Handle,
    depth: usize,
}

impl pdfbound_budget {
    pub(crate) fn outermost(handle: Handle) -> Self {
        Self { handle, depth: 1 }
    }

    pub(crate) fn handle(&self) -> &Handle {
        &self.handle
    }

    pub(crate) fn get(&self) -> Budget<'_> {
        self.handle.budget()
    }

    /// The budget of `inner`, a handle inside this one.
    pub(crate) fn around(&self, inner: Handle) -> Result<Self, Failure> {
        if self.depth == MAX_DEPTH {
            return Err(Failure::Misuse("budgets nest at most 64 deep"));
        }
        Ok(Self { handle: inner, depth: self.depth + 1 })
    }
}

/// Makes a budget of `max_decoded` bytes, with a work allowance that grows with it. It has the
/// default settings otherwise, and no deadline.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_new(
    max_decoded: u64,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_budget>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let handle = Handle::without_deadline(max_decoded, Settings::default());
        Ok(pdfbound_budget::outermost(handle))
    })
}

/// Makes a budget of the settings' `max_decoded`, which trips once their timeout has passed from
/// now. Tasks and `pdfbound_decode` take their other limits and their mode from it.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_from_settings(
    settings: Option<&pdfbound_settings>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_budget>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        Ok(pdfbound_budget::outermost(Handle::new(required(settings, "settings")?.checked()?)))
    })
}

/// Makes a budget inside `parent`, up to 64 deep. Its charges count against both, and it stops when
/// either trips. Passing its own limit does not trip `parent`. It has the same settings and
/// deadline.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_child(
    parent: Option<&pdfbound_budget>,
    max_decoded: u64,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_budget>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let parent = required(parent, "parent")?;
        parent.around(parent.handle.child(max_decoded))
    })
}

/// Charges bytes that the host decoded itself. Exactly the limit passes.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_charge(
    budget: Option<&pdfbound_budget>,
    bytes: u64,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || Ok(required(budget, "budget")?.get().charge(bytes)?))
}

/// Charges work that the host did itself. A unit is about the time to read one byte.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_charge_work(
    budget: Option<&pdfbound_budget>,
    units: u64,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || Ok(required(budget, "budget")?.get().charge_work(units)?))
}

/// Fails if this budget, or one around it, has tripped.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_check(
    budget: Option<&pdfbound_budget>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || Ok(required(budget, "budget")?.get().check()?))
}

/// Stops all work under this budget within 64 KiB of input or output. Any thread may call it. A
/// budget that has already tripped keeps its first cause.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_cancel(budget: Option<&pdfbound_budget>) -> pdfbound_outcome {
    call(None, || required(budget, "budget").map(|budget| budget.handle.cancel()))
}

/// The bytes charged so far. Each decoder can take this 64 KiB past the limit.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_decoded_bytes(
    budget: Option<&pdfbound_budget>,
    result: Option<&mut MaybeUninit<u64>>,
) -> pdfbound_outcome {
    get(budget, result, |budget| Some(budget.get().decoded_bytes()))
}

/// Frees the handle. Work and children under the budget go on, and are still charged to it.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_budget_free(budget: Option<Box<pdfbound_budget>>) {
    drop(budget);
}
