//! What `pdf` builds stays within `max_memory`.

#[path = "../../../tests/parsers/memory.rs"]
mod both_hosts;

use pdf::object::{ParseOptions, PlainRef, Resolve};
use pdfbound_pdf_rs as host;

#[test]
fn text_and_typed_objects_stay_in_bounds() {
    both_hosts::check_text();
    both_hosts::each_stays_in_bounds(|file, options| {
        let read = pdfbound_pdf_rs::open_with(file, options, ParseOptions::strict(), |resolver| {
            let objects = (1..300).map(|id| resolver.resolve(PlainRef { id, r#gen: 0 }));
            let _kept: Vec<_> = objects.flatten().collect();
            let page = resolver.catalog()?.pages.page(resolver, 0)?;
            for font in page.resources()?.fonts.values() {
                font.load(resolver)?.to_unicode(resolver);
            }
            page.contents.iter().try_for_each(|content| content.operations(resolver).map(drop))
        });
        read.map(drop)
    });
}
