//! Properties of the meter, as functions of arbitrary bytes. The fuzz target `image` calls them too.

use pdfbound::{Budget, Cause};
use pdfbound_document::Value;
use pdfbound_document::image::{Image, Meter};

const CODECS: [&str; 4] = ["DCTDecode", "JPXDecode", "JBIG2Decode", "CCITTFaxDecode"];

pub fn dictionary<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Dictionary(entries.map(|(key, value)| (key.into(), value)).into())
}

/// The size, the reason that it could not be measured, and the work; or the refusal.
type Measured = Result<(Image, Option<&'static str>, u64), Cause>;

pub fn measure(codec: &str, parameters: &Value, limit: u64, data: &[u8], cut: usize) -> Measured {
    let budget = Budget::default();
    let mut meter = Meter::new(&Value::Null, Some(codec), parameters, limit).expect("an image");
    for piece in data.chunks(cut) {
        let before = meter.image().bytes;
        meter.feed(piece, &budget).map_err(|error| error.cause())?;
        assert!((before..=limit).contains(&meter.image().bytes));
    }
    let unread = meter.finish(&budget).map_err(|error| error.cause())?;
    Ok((meter.image(), unread, budget.work()))
}

/// The cuts change nothing; no limit means no refusal and no charge; and a limit refuses every
/// image that is over it.
pub fn check(bytes: &[u8]) {
    let Some((&[codec, flags, columns, cut, limit], data)) = bytes.split_first_chunk() else {
        return;
    };
    let codec = CODECS[usize::from(codec % 4)];
    let flag = |bit: u8| Value::Boolean(flags >> bit & 1 == 1);
    let parameters = dictionary([
        ("K", Value::Integer(i64::from(flags % 3) - 1)),
        ("Columns", Value::Integer(columns.into())),
        ("Rows", Value::Integer(i64::from(flags >> 5))),
        ("EncodedByteAlign", flag(2)),
        ("EndOfLine", flag(3)),
        ("EndOfBlock", flag(4)),
    ]);
    let either_way = |limit: u64| {
        let whole = measure(codec, &parameters, limit, data, usize::MAX);
        assert_eq!(measure(codec, &parameters, limit, data, usize::from(cut % 16) + 1), whole);
        whole
    };
    let (image, _, work) = either_way(u64::MAX).expect("nothing is refused without a limit");
    assert_eq!(work, 0);
    if codec == "CCITTFaxDecode" {
        assert!(image.height <= (8 * data.len() as u64).max(7), "a row takes a bit");
    }
    let limit = 1 << (limit % 64);
    match either_way(limit) {
        Ok((limited, ..)) => assert!(image.bytes <= limited.bytes && limited.bytes <= limit),
        Err(cause) => assert!(matches!(cause, Cause::ImageSizeLimit | Cause::StructureLimit)),
    }
}
