//! The block of memory through which every call takes its input and gives its answer.

use crate::budget::Budgets;
use crate::lease::Lease;
use crate::spelling;
use pdfbound::outcomes::Repair;
use pdfbound::{Error, Outcome};
use std::fmt::Display;
use std::io::{Cursor, Write};

const BYTES: usize = 32 * 1024;

/// Why a call returned. `js/module.ts` has the same numbers.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Status {
    /// The work ended well.
    Done,
    /// The reply locates a chunk, which lasts until the next call.
    Output,
    /// The input is used up.
    NeedsInput,
    /// The turn is over: let the event loop run, and call again.
    Paused,
    /// The work ended in the fault that the reply's text describes.
    Failed,
}

/// A place in linear memory.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Span(f64, f64);

impl Span {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        Self(bytes.as_ptr().expose_provenance() as f64, bytes.len() as f64)
    }
}

/// The numbers that calls answer with. Each call sets only those that apply to it.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Reply {
    pub(crate) consumed: f64,
    pub(crate) output: Span,
    pub(crate) wanted_start: f64,
    pub(crate) wanted_end: f64,
    /// The length of the text at the start of the bytes: a line for each fault or repair.
    text: f64,
    pub(crate) checksum: Span,
    pub(crate) stops_at: Span,
    pub(crate) access: Span,
    pub(crate) input_bytes: f64,
    pub(crate) output_bytes: f64,
    pub(crate) decoded_bytes: f64,
    pub(crate) peak_buffer_bytes: f64,
    pub(crate) passes: f64,
    pub(crate) used_bytes: f64,
    pub(crate) redecoded_bytes: f64,
}

/// Shared by all work, so nothing in it outlasts a call. `js/module.ts` mirrors the layout.
#[repr(C)]
pub struct Exchange {
    pub(crate) bytes: [u8; BYTES],
    pub(crate) reply: Reply,
    pub(crate) budgets: Budgets,
}

const _: () = assert!(size_of::<Reply>() == 19 * size_of::<f64>());

impl Exchange {
    /// The value, or `None` with the error described.
    pub(crate) fn attempt<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }

    pub(crate) fn fail(&mut self, error: Error) {
        self.reply.text = 0.0;
        let mut message = error.without_setting().to_string();
        if let Some((setting, value)) = error.setting() {
            message.push_str("; ");
            // Writing to a string cannot fail.
            let _ = setting.advise(spelling::option(setting.name()), value, &mut message);
        }
        self.add_line(error.outcome(), Some(error), error.is_repairable(), &message);
    }

    pub(crate) fn refuse(&mut self, outcome: Outcome, message: &dyn Display) {
        self.reply.text = 0.0;
        self.add_line(outcome, None, false, message);
    }

    pub(crate) fn list_repairs(&mut self, repairs: &mut dyn Iterator<Item = Repair>) {
        self.reply.text = 0.0;
        for repair in repairs {
            self.add_line(Outcome::Repaired, Some(repair.fault()), repair.loses_data(), &repair);
        }
    }

    /// The fields are those that `js/error.ts` reads, with -1 for a number that is absent.
    fn add_line(&mut self, outcome: Outcome, at: Option<Error>, flag: bool, message: &dyn Display) {
        let stage = at.and_then(|error| error.stage());
        let (stage, filter) = stage.map_or((-1, ""), |(stage, filter)| (stage as i64, filter));
        let offset = at.and_then(|error| error.offset()).map_or(-1, |offset| offset as i64);
        let (code, flag) = (outcome.code(), i64::from(flag));
        let mut text = Cursor::new(&mut self.bytes[self.reply.text as usize..]);
        // Only a message that quotes a huge filter name can overflow, and it is just cut short.
        let _ = writeln!(text, "{code}\t{stage}\t{filter}\t{offset}\t{flag}\t{message}");
        self.reply.text += text.position() as f64;
    }
}

/// Sets the module up. Call it once, before anything else.
#[unsafe(no_mangle)]
pub extern "C" fn start() -> Box<Exchange> {
    Lease::prepare();
    Box::new(Exchange { bytes: [0; BYTES], reply: Reply::default(), budgets: Budgets::default() })
}
