//! Promises 1 and 19: a parser that follows references stays within the default budget, wherever
//! the objects lie, and a file that makes it seek without end does not.

use crate::common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_document::Document;
use pdfbound_fixtures::encrypt::{Encryptor, Scheme};
use pdfbound_fixtures::{Random, encode, honest, pdf};

/// A page, its resources and its font, for each page of a book.
const BOOK_LOOKUPS: usize = 3 * 1344;

type Members = Vec<(u32, Vec<u8>)>;

/// Numbered from 10, so that they fit beside [`page`].
fn members(count: usize) -> Members {
    let texts = honest::large_members(1).into_iter().map(|(_, text)| text);
    (10..).zip(texts.cycle().take(count)).collect()
}

fn shuffled<T>(seed: u64, mut items: Vec<T>) -> Vec<T> {
    let mut random = Random(seed);
    for last in (1..items.len()).rev() {
        items.swap(last, random.below(last as u64 + 1) as usize);
    }
    items
}

/// One container, whose header lists the members by number while its body has them at random.
fn with_unsorted_offsets(members: &Members) -> Vec<u8> {
    let (mut body, mut offsets) = (Vec::new(), vec![0; members.len()]);
    for place in shuffled(1, (0..members.len()).collect()) {
        offsets[place] = body.len();
        body.extend(&members[place].1);
    }
    let numbers: Vec<u32> = members.iter().map(|member| member.0).collect();
    let header: String = numbers.iter().zip(offsets).map(|(n, at)| format!("{n} {at} ")).collect();
    let raw = encode::zlib(&[header.as_bytes(), &body].concat());
    page().packed_raw(6, &numbers, header.len(), FLATE, &raw).with_xref_stream(ROOT)
}

/// Reads `wanted` with the defaults, and gives the bytes that were charged and that were decoded.
fn read<'a>(file: &[u8], wanted: impl IntoIterator<Item = &'a (u32, Vec<u8>)>) -> (u64, u64) {
    let mut document = open(file);
    for (number, text) in wanted {
        assert_eq!(document.object(*number).unwrap().bytes, *text, "{number}");
    }
    assert!((1..12 << 20).contains(&document.peak_buffer_bytes()));
    (document.handle().budget().decoded_bytes(), document.lookup_bytes())
}

#[test]
fn a_book_whose_objects_lie_at_random_reads_to_its_end() {
    let members = members(honest::LARGE_ENTRIES as usize);
    let wanted = shuffled(2, members.iter().collect());
    for file in [page().packed(6, &members).with_xref_stream(ROOT), with_unsorted_offsets(&members)]
    {
        let (charged, decoded) = read(&file, wanted[..BOOK_LOOKUPS].iter().copied());
        assert!(charged < 50_000_000, "{charged}");
        assert!((200_000_000..800_000_000).contains(&decoded), "{decoded}");
    }
}

#[test]
fn so_does_an_encrypted_one() {
    let members = honest::large_members(1);
    let wanted = shuffled(2, members.iter().collect());
    let file = Encryptor::new(Scheme::Rc4With128Bits, b"", b"owner").large(1);
    read(&file, wanted[..BOOK_LOOKUPS].iter().copied());
}

#[test]
fn so_does_one_with_more_small_containers_than_the_indexes_have_room_for() {
    let members = members(honest::LARGE_ENTRIES as usize);
    let mut pdf = page();
    for (number, part) in (200_000..).zip(members.chunks(200)) {
        pdf.packed(number, part);
    }
    let wanted = shuffled(2, members.iter().collect());
    let (charged, decoded) =
        read(&pdf.with_xref_stream(ROOT), wanted[..BOOK_LOOKUPS].iter().copied());
    assert!(charged < 50_000_000 && decoded > 128 << 20, "{charged} {decoded}");
}

#[test]
fn a_container_of_70_mb_is_read_in_order_in_one_more_pass() {
    let members = members(255_000);
    let size = pdf::container(&members).0.len() as u64;
    assert!(size > 70_000_000);
    let file = page().packed(6, &members).with_xref_stream(ROOT);
    let (_, decoded) = read(&file, members.iter().step_by(members.len() / BOOK_LOOKUPS));
    assert!((size..=2 * size).contains(&decoded), "{decoded}");
}

/// A container that cannot resume, with no room to hold it. Each member is its stream's `/Length`.
fn dear_to_seek() -> (Vec<u8>, Settings) {
    let members: Members = (1000..3000).map(|n| (n, format!("{:500}", 0).into_bytes())).collect();
    let (data, first) = pdf::container(&members);
    let numbers: Vec<u32> = members.iter().map(|member| member.0).collect();
    let mut pdf = page();
    for (stream, length) in (10..).zip(&shuffled(3, numbers.clone())[..900]) {
        pdf.stream(stream, &format!("/Length {length} 0 R"), b"");
    }
    pdf.packed_raw(6, &numbers, first, "/Filter/LZW", &encode::lzw(&data, true));
    let settings = Settings::builder().max_decoded(4 << 20).index_memory(40_000).build().unwrap();
    (pdf.with_xref_stream(ROOT), settings)
}

#[test]
fn seeking_ends_at_an_allowance_that_a_check_does_not_get() {
    let (file, settings) = dear_to_seek();
    let (limit, for_file) = (settings.max_decoded(), 48 * file.len() as u64);
    let ordinary = (48 << 20) + 2 * limit + for_file;

    let mut document = Document::open(&file[..], handle(settings)).unwrap();
    let refusal = (10..910).find_map(|number| document.stream(number).err()).unwrap();
    assert_eq!(refusal.outcome(), Outcome::WorkLimit);
    let decoded = document.lookup_bytes();
    assert!((16 * limit..ordinary + 17 * limit).contains(&decoded), "{decoded}");

    let mut document = Document::open(&file[..], handle(settings)).unwrap();
    assert_eq!(document.check(upload()).outcome(), Outcome::WorkLimit);
    assert!(document.lookup_bytes() < ordinary + limit, "{}", document.lookup_bytes());
}
