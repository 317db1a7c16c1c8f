//! What can go wrong with a document.

use crate::image_size::Image;
use crate::{Advice, Refusal, Spelling};
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Outcome};
use std::collections::TryReserveError;
use std::sync::Arc;
use std::{fmt, io};

/// A failure to read a document. Any text in it that came from the file is escaped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// Decoding failed, or a limit was passed.
    Data(pdfbound::Error),
    /// The source could not be read, or a sink could not be written.
    Io(Arc<io::Error>),
    /// The file's structure is broken in this way.
    Broken(String),
    /// A stream's dictionary is wrong in this way. The rest of the file may be sound.
    Malformed(&'static str),
    /// The object that was asked for is missing, or is of another kind.
    NotFound(String),
    /// A stream has a filter with this name.
    UnknownFilter(String),
    /// The data is encrypted, and neither the empty password nor a given one opens it.
    NeedsPassword,
    /// The data is encrypted in this way, which is not supported.
    Unsupported(String),
    /// An image of this size is over this limit. It may be larger still: measuring stops there.
    ImageTooLarge(Image, pdfbound::Error),
    /// This limit was passed on the page with this number, counted from 1.
    OnPage(u64, pdfbound::Error),
    /// A [`ParserGuard`](crate::ParserGuard) has not admitted the file, for this reason.
    Refused(Box<Refusal>),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The stable outcome of the failure.
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Data(error) | Self::OnPage(_, error) => error.outcome(),
            Self::Io(_) => Outcome::IoError,
            Self::Broken(_) | Self::Malformed(_) => Outcome::Damaged,
            Self::NotFound(_) => Outcome::NotFound,
            Self::UnknownFilter(_) | Self::NeedsPassword | Self::Unsupported(_) => {
                Outcome::Unsupported
            }
            Self::ImageTooLarge(..) => Outcome::ImageSizeLimit,
            Self::Refused(refusal) => refusal.outcome,
        }
    }

    /// The limit that this failure is, in the form that [`pdfbound::Handle::latch`] takes.
    pub fn limit(&self) -> Option<pdfbound::Error> {
        match self {
            Self::Data(error) if error.outcome().is_limit() => Some(*error),
            Self::ImageTooLarge(_, limit) | Self::OnPage(_, limit) => Some(*limit),
            Self::Refused(refusal) => refusal.limit,
            _ => None,
        }
    }

    /// The option that would get past the failure, if there is one.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::NeedsPassword => Some(Advice::Password),
            Self::Refused(refusal) => refusal.advice,
            Self::Data(error) if error.is_repairable() => Some(Advice::Lenient),
            _ => self.limit()?.setting().map(|(setting, value)| Advice::Raise(setting, value)),
        }
    }

    /// The message with its [advice](Self::advice), in a host's own `spelling` of the option.
    pub fn spelt(&self, spelling: Spelling) -> String {
        let mut message = self.cause();
        if let Some(advice) = self.advice() {
            advice.append_to(&mut message, spelling);
        }
        message
    }

    /// The message without any advice.
    pub(crate) fn cause(&self) -> String {
        match self {
            Self::Data(error) => error.without_setting().to_string(),
            Self::OnPage(page, limit) => format!("page {page}, {}", limit.without_setting()),
            Self::Refused(refusal) => refusal.cause().to_owned(),
            Self::Io(error) => error.to_string(),
            Self::Broken(text) | Self::NotFound(text) | Self::Unsupported(text) => text.clone(),
            Self::Malformed(text) => (*text).to_owned(),
            Self::UnknownFilter(name) => format!("the filter /{name} is unknown"),
            Self::NeedsPassword => {
                "the data is encrypted, and the password is missing or wrong".to_owned()
            }
            Self::ImageTooLarge(Image { width, height, bytes }, limit) => {
                let object = limit.object().map(|number| format!("object {number}: "));
                format!(
                    "{}an image of {width} by {height} pixels decodes to {bytes} bytes, which is over the limit",
                    object.unwrap_or_default()
                )
            }
        }
    }

    /// Names the object that a limit was met in. Any other error stays as it is, and so does one that
    /// names an object already.
    #[must_use]
    pub fn in_object(self, number: u32) -> Self {
        match self {
            Self::Data(error) => Self::Data(error.in_object(number.into())),
            Self::ImageTooLarge(image, limit) => {
                Self::ImageTooLarge(image, limit.in_object(number.into()))
            }
            other => other,
        }
    }

    /// A fixed limit on the file's structure, which `words` describe.
    pub const fn structure_limit(words: &'static str) -> Self {
        Self::Data(pdfbound::Error::new(Cause::StructureLimit).saying(words))
    }

    /// Data that passes `setting`, whose value is `limit`.
    pub(crate) fn too_large(setting: Setting, limit: u64) -> Self {
        Self::Data(pdfbound::Error::over(Cause::TooLargeToHold, setting, limit))
    }

    /// Whether the failure is a fault of the document, which other work can go past.
    pub fn is_local(&self) -> bool {
        matches!(self.outcome(), Outcome::Damaged | Outcome::NotFound | Outcome::Unsupported)
    }
}

/// A limit names the setting to raise. For the other advice, see [`Error::spelt`].
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.limit().is_some() { self.spelt(Advice::name) } else { self.cause() })
    }
}

impl std::error::Error for Error {}

impl From<pdfbound::Error> for Error {
    fn from(error: pdfbound::Error) -> Self {
        Self::Data(error)
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Data(cause.into())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::structure_limit("the file's structure needs more memory than could be allocated")
    }
}

/// The command line's exit status for an outcome. To choose among the outcomes in one file, use
/// [`Outcome::rank`].
pub fn exit_status(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Ok | Outcome::Repaired => 0,
        Outcome::Damaged | Outcome::Ambiguous | Outcome::NotFound => 1,
        Outcome::ExtractionTimeout => 4,
        Outcome::Unsupported => 5,
        limit if limit.is_limit() => 3,
        _ => 2,
    }
}
