//! Sources that are slow to give, or that fail.

use crate::common::{FLATE, ROOT, Watched, decoded, open_with, outcome, page, under};
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Outcome, Settings};
use pdfbound_document::Source;
use pdfbound_fixtures::{Random, encode, pdf, read};
use std::cell::Cell;
use std::io;
use std::ops::Range;

/// Gives one byte a call, is interrupted in between, and claims `missing` more than it has.
struct Trickle {
    bytes: Vec<u8>,
    missing: u64,
    interrupt: Cell<bool>,
}

impl Source for Trickle {
    fn size(&self) -> io::Result<u64> {
        Ok(self.bytes.len() as u64 + self.missing)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if self.interrupt.replace(!self.interrupt.get()) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        self.bytes.read_at(&mut buffer[..1], offset)
    }
}

#[test]
fn short_reads_are_continued_and_a_shrunken_file_is_an_io_error() {
    let catalog = |missing| {
        let source = Trickle { bytes: read("good-small.pdf"), missing, interrupt: Cell::new(true) };
        open_with(&source, &under(Settings::default()), |document| document.object(1))
    };
    assert_eq!(catalog(0).unwrap().bytes.trim_ascii(), pdf::CATALOG.as_bytes());
    assert_eq!(outcome(&catalog(1)), Outcome::IoError);
}

#[test]
fn any_failed_read_is_an_io_error_and_no_read_is_large() {
    let payload = Random(1).bytes(200_000);
    let mut pdf = page();
    pdf.stream(5, FLATE, &encode::zlib(&payload)).packed(6, &[(7, &payload)]);
    let scanned = pdf.bytes.clone();
    for file in [pdf.with_xref_stream(ROOT), scanned] {
        for failing in 0.. {
            let reads = Cell::new(0);
            let source = Watched(&file, |range: Range<u64>| {
                assert!(range.end - range.start <= CHUNK_BYTES as u64);
                let fails = reads.replace(reads.get() + 1) == failing;
                if fails { Err(io::Error::other("no disk")) } else { Ok(()) }
            });
            let result = open_with(&source, &under(Settings::default()), |document| {
                Ok([decoded(document, 5)?, document.object(7)?.bytes])
            });
            if reads.get() <= failing {
                assert!(result.unwrap().iter().all(|bytes| *bytes == payload));
                break;
            }
            assert_eq!(outcome(&result), Outcome::IoError, "read {failing}");
        }
    }
}
