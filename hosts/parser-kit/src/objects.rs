//! Where a file's objects are, and the repairs that reading them took.

use pdfbound::Guard;
use pdfbound_reader::{Document, Error, Location, Repair, Source};

/// A repair that equals one of this many before it is not listed again.
const RECENT_REPAIRS: usize = 64;

/// An open file, before any parser has seen its objects.
pub struct Objects<'a> {
    /// The file's own reader.
    pub reader: Document<'a>,
    /// For an encrypted file, a reader of its decrypted object streams.
    pub unsealed: Option<Document<'a>>,
    /// Sorted by number.
    pub locations: Vec<(u32, Location)>,
    repairs: Vec<Repair>,
}

impl<'a> Objects<'a> {
    /// Reads the cross-reference data.
    pub fn open(source: &'a dyn Source, guard: Guard<'a>) -> Result<Self, Error> {
        let mut reader = Document::open(source, guard)?;
        let locations = reader.locations()?.collect();
        Ok(Self { reader, unsealed: None, locations, repairs: Vec::new() })
    }

    /// The text of a member of an object stream. It comes through the reader's index.
    pub fn packed(&mut self, number: u32, container: u32, index: u32) -> Result<Vec<u8>, Error> {
        let found = match &mut self.unsealed {
            Some(unsealed) => unsealed.object_in(container, Some(index.into()), number)?,
            None => self.reader.object(number)?,
        };
        self.note(found.repairs);
        Ok(found.bytes)
    }

    /// Adds to the repairs.
    pub fn note(&mut self, repairs: impl IntoIterator<Item = Repair>) {
        for repair in repairs {
            // Every lookup repeats its container's repairs.
            if !self.repairs.iter().rev().take(RECENT_REPAIRS).any(|known| *known == repair) {
                self.repairs.push(repair);
            }
        }
    }

    /// All the repairs, with that of the cross-reference data last.
    pub fn into_repairs(mut self) -> Vec<Repair> {
        self.note(self.reader.repair().cloned());
        self.repairs
    }
}
