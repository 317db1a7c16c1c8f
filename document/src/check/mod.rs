//! The third floor: the check. It decodes every stream of a file, keeps nothing, and reports.
//!
//! It goes on past a damaged stream, and stops at a limit. Every rule for uploads is on this floor.
//!
//! | In this order | Done by |
//! |---|---|
//! | the object streams, and then the pages and all that they draw, if the drawing is priced | `drawing`, through `early` |
//! | every other stream that the table lists | `stream` |
//! | the streams that no table lists, in an upload | `unlisted` |
//! | the pages again, with the objects that another parser may take in place of ours | `rivals` |
//! | the pixels of streams that are no images after all | `pixels` |
//!
//! In an upload, each step notes what parsers read in different ways, and goes on with our reading. The
//! first such doubt refuses the file, unless a limit does. `readings` has the rules for a stream's data.
//!
//! A guard's check is that of an upload, for a parser whose filters are ours. Those limit each stream that
//! the parser asks for, so it leaves out the streams that neither the structure nor the drawing depends on.

mod drawing;
mod early;
#[cfg(feature = "serde")]
mod json;
mod options;
mod pixels;
mod progress;
mod readings;
mod report;
mod rivals;
mod stream;
mod unlisted;

pub use drawing::{Drawing, PageSize};
pub use options::CheckOptions;
pub use report::{CheckReport, StreamReport};

use crate::error::{Error, Result};
use crate::measure::{Allowance, Measurer, Usage};
use crate::read::reader::with_retry;
use crate::read::references::Reach;
use crate::read::structure::Placed;
use crate::read::syntax::Keep;
use crate::read::{File, Notes, Reader};
use crate::{Location, Refusal, Repair};
use early::{Early, Halt, Step};
use pdfbound::{Budget, Outcome};
use progress::{Progress, Reading};
use std::collections::BTreeSet;
use stream::Line;

/// Opens the file and checks it.
pub(crate) async fn open_and_check(
    file: &mut File,
    budget: &Budget<'_>,
    options: CheckOptions,
) -> CheckReport {
    match Box::pin(Reader::new(file, budget).open()).await {
        Ok(()) => check(file, budget, options).await,
        Err(error) => {
            conclude(CheckReport { options, ..CheckReport::refused(&error) }, file, budget)
        }
    }
}

/// Checks a file that is open.
pub(crate) async fn check(
    file: &mut File,
    budget: &Budget<'_>,
    options: CheckOptions,
) -> CheckReport {
    let mut progress = Progress::new(file, options, Reading::Ours);
    let mut notes = options.upload.then(Notes::default);
    let mut allowance = Allowance::for_file(file);
    let mode = options.mode(&file.settings);
    let reader =
        Reader { mode, may_seek: false, notes: notes.as_mut(), ..Reader::new(file, budget) };
    let mut checker = Checker { measurer: Measurer::new(reader, &mut allowance), options };
    if let Err(Halt::Failed(error)) = Box::pin(checker.check_all(&mut progress)).await {
        progress.report.refusal = Some((&error).into());
    }
    if let Some(Notes { doubt: Some(doubt), doubted, .. }) = notes {
        progress.refuse_as_ambiguous(&doubt, doubted);
    }
    if options.prices_drawing(&file.settings) {
        progress.report.drawing = Some(progress.ledger.drawing());
    }
    conclude(progress.report, file, budget)
}

fn conclude(mut report: CheckReport, file: &File, budget: &Budget<'_>) -> CheckReport {
    let order = |stream: &StreamReport| if stream.listed { stream.object.into() } else { u64::MAX };
    if !report.streams.is_sorted_by_key(order) {
        report.streams.sort_by_cached_key(order);
    }
    report.repairs.splice(..0, file.repairs());
    report.encrypted = file.is_encrypted();
    report.decoded_bytes = budget.decoded_bytes();
    report
}

/// One check of a file.
struct Checker<'a> {
    measurer: Measurer<'a>,
    options: CheckOptions,
}

impl Checker<'_> {
    /// As [`Reader::charging`].
    fn charging<'b>(&'b mut self, lookups: &'b Budget<'b>) -> Checker<'b> {
        Checker { measurer: self.measurer.charging(lookups), options: self.options }
    }

    async fn check_all(&mut self, progress: &mut Progress) -> Step<()> {
        let upload = self.options.upload;
        if upload && self.measurer.reader.file.header.is_none() {
            let error = Error::Malformed("this is not a PDF file: it has no %PDF- header");
            progress.report.refusal = Some(Refusal::of_upload(&error));
            return Ok(());
        }
        let listed = with_retry!(self.measurer.reader, async {
            match self.check_listed(progress).await {
                Err(Halt::Failed(error)) => Err(error),
                ended => Ok(ended),
            }
        })?;
        let rebuilt = &self.measurer.reader.file.rebuilt;
        if upload && rebuilt.as_ref().is_some_and(|rebuilt| !rebuilt.may_have_catalog) {
            progress.note(Repair::lossy("the file has no trailer and no catalog"));
        }
        listed?;
        if upload {
            Box::pin(self.check_unlisted(progress)).await?;
            Box::pin(self.check_rivals(progress)).await?;
        }
        // This reads objects that no parser has a use for.
        self.measurer.reader.notes = None;
        Box::pin(pixels::charge_false_labels(Early::new(self, progress))).await
    }

    /// Completes a table that was rebuilt. The object streams' bytes are charged where they are checked.
    async fn list_members(&mut self) -> Result<()> {
        let reader = &mut self.measurer.reader;
        let free = reader.budget.already_paid(u64::MAX);
        reader.charging(&free).list_members().await?;
        reader.work(free.decoded_bytes())
    }

    /// Counts the values in the object streams before any is built, and then walks the pages.
    async fn price_drawing(&mut self, progress: &mut Progress) -> Step<()> {
        let file = &self.measurer.reader.file;
        let mut containers = BTreeSet::new();
        for (_, location) in file.table.iter() {
            if let Location::Packed { container, .. } = location
                && containers.last() != Some(&container)
                && file.table.offset(container).is_some()
            {
                containers.insert(container);
            }
        }
        let found = file.rebuilt.iter().flat_map(|rebuilt| &rebuilt.unlisted_containers);
        containers.extend(found.map(|container| container.number));
        progress.ledger.forget_pages();
        let mut file = Early::new(self, progress);
        for number in containers {
            if let Some(stream) = file.stream(number).await? {
                file.check_data(&stream).await?;
            }
        }
        file.checker.list_members().await?;
        drawing::price(file).await
    }

    /// Checks each object that the table places in the body of the file.
    async fn check_listed(&mut self, progress: &mut Progress) -> Step<()> {
        let reader = &mut self.measurer.reader;
        reader.verify().await?;
        reader.file.require_unlocked()?;
        let Progress { report, done, early, .. } = progress;
        let table = &reader.file.table;
        done.retain(|object| table.offset(object.number) == Some(object.offset));
        early.retain(|&number, checked| table.offset(number) == Some(checked.offset));
        report.streams.retain(|line| {
            let is_done = |at| done.binary_search_by_key(&at, |done| done.offset).is_ok();
            early.contains_key(&line.object) || table.offset(line.object).is_some_and(is_done)
        });
        if self.options.prices_drawing(&reader.file.settings) {
            Box::pin(self.price_drawing(progress)).await?;
        }
        let mut objects = self.measurer.reader.in_file()?;
        for (place, &object) in objects.iter().enumerate() {
            if progress.early.contains_key(&object.number)
                || progress.done.binary_search(&object).is_ok()
            {
                continue;
            }
            let end = objects.get(place + 1).map(|next| next.offset);
            let line = match self.check_object(object, end, progress).await {
                Ok(None) => continue,
                Ok(Some(line)) => line,
                Err(error) if self.measurer.reader.file.is_to_retry(&error) => {
                    objects.truncate(place);
                    progress.done = objects;
                    return Err(error.into());
                }
                Err(error) if error.outcome() == Outcome::DrawingLimit => return Err(error.into()),
                Err(error) => Line::refused(object.number, error),
            };
            progress.add(line)?;
        }
        Ok(())
    }

    /// The report on an object, if it is a stream. The next one begins at `end`.
    async fn check_object(
        &mut self,
        object: Placed,
        end: Option<u64>,
        progress: &mut Progress,
    ) -> Result<Option<Line>> {
        let reader = &mut self.measurer.reader;
        // Keeping keys takes allocations, and only a stream has a use for them.
        let looks_like_stream = reader.text().looks_like_stream(object.offset, end);
        let keep = if looks_like_stream { Keep::StreamKeys } else { Keep::Nothing };
        let (header, mut parsed) = reader.read(object, keep).await?;
        if parsed.stream.is_none() {
            let number = object.number;
            if let Some(repair) = parsed.damage.repair(format_args!("object {number}")) {
                progress.note(repair);
                reader.note_oddity();
            }
            return Ok(None);
        }
        if !looks_like_stream {
            parsed = reader.read(object, Keep::StreamKeys).await?.1;
        }
        let Some(stream) = reader.describe(header, parsed, Reach::Anything).await? else {
            return Ok(None);
        };
        if self.options.leaves_to_guard(&stream) {
            if stream.repairs().next().is_some() {
                reader.note_oddity();
            }
            return Ok(None);
        }
        self.check_stream(&stream, Usage::Unknown, None, progress).await.map(Some)
    }
}
