//! Real files, against the answers on which qpdf, MuPDF and zlib agree.

use crate::run::{MODES, exactly_its_size_passes, pdfbound, stream_of};
use pdfbound_fixtures::shared::{self, list, number, text};
use serde_json::Value;
use std::path::PathBuf;

/// Objects that an update replaced, each with the container that has it now (0 for none). The
/// answers key every version. These are from `qpdf --show-xref`, but for the last file, which qpdf
/// 11 cannot open: its plain text labels the two replacements.
const UPDATED: [(&str, &[(u64, u64)]); 9] = [
    (
        "pdfjs-annotation-choice-widget.pdf",
        &[(15, 77), (35, 76), (50, 75), (57, 75), (59, 75), (62, 75), (63, 75)],
    ),
    ("pdfjs-doc_actions.pdf", &[(47, 0)]),
    ("pdfjs-file_pdfjs_test.pdf", &[(41, 127), (42, 168), (80, 126)]),
    ("pdfjs-issue15053.pdf", &[(21, 63), (33, 62), (35, 0)]),
    ("pdfjs-issue20513.pdf", &[(5, 1707)]),
    ("pdfpig-6.Secrets.to.Startup.Success.PDFDrive.pdf", &[(3374, 4481)]),
    ("pdfpig-AcroFormsBasicFields.pdf", &[(13, 203), (19, 204), (56, 202), (115, 149)]),
    ("pdfpig-Why.does.this.not.work.pdf", &[(5, 85), (12, 86)]),
    ("qpdf-recover-xref-stream.pdf", &[(8, 14), (9, 0)]),
];

fn is_current(answers: &Value, container: &Value, object: &Value) -> bool {
    let updated = UPDATED.iter().filter(|row| answers["file"] == row.0).flat_map(|row| row.1);
    updated.filter(|row| object[1] == row.0).all(|row| container["obj"] == row.1)
}

fn unencrypted() -> impl Iterator<Item = (PathBuf, Value)> {
    shared::corpus().into_iter().filter(|(_, answers)| answers["encrypted"] == false)
}

fn containers(answers: &Value) -> impl Iterator<Item = &Value> {
    list(&answers["objstms"]).iter().filter(|container| container["kind"] == "clean")
}

/// Whether a line of output is the object `[index, number, length, digest]`.
fn is_object(line: &Value, object: &Value) -> bool {
    let digest = line["sha256"].as_str().map(|digest| &digest[..16]);
    (&line["object"], &line["bytes"], digest) == (&object[1], &object[2], object[3].as_str())
}

fn is_stream(line: &Value, stream: &Value, mode: &str) -> bool {
    let whole = (&line["bytes"], &line["sha256"], &line["stops_at"])
        == (&stream["decoded_len"], &stream["decoded_sha256"], &stream["stops_at"]);
    let of_data = |repair: &Value| !text(repair).starts_with("/Length");
    let (repairs, outcome) = (list(&line["repairs"]), line["outcome"].as_str().unwrap_or("absent"));
    let repaired = outcome == "repaired" && repairs.iter().any(of_data);
    let damaged = outcome == "damaged" && line["sha256"].is_null();
    match (text(&stream["kind"]), mode) {
        ("clean" | "raw-deflate", _) => {
            whole && !repaired && outcome == if repairs.is_empty() { "ok" } else { "repaired" }
        }
        ("checksum-mismatch", "strict") => damaged && line["checksum"] == "failed",
        ("checksum-mismatch", _) => whole && repaired && line["checksum"] == "failed",
        ("missing-checksum", "lenient") => whole && repaired && line["checksum"] != "verified",
        ("missing-checksum" | "truncated" | "corrupt", "strict") => damaged,
        ("truncated" | "corrupt", _) => damaged || repaired,
        ("unknown-filter", _) => outcome == "unsupported",
        ("disputed", _) => true,
        (kind, _) => panic!("{kind} is a new kind of stream"),
    }
}

#[shared::test]
fn every_keyed_stream_is_right_in_both_modes() {
    let mut wrong = Vec::new();
    for (path, answers) in unencrypted() {
        for mode in MODES {
            let ran = pdfbound("check --json --sha256").mode(mode).arg(&path).run();
            let report = ran.line();
            let status = match text(&report["outcome"]) {
                "ok" | "repaired" => 0,
                "damaged" => 1,
                "unsupported" => 5,
                _ => panic!("{ran}"),
            };
            ran.exits(status);
            for stream in list(&answers["streams"]) {
                let line = stream_of(&report, &stream["obj"]);
                if !is_stream(line, stream, mode) {
                    wrong.push(format!("{} {mode}: {line}, not {stream}", answers["file"]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[shared::test]
fn clean_structure_needs_no_repair() {
    let mut wrong = Vec::new();
    for (path, answers) in unencrypted().filter(|(_, answers)| answers["structure"] == "clean") {
        // Strict mode never repairs stream data, so any repair here is one of structure.
        let report = pdfbound("check --json").arg(&path).run().line();
        let streams = list(&report["streams"]);
        let repairs = streams.iter().chain([&report]).flat_map(|line| list(&line["repairs"]));
        wrong.extend(repairs.map(|repair| format!("{}: {repair}", answers["file"])));
        if streams.len() as u64 != number(&answers["streams_total"]) {
            wrong.push(format!("{}: {} streams", answers["file"], streams.len()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// `qpdf --requires-password` says so of this one file only.
#[shared::test]
fn encrypted_files_open_unless_they_need_a_password() {
    for (path, answers) in shared::corpus().iter().filter(|(_, line)| line["encrypted"] == true) {
        let locked = answers["file"] == "qpdf-job-json-encrypt-40.pdf";
        for mode in MODES {
            let ran = pdfbound("check --json").mode(mode).arg(path).run();
            let report = ran.exits(if locked { 5 } else { 0 }).line();
            assert_eq!([&report["encrypted"], &report["needs_password"]], [true, locked]);
        }
    }
}

#[shared::test]
fn every_keyed_object_is_right_through_the_table() {
    for (path, answers) in unencrypted() {
        let objects: Vec<_> = containers(&answers)
            .flat_map(|container| list(&container["objects"]).iter().map(move |o| (container, o)))
            .collect();
        if objects.is_empty() {
            continue;
        }
        for way in ["", "--one-by-one", "--one-by-one --lenient"] {
            let call = || pdfbound("object --json").words(way).arg(&path);
            let ran = call().each(objects.iter().map(|(_, object)| &object[1])).run();
            let (lines, _) = ran.objects();
            assert_eq!(lines.len(), objects.len(), "{ran}");
            for (line, (container, object)) in lines.iter().zip(&objects) {
                if is_current(&answers, container, object) {
                    assert!(is_object(line, object), "{line}, not {object}: {ran}");
                    continue;
                }
                assert!(!is_object(line, object), "{object} is out of date: {ran}");
                let place =
                    format!("{} --in {} --index {}", object[1], container["obj"], object[0]);
                let ran = call().words(place).run().exits(0);
                assert!(is_object(&ran.objects().0[0], object), "{object}: {ran}");
            }
        }
    }
}

#[shared::test]
fn every_keyed_object_is_right_in_its_named_container() {
    for (path, answers) in unencrypted() {
        for container in containers(&answers) {
            let objects = list(&container["objects"]);
            for way in ["", "--one-by-one"] {
                let call = pdfbound("object --json --in").words(&container["obj"]).words(way);
                let ran = call.arg(&path).each(objects.iter().map(|object| &object[1])).run();
                let (lines, _) = ran.objects();
                assert_eq!(lines.len(), objects.len(), "{ran}");
                for (line, object) in lines.iter().zip(objects) {
                    assert!(is_object(line, object), "{line}, not {object}: {ran}");
                }
                ran.exits(0);
            }
        }
    }
}

#[shared::test]
fn members_lists_every_entry() {
    for (path, answers) in unencrypted() {
        for container in list(&answers["objstms"]) {
            let ran = pdfbound("members --json").arg(&path).words(&container["obj"]).run();
            if container["kind"] == "disputed" {
                assert!(ran.status <= 1, "{ran}");
                continue;
            }
            let (lines, count) = (ran.lines(), number(&container["n"]));
            let indexes = lines.iter().map(|line| number(&line["index"]));
            assert!(indexes.eq(0..count), "{ran}");
            for object in list(&container["objects"]) {
                let line = &lines[number(&object[0]) as usize];
                assert!(is_object(line, object), "{line}, not {object}: {ran}");
            }
            ran.exits(0);
        }
    }
}

#[shared::test]
fn a_limit_of_exactly_a_files_size_passes() {
    for (path, _) in unencrypted() {
        MODES.into_iter().for_each(|mode| exactly_its_size_passes(&path, mode));
    }
}
