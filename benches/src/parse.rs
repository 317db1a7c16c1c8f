//! Opens each file and parses every object, for `benches/processes reading` to time.
//!
//! `parse WAY FILE...` prints how many objects it found. hayro-syntax parses what lies inside an object
//! only when that is asked for, so one way asks for nothing and the other for every value.

use hayro_syntax::object::{MaybeRef, Object};
use pdfbound::{Handle, Settings};
use pdfbound_document::Document;
use std::error::Error;
use std::hint::black_box;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: parse pdfbound|hayro|hayro-values FILE...";

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let way = args.next().ok_or(USAGE)?;
    let mut objects = 0;
    for file in args {
        objects += match way.as_str() {
            "pdfbound" => ours(&file)?,
            "hayro" => hayro(&file, |object| _ = black_box(object))?,
            "hayro-values" => hayro(&file, visit)?,
            _ => return Err(USAGE.into()),
        };
    }
    println!("{objects}");
    Ok(())
}

fn ours(file: &str) -> Result<usize> {
    let handle = Handle::new(Settings::builder().max_decoded(1 << 30).build()?);
    let mut document = Document::open(std::fs::File::open(file)?, handle)?;
    let numbers: Vec<u32> = document.locations()?.map(|(number, _)| number).collect();
    for &number in &numbers {
        black_box(document.value(number)?);
    }
    Ok(numbers.len())
}

fn hayro(file: &str, visit: fn(Object<'_>)) -> Result<usize> {
    let pdf = hayro_syntax::Pdf::new(std::fs::read(file)?).map_err(|error| format!("{error:?}"))?;
    Ok(pdf.objects().into_iter().map(visit).count())
}

fn visit(object: Object<'_>) {
    let inner = |value| {
        if let MaybeRef::NotRef(object) = value {
            visit(object);
        }
    };
    match object {
        Object::Dict(dictionary) => dictionary.entries().for_each(|(_, value)| inner(value)),
        Object::Stream(stream) => stream.dict().entries().for_each(|(_, value)| inner(value)),
        Object::Array(array) => array.raw_iter().for_each(inner),
        other => _ = black_box(other),
    }
}
