//! Promises 13 to 16. Each object is fetched by every way in: single, batch, walk and index.

mod common;

use common::{MODES, batch, container, every_way, plan, walk};
use pdfbound::Mode::{Lenient, Strict};
use pdfbound::objects::IndexBuilder;
use pdfbound::storage::Lent;
use pdfbound::{Budget, Cause, Container, Growing, Lookup, Mode, Outcome, Pull, Slot, Workspace};
use pdfbound_fixtures::deflate::{Writer, zlib_run};
use pdfbound_fixtures::{Random, encode, pdf};
use pdfbound_testkit::run::{Cuts, unlimited};

/// The header ends at the `|`.
fn find_in(
    text: &str,
    n: usize,
    mode: Mode,
    number: u64,
    hint: Option<u64>,
) -> Result<String, Cause> {
    let (first, data) = (text.find('|').unwrap(), text.replace('|', "").into_bytes());
    let container = Container::new(plan("", mode), 0..data.len() as u64, n as i64, first as i64)
        .map_err(|error| error.cause())?;
    every_way(&container, &data, number, hint).map(|bytes| String::from_utf8(bytes).unwrap())
}

fn find(text: &str, n: usize, number: u64, hint: Option<u64>) -> String {
    find_in(text, n, Strict, number, hint).unwrap()
}

#[test]
fn an_object_runs_to_the_next_greater_offset() {
    assert_eq!(
        [1, 2, 3].map(|number| find("1 1 2 3 3 4 |-aabccc ", 3, number, None)),
        ["aa", "b", "ccc "]
    );
    assert_eq!(
        [1, 2, 3, 4].map(|number| find("1 4 2 0 3 2 4 0 |aabbcc", 4, number, Some(number - 1))),
        ["cc", "aa", "bb", "aa"]
    );
}

#[test]
fn the_index_wins_if_its_number_matches_and_else_the_first_entry() {
    let found = [Some(2), Some(0), Some(1), Some(3), Some(1 << 32 | 2), None]
        .map(|hint| find("7 0 8 1 7 2 |abc", 3, 7, hint));
    assert_eq!(found, ["c", "a", "a", "a", "a", "a"]);
    assert_eq!(find_in("7 0 |a", 1, Strict, 8, Some(0)), Err(Cause::NoSuchObject));
    assert_eq!(find_in("|", 0, Strict, 8, None), Err(Cause::NoSuchObject));
}

#[test]
fn tokens_and_comments() {
    assert_eq!(
        find(
            "% 9 9\r+7%8 1\n0000000000000000\0\t\x0c 9007199254740991 +1%|ab",
            2,
            (1 << 53) - 1,
            None
        ),
        "b"
    );
    assert_eq!(find("7 0|1", 1, 7, None), "1");
    for header in [
        "7 00000000000000000 ",
        "9007199254740992 0 ",
        "7 -0 ",
        "7 0.0 ",
        "7 + 0 ",
        "7 ++0 ",
        "7+0 ",
        "7 0 +",
        "7 0 8 ",
        "7 0x",
    ] {
        assert_eq!(
            find_in(&format!("{header}|a"), 1, Strict, 7, None),
            Err(Cause::BadHeaderToken),
            "{header}"
        );
    }
}

#[test]
fn a_header_fault_has_its_place() {
    let data = b"7 0 8 1 9 x abc";
    let error = pdfbound::lookup(&container("", Strict, data, 3, 12), data, 7, None, &unlimited())
        .unwrap_err();
    assert_eq!((error.offset(), error.is_repairable()), (Some(11), true));
    let huge = b"7 9007199254740992 x";
    let error = pdfbound::lookup(&container("", Strict, huge, 1, 19), huge, 7, None, &unlimited());
    assert_eq!(error.unwrap_err().offset(), Some(19));
    // What follows a bad token is unknown: other numbers, and the end of the last object.
    let found = [7, 8, 9].map(|number| find_in("7 0 8 1 9 x |abc", 3, Lenient, number, None));
    assert_eq!(found, [Ok("a".to_owned()), Err(Cause::ObjectCutShort), Err(Cause::BadHeaderToken)]);
}

#[test]
fn malformed_n_and_first() {
    let new = |mode, n, first| {
        Container::new(plan("", mode), 0..9, n, first).map(drop).map_err(|error| error.cause())
    };
    for (mode, (n, first)) in MODES
        .into_iter()
        .flat_map(|mode| [(-1, 4), (1, -4), (1, 1 << 53), (1 << 53, 4)].map(|pair| (mode, pair)))
    {
        assert_eq!(new(mode, n, first), Err(Cause::WrongCount));
    }
    assert_eq!(
        [new(Strict, 2, 7), new(Strict, 2, 6), new(Lenient, 2, 6), new(Strict, 1, (1 << 53) - 1)],
        [Ok(()), Err(Cause::WrongCount), Ok(()), Ok(())]
    );
    for n in [1, 3] {
        assert_eq!(find_in("7 0 8 1     |ab", n, Strict, 7, None), Err(Cause::WrongCount));
        assert_eq!(find_in("7 0 8 1     |ab", n, Lenient, 7, None).unwrap(), "a");
    }
    assert_eq!(find_in("7 0 8 2 |ab", 2, Strict, 7, None), Err(Cause::OffsetOutsideData));
    assert_eq!(
        [7, 8].map(|number| find_in("7 0 8 2 |ab", 2, Lenient, number, None)),
        [Ok("ab".to_owned()), Err(Cause::OffsetOutsideData)]
    );
    for mode in MODES {
        assert_eq!(
            every_way(&container("", mode, b"7 0 ", 1, 5), b"7 0 ", 7, None),
            Err(Cause::WrongCount)
        );
    }
}

fn sample() -> (Vec<u8>, usize) {
    let mut random = Random(13);
    pdf::container(&[(7, b"(target)".to_vec()), (8, random.bytes(150_000)), (9, random.bytes(68))])
}

#[test]
fn every_form_of_chain() {
    let (data, first) = sample();
    let rows = encode::png(&data, encode::Shape { colors: 1, bits: 8, columns: 1 }, |_| 2);
    let forms = [
        ("", data.clone()),
        ("Fl", miniz_oxide::deflate::compress_to_vec(&data, 1)),
        ("Crypt AHx RL", encode::hex(&encode::run_length(&data))),
        ("A85 LZW,Predictor=12", encode::ascii85(&encode::lzw(&rows, true))),
    ];
    for (chain, raw) in forms {
        assert_eq!(
            every_way(&container(chain, Strict, &raw, 3, first), &raw, 9, Some(2)).unwrap(),
            data[data.len() - 68..],
            "{chain}"
        );
    }
    let refused = [plan("Fl DCT", Strict), plan("Fl", Strict).count_only()]
        .map(|plan| Container::new(plan, 0..9, 1, 4).unwrap_err().outcome());
    assert_eq!(refused, [Outcome::Unsupported, Outcome::InvalidUse]);
}

#[test]
fn damage_after_the_target_fails_the_lookup_and_leaves_nothing_behind() {
    let (data, first) = sample();
    let (mut flipped, whole) = (encode::zlib(&data), encode::zlib(&data));
    flipped[100_000] ^= 1;
    for (raw, cause) in [
        (&flipped[..], Cause::ChecksumWrong),
        (&whole[..100_000], Cause::Truncated),
        (&whole[..whole.len() - 1], Cause::ChecksumMissing),
    ] {
        let strict = container("Fl", Strict, raw, 3, first);
        assert_eq!(every_way(&strict, raw, 7, Some(0)), Err(cause));
        assert_eq!(
            every_way(&container("Fl", Lenient, raw, 3, first), raw, 7, Some(0)).unwrap(),
            b"(target)"
        );

        let mut space = [0; 20];
        let mut lookup =
            Lookup::new(&strict, [Slot::new(7, None)], Workspace::new(), Lent::new(&mut space))
                .unwrap();
        lookup.feed(&unlimited(), &raw[..90_000]).unwrap();
        assert_eq!(lookup.object(0).unwrap_err().cause(), Cause::OutOfOrder);
        assert!(lookup.run(&unlimited(), raw).is_err());
        assert_eq!(space, [0; 20]);
    }
    let cut = container("Fl", Lenient, &whole[..100_000], 3, first);
    assert_eq!(
        [8, 9].map(|number| every_way(&cut, &whole, number, None)),
        [Err(Cause::ObjectCutShort), Err(Cause::OffsetOutsideData)]
    );
}

#[test]
fn a_flush_keeps_the_last_object_unless_more_should_follow() {
    for (text, expected) in
        [(b"7 0 8 1 ab", Ok(b"b".to_vec())), (b"8 1 7 5 ab", Err(Cause::ObjectCutShort))]
    {
        let mut writer = Writer::default();
        writer.stored(false, text);
        writer.stored(false, b"");
        let raw = [&[0x78, 0x9c], &writer.bytes[..]].concat();
        assert_eq!(every_way(&container("Fl", Lenient, &raw, 2, 8), &raw, 8, None), expected);
        let cut = &raw[..raw.len() - 5];
        assert_eq!(
            every_way(&container("Fl", Lenient, cut, 2, 8), cut, 8, None),
            Err(Cause::ObjectCutShort)
        );
    }
}

#[test]
fn both_limits_are_exact() {
    let (data, first) = sample();
    let raw = encode::zlib(&data);
    for (mode, (number, size)) in
        MODES.into_iter().flat_map(|mode| [(8, 150_000), (9, 68)].map(|object| (mode, object)))
    {
        let limited = |limit| {
            every_way(
                &container("Fl", mode, &raw, 3, first).with_max_object(limit),
                &raw,
                number,
                None,
            )
            .map(|bytes| bytes.len())
        };
        assert_eq!(
            [limited(size), limited(size - 1)],
            [Ok(size as usize), Err(Cause::TooLargeToHold)]
        );
    }
    let container = container("Fl", Strict, &raw, 3, first);
    let under = |limit| {
        pdfbound::lookup(&container, &raw, 9, None, &Budget::new(limit))
            .map(|object| object.summary.decoded_bytes)
    };
    assert_eq!(under(data.len() as u64), Ok(data.len() as u64));
    assert_eq!(under(data.len() as u64 - 1).unwrap_err().cause(), Cause::DecodedSizeLimit);

    // One object that is too large takes no memory, and does not spoil the rest of a batch.
    let (found, summary) = batch(
        &container.with_max_object(100_000),
        &raw,
        &[(9, None), (8, None), (7, None)],
        &unlimited(),
        &Cuts::whole(),
    );
    assert_eq!(
        found.iter().map(|found| found.as_ref().map(Vec::len).ok()).collect::<Vec<_>>(),
        [Some(68), None, Some(8)]
    );
    assert!(summary.peak_buffer_bytes < 128 << 10);
}

#[test]
fn unsorted_offsets_cost_one_more_scan_of_the_header() {
    let data = [b"1 5 2 0 ".to_vec(), Random(1).bytes(200_000)].concat();
    let (found, summary) = batch(
        &container("", Strict, &data, 2, 8),
        &data,
        &[(2, None)],
        &unlimited(),
        &Cuts::whole(),
    );
    assert_eq!(
        (&found[0], summary.decoded_bytes, summary.passes),
        (&Ok(data[8..13].to_vec()), 200_008 + 8, 1)
    );
}

#[test]
fn shared_offsets_cannot_multiply_the_output() {
    let data = [b"1 0 ".repeat(100), vec![b'x'; 1000]].concat();
    let container = container("", Strict, &data, 100, 400);
    assert_eq!(walk(&container, &data, 100, &unlimited()).1.decoded_bytes, 1400 + 99 * 1000);
    assert_eq!(walk(&container, &data, 100, &Budget::new(50_000)).0, Err(Cause::DecodedSizeLimit));
    assert_eq!(
        batch(&container, &data, &[(1, None); 3], &unlimited(), &Cuts::whole()).1.decoded_bytes,
        1400 + 2 * 1000
    );
}

#[test]
fn a_walk_with_few_slots_takes_more_passes_and_pays_for_them() {
    let members: Vec<_> = (0..10).map(|number| (number, format!("({number})"))).collect();
    let (data, first) = pdf::container(&members);
    let container = container("", Strict, &data, 10, first);
    let (walked, summary) = walk(&container, &data, 4, &unlimited());
    let expected: Vec<_> = members
        .into_iter()
        .map(|(number, text)| (number.into(), number.into(), Ok(text.into_bytes())))
        .collect();
    assert_eq!(
        (walked, summary.passes, summary.decoded_bytes),
        (Ok(expected), 3, 3 * data.len() as u64)
    );
    assert_eq!(walk(&container, &data, 0, &unlimited()).0, Err(Cause::MemoryTooSmall));
}

#[test]
fn scanning_a_header_is_work_however_it_is_cut() {
    for piece in [1, 3, usize::MAX] {
        let work = |entries: usize| {
            let (data, budget) = ([b"1 0 ".repeat(entries), vec![b'x']].concat(), unlimited());
            let container = container("", Strict, &data, entries, 4 * entries);
            let mut lookup =
                Lookup::new(&container, [Slot::new(1, None)], Workspace::new(), Growing::new(1))
                    .unwrap();
            data.chunks(piece).for_each(|piece| lookup.feed(&budget, piece).unwrap());
            assert_eq!(lookup.object(0), Ok(&b"x"[..]));
            budget.work()
        };
        assert_eq!(work(1001) - work(1), 1000 * (16 + 4));
    }
}

#[test]
fn misuse_is_an_error_and_no_hang() {
    let container = container("", Strict, b"7 0 abc", 1, 4);
    assert_eq!(
        pdfbound::lookup(&container, b"7 0 a", 7, None, &unlimited()).unwrap_err().cause(),
        Cause::InputEnded
    );
    assert_eq!(
        IndexBuilder::new(&container, vec![0; 99], Workspace::new())
            .unwrap()
            .finish()
            .err()
            .unwrap()
            .cause(),
        Cause::OutOfOrder
    );
    let mut lookup =
        Lookup::new(&container, [Slot::new(7, None)], Workspace::new(), Growing::new(9)).unwrap();
    lookup.run(&unlimited(), b"7 0 abc and the rest of the file").unwrap();
    assert_eq!(lookup.object(0), Ok(&b"abc"[..]));
    assert_eq!(lookup.object(1).unwrap_err().cause(), Cause::InvalidArgument);
}

/// The container lies beyond 4 GiB in its source, and its second object beyond 4 GiB in its data.
#[test]
fn offsets_past_4_gib_are_right() {
    const FAR: u64 = (4 << 30) + 77;
    let raw = zlib_run(format!("1 0 2 {FAR} ").as_bytes(), b'x', FAR + 5);
    let container = Container::new(plan("Fl", Strict), FAR..FAR + raw.len() as u64, 2, 17).unwrap();
    let drive = |pull: &mut dyn Pull| {
        while let Some(wanted) = pull.wants() {
            pull.feed(&unlimited(), &raw[(wanted.start - FAR) as usize..]).unwrap();
        }
    };
    let mut builder = IndexBuilder::new(&container, vec![0; 1 << 20], Workspace::new()).unwrap();
    drive(&mut builder);
    assert_eq!(builder.summary().decoded_bytes, 17 + FAR + 5);
    let mut lookup = pdfbound::objects::IndexedLookup::new(
        &container,
        builder.finish().unwrap(),
        Slot::new(2, Some(1)),
        Workspace::new(),
        Growing::new(9),
    )
    .unwrap();
    drive(&mut lookup);
    assert_eq!(lookup.object(), Ok(&b"xxxxx"[..]));
}

/// A chunk lies across the 4 GiB mark, where a 32-bit position wraps.
#[test]
fn an_index_is_built_across_4_gib() {
    let (size, piece) = ((4 << 30) + 100_000, vec![b'x'; 60_000]);
    let container = Container::new(plan("", Strict), 0..size, 1, 4).unwrap();
    let mut builder = IndexBuilder::new(&container, vec![0; 1 << 20], Workspace::new()).unwrap();
    builder.feed(&unlimited(), b"1 0 ").unwrap();
    while builder.wants().is_some() {
        builder.feed(&unlimited(), &piece).unwrap();
    }
    assert_eq!(builder.summary().decoded_bytes, size);
    assert_eq!(builder.finish().unwrap().access(), pdfbound::objects::Access::Resumed);
}

#[test]
fn an_object_finds_its_end_when_the_slot_that_shared_its_offset_moves_on() {
    // Object 8 first shares the offset of object 7, and then takes the entry at its index.
    let data = b"7 0 8 0 9 5 8 10 (one)(two)(three)";
    let container = common::container("", pdfbound::Mode::Strict, data, 4, 17);
    let slots = [Slot::new(7, None), Slot::new(8, Some(3))];
    let mut lookup = Lookup::new(&container, slots, Workspace::new(), Growing::new(99)).unwrap();
    lookup.run(&Budget::default(), data).unwrap();
    assert_eq!([lookup.object(0), lookup.object(1)], [Ok(&b"(one)"[..]), Ok(b"(three)")]);
}

#[test]
fn work_that_fails_its_checksum_says_so_in_its_summary() {
    let mut raw = pdfbound_fixtures::encode::zlib(b"7 0 (one)");
    *raw.last_mut().unwrap() ^= 1;
    let container = common::container("Fl", pdfbound::Mode::Strict, &raw, 1, 4);
    let fails = |work: &mut dyn Pull| {
        assert!(work.run(&Budget::default(), &raw).is_err());
        assert_eq!(work.summary().checksum().code(), "failed");
    };
    let slots = [Slot::new(7, None)];
    fails(&mut Lookup::new(&container, slots, Workspace::new(), Growing::new(99)).unwrap());
    fails(&mut pdfbound::OwnedIndex::new(&container, 1 << 20).unwrap());
    fails(&mut pdfbound::objects::Numbers::new(&container, Workspace::new(), |_, _| {}).unwrap());
}
