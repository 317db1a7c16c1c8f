//! How a stream is decrypted. Producers differ on two points that the file does not record, so the
//! [data itself](super::sample) decides them: whether metadata is encrypted, and whether a short key
//! is padded.

use super::chain::unknown_crypt_filter;
use super::plain::Sealed;
use super::sample::{CONVINCING, DECISIVE_LEAD};
use super::{Stream, is_own_fault};
use crate::error::Result;
use crate::read::crypt::{Cipher, Role, Security};
use crate::read::encryption::Encryption;
use crate::read::reader::Reader;
use crate::read::references::{Reach, resolve};
use crate::read::structure::Placed;
use crate::read::syntax::Keep;
use crate::{Reference, Repair};

/// A stream's cipher, or `None` if its data is taken as it is stored.
pub(super) type Reading = Option<Box<Sealed>>;

impl Stream {
    /// Its role, unless it is the catalog's metadata.
    fn role(&self) -> Role {
        match self.dictionary.get("Type").as_name() {
            Some(b"EmbeddedFile") => Role::EmbeddedFile,
            _ => Role::Other,
        }
    }

    /// What it calls itself, if that has changed how it is read or judged.
    pub(crate) fn label(&self) -> Option<&'static str> {
        if self.is_cross_reference() {
            Some("cross-reference data")
        } else if self.other_readings.is_empty() {
            None
        } else if self.may_be_clear_metadata() {
            Some("metadata")
        } else {
            (self.role() == Role::EmbeddedFile).then_some("an attachment")
        }
    }

    /// Whether it is metadata that does not say itself how it is encrypted.
    fn may_be_clear_metadata(&self) -> bool {
        let name = |key: &str| self.dictionary.get(key).as_name();
        let is_metadata = name("Type") == Some(b"Metadata") || name("Subtype") == Some(b"XML");
        is_metadata && self.chain.crypt_filter.is_none() && !self.chain.has_codec()
    }
}

impl Reader<'_> {
    /// How `stream`, which is `object`, is to be read. It keeps the readings that were not chosen.
    pub(super) async fn choose_reading(
        &mut self,
        object: Reference,
        stream: &mut Stream,
    ) -> Result<Reading> {
        let crypt_filter = stream.chain.crypt_filter.as_deref();
        let security = match &self.file.encryption {
            Encryption::Open { security, .. } => security,
            Encryption::Locked(error) => return Err(error.clone()),
            Encryption::None | Encryption::Unknown => {
                if crypt_filter.is_some_and(|name| name != b"Identity") {
                    stream.chain.fault.get_or_insert_with(unknown_crypt_filter);
                }
                return Ok(None);
            }
        };
        let exempts_metadata = security.leaves_clear(Role::Metadata);
        let (usual, rival) = match self.ciphers(security, object, stream) {
            Ok(ciphers) => ciphers,
            // Metadata in the clear needs no cipher.
            Err(error) if is_own_fault(&error) && stream.may_be_clear_metadata() => {
                let is_clear = Box::pin(self.sample(stream, None)).await? >= CONVINCING;
                return if is_clear { Ok(None) } else { Err(error) };
            }
            Err(error) => return Err(error),
        };
        // Not every parser heeds a label or a crypt filter, and some heed one where there are none.
        let raw_len = stream.data.end - stream.data.start;
        let has_crypt_filter = crypt_filter.is_some();
        if security.is_exception(stream.role(), crypt_filter) {
            let common = security.stream(object, Role::Other, None, raw_len, self.budget);
            if let Ok(common) = common {
                let common = self.seal(stream, common).await?;
                stream.other_readings.push(common);
            }
        } else if has_crypt_filter && usual.is_some() {
            stream.other_readings.push(None);
        }
        let usual = self.seal(stream, usual).await?;
        if let Some(rival) = self.seal(stream, rival).await? {
            stream.other_readings.push(Some(rival));
        }
        if usual.is_none() || !stream.may_be_clear_metadata() {
            return Ok(usual);
        }
        let is_clear = Box::pin(self.is_clear(stream, &usual, exempts_metadata)).await?;
        let (chosen, other) = if is_clear { (None, usual) } else { (usual, None) };
        stream.other_readings.push(other);
        Ok(chosen)
    }

    /// The ciphers of `stream` under the file's key, and under that key's other form.
    fn ciphers(
        &self,
        security: &Security,
        object: Reference,
        stream: &Stream,
    ) -> Result<(Option<Cipher>, Option<Cipher>)> {
        let (role, crypt_filter) = (stream.role(), stream.chain.crypt_filter.as_deref());
        let raw_len = stream.data.end - stream.data.start;
        Ok((
            security.stream(object, role, crypt_filter, raw_len, self.budget)?,
            security.rival_stream(object, role, crypt_filter, raw_len, self.budget)?,
        ))
    }

    async fn seal(&mut self, stream: &Stream, cipher: Option<Cipher>) -> Result<Reading> {
        let Some(cipher) = cipher else { return Ok(None) };
        let start = stream.data.start;
        let tail = start + cipher.tail().start..start + cipher.tail().end;
        let (len, fault) = cipher.plain_len(self.file.input.peek(self.budget, tail).await?);
        let repair = fault.map(|fault| match fault.loses_data() {
            true => Repair::lossy(fault),
            false => Repair::harmless(fault),
        });
        Ok(Some(Box::new(Sealed { cipher, len, repair })))
    }

    /// Whether metadata is stored in the clear. If its data does not tell, the standard does:
    /// `/EncryptMetadata false` exempts the catalog's stream, and no other (ISO 32000-2, table 21).
    async fn is_clear(&mut self, stream: &Stream, sealed: &Reading, exempts: bool) -> Result<bool> {
        let as_stored = self.sample(stream, None).await?;
        let decrypted = self.sample(stream, sealed.clone()).await?;
        if as_stored.max(decrypted) >= CONVINCING && as_stored != decrypted {
            return Ok(as_stored > decrypted);
        }
        Ok(exempts && self.catalog_metadata().await? == Some(stream.number))
    }

    /// The number of the stream that the catalog's `/Metadata` refers to.
    async fn catalog_metadata(&mut self) -> Result<Option<u32>> {
        let trailer = self.call_trailer().await?;
        match resolve!(self, trailer.get("Root"), Reach::Anything) {
            Ok(catalog) => Ok(catalog.get("Metadata").number()),
            Err(error) if is_own_fault(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether the streams make more sense under the key's other form. It reads them in the order of
    /// the file, until one leaves no doubt.
    pub(crate) async fn prefers_rival_key(&mut self, security: &Security) -> Result<bool> {
        let mut total = 0;
        for object in self.in_file()? {
            let lead = match self.lead_of_rival_key(security, object).await {
                Err(error) if is_own_fault(&error) => continue,
                lead => lead?,
            };
            if lead.abs() >= DECISIVE_LEAD {
                return Ok(lead > 0);
            }
            total += lead;
        }
        Ok(total > 0)
    }

    /// How much better `object` scores under the key's other form. It is 0 if that is no stream.
    async fn lead_of_rival_key(&mut self, security: &Security, object: Placed) -> Result<i64> {
        let (header, parsed) = self.read(object, Keep::StreamKeys).await?;
        let Some(stream) = self.describe(header, parsed, Reach::FileBody).await? else {
            return Ok(0);
        };
        if stream.chain.has_codec() || stream.is_cross_reference() {
            return Ok(0);
        }
        let object = Reference { number: header.number, generation: header.generation };
        let (usual, rival) = self.ciphers(security, object, &stream)?;
        let (usual, rival) = (self.seal(&stream, usual).await?, self.seal(&stream, rival).await?);
        Ok(self.sample(&stream, rival).await? - self.sample(&stream, usual).await?)
    }
}
