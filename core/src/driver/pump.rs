//! The one place that moves bytes between stages, charges the budget and judges faults.
//!
//! Each stage writes into its own part of the workspace, and the next one reads from there. The
//! pump always calls the last stage that can run, so a stage's output is gone before it runs again.
//! (Once the next stage has ended, nothing reads that output, and the next run drops it.)
//! After every call it charges the budget, so a limit or a cancellation is seen within one call.
//!
//! A stage that hits a fault just ends. The stages after it finish what it gave them, the stages
//! before it run on to their own ends, and a limit or else the fault nearest the input is reported.
//! So the result and the charge are those of running each filter whole, however the data is cut.

use super::layout::lay_out;
use super::memory::{Loan, Memory};
use super::stage::Stage;
use crate::budget::{Budget, Cost};
use crate::bytes::front;
use crate::contract::{Call, Flow};
use crate::filters::Machine;
use crate::plan::{Mode, Plan};
use crate::report::{Checksum, Moment, Repair, Report};
use crate::status::Status;
use crate::{CHUNK_BYTES, work};
use crate::{Cause, Error, Outcome};
use core::cmp::Reverse;
use core::mem::take;
use core::ops::Range;

/// The arguments of one step. The pump advances `input` past what it consumes.
pub(super) struct Request<'a> {
    pub(super) budget: &'a Budget<'a>,
    pub(super) input: &'a [u8],
    pub(super) last: bool,
    /// From 1 to a chunk.
    pub(super) room: usize,
}

/// The result of one step.
pub(super) struct Reply {
    pub(super) status: Status,
    /// Where the output lies: in the workspace, or in the input if there is no stage.
    pub(super) output: Range<usize>,
}

impl Reply {
    const fn empty(status: Status) -> Self {
        Self { status, output: 0..0 }
    }
}

/// A fault that cannot be repaired, and the index of the stage that it ended.
#[derive(Clone, Copy)]
struct Fault {
    stage: usize,
    error: Error,
}

impl Fault {
    /// A limit comes before any other fault, and then the fault nearest the input.
    fn weight(self) -> (bool, Reverse<usize>) {
        (self.error.outcome().is_limit(), Reverse(self.stage))
    }
}

pub(super) struct Pump {
    /// How many stages, and how many bytes of workspace, the plan needs.
    pub(super) stages: usize,
    pub(super) bytes: usize,
    /// The most memory that outside stages have held besides.
    pub(super) outside_bytes: usize,
    lenient: bool,
    pub(super) count_only: bool,
    /// Work done where there was no budget to charge. The next charge includes it.
    pub(super) owed: u64,
    /// Of the faults so far, the one with the most weight.
    fault: Option<Fault>,
    /// How the stream ended, once it has. Every later step says so again.
    end: Option<Result<(), Error>>,
    pub(super) report: Report,
}

impl Pump {
    /// A pump for `plan`. It has to be [started](Self::start) before its first step.
    #[inline]
    pub(super) fn new(plan: &Plan) -> Self {
        let stages = plan.stages();
        Self {
            stages,
            bytes: plan.workspace_bytes(),
            outside_bytes: 0,
            lenient: plan.mode() == Mode::Lenient,
            count_only: plan.is_count_only(),
            owed: work::SET_UP * (1 + stages as u64),
            fault: None,
            end: None,
            report: Report::new(),
        }
    }

    /// Sets the plan's stages up in `memory`.
    pub(super) fn start(&mut self, plan: &Plan, memory: &mut dyn Memory) -> Result<(), Error> {
        let mut loan = fit(memory.loan(self.stages, self.bytes), self.stages, self.bytes)?;
        lay_out(plan, &mut loan, &mut self.report)?;
        self.report.checksum = verdict(loan.stages);
        Ok(())
    }

    /// Ends the stream with `error`, and hands that back.
    pub(super) fn fail(&mut self, error: Error) -> Error {
        self.end = Some(Err(error));
        self.report.failure = Some(error.cause());
        error
    }

    pub(super) fn step(&mut self, loan: Loan, request: &mut Request) -> Result<Reply, Error> {
        if let Some(end) = self.end {
            return end.map(|()| Reply::empty(Status::Done));
        }
        let offered = request.input.len();
        let result = self.advance(loan, request);
        self.report.input_bytes += (offered - request.input.len()) as u64;

        let reply = result.map_err(|error| self.fail(error))?;
        self.report.output_bytes += reply.output.len() as u64;
        if reply.status == Status::Done {
            self.end = Some(Ok(()));
        }
        Ok(reply)
    }

    /// Calls stages until the last one has output, none can run, or the budget's turn is over.
    fn advance(&mut self, loan: Loan, request: &mut Request) -> Result<Reply, Error> {
        request.budget.check()?;
        let mut loan = fit(loan, self.stages, self.bytes)?;
        let mut has_run = false;
        loop {
            let Some(last) = loan.stages.last_mut() else {
                return self.pass_through(request);
            };
            if !last.ready.is_empty() {
                let start = last.ready.start;
                last.ready.start = last.ready.end.min(start + request.room);
                return Ok(Reply { status: Status::Output, output: start..last.ready.start });
            }
            let Some(index) = last_that_can_run(loan.stages, request) else {
                return self.at_rest(loan.stages);
            };
            if has_run && request.budget.turn_is_over() {
                return Ok(Reply::empty(Status::Output));
            }
            has_run = true;
            let charged = self.run(&mut loan, index, request);
            self.report.checksum = verdict(loan.stages);
            charged?;
        }
    }

    /// With no filter the input is the output, and counts its length.
    fn pass_through(&mut self, request: &mut Request) -> Result<Reply, Error> {
        let count = request.input.len().min(request.room);
        request.input = request.input.get(count..).ok_or_else(Cause::internal)?;
        self.report.decoded_bytes += count as u64;
        let work = take(&mut self.owed);
        request.budget.spend(Cost { bytes: count as u64, work, seeking: 0 })?;
        let status = match count {
            0 if request.last => Status::Done,
            0 => Status::NeedsInput,
            _ => Status::Output,
        };
        Ok(Reply { status, output: 0..count })
    }

    /// What it means that no stage can run.
    fn at_rest(&mut self, stages: &[Stage]) -> Result<Reply, Error> {
        if stages.iter().any(|stage| stage.flow != Flow::Done) {
            return Ok(Reply::empty(Status::NeedsInput));
        }
        if let Some(fault) = self.fault {
            return Err(fault.error);
        }
        for (stage, next) in stages.iter().zip(stages.iter().skip(1)) {
            self.report.dropped_bytes += stage.produced.saturating_sub(next.consumed);
        }
        Ok(Reply::empty(Status::Done))
    }

    /// Calls the stage at `index` once, and charges for what it did. A fault in the data does not
    /// fail this: see `judge`.
    fn run(&mut self, loan: &mut Loan, index: usize, request: &mut Request) -> Result<(), Error> {
        // Find the stage, its memory and its input. Earlier stages lie earlier in the workspace.
        let (stage, earlier) = up_to(loan.stages, index).ok_or_else(Cause::internal)?;
        let (before, memory) = part(loan.bytes, &stage.memory).ok_or_else(Cause::internal)?;
        let upstream = earlier.last_mut();
        let (source, source_ends) = match &upstream {
            Some(from) => {
                let ready = before.get(from.ready.clone()).ok_or_else(Cause::internal)?;
                (ready, from.flow == Flow::Done)
            }
            None => (request.input, request.last),
        };

        // Call it, with at most a chunk.
        let offered = source.len().min(CHUNK_BYTES);
        let mut call = Call {
            input: front(source, offered),
            last: source_ends && offered == source.len(),
            room: if index + 1 == self.stages { request.room } else { CHUNK_BYTES },
            lenient: self.lenient,
            count_only: stage.count_only,
            output: 0..0,
            work: take(&mut self.owed),
            tolerated: None,
        };
        let result = stage.machine.step(&mut call, memory, loan.supplier.as_deref_mut());
        if result == Err(Cause::Internal) {
            // Nothing that the stage says can be trusted, so its output goes no further.
            return Err(stage.fault(Cause::Internal, stage.consumed));
        }

        // Take its input away, and offer its output to the next stage.
        let consumed = offered - call.input.len();
        match upstream {
            Some(from) => from.ready.start += consumed,
            None => request.input = request.input.get(consumed..).ok_or_else(Cause::internal)?,
        }
        let offered_end = stage.consumed + offered as u64;
        stage.consumed += consumed as u64;
        stage.flow = result.unwrap_or(Flow::Done);
        stage.ready = stage.memory.start + call.output.start..stage.memory.start + call.output.end;
        stage.produced += call.output.len() as u64;
        if let Machine::Outside(port) = stage.machine {
            self.outside_bytes = self.outside_bytes.max(port.held_bytes);
        }

        // Note its faults.
        if let Some((cause, input_left)) = call.tolerated {
            let fault = stage.fault(cause, offered_end - input_left as u64);
            self.report.add_repair(index, Moment::Tolerated, fault)?;
        }
        if let Err(cause) = result {
            self.judge(stage, index, cause)?;
        }

        // Charge. A filter and its predictor count once, before prediction.
        let (bytes, work) = if matches!(stage.machine, Machine::Predictor(_)) {
            (0, call.work)
        } else {
            (call.output.len() as u64, call.work.saturating_add(consumed as u64))
        };
        self.report.decoded_bytes += bytes;
        let spent = request.budget.spend(Cost { bytes, work, seeking: 0 });
        spent.map_err(|limit| stage.fault(limit, stage.consumed))
    }

    /// Turns the fault that ended a stage into a repair, or keeps it as the stream's error.
    fn judge(&mut self, stage: &Stage, index: usize, cause: Cause) -> Result<(), Cause> {
        let fault = stage.fault(cause, stage.consumed);
        let is_damage = cause.outcome() == Outcome::Damaged;
        let no_prefix_is_sound = matches!(cause, Cause::NotDeflate | Cause::PresetDictionary);
        let all_is_lost = Repair::from(fault).cuts_short() && stage.produced == 0;
        let repairable = is_damage && !no_prefix_is_sound && !all_is_lost;

        if self.lenient && repairable {
            return self.report.add_repair(index, Moment::Ended, fault);
        }
        let fault = Fault { stage: index, error: fault.repairable(repairable) };
        if self.fault.is_none_or(|other| fault.weight() > other.weight()) {
            self.fault = Some(fault);
        }
        Ok(())
    }
}

/// Cuts a loan down to the stages in use, or fails if it is too small.
#[inline]
fn fit(loan: Loan<'_>, stages: usize, bytes: usize) -> Result<Loan<'_>, Error> {
    match loan.stages.get_mut(..stages) {
        Some(in_use) if loan.bytes.len() >= bytes => Ok(Loan { stages: in_use, ..loan }),
        _ => Err(Cause::MemoryTooSmall.into()),
    }
}

fn last_that_can_run(stages: &[Stage], request: &Request) -> Option<usize> {
    let mut found = None;
    let mut is_fed = request.last || !request.input.is_empty();
    for (index, stage) in stages.iter().enumerate() {
        if stage.can_run(is_fed) {
            found = Some(index);
        }
        is_fed = stage.feeds_next();
    }
    found
}

/// The stage at `index`, and those before it.
fn up_to(stages: &mut [Stage], index: usize) -> Option<(&mut Stage, &mut [Stage])> {
    stages.get_mut(..=index)?.split_last_mut()
}

/// The bytes before `range`, and those in it.
fn part<'a>(bytes: &'a mut [u8], range: &Range<usize>) -> Option<(&'a mut [u8], &'a mut [u8])> {
    bytes.get_mut(..range.end)?.split_at_mut_checked(range.start)
}

/// The least reassuring verdict of the chain's checksums.
#[inline]
fn verdict(stages: &[Stage]) -> Checksum {
    let verdicts = stages.iter().filter_map(|stage| stage.machine.verdict());
    verdicts.reduce(Checksum::worse).unwrap_or(Checksum::Absent)
}
