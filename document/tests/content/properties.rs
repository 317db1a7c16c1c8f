//! Properties of the scanner, as functions of arbitrary bytes. The fuzz target
//! `content` calls them too.

use pdfbound::{Budget, Cause};
use pdfbound_document::content::{Ending, Event, InlineImage, Operation, Scanner};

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

/// The cuts change nothing, and only a limit is an error.
pub fn check(bytes: &[u8]) {
    let Some((&cut, content)) = bytes.split_first() else { return };
    let cut = usize::from(cut % 32) + 1;
    let budget = || Budget::new(1 << 20);
    // Which of two limits is met first may depend on the cuts.
    let limit = |cause: Cause| assert!(cause.outcome().is_limit(), "{cause:?}");
    let scanned = scan(content, usize::MAX, &budget()).map_err(limit);
    assert_eq!(scan(content, cut, &budget()).map_err(limit), scanned);
}
