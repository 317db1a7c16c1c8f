//! The password, from `--password` or `--password-file`.

use crate::args::Options;
use crate::failure::Failure;
use crate::workers::until_the_deadline;
use crate::{file, text};
use pdfbound::{Outcome, Settings};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// Far more than the 127 bytes that a PDF's password can have.
const MAX_LINE: u64 = 4096;

/// The password, as it was typed. It is empty if none was given.
pub fn of(options: &Options, settings: Settings) -> Result<Vec<u8>, Failure> {
    match (&options.password, options.password_file.clone()) {
        (None, None) => Ok(Vec::new()),
        (Some(password), None) => Ok(password.as_encoded_bytes().to_vec()),
        (None, Some(path)) => {
            let place = format!("--password-file {}", text::path(&path));
            let read = until_the_deadline(settings, move |_| first_line(&path));
            read.map_err(|failure| failure.within(place))
        }
        (Some(_), Some(_)) => {
            Err(Failure::new(Outcome::InvalidUse, "give either --password or --password-file"))
        }
    }
}

fn first_line(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut line = Vec::new();
    BufReader::new(file::sequential(path)?.take(MAX_LINE)).read_until(b'\n', &mut line)?;
    if line.starts_with(b"\xff\xfe") || line.starts_with(b"\xfe\xff") {
        return Err(Failure::new(Outcome::InvalidUse, "the file is UTF-16; save it as UTF-8"));
    }
    // Editors add a byte-order mark and a line end, and neither is part of the password.
    let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    Ok(line.strip_suffix(b"\r").unwrap_or(line).to_vec())
}
