//! The version of the header, and of the library that a program has loaded.

use std::ffi::c_char;

/// The first number of this header's version.
pub const PDFBOUND_VERSION_MAJOR: u32 = 0;
/// Its second number.
pub const PDFBOUND_VERSION_MINOR: u32 = 1;
/// Its third number.
pub const PDFBOUND_VERSION_PATCH: u32 = 0;

/// The version of the library, as a static string such as "0.1.0". It may be later than the header's
/// PDFBOUND_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
