//! The rules that a parser decodes under, over a borrowed budget and settings.

use crate::spare::with_workspace;
use crate::{Budget, Cause, Checksum, Container, Decoded, Decoder, Error, Filter, Object, Plan};
use crate::{Handle, Setting, Settings, decode_up_to};

/// The borrowed form of a [`Handle`]: a document's budget and settings.
///
/// Any limit that a call here hits trips the budget. So a [`Gate`](crate::Gate) reports that limit
/// even if the parser swallows the error, or wraps it in its own.
#[derive(Clone, Copy, Debug)]
pub struct Guard<'a> {
    budget: &'a Budget<'a>,
    settings: &'a Settings,
    handle: Option<&'a Handle>,
}

impl<'a> Guard<'a> {
    /// A guard outside a gate. The budget's own limit applies, and the settings' `max_decoded`,
    /// `timeout` and `workers` do not.
    pub fn new(budget: &'a Budget<'a>, settings: &'a Settings) -> Self {
        Self { budget, settings, handle: None }
    }

    /// `budget` is the view of `handle`'s.
    pub(crate) fn of(handle: &'a Handle, budget: &'a Budget<'a>) -> Self {
        Self { budget, settings: handle.settings(), handle: Some(handle) }
    }

    /// The owned form, to keep. A gate's job always has one, and a guard from [`new`](Self::new)
    /// never does.
    pub fn handle(&self) -> Option<Handle> {
        self.handle.cloned()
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
        self.budget.latch(error)
    }

    /// Decodes a stream in the settings' mode, up to their `max_stream`.
    pub fn decode(&self, filters: &[Filter], raw: &[u8]) -> Result<Decoded, Error> {
        self.hold(filters, raw, self.settings.max_stream()).map_err(|error| self.latch(error))
    }

    /// As [`decode`](Self::decode), with a `max_stream` for this call alone, such as an image's
    /// size. A stream over it fails as `object-size-limit`, but the document goes on.
    pub fn decode_up_to(
        &self,
        filters: &[Filter],
        raw: &[u8],
        max_stream: u64,
    ) -> Result<Decoded, Error> {
        self.hold(filters, raw, max_stream).map_err(|error| match error.cause() {
            Cause::TooLargeToHold => error,
            _ => self.latch(error),
        })
    }

    /// As [`decode`](Self::decode), but a stream over `max_stream` gives `None`, and the document
    /// goes on. What was decoded of it stays charged.
    pub fn decode_or_skip(&self, filters: &[Filter], raw: &[u8]) -> Result<Option<Decoded>, Error> {
        match self.decode_up_to(filters, raw, self.settings.max_stream()) {
            Ok(decoded) => Ok(Some(decoded)),
            // An earlier call may have tripped the budget with the same cause. That one stands.
            Err(error) if error.cause() == Cause::TooLargeToHold => {
                self.budget.check().map(|()| None)
            }
            Err(error) => Err(error),
        }
    }

    fn hold(&self, filters: &[Filter], raw: &[u8], max_stream: u64) -> Result<Decoded, Error> {
        decode_up_to(&self.plan(filters)?, raw, self.budget, max_stream)
    }

    /// As [`lookup`](crate::lookup), under the settings' `max_object` and `max_lookup`. A
    /// container that was given a smaller `max_object` keeps it.
    pub fn lookup(
        &self,
        container: &Container,
        source: &[u8],
        number: u64,
        index: Option<u64>,
    ) -> Result<Object, Error> {
        let container = container.clone().with_max_object_at_most(self.settings.max_object());
        let budget = self.budget.child(self.settings.max_lookup()).named(Setting::MaxLookup);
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
            let too_large = Error::over(Cause::TooLargeToHold, Setting::MaxStream, max_stream);
            if size > max_stream { Err(latch(too_large)) } else { Ok(()) }
        };
        hold(report.output_bytes)?;

        let flate_layers = filters.iter().filter(|f| f.name() == Filter::FLATE.name()).count();
        let vouched =
            flate_layers == 0 || (flate_layers == 1 && report.checksum == Checksum::Verified);
        // Filters after an image codec were not measured.
        let goes_on = plan.stop_position().is_some_and(|position| position + 1 < filters.len());
        if !vouched || goes_on || report.repairs().next().is_some() {
            let paid = self.budget.already_paid(report.decoded_bytes);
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
