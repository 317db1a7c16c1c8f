//! What a check found.

use super::Drawing;
use crate::error::Error;
use crate::measure::image::Image;
use crate::read::stream::Account;
use crate::{Advice, Decoding, Refusal, Repair, Spelling};
use pdfbound::Outcome;
use pdfbound::outcomes::Checksum;

/// What became of one stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamReport {
    /// Its object number. An unlisted stream with no readable number has 0.
    pub object: u32,
    /// False for a stream that no current table lists. Only a limit in it refuses the file.
    pub listed: bool,
    /// The size of its final output.
    pub bytes: u64,
    /// The SHA-256 of that output, if it was asked for and the output stands.
    pub sha256: Option<[u8; 32]>,
    /// The full name of the image codec that the output is still encoded with.
    pub stops_at: Option<&'static str>,
    /// The verdict of the chain's checksums.
    pub checksum: Checksum,
    /// Its decoded size, if it is an image.
    pub image: Option<Image>,
    /// Why the size of the image is the dictionary's alone.
    pub image_note: Option<&'static str>,
    /// The repairs of its dictionary, its extent and its data.
    pub repairs: Vec<Repair>,
    /// Why it is refused.
    pub refusal: Option<Box<Refusal>>,
}

impl StreamReport {
    /// The report on a decode of the caller's own, after the `repairs` that came before it.
    pub fn new(
        object: u32,
        repairs: impl IntoIterator<Item = Repair>,
        decoding: &Decoding,
    ) -> Self {
        Self::of(object, repairs, Account::of(decoding))
    }

    pub(super) fn of(object: u32, repairs: impl IntoIterator<Item = Repair>, how: Account) -> Self {
        Self {
            object,
            listed: true,
            bytes: how.output_bytes,
            sha256: None,
            stops_at: None,
            checksum: how.checksum,
            image: None,
            image_note: None,
            repairs: repairs.into_iter().chain(how.repairs).collect(),
            refusal: how.error.map(|error| Box::new(Refusal::of_stream(object, &error))),
        }
    }

    pub(super) fn refused(object: u32, error: Error) -> Self {
        Self::new(object, [], &Decoding::refused(error))
    }

    /// As [`CheckReport::respell`].
    pub fn respell(&mut self, spelling: Spelling) {
        if let Some(refusal) = &mut self.refusal {
            refusal.respell(spelling);
        }
    }

    /// The outcome of its refusal, or else `Ok` or `Repaired`.
    pub fn outcome(&self) -> Outcome {
        let success = if self.repairs.is_empty() { Outcome::Ok } else { Outcome::Repaired };
        self.refusal.as_ref().map_or(success, |refusal| refusal.outcome)
    }

    /// Whether part of the data is missing, or it fails its checksum.
    pub fn loses_data(&self) -> bool {
        self.repairs.iter().any(Repair::loses_data)
    }

    /// Whether the check ends at this stream.
    pub(super) fn stops_the_check(&self) -> bool {
        use Outcome::{Damaged, NotFound, Ok, Repaired, Unsupported};
        !matches!(self.outcome(), Ok | Repaired | Damaged | NotFound | Unsupported)
    }

    /// What goes in front of a message about it.
    pub(super) fn place(&self) -> String {
        let kind = if self.listed { "object" } else { "unlisted object" };
        format!("{kind} {}: ", self.object)
    }

    /// Whether its outcome is part of the file's.
    pub fn counts(&self) -> bool {
        self.listed || self.stops_the_check()
    }
}

/// What a check found in one file. With the `serde` feature it serialises as the command line's JSON,
/// without the key `file`. Until it is [respelt](Self::respell), each `error` has its `advice` beside it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckReport {
    /// The bytes charged to the budget.
    pub decoded_bytes: u64,
    /// Whether the file is encrypted.
    pub encrypted: bool,
    /// What its pages ask of a parser, if the check has priced that.
    pub drawing: Option<Drawing>,
    /// The repairs of the file's structure.
    pub repairs: Vec<Repair>,
    /// Why the file is refused, if that does not lie in one stream.
    pub refusal: Option<Refusal>,
    /// The listed streams by number, and then the unlisted ones in the order of the file.
    pub streams: Vec<StreamReport>,
    /// How many more were checked. `streams` has the first 200,000 sound ones, and the first 10,000 each
    /// of the faulty and of the unlisted. It always has the one that decides the outcome.
    pub streams_left_out: u64,
    /// What was asked for.
    pub options: super::CheckOptions,
}

impl CheckReport {
    /// The report on a file that could not be checked at all.
    pub fn refused(error: &Error) -> Self {
        Self { refusal: Some(error.into()), ..Self::default() }
    }

    /// Rewrites every refusal's message in a host's own `spelling` of the options.
    pub fn respell(&mut self, spelling: Spelling) {
        if let Some(refusal) = &mut self.refusal {
            refusal.respell(spelling);
        }
        for stream in &mut self.streams {
            stream.respell(spelling);
        }
    }

    /// Each refusal that counts, with its stream if it lies in one.
    fn refusals(&self) -> impl DoubleEndedIterator<Item = (&Refusal, Option<&StreamReport>)> {
        let streams = self.streams.iter().filter(|stream| stream.counts());
        let of_streams =
            streams.filter_map(|stream| Some((stream.refusal.as_deref()?, Some(stream))));
        of_streams.chain(self.refusal.iter().map(|refusal| (refusal, None)))
    }

    /// The first of the refusals with the highest rank.
    pub(super) fn worst(&self) -> Option<(&Refusal, Option<&StreamReport>)> {
        self.refusals().rev().max_by_key(|(refusal, _)| refusal.outcome.rank())
    }

    /// The outcome of the worst refusal, or else `Ok` or `Repaired`.
    pub fn outcome(&self) -> Outcome {
        let is_repaired = |stream: &StreamReport| stream.listed && !stream.repairs.is_empty();
        match self.worst() {
            Some((refusal, _)) => refusal.outcome,
            None if self.repairs.is_empty() && !self.streams.iter().any(is_repaired) => Outcome::Ok,
            None => Outcome::Repaired,
        }
    }

    /// The worst refusal in one line, with the object that it lies in. `None` if the file passes.
    pub fn error(&self) -> Option<String> {
        let (refusal, stream) = self.worst()?;
        Some(stream.map(StreamReport::place).unwrap_or_default() + &refusal.message)
    }

    /// What a guard makes of its check: the repairs of the structure, or the refusal.
    pub(crate) fn into_admission(self) -> Result<Vec<Repair>, Error> {
        match self.refusal {
            None => Ok(self.repairs),
            Some(refusal) if refusal.needs_password => Err(Error::NeedsPassword),
            Some(refusal) => Err(Error::Refused(Box::new(refusal.of_guard("")))),
        }
    }

    /// The option that would get past the worst refusal, if there is one.
    pub fn advice(&self) -> Option<Advice> {
        self.worst()?.0.advice
    }

    /// Whether the file, or a stream in it, needs a password that was not given.
    pub fn needs_password(&self) -> bool {
        self.refusals().any(|(refusal, _)| refusal.needs_password)
    }
}
