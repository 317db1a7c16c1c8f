//! Encrypted files. `pdf` decrypts, and pdfbound decodes what comes out.

use crate::error::{Error, Result};
use crate::file::{Encoded, File, Found};
use pdf::crypt::{CryptDict, Decoder};
use pdf::object::{Object, PlainRef, Resolve};
use pdf::primitive::{Dictionary, Primitive};
use pdfbound::Cause;
use pdfbound_reader::{self as reader, Location, Source};
use std::cell::OnceCell;

/// `pdf`'s decrypter, and the exemptions that only its own `File` can tell it of.
pub(crate) struct Key {
    decoder: Decoder,
    dictionary: Option<PlainRef>,
    covers_metadata: bool,
}

fn has_type(dictionary: &Dictionary, name: &str) -> bool {
    dictionary.get("Type").is_some_and(|kind| kind.as_name().is_ok_and(|kind| kind == name))
}

impl Key {
    /// The key that the empty password gives, if that opens the file.
    pub(crate) fn new(trailer: &Dictionary, resolve: &impl Resolve) -> Option<Self> {
        let entry = trailer.get("Encrypt")?;
        let entries = entry.clone().resolve(resolve).ok()?.into_dictionary().ok()?;
        let covers_metadata = entries.get("EncryptMetadata") != Some(&Primitive::Boolean(false));
        let parameters = CryptDict::from_primitive(entries.into(), resolve).ok()?;
        let id = trailer.get("ID")?.as_array().ok()?.first()?.as_string().ok()?;
        let decoder = Decoder::from_password(&parameters, id.as_bytes(), b"").ok()?;
        Some(Self { decoder, dictionary: entry.clone().into_reference().ok(), covers_metadata })
    }

    pub(crate) fn for_strings(&self, id: PlainRef) -> Option<&Decoder> {
        (self.dictionary != Some(id)).then_some(&self.decoder)
    }

    /// ISO 32000-1, 7.6.1. The reader has refused every crypt filter but `Identity`.
    fn covers(&self, encoded: &Encoded) -> bool {
        let mut filters = encoded.stream.filters.iter().flatten();
        !has_type(&encoded.dictionary, "XRef")
            && (self.covers_metadata || !has_type(&encoded.dictionary, "Metadata"))
            && !filters.any(|filter| filter.name() == "Crypt")
    }
}

impl<'a> File<'a> {
    /// The stream's data, decrypted and still encoded.
    pub(crate) fn raw(&mut self, encoded: &Encoded) -> Result<Vec<u8>> {
        let mut raw = self.reader.raw(encoded.stream.data.clone())?;
        let Some(key) = self.key.as_ref().filter(|key| key.covers(encoded)) else { return Ok(raw) };
        self.guard.budget().charge_work(raw.len() as u64)?;
        match key.decoder.decrypt(encoded.id, &mut raw) {
            Ok(plain) => Ok(plain.to_vec()),
            Err(_) => Err(Error::broken(format!("stream {} does not decrypt", encoded.id.id))),
        }
    }

    /// The reader cannot decrypt. So the object streams are decrypted, still compressed, into a
    /// small file of their own, and a second reader looks into that. The first then builds no index,
    /// so the one allowance of index memory holds.
    pub(crate) fn unlock(
        &mut self,
        key: Option<Key>,
        source: &dyn Source,
        store: &'a OnceCell<Vec<u8>>,
    ) -> Result<()> {
        self.key = Some(key.ok_or(Cause::Encrypted)?);
        let mut room = source.size().map_err(reader::Error::from)?;
        let mut copy = Vec::new();
        for number in self.reader.stream_numbers()? {
            let text = self.reader.object_text(number)?;
            // Other streams may never be asked for, so they need not even parse.
            if !text.windows(7).any(|name| name == b"/ObjStm") {
                continue;
            }
            let Some(Found::Stream(encoded)) = self.object(number.into())? else { continue };
            let raw = self.raw(&encoded)?;
            room = room
                .checked_sub((text.len() + raw.len()) as u64)
                .ok_or_else(|| Error::broken("the file's object streams overlap"))?;
            copy.extend(format!("{number} 0 obj\n").bytes());
            copy.extend(text.strip_suffix(b">>").unwrap_or(&text));
            // The later of two keys wins.
            copy.extend(format!("\n/Length {} >>\nstream\n", raw.len()).bytes());
            copy.extend(raw);
            copy.extend(b"\nendstream\nendobj\n");
        }
        if copy.is_empty() {
            return Ok(());
        }
        let mut unsealed = reader::Document::open(store.get_or_init(|| copy), self.guard)?;
        if self.reader.repair().is_some() {
            // The scan that rebuilt the table could not see the members.
            let packed = |entry: &(u32, Location)| matches!(entry.1, Location::Packed { .. });
            self.locations.extend(unsealed.locations()?.filter(packed));
            self.locations.sort_by_key(|entry| entry.0);
            self.locations.dedup_by_key(|entry| entry.0);
        }
        self.unsealed = Some(unsealed);
        Ok(())
    }
}
