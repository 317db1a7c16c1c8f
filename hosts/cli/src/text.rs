//! Text that goes to people and to JSON.

use serde::Serialize;
use std::io::{self, Write};
use std::path::Path;

/// A path with anything escaped that could steer a terminal or forge a line.
pub fn path(path: &Path) -> String {
    let shown = |c: char| match c {
        '\\' | '\'' | '"' | '\u{300}'..='\u{36f}' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    path.to_string_lossy().chars().map(shown).collect()
}

pub fn hex(bytes: &[u8]) -> String {
    let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn json_line(to: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *to, line)?;
    to.write_all(b"\n")
}

/// Writes a line to stderr. There is nowhere to report it if that fails.
pub fn say(line: impl std::fmt::Display) {
    let _ = io::stderr().write_all(format!("pdfbound: {line}\n").as_bytes());
}
