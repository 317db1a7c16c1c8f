//! Each way in which the host would reach a decoder: with honest, expanding and damaged data.

#[path = "../../../tests/parsers/paths.rs"]
mod both_hosts;
mod common;
#[path = "../../../tests/parsers/drop_in.rs"]
mod drop_in;
#[path = "../../../tests/parsers/whole_text.rs"]
mod whole_text;

use common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::encode;
use pdfbound_fixtures::pdf::{self as writer, showing};

#[test]
fn text_that_lopdf_does_not_give_is_named() {
    let form = "/Subtype /Form /BBox [0 0 1 1]";
    let file = with_resources("/XObject << /X 6 0 R /Y 7 0 R >>", b"/X Do /Y Do")
        .stream(6, form, b"0 0 m 1 1 l S")
        .stream(7, form, &showing("Form"))
        .with_table("/Root 1 0 R");
    let read = pdfbound_lopdf::text(&file).unwrap();
    assert_eq!((read.value.as_str(), left_out(&read)), ("", vec![7]));

    for (content, why) in [
        (&b"/F9 1 Tf (a) Tj"[..], "a font that is missing"),
        (b"/F1 1 Tf <01> Tj", "no character for some codes"),
    ] {
        let read = pdfbound_lopdf::text(writer::with_content("[]", content)).unwrap();
        assert!(read.omissions[0].reason.contains(why), "{read:?}");
    }
}

#[test]
fn the_text_is_lopdfs_own() {
    let content = b"BT /F1 1 Tf (a) Tj T* T* [(b) -101 (c) -100 (d) -200.5 [(e)]] TJ (f) ' \
        1 2 (g) \" ET /F1 2 Tf ET BT /F1 3 Tf (h) ' ET";
    let file = with_resources("", content).with_table("/Root 1 0 R");
    let plain = lopdf::Document::load_mem(&file).unwrap().extract_text(&[1]).unwrap();
    assert!(plain.contains('h'));
    assert_eq!(text(&file, tight()), ok(&plain));
}

#[test]
fn an_inline_image_is_charged_and_never_reaches_lopdf() {
    for (filter, raw) in [("Fl", expanding(b"")), ("LZW", encode::lzw(&vec![0; 4 << 20], true))] {
        let image = [format!("BI /W 1 /H 1 /F /{filter} ID ").as_bytes(), &raw, b"\nEI "].concat();
        let content = [showing("Before"), image, showing("After")].concat();
        let images = |content: &[u8]| {
            let parsed = lopdf::content::Content::decode(content).unwrap();
            parsed.operations.iter().filter(|operation| operation.operator == "BI").count()
        };
        assert_eq!(images(&content), 1);
        assert_eq!(images(&pdfbound_lopdf::without_inline_images(&content)), 0);
        let file = writer::with_content("[]", &content);
        assert_eq!(text(&file, Settings::default()), ok("Before\nAfter\n"));
        assert_eq!(text(&file, tight()), no_text(Outcome::DecodedSizeLimit));
    }
}

#[test]
fn the_extractor_is_not_given_inline_images() {
    // lopdf's parser would fail on an image with no end.
    let content = [showing("Before"), b"BI /F /Fl ID ".to_vec(), expanding(b"")].concat();
    assert!(lopdf::content::Content::decode(&content).is_err());
    let read = pdfbound_lopdf::text(writer::with_content("[]", &content)).unwrap();
    assert_eq!(read.value, "Before\n");
    assert!(read.omissions[0].reason.contains("inline image"), "{read:?}");
}
