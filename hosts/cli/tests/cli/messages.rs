//! What a failure says, and which status it gives.

use crate::run::{MODES, Saved, pdfbound, saved};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::shared::{list, text};
use pdfbound_fixtures::{deflate, encode};
use serde_json::Value;

fn wrong_checksum() -> Vec<u8> {
    let mut raw = encode::zlib(b"payload");
    *raw.last_mut().unwrap() ^= 1;
    raw
}

/// A file whose streams are numbered from 5.
fn with_streams(streams: &[(&str, &[u8])]) -> Saved {
    let mut pdf = Pdf::with_page("5 0 R");
    for (number, (entries, data)) in (5..).zip(streams) {
        pdf.stream(number, entries, data);
    }
    saved(&pdf.with_table("/Root 1 0 R"))
}

fn outcomes(lines: &[Value]) -> Vec<&str> {
    lines.iter().map(|line| text(&line["outcome"])).collect()
}

#[test]
fn damage_names_the_object_the_stage_the_cause_and_the_flag() {
    let file = with_streams(&[("/Filter [/AHx /Fl]", &encode::hex(&wrong_checksum()))]);
    for (command, number) in [("check", ""), ("stream", "5")] {
        let call = || pdfbound(command).arg(&file).words(number);
        let name = file.as_ref().to_str().unwrap();
        let fault =
            [name, "object 5: ", "filter 2 (FlateDecode), byte ", "checksum does not match"];
        call().run().exits(1).says(&fault).says(&["--lenient", "[damaged]"]);
        call().words("--lenient").run().exits(0).says(&fault).says(&["repaired: "]);
    }
}

#[test]
fn a_size_limit_names_the_object_and_the_flag() {
    for (command, name, number, place) in [
        ("check", "bad-expand-flate.pdf", "", "object 5: "),
        ("stream", "bad-expand-flate.pdf", "5", "object 5: "),
        ("object", "bad-expand-object-stream.pdf", "1 2 3", "object 1: "),
        ("members", "bad-expand-object-stream.pdf", "6", "object 6: "),
    ] {
        let ran = pdfbound(command).words("--max-decoded 64KiB").fixture(name).words(number).run();
        let ran = ran.exits(3).says(&[name, place, "--max-decoded", "[decoded-size-limit]"]);
        assert_eq!(ran.stderr.lines().count(), 1, "{ran}");
        assert!(!ran.stderr.contains("--lenient"), "{ran}");
    }
}

#[test]
fn structure_limits_say_which() {
    for (entries, cause) in [
        (format!("/Filter [{}]", "/AHx".repeat(17)), "16 filters"),
        ("/Filter /Fl /DecodeParms << /Predictor 12 /Columns 99999999 >>".to_owned(), "rows"),
        (format!("/K {}{}", "[".repeat(500), "]".repeat(500)), "500 deep"),
    ] {
        let file = with_streams(&[(&entries, b"")]);
        let ran = pdfbound("check --json").arg(&file).run().exits(3).says(&[cause, "object 5"]);
        assert_eq!(ran.line()["outcome"], "structure-limit");
        let ran = pdfbound("stream").arg(&file).words(5).run().exits(3).says(&[cause]);
        assert_eq!(ran.stderr.matches("object 5").count(), 1, "{ran}");
    }
}

#[test]
fn a_wrong_number_says_what_is_there() {
    for (command, number, why) in [
        ("stream", 99, "no stream 99"),
        ("stream", 1, "object 1 is not a stream"),
        ("object", 99, "no object 99"),
        ("object", 5, "object 5 is not in an object stream"),
        ("object --in 6", 5, "no entry with that number"),
        ("members", 5, "object 5 is not an object stream"),
    ] {
        let ran = pdfbound(command).fixture("good-small.pdf").words(number).run();
        let ran = ran.exits(1).says(&[why, "[not-found]"]);
        assert!(ran.stdout.is_empty() && !ran.stderr.contains("repaired"), "{ran}");
    }
}

#[test]
fn what_is_no_pdf_is_damaged_and_what_cannot_be_read_is_an_io_error() {
    let folder = tempfile::tempdir().unwrap();
    for (command, number) in [("check", ""), ("stream", "1"), ("object", "1"), ("members", "1")] {
        for bytes in [&b""[..], b"<html>Not found</html>"] {
            let file = saved(bytes);
            pdfbound(command).arg(&file).words(number).run().exits(1).says(&["not a PDF file"]);
        }
        for path in [folder.path(), &folder.path().join("absent.pdf")] {
            let ran = pdfbound(command).arg(path).words(number).run();
            ran.exits(2).says(&[path.to_str().unwrap(), "[io-error]"]);
        }
    }
}

#[test]
fn check_goes_past_damage_and_stops_at_a_limit() {
    let (flate, large) = ("/Filter /FlateDecode", deflate::zlib_run(b"", 0, 1 << 20));
    let file = with_streams(&[(flate, &wrong_checksum()), ("", b"a"), (flate, &large), ("", b"b")]);
    let report = pdfbound("check --json --max-decoded 64KiB").arg(&file).run().exits(3).line();
    assert_eq!(outcomes(list(&report["streams"])), ["damaged", "ok", "decoded-size-limit"]);
    assert_eq!(report["outcome"], "decoded-size-limit");
}

#[test]
fn the_highest_status_wins_in_any_order() {
    let files = [
        (0, "ok", with_streams(&[("", &[0; 60_000])])),
        (1, "damaged", with_streams(&[("/Filter /Fl", &wrong_checksum())])),
        (3, "decoded-size-limit", with_streams(&[("/Filter /Fl", &encode::zlib(&[0; 70_000]))])),
        (5, "unsupported", with_streams(&[("/Filter /Paper", b"")])),
    ];
    for (first, second) in files.iter().flat_map(|a| files.iter().map(move |b| (a, b))) {
        for jobs in [1, 64] {
            let call = pdfbound("check --json --max-decoded 64KiB --jobs").words(jobs);
            let ran = call.arg(&first.2).arg(&second.2).run().exits(first.0.max(second.0));
            assert_eq!(outcomes(&ran.lines()), [first.1, second.1]);
        }
    }
    let ran = pdfbound("object --json --max-object 40").fixture("good-small.pdf").words("99 4 1");
    let (lines, _) = ran.run().exits(3).objects();
    assert_eq!(outcomes(&lines), ["not-found", "object-size-limit", "ok"]);
}

#[test]
fn the_summary_has_a_line_for_each_file_and_a_total() {
    let good = with_streams(&[("", &[0; 2048]), ("/Filter /DCTDecode", b"")]);
    let bad = with_streams(&[("/Filter /Fl", &wrong_checksum()[..]); 13]);
    let ran = pdfbound("check").arg(&good).arg(&bad).run().exits(1).says(&["3 more", "--json"]);
    let lines: Vec<_> = ran.text().lines().map(|line| line.split_once(": ").unwrap().1).collect();
    let expected = [
        "ok, 2 streams, 2.0 KiB decoded, 1 image left encoded",
        "damaged, 13 streams, 91 bytes decoded",
        "1 damaged, 1 ok",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn structure_is_repaired_in_both_modes() {
    let mut pdf = Pdf::with_page("5 0 R");
    let file = saved(&pdf.stream(5, "/Length 2 /Filter /Fl", &encode::zlib(b"payload")).end(3));
    for mode in MODES {
        let told = ["cross-reference table was rebuilt", "object 5: repaired: /Length"];
        let ran = pdfbound("check --json").mode(mode).arg(&file).run().exits(0).says(&told);
        assert_eq!(ran.line()["outcome"], "repaired");
        let ran = pdfbound("stream").mode(mode).arg(&file).words(5).run().exits(0).says(&told);
        assert_eq!(ran.text(), "payload");
    }
}

#[test]
fn output_that_is_still_an_image_says_so() {
    let file = with_streams(&[("/Filter [/AHx /DCT]", &encode::hex(b"jpeg"))]);
    let ran = pdfbound("stream").arg(&file).words(5).run().exits(0).says(&["DCTDecode"]);
    assert_eq!(ran.text(), "jpeg");
}

#[test]
fn text_from_a_file_cannot_steer_a_terminal() {
    let file = saved(&pdf::with_content("/A#1b#5b2J#0aok#9b", b""));
    for (command, number) in [("check", ""), ("check --json", ""), ("stream --json", "5")] {
        let ran = pdfbound(command).arg(&file).words(number).run();
        let ran = ran.exits(5).says(&[r"/A\x1b[2J\nok\x9b"]);
        let all = [ran.text(), &ran.stderr].concat();
        assert!(!all.contains(|c: char| c.is_control() && c != '\n'), "{all:?}");
        assert!(!all.contains("\nok"), "{all:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_files_name_cannot_steer_a_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("é\x1b[2J\nforged\u{202e}.pdf");
    std::fs::write(&path, b"text").unwrap();
    let shown = r"é\u{1b}[2J\nforged\u{202e}.pdf";
    for (command, number) in [
        ("check", ""),
        ("stream", "1"),
        ("object", "1"),
        ("members", "1"),
        ("decode --filter AHx", ""),
    ] {
        let ran = pdfbound(command).arg(&path).words(number).run().exits(1).says(&[shown]);
        assert!(ran.stdout.is_empty() || ran.text().contains(shown), "{ran}");
    }
    assert_eq!(pdfbound("check --json").arg(&path).run().line()["file"], path.to_str().unwrap());
}

/// No machine decodes 8 GiB in the time allowed, so the outcome does not depend on speed.
#[test]
fn check_reports_the_deadline_and_goes_on() {
    let call = pdfbound("check --json --sha256 --jobs 1 --max-decoded 1TiB --timeout 0.2");
    let ran = call.fixture("bad-expand-nested-flate.pdf").fixture("good-small.pdf").run();
    let lines = ran.exits(4).says(&["--timeout", "[extraction-timeout]"]).lines();
    assert_eq!((lines.len(), text(&lines[0]["outcome"])), (2, "extraction-timeout"));
}

#[test]
fn a_refused_file_has_an_error_of_its_own_in_json() {
    let file = with_streams(&[("", b"sound"), ("/Filter /Fl", &wrong_checksum())]);
    let report = pdfbound("check --json").arg(&file).run().exits(1).line();
    assert!(text(&report["error"]).starts_with("object 6: filter 1 (FlateDecode)"), "{report}");
    let report = pdfbound("check --json --upload").arg(&file).run().exits(1).line();
    assert_eq!(report["streams"][1]["loses_data"], true);
    let report = pdfbound("check --json --upload --lenient").arg(&file).run().exits(0).line();
    assert_eq!((report.get("error"), &report["streams"][1]["listed"]), (None, &true.into()));
}

#[test]
fn a_huge_image_is_named_and_is_refused_only_under_a_limit() {
    let entries =
        "/Subtype /Image /Width 20000 /Height 20000 /BitsPerComponent 8 /ColorSpace /DeviceGray";
    let file = with_streams(&[(entries, b"")]);
    let call = |words: &str| pdfbound("check").words(words).arg(&file).run();
    assert!(call("").exits(0).text().ends_with("object 5 is an image of 381.5 MiB\n"));
    let image = serde_json::json!({"width": 20_000, "height": 20_000, "bytes": 400_000_000});
    assert_eq!(call("--json").line()["streams"][0]["image"], image);
    for words in ["--upload", "--max-image 399999999"] {
        let ran = call(words).exits(3).says(&["object 5: ", "--max-image", "[image-size-limit]"]);
        assert_eq!(ran.stderr.lines().count(), 1, "{ran}");
    }
    call("--upload --max-image 400MB").exits(0);
    call("--max-image 0").exits(2).says(&["--max-image"]);
}

#[test]
fn a_refused_upload_is_one_line_that_tells_of_the_worst_refusal() {
    let (flate, large) = ("/Filter /Fl", deflate::zlib_run(b"", 0, 1 << 20));
    let (wrong, unknown) = ((flate, &wrong_checksum()[..]), ("/Filter /Paper", &b""[..]));
    let repaired = ("/Length 1", &b"longer"[..]);
    for (streams, status, told) in [
        (&[repaired, wrong, wrong][..], 1, ["object 6: ", "--lenient", "[damaged]"]),
        (&[wrong, unknown, (flate, &large)], 3, ["object 7: ", "64 KiB", "[decoded-size-limit]"]),
    ] {
        let file = with_streams(streams);
        let ran = pdfbound("check --upload --max-decoded 64KiB").arg(&file);
        let ran = ran.run().exits(status).says(&told);
        assert_eq!((ran.text(), ran.stderr.lines().count()), ("", 1), "{ran}");
    }
}

#[test]
fn a_limit_outranks_an_unknown_filter_among_a_files_objects() {
    let mut pdf = Pdf::with_page("[]");
    pdf.packed_raw(6, &[7], 4, "/Filter /Paper", b"7 0 1").packed(8, &[(9, "(too long)")]);
    let file = saved(&pdf.with_xref_stream("/Root 1 0 R"));
    let ran = pdfbound("object --max-object 5").arg(&file).words("7 9").run().exits(3);
    let told = ": object 9: the data is too large to hold; raise --max-object, which is 5 bytes";
    ran.says(&[&format!("{}{told}", std::path::Path::new(&file).display())]);
}

#[test]
fn an_argument_error_escapes_control_characters() {
    let name = "\x1b[2J\nforged\u{9b}";
    for call in [
        pdfbound("check").arg(format!("--{name}")),
        pdfbound("check x.pdf --max-decoded").arg(name),
        pdfbound("stream x.pdf").arg(name),
        pdfbound("stream x.pdf 1").arg(name),
        pdfbound("completions").arg(name),
        pdfbound("").arg(name),
    ] {
        let ran = call.run().exits(2).says(&["\\u{1b}[2J\\nforged\\u{9b}"]);
        assert!(
            !ran.stderr.contains(['\x1b', '\u{9b}']) && !ran.stderr.contains("\nforged"),
            "{ran}"
        );
    }
}
