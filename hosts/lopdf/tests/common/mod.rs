//! Ways to run the embedding, and small files to run it on.
#![allow(dead_code)]

use pdfbound::{Gate, Guard, Outcome, Settings};
use pdfbound_fixtures::{deflate, encode};
use pdfbound_lopdf::{Error, Read};

/// A limit of 1 MiB, which [`expanding`] passes.
pub fn tight() -> Settings {
    Settings::builder().max_decoded(1 << 20).build().unwrap()
}

pub fn lenient() -> Settings {
    Settings::builder().lenient(true).build().unwrap()
}

/// `front`, and then 4 MiB of spaces, as Flate data.
pub fn expanding(front: &[u8]) -> Vec<u8> {
    deflate::zlib_run(front, b' ', 4 << 20)
}

pub fn with_wrong_checksum(data: &[u8]) -> Vec<u8> {
    let mut raw = encode::zlib(data);
    *raw.last_mut().unwrap() ^= 1;
    raw
}

pub fn encrypted(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/encrypted/{name}.pdf", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Runs `job` under a gate. A limit must be the gate's own result: the job's is not enough.
pub fn gated<T>(
    settings: Settings,
    job: impl FnOnce(Guard<'_>) -> Result<Read<T>, Error>,
) -> Result<Read<T>, Outcome> {
    let result = Gate::new(settings).acquire().run(job).map_err(|error| error.outcome())?;
    result.map_err(|error| {
        assert!(!error.outcome().is_limit(), "the gate has not heard of this limit: {error}");
        error.outcome()
    })
}

/// The outcome, and the text if there is any.
pub fn text(file: &[u8], settings: Settings) -> (Outcome, String) {
    match gated(settings, |guard| pdfbound_lopdf::extract_text(&file, guard)) {
        Ok(read) => (read.outcome(), read.value),
        Err(outcome) => (outcome, String::new()),
    }
}

pub fn ok(text: &str) -> (Outcome, String) {
    (Outcome::Ok, text.to_owned())
}

pub fn no_text(outcome: Outcome) -> (Outcome, String) {
    (outcome, String::new())
}

/// A character map that turns `A` into `Z`.
pub const A_TO_Z: &[u8] = b"/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n\
    /CMapName /Test def\n/CMapType 2 def\n1 begincodespacerange\n<00> <FF>\nendcodespacerange\n\
    1 beginbfchar\n<41> <005A>\nendbfchar\nendcmap\n\
    CMapName currentdict /CMap defineresource pop\nend\nend\n";

/// A page that shows `A` in a font with this Flate `/ToUnicode`.
pub fn with_character_map(raw: &[u8]) -> Vec<u8> {
    use pdfbound_fixtures::pdf::{Pdf, showing};
    Pdf::with_page("5 0 R")
        .object(4, "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 6 0 R >>")
        .stream(5, "", &showing("A"))
        .stream(6, "/Filter /FlateDecode", raw)
        .with_table("/Root 1 0 R")
}

/// A page that shows `Packed`, and whose font is in an object stream encoded by `flate`.
pub fn with_packed_font(flate: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    use pdfbound_fixtures::pdf::{FONT, Pdf, container, showing};
    let (data, first) = container(&[(4, FONT)]);
    Pdf::with_page("5 0 R")
        .stream(5, "", &showing("Packed"))
        .packed_raw(6, &[4], first, "/Filter /FlateDecode", &flate(&data))
        .with_xref_stream("/Root 1 0 R")
}

/// A page that shows `Listed`, behind a cross-reference stream encoded by `flate`.
pub fn with_xref_stream(flate: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    use pdfbound_fixtures::pdf::{Pdf, showing};
    let mut pdf = Pdf::with_page("5 0 R");
    pdf.stream(5, "", &showing("Listed"));
    let (start, (rows, own, entries)) = (pdf.bytes.len(), pdf.xref_rows());
    pdf.stream(own, &format!("{entries} /Root 1 0 R"), &flate(&rows)).end(start)
}
