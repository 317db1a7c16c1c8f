//! What a caller lends a decoder.

use super::stage::Stage;
use crate::outside::{Supplied, Supplier};
use core::fmt;

/// The workspace of a [`Decoder`](crate::Decoder). A pair of slices will do. What it held before
/// never matters.
pub trait Memory {
    /// Lends at least this many stages and bytes if it can. It must keep their contents from one
    /// call to the next, for as long as it is asked for the same sizes.
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]);

    /// As [`lend`](Self::lend), with the supplier of [outside](crate::outside) stages. By default
    /// there is none, so a type that wraps another `Memory` should pass this call on too.
    #[inline]
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        let (stages, bytes) = self.lend(stages, bytes);
        Loan { stages, bytes, supplier: None }
    }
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
    fn lend(&mut self, _: usize, _: usize) -> (&mut [Stage], &mut [u8]) {
        (self.0, self.1)
    }
}

impl<M: Memory + ?Sized> Memory for &mut M {
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]) {
        (**self).lend(stages, bytes)
    }

    #[inline]
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        (**self).loan(stages, bytes)
    }
}

impl<M: Memory, S: Supplier> Memory for Supplied<M, S> {
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]) {
        self.memory.lend(stages, bytes)
    }

    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        let (stages, bytes) = self.memory.lend(stages, bytes);
        Loan { stages, bytes, supplier: Some(&mut self.supplier) }
    }
}
