//! The 45 MB container and a book by each way in, and what an index does when it cannot be trusted.

mod common;

use common::{batch, container, index, indexed, walk};
use pdfbound::Mode::{Lenient, Strict};
use pdfbound::objects::{Access, IndexedLookup, SharedIndex};
use pdfbound::outcomes::Checksum;
use pdfbound::{Budget, Cause, Container, Growing, Outcome, OwnedIndex, Pull, Slot, Workspace};
use pdfbound_fixtures::{Random, encode, honest, pdf};
use pdfbound_testkit::run::{Cuts, feed, unlimited};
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
        let mut decoded = 0;
        for &pick in &picks()[..lookups] {
            let (found, summary, bytes) =
                indexed(&LARGE.container, &index, &LARGE.raw, pick, &budget);
            assert!(
                found.unwrap() == LARGE.members[pick.0 as usize - 3].1
                    && summary.checksum() == Checksum::Verified
            );
            // A Flate decoder has a window of at least 32 KiB.
            assert!(summary.peak_buffer_bytes > index.used_bytes() as u64 + (32 << 10));
            read += bytes;
            decoded += summary.redecoded_bytes;
        }
        assert!(decoded / lookups as u64 <= SIZE / part, "1/{}", SIZE * lookups as u64 / decoded);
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
            Access::Held => 0..=0,
            Access::Resumed => 1000..=200_000,
            _ => data.len() as u64..=(data.len() + 2 * first) as u64,
        };
        assert!(expected.contains(&summary.redecoded_bytes), "{chain} {access:?} {summary:?}");
        assert_eq!(summary.decoded_bytes, 1000);
        assert_eq!(
            indexed(&container, &index, raw, (899, None), &Budget::new(999)).0,
            Err(Cause::DecodedSizeLimit)
        );
    }
}

#[test]
fn an_index_never_gives_an_object_out_of_other_input() {
    let ((data, first), (other, _)) = (medium(1), medium(2));
    let [raw, other] =
        [&data, &other].map(|data| miniz_oxide::deflate::compress_to_vec_zlib(data, 0));
    let container = container("Fl", Strict, &raw, 900, first);
    for memory in [0, 400_000, 2 << 20] {
        let index = index(&container, &raw, memory).unwrap();
        for number in [0, 450, 899] {
            let (found, _, read) =
                indexed(&container, &index, &other, (number, None), &unlimited());
            if index.access() == Access::Held || (memory, number) == (400_000, 0) {
                // The index holds this object, so it gives what its own pass decoded.
                let own = &data[first + 1000 * number as usize..][..1000];
                assert_eq!((found, read), (Ok(own.to_vec()), 0));
            } else {
                assert_eq!(found, Err(Cause::InputChanged));
            }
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
fn changed_input_that_yields_nothing_ends_at_the_next_check() {
    let (data, first) = medium(1);
    let raw = encode::zlib(&data);
    let container = container("Fl", Strict, &raw, 900, first);
    let index = index(&container, &raw, 16 << 10).unwrap();
    let empty_blocks = [&raw[..2], &b"\0\0\0\xff\xff".repeat(raw.len())].concat();
    let (found, ..) = indexed(&container, &index, &empty_blocks, (450, None), &unlimited());
    assert_eq!(found, Err(Cause::InputChanged));
}

#[test]
fn padding_after_a_stream_hides_no_change_at_its_end() {
    let (data, first) = medium(1);
    let stream = miniz_oxide::deflate::compress_to_vec_zlib(&data, 0);
    for padding in [0, 1, 2048, 4095, 4096, 4097, 20_000] {
        let mut raw = [stream.clone(), vec![b' '; padding]].concat();
        let container = container("Fl", Strict, &raw, 900, first);
        let index = index(&container, &raw, 400_000).unwrap();
        let (found, ..) = indexed(&container, &index, &raw, (899, None), &unlimited());
        assert_eq!(found.as_deref(), Ok(&data[data.len() - 1000..]), "{padding}");
        raw[stream.len() - 10] ^= 1;
        let (found, ..) = indexed(&container, &index, &raw, (899, None), &unlimited());
        assert_eq!(found, Err(Cause::InputChanged), "{padding}");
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

/// What a series of lookups in one `OwnedIndex` cost, with the pass that built it.
#[derive(Debug)]
struct Cost {
    /// All that was charged, in sizes of the container.
    passes: f64,
    /// The part of that which the objects themselves make up.
    handed_out: f64,
    /// How many lookups wanted any input.
    reads: usize,
}

/// Looks up the members at `places`, and checks each answer and the memory.
fn one_by_one(of: &Large, memory: u64, places: &[usize], budget: &Budget) -> Cost {
    let mut index = OwnedIndex::new(&of.container, memory).unwrap();
    index.run(budget, &of.raw).unwrap();
    let (size, mut reads, mut most) = (budget.decoded_bytes(), 0, 0);
    let mut decoded = size;
    for &place in places {
        let (number, bytes) = &of.members[place];
        index.look_up(Slot::new((*number).into(), Some(place as u64))).unwrap();
        reads += usize::from(feed(&mut index, &of.raw, budget, &Cuts::whole()).unwrap() > 0);
        assert!(index.take_object().unwrap() == *bytes);
        most = most.max(index.memory_bytes());
        decoded += index.summary().redecoded_bytes;
    }
    // Only the one decoder that the allowance has no room for may go over it.
    let untrimmed = index.memory_bytes();
    index.trim();
    assert!(most - (untrimmed - index.memory_bytes()) <= memory, "{most}");
    let handed_out: usize = places.iter().map(|&place| of.members[place].1.len()).sum();
    assert_eq!(budget.decoded_bytes(), size + handed_out as u64);
    let passes = decoded as f64 / size as f64;
    Cost { passes, handed_out: handed_out as f64 / size as f64, reads }
}

#[test]
fn scattered_lookups_in_1_mib_take_at_most_60_passes() {
    let places: Vec<_> = picks().iter().map(|pick| pick.0 as usize - 3).collect();
    let cost = one_by_one(&LARGE, 1 << 20, &places, &unlimited());
    // miniz_oxide can resume only between blocks.
    assert!(cost.passes <= if pdfbound_testkit::is_miniz() { 62.0 } else { 60.0 }, "{cost:?}");
}

const PAGES: usize = 2000;
/// A page, and the elements of its structure.
const PER_PAGE: usize = 51;
const TREE: usize = 0;
const FONT: usize = 1;
const MEMBERS: usize = 2 + PAGES * PER_PAGE;

fn page(number: usize) -> usize {
    2 + number * PER_PAGE
}

/// A tagged book of 12 MB in one container. Each page's content has a number outside it.
fn book(chain: &str) -> Large {
    let number = |page: usize| 4 + page * (PER_PAGE + 1);
    let kids: Vec<_> = (0..PAGES).map(|page| format!("{} 0 R", number(page))).collect();
    let tree = format!("<</Type/Pages/Count {PAGES}/Kids[{}]>>", kids.join(" "));
    let mut members = vec![(2, tree), (3, pdf::FONT.to_owned())];
    for own in (0..PAGES).map(number) {
        members.push((own, pdf::page(2, 3, &format!("{} 0 R", own + 1))));
        members.extend((own + 2..=own + PER_PAGE).map(|id| {
            let layout = format!("/O/Layout/SpaceAfter {}/TextAlign/Justify", id % 19);
            (id, format!("<</Type/StructElem/S/P/Pg {own} 0 R/A<<{layout}>>/ID(node{id:08})>>"))
        }));
    }
    let mut members: Vec<_> =
        members.into_iter().map(|(id, text)| (id as u32, (text + "\n").into_bytes())).collect();
    let shape = encode::Shape { colors: 1, bits: 8, columns: 100 };
    let short = pdf::container(&members).0.len().wrapping_neg() % 4;
    members[MEMBERS - 1].1.extend(vec![b' '; short]);
    while !pdf::container(&members).0.len().is_multiple_of(shape.columns) {
        members[MEMBERS - 1].1.extend(b"    ");
    }
    let (data, first) = pdf::container(&members);
    let fast = |data: &[u8]| miniz_oxide::deflate::compress_to_vec_zlib(data, 2);
    let raw = match chain {
        "Fl" => fast(&data),
        "LZW" => encode::lzw(&data, true),
        #[cfg(feature = "brotli")]
        "BrotliDecode" => {
            let mut writer = pdfbound_testkit::brotli::writer::Writer::new(22);
            data.chunks(60_000).for_each(|block| writer.stored(block));
            writer.finish().raw
        }
        "A85 Fl" => encode::ascii85(&fast(&data)),
        _ => fast(&encode::png(&data, shape, |_| 0)),
    };
    Large { container: container(chain, Strict, &raw, MEMBERS, first), raw, members }
}

fn by_page(places: fn(usize) -> Vec<usize>) -> Vec<usize> {
    (0..PAGES).flat_map(places).collect()
}

/// Reads a book in the ways that parsers do, under the default budget. `restart` is the most that it
/// costs to reach a new place, in passes.
fn read_in_every_way(chain: &str, restart: f64) {
    let (book, third) = (book(chain), MEMBERS / 3);
    let cost = |name: &str, memory, places: &[usize]| {
        let cost = one_by_one(&book, memory, places, &Budget::default());
        println!("{chain}, {memory} bytes, {name}: {cost:.1?}");
        cost
    };
    for memory in [8 << 20, 1 << 20] {
        let (members, pages) = ((0..MEMBERS).collect(), by_page(|n| vec![page(n), FONT]));
        for (name, places) in [("every member", members), ("page, then font", pages)] {
            let cost = cost(name, memory, &places);
            assert!(cost.passes <= 4.0 && cost.reads <= 100, "{memory}: {cost:?}");
        }
    }
    let tree_and_fonts = by_page(|n| vec![TREE, page(n), MEMBERS - 1 - n % 3 * 20_000]);
    let children_first = by_page(|n| (page(n)..page(n + 1)).rev().collect());
    let three_runs = (0..third).flat_map(|n| [n, third + n, 2 * third + n]).collect();
    for (name, places, jumps) in [
        ("tree, page and far fonts", tree_and_fonts, 3.0),
        ("children first", children_first, 0.0),
        ("three runs", three_runs, 2.0),
    ] {
        let cost = cost(name, 1 << 20, &places);
        // One pass builds the index, and one serves the lookups.
        let decoded = cost.passes - cost.handed_out;
        assert!(decoded <= 2.2 + jumps * restart && cost.reads <= 400, "{jumps}: {cost:?}");
    }
    let backwards: Vec<_> = (0..MEMBERS).rev().collect();
    let cost = one_by_one(&book, 1 << 20, &backwards, &unlimited());
    println!("{chain}, 1 MiB, backwards: {cost:.1?}");
    assert!(cost.passes <= 2.0 + 14.0 * restart, "{cost:?}");
}

#[test]
fn a_flate_book_costs_about_one_pass_in_order_and_few_backwards() {
    read_in_every_way("Fl", if pdfbound_testkit::is_miniz() { 0.2 } else { 0.15 });
}

#[test]
fn a_book_that_cannot_resume_costs_about_one_pass_in_order() {
    for chain in ["LZW", "A85 Fl", "Fl,Predictor=10,Columns=100"] {
        read_in_every_way(chain, 1.0);
    }
}

/// Its window of 4 MiB is far over the smaller allowance.
#[cfg(feature = "brotli")]
#[test]
fn a_brotli_book_costs_about_one_pass_in_order() {
    let book = book("BrotliDecode");
    for memory in [8 << 20, 1 << 20] {
        for places in [(0..MEMBERS).collect(), by_page(|n| vec![page(n), FONT])] {
            let cost = one_by_one(&book, memory, &places, &Budget::default());
            assert!(cost.passes <= 4.0 && cost.reads <= 100, "{memory}: {cost:?}");
        }
    }
}

#[test]
fn a_decoder_that_the_allowance_has_no_room_for_goes_on_until_it_is_trimmed() {
    let (data, first) = medium(1);
    let (raw, budget) = (encode::zlib(&data), unlimited());
    let mut index = OwnedIndex::new(&container("Fl", Strict, &raw, 900, first), 20_000).unwrap();
    index.run(&budget, &raw).unwrap();
    let mut decoded = 0;
    for (number, bytes) in data[first..].chunks(1000).enumerate() {
        index.look_up(Slot::new(number as u64, None)).unwrap();
        index.run(&budget, &raw).unwrap();
        decoded += index.summary().redecoded_bytes;
        assert_eq!(index.take_object().unwrap(), bytes);
    }
    assert!(decoded <= 2 * data.len() as u64 && index.memory_bytes() > 20_000);
    index.trim();
    assert!(index.memory_bytes() <= 20_000);
}

/// A scan of the header may need one more decoder, even where the object itself is in memory.
#[test]
fn a_decoder_for_the_header_takes_its_room_from_the_data_that_is_kept() {
    // Numbers at random make a table that the allowance has no room for.
    let mut random = Random(3);
    let number = |_| random.below(1 << 30) as u32;
    let members: Vec<_> = (0..200_000).map(number).map(|it| (it, format!("({it:020})"))).collect();
    let (data, first) = pdf::container(&members);
    let (raw, budget) = (encode::lzw(&data, true), unlimited());
    let container = container("LZW", Strict, &raw, members.len(), first);
    let mut index = OwnedIndex::new(&container, 500_000).unwrap();
    index.run(&budget, &raw).unwrap();
    // Going back fills the room with data, and going on leaves the first decoder to that run.
    for place in [50_000, 49_000, 50_100, 48_900] {
        let (number, text) = &members[place];
        index.look_up(Slot::new((*number).into(), Some(place as u64))).unwrap();
        index.run(&budget, &raw).unwrap();
        assert_eq!(index.take_object().unwrap().trim_ascii_end(), text.as_bytes());
        assert!(index.memory_bytes() <= 500_000, "{index:?} after {place}");
    }
}

#[test]
fn a_small_container_takes_little_of_a_large_allowance_and_no_input_once_held() {
    fn is_owned<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let (data, first) = pdf::container(&[(7, "(one)"), (8, "(two)")]);
    let (raw, budget) = (encode::zlib(&data), unlimited());
    let container = container("Fl", Strict, &raw, 2, first);
    let mut index = is_owned(OwnedIndex::new(&container, u64::MAX).unwrap());
    assert_eq!(index.look_up(Slot::new(8, None)).unwrap_err().cause(), Cause::OutOfOrder);
    index.run(&budget, &raw).unwrap();
    assert!(index.summary().peak_buffer_bytes <= 128 << 10 && index.max_memory_bytes() <= 200);
    for (number, expected) in [(9, Err(Cause::NoSuchObject)), (8, Ok(b"(two)".to_vec()))] {
        index.look_up(Slot::new(number, None)).unwrap();
        index.run(&budget, &[]).unwrap();
        assert_eq!(index.take_object().map_err(|error| error.cause()), expected);
    }
}

#[test]
fn a_last_object_that_does_not_fit_is_resumed_where_the_held_data_ends() {
    let members = [(7, b"(one)".to_vec()), (8, Random(1).bytes(1 << 20))];
    let (data, first) = pdf::container(&members);
    let container = container("", Strict, &data, 2, first);
    let index = index(&container, &data, 400_000).unwrap();
    let (found, summary, _) = indexed(&container, &index, &data, (8, None), &unlimited());
    assert!(index.access() == Access::Resumed && found.unwrap() == members[1].1);
    assert_eq!(summary.decoded_bytes, 1 << 20);
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn threads_share_an_index() {
    let shared = SharedIndex::new(built(1 << 20)).unwrap();
    std::thread::scope(|scope| {
        for (number, bytes) in [&LARGE.members[70_000], &LARGE.members[140_000]] {
            let (index, slot) = (shared.clone(), Slot::new((*number).into(), None));
            scope.spawn(move || {
                let mut lookup = index.look_up(slot, u64::MAX).unwrap();
                lookup.run(&unlimited(), &LARGE.raw).unwrap();
                assert_eq!(lookup.object().unwrap(), bytes);
            });
        }
    });
}

fn built(allowance: u64) -> OwnedIndex {
    let mut index = OwnedIndex::new(&LARGE.container, allowance).unwrap();
    index.run(&unlimited(), &LARGE.raw).unwrap();
    index
}

#[test]
fn a_shared_index_remembers_as_an_owned_one_does_even_after_an_overlap() {
    let (shared, mut owned) = (SharedIndex::new(built(1 << 20)).unwrap(), built(1 << 20));
    let slot = |at: usize| Slot::new(LARGE.members[at].0.into(), Some(at as u64));
    let (shared_cost, owned_cost) = (unlimited(), unlimited());
    for at in 70_000..71_000 {
        let mut lookup = shared.look_up(slot(at), u64::MAX).unwrap();
        if at % 500 == 0 {
            let mut meanwhile = shared.look_up(slot(9), u64::MAX).unwrap();
            meanwhile.run(&unlimited(), &LARGE.raw).unwrap();
            assert_eq!(meanwhile.object().unwrap(), LARGE.members[9].1);
        }
        lookup.run(&shared_cost, &LARGE.raw).unwrap();
        assert_eq!(lookup.object().unwrap(), LARGE.members[at].1);
        owned.look_up(slot(at)).unwrap();
        owned.run(&owned_cost, &LARGE.raw).unwrap();
    }
    assert_eq!(shared_cost.spent(), owned_cost.spent());
    assert!(shared_cost.work() < 5 << 20, "{}", shared_cost.work());
}

#[test]
fn a_shared_lookup_has_its_own_limit_and_needs_a_built_index() {
    let unbuilt = OwnedIndex::new(&LARGE.container, 1 << 20).unwrap();
    assert_eq!(SharedIndex::new(unbuilt).unwrap_err().outcome(), Outcome::InvalidUse);
    let (shared, (number, bytes)) = (SharedIndex::new(built(1 << 20)).unwrap(), &LARGE.members[5]);
    for (limit, expected) in
        [(bytes.len() - 1, Err(Outcome::ObjectSizeLimit)), (bytes.len(), Ok(()))]
    {
        let mut lookup = shared.look_up(Slot::new((*number).into(), None), limit as u64).unwrap();
        lookup.run(&unlimited(), &LARGE.raw).unwrap();
        assert_eq!(lookup.object().map(drop).map_err(|error| error.outcome()), expected);
    }
}

/// Offers all the input each time, under a turn of one unit. Every feed must stop after one step.
fn in_short_turns(work: &mut impl Pull, source: &[u8]) {
    let (budget, mut feeds) = (unlimited(), 0);
    while let Some(wanted) = work.wants() {
        let (before, redecoded) = (budget.decoded_bytes(), work.summary().redecoded_bytes);
        work.feed(&budget.turn(1), &source[wanted.start as usize..]).unwrap();
        assert!(budget.decoded_bytes() - before <= pdfbound::streams::CHUNK_BYTES as u64);
        assert!(
            work.summary().redecoded_bytes - redecoded <= pdfbound::streams::CHUNK_BYTES as u64
        );
        feeds += 1;
    }
    assert!(feeds > 10, "{feeds}");
}

#[test]
fn every_kind_of_work_pauses_when_its_turn_is_over() {
    let (data, first) = medium(1);
    // Two stages, so that the first can use a turn up before the second has any output.
    let raw = encode::zlib(&encode::zlib(&data));
    let container = container("Fl Fl", Strict, &raw, 900, first);
    let (slot, expected) = (Slot::new(899, None), &data[data.len() - 1000..]);
    let store = || Growing::new(u64::MAX);

    let mut lookup = pdfbound::Lookup::new(&container, [slot], Workspace::new(), store()).unwrap();
    in_short_turns(&mut lookup, &raw);
    assert_eq!(lookup.object(0).unwrap(), expected);

    let mut body = Vec::new();
    let visit = |member: pdfbound::Member| body.extend_from_slice(member.bytes.unwrap());
    let walk = pdfbound::Walk::new(&container, Growing::new(900), Workspace::new(), store(), visit);
    in_short_turns(&mut walk.unwrap(), &raw);
    assert!(body == data[first..]);

    let mut owned = OwnedIndex::new(&container, 400_000).unwrap();
    in_short_turns(&mut owned, &raw);
    owned.look_up(slot).unwrap();
    in_short_turns(&mut owned, &raw);
    assert_eq!(owned.take_object().unwrap(), expected);

    let index = index(&container, &raw, 400_000).unwrap();
    let mut lookup =
        IndexedLookup::new(&container, index, slot, Workspace::new(), store()).unwrap();
    in_short_turns(&mut lookup, &raw);
    assert_eq!(lookup.object().unwrap(), expected);

    let (mut lookup, budget) = (
        pdfbound::Lookup::new(&container, [slot], Workspace::new(), store()).unwrap(),
        unlimited(),
    );
    lookup.run(&budget.turn(0), &raw).unwrap();
    assert_eq!(lookup.object(0).unwrap(), expected);
}

#[test]
fn an_index_finds_each_end_among_many_unsorted_offsets_in_any_memory() {
    let mut random = Random(18);
    let body = random.bytes(200_000);
    // Many offsets are shared.
    let offsets: Vec<usize> = (0..3000).map(|_| 50 * random.below(4000) as usize).collect();
    let header: String = offsets.iter().enumerate().map(|(n, at)| format!("{n} {at} ")).collect();
    let raw = encode::zlib(&[header.as_bytes(), &body].concat());
    let container = container("Fl", Strict, &raw, 3000, header.len());
    let mut work = Vec::new();
    for memory in [2_000, 18_000, 30_000, 100_000, 1 << 20] {
        let (index, budget) = (index(&container, &raw, memory).unwrap(), unlimited());
        for (number, &start) in offsets.iter().enumerate().step_by(29) {
            let end = offsets.iter().copied().filter(|&other| other > start).min();
            let (found, ..) = indexed(&container, &index, &raw, (number as u64, None), &budget);
            assert!(found.unwrap() == body[start..end.unwrap_or(body.len())], "{memory} {number}");
        }
        work.push(budget.work() / 104);
    }
    // With the body and the sorted starts held, a lookup does not go through the entries.
    assert!(work[4] < 3000, "{work:?}");
}
