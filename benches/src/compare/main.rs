//! Compares pdfbound with its peers, on the streams of any folder of PDFs.

mod chart;
mod inflate;
mod lzw;
mod parsers;
mod race;
mod samples;

use clap::Parser;
use race::Row;
use std::path::PathBuf;
use std::time::Duration;

/// Runs pdfbound and each peer in turns, checks that their outputs agree, and prints our speed over
/// the peer's.
#[derive(Parser)]
#[command(name = "benches/compare")]
struct Args {
    /// A folder with PDF files in it, at any depth
    folder: PathBuf,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Run only this work
    #[arg(long, value_parser = ["inflate", "count", "lzw", "lzw-count", "predictor", "ascii85", "lookup"])]
    work: Vec<String>,
    /// Run only this peer
    #[arg(long)]
    peer: Vec<String>,
    /// Time spent on each class of each work; 0 only checks agreement
    #[arg(long, default_value_t = 1000, value_name = "MILLISECONDS")]
    time: u64,
    /// Also draw the geometric means
    #[arg(long, value_name = "SVG")]
    chart: Option<PathBuf>,
}

type Work = fn(&[samples::Sample], &race::Rules) -> Vec<race::Result>;

const WORKS: [(&str, Work); 6] = [
    ("inflate", inflate::decode),
    ("count", inflate::count),
    ("lzw", lzw::decode),
    ("lzw-count", lzw::count),
    ("predictor", parsers::predictor),
    ("ascii85", parsers::ascii85),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args = Args::parse();
    let rules = &race::Rules { time: Duration::from_millis(args.time), peers: args.peer };
    let classes = samples::gather(&args.folder)?;
    let chosen = |work: &str| args.work.is_empty() || args.work.iter().any(|name| name == work);
    let mut rows = Vec::new();
    for (work, run) in WORKS.into_iter().filter(|(work, _)| chosen(work)) {
        for (class, samples) in &classes {
            rows.extend(run(samples, rules).into_iter().map(|result| Row { work, class, result }));
        }
    }
    if chosen("lookup") {
        rows.extend(parsers::lookup(rules).into_iter().map(|result| Row {
            work: "lookup",
            class: "objstm",
            result,
        }));
    }

    let lines = race::lines(&rows);
    if args.json {
        for Row { work, class, result } in &rows {
            let (peer, ratio, streams, speed) =
                (result.peer, result.ratio, result.streams, result.speed.round());
            let line = serde_json::json!({"work": work, "class": class, "peer": peer, "ratio": ratio, "streams": streams, "our_mb_per_s": speed});
            println!("{line}");
        }
    } else {
        print_table(&lines);
    }
    Ok(args.chart.map_or(Ok(()), |path| std::fs::write(path, chart::draw(&lines)))?)
}

fn print_table(lines: &[race::Line<'_>]) {
    println!("Our speed over the peer's. libdeflate is told each output's size in advance.\n");
    println!("| work | peer | {} | geometric mean |", samples::CLASSES.join(" | "));
    println!("|---|---|{}", "--:|".repeat(samples::CLASSES.len() + 1));
    for line in lines {
        let cell = |class: &str| {
            line.rows
                .iter()
                .find(|row| row.class == class)
                .map_or(String::new(), |row| format!("{:.2}", row.result.ratio))
        };
        println!(
            "| {} | {} | {} | **{:.2}** |",
            line.work,
            line.peer,
            samples::CLASSES.map(cell).join(" | "),
            line.mean()
        );
    }
    if let Some(line) = lines.first() {
        let describe = |row: &&Row| {
            format!("{} {} at {:.0} MB/s", row.result.streams, row.class, row.result.speed)
        };
        println!(
            "\nStreams, and our speed, in {}: {}.",
            line.work,
            line.rows.iter().map(describe).collect::<Vec<_>>().join(", ")
        );
    }
}
