//! Runs contestants in turns, and takes the median of the rounds' ratios. Turns in one
//! round are close in time, so a machine whose speed drifts affects both sides of a ratio.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Decodes input number `at`, and shows its output, or just its length, to the callback.
pub type Run<'a> = Box<dyn FnMut(usize, &mut dyn FnMut(Output<'_>)) + 'a>;

pub enum Output<'a> {
    Bytes(&'a [u8]),
    Length(u64),
}

pub struct Result {
    pub peer: &'static str,
    pub ratio: f64,
    pub streams: usize,
    /// Ours, in MB of output a second.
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
    pub class: &'static str,
    pub result: Result,
}

/// A turn repeats a small class until it takes about this long, so that the clock can resolve it.
const TURN: Duration = Duration::from_millis(2);
const MIN_ROUNDS: usize = 9;

/// Checks every contestant against `expected`, and then times them.
pub fn race<'a>(
    expected: &[&[u8]],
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
        for (at, &bytes) in expected.iter().enumerate() {
            let mut agrees = false;
            run(at, &mut |output| match output {
                Output::Bytes(output) => agrees = output == bytes,
                Output::Length(length) => agrees = length == bytes.len() as u64,
            });
            assert!(agrees, "{name} disagrees on stream {at} of its class");
        }
    }
    let turn = |run: &mut Run<'_>, repeats: u32| {
        let start = Instant::now();
        (0..repeats)
            .flat_map(|_| 0..expected.len())
            .for_each(|at| run(at, &mut |output| _ = black_box(output)));
        start.elapsed() / repeats
    };
    let repeats = (TURN.as_nanos() / turn(&mut all[0].1, 1).as_nanos().max(1)) as u32 + 1;
    let (start, mut rounds) = (Instant::now(), Vec::<Vec<f64>>::new());
    while rounds.is_empty()
        || (!time.is_zero() && (rounds.len() < MIN_ROUNDS || start.elapsed() < time))
    {
        let mut times = vec![0.0; all.len()];
        // Each round starts with another contestant.
        for step in 0..all.len() {
            let at = (step + rounds.len()) % all.len();
            times[at] = turn(&mut all[at].1, repeats).as_secs_f64();
        }
        rounds.push(times);
    }
    let median = |of: &dyn Fn(&Vec<f64>) -> f64| {
        let mut values: Vec<_> = rounds.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let bytes = expected.iter().map(|bytes| bytes.len()).sum::<usize>();
    let (streams, speed) = (expected.len(), bytes as f64 / median(&|times| times[0]) / 1e6);
    let result = |at: usize| Result {
        peer: all[at].0,
        ratio: median(&|times| times[at] / times[0]),
        streams,
        speed,
    };
    (1..all.len()).map(result).collect()
}

/// One work and peer, over all classes.
pub struct Line<'a> {
    pub work: &'static str,
    pub peer: &'static str,
    pub rows: Vec<&'a Row>,
}

impl Line<'_> {
    pub fn mean(&self) -> f64 {
        (self.rows.iter().map(|row| row.result.ratio.ln()).sum::<f64>() / self.rows.len() as f64)
            .exp()
    }
}

pub fn lines(rows: &[Row]) -> Vec<Line<'_>> {
    let mut lines = Vec::<Line<'_>>::new();
    for row in rows {
        match lines.iter_mut().find(|line| (line.work, line.peer) == (row.work, row.result.peer)) {
            Some(line) => line.rows.push(row),
            None => lines.push(Line { work: row.work, peer: row.result.peer, rows: vec![row] }),
        }
    }
    lines
}
