//! Text is all there, or the result says what is not.

use crate::common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::Random;
use pdfbound_fixtures::encode::zlib;
use pdfbound_fixtures::pdf::{Pdf, showing, with_content};

/// The text, and the omissions as they print.
fn read(file: Vec<u8>) -> (String, Vec<String>) {
    let read = host::text(file).unwrap();
    (read.value, read.omissions.iter().map(ToString::to_string).collect())
}

fn with_kids(kids: &str) -> Pdf {
    let mut pdf = Pdf::with_page("5 0 R");
    pdf.object(2, format!("<< /Type /Pages /Kids [{kids}] /Count 1 >>"));
    pdf.stream(5, "", &showing("Page"));
    pdf
}

fn around(middle: &[u8]) -> Vec<u8> {
    let content = [&showing("Before"), middle, b"\n", &showing("After")].concat();
    with_content("/FlateDecode", &zlib(&content))
}

#[test]
fn a_page_is_read_each_time_it_is_listed() {
    let file = with_kids(&"3 0 R ".repeat(5)).with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), ok(&"Page\n".repeat(5)));
}

#[test]
fn a_missing_kid_or_a_loop_costs_no_other_page() {
    for (kids, object) in [("9 0 R 3 0 R", 9), ("2 0 R 3 0 R", 2)] {
        let read = host::text(with_kids(kids).with_table("/Root 1 0 R")).unwrap();
        assert_eq!((read.value.as_str(), left_out(&read)), ("Page\n", vec![object]));
    }
}

#[test]
fn a_tree_that_multiplies_its_pages_reaches_a_limit() {
    let mut pdf = with_kids("6 0 R");
    for number in 6..70 {
        pdf.object(number, format!("<< /Type /Pages /Kids [{0} 0 R {0} 0 R] >>", number + 1));
    }
    let file = pdf.object(70, "<< /Type /Page >>").with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), no_text(Outcome::WorkLimit));
}

#[test]
fn resources_are_inherited() {
    let mut pdf = with_kids("3 0 R");
    pdf.object(2, "<< /Type /Pages /Kids [3 0 R] /Resources << /Font << /F1 4 0 R >> >> >>");
    pdf.object(3, "<< /Type /Page /Parent 2 0 R /Contents 5 0 R >>");
    pdf.object(4, "<< /Type /Font /Subtype /Type1 /ToUnicode 6 0 R >>").stream(6, "", A_TO_Z);
    let file = pdf.stream(5, "", &showing("A")).with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), ok("Z\n"));
}

#[test]
fn fonts_that_share_a_map_decode_it_once() {
    let font = "<< /Type /Font /Subtype /Type1 /ToUnicode 6 0 R >>";
    let fonts: String = (0..20).map(|n| format!("/F{n} {font} ")).collect();
    let content: String = (0..20).map(|n| format!("/F{n} 1 Tf (A) Tj ")).collect();
    let file = Pdf::with_page("5 0 R")
        .object(3, format!("<< /Type /Page /Contents 5 0 R /Resources << /Font << {fonts}>> >> >>"))
        .stream(5, "", content.as_bytes())
        .stream(6, "/Filter /FlateDecode", &zlib(&[A_TO_Z, &vec![b' '; 200 << 10]].concat()))
        .with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), ok(&"Z".repeat(20)));
}

#[test]
fn text_goes_on_after_an_inline_image() {
    for image in [
        &b"BI /W 8 /H 1 /BPC 8 /CS /G ID \nEI (a (\nEI"[..],
        b"BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI/P BMC EMC",
        b"BI /W 1 /H 1 /BPC 8 /CS /G %/A85\n/F /AHx ID 00> EI",
    ] {
        assert_eq!(text(&around(image), tight()), ok("Before\nAfter\n"));
    }
}

#[test]
fn long_runs_of_other_content_are_passed_over_in_little_memory() {
    let settings = Settings::builder().max_memory(64 << 10).build().unwrap();
    let image = [b"BI /W 4096 /H 2048 /BPC 8 /CS /G ID ", &vec![b'('; 8 << 20][..], b" EI"];
    for middle in [b"1 2 m 3 4 l S\n".repeat(1 << 20), vec![b' '; 8 << 20], image.concat()] {
        assert_eq!(text(&around(&middle), settings), ok("Before\nAfter\n"));
    }
}

#[test]
fn an_operation_may_hold_comments_and_cross_streams() {
    let file = Pdf::with_page("[5 0 R 6 0 R]")
        .stream(5, "", b"BT /F1 % (a\r1 Tf (100%\\)) % b)")
        .stream(6, "", b"Tj ET")
        .with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), ok("100%)\n"));
}

#[test]
fn a_fault_in_content_is_named_and_costs_one_operation() {
    for (fault, why) in [
        (&b"(lost) ) Tj"[..], "does not parse"),
        (b"Tf", "does not parse"),
        (b"(lost) Tx", "no text operator"),
        (b"/X Do", "XObject that is missing"),
    ] {
        let (text, omissions) = read(around(fault));
        assert_eq!(text, "Before\nAfter\n");
        assert!(
            omissions[0].starts_with("page 1: ") && omissions[0].contains(why),
            "{omissions:?}"
        );
    }
}

#[test]
fn content_that_is_missing_or_never_closes_is_named() {
    let (text, omissions) = read(around(b"(open"));
    assert_eq!((text.as_str(), omissions.len()), ("Before\n", 1));
    let (_, omissions) = read(Pdf::with_page("[9 0 R]").with_table("/Root 1 0 R"));
    assert_eq!(omissions, ["page 1: object 9: a part of the content is missing"]);
}

#[test]
fn operations_that_would_take_the_host_long_are_a_limit() {
    for name in ["text-bad-operations", "text-nested-arrays"] {
        let file = document(&format!("dear/{name}"));
        assert_eq!(text(&file, Settings::default()), no_text(Outcome::WorkLimit), "{name}");
    }
}

#[test]
fn the_allowance_for_operations_grows_with_the_file() {
    let mut random = Random(1);
    let mut line = || {
        let words = (0..12).map(|_| format!("({})-250", random.below(100_000)));
        format!("[{}]TJ 0 -12 Td\n", words.collect::<String>())
    };
    let book = |lines: String| {
        let content = zlib(format!("BT /F1 9 Tf {lines} ET").as_bytes());
        Pdf::with_page("5 0 R").stream(5, "/Filter /Fl", &content).with_table("/Root 1 0 R")
    };
    let settings = Settings::builder().max_decoded(2 << 20).build().unwrap();
    let varied = book((0..15_000).map(|_| line()).collect());
    assert_eq!(text(&varied, settings).0, Outcome::Ok);
    assert_eq!(text(&book(line().repeat(13_500)), settings).0, Outcome::WorkLimit);
}
