//! The C interface of pdfbound. `include/pdfbound.h` is generated from this crate, and `docs/c.md`
//! is its manual.
//!
//! A pointer to one value crosses the boundary as an `Option` of a reference or a `Box`, which has
//! the same ABI and makes null a case that the compiler insists on. So `unsafe` is needed only for
//! arrays and strings.
#![deny(missing_docs)]
#![expect(non_camel_case_types, reason = "types have the names that C sees")]

pub mod answer;
mod boundary;
pub mod budget;
pub mod container;
pub mod decoder;
pub mod document;
pub mod error;
pub mod gate;
pub mod guard;
pub mod image;
pub mod index;
mod json;
pub mod lookup;
pub mod outcome;
pub mod plan;
mod progress;
pub mod pull;
pub mod settings;
pub mod task;
pub mod version;

// The header lets every handle move between threads, and be shared where it is const.
const _: () = {
    const fn threads_may_share<T: Send + Sync>() {}
    threads_may_share::<budget::pdfbound_budget>();
    threads_may_share::<plan::pdfbound_plan>();
    threads_may_share::<decoder::pdfbound_decoder>();
    threads_may_share::<container::pdfbound_container>();
    threads_may_share::<lookup::pdfbound_lookup>();
    threads_may_share::<index::pdfbound_index>();
    threads_may_share::<document::pdfbound_document>();
    threads_may_share::<gate::pdfbound_gate>();
    threads_may_share::<gate::pdfbound_permit>();
    threads_may_share::<guard::pdfbound_guard>();

    // No call takes a task as const.
    const fn may_move_between_threads<T: Send>() {}
    may_move_between_threads::<task::pdfbound_task>();
};
