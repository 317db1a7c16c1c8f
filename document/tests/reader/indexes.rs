//! One allowance of index memory, over all of a document's containers.

use crate::common::{FLATE, ROOT, open_with, outcome, page, under};
use pdfbound::objects::Access;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::{Random, encode, honest};

/// What a lookup needs besides the indexes.
const DECODER: u64 = 128 << 10;
const MEMBER_BYTES: usize = 2000;

type Members = Vec<(u32, Vec<u8>)>;

fn members(container: u32, count: u32) -> Members {
    let mut random = Random(container.into());
    (1..=count).map(|at| (container + at, honest::content(MEMBER_BYTES, &mut random))).collect()
}

fn add(pdf: &mut Pdf, container: u32, count: u32) -> Members {
    let members = members(container, count);
    pdf.packed(container, &members);
    members
}

fn size(members: &Members) -> u64 {
    pdf::container(members).0.len() as u64
}

fn with_memory(bytes: u64) -> Settings {
    Settings::builder().index_memory(bytes).build().unwrap()
}

#[test]
fn several_large_containers_each_keep_an_index() {
    let (mut pdf, memory) = (page(), 1 << 20);
    let all = [1000, 2000, 3000, 4000].map(|container| add(&mut pdf, container, 700));
    open_with(&pdf.with_xref_stream(ROOT), &under(with_memory(memory)), |document| {
        for (round, at) in [699, 0, 350, 698, 123].into_iter().enumerate() {
            for members in &all {
                let before = document.lookup_bytes();
                let object = document.object(members[at].0)?;
                assert_eq!((&object.bytes, object.access), (&members[at].1, Some(Access::Resumed)));
                let cost = document.lookup_bytes() - before;
                assert!(if round == 0 { cost > size(members) } else { cost < size(members) / 2 });
            }
        }
        let peak = document.peak_buffer_bytes();
        assert!((memory / 2..=memory + DECODER).contains(&peak), "{peak}");
        Ok(())
    })
    .unwrap();
}

#[test]
fn small_containers_cannot_push_out_a_large_ones_index() {
    let (mut pdf, memory) = (page(), 1 << 20);
    let large = add(&mut pdf, 1000, 900);
    let small: Vec<_> = (20..80).map(|container| add(&mut pdf, container * 100, 15)).collect();
    assert!(small.iter().map(size).sum::<u64>() > memory);
    open_with(&pdf.with_xref_stream(ROOT), &under(with_memory(memory)), |document| {
        document.object(large[0].0)?;
        for members in small.iter().chain(&small) {
            assert_eq!(document.object(members[7].0)?.bytes, members[7].1);
        }
        let before = document.lookup_bytes();
        assert_eq!(document.object(large[899].0)?.bytes, large[899].1);
        assert!(document.lookup_bytes() - before < size(&large) / 2);
        assert!(document.peak_buffer_bytes() <= memory + DECODER);
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_held_container_charges_each_copy() {
    let (mut pdf, handle) = (page(), under(Settings::default()));
    let members = add(&mut pdf, 10, 20);
    open_with(&pdf.with_xref_stream(ROOT), &handle, |document| {
        let before = handle.budget().decoded_bytes();
        for _ in 0..3 {
            assert_eq!(document.object(15)?.access, Some(Access::Held));
        }
        assert_eq!(
            handle.budget().decoded_bytes() - before,
            size(&members) + 3 * MEMBER_BYTES as u64
        );
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_fall_back_to_full_passes_is_reported() {
    let members = members(10, 300);
    let ((data, first), numbers) = (pdf::container(&members), Vec::from_iter(11..=310));
    let (lzw, flate) = (encode::lzw(&data, true), encode::zlib(&data));
    for (filter, raw, memory, access) in [
        ("/Filter /LZWDecode", &lzw, 256 << 10, Some(Access::FullPass)),
        ("/Filter /LZWDecode", &lzw, 8 << 20, Some(Access::Held)),
        (FLATE, &flate, 256 << 10, Some(Access::Resumed)),
        (FLATE, &flate, 16 << 10, Some(Access::FullPass)),
        (FLATE, &flate, 1, Some(Access::FullPass)),
        (FLATE, &flate, 0, None),
    ] {
        let file = page().packed_raw(10, &numbers, first, filter, raw).with_xref_stream(ROOT);
        open_with(&file, &under(with_memory(memory)), |document| {
            for at in [299, 0] {
                let object = document.object(members[at].0)?;
                assert_eq!((&object.bytes, object.access), (&members[at].1, access), "{memory}");
            }
            assert_eq!(document.objects(&[11]).remove(0)?.access, None);
            Ok(())
        })
        .unwrap();
    }
}

#[test]
fn a_damaged_container_is_decoded_once() {
    let (data, first) = pdf::container(&members(10, 2));
    let (mut raw, handle) = (encode::zlib(&data), under(Settings::default()));
    *raw.last_mut().unwrap() ^= 1;
    let file = page().packed_raw(10, &[11, 12], first, FLATE, &raw).with_xref_stream(ROOT);
    open_with(&file, &handle, |document| {
        let before = handle.budget().decoded_bytes();
        for number in [11, 12, 11] {
            assert_eq!(outcome(&document.object(number)), Outcome::Damaged);
        }
        assert_eq!(handle.budget().decoded_bytes() - before, data.len() as u64);
        Ok(())
    })
    .unwrap();
}
