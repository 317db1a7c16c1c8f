//! Each way in which the host would reach a decoder: with honest, expanding and damaged data.

#[path = "../../../tests/parsers/paths.rs"]
mod both_hosts;
mod common;
#[path = "../../../tests/parsers/drop_in.rs"]
mod drop_in;
#[path = "../../../tests/parsers/whole_text.rs"]
mod whole_text;

use common::*;
use pdfbound::Outcome;
use pdfbound_fixtures::encode::zlib;
use pdfbound_fixtures::pdf::showing;

const FORM: &str = "/Type /XObject /Subtype /Form /BBox [0 0 1 1] /Filter /FlateDecode";

#[test]
fn form() {
    let make: Maker = |flate| {
        with_resources("/XObject << /X 6 0 R >>", b"/X Do /X Do\n")
            .stream(6, FORM, &flate(&[showing("Form"), b"/X Do\n".to_vec()].concat()))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "Form\nForm\n");
}

#[test]
fn forms_that_multiply_their_text_reach_a_limit() {
    let names: String = (6..16).map(|number| format!("/X{number} {number} 0 R ")).collect();
    let mut pdf = with_resources(&format!("/XObject << {names}>>"), b"/X6 Do\n");
    for number in 6..15 {
        pdf.stream(number, FORM, &zlib(format!("/X{} Do\n", number + 1).repeat(16).as_bytes()));
    }
    let file = pdf.stream(15, FORM, &zlib(&showing("Form"))).with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), no_text(Outcome::ObjectSizeLimit));
}
