//! What a caller lends a decoder.

use super::stage::Stage;
use crate::outside::{Supplied, Supplier};
use core::fmt;

/// The workspace of a [`Decoder`](crate::Decoder). A pair of slices will do. What it held before
/// never matters.
pub trait Memory {
    /// Lends at least this many stages and bytes if it can. It must keep their contents from one
    /// call to the next, for as long as it is asked for the same sizes.
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_>;
}

/// All that a [`Memory`] lends for one call.
pub struct Loan<'a> {
    /// Room for the state of each stage.
    pub stages: &'a mut [Stage],
    /// The stages' buffers and tables.
    pub bytes: &'a mut [u8],
    /// What runs the outside stages. Without one, a plan that has any is `unsupported`.
    pub supplier: Option<&'a mut dyn Supplier>,
}

impl fmt::Debug for Loan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Loan({} stages, {} bytes)", self.stages.len(), self.bytes.len())
    }
}

impl Memory for (&mut [Stage], &mut [u8]) {
    fn loan(&mut self, _: usize, _: usize) -> Loan<'_> {
        Loan { stages: self.0, bytes: self.1, supplier: None }
    }
}

impl<M: Memory + ?Sized> Memory for &mut M {
    #[inline]
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        (**self).loan(stages, bytes)
    }
}

impl<M: Memory, S: Supplier> Memory for Supplied<M, S> {
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        Loan { supplier: Some(&mut self.supplier), ..self.memory.loan(stages, bytes) }
    }
}
