//! A whole file, which is read through Python's `read(offset, length)`.

use crate::budget::{Budget, Pace};
use crate::decode::Decoded;
use crate::failure::{Failure, Result, keyword};
use crate::values::to_python;
use pdfbound::{Cause, Handle, Outcome};
use pdfbound_document::{
    CheckOptions, CheckReport, RangeDocument, Repair, Step, StreamReader, Task, check_ranges,
};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::sync::{Mutex, PoisonError};

/// Runs `task` to its end. An exception of `read`, or of a signal handler, abandons it.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    mut task: Task<T>,
    read: &Py<PyAny>,
    after_each_step: impl Fn() + Send,
) -> Result<T> {
    py.detach(move || {
        let mut pace = Pace::new();
        loop {
            match task.step()? {
                Step::Done(result) => return Ok(result),
                Step::Paused => {}
                Step::Read(range) => Python::attach(|py| {
                    let bytes = read.bind(py).call1((range.start, range.end - range.start))?;
                    task.feed(bytes.cast::<PyBytes>()?.as_bytes());
                    PyResult::Ok(())
                })?,
            }
            after_each_step();
            pace.keep()?;
        }
    })
}

/// As [`run`], for a document that stays open: its `handle` has no deadline, and each call has one.
fn run_in_time<T: Send + 'static>(
    py: Python<'_>,
    task: Task<T>,
    read: &Py<PyAny>,
    handle: &Handle,
) -> Result<T> {
    let call = handle.child_with(*handle.settings());
    run(py, task, read, || {
        if let Err(limit) = call.budget().check() {
            handle.latch(limit);
        }
    })
}

/// `upload`, `size_only` and `sha256`.
type Options = (bool, bool, bool);

fn check_options((upload, size_only, sha256): Options) -> CheckOptions {
    CheckOptions::default().upload(upload).size_only(size_only).sha256(sha256)
}

fn json(mut report: CheckReport) -> Result<String> {
    report.respell(keyword);
    serde_json::to_string(&report)
        .map_err(|error| Failure::new(Outcome::WorkerFailed, error.to_string()))
}

fn texts(repairs: impl IntoIterator<Item = Repair>) -> Vec<String> {
    repairs.into_iter().map(|repair| repair.to_string()).collect()
}

/// The report on a file, as JSON.
#[pyfunction]
pub fn check(
    py: Python<'_>,
    budget: &Budget,
    size: u64,
    read: Py<PyAny>,
    password: &[u8],
    options: Options,
) -> Result<String> {
    let task = check_ranges(size, budget.0.clone(), password, check_options(options));
    json(run(py, task, &read, || {})?)
}

/// The report on a file that could not be read: because `budget` has tripped, or else for `why`.
#[pyfunction]
pub fn unreadable(budget: &Budget, why: String) -> Result<String> {
    json(CheckReport::refused(&match budget.0.budget().check() {
        Ok(()) => pdfbound_document::Error::from(std::io::Error::other(why)),
        Err(limit) => limit.into(),
    }))
}

#[pyclass(frozen, module = "pdfbound._native")]
pub struct Document {
    inner: RangeDocument,
    read: Py<PyAny>,
}

/// A stream that is being read. It is empty while a read has it, and after one has failed.
#[pyclass(frozen, module = "pdfbound._native")]
pub struct Chunks(Mutex<Option<StreamReader>>);

impl Chunks {
    fn replace(&self, reader: Option<StreamReader>) -> Option<StreamReader> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), reader)
    }
}

impl Document {
    fn run<T: Send + 'static>(&self, py: Python<'_>, task: Task<T>) -> Result<T> {
        run_in_time(py, task, &self.read, self.inner.handle())
    }
}

#[pymethods]
impl Document {
    #[new]
    fn new(
        py: Python<'_>,
        budget: &Budget,
        size: u64,
        read: Py<PyAny>,
        password: &[u8],
    ) -> Result<Self> {
        let settings = *budget.0.settings();
        let handle = Handle::without_deadline(settings.max_decoded(), settings);
        let task = RangeDocument::open(size, handle.clone(), password);
        Ok(Self { inner: run_in_time(py, task, &read, &handle)?, read })
    }

    fn decoded_bytes(&self) -> u64 {
        self.inner.handle().budget().decoded_bytes()
    }

    fn encrypted(&self) -> bool {
        self.inner.is_encrypted()
    }

    fn lookup_bytes(&self) -> u64 {
        self.inner.lookup_bytes()
    }

    fn peak_buffer_bytes(&self) -> u64 {
        self.inner.peak_buffer_bytes()
    }

    fn repairs(&self) -> Vec<String> {
        texts(self.inner.repairs())
    }

    fn trailer<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(to_python(py, &self.run(py, self.inner.trailer())?)?)
    }

    fn value<'py>(&self, py: Python<'py>, number: u32) -> Result<Bound<'py, PyAny>> {
        Ok(to_python(py, &self.run(py, self.inner.value(number))?)?)
    }

    fn text(&self, py: Python<'_>, number: u32) -> Result<Vec<u8>> {
        self.run(py, self.inner.text(number))
    }

    fn stream_numbers(&self, py: Python<'_>) -> Result<Vec<u32>> {
        self.run(py, self.inner.stream_numbers())
    }

    fn data<'py>(&self, py: Python<'py>, number: u32) -> Result<Decoded<'py>> {
        let data = self.run(py, self.inner.data(number))?;
        Ok((
            PyBytes::new(py, &data.bytes),
            data.checksum.code(),
            data.stops_at,
            texts(data.repairs),
        ))
    }

    fn image(&self, py: Python<'_>, number: u32) -> Result<Option<(u64, u64, u64)>> {
        let image = self.run(py, self.inner.image(number))?;
        Ok(image.map(|image| (image.width, image.height, image.bytes)))
    }

    fn chunks(&self, py: Python<'_>, number: u32) -> Result<Chunks> {
        Ok(Chunks(Mutex::new(Some(self.run(py, self.inner.reader(number))?))))
    }

    /// The next chunk, which is empty at the end, with the stream's account so far.
    fn next_chunk<'py>(&self, py: Python<'py>, chunks: &Chunks) -> Result<Decoded<'py>> {
        let reader = chunks.replace(None).ok_or(Cause::OutOfOrder)?;
        let reader = self.run(py, self.inner.read(reader))?;
        let (chunk, checksum) = (PyBytes::new(py, reader.chunk()), reader.report().checksum);
        let decoded = (chunk, checksum.code(), reader.stops_at(), texts(reader.repairs()));
        chunks.replace(Some(reader));
        Ok(decoded)
    }

    fn check(&self, py: Python<'_>, options: Options) -> Result<String> {
        json(self.run(py, self.inner.check(check_options(options)))?)
    }
}
