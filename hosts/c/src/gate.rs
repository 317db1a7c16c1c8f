//! Admission for a host that runs jobs on threads of its own.

use crate::boundary::{call, create, get, required};
use crate::budget::pdfbound_budget;
use crate::error::pdfbound_error;
use crate::outcome::pdfbound_outcome;
use crate::settings::pdfbound_settings;
use pdfbound::limits::{Permit, Ticket};
use pdfbound::{Gate, Handle};
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

/// Bounds how many jobs run at once. The worst case on a machine is `workers` times the budget.
pub struct pdfbound_gate(Gate);

/// The right to run one job. It stands for a running worker, never for a waiting request.
pub struct pdfbound_permit {
    /// It is taken when the worker ends. The caller may go on using the rest.
    permit: Mutex<Option<Permit>>,
    ticket: Ticket,
    handle: Handle,
}

/// A reading of a gate.
#[repr(C)]
pub struct pdfbound_counts {
    /// Permits that are taken now.
    pub running: u64,
    /// Of those, the ones whose job was cancelled or expired, and has not yet ended.
    pub abandoned: u64,
    /// Jobs refused since the gate was made.
    pub refused: u64,
    /// Zeros, kept for later fields.
    pub reserved: [u64; 5],
}

/// Makes a gate with the settings' `workers` permits. Every job gets those settings.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_gate_new(
    settings: Option<&pdfbound_settings>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_gate>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        Ok(pdfbound_gate(Gate::new(required(settings, "settings")?.checked()?)))
    })
}

/// Takes a permit, or fails at once with PDFBOUND_TOO_MANY_REQUESTS. The deadline counts from now.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_gate_acquire(
    gate: Option<&pdfbound_gate>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_permit>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let permit = required(gate, "gate")?.0.try_acquire()?;
        let (ticket, handle) = (permit.ticket(), permit.handle());
        Ok(pdfbound_permit { permit: Mutex::new(Some(permit)), ticket, handle })
    })
}

/// The counts, as of one moment.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_gate_counts(
    gate: Option<&pdfbound_gate>,
    result: Option<&mut MaybeUninit<pdfbound_counts>>,
) -> pdfbound_outcome {
    get(gate, result, |gate| {
        let counts = gate.0.counts();
        Some(pdfbound_counts {
            running: counts.running as u64,
            abandoned: counts.abandoned as u64,
            refused: counts.refused,
            reserved: [0; 5],
        })
    })
}

/// Frees the handle. Permits that are taken stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_gate_free(gate: Option<Box<pdfbound_gate>>) {
    drop(gate);
}

/// A new handle to the job's budget. If that has tripped when the job ends, its cause is the result,
/// whatever the job made of it.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_permit_budget(
    permit: Option<&pdfbound_permit>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_budget>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        Ok(pdfbound_budget::outermost(required(permit, "permit")?.handle.clone()))
    })
}

/// For a caller that stops waiting: trips the job's budget as PDFBOUND_CANCELLED, and counts the
/// job as abandoned. It keeps its permit until that is released. After that this does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_permit_cancel(permit: Option<&pdfbound_permit>) -> pdfbound_outcome {
    call(None, || required(permit, "permit").map(|permit| permit.ticket.cancel()))
}

/// As `pdfbound_permit_cancel`, but as PDFBOUND_EXTRACTION_TIMEOUT.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_permit_expire(permit: Option<&pdfbound_permit>) -> pdfbound_outcome {
    call(None, || required(permit, "permit").map(|permit| permit.ticket.expire()))
}

/// For the worker, when its job has ended: gives the permit back. A second call does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_permit_release(permit: Option<&pdfbound_permit>) -> pdfbound_outcome {
    call(None, || {
        let permit = &required(permit, "permit")?.permit;
        drop(permit.lock().unwrap_or_else(PoisonError::into_inner).take());
        Ok(())
    })
}

/// Releases the permit, if that is still to do, and frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_permit_free(permit: Option<Box<pdfbound_permit>>) {
    drop(permit);
}
