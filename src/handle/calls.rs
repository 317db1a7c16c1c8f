//! Decoding under a handle: the calls that apply its settings, and trip it at any limit.

use super::Handle;
use crate::objects::Object;
use crate::outcomes::{Checksum, Setting};
use crate::spare::Spare;
use crate::streams::{Decoded, decode_up_to};
use crate::{Budget, Cause, Container, Decoder, Error, Filter, Plan};
use alloc::vec::Vec;

impl Handle {
    /// Checks a chain of filters, in the settings' mode.
    pub fn plan(&self, filters: &[Filter]) -> Result<Plan, Error> {
        Plan::new(filters.iter().copied(), self.settings.mode()).map_err(|error| self.latch(error))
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
                self.budget().check().map(|()| None)
            }
            Err(error) => Err(error),
        }
    }

    fn hold(&self, filters: &[Filter], raw: &[u8], max_stream: u64) -> Result<Decoded, Error> {
        decode_up_to(&self.plan(filters)?, raw, &self.budget(), max_stream)
    }

    /// Takes one object out of a container in one pass, under the settings' `max_object` and
    /// `max_lookup`. A container that was given a smaller `max_object` keeps it. For more than a few
    /// objects, use [`Containers`](crate::Containers).
    pub fn lookup(
        &self,
        container: &Container,
        source: &[u8],
        number: u64,
        index: Option<u64>,
    ) -> Result<Object, Error> {
        let container = container.clone().with_max_object_at_most(self.settings.max_object());
        self.as_one_lookup(|budget| crate::lookup(&container, source, number, index, budget))
    }

    /// Runs `work` under the settings' `max_lookup`.
    pub(crate) fn as_one_lookup<T>(
        &self,
        work: impl FnOnce(&Budget<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let document = self.budget();
        let budget = document.child(self.settings.max_lookup()).named(Setting::MaxLookup);
        work(&budget).map_err(|error| self.latch(error))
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
        let (plan, budget) = (self.plan(filters)?, self.budget());
        let max_stream = self.settings.max_stream();
        let report = Decoder::new(&plan, Spare::take())
            .and_then(|mut decoder| {
                decoder.count(&budget, raw, true).map(|_| decoder.report().clone())
            })
            .map_err(latch)?;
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
            let paid = budget.already_paid(report.decoded_bytes);
            return Ok(decode_up_to(&plan, raw, &paid, max_stream).map_err(latch)?);
        }
        let bytes = host(&raw[..report.input_bytes as usize])?;
        budget.charge((bytes.len() as u64).saturating_sub(report.output_bytes))?;
        hold(bytes.len() as u64)?;
        Ok(Decoded { bytes, stops_at: None, report })
    }
}
