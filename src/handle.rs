//! The owned form of a document's budget, settings and deadline.

use crate::{Budget, Cause, Container, Decoded, Error, Filter, Guard, Object, Setting, Settings};
use pdfbound_core::{Account, Level, Nested};
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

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
/// Any limit that a call here hits trips the handle. So a [`Gate`](crate::Gate) reports that limit
/// even if the parser swallows the error, or wraps it in its own.
#[derive(Clone)]
pub struct Handle(Arc<Node>);

type Alarm = Box<dyn Fn() -> Option<Cause> + Send + Sync>;

struct Node {
    account: Account,
    settings: Settings,
    deadline: Option<Instant>,
    /// Reads the clock. Only the outermost node has one, since every charge reaches that.
    alarm: Option<Alarm>,
    parent: Option<Arc<Node>>,
}

impl Handle {
    /// A handle with a budget of the settings' `max_decoded`, and a deadline of their `timeout`
    /// from now. `wasm32-unknown-unknown` has no clock, and so gets no deadline.
    pub fn new(settings: Settings) -> Self {
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let deadline =
            if has_clock { Instant::now().checked_add(settings.timeout()) } else { None };
        Self::outermost(settings.max_decoded(), settings, deadline)
    }

    /// A handle with a budget of any `limit`, in place of the settings' `max_decoded`, and no
    /// deadline. It suits a document that stays open, or a host with a timer of its own.
    pub fn without_deadline(limit: u64, settings: Settings) -> Self {
        Self::outermost(limit, settings, None)
    }

    fn outermost(limit: u64, settings: Settings, deadline: Option<Instant>) -> Self {
        let alarm = deadline.map(|deadline| -> Alarm {
            Box::new(move || (Instant::now() >= deadline).then_some(Cause::Timeout))
        });
        let account = account(limit, &settings);
        Self(Arc::new(Node { account, settings, deadline, alarm, parent: None }))
    }

    /// A handle inside this one, with the same settings and deadline. As with [`Budget::child`],
    /// its charges count against both, it stops when either trips, and it trips alone.
    pub fn child(&self, limit: u64) -> Self {
        Self(Arc::new(Node {
            account: account(limit, &self.0.settings),
            settings: self.0.settings,
            deadline: self.0.deadline,
            alarm: None,
            parent: Some(Arc::clone(&self.0)),
        }))
    }

    /// A view of the handle's budget, for every call that takes one. It allocates nothing. What is
    /// charged to it, or trips it, reaches the handle, and it trips at the deadline.
    pub fn budget(&self) -> Budget<'_> {
        Budget::view(&*self.0)
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// When the time is up, if it ever is.
    pub fn deadline(&self) -> Option<Instant> {
        self.0.deadline
    }

    /// Stops all work under this handle and its children within a chunk, as `cancelled`.
    pub fn cancel(&self) {
        self.budget().trip(Cause::Cancelled);
    }

    /// Trips the handle if `error` is a limit, and hands it back. Pass it the errors of work that
    /// did not go through the calls below, such as a lookup with a budget of its own.
    pub fn latch(&self, error: Error) -> Error {
        self.with_guard(|guard| guard.latch(error))
    }

    /// Decodes a stream in the settings' mode, up to their `max_stream`.
    pub fn decode(&self, filters: &[Filter], raw: &[u8]) -> Result<Decoded, Error> {
        self.with_guard(|guard| guard.decode(filters, raw))
    }

    /// As [`decode`](Self::decode), with a `max_stream` for this call alone, such as an image's
    /// size. A stream over it fails as `object-size-limit`, but the document goes on.
    pub fn decode_up_to(
        &self,
        filters: &[Filter],
        raw: &[u8],
        max_stream: u64,
    ) -> Result<Decoded, Error> {
        self.with_guard(|guard| guard.decode_up_to(filters, raw, max_stream))
    }

    /// As [`decode`](Self::decode), but a stream over `max_stream` gives `None`, and the document
    /// goes on. What was decoded of it stays charged.
    pub fn decode_or_skip(&self, filters: &[Filter], raw: &[u8]) -> Result<Option<Decoded>, Error> {
        self.with_guard(|guard| guard.decode_or_skip(filters, raw))
    }

    /// Takes one object out of a container. See [`Guard::lookup`].
    pub fn lookup(
        &self,
        container: &Container,
        source: &[u8],
        number: u64,
        index: Option<u64>,
    ) -> Result<Object, Error> {
        self.with_guard(|guard| guard.lookup(container, source, number, index))
    }

    /// Lets a parser's own decoder have a stream, but only after measuring it. See
    /// [`Guard::delegate`].
    pub fn delegate<E: From<Error>>(
        &self,
        filters: &[Filter],
        raw: &[u8],
        host: impl FnOnce(&[u8]) -> Result<Vec<u8>, E>,
    ) -> Result<Decoded, E> {
        self.with_guard(|guard| guard.delegate(filters, raw, host))
    }

    /// Lends the handle as a [`Guard`], for code that takes one.
    pub fn with_guard<T>(&self, work: impl FnOnce(Guard<'_>) -> T) -> T {
        work(Guard::of(self, &self.budget()))
    }
}

/// An account whose errors name the settings, as far as its limits come from them.
fn account(limit: u64, settings: &Settings) -> Account {
    let is_set = limit == settings.max_decoded();
    let setting = if is_set { Setting::MaxDecoded } else { Setting::Budget };
    Account::new(limit).described(setting, settings.timeout().as_nanos().try_into().ok())
}

impl Nested for Node {
    fn level(&self) -> Level<'_> {
        Level {
            account: &self.account,
            hook: self.alarm.as_deref().map(|alarm| alarm as _),
            outer: self.parent.as_deref().map(|parent| parent as _),
        }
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

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle")
            .field("budget", &self.budget())
            .field("settings", self.settings())
            .field("deadline", &self.deadline())
            .finish()
    }
}
