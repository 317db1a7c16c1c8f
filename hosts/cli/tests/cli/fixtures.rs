//! The files in `fixtures/pdfs`, through `check` and `stream`.

use crate::run::{MODES, pdfbound, stream_of};
use pdfbound_fixtures::shared::{list, number};
use pdfbound_fixtures::{expanding, honest, pdf, sha256, slow};
use serde_json::json;

const DEFAULT_LIMIT: u64 = 128 << 20;
const CHUNK: u64 = 64 << 10;

fn size(name: &str) -> u64 {
    pdfbound_fixtures::path(name).metadata().unwrap().len()
}

#[test]
fn over_expanding_files_stop_within_a_chunk_of_the_limit() {
    for (name, _) in expanding::ALL {
        for options in ["", "--size-only", "--lenient", "--size-only --lenient"] {
            let ran = pdfbound("check --json").words(options).fixture(name).run();
            let ran = ran.exits(3).says(&["--max-decoded", "[decoded-size-limit]"]);
            let report = ran.line();
            assert_eq!(report["outcome"], "decoded-size-limit", "{ran}");
            assert_eq!(report["repairs"], json!([]), "{ran}");
            let past = number(&report["decoded_bytes"]).checked_sub(DEFAULT_LIMIT + size(name));
            assert!(matches!(past, Some(1..=CHUNK)), "{past:?} past the limit: {ran}");
        }
    }
}

#[test]
fn an_over_expanding_file_is_sound_under_a_higher_limit() {
    let call = pdfbound("check --json --size-only --max-decoded 1GiB");
    let report = call.fixture("bad-expand-flate.pdf").run().exits(0).line();
    assert_eq!(report["decoded_bytes"], pdf::showing("Too large").len() + (256 << 20));
    assert_eq!(report["streams"][0]["checksum"], "not-computed");
}

#[test]
fn no_byte_past_the_limit_is_written() {
    let call = pdfbound("stream --max-decoded 100000").fixture("bad-expand-flate.pdf");
    let ran = call.words(5).run().exits(3);
    let most = 100_000 + size("bad-expand-flate.pdf");
    assert!(ran.stdout.len() as u64 <= most, "{} bytes", ran.stdout.len());
}

#[test]
fn over_expanding_structure_yields_no_object() {
    for name in ["bad-expand-object-stream.pdf", "bad-expand-xref-stream.pdf"] {
        for command in ["object", "object --one-by-one", "object --lenient"] {
            let ran = pdfbound(command).fixture(name).words(1).run();
            assert_eq!(ran.exits(3).says(&["[decoded-size-limit]"]).stdout, b"");
        }
        let ran = pdfbound("members").fixture(name).words(6).run();
        assert_eq!(ran.exits(3).says(&["[decoded-size-limit]"]).stdout, b"");
    }
}

/// The reader's tests count the work itself, which the command does not print.
#[test]
fn slow_files_end_at_the_work_limit() {
    for (name, _) in slow::ALL {
        for options in ["", "--size-only --lenient"] {
            let ran = pdfbound("check --json").words(options).fixture(name).run();
            let ran = ran.exits(3).says(&["--max-decoded", "[work-limit]"]);
            assert_eq!(ran.line()["outcome"], "work-limit", "{ran}");
            assert!(number(&ran.line()["decoded_bytes"]) < DEFAULT_LIMIT, "{ran}");
        }
    }
}

#[test]
fn good_files_are_ok() {
    for (name, content, shown, checksum, streams) in [
        ("good-small.pdf", 5, "Hello from pdfbound", "verified", &[5, 6, 7][..]),
        ("good-plain.pdf", 5, "Plain", "absent", &[5, 6, 9]),
        ("good-updated.pdf", 5, "New", "absent", &[5, 7, 9]),
        (honest::LARGE, 1, "Bounded object stream", "verified", &[1, 2, 163_056]),
    ] {
        for mode in MODES {
            let ran = pdfbound("check --json --sha256").mode(mode).fixture(name).run();
            let (report, payload) = (ran.exits(0).quietly().line(), pdf::showing(shown));
            assert_eq!(report["outcome"], "ok", "{name}");
            assert_eq!(report["file"], pdfbound_fixtures::path(name).to_str().unwrap());
            let found = list(&report["streams"]).iter().map(|line| number(&line["object"]));
            assert_eq!(found.collect::<Vec<_>>(), streams, "{name}");
            let expected = json!({
                "object": content, "outcome": "ok", "bytes": payload.len(),
                "sha256": sha256(&payload), "stops_at": null, "checksum": checksum, "repairs": [],
                "loses_data": false, "image": null,
            });
            assert_eq!(*stream_of(&report, &content.into()), expected);
            let ran = pdfbound("stream").mode(mode).fixture(name).words(content).run();
            assert_eq!(ran.exits(0).quietly().stdout, payload);
        }
    }
}

#[test]
fn unsupported_files_say_why() {
    for (name, why) in
        [("unsupported-encrypted.pdf", "encrypted"), ("unsupported-filter.pdf", "/PaperDecode")]
    {
        for mode in MODES {
            let ran = pdfbound("check --json").mode(mode).fixture(name).run();
            assert_eq!(ran.exits(5).says(&[why]).line()["outcome"], "unsupported");
            let ran = pdfbound("stream").mode(mode).fixture(name).words(5).run();
            assert_eq!(ran.exits(5).says(&[why, "[unsupported]"]).stdout, b"");
        }
    }
}

#[test]
fn a_summary_says_what_was_only_counted() {
    let ran = pdfbound("check --size-only").fixture("good-small.pdf").run().exits(0);
    assert!(String::from_utf8_lossy(&ran.stdout).ends_with(" not computed\n"), "{ran}");
}

#[test]
fn a_message_names_its_object_once() {
    let ran = pdfbound("object").fixture("good-small.pdf").words(5).run().exits(1);
    assert_eq!(ran.stderr.matches("object 5").count(), 1, "{ran}");
}
