//! A whole document, in which lopdf has nothing left to decode.

mod common;

use common::*;
use lopdf::{Document, Object};
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::encode::{hex, zlib};
use pdfbound_fixtures::pdf::{Pdf, showing};
use pdfbound_fixtures::shared;
use pdfbound_lopdf::Read;

fn load(file: &[u8], settings: Settings) -> Result<Read<Document>, Outcome> {
    gated(settings, |options| pdfbound_lopdf::open_with(file, options))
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
        assert_eq!(load(&damaged, tight()).unwrap().outcome(), Outcome::Repaired);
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
    assert_eq!(loaded(with_wrong_checksum).unwrap().outcome(), Outcome::Repaired);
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
fn a_stream_with_an_unknown_filter_is_left_out() {
    let read = load(&with_stream("/Filter /PaperDecode", b"\x06"), tight()).unwrap();
    assert!(!read.value.objects.contains_key(&(6, 0)));
    assert_eq!((read.outcome(), left_out(&read)), (Outcome::Repaired, vec![6]));
}

#[test]
fn a_lost_trailer_is_a_repair() {
    let file = Pdf::with_page("5 0 R").stream(5, "", &showing("Page")).bytes.clone();
    assert_eq!(text(&file, tight()), (Outcome::Repaired, "Page\n".to_owned()));
}

#[test]
fn a_stray_word_is_a_repair() {
    let file = Pdf::with_page("[]").object(5, "<< /Key word /Next 1 >>").with_table("/Root 1 0 R");
    let read = load(&file, tight()).unwrap();
    assert_eq!(read.outcome(), Outcome::Repaired);
    assert!(read.value.get_dictionary((5, 0)).unwrap().has(b"Next"));
}

#[test]
fn open_goes_on_past_a_damaged_stream() {
    let read = pdfbound_lopdf::open(with_stream("/Filter /FlateDecode", b"\xff\xff\xff")).unwrap();
    assert_eq!(
        (read.value.extract_text(&[1]).unwrap().as_str(), left_out(&read)),
        ("Page\n", vec![6])
    );
}

#[test]
fn a_false_page_count_never_reaches_lopdf() {
    let file = Pdf::with_page("[]")
        .object(2, "<< /Type /Pages /Kids [3 0 R 5 0 R] /Count 1 >>")
        .object(5, "<< /Type /Pages /Kids [] /Count 1000000000000 >>")
        .with_table("/Root 1 0 R");
    let read = pdfbound_lopdf::open(file).unwrap();
    assert_eq!((read.value.get_pages().len(), left_out(&read)), (1, vec![5]));
}

#[test]
fn an_image_is_priced_by_its_codecs_header() {
    let file = with_stream("/Subtype /Image /Width 8 /Height 8 /Filter /DCTDecode", HUGE_JPEG);
    assert_eq!(pdfbound_lopdf::open(&file).unwrap_err().outcome(), Outcome::ImageSizeLimit);
    assert_eq!(load(&file, Settings::default()).err(), Some(Outcome::ImageSizeLimit));
    assert!(load(&file, Settings::builder().max_image(1 << 30).build().unwrap()).is_ok());
}

#[test]
fn a_photo_is_held_up_to_its_own_size() {
    let photo = pdfbound_fixtures::deflate::zlib_run(b"", 7, 36_000_000);
    let open =
        |entries: &str| pdfbound_lopdf::open(with_stream(&format!("{entries}/Filter/Fl"), &photo));
    let image = "/Subtype/Image/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 4000";
    let document = open(&format!("{image}/Height 3000")).unwrap().value;
    assert!(document.objects[&(6, 0)].as_stream().unwrap().content == vec![7; 36_000_000]);
    for entries in ["", &format!("{image}/Height 1")] {
        let message = open(entries).unwrap_err().to_string();
        assert!(message.starts_with("object 6: ") && message.contains("max_stream"), "{message}");
    }
}

#[shared::test]
fn a_tagged_book_loads_with_the_defaults() {
    for (path, _) in shared::large_documents("text") {
        if path.ends_with("book-in-one-object-stream.pdf") {
            assert_eq!(pdfbound_lopdf::open(path).unwrap().value.get_pages().len(), 2000);
        }
    }
}

#[test]
fn a_drawing_over_the_limits_is_not_loaded() {
    check_costly_drawings(|file| load(file, Settings::default()).err());
}
