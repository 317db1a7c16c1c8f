//! Starts each kind of call. An open document is the finished [`Call`] that opened it, and a stream
//! under way is the one that read its last chunk.

use crate::call::{Call, Input, Kept};
use crate::tape::Tape;
use pdfbound::limits::SettingsBuilder;
use pdfbound::{Handle, Settings};
use pdfbound_document::{CheckOptions, RangeDocument, StreamReader, check_ranges};

/// The sizes that a caller may set, in the order of `js/document/options.ts`.
const SIZES: [fn(SettingsBuilder, u64) -> SettingsBuilder; 15] = [
    SettingsBuilder::max_decoded,
    SettingsBuilder::max_stream,
    SettingsBuilder::max_object,
    SettingsBuilder::max_lookup,
    SettingsBuilder::max_image,
    SettingsBuilder::index_memory,
    SettingsBuilder::max_operations,
    SettingsBuilder::max_steps,
    SettingsBuilder::max_text,
    SettingsBuilder::max_page_text,
    SettingsBuilder::max_nesting,
    SettingsBuilder::max_saves,
    SettingsBuilder::max_codes,
    SettingsBuilder::max_values,
    SettingsBuilder::max_pixels,
];

/// `sizes` has an `f64` for each of [`SIZES`], which is negative for the default.
fn with_handle(sizes: &Input, lenient: bool, start: impl FnOnce(Handle) -> Box<Call>) -> Box<Call> {
    let mut builder = Settings::builder().lenient(lenient);
    for (set, &bytes) in SIZES.iter().zip(sizes.0.as_chunks().0) {
        let size = f64::from_le_bytes(bytes);
        if size >= 0.0 {
            builder = set(builder, size as u64);
        }
    }
    match builder.build() {
        Ok(settings) => start(Handle::without_deadline(settings.max_decoded(), settings)),
        Err(mut error) => {
            error.setting = crate::spelling::option(error.setting);
            Call::misused(error.to_string())
        }
    }
}

fn with_document(opened: &Call, start: impl FnOnce(&RangeDocument) -> Box<Call>) -> Box<Call> {
    match &opened.kept {
        Kept::Document(document) => start(document),
        Kept::Nothing | Kept::Stream(_) => Call::misused("no document is open".into()),
    }
}

fn check_options(upload: bool, size_only: bool, sha256: bool) -> CheckOptions {
    CheckOptions::default().upload(upload).size_only(size_only).sha256(sha256)
}

/// Checks a file of `size` bytes, whether it opens or not.
#[unsafe(no_mangle)]
pub extern "C" fn file_check(
    size: f64,
    sizes: Box<Input>,
    lenient: bool,
    password: Box<Input>,
    upload: bool,
    size_only: bool,
    sha256: bool,
) -> Box<Call> {
    let options = check_options(upload, size_only, sha256);
    with_handle(&sizes, lenient, |handle| {
        Call::answering(check_ranges(size as u64, handle, &password.0, options), Tape::check_report)
    })
}

/// Opens a file of `size` bytes, and keeps the document.
#[unsafe(no_mangle)]
pub extern "C" fn file_open(
    size: f64,
    sizes: Box<Input>,
    lenient: bool,
    password: Box<Input>,
) -> Box<Call> {
    with_handle(&sizes, lenient, |handle| {
        let task = RangeDocument::open(size as u64, handle, &password.0);
        Call::keeping(task.map(|document| (Tape::of(Tape::null), Kept::Document(document.into()))))
    })
}

/// How many references to references are followed in a row.
#[unsafe(no_mangle)]
pub extern "C" fn reference_max_hops() -> usize {
    pdfbound_document::Reference::MAX_HOPS
}

/// The bytes charged to the document so far.
#[unsafe(no_mangle)]
pub extern "C" fn document_decoded_bytes(opened: &Call) -> Box<Call> {
    with_document(opened, |document| {
        Call::answered(Tape::of(|tape| tape.number(document.handle().budget().decoded_bytes())))
    })
}

/// Whether the document is encrypted, and its repairs so far.
#[unsafe(no_mangle)]
pub extern "C" fn document_state(opened: &Call) -> Box<Call> {
    with_document(opened, |document| Call::answered(Tape::of(|tape| tape.state(document))))
}

/// The trailer's dictionary.
#[unsafe(no_mangle)]
pub extern "C" fn document_trailer(opened: &Call) -> Box<Call> {
    with_document(opened, |document| Call::answering(document.trailer(), Tape::value))
}

/// Object `number`, parsed.
#[unsafe(no_mangle)]
pub extern "C" fn document_value(opened: &Call, number: u32) -> Box<Call> {
    with_document(opened, |document| Call::answering(document.value(number), Tape::value))
}

/// The decoded data of stream `number`.
#[unsafe(no_mangle)]
pub extern "C" fn document_data(opened: &Call, number: u32) -> Box<Call> {
    with_document(opened, |document| Call::answering(document.data(number), Tape::data))
}

/// The size of stream `number`, if it is an image.
#[unsafe(no_mangle)]
pub extern "C" fn document_image(opened: &Call, number: u32) -> Box<Call> {
    with_document(opened, |document| {
        Call::answering(document.image(number), |tape, image| tape.optional(image, Tape::image))
    })
}

/// The numbers of all streams.
#[unsafe(no_mangle)]
pub extern "C" fn document_stream_numbers(opened: &Call) -> Box<Call> {
    with_document(opened, |document| {
        Call::answering(document.stream_numbers(), |tape, numbers| {
            tape.array(numbers, |tape, number| tape.number(number.into()));
        })
    })
}

/// Checks the document.
#[unsafe(no_mangle)]
pub extern "C" fn document_check(
    opened: &Call,
    upload: bool,
    size_only: bool,
    sha256: bool,
) -> Box<Call> {
    let options = check_options(upload, size_only, sha256);
    with_document(opened, |document| Call::answering(document.check(options), Tape::check_report))
}

/// Sets stream `number` up, and keeps it.
#[unsafe(no_mangle)]
pub extern "C" fn document_reader(opened: &Call, number: u32) -> Box<Call> {
    let keep = |stream| (Tape::of(Tape::null), Kept::Stream(stream));
    with_document(opened, |document| Call::keeping(document.reader(number).map(keep)))
}

/// Takes the stream that `previous` has kept, and decodes its next chunk.
#[unsafe(no_mangle)]
pub extern "C" fn document_read(opened: &Call, previous: Box<Call>) -> Box<Call> {
    let Kept::Stream(stream) = previous.kept else {
        return Call::misused("no stream is under way".into());
    };
    let keep = |stream: StreamReader| (Tape::of(|tape| tape.chunk(&stream)), Kept::Stream(stream));
    with_document(opened, |document| Call::keeping(document.read(stream).map(keep)))
}
