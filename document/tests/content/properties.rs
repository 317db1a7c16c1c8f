//! Properties of the scanner and the inline meter, as functions of arbitrary bytes. The fuzz target
//! `content` calls them too.

use pdfbound::{Budget, Cause};
use pdfbound_document::content::{Ending, Event, InlineImage, InlineMeter, Operation, Scanner};
use pdfbound_document::image::Image;

#[derive(Debug, Default, PartialEq)]
pub struct Scanned {
    pub operations: Vec<(Vec<u8>, Operation)>,
    pub images: Vec<InlineImage>,
}

/// Scans, and checks that the events come in order and lie in the content.
pub fn scan(content: &[u8], cut: usize, budget: &Budget<'_>) -> Result<Scanned, Cause> {
    let (mut scanner, mut scanned, mut reached) = (Scanner::new(), Scanned::default(), 0);
    let mut on_event = |event: Event<'_>| match event {
        Event::Operation { operator, operation } => {
            assert!(reached < operation.end && operation.end <= content.len() as u64);
            assert!(operation.operands + operation.items <= operation.end - reached);
            assert!(operation.bytes <= operation.end - reached);
            reached = operation.end;
            scanned.operations.push((operator.to_vec(), *operation));
        }
        Event::Image(image) => {
            let (range, data) = (&image.range, &image.data);
            assert!([reached, range.start, data.start, data.end, range.end].is_sorted());
            let text = &content[range.start as usize..range.end as usize];
            assert!(text.starts_with(b"BI"));
            assert!(text.ends_with(b"EI") || image.ending == Ending::Missing);
            reached = range.end;
            scanned.images.push(image.clone());
        }
    };
    for piece in content.chunks(cut) {
        scanner.feed(piece, budget, &mut on_event).map_err(|error| error.cause())?;
    }
    scanner.finish(budget, &mut on_event).map_err(|error| error.cause())?;
    Ok(scanned)
}

#[derive(Debug, PartialEq)]
pub struct Metered {
    pub images: u64,
    pub largest: Option<Image>,
    pub is_cut: bool,
    pub decoded_bytes: u64,
}

pub fn meter(content: &[u8], cut: usize, budget: &Budget<'_>) -> Result<Metered, Cause> {
    let mut meter = InlineMeter::new(256 << 20);
    for piece in content.chunks(cut) {
        meter.feed(piece, budget).map_err(|error| error.cause())?;
    }
    let is_cut = meter.finish(budget).map_err(|error| error.cause())?;
    let decoded_bytes = budget.decoded_bytes();
    Ok(Metered { images: meter.images(), largest: meter.largest(), is_cut, decoded_bytes })
}

/// The cuts change nothing, only a limit is an error, and where the meter can follow every
/// dictionary it finds an image if the scanner does.
pub fn check(bytes: &[u8]) {
    let Some((&cut, content)) = bytes.split_first() else { return };
    let cut = usize::from(cut % 32) + 1;
    let budget = || Budget::new(1 << 20);
    // Which of two limits is met first may depend on the cuts.
    let limit = |cause: Cause| assert!(cause.outcome().is_limit(), "{cause:?}");
    let scanned = scan(content, usize::MAX, &budget()).map_err(limit);
    assert_eq!(scan(content, cut, &budget()).map_err(limit), scanned);
    let metered = meter(content, usize::MAX, &budget()).map_err(limit);
    assert_eq!(meter(content, cut, &budget()).map_err(limit), metered);
    // The meter follows two dictionaries at once, and one may start where the stream does.
    let first = content.iter().find(|byte| !b"\0\t\n\x0c\r ".contains(byte));
    let starts = content.windows(2).filter(|pair| pair == b"BI").count()
        + usize::from(matches!(first, Some(b'/' | b'%')));
    if let (Ok(scanned), Ok(metered), ..=2) = (scanned, metered, starts) {
        assert!(scanned.images.is_empty() || metered.images > 0);
    }
}
