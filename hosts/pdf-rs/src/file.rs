//! An open file, whose objects the reader finds and `pdf` parses.

use crate::crypt::Key;
use crate::error::{Error, Result};
use pdf::object::{NoResolve, PlainRef};
use pdf::parser::{Context, Lexer, ParseFlags, parse_with_lexer_ctx};
use pdf::primitive::{Dictionary, Primitive};
use pdfbound::{Guard, Outcome};
use pdfbound_parser_kit::Objects;
use pdfbound_reader::{self as reader, Location, Source};

/// The nesting that `pdf` allows in its own calls of its parser.
const MAX_DEPTH: usize = 20;

/// An object as the file has it. A stream's data has not been read.
pub(crate) enum Found {
    Value(Primitive),
    Stream(Box<Encoded>),
}

pub(crate) struct Encoded {
    pub(crate) id: PlainRef,
    pub(crate) dictionary: Dictionary,
    pub(crate) stream: reader::Stream,
}

pub(crate) struct File<'a> {
    pub(crate) guard: Guard<'a>,
    pub(crate) objects: Objects<'a>,
    pub(crate) key: Option<Key>,
}

fn parse(mut text: Vec<u8>, context: Option<&Context<'_>>) -> Result<Primitive> {
    // The parser looks one token past an integer or a dictionary.
    text.extend(b"\nendobj");
    let mut lexer = Lexer::new(&text);
    Ok(parse_with_lexer_ctx(&mut lexer, &NoResolve, context, ParseFlags::ANY, MAX_DEPTH)?)
}

impl<'a> File<'a> {
    /// The file, and its trailer.
    pub(crate) fn open(source: &'a dyn Source, guard: Guard<'a>) -> Result<(Self, Dictionary)> {
        let mut objects = Objects::open(source, guard)?;
        let text = objects.reader.trailer_text()?;
        let text = text.ok_or_else(|| Error::broken("the file has no trailer with a /Root"))?;
        let file = Self { guard, objects, key: None };
        Ok((file, parse(text, None)?.into_dictionary()?))
    }

    /// One object, if the file has it. One in an object stream comes through the reader's index.
    pub(crate) fn object(&mut self, number: u64) -> Result<Option<Found>> {
        let Ok(at) = self.objects.locations.binary_search_by_key(&number, |entry| entry.0.into())
        else {
            return Ok(None);
        };
        let result = match self.objects.locations[at] {
            (number, Location::File { generation, .. }) => self.in_body(number, generation),
            (number, Location::Packed { container, index }) => {
                let text = self.objects.packed(number, container, index).map_err(Error::from);
                text.and_then(|text| parse(text, None)).map(Found::Value)
            }
        };
        match result {
            Err(error) if error.outcome() == Outcome::NotFound => Ok(None),
            result => result.map(Some),
        }
    }

    fn in_body(&mut self, number: u32, generation: u16) -> Result<Found> {
        let id = PlainRef { id: number.into(), r#gen: generation.into() };
        let decoder = self.key.as_ref().and_then(|key| key.for_strings(id));
        let object =
            parse(self.objects.reader.object_text(number)?, Some(&Context { decoder, id }));
        match (self.objects.reader.stream(number), object) {
            (Ok(stream), Ok(Primitive::Dictionary(dictionary))) => {
                Ok(Found::Stream(Box::new(Encoded { id, dictionary, stream })))
            }
            (Ok(_), _) => {
                Err(Error::broken(format!("pdf cannot parse the dictionary of stream {number}")))
            }
            (Err(reader::Error::NotFound(_)), object) => object.map(Found::Value),
            (Err(error), _) => Err(error.into()),
        }
    }
}
