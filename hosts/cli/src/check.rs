//! `pdfbound check`: each file is a job, and the reports come in the order of the files.

use crate::args::Check;
use crate::failure::{Failure, Status, flag};
use crate::workers::Workers;
use crate::{file, summary, text, watchdog};
use indicatif::{ProgressBar, ProgressStyle};
use pdfbound::{Handle, Settings};
use pdfbound_document::{CheckOptions, CheckReport};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(100);

pub fn run(
    settings: Settings,
    check: &Check,
    password: &[u8],
    json: bool,
) -> Result<Status, Failure> {
    let files = &check.files;
    let options = CheckOptions::default()
        .upload(check.upload)
        .size_only(check.size_only)
        .sha256(check.sha256);
    // The bar draws only on a terminal.
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} files  {elapsed}  {wide_msg}");
    let bar = ProgressBar::new(files.len() as u64)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let mut workers = Workers::new(settings);
    let mut waiting = files.iter().enumerate();
    let mut early = BTreeMap::new();
    let mut outcomes = BTreeMap::<&str, u64>::new();
    let mut status = Status::default();
    let mut out = BufWriter::new(io::stdout().lock());

    for (place, path) in files.iter().enumerate() {
        let mut report = loop {
            while workers.has_room()
                && let Some((place, path)) = waiting.next()
            {
                bar.set_message(text::path(path));
                let (path, password) = (path.clone(), password.to_vec());
                workers.start(place, move |handle| check_file(&path, &handle, &password, options));
            }
            if let Some(report) = early.remove(&place) {
                break report;
            }
            if let Some((place, result)) = workers.next(TICK) {
                bar.inc(1);
                let report = result.unwrap_or_else(|error| CheckReport::refused(&error.into()));
                early.insert(place, report);
            }
            bar.tick();
        };
        report.respell(flag);
        let write = || summary::write(&report, path, json, check.upload, &mut out);
        watchdog::within(settings.timeout(), || bar.suspend(write))?;
        *outcomes.entry(report.outcome().code()).or_default() += 1;
        status = status.max(report.outcome().into());
    }
    bar.finish_and_clear();
    if !json && files.len() > 1 {
        let counts: Vec<_> =
            outcomes.iter().map(|(code, count)| format!("{count} {code}")).collect();
        writeln!(out, "{} files: {}", files.len(), counts.join(", "))?;
    }
    watchdog::within(settings.timeout(), || out.flush())?;
    Ok(status)
}

fn check_file(path: &Path, handle: &Handle, password: &[u8], options: CheckOptions) -> CheckReport {
    match file::positional(path, handle) {
        Ok(file) => pdfbound_document::check(&file, handle, password, options),
        Err(error) => CheckReport::refused(&error),
    }
}
