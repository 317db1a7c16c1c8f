//! Standard input, and pipes that stall or close.

use crate::run::{pdfbound, saved};
use pdfbound_fixtures::honest::LARGE;
use pdfbound_fixtures::{deflate, encode, pdf, read};

#[test]
fn a_dash_is_stdin() {
    let file = read("good-small.pdf");
    let report = pdfbound("check --json -").feed(&file).exits(0).line();
    assert_eq!([&report["file"], &report["outcome"]], ["-", "ok"]);
    let content = pdfbound("stream - 5").feed(&file).exits(0).stdout;
    assert_eq!(content, pdf::showing("Hello from pdfbound"));
    assert_eq!(pdfbound("object - 1").feed(&file).exits(0).text().trim_end(), pdf::CATALOG);
    assert_eq!(pdfbound("members --json - 6").feed(&file).exits(0).lines().len(), 4);
}

#[test]
fn decode_reads_a_file_or_stdin() {
    let raw = encode::ascii85(&encode::zlib(b"payload"));
    let (call, file) = (|| pdfbound("decode --filter A85 --filter Fl"), saved(&raw));
    for ran in [call().feed(&raw), call().words("-").feed(&raw), call().arg(&file).run()] {
        assert_eq!(ran.exits(0).quietly().text(), "payload");
    }
    let ran = call().words("--json").feed(&raw).exits(0);
    let account: serde_json::Value = serde_json::from_str(&ran.stderr).unwrap();
    assert_eq!([ran.text(), account["checksum"].as_str().unwrap()], ["payload", "verified"]);
}

#[test]
fn endless_input_ends_at_the_work_limit() {
    for command in ["check -", "decode --filter AHx"] {
        let mut running = pdfbound(command).words("--max-decoded 64KiB").spawn();
        let (mut stdin, spaces) = (running.child.stdin.take().unwrap(), vec![b' '; 1 << 20]);
        let refused = (0..256).any(|_| std::io::Write::write_all(&mut stdin, &spaces).is_err());
        drop(stdin);
        running.wait().exits(3).says(&["[work-limit]"]);
        assert!(refused, "{command} read it all");
    }
}

#[test]
fn the_deadline_holds_while_input_stalls() {
    for command in ["check -", "stream - 1", "object - 1", "members - 1", "decode --filter Fl"] {
        let mut running = pdfbound(command).words("--timeout 0.05").spawn();
        let _open = running.child.stdin.take();
        running.wait().exits(4).says(&["--timeout", "[extraction-timeout]"]);
    }
}

#[test]
fn the_deadline_holds_while_output_stalls() {
    let call = pdfbound("stream --timeout 0.1").fixture("bad-expand-flate.pdf");
    let mut running = call.words(5).spawn();
    let _unread = running.child.stdout.take();
    running.wait().exits(4).says(&["--timeout"]);
}

#[test]
fn the_deadline_ends_a_check_whose_output_stalls() {
    for words in ["check --json --timeout 0.2", "check --sha256 --timeout 0.2"] {
        let call = (0..3000).fold(pdfbound(words), |call, _| call.fixture("good-small.pdf"));
        let mut running = call.spawn();
        let _unread = running.child.stdout.take();
        running.wait().exits(4).says(&["writing the report", "--timeout", "0.2 s"]);
    }
}

#[test]
fn the_deadline_ends_a_check_whose_messages_stall() {
    let call = pdfbound("check --upload --timeout 0.2");
    let mut running =
        (0..3000).fold(call, |call, _| call.fixture("unsupported-filter.pdf")).spawn();
    let _unread = running.child.stderr.take();
    running.wait().exits(4);
}

#[test]
fn the_deadline_holds_while_the_password_file_stalls() {
    for (command, number) in [("check", ""), ("stream", "5")] {
        let call = pdfbound(command).fixture("good-small.pdf").words(number);
        let mut running = call.words("--password-file - --timeout 0.05").spawn();
        let _open = running.child.stdin.take();
        running.wait().exits(4).says(&["--password-file -: ", "[extraction-timeout]"]);
    }
}

/// Each output is more than a pipe holds, so a write fails whenever the pipe is closed.
#[test]
fn a_closed_pipe_ends_the_command_without_a_message() {
    let (raw, small) = (saved(&deflate::zlib_run(b"", 0, 8 << 20)), "good-small.pdf");
    for call in [
        pdfbound("stream").fixture(LARGE).words(2),
        pdfbound("decode --filter Fl").arg(&raw),
        pdfbound("members").fixture(LARGE).words(2),
        pdfbound("object").fixture(LARGE).each(3..6000),
        pdfbound("object --json --one-by-one").fixture(small).each([4; 10_000]),
        (0..3000).fold(pdfbound("check --json --sha256"), |call, _| call.fixture(small)),
    ] {
        let mut running = call.spawn();
        drop(running.child.stdout.take());
        running.wait().exits(2).quietly();
    }
}

/// Opening a named pipe that nobody writes to never returns.
#[cfg(unix)]
#[test]
fn stalled_pipes_ahead_of_other_files_do_not_hold_the_check_up() {
    let folder = tempfile::tempdir().unwrap();
    let pipes = ["a", "b", "c"].map(|name| folder.path().join(name));
    assert!(std::process::Command::new("mkfifo").args(&pipes).status().unwrap().success());
    let call = pipes.iter().fold(pdfbound("check --json --timeout 2"), |call, pipe| call.arg(pipe));
    let lines = call.fixture("good-small.pdf").run().exits(4).lines();
    let outcomes: Vec<_> = lines.iter().map(|line| line["outcome"].as_str().unwrap()).collect();
    assert_eq!(outcomes, ["extraction-timeout", "extraction-timeout", "extraction-timeout", "ok"]);
    assert!(lines[0]["error"].as_str().unwrap().contains("--timeout"));
}

#[cfg(unix)]
#[test]
fn a_failure_of_the_temporary_file_does_not_blame_the_input() {
    let call = pdfbound("check -").env("TMPDIR", "/no/such/folder");
    let told = ["temporary file", "/no/such/folder", "TMPDIR", "[io-error]"];
    call.feed(&read("good-small.pdf")).exits(2).says(&told);
}

/// No machine has the address space for such a stack.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
#[test]
fn a_thread_that_cannot_start_is_an_outcome() {
    let call = |words: &str| pdfbound(words).env("RUST_MIN_STACK", (1u64 << 60).to_string());
    let ran =
        call("check --json").fixture("good-small.pdf").fixture("good-plain.pdf").run().exits(2);
    assert!(ran.lines().iter().map(|line| &line["outcome"]).eq([&"worker-failed"; 2]), "{ran}");
    call("stream").fixture("good-small.pdf").words(5).run().exits(2).says(&["[worker-failed]"]);
}
