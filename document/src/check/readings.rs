//! Whether a stream of an upload has one reading.
//!
//! | Rule | Catches |
//! |---|---|
//! | Its dictionary has one answer, and the object has one stream. | a key that is given twice; a second `stream` |
//! | Bytes that our reading leaves unread are priced at the worst that the filters can do. | data after a filter's end |
//! | Where a parser takes other bytes, or decrypts them otherwise, it must get only noise. | a vector that is a zlib stream; two bytes that PdfPig skips |

use super::stream::Line;
use super::{CheckOptions, Checker};
use crate::Repair;
use crate::error::{Error, Result};
use crate::measure::Usage;
use crate::read::stream::{Account, Chain, Stream};
use pdfbound::outcomes::Checksum;
use pdfbound::{Cause, Filter, Outcome};

/// The bytes after a filter's end that are not priced. Real files have up to 42. There is less room where
/// two filters expand them, and only that for a line end where some parser reads on.
const SLACK: u64 = 64;
const SLACK_OF_LAYERS: u64 = 16;
const SLACK_IF_READ: u64 = 4;
/// `endstream` and `endobj`, with their line ends.
const KEYWORD_BYTES: u64 = 21;

/// Noise decodes to no more than its own length, and this much.
const NOISE_BYTES: u64 = 4096;

/// The input that a stream's filters have not read.
#[derive(Clone, Copy, Default)]
pub(super) struct Unread {
    /// The most that it could decode to.
    pub(super) worst: u64,
    /// Whether some parser is known to read on: past damage, past the end code of LZW, or by `/Length`.
    pub(super) is_read_by_some: bool,
}

/// The most bytes that `filter` makes of one.
fn ratio(filter: &Filter) -> u64 {
    match filter.name() {
        "FlateDecode" => 1032,
        "LZWDecode" => 2731,
        "RunLengthDecode" => 64,
        "ASCII85Decode" => 4,
        // A meta-block of 16 MiB takes at least eight bytes.
        "BrotliDecode" => 2 << 20,
        _ => 1,
    }
}

fn worst(filters: &[Filter], bytes: u64) -> u64 {
    filters.iter().map(ratio).fold(bytes, u64::saturating_mul)
}

fn causes(account: &Account) -> impl Iterator<Item = Cause> {
    let repaired = account.repairs.iter().filter_map(|repair| match repair {
        Repair::Data(repair) => Some(repair.fault().cause()),
        _ => None,
    });
    let failed = account.error.iter().filter_map(|error| match error {
        Error::Data(error) => Some(error.cause()),
        _ => None,
    });
    repaired.chain(failed)
}

impl Unread {
    pub(super) fn of(
        stream: &Stream,
        account: &Account,
        file_len: u64,
        options: CheckOptions,
    ) -> Self {
        use Cause::{BadBlock, BadCode, BadDigit, BadDistance, BadZlibHeader, Corrupt, NotDeflate};
        let filters = &stream.chain.filters;
        let is_damage =
            |cause| matches!(cause, BadBlock | BadCode | BadDistance | BadDigit | Corrupt);
        let has = |wanted: Cause| causes(account).any(|cause| cause == wanted);
        let is_damaged = causes(account).any(is_damage);
        // What is not DEFLATE at all is read by nobody, unless from another start. And the parsers that
        // go past damage do not go past a bad header.
        if filters.is_empty() || has(NotDeflate) || (has(BadZlibHeader) && is_damaged) {
            return Self::default();
        }
        let len = stream.plain().map_or(0, |plain| plain.range().end - plain.range().start);
        let mut bytes = len.saturating_sub(account.input_bytes);
        let has_lzw = filters.iter().any(|it| it.name() == "LZWDecode");
        // Most parsers stop at a bad LZW code, so a few bytes after one are like those after an end.
        let is_lost = has_lzw && bytes <= SLACK && has(BadCode);
        let mut is_read_by_some = !is_lost && (has_lzw || is_damaged);
        let overshoot = stream.overshoot(file_len);
        if bytes == 0 && account.checksum == Checksum::Absent && !overshoot.is_empty() {
            // The filters would have taken more.
            bytes = (overshoot.end - overshoot.start).saturating_sub(KEYWORD_BYTES);
            is_read_by_some = true;
        } else if options.leaves_to_guard(stream) {
            return Self::default();
        }
        bytes = bytes.saturating_add(account.dropped_bytes);
        let slack = match filters.iter().filter(|filter| ratio(filter) > 4).count() {
            _ if is_read_by_some => SLACK_IF_READ,
            0 | 1 => SLACK,
            _ => SLACK_OF_LAYERS,
        };
        Self { worst: if bytes > slack { worst(filters, bytes) } else { 0 }, is_read_by_some }
    }
}

/// Only the first filter's input can be read from another start. So a later Flate must have had a zlib
/// header, as its checksum or the way that it ended shows.
pub(super) fn doubt_in_layers(chain: &Chain, account: &Account) -> Option<&'static str> {
    let is_flate = |filter: &&Filter| filter.name() == "FlateDecode";
    let mut filters = chain.filters.iter().filter(|filter| filter.name() != "Crypt");
    let first = filters.next().filter(is_flate);
    let later = filters.filter(is_flate).count();
    if later == 0 || account.decoded_bytes == 0 || account.error.is_some() {
        return None;
    }
    let is_foreign = |cause| matches!(cause, Cause::StrayLineEnd | Cause::GzipWrapper);
    let is_only_one = first.is_none() && later == 1;
    let has_header = account.checksum != Checksum::Absent
        || (is_only_one && causes(account).any(|cause| cause != Cause::BadDigit));
    (!has_header || causes(account).any(is_foreign))
        .then_some("an inner layer of Flate may have no zlib header")
}

impl Checker<'_> {
    /// Notes the first rule that `stream`, whose check gave `line`, breaks. It `is_used` if our own reading
    /// draws or loads it. A rival's may come to a stream of another file under the same number.
    pub(super) async fn check_readings(
        &mut self,
        stream: &Stream,
        line: &Line,
        is_used: bool,
        is_table: bool,
    ) -> Result<()> {
        let reader = &mut self.measurer.reader;
        if reader.notes.as_ref().is_none_or(|notes| notes.doubt.is_some()) {
            return Ok(());
        }
        let (number, mut unread) = (stream.number, line.unread.worst);
        // PdfPig begins cross-reference data after the last such keyword.
        if (is_table || stream.is_cross_reference())
            && reader.text().has_stream_keyword(stream.data.clone()).await?
        {
            unread = worst(&stream.chain.filters, stream.data.end - stream.data.start);
            reader.note_oddity();
        }
        let has_second = reader.text().has_second_stream(stream.data.end).await?;
        let Some(notes) = &mut reader.notes else { return Ok(()) };
        notes.unread = notes.unread.saturating_add(unread);
        notes.is_odd |= stream.repairs().next().is_some();
        if let Some(doubt) = stream.doubt() {
            notes.doubt(number, doubt);
        } else if let Some(label) = stream.label().filter(|_| is_used) {
            notes.doubt(
                number,
                format_args!("it calls itself {label}, and is used as something else"),
            );
        } else if let Some(doubt) = line.doubt {
            notes.doubt(number, doubt);
        } else if has_second {
            notes.doubt(number, "it has a second stream");
        } else if unread > 0 && notes.unread > reader.budget.remaining() {
            notes.doubt(
                number,
                "it has bytes that we do not read, which could decode to over the limit",
            );
        }
        for other in reader.other_inputs(stream).await? {
            if !Box::pin(self.is_noise(&other.stream)).await? {
                let what = format!("a parser that {} finds other data in it", other.how);
                self.measurer.reader.doubt(number, what);
            }
        }
        Ok(())
    }

    /// Whether `stream` neither expands nor is too large an image. Decoding it is work.
    async fn is_noise(&mut self, stream: &Stream) -> Result<bool> {
        let plan = stream.chain.forgiving_plan();
        let stages = plan.as_ref().map(|plan| (plan.stages(), plan.stops_at()));
        // Any bytes are a fax or a JBIG2 image, so those tell nothing.
        if matches!(stages, Ok((0, None | Some("CCITTFaxDecode" | "JBIG2Decode")))) {
            return Ok(true);
        }
        let budget = self.measurer.reader.budget;
        let free = budget.already_paid(u64::MAX);
        let own = free.child(stream.data.end - stream.data.start + NOISE_BYTES);
        let line =
            self.charging(&own).measure(stream, &stream.chain, &plan, Usage::Data, None).await?;
        budget.charge_work(own.decoded_bytes())?;
        if line.report.outcome() == Outcome::IoError {
            return Err(Cause::InputEnded.into());
        }
        Ok(!line.report.stops_the_check())
    }
}
