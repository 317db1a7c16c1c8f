//! Rebuilds the table by scanning the file, when its cross-reference data cannot be trusted.

use super::{Location, Placed, Table};
use crate::error::{Error, Result};
use crate::read::Reader;
use crate::read::file::{KeyHolder, Rebuilt};
use crate::read::io::Needle;
use crate::read::syntax::{Damage, Keep, Until};
use crate::read::text::{Header, OBJ};
use crate::{Value, prices};
use memchr::memmem::Finder;

pub(crate) static TRAILER_KEYWORD: Needle = Needle::new(|| Finder::new("trailer"));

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
            let keyword = self.text().find(from..len, &OBJ).await?;
            while let Some(at) =
                self.text().find(from..keyword.unwrap_or(len), &TRAILER_KEYWORD).await?
            {
                from = at + TRAILER_KEYWORD.needle().len() as u64;
                let trailer = self.text().parse(from, Until::Value, Keep::StreamKeys).await?;
                findings.note_trailer(&trailer.value, from);
            }
            let Some(keyword) = keyword else { break };
            from = keyword + OBJ.needle().len() as u64;
            if let Some(header) = self.text().header_before(keyword).await? {
                from = self.scan_object(header, &mut findings).await?.max(from);
            }
        }
        let key_holder = findings.key_holder();
        let Findings { table, mut containers, trailer, has_catalog, .. } = findings;
        containers.retain(|container| table.offset(container.number) == Some(container.offset));
        let may_have_catalog = trailer.is_some() || has_catalog || !containers.is_empty();
        self.file.replace_table(table, trailer, key_holder);
        self.file.rebuilt =
            Some(Rebuilt { why, unlisted_containers: containers, may_have_catalog });
        Ok(())
    }

    /// Notes one object, and says where the scan goes on. It steps over text only if that is sound.
    async fn scan_object(&mut self, header: Header, findings: &mut Findings) -> Result<u64> {
        let parsed = self.text().parse(header.body, Until::Keyword, Keep::StreamKeys).await;
        let parsed = parsed.map_err(|error| error.in_object(header.number))?;
        findings.note_object(header, &parsed.value)?;
        self.work(findings.table.take_work())?;
        if let Some(keyword) = parsed.stream {
            let start = self.text().data_start(keyword).await?;
            let extent = self.text().extent(start, parsed.value.get("Length")).await?;
            return Ok(if extent.has_keyword() { extent.end } else { start });
        }
        Ok(if parsed.damage == Damage::None { parsed.end } else { header.body })
    }

    /// Adds the members of the object streams that the scan found. It waits until a caller needs
    /// them, since it takes a pass over each.
    pub(crate) async fn list_members(&mut self) -> Result<()> {
        let is_due = |rebuilt: &Rebuilt| !rebuilt.unlisted_containers.is_empty();
        if self.file.rebuilt.as_ref().is_some_and(is_due) && self.file.lock_error().is_none() {
            Box::pin(self.list_all_members()).await?;
        }
        Ok(())
    }

    async fn list_all_members(&mut self) -> Result<()> {
        let Some(rebuilt) = &self.file.rebuilt else { return Ok(()) };
        // A container's parameters may lie in a later one, so one that yields nothing is tried twice.
        let (containers, mut barren) = (rebuilt.unlisted_containers.clone(), Vec::new());
        for &container in &containers {
            if !self.list_members_of(container).await? {
                barren.push(container);
            }
        }
        if barren.len() < containers.len() {
            for container in barren {
                self.list_members_of(container).await?;
            }
        }
        if let Some(rebuilt) = &mut self.file.rebuilt {
            rebuilt.unlisted_containers = Vec::new();
        }
        self.file.indexes.forget_shares();
        Ok(())
    }

    /// Lists each member that has no definition later in the file. False if there are no members.
    async fn list_members_of(&mut self, container: Placed) -> Result<bool> {
        let mut members = Vec::new();
        let mut held = Ok(());
        // Damage is for the lookup to report. Here it must not hide which objects exist.
        let visit = |index: u64, number: u64| {
            held = members.try_reserve(1).map_err(Error::from).and(held.clone());
            if let (Ok(number), Ok(())) = (u32::try_from(number), &held) {
                members.push((number, index as u32));
            }
        };
        match self.numbers(container.number, visit).await {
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
