//! Numbers as people type them. A spelling that could mean two things is refused.

use std::time::Duration;

const UNITS: [(&str, u64); 20] = [
    ("", 1),
    ("b", 1),
    ("kib", 1 << 10),
    ("mib", 1 << 20),
    ("gib", 1 << 30),
    ("tib", 1 << 40),
    ("k", 1 << 10),
    ("m", 1 << 20),
    ("g", 1 << 30),
    ("t", 1 << 40),
    ("ki", 1 << 10),
    ("mi", 1 << 20),
    ("gi", 1 << 30),
    ("ti", 1 << 40),
    ("byte", 1),
    ("bytes", 1),
    ("kb", 1_000),
    ("mb", 1_000_000),
    ("gb", 1_000_000_000),
    ("tb", 1_000_000_000_000),
];

/// A decimal number, as digits and a power of ten to divide them by, and the unit after it.
fn quantity(text: &str) -> Option<(u128, u128, String)> {
    let text = text.trim();
    let text = text.strip_prefix('+').unwrap_or(text).replace('_', "");
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let scale = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
    Some((format!("{whole}{fraction}").parse().ok()?, scale, unit.trim().to_lowercase()))
}

pub fn size(text: &str) -> Result<u64, String> {
    let form = "give bytes, or a number and a unit, such as 65536, 64KiB or 1.5GiB";
    let (digits, scale, unit) = quantity(text).ok_or(form)?;
    let &(_, factor) = UNITS.iter().find(|row| row.0 == unit).ok_or(form)?;
    if factor == 1 && scale > 1 {
        return Err(format!("a count of bytes has no point; {form}"));
    }
    let bytes = digits.checked_mul(factor.into()).and_then(|bytes| (bytes / scale).try_into().ok());
    bytes.ok_or_else(|| "the size does not fit in 64 bits".to_owned())
}

/// A count that may be large, such as `5000` or `4Mi`.
pub fn amount(text: &str) -> Result<u64, String> {
    let is_size = text.trim().to_lowercase().trim_end_matches("ytes").ends_with('b');
    let amount = size(text).ok().filter(|_| !is_size);
    amount.ok_or_else(|| "give a whole number, such as 5000, 64Ki or 4Mi".to_owned())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let form = "give seconds above 0, such as 30 or 0.5";
    let with_unit = quantity(text).and_then(|(digits, scale, unit)| {
        let number = digits as f64 / scale as f64;
        match unit.as_str() {
            "ms" => Some(number / 1e3),
            "" | "s" | "sec" | "secs" | "second" | "seconds" => Some(number),
            "min" | "mins" | "minute" | "minutes" => Some(number * 60.0),
            _ => None,
        }
    });
    let seconds = with_unit.or_else(|| text.trim().parse().ok());
    let seconds = seconds.filter(|s: &f64| s.is_finite() && *s >= 0.0).ok_or(form)?;
    let duration = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
    Ok(if seconds > 0.0 { duration.max(Duration::from_nanos(1)) } else { duration })
}

pub fn count(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| "give a whole number, 0 or more, in digits only".to_owned())
}

/// The settings check the range of what is a count at all.
pub fn jobs(text: &str) -> Result<u64, String> {
    count(text).map_err(|_| "give a whole number from 1 to 64".to_owned())
}

/// `12`, or a reference or header pasted from a file: `12 0 R`, `12 0 obj`.
pub fn object_number(text: &str) -> Result<u32, String> {
    let number = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [number] => number.parse().ok(),
        [number, generation, "R" | "obj"] if generation.parse::<u16>().is_ok() => {
            number.parse().ok()
        }
        _ => None,
    };
    number.ok_or_else(|| format!("give an object number from 0 to {}, such as 12", u32::MAX))
}

/// A size for people to read.
pub fn describe(bytes: u64) -> String {
    let units = UNITS[2..6].iter().zip(["KiB", "MiB", "GiB", "TiB"]);
    match units.rev().find(|(row, _)| bytes >= row.1) {
        Some((row, name)) => format!("{:.1} {name}", bytes as f64 / row.1 as f64),
        None => crate::text::plural(bytes, "byte"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_in_every_spelling() {
        for (text, bytes) in [
            ("65536", 65_536),
            ("64KiB", 65_536),
            (" 64 kib\r\n", 65_536),
            ("64K", 65_536),
            ("64\u{a0}KiB", 65_536),
            ("1.5GiB", 1_610_612_736),
            ("128Mi", 134_217_728),
            ("70000 bytes", 70_000),
            ("2MB", 2_000_000),
            ("+1_000", 1_000),
            ("0", 0),
            ("18446744073709551615", u64::MAX),
        ] {
            assert_eq!(size(text), Ok(bytes), "{text:?}");
        }
        for text in [
            "",
            "MiB",
            "-1",
            "1,5GiB",
            "1,000",
            "100.000",
            "1 000",
            "1e6",
            "1.2.3K",
            "99999999TiB",
            "4XB",
        ] {
            assert!(size(text).is_err(), "{text:?}");
        }
    }

    #[test]
    fn amounts_are_no_sizes() {
        assert_eq!((amount("1_000"), amount(" 4Mi")), (Ok(1000), Ok(4 << 20)));
        for text in ["4MB", "4 bytes", "1.5", "-1", "1,000", ""] {
            assert!(amount(text).is_err(), "{text:?}");
        }
    }

    #[test]
    fn times_and_object_numbers() {
        for (text, millis) in [
            ("30", 30_000),
            ("0.25", 250),
            (".5s", 500),
            ("200ms", 200),
            ("1e1", 10_000),
            ("5 seconds", 5_000),
            ("1.5min", 90_000),
        ] {
            assert_eq!(seconds(text), Ok(Duration::from_millis(millis)), "{text:?}");
        }
        for text in ["0,5", "-1", "nan", "inf", "1m", ""] {
            assert!(seconds(text).is_err(), "{text:?}");
        }
        assert_eq!(object_number("12 0 R"), Ok(12));
        assert!(object_number("12 13").is_err());
    }
}
