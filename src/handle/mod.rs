//! A document's budget, settings and deadline. `node` keeps them, and `calls` decodes under them.

mod calls;
mod node;

use crate::outcomes::Setting;
use crate::{Budget, Cause, Error, Settings};
use alloc::sync::Arc;
use core::fmt;
use node::Node;
use pdfbound_core::budget::Account;

/// A document's budget, settings and deadline, in a value with no lifetime. A parser can store it,
/// and send it to other threads. Clones share everything.
///
/// ```
/// use pdfbound::{Filter, Handle, Settings};
///
/// struct Parser {
///     handle: Handle,
/// }
///
/// let parser = Parser { handle: Handle::new(Settings::default()) };
/// assert_eq!(parser.handle.decode(&[Filter::named(b"AHx")?], b"6869>")?.bytes, b"hi");
/// assert_eq!(parser.handle.budget().decoded_bytes(), 2);
/// # Ok::<(), pdfbound::Error>(())
/// ```
///
/// Any limit that a call here hits trips the handle, and every later call fails with it. So the limit
/// is not lost if the parser swallows the error, or wraps it in its own.
#[derive(Clone)]
pub struct Handle {
    node: Arc<Node>,
    settings: Settings,
}

impl Handle {
    /// A handle with a budget of the settings' `max_decoded`, and a deadline of their `timeout`
    /// from now. Without the feature `std`, and on `wasm32-unknown-unknown`, there is no clock, and so
    /// no deadline.
    pub fn new(settings: Settings) -> Self {
        let node = Node::new(account(settings.max_decoded(), &settings), &settings, None);
        Self { node: Arc::new(node.with_deadline()), settings }
    }

    /// A handle with a budget of any `limit`, in place of the settings' `max_decoded`, and no
    /// deadline. It suits a document that stays open, or a host with a timer of its own.
    pub fn without_deadline(limit: u64, settings: Settings) -> Self {
        Self { node: Arc::new(Node::new(account(limit, &settings), &settings, None)), settings }
    }

    /// A handle inside this one, with the same settings and deadline. As with [`Budget::child`],
    /// its charges count against both, it stops when either trips, and it trips alone.
    pub fn child(&self, limit: u64) -> Self {
        self.inside(account(limit, &self.settings))
    }

    /// As [`new`](Self::new), but inside this handle: a [`child`](Self::child) with settings and a
    /// deadline of its own. It cannot loosen this handle, so of each limit on a size the smaller counts.
    pub fn child_with(&self, settings: Settings) -> Self {
        let settings = settings.within(&self.settings);
        let parent = Some(Arc::clone(&self.node));
        let node = Node::new(account(settings.max_decoded(), &settings), &settings, parent);
        Self { node: Arc::new(node.with_deadline()), settings }
    }

    /// A child for decoding again what this handle has paid for, as [`Budget::already_paid`] is.
    pub fn already_paid(&self, bytes: u64) -> Self {
        self.inside(Account::already_paid(bytes))
    }

    /// A child whose bytes reach this handle as work, as those of [`Budget::seeking`] do.
    pub fn seeking(&self) -> Self {
        self.inside(Account::seeking())
    }

    fn inside(&self, account: Account) -> Self {
        let node = Node::new(account, &self.settings, Some(Arc::clone(&self.node)));
        Self { node: Arc::new(node), settings: self.settings }
    }

    /// A clone whose calls follow other settings, as for one stream that is to be read leniently. The
    /// budget and the deadline stay the same.
    #[must_use]
    pub fn with_settings(&self, settings: Settings) -> Self {
        Self { node: Arc::clone(&self.node), settings }
    }

    /// The handle's budget, for every call that takes one. It allocates nothing. What is charged to
    /// it, or trips it, reaches the handle, and it trips at the deadline.
    pub fn budget(&self) -> Budget<'_> {
        Budget::of(&*self.node)
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// When the time is up, if it ever is.
    #[cfg(feature = "std")]
    pub fn deadline(&self) -> Option<std::time::Instant> {
        self.node.first_deadline()
    }

    /// Stops all work under this handle and its children within a chunk, as `cancelled`.
    pub fn cancel(&self) {
        self.budget().trip(Cause::Cancelled);
    }

    /// Trips the handle if `error` is a limit, and hands it back. Pass it the errors of work that
    /// did not go through the handle's own calls, such as a lookup with a budget of its own.
    pub fn latch(&self, error: Error) -> Error {
        if error.outcome().is_limit() {
            self.node.latch(error);
        }
        error
    }
}

/// An account whose errors name `max_decoded`, if that is where its limit comes from.
fn account(limit: u64, settings: &Settings) -> Account {
    let is_set = limit == settings.max_decoded();
    Account::new(limit, if is_set { Setting::MaxDecoded } else { Setting::Budget })
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle")
            .field("budget", &self.budget())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
