//! Compares either parser embedding with its unguarded host, on real files.

use crate::common::lenient;
use pdfbound::{Outcome, Settings};
use std::path::PathBuf;

/// Requires the same text from every file that `plain` reads, but for the `exceptions`. Returns what
/// `plain` gave for those.
pub fn compare(
    plain: fn(&[u8]) -> Option<String>,
    guarded: fn(&[u8], Settings) -> (Outcome, String),
    exceptions: &[(&str, Outcome)],
) -> Vec<(PathBuf, String)> {
    let corpus = pdfbound_fixtures::shared::corpus();
    let (mut same, mut cleared, mut different) = (0, 0, Vec::new());
    let mut texts = Vec::new();
    for (path, answers) in &corpus {
        let file = std::fs::read(path).unwrap();
        let Ok(Some(expected)) = std::panic::catch_unwind(|| plain(&file)) else { continue };
        let (mut result, mut tally) = (guarded(&file, Settings::default()), &mut same);
        if result.0 == Outcome::Damaged {
            (result, tally) = (guarded(&file, lenient()), &mut cleared);
            assert_ne!(result.0, Outcome::Ok, "{path:?} was repaired in silence");
        }
        if matches!(result.0, Outcome::Ok | Outcome::Repaired) && result.1 == expected {
            *tally += 1;
        } else {
            texts.push((path.clone(), expected));
            different.push((pdfbound_fixtures::shared::text(&answers["file"]), result.0));
        }
    }
    println!("{same} the same, {cleared} the same in lenient mode, of {}", corpus.len());
    if !corpus.is_empty() {
        assert_eq!(different, exceptions);
        assert!(same > corpus.len() / 2);
    }
    texts
}
