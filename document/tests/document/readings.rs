//! What producers encrypt in different ways: metadata, and anything under a short key.

use crate::common::*;
use pdfbound::Outcome;
use pdfbound_fixtures::encrypt::{Encryptor, Scheme};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::{Random, encode};

const XMP: &str = "<?xpacket begin='\u{feff}' id='W5M0MpCehiHzreSzNTczkc9d'?><x:xmpmeta/>";
const METADATA: &str = "/Type /Metadata /Subtype /XML";

/// Stream 6 is the catalog's metadata, and stream 7 is some other.
fn with_metadata(keys: &Encryptor, flag: &str, filter: &str, raw: [Vec<u8>; 2]) -> Vec<u8> {
    let dictionary = keys.dictionary().replace("/Standard", &format!("/Standard {flag}"));
    let entries = format!("{METADATA} {filter}");
    Pdf::with_page("[]")
        .object(1, "<< /Type /Catalog /Pages 2 0 R /Metadata 6 0 R >>")
        .stream(6, &entries, &raw[0])
        .stream(7, &entries, &raw[1])
        .with_table(&format!("{ROOT} /Encrypt {dictionary} {}", keys.id()))
}

#[test]
fn metadata_is_read_whether_it_is_encrypted_or_not() {
    let utf16: Vec<u8> = XMP.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let mut files = Scheme::ALL.map(|scheme| (scheme, "")).to_vec();
    // The flag has no part in the key of this revision.
    files.push((Scheme::Aes256, "/EncryptMetadata false"));
    for (scheme, flag) in files {
        let keys = Encryptor::new(scheme, b"", b"owner");
        for xmp in [XMP.as_bytes(), &utf16, b"<x:xmpmeta/>"] {
            for (filter, encoded) in [("", xmp.to_vec()), (FLATE, encode::zlib(xmp))] {
                let sealed = [6, 7].map(|number| keys.stream(number, &encoded));
                for raw in [sealed, [encoded.clone(), encoded.clone()]] {
                    let file = with_metadata(&keys, flag, filter, raw);
                    for number in [6, 7] {
                        assert_eq!(
                            data(&mut open(&file), number).unwrap(),
                            xmp,
                            "{scheme:?} {flag}"
                        );
                    }
                    assert_eq!(check_with(&file, small(), upload()).outcome(), Outcome::Ok);
                }
            }
        }
    }
}

#[test]
fn only_the_catalogs_metadata_is_exempt_where_the_data_does_not_tell() {
    let (keys, binary) = (Encryptor::new(Scheme::Aes256, b"", b"owner"), Random(3).bytes(96));
    for (flag, of_catalog) in
        [("/EncryptMetadata false", binary.clone()), ("", keys.stream(6, &binary))]
    {
        let file = with_metadata(&keys, flag, "", [of_catalog, keys.stream(7, &binary)]);
        for number in [6, 7] {
            assert_eq!(data(&mut open(&file), number).unwrap(), binary, "{flag} {number}");
        }
    }
}

#[test]
fn an_upload_is_ambiguous_if_metadata_expands_in_the_reading_that_is_not_taken() {
    let keys = Encryptor::new(Scheme::Aes256, b"", b"owner");
    // As it is stored, the vector begins a sound zlib stream. Decrypted, the rest is the bomb.
    let vector: [u8; 16] = *[encode::zlib(b"<x/>"), vec![0; 16]].concat().first_chunk().unwrap();
    let mut front = bomb();
    let random = keys.stream(7, b"");
    for (byte, (new, old)) in front.iter_mut().zip(vector.iter().zip(random)) {
        *byte ^= new ^ old;
    }
    let raw = [&vector, &keys.stream(7, &front)[16..]].concat();
    let file = with_metadata(&keys, "", FLATE, [Vec::new(), raw.clone()]);
    assert_eq!(check_with(&file, small(), upload()).outcome(), Outcome::DecodedSizeLimit);
    let as_catalogs = replaced(
        &with_metadata(&keys, "/EncryptMetadata false", FLATE, [Vec::new(), raw]),
        "/Metadata 6",
        "/Metadata 7",
    );
    assert_eq!(data(&mut open(&as_catalogs), 7).unwrap(), b"<x/>");
    assert_eq!(check_with(&as_catalogs, small(), upload()).outcome(), Outcome::Ambiguous);
}

#[test]
fn a_short_key_is_found_whether_it_is_padded_or_not() {
    let (content, binary) = (pdf::showing("Short"), Random(5).bytes(5000));
    for is_padded in [false, true] {
        let keys = Encryptor::with_short_crypt_filter(is_padded);
        for (filter, raw, plain) in [
            ("[]", content.clone(), &content),
            ("/FlateDecode", encode::zlib(&content), &content),
            ("/FlateDecode", encode::zlib(&binary), &binary),
            ("/LZWDecode", encode::lzw(&content, true), &content),
            ("/ASCII85Decode", encode::ascii85(&content), &content),
        ] {
            let file = keys.with_content(filter, &raw);
            for file in [replaced(&file, "startxref", "startxxxx"), file] {
                let mut document = open(&file);
                assert!(data(&mut document, 5).unwrap() == *plain, "{is_padded} {filter}");
                let title = document.value(6).unwrap();
                assert_eq!(title.get("Title").as_string(), Some(&b"Encrypted"[..]));
                assert_eq!(check_with(&file, small(), upload()).error(), None);
            }
        }
    }
}

#[test]
fn an_upload_is_refused_if_a_stream_expands_under_the_other_form_of_a_short_key() {
    for is_padded in [false, true] {
        let [ours, theirs] = [is_padded, !is_padded].map(Encryptor::with_short_crypt_filter);
        let file = Pdf::with_page("5 0 R")
            .stream(5, FLATE, &ours.stream(5, &encode::zlib(b"payload")))
            .stream(6, FLATE, &theirs.stream(6, &bomb()))
            .with_table(&format!("{ROOT} {}", ours.trailer()));
        assert_eq!(check(&file).outcome(), Outcome::Damaged);
        assert_eq!(check_with(&file, small(), upload()).outcome(), Outcome::Damaged);
    }
}
