//! The file as a parser sees it that has made another table of it.

use super::encryption::Encryption;
use super::file::{File, KeyHolder, Rebuilt};
use super::structure::Table;
use std::mem::{replace, swap};

/// A file whose table and trailer may be changed. It gets its own back when this is dropped.
pub(crate) struct View<'a> {
    pub(crate) file: &'a mut File,
    table: Table,
    trailer: Option<u64>,
    key_holder: KeyHolder,
    encryption: Encryption,
    rebuilt: Option<Rebuilt>,
}

impl<'a> View<'a> {
    pub(crate) fn of(file: &'a mut File) -> Self {
        // A table that counts as rebuilt gets no retry.
        let rebuilt =
            Rebuilt { why: String::new(), unlisted_containers: Vec::new(), may_have_catalog: true };
        Self {
            table: file.table.clone(),
            trailer: file.trailer,
            key_holder: file.key_holder,
            encryption: replace(&mut file.encryption, Encryption::Unknown),
            rebuilt: file.rebuilt.replace(rebuilt),
            file,
        }
    }

    /// Forgets all that came from the table as it was.
    pub(crate) fn refresh(&mut self) {
        self.file.encryption = Encryption::Unknown;
        self.file.indexes.clear();
    }

    /// Whether the trailer is the file's own.
    pub(crate) fn has_own_trailer(&self) -> bool {
        self.file.trailer == self.trailer && self.file.key_holder == self.key_holder
    }

    pub(crate) fn restore_trailer(&mut self) {
        self.file.trailer = self.trailer;
        self.file.key_holder = self.key_holder;
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        self.refresh();
        self.restore_trailer();
        swap(&mut self.file.table, &mut self.table);
        swap(&mut self.file.encryption, &mut self.encryption);
        swap(&mut self.file.rebuilt, &mut self.rebuilt);
    }
}
