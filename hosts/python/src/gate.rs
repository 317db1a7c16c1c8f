//! The library's gate. Python runs the jobs, on threads of its own.

use crate::budget::{Budget, settings};
use crate::failure::Result;
use pdfbound::Settings;
use pdfbound::limits::Ticket;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::sync::{Mutex, PoisonError};

#[pyclass(frozen, module = "pdfbound._native")]
pub struct Gate(pdfbound::Gate);

#[pymethods]
impl Gate {
    #[new]
    fn new(workers: i64, limits: &Bound<'_, PyDict>) -> Result<Self> {
        // The settings refuse 0 in their own words.
        let builder = Settings::builder().workers(workers.try_into().unwrap_or(0));
        Ok(Self(pdfbound::Gate::new(settings(builder, limits)?)))
    }

    /// The permits that are taken, those of them that are abandoned, and the jobs that were refused.
    fn counts(&self) -> (usize, usize, u64) {
        let counts = self.0.counts();
        (counts.running, counts.abandoned, counts.refused)
    }

    fn acquire(&self) -> Result<Permit> {
        let permit = self.0.try_acquire()?;
        let (handle, ticket) = (permit.handle(), permit.ticket());
        Ok(Permit { handle, ticket, held: Mutex::new(Some(permit)) })
    }
}

#[pyclass(frozen, module = "pdfbound._native")]
pub struct Permit {
    handle: pdfbound::Handle,
    ticket: Ticket,
    held: Mutex<Option<pdfbound::limits::Permit>>,
}

#[pymethods]
impl Permit {
    #[getter]
    fn budget(&self) -> Budget {
        Budget(self.handle.clone())
    }

    fn cancel(&self) {
        self.ticket.cancel();
    }

    fn expire(&self) {
        self.ticket.expire();
    }

    fn release(&self) {
        drop(self.held.lock().unwrap_or_else(PoisonError::into_inner).take());
    }
}
