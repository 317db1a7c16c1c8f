//! Takes the sound streams out of a folder of PDFs, and sorts them into classes.

use crate::race::Expected;
use pdfbound::outcomes::Checksum;
use pdfbound::{Budget, Filter, Handle, Mode, Plan, Settings};
use pdfbound_document::Document;
use std::error::Error;
use std::path::{Path, PathBuf};

/// A way to sort streams into classes.
pub struct Sorting {
    pub by: &'static str,
    pub classes: &'static [&'static str],
    pub class_of: fn(&Sample) -> &'static str,
}

const SIZES: [&str; 4] = ["under 1 KiB", "to 16 KiB", "to 256 KiB", "larger"];
const SIZE_BOUNDS: [usize; 3] = [1 << 10, 16 << 10, 256 << 10];

/// An image of the largest size counts as a scan if it expands this many times.
const SCAN_RATIO: usize = 20;

pub const SORTINGS: [Sorting; 2] = [
    Sorting {
        by: "size",
        classes: &SIZES,
        class_of: |sample| {
            SIZES[SIZE_BOUNDS.partition_point(|&bound| bound <= sample.decoded.len())]
        },
    },
    Sorting {
        by: "kind",
        classes: &["content", "font", "image", "scan", "objstm", "xref", "other"],
        class_of: |sample| sample.kind,
    },
];

/// A stream at its Flate or LZW filter.
pub struct Sample {
    /// The number of its file.
    pub file: usize,
    pub kind: &'static str,
    /// The filter, without its predictor.
    pub filter: Filter,
    pub encoded: Vec<u8>,
    /// The filter's output, before prediction.
    pub decoded: Vec<u8>,
    /// For a PNG predictor: the stream's colors, bits and columns, and the final output.
    pub png: Option<([i64; 3], Vec<u8>)>,
}

impl Sample {
    pub fn expects<'a>(&self, bytes: &'a [u8]) -> Expected<'a> {
        Expected { file: self.file, bytes }
    }
}

/// The samples, in the order of their files.
pub fn gather(folder: &Path) -> Result<Vec<Sample>, Box<dyn Error>> {
    let named = |path: &Path, error: std::io::Error| format!("{}: {error}", path.display());
    let mut samples = Vec::new();
    for (file, path) in files(folder).map_err(|error| named(folder, error))?.iter().enumerate() {
        let bytes = std::fs::read(path).map_err(|error| named(path, error))?;
        // A file that cannot be read to its end still gives the streams before that.
        let _ = add_file(file, &bytes, &mut samples);
    }
    if samples.is_empty() {
        return Err(
            format!("{} has no PDF with a sound Flate or LZW stream", folder.display()).into()
        );
    }
    Ok(samples)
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

fn add_file(
    file: usize,
    bytes: &[u8],
    samples: &mut Vec<Sample>,
) -> Result<(), pdfbound_document::Error> {
    let handle = Handle::without_deadline(1 << 30, Settings::default());
    let mut document = Document::open(bytes, handle.clone())?;
    for number in if document.is_encrypted() { Vec::new() } else { document.stream_numbers()? } {
        let stream = document.stream(number)?;
        let (Ok(filters), Ok(raw)) = (stream.filters(), document.raw(stream.data.clone())) else {
            continue;
        };
        let Some(sample) = sample(file, filters, &raw, &handle.budget()) else { continue };
        let kind = classify(&document.text(number)?, &sample);
        samples.push(Sample { kind, ..sample });
    }
    Ok(())
}

fn sample(file: usize, filters: &[Filter], raw: &[u8], budget: &Budget<'_>) -> Option<Sample> {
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
    (!decoded.bytes.is_empty()).then_some(Sample {
        file,
        kind: "other",
        filter,
        encoded,
        decoded: decoded.bytes,
        png,
    })
}

fn classify(dictionary: &[u8], Sample { encoded, decoded, .. }: &Sample) -> &'static str {
    let squeezed: String = String::from_utf8_lossy(dictionary).split_whitespace().collect();
    let has = |parts: &[&str]| parts.iter().any(|part| squeezed.contains(part));
    let start = String::from_utf8_lossy(&decoded[..decoded.len().min(2048)]);
    let draws = start
        .split_whitespace()
        .any(|word| matches!(word, "BT" | "q" | "cm" | "re" | "m" | "Do" | "Tf" | "d0" | "d1"));
    let is_image = has(&["/Subtype/Image"]) && !has(&["/Subtype/Form"]);
    let is_long = decoded.len() >= SIZE_BOUNDS[2];
    match () {
        () if has(&["/Type/XRef"]) => "xref",
        () if has(&["/Type/ObjStm"]) => "objstm",
        () if is_image && is_long && decoded.len() >= SCAN_RATIO * encoded.len() => "scan",
        () if is_image => "image",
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
