//! Takes the sound streams out of a folder of PDFs, and sorts them into classes.

use pdfbound::{Budget, Checksum, Filter, Guard, Mode, Plan, Settings};
use pdfbound_reader::Document;
use std::error::Error;
use std::path::{Path, PathBuf};

pub const CLASSES: [&str; 6] = ["content", "font", "image", "objstm", "xref", "other"];

/// A stream at its Flate or LZW filter.
pub struct Sample {
    /// The filter, without its predictor.
    pub filter: Filter,
    pub encoded: Vec<u8>,
    /// The filter's output, before prediction.
    pub decoded: Vec<u8>,
    /// For a PNG predictor: the stream's colors, bits and columns, and the final output.
    pub png: Option<([i64; 3], Vec<u8>)>,
}

pub type Classes = Vec<(&'static str, Vec<Sample>)>;

pub fn gather(folder: &Path) -> Result<Classes, Box<dyn Error>> {
    let mut classes: Classes = CLASSES.into_iter().map(|class| (class, Vec::new())).collect();
    for path in files(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        // A file that cannot be read to its end still gives the streams before that.
        let _ = add_file(&std::fs::read(path)?, &mut classes);
    }
    classes.retain(|(_, samples)| !samples.is_empty());
    if classes.is_empty() {
        return Err(
            format!("{} has no PDF with a sound Flate or LZW stream", folder.display()).into()
        );
    }
    Ok(classes)
}

fn files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let (entry, is_pdf) = (entry?, |path: &Path| {
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("pdf"))
        });
        match entry.path() {
            path if entry.file_type()?.is_dir() => found.extend(files(&path)?),
            path => found.extend(is_pdf(&path).then_some(path)),
        }
    }
    found.sort();
    Ok(found)
}

fn add_file(bytes: &[u8], classes: &mut Classes) -> Result<(), pdfbound_reader::Error> {
    let (budget, settings) = (Budget::new(1 << 30), Settings::default());
    let mut document = Document::open(&bytes, Guard::new(&budget, &settings))?;
    for number in if document.is_encrypted() { Vec::new() } else { document.stream_numbers()? } {
        let stream = document.stream(number)?;
        let (Ok(filters), Ok(raw)) = (stream.filters, document.raw(stream.data)) else { continue };
        let Some(sample) = sample(&filters, &raw, &budget) else { continue };
        let class = classify(&document.object_text(number)?, &sample.decoded);
        classes.iter_mut().find(|known| known.0 == class).expect("a known class").1.push(sample);
    }
    Ok(())
}

fn sample(filters: &[Filter], raw: &[u8], budget: &Budget<'_>) -> Option<Sample> {
    let decode = |filters: &[Filter], raw: &[u8]| {
        pdfbound::decode(&Plan::new(filters.iter().copied(), Mode::Strict).ok()?, raw, budget).ok()
    };
    let at =
        filters.iter().position(|filter| matches!(filter.name(), "FlateDecode" | "LZWDecode"))?;
    let (mut encoded, full) = (decode(&filters[..at], raw)?.bytes, filters[at]);
    let filter = full.with(b"Predictor", 1);
    let decoded = decode(&[filter], &encoded)?;
    encoded.truncate(decoded.report.input_bytes as usize);
    // Peers refuse what strict mode lets through here: raw DEFLATE, and a window declared too small.
    if filter.name() == "FlateDecode"
        && (decoded.report.checksum != Checksum::Verified
            || !crate::inflate::zlib_rs_accepts(&encoded, decoded.bytes.len()))
    {
        return None;
    }
    let value = |key: &str| full.get(key.as_bytes()).unwrap_or_default();
    let png = (value("Predictor") >= 10).then(|| decode(&[full], &encoded)).flatten();
    let png =
        png.map(|output| (["Colors", "BitsPerComponent", "Columns"].map(value), output.bytes));
    (!decoded.bytes.is_empty()).then_some(Sample { filter, encoded, decoded: decoded.bytes, png })
}

fn classify(dictionary: &[u8], decoded: &[u8]) -> &'static str {
    let squeezed: String = String::from_utf8_lossy(dictionary).split_whitespace().collect();
    let has = |parts: &[&str]| parts.iter().any(|part| squeezed.contains(part));
    let start = String::from_utf8_lossy(&decoded[..decoded.len().min(2048)]);
    let draws = start
        .split_whitespace()
        .any(|word| matches!(word, "BT" | "q" | "cm" | "re" | "m" | "Do" | "Tf" | "d0" | "d1"));
    match () {
        () if has(&["/Type/XRef"]) => "xref",
        () if has(&["/Type/ObjStm"]) => "objstm",
        () if has(&["/Subtype/Image"]) && !has(&["/Subtype/Form"]) => "image",
        () if has(&[
            "/Length1",
            "/Subtype/Type1C",
            "/Subtype/CIDFontType0C",
            "/Subtype/OpenType",
        ]) =>
        {
            "font"
        }
        () if has(&["/Subtype/Form"])
            || (draws && !has(&["/Subtype", "/N1", "/N3", "/N4", "/FunctionType"])) =>
        {
            "content"
        }
        () => "other",
    }
}
