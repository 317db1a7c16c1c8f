//! Content streams (ISO 32000-1, 7.8.2) and their inline images (8.9.7), from pushed data.
//!
//! The [`Scanner`] counts what a parser will build, and finds where each operation and image ends.
//!
//! ```
//! use pdfbound::Budget;
//! use pdfbound_document::content::{Event, Scanner};
//!
//! let content = b"q BI /W 4 /H 1 /BPC 8 /CS /G ID  EI \nEI Q";
//! let (budget, mut scanner, mut images) = (Budget::default(), Scanner::new(), Vec::new());
//! let mut on_event = |event: Event<'_>| {
//!     if let Event::Image(image) = event {
//!         images.push(image.range.clone());
//!     }
//! };
//! scanner.feed(content, &budget, &mut on_event)?;
//! scanner.finish(&budget, &mut on_event)?;
//! assert_eq!(images, [2..39]);
//! # Ok::<(), pdfbound::Error>(())
//! ```

mod data;
mod ending;
mod header;
mod lexer;
mod lookout;
mod scanner;
mod watch;

pub use ending::Ending;
pub(crate) use lexer::{Token, count_values};
pub(crate) use lookout::{Drift, USING_OPERATORS};
pub use scanner::{Event, InlineImage, Operation, Scanner};
pub(crate) use scanner::{Listener, Operand};
pub(crate) use watch::Tail;
