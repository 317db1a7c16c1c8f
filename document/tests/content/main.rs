//! Content streams. Expected places and sizes are those that the content was built with.

mod properties;
mod scanner;

use pdfbound::Budget;
use pdfbound_fixtures::{Random, encode};

/// Pixels that hold a convincing end of the image, and then the start of a string.
const PIXELS: &[u8] = b"\x80 EI Q 1 0 0 1 0 0 cm (\x81\x82";

const JPEG: &[u8] =
    b"\xff\xd8\xff\xc0\0\x0b\x08\0\x05\0\x07\x01\x01\x11\0\xff\xfe\0\x08\xff\xd9 EI \
    \xff\xda\0\x08\x01\x01\0\0\x3f\0 EI Q \xff\0\xff\xd9";

fn image(entries: &str, data: &[u8]) -> Vec<u8> {
    [b"BI ", entries.as_bytes(), b" ID ", data, b"\nEI"].concat()
}

/// Zlib data that shows `data` as it is.
fn stored(data: &[u8]) -> Vec<u8> {
    let len = data.len() as u16;
    let sum = pdfbound_fixtures::deflate::adler32(data, 0, 0);
    [&[0x78, 1, 1][..], &len.to_le_bytes(), &(!len).to_le_bytes(), data, &sum].concat()
}

/// The entries and data of an image of each kind whose end is known without a search.
fn sound_images() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("/W 25/H 1/BPC 8/CS/G", PIXELS.to_vec()),
        ("/Width 5/Height 5/BitsPerComponent 8/ColorSpace[/I/RGB 1(ID EI )]", PIXELS.to_vec()),
        ("/W 33/H 5/IM true", PIXELS.to_vec()),
        ("/W 25/H 1/BPC 8/CS/Cs1", PIXELS.repeat(3)),
        ("/W 2/H 1/BPC 8/CS/Cs1", vec![0; 8]),
        ("/L 25/F/Unknown", PIXELS.to_vec()),
        ("/F/Fl/DP<</Predictor 12/Columns 4>>", stored(PIXELS)),
        ("/F[/A85/Fl]", encode::ascii85(&encode::zlib(PIXELS))),
        ("/F/A85", b"87c\nEI Q\n87cU~>".to_vec()),
        ("%/A85\n/F/AHx", encode::hex(PIXELS)),
        ("/#46/LZW/DP<</EarlyChange 0>>", encode::lzw(&Random(1).bytes(900), false)),
        ("/Filter/RunLengthDecode", encode::run_length(PIXELS)),
        ("/F/DCT", JPEG.to_vec()),
        ("/F/CCF/DP<</K -1/Columns 8>>", b"\xff\0\x10\x01".to_vec()),
        ("/F[/CCF]/DP[<</K -1/Rows 9/EndOfBlock false>>]", b"\xff\x80".to_vec()),
    ]
}

#[test]
fn properties_hold_on_damaged_content() {
    let mut parts: Vec<Vec<u8>> =
        sound_images().iter().map(|(entries, data)| image(entries, data)).collect();
    let words = "BI ID EI ( ) % \n \r\n [ ] << >> < > \\ /F /W /L 9 -1.5 R true Q /Fl /RL";
    parts.extend(words.split(' ').map(Vec::from));
    let mut random = Random(5);
    for _ in 0..5000 {
        let mut bytes = random.bytes(1);
        for _ in 0..random.below(12) {
            bytes.extend(&parts[random.below(parts.len() as u64) as usize]);
            bytes.extend((random.below(4) > 0).then_some(b' '));
        }
        for _ in 0..random.below(4) {
            let at = random.below(bytes.len() as u64) as usize;
            bytes[at] = random.below(256) as u8;
        }
        properties::check(&bytes);
    }
}

#[test]
fn content_as_long_as_the_byte_limit_passes() {
    let mebibyte = pdfbound_fixtures::honest::content(1 << 20, &mut Random(6));
    let allowance = Budget::new(0).with_work_limit(2 * mebibyte.len() as u64);
    assert!(properties::scan(&mebibyte, 1 << 16, &allowance).unwrap().operations.len() > 10_000);
}
