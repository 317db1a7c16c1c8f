//! Writes the dearest file of each kind that still passes as an upload, to be tried on other parsers,
//! and shows what checking it costs.
//!
//! `cargo bench -p pdfbound-document --bench dearest -- FOLDER [BYTES [PART-OF-A-NAME]]`

use pdfbound::{Handle, Settings};
use pdfbound_document::{CheckOptions, CheckReport, check};
use pdfbound_fixtures::drawn;
use std::path::Path;
use std::time::Instant;

const USUAL_BYTES: usize = 10_240;
/// The count is found to within one part in this many.
const PRECISION: usize = 32;

fn main() -> std::io::Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let folder = Path::new(words.first().map_or(env!("CARGO_TARGET_TMPDIR"), String::as_str));
    let size = words.get(1).map_or(USUAL_BYTES, |size| size.parse().expect("a number of bytes"));
    let part = words.get(2).map_or("", String::as_str);
    std::fs::create_dir_all(folder)?;

    println!("| Kind | Count | Check of the first that is refused | Why |\n|---|--:|--:|---|");
    for (name, make) in drawn::all().filter(|(name, _)| name.contains(part)) {
        let passes =
            |count| padded(make(count), size).is_some_and(|it| upload(&it).error().is_none());
        let (mut passed, mut refused) = (0, 1);
        while passes(refused) {
            passed = refused;
            refused *= 2;
        }
        while refused - passed > 1.max(passed / PRECISION) {
            let middle = passed.midpoint(refused);
            *(if passes(middle) { &mut passed } else { &mut refused }) = middle;
        }
        let dearest = padded(make(passed.max(1)), size).unwrap_or_default();
        std::fs::write(folder.join(format!("{name}.pdf")), &dearest)?;

        let next = padded(make(refused), size);
        let start = Instant::now();
        let why = upload(next.as_ref().unwrap_or(&dearest)).error();
        let why = why.unwrap_or_else(|| "more would not fit".to_owned());
        println!("| {name} | {passed} | {} ms | {why} |", start.elapsed().as_millis());
    }
    Ok(())
}

fn upload(file: &[u8]) -> CheckReport {
    check(&file, &Handle::new(Settings::default()), b"", CheckOptions::default().upload(true))
}

/// `file` with a comment before its `startxref` that makes it `size` bytes long, if it fits.
fn padded(mut file: Vec<u8>, size: usize) -> Option<Vec<u8>> {
    let room = size.checked_sub(file.len() + 2)?;
    let at = memchr::memmem::rfind(&file, b"startxref")?;
    file.splice(at..at, [b"%", &b"x".repeat(room)[..], b"\n"].concat());
    Some(file)
}
