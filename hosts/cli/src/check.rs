//! `pdfbound check`: every stream of every file, each file a job on the gate.

use crate::args::Check;
use crate::failure::{Failure, Status};
use crate::summary::{Findings, StreamLine};
use crate::{file, text};
use indicatif::{ProgressBar, ProgressStyle};
use pdfbound::{Cause, Gate, Guard, Job, Outcome};
use pdfbound_reader::Document;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

#[derive(Clone, Copy)]
struct Options {
    size_only: bool,
    sha256: bool,
}

pub fn run(gate: &Gate, check: Check, json: bool) -> Result<Status, Failure> {
    let (files, options) =
        (&check.files, Options { size_only: check.size_only, sha256: check.sha256 });
    // The bar draws only on a terminal.
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} files  {elapsed}  {wide_msg}");
    let bar = ProgressBar::new(files.len() as u64)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    let mut outcomes = BTreeMap::<&str, u64>::new();
    let mut status = Status::default();

    std::thread::scope(|scope| {
        // Each of these threads only waits: for a permit, and then for its job or the deadline.
        for _ in 0..gate.settings().workers().min(files.len()) {
            let (sender, next, bar) = (sender.clone(), &next, &bar);
            scope.spawn(move || {
                while let at = next.fetch_add(1, Relaxed)
                    && let Some(path) = files.get(at)
                {
                    bar.set_message(text::path(path));
                    if sender.send((at, submit(gate, path.clone(), options))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        let (results, mut early) = (results, BTreeMap::new());
        let mut out = BufWriter::new(io::stdout().lock());
        for (at, path) in files.iter().enumerate() {
            let findings = loop {
                if let Some(findings) = early.remove(&at) {
                    break findings;
                }
                match results.recv_timeout(Duration::from_millis(100)) {
                    Ok((done, findings)) => {
                        bar.inc(1);
                        early.insert(done, findings);
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => bar.tick(),
                    Err(_) => {
                        return Err(Failure::from(pdfbound::Error::from(Cause::WorkerFailed)));
                    }
                }
            };
            bar.suspend(|| {
                if json {
                    findings.write_json(path, &mut out)
                } else {
                    findings.write_summary(path, &mut out)
                }?;
                out.flush().map(|()| findings.say_messages(path))
            })?;
            *outcomes.entry(findings.outcome().code()).or_default() += 1;
            status = status.max(findings.outcome().into());
        }
        bar.finish_and_clear();
        if !json && files.len() > 1 {
            let counts: Vec<_> =
                outcomes.iter().map(|(code, count)| format!("{count} {code}")).collect();
            writeln!(out, "{} files: {}", files.len(), counts.join(", "))?;
        }
        out.flush()?;
        Ok(status)
    })
}

fn lock(findings: &Mutex<Findings>) -> MutexGuard<'_, Findings> {
    findings.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for a permit, since the list of files is finite.
fn submit(gate: &Gate, path: PathBuf, options: Options) -> Findings {
    let (permit, shared) = (gate.acquire(), Arc::new(Mutex::new(Findings::default())));
    let (ticket, own) = (permit.ticket(), Arc::clone(&shared));
    let ended = permit.spawn(move |guard| {
        let failure = check_file(&path, guard, options, &own).err();
        lock(&own).failure = failure;
    });
    let ended = ended.and_then(Job::wait);
    let mut findings = std::mem::take(&mut *lock(&shared));
    if let Err(error) = ended
        && findings.outcome() != error.outcome()
        && findings.streams.last().is_none_or(|stream| stream.outcome != error.outcome())
    {
        match findings.current {
            Some(number) => findings.streams.push(StreamLine::new(
                Some(number),
                Vec::new(),
                None,
                Some(&error.into()),
            )),
            None => findings.failure = Some(error.into()),
        }
    }
    findings.streams.sort_by_key(|stream| stream.object);
    findings.decoded_bytes = ticket.decoded_bytes();
    findings
}

fn check_file(
    path: &Path,
    guard: Guard<'_>,
    options: Options,
    findings: &Mutex<Findings>,
) -> Result<(), Failure> {
    let file = file::positional(path, guard)?;
    let mut document = Document::open(&file, guard)?;
    let numbers = if document.is_encrypted() { Vec::new() } else { document.stream_numbers()? };
    // Looking for the streams can rebuild the table, and only then show that the file is encrypted.
    if document.is_encrypted() {
        return Err(Failure::new(Outcome::Unsupported, "the file is encrypted; decrypt it first"));
    }
    lock(findings).repair = document.repair().map(ToString::to_string);
    for number in numbers {
        lock(findings).current = Some(number);
        let line = check_stream(&mut document, guard, number, options);
        let stop = line.outcome.is_limit() || line.outcome == Outcome::IoError;
        let mut findings = lock(findings);
        findings.streams.push(line);
        findings.current = None;
        if stop {
            break;
        }
    }
    lock(findings).repair = document.repair().map(ToString::to_string);
    Ok(())
}

fn check_stream(
    document: &mut Document<'_>,
    guard: Guard<'_>,
    number: u32,
    options: Options,
) -> StreamLine {
    let stream = match document.stream(number) {
        Ok(stream) => stream,
        Err(error) => return StreamLine::new(Some(number), Vec::new(), None, Some(&error.into())),
    };
    let mut hash = options.sha256.then(Sha256::new);
    let decoding = if options.size_only {
        document.count(&stream)
    } else {
        document.decode(&stream, |chunk| {
            hash.iter_mut().for_each(|hash| hash.update(chunk));
            Ok(())
        })
    };
    let (repairs, failure) = (
        stream.repair.iter().map(ToString::to_string).collect(),
        decoding.result.err().map(Failure::from),
    );
    let mut line =
        StreamLine::new(Some(number), repairs, decoding.report.as_ref(), failure.as_ref());
    line.sha256 = hash.map(|hash| failure.is_none().then(|| text::hex(&hash.finalize())));
    line.stops_at = stream.plan(guard.settings().mode()).ok().and_then(|plan| plan.stops_at());
    line
}
