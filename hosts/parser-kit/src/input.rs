//! The forms in which a caller may have a PDF.

use crate::Result;
use pdfbound_document::Source;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// A path, bytes or an open file. Make one with `into`. A string is a path.
pub struct Input<'a>(Form<'a>);

enum Form<'a> {
    Path(PathBuf),
    Open(Box<dyn Source + 'a>),
}

impl<'a> Input<'a> {
    pub(crate) fn open(self) -> Result<Box<dyn Source + 'a>> {
        match self.0 {
            Form::Open(source) => Ok(source),
            Form::Path(path) => match fs::File::open(&path) {
                Ok(file) => Ok(Box::new(file)),
                Err(error) => {
                    Err(io::Error::new(error.kind(), format!("cannot open {path:?}: {error}"))
                        .into())
                }
            },
        }
    }
}

macro_rules! from_paths {
    ($($path:ty),*) => {$(
        impl From<$path> for Input<'_> {
            fn from(path: $path) -> Self {
                Self(Form::Path(path.into()))
            }
        }
    )*};
}

macro_rules! from_sources {
    ($($source:ty),*) => {$(
        impl<'a> From<$source> for Input<'a> {
            fn from(source: $source) -> Self {
                Self(Form::Open(Box::new(source)))
            }
        }
    )*};
}

from_paths!(&Path, PathBuf, &PathBuf, &str, String, &String);
from_sources!(&'a [u8], Vec<u8>, &'a Vec<u8>, fs::File, &'a fs::File, &'a dyn Source);

impl<'a, const N: usize> From<&'a [u8; N]> for Input<'a> {
    fn from(bytes: &'a [u8; N]) -> Self {
        bytes.as_slice().into()
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Path(path) => f.debug_tuple("Input").field(path).finish(),
            Form::Open(_) => f.debug_tuple("Input").finish_non_exhaustive(),
        }
    }
}
