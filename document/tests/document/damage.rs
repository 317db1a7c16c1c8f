//! Promise 18: damage to a file's structure hides no stream, and is always reported.

use crate::common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_document::{CheckOptions, Repair};
use pdfbound_fixtures::encode::{self, Shape};
use pdfbound_fixtures::pdf::{self, Pdf};

/// A file whose object 6 is `front`, `data` and `back`.
fn with_object(front: &str, data: &[u8], back: &str) -> Vec<u8> {
    let text = [front.as_bytes(), data, back.as_bytes()].concat();
    page().object(6, text).object(7, "(next)").stream(8, "", b"last").with_table(ROOT)
}

#[test]
fn damage_in_a_dictionary_does_not_hide_its_stream() {
    for dictionary in [
        "<</Filter/Fl/A]/Length LEN>>",
        "<<]/Filter/Fl/Length LEN>>",
        "<</A[1>>]/Filter/Fl/Length LEN>>",
        "<</A 1>>/Filter/Fl/Length LEN>>",
        "<</A 1 2)/Filter/Fl/Length LEN>>",
        "<</A endobj/B stream/C obj/Filter/Fl/Length LEN>>",
        "<</Filter/Fl/Length LEN/A>>",
        "<</Filter/Fl/Length LEN>>>>",
        "<</Filter/Fl/Length LEN>>]",
        "<</Filter/Fl/Length LEN ",
        "<</Filter/Fl/Length LEN/A[",
        "junk<</Filter/Fl/Length LEN>>",
    ] {
        let file = |raw: &[u8]| {
            let front = dictionary.replace("LEN", &raw.len().to_string()) + "stream\n";
            with_object(&front, raw, "\nendstream")
        };
        assert_eq!(check(&file(&bomb())).outcome(), Outcome::DecodedSizeLimit, "{dictionary}");
        let honest = file(&encode::zlib(b"honest"));
        assert_eq!(check(&honest).outcome(), Outcome::Repaired, "{dictionary}");
        assert_eq!(data(&mut open(&honest), 6).unwrap(), b"honest", "{dictionary}");
    }
}

#[test]
fn a_dictionary_that_does_not_parse_is_never_ok() {
    for text in
        ["<</A (open>>", "<</A <41>", "<</A[1>>", "<</Length 1>>strea\nx\nendstream", "<</A 1 2>>"]
    {
        let report = check(&page().object(6, text).with_table(ROOT));
        assert_eq!(report.outcome(), Outcome::Repaired, "{text}");
        assert!(report.repairs[0].to_string().contains("object 6"), "{report:?}");
    }
}

#[test]
fn the_short_keys_count_but_a_file_specification_is_no_filter() {
    let rows = encode::png(b"two rows", Shape { colors: 1, bits: 8, columns: 4 }, |_| 2);
    let (raw, parameters) = (encode::zlib(&rows), "<</Predictor 12/Columns 4>>");
    for keys in [
        "/F/Fl/DP",
        "/F[/Fl]/DecodeParms",
        "/Filter/Fl/DP",
        "/F 7 0 R/DP",
        "/Filter[]/F/Fl/DP",
        "/F(a.bin)/Filter/Fl/DP",
    ] {
        let mut pdf = page();
        let file =
            pdf.stream(6, &format!("{keys}{parameters}"), &raw).object(7, "/Fl").with_table(ROOT);
        assert_eq!(data(&mut open(&file), 6).unwrap(), b"two rows", "{keys}");
        assert_eq!(check(&file).outcome(), Outcome::Ok, "{keys}");
    }
    for specification in
        ["/F(a.bin)", "/F<</Type/Filespec/F(a)>>", "/F 1 0 R", "/F 4", "/F/Private"]
    {
        let file = page().stream(6, specification, b"as it is").with_table(ROOT);
        assert_eq!(data(&mut open(&file), 6).unwrap(), b"as it is", "{specification}");
        assert_eq!(check(&file).outcome(), Outcome::Ok, "{specification}");
    }
}

#[test]
fn where_readers_disagree_on_the_filters_both_chains_are_charged() {
    let raw = encode::zlib(&bomb());
    for keys in ["/Filter/Fl/F[/Fl/Fl]", "/F/Fl/Filter[/Fl/Fl]"] {
        let file = page().stream(6, keys, &raw).with_table(ROOT);
        assert_eq!(check(&file).outcome(), Outcome::DecodedSizeLimit, "{keys}");
    }
    let padded = format!("/Filter[{}/Fl]", "null ".repeat(100));
    let file = page().stream(6, &padded, &bomb()).with_table(ROOT);
    assert_eq!(check(&file).outcome(), Outcome::StructureLimit);
}

#[test]
fn unfiltered_data_is_exact_whatever_is_wrong_with_its_end() {
    let payloads: [&[u8]; 4] =
        [b"plain", b"the endobj keyword", b"the endstream keyword", b"ends in a line end\n"];
    for payload in payloads {
        let len = payload.len();
        for eol in ["\n", "\r\n"] {
            let wrong = [0, len - 2, len + 4, len + eol.len() + 9, 9999].map(|n| (n, "endstream"));
            let keywords = ["endstrea", "endstraem", "ndstream", ""].map(|word| (len, word));
            let is_ambiguous = payload.windows(9).any(|word| word == b"endstream");
            let both = [(0, "endstrea"), (0, "")];
            let cases =
                wrong.into_iter().chain(keywords.into_iter().chain(both).filter(|_| !is_ambiguous));
            for (length, keyword) in cases {
                let back =
                    if keyword.is_empty() { String::new() } else { format!("{eol}{keyword}") };
                let file = with_object(&format!("<</Length {length}>>stream{eol}"), payload, &back);
                let place = format!("{} {length} {back:?}", payload.escape_ascii());
                assert_eq!(data(&mut open(&file), 6).unwrap(), payload, "{place}");
                assert_eq!(check(&file).outcome(), Outcome::Repaired, "{place}");
            }
        }
    }
}

#[test]
fn a_file_cut_in_its_update_never_passes_for_the_older_revision() {
    let mut pdf = page();
    let previous = pdf.bytes.len();
    let old_len = pdf.with_table(ROOT).len();
    let stream_end = pdf.stream(5, "", b"updated").bytes.len() - "\nendobj\n".len();
    let file = pdf.with_table(&format!("{ROOT} /Prev {previous}"));
    for cut in old_len + "5 0 obj".len()..file.len() - "\n%%EOF\n".len() {
        assert_ne!(check(&file[..cut]).outcome(), Outcome::Ok, "{cut}");
        if cut >= stream_end {
            assert_eq!(data(&mut open(&file[..cut]), 5).unwrap(), b"updated", "{cut}");
        }
    }
}

#[test]
fn a_damaged_trailer_never_ends_the_chain_of_updates() {
    for middle in ["</Prev @>>", "=</Prev @>>", "[/Prev @]", "<</Prev x@>>", "<</Prev @"] {
        let mut pdf = page();
        let oldest = pdf.bytes.len();
        pdf.with_table(ROOT);
        let previous = pdf.bytes.len();
        let middle = middle.replace('@', &oldest.to_string());
        pdf.bytes.extend(format!("xref\n0 0\ntrailer\n{middle}\n").bytes());
        let catalog = pdf.bytes.len();
        let newest = pdf.object(1, "<</Type/Catalog/Pages 2 0 R>>").bytes.len();
        let table = format!("xref\n1 1\n{catalog:010} 00000 n \n");
        pdf.bytes.extend(format!("{table}trailer\n<</Prev {previous}{ROOT}>>\n").bytes());
        let report = check(&pdf.end(newest));
        assert_eq!((report.outcome(), report.streams.len()), (Outcome::Repaired, 1), "{middle}");
    }
}

#[test]
fn cross_reference_rows_that_are_still_encoded_are_not_believed() {
    let mut pdf = page();
    let previous = pdf.bytes.len();
    let (rows, own, entries) = pdf.xref_rows();
    let predicted = encode::png(&rows, Shape { colors: 1, bits: 8, columns: 8 }, |_| 2);
    let chain = "[/AHx/Fl]/DecodeParms[null<</Predictor 12/Columns 8>>]";
    pdf.stream(
        own,
        &entries.replace("/FlateDecode", chain),
        &encode::hex(&encode::zlib(&predicted)),
    );
    let catalog = pdf.bytes.len();
    let newest = pdf.object(1, "<</Type/Catalog/Pages 2 0 R>>").bytes.len();
    let table = format!("xref\n1 1\n{catalog:010} 00000 n \n");
    pdf.bytes.extend(format!("{table}trailer\n<</Prev {previous}{ROOT}>>\n").bytes());
    let sound = pdf.end(newest);
    assert_eq!(check(&sound).outcome(), Outcome::Ok);
    for (key, lost) in [("/DecodeParms", "/DecodeParmz"), ("/Filter", "/Filtex")] {
        let file = replaced(&sound, key, lost);
        let repairs = check(&file).repairs;
        assert!(repairs[0].to_string().contains("lost a filter"), "{key}: {repairs:?}");
        assert_eq!(data(&mut open(&file), 5).unwrap(), b"payload");
    }
}

#[test]
fn padding_after_the_end_costs_no_rebuild() {
    for padding in [vec![0; 300_000], b" \r\n".repeat(9000), b"<object>junk</object>".repeat(900)] {
        for file in [page().with_table(ROOT), page().with_xref_stream(ROOT)] {
            assert_eq!(check(&[file, padding.clone()].concat()).outcome(), Outcome::Ok);
        }
    }
}

#[test]
fn a_rebuild_takes_nothing_from_an_attached_file() {
    let inner = |text: &[u8]| {
        Pdf::with_page("5 0 R").stream(5, "", text).stream(9, "", b"only inside").with_table(ROOT)
    };
    let fragment = b"5 0 obj (not a stream) endobj".to_vec();
    for attached in [inner(b"inner"), inner(&inner(b"innermost")), fragment] {
        for length in ["7 0 R", "3"] {
            let mut pdf = page();
            pdf.stream(6, &format!("/Length {length}"), &attached)
                .object(7, attached.len().to_string());
            let file = pdf.end(1);
            let mut document = open(&file);
            assert_eq!(data(&mut document, 5).unwrap(), b"payload");
            let line_end = &b"\n"[..usize::from(length == "3")];
            assert_eq!(data(&mut document, 6).unwrap(), [&attached, line_end].concat());
            assert_eq!(document.stream_numbers().unwrap(), [5, 6]);
        }
    }
}

#[test]
fn a_cross_reference_stream_is_checked_whatever_its_table_says_of_it() {
    for own_row in [None, Some([0, 0, 0])] {
        let mut pdf = page();
        let previous = pdf.bytes.len();
        pdf.with_table(ROOT);
        let start = pdf.bytes.len();
        let (index, rows) = own_row.map_or(("[0 1]", [0; 3]), |row| ("[9 1]", row));
        let entries = format!("/Type/XRef/W[1 1 1]/Index{index}/Prev {previous}{ROOT}");
        let report = check(&pdf.stream(9, &entries, &rows).end(start));
        assert_eq!(Vec::from_iter(report.streams.iter().map(|line| line.object)), [5, 9]);
        assert_eq!((report.outcome(), report.decoded_bytes), (Outcome::Ok, 7 + 3));
    }
}

#[test]
fn a_damaged_cross_reference_stream_is_a_repair_and_is_charged_once() {
    let file = page().with_xref_stream(ROOT);
    let end = memchr::memmem::rfind(&file, b"\nendstream").unwrap();
    let flipped = |at: usize| [&file[..at], &[!file[at]], &file[at + 1..]].concat();
    for damaged in [flipped(end - 1), flipped(end - 20), file[..end - 9].to_vec()] {
        for options in [CheckOptions::default(), upload(), CheckOptions::default().sha256(true)] {
            let report = check_with(&damaged, small(), options);
            assert_eq!(report.outcome(), Outcome::Repaired, "{report:?}");
        }
    }
    assert_eq!(check(&flipped(end - 1)).decoded_bytes, check(&file).decoded_bytes);
}

#[test]
fn an_object_streams_parameters_may_lie_in_another() {
    let (body, first) = pdf::container(&[(7, "(member)")]);
    let shape = Shape { colors: 1, bits: 8, columns: body.len() };
    let raw = encode::zlib(&encode::png(&body, shape, |_| 1));
    let mut pdf = page();
    pdf.packed_raw(6, &[7], first, "/Filter/Fl/DecodeParms 9 0 R", &raw);
    pdf.packed(8, &[(9, format!("<</Predictor 11/Columns {}>>", body.len()))]);
    let scanned = pdf.bytes.clone();
    for file in [pdf.with_xref_stream(ROOT), scanned] {
        assert_eq!(open(&file).text(7).unwrap(), b"(member)");
    }
}

#[test]
fn a_table_that_turns_out_broken_half_way_charges_no_stream_twice() {
    let mut pdf = page();
    pdf.stream(6, "", &[b'x'; 50_000]).stream(7, "/Length 9 0 R", b"seven");
    pdf.packed(8, &[(9, "5")]).packed(10, &[(11, "0")]).rows.insert(9, [2, 10, 0]);
    let report =
        check_with(&pdf.with_xref_stream(ROOT), Settings::default(), CheckOptions::default());
    assert!(matches!(report.repairs[..], [Repair::CrossReference(_)]), "{report:?}");
    let numbers: Vec<_> = report.streams.iter().map(|line| line.object).collect();
    assert_eq!(numbers, [5, 6, 7, 8, 10, 12]);
    assert!(report.decoded_bytes < 51_000 && report.streams[2].repairs.is_empty(), "{report:?}");
}

#[test]
fn a_stream_is_checked_whatever_follows_its_end() {
    let mut pdf = Pdf::with_page("[]");
    let stream = "<</Length 8/Filter/AHx>>stream\n616263> \nendstream\n";
    pdf.object(5, format!("{stream}% no end of a stream is near the next object"));
    pdf.object(6, "(a string that ends in endstream)").object(7, "null");
    let report = check(&pdf.with_table(ROOT));
    let lines: Vec<_> = report.streams.iter().map(|line| (line.object, line.bytes)).collect();
    assert_eq!((report.outcome(), lines), (Outcome::Ok, vec![(5, 3)]));
}
