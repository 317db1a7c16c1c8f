//! The check of one stream.

use super::readings::Unread;
use super::{Checker, Progress, StreamReport};
use crate::error::{Error, Result};
use crate::measure::{Measured, Sink, Usage};
use crate::read::stream::{Account, Chain, Stream};
use crate::{Refusal, Repair};
use pdfbound::outcomes::Checksum;
use pdfbound::{Mode, Outcome, Plan};

const GOES_PAST_CODEC: Error =
    Error::structure_limit("a filter follows an image codec, so its size is unknown");

/// The report on a stream, and what else checking it has shown.
pub(super) struct Line {
    pub(super) report: StreamReport,
    /// The decoded bytes that were taken for pixels, and not charged.
    pub(super) pixels: u64,
    /// What decoding it costs if it is drawn as an image, in bytes of pixels.
    pub(super) price: u64,
    pub(super) unread: Unread,
    /// What parsers read in different ways in its data.
    pub(super) doubt: Option<&'static str>,
}

impl Line {
    fn of(report: StreamReport) -> Self {
        Self { report, pixels: 0, price: 0, unread: Unread::default(), doubt: None }
    }

    pub(super) fn refused(object: u32, error: Error) -> Self {
        Self::of(StreamReport::refused(object, error))
    }
}

impl Checker<'_> {
    /// Checks a stream that the table lists.
    pub(super) async fn check_stream(
        &mut self,
        stream: &Stream,
        usage: Usage,
        sink: Sink<'_>,
        progress: &mut Progress,
    ) -> Result<Line> {
        let reader = &self.measurer.reader;
        // A fault in cross-reference data is a repair in every mode, and the table does without it.
        let opened_with = reader.file.cross_references.contains_key(&stream.data.start);
        let is_table =
            opened_with || (stream.is_cross_reference() && reader.file.rebuilt.is_some());
        let mode = if is_table { Mode::Lenient } else { reader.mode };
        let plan = stream.readable_plan(mode);
        let mut line = self.measure(stream, &stream.chain, &plan, usage, sink).await?;
        if self.count_members(stream, &mut line, progress).await? && line.report.refusal.is_none() {
            line.doubt = Some("its members are not one value each, in the order of its header");
        }
        let report = &mut line.report;
        if stream.is_cut_short && report.checksum != Checksum::Verified && !report.loses_data() {
            report.repairs.push(Repair::lossy("the file ends inside the stream"));
        }
        if is_table && report.outcome() == Outcome::Damaged {
            let why = report.refusal.take().map(|refusal| refusal.cause().to_owned());
            let why = why.unwrap_or_default();
            report.repairs.push(Repair::harmless(format_args!("{why}; its rows were not used")));
        }
        self.charge_short_keys(stream, &mut line).await?;
        if !is_table && self.options.refuses_loss(&self.measurer.reader.file.settings) {
            let loss = line.report.repairs.iter().find(|repair| repair.loses_data());
            let loss = loss.map(|repair| Box::new(Refusal::of_loss(repair)));
            line.report.refusal = line.report.refusal.or(loss);
        }
        if self.options.upload && !line.report.stops_the_check() {
            if (is_table || stream.may_be_container()) && line.report.outcome() != Outcome::Ok {
                self.measurer.reader.note_oddity();
            }
            progress.definitions.note_stream(stream)?;
            let is_used = progress.makes_use(usage);
            Box::pin(self.check_readings(stream, &line, is_used, opened_with)).await?;
        }
        Ok(line)
    }

    /// Decodes a stream that has been checked.
    pub(super) async fn measure_again(
        &mut self,
        stream: &Stream,
        usage: Usage,
        sink: Sink<'_>,
    ) -> Result<Line> {
        let plan = self.measurer.reader.plan(stream);
        self.measure(stream, &stream.chain, &plan, usage, sink).await
    }

    /// Adds the values of `stream` to the drawing, if it is an object stream. Some parsers build them
    /// all, listed or not. Says whether parsers would take different members from it.
    pub(super) async fn count_members(
        &mut self,
        stream: &Stream,
        line: &mut Line,
        progress: &mut Progress,
    ) -> Result<bool> {
        let is_priced = || self.options.prices_drawing(&self.measurer.reader.file.settings);
        if !stream.may_be_container() || !is_priced() || line.report.stops_the_check() {
            return Ok(false);
        }
        let most = progress.ledger.values_left();
        let mut numbers = Vec::new();
        let visit =
            |index: u64, number: u64| progress.definitions.gather(&mut numbers, index, number);
        match Box::pin(self.measurer.members(stream, line.report.bytes, most, visit)).await {
            Ok(members) => {
                progress.definitions.note_members(
                    stream,
                    numbers,
                    &self.measurer.reader.file.table,
                )?;
                progress.ledger.add_values(members.values, stream.number)?;
                Ok(members.is_irregular)
            }
            Err(limit) => {
                line.report.refusal = Some(Box::new((&limit).into()));
                Ok(false)
            }
        }
    }

    /// Decodes `stream` as the readers that prefer `/F` and `/DP` would, if that differs.
    pub(super) async fn charge_short_keys(
        &mut self,
        stream: &Stream,
        line: &mut Line,
    ) -> Result<()> {
        let rival = self.measurer.reader.rival_chain(&stream.dictionary).await?;
        let Some(chain) = rival.filter(|chain| !chain.decodes_like(&stream.chain)) else {
            return Ok(());
        };
        if line.report.stops_the_check() {
            return Ok(());
        }
        let what = "/F or /DP differs from /Filter or /DecodeParms";
        line.doubt = Some(what);
        line.report.repairs.push(Repair::harmless(format_args!("{what}, so both were decoded")));
        // If the stream was taken for an image, it is one to that reader too.
        let usage = if line.pixels > 0 { Usage::Unknown } else { Usage::Data };
        let other =
            Box::pin(self.measure(stream, &chain, &chain.forgiving_plan(), usage, None)).await?;
        line.pixels += other.pixels;
        if other.report.stops_the_check() {
            line.report.refusal = other.report.refusal;
        }
        Ok(())
    }

    /// Decodes `stream` under `plan`, which is that of `chain`, and reports on it.
    pub(super) async fn measure(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        plan: &Result<Plan>,
        usage: Usage,
        sink: Sink<'_>,
    ) -> Result<Line> {
        let report = |account: Account| StreamReport::of(stream.number, stream.repairs(), account);
        let refused = |error: Error| report(Account::new(None, Err(error)));
        let plan = match plan {
            Ok(_) if self.options.upload && chain.goes_past_codec() => {
                let refusal = Some(Box::new(Refusal::of_upload(&GOES_PAST_CODEC)));
                return Ok(Line::of(StreamReport { refusal, ..refused(GOES_PAST_CODEC) }));
            }
            Ok(plan) => plan,
            Err(error) => return Ok(Line::of(refused(error.clone()))),
        };
        let wanted = self.options.wanted(&self.measurer.reader.file.settings, usage);
        let Measured { account, sha256, image, image_note, image_doubt, price, pixels } =
            self.measurer.measure(stream, chain, plan, wanted, sink).await?;
        if let Some(limit @ Error::OnPage(..)) = account.error {
            // The fault is the page's, and not that of the stream.
            return Err(limit);
        }
        let file_len = self.measurer.reader.file.input.len;
        let unread = Unread::of(stream, &account, file_len, self.options);
        let doubt = image_doubt.or(super::readings::doubt_in_layers(chain, &account));
        let stops_at = plan.stops_at();
        let report = StreamReport { sha256, stops_at, image, image_note, ..report(account) };
        Ok(Line { report, pixels, price, unread, doubt })
    }
}
