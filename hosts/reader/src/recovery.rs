//! Rebuilds the table by scanning the file, when its cross-reference data cannot be trusted.

use crate::Document;
use crate::error::{Repair, Result};
use crate::indexes::Indexes;
use crate::lexer::is_space;
use crate::parser::Value;
use crate::table::{ENTRY_WORK, Location, Table};
use memchr::memmem::Finder;
use pdfbound::{Budget, Mode};

/// How far before `obj` its two numbers may begin.
const HEADER_BYTES: u64 = 64;

impl Document<'_> {
    /// Finds every `N G obj` outside the streams whose length holds. The last one of a number wins.
    pub(crate) fn rebuild(&mut self, why: String) -> Result<()> {
        let (len, object, trailer) = (self.input.len, Finder::new("obj"), Finder::new("trailer"));
        let (mut table, mut containers, mut from) = (Table::new(len), Vec::new(), 0);
        loop {
            let found = self.input.find(from..len, &object)?;
            while let Some(at) = self.input.find(from..found.unwrap_or(len), &trailer)? {
                from = at + trailer.needle().len() as u64;
                let dictionary = self.lexer(from).dictionary()?;
                self.note_trailer(&dictionary, from);
            }
            let Some(keyword) = found else { break };
            from = keyword + object.needle().len() as u64;
            let Some(offset) = self.header_before(keyword)? else { continue };
            let mut lexer = self.lexer(offset);
            let Some((number, generation)) = lexer.object_header()? else { continue };
            let dictionary = lexer.dictionary().map_err(|error| error.in_object(number))?;
            let data = lexer.stream_start()?;
            table.push(number, Some(Location::File { offset, generation: generation as u16 }))?;

            let (kind, filter) = (dictionary.get("Type"), dictionary.get("Filter"));
            if kind.is_name("XRef") {
                self.note_trailer(&dictionary, from);
            } else if kind.is_name("ObjStm") {
                containers.push((number, offset));
            }
            // With the trailer lost, the encryption dictionary itself is the only sign.
            self.encrypted |= filter.is_name("Adobe.PubSec")
                || (filter.is_name("Standard") && dictionary.has("O") && dictionary.has("U"));
            if let Some(data) = data {
                from = self.declared_end(data, dictionary.get("Length"))?.unwrap_or(data).max(from);
            }
        }
        table.reverse();
        table.seal();
        containers.retain(|&(number, at)| matches!(table.get(number), Some(Location::File { offset, .. }) if offset == at));
        self.unlisted = containers.into_iter().map(|(number, _)| number).collect();
        (self.table, self.indexes) = (table, Indexes::default());
        self.rebuilt = Some(Repair::CrossReference(why));
        Ok(())
    }

    fn note_trailer(&mut self, dictionary: &Value, at: u64) {
        self.encrypted |= dictionary.has("Encrypt");
        self.trailer = dictionary.has("Root").then_some(at).or(self.trailer);
    }

    /// Where the two numbers before the `obj` at `keyword` begin.
    fn header_before(&mut self, keyword: u64) -> Result<Option<u64>> {
        let start = keyword.saturating_sub(HEADER_BYTES);
        self.input.work(HEADER_BYTES)?;
        let mut bytes =
            &self.input.bytes(start, HEADER_BYTES, u64::MAX)?[..(keyword - start) as usize];
        let mut strip = |class: fn(u8) -> bool| {
            let count = bytes.iter().rev().take_while(|&&byte| class(byte)).count();
            bytes = &bytes[..bytes.len() - count];
            count > 0
        };
        let digit = |byte: u8| byte.is_ascii_digit();
        strip(is_space);
        let found = strip(digit) && strip(is_space) && strip(digit);
        Ok(found.then_some(start + bytes.len() as u64))
    }

    /// Adds the members of the object streams that the scan found. It waits until a caller needs
    /// them, since it takes a pass over each.
    pub(crate) fn list_members(&mut self, budget: &Budget<'_>) -> Result<()> {
        if self.unlisted.is_empty() || self.encrypted {
            return Ok(());
        }
        let mut table = Table::new(self.input.len);
        // Later parts of the file are newer, so they go in first, and win.
        for container in self.unlisted.clone().into_iter().rev() {
            let mut members = Table::new(self.input.len);
            let mut stored = Ok(());
            // Damage is for the lookup to report. Here it must not hide which objects exist.
            let walked = self.walk(container, Mode::Lenient, 0, budget, &mut |member| {
                if let (Ok(number), Ok(())) = (member.number.try_into(), &stored) {
                    let index = member.index as u32;
                    stored = members.push(number, Some(Location::Packed { container, index }));
                }
            });
            stored?;
            if let Some(error) = walked.err().filter(|error| !error.is_local()) {
                return Err(error);
            }
            let offset_of = |number: u32| match self.table.get(number) {
                Some(Location::File { offset, .. }) => Some(offset),
                _ => None,
            };
            for (number, location) in members.iter() {
                self.input.work(4 * ENTRY_WORK)?;
                if offset_of(number) < offset_of(container) {
                    table.push(number, Some(location))?;
                }
            }
        }
        self.table.iter().try_for_each(|(number, location)| table.push(number, Some(location)))?;
        table.seal();
        (self.table, self.unlisted) = (table, Vec::new());
        Ok(())
    }
}
