//! One stream's decode: input is pushed, and output is pulled into the caller's buffer.

use crate::boundary::{array, buffer, call, create, fill, get, nth_repair, required};
use crate::budget::pdfbound_budget;
use crate::error::{Failure, pdfbound_error};
use crate::outcome::{checksum_number, pdfbound_checksum, pdfbound_outcome};
use crate::plan::pdfbound_plan;
use crate::progress::Progress;
use pdfbound::streams::{CHUNK_BYTES, Status};
use pdfbound::{Decoder, Workspace};
use std::mem::MaybeUninit;

/// The most output that one step gives.
pub const PDFBOUND_CHUNK_BYTES: usize = 65_536;
const _: () = assert!(PDFBOUND_CHUNK_BYTES == CHUNK_BYTES);

/// What a decoder needs next.
pub type pdfbound_status = i32;

/// All the input is consumed: give it more.
pub const PDFBOUND_NEEDS_INPUT: pdfbound_status = 0;
/// There is output: take it, and call again with the input that is left.
pub const PDFBOUND_OUTPUT: pdfbound_status = 1;
/// The stream ended well, so the output so far stands.
pub const PDFBOUND_DONE: pdfbound_status = 2;

/// What one step did.
#[repr(C)]
#[derive(Default)]
pub struct pdfbound_step {
    /// Bytes taken from the input.
    pub consumed: usize,
    /// Bytes written to the output. It is 0 unless the status is PDFBOUND_OUTPUT.
    pub produced: usize,
    /// What to do next.
    pub status: pdfbound_status,
    /// Zeros, kept for later fields.
    pub reserved: [u32; 3],
}

/// The account of one stream.
#[repr(C)]
pub struct pdfbound_report {
    /// PDFBOUND_OK, PDFBOUND_REPAIRED or the failure. PDFBOUND_INVALID_USE until the stream ends.
    pub outcome: pdfbound_outcome,
    /// The verdict of the chain's checksums.
    pub checksum: pdfbound_checksum,
    /// How many repairs there are.
    pub repairs: u64,
    /// Input consumed. Bytes after the end of the encoded data are not.
    pub input_bytes: u64,
    /// The size of the final output.
    pub output_bytes: u64,
    /// The sum of every filter's output, as charged to the budget.
    pub decoded_bytes: u64,
    /// The memory that the stream needs, the decoder's own included.
    pub peak_buffer_bytes: u64,
    /// Zeros, kept for later fields.
    pub reserved: [u64; 6],
}

/// Decodes one stream at a time, from input in pieces of any size.
pub struct pdfbound_decoder {
    decoder: Decoder<Workspace>,
    stream: Stream,
}

/// What a restart replaces.
struct Stream {
    budget: pdfbound_budget,
    count_only: bool,
    saw_last: bool,
    progress: Progress,
}

impl Stream {
    fn new(plan: &pdfbound_plan, budget: &pdfbound_budget) -> Self {
        let (budget, count_only) = (budget.clone(), plan.plan.is_count_only());
        Self { budget, count_only, saw_last: false, progress: Progress::default() }
    }
}

impl pdfbound_decoder {
    fn step(
        &mut self,
        input: &[u8],
        last: bool,
        output: &mut [MaybeUninit<u8>],
    ) -> Result<pdfbound_step, Failure> {
        let Self { decoder, stream } = self;
        stream.progress.check()?;
        if stream.saw_last && !last {
            return Err(Failure::Misuse("`last` must stay set once it has been set"));
        } else if output.is_empty() && !stream.count_only {
            return Err(Failure::Misuse("`output` must have room for at least one byte"));
        }
        stream.saw_last = last;
        let room = if stream.count_only { CHUNK_BYTES } else { output.len() };
        let (mut result, mut bytes) = (pdfbound_step::default(), &[][..]);
        stream.progress.advance(|| {
            let step = Decoder::step(decoder, &stream.budget.get(), input, last, room)?;
            (result.consumed, bytes) = (step.consumed, step.output);
            result.status = match step.status {
                Status::NeedsInput => PDFBOUND_NEEDS_INPUT,
                Status::Output => PDFBOUND_OUTPUT,
                Status::Done => PDFBOUND_DONE,
            };
            Ok(step.status == Status::Done)
        })?;
        fill(output, bytes)?;
        Ok(pdfbound_step { produced: bytes.len(), ..result })
    }
}

/// Makes a decoder that runs `plan` and charges `budget`, and allocates its whole workspace.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_decoder_new(
    plan: Option<&pdfbound_plan>,
    budget: Option<&pdfbound_budget>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_decoder>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let plan = required(plan, "plan")?;
        let stream = Stream::new(plan, required(budget, "budget")?);
        Ok(pdfbound_decoder { decoder: Decoder::new(&plan.plan, Workspace::new())?, stream })
    })
}

/// Starts on a new stream, however the last one ended. The workspace is reused, and grows if it
/// must.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_decoder_restart(
    decoder: Option<&mut pdfbound_decoder>,
    plan: Option<&pdfbound_plan>,
    budget: Option<&pdfbound_budget>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let pdfbound_decoder { decoder, stream } = required(decoder, "decoder")?;
        let plan = required(plan, "plan")?;
        *stream = Stream::new(plan, required(budget, "budget")?);
        Ok(stream.progress.advance(|| decoder.restart(&plan.plan).map(|()| false))?)
    })
}

/// Decodes until there is output, the input runs out or the stream ends. The budget bounds the
/// time. `last` is nonzero when `input` is all that is left, and must then stay so. `room` is at
/// least 1, unless the plan only counts. Output is provisional until the status is PDFBOUND_DONE.
/// Misuse leaves the decoder as it was; every other failure is final.
///
/// # Safety
/// `input` points to `len` bytes, and `output` to `room` other bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_decoder_step(
    decoder: Option<&mut pdfbound_decoder>,
    input: *const u8,
    len: usize,
    last: u32,
    output: *mut u8,
    room: usize,
    result: Option<&mut MaybeUninit<pdfbound_step>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let result = required(result, "result")?.write(pdfbound_step::default());
        // SAFETY: the caller vouches for `len` bytes during this call.
        let input = unsafe { array(input, len, "input") }?;
        // SAFETY: the caller vouches for `room` bytes, apart from the input, during this call.
        let output = unsafe { buffer(output, room, "output") }?;
        *result = required(decoder, "decoder")?.step(input, last != 0, output)?;
        Ok(())
    })
}

/// The account so far. It stays readable after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_decoder_report(
    decoder: Option<&pdfbound_decoder>,
    result: Option<&mut MaybeUninit<pdfbound_report>>,
) -> pdfbound_outcome {
    get(decoder, result, |pdfbound_decoder { decoder, stream }| {
        let report = decoder.report();
        Some(pdfbound_report {
            outcome: stream.progress.outcome(report.outcome()),
            checksum: checksum_number(report.checksum),
            repairs: report.repairs().count() as u64,
            input_bytes: report.input_bytes,
            output_bytes: report.output_bytes,
            decoded_bytes: report.decoded_bytes,
            peak_buffer_bytes: decoder.memory_bytes() as u64,
            reserved: [0; 6],
        })
    })
}

/// The repair at `place`, which is below the report's `repairs`.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_decoder_repair(
    decoder: Option<&pdfbound_decoder>,
    place: usize,
    result: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    get(decoder, result, |decoder| nth_repair(decoder.decoder.report().repairs(), place))
}

/// Frees the decoder and its workspace.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_decoder_free(decoder: Option<Box<pdfbound_decoder>>) {
    drop(decoder);
}
