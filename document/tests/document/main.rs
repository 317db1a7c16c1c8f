//! The document layer, through its public interface.

mod ambiguous;
mod common;
mod costs;
mod damage;
mod encryption;
mod guard;
mod inline;
mod lookups;
mod messages;
mod odd;
mod properties;
mod ranges;
mod read_ahead;
mod readings;
mod seeded;
mod shared;
mod sizes;
mod upload;
mod values;
