//! What can go wrong with a document.

use crate::image::Image;
use pdfbound::{Cause, Outcome, Setting};
use std::collections::TryReserveError;
use std::sync::Arc;
use std::{fmt, io};

/// A failure to read a document. Any text in it that came from the file is escaped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// Decoding failed, or the budget tripped.
    Data(pdfbound::Error),
    /// The source could not be read, or a sink could not be written.
    Io(Arc<io::Error>),
    /// The file's structure is broken in this way.
    Broken(String),
    /// This part of the file's structure passes the reader's limit.
    Limit(&'static str),
    /// As [`Limit`](Self::Limit), in the object with this number.
    LimitIn(u32, &'static str),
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
    /// An image is over its limit. It may be larger still: measuring stops there.
    ImageTooLarge(Image),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The stable outcome of the failure.
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Data(error) => error.outcome(),
            Self::Io(_) => Outcome::IoError,
            Self::Broken(_) | Self::Malformed(_) => Outcome::Damaged,
            Self::Limit(_) | Self::LimitIn(..) => Outcome::StructureLimit,
            Self::NotFound(_) => Outcome::NotFound,
            Self::UnknownFilter(_) | Self::NeedsPassword | Self::Unsupported(_) => {
                Outcome::Unsupported
            }
            Self::ImageTooLarge(_) => Outcome::ImageSizeLimit,
        }
    }

    /// The limit that this failure is, in the form that [`pdfbound::Guard::latch`] takes.
    pub fn limit(&self) -> Option<pdfbound::Error> {
        match self {
            Self::Data(error) if error.outcome().is_limit() => Some(*error),
            Self::Limit(_) => Some(Cause::StructureLimit.into()),
            Self::LimitIn(number, _) => {
                Some(pdfbound::Error::from(Cause::StructureLimit).in_object((*number).into()))
            }
            Self::ImageTooLarge(image) => Some(image.too_large()),
            _ => None,
        }
    }

    /// The message, with the command line's flag that would get past the failure.
    pub fn with_advice(&self) -> String {
        let message = self.to_string();
        if let Some((setting, _)) = self.limit().and_then(|limit| limit.setting()) {
            let flag = match setting {
                Setting::MaxDecoded | Setting::MaxLookup => "--max-decoded",
                Setting::MaxObject => "--max-object",
                Setting::MaxImage => "--max-image",
                Setting::Timeout => "--timeout",
                _ => return message,
            };
            return message.replacen(setting.name(), &format!("{} ({flag})", setting.name()), 1);
        }
        match self {
            Self::NeedsPassword => message + "; give it with --password or --password-file",
            Self::Data(error) if error.is_repairable() => {
                message + "; --lenient recovers what it can"
            }
            _ => message,
        }
    }

    /// Names the object that a limit was met in. Any other error stays as it is, and so does one that
    /// names an object already.
    #[must_use]
    pub fn in_object(self, number: u32) -> Self {
        match self {
            Self::Data(error) => Self::Data(error.in_object(number.into())),
            Self::Limit(text) => Self::LimitIn(number, text),
            Self::ImageTooLarge(image) => Self::ImageTooLarge(image.in_object(number)),
            other => other,
        }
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(error) => error.fmt(f),
            Self::Io(error) => error.fmt(f),
            Self::Broken(text) | Self::NotFound(text) | Self::Unsupported(text) => {
                f.write_str(text)
            }
            Self::Limit(text) | Self::Malformed(text) => f.write_str(text),
            Self::LimitIn(number, text) => write!(f, "object {number}: {text}"),
            Self::UnknownFilter(name) => write!(f, "the filter /{name} is unknown"),
            Self::NeedsPassword => {
                f.write_str("the data is encrypted, and the password is missing or wrong")
            }
            Self::ImageTooLarge(image @ Image { width, height, bytes, .. }) => {
                let found = format!(
                    "an image of {width} by {height} pixels decodes to {bytes} bytes, which is over the limit"
                );
                let general = Cause::ImageSizeLimit.message();
                f.write_str(&image.too_large().to_string().replacen(general, &found, 1))
            }
        }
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
        Self::Limit("the file's structure needs more memory than could be allocated")
    }
}

/// The command line's exit status for an outcome. To choose among the outcomes in one file, use
/// [`Outcome::rank`].
pub fn exit_status(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Ok | Outcome::Repaired => 0,
        Outcome::Damaged | Outcome::NotFound => 1,
        Outcome::ExtractionTimeout => 4,
        Outcome::Unsupported => 5,
        limit if limit.is_limit() => 3,
        _ => 2,
    }
}
