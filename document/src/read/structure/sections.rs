//! Follows the chain of cross-reference sections, newest first (ISO 32000-1, 7.5.4 to 7.5.8).

use super::rows::Rows;
use super::text_rows::TextRows;
use super::{Location, Table};
use crate::error::{Error, Result};
use crate::read::file::KeyHolder;
use crate::read::io::{Needle, window};
use crate::read::reader::{Reader, TRAILER};
use crate::read::references::Reach;
use crate::read::stream::Stream;
use crate::read::syntax::{Damage, Doubt, Keep, Lexer, Token, Until, is_line_end, is_space};
use crate::read::text::OBJ;
use crate::{Repair, Value, prices};
use memchr::memmem::Finder;
use pdfbound::Mode;
use std::collections::HashSet;

static STARTXREF: Needle = Needle::new(|| Finder::new("startxref"));

fn broken<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Broken(why.into()))
}

fn offset(value: &Value) -> Option<u64> {
    value.as_integer()?.try_into().ok()
}

/// Whether `tail` ends a line, and then has `startxref`, its offset and `%%EOF` each on one of its own.
fn is_plain_tail(tail: &[u8]) -> bool {
    let Some((_, tail)) = tail.split_first().filter(|(first, _)| is_line_end(first)) else {
        return false;
    };
    let lines = tail.split(is_line_end).map(<[u8]>::trim_ascii);
    let lines = Vec::from_iter(lines.filter(|line| line.iter().any(|&byte| byte != 0)));
    matches!(lines[..], [b"startxref", offset, b"%%EOF"] if offset.iter().all(u8::is_ascii_digit))
}

/// Parsers look for `startxref` this far from the end.
const TAIL_BYTES: u64 = 1024;

/// What the file's cross-reference sections say besides where the objects are.
#[derive(Default)]
pub(crate) struct History {
    /// Where each begins, in the order of the file.
    sections: Vec<u64>,
    /// Whether they depart from the standard, so that a parser may make another table of them.
    pub(crate) is_odd: bool,
    /// Whether one has an `/Encrypt` that the trailer in force lacks. Some parsers take it.
    pub(crate) drops_encryption: bool,
}

impl History {
    /// Whether what is at `newer` came with a later save than what is at `older`.
    pub(crate) fn is_later_save(&self, older: u64, newer: u64) -> bool {
        let save = |offset: u64| self.sections.partition_point(|&section| section < offset);
        save(older) < save(newer)
    }
}

/// What the sections read so far have given.
struct Sections {
    /// The offset that the file's own offsets count from.
    base: u64,
    table: Table,
    /// Each cross-reference stream's number and location.
    streams: Vec<(u32, Location)>,
    /// Where the newest trailer with a `/Root` begins, and the catalog that it names.
    trailer: Option<(u64, Option<u32>)>,
    /// Whether that trailer has an `/Encrypt`, and whether any has.
    is_encrypted: bool,
    names_encryption: bool,
    is_odd: bool,
    /// That trailer's `/Size`. Some parsers drop the objects beyond it.
    size: i64,
}

/// Where a section leads.
struct Links {
    previous: Value,
    hybrid: Option<u64>,
}

impl Sections {
    fn note_trailer(&mut self, trailer: &Value, at: u64) -> Links {
        let root = trailer.get("Root");
        let is_encrypted = !trailer.get("Encrypt").is_null();
        if self.trailer.is_none() && !root.is_null() {
            self.trailer = Some((at, root.number()));
            self.is_encrypted = is_encrypted;
            self.size = trailer.get("Size").as_integer().unwrap_or(0);
        }
        self.names_encryption |= is_encrypted;
        self.is_odd |= Doubt::of(trailer).is_some();
        Links { previous: trailer.get("Prev").clone(), hybrid: offset(trailer.get("XRefStm")) }
    }
}

impl Reader<'_> {
    /// Fills the table from the file's own data.
    pub(crate) async fn read_sections(&mut self) -> Result<()> {
        let base = self.file.header.unwrap_or(0);
        let table = Table::new(self.file.input.len, &self.file.settings);
        let mut sections = Sections {
            base,
            table,
            streams: Vec::new(),
            trailer: None,
            is_encrypted: false,
            names_encryption: false,
            is_odd: base > 0,
            size: 0,
        };
        let mut next = self.newest_section(&mut sections).await?;
        let mut seen = HashSet::new();
        // Some writers end the chain with an offset of 0.
        while seen.is_empty() || !matches!(next, Value::Null | Value::Integer(0)) {
            let Some(at) = offset(&next).map(|offset| offset.saturating_add(base)) else {
                return broken("startxref or /Prev is not an offset");
            };
            seen.try_reserve(1)?;
            if !seen.insert(at) {
                return broken("the cross-reference sections form a loop");
            }
            let mut lexer = Lexer::for_keywords(at);
            let keyword = |token: Token<'_>, start: u64| match token {
                Token::Word(word) if word.starts_with(b"xref") => Some(start + 4),
                _ => None,
            };
            next = match self.text().token(&mut lexer, keyword).await? {
                Some(rows) => self.read_table(rows, &mut sections).await?,
                None => self.read_stream(at, false, &mut sections).await?,
            };
        }
        let mut starts = Vec::from_iter(seen);
        starts.sort_unstable();
        self.file.history = History {
            sections: starts,
            is_odd: sections.is_odd
                || !next.is_null()
                || !self.file.repairs().is_empty()
                || i64::from(sections.table.last_number()) >= sections.size,
            drops_encryption: sections.names_encryption && !sections.is_encrypted,
        };
        self.adopt(sections).await
    }

    /// The value of the last `startxref`. Any padding may follow it, but no objects.
    async fn newest_section(&mut self, sections: &mut Sections) -> Result<Value> {
        let Some(keyword) = self.file.input.find_last(self.budget, &STARTXREF).await? else {
            return broken("there is no startxref");
        };
        let after = keyword + STARTXREF.needle().len() as u64;
        let (mut from, len) = (after, self.file.input.len);
        while let Some(at) = self.text().find(from..len, &OBJ).await? {
            let closes = self.file.input.has(self.budget, at - 3, b"end").await?;
            if closes || self.text().header_before(at).await?.is_some() {
                return broken("objects follow the last startxref, so an update is cut short");
            }
            from = at + 1;
        }
        let tail = keyword.saturating_sub(1)..len;
        sections.is_odd |= len - keyword > TAIL_BYTES
            || !is_plain_tail(self.file.input.peek(self.budget, tail).await?);
        let integer = |token: Token<'_>, _| match token {
            Token::Integer(offset) => Value::Integer(offset),
            _ => Value::Null,
        };
        self.text().token(&mut Lexer::for_keywords(after), integer).await
    }

    async fn adopt(&mut self, mut sections: Sections) -> Result<()> {
        // A cross-reference stream need not list itself, and some list themselves wrongly.
        for (number, location) in sections.streams {
            let is_listed = match sections.table.get(number) {
                Some(Location::File { offset, .. }) => self
                    .text()
                    .header_at(offset)
                    .await?
                    .is_some_and(|header| header.number == number),
                other => other.is_some(),
            };
            if !is_listed {
                sections.table.set(number, Some(location))?;
            }
        }
        match sections.trailer {
            Some((_, Some(catalog))) if sections.table.get(catalog).is_none() => {
                broken("the cross-reference data does not list the catalog")
            }
            Some((at, _)) if sections.table.iter().next().is_some() => {
                self.file.replace_table(sections.table, Some(at), KeyHolder::Trailer(at));
                Ok(())
            }
            _ => broken("the cross-reference data has no /Root, or no objects"),
        }
    }

    /// Reads a table whose rows begin at `at`, and returns its `/Prev`.
    async fn read_table(&mut self, at: u64, sections: &mut Sections) -> Result<Value> {
        let after_keyword = self.file.input.peek(self.budget, at..at + 2).await?;
        sections.is_odd |= !after_keyword.iter().any(is_line_end);
        let mut rows = TextRows::new(at, sections.base);
        let at = loop {
            let window = window!(self.file.input, self.budget, rows.lexer.at());
            let trailer = rows.feed(&window, &mut sections.table);
            self.work(rows.lexer.take_work() + sections.table.take_work())?;
            if let Some(trailer) = trailer? {
                break trailer;
            }
        };
        let keyword = at - "trailer".len() as u64;
        let before_keyword = self.file.input.peek(self.budget, keyword - 1..keyword).await?;
        sections.is_odd |= !before_keyword.iter().any(is_line_end);
        let trailer = self.text().parse(at, Until::Value, TRAILER).await?;
        let Value::Dictionary(entries) = &trailer.value else {
            return broken(format!("the trailer at byte {at} is not a dictionary"));
        };
        let names_previous = entries.iter().any(|(key, _)| key == b"Prev");
        if trailer.damage == Damage::Stray && names_previous && trailer.value.get("Prev").is_null()
        {
            return broken(format!("the trailer at byte {at} has a damaged /Prev"));
        }
        if trailer.damage > Damage::Stray {
            return broken(format!("the trailer at byte {at} lacks a closing bracket"));
        }
        self.file.note(trailer.damage.repair(format_args!("the trailer at byte {at}")));
        let links = sections.note_trailer(&trailer.value, at);
        // Parsers differ on whether a hybrid file's table or its stream comes first.
        sections.is_odd |= rows.is_odd
            || trailer.damage > Damage::None
            || (links.hybrid.is_some() && rows.has_objects);
        drop(trailer);
        if let Some(hybrid) = links.hybrid {
            self.read_stream(hybrid.saturating_add(sections.base), true, sections).await?;
        }
        // A free row matters only if it hides an older one.
        if !links.previous.is_null() {
            for number in rows.free.into_iter().flatten() {
                sections.table.add(number as u32, || None)?;
                self.work(sections.table.take_work())?;
            }
        }
        Ok(links.previous)
    }

    /// Reads the cross-reference stream at `at`, and returns its `/Prev`.
    async fn read_stream(
        &mut self,
        at: u64,
        hybrid: bool,
        sections: &mut Sections,
    ) -> Result<Value> {
        let absent = || broken(format!("there is no cross-reference data at byte {at}"));
        let Some(header) = self.text().header_at(at).await? else { return absent() };
        let links;
        let rows = {
            let parsed = self.text().parse(header.body, Until::Keyword, TRAILER).await?;
            links = sections.note_trailer(&parsed.value, header.body);
            let keep_free = !links.previous.is_null() && !hybrid;
            Rows::new(&parsed.value, sections.base, keep_free)
                .filter(|_| parsed.damage <= Damage::Stray)
        };
        let parsed = self.text().parse(header.body, Until::Keyword, Keep::StreamKeys).await?;
        let (Some(rows), Some(stream)) =
            (rows, self.describe(header, parsed, Reach::Nothing).await?)
        else {
            return absent();
        };
        sections.is_odd |=
            rows.is_odd || !stream.is_cross_reference() || stream.repairs().next().is_some();
        let keyword = self.file.input.skip(self.budget, stream.data.end, is_space).await?;
        sections.is_odd |= !self.text().has_plain_end(keyword + "endstream".len() as u64).await?;
        if let Some(fault) = self.read_rows(&stream, rows, &mut sections.table).await? {
            return broken(format!("the cross-reference stream at byte {at} {fault}"));
        }
        sections.streams.try_reserve(1)?;
        let location = Location::File { offset: at, generation: header.generation };
        sections.streams.push((header.number, location));
        Ok(links.previous)
    }

    /// Decodes `stream` into `table`, once, and says what is wrong with its rows, if anything.
    async fn read_rows(
        &mut self,
        stream: &Stream,
        mut rows: Rows,
        table: &mut Table,
    ) -> Result<Option<&'static str>> {
        let plan = stream.plan(Mode::Lenient)?;
        let budget = self.budget;
        // Decoding goes on past a full table, so that too many bytes are reported as that.
        let mut stored = Ok(());
        let store = |chunk: &[u8]| {
            if stored.is_ok() {
                let passed = rows.take(chunk, table).unwrap_or_else(|error| {
                    stored = Err(error);
                    0
                });
                budget.charge_work(passed * 2 * prices::ROW + table.take_work())?;
            }
            Ok(())
        };
        let account = self.run(stream, &plan, 0, store).await;
        self.file.note_cross_reference(stream, account.clone())?;
        let repairs = account.repairs.clone();
        account.result().and(stored).map_err(|error| error.in_object(stream.number))?;
        for repair in repairs {
            if repair.loses_data() {
                return broken(repair.to_string());
            }
            let number = stream.number;
            self.file.note([Repair::harmless(format_args!("object {number}: {repair}"))]);
        }
        Ok(rows.fault())
    }
}
