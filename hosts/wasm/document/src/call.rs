//! Drives a call to its end.

use crate::tape::Tape;
use pdfbound::Outcome;
use pdfbound_document::{RangeDocument, Step, StreamReader, Task};
use std::io;

/// Why a step returned. `js/document/module.ts` has the same numbers.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Status {
    /// The tape has the result.
    Done,
    /// The tape has the start and end of a range of the file: feed it, and step again.
    NeedsInput,
    /// The turn is over: let the event loop run, and step again.
    Paused,
    /// The tape has the fault.
    Failed,
}

/// What a call leaves behind for later calls.
pub(crate) enum Kept {
    Nothing,
    Document(Box<RangeDocument>),
    Stream(StreamReader),
}

/// Work on a file, and then its result.
pub struct Call {
    /// None if the call was over from the start.
    task: Option<Task<(Tape, Kept)>>,
    /// The status of a call with no task.
    ended: Status,
    tape: Tape,
    pub(crate) kept: Kept,
}

impl Call {
    fn new(task: Option<Task<(Tape, Kept)>>, ended: Status, tape: Tape) -> Box<Self> {
        Box::new(Self { task, ended, tape, kept: Kept::Nothing })
    }

    /// A call that answers with what `write` makes of the task's result.
    pub(crate) fn answering<T: 'static>(task: Task<T>, write: fn(&mut Tape, T)) -> Box<Self> {
        Self::keeping(task.map(move |result| (Tape::of(|tape| write(tape, result)), Kept::Nothing)))
    }

    pub(crate) fn keeping(task: Task<(Tape, Kept)>) -> Box<Self> {
        Self::new(Some(task), Status::Failed, Tape::default())
    }

    pub(crate) fn answered(tape: Tape) -> Box<Self> {
        Self::new(None, Status::Done, tape)
    }

    pub(crate) fn misused(message: String) -> Box<Self> {
        let tape = Tape::of(|tape| tape.failure(Outcome::InvalidUse, message, None));
        Self::new(None, Status::Failed, tape)
    }
}

/// Bytes on their way in. The call that takes them frees them.
pub struct Input(pub(crate) Vec<u8>);

/// Makes room for `len` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn input_new(len: usize) -> Box<Input> {
    Box::new(Input(vec![0; len]))
}

/// Where to write the bytes.
#[unsafe(no_mangle)]
pub extern "C" fn input_address(input: &mut Input) -> *mut u8 {
    input.0.as_mut_ptr()
}

/// Works for at most one turn.
#[unsafe(no_mangle)]
pub extern "C" fn call_step(call: &mut Call) -> Status {
    let Some(task) = &mut call.task else { return call.ended };
    match task.step() {
        Ok(Step::Done((tape, kept))) => {
            call.tape = tape;
            call.kept = kept;
            Status::Done
        }
        Ok(Step::Read(range)) => {
            call.tape = Tape::of(|tape| tape.array(vec![range.start, range.end], Tape::number));
            Status::NeedsInput
        }
        Ok(Step::Paused) => Status::Paused,
        Err(error) => {
            call.tape = Tape::of(|tape| tape.error(&error));
            Status::Failed
        }
    }
}

/// Where the tape of the last step begins. It lasts until the next.
#[unsafe(no_mangle)]
pub extern "C" fn call_tape(call: &Call) -> *const f64 {
    call.tape.numbers.as_ptr()
}

/// Gives the first bytes of the range that the last step asked for.
#[unsafe(no_mangle)]
pub extern "C" fn call_feed(call: &mut Call, bytes: Box<Input>) {
    if let Some(task) = &mut call.task {
        task.feed(&bytes.0);
    }
}

/// Says, in UTF-8, why that range cannot be read.
#[unsafe(no_mangle)]
pub extern "C" fn call_fail(call: &mut Call, why: Box<Input>) {
    if let Some(task) = &mut call.task {
        task.fail(io::Error::other(String::from_utf8_lossy(&why.0)));
    }
}

/// Frees a call, ended or not, with what it has kept.
#[unsafe(no_mangle)]
pub extern "C" fn call_free(call: Box<Call>) {
    drop(call);
}
