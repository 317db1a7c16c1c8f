//! Whether a handle's work has ended, and how.

use crate::error::PANICKED;
use crate::outcome::{outcome_number, pdfbound_outcome};
use pdfbound::{Error, Outcome};

#[derive(Default)]
pub(crate) struct Progress(Option<Result<(), Error>>);

impl Progress {
    /// Runs `work`, which says whether all is done, unless an earlier call failed or panicked.
    pub(crate) fn advance(
        &mut self,
        work: impl FnOnce() -> Result<bool, Error>,
    ) -> Result<(), Error> {
        self.check()?;
        // This stays in place if `work` unwinds, so half-updated state is never used again.
        self.0 = Some(Err(PANICKED));
        self.0 = work().map(|done| done.then_some(())).transpose();
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.0.unwrap_or(Ok(()))
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.0.is_some()
    }

    /// Unfinished work has `invalid-use`, so that it never passes for clean.
    pub(crate) fn outcome(&self, on_success: Outcome) -> pdfbound_outcome {
        outcome_number(match self.0 {
            None => Outcome::InvalidUse,
            Some(Ok(())) => on_success,
            Some(Err(error)) => error.outcome(),
        })
    }
}
