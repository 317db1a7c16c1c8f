//! The 45 MB container by each way in, and what an index does when it cannot be trusted.

mod common;

use common::{batch, container, index, indexed, walk};
use pdfbound::Mode::{Lenient, Strict};
use pdfbound::{
    Access, Budget, Cause, Checksum, Container, Growing, IndexedLookup, Outcome, Slot, Workspace,
};
use pdfbound_fixtures::{Random, encode, honest, pdf};
use pdfbound_testkit::run::{Cuts, unlimited};
use std::sync::LazyLock;

const SIZE: u64 = honest::LARGE_BYTES as u64;

struct Large {
    raw: Vec<u8>,
    container: Container,
    members: Vec<(u32, Vec<u8>)>,
}

static LARGE: LazyLock<Large> = LazyLock::new(|| {
    let members = honest::large_members(1);
    let (data, first) = pdf::container(&members);
    let raw = encode::zlib(&data);
    Large { container: container("Fl", Strict, &raw, members.len(), first), raw, members }
});

fn picks() -> Vec<(u64, Option<u64>)> {
    let mut random = Random(2000);
    (0..2000)
        .map(|_| random.below(honest::LARGE_ENTRIES.into()))
        .map(|index| (3 + index, Some(index)))
        .collect()
}

#[test]
fn the_last_entry_takes_one_pass_and_128_kib() {
    let (number, catalog) = LARGE.members.last().unwrap();
    let object =
        pdfbound::lookup(&LARGE.container, &LARGE.raw, (*number).into(), None, &Budget::new(SIZE))
            .unwrap();
    assert_eq!(
        (&object.bytes, object.summary.passes, object.summary.checksum()),
        (catalog, 1, Checksum::Verified)
    );
    assert!((96 << 10..=128 << 10).contains(&object.summary.peak_buffer_bytes));
}

#[test]
fn a_batch_and_a_walk_take_one_pass() {
    let (found, summary) =
        batch(&LARGE.container, &LARGE.raw, &picks(), &unlimited(), &Cuts::of(50_000, 1));
    assert!(
        picks()
            .iter()
            .zip(found)
            .all(|(pick, found)| found.unwrap() == LARGE.members[pick.0 as usize - 3].1)
    );
    assert!(summary.passes == 1 && summary.decoded_bytes < SIZE + SIZE / 1000);

    let (members, summary) = walk(
        &LARGE.container,
        &LARGE.raw,
        (8 << 20) / size_of::<Slot>() as u64,
        &Budget::new(SIZE),
    );
    assert!(
        members
            .unwrap()
            .into_iter()
            .map(|member| (member.1 as u32, member.2.unwrap()))
            .eq(LARGE.members.iter().cloned())
    );
    assert!(summary.passes == 1 && summary.peak_buffer_bytes <= 8 << 20);
}

#[test]
fn an_index_decodes_and_reads_a_small_part_for_each_lookup() {
    // miniz_oxide can resume only between blocks, and this stream has about 30. A lookup then reads
    // one block, and decodes half of it on average.
    let with_8_mib = if pdfbound_testkit::is_miniz() { (50, 25) } else { (300, 100) };
    for (memory, part, input_part, lookups) in
        [(8 << 20, with_8_mib.0, with_8_mib.1, 2000), (1 << 20, 12, 3, 200)]
    {
        let (index, budget, mut read) =
            (index(&LARGE.container, &LARGE.raw, memory).unwrap(), unlimited(), 0);
        assert!(index.access() == Access::Resumed && index.used_bytes() <= memory);
        for &pick in &picks()[..lookups] {
            let (found, summary, bytes) =
                indexed(&LARGE.container, &index, &LARGE.raw, pick, &budget);
            assert!(
                found.unwrap() == LARGE.members[pick.0 as usize - 3].1
                    && summary.checksum() == Checksum::Verified
            );
            read += bytes;
        }
        assert!(
            budget.decoded_bytes() / lookups as u64 <= SIZE / part,
            "1/{}",
            SIZE * lookups as u64 / budget.decoded_bytes()
        );
        assert!(read / lookups as u64 <= LARGE.raw.len() as u64 / input_part, "{read}");
    }
}

fn medium(seed: u64) -> (Vec<u8>, usize) {
    let mut random = Random(seed);
    pdf::container(&(0..900).map(|number| (number, random.bytes(1000))).collect::<Vec<_>>())
}

#[test]
fn each_kind_of_index_is_charged_and_says_how_it_serves() {
    let (data, first) = medium(1);
    let (flate, lzw) = (encode::zlib(&data), encode::lzw(&data, true));
    let kinds = [
        ("Fl", &flate, 2 << 20, Access::Held),
        ("Fl", &flate, 400_000, Access::Resumed),
        ("", &data, 400_000, Access::Resumed),
        ("Fl", &flate, 20_000, Access::FullPass),
        ("LZW", &lzw, 400_000, Access::FullPass),
        ("LZW", &lzw, 1 << 20, Access::Held),
    ];
    for (chain, raw, memory, access) in kinds {
        let container = container(chain, Strict, raw, 900, first);
        let index = index(&container, raw, memory).unwrap();
        let (found, summary, _) = indexed(&container, &index, raw, (899, Some(899)), &unlimited());
        assert_eq!(
            (index.access(), found.unwrap(), summary.passes),
            (access, data[data.len() - 1000..].to_vec(), (access == Access::FullPass).into())
        );
        let expected = match access {
            Access::Held => 1000..=1000,
            Access::Resumed => 1000..=200_000,
            _ => data.len() as u64..=(data.len() + 2 * first) as u64,
        };
        assert!(
            expected.contains(&summary.decoded_bytes),
            "{chain} {access:?} {}",
            summary.decoded_bytes
        );
        assert_eq!(
            indexed(&container, &index, raw, (899, None), &Budget::new(999)).0,
            Err(Cause::DecodedSizeLimit)
        );
    }
}

#[test]
fn another_containers_index_never_gives_an_object() {
    let ((data, first), (other, _)) = (medium(1), medium(2));
    let [raw, other] =
        [data, other].map(|data| miniz_oxide::deflate::compress_to_vec_zlib(&data, 0));
    let container = container("Fl", Strict, &raw, 900, first);
    for memory in [0, 400_000, 2 << 20] {
        let index = index(&container, &raw, memory).unwrap();
        for number in [0, 450, 899] {
            assert_eq!(
                indexed(&container, &index, &other, (number, None), &unlimited()).0,
                Err(Cause::InputChanged)
            );
        }
        let elsewhere = common::container("Fl", Strict, &raw[1..], 900, first);
        let refused = IndexedLookup::new(
            &elsewhere,
            index,
            Slot::new(1, None),
            Workspace::new(),
            Growing::new(9),
        );
        assert_eq!(refused.err().unwrap().cause(), Cause::InputChanged);
    }
}

#[test]
fn a_repaired_streams_lookups_still_say_so() {
    let (data, first) = medium(1);
    let mut raw = encode::zlib(&data);
    *raw.last_mut().unwrap() ^= 1;
    assert_eq!(
        index(&container("Fl", Strict, &raw, 900, first), &raw, 400_000).err(),
        Some(Cause::ChecksumWrong)
    );
    let container = container("Fl", Lenient, &raw, 900, first);
    for memory in [0, 400_000, 2 << 20] {
        let (found, summary, _) = indexed(
            &container,
            &index(&container, &raw, memory).unwrap(),
            &raw,
            (5, None),
            &unlimited(),
        );
        assert_eq!(
            (found.unwrap().len(), summary.outcome(), summary.checksum()),
            (1000, Outcome::Repaired, Checksum::Failed)
        );
    }
}
