//! A failure: its cause, where it was found, and the setting that would get past it.

use crate::cause::Cause;
use crate::kind::Label;
use crate::outcome::Outcome;
use crate::setting::Setting;
use core::fmt;
use core::num::NonZeroU32;

/// A failure. Two are equal if they have the same cause at the same place in a stream. The
/// [setting](Self::setting), the [object](Self::object) and the words only explain it.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Error {
    cause: Cause,
    /// What the message says in place of the cause's own words.
    words: Option<&'static str>,
    pub(crate) filter: Option<Label>,
    offset: Option<u64>,
    repairable: bool,
    /// The setting that a limit comes from, and its value. `value` is 0 if there is none.
    setting: Option<Setting>,
    value: u64,
    object: Option<NonZeroU32>,
}

impl Error {
    /// A failure with nothing known but its cause.
    pub const fn new(cause: Cause) -> Self {
        Self {
            cause,
            words: None,
            filter: None,
            offset: None,
            repairable: false,
            setting: None,
            value: 0,
            object: None,
        }
    }

    /// A limit that was passed because `setting` is `value`.
    pub const fn over(cause: Cause, setting: Setting, value: u64) -> Self {
        Self { setting: Some(setting), value, ..Self::new(cause) }
    }

    /// Damage at `offset` in a stream's decoded data, which lenient mode may or may not get past.
    pub const fn at(cause: Cause, offset: u64, repairable: bool) -> Self {
        Self::new(cause).at_offset(offset).repairable(repairable)
    }

    /// A failure of a layer above this crate, which `words` describe.
    pub const fn other(outcome: Outcome, words: &'static str) -> Self {
        Self::new(Cause::Other(outcome)).saying(words)
    }

    /// Replaces the words of the cause with more exact ones.
    #[must_use]
    pub const fn saying(self, words: &'static str) -> Self {
        Self { words: Some(words), ..self }
    }

    /// Names the object that a limit was met in. Any other error stays as it is, and so does one that
    /// names an object already.
    #[must_use]
    pub fn in_object(self, number: u64) -> Self {
        let object = u32::try_from(number).ok().and_then(NonZeroU32::new);
        if self.outcome().is_limit() {
            Self { object: self.object.or(object), ..self }
        } else {
            self
        }
    }

    /// The same failure without its stage and offset, to be reported for work on other streams.
    #[must_use]
    pub const fn without_place(self) -> Self {
        Self { filter: None, offset: None, ..self }
    }

    pub(crate) const fn of_filter(label: Label, cause: Cause) -> Self {
        Self::new(cause).in_filter(label)
    }

    pub(crate) const fn in_filter(self, label: Label) -> Self {
        Self { filter: Some(label), ..self }
    }

    pub(crate) const fn at_offset(self, offset: u64) -> Self {
        Self { offset: Some(offset), ..self }
    }

    pub(crate) const fn repairable(self, repairable: bool) -> Self {
        Self { repairable, ..self }
    }

    /// Why the work failed.
    pub const fn cause(&self) -> Cause {
        self.cause
    }

    /// The stable outcome of the failure.
    pub const fn outcome(&self) -> Outcome {
        self.cause.outcome()
    }

    /// The setting that a limit comes from, and its value. A fixed limit has none.
    pub fn setting(&self) -> Option<(Setting, u64)> {
        self.setting.map(|setting| (setting, self.value))
    }

    /// The object that a limit was met in, if the call knew its number.
    pub fn object(&self) -> Option<u64> {
        self.object.map(|number| number.get().into())
    }

    /// The filter that failed: its position in the chain, from 0, and its full name.
    pub fn stage(&self) -> Option<(usize, &'static str)> {
        self.filter.map(|label| (label.position.into(), label.kind.name()))
    }

    /// How many bytes of its own input the stage had consumed, the faulty one included.
    pub const fn offset(&self) -> Option<u64> {
        self.offset
    }

    /// Whether [`Mode::Lenient`](crate::Mode::Lenient) gets past this fault.
    pub const fn is_repairable(&self) -> bool {
        self.repairable
    }

    /// The same failure with a message that names no setting, for a host that spells settings its
    /// own way. [`Setting::advise`] gives the rest.
    #[must_use]
    pub const fn without_setting(self) -> Self {
        Self { setting: None, value: 0, ..self }
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        let parts = |error: &Self| (error.cause, error.filter, error.offset, error.repairable);
        parts(self) == parts(other)
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::new(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = self.object() {
            write!(f, "object {number}: ")?;
        }
        match (self.stage(), self.offset) {
            (Some((n, name)), Some(at)) => write!(f, "filter {} ({name}), byte {at}: ", n + 1)?,
            (Some((n, name)), None) => write!(f, "filter {} ({name}): ", n + 1)?,
            (None, Some(at)) => write!(f, "byte {at}: ")?,
            (None, None) => {}
        }
        f.write_str(self.words.unwrap_or(self.cause.message()))?;
        if let Some(setting) = self.setting {
            f.write_str("; ")?;
            setting.advise(setting.name(), self.value, f)?;
        }
        Ok(())
    }
}

impl core::error::Error for Error {}

/// It wraps the error. Its kind is never `Interrupted`, which callers would retry for ever.
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind;
        let kind = match error.outcome() {
            Outcome::Damaged => ErrorKind::InvalidData,
            Outcome::ExtractionTimeout => ErrorKind::TimedOut,
            Outcome::DecodedSizeLimit | Outcome::WorkLimit => ErrorKind::QuotaExceeded,
            _ => ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
