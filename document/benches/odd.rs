//! Writes the odd files that pass as an upload, with `lenient`, to be tried on other parsers. It prints
//! each one's name and kinds.
//!
//! `cargo bench -p pdfbound-document --bench odd -- FOLDER [COUNT [FIRST-SEED]]`

use pdfbound::{Handle, Settings};
use pdfbound_document::{CheckOptions, check};
use pdfbound_fixtures::odd;
use std::path::Path;

fn main() -> std::io::Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let number = |place: usize| words.get(place).map(|word| word.parse::<u64>().expect("a number"));
    let folder = Path::new(words.first().map_or(env!("CARGO_TARGET_TMPDIR"), String::as_str));
    let (count, first) = (number(1).unwrap_or(100), number(2).unwrap_or(0));
    std::fs::create_dir_all(folder)?;

    let settings = Settings::builder().lenient(true).build().expect("sound settings");
    let (mut passed, mut seed) = (0, first);
    while passed < count {
        let file = odd::file(seed);
        let options = CheckOptions::default().upload(true);
        if check(&&file.bytes[..], &Handle::new(settings), b"", options).error().is_none() {
            std::fs::write(folder.join(format!("{seed}.pdf")), &file.bytes)?;
            let reach = if file.is_reached { "REACHED: " } else { "" };
            println!("{seed}.pdf: {reach}{}", file.kinds.join("; "));
            passed += 1;
        }
        seed += 1;
    }
    eprintln!("{passed} of {} files passed", seed - first);
    Ok(())
}
