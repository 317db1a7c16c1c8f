//! The driver. It alone moves bytes between stages, charges the budget and judges faults.
//!
//! A stage that hits a fault just ends. The stages after it finish what it gave them, the stages
//! before it run on to their own ends, and the fault nearest the input is the one reported. So the
//! result and the charge are those of running each filter whole, however the data is cut.

use crate::predictor::{self, Predictor};
use crate::stage::{Call, Flow, Machine};
use crate::{Budget, CHUNK_BYTES, Cause, Checksum, Error, Mode, Plan, Repair, Report, Stage};
use crate::{work, zlib};
use core::ops::Range;

/// The size of a resume point: see [`Decoder::save`].
pub const CHECKPOINT_BYTES: usize = zlib::CHECKPOINT_BYTES;

/// The workspace of a [`Decoder`]. A pair of slices will do. What it held before never matters.
pub trait Memory {
    /// Lends at least this many stages and bytes if it can. It must keep their contents from one
    /// call to the next, for as long as it is asked for the same sizes.
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]);
}

impl Memory for (&mut [Stage], &mut [u8]) {
    fn lend(&mut self, _: usize, _: usize) -> (&mut [Stage], &mut [u8]) {
        (self.0, self.1)
    }
}

impl<M: Memory + ?Sized> Memory for &mut M {
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]) {
        (**self).lend(stages, bytes)
    }
}

/// What a [`Decoder`] needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All the input is consumed: give it more.
    NeedsInput,
    /// There is output: take it, and call again with the input that is left.
    Output,
    /// The stream ended well, so the output so far stands.
    Done,
}

/// The result of [`Decoder::step`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// How many bytes of the input were consumed.
    pub consumed: usize,
    /// The next chunk. It is empty unless the status is `Output`, and always when counting.
    pub output: &'a [u8],
    /// What to do next.
    pub status: Status,
}

/// Decodes one stream, from input pushed in pieces of any size. An error is final: every later
/// call returns it again.
pub struct Decoder<M> {
    memory: M,
    driver: Driver,
}

struct Driver {
    stages: usize,
    bytes: usize,
    lenient: bool,
    count_only: bool,
    /// Work done where there was no budget to charge.
    owed: u64,
    /// The fault nearest the input that cannot be repaired, with the index of its stage.
    fault: Option<(usize, Error)>,
    end: Option<Result<(), Error>>,
    report: Report,
}

impl<M: Memory> Decoder<M> {
    /// Sets up `plan` in `memory`, in constant time. Fails if the memory is too small.
    pub fn new(plan: &Plan, mut memory: M) -> Result<Self, Error> {
        let driver = Driver::new(plan, &mut memory)?;
        Ok(Self { memory, driver })
    }

    /// Starts on a new stream in the same memory.
    pub fn restart(&mut self, plan: &Plan) -> Result<(), Error> {
        let driver = Driver::new(plan, &mut self.memory);
        self.driver = driver.inspect_err(|&error| self.fail(error))?;
        Ok(())
    }

    /// Decodes until there is output, the input runs out or the stream ends. `last` says that
    /// `input` is all that is left. The output has at most `room` bytes (taken as 1 to 64 KiB), and
    /// is provisional until the status is [`Status::Done`]. The budget bounds the time.
    pub fn step<'a>(
        &'a mut self,
        budget: &Budget<'_>,
        input: &'a [u8],
        last: bool,
        room: usize,
    ) -> Result<Step<'a>, Error> {
        let memory = self.memory.lend(self.driver.stages, self.driver.bytes);
        self.driver.step(memory, budget, input, last, room.clamp(1, CHUNK_BYTES))
    }

    /// The account so far. It stays readable after an error.
    pub fn report(&self) -> &Report {
        &self.driver.report
    }

    /// The bytes of memory in use, the decoder's own included.
    pub fn memory_bytes(&self) -> usize {
        self.driver.bytes + self.driver.stages * size_of::<Stage>() + size_of::<Self>()
    }

    /// Writes a resume point for the present place in the input and output, and says whether it
    /// could. It can for no filter, and for Flate alone at most places where no output is pending.
    /// The point is plain data, good only for this build of the library.
    pub fn save(&mut self, point: &mut [u8; CHECKPOINT_BYTES]) -> bool {
        let (stages, bytes) = self.memory.lend(self.driver.stages, self.driver.bytes);
        match stages.get(..self.driver.stages) {
            _ if self.driver.count_only => false,
            Some([]) => true,
            Some([Stage { machine: Machine::Zlib(zlib), memory, ready, flow, .. }]) => {
                let memory = bytes.get(memory.clone()).unwrap_or_default();
                ready.is_empty() && *flow != Flow::Done && zlib.save(memory, point).is_some()
            }
            _ => false,
        }
    }

    /// Restarts at a point that [`save`](Self::save) wrote under the same plan. The report counts
    /// from there. No checksum is checked, so the caller must vouch for the input.
    pub fn resume(&mut self, plan: &Plan, point: &[u8; CHECKPOINT_BYTES]) -> Result<(), Error> {
        self.restart(plan)?;
        self.driver.owed += CHECKPOINT_BYTES as u64 / work::CLEARED_PER_UNIT;
        let (stages, bytes) = self.memory.lend(self.driver.stages, self.driver.bytes);
        let loaded = match stages.get_mut(..self.driver.stages) {
            Some([]) => Some(()),
            Some([Stage { machine: Machine::Zlib(zlib), memory, flow, .. }]) => {
                *flow = Flow::Paused;
                bytes.get_mut(memory.clone()).and_then(|memory| zlib.load(memory, point))
            }
            _ => None,
        };
        loaded.ok_or(Cause::InputChanged.into()).inspect_err(|&error| self.fail(error))
    }

    pub(crate) fn fail(&mut self, error: Error) {
        self.driver.end = Some(Err(error));
    }
}

impl Driver {
    fn new(plan: &Plan, memory: &mut dyn Memory) -> Result<Self, Error> {
        let (count, size) = (plan.stages(), plan.workspace_bytes());
        let (stages, bytes) = memory.lend(count, size);
        let stages = stages.get_mut(..count).filter(|_| bytes.len() >= size);
        let stages = stages.ok_or(Cause::MemoryTooSmall)?;
        let (mut free, mut start) = (stages.iter_mut(), 0);
        for (link, count_only) in plan.links() {
            let mut add = |machine: Machine, size: usize| {
                let (filter, memory) = ((link.position, link.kind), start..start + size);
                if let Some(stage) = free.next() {
                    *stage = Stage { machine, filter, count_only, memory, ..Stage::EMPTY };
                }
                start += size;
            };
            add(Machine::new(link), link.bytes(count_only));
            if let Some(rows) = link.rows {
                add(Machine::Predictor(Predictor::new(rows)), predictor::workspace_bytes(rows));
            }
        }
        Ok(Self {
            stages: count,
            bytes: size,
            lenient: plan.mode() == Mode::Lenient,
            count_only: plan.count_only,
            owed: work::SET_UP * (1 + count as u64),
            fault: None,
            end: None,
            report: Report { checksum: verdict(stages), ..Report::EMPTY },
        })
    }

    fn step<'a>(
        &mut self,
        (stages, bytes): (&mut [Stage], &'a mut [u8]),
        budget: &Budget<'_>,
        input: &'a [u8],
        last: bool,
        room: usize,
    ) -> Result<Step<'a>, Error> {
        if let Some(end) = self.end {
            return end.map(|()| Step { consumed: 0, output: &[], status: Status::Done });
        }
        let mut rest = input;
        let result = budget.check().and_then(|()| match stages.get_mut(..self.stages) {
            Some([]) => self.pass_through(budget, &mut rest, last, room),
            Some(stages) => self.pump((stages, bytes), budget, &mut rest, last, room),
            None => Err(Cause::MemoryTooSmall.into()),
        });
        let consumed = input.len() - rest.len();
        self.report.input_bytes += consumed as u64;
        let (status, range) = result.inspect_err(|&error| self.end = Some(Err(error)))?;
        self.end = (status == Status::Done).then_some(Ok(()));
        self.report.output_bytes += range.len() as u64;
        let source = if self.stages == 0 { input } else { bytes };
        let output = source.get(range).filter(|_| !self.count_only).unwrap_or_default();
        Ok(Step { consumed, output, status })
    }

    /// With no filter the input is the output, and counts its length.
    fn pass_through(
        &mut self,
        budget: &Budget<'_>,
        input: &mut &[u8],
        last: bool,
        room: usize,
    ) -> Result<(Status, Range<usize>), Error> {
        let count = input.len().min(room);
        *input = &input[count..];
        self.report.decoded_bytes += count as u64;
        budget.spend(count as u64, core::mem::take(&mut self.owed))?;
        let idle = if last { Status::Done } else { Status::NeedsInput };
        Ok((if count > 0 { Status::Output } else { idle }, 0..count))
    }

    /// Always runs the last stage that can run, so a stage's output is gone before it runs again.
    fn pump(
        &mut self,
        (stages, bytes): (&mut [Stage], &mut [u8]),
        budget: &Budget<'_>,
        input: &mut &[u8],
        last: bool,
        room: usize,
    ) -> Result<(Status, Range<usize>), Error> {
        loop {
            if let Some(Stage { ready, .. }) = stages.last_mut().filter(|s| !s.ready.is_empty()) {
                let start = ready.start;
                ready.start = ready.end.min(start + room);
                return Ok((Status::Output, start..ready.start));
            }
            let (mut runnable, mut fed) = (None, last || !input.is_empty());
            for (index, stage) in stages.iter().enumerate() {
                if stage.flow == Flow::Paused || (stage.flow == Flow::NeedsInput && fed) {
                    runnable = Some(index);
                }
                fed = stage.flow == Flow::Done || !stage.ready.is_empty();
            }
            let Some(index) = runnable else {
                if stages.iter().any(|stage| stage.flow != Flow::Done) {
                    return Ok((Status::NeedsInput, 0..0));
                }
                return self.fault.map_or(Ok((Status::Done, 0..0)), |(_, error)| Err(error));
            };
            let room = if index + 1 == stages.len() { room } else { CHUNK_BYTES };
            let chain = stages.get_mut(..=index).unwrap_or_default();
            let result = self.run((chain, bytes), budget, input, last, room);
            self.report.checksum = verdict(stages);
            result?;
        }
    }

    /// Calls the last of `stages` once, and charges for what it did.
    fn run(
        &mut self,
        (stages, bytes): (&mut [Stage], &mut [u8]),
        budget: &Budget<'_>,
        input: &mut &[u8],
        last: bool,
        room: usize,
    ) -> Result<(), Error> {
        let (stage, earlier) = stages.split_last_mut().ok_or(Cause::MemoryTooSmall)?;
        let bytes = bytes.get_mut(..stage.memory.end).unwrap_or_default();
        let parts = bytes.split_at_mut_checked(stage.memory.start);
        let (before, memory) = parts.ok_or(Cause::MemoryTooSmall)?;
        let (source, ended) = match earlier.last() {
            Some(s) => (before.get(s.ready.clone()).unwrap_or_default(), s.flow == Flow::Done),
            None => (*input, last),
        };
        let offered = source.len().min(CHUNK_BYTES);
        let mut call = Call {
            input: &source[..offered],
            last: ended && offered == source.len(),
            room,
            lenient: self.lenient,
            count_only: stage.count_only,
            output: 0..0,
            work: core::mem::take(&mut self.owed),
            tolerated: None,
        };
        let result = stage.machine.step(&mut call, memory);

        let (start, consumed) = (stage.consumed, offered - call.input.len());
        stage.consumed += consumed as u64;
        stage.flow = result.unwrap_or(Flow::Done);
        stage.ready = stage.memory.start + call.output.start..stage.memory.start + call.output.end;
        stage.has_produced |= !call.output.is_empty();
        let here = |error: Error| Error {
            stage: Some(stage.filter),
            offset: Some(stage.consumed),
            ..error
        };
        if let Some((cause, left)) = call.tolerated {
            let fault = Error::at(cause, start + (offered - left) as u64, true);
            self.report.add_repair(
                earlier.len(),
                false,
                Error { stage: Some(stage.filter), ..fault },
            );
        }
        if let Err(cause) = result {
            self.judge(earlier.len(), here(cause.into()), stage.has_produced);
        }
        match earlier.last_mut() {
            Some(upstream) => upstream.ready.start += consumed,
            None => *input = input.get(consumed..).unwrap_or_default(),
        }

        // A filter and its predictor count once, before prediction.
        let (decoded, work) = match stage.machine {
            Machine::Predictor(_) => (0, call.work),
            _ => (call.output.len() as u64, call.work + consumed as u64),
        };
        self.report.decoded_bytes += decoded;
        budget.spend(decoded, work).map_err(here)
    }

    /// Turns the fault that ended a stage into a repair, or keeps it as the stream's error.
    fn judge(&mut self, index: usize, mut fault: Error, has_produced: bool) {
        let hopeless = matches!(fault.cause, Cause::NotDeflate | Cause::PresetDictionary)
            || fault.outcome() != crate::Outcome::Damaged;
        fault.repairable = !hopeless && (has_produced || !Repair::from(fault).loses_data());
        if self.lenient && fault.repairable {
            self.report.add_repair(index, true, fault);
        } else if self.fault.is_none_or(|(other, _)| index < other) {
            self.fault = Some((index, fault));
        }
    }
}

fn verdict(stages: &[Stage]) -> Checksum {
    let verdicts = stages.iter().filter_map(|stage| match &stage.machine {
        Machine::Zlib(zlib) => zlib.verdict(),
        _ => None,
    });
    verdicts.reduce(Checksum::worse).unwrap_or(Checksum::Absent)
}
