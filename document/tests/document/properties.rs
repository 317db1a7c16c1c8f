//! What holds for any bytes at all. The fuzz targets `document` and `encrypted` call these too.

use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Handle, Outcome, Settings};
use pdfbound_document::{CheckOptions, CheckReport, Document, Step, check, check_ranges};
use pdfbound_fixtures::encrypt::{Encryptor, Scheme};
use pdfbound_fixtures::pdf::Pdf;
use std::sync::LazyLock;

const LIMIT: u64 = 256 << 10;

fn handle() -> Handle {
    let settings = Settings::builder().index_memory(LIMIT).max_object(LIMIT).max_image(LIMIT);
    Handle::without_deadline(LIMIT, settings.build().unwrap())
}

/// The check through ranges, with answers of at most `most` bytes.
fn by_ranges(file: &[u8], options: CheckOptions, most: usize) -> CheckReport {
    let mut task = check_ranges(file.len() as u64, handle(), b"", options);
    loop {
        match task.step().unwrap() {
            Step::Read(range) => {
                let bytes = &file[range.start as usize..range.end as usize];
                task.feed(&bytes[..bytes.len().min(most)]);
            }
            Step::Paused => {}
            Step::Done(report) => return report,
        }
    }
}

/// A check fails only for a document's reasons, says so in one line, stays inside its budget, and is
/// the same through both faces. What it passes can be read.
pub fn document(file: &[u8]) {
    let options = CheckOptions::default().upload(file.len() % 2 == 1);
    let report = check(&file, &handle(), b"", options);
    assert_eq!(report, by_ranges(file, options, 1 + file.len() % 700));
    assert!(!matches!(report.outcome(), Outcome::IoError | Outcome::InvalidUse), "{report:?}");
    assert!(report.error().is_none_or(|error| !error.contains(char::is_control)), "{report:?}");
    assert!(report.decoded_bytes <= LIMIT + CHUNK_BYTES as u64);

    let Ok(mut document) = Document::open(file, handle()) else {
        return assert!(report.error().is_some());
    };
    for line in report.streams.iter().filter(|line| line.listed && report.outcome() == Outcome::Ok)
    {
        match document.stream(line.object).and_then(|stream| document.data(&stream)) {
            Ok(data) => assert_eq!(data.bytes.len() as u64, line.bytes),
            Err(error) => assert!(error.outcome().is_limit(), "{error}"),
        }
    }
    let values = (0..12).map(|number| document.value(number)).collect::<Vec<_>>();
    for error in values.into_iter().chain([document.trailer()]).filter_map(Result::err) {
        assert!(error.is_local() || error.outcome().is_limit(), "{error}");
    }
}

/// The first byte chooses a cipher. The rest is the stored form of a stream, of an object stream and
/// of a string, under keys that open. It also goes through the cipher, and must come back.
pub fn encrypted(bytes: &[u8]) {
    // Revision 6 has the cipher of revision 4, and its password takes milliseconds.
    static KEYS: LazyLock<[Encryptor; 3]> = LazyLock::new(|| {
        [Scheme::Rc4With40Bits, Scheme::Rc4With128Bits, Scheme::Aes128]
            .map(|scheme| Encryptor::new(scheme, b"", b"owner"))
    });
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let keys = &KEYS[usize::from(choice) % KEYS.len()];
    let mut pdf = Pdf::with_page("5 0 R");
    pdf.stream(5, "", &keys.stream(5, bytes)).object(6, keys.string(6, bytes));
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    pdf.stream(7, "", bytes).object(8, format!("<{hex}>"));
    pdf.packed_raw(9, &[10], 5, "", &keys.stream(9, bytes));
    let file = pdf.with_xref_stream(&format!("/Root 1 0 R {}", keys.trailer()));

    let mut opened = Document::open(&file[..], handle()).unwrap();
    let stream = opened.stream(5).unwrap();
    assert_eq!(opened.data(&stream).unwrap().bytes, bytes);
    assert_eq!(opened.value(6).unwrap().as_string(), Some(bytes));
    document(&file);
}
