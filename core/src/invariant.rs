//! What the hot loops do where something "cannot happen". They have no room for a path that fails,
//! and must have none that panics. Everywhere else such a path fails with [`Cause::internal`].

#[cfg(doc)]
use crate::Cause;

/// An `Option` that an invariant keeps from being `None`.
pub(crate) trait Invariant<T> {
    /// The value. If the invariant is broken, a debug build panics, so that tests and fuzzing see
    /// it. A release build goes on with an empty value.
    fn by_invariant(self) -> T;
}

impl<T: Default> Invariant<T> for Option<T> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn by_invariant(self) -> T {
        debug_assert!(self.is_some(), "an invariant of pdfbound is broken");
        self.unwrap_or_default()
    }
}
