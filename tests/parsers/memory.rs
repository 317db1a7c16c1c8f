//! Files that ask much of a host, under an allocator that counts.

use crate::host;
use cap::Cap;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::encode::zlib;
use pdfbound_fixtures::pdf::{Pdf, with_content};

/// Its own limit turns a runaway into an abort, and spares the machine.
#[global_allocator]
static ALLOCATOR: Cap<std::alloc::System> = Cap::new(std::alloc::System, 1 << 30);

const MAX_MEMORY: u64 = 32 << 20;
/// What the reader, the scanner and this test hold besides.
const SLACK: u64 = 16 << 20;

pub const IDENTITY: &str = "1 beginbfrange <0000> <FFFF> <0000> endbfrange";

pub fn map(entries: &str) -> Vec<u8> {
    let text = format!(
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /A def\n\
         1 begincodespacerange <0000> <FFFF> endcodespacerange\n{entries}\n\
         endcmap CMapName currentdict /CMap defineresource pop end end\n"
    );
    zlib(text.as_bytes())
}

/// A page that shows `string` in each of `count` fonts. Font `n` has the map `entries(n)`.
pub fn with_fonts(count: u32, string: &str, entries: impl Fn(u32) -> String) -> Vec<u8> {
    let (mut pdf, mut names, mut content) = (Pdf::with_page("5 0 R"), String::new(), String::new());
    for n in 0..count {
        let (font, stream) = (6 + 2 * n, 7 + 2 * n);
        let text = "/Type /Font /Subtype /Type0 /BaseFont /F /Encoding /Identity-H";
        pdf.object(font, format!("<< {text} /ToUnicode {stream} 0 R >>"));
        pdf.stream(stream, "/Filter /FlateDecode", &map(&entries(n)));
        names += &format!("/F{n} {font} 0 R ");
        content += &format!("/F{n} 1 Tf {string} Tj\n");
    }
    let page = "/Type /Page /Parent 2 0 R /Contents 5 0 R";
    pdf.object(3, format!("<< {page} /Resources << /Font << {names} >> >> >>"));
    pdf.stream(5, "/Filter /FlateDecode", &zlib(content.as_bytes())).with_table("/Root 1 0 R")
}

fn content(parts: &[(&str, usize)]) -> Vec<u8> {
    let text: String = parts.iter().map(|(part, times)| part.repeat(*times)).collect();
    with_content("/FlateDecode", &zlib(text.as_bytes()))
}

/// Each takes one host or both far past `MAX_MEMORY`, unless it is priced.
fn costly_files() -> Vec<(&'static str, Vec<u8>)> {
    let long = "4E00".repeat(256);
    let splits: String = (0..3000).map(|n| format!("<{:04X}> <0041>\n", 2 * n + 1)).collect();
    let split_array = format!(
        "1 beginbfrange <0000> <FFFF> [{}] endbfrange 1 beginbfchar\n{splits} endbfchar",
        "<0041> ".repeat(3000)
    );
    let wide: String =
        (0..256).map(|n| format!("<{n:02X}00> <{n:02X}FF> <{}>\n", long.repeat(2))).collect();
    let mut objects = Pdf::with_page("[]");
    let members: Vec<_> = (6..206).map(|n| (n, format!("[{}]", "/".repeat(10_000)))).collect();
    objects.packed(5, &members);
    vec![
        ("operations", content(&[("q Q ", 1 << 20)])),
        ("text operations", content(&[("/F1 1 Tf ", 1), ("()Tj", 4 << 20)])),
        ("operands", content(&[("/", 2 << 20), (" Tj", 1)])),
        ("arrays", content(&[("[", 1), ("[1]", 1 << 19), ("] TJ", 1)])),
        ("operations in a string", content(&[("<", 1), (" q", 1 << 20), ("> Tj", 1)])),
        ("one long token", content(&[("(", 1), ("a", 6 << 20), (") Tj", 1)])),
        (
            "maps",
            with_fonts(20, "<0041>", |n| IDENTITY.replace("<0000> e", &format!("<{n:04}> e"))),
        ),
        ("long strings", with_fonts(1, "<0041>", |_| format!("1 beginbfrange\n{wide} endbfrange"))),
        (
            "literal strings",
            with_fonts(40, "<0041>", |_| {
                format!("1 beginbfrange <00> <FF> ({}\\0) endbfrange", "N".repeat(8191))
            }),
        ),
        ("split array", with_fonts(1, "<0041>", |_| split_array.clone())),
        (
            "multiplied text",
            with_fonts(1, &format!("({})", "A".repeat(200_000)), |_| {
                format!("1 beginbfchar <4141> <{long}> endbfchar")
            }),
        ),
        ("objects", objects.with_xref_stream("/Root 1 0 R")),
    ]
}

/// Requires `call` to end each file well or at a limit, within the bound. The caller must be the
/// only test of its program.
pub fn each_stays_in_bounds(call: impl Fn(&[u8], &host::Options) -> Result<(), host::Error>) {
    let options = options();
    for (name, file) in costly_files() {
        let outcome = call(&file, &options).map_or_else(|error| error.outcome(), |()| Outcome::Ok);
        assert!(outcome == Outcome::Ok || outcome.is_limit(), "{name}: {outcome:?}");
        let peak = ALLOCATOR.max_allocated() as u64;
        assert!(peak < MAX_MEMORY + SLACK, "{name}: the peak was {peak} bytes");
    }
}

fn options() -> host::Options {
    host::Options::new().settings(Settings::builder().max_memory(MAX_MEMORY).build().unwrap())
}

/// Text stays in bounds, and honest files that are as large pass.
pub fn check_text() {
    each_stays_in_bounds(|file, options| host::text_with(file, options).map(drop));
    let text = |file| host::text_with(file, &options()).map(|read| read.value);

    assert_eq!(
        text(with_fonts(200, "<0041>", |_| IDENTITY.into())).unwrap().replace('\n', ""),
        "A".repeat(200)
    );
    let refusal = text(content(&[("/", 2 << 20), (" Tj", 1)])).unwrap_err();
    assert_eq!(refusal.outcome(), Outcome::StructureLimit);
    assert!(refusal.to_string().contains("max_memory"), "{refusal}");
}
