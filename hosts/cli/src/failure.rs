//! Failures in words, with the flag that would help, and their exit status.

use pdfbound::Outcome;
use pdfbound::outcomes::Setting;
use pdfbound_document::{Advice, Error, exit_status};
use std::process::ExitCode;
use std::{fmt, io};

/// An exit status. Of several files, the highest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Status(u8);

impl Status {
    pub fn exit(self) -> ! {
        std::process::exit(self.0.into())
    }
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        Self(exit_status(outcome))
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.0.into()
    }
}

/// The command line's spelling of an option.
pub fn flag(advice: Advice) -> &'static str {
    match advice {
        Advice::Raise(Setting::MaxDecoded | Setting::MaxLookup, _) => "--max-decoded",
        Advice::Raise(Setting::MaxObject, _) => "--max-object",
        Advice::Raise(Setting::MaxImage, _) => "--max-image",
        Advice::Raise(Setting::MaxOperations, _) => "--max-operations",
        Advice::Raise(Setting::MaxSteps, _) => "--max-steps",
        Advice::Raise(Setting::MaxText, _) => "--max-text",
        Advice::Raise(Setting::MaxPageText, _) => "--max-page-text",
        Advice::Raise(Setting::MaxNesting, _) => "--max-nesting",
        Advice::Raise(Setting::MaxSaves, _) => "--max-saves",
        Advice::Raise(Setting::MaxCodes, _) => "--max-codes",
        Advice::Raise(Setting::MaxValues, _) => "--max-values",
        Advice::Raise(Setting::MaxPixels, _) => "--max-pixels",
        Advice::Raise(Setting::Timeout, _) => "--timeout",
        Advice::Lenient => "--lenient",
        Advice::Password => "--password or --password-file",
        Advice::Upload => "--upload",
        other => other.name(),
    }
}

/// Of two outcomes in one file, the one that stands for both.
pub fn worse(one: Outcome, other: Outcome) -> Outcome {
    std::cmp::max_by_key(other, one, |outcome| outcome.rank())
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub outcome: Outcome,
    /// Empty when there is nobody to tell: the reader of our output has gone.
    message: String,
}

impl Failure {
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self { outcome, message: message.into() }
    }

    /// Says which file or object the failure is in, unless the message begins with that.
    pub fn within(self, place: impl fmt::Display) -> Self {
        let rest = self.message.strip_prefix(&place.to_string());
        if self.message.is_empty() || rest.is_some_and(|rest| rest.starts_with([' ', ':'])) {
            self
        } else {
            Self::new(self.outcome, format!("{place}: {}", self.message))
        }
    }

    pub fn report(&self) -> Status {
        if !self.message.is_empty() {
            crate::text::say(format_args!("{self} [{}]", self.outcome.code()));
        }
        self.outcome.into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                Self::new(Outcome::IoError, "")
            }
            _ => Self::new(error.outcome(), error.spelt(flag)),
        }
    }
}

impl From<pdfbound::Error> for Failure {
    fn from(error: pdfbound::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Error::from(error).into()
    }
}
