//! Why a check refuses a file or a stream, and what would get past that.

use crate::{Advice, Error, Repair, Spelling};
use pdfbound::Outcome;

/// Why a file or a stream is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The stable outcome.
    pub outcome: Outcome,
    /// One line: what was found, and then the advice.
    pub message: String,
    /// The option that would get past it.
    pub advice: Option<Advice>,
    /// Whether a password would help.
    pub needs_password: bool,
    /// The length of the message before the advice.
    cause_len: usize,
    /// Whether a host has spelt the advice its own way.
    pub(super) is_respelt: bool,
}

impl Refusal {
    fn new(outcome: Outcome, mut message: String, advice: Option<Advice>) -> Self {
        let cause_len = message.len();
        if let Some(advice) = advice {
            advice.append_to(&mut message, Advice::name);
        }
        let needs_password = advice == Some(Advice::Password);
        Self { outcome, message, advice, needs_password, cause_len, is_respelt: false }
    }

    /// The refusal of the stream in `object`, whose report gives that number already.
    pub(super) fn of_stream(object: u32, error: &Error) -> Self {
        let cause = error.cause();
        let cause = cause.strip_prefix(&format!("object {object}: ")).unwrap_or(&cause);
        Self::new(error.outcome(), cause.to_owned(), error.advice())
    }

    /// The refusal of an upload that needed `repair`, which lost data.
    pub(super) fn of_loss(repair: &Repair) -> Self {
        Self::new(Outcome::Damaged, repair.to_string(), Some(Advice::Lenient))
    }

    /// A refusal that only the check of an upload makes.
    pub(super) fn of_upload(error: &Error) -> Self {
        Self::new(error.outcome(), error.cause(), Some(Advice::Upload))
    }

    /// The refusal of an upload in which parsers differ on `what`.
    pub(super) fn of_doubt(what: &str) -> Self {
        let message =
            format!("{what}, so the file has more than one reading and must be saved anew");
        Self::new(Outcome::Ambiguous, message, Some(Advice::Upload))
    }

    /// The message without the advice.
    pub(super) fn cause(&self) -> &str {
        self.message.get(..self.cause_len).unwrap_or(&self.message)
    }

    pub(super) fn respell(&mut self, spelling: Spelling) {
        if let Some(advice) = self.advice {
            self.message = self.cause().to_owned();
            advice.append_to(&mut self.message, spelling);
        }
        self.is_respelt = true;
    }
}

impl From<&Error> for Refusal {
    fn from(error: &Error) -> Self {
        Self::new(error.outcome(), error.cause(), error.advice())
    }
}
