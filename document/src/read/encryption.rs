//! Finds a file's encryption dictionary, opens it, and decrypts the strings of parsed values.

use crate::error::{Error, Result};
use crate::read::crypt::{Refusal, Security};
use crate::read::file::{File, KeyHolder};
use crate::read::reader::{Reader, TRAILER};
use crate::read::references::Reach;
use crate::read::syntax::{Keep, Until};
use crate::{Reference, Value};
use pdfbound::Budget;

/// The memory for each object that the encryption dictionary refers to, and how many there may be.
const PART: Keep = Keep::All(256 << 10);
const MAX_PARTS: usize = 64;

pub(crate) enum Encryption {
    /// The table is new, and has yet to be asked.
    Unknown,
    None,
    /// `dictionary` is the number of the encryption dictionary, whose own strings are in the clear.
    Open {
        security: Box<Security>,
        dictionary: Option<u32>,
    },
    Locked(Error),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NeedsPassword => Self::NeedsPassword,
            Refusal::Unsupported(why) => Self::Unsupported(why),
            Refusal::Limit(error) => Self::Data(error),
        }
    }
}

impl File {
    pub(crate) fn is_encrypted(&self) -> bool {
        matches!(self.encryption, Encryption::Open { .. } | Encryption::Locked(_))
    }

    /// Why nothing in the file can be decrypted, if that is so.
    pub(crate) fn lock_error(&self) -> Option<Error> {
        if let Encryption::Locked(error) = &self.encryption { Some(error.clone()) } else { None }
    }

    pub(crate) fn require_unlocked(&self) -> Result<()> {
        self.lock_error().map_or(Ok(()), Err)
    }

    /// Decrypts the strings of `value`, which is `object` in the body of the file.
    pub(crate) fn decrypt_strings(
        &self,
        object: Reference,
        value: &mut Value,
        budget: &Budget<'_>,
    ) -> Result<()> {
        self.require_unlocked()?;
        let Encryption::Open { security, dictionary } = &self.encryption else { return Ok(()) };
        if *dictionary == Some(object.number) || value.get("Type").as_name() == Some(b"XRef") {
            return Ok(());
        }
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            // A signature's `/Contents` is never encrypted (ISO 32000-2, 7.6.2).
            let is_signature = !value.get("ByteRange").is_null();
            match value {
                Value::String(bytes) => security.decrypt_string(object, bytes, budget)?,
                Value::Array(items) => {
                    pending.try_reserve(items.len())?;
                    pending.extend(items);
                }
                Value::Dictionary(entries) => {
                    pending.try_reserve(entries.len())?;
                    let entries =
                        entries.iter_mut().filter(|e| !is_signature || e.0 != b"Contents");
                    pending.extend(entries.map(|(_, value)| value));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Works out whether the file is encrypted, and tries the password.
    pub(crate) async fn unlock(&mut self) -> Result<Encryption> {
        let (mut encrypt, mut id) = match self.file.key_holder {
            KeyHolder::Nothing => return Ok(Encryption::None),
            KeyHolder::Trailer(at) => {
                let trailer = self.text().parse(at, Until::Value, TRAILER).await?.value;
                (trailer.get("Encrypt").clone(), trailer.get("ID").clone())
            }
            KeyHolder::Object(number) => {
                (Value::Reference(Reference { number, generation: 0 }), Value::Null)
            }
        };
        let dictionary = encrypt.number();
        if dictionary.is_some_and(|number| self.file.table.get(number).is_none()) {
            self.verify().await?;
        }
        self.resolve_all(&mut encrypt).await?;
        if !matches!(encrypt, Value::Dictionary(_)) {
            return Ok(Encryption::None);
        }
        self.resolve_all(&mut id).await?;
        let id = id.as_array().and_then(<[Value]>::first).and_then(Value::as_string).unwrap_or(&[]);
        Ok(match Security::open(&encrypt, id, &self.file.password, self.budget) {
            Ok(mut security) => {
                if security.has_rival_key() && Box::pin(self.prefers_rival_key(&security)).await? {
                    security.swap_keys();
                }
                Encryption::Open { security: Box::new(security), dictionary }
            }
            Err(Refusal::Limit(error)) => return Err(error.into()),
            Err(refusal) => Encryption::Locked(refusal.into()),
        })
    }

    /// Replaces the references in `value`, down to the entries of a crypt filter.
    async fn resolve_all(&mut self, value: &mut Value) -> Result<()> {
        const DEPTH: usize = 4;
        let mut level = vec![value];
        let mut parts = 0;
        for _ in 0..DEPTH {
            let mut below = Vec::new();
            for value in level {
                if let Some(reference) = value.as_reference() {
                    parts += 1;
                    if parts > MAX_PARTS {
                        return Err(Error::structure_limit(
                            "the encryption dictionary has over 64 references",
                        ));
                    }
                    *value = self.follow(reference.number, Reach::FileBody, PART).await?;
                }
                match value {
                    Value::Array(items) => below.extend(items),
                    Value::Dictionary(entries) => {
                        below.extend(entries.iter_mut().map(|e| &mut e.1))
                    }
                    _ => {}
                }
            }
            level = below;
        }
        Ok(())
    }
}
