//! Compares either parser embedding with its unguarded host, on real files.

use crate::host::Error;
use pdfbound::Outcome;
use pdfbound_fixtures::shared;

/// Requires the same text from every file that `plain` reads, but for the `exceptions`, which have
/// the embedding's outcome. Returns what `plain` gave for those.
pub fn compare(
    plain: fn(&[u8]) -> Option<String>,
    guarded: impl Fn(&[u8]) -> Result<(Outcome, String), Error>,
    exceptions: &[(&str, Outcome)],
) -> Vec<String> {
    let files = [shared::corpus(), shared::real_documents()].concat();
    let (mut same, mut different, mut texts) = (0, Vec::new(), Vec::new());
    for (path, _) in &files {
        let file = std::fs::read(path).unwrap();
        let Ok(Some(expected)) = std::panic::catch_unwind(|| plain(&file)) else { continue };
        match guarded(&file) {
            Ok((_, text)) if text == expected => same += 1,
            result => {
                let outcome = result.map_or_else(|error| error.outcome(), |read| read.0);
                different.push((path.file_name().unwrap().to_str().unwrap(), outcome));
                texts.push(expected);
            }
        }
    }
    println!("{same} the same, of {}", files.len());
    assert_eq!(different, exceptions);
    assert!(same > files.len() / 2);
    texts
}
