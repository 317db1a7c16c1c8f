//! Each way in which the host would reach a decoder: with honest, expanding and damaged data.

#[path = "../../../tests/parsers/paths.rs"]
mod both_hosts;
mod common;

use common::*;
use pdfbound_fixtures::encode;
use pdfbound_fixtures::pdf::{self as writer, showing};

#[test]
fn aes_256_is_decrypted() {
    assert_eq!(text(&encrypted("good-aes-256"), tight()), ok("Sealed\n"));
}

#[test]
fn an_inline_image_is_never_decoded() {
    for (filter, raw) in [("Fl", expanding(b"")), ("LZW", encode::lzw(&vec![0; 4 << 20], true))] {
        let image = [format!("BI /W 1 /H 1 /F /{filter} ID ").as_bytes(), &raw, b"\nEI "].concat();
        let content = [showing("Before"), image, showing("After")].concat();
        let images = |content: &[u8]| {
            let parsed = lopdf::content::Content::decode(content).unwrap();
            parsed.operations.iter().filter(|operation| operation.operator == "BI").count()
        };
        assert_eq!(images(&content), 1);
        assert_eq!(images(&pdfbound_lopdf::without_inline_images(&content)), 0);
        assert_eq!(text(&writer::with_content("[]", &content), tight()), ok("Before\nAfter\n"));
    }
}

#[test]
fn the_extractor_is_not_given_inline_images() {
    // lopdf's parser would fail on an image with no end.
    let content = [showing("Before"), b"BI /F /Fl ID ".to_vec(), expanding(b"")].concat();
    assert!(lopdf::content::Content::decode(&content).is_err());
    assert_eq!(text(&writer::with_content("[]", &content), tight()), ok("Before\n"));
}
