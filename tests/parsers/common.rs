//! Ways to run either parser embedding, and small files to run it on. `host` is the embedding.
#![allow(dead_code)]

use super::host::{self, Error, Options, Read};
use pdfbound::{Gate, Outcome, Settings};
use pdfbound_fixtures::{deflate, encode};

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
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/parsers/encrypted");
    std::fs::read(format!("{folder}/{name}.pdf")).unwrap()
}

/// One of the project's own whole files.
pub fn document(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/documents");
    std::fs::read(format!("{folder}/{name}.pdf")).unwrap()
}

/// `open` refuses each of these files, since the host's own calls on it would have no bound.
pub fn check_costly_drawings(open: impl Fn(&[u8]) -> Option<Outcome>) {
    for name in ["forms-in-a-ring", "fifteen-million-operations", "unicode-range"] {
        let outcome = open(&document(&format!("amplified/{name}")));
        assert_eq!(outcome, Some(Outcome::DrawingLimit), "{name}");
    }
    assert_eq!(open(&document("misread/inline-words-in-array")), Some(Outcome::Ambiguous));
}

/// Runs `job` under a gate. A limit must be the gate's own result: the job's is not enough.
pub fn gated<T>(
    settings: Settings,
    job: impl FnOnce(&Options) -> Result<Read<T>, Error>,
) -> Result<Read<T>, Outcome> {
    let job = |handle| job(&Options::new().handle(handle));
    let result = Gate::new(settings).acquire().run(job).map_err(|error| error.outcome())?;
    result.map_err(|error| {
        assert!(!error.outcome().is_limit(), "the gate has not heard of this limit: {error}");
        error.outcome()
    })
}

/// The outcome, and the text if there is any.
pub fn text(file: &[u8], settings: Settings) -> (Outcome, String) {
    match gated(settings, |options| host::text_with(file, options)) {
        Ok(read) => (read.outcome(), read.value),
        Err(outcome) => (outcome, String::new()),
    }
}

/// The objects that the omissions name.
pub fn left_out<T>(read: &Read<T>) -> Vec<u32> {
    read.omissions.iter().filter_map(|omission| omission.object).collect()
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

pub type Maker = fn(fn(&[u8]) -> Vec<u8>) -> Vec<u8>;

/// One file, with one stream encoded in three ways.
pub fn check_path(make: Maker, expected: &str) {
    assert_eq!(text(&make(encode::zlib), tight()), ok(expected));
    assert_eq!(text(&make(expanding), tight()), no_text(Outcome::DecodedSizeLimit));
    let damaged = make(with_wrong_checksum);
    assert_eq!(text(&damaged, tight()), (Outcome::Repaired, expected.to_owned()));
}

/// Runs `check` on each over-expanding fixture and the large one, each in a process whose peak memory
/// is its own. The caller must be the only test of its program.
pub fn each_fixture_in_64_mib(check: fn(&str)) {
    const FIXTURE: &str = "PDFBOUND_TEST_FIXTURE";
    const MAX_KIB: u64 = 64 << 10;
    if let Ok(name) = std::env::var(FIXTURE) {
        check(&name);
        if cfg!(target_os = "linux") {
            let status = std::fs::read_to_string("/proc/self/status").unwrap();
            let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
            let peak: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
            assert!(peak < MAX_KIB, "the peak was {peak} KiB");
        }
        return;
    }
    let mut failed = Vec::new();
    for name in pdfbound_fixtures::expanding::ALL
        .map(|fixture| fixture.0)
        .into_iter()
        .chain([pdfbound_fixtures::honest::LARGE])
    {
        let child = std::process::Command::new(std::env::current_exe().unwrap())
            .env(FIXTURE, name)
            .output();
        let report = String::from_utf8(child.unwrap().stdout).unwrap();
        if !report.contains("ok. 1 passed") {
            failed.push(format!("{name}: {report}"));
        }
    }
    assert!(failed.is_empty(), "{}", failed.concat());
}

/// The frame header of a grey JPEG of 30,000 by 30,000 pixels.
pub const HUGE_JPEG: &[u8] = b"\xff\xd8\xff\xc0\x00\x0b\x08\x75\x30\x75\x30\x01\x01\x11\x00";

/// A page with these resources beside its font, and this content.
pub fn with_resources(resources: &str, content: &[u8]) -> pdfbound_fixtures::pdf::Pdf {
    use pdfbound_fixtures::pdf::{Pdf, page};
    let mut pdf = Pdf::with_page("5 0 R");
    let text = page(2, 4, "5 0 R").replace("/Font <<", &format!("{resources} /Font <<"));
    pdf.object(3, text).stream(5, "", content);
    pdf
}
