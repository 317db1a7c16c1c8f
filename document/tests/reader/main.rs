//! Reading a file's structure, through `Document`. The modules are one crate, so it links once.

mod budgets;
mod common;
mod indexes;
mod limits;
mod recovery;
mod sources;
mod streams;
mod tables;
