//! Encrypted files. `pdf` decrypts, and pdfbound decodes what comes out.

use crate::error::{Error, Result};
use crate::file::{Encoded, File, Found};
use pdf::crypt::{CryptDict, Decoder};
use pdf::object::{Object, PlainRef, Resolve};
use pdf::primitive::{Dictionary, Primitive};
use pdfbound::Cause;
use pdfbound_parser_kit::Unsealed;
use pdfbound_reader::Source;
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
        let mut raw = self.objects.reader.raw(encoded.stream.data.clone())?;
        let Some(key) = self.key.as_ref().filter(|key| key.covers(encoded)) else { return Ok(raw) };
        self.guard.budget().charge_work(raw.len() as u64)?;
        match key.decoder.decrypt(encoded.id, &mut raw) {
            Ok(plain) => Ok(plain.to_vec()),
            Err(_) => Err(Error::broken(format!("stream {} does not decrypt", encoded.id.id))),
        }
    }

    /// Takes the key, and decrypts the object streams.
    pub(crate) fn unlock(
        &mut self,
        key: Option<Key>,
        source: &dyn Source,
        store: &'a OnceCell<Vec<u8>>,
    ) -> Result<()> {
        self.key = Some(key.ok_or(Cause::Encrypted)?);
        let mut unsealed = Unsealed::new(source)?;
        for number in self.objects.reader.stream_numbers()? {
            let text = self.objects.reader.object_text(number)?;
            // Other streams may never be asked for, so they need not even parse.
            if !text.windows(7).any(|name| name == b"/ObjStm") {
                continue;
            }
            let Some(Found::Stream(encoded)) = self.object(number.into())? else { continue };
            unsealed.add(number, &text, &self.raw(&encoded)?)?;
        }
        Ok(unsealed.attach(&mut self.objects, store, self.guard)?)
    }
}
