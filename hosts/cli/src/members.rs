//! `pdfbound members`: every entry of an object stream.
//!
//! Nothing is printed until the stream has passed its integrity check. Until then the entries wait
//! in a spool, each at the place of its index, which also puts them in the header's order.

use crate::args::Members;
use crate::failure::{Failure, Status, worse};
use crate::file::{self, Job};
use crate::text;
use pdfbound::{Budget, Error, Member, Outcome};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use tempfile::SpooledTempFile;

/// The object number, the length or the place of a fault, the kind of record, and the SHA-256.
const RECORD_BYTES: usize = 8 + 8 + 1 + 32;
const SPOOL_MEMORY: usize = 1 << 20;
/// What hashing, spooling and printing an entry cost, and what moving in the spool does.
const RECORD_WORK: u64 = 64;
const SEEK_WORK: u64 = 1024;

struct Spool {
    file: BufWriter<SpooledTempFile>,
    next: u64,
    count: u64,
    faults: Vec<Error>,
}

impl Spool {
    fn add(&mut self, member: Member<'_>, budget: &Budget<'_>) -> Result<(), Failure> {
        let moved = member.index != self.next;
        budget.charge_work(RECORD_WORK + if moved { SEEK_WORK } else { 0 })?;
        if moved {
            self.file
                .seek(SeekFrom::Start(member.index * RECORD_BYTES as u64))
                .map_err(file::temporary)?;
        }
        (self.next, self.count) = (member.index + 1, self.count + 1);
        let (value, digest) = match member.bytes {
            Ok(bytes) => (bytes.len(), Sha256::digest(bytes)),
            Err(fault) => {
                let known = self.faults.iter().position(|&known| known == fault);
                self.faults.extend(known.is_none().then_some(fault));
                (known.unwrap_or(self.faults.len() - 1), Default::default())
            }
        };
        let (number, value) = (member.number.to_le_bytes(), (value as u64).to_le_bytes());
        let parts: [&[u8]; 4] = [&number, &value, &[member.bytes.is_ok().into()], &digest];
        Ok(parts
            .into_iter()
            .try_for_each(|part| self.file.write_all(part))
            .map_err(file::temporary)?)
    }
}

#[derive(Serialize)]
struct Line {
    index: u64,
    object: u64,
    bytes: Option<u64>,
    sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'static str>,
}

pub fn run(job: &Job, args: &Members) -> Result<Status, Failure> {
    let json = job.json;
    let (name, place) = (text::path(&args.file), format!("object {}", args.container));
    let file = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(SPOOL_MEMORY));
    let mut spool = Spool { file, next: 0, count: 0, faults: Vec::new() };
    let repairs = file::with_document(&args.file, job, |document| {
        let mut spooled = Ok(());
        let repairs = document.members(args.container, |member| {
            if spooled.is_ok() {
                spooled = spool.add(member, &job.handle.budget());
            }
        });
        spooled.and(repairs.map_err(Failure::from)).map_err(|failure| failure.within(&place))
    })?;
    repairs
        .iter()
        .for_each(|repair| text::say(format_args!("{name}: {place}: repaired: {repair}")));

    spool.file.rewind().map_err(file::temporary)?;
    let (mut records, mut out) =
        (BufReader::new(spool.file.get_mut()), BufWriter::new(io::stdout().lock()));
    let mut failed = vec![(0, 0); spool.faults.len()];
    if !json {
        writeln!(out, "{:>7} {:>9} {:>9}  sha256", "index", "object", "bytes")?;
    }
    for index in 0..spool.count {
        let (mut object, mut value, mut whole, mut digest) = ([0; 8], [0; 8], [0], [0; 32]);
        let parts: [&mut [u8]; 4] = [&mut object, &mut value, &mut whole, &mut digest];
        parts.into_iter().try_for_each(|part| records.read_exact(part)).map_err(file::temporary)?;
        let (object, value) = (u64::from_le_bytes(object), u64::from_le_bytes(value));
        let line = if whole == [1] {
            Line {
                index,
                object,
                bytes: Some(value),
                sha256: Some(text::hex(&digest)),
                outcome: None,
            }
        } else {
            let (first, count) = &mut failed[value as usize];
            (*first, *count) = (if *count == 0 { object } else { *first }, *count + 1);
            let outcome = Some(spool.faults[value as usize].outcome().code());
            Line { index, object, bytes: None, sha256: None, outcome }
        };
        if json {
            text::json_line(&mut out, &line)?;
        } else {
            let bytes = line.bytes.map_or("-".to_owned(), |bytes| bytes.to_string());
            writeln!(
                out,
                "{index:>7} {object:>9} {bytes:>9}  {}",
                line.sha256.as_deref().or(line.outcome).unwrap_or_default()
            )?;
        }
    }
    out.flush()?;
    let outcomes = spool.faults.iter().zip(failed).map(|(&fault, (first, count))| {
        let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        Failure::from(fault).within(format_args!("{name}: object {first}{others}")).report();
        fault.outcome()
    });
    Ok(outcomes.fold(Outcome::Ok, worse).into())
}
