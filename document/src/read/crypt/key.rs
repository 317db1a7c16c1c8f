//! From a password to the file's key, and from that to an object's. "Algorithm" numbers are those
//! of ISO 32000-2, 7.6.3 and 7.6.4.

use super::dictionary::{Algorithm, Lock};
use super::price;
use crate::Reference;
use aes::cipher::{Array, BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use aes::{Aes128Enc, Aes256Dec};
use md5::Md5;
use pdfbound::{Budget, Error};
use rc4::{KeyInit, Rc4, StreamCipher};
use sha2::{Digest, Sha256, Sha384, Sha512};
use std::fmt;

/// What fills a password up to 32 bytes.
const PADDING: [u8; 32] = [
    0x28, 0xbf, 0x4e, 0x5e, 0x4e, 0x75, 0x8a, 0x41, 0x64, 0x00, 0x4e, 0x56, 0xff, 0xfa, 0x01, 0x08,
    0x2e, 0x2e, 0x00, 0xb6, 0xd0, 0x68, 0x3e, 0x80, 0x2f, 0x0c, 0xa9, 0xfe, 0x64, 0x53, 0x69, 0x7a,
];

/// The first 5 to 16 bytes of an MD5 hash. The rest of `bytes` is zero.
#[derive(Clone, Copy)]
pub(super) struct ShortKey {
    bytes: [u8; 16],
    len: usize,
}

impl ShortKey {
    fn new(mut hash: [u8; 16], len: usize) -> Self {
        hash[len..].fill(0);
        Self { bytes: hash, len }
    }

    fn as_slice(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(super) fn rc4(&self) -> Rc4 {
        Rc4::new_from_slice(self.as_slice()).expect("RC4 takes keys of 1 to 256 bytes")
    }
}

#[derive(Clone)]
pub(super) enum FileKey {
    /// Up to revision 4. Each object's key is derived from it.
    Short(ShortKey),
    /// From revision 5. Every object uses it as it is.
    Long([u8; 32]),
}

impl fmt::Debug for FileKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("FileKey").finish_non_exhaustive()
    }
}

pub(super) enum ObjectKey {
    Rc4(ShortKey),
    Aes(AesKey),
}

#[derive(Clone, Copy)]
pub(super) enum AesKey {
    Bits128([u8; 16]),
    Bits256([u8; 32]),
}

impl FileKey {
    /// The key, if `password` is the user's or the owner's.
    pub(super) fn unlock(
        lock: &Lock,
        password: &[u8],
        budget: &Budget,
    ) -> Result<Option<Self>, Error> {
        if lock.revision >= 5 {
            return Ok(long_key(lock, password, budget)?.map(Self::Long));
        }
        for &len in &lock.key_lengths {
            if let Some(key) = short_key(lock, password, len, budget)? {
                return Ok(Some(Self::Short(key)));
            }
        }
        Ok(None)
    }

    /// The key filled up with zeros to 16 bytes, if it has fewer.
    pub(super) fn padded(&self) -> Option<Self> {
        match self {
            Self::Short(key) if key.len < 16 => Some(Self::Short(ShortKey::new(key.bytes, 16))),
            Self::Short(_) | Self::Long(_) => None,
        }
    }

    /// Algorithms 1 and 1.A.
    pub(super) fn for_object(&self, object: Reference, algorithm: Algorithm) -> ObjectKey {
        let key = match self {
            Self::Long(key) => return ObjectKey::Aes(AesKey::Bits256(*key)),
            Self::Short(key) => key,
        };
        let hash = Md5::new()
            .chain_update(key.as_slice())
            .chain_update(&object.number.to_le_bytes()[..3])
            .chain_update(object.generation.to_le_bytes());
        match algorithm {
            Algorithm::Rc4 => {
                ObjectKey::Rc4(ShortKey::new(hash.finalize().into(), (key.len + 5).min(16)))
            }
            Algorithm::Aes => {
                ObjectKey::Aes(AesKey::Bits128(hash.chain_update(b"sAlT").finalize().into()))
            }
        }
    }
}

/// Revisions 2 to 4: the key of `len` bytes, if `password` is the user's or the owner's.
fn short_key(
    lock: &Lock,
    password: &[u8],
    len: usize,
    budget: &Budget,
) -> Result<Option<ShortKey>, Error> {
    let padded: [u8; 32] = std::array::from_fn(|index| match password.get(index) {
        Some(&byte) => byte,
        None => PADDING[index - password.len()],
    });
    if let Some(key) = key_of_user(lock, &padded, len, budget)? {
        return Ok(Some(key));
    }
    // Algorithm 7: `/O` is the user's password, encrypted with the owner's. The standard and pdf.js
    // hash all 16 bytes again. qpdf and MuPDF hash only the key's length.
    let rehashed_lengths: &[usize] = if len == 16 { &[16] } else { &[16, len] };
    for &rehashed in rehashed_lengths {
        let hash = rehash(lock, Md5::digest(padded).into(), rehashed, budget)?;
        let mut user_password: [u8; 32] = std::array::from_fn(|index| lock.owner[index]);
        rc4_rounds(lock, ShortKey::new(hash, len), &mut user_password, budget)?;
        if let Some(key) = key_of_user(lock, &user_password, len, budget)? {
            return Ok(Some(key));
        }
    }
    Ok(None)
}

/// Algorithm 2 makes a key of the user's password, and algorithm 6 tests it against `/U`.
fn key_of_user(
    lock: &Lock,
    padded: &[u8; 32],
    len: usize,
    budget: &Budget,
) -> Result<Option<ShortKey>, Error> {
    // The identifier is hashed twice, each time with up to two blocks more.
    budget.charge_work(2 * (lock.id.len() as u64 / 64 + 2) * price::MD5_BLOCK)?;
    let mut hash = Md5::new()
        .chain_update(padded)
        .chain_update(&lock.owner[..32])
        .chain_update(lock.permissions.to_le_bytes())
        .chain_update(lock.id);
    if lock.revision >= 4 && lock.clear_metadata {
        hash.update([0xff; 4]);
    }
    let key = ShortKey::new(rehash(lock, hash.finalize().into(), len, budget)?, len);

    // After revision 2 only the first 16 bytes of `/U` are defined, and they are test enough.
    let mut expected: [u8; 16] = match lock.revision {
        2 => std::array::from_fn(|index| PADDING[index]),
        _ => Md5::new().chain_update(PADDING).chain_update(lock.id).finalize().into(),
    };
    rc4_rounds(lock, key, &mut expected, budget)?;
    Ok(lock.user.starts_with(&expected).then_some(key))
}

/// From revision 3, the first `len` bytes of a hash are hashed again, 50 times.
fn rehash(lock: &Lock, mut hash: [u8; 16], len: usize, budget: &Budget) -> Result<[u8; 16], Error> {
    let rounds = if lock.revision >= 3 { 50 } else { 0 };
    budget.charge_work(rounds * price::MD5_BLOCK)?;
    for _ in 0..rounds {
        hash = Md5::digest(&hash[..len]).into();
    }
    Ok(hash)
}

/// RC4 once, or from revision 3 twenty times, with the round's number XORed into the key. Each
/// round only XORs the data, so their order does not matter, and this both encrypts and decrypts.
fn rc4_rounds(lock: &Lock, key: ShortKey, data: &mut [u8], budget: &Budget) -> Result<(), Error> {
    let rounds: u8 = if lock.revision >= 3 { 20 } else { 1 };
    for round in 0..rounds {
        budget.charge_work(price::RC4_SET_UP + data.len() as u64 * price::RC4_BYTE)?;
        ShortKey::new(key.bytes.map(|byte| byte ^ round), key.len).rc4().apply_keystream(data);
    }
    Ok(())
}

/// Revisions 5 and 6, algorithm 2.A. `/U` and `/O` each hold a hash, the salt that it was made
/// with, and the salt of the hash that decrypts `/UE` or `/OE`.
fn long_key(lock: &Lock, password: &[u8], budget: &Budget) -> Result<Option<[u8; 32]>, Error> {
    let as_user = (&lock.user, lock.user_key, &[][..]);
    let as_owner = (&lock.owner, lock.owner_key, &lock.user[..]);
    for (entry, mut key, suffix) in [as_user, as_owner] {
        let hash = |salt: &[u8]| salted_hash(lock, password, salt, suffix, budget);
        if hash(&entry[32..40])? == entry[..32] {
            let wrapping = hash(&entry[40..])?;
            let (blocks, _) = Array::slice_as_chunks_mut(&mut key);
            cbc::Decryptor::<Aes256Dec>::new(&wrapping.into(), &[0; 16].into())
                .decrypt_blocks(blocks);
            return Ok(Some(key));
        }
    }
    Ok(None)
}

/// Algorithm 2.B. Revision 5 stops after its first step.
fn salted_hash(
    lock: &Lock,
    password: &[u8],
    salt: &[u8],
    suffix: &[u8],
    budget: &Budget,
) -> Result<[u8; 32], Error> {
    budget.charge_work(price::SALTED_HASH)?;
    let mut hash = Sha256::digest([password, salt, suffix].concat()).to_vec();
    if lock.revision >= 6 {
        // A byte is at most 255, so this ends by round 287.
        for round in 1u32.. {
            let mut data = [password, &hash, suffix].concat().repeat(64);
            budget.charge_work(price::AES_SET_UP + data.len() as u64 * price::HARDENED_BYTE)?;
            let key = Array::from_fn(|index| hash[index]);
            let iv = Array::from_fn(|index| hash[16 + index]);
            let (blocks, _) = Array::slice_as_chunks_mut(&mut data);
            cbc::Encryptor::<Aes128Enc>::new(&key, &iv).encrypt_blocks(blocks);
            // 256 is 1 modulo 3, so a number has the remainder of the sum of its bytes.
            hash = match data[..16].iter().copied().map(u32::from).sum::<u32>() % 3 {
                0 => Sha256::digest(&data).to_vec(),
                1 => Sha384::digest(&data).to_vec(),
                _ => Sha512::digest(&data).to_vec(),
            };
            if round >= 64 && u32::from(data[data.len() - 1]) <= round - 32 {
                break;
            }
        }
    }
    Ok(std::array::from_fn(|index| hash[index]))
}
