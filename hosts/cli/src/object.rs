//! `pdfbound object`: objects out of object streams, in the order asked.

use crate::args::Object as Args;
use crate::failure::{Failure, Status, worse};
use crate::file::{self, Job};
use crate::text;
use pdfbound::Outcome;
use pdfbound::objects::Access;
use pdfbound_document::{Document, Object};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::io::{self, BufWriter, StdoutLock, Write};

const FULL_PASS: &str = "each lookup out of order in its object stream falls back to a full pass, since the \
    filters cannot resume or the index is too small; raise --index-memory, or drop --one-by-one";

struct Printer {
    out: BufWriter<StdoutLock<'static>>,
    json: bool,
    file: String,
    /// Each repair, limit and fall-back is told once, however many objects it touches.
    said: HashSet<String>,
    outcome: Outcome,
    printed: usize,
}

pub fn run(job: &Job, args: &Args) -> Result<Status, Failure> {
    let json = job.json;
    let (out, file) = (BufWriter::new(io::stdout().lock()), text::path(&args.file));
    let mut printer =
        Printer { out, json, file, said: HashSet::new(), outcome: Outcome::Ok, printed: 0 };
    let costs = file::with_document(&args.file, job, |document| {
        look_up(document, args, &mut printer)?;
        Ok((document.lookup_bytes(), document.peak_buffer_bytes()))
    });
    if let Err(failure) = &costs {
        failure.report();
        printer.outcome = worse(printer.outcome, failure.outcome);
        for &number in args.numbers.iter().skip(printer.printed) {
            printer.failed(number, failure)?;
        }
    }
    if json {
        let (lookup_bytes, peak_buffer_bytes) = costs.unwrap_or_default();
        let stats = json!({
            "decoded_bytes": job.handle.budget().decoded_bytes(),
            "lookup_bytes": lookup_bytes,
            "peak_buffer_bytes": peak_buffer_bytes,
        });
        text::json_line(&mut printer.out, &json!({"stats": stats}))?;
    }
    printer.out.flush()?;
    Ok(printer.outcome.into())
}

fn look_up(document: &mut Document, args: &Args, printer: &mut Printer) -> io::Result<()> {
    let mut batch = match args.container {
        _ if args.one_by_one => Vec::new(),
        Some(container) => document.objects_in(container, args.index, &args.numbers),
        None => document.objects(&args.numbers),
    }
    .into_iter();
    let mut is_repaired = false;
    for &number in &args.numbers {
        let result = batch.next().unwrap_or_else(|| match args.container {
            Some(container) => document.object_in(container, args.index, number),
            None => document.object(number),
        });
        is_repaired = is_repaired || !document.repairs().is_empty();
        printer.print(number, result.map_err(Failure::from), is_repaired)?;
    }
    Ok(())
}

impl Printer {
    fn print(
        &mut self,
        number: u32,
        result: Result<Object, Failure>,
        file_is_repaired: bool,
    ) -> io::Result<()> {
        self.printed += 1;
        let object = match result {
            Ok(object) => object,
            Err(failure) => {
                let shared =
                    failure.outcome.is_limit() && failure.outcome != Outcome::ObjectSizeLimit;
                if !shared || self.said.insert(failure.outcome.code().to_owned()) {
                    failure
                        .clone()
                        .within(format_args!("object {number}"))
                        .within(&self.file)
                        .report();
                }
                self.outcome = worse(self.outcome, failure.outcome);
                return self.failed(number, &failure);
            }
        };
        let repairs: Vec<_> = object.repairs.iter().map(ToString::to_string).collect();
        for repair in repairs.iter().filter(|&repair| self.said.insert(repair.clone())) {
            text::say(format_args!("{}: object {number}: repaired: {repair}", self.file));
        }
        if object.access == Some(Access::FullPass) && self.said.insert(FULL_PASS.to_owned()) {
            text::say(format_args!("{}: object {number}: {FULL_PASS}", self.file));
        }
        if !self.json {
            return self.out.write_all(&object.bytes);
        }
        let outcome =
            if file_is_repaired || !repairs.is_empty() { Outcome::Repaired } else { Outcome::Ok };
        let (bytes, sha256) = (object.bytes.len(), text::hex(&Sha256::digest(&object.bytes)));
        let line = json!({"object": number, "outcome": outcome.code(), "bytes": bytes, "sha256": sha256, "repairs": repairs});
        text::json_line(&mut self.out, &line)
    }

    fn failed(&mut self, number: u32, failure: &Failure) -> io::Result<()> {
        let (outcome, error) = (failure.outcome.code(), failure.to_string());
        let line = json!({"object": number, "outcome": outcome, "bytes": null, "sha256": null, "error": error});
        if self.json { text::json_line(&mut self.out, &line) } else { Ok(()) }
    }
}
