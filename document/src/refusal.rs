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
    /// The limit that it is, if it is one.
    pub(crate) limit: Option<pdfbound::Error>,
    /// Whether it is a filter that has failed on its data, or is unknown. Under a guard, the parser's
    /// filters are ours, and fail alike.
    pub(crate) is_of_filter: bool,
    /// The length of the message before the advice.
    cause_len: usize,
    /// Whether a host has spelt the advice its own way.
    pub(crate) is_respelt: bool,
}

impl Refusal {
    fn new(outcome: Outcome, mut message: String, advice: Option<Advice>) -> Self {
        let cause_len = message.len();
        if let Some(advice) = advice {
            advice.append_to(&mut message, Advice::name);
        }
        let needs_password = advice == Some(Advice::Password);
        Self {
            outcome,
            message,
            advice,
            needs_password,
            limit: None,
            is_of_filter: false,
            cause_len,
            is_respelt: false,
        }
    }

    /// The refusal for `error`, in other words or with other advice.
    fn restating(error: &Error, cause: String, advice: Option<Advice>) -> Self {
        Self { limit: error.limit(), ..Self::new(error.outcome(), cause, advice) }
    }

    /// The refusal of the stream in `object`, whose report gives that number already.
    pub(crate) fn of_stream(object: u32, error: &Error) -> Self {
        let cause = error.cause();
        let cause = cause.strip_prefix(&format!("object {object}: ")).unwrap_or(&cause);
        let is_of_filter = match error {
            Error::Data(error) => error.outcome() == Outcome::Damaged && error.offset().is_some(),
            other => matches!(other, Error::UnknownFilter(_)),
        };
        Self { is_of_filter, ..Self::restating(error, cause.to_owned(), error.advice()) }
    }

    /// The refusal of an upload that needed `repair`, which lost data.
    pub(crate) fn of_loss(repair: &Repair) -> Self {
        Self::new(Outcome::Damaged, repair.to_string(), Some(Advice::Lenient))
    }

    /// A refusal that only the check of an upload makes.
    pub(crate) fn of_upload(error: &Error) -> Self {
        Self::restating(error, error.cause(), Some(Advice::Upload))
    }

    /// The refusal of an upload in which parsers differ on `what`.
    pub(crate) fn of_doubt(what: &str) -> Self {
        let message =
            format!("{what}, so the file has more than one reading and must be saved anew");
        Self::new(Outcome::Ambiguous, message, Some(Advice::Upload))
    }

    /// The same refusal as a guard gives it, with `place` in front. A guard has no options but its limits
    /// and the password.
    pub(crate) fn of_guard(&self, place: &str) -> Self {
        let advice = self.advice.filter(|it| matches!(it, Advice::Raise(..) | Advice::Password));
        let refusal = Self::new(self.outcome, format!("{place}{}", self.cause()), advice);
        Self { limit: self.limit, ..refusal }
    }

    /// The message without the advice.
    pub(crate) fn cause(&self) -> &str {
        self.message.get(..self.cause_len).unwrap_or(&self.message)
    }

    pub(crate) fn respell(&mut self, spelling: Spelling) {
        if let Some(advice) = self.advice {
            self.message = self.cause().to_owned();
            advice.append_to(&mut self.message, spelling);
        }
        self.is_respelt = true;
    }
}

impl From<&Error> for Refusal {
    fn from(error: &Error) -> Self {
        Self::restating(error, error.cause(), error.advice())
    }
}
