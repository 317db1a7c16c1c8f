//! Each way in which the host would reach a decoder: with honest, expanding and damaged data.

#[path = "../../../tests/parsers/paths.rs"]
mod both_hosts;
mod common;

use common::*;
use pdfbound::Outcome;
use pdfbound_fixtures::encode::zlib;
use pdfbound_fixtures::pdf::{self as writer, Pdf, showing};

#[test]
fn aes_256_fails_as_it_does_in_the_plain_host() {
    let file = encrypted("good-aes-256");
    assert!(pdf::file::FileOptions::cached().load(&file[..]).is_err());
    assert_eq!(text(&file, tight()), no_text(Outcome::Damaged));
}

/// A page with these resources beside its font, and this content.
fn page(resources: &str, content: &[u8]) -> Pdf {
    let mut pdf = Pdf::with_page("5 0 R");
    let text = writer::page(2, 4, "5 0 R").replace("/Font <<", &format!("{resources} /Font <<"));
    pdf.object(3, text).stream(5, "", content);
    pdf
}

const FORM: &str = "/Type /XObject /Subtype /Form /BBox [0 0 1 1] /Filter /FlateDecode";

#[test]
fn form() {
    let make: Maker = |flate| {
        page("/XObject << /X 6 0 R >>", b"/X Do /X Do\n")
            .stream(6, FORM, &flate(&[showing("Form"), b"/X Do\n".to_vec()].concat()))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "Form\nForm\n");
}

#[test]
fn forms_that_multiply_their_text_reach_a_limit() {
    let names: String = (6..16).map(|number| format!("/X{number} {number} 0 R ")).collect();
    let mut pdf = page(&format!("/XObject << {names}>>"), b"/X6 Do\n");
    for number in 6..15 {
        pdf.stream(number, FORM, &zlib(format!("/X{} Do\n", number + 1).repeat(16).as_bytes()));
    }
    let file = pdf.stream(15, FORM, &zlib(&showing("Form"))).with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), no_text(Outcome::ObjectSizeLimit));
}

#[test]
fn glyph_map() {
    let make: Maker = |flate| {
        let descriptor = "<< /FontName /F /Flags 4 /FontBBox [0 0 1 1] /ItalicAngle 0 >>";
        let font = format!(
            "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /F /CIDSystemInfo << >> \
             /FontDescriptor {descriptor} /CIDToGIDMap 6 0 R >>"
        );
        page("", &showing("AB"))
            .object(4, font)
            .stream(6, "/Filter /FlateDecode", &flate(&[0, 1]))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "\u{fffd}\n");
}

#[test]
fn colour_table() {
    let make: Maker = |flate| {
        page("/ColorSpace << /C [/Indexed /DeviceGray 0 6 0 R] >>", &showing("Page"))
            .stream(6, "/Filter /FlateDecode", &flate(&[7]))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "Page\n");
}

#[test]
fn function() {
    let make: Maker = |flate| {
        page("/ColorSpace << /C [/Separation /Ink /DeviceGray 6 0 R] >>", &showing("Page"))
            .stream(6, "/FunctionType 4 /Domain [0 1] /Range [0 1] /Filter /Fl", &flate(b"{ dup }"))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "Page\n");
}
