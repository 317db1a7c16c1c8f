//! The face for range requests.

use crate::common::*;
use pdfbound::{Handle, Outcome, Settings};
use pdfbound_document::{CheckOptions, Document, RangeDocument, Step, check_ranges};
use pdfbound_fixtures::{Random, encode, honest, read};
use std::task::{Context, Poll, Waker};

fn opened(server: &mut Server<'_>) -> RangeDocument {
    let size = server.file.len() as u64;
    server.run(RangeDocument::open(size, handle(Settings::default()), b"")).unwrap()
}

#[test]
fn a_parser_can_own_a_document() {
    fn can_be_owned<T: Send + Sync + 'static>() {}
    can_be_owned::<Document>();
    can_be_owned::<RangeDocument>();
    let file = std::fs::File::open(pdfbound_fixtures::path("good-small.pdf")).unwrap();
    let mut document = Document::open(file, handle(small())).unwrap();
    let catalog = std::thread::spawn(move || document.value(1)).join().unwrap().unwrap();
    assert_eq!(catalog.get("Type").as_name(), Some(&b"Catalog"[..]));
}

#[test]
fn the_catalog_of_a_large_container_takes_few_reads_and_many_pauses() {
    let file = read(honest::LARGE);
    let mut server = Server::new(&file);
    let document = opened(&mut server);
    let root = server.run(document.trailer()).unwrap().get("Root").as_reference().unwrap();
    let catalog = server.run(document.value(root.number)).unwrap();
    assert_eq!(catalog.get("Type").as_name(), Some(&b"Catalog"[..]));
    assert!(server.reads.len() <= 8 && server.fetched() <= file.len() as u64, "{:?}", server.reads);
    assert!(server.pauses >= 10, "{}", server.pauses);
}

#[test]
fn streams_are_read_in_chunks_between_other_calls_from_short_answers() {
    let payload = Random(1).bytes(300_000);
    let file = page().stream(6, FLATE, &encode::zlib(&payload)).with_table(ROOT);
    let mut server = Server { most: 777, ..Server::new(&file) };
    let document = opened(&mut server);
    let (mut reader, mut bytes) = (server.run(document.reader(6)).unwrap(), Vec::new());
    loop {
        reader = server.run(document.read(reader)).unwrap();
        if reader.chunk().is_empty() {
            break;
        }
        bytes.extend_from_slice(reader.chunk());
        assert_eq!(server.run(document.data(5)).unwrap().bytes, b"payload");
    }
    assert!(bytes == payload);
}

#[test]
fn one_task_runs_at_a_time_and_a_dropped_one_leaves_the_document_usable() {
    let file = read(honest::LARGE);
    let catalog = 2 + honest::LARGE_ENTRIES;
    let mut server = Server::new(&file);
    let document = opened(&mut server);
    let mut first = document.value(catalog);
    assert!(!matches!(first.step().unwrap(), Step::Done(_)));
    assert_eq!(server.run(document.trailer()).unwrap_err().outcome(), Outcome::InvalidUse);
    drop(first);
    assert!(server.run(document.text(catalog)).unwrap().starts_with(b"<< /Type /Catalog"));
}

#[test]
fn no_bytes_too_many_or_a_failure_is_an_io_error() {
    let file = page().with_table(ROOT);
    for answer in [Some(Vec::new()), Some([&file[..], b"x"].concat()), None] {
        let mut task =
            check_ranges(file.len() as u64, handle(small()), b"", CheckOptions::default());
        assert!(matches!(task.step(), Ok(Step::Read(_))));
        match answer {
            Some(bytes) => task.feed(&bytes),
            None => task.fail(std::io::Error::other("no network")),
        }
        let Ok(Step::Done(report)) = task.step() else { panic!("the check goes on") };
        assert_eq!(report.outcome(), Outcome::IoError);
        assert_eq!(task.step().unwrap_err().outcome(), Outcome::InvalidUse);
    }
}

#[test]
fn a_cancelled_handle_fetches_no_more() {
    let (file, bounds) = (read(honest::LARGE), Handle::without_deadline(u64::MAX, small()));
    let mut task = check_ranges(file.len() as u64, bounds.clone(), b"", CheckOptions::default());
    assert!(matches!(task.step(), Ok(Step::Read(_))));
    bounds.cancel();
    let mut server = Server::new(&file);
    assert_eq!(server.run(task).unwrap().outcome(), Outcome::Cancelled);
    assert_eq!(server.reads, []);
}

#[test]
fn a_task_is_a_future_that_can_move_between_threads() {
    let file = page().with_table(ROOT);
    let task = check_ranges(file.len() as u64, handle(small()), b"", upload());
    let fetch = |range: std::ops::Range<u64>| {
        std::future::ready(Ok(&file[range.start as usize..range.end as usize]))
    };
    let mut future: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = Box::pin(task.run(fetch));
    let Poll::Ready(report) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("a small file needs no pause");
    };
    assert_eq!(report.unwrap().streams[0].bytes, 7);
}

#[test]
fn both_faces_have_the_same_calls() {
    let calls = |source: &'static str| -> Vec<&str> {
        let methods = source.lines().filter_map(|line| line.strip_prefix("    pub fn "));
        let names = methods.filter_map(|line| line.split(['(', '<']).next());
        // `RangeDocument::open` takes the password.
        names.filter(|&name| name != "open_with_password").collect()
    };
    let blocking = calls(include_str!("../../src/faces/blocking.rs"));
    assert!(blocking.len() > 20);
    assert_eq!(blocking, calls(include_str!("../../src/faces/ranged.rs")));
}

#[test]
fn both_faces_give_the_same_results_at_the_same_charge() {
    let mut pdf = page();
    pdf.packed(6, &[(7, "(a)"), (8, "[1 2]")]).stream(9, FLATE, &encode::zlib(b"data"));
    let file = pdf.with_xref_stream(ROOT);
    let mut server = Server::new(&file);
    let ranged = opened(&mut server);
    let mut blocking = Document::open(&file[..], handle(Settings::default())).unwrap();
    macro_rules! same {
        ($($call:tt)*) => {
            let (one, other) = (blocking.$($call)*, server.run(ranged.$($call)*));
            assert_eq!(format!("{:?}", one.unwrap()), format!("{:?}", other.unwrap()));
        };
    }
    same!(trailer());
    same!(trailer_text());
    same!(value(8));
    same!(text(1));
    same!(stream_numbers());
    same!(data(9));
    same!(image(9));
    same!(raw(0..8));
    same!(object(7));
    same!(object_in(6, Some(1), 8));
    assert_eq!(blocking.location(7), server.run(ranged.location(7)).unwrap());
    assert!(blocking.locations().unwrap().eq(server.run(ranged.locations()).unwrap()));
    let counted = server.run(ranged.count(9)).unwrap();
    assert_eq!(format!("{:?}", blocking.count(9)), format!("{counted:?}"));
    let batch = server.run(ranged.objects(&[8, 7])).unwrap();
    assert_eq!(format!("{:?}", blocking.objects(&[8, 7])), format!("{batch:?}"));
    blocking.members(6, |_| {}).unwrap();
    server.run(ranged.members(6, |_| {})).unwrap();
    assert_eq!(blocking.check(upload()), server.run(ranged.check(upload())).unwrap());
    assert_eq!(blocking.handle().budget().spent(), ranged.handle().budget().spent());
}
