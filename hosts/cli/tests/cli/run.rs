//! Runs the binary, and reads what it printed.

use pdfbound_fixtures::shared::{list, number};
use serde_json::Value;
use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::NamedTempFile;

pub const MODES: [&str; 2] = ["strict", "lenient"];
pub const MIN_DECODED: u64 = 64 << 10;

pub struct Call(Command);

/// A call that begins with these words.
pub fn pdfbound(words: &str) -> Call {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pdfbound"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Call(command).words(words)
}

impl Call {
    /// Adds an argument for each word.
    pub fn words(mut self, words: impl Display) -> Self {
        self.0.args(words.to_string().split_whitespace());
        self
    }

    pub fn each(self, items: impl IntoIterator<Item: Display>) -> Self {
        items.into_iter().fold(self, Self::words)
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.0.arg(arg);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn fixture(self, name: &str) -> Self {
        self.arg(pdfbound_fixtures::path(name))
    }

    pub fn mode(self, mode: &str) -> Self {
        self.words(if mode == "lenient" { "--lenient" } else { "" })
    }

    pub fn spawn(mut self) -> Running {
        // On a busy machine the default deadline would make a test depend on time.
        if !self.0.get_args().any(|arg| arg == "--timeout") {
            self.0.args(["--timeout", "3600"]);
        }
        let call = format!("{:?}", self.0.get_args().take(12).collect::<Vec<_>>());
        Running { child: self.0.spawn().unwrap(), call }
    }

    pub fn run(self) -> Ran {
        self.spawn().wait()
    }

    pub fn feed(self, input: &[u8]) -> Ran {
        let mut running = self.spawn();
        let mut stdin = running.child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // A command may end without reading all of it.
            scope.spawn(move || stdin.write_all(input));
            running.wait()
        })
    }
}

pub struct Running {
    pub child: Child,
    call: String,
}

impl Running {
    pub fn wait(self) -> Ran {
        let (call, output) = (self.call, self.child.wait_with_output().unwrap());
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked at"), "{call}: {stderr}");
        let status = output.status.code().unwrap_or_else(|| panic!("{call}: {}", output.status));
        Ran { call, status, stdout: output.stdout, stderr }
    }
}

pub struct Ran {
    call: String,
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    /// Requires each of `parts` on stderr.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(self.stderr.contains(part), "no {part:?} in {self}");
        }
        self
    }

    #[track_caller]
    pub fn quietly(self) -> Self {
        assert!(self.stderr.is_empty(), "{self}");
        self
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub fn lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn line(&self) -> Value {
        let [line] = self.lines().try_into().unwrap_or_else(|_| panic!("not one line: {self}"));
        line
    }

    /// The lines of `object --json`, and the `stats` of the last.
    pub fn objects(&self) -> (Vec<Value>, Value) {
        let mut lines = self.lines();
        let stats = lines.pop().unwrap_or_else(|| panic!("no stats: {self}"))["stats"].take();
        (lines, stats)
    }
}

impl Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} exited {}:\n{}", self.call, self.status, self.stderr)
    }
}

/// A temporary file, which lasts as long as this does.
pub struct Saved(NamedTempFile);

pub fn saved(bytes: &[u8]) -> Saved {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Saved(file)
}

impl AsRef<OsStr> for Saved {
    fn as_ref(&self) -> &OsStr {
        self.0.path().as_os_str()
    }
}

/// The entry for stream `object` in a line of `check --json`; null if there is none.
pub fn stream_of<'a>(report: &'a Value, object: &Value) -> &'a Value {
    list(&report["streams"]).iter().find(|line| line["object"] == *object).unwrap_or(&Value::Null)
}

/// A limit of exactly what `check` charges beyond the file's own size changes nothing, and one byte
/// less stops it.
pub fn exactly_its_size_passes(path: &Path, mode: &str) {
    let check =
        |limit: u64| pdfbound("check --json --max-decoded").words(limit).mode(mode).arg(path).run();
    let free = check(1 << 30);
    assert!(matches!(free.status, 0 | 1 | 5), "{free}");
    let charged = number(&free.line()["decoded_bytes"]);
    let size = charged.saturating_sub(path.metadata().unwrap().len());
    let exact = check(size.max(MIN_DECODED)).exits(free.status);
    assert_eq!(exact.line(), free.line(), "{exact}");
    if size > MIN_DECODED {
        check(size - 1).exits(3).says(&["[decoded-size-limit]"]);
    }
}
