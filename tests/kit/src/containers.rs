//! Properties of object streams: every way in agrees with the model, and so with every other.

use crate::generate::{Dice, Stream, wrap};
use crate::model::Model;
use crate::run::{Cuts, unlimited};
use pdfbound::objects::{Access, Index, IndexBuilder, IndexedLookup};
use pdfbound::storage::Buffer;
use pdfbound::{Budget, Container, Error, Growing};
use pdfbound::{Lookup, Mode, Outcome, OwnedIndex, Pull, Slot, Walk, Workspace};
use pdfbound_fixtures::deflate::Writer;
use pdfbound_fixtures::honest;

/// Junk before the container's data, so that offsets in the source are not those in the stream.
const MARGIN: usize = 7;

type Answer = Result<Vec<u8>, Outcome>;

/// Damage whose effect is known from how it was made, so that no decoder has a say in the answers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Damage {
    ChecksumWrong,
    ChecksumMissing,
    /// The data stops inside a block.
    Truncated,
    /// A block of the reserved type follows.
    BadBlock,
    /// The data stops at a flush.
    Flushed,
}

impl Damage {
    /// Cuts `data` down to what survives, and gives a zlib stream of stored blocks that ends so.
    fn encode(self, data: &mut Vec<u8>, dice: &mut Dice<'_>) -> Vec<u8> {
        let is_whole = matches!(self, Self::ChecksumWrong | Self::ChecksumMissing);
        if !is_whole {
            // Mostly the body is cut, and at least one byte is left.
            let most = dice.pick(&[1, 40, 900, data.len()]).min(data.len());
            data.truncate(data.len() - dice.below(most));
        }
        let mut writer = Writer::default();
        data.chunks(60_000).for_each(|block| writer.stored(false, block));
        match self {
            Self::ChecksumWrong | Self::ChecksumMissing => writer.stored(true, &[]),
            Self::Flushed => writer.stored(false, &[]),
            Self::BadBlock => writer.bytes.push(0b110),
            // The head of a block of 9 bytes, and none of them.
            Self::Truncated => writer.bytes.extend([0, 9, 0, !9, !0]),
        }
        let mut raw = wrap(&writer.bytes, data);
        match self {
            Self::ChecksumWrong => *raw.last_mut().expect("a checksum") ^= 1,
            _ => raw.truncate(raw.len() - 4),
        }
        raw
    }
}

struct Case {
    source: Vec<u8>,
    /// Its payload is what a lenient reader should get out of it.
    stream: Stream,
    damage: Option<Damage>,
    count: u64,
    first: usize,
    /// Numbers and indexes to ask for.
    wanted: Vec<(u64, Option<u64>)>,
}

/// `large` makes containers that need resume points.
fn case(dice: &mut Dice<'_>, large: bool, sound: bool) -> Case {
    let most = if large { dice.pick(&[40, 3_000, 30_000]) } else { dice.pick(&[4, 12, 200]) };
    let (count, mut random) = (dice.below(most), dice.random());
    let body_len = if large { 150_000 + dice.below(700_000) } else { 1 + dice.below(900) };
    let (numbers, shuffled, fancy) =
        (dice.pick(&[1 << 20, 5, 1 << 40]), dice.one_in(3), dice.one_in(3));
    let reach = body_len + if !sound && dice.one_in(6) { 3 + body_len / 4 } else { 0 };
    let mut offsets: Vec<_> = (0..count).map(|_| random.below(reach as u64)).collect();
    if !shuffled {
        offsets.sort_unstable();
    }
    let entries: Vec<_> =
        offsets.into_iter().map(|offset| (random.below(numbers), offset)).collect();

    let mut data = Vec::new();
    for value in entries.iter().flat_map(|&(number, offset)| [number, offset]) {
        let gaps = [" ", "\n", "\0\t\x0c\r", "% 1 2\n", " %%\r"];
        let (style, gap) =
            if fancy { (random.below(3), gaps[random.below(5) as usize]) } else { (0, " ") };
        let token =
            [format!("{value}{gap}"), format!("+{value}{gap}"), format!("{value:016}{gap}")];
        data.extend(token[style as usize].bytes());
    }
    data.truncate(data.len() - usize::from(data.ends_with(b" ") && dice.one_in(4)));
    if !sound && dice.one_in(5) {
        dice.damage(&mut data);
    }
    let off_by = |dice: &mut Dice<'_>, value: usize| {
        if !sound && dice.one_in(10) { (value + dice.below(5)).saturating_sub(2) } else { value }
    };
    let (first, stated) = (off_by(dice, data.len()), off_by(dice, count) as u64);
    data.extend(
        honest::content(body_len.min(50_000), &mut random)
            .into_iter()
            .zip(0..)
            .cycle()
            .zip(0..body_len)
            .map(
                |((byte, at), position)| {
                    if at % 61 == 0 { (position / 50_000) as u8 } else { byte }
                },
            ),
    );

    use Damage::*;
    let kinds = [Truncated, Flushed, BadBlock, ChecksumWrong, ChecksumMissing];
    let damage = (!sound && dice.one_in(4)).then(|| dice.pick(&kinds));
    let mut stream =
        Stream { filters: Vec::new(), raw: data.clone(), payload: data, decoded_bytes: 0 };
    if let Some(damage) = damage {
        stream.raw = damage.encode(&mut stream.payload, dice);
        stream.filters.push(pdfbound::Filter::FLATE);
        if dice.one_in(4) {
            dice.add_filter(&mut stream);
        }
    } else if large && !dice.one_in(4) {
        stream.raw = miniz_oxide::deflate::compress_to_vec_zlib(&stream.raw, dice.pick(&[1, 1, 0]));
        stream.filters.push(pdfbound::Filter::FLATE);
    } else {
        (0..dice.pick(&[1, 0, 2])).for_each(|_| dice.add_filter(&mut stream));
    }
    let wanted = (0..=dice.below(6)).map(|_| {
        let index = if dice.one_in(5) { count.saturating_sub(1) } else { dice.below(count + 1) };
        let hint =
            [Some(index as u64), Some(index as u64), None, Some(dice.below(count + 2) as u64)];
        (entries.get(index).map_or(3, |entry| entry.0), dice.pick(&hint))
    });
    let (wanted, source) = (wanted.collect(), [&[b'9'; MARGIN], &stream.raw[..], b" 9 9"].concat());
    Case { source, stream, damage, count: stated, first, wanted }
}

impl Case {
    fn container(&self, mode: Mode) -> Result<Container, Error> {
        let input = MARGIN as u64..(MARGIN + self.stream.raw.len()) as u64;
        Container::new(self.stream.plan(mode), input, self.count as i64, self.first as i64)
    }
}

fn answer(result: Result<&[u8], Error>) -> Answer {
    result.map(<[u8]>::to_vec).map_err(|error| error.outcome())
}

/// Feeds `pull` in pieces. In half of all cuttings, each feed has a short turn of its own.
fn feed(
    pull: &mut impl Pull,
    source: &[u8],
    budget: &Budget<'_>,
    cuts: &Cuts,
) -> Result<(), Error> {
    if cuts.dirt.is_multiple_of(2) {
        return crate::run::feed(pull, source, budget, cuts).map(drop);
    }
    // A turn of 0 units is over from the start.
    let mut turns = cuts.room.iter().map(|&room| room as u64 - 1).cycle();
    let mut sizes = cuts.input.iter().cycle();
    while let Some(wanted) = pull.wants() {
        let wanted = &source[wanted.start as usize..wanted.end as usize];
        let piece = &wanted[..wanted.len().min(sizes.next().map_or(1, |&size| size.max(1)))];
        pull.feed(&budget.turn(turns.next().unwrap_or(0)), piece)?;
    }
    Ok(())
}

/// A lookup in an index that has served others. It stays inside `memory`, and is charged in full.
fn owned(
    index: &mut OwnedIndex,
    memory: usize,
    source: &[u8],
    (number, hint): (u64, Option<u64>),
    cuts: &Cuts,
) -> Answer {
    let budget = unlimited();
    index.look_up(Slot::new(number, hint)).expect("a built index");
    let _ = feed(index, source, &budget, cuts);
    let found = index.take_object().map_err(|error| error.outcome());
    assert_eq!(index.summary().decoded_bytes, budget.decoded_bytes());
    assert!(found.as_ref().map_or(0, Vec::len) as u64 <= budget.decoded_bytes());
    if number.is_multiple_of(8) {
        index.trim();
        assert!(index.memory_bytes() <= index.max_memory_bytes());
    }
    assert!(index.max_memory_bytes() <= memory as u64);
    found
}

fn build(
    container: &Container,
    source: &[u8],
    memory: usize,
    cuts: &Cuts,
) -> Result<Index<Vec<u8>>, Error> {
    let (budget, space) = (unlimited(), vec![cuts.dirt; memory]);
    let mut builder = IndexBuilder::new(container, space, Workspace::new())?;
    let fed = feed(&mut builder, source, &budget, cuts);
    assert_eq!(builder.summary().decoded_bytes, budget.decoded_bytes());
    let index = builder.finish();
    assert_eq!(index.as_ref().err(), fed.as_ref().err());
    let used = index.as_ref().map_or(0, Index::used_bytes);
    Ok(index?.map(|memory| memory[..used].to_vec()))
}

fn indexed(
    container: &Container,
    index: &Index<Vec<u8>>,
    source: &[u8],
    wanted: (u64, Option<u64>),
    cuts: &Cuts,
) -> (Answer, Outcome) {
    let (budget, slot, mut store) =
        (unlimited(), Slot::new(wanted.0, wanted.1), Growing::new(u64::MAX));
    let mut lookup =
        IndexedLookup::new(container, index.borrowed(), slot, Workspace::new(), &mut store)
            .expect("its own index");
    let fed = feed(&mut lookup, source, &budget, cuts);
    let (found, summary) = (answer(lookup.object()), lookup.summary().clone());
    assert_eq!(summary.decoded_bytes, budget.decoded_bytes());
    if index.access() != Access::FullPass {
        assert_eq!(summary.passes, 0);
    } else if fed.is_ok() {
        assert_eq!(summary.passes, u32::from(summary.redecoded_bytes > 0));
    }
    assert!(
        found
            .as_ref()
            .map_or(store.items().is_empty(), |bytes| bytes.len() as u64 <= summary.decoded_bytes)
    );
    (found, summary.outcome())
}

/// Random damage has no known answer, but an index must give what a plain lookup gives.
fn ways_agree_on_any_damage(
    container: &Container,
    case: &Case,
    memory: usize,
    cuts: &Cuts,
    dice: &mut Dice<'_>,
) {
    let mut source = case.stream.raw.clone();
    dice.damage(&mut source);
    source.splice(..0, [0; MARGIN]);
    source.resize(case.source.len(), 0);
    let (number, hint) = case.wanted[0];
    let plain = pdfbound::lookup(container, &source, number, hint, &Budget::new(4 << 20));
    let plain = plain.map(|object| object.bytes).map_err(|error| error.outcome());
    if plain.as_ref().is_err_and(|outcome| outcome.is_limit()) {
        return;
    }
    let mut kept = OwnedIndex::new(container, memory as u64).expect("enough memory");
    let found = match feed(&mut kept, &source, &unlimited(), cuts) {
        Ok(()) => owned(&mut kept, memory, &source, (number, hint), cuts),
        Err(error) => Err(error.outcome()),
    };
    assert!(found == plain, "an index and a plain lookup differ");
}

/// Single, batch, walk and indexed lookups give the model's answers, with any amount of memory.
pub fn lookups(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mode, large, mut cuts) = (dice.mode(), dice.one_in(24), Cuts::any(&mut dice));
    let (most, slots) =
        (dice.pick(&[100, 3_000, 150_000, 1_500_000]), dice.pick(&[1 << 20, 1, 3, 50]));
    let (memory, case) = (dice.below(most), case(&mut dice, large, false));
    let slots = if large { slots.max(9_000) } else { slots };
    cuts.input.extend(large.then_some(3_000));

    let is_sound = |model: &Model<'_>| model.sound && case.damage.is_none();
    let model = Model::new(&case.stream.payload, case.count, case.first)
        .filter(|model| is_sound(model) || mode == Mode::Lenient);
    let model = model.map(|mut model| {
        model.lost = matches!(case.damage, Some(Damage::Truncated | Damage::BadBlock));
        model.flushed = case.damage == Some(Damage::Flushed);
        model
    });
    let Ok(container) = case.container(mode) else { return assert!(model.is_none()) };
    let outcome =
        if model.as_ref().is_some_and(is_sound) { Outcome::Ok } else { Outcome::Repaired };
    if dice.one_in(4) {
        ways_agree_on_any_damage(&container, &case, memory, &cuts, &mut dice);
    }
    let expected = |&(number, index): &(u64, Option<u64>)| -> Answer {
        model.as_ref().ok_or(Outcome::Damaged)?.lookup(number, index).map(<[u8]>::to_vec)
    };

    for wanted in [&case.wanted[..1], &case.wanted[..]] {
        let (budget, mut store) = (unlimited(), Growing::new(u64::MAX));
        let slots: Vec<_> =
            wanted.iter().map(|&(number, index)| Slot::new(number, index)).collect();
        let mut lookup =
            Lookup::new(&container, slots, Workspace::new(), &mut store).expect("enough memory");
        assert_eq!(feed(&mut lookup, &case.source, &budget, &cuts).is_ok(), model.is_some());
        let found: Vec<_> = (0..wanted.len()).map(|place| answer(lookup.object(place))).collect();
        assert!(
            found == wanted.iter().map(expected).collect::<Vec<_>>(),
            "a lookup of {wanted:?} differs"
        );
        let (summary, handed) =
            (lookup.summary().clone(), found.iter().flatten().map(Vec::len).sum::<usize>());
        assert!(
            summary.decoded_bytes == budget.decoded_bytes()
                && summary.decoded_bytes >= handed as u64
        );
        assert!(model.is_none() || (summary.passes, summary.outcome()) == (1, outcome));
        assert!(store.items().len() <= handed, "the store holds bytes that nobody asked for");
    }

    let (budget, mut members) = (unlimited(), Vec::new());
    let visit = |member: pdfbound::Member<'_>| {
        members.push((member.index, member.number, answer(member.bytes)))
    };
    let mut walk =
        Walk::new(&container, Growing::new(slots), Workspace::new(), Growing::new(u64::MAX), visit)
            .expect("enough memory");
    assert_eq!(feed(&mut walk, &case.source, &budget, &cuts).is_ok(), model.is_some());
    let summary = walk.summary().clone();
    let index = build(&container, &case.source, memory, &cuts);
    assert_eq!(index.is_ok(), model.is_some());
    let mut kept = OwnedIndex::new(&container, memory as u64).expect("enough memory");
    assert_eq!(feed(&mut kept, &case.source, &unlimited(), &cuts).is_ok(), model.is_some());
    let (Some(model), Ok(index)) = (&model, index) else { return };

    assert_eq!(
        (u64::from(summary.passes), summary.outcome()),
        ((model.entries.len() as u64).div_ceil(slots).max(1), outcome)
    );
    assert!(
        members.iter().flat_map(|member| &member.2).map(Vec::len).sum::<usize>() as u64
            <= budget.decoded_bytes()
    );
    assert!(
        !model.entries.is_sorted_by_key(|entry| entry.1)
            || members.is_sorted_by_key(|member| member.0)
    );
    members.sort_by_key(|member| member.0);
    let listed = model
        .entries
        .iter()
        .enumerate()
        .map(|(at, entry)| (at as u64, entry.0, model.member(at).map(<[u8]>::to_vec)));
    assert!(members.into_iter().eq(listed), "the walk differs");

    for wanted in &case.wanted {
        let found = indexed(&container, &index, &case.source, *wanted, &cuts);
        assert!(
            found == (expected(wanted), outcome),
            "{:?} lookup of {wanted:?} differs",
            index.access()
        );
    }
    for wanted in case.wanted.iter().chain(&case.wanted) {
        let found = owned(&mut kept, memory, &case.source, *wanted, &cuts);
        assert!((found, kept.summary().outcome()) == (expected(wanted), outcome), "{wanted:?}");
    }
}

/// With resume points of any number, a lookup is right; and after the input has changed, it is right
/// or it fails.
pub fn index(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mut cuts, most) = (Cuts::any(&mut dice), dice.pick(&[120_000, 400_000, 1_500_000]));
    let (memory, mut changes) = (34_000 + dice.below(most), dice.random());
    let case = case(&mut dice, true, true);
    cuts.input.push(3_000);
    let container = case.container(Mode::Strict).expect("a sound container");
    let model =
        Model::new(&case.stream.payload, case.count, case.first).expect("a sound container");
    let index = build(&container, &case.source, memory, &cuts).expect("a sound container");

    let mut changed = case.source.clone();
    for _ in 0..=changes.below(8) {
        changed[MARGIN + changes.below(case.stream.raw.len() as u64) as usize] ^=
            1 << changes.below(8);
    }
    for &wanted in &case.wanted {
        let expected = model.lookup(wanted.0, wanted.1).map(<[u8]>::to_vec);
        assert!(
            indexed(&container, &index, &case.source, wanted, &cuts)
                == (expected.clone(), Outcome::Ok)
        );
        let (found, _) = indexed(&container, &index, &changed, wanted, &cuts);
        assert!(
            found == expected || found == Err(Outcome::IoError),
            "{:?} gave a wrong object",
            index.access()
        );
    }

    // Runs in both directions, jumps and lookups that are given up, while the input changes to and
    // fro. Nothing wrong may be remembered.
    let mut kept = OwnedIndex::new(&container, memory as u64).expect("enough memory");
    feed(&mut kept, &case.source, &unlimited(), &cuts).expect("a sound container");
    let count = model.entries.len() as u64;
    let mut runs = [0, count / 2, count];
    for _ in 0..count.min(40) {
        let (run, step) = (changes.below(3) as usize, changes.below(count / 30 + 2));
        runs[run] = match changes.below(10) {
            0 => changes.below(count),
            _ if run == 2 => runs[run].saturating_sub(step),
            _ => runs[run] + step,
        } % count;
        let wanted = (model.entries[runs[run] as usize].0, Some(runs[run]));
        let expected = model.lookup(wanted.0, wanted.1).map(<[u8]>::to_vec);
        match changes.below(6) {
            0 => {
                let found = owned(&mut kept, memory, &changed, wanted, &cuts);
                assert!(found == expected || found == Err(Outcome::IoError), "a wrong object");
            }
            1 => {
                kept.look_up(Slot::new(wanted.0, wanted.1)).expect("a built index");
                let _ = kept.run(&Budget::new(changes.below(50_000)), &changed);
            }
            _ => {}
        }
        assert!(owned(&mut kept, memory, &case.source, wanted, &cuts) == expected);
    }
}
