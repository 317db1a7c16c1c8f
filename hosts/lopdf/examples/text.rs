//! Prints a PDF's text: `text [--plain | --lenient] FILE`. `--plain` uses lopdf with no guard.

use pdfbound::{Gate, Settings};
use std::io::Write;
use std::process::ExitCode;

fn guarded(path: &str, lenient: bool) -> Result<String, String> {
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    let settings = Settings::builder().lenient(lenient).build().map_err(|e| e.to_string())?;
    let read = Gate::new(settings)
        .run(move |guard| pdfbound_lopdf::extract_text(&file, guard))
        .map_err(|error| format!("{}: {error}", error.outcome().code()))?
        .map_err(|error| format!("{}: {error}", error.outcome().code()))?;
    read.repairs.iter().for_each(|repair| eprintln!("repaired: {repair}"));
    read.left_out.iter().for_each(|number| eprintln!("left out: object {number}"));
    Ok(read.value)
}

fn plain(path: &str) -> Result<String, String> {
    let text = lopdf::Document::load(path).and_then(|document| {
        document.extract_text(&document.get_pages().into_keys().collect::<Vec<_>>())
    });
    text.map_err(|error| escaped(&error.to_string()))
}

/// A file must not be able to send commands to the terminal.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\'' | '"' => safe.push(character),
            _ => safe.extend(character.escape_debug()),
        }
    }
    safe
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let text = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--plain", path] => plain(path),
        ["--lenient", path] => guarded(path, true),
        [path] if !path.starts_with("--") => guarded(path, false),
        _ => {
            eprintln!("usage: text [--plain | --lenient] FILE");
            return ExitCode::from(2);
        }
    };
    let print = |text: String| std::io::stdout().write_all(escaped(&text).as_bytes());
    match text.and_then(|text| print(text).map_err(|error| error.to_string())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
