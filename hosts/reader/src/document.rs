//! An open file: its table of objects, and the one retry that a broken table gets.

use crate::error::{Error, Repair, Result};
use crate::indexes::Indexes;
use crate::input::{Input, Source};
use crate::lexer::Lexer;
use crate::parser::Value;
use crate::table::{ENTRY_WORK, Location, Table};
use memchr::memmem::Finder;
use pdfbound::{Cause, Guard, Workspace};
use std::collections::HashMap;
use std::ops::Range;

/// How far into a file its header may be.
const HEADER_RANGE: u64 = 1 << 20;

/// A PDF file, read under a guard. The guard's budget bounds the time of every call. Memory is 16
/// bytes for each object, one workspace, and the settings' `index_memory`.
pub struct Document<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) guard: Guard<'a>,
    pub(crate) table: Table,
    pub(crate) workspace: Workspace,
    pub(crate) indexes: Indexes,
    pub(crate) encrypted: bool,
    /// Where the newest trailer dictionary with a `/Root` begins.
    pub(crate) trailer: Option<u64>,
    /// The decoded sizes of the cross-reference streams that are paid for, by where their data begins.
    pub(crate) prepaid: HashMap<u64, u64>,
    /// Set once the table has been rebuilt, which happens at most once.
    pub(crate) rebuilt: Option<Repair>,
    /// Object streams that the rebuilding found, whose members are not yet in the table.
    pub(crate) unlisted: Vec<u32>,
    verified: bool,
    pub(crate) peak_buffer_bytes: u64,
}

impl<'a> Document<'a> {
    /// Reads the cross-reference data, or scans the file for objects if that is broken.
    pub fn open(source: &'a dyn Source, guard: Guard<'a>) -> Result<Self> {
        let input = Input::new(source, guard.budget())?;
        let mut document = Self {
            table: Table::new(input.len),
            input,
            guard,
            workspace: Workspace::new(),
            indexes: Indexes::default(),
            encrypted: false,
            trailer: None,
            prepaid: HashMap::new(),
            rebuilt: None,
            unlisted: Vec::new(),
            verified: false,
            peak_buffer_bytes: 0,
        };
        // Offsets count from the header, if there is junk before it.
        let header = document.input.find(0..HEADER_RANGE, &Finder::new("%PDF-"))?;
        match document.read_cross_references(header.unwrap_or(0)) {
            Err(error) if error.is_local() => document.rebuild(error.to_string())?,
            result => result?,
        }
        if document.table.iter().next().is_none() {
            let why =
                if header.is_some() { "the file has no objects" } else { "this is not a PDF file" };
            return Err(Error::Broken(why.to_owned()));
        }
        Ok(document)
    }

    /// Whether the file is encrypted. Nothing in it can be decoded then, but a host that decrypts
    /// can still use [`raw`](Self::raw) and [`object_text`](Self::object_text).
    pub fn is_encrypted(&self) -> bool {
        self.encrypted
    }

    /// The repair of the cross-reference table, if any call so far has needed one.
    pub fn repair(&self) -> Option<&Repair> {
        self.rebuilt.as_ref()
    }

    /// The most memory that lookups and walks have used at once: decoder, slots, objects and indexes.
    pub fn peak_buffer_bytes(&self) -> u64 {
        self.peak_buffer_bytes
    }

    /// The numbers of all streams, in the order of the file. It reads the dictionary of every object
    /// that is not in an object stream.
    pub fn stream_numbers(&mut self) -> Result<Vec<u32>> {
        self.with_retry(|document| {
            let mut numbers = Vec::new();
            for (offset, number) in document.table.in_file() {
                document.input.work(ENTRY_WORK)?;
                let mut lexer = document.enter(number, offset)?;
                let dictionary = lexer.dictionary().map_err(|error| error.in_object(number))?;
                if dictionary != Value::Null && lexer.stream_start()?.is_some() {
                    numbers.push(number);
                }
            }
            Ok(numbers)
        })
    }

    /// Every object and where it is, by number. It first checks the table against the file.
    pub fn locations(&mut self) -> Result<impl Iterator<Item = (u32, Location)>> {
        self.verify()?;
        self.list_members(self.guard.budget())?;
        Ok(self.table.iter())
    }

    /// The text of the trailer dictionary, if there is one with a `/Root`.
    pub fn trailer_text(&mut self) -> Result<Option<Vec<u8>>> {
        self.trailer.map(|at| self.text_at(at)).transpose()
    }

    /// The text of an object, wherever it is, up to the settings' `max_object`. For a stream it is
    /// that of the dictionary.
    pub fn object_text(&mut self, number: u32) -> Result<Vec<u8>> {
        let budget = self.guard.budget();
        let start = self.with_retry(|document| match document.locate(number, budget)? {
            Location::File { offset, .. } => Ok(Some(document.enter(number, offset)?.at)),
            Location::Packed { .. } => Ok(None),
        })?;
        match start {
            Some(at) => self.text_at(at),
            None => Ok(self.object(number)?.bytes),
        }
    }

    /// A copy of part of the file, such as a stream's raw data, up to the settings' `max_stream`.
    pub fn raw(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        self.input.copy(range, self.guard.settings().max_stream())
    }

    fn text_at(&mut self, at: u64) -> Result<Vec<u8>> {
        let mut lexer = self.lexer(at);
        lexer.value()?;
        let end = lexer.at;
        self.input.copy(at..end, self.guard.settings().max_object())
    }

    pub(crate) fn lexer(&mut self, at: u64) -> Lexer<'_, 'a> {
        Lexer { input: &mut self.input, at }
    }

    /// A lexer just past the header of object `number`, which the table puts at `offset`.
    pub(crate) fn enter(&mut self, number: u32, offset: u64) -> Result<Lexer<'_, 'a>> {
        let mut lexer = self.lexer(offset);
        match lexer.object_header()? {
            Some((found, _)) if found == number => Ok(lexer),
            _ => Err(Error::Broken(format!("object {number} is not at byte {offset}"))),
        }
    }

    /// Runs `work`. If that finds the table broken, rebuilds the table and runs it once more.
    /// Nothing else starts a retry: not a limit, and not damaged stream data.
    pub(crate) fn with_retry<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        // Work is charged in batches, so a short call would not see that the budget has tripped.
        self.guard.budget().check()?;
        match work(self) {
            Err(Error::Broken(why)) if self.rebuilt.is_none() => {
                self.rebuild(why)?;
                work(self)
            }
            result => result,
        }
    }

    /// Where an object that the caller asked for is. A table is believed to lack it only if the rest
    /// of the table is sound.
    pub(crate) fn locate(
        &mut self,
        number: u32,
        budget: &pdfbound::Budget<'_>,
    ) -> Result<Location> {
        if self.table.get(number).is_none() {
            self.verify()?;
        }
        self.list_members(budget)?;
        self.table
            .get(number)
            .ok_or_else(|| Error::NotFound(format!("the file has no object {number}")))
    }

    /// Rebuilds the table if any object is not where it says.
    pub(crate) fn verify(&mut self) -> Result<()> {
        if self.verified || self.rebuilt.is_some() {
            return Ok(self.guard.budget().check()?);
        }
        self.with_retry(|document| {
            let mut objects = document.table.in_file().into_iter();
            objects.try_for_each(|(offset, number)| document.enter(number, offset).map(drop))
        })?;
        self.verified = true;
        Ok(())
    }

    pub(crate) fn refuse_encrypted(&self) -> Result<()> {
        if self.encrypted { Err(Cause::Encrypted.into()) } else { Ok(()) }
    }
}
