//! The driver. It alone moves bytes between stages, charges the budget and judges faults.
//!
//! A stage that hits a fault just ends. The stages after it finish what it gave them, the stages
//! before it run on to their own ends, and the fault nearest the input is the one reported. So the
//! result and the charge are those of running each filter whole, however the data is cut.

use crate::predictor::{self, Predictor};
use crate::stage::{Call, Flow, Machine};
use crate::{Budget, CHUNK_BYTES, Cause, Checksum, Error, Memory, Mode, Plan, Repair, Report};
use crate::{Stage, Status, work};
use core::ops::Range;

/// The arguments of one step. The driver advances `input` past what it consumes.
pub(crate) struct Request<'a> {
    pub(crate) budget: &'a Budget<'a>,
    pub(crate) input: &'a [u8],
    pub(crate) last: bool,
    pub(crate) room: usize,
}

/// A status, and where the output lies: in the workspace, or in the input if there is no stage.
type Yield = Result<(Status, Range<usize>), Error>;
type Chain<'a> = (&'a mut [Stage], &'a mut [u8]);

pub(crate) struct Driver {
    pub(crate) stages: usize,
    pub(crate) bytes: usize,
    lenient: bool,
    pub(crate) count_only: bool,
    /// Work done where there was no budget to charge.
    pub(crate) owed: u64,
    /// The fault nearest the input that cannot be repaired, with the index of its stage.
    fault: Option<(usize, Error)>,
    end: Option<Result<(), Error>>,
    pub(crate) report: Report,
}

impl Driver {
    #[inline]
    pub(crate) fn new(plan: &Plan, memory: &mut dyn Memory) -> Result<Self, Error> {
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

    pub(crate) fn step(&mut self, (stages, bytes): Chain, request: &mut Request) -> Yield {
        if let Some(end) = self.end {
            return end.map(|()| (Status::Done, 0..0));
        }
        let offered = request.input.len();
        let result = request.budget.check().and_then(|()| match stages.get_mut(..self.stages) {
            Some([]) => self.pass_through(request),
            Some(stages) => self.pump((stages, bytes), request),
            None => Err(Cause::MemoryTooSmall.into()),
        });
        self.report.input_bytes += (offered - request.input.len()) as u64;
        let (status, range) = result.inspect_err(|&error| self.fail(error))?;
        self.end = (status == Status::Done).then_some(Ok(()));
        self.report.output_bytes += range.len() as u64;
        Ok((status, range))
    }

    pub(crate) fn fail(&mut self, error: Error) {
        (self.end, self.report.failure) = (Some(Err(error)), Some(error.cause));
    }

    /// With no filter the input is the output, and counts its length.
    fn pass_through(&mut self, request: &mut Request) -> Yield {
        let count = request.input.len().min(request.room);
        request.input = &request.input[count..];
        self.report.decoded_bytes += count as u64;
        request.budget.spend(count as u64, core::mem::take(&mut self.owed))?;
        let idle = if request.last { Status::Done } else { Status::NeedsInput };
        Ok((if count > 0 { Status::Output } else { idle }, 0..count))
    }

    /// Always runs the last stage that can run, so a stage's output is gone before it runs again.
    fn pump(&mut self, (stages, bytes): Chain, request: &mut Request) -> Yield {
        loop {
            if let Some(Stage { ready, .. }) = stages.last_mut().filter(|s| !s.ready.is_empty()) {
                let start = ready.start;
                ready.start = ready.end.min(start + request.room);
                return Ok((Status::Output, start..ready.start));
            }
            let (mut runnable, mut fed) = (None, request.last || !request.input.is_empty());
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
            let result = self.run((stages.get_mut(..=index).unwrap_or_default(), bytes), request);
            self.report.checksum = verdict(stages);
            result?;
        }
    }

    /// Calls the last of `stages` once, and charges for what it did.
    fn run(&mut self, (stages, bytes): Chain, request: &mut Request) -> Result<(), Error> {
        let (stage, earlier) = stages.split_last_mut().ok_or(Cause::MemoryTooSmall)?;
        let bytes = bytes.get_mut(..stage.memory.end).unwrap_or_default();
        let parts = bytes.split_at_mut_checked(stage.memory.start);
        let (before, memory) = parts.ok_or(Cause::MemoryTooSmall)?;
        let (source, ended) = match earlier.last() {
            Some(s) => (before.get(s.ready.clone()).unwrap_or_default(), s.flow == Flow::Done),
            None => (request.input, request.last),
        };
        let offered = source.len().min(CHUNK_BYTES);
        let mut call = Call {
            input: &source[..offered],
            last: ended && offered == source.len(),
            room: if earlier.len() + 1 == self.stages { request.room } else { CHUNK_BYTES },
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
        if let Some((cause, left)) = call.tolerated {
            let fault = stage.fault(cause, start + (offered - left) as u64);
            self.report.add_repair(earlier.len(), false, Error { repairable: true, ..fault });
        }
        if let Err(cause) = result {
            self.judge(earlier.len(), stage.fault(cause, stage.consumed), stage.has_produced);
        }
        match earlier.last_mut() {
            Some(upstream) => upstream.ready.start += consumed,
            None => request.input = request.input.get(consumed..).unwrap_or_default(),
        }

        // A filter and its predictor count once, before prediction.
        let (decoded, work) = match stage.machine {
            Machine::Predictor(_) => (0, call.work),
            _ => (call.output.len() as u64, call.work + consumed as u64),
        };
        self.report.decoded_bytes += decoded;
        let spent = request.budget.spend(decoded, work);
        spent.map_err(|limit| stage.fault(limit.cause, stage.consumed))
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
