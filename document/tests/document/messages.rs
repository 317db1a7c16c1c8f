//! A limit's message gives the setting that tripped, its value and the object.

use crate::common::*;
use pdfbound::limits::SettingsBuilder;
use pdfbound::outcomes::Setting;
use pdfbound::{Gate, Settings};
use pdfbound_document::{Advice, Document, Error};

type Call = fn(&mut Document<&[u8]>) -> Result<(), Error>;

fn file() -> Vec<u8> {
    let image = "/Subtype/Image/Width 100/Height 100/BitsPerComponent 8/ColorSpace/DeviceGray";
    let long = format!("({})", "x".repeat(200_000));
    let mut pdf = page();
    pdf.stream(6, FLATE, &bomb())
        .stream(7, image, b"")
        .packed(8, &[(9, &long)])
        .object(10, "(text)");
    pdf.with_xref_stream(ROOT)
}

#[test]
fn each_call_names_the_setting_its_value_and_the_object() {
    let hold: Call = |document| data(document, 6).map(drop);
    let count: Call = |document| document.stream(6).and_then(|found| document.count(&found).result);
    let image: Call =
        |document| document.stream(7).and_then(|found| document.image(&found)).map(drop);
    let member: Call = |document| document.object(9).map(drop);
    let batch: Call = |document| document.objects(&[9]).remove(0).map(drop);
    let value: Call = |document| document.value(9).map(drop);
    let text: Call = |document| document.text(10).map(drop);
    let with = Settings::builder();
    let cases: [(SettingsBuilder, &[Call], u32, &str); 7] = [
        (
            with.max_decoded(1 << 20),
            &[hold, count],
            6,
            "max_decoded, which is 1 MiB (1048576 bytes)",
        ),
        (with.max_stream(1000), &[hold], 6, "max_stream, which is 1000 bytes"),
        (with.max_image(9999), &[image], 7, "max_image, which is 9999 bytes"),
        (with.max_decoded(70_000), &[member, batch, value], 9, "max_decoded, which is 70000 bytes"),
        (with.max_lookup(70_000), &[member, batch, value], 9, "max_lookup, which is 70000 bytes"),
        (
            with.max_object(2048),
            &[member, batch, value],
            9,
            "max_object, which is 2 KiB (2048 bytes)",
        ),
        (with.max_object(1), &[text], 10, "max_object, which is 1 byte"),
    ];
    let file = file();
    for (builder, calls, object, setting) in cases {
        for call in calls {
            let mut document = Document::open(&file[..], handle(builder.build().unwrap())).unwrap();
            let error = call(&mut document).unwrap_err();
            // What a gate reports says as much as the error itself.
            document.handle().latch(error.limit().unwrap());
            let latched = document.handle().budget().check().unwrap_err();
            for message in [error.to_string(), latched.to_string()] {
                assert!(message.starts_with(&format!("object {object}: ")), "{message}");
                assert!(message.ends_with(&format!("; raise {setting}")), "{message}");
            }
        }
    }
}

#[test]
fn a_report_gives_advice_as_data_and_a_host_spells_it() {
    let mut report = check(&file());
    let error = report.error().unwrap();
    assert!(error.starts_with("object 6: filter 1 (FlateDecode), byte "), "{error}");
    assert!(error.ends_with("raise max_decoded, which is 1 MiB (1048576 bytes)"));
    assert_eq!(report.advice(), Some(Advice::Raise(Setting::MaxDecoded, 1 << 20)));
    report.respell(|_| "TheLimit");
    assert_eq!(report.error().unwrap(), error.replace("max_decoded", "TheLimit"));
}

#[test]
fn a_deadline_names_the_timeout() {
    for (millis, shown) in [(3_600_000, "3600 s"), (3_600_025, "3600.025 s")] {
        let timeout = std::time::Duration::from_millis(millis);
        let permit = Gate::new(Settings::builder().timeout(timeout).build().unwrap()).acquire();
        permit.ticket().expire();
        let message = permit.run(|_| ()).unwrap_err().to_string();
        assert_eq!(message, format!("the deadline passed; raise timeout, which is {shown}"));
    }
}
