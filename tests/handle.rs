//! The owned handle.

use pdfbound::{Cause, Container, Error, Filter, Handle, Mode, Plan, Settings};

fn cause<T: std::fmt::Debug>(result: Result<T, Error>) -> Cause {
    result.unwrap_err().cause()
}

fn handle(limit: u64) -> Handle {
    Handle::without_deadline(limit, Settings::default())
}

#[test]
fn a_child_outlives_its_parent_and_trips_alone() {
    fn owned<T: Clone + Send + Sync + 'static>(value: T) -> T {
        value
    }
    let document = handle(10);
    let stream = owned(document.child(100).child(4));
    assert_eq!(stream.decode(&[], b"four").unwrap().bytes, b"four");
    assert_eq!(cause(stream.decode(&[], b"!")), Cause::DecodedSizeLimit);
    assert_eq!((document.budget().decoded_bytes(), document.budget().remaining()), (5, 5));
    assert_eq!((stream.budget().limit(), stream.deadline()), (4, None));

    let other = document.child(100);
    document.clone().cancel();
    drop(document);
    assert_eq!(cause(other.decode(&[], b"")), Cause::Cancelled);
}

#[test]
fn a_long_line_of_children_is_charged_and_dropped_without_recursion() {
    let document = handle(10);
    let deepest = (0..200_000).fold(document.clone(), |parent, _| parent.child(10));
    deepest.budget().charge(3).unwrap();
    drop(deepest);
    assert_eq!(document.budget().decoded_bytes(), 3);
}

#[test]
fn work_that_is_allowed_through_a_view_stays_allowed() {
    let document = handle(0);
    document.child(0).budget().allow_work(5);
    document.budget().charge_work((48 << 20) + 5).unwrap();
    assert_eq!(cause(document.budget().charge_work(1)), Cause::WorkLimit);
}

#[test]
fn a_stream_too_large_to_hold_ends_the_document_unless_it_is_skipped() {
    let handle = Handle::new(Settings::builder().max_stream(3).build().unwrap());
    assert!(handle.decode_or_skip(&[], b"four").unwrap().is_none());
    assert_eq!(handle.decode_or_skip(&[], b"two").unwrap().unwrap().bytes, b"two");
    assert_eq!(handle.budget().decoded_bytes(), 7);
    assert_eq!(cause(handle.decode(&[], b"four")), Cause::TooLargeToHold);
    assert_eq!(cause(handle.decode_or_skip(&[], b"two")), Cause::TooLargeToHold);
}

#[test]
fn a_lookup_keeps_the_smaller_limit_on_an_object() {
    let lookup = |size: usize, setting: u64, chosen: Option<u64>| {
        let raw = [&b"7 0 "[..], &vec![b'1'; size]].concat();
        let plan = Plan::new([], Mode::Strict).unwrap();
        let mut container = Container::new(plan, 0..raw.len() as u64, 1, 4).unwrap();
        if let Some(chosen) = chosen {
            container = container.with_max_object(chosen);
        }
        let handle = Handle::new(Settings::builder().max_object(setting).build().unwrap());
        handle.lookup(&container, &raw, 7, None).map(|object| object.bytes.len())
    };
    assert_eq!(lookup(5, 5, Some(5)), Ok(5));
    assert_eq!(cause(lookup(5, 5, Some(4))), Cause::TooLargeToHold);
    assert_eq!(cause(lookup(5, 4, Some(5))), Cause::TooLargeToHold);
    assert_eq!(lookup(17 << 20, 17 << 20, None), Ok(17 << 20));
}

#[test]
fn decoding_again_in_place_of_the_host_charges_work_and_no_bytes() {
    let raw = miniz_oxide::deflate::compress_to_vec(b"no checksum vouches for this", 6);
    let (once, twice) = (handle(100), handle(100));
    once.decode(&[Filter::FLATE], &raw).unwrap();
    twice.delegate::<Error>(&[Filter::FLATE], &raw, |_| panic!("not vouched for")).unwrap();
    assert_eq!(twice.budget().decoded_bytes(), 28);
    assert_eq!(twice.budget().work(), 2 * once.budget().work());
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn the_deadline_stops_children_too() {
    let timeout = std::time::Duration::from_millis(1);
    let document = Handle::new(Settings::builder().timeout(timeout).build().unwrap());
    let child = document.child(10);
    assert_eq!(child.deadline(), document.deadline());
    std::thread::sleep(2 * timeout);
    assert_eq!(cause(child.budget().check()), Cause::Timeout);
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_gate_shares_its_budget_deadline_and_cancellation() {
    let gate = pdfbound::Gate::new(Settings::default());
    let permit = gate.acquire();
    let (handle, ticket) = (permit.handle(), permit.ticket());
    assert_eq!(handle.deadline(), ticket.deadline());
    let result = permit.run(|own| {
        own.decode(&[], b"four").unwrap();
        assert_eq!((ticket.decoded_bytes(), handle.budget().decoded_bytes()), (4, 4));
        ticket.cancel();
        assert_eq!(cause(handle.budget().check()), Cause::Cancelled);
    });
    assert_eq!(cause(result), Cause::Cancelled);

    let swallowed = gate.run(|handle| handle.latch(Cause::WorkLimit.into()));
    assert_eq!(cause(swallowed), Cause::WorkLimit);
}

#[test]
fn a_call_chooses_its_own_size_to_hold() {
    let photo = 4000 * 3000 * 3;
    let (handle, raw) = (handle(1 << 30), pdfbound_fixtures::deflate::zlib_run(b"", 7, photo));
    let short = handle.decode_up_to(&[Filter::FLATE], &raw, photo - 1).unwrap_err();
    assert!(short.to_string().ends_with("raise max_stream, which is 35999999 bytes"), "{short}");
    let decoded = handle.decode_up_to(&[Filter::FLATE], &raw, photo).unwrap();
    assert!(decoded.bytes == vec![7; photo as usize]);

    // Any other limit still trips the handle.
    assert_eq!(cause(handle.decode_up_to(&[Filter::FLATE; 17], &raw, photo)), Cause::ChainTooLong);
    assert_eq!(cause(handle.budget().check()), Cause::ChainTooLong);
}

#[test]
fn a_container_keeps_a_chosen_limit_that_equals_the_default() {
    let default = Container::DEFAULT_MAX_OBJECT;
    let raw = [&b"7 0 "[..], &vec![b'x'; default as usize + 1]].concat();
    let unset = Container::new(Plan::new([], Mode::Strict).unwrap(), 0..raw.len() as u64, 1, 4);
    let unset = unset.unwrap();
    let raised = Settings::builder().max_object(2 * default).build().unwrap();
    let lookup =
        |container| Handle::without_deadline(1 << 30, raised).lookup(&container, &raw, 7, None);
    assert!(lookup(unset.clone()).unwrap().bytes == raw[4..]);
    assert_eq!(cause(lookup(unset.with_max_object(default))), Cause::TooLargeToHold);
}

#[test]
fn a_child_with_settings_of_its_own_cannot_loosen_its_parent() {
    let parent = Handle::new(Settings::builder().max_stream(4).build().unwrap());
    let looser = parent.child_with(Settings::builder().max_stream(100).build().unwrap());
    assert_eq!(cause(looser.decode(&[], b"12345")), Cause::TooLargeToHold);
    let stricter = parent.child_with(Settings::builder().max_stream(2).build().unwrap());
    assert_eq!(cause(stricter.decode(&[], b"123")), Cause::TooLargeToHold);

    let before = parent.budget().decoded_bytes();
    parent.child_with(Settings::default()).decode(&[], b"1234").unwrap();
    assert_eq!(parent.budget().decoded_bytes(), before + 4);
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_childs_deadline_is_its_own_or_its_parents() {
    let within = |timeout| Settings::builder().timeout(timeout).build().unwrap();
    let (hour, instant) =
        (std::time::Duration::from_secs(3600), std::time::Duration::from_nanos(1));
    let parent = Handle::new(within(hour));
    assert_eq!(parent.child_with(within(2 * hour)).deadline(), parent.deadline());

    let child = parent.child_with(within(instant));
    while Some(std::time::Instant::now()) < child.deadline() {}
    assert_eq!(cause(child.decode(&[], b"x")), Cause::Timeout);
    assert!(parent.decode(&[], b"x").is_ok());
}

#[test]
fn other_settings_share_the_budget() {
    let (strict, cut) = (handle(1 << 20), b"\x78\x9c\xcb\xc8\x04\x00");
    let lenient = strict.with_settings(Settings::builder().lenient(true).build().unwrap());
    assert_eq!(lenient.decode(&[Filter::FLATE], cut).unwrap().bytes, b"hi");
    assert_eq!(strict.budget().decoded_bytes(), 2);
    assert!(strict.decode(&[Filter::FLATE], cut).is_err());
    lenient.cancel();
    assert_eq!(cause(strict.budget().check()), Cause::Cancelled);
}
