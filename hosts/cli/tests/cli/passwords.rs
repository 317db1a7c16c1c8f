//! `--password` and `--password-file`.

use crate::run::{Saved, pdfbound, saved};
use pdfbound_fixtures::encrypt::{Encryptor, Scheme};

const USER: &str = "-pâss wörd ";

fn locked() -> Saved {
    saved(&Encryptor::new(Scheme::Aes256, USER.as_bytes(), b"owner").with_content("[]", b"text"))
}

#[test]
fn either_password_opens_a_file_from_a_flag_or_from_a_file() {
    let file = locked();
    let stream = || pdfbound("stream").arg(&file).words(5);
    for password in [USER, "owner"] {
        assert_eq!(stream().words("--password").arg(password).run().exits(0).text(), "text");
        for (front, back) in [("", ""), ("", "\n"), ("\u{feff}", "\r\n"), ("", "\nsecond line\n")] {
            let text = saved([front, password, back].concat().as_bytes());
            assert_eq!(stream().words("--password-file").arg(&text).run().exits(0).text(), "text");
        }
    }
}

#[test]
fn a_wrong_password_names_the_flag_and_is_never_printed() {
    let file = locked();
    for (command, number) in
        [("check --json", ""), ("stream", "5"), ("object", "1"), ("members", "5")]
    {
        let ran = pdfbound(command).arg(&file).words(number).words("--password hunter2").run();
        let ran = ran.exits(5).says(&["--password", "[unsupported]"]);
        assert!(![ran.text(), &ran.stderr].concat().contains("hunter2"), "{ran}");
    }
    let report = pdfbound("check --json").arg(&file).run().exits(5).line();
    assert_eq!([&report["encrypted"], &report["needs_password"]], [true, true]);
}

#[test]
fn a_password_file_that_cannot_be_used_says_why() {
    let check = || pdfbound("check").fixture("good-small.pdf").words("--password-file");
    check().arg("absent.txt").run().exits(2).says(&["--password-file absent.txt"]);
    let wide = saved(b"\xff\xfeo\0");
    check().arg(&wide).run().exits(2).says(&["UTF-16"]);
    check().arg(&wide).words("--password b").run().exits(2).says(&["either"]);
}
