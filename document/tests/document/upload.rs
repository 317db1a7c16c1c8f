//! What `upload` adds to a check.

use crate::common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_document::{CheckOptions, Error};
use pdfbound_fixtures::encode;
use pdfbound_fixtures::pdf::Pdf;

/// The text of a stream object, after its `obj`.
fn body(entries: &str, data: &[u8]) -> Vec<u8> {
    let front = format!("<</Length {}{entries}>>stream\n", data.len());
    [front.as_bytes(), data, b"\nendstream\nendobj\n"].concat()
}

#[test]
fn a_stream_that_no_table_lists_counts_toward_the_limit() {
    let hidden = |header: &str| [header.as_bytes(), &body(FLATE, &bomb())].concat();
    let between = |text: Vec<u8>| {
        let mut pdf = page();
        pdf.bytes.extend(text);
        pdf.with_table(ROOT)
    };
    let mut superseded = Pdf::with_page("5 0 R");
    superseded.stream(5, FLATE, &bomb()).stream(5, "", b"new");
    let past_keyword = {
        let stored = [&[0x78, 0x9c, 0, 18, 0, !18, 0xff][..], b"\nendstream\nendobj\n"].concat();
        let data = [&stored, &bomb()[2..]].concat();
        [format!("9 0 obj<</Length {}{FLATE}>>stream\n", data.len()).as_bytes(), &data, b"x"]
            .concat()
    };
    for (what, file) in [
        ("between objects", between(hidden("9 0 obj"))),
        ("with a comment in its header", between(hidden("9 0%\nobj"))),
        ("superseded", superseded.with_table(ROOT)),
        ("inside a stream", page().stream(6, "", &hidden("\n5 0 obj")).with_table(ROOT)),
        (
            "inside a string",
            page().object(6, [b"(", &hidden("5 0 obj")[..], b")"].concat()).with_table(ROOT),
        ),
        (
            "before an unknown filter",
            between([b"9 0 obj", &body("/Filter[/Fl/Paper]", &bomb())[..]].concat()),
        ),
        (
            "with a bad parameter",
            between([b"9 0 obj", &body("/Filter/Fl/DP<</Predictor 7>>", &bomb())[..]].concat()),
        ),
        ("past an endstream", between(past_keyword)),
    ] {
        assert_eq!(check(&file).error(), None, "{what}");
        let report = uploaded(&file);
        assert_eq!(report.outcome(), Outcome::DecodedSizeLimit, "{what}");
        assert!(report.error().unwrap().starts_with("unlisted object "), "{what}");
        assert_eq!(forgiven(&file).error(), report.error(), "{what}");
    }
}

#[test]
fn a_filter_that_only_an_unlisted_object_names_is_ambiguous() {
    let mut pdf = page();
    pdf.stream(6, "/Filter 7 0 R", &bomb()).object(7, "/FlateDecode").rows.remove(&7);
    let file = pdf.with_table(ROOT);
    assert_eq!(check(&file).outcome(), Outcome::Ok);
    assert_eq!(uploaded(&file).outcome(), Outcome::Ambiguous);
}

#[test]
fn unlisted_streams_come_last_and_their_damage_refuses_nothing() {
    let mut pdf = page();
    pdf.stream(6, FLATE, b"not flate").stream(7, "/Filter/Paper", b"").stream(8, "", b"listed");
    pdf.rows.retain(|number, _| ![6, 7].contains(number));
    let report = uploaded(&pdf.with_table(ROOT));
    let lines: Vec<_> = report.streams.iter().map(|s| (s.object, s.listed, s.outcome())).collect();
    let (ok, damaged, unknown) = (Outcome::Ok, Outcome::Damaged, Outcome::Unsupported);
    assert_eq!(lines, [(5, true, ok), (8, true, ok), (6, false, damaged), (7, false, unknown)]);
    assert_eq!((report.outcome(), report.error()), (ok, None));
}

#[test]
fn repairs_pass_unless_they_lose_data() {
    let raw = encode::zlib(&pdfbound_fixtures::Random(1).bytes(500));
    let with = |entries: &str, data: &[u8]| page().stream(6, entries, data).with_table(ROOT);
    let whole = with("", &[b'x'; 500]);
    let inside = memchr::memmem::find(&whole, b"xxx").unwrap();
    for (what, file, expected) in [
        ("no checksum", with(FLATE, &raw[..raw.len() - 4]), Outcome::Repaired),
        ("a wrong length", with("/Length 3", b"longer"), Outcome::Repaired),
        ("no table", whole[..inside + 520].to_vec(), Outcome::Repaired),
        (
            "an end at a flush",
            with(FLATE, b"\x78\x9c\0\x01\0\xfe\xffq\0\0\0\xff\xff"),
            Outcome::Repaired,
        ),
        (
            "a wrong checksum",
            with(FLATE, &[&raw[..raw.len() - 4], b"sum!"].concat()),
            Outcome::Damaged,
        ),
        ("truncated data", with(FLATE, &raw[..300]), Outcome::Damaged),
        ("a file cut in a stream", whole[..inside + 100].to_vec(), Outcome::Damaged),
        ("a file cut in a dictionary", whole[..inside - 15].to_vec(), Outcome::Damaged),
        ("an open bracket", page().object(6, "<</A[").with_table(ROOT), Outcome::Damaged),
    ] {
        let report = uploaded(&file);
        assert_eq!(report.outcome(), expected, "{what}");
        assert!(report.error().is_none_or(|error| error.contains("; lenient accepts")), "{what}");
        let lenient = Settings::builder().lenient(true).build().unwrap();
        for options in [CheckOptions::default(), upload()] {
            assert_eq!(check_with(&file, lenient, options).outcome(), Outcome::Repaired, "{what}");
        }
    }
}

#[test]
fn no_flipped_bit_changes_the_content_of_an_upload_that_passes() {
    let content = pdfbound_fixtures::pdf::showing("Pay 100").repeat(3);
    let raw = encode::zlib(&content);
    let digest = pdfbound_fixtures::sha256(&content);
    let mut refused = 0;
    for bit in 0..8 * raw.len() {
        let mut flipped = raw.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let file = pdfbound_fixtures::pdf::with_content("/FlateDecode", &flipped);
        let report = check_with(&file, small(), upload().sha256(true));
        if report.error().is_some() {
            assert_eq!(report.outcome(), Outcome::Damaged, "bit {bit}");
            refused += 1;
        } else {
            let hex: String = report.streams[0]
                .sha256
                .unwrap()
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect();
            assert_eq!(hex, digest, "bit {bit}");
        }
    }
    assert!(refused > 7 * raw.len());
}

#[test]
fn counting_skips_no_checksum_of_an_upload() {
    let mut raw = encode::zlib(b"not a photo");
    *raw.last_mut().unwrap() ^= 1;
    let file = page().stream(6, "/Filter[/Fl/DCT]", &raw).with_table(ROOT);
    assert_eq!(check_with(&file, small(), upload().size_only(true)).outcome(), Outcome::Damaged);
}

#[test]
fn forgiven_damage_does_not_hide_the_start_of_an_inline_image() {
    let content = b"q BI /W 1 /H 1 /F /Fl ID ";
    let cut = [&[0x78, 0x9c, 0, 99, 0, !99, 0xff], &content[..]].concat();
    let mut pdf = Pdf::with_page("[5 0 R 6 0 R]");
    let file = pdf.stream(5, FLATE, &cut).stream(6, "", &bomb()).with_table(ROOT);
    assert_eq!(forgiven(&file).outcome(), Outcome::DecodedSizeLimit);
}

#[test]
fn a_limit_outranks_every_other_refusal() {
    let mut pdf = page();
    pdf.stream(6, "/Filter/Paper", b"").stream(7, FLATE, b"not flate").stream(8, FLATE, &bomb());
    let file = pdf.with_table(ROOT);
    for report in [check(&file), uploaded(&file)] {
        assert_eq!(report.outcome(), Outcome::DecodedSizeLimit);
        assert!(report.error().unwrap().starts_with("object 8: "));
    }
}

#[test]
fn an_open_document_gives_the_report_of_the_free_check() {
    let without_checksum =
        |data: &[u8]| encode::zlib(data).split_last_chunk::<4>().unwrap().0.to_vec();
    let mut length_in_repaired_container = page();
    length_in_repaired_container.stream(6, "/Length 8 0 R", b"four");
    length_in_repaired_container.packed_raw(7, &[8], 4, FLATE, &without_checksum(b"8 0 4"));
    let mut repaired_rows = page();
    let (start, (rows, own, entries)) = (repaired_rows.bytes.len(), repaired_rows.xref_rows());
    repaired_rows.stream(own, &format!("{entries} {ROOT}"), &without_checksum(&rows));
    let mut with_rival = page();
    with_rival.stream(6, "/Filter 7 0 R", &bomb()).object(7, "/FlateDecode").rows.remove(&7);
    for (file, expected) in [
        (length_in_repaired_container.with_xref_stream(ROOT), Outcome::Repaired),
        (repaired_rows.end(start), Outcome::Repaired),
        (with_rival.with_table(ROOT), Outcome::Ambiguous),
    ] {
        let report = uploaded(&file);
        assert_eq!(report.outcome(), expected);
        let mut document = pdfbound_document::Document::open(&file[..], handle(small())).unwrap();
        assert_eq!(document.check(upload()), report);
        // What a strict call has left behind does not change the verdict.
        let _ = document.object(8);
        assert_eq!(document.check(upload()).streams, report.streams);
    }
}

#[test]
fn a_web_page_is_refused() {
    for text in [
        "<html><pre>1 0 obj\n<< /Type /Catalog >>\nendobj</pre>",
        "<p>%PDF-1.4\n1 0 obj 5 endobj</p>",
    ] {
        assert_eq!(check(text.as_bytes()).outcome(), Outcome::Repaired);
        assert_eq!(uploaded(text.as_bytes()).outcome(), Outcome::Damaged);
    }
}

#[test]
fn an_inline_image_is_decoded_and_limited_only_in_content() {
    let expanding = [b"BI /W 1 /H 1 /F /Fl ID ", &bomb()[..], b" EI"].concat();
    let huge = b"BI /W 90000 /H 90000 /BPC 8 /CS /G /F /AHx ID 00> EI".to_vec();
    for (content, expected) in
        [(expanding, Outcome::DecodedSizeLimit), (huge, Outcome::ImageSizeLimit)]
    {
        for entries in [FLATE, "/Filter/Fl/Subtype/Image/Width 1/Height 1"] {
            let unused = page().stream(6, entries, &encode::zlib(&content)).with_table(ROOT);
            assert_eq!(uploaded(&unused).outcome(), Outcome::Ok);
            let mut pdf = Pdf::with_page("5 0 R");
            let file = pdf.stream(5, entries, &encode::zlib(&content)).with_table(ROOT);
            assert_eq!(check(&file).outcome(), Outcome::Ok);
            assert_eq!(uploaded(&file).outcome(), expected);
            assert_eq!(forgiven(&file).outcome(), expected);
        }
    }
}

#[test]
fn what_cannot_be_measured_is_refused() {
    let file = page().stream(6, "/Filter[/CCF/Fl]", b"").with_table(ROOT);
    assert_eq!((check(&file).error(), uploaded(&file).outcome()), (None, Outcome::StructureLimit));
}

#[test]
fn an_images_size_follows_references_and_adds_no_decoded_bytes() {
    let mut pdf = page();
    pdf.stream(6, "/Subtype/Image/Width 8 0 R/Height 10/BitsPerComponent 8/ColorSpace 9 0 R", b"");
    pdf.packed(7, &[(8, "100 "), (9, "[/ICCBased 10 0 R]")]).stream(10, "/N 4", b"");
    let file = pdf.with_xref_stream(ROOT);
    let report = check(&file);
    let image = report.streams[1].image.unwrap();
    assert_eq!((image.width, image.height, image.bytes), (100, 10, 4000));
    let rows = report.streams.last().unwrap().bytes / 8;
    assert_eq!(
        report.decoded_bytes,
        report.streams.iter().map(|line| line.bytes).sum::<u64>() + rows
    );

    for (limit, expected) in [(4000, Outcome::Ok), (3999, Outcome::ImageSizeLimit)] {
        let settings = Settings::builder().max_image(limit).build().unwrap();
        assert_eq!(check_with(&file, settings, CheckOptions::default()).outcome(), expected);
        let mut document = pdfbound_document::Document::open(&file[..], handle(settings)).unwrap();
        let stream = document.stream(6).unwrap();
        match document.image(&stream) {
            Ok(found) => assert_eq!((found, expected), (Some(image), Outcome::Ok)),
            Err(Error::ImageTooLarge(found, _)) => assert_eq!((found, limit), (image, 3999)),
            Err(other) => panic!("{other}"),
        }
    }
}
