//! The error type of an embedding.

/// Defines `Error` for the host with this name and error type. Each embedding needs a type of its
/// own, since only then may it convert from the host's.
#[macro_export]
macro_rules! error_type {
    ($name:literal, $host:ty) => {
        /// A failure to read a document. Its message escapes any text that came from the file.
        #[derive(Debug)]
        #[non_exhaustive]
        pub enum Error {
            /// A limit, a missing password, or a fault in the file or in reading it.
            Reader(pdfbound_document::Error),
            #[doc = concat!("`", $name, "` could not make sense of the document.")]
            Host($host),
        }

        impl Error {
            /// The stable outcome of the failure.
            pub fn outcome(&self) -> pdfbound::Outcome {
                match self {
                    Self::Reader(error) => error.outcome(),
                    Self::Host(_) => pdfbound::Outcome::Damaged,
                }
            }

            /// Whether the file is encrypted, and the password is missing or wrong.
            pub fn needs_password(&self) -> bool {
                matches!(self, Self::Reader(pdfbound_document::Error::NeedsPassword))
            }
        }

        impl std::fmt::Display for Error {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    Self::Reader(error) => error.fmt(f),
                    Self::Host(error) => {
                        write!(f, "{}: {}", $name, error.to_string().escape_debug())
                    }
                }
            }
        }

        impl std::error::Error for Error {}

        impl From<pdfbound_document::Error> for Error {
            fn from(error: pdfbound_document::Error) -> Self {
                Self::Reader(error)
            }
        }

        impl From<pdfbound::Error> for Error {
            fn from(error: pdfbound::Error) -> Self {
                Self::Reader(error.into())
            }
        }

        impl From<pdfbound::Cause> for Error {
            fn from(cause: pdfbound::Cause) -> Self {
                Self::Reader(cause.into())
            }
        }

        impl From<$host> for Error {
            fn from(error: $host) -> Self {
                Self::Host(error)
            }
        }
    };
}
