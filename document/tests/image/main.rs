//! The size of an image. Expected sizes are those that the data was built with.

mod faxes;
mod properties;

use pdfbound::{Budget, Cause};
use pdfbound_document::Value::{self, Array, Boolean, Integer, Null, Real};
use pdfbound_document::image::Meter;
use pdfbound_fixtures::Random;
use properties::{dictionary, measure};

const LIMIT: u64 = 256 << 20;

fn name(name: &str) -> Value {
    Value::Name(name.into())
}

/// Width, height and bytes, which must be the same for data that comes byte by byte.
fn size(codec: &str, parameters: &Value, data: &[u8]) -> Result<[u64; 3], Cause> {
    let whole = measure(codec, parameters, LIMIT, data, usize::MAX);
    assert_eq!(measure(codec, parameters, LIMIT, data, 1), whole);
    whole.map(|(image, unread, _)| {
        assert_eq!(unread, None);
        [image.width, image.height, image.bytes]
    })
}

fn numbers(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

#[test]
fn a_dictionary_gives_the_size() {
    let bytes = |key: &str, value: Value| {
        let entries = dictionary([("Width", Integer(9)), ("H", Real(10.0)), (key, value)]);
        let meter = Meter::new(&entries, None, &Null, LIMIT).unwrap();
        assert!(!meter.wants_data());
        meter.image().bytes
    };
    let profile = Array(vec![name("ICCBased"), dictionary([("N", Integer(3))])]);
    assert_eq!(bytes("ColorSpace", profile), 270);
    assert_eq!(bytes("CS", name("CMYK")), 360);
    assert_eq!(bytes("CS", name("Cs1")), 360);
    assert_eq!(bytes("CS", Array(vec![name("I"), name("RGB")])), 90);
    assert_eq!(bytes("CS", Array(vec![name("DeviceN"), Array(vec![name("Ink"); 6])])), 540);
    assert_eq!(bytes("IM", Boolean(true)), 20);
    assert_eq!(bytes("BitsPerComponent", Integer(16)), 180);
    assert_eq!(bytes("W", Integer(1)), 90);
    assert_eq!(bytes("Height", Real(1e30)), u64::MAX);
    let cross_references = dictionary([("W", Array(vec![Integer(1)])), ("H", Integer(1))]);
    assert!(Meter::new(&cross_references, None, &Null, LIMIT).is_none());
}

#[test]
fn exactly_the_limit_passes() {
    let entries = dictionary([("Width", Integer(100)), ("Height", Integer(10))]);
    let finish = |limit| Meter::new(&entries, None, &Null, limit).unwrap().finish(&Budget::new(0));
    assert_eq!(finish(1000), Ok(None));
    assert_eq!(finish(999), Err(Cause::ImageSizeLimit.into()));
}

#[test]
fn each_factor_is_the_larger_and_an_unread_header_leaves_the_dictionary() {
    let entries = dictionary([("Width", Integer(100)), ("Height", Integer(10))]);
    let budget = Budget::default();
    let result = |codec: &str, data: &[u8]| {
        let mut meter = Meter::new(&entries, Some(codec), &Null, LIMIT).unwrap();
        meter.feed(data, &budget).unwrap();
        (meter.finish(&budget).unwrap().is_some(), meter.image().bytes)
    };
    assert_eq!(result("DCTDecode", &jpeg(&[&frame(5, 20, 3)])), (false, 6000));
    assert_eq!(result("DCTDecode", b"no header at all"), (true, 1000));
    assert_eq!(result("JPXDecode", b"no header at all"), (true, 1000));
    assert_eq!(result("JBIG2Decode", b""), (true, 130));
}

const SCAN: &[u8] = b"\xff\xda\0\x08\x01\x01\0\0\x3f\0coded\xff\0data\xff\xd0more";

fn frame(width: u16, height: u16, components: u8) -> Vec<u8> {
    let head = [0xff, 0xc2, 0, 8 + 3 * components, 8];
    let list = [1, 0x11, 0].repeat(components.into());
    [&head[..], &height.to_be_bytes(), &width.to_be_bytes(), &[components], &list].concat()
}

fn jpeg(parts: &[&[u8]]) -> Vec<u8> {
    [&b"\xff\xd8"[..], &parts.concat(), b"\xff\xd9"].concat()
}

#[test]
fn jpeg_frames() {
    let size = |data: &[u8]| size("DCTDecode", &Null, data);
    let (small, huge) = (frame(30, 20, 3), frame(60_000, 60_000, 1));
    let plain = jpeg(&[&small, SCAN]);
    assert_eq!(size(&plain), Ok([30, 20, 1800]));
    let thumbnail = [b"\xff\xe1\0", &[huge.len() as u8 + 2][..], &huge].concat();
    assert_eq!(size(&jpeg(&[&thumbnail, b"junk\xff\xff", &small, SCAN])), Ok([30, 20, 1800]));
    assert_eq!(size(&[b"\r\n\xff", &plain[..], &huge].concat()), Ok([30, 20, 1800]));
    assert_eq!(
        size(&jpeg(&[&frame(30, 0, 1), SCAN, b"\xff\xdc\0\x04\x01\0"])),
        Ok([30, 256, 7680])
    );
    assert_eq!(size(&jpeg(&[&small, SCAN, &huge, SCAN])), Err(Cause::ImageSizeLimit));
    assert_eq!(size(&[jpeg(&[]), jpeg(&[&huge])].concat()), Err(Cause::ImageSizeLimit));
    assert_eq!(size(&jpeg(&[b"\xff\xf5\xff\xff", &huge])), Err(Cause::ImageSizeLimit));
    assert_eq!(size(&jpeg(&[&small, &SCAN.repeat(500)])), Ok([30, 20, 1800]));
    assert_eq!(size(&jpeg(&[&small, &SCAN.repeat(501)])), Err(Cause::StructureLimit));
}

#[test]
fn a_jpeg_height_above_libjpegs_limit_is_a_placeholder() {
    let height = |declared: &Value, parts: &[&[u8]]| {
        let mut meter = Meter::new(declared, Some("DCTDecode"), &Null, LIMIT).unwrap();
        let budget = Budget::default();
        let measured = meter.feed(&jpeg(parts), &budget).and_then(|()| meter.finish(&budget));
        measured.map(|_| meter.image().height).map_err(|error| error.cause())
    };
    let declared = |width| dictionary([("Width", Integer(width)), ("Height", Integer(3300))]);
    let (sheet, lines) = (frame(2550, 65_535, 3), b"\xff\xdc\0\x04\x0d\0");
    assert_eq!(height(&Null, &[&sheet, SCAN, lines]), Ok(3328));
    assert_eq!(height(&declared(2550), &[&sheet, SCAN, lines]), Ok(3328));
    assert_eq!(height(&declared(2550), &[&sheet, SCAN]), Ok(3300));
    assert_eq!(height(&declared(2550), &[&frame(2550, 65_501, 3), SCAN]), Ok(3300));
    for (declared, parts) in [
        (Null, &[&sheet[..], SCAN][..]),
        (Null, &[&sheet, SCAN, b"\xff\xdc\0\x04\0\0"]),
        (declared(1), &[&sheet, SCAN]),
        (declared(2550), &[&frame(2550, 65_500, 3), SCAN, lines]),
        (Null, &[&frame(65_535, 65_535, 1), SCAN, lines]),
    ] {
        assert_eq!(height(&declared, parts), Err(Cause::ImageSizeLimit));
    }
}

/// A codestream of square tiles, for an image at the offset (10, 10).
fn codestream(side: u32, tile: u32, depths: &[u8]) -> Vec<u8> {
    let head = [0xff, 0x4f, 0xff, 0x51, 0, 38 + 3 * depths.len() as u8, 0, 0];
    let grid = numbers(&[side + 10, side + 10, 10, 10, tile, tile, 10, 10]);
    let list: Vec<u8> = depths.iter().flat_map(|depth| [depth - 1, 2, 2]).collect();
    [&head[..], &grid, &[0, depths.len() as u8], &list, b"\xff\xd9"].concat()
}

fn boxed(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [&numbers(&[body.len() as u32 + 8])[..], kind, body].concat()
}

fn jp2(header: &[u8], rest: &[u8]) -> Vec<u8> {
    [&boxed(b"jP  ", b"\r\n\x87\n")[..], &boxed(b"jp2h", header), rest].concat()
}

#[test]
fn jpeg_2000_codestreams() {
    let size = |data: &[u8]| size("JPXDecode", &Null, data);
    let (grey, huge) = (codestream(100, 100, &[8]), codestream(40_000, 40_000, &[8]));
    assert_eq!(size(&codestream(100, 64, &[8, 16, 8])), Ok([100, 100, 60_000]));
    let palette = boxed(b"pclr", &[0, 1, 3, 7, 7, 7, 0, 0, 0]);
    assert_eq!(size(&jp2(&palette, &boxed(b"jp2c", &grey))), Ok([100, 100, 30_000]));
    let long = [b"\0\0\0\x01jp2c", &numbers(&[0, grey.len() as u32 + 16])[..], &grey].concat();
    assert_eq!(size(&jp2(&boxed(b"colr", &huge), &long)), Ok([100, 100, 10_000]));
    let open = [b"\0\0\0\0jp2c", &huge[..]].concat();
    assert_eq!(size(&jp2(&[], &open)), Err(Cause::ImageSizeLimit));
    assert_eq!(size(&[b"junk", &grey[..], &huge].concat()), Err(Cause::ImageSizeLimit));
    assert_eq!(size(&codestream(512, 1, &[8])), Ok([512, 512, 262_144]));
    assert_eq!(size(&codestream(513, 1, &[8])), Err(Cause::StructureLimit));
}

/// A JBIG2 segment of page 1 that refers to one other.
fn segment(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[0, 0, 1, 1, kind, 0x20, 0, 0, 1][..], &numbers(&[data.len() as u32]), data].concat()
}

fn page(width: u32, height: u32) -> Vec<u8> {
    segment(48, &[&numbers(&[width, height, 0, 0])[..], &[0, 0x80, 16]].concat())
}

fn region(kind: u8, [width, height, top]: [u32; 3], rest: &[u8]) -> Vec<u8> {
    segment(kind, &[&numbers(&[width, height, 0, top])[..], &[0], rest].concat())
}

#[test]
fn jbig2_pages_and_regions() {
    let size = |parts: &[&[u8]]| size("JBIG2Decode", &Null, &parts.concat());
    let (small, growing) = (page(80, 50), page(80, u32::MAX));
    let (low, huge) = (region(38, [80, 10, 990], b"data"), region(38, [60_000, 60_000, 0], b"?"));
    assert_eq!(size(&[&small, &low]), Ok([80, 50, 500]));
    assert_eq!(size(&[b"\x97JB2\r\n\x1a\n\x01\0\0\0\x01", &small]), Ok([80, 50, 500]));
    assert_eq!(size(&[&growing]), Ok([80, 16, 160]));
    assert_eq!(size(&[&growing, &low]), Ok([80, 1000, 10_000]));
    assert_eq!(size(&[&growing, &segment(50, &numbers(&[99]))]), Ok([80, 100, 1000]));
    assert_eq!(size(&[&small, &huge]), Err(Cause::ImageSizeLimit));
    let mut open = region(38, [80, u32::MAX, 0], b"\0coded\xff\xff\xac\0\0\0\x46");
    open[9..13].fill(0xff);
    assert_eq!(size(&[&growing, &open]), Ok([80, 70, 700]));
    assert_eq!(size(&[&growing, &open, &huge]), Err(Cause::ImageSizeLimit));
    let patterns = segment(16, &[0, 255, 255, 0, 1, 0, 0]);
    assert_eq!(size(&[&small, &patterns]), Err(Cause::ImageSizeLimit));
    let halftone = region(22, [8, 8, 0], &[0, 0, 1, 0, 0, 0, 1, 0, 0]);
    assert_eq!(size(&[&small, &halftone]), Err(Cause::ImageSizeLimit));
    let text = |uses: u32| region(6, [8, 8, 0], &[&[0, 1, 0, 0], &numbers(&[uses])[..]].concat());
    assert_eq!(size(&[&small, &text(1 << 24)]), Ok([80, 50, 500]));
    assert_eq!(size(&[&small, &text(1 << 24), &text(1)]), Err(Cause::StructureLimit));
    let large = region(38, [40_000, 40_000, 0], b"?");
    assert_eq!(size(&[&small, &large.repeat(6)]), Err(Cause::StructureLimit));
    assert_eq!(size(&[&small, &segment(62, b"").repeat(1 << 16)]), Err(Cause::StructureLimit));
}

#[test]
fn jbig2_globals_count_and_cannot_swallow_the_page() {
    let parameters = dictionary([("JBIG2Globals", dictionary([]))]);
    let symbols = |new: u32| segment(0, &[&[0; 10], &numbers(&[1, new])[..], b"coded"].concat());
    let result = |globals: &[u8], data: &[u8]| {
        let budget = Budget::default();
        let mut meter = Meter::new(&Null, Some("JBIG2Decode"), &parameters, LIMIT).unwrap();
        assert!(meter.wants_globals());
        let fed = meter.globals(globals, &budget).and_then(|()| meter.feed(data, &budget));
        fed.map(|()| meter.image().bytes).map_err(|_| meter.excess())
    };
    let globals = symbols(1 << 21);
    assert_eq!(result(&globals[..globals.len() - 3], &page(80, 50)), Ok(500));
    assert!(result(&globals, &symbols(1)).unwrap_err().unwrap().contains("symbols"));
}

#[test]
fn markers_that_yield_nothing_are_charged_only_under_a_limit() {
    let data = jpeg(&[&frame(8, 8, 1), &vec![0xff; 16 << 20]]);
    assert_eq!(measure("DCTDecode", &Null, LIMIT, &data, 1 << 16), Err(Cause::WorkLimit));
    let (image, unread, work) = measure("DCTDecode", &Null, u64::MAX, &data, 1 << 16).unwrap();
    assert_eq!((image.bytes, unread.is_some(), work), (64, true, 0));
}

#[test]
fn properties_hold_on_damaged_images() {
    let samples = [
        jpeg(&[&frame(30, 20, 3), SCAN, b"\xff\xdc\0\x04\x01\0", SCAN]),
        jp2(&boxed(b"pclr", &[0, 1, 2, 7, 7]), &boxed(b"jp2c", &codestream(99, 9, &[8, 8]))),
        [page(80, u32::MAX), segment(0, &[0; 20]), region(6, [8, 8, 9], &[0; 9])].concat(),
        Random(1).bytes(120),
    ];
    let mut random = Random(2);
    for round in 0..20_000 {
        let mut bytes = [&random.bytes(5)[..], &samples[round % 4]].concat();
        bytes[0] = (round % 4) as u8;
        for _ in 0..random.below(8) {
            let at = 1 + random.below(bytes.len() as u64 - 1) as usize;
            bytes[at] = [0, 0xff, random.below(256) as u8][random.below(3) as usize];
        }
        properties::check(&bytes);
    }
}
