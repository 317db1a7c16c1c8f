//! Prints a PDF's text: `text [--plain] [--lenient] [--password TEXT] FILE`.
//!
//! `--plain` uses `pdf` with no guard. What was repaired or left out goes to stderr.

#[path = "../tests/common/plain.rs"]
mod plain;

use pdfbound_pdf_rs::{Options, Settings};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

const USAGE: &str = "usage: text [--plain] [--lenient] [--password TEXT] FILE";

#[derive(Default)]
struct Arguments {
    is_plain: bool,
    is_lenient: bool,
    password: String,
    path: String,
}

fn arguments() -> Option<Arguments> {
    let (mut parsed, mut words) = (Arguments::default(), std::env::args().skip(1));
    while let Some(word) = words.next() {
        match word.as_str() {
            "--plain" => parsed.is_plain = true,
            "--lenient" => parsed.is_lenient = true,
            "--password" => parsed.password = words.next()?,
            _ if parsed.path.is_empty() && !word.starts_with("--") => parsed.path = word,
            _ => return None,
        }
    }
    Some(parsed).filter(|parsed| !parsed.path.is_empty())
}

fn guarded(arguments: &Arguments) -> Result<String, String> {
    let settings = Settings::builder().lenient(arguments.is_lenient).build();
    let settings = settings.map_err(|error| error.to_string())?;
    let options = Options::new().settings(settings).password(&arguments.password);
    let read = pdfbound_pdf_rs::text_with(&arguments.path, &options)
        .map_err(|error| format!("{}: {error}", error.outcome().code()))?;
    read.repairs.iter().for_each(|repair| eprintln!("repaired: {repair}"));
    read.omissions.iter().for_each(|omission| eprintln!("left out: {omission}"));
    Ok(read.value)
}

fn plain(arguments: &Arguments) -> Result<String, String> {
    let options = pdf::file::FileOptions::cached().password(arguments.password.as_bytes());
    let text = options
        .open(&arguments.path)
        .and_then(|file| plain::text(file.get_root(), &file.resolver()));
    text.map_err(|error| error.to_string().escape_debug().to_string())
}

/// A file must not be able to send commands to the terminal.
fn print(text: &str) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for character in text.chars() {
        match character {
            '\n' | ' '..='[' | ']'..='~' => out.write_all(&[character as u8])?,
            _ => write!(out, "{}", character.escape_debug())?,
        }
    }
    out.flush()
}

fn main() -> ExitCode {
    let Some(arguments) = arguments() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let text = if arguments.is_plain { plain(&arguments) } else { guarded(&arguments) };
    match text.and_then(|text| print(&text).map_err(|error| error.to_string())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
