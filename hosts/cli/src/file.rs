//! Opens the files that are named on the command line.

use crate::failure::Failure;
use crate::text;
use pdfbound::Handle;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound_document::{Document, Error};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// What a command works on one file with.
pub struct Job {
    pub handle: Handle,
    pub password: Vec<u8>,
    pub json: bool,
}

/// A file or stdin, to be read from start to end.
pub fn sequential(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// A failure of a temporary file, in words that do not blame the input.
pub fn temporary(error: io::Error) -> io::Error {
    let folder = text::path(&std::env::temp_dir());
    io::Error::other(format!(
        "a temporary file in {folder} failed: {error}; set TMPDIR to a folder with room"
    ))
}

/// A file to be read at any offset. A pipe is first copied to a temporary file, and the copy is
/// charged as work, so an endless one cannot fill the disk.
pub fn positional(path: &Path, handle: &Handle) -> Result<File, Error> {
    if path != Path::new("-") && std::fs::metadata(path)?.is_file() {
        return Ok(File::open(path)?);
    }
    let mut pipe = sequential(path)?;
    let mut chunk = Vec::new();
    let mut read = |chunk: &mut Vec<u8>| pipe.by_ref().take(CHUNK_BYTES as u64).read_to_end(chunk);
    read(&mut chunk)?;
    let mut copy = tempfile::tempfile().map_err(temporary)?;
    while !chunk.is_empty() {
        handle.budget().charge_work(chunk.len() as u64)?;
        copy.write_all(&chunk).map_err(temporary)?;
        chunk.clear();
        read(&mut chunk)?;
    }
    Ok(copy)
}

/// Runs `work` on a document, and reports the repairs of its structure. Failures name the file.
pub fn with_document<T>(
    path: &Path,
    job: &Job,
    work: impl FnOnce(&mut Document) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let opened = positional(path, &job.handle)
        .and_then(|file| Document::open_with_password(file, job.handle.clone(), &job.password));
    let result = opened.map_err(Failure::from).and_then(|mut document| {
        let result = work(&mut document);
        for repair in document.repairs() {
            text::say(format_args!("{}: repaired: {repair}", text::path(path)));
        }
        result
    });
    result.map_err(|failure| failure.within(text::path(path)))
}
