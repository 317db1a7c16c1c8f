//! Work that names the ranges of a file that it needs, and then holds its answer.
//!
//! A task is working, then answered or failed. Only a reader's task goes back to working, for its
//! next chunk.

use crate::answer::{Answer, pdfbound_answer};
use crate::boundary::{array, call, check_flags, create, get, required};
use crate::budget::pdfbound_budget;
use crate::error::{Failure, PANICKED, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use crate::plan::{PDFBOUND_LENIENT, parse_filters};
use crate::pull::pdfbound_range;
use pdfbound::{Handle, Outcome};
use pdfbound_document::{Error, Step, Task};
use std::ffi::c_char;
use std::mem::{self, MaybeUninit};
use std::ops::Range;

/// One question about a file or a stream, and its answer.
pub struct pdfbound_task(State);

enum State {
    Working(Task<Result<Answer, Error>>),
    Answered(Answer),
    Failed(Error),
}

impl pdfbound_task {
    pub(crate) fn new<T: 'static>(
        task: Task<T>,
        answer: impl FnOnce(T) -> Result<Answer, Error> + Send + 'static,
    ) -> Self {
        Self(State::Working(task.map(answer)))
    }

    pub(crate) fn answer(&self) -> Result<&Answer, Failure> {
        match &self.0 {
            State::Working(_) => Err(Failure::Misuse("the task is not done; step it until it is")),
            State::Answered(answer) => Ok(answer),
            State::Failed(error) => Err(error.clone().into()),
        }
    }

    /// Takes the state out. If the caller unwinds, the task stays failed.
    fn take(&mut self) -> State {
        mem::replace(&mut self.0, State::Failed(PANICKED.into()))
    }

    /// The range that it wants, which is empty at a pause, or `None` once it is answered.
    fn step(&mut self) -> Result<Option<Range<u64>>, Failure> {
        let mut wanted = None;
        self.0 = match self.take() {
            State::Working(mut task) => match task.step() {
                Ok(Step::Read(range)) => {
                    wanted = Some(range);
                    State::Working(task)
                }
                Ok(Step::Paused) => {
                    wanted = Some(0..0);
                    State::Working(task)
                }
                Ok(Step::Done(Ok(answer))) => State::Answered(answer),
                Ok(Step::Done(Err(error))) | Err(error) => State::Failed(error),
            },
            ended @ (State::Answered(_) | State::Failed(_)) => ended,
        };
        match &self.0 {
            State::Failed(error) => Err(error.clone().into()),
            State::Working(_) | State::Answered(_) => Ok(wanted),
        }
    }

    fn feed(&mut self, input: &[u8]) -> Result<(), Failure> {
        match &mut self.0 {
            State::Working(task) => task.feed(input),
            State::Answered(_) => return Err(Failure::Misuse("the task is done")),
            State::Failed(error) => return Err(error.clone().into()),
        }
        Ok(())
    }
}

/// Decodes a stream that is in memory, up to the settings' `max_stream`. `flags` is 0 for the
/// settings' mode, or PDFBOUND_LENIENT. The task that it gives is done, and its answer has the data.
/// Any limit trips the budget, so `pdfbound_budget_check` reports it even if a parser swallows the
/// failure.
///
/// # Safety
/// `filters` is as for `pdfbound_plan_new`, and `input` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_decode(
    budget: Option<&pdfbound_budget>,
    filters: *const *const c_char,
    count: usize,
    flags: u32,
    input: *const u8,
    len: usize,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        // SAFETY: the caller vouches for `count` strings and `len` bytes during this call.
        let (filters, input) =
            unsafe { (parse_filters(filters, count)?, array(input, len, "input")?) };
        decoded(budget, flags, |handle| handle.decode(&filters, input))
    })
}

/// As `pdfbound_decode`, with a `max_stream` for this call alone, such as an image's size. A stream
/// over it fails as PDFBOUND_OBJECT_SIZE_LIMIT, but does not trip the budget.
///
/// # Safety
/// As for `pdfbound_decode`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_decode_up_to(
    budget: Option<&pdfbound_budget>,
    filters: *const *const c_char,
    count: usize,
    flags: u32,
    input: *const u8,
    len: usize,
    max_stream: u64,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        // SAFETY: the caller vouches for `count` strings and `len` bytes during this call.
        let (filters, input) =
            unsafe { (parse_filters(filters, count)?, array(input, len, "input")?) };
        decoded(budget, flags, |handle| handle.decode_up_to(&filters, input, max_stream))
    })
}

/// The finished task of a `decode` under `budget`, in the mode that `flags` asks for.
fn decoded(
    budget: Option<&pdfbound_budget>,
    flags: u32,
    decode: impl FnOnce(&Handle) -> Result<pdfbound::streams::Decoded, pdfbound::Error>,
) -> Result<pdfbound_task, Failure> {
    let handle = required(budget, "budget")?.handle();
    check_flags(flags, PDFBOUND_LENIENT)?;
    let mut settings = *handle.settings();
    if flags & PDFBOUND_LENIENT != 0 {
        settings = settings.to_builder().lenient(true).build().map_err(Failure::Settings)?;
    }
    let decoded = decode(&handle.with_settings(settings))?;
    Ok(pdfbound_task(State::Answered(Answer::Decoded(Box::new(decoded)))))
}

/// Works until it needs bytes of the file, at most 1 MiB, or is done. After a few milliseconds it
/// asks for an empty range, so that an event loop can have a turn. A failure is final.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_task_step(
    task: Option<&mut pdfbound_task>,
    result: Option<&mut MaybeUninit<pdfbound_range>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let result = required(result, "result")?.write(None.into());
        *result = required(task, "task")?.step()?.into();
        Ok(())
    })
}

/// Takes the first bytes of the range that the last step asked for, as few as one. None, or more
/// than were asked for, fail the read as PDFBOUND_IO_ERROR, which a later step or a check's report
/// says. For an empty range it does nothing.
///
/// # Safety
/// `input` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_task_feed(
    task: Option<&mut pdfbound_task>,
    input: *const u8,
    len: usize,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    // SAFETY: the caller vouches for `len` bytes during this call.
    call(error, || required(task, "task")?.feed(unsafe { array(input, len, "input") }?))
}

/// Steps and feeds until the task is done, for a file that is all in memory.
///
/// # Safety
/// `file` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_task_run(
    task: Option<&mut pdfbound_task>,
    file: *const u8,
    len: usize,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let task = required(task, "task")?;
        // SAFETY: the caller vouches for `len` bytes during this call.
        let file = unsafe { array(file, len, "file") }?;
        let inside = |offset: u64| offset.min(len as u64) as usize;
        while let Some(range) = task.step()? {
            task.feed(&file[inside(range.start)..inside(range.end)])?;
        }
        Ok(())
    })
}

/// Sets the task of `pdfbound_document_reader`, once it is done, to work on the next chunk of at
/// most 64 KiB. An empty chunk says that the stream has ended well, and until then the chunks are
/// provisional.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_task_next_chunk(
    task: Option<&mut pdfbound_task>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let task = required(task, "task")?;
        task.answer()?;
        match task.take() {
            State::Answered(Answer::Chunk(document, reader)) => {
                let read = document.read(reader);
                *task = pdfbound_task::new(read, |reader| Ok(Answer::Chunk(document, reader)));
                Ok(())
            }
            other => {
                task.0 = other;
                Err(Failure::Misuse("the task is not from `pdfbound_document_reader`"))
            }
        }
    })
}

/// What the task came to. It is readable after a failure too.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_task_answer(
    task: Option<&mut pdfbound_task>,
    result: Option<&mut MaybeUninit<pdfbound_answer>>,
) -> pdfbound_outcome {
    get(task.as_deref(), result, |task| {
        Some(match &task.0 {
            State::Working(_) => pdfbound_answer::empty(Outcome::InvalidUse),
            State::Answered(answer) => answer.view(),
            State::Failed(error) => pdfbound_answer::of_failure(error),
        })
    })
}

/// The repair at `place`, which is below the answer's `repairs`.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_task_repair(
    task: Option<&mut pdfbound_task>,
    place: usize,
    result: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    get(task.as_deref(), result, |task| {
        task.answer().ok()?.repairs().get(place).map(pdfbound_error::of_document_repair)
    })
}

/// Frees the task and its answer. One that is not done is abandoned, and its document stays usable.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_task_free(task: Option<Box<pdfbound_task>>) {
    drop(task);
}
