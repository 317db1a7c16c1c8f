//! What is known about an open file, and the [`Reader`] that one call works through.
//!
//! The other modules add methods to `Reader`. This one opens the file, parses an object, and gives a
//! broken table its one retry.

use crate::encryption::Encryption;
use crate::error::{Error, Result};
use crate::image::UNCHARGED_WORK;
use crate::io::{Input, Needle, Port};
use crate::objects::{Indexes, LookupCosts};
use crate::stream::{Account, Decoding, Stream};
use crate::structure::{Header, Placed, Table};
use crate::syntax::{Keep, Lexer, Parsed, Parser, Token, Window};
use crate::{Repair, prices};
use memchr::memmem::Finder;
use pdfbound::{Budget, CHUNK_BYTES, Mode, Settings, Workspace};
use std::collections::HashMap;
use std::ops::Range;

/// How far into a file its header may be.
const HEADER_RANGE: u64 = 1 << 20;
static PDF: Needle = Needle::new(|| Finder::new("%PDF-"));

/// How many repairs of objects that are not streams a document or a report names.
pub(crate) const MAX_REPAIRS: usize = 100;

/// How much of a trailer is kept. It is enough for an `/Index` of 250,000 subsections.
pub(crate) const TRAILER: Keep = Keep::All(32 << 20);

/// What leads to the encryption dictionary.
#[derive(Clone, Copy)]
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
    /// Where the newest trailer dictionary with a `/Root` begins.
    pub(crate) trailer: Option<u64>,
    pub(crate) key_holder: KeyHolder,
    pub(crate) password: Vec<u8>,
    pub(crate) encryption: Encryption,
    /// The failure of a file that the password does not open.
    pub(crate) when_locked: Error,
    pub(crate) indexes: Indexes,
    /// How decoding each cross-reference stream went, by where its data begins. Those bytes are
    /// paid for, so the first decode that a caller asks for takes the account and is free.
    pub(crate) cross_references: HashMap<u64, Option<Account>>,
    /// What is left for measuring images that have no limit. That must not refuse a file, and so is
    /// not charged to the budget.
    pub(crate) measuring_left: u64,
    /// Set once the table has been rebuilt, which happens at most once.
    pub(crate) rebuilt: Option<Repair>,
    /// The repairs that reading trailers and values has taken, each once.
    repairs: Vec<Repair>,
    /// Object streams that the rebuilding found, whose members are not yet in the table.
    pub(crate) unlisted_containers: Vec<Placed>,
    /// False if the rebuilding found neither a catalog nor anything that could hold one.
    pub(crate) may_have_catalog: bool,
    verified: bool,
    pub(crate) lookups: LookupCosts,
}

impl File {
    pub(crate) fn new(len: u64, port: Port, settings: Settings, password: &[u8]) -> Box<Self> {
        Box::new(Self {
            input: Input::new(len, port),
            settings,
            workspace: Workspace::new(),
            header: None,
            table: Table::new(len, &settings),
            trailer: None,
            key_holder: KeyHolder::Nothing,
            password: password.to_vec(),
            encryption: Encryption::Unknown,
            when_locked: Error::NeedsPassword,
            indexes: Indexes::default(),
            cross_references: HashMap::new(),
            measuring_left: measuring_allowance(len),
            rebuilt: None,
            repairs: Vec::new(),
            unlisted_containers: Vec::new(),
            may_have_catalog: true,
            verified: false,
            lookups: LookupCosts::default(),
        })
    }

    /// Takes a new table, and forgets all that came from the old one.
    pub(crate) fn replace_table(&mut self, table: Table, trailer: Option<u64>, keys: KeyHolder) {
        self.table = table;
        self.trailer = trailer;
        self.key_holder = keys;
        self.encryption = Encryption::Unknown;
        self.indexes = Indexes::default();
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
        self.rebuilt.iter().chain(&self.repairs).cloned().collect()
    }

    pub(crate) fn note_cross_reference(&mut self, stream: &Stream, how: &Decoding) -> Result<()> {
        self.cross_references.try_reserve(1)?;
        self.cross_references.insert(stream.data.start, Some(Account::of(how)));
        Ok(())
    }

    /// How opening the file decoded `stream`. Only the first to ask is told.
    pub(crate) fn take_cross_reference(&mut self, stream: &Stream) -> Option<Account> {
        self.cross_references.get_mut(&stream.data.start)?.take()
    }

    pub(crate) fn renew_measuring(&mut self) {
        self.measuring_left = measuring_allowance(self.input.len);
    }
}

fn measuring_allowance(file_size: u64) -> u64 {
    file_size.saturating_mul(prices::ALLOWED_PER_BYTE).saturating_add(UNCHARGED_WORK)
}

/// One call on a file.
pub(crate) struct Reader<'a> {
    pub(crate) file: &'a mut File,
    /// The document's budget. Reading the file is charged to it.
    pub(crate) budget: &'a Budget<'a>,
    /// What passes over object streams are charged to: `budget`, or one inside it.
    pub(crate) lookups: &'a Budget<'a>,
    /// What this call does about damaged data: what the settings say, unless it checks an upload.
    pub(crate) mode: Mode,
    /// Whether seeking counts as ordinary work too. A check goes through the file in order, so it
    /// has no need of the allowance for seeking, and must not take the time that this would buy.
    pub(crate) is_checking: bool,
    /// Objects that references lead to in place of the table's.
    pub(crate) overlay: Option<&'a Table>,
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
        Self { file, budget, lookups: budget, mode, is_checking: false, overlay: None, opening }
    }

    /// The same call, with its passes over object streams charged to `lookups`.
    pub(crate) fn charging<'b>(&'b mut self, lookups: &'b Budget<'b>) -> Reader<'b> {
        let Self { budget, mode, is_checking, overlay, .. } = *self;
        let opening = self.opening.clone();
        Reader { file: self.file, budget, lookups, mode, is_checking, overlay, opening }
    }

    /// Reads the cross-reference data, or scans the file for objects if that is broken. A file that
    /// the password does not open is no failure yet.
    pub(crate) async fn open(&mut self) -> Result<()> {
        self.budget.check()?;
        self.budget.allow_file(self.file.input.len);
        self.budget.allow_work(self.file.input.len.saturating_mul(prices::ALLOWED_PER_BYTE));
        self.file.header = self.find(0..HEADER_RANGE, &PDF).await?;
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

    /// Whether a `%PDF-` begins in `range`.
    pub(crate) async fn has_pdf_header(&mut self, range: Range<u64>) -> Result<bool> {
        Ok(self.find(range, &PDF).await?.is_some())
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

    pub(crate) async fn find(&mut self, range: Range<u64>, needle: &Needle) -> Result<Option<u64>> {
        self.file.input.find(self.budget, range, needle).await
    }

    /// What `read` makes of the next token and its offset.
    pub(crate) async fn token<T>(
        &mut self,
        lexer: &mut Lexer,
        read: impl Fn(Token<'_>, u64) -> T,
    ) -> Result<T> {
        loop {
            let window = self.file.input.window(self.budget, lexer.at()).await?;
            let found = lexer.next(&window).map(|lexed| read(lexed.token, lexed.start));
            self.work(lexer.take_work())?;
            if let Some(found) = found {
                return Ok(found);
            }
        }
    }

    /// Runs `parser` on the file.
    pub(crate) async fn parse(&mut self, mut parser: Parser) -> Result<Parsed> {
        loop {
            let window = self.file.input.window(self.budget, parser.at()).await?;
            let parsed = parser.feed(&window);
            self.work(parser.take_work())?;
            if let Some(parsed) = parsed? {
                return Ok(parsed);
            }
        }
    }

    /// Parses the text of a member of an object stream.
    pub(crate) fn parse_text(&mut self, text: &[u8], keep: Keep) -> Result<Parsed> {
        let mut parser = Parser::for_value(0, keep);
        loop {
            let rest = text.get(parser.at() as usize..).unwrap_or(&[]);
            let bytes = &rest[..rest.len().min(CHUNK_BYTES)];
            let last = bytes.len() == rest.len();
            let parsed = parser.feed(&Window { start: parser.at(), bytes, last });
            self.work(parser.take_work())?;
            if let Some(parsed) = parsed? {
                return Ok(parsed);
            }
        }
    }

    /// The header of an object that the table places in the body of the file.
    pub(crate) async fn enter(&mut self, Placed { offset, number }: Placed) -> Result<Header> {
        match self.header_at(offset).await? {
            Some(header) if header.number == number => Ok(header),
            _ => Err(Error::Broken(format!("object {number} is not at byte {offset}"))),
        }
    }

    /// Parses an object that the table places in the body of the file.
    pub(crate) async fn read(&mut self, object: Placed, keep: Keep) -> Result<(Header, Parsed)> {
        let header = self.enter(object).await?;
        Ok((header, self.parse(Parser::for_object(header.body, keep)).await?))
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
