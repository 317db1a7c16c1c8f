//! A whole document, in which lopdf has nothing left to decode.

mod common;

use common::*;
use lopdf::{Document, Object};
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::encode::{hex, zlib};
use pdfbound_fixtures::pdf::{Pdf, showing};
use pdfbound_lopdf::Read;

fn load(file: &[u8], settings: Settings) -> Result<Read<Document>, Outcome> {
    gated(settings, |guard| pdfbound_lopdf::load(&file, guard))
}

/// A page, and a stream 6 that text does not need.
fn with_stream(entries: &str, raw: &[u8]) -> Vec<u8> {
    let mut pdf = Pdf::with_page("5 0 R");
    pdf.stream(5, "", &showing("Page")).stream(6, entries, raw).with_table("/Root 1 0 R")
}

#[test]
fn forms_fonts_and_images_are_decoded_under_the_guard() {
    for kind in ["/Subtype /Form", "/Subtype /Type1C", "/Subtype /Image"] {
        let file = |raw: Vec<u8>| with_stream(&format!("{kind} /Filter /FlateDecode"), &raw);
        let document = load(&file(zlib(b"data")), tight()).unwrap().value;
        let stream = document.objects[&(6, 0)].as_stream().unwrap();
        assert_eq!((&stream.content[..], stream.dict.has(b"Filter")), (&b"data"[..], false));

        let (large, damaged) = (file(expanding(b"")), file(with_wrong_checksum(b"data")));
        assert_eq!(load(&large, tight()).err(), Some(Outcome::DecodedSizeLimit));
        assert_eq!(load(&damaged, tight()).err(), Some(Outcome::Damaged));
        assert_eq!(load(&damaged, lenient()).unwrap().outcome(), Outcome::Repaired);
        assert_eq!(text(&large, tight()), ok("Page\n"));
    }
}

#[test]
fn lopdf_stops_at_the_codec_that_is_left() {
    let entries =
        "/Filter [/AHx /DCT /FlateDecode] /DecodeParms [null << /ColorTransform 0 >> null]";
    let inner = expanding(b"");
    let document = load(&with_stream(entries, &hex(&inner)), tight()).unwrap().value;
    let stream = document.objects[&(6, 0)].as_stream().unwrap();
    assert_eq!(stream.content, inner);
    assert_eq!(stream.filters().unwrap(), [&b"DCTDecode"[..], b"FlateDecode"]);
    let parameters = stream.dict.get(b"DecodeParms").and_then(Object::as_array).unwrap();
    assert!(parameters[0].as_dict().unwrap().has(b"ColorTransform"));
    assert!(stream.decompressed_content().is_err());
}

#[test]
fn object_streams_are_walked_under_the_guard() {
    let loaded = |flate| load(&with_packed_font(flate), tight());
    assert_eq!(loaded(zlib).unwrap().value.extract_text(&[1]).unwrap(), "Packed\n");
    assert_eq!(loaded(expanding).err(), Some(Outcome::DecodedSizeLimit));
    assert_eq!(loaded(with_wrong_checksum).err(), Some(Outcome::Damaged));
    let small_objects = Settings::builder().max_object(1 << 20).build().unwrap();
    let large = with_packed_font(expanding);
    assert_eq!(load(&large, small_objects).err(), Some(Outcome::ObjectSizeLimit));
}

#[test]
fn an_encrypted_file_loads_as_a_plain_one() {
    let mut document = load(&encrypted("good-aes-256"), tight()).unwrap().value;
    let mut saved = Vec::new();
    document.save_to(&mut saved).unwrap();
    assert_eq!(Document::load_mem(&saved).unwrap().extract_text(&[1]).unwrap(), "Sealed\n");
    let large = encrypted("bad-expand-object-stream");
    assert_eq!(load(&large, tight()).err(), Some(Outcome::DecodedSizeLimit));
}

#[test]
fn a_filter_that_only_lopdf_knows_never_reaches_it() {
    let read = load(&with_stream("/Filter /BrotliDecode", b"\x06"), tight()).unwrap();
    assert!(!read.value.objects.contains_key(&(6, 0)));
    assert_eq!((read.outcome(), read.left_out), (Outcome::Repaired, vec![6]));
}

#[test]
fn a_lost_trailer_is_a_repair() {
    let file = Pdf::with_page("5 0 R").stream(5, "", &showing("Page")).bytes.clone();
    assert_eq!(text(&file, tight()), (Outcome::Repaired, "Page\n".to_owned()));
}

#[test]
fn what_lopdf_cannot_parse_is_reported() {
    let odd = "<< /Key word >>";
    let file = Pdf::with_page("[]").object(5, odd).with_table("/Root 1 0 R");
    let read = load(&file, tight()).unwrap();
    assert_eq!((read.outcome(), read.left_out), (Outcome::Repaired, vec![5]));
    assert_eq!(load(&with_stream("/Key word", b""), lenient()).err(), Some(Outcome::Damaged));
}
