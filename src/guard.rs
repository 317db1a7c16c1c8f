//! What a parser decodes through, for the length of one document.

use crate::whole::with_workspace;
use crate::{Budget, Cause, Checksum, Container, Decoded, Decoder, Error, Filter, Object, Plan};
use crate::{Settings, decode_up_to};

/// A document's budget and settings.
///
/// Any limit that a call here hits trips the budget. So a [`Gate`](crate::Gate) reports that limit
/// even if the parser swallows the error, or wraps it in its own.
#[derive(Clone, Copy, Debug)]
pub struct Guard<'a> {
    budget: &'a Budget<'a>,
    /// The budget that the job's caller can see. `budget` is this one, or inside it.
    outer: &'a Budget<'a>,
    settings: &'a Settings,
}

impl<'a> Guard<'a> {
    /// A guard outside a gate. The budget's own limit applies, not the settings' `max_decoded`.
    pub fn new(budget: &'a Budget<'a>, settings: &'a Settings) -> Self {
        Self::nested(budget, budget, settings)
    }

    pub(crate) fn nested(
        budget: &'a Budget<'a>,
        outer: &'a Budget<'a>,
        settings: &'a Settings,
    ) -> Self {
        Self { budget, outer, settings }
    }

    /// The document's budget.
    pub fn budget(&self) -> &'a Budget<'a> {
        self.budget
    }

    /// The settings.
    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// Trips the budget if `error` is a limit, and hands it back. Pass it the errors of work that
    /// did not go through this guard, such as a lookup with a budget of its own.
    pub fn latch(&self, error: Error) -> Error {
        if error.outcome().is_limit() {
            self.outer.trip(error.cause());
        }
        error
    }

    /// Decodes a stream in the settings' mode, up to their `max_stream`.
    pub fn decode(&self, filters: &[Filter], raw: &[u8]) -> Result<Decoded, Error> {
        self.plan(filters)
            .and_then(|plan| decode_up_to(&plan, raw, self.budget, self.settings.max_stream()))
            .map_err(|error| self.latch(error))
    }

    /// As [`lookup`](crate::lookup), under the settings' `max_object` and `max_lookup`.
    pub fn lookup(
        &self,
        container: &Container,
        source: &[u8],
        number: u64,
        index: Option<u64>,
    ) -> Result<Object, Error> {
        let container = container.clone().with_max_object(self.settings.max_object());
        let budget = self.budget.child(self.settings.max_lookup());
        crate::lookup(&container, source, number, index, &budget).map_err(|error| self.latch(error))
    }

    /// Lets a parser's own decoder have a stream, but only after measuring it.
    ///
    /// `raw`, decrypted if need be, goes through a pass that keeps nothing and is charged to the
    /// budget. If that is clean, `host` gets the bytes that were measured, and whatever it returns
    /// beyond the measured size (an image codec's work) is charged afterwards.
    ///
    /// A forgiving decoder may read other data in a way that was never measured. So a stream that
    /// needed a repair, has DEFLATE data that no checksum vouches for, or has filters after an image
    /// codec never reaches `host`. The result is then this library's own output, and its
    /// [`stops_at`](Decoded::stops_at) names any image codec that is still to be applied.
    ///
    /// `host` must apply exactly `filters`. Its image codecs are not bounded while they run.
    pub fn delegate<E: From<Error>>(
        &self,
        filters: &[Filter],
        raw: &[u8],
        host: impl FnOnce(&[u8]) -> Result<Vec<u8>, E>,
    ) -> Result<Decoded, E> {
        let latch = |error: Error| self.latch(error);
        let (plan, max_stream) = (self.plan(filters).map_err(latch)?, self.settings.max_stream());
        let report = with_workspace(|workspace| {
            let mut decoder = Decoder::new(&plan, workspace)?;
            decoder.count(self.budget, raw, true).map(|_| decoder.report().clone())
        });
        let report = report.map_err(latch)?;
        let hold = |size: u64| {
            (size <= max_stream).then_some(()).ok_or_else(|| latch(Cause::TooLargeToHold.into()))
        };
        hold(report.output_bytes)?;

        let flate_layers = filters.iter().filter(|f| f.name() == Filter::FLATE.name()).count();
        let vouched =
            flate_layers == 0 || (flate_layers == 1 && report.checksum == Checksum::Verified);
        // Filters after an image codec were not measured.
        let from_codec = filters.iter().skip_while(|f| Some(f.name()) != plan.stops_at()).count();
        if !vouched || from_codec > 1 || report.repairs().next().is_some() {
            // The first pass has paid for these bytes. The second only has to hear of cancellation.
            let stopped = || self.budget.check().err().map(|error| error.cause());
            let paid =
                Budget::new(report.decoded_bytes).with_work_limit(u64::MAX).with_hook(&stopped);
            return Ok(decode_up_to(&plan, raw, &paid, max_stream).map_err(latch)?);
        }
        let bytes = host(&raw[..report.input_bytes as usize])?;
        self.budget.charge((bytes.len() as u64).saturating_sub(report.output_bytes))?;
        hold(bytes.len() as u64)?;
        Ok(Decoded { bytes, stops_at: None, report })
    }

    fn plan(&self, filters: &[Filter]) -> Result<Plan, Error> {
        Plan::new(filters.iter().copied(), self.settings.mode())
    }
}
