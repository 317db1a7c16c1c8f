//! A document's containers: one allowance for their indexes, and the handle's settings.

mod common;

use pdfbound::limits::SettingsBuilder;
use pdfbound::{Container, Containers, Filter, Handle, Outcome, Settings};
use pdfbound_fixtures::{Random, encode, honest, pdf};

const MEMBER_BYTES: usize = 2000;

struct Packed {
    members: Vec<(u32, Vec<u8>)>,
    container: Container,
    raw: Vec<u8>,
    size: u64,
}

impl Packed {
    /// Objects `from + 1` and up, as Flate data.
    fn new(from: u32, count: u32) -> Self {
        let mut random = Random(from.into());
        let member = |at| (from + at, honest::content(MEMBER_BYTES, &mut random));
        let members: Vec<_> = (1..=count).map(member).collect();
        let (data, first) = pdf::container(&members);
        let raw = encode::zlib(&data);
        let container =
            common::container("Fl", pdfbound::Mode::Strict, &raw, count as usize, first);
        Self { members, container, raw, size: data.len() as u64 }
    }

    /// Looks member `at` up under the container's number `id`, and returns the bytes that took.
    fn cost(&self, containers: &mut Containers, id: u64, at: usize) -> Result<u64, Outcome> {
        let (before, (number, bytes)) = (containers.lookup_bytes(), &self.members[at]);
        let found = containers.object(id, &self.container, &self.raw, (*number).into(), None);
        assert!(found.map_err(|error| error.outcome())?.bytes == *bytes);
        Ok(containers.lookup_bytes() - before)
    }
}

fn under(settings: SettingsBuilder) -> (Handle, Containers) {
    let handle = Handle::without_deadline(128 << 20, settings.build().unwrap());
    (handle.clone(), Containers::new(handle))
}

#[test]
fn a_container_is_charged_once_and_then_each_object() {
    let (packed, (handle, mut containers)) = (Packed::new(10, 50), under(Settings::builder()));
    for at in [49, 0, 49] {
        packed.cost(&mut containers, 5, at).unwrap();
    }
    let objects: usize = [49, 0, 49].map(|at| packed.members[at].1.len()).iter().sum();
    assert_eq!(handle.budget().decoded_bytes(), packed.size + objects as u64);
}

#[test]
fn all_indexes_stay_within_the_memory() {
    let all: Vec<_> = (1..=30).map(|id| Packed::new(id * 1000, 60)).collect();
    for memory in [0, 1, 100_000, 1 << 20] {
        let (_, mut containers) = under(Settings::builder().index_memory(memory));
        for (id, packed) in (0..).zip(&all).chain((0..).zip(&all)) {
            packed.cost(&mut containers, id, 17).unwrap();
            assert!(containers.used_bytes() <= memory, "{memory}: {containers:?}");
        }
    }
}

#[test]
fn with_shares_small_containers_cannot_push_out_a_large_one() {
    let large = Packed::new(100_000, 1500);
    let small: Vec<_> = (1..=60).map(|id| Packed::new(id * 100, 15)).collect();
    for is_shared in [false, true] {
        let (_, mut containers) = under(Settings::builder().index_memory(1 << 20));
        if is_shared {
            containers.share_by([0; 1500].into_iter().chain((1..=60).flat_map(|id| [id; 15])));
        }
        large.cost(&mut containers, 0, 0).unwrap();
        for (id, packed) in (1..).zip(&small) {
            packed.cost(&mut containers, id, 7).unwrap();
        }
        assert_eq!(large.cost(&mut containers, 0, 1499).unwrap() < large.size / 2, is_shared);
    }
}

#[test]
fn another_stream_under_the_same_number_gets_its_own_index() {
    let (_, mut containers) = under(Settings::builder());
    for packed in [Packed::new(10, 5), Packed::new(10, 6), Packed::new(20, 6)] {
        assert!(packed.cost(&mut containers, 5, 4).unwrap() >= packed.size);
    }
}

#[test]
fn the_settings_apply_and_a_limit_trips_the_handle() {
    let packed = Packed::new(10, 50);
    for memory in [0, 8 << 20] {
        let settings = Settings::builder().index_memory(memory);
        for (settings, expected) in [
            (settings.max_object(MEMBER_BYTES as u64 / 2), Outcome::ObjectSizeLimit),
            (settings.max_lookup(64 << 10), Outcome::DecodedSizeLimit),
        ] {
            let (handle, mut containers) = under(settings);
            assert_eq!(packed.cost(&mut containers, 5, 3), Err(expected));
            assert_eq!(handle.decode(&[], b"x").unwrap_err().outcome(), expected);
        }
    }
}

#[test]
fn a_missing_object_or_a_damaged_container_leaves_the_handle_alone() {
    let (sound, (handle, mut containers)) = (Packed::new(10, 5), under(Settings::builder()));
    let missing = containers.object(5, &sound.container, &sound.raw, 99, None);
    assert_eq!(missing.unwrap_err().outcome(), Outcome::NotFound);

    let mut damaged = Packed::new(20, 5);
    *damaged.raw.last_mut().unwrap() ^= 1;
    for _ in 0..2 {
        assert_eq!(damaged.cost(&mut containers, 6, 0), Err(Outcome::Damaged));
    }
    assert_eq!(handle.budget().decoded_bytes(), sound.size + damaged.size);
    assert!(sound.cost(&mut containers, 5, 0).is_ok());
}

#[test]
fn numbers_are_listed_with_no_member_held_or_limited() {
    let packed = Packed::new(10, 3000);
    let (handle, mut containers) = under(Settings::builder().max_object(1));
    for _ in 0..2 {
        let mut listed = Vec::new();
        let visit = |index, number| listed.push((index, number));
        containers.numbers(5, &packed.container, &packed.raw, visit).unwrap();
        assert!(listed.into_iter().eq((0..3000).zip(11..)));
    }
    assert_eq!(handle.budget().decoded_bytes(), packed.size);
    assert!(containers.peak_buffer_bytes() < 200_000);
}

#[test]
fn a_listing_stops_at_the_budget() {
    let raw = pdfbound_fixtures::deflate::zlib_run(b"7 0 ", b' ', 200 << 20);
    let (handle, mut containers) = under(Settings::builder());
    let plan = handle.plan(&[Filter::FLATE]).unwrap();
    let container = Container::new(plan, 0..raw.len() as u64, 1, 4).unwrap();
    let error = containers.numbers(5, &container, &raw, |_, _| {}).unwrap_err();
    assert_eq!((error.outcome(), error.object()), (Outcome::DecodedSizeLimit, Some(5)));
}
