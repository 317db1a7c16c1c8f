//! The gate. Jobs wait on latches, so no test depends on how fast the machine is.
#![cfg(not(target_family = "wasm"))]

use pdfbound::{Cause, Error, Filter, Gate, Handle, Outcome, Settings};
use pdfbound_fixtures::deflate::zlib_run;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Barrier, RwLock};
use std::thread;
use std::time::Duration;

fn gate(workers: usize, timeout: Duration) -> Gate {
    Gate::new(
        Settings::builder().workers(workers).timeout(timeout).max_decoded(1 << 20).build().unwrap(),
    )
}

fn outcome<T>(result: Result<T, Error>) -> Outcome {
    result.map_or_else(|error| error.outcome(), |_| Outcome::Ok)
}

fn counts(gate: &Gate) -> (usize, usize, u64) {
    (gate.counts().running, gate.counts().abandoned, gate.counts().refused)
}

/// A job that ignores its budget, and ends when the sender is dropped.
fn stuck() -> (Sender<()>, impl FnOnce(Handle) + Send + 'static) {
    let (sender, latch) = channel();
    (sender, move |_: Handle| assert!(latch.recv().is_err()))
}

#[test]
fn a_job_that_ignores_its_deadline_keeps_its_permit() {
    let (gate, (release, job)) = (gate(1, Duration::from_millis(500)), stuck());
    assert_eq!(outcome(gate.run(job)), Outcome::ExtractionTimeout);
    let refusal = outcome(gate.run(|_| panic!("a refused job must not start")));
    assert_eq!(
        (refusal, refusal.is_limit(), counts(&gate)),
        (Outcome::TooManyRequests, false, (1, 1, 1))
    );
    drop(release);
    drop(gate.acquire());
    assert_eq!((gate.run(|_| 3), counts(&gate)), (Ok(3), (0, 0, 1)));
}

#[test]
fn of_eight_submitters_two_run_and_six_are_refused() {
    let (gate, latch, both) =
        (gate(2, Duration::MAX), Arc::new(RwLock::new(())), Arc::new(Barrier::new(3)));
    let (closed, (report, results)) = (latch.write().unwrap(), channel());
    for _ in 0..8 {
        let (gate, latch, both, report) =
            (gate.clone(), latch.clone(), both.clone(), report.clone());
        thread::spawn(move || {
            report.send(outcome(gate.run(move |_| {
                both.wait();
                drop(latch.read());
            })))
        });
    }
    both.wait();
    assert_eq!(results.iter().take(6).collect::<Vec<_>>(), [Outcome::TooManyRequests; 6]);
    assert_eq!(counts(&gate), (2, 0, 6));
    drop(closed);
    assert_eq!(results.iter().take(2).collect::<Vec<_>>(), [Outcome::Ok; 2]);
    assert_eq!(counts(&gate), (0, 0, 6));
}

#[test]
fn cancelling_frees_the_caller_and_stops_the_decoding() {
    let (gate, (started, start), (release, latch), (report, seen)) =
        (gate(1, Duration::MAX), channel(), channel::<()>(), channel());
    let job = gate.try_acquire().unwrap().spawn(move |handle| {
        started.send(()).unwrap();
        latch.recv().unwrap_err();
        report.send(outcome(handle.decode(&[], b"data"))).unwrap();
    });
    let job = job.unwrap();
    let ticket = job.ticket();
    let canceller = thread::spawn(move || start.recv().map(|()| ticket.cancel()));
    assert_eq!((outcome(job.wait()), counts(&gate)), (Outcome::Cancelled, (1, 1, 0)));
    drop(release);
    assert_eq!((seen.recv(), canceller.join().unwrap()), (Ok(Outcome::Cancelled), Ok(())));
}

#[test]
fn dropping_a_job_cancels_it() {
    let gate = gate(1, Duration::MAX);
    drop(gate.acquire().spawn(|handle| while handle.budget().check().is_ok() {}));
    drop(gate.acquire());
    assert_eq!(counts(&gate), (0, 0, 0));
}

#[test]
fn a_panic_or_a_failure_to_spawn_gives_the_permit_back() {
    let gate = gate(1, Duration::MAX);
    assert_eq!(
        outcome(gate.run(|_| std::panic::resume_unwind(Box::new(())))),
        Outcome::WorkerFailed
    );
    let impossible = thread::Builder::new().stack_size(usize::MAX / 4);
    assert_eq!(
        outcome(gate.try_acquire().unwrap().spawn_with(impossible, |_| ())),
        Outcome::WorkerFailed
    );
    assert_eq!((gate.run(|_| 1), counts(&gate)), (Ok(1), (0, 0, 0)));
}

#[test]
fn a_permit_moves_to_another_executor_and_keeps_its_deadline() {
    let gate = gate(1, Duration::from_millis(20));
    let permit = gate.try_acquire().unwrap();
    let ticket = permit.ticket();
    let spin = |handle: Handle| while handle.budget().check().is_ok() {};
    assert_eq!(
        outcome(thread::spawn(move || permit.run(spin)).join().unwrap()),
        Outcome::ExtractionTimeout
    );
    ticket.expire();
    assert_eq!((counts(&gate), ticket.deadline().is_some()), ((0, 0, 0), true));
}

#[test]
fn a_limit_that_the_job_swallows_is_still_the_result() {
    let gate =
        Gate::new(Settings::builder().max_decoded(1 << 20).max_stream(2 << 20).build().unwrap());
    let swallow = |filters: Vec<Filter>, size| {
        move |handle: Handle| handle.decode(&filters, &zlib_run(b"", 0, size)).is_ok()
    };
    assert_eq!(gate.run(swallow(vec![Filter::FLATE], 1 << 20)), Ok(true));
    assert_eq!(gate.run(swallow(vec![Filter::FLATE; 2], 9)), Ok(false));
    assert_eq!(outcome(gate.run(swallow(vec![Filter::FLATE], 3 << 20))), Outcome::DecodedSizeLimit);
    assert_eq!(outcome(gate.run(swallow(vec![Filter::FLATE; 17], 9))), Outcome::StructureLimit);
    assert_eq!(
        outcome(Gate::new(Settings::default()).run(swallow(vec![Filter::FLATE], 33 << 20))),
        Outcome::ObjectSizeLimit
    );
    let panic_after =
        |handle: Handle| std::panic::resume_unwind(Box::new(handle.latch(Cause::WorkLimit.into())));
    assert_eq!(outcome(gate.run(panic_after)), Outcome::WorkLimit);
}
