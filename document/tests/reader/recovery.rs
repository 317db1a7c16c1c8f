//! Broken cross-reference data, and the scan that replaces it.

use crate::common::{FLATE, ROOT, content, decoded, open, outcome, page, rebuilt, replaced, text};
use pdfbound::Outcome;
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::{encode, read};

fn recovered() -> (String, bool) {
    ("payload".to_owned(), true)
}

#[test]
fn a_broken_table_is_rebuilt() {
    let (file, start) = (page().with_table(ROOT), page().bytes.len());
    let (pointer, row) = (format!("startxref\n{start}"), format!("{:010}", page().rows[&5][1]));
    for (old, new) in [
        ("startxref", ""),
        (&pointer[..], "startxref"),
        (&pointer, "startxref 0"),
        (&pointer, "startxref -1"),
        (&pointer, "startxref 99999999999999999999"),
        ("xref\n0 6", "xref\n1 6"),
        ("xref\n0 6", "xref\n0 5"),
        ("xref\n0 6", "xref\n0 4000000000"),
        (" n \ntrailer", " x \ntrailer"),
        (&row, "0000000015"),
        (&row, "9999999999"),
        ("trailer", ""),
        (ROOT, ""),
        (ROOT, "/Root 1 0 R /Prev 20"),
        (ROOT, "/Root 1 0 R /Prev 1 0 R"),
        (ROOT, "/Root 1 0 R /XRefStm 20"),
        ("%PDF-1.7\n", "%PDF-1.7\r\n\r\n"),
    ] {
        assert_eq!(content(&replaced(&file, old, new)), recovered(), "{old:?} to {new:?}");
    }
}

#[test]
fn a_broken_stream_is_rebuilt() {
    let file = page().packed(6, &[(8, "(a)")]).with_xref_stream(ROOT);
    let checksum = memchr::memmem::rfind(&file, b"\nendstream").unwrap() - 1;
    let mut corrupt = file.clone();
    corrupt[checksum] ^= 1;
    let changes = [
        ("[1 4 3]", "[0 0 0]"),
        ("[1 4 3]", "[1 4]"),
        ("[1 4 3]", "[1 9999999999 3]"),
        ("[1 4 3]", "[1 -4 3]"),
        ("/Size 10", "/Size 4000000000"),
        ("/Size 10", "/Index [-1 10]"),
        ("/FlateDecode", "/Paper"),
    ];
    for file in changes.map(|(old, new)| replaced(&file, old, new)).into_iter().chain([corrupt]) {
        assert_eq!(content(&file), recovered());
        assert_eq!(open(&file, |document| text(document, 8)).unwrap(), "(a)");
    }
}

#[test]
fn sections_that_form_a_loop_are_rebuilt() {
    let start = page().bytes.len();
    let looping = format!("{ROOT} /Prev {start}");
    let mut two = page();
    let second = two.with_table(&format!("{ROOT} /Prev 0000000000")).len();
    let two = replaced(&two.with_table(&looping), "Prev 0000000000", &format!("Prev {second:010}"));
    for file in [page().with_table(&looping), page().with_xref_stream(&looping), two] {
        assert_eq!(content(&file), recovered());
        let repair = open(&file, |document| Ok(rebuilt(document).unwrap().to_string())).unwrap();
        assert!(repair.contains("loop"), "{repair}");
    }
}

/// A white or black image is one long run with no delimiter in it, and is no token.
#[test]
fn an_offset_into_a_long_run_of_data_is_a_broken_table() {
    for byte in [0xff, b'0'] {
        let mut pdf = page();
        let inside = pdf.stream(6, "", &vec![byte; 200_000]).rows[&6][1] + 100;
        assert_eq!(content(&pdf.end(inside as usize)), recovered());
        pdf.rows.insert(5, [1, inside, 0]);
        assert_eq!(content(&pdf.with_table(ROOT)), recovered());
    }
}

#[test]
fn the_last_definition_wins_whether_packed_or_not() {
    let mut pdf = Pdf::default();
    pdf.object(1, "(old)").object(2, "(old)");
    pdf.packed(10, &[(2, "(new)"), (3, "(old)"), (4, "(old)")]).packed(11, &[(4, "(new)")]);
    pdf.packed(12, &[(9, "(replaced)")]).object(12, "null");
    pdf.object(1, "(new)").object(3, "(new)");
    open(&pdf.bytes, |document| {
        for number in 1..=4 {
            assert_eq!(text(document, number)?, "(new)", "{number}");
        }
        assert_eq!(outcome(&document.object(9)), Outcome::NotFound);
        Ok(())
    })
    .unwrap();
}

#[test]
fn the_scan_steps_over_a_file_inside_a_stream() {
    let inner = Pdf::default().stream(5, "", b"inner").with_table("/Root 9 0 R /Encrypt 8 0 R");
    assert_eq!(content(&page().stream(6, "", &inner).bytes), recovered());
}

#[test]
fn the_scan_finds_a_header_that_lies_across_two_reads() {
    for padding in (32 << 10) - 20..(32 << 10) + 5 {
        let text = "5 0 obj<</Length 7>>stream\npayload\nendstream";
        assert_eq!(content((" ".repeat(padding) + text).as_bytes()), recovered(), "{padding}");
    }
}

#[test]
fn a_member_that_the_table_misplaces_is_found() {
    // Another container, a plain stream, a dictionary, no object, a member, and itself.
    for container in [7, 5, 1, 99, 11, 10] {
        let mut pdf = page();
        pdf.packed(6, &[(10, "(a)")]).packed(7, &[(11, "(b)")]).rows.insert(10, [2, container, 0]);
        let file = pdf.with_xref_stream(ROOT);
        open(&file, |document| {
            assert_eq!(document.object(10)?.bytes, b"(a)", "{container}");
            assert!(rebuilt(document).is_some());
            Ok(())
        })
        .unwrap();
        let batch = open(&file, |document| Ok(document.objects(&[11, 10, 12]))).unwrap();
        let batch = batch.iter().map(|found| found.as_ref().ok().map(|object| &object.bytes[..]));
        assert!(batch.eq([Some(&b"(b)"[..]), Some(b"(a)"), None]), "{container}");
    }
}

#[test]
fn damaged_data_and_missing_objects_start_no_scan() {
    let (data, first) = pdf::container(&[(7, "(a)")]);
    let raw = encode::zlib(&data);
    let file =
        page().packed_raw(6, &[7], first, FLATE, &raw[..raw.len() - 6]).with_xref_stream(ROOT);
    open(&file, |document| {
        assert_eq!(outcome(&decoded(document, 6)), Outcome::Damaged);
        assert_eq!(outcome(&document.object(7)), Outcome::Damaged);
        assert_eq!(outcome(&document.objects(&[7])[0]), Outcome::Damaged);
        assert_eq!(outcome(&document.object(99)), Outcome::NotFound);
        assert_eq!(rebuilt(document), None);
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_file_cut_anywhere_gives_its_content_or_a_local_error() {
    let (file, payload) = (read("good-small.pdf"), pdf::showing("Hello from pdfbound"));
    let whole_from = memchr::memmem::find(&file, b"\nendstream").unwrap();
    for cut in 0..file.len() {
        match open(&file[..cut], |document| decoded(document, 5)) {
            // No bytes at all are an empty stream.
            Ok(bytes) => {
                assert!(bytes == payload || (bytes.is_empty() && cut < whole_from), "{cut}")
            }
            Err(error) => assert!(error.is_local() && cut < whole_from, "{cut}: {error}"),
        }
    }
}
