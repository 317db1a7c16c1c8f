//! One stream's plain text, at any offset.
//!
//! RC4 data is as long as its plain text. AES data is an initialisation vector and then blocks in
//! CBC mode, of which the last ends with 1 to 16 bytes that each hold their count. A block needs
//! only the block before it, so AES seeks for nothing.

use super::key::{AesKey, ObjectKey};
use super::keystream::Keystream;
use super::price;
use aes::cipher::{Array, BlockModeDecrypt, KeyIvInit};
use aes::{Aes128Dec, Aes256Dec};
use pdfbound::{Budget, Error};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

const BLOCK: usize = 16;
const BLOCK_LEN: u64 = BLOCK as u64;

/// How AES data departs from the standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// Bytes follow the padded last block, most often a line end that `/Length` includes.
    StrayBytes,
    /// The last block has no valid padding. All of it is kept, as in qpdf and pdf.js.
    BadPadding,
    /// The data ends inside a block. The whole blocks are kept, as in pdf.js.
    Cut,
}

impl Fault {
    pub(crate) fn loses_data(self) -> bool {
        self == Self::Cut
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::StrayBytes => "stray bytes follow the encrypted data",
            Self::BadPadding => "the encrypted data has no valid padding",
            Self::Cut => "the encrypted data ends inside a block",
        })
    }
}

/// A view of one stream's plain text. Raw offsets count from the stream's first byte in the file.
#[derive(Clone)]
pub(crate) struct Cipher {
    raw_len: u64,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    /// Clones share the key stream, so that each gains from where the others have been.
    Rc4(Arc<Mutex<Keystream>>),
    Aes(AesKey),
}

impl fmt::Debug for Cipher {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Cipher").field("raw_len", &self.raw_len).finish_non_exhaustive()
    }
}

impl Cipher {
    pub(super) fn new(key: ObjectKey, raw_len: u64) -> Self {
        let kind = match key {
            ObjectKey::Rc4(key) => Kind::Rc4(Arc::new(Mutex::new(Keystream::new(key, raw_len)))),
            ObjectKey::Aes(key) => Kind::Aes(key),
        };
        Self { raw_len, kind }
    }

    /// The most memory that it comes to keep, for seeking.
    pub(crate) fn max_memory_bytes(&self) -> u64 {
        match self.kind {
            Kind::Rc4(_) => Keystream::max_memory_bytes(self.raw_len),
            Kind::Aes(_) => 0,
        }
    }

    /// The raw bytes that [`plain_len`](Self::plain_len) needs: fewer than 48, at the end.
    pub(crate) fn tail(&self) -> Range<u64> {
        match self.kind {
            Kind::Rc4(_) => self.raw_len..self.raw_len,
            Kind::Aes(_) => (self.raw_len / BLOCK_LEN).saturating_sub(2) * BLOCK_LEN..self.raw_len,
        }
    }

    /// The length of the plain text, given the bytes of [`tail`](Self::tail).
    pub(crate) fn plain_len(&self, tail: &[u8]) -> (u64, Option<Fault>) {
        let Kind::Aes(key) = &self.kind else { return (self.raw_len, None) };
        let padded_len = (self.raw_len / BLOCK_LEN).saturating_sub(1) * BLOCK_LEN;
        let (blocks, stray) = tail.as_chunks::<BLOCK>();
        let only_white = stray.iter().all(u8::is_ascii_whitespace);
        let &[.., before, mut last] = blocks else {
            // Producers write empty data as a vector alone, or as a line end.
            return match stray {
                [] => (0, None),
                _ if only_white => (0, Some(Fault::StrayBytes)),
                _ => (0, Some(Fault::Cut)),
            };
        };
        decrypt_blocks(key, &before, &mut last);
        match (padding_len(&last), stray) {
            (Some(padding), []) => (padded_len.saturating_sub(padding), None),
            (None, []) => (padded_len, Some(Fault::BadPadding)),
            // One cut in 256 leaves a block that ends with a 1, so that alone proves no end.
            (Some(padding), _) if padding > 1 || only_white => {
                (padded_len.saturating_sub(padding), Some(Fault::StrayBytes))
            }
            (_, _) => (padded_len, Some(Fault::Cut)),
        }
    }

    /// The raw bytes that the bytes `plain` are made from.
    pub(crate) fn raw_range(&self, plain: Range<u64>) -> Range<u64> {
        match self.kind {
            Kind::Rc4(_) => plain,
            Kind::Aes(_) if plain.is_empty() => 0..0,
            // The vector shifts the data by a block, so the block before has the plain offset.
            Kind::Aes(_) => {
                let blocks = plain.start / BLOCK_LEN..plain.end.div_ceil(BLOCK_LEN) + 1;
                blocks.start * BLOCK_LEN..blocks.end.saturating_mul(BLOCK_LEN)
            }
        }
    }

    /// Replaces `out` with the bytes `plain`. `raw` is exactly their
    /// [`raw_range`](Self::raw_range). It charges work, and no decoded bytes.
    pub(crate) fn decrypt(
        &mut self,
        plain: Range<u64>,
        raw: &[u8],
        out: &mut Vec<u8>,
        budget: &Budget<'_>,
    ) -> Result<(), Error> {
        let needed = self.raw_range(plain.clone());
        debug_assert!(needed.end <= self.raw_len && raw.len() as u64 == needed.end - needed.start);
        out.clear();
        match &self.kind {
            Kind::Rc4(keystream) => {
                out.extend_from_slice(raw);
                // A panic in the budget's hook leaves the key stream sound.
                let mut keystream = keystream.lock().unwrap_or_else(PoisonError::into_inner);
                keystream.apply(plain.start, out, budget).inspect_err(|_| out.clear())
            }
            Kind::Aes(key) => {
                let Some((before, blocks)) = raw.split_first_chunk() else { return Ok(()) };
                let count = (blocks.len() / BLOCK) as u64;
                budget.charge_work(price::AES_SET_UP + count * price::AES_BLOCK)?;
                out.extend_from_slice(blocks);
                decrypt_blocks(key, before, out);
                let unwanted = (plain.start % BLOCK_LEN) as usize;
                out.drain(..unwanted.min(out.len()));
                out.truncate((plain.end - plain.start) as usize);
                Ok(())
            }
        }
    }
}

/// All blocks go in one call, so that the processor works on several at once.
fn decrypt_blocks(key: &AesKey, before: &[u8; BLOCK], data: &mut [u8]) {
    let (blocks, _) = Array::slice_as_chunks_mut(data);
    match key {
        AesKey::Bits128(key) => {
            cbc::Decryptor::<Aes128Dec>::new(key.into(), before.into()).decrypt_blocks(blocks);
        }
        AesKey::Bits256(key) => {
            cbc::Decryptor::<Aes256Dec>::new(key.into(), before.into()).decrypt_blocks(blocks);
        }
    }
}

fn padding_len(last: &[u8; BLOCK]) -> Option<u64> {
    let count = last[BLOCK - 1];
    let padding = &last[BLOCK.checked_sub(count.into())?..];
    let valid = count > 0 && padding.iter().all(|&byte| byte == count);
    valid.then_some(count.into())
}
