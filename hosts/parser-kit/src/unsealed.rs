//! The object streams of an encrypted file.

use crate::Objects;
use pdfbound::Guard;
use pdfbound_reader::{Document, Error, Location, Source};
use std::cell::OnceCell;

/// A small file of object streams that the host has decrypted, and that are still compressed.
///
/// The reader cannot decrypt, so a second reader looks into this. The first then builds no index,
/// so the one allowance of index memory holds.
pub struct Unsealed {
    copy: Vec<u8>,
    /// Streams that do not overlap add up to no more than their file.
    room: u64,
}

impl Unsealed {
    /// An empty copy, for the object streams of `source`.
    pub fn new(source: &dyn Source) -> Result<Self, Error> {
        Ok(Self { copy: Vec::new(), room: source.size()? })
    }

    /// Adds a stream, from the text of its dictionary and its decrypted data.
    pub fn add(&mut self, number: u32, text: &[u8], raw: &[u8]) -> Result<(), Error> {
        let room = self.room.checked_sub((text.len() + raw.len()) as u64);
        self.room =
            room.ok_or_else(|| Error::Broken("the file's object streams overlap".into()))?;
        self.copy.extend(format!("{number} 0 obj\n").bytes());
        self.copy.extend(text.strip_suffix(b">>").unwrap_or(text));
        // The later of two keys wins.
        self.copy.extend(format!("\n/Length {} >>\nstream\n", raw.len()).bytes());
        self.copy.extend(raw);
        self.copy.extend(b"\nendstream\nendobj\n");
        Ok(())
    }

    /// Makes `objects` take its members from this copy, which `store` keeps.
    pub fn attach<'a>(
        self,
        objects: &mut Objects<'a>,
        store: &'a OnceCell<Vec<u8>>,
        guard: Guard<'a>,
    ) -> Result<(), Error> {
        if self.copy.is_empty() {
            return Ok(());
        }
        let mut unsealed = Document::open(store.get_or_init(|| self.copy), guard)?;
        if objects.reader.repair().is_some() {
            // The scan that rebuilt the table could not see the members.
            let packed = |entry: &(u32, Location)| matches!(entry.1, Location::Packed { .. });
            objects.locations.extend(unsealed.locations()?.filter(packed));
            objects.locations.sort_by_key(|entry| entry.0);
            objects.locations.dedup_by_key(|entry| entry.0);
        }
        objects.unsealed = Some(unsealed);
        Ok(())
    }
}
