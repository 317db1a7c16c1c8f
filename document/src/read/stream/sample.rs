//! Scores the start of a stream under one reading, to tell the right reading from a wrong one.
//!
//! A wrong reading gives the filters random bytes. Those have a zlib header once in 500 times, and
//! are seldom sound DEFLATE after it. Five in eight of them are not text.

use super::reading::Reading;
use super::{Plain, Stream};
use crate::error::Result;
use crate::read::reader::Reader;
use pdfbound::Decoder;
use pdfbound::outcomes::Checksum;
use pdfbound::streams::Status;

/// How much output is looked at, and how much input may go into that.
const OUTPUT_BYTES: usize = 64;
const INPUT_BYTES: u64 = 2048;

/// The scores of a byte, and of a sample with a sound zlib wrapper, whatever its bytes.
const TEXT: i64 = 1;
const BINARY: i64 = -2;
const WRAPPED: i64 = 256;

/// A score that a whole sample of random bytes has less than once in 100,000 times.
pub(super) const CONVINCING: i64 = 4;
/// A lead of one reading over another that two random samples never have, in practice.
pub(super) const DECISIVE_LEAD: i64 = 100;

fn score(byte: u8) -> i64 {
    // XMP may be UTF-16 or UTF-32.
    let is_text = byte.is_ascii_graphic() || byte.is_ascii_whitespace() || byte == 0;
    if is_text { TEXT } else { BINARY }
}

impl Reader<'_> {
    /// The score of `stream` under `reading`. What it decodes is charged as work.
    pub(super) async fn sample(&mut self, stream: &Stream, reading: Reading) -> Result<i64> {
        let Ok(plan) = stream.chain.forgiving_plan() else { return Ok(0) };
        let mut plain = Plain::new(stream.data.clone(), reading);
        let all = plain.range();
        let mut rest = all.start..all.end.min(all.start.saturating_add(INPUT_BYTES));
        let mut decoder = Decoder::new(&plan, &mut self.file.workspace)?;
        let free = self.budget.already_paid(u64::MAX);
        let (mut total, mut room) = (0, OUTPUT_BYTES);
        while room > 0 {
            let piece = plain.piece(&mut self.file.input, self.budget, rest.clone()).await?;
            let last = rest.start + piece.len() as u64 >= all.end;
            // Damage ends the sample. So does a limit, which the charge below reports.
            let Ok(step) = decoder.step(&free, piece, last, room) else { break };
            rest.start += step.consumed as u64;
            room -= step.output.len();
            total += step.output.iter().copied().map(score).sum::<i64>();
            if step.status == Status::Done || (step.status == Status::NeedsInput && rest.is_empty())
            {
                break;
            }
        }
        let report = decoder.report();
        self.budget.charge_work(report.decoded_bytes)?;
        let is_sound = report.outcome() == pdfbound::Outcome::Ok && room < OUTPUT_BYTES;
        Ok(if is_sound && report.checksum != Checksum::Absent { WRAPPED } else { total })
    }
}
