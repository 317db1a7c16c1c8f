//! The bytes that a producer may have made of a password.
//!
//! The standard asks for PDFDocEncoding up to revision 4, and for SASLprep and UTF-8 after it.
//! Many producers hash whatever their platform gave them. A password in any other code page
//! works if the caller passes it in that code page.

use stringprep::tables::{commonly_mapped_to_nothing, non_ascii_space_character};
use unicode_normalization::UnicodeNormalization;

/// PDFDocEncoding from 0x18 and from 0x80 (ISO 32000-2, D.2). Elsewhere it is Latin-1. A NUL marks
/// a code with no character.
const PDF_DOC: &[(u8, &str)] = &[(0x18, "˘ˇˆ˙˝˛˚˜"), (0x80, "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\0€")];
/// Where Windows-1252 is not Latin-1.
const WINDOWS: &[(u8, &str)] = &[(0x80, "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ")];

/// What to try for `typed`, each once, and cut to the length that counts. The empty password is
/// always among them.
pub(super) fn spellings(typed: &[u8], revision: i64) -> Vec<Vec<u8>> {
    let text = match std::str::from_utf8(typed) {
        Ok(text) => text.to_owned(),
        Err(_) => typed.iter().copied().map(char::from).collect(),
    };
    let prepared = prepare(&text);

    let mut candidates = vec![typed.to_vec(), prepared.as_bytes().to_vec()];
    if revision <= 4 {
        for text in [text.as_str(), &prepared] {
            candidates.extend(single_bytes(text, PDF_DOC));
            candidates.extend(single_bytes(text, WINDOWS));
        }
        // A producer in Java or JavaScript may keep the low byte of each UTF-16 unit.
        candidates.push(text.encode_utf16().map(|unit| unit as u8).collect());
    }
    candidates.push(Vec::new());

    let mut distinct = Vec::new();
    for mut candidate in candidates {
        candidate.truncate(if revision <= 4 { 32 } else { 127 });
        if !distinct.contains(&candidate) {
            distinct.push(candidate);
        }
    }
    distinct
}

/// What SASLprep makes of `text` (RFC 4013, 2.1 and 2.2). It also joins an accent to its letter, where
/// the keyboard gave them apart. Its other steps only refuse passwords, and need large tables.
fn prepare(text: &str) -> String {
    let spaced = |character| if non_ascii_space_character(character) { ' ' } else { character };
    let kept = |&character: &char| !commonly_mapped_to_nothing(character);
    text.chars().map(spaced).filter(kept).nfkc().collect()
}

/// `text` in the encoding that is Latin-1 but for `runs`, if it has all of its characters.
fn single_bytes(text: &str, runs: &[(u8, &str)]) -> Option<Vec<u8>> {
    let in_runs = |character: char| {
        runs.iter().find_map(|(first, run)| {
            let index = run.chars().position(|other| other == character)?;
            Some(first + index as u8)
        })
    };
    text.chars()
        .map(|character| u8::try_from(character).ok().or_else(|| in_runs(character)))
        .collect()
}
