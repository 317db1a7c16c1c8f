//! The third floor: the check. It decodes every stream of a file, keeps nothing, and reports.
//!
//! It goes on past a damaged stream, and stops at a limit. Every rule for uploads is on this floor.

#[cfg(feature = "serde")]
mod json;
mod options;
mod refusal;
mod report;
mod stream;
mod unlisted;

pub use options::CheckOptions;
pub use refusal::Refusal;
pub use report::{CheckReport, StreamReport};

use crate::Repair;
use crate::error::{Error, Result};
use crate::measure::{Allowance, Measurer};
use crate::read::reader::with_retry;
use crate::read::references::Reach;
use crate::read::structure::Placed;
use crate::read::syntax::Keep;
use crate::read::{File, MAX_REPAIRS, Reader};
use pdfbound::Budget;
use std::collections::HashSet;

/// What a check has found so far.
struct Progress {
    report: CheckReport,
    refuses_loss: bool,
    /// The objects that are done, in the order of the file. It is filled only if the table turns out
    /// to be broken half way, so that no stream is charged twice.
    done: Vec<Placed>,
    /// The numbers of the listed streams whose filters come by reference.
    indirect: HashSet<u64>,
}

impl Progress {
    fn add(&mut self, line: StreamReport) -> Result<bool> {
        let goes_on = !line.stops_the_check();
        self.report.streams.try_reserve(1)?;
        self.report.streams.push(line);
        Ok(goes_on)
    }

    fn note(&mut self, repair: Repair) {
        if self.refuses_loss && repair.loses_data() {
            self.report.refusal.get_or_insert_with(|| Refusal::of_loss(&repair));
        }
        if self.report.repairs.len() < MAX_REPAIRS {
            self.report.repairs.push(repair);
        }
    }
}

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
    let mut progress = Progress {
        report: CheckReport { options, ..CheckReport::default() },
        refuses_loss: options.refuses_loss(&file.settings),
        done: Vec::new(),
        indirect: HashSet::new(),
    };
    let mut allowance = Allowance::for_file(file.input.len);
    let mode = options.mode(&file.settings);
    let reader = Reader { mode, may_seek: false, ..Reader::new(file, budget) };
    let mut checker = Checker { measurer: Measurer::new(reader, &mut allowance), options };
    if let Err(error) = Box::pin(checker.check_all(&mut progress)).await {
        progress.report.refusal = Some((&error).into());
    }
    conclude(progress.report, file, budget)
}

fn conclude(mut report: CheckReport, file: &File, budget: &Budget<'_>) -> CheckReport {
    let listed = report.streams.partition_point(|stream| stream.listed);
    report.streams[..listed].sort_unstable_by_key(|stream| stream.object);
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

    async fn check_all(&mut self, progress: &mut Progress) -> Result<()> {
        let upload = self.options.upload;
        if upload && self.measurer.reader.file.header.is_none() {
            let error = Error::Malformed("this is not a PDF file: it has no %PDF- header");
            progress.report.refusal = Some(Refusal::of_upload(&error));
            return Ok(());
        }
        let goes_on = with_retry!(self.measurer.reader, self.check_listed(progress))?;
        let rebuilt = &self.measurer.reader.file.rebuilt;
        if upload && rebuilt.as_ref().is_some_and(|rebuilt| !rebuilt.may_have_catalog) {
            progress.note(Repair::lossy("the file has no trailer and no catalog"));
        }
        if upload && goes_on {
            Box::pin(self.check_unlisted(progress)).await?;
        }
        Ok(())
    }

    /// Checks each object that the table places in the body of the file. False if a limit stopped it.
    async fn check_listed(&mut self, progress: &mut Progress) -> Result<bool> {
        let reader = &mut self.measurer.reader;
        reader.verify().await?;
        reader.file.require_unlocked()?;
        let Progress { report, done, .. } = progress;
        done.retain(|object| reader.file.table.offset(object.number) == Some(object.offset));
        report.streams.retain(|line| {
            let offset = reader.file.table.offset(line.object);
            offset.is_some_and(|at| done.binary_search_by_key(&at, |done| done.offset).is_ok())
        });
        let mut objects = reader.in_file()?;
        for (place, &object) in objects.iter().enumerate() {
            if progress.done.binary_search(&object).is_ok() {
                continue;
            }
            let line = match self.check_object(object, progress).await {
                Ok(None) => continue,
                Ok(Some(line)) => line,
                Err(error @ Error::Broken(_)) if self.measurer.reader.file.rebuilt.is_none() => {
                    objects.truncate(place);
                    progress.done = objects;
                    return Err(error);
                }
                Err(error) => StreamReport::refused(object.number, error),
            };
            if !progress.add(line)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The report on an object, if it is a stream.
    async fn check_object(
        &mut self,
        object: Placed,
        progress: &mut Progress,
    ) -> Result<Option<StreamReport>> {
        let reader = &mut self.measurer.reader;
        let (header, parsed) = reader.read(object, Keep::StreamKeys).await?;
        if parsed.stream.is_none() {
            let number = object.number;
            if let Some(repair) = parsed.damage.repair(format_args!("object {number}")) {
                progress.note(repair);
            }
            return Ok(None);
        }
        let Some(stream) = reader.describe(header, parsed, Reach::Anything).await? else {
            return Ok(None);
        };
        if stream.chain.is_indirect && self.options.upload {
            progress.indirect.try_reserve(1)?;
            progress.indirect.insert(stream.number.into());
        }
        self.check_stream(&stream).await.map(Some)
    }
}
