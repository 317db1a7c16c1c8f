//! The calls that need no gate.

use crate::common::*;
use host::Options;
use pdfbound::{Handle, Outcome, Settings};
use pdfbound_fixtures::pdf::{Pdf, showing, with_content};
use pdfbound_fixtures::shared::{self, Answers};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/parsers/encrypted");

#[test]
fn a_path_bytes_or_a_file_will_do() {
    let path = format!("{FOLDER}/good-rc4.pdf");
    let (bytes, file) = (std::fs::read(&path).unwrap(), std::fs::File::open(&path).unwrap());
    for read in [host::text(&path), host::text(&bytes[..]), host::text(&file), host::text(bytes)] {
        assert_eq!(read.unwrap().value, "Sealed\n");
    }
    let missing = host::text("no such file.pdf").unwrap_err();
    assert_eq!(missing.outcome(), Outcome::IoError);
    assert!(missing.to_string().contains("no such file.pdf"), "{missing}");
}

#[test]
fn either_password_opens_a_file() {
    let file = encrypted("good-password");
    assert!(host::text(&file).unwrap_err().needs_password());
    let with = |password| host::text_with(&file, &Options::new().password(password));
    assert!(with("wrong").unwrap_err().needs_password());
    assert_eq!(with("user").unwrap().value, "Sealed\n");
    assert_eq!(with("owner").unwrap().value, "Sealed\n");
    assert!(!format!("{:?}", Options::new().password("user")).contains("117"));
}

#[test]
fn damage_is_repaired_and_reported() {
    let file = with_content("/FlateDecode", &with_wrong_checksum(&showing("Page")));
    let read = host::text(file).unwrap();
    assert_eq!((read.outcome(), read.is_complete()), (Outcome::Repaired, false));
    assert_eq!(read.value, "Page\n");

    let raw = pdfbound_fixtures::encode::zlib(&showing("Page"));
    let read = host::text(with_content("/FlateDecode", &raw[..raw.len() - 4])).unwrap();
    assert_eq!((read.outcome(), read.is_complete()), (Outcome::Repaired, true));
    let read = host::text(with_content("/FlateDecode", &raw[..raw.len() / 2])).unwrap();
    assert!(!read.is_complete());
}

#[test]
fn only_lenient_mode_goes_past_a_stream_that_is_beyond_repair() {
    let file = Pdf::with_page("[5 0 R 6 0 R]")
        .stream(5, "/Filter /FlateDecode", b"\xff\xff\xff")
        .stream(6, "", &showing("Rest"))
        .with_table("/Root 1 0 R");
    assert_eq!(host::text(&file).unwrap_err().outcome(), Outcome::Damaged);
    let read = host::text_with(&file, &Options::new().settings(lenient())).unwrap();
    assert_eq!((read.value.as_str(), left_out(&read)), ("Rest\n", vec![5]));
}

#[test]
fn a_handle_is_charged_and_can_cancel() {
    let (file, handle) = (with_content("[]", &showing("Page")), Handle::new(Settings::default()));
    let options = Options::new().handle(handle.clone());
    host::text_with(&file, &options).unwrap();
    assert_eq!(handle.budget().decoded_bytes(), showing("Page").len() as u64);
    handle.cancel();
    assert_eq!(host::text_with(&file, &options).unwrap_err().outcome(), Outcome::Cancelled);
}

#[test]
fn the_shared_files_have_their_words() {
    assert_words(shared::documents("text"));
}

#[shared::test]
fn the_large_shared_files_have_their_words() {
    assert_words(shared::large_documents("text"));
}

fn assert_words(files: Answers) {
    for (path, answers) in files {
        let text = host::text(&path).unwrap().value;
        if let Some(words) = answers["words"].as_str() {
            assert!(text.split_whitespace().eq(words.split_whitespace()), "{path:?}");
        }
    }
}

#[test]
fn encrypted_and_brotli_files_have_the_text_of_the_plain_one() {
    let files = shared::documents("structure");
    let named = |start: &'static str| {
        let paths = files.iter().map(|(path, _)| path);
        paths.filter(move |path| path.file_name().unwrap().to_str().unwrap().starts_with(start))
    };
    for plain in named("stream-crlf") {
        let expected = host::text(plain).unwrap().value;
        assert!(expected.len() > 1);
        let brotli = named("filter-brotli").filter(|_| cfg!(feature = "brotli"));
        for path in named("encrypt-").chain(brotli) {
            assert_eq!(host::text(path).unwrap().value, expected, "{path:?}");
        }
    }
}
