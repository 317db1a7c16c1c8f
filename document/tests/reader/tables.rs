//! Sound cross-reference data, in each of its forms. None of it may need a repair.

use crate::common::{FLATE, ROOT, content, decoded, open, outcome, page, rebuilt, replaced, text};
use pdfbound::Outcome;
use pdfbound_document::{Error, Location};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::{encode, read};

fn sound() -> (String, bool) {
    ("payload".to_owned(), false)
}

#[track_caller]
fn has_the_rows_of(pdf: &Pdf, file: &[u8]) {
    let expected = pdf.rows.iter().filter_map(|(&number, &[kind, second, third])| match kind {
        1 => Some((number, Location::File { offset: second, generation: 0 })),
        2 => Some((number, Location::Packed { container: second as u32, index: third as u32 })),
        _ => None,
    });
    open(file, |document| {
        assert_eq!(document.locations()?.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        assert_eq!(rebuilt(document), None);
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_table_locates_every_object() {
    let mut pdf = page();
    let file = pdf.object(9, "42").with_table(ROOT);
    has_the_rows_of(&pdf, &file);
    let trailer = open(&file, |document| document.trailer_text()).unwrap().unwrap();
    assert_eq!(trailer.trim_ascii(), b"<< /Size 10 /Root 1 0 R >>");
    assert_eq!(open(&file, |document| text(document, 1)).unwrap(), pdf::CATALOG);
}

#[test]
fn rows_may_be_spelt_loosely() {
    for end in ["\r\n", " \r", "\n", "\r", " \r\n", " % note\n"] {
        for width in [10, 1] {
            let mut pdf = page();
            let row = |number| format!("{:0width$} 00000 n{end}", pdf.rows[&number][1]);
            let table = format!("xref\n5 1\n{}1 1 {}trailer<<{ROOT}>>", row(5), row(1));
            let start = pdf.bytes.len();
            pdf.bytes.extend(table.bytes());
            assert_eq!(content(&pdf.end(start)), sound(), "{table:?}");
        }
    }
}

/// Rows of seven bytes straddle the chunks that the decoder hands over.
#[test]
fn a_stream_of_many_chunks_locates_every_object() {
    let mut pdf = page();
    pdf.packed(6, &(10..30_000).map(|number| (number, "1 ")).collect::<Vec<_>>());
    let (start, (rows, own, entries)) = (pdf.bytes.len(), pdf.xref_rows());
    let narrow = rows.chunks(8).flat_map(|row| [&row[..5], &row[6..]].concat());
    let entries = entries.replace("[1 4 3]", "[1 4 2]") + ROOT;
    let file = pdf.stream(own, &entries, &encode::zlib(&narrow.collect::<Vec<_>>())).end(start);
    has_the_rows_of(&pdf, &file);
}

#[test]
fn a_stream_may_have_subsections_and_leave_out_fields() {
    let mut pdf = page();
    let start = pdf.bytes.len();
    let rows = [5, 1, 2, 3, 4].map(|number| pdf.rows[&number][1].to_be_bytes()).concat();
    let entries = format!("/Type /XRef /Size 7 /W [0 8 0] /Index [5 1 9 0 1 4] {ROOT}");
    let file = pdf.stream(6, &entries, &rows).end(start);
    has_the_rows_of(&pdf, &file);
}

#[test]
fn a_stream_may_list_itself_wrongly() {
    let mut pdf = page();
    let (start, (mut rows, own, entries)) = (pdf.bytes.len(), pdf.xref_rows());
    rows[own as usize * 8 + 4] ^= 16;
    let file = pdf.stream(own, &(entries + ROOT), &encode::zlib(&rows)).end(start);
    has_the_rows_of(&pdf, &file);
}

#[test]
fn the_newest_section_wins_in_any_mix_of_forms() {
    for (old_stream, new_stream) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut pdf = Pdf::with_page("5 0 R");
        let previous = pdf.stream(5, "", b"old").object(6, "(freed)").bytes.len();
        let _ = if old_stream { pdf.with_xref_stream(ROOT) } else { pdf.with_table(ROOT) };
        let start = pdf.stream(5, "", b"payload").bytes.len();
        let (five, trailer) = (pdf.rows[&5][1], format!("/Size 9 /Prev {previous} {ROOT}"));
        if new_stream {
            let entries = format!("/Type /XRef /W [1 2 0] /Index [5 2] {trailer}");
            pdf.stream(8, &entries, &[1, (five >> 8) as u8, five as u8, 0, 0, 0]);
        } else {
            let rows = format!("{five:010} 00000 n \n0000000000 00001 f \n");
            pdf.bytes.extend(format!("xref\n5 2\n{rows}trailer <<{trailer}>>\n").bytes());
        }
        open(&pdf.end(start), |document| {
            assert_eq!(decoded(document, 5)?, b"payload");
            assert_eq!(text(document, 4)?, pdf::FONT);
            assert_eq!(outcome(&text(document, 6)), Outcome::NotFound);
            assert_eq!(rebuilt(document), None);
            Ok(())
        })
        .unwrap();
    }
}

#[test]
fn a_previous_offset_of_zero_ends_the_chain() {
    assert_eq!(content(&page().with_table("/Root 1 0 R /Prev 0")), sound());
}

#[test]
fn a_hybrid_file_shows_its_hidden_objects() {
    open(&read("good-updated.pdf"), |document| {
        assert_eq!(document.object(8)?.bytes, b"(hidden)");
        assert_eq!(decoded(document, 5)?, pdf::showing("New"));
        assert_eq!(outcome(&document.stream(6)), Outcome::NotFound);
        assert_eq!(rebuilt(document), None);
        Ok(())
    })
    .unwrap();
}

#[test]
fn offsets_count_from_a_header_that_follows_junk() {
    // One length puts the header across the end of the first read.
    for junk in [1, 1024, (32 << 10) - 2, (1 << 20) - 1] {
        for file in [page().with_table(ROOT), page().with_xref_stream(ROOT)] {
            assert_eq!(content(&[vec![b'x'; junk], file].concat()), sound(), "{junk}");
        }
    }
    let file = [b"HTTP/1.1 200 OK\r\n\r\n", &read("good-updated.pdf")[..]].concat();
    let found = open(&file, |document| Ok((text(document, 8)?, rebuilt(document))));
    assert_eq!(found.unwrap(), ("(hidden)".to_owned(), None));
}

#[test]
fn junk_may_follow_the_end() {
    assert_eq!(content(&[page().with_table(ROOT), vec![0; 2000]].concat()), sound());
}

#[test]
fn an_encrypted_file_is_known_as_such_even_with_no_trailer() {
    let mut pdf = Pdf::with_page("5 0 R");
    pdf.stream(5, FLATE, b"cipher").packed(7, &[(8, "(a)")]);
    pdf.object(6, "<< /Filter /Standard /O (o) /U (u) >>");
    let file = pdf.with_xref_stream("/Root 1 0 R /Encrypt 6 0 R");
    for file in [replaced(&replaced(&file, "startxref", ""), "/XRef", "/Lost"), file] {
        assert!(matches!(open(&file, |_| Ok(())), Err(Error::NeedsPassword)));
    }
}
