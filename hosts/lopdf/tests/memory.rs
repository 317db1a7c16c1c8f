//! What lopdf builds stays within `max_memory`.

#[path = "../../../tests/parsers/memory.rs"]
mod both_hosts;

use pdfbound_lopdf as host;

#[test]
fn text_and_documents_stay_in_bounds() {
    both_hosts::check_text();
    both_hosts::each_stays_in_bounds(|file, options| {
        pdfbound_lopdf::open_with(file, options).map(drop)
    });
}
