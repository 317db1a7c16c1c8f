//! The streams that no current table lists, which another parser's recovery may find.
//!
//! Every `obj` in the file is tried, also inside the raw data of streams, and with or without numbers
//! before it. A recovering parser may also take an unlisted object for the target of a reference. So
//! a stream whose filters come by reference is decoded that way too.

use super::drawing::Ledger;
use super::early::{Halt, Step};
use super::{Checker, Progress, StreamReport};
use crate::Location;
use crate::error::Result;
use crate::measure::Usage;
use crate::read::Reader;
use crate::read::references::Reach;
use crate::read::stream::Stream;
use crate::read::structure::{Placed, Table};
use crate::read::syntax::{Keep, Lexer, Parser, Token};
use crate::read::text::{Header, OBJ};
use pdfbound::Outcome;

/// The objects that the table does not list.
struct Unlisted {
    headers: Vec<Header>,
    /// The last of each number.
    table: Table,
}

impl Checker<'_> {
    pub(super) async fn check_unlisted(&mut self, progress: &mut Progress) -> Step<()> {
        let Unlisted { headers, table } = self.find_unlisted().await?;
        for &header in &headers {
            let line = match self.check_unlisted_object(header, &table, &mut progress.ledger).await
            {
                Ok(None) => continue,
                Ok(Some(line)) => line,
                Err(error) if error.outcome() == Outcome::DrawingLimit => return Err(error.into()),
                Err(error) => StreamReport::refused(header.number, error),
            };
            progress.add(StreamReport { listed: false, ..line })?;
        }
        if headers.is_empty() {
            return Ok(());
        }
        for line in &mut progress.report.streams {
            if !line.listed || !line.is_indirect {
                continue;
            }
            let stream = self.measurer.reader.stream(line.object).await?;
            self.charge_redirected(&stream, &table, line).await?;
            if line.stops_the_check() {
                return Err(Halt::AtStream);
            }
        }
        Ok(())
    }

    async fn find_unlisted(&mut self) -> Result<Unlisted> {
        let reader = &mut self.measurer.reader;
        let len = reader.file.input.len;
        let mut listed = reader.in_file()?.into_iter().peekable();
        let mut found =
            Unlisted { headers: Vec::new(), table: Table::new(len, &reader.file.settings) };
        let mut from = 0;
        while let Some(keyword) = reader.text().find(from..len, &OBJ).await? {
            from = keyword + OBJ.needle().len() as u64;
            if reader.file.input.has(reader.budget, keyword.saturating_sub(3), b"endobj").await? {
                continue;
            }
            // A listed object's offset may lie a little before its header.
            let mut nearest: Option<Placed> = None;
            while let Some(object) = listed.next_if(|object| object.offset < keyword) {
                nearest = Some(object);
            }
            if let Some(object) = nearest
                && reader.enter(object).await?.body == from
            {
                continue;
            }
            let header = reader.text().header_before(keyword).await?;
            if let Some(Header { offset, number, generation, .. }) = header {
                found.table.set(number, Some(Location::File { offset, generation }))?;
                reader.work(found.table.take_work())?;
            } else if !dictionary_follows(reader, from).await? {
                continue;
            }
            found.headers.try_reserve(1)?;
            let nameless = Header { offset: keyword, number: 0, generation: 0, body: from };
            found.headers.push(header.unwrap_or(nameless));
        }
        Ok(found)
    }

    async fn check_unlisted_object(
        &mut self,
        header: Header,
        unlisted: &Table,
        ledger: &mut Ledger,
    ) -> Result<Option<StreamReport>> {
        let reader = &mut self.measurer.reader;
        let parsed = reader.text().parse(Parser::for_object(header.body, Keep::StreamKeys)).await?;
        let Some(mut stream) = reader.describe(header, parsed, Reach::Anything).await? else {
            return Ok(None);
        };
        // Some parsers believe a `/Length` that no keyword confirms. A filter ends by itself.
        if !stream.chain.filters.is_empty() && !reader.file.is_encrypted() {
            let declared = stream.declared_end.unwrap_or(0).min(reader.file.input.len);
            stream.data.end = stream.data.end.max(declared);
        }
        let plan = stream.chain.forgiving_plan();
        let mut line = self.measure(&stream, &stream.chain, plan, Usage::Unknown, None).await?;
        self.count_values(&stream, &mut line, ledger).await?;
        if let Some(fault) = &stream.chain.fault {
            line.refusal.get_or_insert_with(|| Box::new(fault.into()));
        }
        self.charge_rival(&stream, &mut line).await?;
        if stream.chain.is_indirect {
            self.charge_redirected(&stream, unlisted, &mut line).await?;
        }
        Ok(Some(line))
    }

    async fn charge_redirected(
        &mut self,
        stream: &Stream,
        unlisted: &Table,
        line: &mut StreamReport,
    ) -> Result<()> {
        let mut checker = self.charging(self.measurer.reader.budget);
        checker.measurer.reader.overlay = Some(unlisted);
        let chain = checker.measurer.reader.usual_chain(&stream.dictionary).await?;
        let what = "an unlisted object gives the stream other filters, so both were decoded";
        checker.charge_other_reading(stream, &chain, what, line).await
    }
}

async fn dictionary_follows(reader: &mut Reader<'_>, at: u64) -> Result<bool> {
    let mut lexer = Lexer::for_keywords(at);
    reader.text().token(&mut lexer, |token, _| token == Token::OpenDictionary).await
}
