//! The interface of a decoder: pushed input, and lent output.

use crate::driver::{Driver, Request};
use crate::stage::{Flow, Machine};
use crate::{Budget, CHUNK_BYTES, Cause, Error, Plan, Report, Stage, work, zlib};

/// The size of a resume point. Like the other hidden items, it is for `pdfbound-objstm` alone.
#[doc(hidden)]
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
    pub(crate) driver: Driver,
}

impl<M: Memory> Decoder<M> {
    /// Sets up `plan` in `memory`, in constant time. Fails if the memory is too small.
    #[inline]
    pub fn new(plan: &Plan, mut memory: M) -> Result<Self, Error> {
        let driver = Driver::new(plan, &mut memory)?;
        Ok(Self { memory, driver })
    }

    /// Starts on a new stream in the same memory.
    pub fn restart(&mut self, plan: &Plan) -> Result<(), Error> {
        let driver = Driver::new(plan, &mut self.memory);
        self.driver = driver.inspect_err(|&error| self.driver.fail(error))?;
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
        let driver = &mut self.driver;
        let (stages, bytes) = self.memory.lend(driver.stages, driver.bytes);
        let mut request = Request { budget, input, last, room: room.clamp(1, CHUNK_BYTES) };
        let (status, range) = driver.step((stages, bytes), &mut request)?;
        let source = if driver.stages == 0 { input } else { bytes };
        let output = source.get(range).filter(|_| !driver.count_only).unwrap_or_default();
        Ok(Step { consumed: input.len() - request.input.len(), output, status })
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
    #[doc(hidden)]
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
    #[doc(hidden)]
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
        loaded.ok_or(Cause::InputChanged.into()).inspect_err(|&error| self.driver.fail(error))
    }
}
