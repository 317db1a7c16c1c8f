//! The check: decodes every stream of a file, keeps nothing, and reports.
//!
//! It goes on past a damaged stream, and stops at a limit.

#[cfg(feature = "serde")]
mod json;
mod measure;
mod report;
mod unlisted;

pub use report::{CheckReport, Refusal, StreamReport};

use crate::Repair;
use crate::error::{Error, Result};
use crate::reader::{MAX_REPAIRS, Reader, with_retry};
use crate::references::Reach;
use crate::structure::Placed;
use crate::syntax::Keep;
use pdfbound::{Mode, Settings};
use std::collections::HashSet;

/// What a check does besides decoding every listed stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// For files from strangers. It accepts repairs that lose no data. It refuses a file that lost
    /// some or fails a checksum, unless the settings are lenient. It refuses one with no PDF header,
    /// limits each image (to 256 MiB, unless the settings say), and decodes inline images and the
    /// streams that no table lists.
    pub upload: bool,
    /// Counts without producing bytes where nothing needs them. Checksums are then not computed,
    /// so it has no effect on an upload.
    pub size_only: bool,
    /// Hashes each stream's output.
    pub sha256: bool,
}

impl CheckOptions {
    /// Sets [`upload`](#structfield.upload).
    #[must_use]
    pub fn upload(self, upload: bool) -> Self {
        Self { upload, ..self }
    }

    /// Sets [`size_only`](#structfield.size_only).
    #[must_use]
    pub fn size_only(self, size_only: bool) -> Self {
        Self { size_only, ..self }
    }

    /// Sets [`sha256`](#structfield.sha256).
    #[must_use]
    pub fn sha256(self, sha256: bool) -> Self {
        Self { sha256, ..self }
    }

    fn mode(self, settings: &Settings) -> Mode {
        if self.upload { Mode::Lenient } else { settings.mode() }
    }

    fn refuses_loss(self, settings: &Settings) -> bool {
        self.upload && settings.mode() == Mode::Strict
    }

    fn max_image(self, settings: &Settings) -> u64 {
        let default = if self.upload { Settings::DEFAULT_MAX_IMAGE } else { u64::MAX };
        settings.max_image().unwrap_or(default)
    }
}

/// The refusal of an upload that needed `repair`.
fn lost(repair: &Repair) -> Refusal {
    Refusal::damaged(format!("{repair}; add --lenient to accept what is left"))
}

/// A check that is under way.
struct Progress {
    report: CheckReport,
    refuses_loss: bool,
    /// The objects that are done, in the order of the file. It is filled only if the table turns out
    /// to be broken half way, so that no stream is charged twice.
    done: Vec<Placed>,
    /// The numbers of the listed streams whose filters come by reference.
    indirect: HashSet<u32>,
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
            self.report.refusal.get_or_insert_with(|| lost(&repair));
        }
        if self.report.repairs.len() < MAX_REPAIRS {
            self.report.repairs.push(repair);
        }
    }
}

impl Reader<'_> {
    /// Opens the file and checks it.
    pub(crate) async fn open_and_check(&mut self, options: CheckOptions) -> CheckReport {
        match Box::pin(self.open()).await {
            Ok(()) => self.check(options).await,
            Err(error) => self.conclude(CheckReport { options, ..CheckReport::refused(&error) }),
        }
    }

    /// Checks a file that is open.
    pub(crate) async fn check(&mut self, options: CheckOptions) -> CheckReport {
        let report = CheckReport { options, ..CheckReport::default() };
        let refuses_loss = options.refuses_loss(&self.file.settings);
        let mut progress =
            Progress { report, refuses_loss, done: Vec::new(), indirect: HashSet::new() };
        self.mode = options.mode(&self.file.settings);
        self.is_checking = true;
        self.file.renew_measuring();
        if let Err(error) = Box::pin(self.check_all(&mut progress)).await {
            progress.report.refusal = Some((&error).into());
        }
        self.conclude(progress.report)
    }

    fn conclude(&self, mut report: CheckReport) -> CheckReport {
        let listed = report.streams.partition_point(|stream| stream.listed);
        report.streams[..listed].sort_unstable_by_key(|stream| stream.object);
        report.repairs.splice(..0, self.file.repairs());
        report.encrypted = self.file.is_encrypted();
        report.decoded_bytes = self.budget.decoded_bytes();
        report
    }

    async fn check_all(&mut self, progress: &mut Progress) -> Result<()> {
        let upload = progress.report.options.upload;
        if upload && self.file.header.is_none() {
            let why =
                "this is not a PDF file: it has no %PDF- header; only --upload insists on one";
            return Err(Error::Malformed(why));
        }
        let goes_on = with_retry!(self, self.check_listed(progress))?;
        if upload && !self.file.may_have_catalog {
            progress.note(Repair::lossy("the file has no trailer and no catalog"));
        }
        if upload && goes_on {
            Box::pin(self.check_unlisted(progress)).await?;
        }
        Ok(())
    }

    /// Checks each object that the table places in the body of the file. False if a limit stopped it.
    async fn check_listed(&mut self, progress: &mut Progress) -> Result<bool> {
        self.verify().await?;
        self.file.require_unlocked()?;
        let Progress { report, done, .. } = progress;
        done.retain(|object| self.file.table.offset(object.number) == Some(object.offset));
        report.streams.retain(|line| {
            let offset = self.file.table.offset(line.object);
            offset.is_some_and(|at| done.binary_search_by_key(&at, |done| done.offset).is_ok())
        });
        let mut objects = self.in_file()?;
        for (place, &object) in objects.iter().enumerate() {
            if progress.done.binary_search(&object).is_ok() {
                continue;
            }
            let line = match self.check_object(object, progress).await {
                Ok(None) => continue,
                Ok(Some(line)) => line,
                Err(error @ Error::Broken(_)) if self.file.rebuilt.is_none() => {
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
        let (header, parsed) = self.read(object, Keep::StreamKeys).await?;
        if parsed.stream.is_none() {
            let number = object.number;
            if let Some(repair) = Repair::of_text(parsed.damage, format_args!("object {number}")) {
                progress.note(repair);
            }
            return Ok(None);
        }
        let Some(stream) = self.describe(header, parsed, Reach::Anything).await? else {
            return Ok(None);
        };
        if stream.chain.is_indirect && progress.report.options.upload {
            progress.indirect.try_reserve(1)?;
            progress.indirect.insert(stream.number);
        }
        self.check_stream(&stream, progress.report.options).await.map(Some)
    }
}
