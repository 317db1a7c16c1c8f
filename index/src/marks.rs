//! The places that an index remembers, and their records in its memory. A record is plain words
//! with no pointers, and is good only for this build of the library.

use pdfbound_core::CHECKPOINT_BYTES;
use pdfbound_objstm::parts::Scanner;

const WORD: usize = size_of::<u64>();
pub(crate) const CHECK_BYTES: usize = 2 * WORD;
const POINT_WORDS: usize = 8;
pub(crate) const POINT_BYTES: usize = POINT_WORDS * WORD + CHECKPOINT_BYTES;

/// An offset in the source, with the CRC-32 of all the container's input before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) input: u64,
    pub(crate) crc: u32,
}

impl Place {
    pub(crate) fn start(input: u64) -> Self {
        Self { input, crc: 0 }
    }

    /// Moves past `input`.
    pub(crate) fn pass(&mut self, input: &[u8]) {
        let mut crc = crc32fast::Hasher::new_with_initial(self.crc);
        crc.update(input);
        self.crc = crc.finalize();
        self.input += input.len() as u64;
    }
}

/// A place in the input, and how much output the input before it gives.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub(crate) place: Place,
    pub(crate) output: u64,
}

impl Check {
    /// Checks are evenly spaced, so a record needs no offset.
    pub(crate) fn to_record(self) -> [u8; CHECK_BYTES] {
        let mut record = [0; CHECK_BYTES];
        write_words(&mut record, [self.output, self.place.crc.into()]);
        record
    }

    pub(crate) fn output_of(record: &[u8; CHECK_BYTES]) -> u64 {
        let [output] = read_words(record);
        output
    }

    pub(crate) fn crc_of(record: &[u8; CHECK_BYTES]) -> u32 {
        let [_, crc] = read_words(record);
        crc as u32
    }
}

/// A place at which decoding, and scanning the header, can resume.
pub(crate) struct Point<'a> {
    pub(crate) place: Place,
    pub(crate) output: u64,
    pub(crate) scanner: Scanner,
    pub(crate) decoder: &'a [u8; CHECKPOINT_BYTES],
}

impl<'a> Point<'a> {
    pub(crate) fn read(record: &'a [u8; POINT_BYTES]) -> Option<Self> {
        let [input, crc, output, scanner @ ..] = read_words::<POINT_WORDS>(record);
        let place = Place { input, crc: crc as u32 };
        let scanner = Scanner::from_words(scanner);
        Some(Self { place, output, scanner, decoder: record.last_chunk()? })
    }

    /// Fills in a record, but for its last bytes, which are the decoder's to write.
    pub(crate) fn write(record: &mut [u8], at: Check, scanner: Scanner) {
        let [a, b, c, d, e] = scanner.to_words();
        let words = [at.place.input, at.place.crc.into(), at.output, a, b, c, d, e];
        write_words::<POINT_WORDS>(record, words);
    }
}

fn read_words<const N: usize>(record: &[u8]) -> [u64; N] {
    let mut words = [0; N];
    for (word, bytes) in words.iter_mut().zip(record.as_chunks().0) {
        *word = u64::from_ne_bytes(*bytes);
    }
    words
}

fn write_words<const N: usize>(record: &mut [u8], words: [u64; N]) {
    for (bytes, word) in record.as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word.to_ne_bytes();
    }
}
