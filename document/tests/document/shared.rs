//! The documents and the corpus, against their answers, through both faces.

use crate::common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_document::{CheckOptions, CheckReport, Document, check_ranges};
use pdfbound_fixtures::sha256;
use pdfbound_fixtures::shared::{self, Answers, list, number, text};
use serde_json::Value;

/// Checks with a flag of the command line. The face for ranges, and a document that is open, must
/// give the same report.
fn check_both(file: &[u8], flag: &str) -> CheckReport {
    let settings = Settings::builder().lenient(flag == "--lenient").build().unwrap();
    let options = CheckOptions::default().upload(flag == "--upload").sha256(true);
    let report = check_with(file, settings, options);
    let task = check_ranges(file.len() as u64, handle(settings), b"", options);
    assert_eq!(Server::new(file).run(task).unwrap(), report);
    if let Ok(mut document) = Document::open(file, handle(settings)) {
        assert_eq!(document.check(options), report);
    }
    report
}

fn hash_of(report: &CheckReport, object: &Value) -> Option<(u64, String)> {
    let line = report.streams.iter().find(|line| u64::from(line.object) == number(object))?;
    Some((line.bytes, line.sha256?.iter().map(|byte| format!("{byte:02x}")).collect()))
}

#[test]
fn every_oddity_of_an_honest_file_gives_its_answer() {
    assert_answers(shared::documents("structure"));
    assert_answers(shared::documents("ordinary"));
}

#[shared::test]
fn every_large_ordinary_file_gives_its_answer() {
    assert_answers(shared::large_documents("ordinary"));
}

fn assert_answers(files: Answers) {
    for (path, case) in files {
        let file = std::fs::read(&path).unwrap();
        let flags =
            case["flag"].as_str().map_or(vec!["", "--lenient", "--upload"], |flag| vec![flag]);
        for flag in flags {
            let report = check_both(&file, flag);
            assert_eq!(report.error(), None, "{path:?} {flag}");
            for object in list(&case["objects"]) {
                let found = if object["packed"] == true {
                    let bytes = open(&file).text(number(&object["object"]) as u32).unwrap();
                    Some((bytes.len() as u64, sha256(&bytes)))
                } else {
                    hash_of(&report, &object["object"])
                };
                let expected = (number(&object["len"]), text(&object["sha256"]).to_owned());
                assert_eq!(found, Some(expected), "{path:?} {flag}");
            }
        }
    }
}

#[shared::test]
fn real_encrypted_and_brotli_files_give_their_answers() {
    for (path, case) in shared::real_documents() {
        let report = check_both(&std::fs::read(&path).unwrap(), "");
        assert_eq!(
            (report.error(), report.encrypted),
            (None, !case["revision"].is_null()),
            "{path:?}"
        );
        for stream in list(&case["streams"]) {
            let (bytes, hash) = hash_of(&report, &stream[0]).unwrap();
            assert_eq!((bytes, &hash[..16]), (number(&stream[1]), text(&stream[2])), "{path:?}");
        }
    }
}

#[test]
fn hidden_data_and_huge_images_end_at_their_limits() {
    for (path, case) in shared::documents("hidden") {
        let report =
            check_both(&std::fs::read(&path).unwrap(), case["flag"].as_str().unwrap_or(""));
        assert_eq!(report.outcome(), Outcome::DecodedSizeLimit, "{path:?}");
    }
    for (path, _) in shared::documents("images") {
        let file = std::fs::read(&path).unwrap();
        let report = check_both(&file, "--upload");
        assert_eq!(report.outcome(), Outcome::ImageSizeLimit, "{path:?}");
        let error = report.error().unwrap();
        assert!(error.starts_with("object ") && error.contains("raise max_image"), "{error}");
        // A released command gets no new limit, and still learns the size.
        let plain = check_both(&file, "");
        assert_eq!(plain.error(), None, "{path:?}");
        assert!(plain.streams.iter().any(|line| line.image.is_some_and(|i| i.bytes > 256 << 20)));
    }
}

#[shared::test]
fn every_sound_corpus_file_passes_as_an_upload() {
    for (path, answers) in shared::corpus() {
        let is_sound = |stream: &Value| matches!(text(&stream["kind"]), "clean" | "raw-deflate");
        let streams = list(&answers["streams"]);
        let is_whole = answers["streams_total"] == streams.len();
        if answers["encrypted"] == false && is_whole && streams.iter().all(is_sound) {
            let report = check_both(&std::fs::read(&path).unwrap(), "--upload");
            assert_eq!(report.error(), None, "{path:?}");
        }
    }
}

#[test]
fn a_file_that_others_misread_is_refused_in_both_modes() {
    assert_refused(shared::documents("misread"));
}

#[shared::test]
fn a_large_file_that_others_misread_is_refused_in_both_modes() {
    assert_refused(shared::large_documents("misread"));
}

fn assert_refused(files: Answers) {
    let lenient = Settings::builder().lenient(true).build().unwrap();
    for (path, _) in files {
        let file = std::fs::read(&path).unwrap();
        let outcome = check_both(&file, "--upload").outcome();
        assert!(outcome == Outcome::Ambiguous || outcome.is_limit(), "{path:?}: {outcome}");
        assert_eq!(check_with(&file, lenient, upload()).outcome(), outcome, "{path:?}");
    }
}
