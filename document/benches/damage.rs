//! Damages real files, and looks for an `ok` that lost a stream which qpdf and MuPDF both read:
//! `cargo bench -p pdfbound-document --bench damage -- FOLDER ROUNDS`. It needs both on the path.

use pdfbound::{Handle, Outcome, Settings};
use pdfbound_document::{CheckOptions, CheckReport, check};
use pdfbound_fixtures::{Random, sha256};
use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The peers take a process for each stream, so larger files are left out.
const MAX_FILE_BYTES: u64 = 200_000;

/// The hash of each stream that is decoded to its end.
fn hashes(report: &CheckReport) -> BTreeMap<u32, Option<String>> {
    let hex = |hash: [u8; 32]| hash.map(|byte| format!("{byte:02x}")).concat();
    let whole =
        |line: &pdfbound_document::StreamReport| line.sha256.filter(|_| line.stops_at.is_none());
    report.streams.iter().map(|line| (line.object, whole(line).map(hex))).collect()
}

fn checked(file: &[u8]) -> CheckReport {
    check(&file, &Handle::new(Settings::default()), b"", CheckOptions::default().sha256(true))
}

/// Most damage goes near a keyword of the file's structure, since the rest is mostly stream data.
fn damage(original: &[u8], random: &mut Random) -> (Vec<u8>, String) {
    const KEYWORDS: [&[u8]; 7] =
        [b" obj", b"stream", b"xref", b"trailer", b"/Prev", b"/Length", b" n"];
    let keyword = KEYWORDS[random.below(KEYWORDS.len() as u64) as usize];
    let places: Vec<_> = memchr::memmem::find_iter(original, keyword).collect();
    let mut at = random.below(original.len() as u64) as usize;
    if !places.is_empty() && random.below(5) > 0 {
        let near = places[random.below(places.len() as u64) as usize] + random.below(40) as usize;
        at = near.saturating_sub(16).min(original.len() - 1);
    }
    let mut file = original.to_vec();
    let kind = ["cut", "flip", "flip", "insert", "delete"][random.below(5) as usize];
    match kind {
        "cut" => file.truncate(at),
        "flip" => file[at] ^= 1 << random.below(8),
        "insert" => _ = file.splice(at..at, b" ".repeat(1 + random.below(30) as usize)),
        _ => _ = file.drain(at..original.len().min(at + 1 + random.below(30) as usize)),
    }
    (file, format!("{kind} at {at}"))
}

/// The hash of what a peer prints, if it prints anything and does not fail.
fn peer(words: &[&str]) -> Option<String> {
    let bounded = ["-c", "ulimit -v 2000000; exec timeout 20 \"$@\"", "sh"];
    let output = Command::new("sh").args(bounded).args(words).output().expect("a shell");
    assert_ne!(output.status.code(), Some(127), "install {}", words[0]);
    // qpdf exits with 3 after a warning.
    let succeeded = matches!(output.status.code(), Some(0 | 3));
    (succeeded && !output.stdout.is_empty()).then(|| sha256(&output.stdout))
}

fn agreed(path: &Path, number: u32) -> Option<String> {
    let (path, object) = (path.to_str()?, format!("--show-object={number}"));
    let qpdf = peer(&["qpdf", &object, "--filtered-stream-data", path])?;
    peer(&["mutool", "show", "-b", path, &number.to_string()]).filter(|mupdf| *mupdf == qpdf)
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [folder, rounds] = &words[..] else {
        return Err("give a folder and a count of rounds".into());
    };
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<_>>()?;
    paths
        .retain(|path| path.metadata().is_ok_and(|data| (1..MAX_FILE_BYTES).contains(&data.len())));
    paths.sort();
    let copy = tempfile::NamedTempFile::new()?;
    let mut random = Random(1118);
    let (mut tried, mut ok, mut asked, mut lost) = (0, 0, 0, 0);
    for path in paths {
        let original = std::fs::read(&path)?;
        let before = hashes(&checked(&original));
        for _ in 0..rounds.parse()? {
            let (file, how) = damage(&original, &mut random);
            let report = checked(&file);
            tried += 1;
            if report.outcome() != Outcome::Ok {
                continue;
            }
            ok += 1;
            let after = hashes(&report);
            let changed = before.iter().filter(|(number, hash)| after.get(number) != Some(hash));
            // A cut at the end of a revision drops hundreds of streams at once.
            for (&number, _) in changed.take(3) {
                std::fs::write(copy.path(), &file)?;
                asked += 1;
                let theirs = agreed(copy.path(), number);
                if theirs.is_some() && after.get(&number) != Some(&theirs) {
                    println!("{}, {how}: stream {number} is lost", path.display());
                    lost += 1;
                }
            }
        }
    }
    println!(
        "{tried} damaged files, {ok} of them ok; {asked} streams changed, {lost} of them lost"
    );
    if lost == 0 { Ok(()) } else { Err("an `ok` lost a stream".into()) }
}
