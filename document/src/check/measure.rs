//! The check of one stream.

use super::{CheckOptions, StreamReport, lost};
use crate::content::InlineMeter;
use crate::error::{Error, Result};
use crate::reader::Reader;
use crate::stream::{Account, Chain, Decoding, Stream};
use crate::{Repair, prices};
use pdfbound::{Budget, Cause, Checksum, Mode, Outcome, Plan};
use sha2::{Digest, Sha256};

/// A page's next stream could go on with an image that this one begins, out of the meter's sight.
const ENDS_IN_IMAGE: Error = Error::Limit(
    "the stream ends inside an inline image, so its size is unknown; only --upload insists on it",
);

impl Reader<'_> {
    /// Checks a stream that the table lists.
    pub(super) async fn check_stream(
        &mut self,
        stream: &Stream,
        options: CheckOptions,
    ) -> Result<StreamReport> {
        // A fault in cross-reference data is a repair in every mode, and the table does without it.
        let opened_with = self.file.cross_references.contains_key(&stream.data.start);
        let is_table = opened_with || (stream.is_cross_reference() && self.file.rebuilt.is_some());
        let mode = if is_table { Mode::Lenient } else { self.mode };
        let plan = stream.plain().and_then(|_| stream.plan(mode));
        let mut line = self.measure(stream, &stream.chain, plan, options).await?;
        if stream.is_cut_short && line.checksum != Checksum::Verified && !line.loses_data() {
            line.repairs.push(Repair::lossy("the file ends inside the stream"));
        }
        if is_table && line.outcome() == Outcome::Damaged {
            let why = line.refusal.take().map(|refusal| refusal.message).unwrap_or_default();
            line.repairs.push(Repair::harmless(format_args!("{why}; its rows were not used")));
        }
        self.charge_rival(stream, options, &mut line).await?;
        if !is_table && line.refusal.is_none() {
            if options.refuses_loss(&self.file.settings) {
                let loss = line.repairs.iter().find(|repair| repair.loses_data());
                line.refusal = loss.map(|repair| Box::new(lost(repair)));
            } else if line.is_cut_in_image {
                line.refusal = Some(Box::new((&ENDS_IN_IMAGE).into()));
            }
        }
        Ok(line)
    }

    /// Decodes `stream` as the readers that prefer `/F` and `/DP` would, if that differs. In an upload,
    /// it also does as those that decrypt it in another way.
    pub(super) async fn charge_rival(
        &mut self,
        stream: &Stream,
        options: CheckOptions,
        line: &mut StreamReport,
    ) -> Result<()> {
        if options.upload && !stream.chain.has_codec() {
            Box::pin(self.charge_other_decryptions(stream, options, line)).await?;
        }
        let Some(rival) = self.rival_chain(&stream.dictionary).await? else { return Ok(()) };
        let what = "/F or /DP differs from /Filter or /DecodeParms, so both were decoded";
        self.charge_other_reading(stream, &rival, what, options, line).await
    }

    /// A parser takes one of these readings, so only what one adds to ours is charged.
    async fn charge_other_decryptions(
        &mut self,
        stream: &Stream,
        options: CheckOptions,
        line: &mut StreamReport,
    ) -> Result<()> {
        for other in stream.other_readings() {
            if line.stops_the_check() {
                break;
            }
            let paid = self.lookups.already_paid(line.bytes);
            self.charging(&paid).charge_as(&other, &stream.chain, options, line).await?;
        }
        Ok(())
    }

    /// Decodes `stream` as another reader would, if that differs.
    pub(super) async fn charge_other_reading(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        what: &str,
        options: CheckOptions,
        line: &mut StreamReport,
    ) -> Result<()> {
        if chain.filters != stream.chain.filters && !line.stops_the_check() {
            line.repairs.push(Repair::harmless(what));
            self.charge_as(stream, chain, options, line).await?;
        }
        Ok(())
    }

    /// Decodes `stream` under `chain`, as a forgiving reader would. Only a limit changes `line`.
    async fn charge_as(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        options: CheckOptions,
        line: &mut StreamReport,
    ) -> Result<()> {
        let other = Box::pin(self.measure(stream, chain, chain.forgiving_plan(), options)).await?;
        if other.stops_the_check() {
            line.refusal = other.refusal;
        }
        Ok(())
    }

    /// Decodes `stream` under `plan`, which is that of `chain`, and shows the output to each sink.
    pub(super) async fn measure(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        plan: Result<Plan>,
        options: CheckOptions,
    ) -> Result<StreamReport> {
        let report = |account: Account| StreamReport::of(stream.number, stream.repairs(), account);
        let plan = match plan {
            Ok(_) if options.upload && chain.goes_past_codec() => Err(Error::Limit(
                "a filter follows an image codec, so its size is unknown; only --upload insists on it",
            )),
            plan => plan,
        };
        let plan = match plan {
            Ok(plan) => plan,
            Err(error) => return Ok(report(Account::of(&Decoding::refused(error)))),
        };
        let max_image = options.max_image(&self.file.settings);
        let mut meter = self.meter(stream, chain, &plan, max_image).await?;
        let mut hash = options.sha256.then(Sha256::new);
        let earlier = self.file.take_cross_reference(stream);
        let may_be_content = options.upload && plan.stops_at().is_none();
        let mut scanner = may_be_content.then(|| InlineMeter::new(max_image));
        let needs_bytes =
            hash.is_some() || scanner.is_some() || meter.as_ref().is_some_and(|m| m.wants_data());

        let budget = self.budget;
        let mut account = match earlier {
            Some(account) if !needs_bytes => account,
            earlier => {
                let paid = earlier.map_or(0, |account| account.decoded_bytes);
                self.work(paid * prices::SEARCHED_BYTE)?;
                let sink = |chunk: &[u8]| {
                    if let Some(hash) = &mut hash {
                        hash.update(chunk);
                    }
                    if let Some(meter) = &mut meter {
                        meter.feed(chunk, budget).map_err(|error| meter.explain(error))?;
                    }
                    match &mut scanner {
                        Some(scanner) => {
                            scanner.feed(chunk, budget).map_err(|e| inline_error(scanner, e))
                        }
                        None => Ok(()),
                    }
                };
                let counts_only = options.size_only && !options.upload && !needs_bytes;
                let plan = if counts_only { plan.count_only() } else { plan };
                Account::of(&self.run(stream, &plan, paid, sink).await)
            }
        };

        // An image is measured, and an inline one ended, however the data ended.
        let (mut is_cut_in_image, mut image_note) = (false, None);
        if account.error.as_ref().is_none_or(Error::is_local) {
            let scanned =
                scanner.map_or(Ok(false), |scanner| end_content(scanner, &account, budget));
            let measured = meter.as_mut().map_or(Ok(None), |meter| {
                meter.finish(budget).map_err(|error| meter.explain(error))
            });
            match (scanned, measured) {
                (Ok(is_cut), Ok(note)) => (is_cut_in_image, image_note) = (is_cut, note),
                (Err(limit), _) | (_, Err(limit)) => account.error = Some(limit),
            }
        }
        let uncharged = meter.as_ref().map_or(0, |meter| meter.uncharged_work());
        self.file.measuring_left = self.file.measuring_left.saturating_sub(uncharged);
        let sha256 = hash.filter(|_| account.error.is_none()).map(|hash| hash.finalize().into());
        let image = meter.map(|meter| meter.image());
        let stops_at = plan.stops_at();
        Ok(StreamReport { sha256, stops_at, image, image_note, is_cut_in_image, ..report(account) })
    }
}

fn inline_error(meter: &InlineMeter, error: pdfbound::Error) -> Error {
    match (error.cause(), meter.largest()) {
        (Cause::ImageSizeLimit, Some(image)) => Error::ImageTooLarge(image),
        _ => error.into(),
    }
}

/// Fails if a whole stream ends inside an inline image, and says whether a damaged one does.
fn end_content(mut meter: InlineMeter, account: &Account, budget: &Budget<'_>) -> Result<bool> {
    let ends_in_image = meter.finish(budget).map_err(|error| inline_error(&meter, error))?;
    let cuts_short =
        |repair: &Repair| matches!(repair, Repair::Data(repair) if repair.cuts_short());
    let is_whole = account.error.is_none() && !account.repairs.iter().any(cuts_short);
    if ends_in_image && is_whole { Err(ENDS_IN_IMAGE) } else { Ok(ends_in_image) }
}
