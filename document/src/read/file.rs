//! What is known about an open file.

use super::encryption::Encryption;
use super::io::{Input, Port};
use super::objects::Indexes;
use super::stream::{Account, Stream};
use super::structure::{History, Placed, Table};
use crate::Repair;
use crate::error::{Error, Result};
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Handle, Settings, Workspace};
use std::collections::HashMap;

/// How many repairs of objects that are not streams a document or a report names.
pub(crate) const MAX_REPAIRS: usize = 100;

/// A parsed value may take this many times the settings' `max_object`, and this much at least.
const VALUE_FACTOR: u64 = 4;
const MIN_VALUE_BYTES: u64 = 64 << 10;

/// What leads to the encryption dictionary.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyHolder {
    Nothing,
    /// The trailer that begins here, if it has an `/Encrypt`.
    Trailer(u64),
    /// With every trailer lost, the dictionary itself.
    Object(u32),
}

/// All that lasts from one call to the next. A call that is dropped half way leaves it usable.
pub(crate) struct File {
    pub(crate) input: Input,
    pub(crate) settings: Settings,
    pub(crate) workspace: Workspace,
    /// Where `%PDF-` is. Offsets count from there.
    pub(crate) header: Option<u64>,
    pub(crate) table: Table,
    pub(crate) history: History,
    /// Where the newest trailer dictionary with a `/Root` begins.
    pub(crate) trailer: Option<u64>,
    pub(crate) key_holder: KeyHolder,
    pub(crate) password: Vec<u8>,
    pub(crate) encryption: Encryption,
    pub(crate) indexes: Indexes,
    /// How decoding each cross-reference stream went, by where its data begins. Those bytes are
    /// paid for, so the first decode that a caller asks for takes the account and is free.
    pub(crate) cross_references: HashMap<u64, Option<Account>>,
    /// Set once the table has been rebuilt, which happens at most once.
    pub(crate) rebuilt: Option<Rebuilt>,
    /// Whether each object has been seen to be where the table says.
    pub(crate) verified: bool,
    /// The repairs that reading trailers and values has taken, each once.
    repairs: Vec<Repair>,
}

/// What scanning the file for objects found, besides the table.
pub(crate) struct Rebuilt {
    /// Why the file's own table could not be used.
    pub(crate) why: String,
    /// Object streams whose members are not yet in the table.
    pub(crate) unlisted_containers: Vec<Placed>,
    /// False if there is neither a catalog nor anything that could hold one.
    pub(crate) may_have_catalog: bool,
}

impl File {
    pub(crate) fn new(len: u64, port: Port, handle: &Handle, password: &[u8]) -> Box<Self> {
        Box::new(Self {
            input: Input::new(len, port, handle.clone()),
            settings: *handle.settings(),
            workspace: Workspace::new(),
            header: None,
            table: Table::new(len, handle.settings()),
            history: History::default(),
            trailer: None,
            key_holder: KeyHolder::Nothing,
            password: password.to_vec(),
            encryption: Encryption::Unknown,
            indexes: Indexes::new(handle.clone()),
            cross_references: HashMap::new(),
            rebuilt: None,
            verified: false,
            repairs: Vec::new(),
        })
    }

    /// Takes a new table, and forgets all that came from the old one.
    pub(crate) fn replace_table(&mut self, table: Table, trailer: Option<u64>, keys: KeyHolder) {
        self.table = table;
        self.trailer = trailer;
        self.key_holder = keys;
        self.encryption = Encryption::Unknown;
        self.indexes.clear();
    }

    /// The memory that a parsed value may take.
    pub(crate) fn value_room(&self) -> u64 {
        self.settings.max_object().saturating_mul(VALUE_FACTOR).max(MIN_VALUE_BYTES)
    }

    /// The parser knows its room, but not the setting that it comes from.
    pub(crate) fn explain_room(&self, error: Error) -> Error {
        match error {
            Error::Data(it) if it.cause() == Cause::TooLargeToHold && it.setting().is_none() => {
                Error::too_large(Setting::MaxObject, self.settings.max_object())
            }
            other => other,
        }
    }

    pub(crate) fn note(&mut self, repairs: impl IntoIterator<Item = Repair>) {
        for repair in repairs {
            if self.repairs.len() < MAX_REPAIRS && !self.repairs.contains(&repair) {
                self.repairs.push(repair);
            }
        }
    }

    /// The repair of the table, and then those of values.
    pub(crate) fn repairs(&self) -> Vec<Repair> {
        let of_table = self.rebuilt.iter().map(|table| Repair::CrossReference(table.why.clone()));
        of_table.chain(self.repairs.iter().cloned()).collect()
    }

    pub(crate) fn note_cross_reference(&mut self, stream: &Stream, how: Account) -> Result<()> {
        self.cross_references.try_reserve(1)?;
        self.cross_references.insert(stream.data.start, Some(how));
        Ok(())
    }

    /// How opening the file decoded `stream`. Only the first to ask is told.
    pub(crate) fn take_cross_reference(&mut self, stream: &Stream) -> Option<Account> {
        self.cross_references.get_mut(&stream.data.start)?.take()
    }

    /// Whether `error` shows that the table is broken, and the table has not had its one retry.
    pub(crate) fn is_to_retry(&self, error: &Error) -> bool {
        matches!(error, Error::Broken(_)) && self.rebuilt.is_none()
    }
}
