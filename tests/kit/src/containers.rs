//! Properties of object streams: every way in agrees with the model, and so with every other.

use crate::generate::{Dice, Stream};
use crate::model::Model;
use crate::run::{Cuts, decode, feed, unlimited};
use pdfbound::{
    Access, Budget, Buffer, Cause, Container, Error, Growing, Index, IndexBuilder, IndexedLookup,
};
use pdfbound::{Lookup, Mode, Outcome, Pull, Slot, Walk, Workspace};
use pdfbound_fixtures::honest;

/// Junk before the container's data, so that offsets in the source are not those in the stream.
const MARGIN: usize = 7;

type Answer = Result<Vec<u8>, Outcome>;

struct Case {
    source: Vec<u8>,
    stream: Stream,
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

    let mut stream =
        Stream { filters: Vec::new(), raw: data.clone(), payload: data, decoded_bytes: 0 };
    if large && !dice.one_in(4) {
        stream.raw = miniz_oxide::deflate::compress_to_vec_zlib(&stream.raw, dice.pick(&[1, 1, 0]));
        stream.filters.push(pdfbound::Filter::FLATE);
    } else {
        (0..dice.pick(&[1, 0, 2])).for_each(|_| dice.add_filter(&mut stream));
    }
    if !sound && dice.one_in(5) {
        dice.damage(&mut stream.raw);
    }
    let wanted = (0..=dice.below(6)).map(|_| {
        let index = if dice.one_in(5) { count.saturating_sub(1) } else { dice.below(count + 1) };
        let hint =
            [Some(index as u64), Some(index as u64), None, Some(dice.below(count + 2) as u64)];
        (entries.get(index).map_or(3, |entry| entry.0), dice.pick(&hint))
    });
    let (wanted, source) = (wanted.collect(), [&[b'9'; MARGIN], &stream.raw[..], b" 9 9"].concat());
    Case { source, stream, count: stated, first, wanted }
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
    assert!(fed.is_err() || (summary.passes == 0) == (index.access() != Access::FullPass));
    assert!(
        found
            .as_ref()
            .map_or(store.items().is_empty(), |bytes| bytes.len() as u64 <= summary.decoded_bytes)
    );
    (found, summary.outcome())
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

    let run =
        decode(&case.stream.plan(mode), &case.stream.raw, &Budget::new(4 << 20), &Cuts::whole());
    if run.result.is_err_and(|error| error.outcome().is_limit()) {
        return;
    }
    let model = Model::new(&run.output, case.count, case.first)
        .filter(|model| run.result.is_ok() && (model.sound || mode == Mode::Lenient));
    let model = model.map(|mut model| {
        model.lost = run.report.repairs().any(|repair| repair.loses_data());
        model.flushed =
            run.report.repairs().any(|repair| repair.fault().cause() == Cause::NoFinalBlock);
        model
    });
    let Ok(container) = case.container(mode) else { return assert!(model.is_none()) };
    let outcome = if model.as_ref().is_some_and(|model| model.sound) {
        run.report.outcome()
    } else {
        Outcome::Repaired
    };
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
}
