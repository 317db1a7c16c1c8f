//! The handler behind a real server. Latches order the events, and the tests move the clock.

use pdfbound::{Gate, Handle, Outcome, Settings};
use pdfbound_fixtures::{pdf, read};
use pdfbound_upload_example::{Job, check, router, status};
use std::net::SocketAddr;
use std::sync::{Arc, Barrier};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::unbounded_channel;
use tokio::task::spawn_blocking;

const MAX_BODY: usize = 300_000;
/// Only [`pass_the_deadline`] reaches it.
const TIMEOUT: Duration = Duration::from_secs(3600);

struct Server {
    address: SocketAddr,
    gate: Gate,
}

impl Server {
    /// It has one permit.
    async fn start(job: Job) -> Self {
        let settings = Settings::builder().workers(1).timeout(TIMEOUT);
        let gate = Gate::new(settings.build().unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, router(gate.clone(), MAX_BODY, job)).into_future());
        Self { address, gate }
    }

    /// Sends the head of a request. The server says `100 Continue` once the handler reads the body.
    async fn announce(&self, length: usize) -> (TcpStream, String) {
        let mut client = TcpStream::connect(self.address).await.unwrap();
        let request = format!(
            "POST /upload HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
             Expect: 100-continue\r\nContent-Length: {length}\r\n\r\n"
        );
        client.write_all(request.as_bytes()).await.unwrap();
        let head = head(&mut client).await;
        (client, head)
    }

    async fn send(&self, body: &[u8]) -> TcpStream {
        let (mut client, head) = self.announce(body.len()).await;
        assert!(head.starts_with("HTTP/1.1 100"), "{head}");
        client.write_all(body).await.unwrap();
        client
    }

    async fn post(&self, body: &[u8]) -> String {
        answer(self.send(body).await).await
    }

    async fn permit_is_back(&self) {
        let gate = self.gate.clone();
        spawn_blocking(move || drop(gate.acquire())).await.unwrap();
    }
}

async fn head(client: &mut TcpStream) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(client.read_u8().await.unwrap().into());
    }
    head
}

/// The status code and the body.
async fn answer(mut client: TcpStream) -> String {
    let mut answer = head(&mut client).await["HTTP/1.1 ".len()..][..4].to_owned();
    client.read_to_string(&mut answer).await.unwrap();
    answer
}

async fn pass_the_deadline() {
    tokio::time::pause();
    tokio::time::advance(2 * TIMEOUT).await;
    tokio::time::resume();
}

#[tokio::test]
async fn documents_get_their_verdicts() {
    let server = Server::start(Arc::new(check)).await;
    let broken_table = [read("good-small.pdf"), b"startxref\n1\n%%EOF\n".to_vec()].concat();
    let huge = "/Subtype /Image /Width 30000 /Height 30000 /BitsPerComponent 8";
    let huge_image = pdf::Pdf::with_page("[]").stream(5, huge, b"").with_table("/Root 1 0 R");
    for (file, expected) in [
        (read("good-small.pdf"), "200 ok"),
        (huge_image, "413 image-size-limit"),
        (broken_table, "200 repaired"),
        (read("bad-expand-flate.pdf"), "413 decoded-size-limit"),
        (read("bad-slow-fixed-blocks.pdf"), "413 work-limit"),
        (read("unsupported-encrypted.pdf"), "415 unsupported"),
        (pdf::with_content("/FlateDecode", b"\x78\x9c\x07"), "422 damaged"),
        (b"not a PDF".to_vec(), "422 damaged"),
        (vec![b' '; MAX_BODY], "422 damaged"),
        (vec![b' '; MAX_BODY + 1], "413 body-too-large"),
    ] {
        assert_eq!(server.post(&file).await, expected);
        assert_eq!(server.gate.counts().running, 0);
    }
}

#[test]
fn the_other_outcomes_have_statuses() {
    use Outcome::*;
    let outcomes = [NotFound, ObjectSizeLimit, StructureLimit, Cancelled, InvalidUse, IoError];
    assert_eq!(outcomes.map(|outcome| status(outcome).as_u16()), [422, 413, 413, 503, 500, 500]);
}

#[tokio::test]
async fn a_panic_gives_the_permit_back() {
    let server = Server::start(Arc::new(|_, _| panic!("a fault in the parser"))).await;
    assert_eq!(server.post(b"%").await, "500 worker-failed");
    assert_eq!(server.gate.counts().running, 0);
}

#[tokio::test]
async fn a_stalled_body_holds_its_permit_until_the_deadline() {
    let server = Server::start(Arc::new(check)).await;
    let (stalled, head) = server.announce(10).await;
    assert!(head.starts_with("HTTP/1.1 100"), "{head}");

    // With no `100 Continue`, the refusal came before any of the body was asked for.
    let (_, head) = server.announce(10).await;
    assert!(head.starts_with("HTTP/1.1 429") && head.contains("retry-after: 1"), "{head}");

    pass_the_deadline().await;
    assert_eq!(answer(stalled).await, "408 body-timeout");
    assert_eq!(server.gate.counts().running, 0);
}

#[tokio::test]
async fn a_body_cut_short_is_a_bad_request() {
    let server = Server::start(Arc::new(check)).await;
    let (mut client, _) = server.announce(10).await;
    client.shutdown().await.unwrap();
    assert_eq!(answer(client).await, "400 body-unreadable");
    assert_eq!(server.gate.counts().running, 0);
}

#[tokio::test]
async fn a_job_past_its_deadline_keeps_its_permit_until_it_ends() {
    let ((started, mut has_started), latch) = (unbounded_channel(), Arc::new(Barrier::new(2)));
    let held = latch.clone();
    let server = Server::start(Arc::new(move |_, _| {
        started.send(()).unwrap();
        held.wait();
        Outcome::Ok
    }))
    .await;
    let client = server.send(b"%").await;
    has_started.recv().await.unwrap();
    pass_the_deadline().await;

    let (late, counts, (_, next)) =
        (answer(client).await, server.gate.counts(), server.announce(1).await);
    // A failed assertion must not leave the job waiting.
    latch.wait();
    assert_eq!(late, "504 extraction-timeout");
    assert_eq!((counts.running, counts.abandoned), (1, 1));
    assert!(next.starts_with("HTTP/1.1 429"), "{next}");
    server.permit_is_back().await;
    assert_eq!(server.gate.counts().abandoned, 0);
}

#[tokio::test]
async fn a_client_that_goes_away_cancels_its_job() {
    let (report, mut reports) = unbounded_channel();
    let server = Server::start(Arc::new(move |_, handle: &Handle| {
        report.send(None).unwrap();
        while handle.budget().check().is_ok() {
            std::thread::yield_now();
        }
        report.send(handle.budget().check().err().map(|error| error.outcome())).unwrap();
        Outcome::Ok
    }))
    .await;
    let client = server.send(b"%").await;
    assert_eq!(reports.recv().await, Some(None));
    drop(client);
    assert_eq!(reports.recv().await, Some(Some(Outcome::Cancelled)));
    server.permit_is_back().await;
}
