//! A stream's dictionary: its spellings, its references, and a `/Length` that is wrong.

use crate::common::{FLATE, ROOT, content, decoded, open, outcome, page, rebuilt};
use pdfbound::Outcome;
use pdfbound_document::Repair;
use pdfbound_fixtures::encode::{self, Shape};
use pdfbound_fixtures::pdf::{self, Pdf};

#[test]
fn length_filters_and_parameters_may_be_indirect() {
    let rows = encode::png(b"three rows..", Shape { colors: 1, bits: 8, columns: 4 }, |_| 4);
    let raw = encode::hex(&encode::zlib(&rows));
    let length = raw.len().to_string();
    let targets = [
        (10, &length[..]),
        (11, "[/AHx 12 0 R]"),
        (12, "/FlateDecode"),
        (13, "[99 0 R 14 0 R]"),
        (14, "<< /Predictor 15 0 R /Columns 16 0 R >>"),
        (15, "12"),
        (16, "17 0 R"),
        (17, "4"),
    ];
    for (packed, broken) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut pdf = Pdf::with_page("5 0 R");
        pdf.stream(5, "/Length 10 0 R /Filter 11 0 R /DecodeParms 13 0 R", &raw);
        if packed {
            pdf.packed(6, &targets);
        } else {
            targets.iter().for_each(|(number, text)| _ = pdf.object(*number, text));
        }
        let file = if broken { pdf.end(1) } else { pdf.with_xref_stream(ROOT) };
        assert_eq!(content(&file), ("three rows..".to_owned(), broken));
        assert_eq!(open(&file, |document| document.stream(5)).unwrap().repairs().next(), None);
    }
}

#[test]
fn an_object_streams_own_entries_may_be_indirect() {
    let (data, first) = pdf::container(&[(7, "(a)"), (8, "(b)")]);
    let (mut pdf, raw) = (page(), encode::zlib(&data));
    pdf.stream(6, "/Type /ObjStm /N 10 0 R /First 11 0 R /Length 12 0 R /Filter 13 0 R", &raw);
    pdf.object(10, "2").object(11, first.to_string()).object(12, raw.len().to_string());
    pdf.object(13, "/FlateDecode").rows.insert(8, [2, 6, 1]);
    let object = open(&pdf.with_xref_stream(ROOT), |document| document.object(8)).unwrap();
    assert_eq!((&object.bytes[..], object.repairs), (&b"(b)"[..], vec![]));
}

#[test]
fn dictionaries_may_be_spelt_in_any_way() {
    for front in [
        "<</Length 5/Filter/AHx>>stream\n",
        "<</Length 5/Filter/AHx>>stream\r\n",
        "<</Length 5/Filter/AHx>>stream\r",
        "<</Length 5/Filter/AHx>>stream \r\n",
        "<</Length +5.0/Filter[/AHx]/DecodeParms[null]>> % note\nstream\n",
        "<</L#65ngth 5/Filter/ASCII#48exDecode>>stream\n",
        "<</Length 1/Length 5/Filter/AHx>>stream\n",
        "<</Length 5%/Filter/Fl\n/Filter/AHx>>stream\n",
        "<</Length 5/Filter/AHx/T(a\\)(>>)/Length 1)/H<3e>/R 1 0 R>>stream\n",
        "<</Length 5/Filter/AHx/Sub<</Length 1/Filter/Fl>>/K[/Length 1]>>stream\n",
        "<</Length 5/Filter[/Crypt/AHx]/DecodeParms[<</Name/Identity>>]>>stream\n",
        "<</Length 5/Filter/AHx>>>stream\n",
        "<</Length 5/Filter/AHx stream\n",
    ] {
        let file = page().object(5, format!("{front}6869>\nendstream")).with_table(ROOT);
        assert_eq!(content(&file), ("hi".to_owned(), false), "{front}");
        let stream = open(&file, |document| document.stream(5)).unwrap();
        let is_malformed = front.matches(">>").count() == 0 || front.contains(">>>s");
        assert_eq!(stream.repairs().count(), usize::from(is_malformed), "{front}");
    }
}

/// The reader's window is 2 KiB at first, so the padding moves its end through every token.
#[test]
fn a_dictionary_may_lie_across_two_reads() {
    for padding in 1950..2050 {
        let mut pdf = Pdf::with_page("5 0 R");
        pdf.object(6, " ".repeat(40_000));
        pdf.stream(5, &format!("/T ({}) /Length 7 0 R /Filter /AHx", "x".repeat(padding)), b"6869");
        let file = pdf.object(7, "4").object(8, " ".repeat(8000)).with_table(ROOT);
        assert_eq!(content(&file), ("hi".to_owned(), false), "{padding}");
        assert_eq!(
            open(&file, |document| document.stream(5)).unwrap().repairs().next(),
            None,
            "{padding}"
        );
    }
}

#[test]
fn a_true_length_is_believed_over_keywords_in_the_data() {
    let data = "a\nendstream\nendobj\nb";
    let file = page().stream(5, "", data.as_bytes()).with_table(ROOT);
    assert_eq!(content(&file), (data.to_owned(), false));
}

#[test]
fn a_wrong_length_is_searched_for() {
    let lengths =
        ["0", "3", "40", "-1", "99999999999999999999999", "1.5", "null", "(7)", "99 0 R", "5 0 R"];
    for length in lengths.into_iter().chain(["6 0 R"]) {
        let mut pdf = page();
        pdf.stream(5, &format!("/Length {length} {FLATE}"), &encode::zlib(b"payload"));
        let file = pdf.object(6, "7 0 R").object(7, "6 0 R").with_table(ROOT);
        assert_eq!(content(&file), ("payload".to_owned(), false), "{length}");
        let stream = open(&file, |document| document.stream(5)).unwrap();
        assert_eq!(stream.repairs().next(), Some(Repair::Length), "{length}");
    }
}

#[test]
fn a_searched_end_keeps_a_checksum_that_looks_like_a_line_end() {
    for (payload, tail) in [(vec![9], &b"\n"[..]), (vec![12], b"\r")] {
        let raw = encode::zlib(&payload);
        assert!(raw.ends_with(tail));
        let text = [b"<< /Filter /Fl >> stream\n", &raw[..], b"endstream"].concat();
        let file = page().object(5, text).with_table(ROOT);
        assert_eq!(open(&file, |document| decoded(document, 5)).unwrap(), payload);
    }
}

#[test]
fn a_stream_with_no_end_runs_to_endobj_or_the_end_of_the_file() {
    let front = "%PDF-1.7\n5 0 obj << /Length 99 >> stream\nthe end";
    for tail in ["", "endobj 6 0 obj <<>> stream\nendstream"] {
        assert_eq!(content(format!("{front}{tail}").as_bytes()), ("the end".to_owned(), true));
    }
}

#[test]
fn a_fault_in_the_filters_is_named_and_stays_with_its_stream() {
    for (entries, expected, told) in [
        ("/Filter /Paper", Outcome::Unsupported, "/Paper"),
        ("/Filter /Crypt /DecodeParms << /Name /StdCF >>", Outcome::Unsupported, "crypt filter"),
        ("/Filter /Fl /DecodeParms << /Predictor (12) >>", Outcome::Damaged, "Predictor"),
        ("/Filter 12", Outcome::Damaged, "/Filter"),
        ("/Filter 7 0 R", Outcome::Damaged, "loop"),
        ("/Filter /Fl /DecodeParms 7 0 R", Outcome::Damaged, "loop"),
        ("/Filter 8 0 R", Outcome::Damaged, "/Filter"),
    ] {
        let mut pdf = page();
        pdf.stream(6, entries, b"").object(7, "7 0 R").object(8, "[8 0 R]");
        open(&pdf.with_table(ROOT), |document| {
            let error = decoded(document, 6).unwrap_err();
            assert_eq!(error.outcome(), expected, "{entries}");
            assert!(error.to_string().contains(told), "{entries}: {error}");
            assert_eq!(decoded(document, 5)?, b"payload");
            assert_eq!(rebuilt(document), None);
            Ok(())
        })
        .unwrap();
    }
}

#[test]
fn a_container_that_needs_itself_does_not_recurse() {
    let (data, first) = pdf::container(&[(7, "/FlateDecode "), (8, "1 ")]);
    let look_up = |entries: &str| {
        let mut pdf = page();
        pdf.packed_raw(6, &[7, 8], first, entries, &encode::zlib(&data));
        open(&pdf.with_xref_stream(ROOT), |document| document.object(8))
    };
    assert_eq!(
        look_up("/Length 8 0 R /Filter /Fl /Extends 6 0 R").unwrap().repairs,
        [Repair::Length]
    );
    assert_eq!(outcome(&look_up("/Filter 7 0 R")), Outcome::Damaged);
}
