//! Opens the files that are named on the command line.

use crate::failure::Failure;
use crate::text;
use pdfbound::{CHUNK_BYTES, Guard};
use pdfbound_reader::Document;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// A file or stdin, to be read from start to end.
pub fn sequential(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// A file to be read at any offset. A pipe is first copied to a temporary file, and the copy is
/// charged as work, so an endless one cannot fill the disk.
pub fn positional(path: &Path, guard: Guard<'_>) -> Result<File, Failure> {
    if path != Path::new("-") && std::fs::metadata(path)?.is_file() {
        return Ok(File::open(path)?);
    }
    let (mut pipe, mut copy) = (sequential(path)?, tempfile::tempfile()?);
    loop {
        match io::copy(&mut pipe.by_ref().take(CHUNK_BYTES as u64), &mut copy)? {
            0 => return Ok(copy),
            count => guard.budget().charge_work(count)?,
        }
    }
}

/// Runs `work` on a document, and reports a repair of its table. Failures name the file.
pub fn with_document<T>(
    path: &Path,
    guard: Guard<'_>,
    work: impl FnOnce(&mut Document<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let result = positional(path, guard).and_then(|file| {
        let mut document = Document::open(&file, guard)?;
        let result = work(&mut document);
        if let Some(repair) = document.repair() {
            text::say(format_args!("{}: repaired: {repair}", text::path(path)));
        }
        result
    });
    result.map_err(|failure| failure.within(text::path(path)))
}
