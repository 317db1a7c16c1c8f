//! The `pdfbound` binary, run as a user would run it. The modules are one crate, so it links once.

mod cases;
mod corpus;
mod fixtures;
mod lookups;
mod messages;
mod passwords;
mod pipes;
mod run;
mod usage;
