//! Runs an inline image's data through its filters, until they say that it has ended.

use crate::Value;
use crate::measure::image::Meter;
use crate::measure::image::dictionary::count;
use crate::measure::image::window::Window;
use crate::read::syntax::is_space;
use pdfbound::streams::{CHUNK_BYTES, Status};
use pdfbound::{Budget, Cause, Decoder, Error, Filter, Mode, Plan, Workspace};

/// The predictor rows of one image: 32,768 pixels of four 16-bit components.
const ROW_LIMIT: u32 = 256 << 10;
/// The work of making a plan, a decoder and a meter.
const SET_UP_WORK: u64 = 256;

/// A chain of filters as a dictionary gives it.
#[derive(Clone, Copy)]
pub(super) struct Chain<'a> {
    filters: &'a [Value],
    parameters: &'a [Value],
}

impl<'a> Chain<'a> {
    pub(super) fn new(filter: &'a Value, parameters: &'a Value) -> Self {
        Self { filters: filter.as_list(), parameters: parameters.as_list() }
    }

    pub(super) fn is_empty(self) -> bool {
        self.filters.is_empty()
    }

    /// The filters up to the first that is unknown.
    fn known(self) -> impl Iterator<Item = Filter> {
        self.filters.iter().map_while(|name| Filter::named(name.as_name()?).ok())
    }

    fn parameters(self, index: usize) -> &'a Value {
        self.parameters.get(index).unwrap_or(&Value::Null)
    }

    /// The plan for the first `len` filters. Parameters that are not valid are left out, since some
    /// parsers go on.
    fn plan(self, len: usize, predictors: Predictors) -> Result<Plan, Error> {
        let filters = self.known().take(len).enumerate().map(|(index, plain)| {
            let keys = match predictors {
                Predictors::Checked => Filter::PARAMETERS,
                Predictors::LeftOut => &["EarlyChange"],
            };
            let mut filter = plain;
            for key in keys {
                if let Some(value) = count(self.parameters(index).get(key)) {
                    filter = filter.with(key.as_bytes(), value.try_into().unwrap_or(i64::MAX));
                }
            }
            let is_invalid = filter != plain
                && Plan::new([filter], Mode::Lenient).is_err_and(|e| !e.outcome().is_limit());
            if is_invalid { plain } else { filter }
        });
        let plan = Plan::with_row_limit(filters, Mode::Lenient, ROW_LIMIT).map_err(explain_rows)?;
        Ok(if plan.stops_at().is_none() { plan.verdict_only().count_only() } else { plan })
    }
}

/// A predictor changes no length, so the search for an image's end can do without it.
#[derive(Clone, Copy)]
enum Predictors {
    Checked,
    LeftOut,
}

fn explain_rows(error: Error) -> Error {
    match error.cause() {
        Cause::RowsTooWide => error.saying("an inline image's predictor rows are over 256 KiB"),
        _ => error,
    }
}

/// The offset of an image's first byte, from the bytes after its `ID`, which ends at `offset`. One
/// white-space character comes between, and writers take CR LF for one.
pub(super) fn start(offset: u64, after: &[u8]) -> u64 {
    match after {
        [b'\r', b'\n', ..] => offset + 2,
        [first, ..] if is_space(*first) => offset + 1,
        _ => offset,
    }
}

/// A decoder that has finished, kept so that the next image need not allocate.
pub(super) type Spare = Option<Box<Decoder<Workspace>>>;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// At white space that cannot be the start of Flate or LZW data.
    Space,
    Running,
    Ended,
}

pub(super) struct Data {
    /// `None` if the codec reads the content itself.
    decoder: Option<Box<Decoder<Workspace>>>,
    meter: Option<Meter>,
    state: State,
    start: u64,
    /// The offset of the next byte, and in the end of the byte after the data.
    pub(super) offset: u64,
}

impl Data {
    /// Follows only the first filter, which is enough to find the end. `None` if it cannot tell.
    pub(super) fn to_its_end(
        chain: Chain<'_>,
        start: u64,
        spare: &mut Spare,
        budget: &Budget<'_>,
    ) -> Result<Option<Self>, Error> {
        let plan = chain.plan(1, Predictors::LeftOut)?;
        if matches!(plan.stops_at(), Some("JPXDecode" | "JBIG2Decode")) {
            return Ok(None);
        }
        let meter = Meter::new(&Value::Null, plan.stops_at(), chain.parameters(0), u64::MAX - 1);
        Self::new(chain, &plan, meter, start, spare, budget)
    }

    /// Follows the whole chain, and measures what its codec gets. `None` if it has no known filter.
    pub(super) fn measured(
        dictionary: &Value,
        chain: Chain<'_>,
        limit: u64,
        start: u64,
        spare: &mut Spare,
        budget: &Budget<'_>,
    ) -> Result<Option<Self>, Error> {
        let plan = chain.plan(usize::MAX, Predictors::Checked)?;
        let codec = chain.known().position(|filter| Some(filter.name()) == plan.stops_at());
        let meter = codec.and_then(|index| {
            Meter::new(dictionary, plan.stops_at(), chain.parameters(index), limit)
        });
        Self::new(chain, &plan, meter, start, spare, budget)
    }

    fn new(
        chain: Chain<'_>,
        plan: &Plan,
        meter: Option<Meter>,
        start: u64,
        spare: &mut Spare,
        budget: &Budget<'_>,
    ) -> Result<Option<Self>, Error> {
        budget.charge_work(SET_UP_WORK)?;
        let (decoder, meter) = if plan.stages() > 0 {
            let decoder = match spare.take() {
                Some(mut decoder) => decoder.restart(plan).map(|()| decoder)?,
                None => Box::new(Decoder::new(plan, Workspace::new())?),
            };
            (Some(decoder), meter)
        } else if let Some(meter) = meter {
            (None, Some(meter.embedded()))
        } else {
            return Ok(None);
        };
        let first = chain.known().next().map(|filter| filter.name());
        let skips_space = matches!(first, Some("FlateDecode" | "LZWDecode"));
        let state = if skips_space { State::Space } else { State::Running };
        Ok(Some(Self { decoder, meter, state, start, offset: start }))
    }

    pub(super) fn has_ended(&self) -> bool {
        self.state == State::Ended
    }

    /// What decoding it costs, in bytes of pixels.
    pub(super) fn price(&self) -> u64 {
        let decoded = self.decoder.as_ref().map_or(0, |decoder| decoder.report().decoded_bytes);
        decoded.max(self.meter.as_ref().map_or(0, Meter::price))
    }

    pub(super) fn meter(&self) -> Option<&Meter> {
        self.meter.as_ref()
    }

    /// Reads on to the offset `until`, where the content ends if `last`. Damage ends the data.
    /// Only a limit, or a lack of memory, is an error.
    pub(super) fn advance(
        &mut self,
        window: &Window,
        until: u64,
        last: bool,
        budget: &Budget<'_>,
    ) -> Result<(), Error> {
        if self.state == State::Space {
            let input = window.between(self.offset, until);
            let spaces = input.iter().take_while(|&&byte| is_space(byte)).count();
            self.offset += spaces as u64;
            budget.charge_work(spaces as u64)?;
            if spaces < input.len() || last {
                self.state = State::Running;
            }
        }
        while self.state == State::Running {
            let input = window.between(self.offset, until);
            if let Some(decoder) = &mut self.decoder {
                let before = decoder.report().input_bytes;
                let status = match decoder.step(budget, input, last, CHUNK_BYTES) {
                    Ok(step) => {
                        if let Some(meter) = &mut self.meter {
                            meter.feed(step.output, budget)?;
                        }
                        step.status
                    }
                    Err(error) if error.outcome() == pdfbound::Outcome::Damaged => Status::Done,
                    Err(error) => return Err(error),
                };
                self.offset += decoder.report().input_bytes - before;
                match status {
                    Status::Output => continue,
                    Status::NeedsInput => break,
                    Status::Done => {}
                }
            } else if let Some(meter) = &mut self.meter {
                // The meter copies what it is given, and most inline images are short.
                let input = &input[..input.len().min(512)];
                meter.feed(input, budget)?;
                self.offset += input.len() as u64;
                if meter.end().is_none() && !input.is_empty() {
                    continue;
                } else if meter.end().is_none() && !last {
                    break;
                }
            }
            self.end(budget)?;
        }
        Ok(())
    }

    fn end(&mut self, budget: &Budget<'_>) -> Result<(), Error> {
        self.state = State::Ended;
        if let Some(meter) = &mut self.meter {
            meter.finish(budget)?;
            if let (None, Some(len)) = (&self.decoder, meter.end()) {
                self.offset = self.start + len;
            }
        }
        Ok(())
    }

    /// Leaves the decoder for the next image.
    pub(super) fn recycle(&mut self, spare: &mut Spare) {
        if self.decoder.is_some() {
            *spare = self.decoder.take();
        }
    }
}
