//! The options of a call, and the handle that is made from them.

use crate::{Input, Job, Result};
use pdfbound::{Error, Handle, Mode, Outcome, Settings};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Limits and a password, for one call or many.
///
/// A call always repairs damaged stream data and reports it, since the plain hosts read
/// such files. With the settings' `lenient`, text also goes on past a stream that is beyond repair.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    settings: Settings,
    password: Vec<u8>,
    handle: Option<Handle>,
}

impl Options {
    /// The default settings, and no password.
    pub fn new() -> Self {
        Self::default()
    }

    /// The limits. Each call gets a budget and a deadline of its own from them.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, handle: None, ..self }
    }

    /// In place of [`settings`](Self::settings): the budget, deadline and settings of a handle,
    /// such as a gate's. It can cancel the call from another thread.
    pub fn handle(self, handle: Handle) -> Self {
        Self { settings: *handle.settings(), handle: Some(handle), ..self }
    }

    /// The user's or the owner's password, as it is typed.
    pub fn password(self, password: impl AsRef<[u8]>) -> Self {
        Self { password: password.as_ref().to_vec(), ..self }
    }
}

impl fmt::Debug for Options {
    /// Leaves out the password.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Job<'_> {
    /// Runs `work` on this thread, under `options`. A panic of the host is `worker-failed`.
    pub fn with_options<T>(
        input: Input<'_>,
        options: &Options,
        work: impl FnOnce(Job<'_>) -> Result<T>,
    ) -> Result<T> {
        let source = input.open()?;
        let handle = options.handle.clone().unwrap_or_else(|| Handle::new(options.settings));
        let repairing = options.settings.to_builder().lenient(true).build();
        let repairing = repairing.expect("the mode has no range");
        let job = Job {
            source: &*source,
            handle: handle.with_settings(repairing),
            password: &options.password,
            skips_damage: options.settings.mode() == Mode::Lenient,
        };
        let result = catch_unwind(AssertUnwindSafe(|| work(job)));
        result.unwrap_or_else(|_| {
            Err(Error::other(Outcome::WorkerFailed, "the parser panicked").into())
        })
    }
}
