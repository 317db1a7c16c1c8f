//! Each rule of an upload's one reading, beside the ordinary file that comes nearest to breaking it.

use crate::common::*;
use pdfbound::Outcome;
use pdfbound_fixtures::encrypt::{Encryptor, Scheme};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::sketch::{self, Sketch};
use pdfbound_fixtures::{Random, encode};

#[track_caller]
fn assert_passes(file: &[u8]) {
    assert_eq!(uploaded(file).error(), None);
}

/// Adds object 20, a form that draws itself.
fn with_ring(mut pdf: Pdf) -> Pdf {
    pdf.stream(20, "/Subtype/Form/Resources<</XObject<</X 20 0 R>>>>", b"/X Do");
    pdf
}

const COSTLY_PAGE: &str =
    "<</Type/Page/Parent 2 0 R/Contents 20 0 R/Resources<</XObject<</X 20 0 R>>>>>>";

#[test]
fn unread_bytes_are_priced_at_the_worst_that_the_filters_can_do() {
    let file = |filter: &str, data: Vec<u8>, unread: usize| {
        let raw = [data, Random(1).bytes(unread)].concat();
        page().stream(6, &format!("/Filter{filter}"), &raw).with_table(ROOT)
    };
    // DEFLATE makes at most 1,032 bytes of one, and the limit is 1 MiB.
    assert_passes(&file("/Fl", encode::zlib(b"data"), 1000));
    assert_ambiguous(
        &file("/Fl", encode::zlib(b"data"), 1100),
        "object 6: it has bytes that we do not read",
    );
    assert_passes(&file("/AHx", encode::hex(b"data"), 100_000));
    let inner = |unread: usize| encode::zlib(&[encode::zlib(b"data"), vec![7; unread]].concat());
    assert_passes(&file("[/Fl/Fl]", inner(2), 2));
    assert_ambiguous(&file("[/Fl/Fl]", inner(5000), 0), "bytes that we do not read");
}

#[test]
fn the_unread_bytes_of_all_streams_add_up_but_for_a_few_of_each() {
    let file = |unread: usize| {
        let (mut pdf, raw) = (page(), [encode::zlib(b"data"), vec![0; unread]].concat());
        (6..106).for_each(|number| _ = pdf.stream(number, FLATE, &raw));
        pdf.with_table(ROOT)
    };
    assert_passes(&file(42));
    assert_ambiguous(&file(100), "bytes that we do not read");
}

#[test]
fn data_that_expands_from_another_start_is_ambiguous() {
    let after_two_bytes = [&[3, 0], &bomb()[2..900]].concat();
    let file = page().stream(6, FLATE, &after_two_bytes).with_table(ROOT);
    assert_ambiguous(&file, "object 6: a parser that skips its first two bytes");
    let raw_deflate = encode::zlib(b"data")[2..8].to_vec();
    assert_passes(&page().stream(6, FLATE, &raw_deflate).with_table(ROOT));
}

#[test]
fn a_deciding_key_may_be_given_twice_only_with_one_value() {
    let stream = |entries: &str| page().stream(6, entries, &encode::zlib(b"x")).with_table(ROOT);
    assert_passes(&stream("/Filter/FlateDecode/Filter/FlateDecode/Name/A/Name/B"));
    assert_ambiguous(
        &stream("/Filter null/Filter/FlateDecode"),
        "object 6: /Filter is given twice",
    );

    let sound = page().with_table(ROOT);
    for (old, new, words) in [
        ("/Parent 2 0 R", "/Contents 9 0 R", "object 3: /Contents is given twice"),
        ("/Parent 2 0 R", "/Resources<<>>", "object 3: /Resources is given twice"),
        ("/F1 4 0 R", "/F1 4 0 R/F1 9 0 R", "object 3: /F1 is given twice"),
        ("/F1 4 0 R", "/F1#00 4 0 R", "object 3: /F1\\x00 stands where"),
        ("/Count 1", "/Kids[9 0 R]", "object 2: /Kids is given twice"),
        ("/Size", "/Root 9 0 R/Size", "/Root is given twice"),
    ] {
        assert_ambiguous(&replaced(&sound, old, new), words);
    }
    assert_passes(&replaced(&sound, "/Size", "/Som#00ething 1/Size"));
}

#[test]
fn a_rival_object_is_ambiguous_only_if_it_is_over_a_limit() {
    let file = |rival: &str| {
        let mut pdf = with_ring(page());
        pdf.bytes.extend(format!("3 0 obj\n{rival}\nendobj\n").bytes());
        pdf.with_table(ROOT)
    };
    assert_passes(&file(&pdf::page(2, 4, "[5 0 R 5 0 R]")));
    assert_ambiguous(&file(COSTLY_PAGE), "a parser may take object 3 from byte");
}

#[test]
fn an_old_revision_is_a_rival_only_where_the_table_is_odd() {
    let mut pdf = with_ring(page());
    pdf.object(3, COSTLY_PAGE);
    let previous = pdf.bytes.len();
    pdf.with_table(ROOT);
    let file =
        pdf.object(3, pdf::page(2, 4, "5 0 R")).with_table(&format!("{ROOT}/Prev {previous}"));
    assert_passes(&file);
    for (old, new) in [
        ("startxref\n", "startxref %\n"),
        ("startxref", "% startxref"),
        (" \ntrailer", "trailer"),
        ("n \n0", "n  0"),
        ("n \n0", "n \n%\n0"),
    ] {
        assert_ambiguous(&replaced(&file, old, new), "may take object 3");
    }
}

#[test]
fn a_repair_of_cross_reference_data_makes_the_table_odd() {
    let mut pdf = with_ring(page());
    pdf.object(6, "<</Type/Catalog/Pages 7 0 R>>")
        .object(7, pdf::pages(8))
        .object(8, COSTLY_PAGE.replace("/Type/Page", ""));
    let mut file = pdf.stream(9, "", b"\ntrailer\n<</Root 6 0 R>>\n").with_xref_stream(ROOT);
    assert_passes(&file);
    assert_ambiguous(&replaced(&file, "endobj", "end<bj"), "a parser may take the trailer at byte");
    let header = memchr::memmem::rfind(&file, b"\nstream\n").unwrap() + "\nstream\n".len();
    file[header + 1] ^= 1;
    assert_ambiguous(&file, "a parser may take the trailer at byte");
}

#[test]
fn content_after_damage_is_ambiguous_where_a_parser_reads_on() {
    let file = |rest: &str| {
        let data = format!("7120 z {rest}>");
        Pdf::with_page("5 0 R").stream(5, "/Filter/AHx", data.as_bytes()).with_table(ROOT)
    };
    assert_eq!(forgiven(&file("")).error(), None);
    assert_eq!(forgiven(&file("4249202f57")).outcome(), Outcome::Ambiguous);
}

#[test]
fn a_dictionary_that_a_parser_reads_past_is_ambiguous_if_it_is_used() {
    for (text, words) in [
        ("<</A>>", "a key that has no value"),
        ("<</A 1", "a closing bracket"),
        ("<</A 1(/B 2)>>", "a string stands in the place of a key"),
        ("<</A 1(>>", "a closing bracket"),
    ] {
        let file = |contents: &str| Pdf::with_page(contents).object(5, text).with_table(ROOT);
        assert_eq!(forgiven(&file("[]")).error(), None);
        let error = forgiven(&file("5 0 R")).error().unwrap_or_default();
        assert!(error.starts_with("object 5: ") && error.contains(words), "{error}");
    }
}

#[test]
fn an_object_whose_number_is_behind_a_comment_is_ambiguous_where_the_table_is_odd() {
    for comment in ["%".to_owned(), format!("%{}", "long ".repeat(50))] {
        let mut pdf = page();
        pdf.stream(6, "/Filter 7 0 R", &bomb());
        pdf.bytes.extend(format!("7 0{comment}\nobj [/FlateDecode]\nendobj\n").bytes());
        let file = replaced(&pdf.with_table(ROOT), "startxref", "startxxxx");
        assert_ambiguous(&file, "an object has a number that we cannot read");
    }
}

#[test]
fn what_only_other_parsers_can_read_is_ambiguous() {
    let joined = replaced(&page().with_table(ROOT), "3 0 obj", "3x0 obj");
    assert_ambiguous(&joined, "an object has a number that we cannot read");
    let mut pdf = page();
    pdf.stream(5, "/Filter/Paper", b"q Q").rows.remove(&5);
    assert_ambiguous(&pdf.with_table(ROOT), "its content has a filter that cannot be used");
}

#[test]
fn a_page_outside_the_tree_is_priced_only_where_a_parser_may_look_for_one() {
    let file = with_ring(page()).object(6, COSTLY_PAGE).with_table(ROOT);
    assert_passes(&file);
    assert_ambiguous(&replaced(&file, "endobj\n4 0", "endobj\x004 0"), "may take it for a page");
    let stray_bracket =
        with_ring(page()).object(6, COSTLY_PAGE).with_xref_stream(&format!("{ROOT}/A]"));
    assert_ambiguous(&stray_bracket, "may take it for a page");
    let mut unlisted = with_ring(page());
    unlisted.object(6, COSTLY_PAGE).rows.remove(&6);
    for file in [file, unlisted.with_table(ROOT)] {
        assert_ambiguous(
            &replaced(&file, "/Type /Pages", "/Kind /Pages"),
            "may take it for a page",
        );
    }
}

#[test]
fn the_comments_of_an_uncompressed_object_stream_pass() {
    let members = [(1, pdf::CATALOG.to_owned()), (2, pdf::pages(3)), (3, pdf::page(2, 4, "5 0 R"))];
    let mut header = String::new();
    let mut body = String::new();
    for (number, text) in members {
        header += &format!("{number} {} ", body.len());
        body += &format!("\n% {number} 0 obj\n{text}");
    }
    let mut pdf = Pdf::default();
    pdf.object(4, pdf::FONT).stream(5, "", &pdf::showing("Text"));
    pdf.packed_raw(6, &[1, 2, 3], header.len(), "", (header + &body).as_bytes());
    assert_passes(&pdf.with_xref_stream(ROOT));
}

#[test]
fn a_label_excuses_nothing_in_a_stream_that_is_used_as_something_else() {
    let keys = Encryptor::new(Scheme::Aes128, b"", b"owner");
    for label in ["/Type/XRef", "/Type/Metadata/Subtype/XML"] {
        let mut pdf = Pdf::with_page("5 0 R");
        let file = pdf
            .stream(5, label, &keys.stream(5, b"q Q"))
            .with_table(&format!("{ROOT}{}", keys.trailer()));
        assert_ambiguous(&file, "object 5: it calls itself");
    }
}

#[test]
fn an_attachment_passes_though_it_has_noise_for_images_and_labels_on_our_numbers() {
    let mut attached = Pdf::default();
    let large_page = [&[0x81; 4][..], &[48, 0, 1, 0, 0, 0, 19], &[0x7f; 19]].concat();
    attached.stream(5, "/Type/XRef", b"").stream(7, "/Filter/JBIG2Decode", &large_page);
    let file = page().stream(6, "/Type/EmbeddedFile", &attached.bytes).with_table(ROOT);
    assert_passes(&file);
    assert_passes(&[&file[..], b"junk"].concat());
    let listed = page().stream(7, "/Filter/JBIG2Decode", &large_page).with_table(ROOT);
    assert_eq!(uploaded(&listed).outcome(), Outcome::ImageSizeLimit);
}

#[test]
fn an_image_whose_size_a_decoder_may_read_otherwise_is_ambiguous() {
    let drawn = |codec: &str, data: &[u8]| {
        let mut sketch = Sketch::default();
        let image = sketch.raw_stream(&format!("{}/Filter/{codec}", sketch::grey(8, 8)), data);
        sketch.drawing(&format!("/XObject<</I {image}>>"), "/I Do")
    };
    let (jpeg, jpx) = (sketch::jpeg(8, 1), sketch::jpx(8, 6, 15));
    assert_passes(&drawn("DCTDecode", &jpeg));
    assert_passes(&drawn("JPXDecode", &jpx));
    let early_height = [b"\xff\xd8\xff\xdc\0\x04\0\x01", &jpeg[2..]].concat();
    assert_ambiguous(&drawn("DCTDecode", &early_height), "a late height before its frame");
    let png = [b"\x89PNG\r\n\x1a\n", &jpeg[..]].concat();
    for (codec, data) in [("DCTDecode", &jpx), ("JPXDecode", &jpeg), ("DCTDecode", &png)] {
        assert_ambiguous(&drawn(codec, data), "object 5: ");
    }
    let short_keys =
        page().stream(6, "/Subtype/Image/W 30000/H 30000/BPC 8/CS/G", b"").with_table(ROOT);
    assert_eq!(uploaded(&short_keys).outcome(), Outcome::ImageSizeLimit);
}
