//! Calls of `pdf` that text does not make, and failures that it or its caller would swallow.

mod common;

use common::*;
use pdf::content::{Op, parse_ops};
use pdf::enc::StreamFilter;
use pdf::error::Result as PdfResult;
use pdf::font::{CidToGidMap, Font};
use pdf::object::ColorSpace;
use pdf::object::{ImageXObject, Object, ParseOptions, Pattern, PlainRef, Ref, Resolve, Stream};
use pdf::primitive::Primitive;
use pdfbound::Outcome;
use pdfbound_fixtures::encode::{hex, zlib};
use pdfbound_fixtures::pdf::Pdf;
use pdfbound_fixtures::shared;
use pdfbound_pdf_rs::Resolver;

const SIX: PlainRef = PlainRef { id: 6, r#gen: 0 };
const IMAGE: &str = "/Subtype /Image /Width 4 /Height 1 /BitsPerComponent 8";

fn read<T>(file: &[u8], work: impl FnOnce(&Resolver<'_>) -> PdfResult<T>) -> Result<T, Outcome> {
    let parsing = ParseOptions::tolerant();
    Ok(gated(tight(), |options| pdfbound_pdf_rs::open_with(file, options, parsing, work))?.value)
}

fn with_stream(entries: &str, raw: &[u8]) -> Vec<u8> {
    Pdf::with_page("[]").stream(6, entries, raw).with_table("/Root 1 0 R")
}

/// `data` gets the Flate stream `q Q ` out of the file that `make` puts it in.
fn check_path(make: impl Fn(&[u8]) -> Vec<u8>, data: fn(&Resolver<'_>) -> PdfResult<Vec<u8>>) {
    assert_eq!(read(&make(&zlib(b"q Q ")), data), Ok(b"q Q ".to_vec()));
    assert_eq!(read(&make(&expanding(b"q Q ")), data), Err(Outcome::DecodedSizeLimit));
    assert_eq!(read(&make(&with_wrong_checksum(b"q Q ")), data), Ok(b"q Q ".to_vec()));
}

#[test]
fn image() {
    check_path(
        |raw| with_stream(&format!("{IMAGE} /Filter /FlateDecode"), raw),
        |resolver| Ok(resolver.get(Ref::<ImageXObject>::new(SIX))?.image_data(resolver)?.to_vec()),
    );
}

#[test]
fn inline_image() {
    let content =
        |raw: &[u8]| [b"BI /W 4 /H 1 /F [/AHx /Fl] ID ", &hex(raw)[..], b"\nEI\n"].concat();
    check_path(
        |raw| with_stream("", &content(raw)),
        |resolver| {
            let stream = Stream::<()>::from_primitive(SIX.into(), resolver)?;
            match &parse_ops(&stream.data(resolver)?, resolver)?[..] {
                [Op::InlineImage { image }] => resolver.inline_image_data(image),
                other => panic!("{other:?}"),
            }
        },
    );
}

#[test]
fn font_program() {
    let font = "<< /Type /Font /Subtype /TrueType /BaseFont /F /FontDescriptor \
        << /FontName /F /Flags 4 /FontBBox [0 0 1 1] /ItalicAngle 0 /FontFile2 7 0 R >> >>";
    check_path(
        |raw| {
            let mut pdf = Pdf::with_page("[]");
            pdf.object(6, font).stream(7, "/Filter /FlateDecode", raw).with_table("/Root 1 0 R")
        },
        |resolver| {
            let font = resolver.get(Ref::<Font>::new(SIX))?;
            Ok(font.embedded_data(resolver).expect("a font program")?.to_vec())
        },
    );
}

#[test]
fn pattern() {
    let entries = "/PaintType 1 /TilingType 1 /BBox [0 0 1 1] /XStep 1 /YStep 1 /Resources 4 0 R";
    check_path(
        |raw| with_stream(&format!("{entries} /Filter /FlateDecode"), raw),
        |resolver| match &*resolver.get(Ref::<Pattern>::new(SIX))? {
            Pattern::Stream(_, operations) => pdf::content::serialize_ops(operations)
                .map(|text| text.iter().map(|&b| if b == b'\n' { b' ' } else { b }).collect()),
            other => panic!("{other:?}"),
        },
    );
}

#[test]
fn an_image_codec_is_handed_over_and_never_run() {
    let entries = format!("{IMAGE} /Filter [/Fl /DCT] /DecodeParms [null << /ColorTransform 0 >>]");
    let file = with_stream(&entries, &zlib(b"JPEG"));
    let raw = read(&file, |resolver| {
        let image = resolver.get(Ref::<ImageXObject>::new(SIX))?;
        match image.raw_image_data(resolver)? {
            (data, Some(StreamFilter::DCTDecode(codec))) => {
                Ok((data.to_vec(), codec.color_transform))
            }
            other => panic!("{other:?}"),
        }
    });
    assert_eq!(raw, Ok((b"JPEG".to_vec(), Some(0))));
    let whole = read(&file, |r| r.get(Ref::<ImageXObject>::new(SIX))?.inner.data(r));
    assert_eq!(whole, Err(Outcome::Unsupported));
}

#[test]
fn a_swallowed_failure_is_still_the_result() {
    let swallow = |resolver: &Resolver<'_>| {
        let stream = Stream::<()>::from_primitive(SIX.into(), resolver)?;
        Ok(stream.data(resolver).is_ok())
    };
    let file = |raw: Vec<u8>| with_stream("/Filter /FlateDecode", &raw);
    assert_eq!(read(&file(zlib(b"")), swallow), Ok(true));
    assert_eq!(read(&file(expanding(b"")), swallow), Err(Outcome::DecodedSizeLimit));
    assert_eq!(read(&file(b"\xff\xff\xff".to_vec()), swallow), Err(Outcome::Damaged));
}

#[test]
fn a_loop_of_references_is_an_error() {
    let file = Pdf::with_page("[]").object(6, "7 0 R").object(7, "6 0 R").with_table("/Root 1 0 R");
    let list = read(&file, |resolver| Vec::<i32>::from_primitive(Primitive::from(SIX), resolver));
    assert_eq!(list, Err(Outcome::Damaged));
}

#[test]
fn deep_nesting_of_typed_objects_is_a_limit() {
    let mut pdf = Pdf::with_page("[]");
    pdf.object(2, "<< /Type /Pages /Kids [] /Count 0 /Parent 5 0 R >>");
    for number in 5..5000 {
        let parent = number + 1;
        pdf.object(number, format!("<< /Type /Pages /Kids [] /Count 0 /Parent {parent} 0 R >>"));
    }
    let catalog = read(&pdf.with_table("/Root 1 0 R"), |resolver| resolver.catalog().map(drop));
    assert_eq!(catalog, Err(Outcome::StructureLimit));
}

#[test]
fn a_stream_that_is_its_own_parameter_is_a_limit() {
    let file = with_stream("/Filter /JBIG2Decode /DecodeParms << /JBIG2Globals 6 0 R >>", b"");
    let stream = read(&file, |r| Stream::<()>::from_primitive(SIX.into(), r).map(drop));
    assert_eq!(stream, Err(Outcome::StructureLimit));
}

#[test]
fn glyph_map() {
    let font = cid_font("/CIDToGIDMap 7 0 R");
    check_path(
        |raw| {
            let mut pdf = Pdf::with_page("[]");
            pdf.object(6, &font).stream(7, "/Filter /FlateDecode", raw).with_table("/Root 1 0 R")
        },
        |resolver| match resolver.get(Ref::<Font>::new(SIX))?.cid_to_gid_map() {
            Some(CidToGidMap::Table(table)) => {
                Ok(table.iter().flat_map(|glyph| glyph.to_be_bytes()).collect())
            }
            // Tolerant parsing drops a map that fails.
            _ => Ok(Vec::new()),
        },
    );
}

#[test]
fn colour_table() {
    check_path(
        |raw| {
            let mut pdf = Pdf::with_page("[]");
            pdf.object(6, "[/Indexed /DeviceGray 3 7 0 R]").stream(7, "/Filter /Fl", raw);
            pdf.with_table("/Root 1 0 R")
        },
        |resolver| match &*resolver.get(Ref::<ColorSpace>::new(SIX))? {
            ColorSpace::Indexed(_, _, table) => Ok(table.to_vec()),
            other => panic!("{other:?}"),
        },
    );
}

fn cid_font(entries: &str) -> String {
    format!(
        "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /F /CIDSystemInfo << >> {entries} \
         /FontDescriptor << /FontName /F /Flags 4 /FontBBox [0 0 1 1] /ItalicAngle 0 >> >>"
    )
}

#[test]
fn a_table_of_widths_is_priced() {
    let width = |widths: &str| {
        let font = cid_font(&format!("/W [{widths}]"));
        read(&Pdf::with_page("[]").object(6, font).with_table("/Root 1 0 R"), |resolver| {
            Ok(resolver.get(Ref::<Font>::new(SIX))?.widths(resolver)?.expect("widths").get(7))
        })
    };
    assert_eq!(width("0 65535 500 7 [250]"), Ok(250.0));
    for widths in ["0 2000000000 500", "0 -1 500", "0 [1] 2000000000 [1]"] {
        assert_eq!(width(widths), Err(Outcome::StructureLimit), "{widths}");
    }
    assert_eq!(width(&"0 65535 500 ".repeat(2000)), Err(Outcome::WorkLimit));
}

#[test]
fn a_photo_is_held_up_to_its_own_size() {
    let photo = pdfbound_fixtures::deflate::zlib_run(b"", 7, 36_000_000);
    let read = |height: u32| {
        let image = "/Subtype/Image/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 4000";
        let file = with_stream(&format!("{image}/Height {height}/Filter/FlateDecode"), &photo);
        let read = pdfbound_pdf_rs::open(file, |resolver| {
            resolver.get(Ref::<ImageXObject>::new(SIX))?.image_data(resolver)
        });
        read.map(|read| read.value.len()).map_err(|error| error.outcome())
    };
    assert_eq!((read(3000), read(1)), (Ok(36_000_000), Err(Outcome::ObjectSizeLimit)));
}

#[test]
fn an_image_is_priced_before_its_codec_runs() {
    let fax = "/Width 60000 /Height 8000 /BitsPerComponent 1 /Filter /CCITTFaxDecode \
        /DecodeParms << /K -1 /Columns 60000 /Rows 8000 >>";
    for file in [
        with_stream(&format!("{IMAGE} /Filter /DCTDecode"), HUGE_JPEG),
        with_stream(&format!("/Subtype /Image {fax}"), b""),
    ] {
        let read = pdfbound_pdf_rs::open(file, |resolver| {
            resolver.get(Ref::<ImageXObject>::new(SIX))?.image_data(resolver)
        });
        assert_eq!(read.unwrap_err().outcome(), Outcome::ImageSizeLimit);
    }

    let content = [b"BI /W 1 /H 1 /F /DCT ID ", HUGE_JPEG, b"\nEI\n"].concat();
    let read = pdfbound_pdf_rs::open(with_stream("", b""), |resolver| {
        match &parse_ops(&content, resolver)?[..] {
            [Op::InlineImage { image }] => resolver.inline_image_data(image),
            other => panic!("{other:?}"),
        }
    });
    assert_eq!(read.unwrap_err().outcome(), Outcome::ImageSizeLimit);
}

#[test]
fn a_panic_is_an_error() {
    let read = pdfbound_pdf_rs::open(with_stream("", b""), |_| -> PdfResult<()> { panic!() });
    assert_eq!(read.unwrap_err().outcome(), Outcome::WorkerFailed);
}

#[shared::test]
fn typed_objects_give_the_same_text_as_the_extractor() {
    for (path, _) in shared::corpus() {
        let Ok(plain) = pdf::file::FileOptions::cached().open(&path) else { continue };
        if plain::text(plain.get_root(), &plain.resolver()).is_ok() {
            let typed = pdfbound_pdf_rs::open(&path, |r| plain::text(&*r.catalog()?, r));
            let typed = typed.unwrap_or_else(|error| panic!("{path:?}: {error}"));
            assert_eq!(typed.value, pdfbound_pdf_rs::text(&path).unwrap().value, "{path:?}");
        }
    }
}

#[test]
fn a_drawing_over_the_limits_gets_no_resolver() {
    check_costly_drawings(|file| {
        let open = |options: &_| {
            pdfbound_pdf_rs::open_with(file, options, ParseOptions::tolerant(), |_| Ok(()))
        };
        gated(pdfbound::Settings::default(), open).err()
    });
}
