//! What a check has found so far.

use super::drawing::{Carried, Ledger};
use super::early::{Checked, Halt, Step};
use super::rivals::Definitions;
use super::stream::Line;
use super::{CheckOptions, CheckReport, StreamReport};
use crate::measure::Usage;
use crate::read::structure::Placed;
use crate::read::{File, MAX_REPAIRS};
use crate::{Refusal, Repair};
use pdfbound::Outcome;
use std::collections::BTreeMap;

/// The most lines in a report on listed streams that are sound, and on each other kind.
const MAX_SOUND_LINES: u64 = 200_000;
const MAX_OTHER_LINES: u64 = 10_000;

/// Whose reading of the file is being checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Ours,
    /// That of a parser which distrusts the file's table.
    Likely,
    /// The same, where the table has no fault and the file quotes objects, as an attached PDF does. Those
    /// do not fit ours, so only the limits apply, and an image in the place of other data counts as missing.
    Remote,
}

/// How many lines of each kind a report has had.
#[derive(Default)]
struct Tallied {
    sound: u64,
    faulty: u64,
    unlisted: u64,
    /// Each kind of refusal among them, with whether a password would help.
    refusals: Vec<(Outcome, bool)>,
}

pub(super) struct Progress {
    pub(super) report: CheckReport,
    pub(super) reading: Reading,
    refuses_loss: bool,
    tallied: Tallied,
    /// The objects that are done, in the order of the file. It is filled only if the table turns out
    /// to be broken half way, so that no stream is charged twice.
    pub(super) done: Vec<Placed>,
    /// The streams that were checked before the pass over the listed ones.
    pub(super) early: BTreeMap<u32, Checked>,
    /// In another parser's reading, those of ours.
    pub(super) settled: BTreeMap<u32, Checked>,
    /// In such a reading, what the ones before it have counted.
    pub(super) carried: Option<Carried>,
    /// The decoded bytes of each stream that were taken for pixels, and not charged.
    pub(super) pixels: Vec<(u32, u64)>,
    pub(super) ledger: Ledger,
    pub(super) definitions: Definitions,
}

impl Progress {
    pub(super) fn new(file: &File, options: CheckOptions, reading: Reading) -> Self {
        Self {
            report: CheckReport { options, ..CheckReport::default() },
            reading,
            refuses_loss: options.refuses_loss(&file.settings),
            tallied: Tallied::default(),
            done: Vec::new(),
            early: BTreeMap::new(),
            settled: BTreeMap::new(),
            carried: None,
            pixels: Vec::new(),
            ledger: Ledger::new(&file.settings, file.input.len),
            definitions: Definitions::default(),
        }
    }

    /// Whether `usage` is a use of a stream in our own reading.
    pub(super) fn makes_use(&self, usage: Usage) -> bool {
        usage != Usage::Unknown && self.reading == Reading::Ours
    }

    pub(super) fn add(&mut self, Line { report: line, pixels, .. }: Line) -> Step<()> {
        if pixels > 0 {
            self.pixels.try_reserve(1)?;
            self.pixels.push((line.object, pixels));
        }
        let stops = line.stops_the_check();
        if self.report.options.is_guarded {
            self.refuse_for_guard(&line);
        }
        if self.tallied.keeps(&line) {
            self.report.streams.try_reserve(1)?;
            self.report.streams.push(line);
        } else {
            self.report.streams_left_out += 1;
        }
        if stops { Err(Halt::AtStream) } else { Ok(()) }
    }

    /// Makes a stream's refusal that of the file, unless the parser can get nothing more from the stream
    /// than we did.
    fn refuse_for_guard(&mut self, line: &StreamReport) {
        let Some(refusal) = line.refusal.as_deref().filter(|_| line.counts()) else { return };
        let is_worse = |other: &Refusal| refusal.outcome.rank() > other.outcome.rank();
        if !refusal.is_of_filter && self.report.refusal.as_ref().is_none_or(is_worse) {
            self.report.refusal = Some(refusal.of_guard(&line.place()));
        }
    }

    /// Refuses the file for `doubt`, which lies in `object`. If that is refused for damage, the doubt is
    /// most likely its result, and the damage says more. A guard may let damage pass.
    pub(super) fn refuse_as_ambiguous(&mut self, doubt: &str, object: Option<u32>) {
        let CheckReport { refusal, streams, options, .. } = &mut self.report;
        let is_damaged = |line: &StreamReport| {
            Some(line.object) == object && line.listed && line.outcome() == Outcome::Damaged
        };
        let is_told = !options.is_guarded && streams.iter().any(is_damaged);
        let is_worse = |other: &Refusal| other.outcome.rank() > Outcome::Ambiguous.rank();
        if !is_told && !refusal.as_ref().is_some_and(is_worse) {
            *refusal = Some(Refusal::of_doubt(doubt));
        }
    }

    pub(super) fn note(&mut self, repair: Repair) {
        if self.refuses_loss && repair.loses_data() {
            self.report.refusal.get_or_insert_with(|| Refusal::of_loss(&repair));
        }
        if self.report.repairs.len() < MAX_REPAIRS {
            self.report.repairs.push(repair);
        }
    }
}

impl Tallied {
    fn keeps(&mut self, line: &StreamReport) -> bool {
        let (count, most) = match (line.listed, line.outcome()) {
            (false, _) => (&mut self.unlisted, MAX_OTHER_LINES),
            (true, Outcome::Ok) => (&mut self.sound, MAX_SOUND_LINES),
            (true, _) => (&mut self.faulty, MAX_OTHER_LINES),
        };
        *count += 1;
        let refusal = line.refusal.as_deref().filter(|_| line.counts());
        let kind = refusal.map(|refusal| (refusal.outcome, refusal.needs_password));
        let new_kind = kind.filter(|kind| !self.refusals.contains(kind));
        self.refusals.extend(new_kind);
        *count <= most || new_kind.is_some()
    }
}
