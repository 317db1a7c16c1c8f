//! The text of PDF objects (ISO 32000-1, 7.2 and 7.3). Nothing here reads the file: it is shown one
//! [`Window`] after another, and says where the next must begin.

mod builder;
mod characters;
mod damage;
mod doubt;
mod header;
mod kept;
mod lexer;
mod parser;
pub(crate) mod spelling;
mod token;

pub(crate) use characters::{Class, class, is_line_end, is_regular, is_space, is_space_to_some};
pub(crate) use damage::Damage;
pub(crate) use doubt::Doubt;
pub(crate) use header::{Header, HeaderReader};
pub(crate) use kept::Keep;
pub(crate) use lexer::{Lexer, Window};
pub(crate) use parser::{Parsed, Parser, Until};
pub(crate) use token::Token;
