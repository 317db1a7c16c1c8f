//! Compares pdfbound with its peers, on the streams of any folder of PDFs.

mod chart;
mod inflate;
mod lzw;
mod parsers;
mod race;
mod samples;
mod unfilter;

use clap::Parser;
use race::Row;
use samples::{SORTINGS, Sample, Sorting};
use std::path::PathBuf;
use std::time::Duration;

/// Runs pdfbound and each peer in turns, checks that their outputs agree, and prints our speed over
/// the peer's. Within a class of streams, each file counts once.
#[derive(Parser)]
#[command(name = "benches/compare")]
struct Args {
    /// A folder with PDF files in it, at any depth
    folder: PathBuf,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Run only this work
    #[arg(long, value_parser = work_names())]
    work: Vec<String>,
    /// Sort the streams only this way: by decoded size, or by what they hold
    #[arg(long, value_parser = SORTINGS.map(|sorting| sorting.by))]
    by: Option<String>,
    /// Run only this peer
    #[arg(long)]
    peer: Vec<String>,
    /// Time spent on each class of each work; 0 only checks agreement
    #[arg(long, default_value_t = 1000, value_name = "MILLISECONDS")]
    time: u64,
    /// Also draw the geometric means of the first table
    #[arg(long, value_name = "SVG")]
    chart: Option<PathBuf>,
}

type Work = fn(&[&Sample], &race::Rules) -> Vec<race::Result>;

const WORKS: [(&str, Work); 10] = [
    ("decode", inflate::decode),
    ("step", inflate::step),
    ("count", inflate::count),
    ("inflate", inflate::copy),
    ("lzw", lzw::decode),
    ("lzw-count", lzw::count),
    ("predictor", parsers::predictor),
    ("unfilter", unfilter::real),
    ("unfilter-paeth", unfilter::paeth),
    ("ascii85", parsers::ascii85),
];

fn work_names() -> Vec<&'static str> {
    WORKS.iter().map(|(name, _)| *name).chain(["lookup"]).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args = Args::parse();
    let rules = &race::Rules { time: Duration::from_millis(args.time), peers: args.peer };
    let samples = samples::gather(&args.folder)?;
    let chosen = |work: &str| args.work.is_empty() || args.work.iter().any(|name| name == work);
    let sorts = |by: &str| args.by.as_ref().is_none_or(|name| name == by);
    let mut rows = Vec::new();
    for Sorting { by, classes, class_of } in SORTINGS.into_iter().filter(|it| sorts(it.by)) {
        for (work, run) in WORKS.into_iter().filter(|(work, _)| chosen(work)) {
            for &class in classes {
                let members: Vec<_> = samples.iter().filter(|it| class_of(it) == class).collect();
                let results = run(&members, rules);
                rows.extend(results.into_iter().map(|result| Row { work, by, class, result }));
            }
        }
    }
    if chosen("lookup") && sorts("kind") {
        let row = |result| Row { work: "lookup", by: "kind", class: "objstm", result };
        rows.extend(parsers::lookup(rules).into_iter().map(row));
    }

    let mut lines = race::lines(&rows);
    if args.json {
        for Row { work, by, class, result } in &rows {
            let line = serde_json::json!({
                "work": work, "by": by, "class": class, "peer": result.peer, "ratio": result.ratio,
                "files": result.files, "streams": result.streams, "our_mb_per_s": result.speed.round(),
            });
            println!("{line}");
        }
    } else {
        println!("Our speed over the peer's. libdeflate is told each output's size in advance.");
        SORTINGS.iter().for_each(|sorting| print_table(sorting, &lines));
    }
    lines.retain(|line| line.by == rows[0].by);
    Ok(args.chart.map_or(Ok(()), |path| std::fs::write(path, chart::draw(&lines)))?)
}

fn print_table(sorting: &Sorting, lines: &[race::Line<'_>]) {
    let lines: Vec<_> = lines.iter().filter(|line| line.by == sorting.by).collect();
    let Some(first) = lines.first() else { return };
    println!("\n| work | peer | {} | geometric mean |", sorting.classes.join(" | "));
    println!("|---|---|{}", "--:|".repeat(sorting.classes.len() + 1));
    for line in &lines {
        let cell = |class: &&str| {
            let row = line.rows.iter().find(|row| row.class == *class);
            row.map_or(String::new(), |row| format!("{:.2}", row.result.ratio))
        };
        let cells: Vec<_> = sorting.classes.iter().map(cell).collect();
        println!(
            "| {} | {} | {} | **{:.2}** |",
            line.work,
            line.peer,
            cells.join(" | "),
            line.mean()
        );
    }
    println!("\nThe classes, and our speed, in {}:", first.work);
    for Row { class, result, .. } in &first.rows {
        let race::Result { streams, files, speed, .. } = result;
        println!("- {class}: {streams} streams of {files} files, at {speed:.0} MB/s");
    }
}
