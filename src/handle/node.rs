//! One level of a handle's budget, on the heap.

use crate::outcomes::Setting;
use crate::{Cause, Error, Settings};
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::time::Duration;
use once_cell::race::OnceBox;
use pdfbound_core::budget::{Account, Level};
#[cfg(feature = "std")]
use std::time::Instant;

pub(super) struct Node {
    account: Account,
    timeout: Duration,
    /// This level's own deadline. Every charge reaches the levels around it, which watch theirs.
    #[cfg(feature = "std")]
    deadline: Option<Instant>,
    /// The limit that tripped the account, with its setting and its object. The account has only
    /// the cause.
    latched: OnceBox<Error>,
    parent: Option<Arc<Node>>,
}

impl Node {
    pub(super) fn new(account: Account, settings: &Settings, parent: Option<Arc<Self>>) -> Self {
        Self {
            account,
            timeout: settings.timeout(),
            #[cfg(feature = "std")]
            deadline: None,
            latched: OnceBox::new(),
            parent,
        }
    }

    /// Starts the timeout, where there is a clock.
    #[cfg_attr(not(feature = "std"), expect(unused_mut))]
    pub(super) fn with_deadline(mut self) -> Self {
        #[cfg(feature = "std")]
        if !cfg!(all(target_family = "wasm", target_os = "unknown")) {
            self.deadline = Instant::now().checked_add(self.timeout);
        }
        self
    }

    /// The first of this level's deadline and those around it.
    #[cfg(feature = "std")]
    pub(super) fn first_deadline(&self) -> Option<Instant> {
        let outwards = core::iter::successors(Some(self), |node| node.parent.as_deref());
        outwards.filter_map(|node| node.deadline).min()
    }

    /// Trips the account, and keeps what `limit` says unless another cause came first.
    pub(super) fn latch(&self, limit: Error) {
        self.account.trip(limit.cause());
        if self.account.check().is_err_and(|first| first.cause() == limit.cause()) {
            self.latched.get_or_init(|| Box::new(limit.without_place()));
        }
    }

    #[cold]
    fn explain(&self, error: Error) -> Error {
        match (self.latched.get(), self.timeout.as_nanos().try_into()) {
            (Some(&latched), _) => latched,
            (None, Ok(nanoseconds)) if error.cause() == Cause::Timeout => {
                Error::over(Cause::Timeout, Setting::Timeout, nanoseconds)
            }
            (None, _) => error,
        }
    }
}

impl Level for Node {
    fn account(&self) -> &Account {
        &self.account
    }

    fn outer(&self) -> Option<&dyn Level> {
        self.parent.as_deref().map(|parent| parent as _)
    }

    fn check(&self) -> Result<(), Error> {
        #[cfg(feature = "std")]
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.account.trip(Cause::Timeout);
        }
        self.account.check().map_err(|error| self.explain(error))
    }
}

impl Drop for Node {
    /// Frees the ancestors in a loop. Left to itself, a long line of them would recurse.
    fn drop(&mut self) {
        let mut parent = self.parent.take();
        while let Some(mut node) = parent.and_then(Arc::into_inner) {
            parent = node.parent.take();
        }
    }
}
