//! Rebuilds the table by scanning the file, when its cross-reference data cannot be trusted.

use super::{Location, Placed, Table};
use crate::error::{Error, Result};
use crate::io::Needle;
use crate::reader::{KeyHolder, Reader};
use crate::syntax::{Damage, Keep, Lexer, Parser, Token, is_space};
use crate::{Repair, Value, prices};
use memchr::memmem::Finder;
use pdfbound::Mode;

pub(crate) static OBJ: Needle = Needle::new(|| Finder::new("obj"));
static TRAILER: Needle = Needle::new(|| Finder::new("trailer"));

/// How far before `obj` its two numbers may begin.
const HEADER_BYTES: u64 = 64;

/// An object's `N G obj`.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) offset: u64,
    pub(crate) number: u32,
    pub(crate) generation: u16,
    /// Where it ends.
    pub(crate) body: u64,
}

/// What the scan has found so far. Of each kind, the last one found wins.
struct Findings {
    table: Table,
    containers: Vec<Placed>,
    trailer: Option<u64>,
    encrypted_trailer: Option<u64>,
    encryption_dictionary: Option<u32>,
    has_catalog: bool,
}

impl Findings {
    fn note_trailer(&mut self, trailer: &Value, at: u64) {
        if !trailer.get("Root").is_null() {
            self.trailer = Some(at);
        }
        if !trailer.get("Encrypt").is_null() {
            self.encrypted_trailer = Some(at);
        }
    }

    fn note_object(&mut self, header: Header, value: &Value) -> Result<()> {
        let Header { offset, number, generation, body } = header;
        self.table.set(number, Some(Location::File { offset, generation }))?;
        match value.get("Type").as_name() {
            Some(b"XRef") => self.note_trailer(value, body),
            Some(b"Catalog") => self.has_catalog = true,
            Some(b"ObjStm") => {
                self.containers.try_reserve(1)?;
                self.containers.push(Placed { offset, number });
            }
            _ => {}
        }
        let has_keys = !value.get("O").is_null() && !value.get("U").is_null();
        match value.get("Filter").as_name() {
            Some(b"Standard") if has_keys => self.encryption_dictionary = Some(number),
            Some(b"Adobe.PubSec") => self.encryption_dictionary = Some(number),
            _ => {}
        }
        Ok(())
    }

    /// An encryption dictionary that no trailer names counts only if every trailer is lost.
    fn key_holder(&self) -> KeyHolder {
        match (self.encrypted_trailer, self.trailer, self.encryption_dictionary) {
            (Some(at), _, _) => KeyHolder::Trailer(at),
            (None, None, Some(number)) => KeyHolder::Object(number),
            _ => KeyHolder::Nothing,
        }
    }
}

impl Reader<'_> {
    /// The header at `offset`, if there is one.
    pub(crate) async fn header_at(&mut self, offset: u64) -> Result<Option<Header>> {
        let mut lexer = Lexer::for_keywords(offset);
        let integer = |token: Token<'_>, _| match token {
            Token::Integer(integer) => u32::try_from(integer).ok(),
            _ => None,
        };
        let Some(number) = self.token(&mut lexer, integer).await? else { return Ok(None) };
        let Some(generation) = self.token(&mut lexer, integer).await? else { return Ok(None) };
        let header = |token: Token<'_>, start: u64| match token {
            Token::Word([b'o', b'b', b'j', ..]) => {
                Some(Header { offset, number, generation: generation as u16, body: start + 3 })
            }
            _ => None,
        };
        self.token(&mut lexer, header).await
    }

    /// The header that the `obj` at `keyword` ends, if two numbers come before it.
    pub(crate) async fn header_before(&mut self, keyword: u64) -> Result<Option<Header>> {
        let start = keyword.saturating_sub(HEADER_BYTES);
        let mut text = self.file.input.peek(self.budget, start..keyword).await?;
        let mut strip = |class: fn(u8) -> bool| {
            let count = text.iter().rev().take_while(|&&byte| class(byte)).count();
            text = &text[..text.len() - count];
            count > 0
        };
        let digit = |byte: u8| byte.is_ascii_digit();
        strip(is_space);
        if !(strip(digit) && strip(is_space) && strip(digit)) {
            return Ok(None);
        }
        let offset = start + text.len() as u64;
        self.header_at(offset).await
    }

    /// Finds every `N G obj` outside the data of streams. The last one of a number wins.
    pub(crate) async fn rebuild(&mut self, why: String) -> Result<()> {
        let len = self.file.input.len;
        let mut findings = Findings {
            table: Table::new(len, &self.file.settings),
            containers: Vec::new(),
            trailer: None,
            encrypted_trailer: None,
            encryption_dictionary: None,
            has_catalog: false,
        };
        let mut from = 0;
        loop {
            let keyword = self.find(from..len, &OBJ).await?;
            while let Some(at) = self.find(from..keyword.unwrap_or(len), &TRAILER).await? {
                from = at + TRAILER.needle().len() as u64;
                let trailer = self.parse(Parser::for_value(from, Keep::StreamKeys)).await?;
                findings.note_trailer(&trailer.value, from);
            }
            let Some(keyword) = keyword else { break };
            from = keyword + OBJ.needle().len() as u64;
            if let Some(header) = self.header_before(keyword).await? {
                from = self.scan_object(header, &mut findings).await?.max(from);
            }
        }
        let key_holder = findings.key_holder();
        let Findings { table, mut containers, trailer, has_catalog, .. } = findings;
        containers.retain(|container| table.offset(container.number) == Some(container.offset));
        self.file.may_have_catalog = trailer.is_some() || has_catalog || !containers.is_empty();
        self.file.unlisted_containers = containers;
        self.file.replace_table(table, trailer, key_holder);
        self.file.rebuilt = Some(Repair::CrossReference(why));
        Ok(())
    }

    /// Notes one object, and says where the scan goes on. It steps over text only if that is sound.
    async fn scan_object(&mut self, header: Header, findings: &mut Findings) -> Result<u64> {
        let parsed = self.parse(Parser::for_object(header.body, Keep::StreamKeys)).await;
        let parsed = parsed.map_err(|error| error.in_object(header.number))?;
        findings.note_object(header, &parsed.value)?;
        self.work(findings.table.take_work())?;
        if let Some(keyword) = parsed.stream {
            let start = self.data_start(keyword).await?;
            let extent = self.extent(start, parsed.value.get("Length")).await?;
            return Ok(if extent.has_keyword() { extent.end } else { start });
        }
        Ok(if parsed.damage == Damage::None { parsed.end } else { header.body })
    }

    /// Adds the members of the object streams that the scan found. It waits until a caller needs
    /// them, since it takes a pass over each.
    pub(crate) async fn list_members(&mut self) -> Result<()> {
        if self.file.unlisted_containers.is_empty() || self.file.lock_error().is_some() {
            return Ok(());
        }
        // A container's parameters may lie in a later one, so one that yields nothing is tried twice.
        let mut barren = Vec::new();
        for container in self.file.unlisted_containers.clone() {
            if !self.list_members_of(container).await? {
                barren.push(container);
            }
        }
        if barren.len() < self.file.unlisted_containers.len() {
            for container in barren {
                self.list_members_of(container).await?;
            }
        }
        self.file.unlisted_containers = Vec::new();
        self.file.indexes.forget_shares();
        Ok(())
    }

    /// Lists each member that has no definition later in the file. False if there are no members.
    async fn list_members_of(&mut self, container: Placed) -> Result<bool> {
        let mut members = Vec::new();
        let mut held = Ok(());
        // Damage is for the lookup to report. Here it must not hide which objects exist.
        let visit = |member: pdfbound::Member<'_>| {
            held = members.try_reserve(1).map_err(Error::from).and(held.clone());
            if let (Ok(number), Ok(())) = (u32::try_from(member.number), &held) {
                members.push((number, member.index as u32));
            }
        };
        match self.walk(container.number, Mode::Lenient, 0, visit).await {
            Err(error) if !error.is_local() => return Err(error.in_object(container.number)),
            _ => held?,
        }
        for &(number, index) in &members {
            let table = &mut self.file.table;
            let defined_at = match table.get(number) {
                Some(Location::File { offset, .. }) => Some(offset),
                Some(Location::Packed { container, .. }) => table.offset(container),
                None => None,
            };
            if defined_at < Some(container.offset) {
                table.set(number, Some(Location::Packed { container: container.number, index }))?;
            }
            let work = prices::FAR_ROW + table.take_work();
            self.work(work)?;
        }
        Ok(!members.is_empty())
    }
}
