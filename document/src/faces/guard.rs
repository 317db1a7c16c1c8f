//! The rules for a parser that reads the file itself, and has us decode its streams.

use super::{check, check_ranges};
use crate::error::Result;
use crate::read::io::lock;
use crate::{CheckOptions, CheckReport, Repair, Source, Task};
use pdfbound::Handle;
use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex};

/// The work that each byte of a file adds for streams that are asked for again. It lets a thousand pages
/// load a font anew that is all of the file.
const AGAIN_PER_FILE_BYTE: u64 = 4096;

/// Stands in front of a parser that reads the file itself. Call [`admit`](Self::admit) before the parser
/// starts, and decode each stream that it asks for under [`handle_for`](Self::handle_for). Clones share
/// everything.
///
/// ```
/// use pdfbound::{Filter, Handle, Settings};
/// use pdfbound_document::ParserGuard;
///
/// let file = &b"%PDF-1.7\n1 0 obj <</Type /Catalog>> endobj\ntrailer <</Root 1 0 R>>"[..];
/// let handle = Handle::new(Settings::default());
/// let guard = ParserGuard::new(handle.clone());
/// guard.admit(&file, b"")?;
///
/// for _ in 0..3 {
///     guard.handle_for(("AHx", b"6869>")).decode(&[Filter::named(b"AHx")?], b"6869>")?;
/// }
/// assert_eq!(handle.budget().decoded_bytes(), 2);
/// # Ok::<(), pdfbound_document::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ParserGuard {
    handle: Handle,
    options: CheckOptions,
    requests: Arc<Mutex<Requests>>,
}

#[derive(Debug, Default)]
struct Requests {
    /// Only an admission shows that equal streams are not many, which the parser would all keep.
    has_admitted: bool,
    /// A hash of each, under the set's own random key.
    seen: HashSet<u64>,
    /// The work that admitted files allow, until a request for the same stream needs it.
    unclaimed_work: u64,
}

impl ParserGuard {
    /// A guard that charges `handle`. It may admit any number of files.
    pub fn new(handle: Handle) -> Self {
        Self { handle, options: CheckOptions::of_guard(false), requests: Arc::default() }
    }

    /// Also refuses a file whose default colour space (ISO 32000-1, 8.6.5.6) is a separation or a DeviceN
    /// space. Such a file is sound, but it overflows the stack of a parser that applies the default to its
    /// own alternate, as PdfPig 0.1.15 does.
    #[must_use]
    pub fn refusing_default_tints(self) -> Self {
        Self { options: CheckOptions::of_guard(true), ..self }
    }

    /// Prices the file's drawing, and requires it to have one reading, as the check of an upload does.
    /// It gives the repairs of the file's structure. A limit trips the handle. `password` may be empty.
    ///
    /// It decodes only what the structure and the drawing depend on, with the settings' `max_decoded` and
    /// its work to itself. A damaged stream is the parser's to judge, but a file that does not open is
    /// refused. From then on the handle allows the file's size beyond its limit.
    pub fn admit(&self, source: &dyn Source, password: &[u8]) -> Result<Vec<Repair>> {
        let (size, own) = (source.size()?, self.handle_of_check());
        self.conclude(size, &own, check(source, &own, password, self.options))
    }

    /// As [`admit`](Self::admit), for a file of `size` bytes that is read by ranges.
    pub fn admit_ranges(&self, size: u64, password: &[u8]) -> Task<Vec<Repair>> {
        let (guard, own) = (self.clone(), self.handle_of_check());
        check_ranges(size, own.clone(), password, self.options)
            .and_then(move |report| guard.conclude(size, &own, report))
    }

    fn handle_of_check(&self) -> Handle {
        self.handle.already_paid(u64::MAX).child(self.handle.settings().max_decoded())
    }

    fn conclude(&self, size: u64, own: &Handle, report: CheckReport) -> Result<Vec<Repair>> {
        let admission = report.into_admission();
        if let Err(refusal) = &admission {
            if let Some(limit) = refusal.limit() {
                self.handle.latch(limit);
            }
            return admission;
        }
        self.handle.budget().allow_work(own.budget().work());
        let mut requests = lock(&self.requests);
        requests.has_admitted = true;
        requests.seen.clear();
        let work = size.saturating_mul(AGAIN_PER_FILE_BYTE);
        requests.unclaimed_work = requests.unclaimed_work.saturating_add(work);
        admission
    }

    /// The handle to decode a stream under. `request` is all that decides the output: the filters with
    /// their parameters, and the raw data. If the same request has been made since the last file was
    /// admitted, its bytes are work, and not decoded bytes.
    pub fn handle_for(&self, request: impl Hash) -> Handle {
        let hasher = lock(&self.requests).seen.hasher().clone();
        let hash = hasher.hash_one(request);
        let mut requests = lock(&self.requests);
        if !requests.has_admitted || requests.seen.insert(hash) {
            return self.handle.clone();
        }
        self.handle.budget().allow_work(std::mem::take(&mut requests.unclaimed_work));
        self.handle.seeking()
    }
}
