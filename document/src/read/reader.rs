//! One call on a file: opens it, parses an object, and gives a broken table its one retry.

use super::encryption::Encryption;
use super::structure::Placed;
use super::syntax::{Damage, Doubt, HeaderReader, Keep, Parsed, Parser, Until};
use super::text::{Header, PDF, Text, feed};
use super::{File, Notes};
use crate::error::{Error, Result};
use crate::prices;
use pdfbound::{Budget, Mode};
use std::fmt::Display;

/// How far into a file its header may be.
const HEADER_RANGE: u64 = 1 << 20;

/// How much of a trailer is kept. It is enough for an `/Index` of 250,000 subsections.
pub(crate) const TRAILER: Keep = Keep::All(32 << 20);

/// One call on a file.
pub(crate) struct Reader<'a> {
    pub(crate) file: &'a mut File,
    /// The document's budget. Reading the file is charged to it.
    pub(crate) budget: &'a Budget<'a>,
    /// What passes over object streams are charged to: `budget`, or one inside it.
    pub(crate) lookups: &'a Budget<'a>,
    /// What this call does about damaged data. At first that is what the settings say.
    pub(crate) mode: Mode,
    /// Whether it may draw on the budget's allowance for seeking. A call that goes through the file
    /// in order has no need of that, and must not take the time that it would buy.
    pub(crate) may_seek: bool,
    /// Where it notes what other parsers may read in another way, if that is wanted.
    pub(crate) notes: Option<&'a mut Notes>,
    /// The object streams whose dictionaries are being resolved, outermost first.
    pub(crate) opening: Vec<u32>,
}

/// Awaits `$work`. If that finds the table broken, rebuilds the table and awaits it once more.
/// Nothing else starts a retry: not a limit, and not damaged stream data.
macro_rules! with_retry {
    ($reader:expr, $work:expr) => {
        loop {
            let result = match $reader.get_ready().await {
                Ok(()) => $work.await,
                Err(error) => Err(error),
            };
            match result {
                Err($crate::Error::Broken(why)) if $reader.file.rebuilt.is_none() => {
                    if let Err(error) = Box::pin($reader.rebuild(why)).await {
                        break Err(error);
                    }
                }
                result => break result,
            }
        }
    };
}
pub(crate) use with_retry;

impl<'a> Reader<'a> {
    pub(crate) fn new(file: &'a mut File, budget: &'a Budget<'a>) -> Self {
        let mode = file.settings.mode();
        let opening = Vec::new();
        Self { file, budget, lookups: budget, mode, may_seek: true, notes: None, opening }
    }

    /// The same call, with its passes over object streams charged to `lookups`.
    pub(crate) fn charging<'b>(&'b mut self, lookups: &'b Budget<'b>) -> Reader<'b> {
        let Self { budget, mode, may_seek, .. } = *self;
        let opening = self.opening.clone();
        let notes = self.notes.as_deref_mut();
        Reader { file: self.file, budget, lookups, mode, may_seek, notes, opening }
    }

    /// Notes something that makes a parser distrust the table.
    pub(crate) fn note_oddity(&mut self) {
        if let Some(notes) = &mut self.notes {
            notes.is_odd = true;
        }
    }

    /// Whether a parser may distrust the table, as far as has been noted.
    pub(crate) fn is_odd(&self) -> bool {
        let is_noted = self.notes.as_ref().is_some_and(|notes| notes.is_odd);
        is_noted || self.file.history.is_odd || self.file.rebuilt.is_some()
    }

    /// Notes that parsers differ on `what`, which is in `object`.
    pub(crate) fn doubt(&mut self, object: u32, what: impl Display) {
        if let Some(notes) = &mut self.notes {
            notes.doubt(object, what);
        }
    }

    /// Reads the cross-reference data, or scans the file for objects if that is broken. A file that
    /// the password does not open is no failure yet.
    pub(crate) async fn open(&mut self) -> Result<()> {
        self.budget.check()?;
        self.budget.allow_file(self.file.input.len);
        self.budget.allow_work(self.file.input.len.saturating_mul(prices::ALLOWED_PER_BYTE));
        self.file.header = self.text().find(0..HEADER_RANGE, &PDF).await?;
        match Box::pin(self.read_sections()).await {
            Err(error) if error.is_local() => Box::pin(self.rebuild(error.to_string())).await?,
            result => result?,
        }
        if self.file.table.iter().next().is_none() {
            let has_header = self.file.header.is_some();
            let why = if has_header { "the file has no objects" } else { "this is not a PDF file" };
            return Err(Error::Broken(why.to_owned()));
        }
        with_retry!(self, std::future::ready(Ok(())))
    }

    /// What every call begins with.
    pub(crate) async fn get_ready(&mut self) -> Result<()> {
        // Work is charged in batches, so a short call would not see that the budget has tripped.
        self.budget.check()?;
        if let Encryption::Unknown = self.file.encryption {
            self.file.encryption = Box::pin(self.unlock()).await?;
        }
        Ok(())
    }

    pub(crate) fn work(&mut self, units: u64) -> Result<()> {
        self.file.input.work(self.budget, units)
    }

    pub(crate) fn text(&mut self) -> Text<'_> {
        Text { input: &mut self.file.input, budget: self.budget }
    }

    /// The header of an object that the table places in the body of the file.
    pub(crate) async fn enter(&mut self, object: Placed) -> Result<Header> {
        let mut reader = HeaderReader::new(object.offset);
        feed!(self.file.input, self.budget, reader);
        header_of(object, &reader)
    }

    /// Parses an object that the table places in the body of the file.
    pub(crate) async fn read(&mut self, object: Placed, keep: Keep) -> Result<(Header, Parsed)> {
        let mut reader = HeaderReader::new(object.offset);
        feed!(self.file.input, self.budget, reader);
        let header = header_of(object, &reader)?;
        let mut parser = Parser::new(header.body, Until::Keyword, keep);
        feed!(self.file.input, self.budget, parser);
        let mut parsed = parser.parsed();
        // It is not the file that is cut short, but a string that has swallowed the rest of it.
        if parsed.damage == Damage::CutShort
            && self.notes.is_some()
            && Box::pin(self.text().has_object_end(header.body)).await?
        {
            parsed.doubt.get_or_insert(Doubt::Unclosed);
        }
        Ok((header, parsed))
    }

    /// The objects in the body of the file, in the file's order.
    pub(crate) fn in_file(&mut self) -> Result<Vec<Placed>> {
        let objects = self.file.table.in_file()?;
        let work = self.file.table.take_work();
        self.work(work).map(|()| objects)
    }

    /// Fails as broken if any object is not where the table says.
    pub(crate) async fn verify(&mut self) -> Result<()> {
        if !self.file.verified && self.file.rebuilt.is_none() {
            for object in self.in_file()? {
                self.enter(object).await?;
            }
            self.file.verified = true;
        }
        Ok(())
    }
}

/// The header that `reader` has found at the place of `object`. Any other shows that the table is broken.
#[inline]
fn header_of(Placed { offset, number }: Placed, reader: &HeaderReader) -> Result<Header> {
    let header = reader.header().filter(|header| header.number == number);
    header.ok_or_else(|| Error::Broken(format!("object {number} is not at byte {offset}")))
}
