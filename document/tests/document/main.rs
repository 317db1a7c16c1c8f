//! The document layer, through its public interface.

mod common;
mod damage;
mod encryption;
mod lookups;
mod messages;
mod odd;
mod properties;
mod ranges;
mod readings;
mod seeded;
mod shared;
mod sizes;
mod upload;
mod values;
