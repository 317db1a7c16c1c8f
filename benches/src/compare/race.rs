//! Runs contestants in turns. A turn goes through all the streams of a class, and times each file's
//! by themselves. A file's ratio is the median over the rounds, and the class's is the geometric mean
//! over the files, so one long stream cannot rule it. Turns in one round are close in time, so a
//! machine whose speed drifts affects both sides of a ratio.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Decodes input number `at`, and shows its output, or just its length, to the callback.
pub type Run<'a> = Box<dyn FnMut(usize, &mut dyn FnMut(Output<'_>)) + 'a>;

pub enum Output<'a> {
    Bytes(&'a [u8]),
    Length(u64),
}

/// What an input decodes to, and the number of the file that it is from.
pub struct Expected<'a> {
    pub file: usize,
    pub bytes: &'a [u8],
}

pub struct Result {
    pub peer: &'static str,
    pub ratio: f64,
    pub files: usize,
    pub streams: usize,
    /// Ours, in MB of output a second, weighed like the ratio.
    pub speed: f64,
}

pub struct Rules {
    /// About how long one race takes. Zero only checks agreement.
    pub time: Duration,
    /// The peers that take part; all of them if empty.
    pub peers: Vec<String>,
}

pub struct Row {
    pub work: &'static str,
    /// `size` or `kind`.
    pub by: &'static str,
    pub class: &'static str,
    pub result: Result,
}

/// A turn repeats a small class until it takes about this long, so that the clock can resolve it.
const TURN: Duration = Duration::from_millis(2);
const MIN_ROUNDS: usize = 9;

/// Checks every contestant against `expected`, and then times them. A file's streams are adjacent.
pub fn race<'a>(
    expected: &[Expected<'_>],
    rules: &Rules,
    ours: Run<'a>,
    peers: Vec<(&'static str, Run<'a>)>,
) -> Vec<Result> {
    if expected.is_empty() {
        return Vec::new();
    }
    let (time, chosen) = (rules.time, &rules.peers);
    let peers = peers
        .into_iter()
        .filter(|peer| chosen.is_empty() || chosen.iter().any(|name| name == peer.0));
    let mut all: Vec<_> = std::iter::once(("pdfbound", ours)).chain(peers).collect();
    for (name, run) in &mut all {
        for (at, &Expected { bytes, .. }) in expected.iter().enumerate() {
            let mut agrees = false;
            run(at, &mut |output| match output {
                Output::Bytes(output) => agrees = output == bytes,
                Output::Length(length) => agrees = length == bytes.len() as u64,
            });
            assert!(agrees, "{name} disagrees on stream {at} of its class");
        }
    }
    let files: Vec<_> = expected.chunk_by(|a, b| a.file == b.file).collect();
    let once: f64 = turn(&mut all[0].1, &files, 1).iter().sum();
    let repeats = (TURN.as_secs_f64() / once.max(1e-9)) as u32 + 1;
    // Seconds by round, contestant and file.
    let (start, mut rounds) = (Instant::now(), Vec::<Vec<Vec<f64>>>::new());
    while rounds.is_empty()
        || (!time.is_zero() && (rounds.len() < MIN_ROUNDS || start.elapsed() < time))
    {
        let mut times = vec![Vec::new(); all.len()];
        // Each round starts with another contestant.
        for step in 0..all.len() {
            let at = (step + rounds.len()) % all.len();
            times[at] = turn(&mut all[at].1, &files, repeats);
        }
        rounds.push(times);
    }
    let over_files = |of: &dyn Fn(&[Vec<f64>], usize) -> f64| {
        geometric_mean((0..files.len()).map(|file| {
            let mut values: Vec<_> = rounds.iter().map(|times| of(times, file)).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        }))
    };
    let megabytes =
        |file: usize| files[file].iter().map(|it| it.bytes.len() as f64 / 1e6).sum::<f64>();
    let speed = over_files(&|times, file| megabytes(file) / times[0][file]);
    let result = |at: usize| Result {
        peer: all[at].0,
        ratio: over_files(&|times, file| times[at][file] / times[0][file]),
        files: files.len(),
        streams: expected.len(),
        speed,
    };
    (1..all.len()).map(result).collect()
}

/// The seconds that each file takes. No file is run twice in a row: a processor soon learns a short
/// stream's branches by heart, which it cannot do for a parser.
fn turn(run: &mut Run<'_>, files: &[&[Expected<'_>]], repeats: u32) -> Vec<f64> {
    let mut seconds = vec![0.0; files.len()];
    for _ in 0..repeats {
        let mut first = 0;
        for (streams, seconds) in files.iter().zip(&mut seconds) {
            let start = Instant::now();
            for at in first..first + streams.len() {
                run(at, &mut |output| _ = black_box(output));
            }
            *seconds += start.elapsed().as_secs_f64().max(1e-9) / f64::from(repeats);
            first += streams.len();
        }
    }
    seconds
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

/// One work and peer, over all the classes of one sorting.
pub struct Line<'a> {
    pub by: &'static str,
    pub work: &'static str,
    pub peer: &'static str,
    pub rows: Vec<&'a Row>,
}

impl Line<'_> {
    pub fn mean(&self) -> f64 {
        geometric_mean(self.rows.iter().map(|row| row.result.ratio))
    }
}

pub fn lines(rows: &[Row]) -> Vec<Line<'_>> {
    let mut lines = Vec::<Line<'_>>::new();
    for row in rows {
        let (by, work, peer) = (row.by, row.work, row.result.peer);
        match lines.iter_mut().find(|line| (line.by, line.work, line.peer) == (by, work, peer)) {
            Some(line) => line.rows.push(row),
            None => lines.push(Line { by, work, peer, rows: vec![row] }),
        }
    }
    lines
}
