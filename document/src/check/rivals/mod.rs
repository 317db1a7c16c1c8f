//! Prices the drawing with the objects that another parser may take in place of ours.
//!
//! A parser that distrusts the table scans the file, and a later definition of a number replaces an
//! earlier one. It may stop at any trailer. This does the same, starting from our table. Whenever a rival
//! is about to be replaced, and at the end, the table so far is one reading. It is priced if it differs
//! from ours in something that was used. So each rival is priced at least once, among those that were
//! saved with it. A reading that is over a limit makes the file ambiguous.

mod definitions;

pub(super) use definitions::Definitions;

use super::drawing::Carried;
use super::early::{Early, Halt, Step};
use super::progress::{Progress, Reading};
use super::{CheckOptions, Checker, drawing};
use crate::error::{Error, Result};
use crate::measure::{Allowance, Measurer, Usage};
use crate::read::reader::TRAILER;
use crate::read::syntax::Until;
use crate::read::text::PDF;
use crate::read::{KeyHolder, Notes, Reader, View};
use crate::{Location, Value, prices};
use definitions::Definition;
use pdfbound::outcomes::Setting;
use pdfbound::{Budget, Mode};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::swap;

/// The work of setting a reading up, and of taking a definition into it.
const READING_WORK: u64 = 16 << 10;
const DEFINITION_WORK: u64 = 512;

/// A trailer, by what it changes.
#[derive(Clone, Copy)]
struct Trailer {
    offset: u64,
    has_root: bool,
    /// Whether it names our catalog and our keys.
    is_like_ours: bool,
}

/// The scan of a parser, as far as it has come.
struct Scan<'a> {
    view: View<'a>,
    budget: &'a Budget<'a>,
    allowance: &'a mut Allowance,
    notes: &'a mut Notes,
    ours: &'a mut Progress,
    options: CheckOptions,
    reading: Reading,
    /// Where the rivals that are in force lie, by their numbers.
    rivals: BTreeMap<u32, u64>,
    /// The numbers whose rivals have come since the last reading, and whether a rival trailer has.
    fresh: BTreeSet<u32>,
    has_fresh_trailer: bool,
    /// Whether anything that was used has changed since then.
    has_changed: bool,
    carried: Option<Carried>,
}

impl Checker<'_> {
    pub(super) async fn check_rivals(&mut self, progress: &mut Progress) -> Step<()> {
        let reader = &self.measurer.reader;
        if reader.notes.as_ref().is_none_or(|notes| notes.doubt.is_some()) {
            return Ok(());
        }
        let is_odd = reader.is_odd();
        let definitions = progress.definitions.rivals(reader.file, is_odd)?;
        let trailers = std::mem::take(&mut progress.definitions.trailers);
        let trailers = self.trailers(trailers, is_odd).await?;

        let is_remote = !is_odd && self.quotes_objects(&definitions).await?;

        let Measurer { reader: Reader { file, budget, notes: Some(notes), .. }, allowance } =
            &mut self.measurer
        else {
            return Ok(());
        };
        let is_ours = |it: &Definition| Definition::listed(&file.table, it.number) == Some(*it);
        let definitions = Vec::from_iter(definitions.into_iter().map(|it| (it, is_ours(&it))));
        let mut used =
            definitions.iter().filter(|(it, is_ours)| !is_ours && notes.was_asked(it.number));
        let is_beside_ours = |it: &Definition| {
            let ours =
                Definition::listed(&file.table, it.number).filter(|ours| ours.offset == it.offset);
            ours.is_some_and(|ours| matches!(ours.location, Location::Packed { .. }))
        };
        if file.history.drops_encryption && file.rebuilt.is_none() {
            notes.doubt = Some("the last trailer lacks the /Encrypt of an earlier one".to_owned());
        } else if progress.definitions.has_overflowed {
            notes.doubt =
                Some("over a million objects are defined where no table lists them".to_owned());
        } else if let Some(at) = progress.definitions.nameless.filter(|_| is_odd) {
            notes.doubt = Some(format!("byte {at}: an object has a number that we cannot read"));
        } else if let Some((twice, _)) = used.clone().find(|(it, _)| is_beside_ours(it)) {
            notes
                .doubt(twice.number, "its object stream has it twice, or not where the table says");
        } else if used.next().is_some() || trailers.iter().any(|trailer| !trailer.is_like_ours) {
            let mut scan = Scan {
                view: View::of(file),
                budget,
                allowance,
                notes,
                ours: progress,
                options: self.options.sha256(false),
                reading: if is_remote { Reading::Remote } else { Reading::Likely },
                rivals: BTreeMap::new(),
                fresh: BTreeSet::new(),
                has_fresh_trailer: false,
                has_changed: false,
                carried: Some(Carried::default()),
            };
            scan.run(&definitions, &trailers).await?;
        }
        Ok(())
    }

    /// Whether there is an ordinary reason for `rivals`: an attached PDF, or the comments that pdfTeX
    /// writes in an object stream that it does not compress.
    async fn quotes_objects(&mut self, rivals: &[Definition]) -> Result<bool> {
        let reader = &mut self.measurer.reader;
        for rival in rivals {
            if reader.file.input.has(reader.budget, rival.offset.saturating_sub(3), b"\n% ").await?
            {
                return Ok(true);
            }
        }
        let after_header = reader.file.header.unwrap_or(0) + 1..reader.file.input.len;
        Ok(!rivals.is_empty() && reader.text().find(after_header, &PDF).await?.is_some())
    }

    /// The trailers at `offsets` that a parser may take, in the order of the file.
    async fn trailers(&mut self, mut offsets: Vec<u64>, is_odd: bool) -> Result<Vec<Trailer>> {
        let reader = &mut self.measurer.reader;
        let keys = |trailer: &Value| {
            let encrypt = trailer.get("Encrypt");
            let id = trailer.get("ID").as_list().first().filter(|_| !encrypt.is_null());
            (encrypt.clone(), id.cloned())
        };
        let ours = reader.call_trailer().await?;
        let our_keys = match reader.file.key_holder {
            KeyHolder::Trailer(at) if Some(at) != reader.file.trailer => {
                keys(&reader.text().parse(at, Until::Value, TRAILER).await?.value)
            }
            _ => keys(&ours),
        };
        if let (Some(notes), Some(number)) = (&mut reader.notes, our_keys.0.number()) {
            notes.ask(number);
        }
        offsets.retain(|&offset| is_odd || Some(offset) > reader.file.trailer);
        offsets.sort_unstable();
        let mut trailers = Vec::new();
        for offset in offsets {
            let trailer = reader.text().parse(offset, Until::Value, TRAILER).await?.value;
            let root = trailer.get("Root");
            if !root.is_null() || !trailer.get("Encrypt").is_null() {
                let has_our_root = root.is_null() || root == ours.get("Root");
                let is_like_ours = has_our_root && keys(&trailer) == our_keys;
                trailers.try_reserve(1)?;
                trailers.push(Trailer { offset, has_root: !root.is_null(), is_like_ours });
            }
        }
        Ok(trailers)
    }
}

impl Scan<'_> {
    /// Goes through the `definitions`, each with whether it is ours, and the `trailers`.
    async fn run(
        &mut self,
        definitions: &[(Definition, bool)],
        trailers: &[Trailer],
    ) -> Result<()> {
        let mut trailers = trailers.iter().peekable();
        for &(definition, is_ours) in definitions {
            while let Some(&trailer) = trailers.next_if(|it| it.offset < definition.offset) {
                self.take_trailer(trailer).await?;
            }
            self.take(definition, is_ours).await?;
        }
        for &trailer in trailers {
            self.take_trailer(trailer).await?;
        }
        self.price().await
    }

    async fn take(&mut self, definition: Definition, is_ours: bool) -> Result<()> {
        let Definition { offset, number, location } = definition;
        self.budget.charge_work(DEFINITION_WORK)?;
        if self.fresh.contains(&number) {
            self.price().await?;
        }
        let table = &mut self.view.file.table;
        let is_new = self.rivals.contains_key(&number) || !is_ours;
        if is_new {
            table.set(number, Some(location))?;
            self.has_changed |= self.notes.was_asked(number);
        }
        if is_ours {
            self.rivals.remove(&number);
            return Ok(());
        }
        self.rivals.insert(number, offset);
        self.fresh.insert(number);
        // A member is lost with its container.
        if let Location::Packed { container, .. } = location {
            self.fresh.insert(container);
        }
        Ok(())
    }

    async fn take_trailer(&mut self, trailer: Trailer) -> Result<()> {
        if self.has_fresh_trailer {
            self.price().await?;
        }
        self.has_changed |= !trailer.is_like_ours || !self.view.has_own_trailer();
        if trailer.is_like_ours {
            self.view.restore_trailer();
            return Ok(());
        }
        self.view.file.key_holder = KeyHolder::Trailer(trailer.offset);
        if trailer.has_root {
            self.view.file.trailer = Some(trailer.offset);
        }
        self.has_fresh_trailer = true;
        Ok(())
    }

    /// Prices the table so far, unless it is like one that has been priced.
    async fn price(&mut self) -> Result<()> {
        self.fresh.clear();
        self.has_fresh_trailer = false;
        if !std::mem::take(&mut self.has_changed) || self.notes.doubt.is_some() {
            return Ok(());
        }
        self.budget.charge_work(READING_WORK + self.rivals.len() as u64 * prices::ROW)?;
        let used = self.rivals.iter().find(|(number, _)| self.notes.was_asked(**number));
        let taken = match (used, self.view.file.key_holder) {
            (Some((number, offset)), _) => format!("object {number} from byte {offset}"),
            (None, KeyHolder::Trailer(at)) if !self.view.has_own_trailer() => {
                format!("the trailer at byte {at}")
            }
            (None, _) => return Ok(()),
        };
        let fault = Box::pin(self.fault()).await?;
        self.notes.doubt =
            fault.map(|fault| format!("a parser may take {taken}, and then: {fault}"));
        Ok(())
    }

    /// Why the table so far would not pass. It has the limits to itself, and all that it decodes is work.
    async fn fault(&mut self) -> Result<Option<String>> {
        self.view.refresh();
        let has_own_keys = self.view.has_own_trailer();
        let file = &mut *self.view.file;
        let free = self.budget.already_paid(u64::MAX);
        let own = free.child(file.settings.max_decoded()).named(Setting::MaxDecoded);
        let own = own.with_work_limit(u64::MAX);
        own.allow_file(file.input.len);
        let mut progress = Progress::new(file, self.options, self.reading);
        if has_own_keys {
            swap(&mut progress.settled, &mut self.ours.early);
            swap(&mut progress.carried, &mut self.carried);
        }
        let notes = Some(&mut *self.notes);
        let reader =
            Reader { mode: Mode::Lenient, may_seek: false, notes, ..Reader::new(file, &own) };
        let mut checker =
            Checker { measurer: Measurer::new(reader, self.allowance), options: self.options };
        let ended = checker.check_reading(&mut progress, &self.ours.definitions).await;
        if has_own_keys {
            swap(&mut progress.settled, &mut self.ours.early);
            swap(&mut progress.carried, &mut self.carried);
        }

        self.budget.charge_work(own.decoded_bytes())?;
        let doubt = self.notes.doubt.take().filter(|_| self.reading == Reading::Likely);
        self.notes.doubted = None;
        self.notes.unread = 0;
        Ok(match ended {
            Err(Halt::Failed(error @ Error::Io(_))) => return Err(error),
            Err(Halt::Failed(error)) if !error.is_local() => Some(error.cause()),
            Err(Halt::AtStream) => progress.report.streams.last().and_then(|line| {
                Some(format!("object {}: {}", line.object, line.refusal.as_ref()?.cause()))
            }),
            Ok(()) | Err(Halt::Failed(_)) => doubt,
        })
    }
}

impl Checker<'_> {
    /// Prices the drawing, and decodes each stream that has other filters now.
    async fn check_reading(&mut self, progress: &mut Progress, found: &Definitions) -> Step<()> {
        self.measurer.reader.get_ready().await?;
        self.measurer.reader.file.require_unlocked()?;
        Box::pin(drawing::price(Early::new(self, progress))).await?;
        let mut file = Early::new(self, progress);
        for (&offset, (number, filters)) in &found.indirect {
            let reader = &mut file.checker.measurer.reader;
            reader.work(prices::FAR_ROW)?;
            if reader.file.table.offset(*number) == Some(offset)
                && !file.has_checked(*number)
                && let Some(stream) = file.stream(*number).await?
                && stream.chain.filters != *filters
            {
                file.check(&stream, Usage::Unknown, None).await?;
            }
        }
        Ok(())
    }
}
