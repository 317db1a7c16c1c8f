//! Prices reading an object that is not content, such as a colour space, a shading or a font, with all
//! that it refers to. A parser reads an object again for each reference to it, so each counts.

use super::{Walk, steps};
use crate::Value;
use crate::check::early::Step;
use crate::read::pages::Objects;

/// The work of a reference that has been followed before.
const REFERENCE_WORK: u64 = 64;

/// The keys that lead to content or back up the file, or to a map, which has a price of its own.
const NOT_FOLLOWED: [&str; 8] =
    ["CharProcs", "Resources", "SMask", "Parent", "P", "Metadata", "PieceInfo", "ToUnicode"];

/// An object whose references are being followed.
struct Reading {
    number: Option<u32>,
    steps: u64,
    references: Vec<u32>,
    /// The TrueType program that it names, if it describes a font.
    true_type: Option<u32>,
}

impl Reading {
    fn of(number: Option<u32>, value: &Value) -> Self {
        let mut reading = Self {
            number,
            steps: value.size() * steps::BUILT_VALUE,
            references: Vec::new(),
            true_type: None,
        };
        let mut values = vec![value];
        while let Some(value) = values.pop() {
            reading.true_type = value.get("FontFile2").number().or(reading.true_type);
            let is_followed = |key: &[u8]| !NOT_FOLLOWED.iter().any(|it| it.as_bytes() == key);
            let entries = value.entries().iter().filter(|(key, _)| is_followed(key));
            let inner = entries.map(|(_, value)| value).chain(value.as_array().unwrap_or_default());
            for value in inner {
                match value {
                    Value::Array(_) | Value::Dictionary(_) => values.push(value),
                    _ => reading.references.extend(value.number()),
                }
            }
        }
        reading.references.extend(value.number());
        reading
    }
}

impl Walk<'_, '_> {
    /// The steps of parsing a value of this [size](Value::size), without what it refers to. If it is
    /// object `number`, its blanks count too.
    pub(super) fn reading(&self, number: Option<u32>, size: u64) -> u64 {
        size * steps::VALUE + self.file.blanks(number) / steps::BYTES_PER_STEP
    }

    /// The steps of reading `value`.
    pub(super) async fn weigh(&mut self, value: &Value) -> Step<u64> {
        match value {
            Value::Array(_) | Value::Dictionary(_) | Value::Reference(_) => {
                Box::pin(self.add_up(Reading::of(None, value))).await
            }
            _ => Ok(0),
        }
    }

    pub(super) async fn weigh_object(&mut self, number: u32) -> Step<u64> {
        self.add_up(Reading { number: None, steps: 0, references: vec![number], true_type: None })
            .await
    }

    async fn add_up(&mut self, mut reading: Reading) -> Step<u64> {
        let mut outer = Vec::new();
        loop {
            let steps = match reading.references.pop() {
                Some(number) => {
                    self.file.work(REFERENCE_WORK)?;
                    let Some(&known) = self.data.get(&number) else {
                        // A reference back to an object that is being read finds this, and adds nothing.
                        self.data.insert(number, 0);
                        let inner = self.start_reading(number, &reading).await?;
                        outer.push(std::mem::replace(&mut reading, inner));
                        continue;
                    };
                    known
                }
                None => {
                    self.data.extend(reading.number.map(|number| (number, reading.steps)));
                    let Some(next) = outer.pop() else { return Ok(reading.steps) };
                    std::mem::replace(&mut reading, next).steps
                }
            };
            reading.steps = reading.steps.saturating_add(steps);
        }
    }

    async fn start_reading(&mut self, number: u32, outer: &Reading) -> Step<Reading> {
        let (value, is_stream) = self.file.object(number).await?;
        let mut reading = Reading::of(Some(number), &value);
        reading.steps += self.reading(Some(number), 0);
        if is_stream && let Some(stream) = self.file.data(number).await? {
            // Parsers keep a colour profile, and a TrueType or composite font's program.
            let is_true_type = outer.true_type == Some(number);
            let is_profile = !value.get("N").is_null() && value.get("FunctionType").is_null();
            let is_kept = is_profile
                || is_true_type
                || value.get("Subtype").as_name() == Some(b"CIDFontType0C");
            if !is_kept {
                reading.steps += steps::decoding(self.file.check_data(&stream).await?);
            } else if !self.file.is_guarded() {
                self.file.check_data(&stream).await?;
            }
        }
        Ok(reading)
    }
}
