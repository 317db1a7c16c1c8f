//! A whole file: opening it, the questions that it answers, and the check. Each is a task.

use crate::answer::Answer;
use crate::boundary::{array, check_flags, create, get, required};
use crate::budget::pdfbound_budget;
use crate::error::{Failure, pdfbound_error};
use crate::json::Spelt;
use crate::outcome::pdfbound_outcome;
use crate::task::pdfbound_task;
use ::pdfbound_document::{CheckOptions, RangeDocument, check_ranges};
use std::mem::MaybeUninit;

/// A check's flag, for files from strangers: as `pdfbound check --upload`.
pub const PDFBOUND_CHECK_UPLOAD: u32 = 1;
/// A check's flag: count without producing bytes where nothing needs them.
pub const PDFBOUND_CHECK_SIZE_ONLY: u32 = 2;
/// A check's flag: hash each stream's output.
pub const PDFBOUND_CHECK_SHA256: u32 = 4;

/// An open PDF file, of which it keeps at most 4 MiB. It runs one task at a time: a task that is
/// stepped while another is half way fails with PDFBOUND_INVALID_USE.
pub struct pdfbound_document(RangeDocument);

/// What is known of a document so far.
#[repr(C)]
pub struct pdfbound_facts {
    /// How many repairs its table and the objects that were read have needed: at most 101.
    pub repairs: u64,
    /// 1 if the file is encrypted.
    pub is_encrypted: u32,
    /// Zeros, kept for later fields.
    pub reserved: [u32; 9],
    /// The bytes that its lookups have decoded, with those that an index decoded again.
    pub lookup_bytes: u64,
    /// The most memory that its lookups have used at once: decoder, objects and indexes.
    pub peak_buffer_bytes: u64,
}

fn options(flags: u32) -> Result<CheckOptions, Failure> {
    check_flags(flags, PDFBOUND_CHECK_UPLOAD | PDFBOUND_CHECK_SIZE_ONLY | PDFBOUND_CHECK_SHA256)?;
    Ok(CheckOptions::default()
        .upload(flags & PDFBOUND_CHECK_UPLOAD != 0)
        .size_only(flags & PDFBOUND_CHECK_SIZE_ONLY != 0)
        .sha256(flags & PDFBOUND_CHECK_SHA256 != 0))
}

/// Starts to check a file of `size` bytes: to decode every stream, keep nothing, and report. The
/// answer has the verdict as its `outcome`, and the command line's JSON without the key `file`, and
/// with an `advice` beside each `error` that has one. The steps succeed even if the file is
/// refused. The password may be empty.
///
/// # Safety
/// `password` points to `password_len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_check(
    budget: Option<&pdfbound_budget>,
    size: u64,
    password: *const u8,
    password_len: usize,
    flags: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let handle = required(budget, "budget")?.handle().clone();
        // SAFETY: the caller vouches for `password_len` bytes during this call.
        let password = unsafe { array(password, password_len, "password") }?;
        let check = check_ranges(size, handle, password, options(flags)?);
        Ok(pdfbound_task::new(check, Answer::of_report))
    })
}

/// Starts to open a file of `size` bytes: to read its cross-reference data, or to scan for objects
/// if that is broken. The password is the user's or the owner's, as it is typed, and may be empty.
/// All later work on the document is charged to `budget`.
///
/// # Safety
/// `password` points to `password_len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_document_open(
    budget: Option<&pdfbound_budget>,
    size: u64,
    password: *const u8,
    password_len: usize,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let handle = required(budget, "budget")?.handle().clone();
        // SAFETY: the caller vouches for `password_len` bytes during this call.
        let password = unsafe { array(password, password_len, "password") }?;
        let open = RangeDocument::open(size, handle, password);
        Ok(pdfbound_task::new(open, |document| Ok(Answer::Document(document))))
    })
}

/// A handle to the document that the task of `pdfbound_document_open` has opened.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_task_document(
    task: Option<&mut pdfbound_task>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_document>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || match required(task, "task")?.answer()? {
        Answer::Document(document) => Ok(pdfbound_document(document.clone())),
        _ => Err(Failure::Misuse("the task is not from `pdfbound_document_open`")),
    })
}

/// Asks for the newest trailer dictionary with a /Root, as JSON. It is null if a rebuilt file has
/// none.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_trailer(
    document: Option<&pdfbound_document>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let task = required(document, "document")?.0.trailer();
        Ok(pdfbound_task::new(task, |value| Answer::of_json(&Spelt(&value))))
    })
}

/// Asks for an object, wherever it is, as JSON with its strings decrypted. For a stream it is the
/// dictionary, and for an object that the file lacks it is null.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_value(
    document: Option<&pdfbound_document>,
    number: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let task = required(document, "document")?.0.value(number);
        Ok(pdfbound_task::new(task, |value| Answer::of_json(&Spelt(&value))))
    })
}

/// Asks for an object's text as the file spells it, up to the settings' `max_object`. Strings in the
/// body of an encrypted file are still encrypted.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_text(
    document: Option<&pdfbound_document>,
    number: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let task = required(document, "document")?.0.text(number);
        Ok(pdfbound_task::new(task, |text| Ok(Answer::Text(text))))
    })
}

/// Asks for the numbers of all streams in the order of the file, as a JSON array. It reads every
/// object that is not in an object stream.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_stream_numbers(
    document: Option<&pdfbound_document>,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let task = required(document, "document")?.0.stream_numbers();
        Ok(pdfbound_task::new(task, |numbers| Answer::of_json(&numbers)))
    })
}

/// Asks for a stream's data, decrypted and decoded, up to the settings' `max_stream`.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_data(
    document: Option<&pdfbound_document>,
    number: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let task = required(document, "document")?.0.data(number);
        Ok(pdfbound_task::new(task, |data| Ok(Answer::Data(data))))
    })
}

/// Finds a stream, to be decoded in fixed memory by `pdfbound_task_next_chunk`. The first answer has
/// `stops_at`, and no bytes. The document may run other tasks between chunks.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_reader(
    document: Option<&pdfbound_document>,
    number: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let document = required(document, "document")?.0.clone();
        let task = document.reader(number);
        Ok(pdfbound_task::new(task, |reader| Ok(Answer::Chunk(document, reader))))
    })
}

/// Asks for the decoded size of a stream that is an image, without decoding its pixels. Past the
/// settings' `max_image` the task fails with PDFBOUND_IMAGE_SIZE_LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_image(
    document: Option<&pdfbound_document>,
    number: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let task = required(document, "document")?.0.image(number);
        Ok(pdfbound_task::new(task, |image| Ok(Answer::Image(image))))
    })
}

/// As `pdfbound_check`, for a file that is open.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_check(
    document: Option<&pdfbound_document>,
    flags: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let task = required(document, "document")?.0.check(options(flags)?);
        Ok(pdfbound_task::new(task, Answer::of_report))
    })
}

/// What is known as of the last task that ended.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_facts(
    document: Option<&pdfbound_document>,
    result: Option<&mut MaybeUninit<pdfbound_facts>>,
) -> pdfbound_outcome {
    get(document, result, |pdfbound_document(document)| {
        Some(pdfbound_facts {
            repairs: document.repairs().len() as u64,
            is_encrypted: document.is_encrypted().into(),
            reserved: [0; 9],
            lookup_bytes: document.lookup_bytes(),
            peak_buffer_bytes: document.peak_buffer_bytes(),
        })
    })
}

/// The repair at `place`, which is below the facts' `repairs`. A stream's repairs come with its data.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_repair(
    document: Option<&pdfbound_document>,
    place: usize,
    result: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    get(document, result, |pdfbound_document(document)| {
        document.repairs().get(place).map(pdfbound_error::of_document_repair)
    })
}

/// Frees the handle. Its tasks keep the document until they are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_document_free(document: Option<Box<pdfbound_document>>) {
    drop(document);
}
