//! Any set of objects, with one pass over each container.

use super::{Object, Place};
use crate::error::{Error, Result};
use crate::read::reader::{Reader, with_retry};
use pdfbound::Slot;
use std::collections::BTreeMap;

/// The answer for one number. A broken table leaves it open for the retry.
fn is_open(answer: &Result<Object>) -> bool {
    matches!(answer, Err(Error::Broken(_)))
}

/// The objects that are wanted from one container.
#[derive(Default)]
struct Group {
    /// Where each is in the caller's list.
    places: Vec<usize>,
    slots: Vec<Slot>,
}

impl Reader<'_> {
    /// The answers are in the order of `numbers`.
    pub(crate) async fn batch(
        &mut self,
        numbers: &[u32],
        named: Option<Place>,
    ) -> Vec<Result<Object>> {
        let mut answers = vec![Err(Error::Broken(String::new())); numbers.len()];
        let ended = with_retry!(self, self.answer_open(numbers, named, &mut answers));
        if let Some(error) = ended.err().filter(|error| !matches!(error, Error::Broken(_))) {
            for answer in answers.iter_mut().filter(|answer| is_open(answer)) {
                *answer = Err(error.clone());
            }
        }
        let named = |(answer, &number): (Result<Object>, &u32)| {
            answer.map_err(|error| error.in_object(number))
        };
        answers.into_iter().zip(numbers).map(named).collect()
    }

    async fn answer_open(
        &mut self,
        numbers: &[u32],
        named: Option<Place>,
        answers: &mut [Result<Object>],
    ) -> Result<()> {
        let mut groups = BTreeMap::<u32, Group>::new();
        for (at, &number) in numbers.iter().enumerate() {
            if !is_open(&answers[at]) {
                continue;
            }
            match self.place(number, named).await {
                Ok(Place { container, index }) => {
                    let group = groups.entry(container).or_default();
                    group.places.push(at);
                    group.slots.push(Slot::new(number.into(), index));
                }
                Err(error) if self.file.is_to_retry(&error) => return Err(error),
                Err(error) if error.is_local() => answers[at] = Err(error),
                Err(error) => return Err(error),
            }
        }
        for (container, Group { places, slots }) in groups {
            let found = match self.pass(container, slots).await {
                Ok(found) => found,
                Err(error) if error.is_local() => vec![Err(error); places.len()],
                Err(error) => return Err(error),
            };
            for (at, result) in places.into_iter().zip(found) {
                answers[at] = match named {
                    Some(_) => result,
                    None => result.map_err(|error| self.blame_table(error, numbers[at], container)),
                };
            }
        }
        answers.iter().find(|answer| is_open(answer)).map_or(Ok(()), |open| open.clone().map(drop))
    }
}
