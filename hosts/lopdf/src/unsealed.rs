//! The object streams of an encrypted file.
//!
//! The reader cannot decrypt. So they are decrypted, still compressed, into a small file of their
//! own, and a second reader looks into that. The first then builds no index, so the one allowance
//! of index memory holds.

use crate::error::{Error, Result};
use crate::file::{File, Found};
use pdfbound_reader::{self as reader, Location, Source};
use std::cell::OnceCell;

impl<'a> File<'a> {
    pub(crate) fn unseal(
        &mut self,
        source: &dyn Source,
        store: &'a OnceCell<Vec<u8>>,
    ) -> Result<()> {
        let mut room = source.size().map_err(reader::Error::from)?;
        let mut copy = Vec::new();
        for number in self.reader.stream_numbers()? {
            let Some(Found::Stream(encoded)) = self.object((number, 0))? else { continue };
            if !encoded.dictionary.has_type(b"ObjStm") {
                continue;
            }
            let (text, raw) = (self.reader.object_text(number)?, self.raw(&encoded)?);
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
