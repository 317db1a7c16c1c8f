//! The check of one stream.

use super::drawing::Ledger;
use super::{Checker, Refusal, StreamReport};
use crate::Repair;
use crate::error::{Error, Result};
use crate::measure::{Measured, Sink, Usage};
use crate::read::stream::{Account, Chain, Decoding, Stream};
use pdfbound::outcomes::Checksum;
use pdfbound::{Mode, Outcome, Plan};

/// A page's next stream could go on with an image that this one begins, out of the meter's sight.
const ENDS_IN_IMAGE: Error =
    Error::structure_limit("the stream ends inside an inline image, so its size is unknown");
const GOES_PAST_CODEC: Error =
    Error::structure_limit("a filter follows an image codec, so its size is unknown");

impl Checker<'_> {
    /// Checks a stream that the table lists.
    pub(super) async fn check_stream(
        &mut self,
        stream: &Stream,
        usage: Usage,
        sink: Sink<'_>,
        ledger: &mut Ledger,
    ) -> Result<StreamReport> {
        let reader = &self.measurer.reader;
        // A fault in cross-reference data is a repair in every mode, and the table does without it.
        let opened_with = reader.file.cross_references.contains_key(&stream.data.start);
        let is_table =
            opened_with || (stream.is_cross_reference() && reader.file.rebuilt.is_some());
        let mode = if is_table { Mode::Lenient } else { reader.mode };
        let plan = stream.plain().and_then(|_| stream.plan(mode));
        let mut line = self.measure(stream, &stream.chain, plan, usage, sink).await?;
        line.is_indirect = stream.chain.is_indirect;
        self.count_values(stream, &mut line, ledger).await?;
        if stream.is_cut_short && line.checksum != Checksum::Verified && !line.loses_data() {
            line.repairs.push(Repair::lossy("the file ends inside the stream"));
        }
        if is_table && line.outcome() == Outcome::Damaged {
            let why = line.refusal.take().map(|refusal| refusal.cause().to_owned());
            let why = why.unwrap_or_default();
            line.repairs.push(Repair::harmless(format_args!("{why}; its rows were not used")));
        }
        self.charge_rival(stream, &mut line).await?;
        if !is_table && line.refusal.is_none() {
            if self.options.refuses_loss(&self.measurer.reader.file.settings) {
                let loss = line.repairs.iter().find(|repair| repair.loses_data());
                line.refusal = loss.map(|repair| Box::new(Refusal::of_loss(repair)));
            } else if line.is_cut_in_image {
                line.refusal = Some(Box::new(Refusal::of_upload(&ENDS_IN_IMAGE)));
            }
        }
        Ok(line)
    }

    /// Decodes a stream that has been checked.
    pub(super) async fn measure_again(
        &mut self,
        stream: &Stream,
        usage: Usage,
        sink: Sink<'_>,
    ) -> Result<StreamReport> {
        let plan = stream.plain().and_then(|_| stream.plan(self.measurer.reader.mode));
        self.measure(stream, &stream.chain, plan, usage, sink).await
    }

    /// Adds the values of `stream` to the drawing, if it is an object stream. Some parsers build them
    /// all, listed or not.
    pub(super) async fn count_values(
        &mut self,
        stream: &Stream,
        line: &mut StreamReport,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let is_priced = || self.options.prices_drawing(&self.measurer.reader.file.settings);
        if !stream.may_be_container() || !is_priced() || line.stops_the_check() {
            return Ok(());
        }
        match Box::pin(self.measurer.values(stream, line.bytes, ledger.values_left())).await {
            Ok(values) => ledger.add_values(values, stream.number),
            Err(limit) => {
                line.refusal = Some(Box::new((&limit).into()));
                Ok(())
            }
        }
    }

    /// Decodes `stream` as the readers that prefer `/F` and `/DP` would, if that differs. In an upload,
    /// it also does as those that decrypt it in another way.
    pub(super) async fn charge_rival(
        &mut self,
        stream: &Stream,
        line: &mut StreamReport,
    ) -> Result<()> {
        if self.options.upload && !stream.chain.has_codec() {
            Box::pin(self.charge_other_decryptions(stream, line)).await?;
        }
        let Some(rival) = self.measurer.reader.rival_chain(&stream.dictionary).await? else {
            return Ok(());
        };
        let what = "/F or /DP differs from /Filter or /DecodeParms, so both were decoded";
        self.charge_other_reading(stream, &rival, what, line).await
    }

    /// A parser takes one of these readings, so only what one adds to ours is charged.
    async fn charge_other_decryptions(
        &mut self,
        stream: &Stream,
        line: &mut StreamReport,
    ) -> Result<()> {
        for other in stream.other_readings() {
            if line.stops_the_check() {
                break;
            }
            let paid = self.measurer.reader.lookups.already_paid(line.bytes);
            self.charging(&paid).charge_as(&other, &stream.chain, line).await?;
        }
        Ok(())
    }

    /// Decodes `stream` as another reader would, if that differs.
    pub(super) async fn charge_other_reading(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        what: &str,
        line: &mut StreamReport,
    ) -> Result<()> {
        if !chain.decodes_like(&stream.chain) && !line.stops_the_check() {
            line.repairs.push(Repair::harmless(what));
            self.charge_as(stream, chain, line).await?;
        }
        Ok(())
    }

    /// Decodes `stream` under `chain`, as a forgiving reader would. Only a limit changes `line`.
    async fn charge_as(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        line: &mut StreamReport,
    ) -> Result<()> {
        // If the stream was taken for an image, it is one to that reader too.
        let usage = if line.pixels > 0 { Usage::Unknown } else { Usage::Data };
        let other =
            Box::pin(self.measure(stream, chain, chain.forgiving_plan(), usage, None)).await?;
        line.pixels += other.pixels;
        if other.stops_the_check() {
            line.refusal = other.refusal;
        }
        Ok(())
    }

    /// Decodes `stream` under `plan`, which is that of `chain`, and reports on it.
    pub(super) async fn measure(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        plan: Result<Plan>,
        usage: Usage,
        sink: Sink<'_>,
    ) -> Result<StreamReport> {
        let report = |account: Account| StreamReport::of(stream.number, stream.repairs(), account);
        let refused = |error: Error| report(Account::of(&Decoding::refused(error)));
        let plan = match plan {
            Ok(_) if self.options.upload && chain.goes_past_codec() => {
                let refusal = Some(Box::new(Refusal::of_upload(&GOES_PAST_CODEC)));
                return Ok(StreamReport { refusal, ..refused(GOES_PAST_CODEC) });
            }
            Ok(plan) => plan,
            Err(error) => return Ok(refused(error)),
        };
        let wanted = self.options.wanted(&self.measurer.reader.file.settings, usage);
        let measured = self.measurer.measure(stream, chain, plan, wanted, sink).await?;
        let Measured { sha256, image, image_note, pixels, price, .. } = measured;
        let Measured { account, ends_in_inline_image, is_whole, .. } = measured;
        if let Some(limit @ Error::OnPage(..)) = account.error {
            // The fault is the page's, and not that of the stream.
            return Err(limit);
        }
        let stops_at = plan.stops_at();
        let mut line =
            StreamReport { sha256, stops_at, image, image_note, pixels, price, ..report(account) };
        if ends_in_inline_image && is_whole {
            line.sha256 = None;
            line.refusal = Some(Box::new(Refusal::of_upload(&ENDS_IN_IMAGE)));
        } else {
            line.is_cut_in_image = ends_in_inline_image;
        }
        Ok(line)
    }
}
