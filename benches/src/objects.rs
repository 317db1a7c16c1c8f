//! Time and peak memory of reading objects from the large fixture, beside lopdf and hayro-syntax.
//!
//! `objects FILE SCALE` runs each way in a process of its own, on Linux, and prints a table.

use hayro_syntax::object::{Dict, ObjectIdentifier};
use pdfbound::{Handle, Settings};
use pdfbound_document::Document;
use pdfbound_fixtures::{Random, honest};
use std::error::Error;
use std::time::Instant;

const WAYS: [(&str, &str); 13] = [
    ("the catalog", "pdfbound"),
    ("the catalog", "hayro"),
    ("the catalog", "lopdf"),
    ("2,000 objects", "pdfbound, batch"),
    ("2,000 objects", "pdfbound, 8 MiB of index"),
    ("2,000 objects", "pdfbound, 1 MiB of index"),
    ("2,000 objects", "hayro"),
    ("2,000 objects", "lopdf"),
    ("every object", "pdfbound, walk"),
    ("every object", "pdfbound, 8 MiB of index"),
    ("every object", "pdfbound, 1 MiB of index"),
    ("every object", "hayro"),
    ("every object", "lopdf"),
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [file, scale] => {
            println!("| Wanted | Way | Time | Peak memory | Decoded |\n|---|---|--:|--:|---|");
            for (way, (wanted, name)) in WAYS.iter().enumerate() {
                let output = std::process::Command::new("timeout")
                    .arg("60")
                    .arg(std::env::current_exe()?)
                    .args([file, scale, &way.to_string()])
                    .output()?;
                let cells = match output.status.code() {
                    Some(0) => String::from_utf8(output.stdout)?,
                    Some(124) => "over 60 s | | ".to_owned(),
                    _ => "failed | | ".to_owned(),
                };
                println!("| {wanted} | {name} | {cells} |");
            }
            Ok(())
        }
        [file, scale, way] => measure(file, scale.parse()?, WAYS[way.parse::<usize>()?]),
        _ => Err("usage: objects FILE SCALE".into()),
    }
}

fn measure(file: &str, scale: u32, (wanted, way): (&str, &str)) -> Result<()> {
    let (entries, mut random) = (honest::LARGE_ENTRIES * scale, Random(2000));
    let (numbers, count): (Box<dyn Iterator<Item = u32>>, _) = match wanted {
        "the catalog" => (Box::new([2 + entries].into_iter()), 1),
        "every object" => (Box::new(3..3 + entries), entries as usize),
        _ => (Box::new((0..2000).map(move |_| 3 + random.below(entries.into()) as u32)), 2000),
    };
    let (start, mut decoded) = (Instant::now(), String::new());
    let found = match way {
        "lopdf" => {
            let document = lopdf::Document::load(file)?;
            let found =
                numbers.filter(|&number| document.get_dictionary((number, 0)).is_ok()).count();
            std::mem::forget(document);
            found
        }
        "hayro" => {
            let document = hayro_syntax::Pdf::new(std::fs::read(file)?)
                .map_err(|error| format!("{error:?}"))?;
            numbers
                .filter(|&number| {
                    document.xref().get::<Dict<'_>>(ObjectIdentifier::new(number, 0)).is_some()
                })
                .count()
        }
        _ => ours(file, way, numbers, honest::LARGE_BYTES as f64 * f64::from(scale), &mut decoded)?,
    };
    assert_eq!(found, count);
    let (time, status) = (start.elapsed(), std::fs::read_to_string("/proc/self/status")?);
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok()
    });
    print!("{} ms | {:.1} MiB | {decoded}", time.as_millis(), peak.ok_or("no VmHWM")? / 1024.0);
    Ok(())
}

fn ours(
    file: &str,
    way: &str,
    numbers: impl Iterator<Item = u32>,
    stream: f64,
    decoded: &mut String,
) -> Result<usize> {
    let index_memory = if way.contains("1 MiB") { 1 << 20 } else { 8 << 20 };
    let settings = Settings::builder().index_memory(index_memory).max_lookup(u64::MAX).build()?;
    let handle = Handle::without_deadline(u64::MAX, settings);
    let mut document = Document::open(std::fs::File::open(file)?, handle)?;
    let mut found = 0;
    if way.contains("walk") {
        document.members(honest::LARGE_CONTAINER, |member| {
            found += usize::from(member.bytes.is_ok_and(|bytes| bytes.starts_with(b"<<")))
        })?;
    } else if way.contains("index") {
        found = numbers
            .filter(|&number| {
                document.object(number).is_ok_and(|object| object.bytes.starts_with(b"<<"))
            })
            .count();
    } else {
        found = document
            .objects(&numbers.collect::<Vec<_>>())
            .into_iter()
            .flatten()
            .filter(|object| object.bytes.starts_with(b"<<"))
            .count();
    }
    let passes = document.lookup_bytes() as f64 / stream;
    *decoded = format!("{passes:.2} × the stream");
    if way.contains("index") {
        *decoded += &format!(": 1 pass, then 1/{:.0} a lookup", found as f64 / (passes - 1.0));
    }
    Ok(found)
}
