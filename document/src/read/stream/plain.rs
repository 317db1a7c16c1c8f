//! A stream's data as its first filter sees it: decrypted, if it is encrypted.
//!
//! Any part can be read without the rest, so an index resumes in an encrypted object stream as it
//! does in any other. A plain byte's offset counts from where the raw data begins in the file.

use crate::Repair;
use crate::error::Result;
use crate::read::crypt::Cipher;
use crate::read::io::Input;
use pdfbound::Budget;
use std::ops::Range;

/// The most that is decrypted at once.
const PIECE_BYTES: u64 = 16 * 1024;
const ZLIB_HEADER: &[u8; 2] = b"\x78\x9c";

#[derive(Clone, Debug)]
pub(super) struct Sealed {
    pub(super) cipher: Cipher,
    /// The length of the plain text.
    pub(super) len: u64,
    /// What was wrong with the end of the encrypted data.
    pub(super) repair: Option<Repair>,
}

pub(crate) struct Plain {
    raw: Range<u64>,
    sealed: Option<Box<Sealed>>,
    /// The piece that was decrypted last, and its offset.
    piece: Vec<u8>,
    piece_start: u64,
    /// Whether a zlib header stands in for the first two bytes.
    pub(super) assumes_header: bool,
}

impl Plain {
    pub(super) fn new(raw: Range<u64>, sealed: Option<Box<Sealed>>) -> Self {
        Self { raw, sealed, piece: Vec::new(), piece_start: 0, assumes_header: false }
    }

    /// The offsets of all the plain bytes.
    pub(crate) fn range(&self) -> Range<u64> {
        let end = self.sealed.as_ref().map(|sealed| self.raw.start.saturating_add(sealed.len));
        self.raw.start..end.unwrap_or(self.raw.end)
    }

    /// The most memory that it keeps after [`release`](Self::release).
    pub(crate) fn max_memory_bytes(&self) -> u64 {
        self.sealed.as_ref().map_or(0, |sealed| sealed.cipher.max_memory_bytes())
    }

    /// Frees the last piece, before the view is kept for long.
    pub(crate) fn release(&mut self) {
        self.piece = Vec::new();
    }

    /// Some of the first bytes of `range`: at least one, if it has any.
    pub(crate) async fn piece<'a>(
        &'a mut self,
        input: &'a mut Input,
        budget: &Budget<'_>,
        range: Range<u64>,
    ) -> Result<&'a [u8]> {
        // The caller charges the budget for what it makes of each piece.
        if input.is_pause_due() {
            input.pause().await;
        }
        if range.is_empty() {
            return Ok(&[]);
        } else if self.assumes_header && range.start - self.raw.start < 2 {
            let skipped = (range.start - self.raw.start) as usize;
            return Ok(&ZLIB_HEADER[skipped..=skipped]);
        }
        let Some(sealed) = &mut self.sealed else {
            return input.piece(budget, range).await;
        };
        if !(self.piece_start..self.piece_start + self.piece.len() as u64).contains(&range.start) {
            let base = self.raw.start;
            let plain = range.start - base..range.end.min(range.start + PIECE_BYTES) - base;
            let needed = sealed.cipher.raw_range(plain.clone());
            let mut raw = Vec::new();
            self.piece.clear();
            input.copy(budget, base + needed.start..base + needed.end, &mut raw).await?;
            self.piece_start = range.start;
            sealed.cipher.decrypt(plain, &raw, &mut self.piece, budget)?;
        }
        let rest = &self.piece[(range.start - self.piece_start) as usize..];
        Ok(&rest[..(range.end - range.start).min(rest.len() as u64) as usize])
    }
}
