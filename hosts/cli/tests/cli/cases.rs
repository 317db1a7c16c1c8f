//! One small file for each oddity, against the payload that was encoded.

use crate::run::{MIN_DECODED, MODES, Ran, exactly_its_size_passes, pdfbound, stream_of};
use pdfbound_fixtures::sha256;
use pdfbound_fixtures::shared::{self, list, number, text};
use serde_json::Value;
use std::collections::HashSet;
use std::path::Path;

fn in_both_modes(test: impl Fn(&Path, &Value, &str)) {
    for (path, case) in shared::cases() {
        MODES.into_iter().for_each(|mode| test(&path, &case, mode));
    }
}

/// The outcome that a case, or a lookup in one, must have.
fn outcome(answer: &Value, mode: &str) -> &'static str {
    match (text(&answer[mode]), text(&answer["strict"])) {
        ("error", _) => "damaged",
        (_, "ok") => "ok",
        _ => "repaired",
    }
}

fn wrote_the_payload(ran: Ran, case: &Value, mode: &str) {
    let ran = match outcome(case, mode) {
        "ok" => ran.exits(0).quietly(),
        "repaired" => ran.exits(0).says(&["repaired: "]),
        _ => ran.exits(1).says(&["[damaged]"]),
    };
    match text(&case[mode]) {
        "ok" => assert_eq!(sha256(&ran.stdout), case["decoded_sha256"], "{ran}"),
        "partial" => {
            let front = ran.stdout.get(..number(&case["min_len"]) as usize).unwrap_or_default();
            assert_eq!(sha256(front), case["min_sha256"], "{ran}");
        }
        // The flag is offered exactly where it would help.
        _ => assert_eq!(ran.stderr.contains("--lenient"), case["lenient"] != "error", "{ran}"),
    }
}

fn decode(path: &Path, case: &Value, options: &str, mode: &str) -> Ran {
    let filters = list(&case["filters"]).iter().enumerate().map(|(at, name)| {
        let parameters = case["parms"][at].as_object().into_iter().flatten();
        let parameters: String = parameters.map(|(key, value)| format!(",{key}={value}")).collect();
        format!("--filter {}{parameters}", text(name))
    });
    let file = std::fs::read(path).unwrap();
    let raw = &file[number(&case["offset"]) as usize..][..number(&case["length"]) as usize];
    pdfbound("decode").each(filters).words(options).mode(mode).feed(raw)
}

#[test]
fn through_stream() {
    in_both_modes(|path, case, mode| {
        let ran = pdfbound("stream").mode(mode).arg(path).words(&case["obj"]).run();
        wrote_the_payload(ran, case, mode);
    });
}

#[test]
fn through_decode() {
    in_both_modes(|path, case, mode| wrote_the_payload(decode(path, case, "", mode), case, mode));
}

#[test]
fn through_check() {
    in_both_modes(|path, case, mode| {
        let ran = pdfbound("check --json --sha256").mode(mode).arg(path).run();
        let (report, expected) = (ran.line(), outcome(case, mode));
        let line = stream_of(&report, &case["obj"]);
        assert_eq!([&report["outcome"], &line["outcome"]], [expected; 2], "{ran}");
        assert_eq!(list(&line["repairs"]).is_empty(), expected != "repaired", "{ran}");
        if case[mode] == "ok" {
            assert_eq!(line["sha256"], case["decoded_sha256"], "{ran}");
            assert_eq!(line["bytes"], case["decoded_len"], "{ran}");
        }
        ran.exits((expected == "damaged").into());
    });
}

#[test]
fn counting_gives_the_payloads_size() {
    for (path, case) in shared::cases().iter().filter(|(_, case)| case["strict"] == "ok") {
        let ran = pdfbound("check --json --size-only").arg(path).run().exits(0);
        assert_eq!(stream_of(&ran.line(), &case["obj"])["bytes"], case["decoded_len"], "{ran}");
    }
}

#[test]
fn through_object() {
    in_both_modes(|path, case, mode| {
        let mut seen = HashSet::new();
        for lookup in list(&case["lookups"]) {
            let named = format!("--in {} --index {}", case["obj"], lookup["index"]);
            // The table has one index for a number: that of its first lookup.
            let by_table = seen.insert(number(&lookup["number"])).then_some("");
            for place in by_table.into_iter().chain([&named[..]]) {
                for way in ["", "--one-by-one", "--one-by-one --index-memory 0"] {
                    let call = pdfbound("object --json").mode(mode).words(way).words(place);
                    let ran = call.arg(path).words(&lookup["number"]).run();
                    let line = &ran.objects().0[0];
                    if lookup[mode] == "error" {
                        assert!(line["sha256"].is_null(), "{ran}");
                        ran.exits(1);
                        continue;
                    }
                    assert_eq!(line["outcome"], outcome(lookup, mode), "{ran}");
                    assert_eq!(line["bytes"], lookup["len"], "{ran}");
                    assert_eq!(line["sha256"], lookup["sha256"], "{ran}");
                    ran.exits(0);
                }
            }
        }
    });
}

#[test]
fn a_limit_of_exactly_a_files_size_passes() {
    in_both_modes(|path, _, mode| exactly_its_size_passes(path, mode));
}

/// With one filter and no parameters, the charge is the size of the payload.
#[test]
fn a_limit_of_exactly_a_payloads_size_passes() {
    in_both_modes(|path, case, mode| {
        let plain = list(&case["filters"]).len() == 1 && case["parms"][0].is_null();
        let size = case["decoded_len"].as_u64().unwrap_or(0);
        if plain && case[mode] == "ok" && size > MIN_DECODED {
            let up_to = |limit| decode(path, case, &format!("--max-decoded {limit}"), mode);
            wrote_the_payload(up_to(size), case, mode);
            let ran = up_to(size - 1).exits(3).says(&["[decoded-size-limit]"]);
            assert!((ran.stdout.len() as u64) < size, "{ran}");
        }
    });
}

#[test]
fn json_says_whether_data_was_lost() {
    for (path, case) in pdfbound_fixtures::shared::cases() {
        let line = pdfbound("check --json --lenient").arg(&path).run().line();
        let stream = list(&line["streams"]).iter().find(|line| line["object"] == case["obj"]);
        // That case is cut exactly at a flush, which looks like an end.
        let lost = case["lenient"] == "partial" && case["name"] != "objstm-truncated";
        let is_wrong = case["name"].as_str().unwrap().ends_with("adler-wrong");
        assert_eq!(stream.unwrap()["loses_data"], lost || is_wrong, "{}", case["name"]);
    }
}
