//! The example's job. A real service would extract text here, through one of the embeddings.

use pdfbound::{Guard, Outcome};
use pdfbound_reader::{Document, Error};

/// Decodes every stream of `file`, and keeps nothing. It stops at the first failure.
pub fn check(file: &[u8], guard: Guard<'_>) -> Outcome {
    match needs_repair(file, guard) {
        Ok(false) => Outcome::Ok,
        Ok(true) => Outcome::Repaired,
        Err(error) => error.outcome(),
    }
}

fn needs_repair(file: &[u8], guard: Guard<'_>) -> Result<bool, Error> {
    let (mut document, mut repaired) = (Document::open(&file, guard)?, false);
    for number in document.stream_numbers()? {
        let stream = document.stream(number)?;
        let decoding = document.decode(&stream, |_| Ok(()));
        decoding.result?;
        repaired |= stream.repair.is_some();
        repaired |= decoding.report.is_some_and(|report| report.outcome() == Outcome::Repaired);
    }
    Ok(repaired || document.repair().is_some())
}
