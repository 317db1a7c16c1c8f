//! The standard security handler, revisions 2 to 6 (ISO 32000-2, 7.6). It does no I/O.
//!
//! | File | Job |
//! |---|---|
//! | `dictionary` | what `/Encrypt` says |
//! | `password` | the bytes that a typed password may have become |
//! | `key` | from a password to the file's key, and from that to an object's |
//! | `cipher` | one stream's plain text, at any offset |
//! | `keystream` | seeking in RC4 |
//! | `price` | what each step costs |
//!
//! Permissions (`/P`, `/Perms`) are not enforced: they concern viewing, printing and editing.

mod cipher;
mod dictionary;
mod key;
mod keystream;
mod password;
mod price;
#[cfg(test)]
mod tests;

pub(crate) use cipher::Cipher;

use crate::{Reference, Value};
use cipher::Fault;
use dictionary::{Algorithm, Filters, Lock};
use key::FileKey;
use pdfbound::{Budget, Error};

/// Why something cannot be decrypted.
#[derive(Clone, Debug)]
pub(crate) enum Refusal {
    /// The password is missing or wrong.
    NeedsPassword,
    /// The cause, with any text from the file escaped.
    Unsupported(String),
    Limit(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Limit(error)
    }
}

/// The kinds of stream that may have a rule of their own. A cross-reference stream is never
/// encrypted, and so has no role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The stream that the catalog's `/Metadata` refers to.
    Metadata,
    EmbeddedFile,
    Other,
}

/// An opened encryption dictionary.
#[derive(Clone, Debug)]
pub(crate) struct Security {
    filters: Filters,
    /// Absent if no password fits a file that encrypts only some streams, such as its attachments.
    key: Option<FileKey>,
    /// Under crypt filters, some producers fill a short key up with zeros and some do not. The
    /// password fits both forms, so this is the one that `key` is not.
    rival_key: Option<FileKey>,
}

impl Security {
    /// Tries `password`, and then the empty one, each as the user's and as the owner's.
    ///
    /// `encrypt` has its references resolved, and `id` is the first string of the trailer's `/ID`.
    pub(crate) fn open(
        encrypt: &Value,
        id: &[u8],
        password: &[u8],
        budget: &Budget<'_>,
    ) -> Result<Self, Refusal> {
        let lock = Lock::read(encrypt, id)?;
        let filters = Filters::read(encrypt, &lock, budget)?;
        for spelling in password::spellings(password, lock.revision) {
            if let Some(key) = FileKey::unlock(&lock, &spelling, budget)? {
                return Ok(match key.padded().filter(|_| lock.version >= 4) {
                    Some(padded) => Self { filters, key: Some(padded), rival_key: Some(key) },
                    None => Self { filters, key: Some(key), rival_key: None },
                });
            }
        }
        if filters.clear_by_default() {
            Ok(Self { filters, key: None, rival_key: None })
        } else {
            Err(Refusal::NeedsPassword)
        }
    }

    /// Whether the key has two forms. It begins as the padded one.
    pub(crate) fn has_rival_key(&self) -> bool {
        self.rival_key.is_some()
    }

    /// Goes over to the key's other form, if it has one.
    pub(crate) fn swap_keys(&mut self) {
        if self.has_rival_key() {
            std::mem::swap(&mut self.key, &mut self.rival_key);
        }
    }

    /// Whether streams of this role are stored in the clear, unless they name a crypt filter.
    pub(crate) fn leaves_clear(&self, role: Role) -> bool {
        matches!(self.filters.for_stream(role, None), Ok(None))
    }

    /// Whether a stream with this role and crypt filter is encrypted otherwise than most.
    pub(crate) fn is_exception(&self, role: Role, crypt_filter: Option<&[u8]>) -> bool {
        let method = |role, name| self.filters.for_stream(role, name).ok();
        method(role, crypt_filter) != method(Role::Other, None)
    }

    /// Decrypts a string of `object`. Strings inside an object stream are not encrypted again.
    ///
    /// A string that cannot be AES data stays as it is, as in MuPDF: some producers leave strings
    /// in the clear.
    pub(crate) fn decrypt_string(
        &self,
        object: Reference,
        bytes: &mut Vec<u8>,
        budget: &Budget<'_>,
    ) -> Result<(), Refusal> {
        let algorithm = self.filters.for_string()?;
        let cipher = cipher(self.key.as_ref(), algorithm, object, bytes.len() as u64, budget)?;
        let Some(mut cipher) = cipher else {
            return Ok(());
        };
        let (len, fault) = cipher.plain_len(&bytes[cipher.tail().start as usize..]);
        if fault.is_some_and(Fault::loses_data) {
            return Ok(());
        }
        let needed = cipher.raw_range(0..len);
        let raw = &bytes[needed.start as usize..needed.end as usize];
        let mut plain = Vec::new();
        cipher.decrypt(0..len, raw, &mut plain, budget)?;
        *bytes = plain;
        Ok(())
    }

    /// The cipher of a stream of `raw_len` bytes, or none if it is stored in the clear.
    ///
    /// `crypt_filter` is the `/Name` of the `/Crypt` filter in its chain, if it has one.
    pub(crate) fn stream(
        &self,
        object: Reference,
        role: Role,
        crypt_filter: Option<&[u8]>,
        raw_len: u64,
        budget: &Budget<'_>,
    ) -> Result<Option<Cipher>, Refusal> {
        let algorithm = self.filters.for_stream(role, crypt_filter)?;
        cipher(self.key.as_ref(), algorithm, object, raw_len, budget)
    }

    /// As [`stream`](Self::stream), under the key's other form. There is none if it has only one.
    pub(crate) fn rival_stream(
        &self,
        object: Reference,
        role: Role,
        crypt_filter: Option<&[u8]>,
        raw_len: u64,
        budget: &Budget<'_>,
    ) -> Result<Option<Cipher>, Refusal> {
        let Some(key) = &self.rival_key else { return Ok(None) };
        cipher(Some(key), self.filters.for_stream(role, crypt_filter)?, object, raw_len, budget)
    }
}

fn cipher(
    key: Option<&FileKey>,
    algorithm: Option<Algorithm>,
    object: Reference,
    raw_len: u64,
    budget: &Budget<'_>,
) -> Result<Option<Cipher>, Refusal> {
    let Some(algorithm) = algorithm else { return Ok(None) };
    if raw_len == 0 {
        return Ok(None);
    }
    let key = key.ok_or(Refusal::NeedsPassword)?;
    budget.charge_work(price::OBJECT_KEY)?;
    Ok(Some(Cipher::new(key.for_object(object, algorithm), raw_len)))
}
