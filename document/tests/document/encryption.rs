//! Promise 20, on files from the fixtures' own encryptor.

use crate::common::*;
use pdfbound::objects::Access;
use pdfbound::{Outcome, Settings};
use pdfbound_document::{Advice, CheckOptions, Document, Error};
use pdfbound_fixtures::encrypt::{Encryptor, Scheme};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::{Random, encode, honest};

#[test]
fn streams_and_strings_open_with_either_password_or_the_empty_one() {
    let payload = Random(1).bytes(100_000);
    for scheme in Scheme::ALL {
        for (user, given) in [("", ""), ("", "unneeded"), ("user", "user"), ("user", "owner")] {
            let keys = Encryptor::new(scheme, user.as_bytes(), b"owner");
            let file = keys.with_content("/FlateDecode", &encode::zlib(&payload));
            let mut document =
                Document::open_with_password(&file[..], handle(small()), given.as_bytes()).unwrap();
            assert!(document.is_encrypted());
            assert!(data(&mut document, 5).unwrap() == payload);
            assert_eq!(
                document.value(6).unwrap().get("Title").as_string(),
                Some(&b"Encrypted"[..])
            );
            assert_eq!(document.handle().budget().decoded_bytes(), 100_000);
        }
    }
}

#[test]
fn a_missing_or_wrong_password_is_asked_for_and_never_shown() {
    for scheme in Scheme::ALL {
        let file = Encryptor::new(scheme, b"user", b"owner").with_content("[]", b"text");
        for given in ["", "hunter2"] {
            let (handle, given) = (handle(small()), given.as_bytes());
            let report = pdfbound_document::check(&file, &handle, given, CheckOptions::default());
            assert_eq!(report.outcome(), Outcome::Unsupported);
            assert!(report.encrypted && report.needs_password());
            assert_eq!(report.advice(), Some(Advice::Password));
            assert!(!format!("{report:?}").contains("hunter2"));
            let opened = Document::open_with_password(&file[..], handle, given);
            assert!(matches!(opened, Err(Error::NeedsPassword)));
        }
    }
}

#[test]
fn an_encrypted_stream_is_bounded_like_any_other() {
    for scheme in Scheme::ALL {
        let file = Encryptor::new(scheme, b"", b"owner").with_content("/FlateDecode", &bomb());
        for file in [replaced(&file, "startxref", "startxxxx"), file] {
            assert_eq!(check(&file).outcome(), Outcome::DecodedSizeLimit);
        }
    }
}

#[test]
fn the_index_resumes_in_an_encrypted_container_with_or_without_a_table() {
    let mut random = Random(7);
    let members: Vec<_> = (10..1010).map(|n| (n, honest::content(2000, &mut random))).collect();
    let (body, first) = pdf::container(&members);
    let (raw, numbers) = (encode::zlib(&body), Vec::from_iter(10..1010));
    let settings = Settings::builder().index_memory(1 << 20).build().unwrap();
    for scheme in Scheme::ALL {
        let (keys, mut pdf) = (Encryptor::new(scheme, b"", b"owner"), Pdf::with_page("[]"));
        pdf.packed_raw(6, &numbers, first, FLATE, &keys.stream(6, &raw));
        let file = pdf.with_xref_stream(&format!("{ROOT} {}", keys.trailer()));
        for file in [replaced(&file, "startxref", "startxxxx"), file] {
            let mut document = Document::open(&file[..], handle(settings)).unwrap();
            for (number, bytes) in [999, 0, 500, 998, 250].map(|place| &members[place]) {
                let object = document.object(*number).unwrap();
                assert_eq!((&object.bytes, object.access), (bytes, Some(Access::Resumed)));
            }
        }
    }
}

#[test]
fn what_the_standard_leaves_in_the_clear_is_not_decrypted() {
    let (keys, mut pdf) = (Encryptor::new(Scheme::Aes128, b"", b"owner"), Pdf::with_page("[]"));
    let signature =
        format!("<</ByteRange[0 1]/Contents<{}>/M{}>>", "41".repeat(32), keys.string(6, b"now"));
    pdf.object(6, signature).object(7, keys.dictionary());
    for (number, entries) in
        [(8, "/Filter/Crypt"), (9, "/Filter[/Crypt]/DecodeParms[<</Name/Identity>>]")]
    {
        pdf.stream(number, entries, b"clear");
    }
    let (body, first) = pdf::container(&[(11, "(member)")]);
    pdf.packed_raw(10, &[11], first, "", &keys.stream(10, &body));
    let file = pdf.with_xref_stream(&format!("{ROOT} /Encrypt 7 0 R {}", keys.id()));
    let mut document = open(&file);
    let signature = document.value(6).unwrap();
    assert_eq!(signature.get("Contents").as_string(), Some(&[b'A'; 32][..]));
    assert_eq!(signature.get("M").as_string(), Some(&b"now"[..]));
    let (key, bytes) = &keys.strings[0];
    assert_eq!(document.value(7).unwrap().get(key).as_string(), Some(&bytes[..]));
    assert_eq!([8, 9].map(|number| data(&mut document, number).unwrap()), [b"clear"; 2]);
    assert_eq!(document.value(11).unwrap().as_string(), Some(&b"member"[..]));
}

#[test]
fn a_dictionary_that_nothing_uses_is_no_encryption() {
    let unused = Encryptor::new(Scheme::Aes256, b"", b"owner").dictionary();
    for trailer in [ROOT, "/Root 1 0 R /Encrypt 99 0 R", "/Root 1 0 R /Encrypt null"] {
        let file = page().object(6, &unused).with_table(trailer);
        for file in [replaced(&file, "startxref", "startxxxx"), file] {
            let mut document = open(&file);
            assert!(!document.is_encrypted());
            assert_eq!(data(&mut document, 5).unwrap(), b"payload");
        }
    }
}

#[test]
fn an_unknown_handler_is_named_and_needs_no_password() {
    let file =
        page().object(6, "<</Filter/Adobe.PubSec/V 4>>").with_table("/Root 1 0 R/Encrypt 6 0 R");
    let report = check(&file);
    assert_eq!((report.outcome(), report.needs_password()), (Outcome::Unsupported, false));
    assert!(report.error().unwrap().contains("Adobe.PubSec"));
}
