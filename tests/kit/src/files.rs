//! The property of the file reader.

use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Handle, Outcome, Settings};
use pdfbound_document::{Document, Error, Location, Repair};

const LIMIT: u64 = 1 << 20;

/// On any bytes, the reader stays inside its budget, fails only for a document's reasons, keeps
/// streams inside the file, and gives the same objects in a batch and through an index.
pub fn reader(bytes: &[u8]) {
    let settings =
        Settings::builder().lenient(bytes.len() % 2 == 1).index_memory(256 << 10).max_object(LIMIT);
    let handle = Handle::without_deadline(LIMIT, settings.build().expect("valid settings"));
    if let Err(error) = read(bytes, handle.clone()) {
        assert!(error.is_local() || error.outcome().is_limit(), "{error}");
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    }
    let spent = handle.budget().spent();
    assert!(spent.bytes <= 2 * LIMIT + CHUNK_BYTES as u64);
    // The allowance that the manual states, for the limit and for the file.
    let allowance = (48 << 20) + 2 * LIMIT + 48 * bytes.len() as u64;
    assert!(spent.work <= allowance + 1000 * CHUNK_BYTES as u64);
}

/// Goes on past what is wrong with one object, as `check` does.
fn local<T>(result: Result<T, Error>) -> Result<Result<T, Outcome>, Error> {
    match result {
        Err(error) if !error.is_local() => Err(error),
        result => Ok(result.map_err(|error| error.outcome())),
    }
}

fn read(bytes: &[u8], handle: Handle) -> Result<(), Error> {
    let mut document = Document::open(bytes, handle)?;
    let mut delivered = 0;
    for number in document.stream_numbers()? {
        let Ok(stream) = local(document.stream(number))? else { continue };
        assert!(stream.data.start <= stream.data.end && stream.data.end <= bytes.len() as u64);
        let decoding = document.decode(&stream, |chunk| {
            delivered += chunk.len() as u64;
            Ok(())
        });
        assert!(delivered <= LIMIT);
        local(decoding.result)?.ok();
        local(document.members(number, |_| {}))?.ok();
    }
    let packed =
        document.locations()?.filter(|(_, location)| matches!(location, Location::Packed { .. }));
    let numbers: Vec<_> = packed.map(|(number, _)| number).take(12).collect();
    let batch = document.objects(&numbers);
    let was_rebuilt = matches!(document.repairs().first(), Some(Repair::CrossReference(_)));
    for (number, together) in numbers.into_iter().zip(batch) {
        let (together, alone) = (local(together)?, local(document.object(number))?);
        // An answer from before the table was rebuilt may differ from one after.
        if !was_rebuilt {
            assert_eq!(together.map(|object| object.bytes), alone.map(|object| object.bytes));
        }
    }
    local(document.trailer_text())?.ok();
    Ok(())
}
