//! Parsed values: exact, bounded, and the same wherever the object is.

use crate::common::{ROOT, check, data, handle, open, page};
use pdfbound::{Outcome, Settings};
use pdfbound_document::{Document, Reference, Value};
use pdfbound_fixtures::encode::{self, Shape};

fn name(text: &[u8]) -> Value {
    Value::Name(text.to_vec())
}

fn string(text: &[u8]) -> Value {
    Value::String(text.to_vec())
}

fn reference(number: u32, generation: u16) -> Value {
    Value::Reference(Reference { number, generation })
}

/// The answers are those of ISO 32000-1, 7.3.
fn spellings() -> Vec<(String, Value)> {
    let long = "n".repeat(100_000);
    let list = [
        ("null", Value::Null),
        ("true", Value::Boolean(true)),
        ("+17", Value::Integer(17)),
        ("-9223372036854775808", Value::Integer(i64::MIN)),
        ("9223372036854775808", Value::Real(9_223_372_036_854_775_808.0)),
        (&format!("{}42", "0".repeat(5000)), Value::Integer(42)),
        ("-.002", Value::Real(-0.002)),
        ("4.", Value::Real(4.0)),
        ("--5", Value::Real(-5.0)),
        ("1.25.3", Value::Real(1.25)),
        ("/A#20B#2f#", name(b"A B/#")),
        ("/", name(b"")),
        (&format!("/{long}"), name(long.as_bytes())),
        (r"(a(b)\)\\\n\053\53\0053\777\q)", string(b"a(b))\\\n++\x053\xffq")),
        ("(a\r\nb\rc\\\r\nd\\\ne)", string(b"a\nb\ncde")),
        ("(%not a comment)", string(b"%not a comment")),
        ("<90 1f\nA>", string(b"\x90\x1f\xa0")),
        ("12 3 R", reference(12, 3)),
        ("12%\n0R", reference(12, 0)),
        ("[1 2 3 0 R 4]", {
            let [one, two, four] = [1, 2, 4].map(Value::Integer);
            Value::Array(vec![one, two, reference(3, 0), four])
        }),
        ("<</A[[]]/B<<>>/A/C>>", {
            let nested = Value::Array(vec![Value::Array(vec![])]);
            let values = [nested, Value::Dictionary(vec![]), name(b"C")];
            Value::Dictionary([b"A", b"B", b"A"].map(Vec::from).into_iter().zip(values).collect())
        }),
    ];
    list.into_iter().map(|(text, value)| (text.to_owned(), value)).collect()
}

#[test]
fn values_are_exact_in_the_body_and_in_an_object_stream() {
    for (text, expected) in spellings() {
        let file = page().object(6, &text).packed(7, &[(8, &text)]).with_xref_stream(ROOT);
        let mut document = open(&file);
        for number in [6, 8] {
            assert!(document.value(number).unwrap() == expected, "{text:.40} in {number}");
            assert_eq!(document.text(number).unwrap().trim_ascii(), text.as_bytes());
        }
        assert_eq!(document.repairs(), []);
    }
}

/// The first read of an object is 2 KiB, so the padding moves its end through every byte.
#[test]
fn a_value_may_lie_across_two_reads() {
    let short = spellings().into_iter().filter(|(text, _)| text.len() < 100);
    let (texts, values): (Vec<_>, Vec<_>) = short.unzip();
    let text = format!("[{}]", texts.join(" "));
    for padding in 2030 - text.len()..2050 {
        let mut pdf = page();
        pdf.object(6, " ".repeat(70_000)).object(7, " ".repeat(padding) + &text);
        let file = pdf.object(8, " ".repeat(70_000)).with_table(ROOT);
        assert_eq!(open(&file).value(7).unwrap().as_array().unwrap(), values, "{padding}");
    }
}

#[test]
fn the_trailer_a_streams_dictionary_and_a_missing_object() {
    let file = page().with_table(ROOT);
    let mut document = open(&file);
    assert_eq!(*document.trailer().unwrap().get("Root"), reference(1, 0));
    assert_eq!(*document.value(5).unwrap().get("Filter"), name(b"FlateDecode"));
    assert_eq!(document.value(99).unwrap(), Value::Null);
}

#[test]
fn a_value_is_bounded_in_size_and_depth() {
    let settings = Settings::builder().max_object(100_000).build().unwrap();
    for (text, expected) in [
        (format!("[{}]", "0 ".repeat(5000)), Outcome::Ok),
        (format!("[{}]", "0 ".repeat(10_000)), Outcome::ObjectSizeLimit),
        (format!("({})", "a".repeat(300_000)), Outcome::Ok),
        (format!("({})", "a".repeat(500_000)), Outcome::ObjectSizeLimit),
        ("[".repeat(500) + &"]".repeat(500), Outcome::Ok),
        ("[".repeat(501) + &"]".repeat(501), Outcome::StructureLimit),
    ] {
        let file = page().object(6, &text).with_table(ROOT);
        let value = Document::open(&file[..], handle(settings)).unwrap().value(6);
        assert_eq!(value.map_or_else(|error| error.outcome(), |_| Outcome::Ok), expected);
    }
}

#[test]
fn a_key_counts_however_long_its_spelling() {
    let escaped = |text: &str| text.bytes().map(|byte| format!("#{byte:02x}")).collect::<String>();
    let rows = encode::png(b"two rows", Shape { colors: 1, bits: 8, columns: 4 }, |_| 2);
    let entries = format!(
        "/{} /{} /{} << /{} {}12 /Columns 4 >>",
        escaped("Filter"),
        escaped("FlateDecode"),
        escaped("DecodeParms"),
        escaped("Predictor"),
        "0".repeat(100),
    );
    let file = page().stream(5, &entries, &encode::zlib(&rows)).with_table(ROOT);
    assert_eq!(data(&mut open(&file), 5).unwrap(), b"two rows");
}

#[test]
fn a_long_token_that_is_not_needed_is_stepped_over() {
    for (front, letter) in [("/K /", "a"), ("/K 0.", "1"), ("/", "k")] {
        let entries = format!(
            "{front}{} {} /Filter /AHx",
            letter.repeat(1 << 20),
            &"1"[..usize::from(front == "/")]
        );
        let file = page().stream(6, &entries, b"6869").with_table(ROOT);
        assert_eq!(data(&mut open(&file), 6).unwrap(), b"hi");
        assert_eq!(check(&file).error(), None);
    }
}
