//! Flags and their values, as people type them.

use crate::run::{pdfbound, saved};
use pdfbound_fixtures::encode::{self, Shape};
use pdfbound_fixtures::pdf;

#[test]
fn a_value_out_of_range_names_the_flag_and_the_range() {
    for (command, flag, values, range) in [
        ("check", "--max-decoded", &["65535", "0", "64KB"][..], "64 KiB or more"),
        ("check", "--max-object", &["0"], "1 byte or more"),
        ("check", "--timeout", &["0", "0.0", "-1", "-0.5", "nan"], "above 0"),
        ("check", "--jobs", &["0", "65", "-1", "1.5", "99999999999999999999"], "from 1 to 64"),
        ("check", "--max-decoded", &["-1", "-1MiB", "lots", "1,5GiB"], "such as"),
        ("object", "--index-memory", &["-1", "-8MiB"], "such as"),
        ("object --in 6", "--index", &["-1", "first"], "0 or more"),
        ("object", "--in", &["-1", "4294967296"], "from 0 to 4294967295"),
    ] {
        for value in values {
            let ran = pdfbound(command).words(flag).arg(value).words("a.pdf 1").run();
            assert_eq!(ran.exits(2).says(&[flag, range]).stdout, b"");
        }
    }
}

#[test]
fn the_ends_of_each_range_are_accepted() {
    for options in [
        "--max-decoded 65536 --max-object 1 --jobs 1",
        "--max-decoded 18446744073709551615 --max-object 18446744073709551615 --jobs 64",
        "--timeout 1e300",
    ] {
        pdfbound("check").words(options).fixture("good-small.pdf").run().exits(0).quietly();
    }
    let most = ["--max-decoded", "--max-object", "--index-memory", "--in 6 --index"]
        .map(|flag| format!("{flag} {}", u64::MAX));
    let ran = pdfbound("object --one-by-one").each(most).fixture("good-small.pdf").words(1).run();
    assert_eq!(ran.exits(0).text().trim_end(), pdf::CATALOG);
}

#[test]
fn a_size_means_the_same_however_it_is_spelt() {
    let [exact, over] = [0, 1].map(|more| saved(&encode::zlib(&vec![0; (3 << 19) + more])));
    for size in ["1572864", "1536KiB", "1.5MiB", "1.5 mib", "1.5M", "1.5Mi", "1572.864kB"] {
        let decode = |file| pdfbound("decode --filter Fl --max-decoded").arg(size).arg(file).run();
        assert_eq!(decode(&exact).exits(0).stdout.len(), 3 << 19);
        decode(&over).exits(3);
    }
}

#[test]
fn wrong_usage_says_what_is_wrong() {
    for (words, told) in [
        ("", "subcommand"),
        ("chek a.pdf", "'check'"),
        ("check", "<FILE>"),
        ("check --size-only --sha256 a.pdf", "--size-only"),
        ("stream a.pdf", "<NUMBER>"),
        ("stream a.pdf five", "object number"),
        ("stream a.pdf -5", "object number"),
        ("object a.pdf 1 --index 0", "--in"),
        ("decode", "--filter"),
    ] {
        assert_eq!(pdfbound(words).run().exits(2).says(&[told]).stdout, b"");
    }
}

#[test]
fn a_pasted_reference_is_an_object_number() {
    let ran = pdfbound("object").fixture("good-small.pdf").arg("1 0 R").run();
    assert_eq!(ran.exits(0).text().trim_end(), pdf::CATALOG);
}

#[test]
fn a_filter_means_the_same_however_it_is_spelt() {
    let shape = Shape { colors: 1, bits: 8, columns: 4 };
    let raw = encode::zlib(&encode::png(b"three rows..", shape, |_| 2));
    for filter in [
        "FlateDecode,Predictor=12,Columns=4",
        "/Fl,/Columns=4,/Predictor=12",
        " FlateDecode, Predictor = 12, Columns = 4,\r\n",
    ] {
        let ran = pdfbound("decode --filter").arg(filter).feed(&raw);
        assert_eq!(ran.exits(0).text(), "three rows..");
    }
}

#[test]
fn a_wrong_filter_is_the_flags_fault_and_not_the_datas() {
    for (filter, status, told) in [
        ("Paper", 5, "unknown"),
        ("flatedecode", 5, "FlateDecode"),
        ("A85,Fl", 2, "by itself"),
        ("Fl,Colums=4", 2, "Columns"),
        ("Fl,Columns=four", 2, "integer"),
        ("Fl,Predictor=7", 2, "Predictor"),
        ("Fl,Predictor=12,Columns=0", 2, "Columns"),
        ("Fl,Predictor=12,Columns=99999999", 3, "rows"),
    ] {
        let ran = pdfbound("decode --filter").arg(filter).feed(&encode::zlib(b"payload"));
        assert_eq!(ran.exits(status).says(&["--filter", told]).stdout, b"");
    }
}

#[test]
fn help_and_completions_name_every_command() {
    let shells = ["bash", "zsh", "fish", "powershell", "elvish"];
    let calls = shells.map(|shell| format!("completions {shell}"));
    for call in calls.iter().map(String::as_str).chain(["--help"]) {
        let ran = pdfbound(call).run().exits(0).quietly();
        for word in ["check", "stream", "object", "members", "decode", "max-decoded"] {
            assert!(ran.text().contains(word), "no {word} in {call}");
        }
    }
    pdfbound("completions dos").run().exits(2).says(&["bash"]);
}
