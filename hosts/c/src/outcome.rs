//! The numbers and codes of outcomes and checksum verdicts. Neither ever changes.

use pdfbound::Outcome;
use pdfbound::outcomes::Checksum;
use std::ffi::{CStr, c_char};
use std::ptr;

/// How a call or a piece of work ended. Later versions may add values: treat those as failures.
pub type pdfbound_outcome = i32;

/// The call succeeded, or the data is whole.
pub const PDFBOUND_OK: pdfbound_outcome = 0;
/// The data was damaged, and each repair is reported. No call returns this: reports hold it.
pub const PDFBOUND_REPAIRED: pdfbound_outcome = 1;
/// The data is damaged.
pub const PDFBOUND_DAMAGED: pdfbound_outcome = 2;
/// There is no such object.
pub const PDFBOUND_NOT_FOUND: pdfbound_outcome = 3;
/// The budget's bytes ran out.
pub const PDFBOUND_DECODED_SIZE_LIMIT: pdfbound_outcome = 4;
/// The budget's work ran out.
pub const PDFBOUND_WORK_LIMIT: pdfbound_outcome = 5;
/// An object is too large to hold.
pub const PDFBOUND_OBJECT_SIZE_LIMIT: pdfbound_outcome = 6;
/// A chain, row, token or object count is too large.
pub const PDFBOUND_STRUCTURE_LIMIT: pdfbound_outcome = 7;
/// The deadline passed.
pub const PDFBOUND_EXTRACTION_TIMEOUT: pdfbound_outcome = 8;
/// A password is missing or wrong, or a filter or a security handler is unknown.
pub const PDFBOUND_UNSUPPORTED: pdfbound_outcome = 9;
/// The budget was cancelled.
pub const PDFBOUND_CANCELLED: pdfbound_outcome = 10;
/// Every permit of the gate is taken.
pub const PDFBOUND_TOO_MANY_REQUESTS: pdfbound_outcome = 11;
/// The caller broke a rule of the interface, or asked for more memory than there is.
pub const PDFBOUND_INVALID_USE: pdfbound_outcome = 12;
/// The input ended early, or changed between reads.
pub const PDFBOUND_IO_ERROR: pdfbound_outcome = 13;
/// The library panicked, which is a bug in it.
pub const PDFBOUND_WORKER_FAILED: pdfbound_outcome = 14;
/// An image would decode to more than its limit.
pub const PDFBOUND_IMAGE_SIZE_LIMIT: pdfbound_outcome = 15;
/// The pages would ask too much of a parser that draws them.
pub const PDFBOUND_DRAWING_LIMIT: pdfbound_outcome = 16;
/// Parsers would read the file in different ways, and one may be over the limits.
pub const PDFBOUND_AMBIGUOUS: pdfbound_outcome = 17;

/// What became of a stream's checksum. With several in a chain, the least reassuring one counts.
pub type pdfbound_checksum = i32;

/// Only sizes were counted, or the decode has not reached it.
pub const PDFBOUND_CHECKSUM_NOT_COMPUTED: pdfbound_checksum = 0;
/// It matched the data.
pub const PDFBOUND_CHECKSUM_VERIFIED: pdfbound_checksum = 1;
/// The chain has none, or the data ends or breaks before it.
pub const PDFBOUND_CHECKSUM_ABSENT: pdfbound_checksum = 2;
/// It did not match the data.
pub const PDFBOUND_CHECKSUM_FAILED: pdfbound_checksum = 3;

const OUTCOMES: [(pdfbound_outcome, Outcome, &CStr); 18] = [
    (PDFBOUND_OK, Outcome::Ok, c"ok"),
    (PDFBOUND_REPAIRED, Outcome::Repaired, c"repaired"),
    (PDFBOUND_DAMAGED, Outcome::Damaged, c"damaged"),
    (PDFBOUND_NOT_FOUND, Outcome::NotFound, c"not-found"),
    (PDFBOUND_DECODED_SIZE_LIMIT, Outcome::DecodedSizeLimit, c"decoded-size-limit"),
    (PDFBOUND_WORK_LIMIT, Outcome::WorkLimit, c"work-limit"),
    (PDFBOUND_OBJECT_SIZE_LIMIT, Outcome::ObjectSizeLimit, c"object-size-limit"),
    (PDFBOUND_STRUCTURE_LIMIT, Outcome::StructureLimit, c"structure-limit"),
    (PDFBOUND_EXTRACTION_TIMEOUT, Outcome::ExtractionTimeout, c"extraction-timeout"),
    (PDFBOUND_UNSUPPORTED, Outcome::Unsupported, c"unsupported"),
    (PDFBOUND_CANCELLED, Outcome::Cancelled, c"cancelled"),
    (PDFBOUND_TOO_MANY_REQUESTS, Outcome::TooManyRequests, c"too-many-requests"),
    (PDFBOUND_INVALID_USE, Outcome::InvalidUse, c"invalid-use"),
    (PDFBOUND_IO_ERROR, Outcome::IoError, c"io-error"),
    (PDFBOUND_WORKER_FAILED, Outcome::WorkerFailed, c"worker-failed"),
    (PDFBOUND_IMAGE_SIZE_LIMIT, Outcome::ImageSizeLimit, c"image-size-limit"),
    (PDFBOUND_DRAWING_LIMIT, Outcome::DrawingLimit, c"drawing-limit"),
    (PDFBOUND_AMBIGUOUS, Outcome::Ambiguous, c"ambiguous"),
];

const CHECKSUMS: [(pdfbound_checksum, Checksum, &CStr); 4] = [
    (PDFBOUND_CHECKSUM_NOT_COMPUTED, Checksum::NotComputed, c"not-computed"),
    (PDFBOUND_CHECKSUM_VERIFIED, Checksum::Verified, c"verified"),
    (PDFBOUND_CHECKSUM_ABSENT, Checksum::Absent, c"absent"),
    (PDFBOUND_CHECKSUM_FAILED, Checksum::Failed, c"failed"),
];

pub(crate) fn outcome_number(outcome: Outcome) -> pdfbound_outcome {
    OUTCOMES.iter().find(|row| row.1 == outcome).map_or(PDFBOUND_WORKER_FAILED, |row| row.0)
}

pub(crate) fn checksum_number(checksum: Checksum) -> pdfbound_checksum {
    CHECKSUMS.iter().find(|row| row.1 == checksum).map_or(PDFBOUND_CHECKSUM_FAILED, |row| row.0)
}

/// The stable code, such as "decoded-size-limit", as a static string. NULL for an unknown number.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_outcome_code(outcome: pdfbound_outcome) -> *const c_char {
    OUTCOMES.iter().find(|row| row.0 == outcome).map_or(ptr::null(), |row| row.2.as_ptr())
}

/// 1 if a bound set by the caller ended the work, else 0. Never retry or repair after a limit.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_outcome_is_limit(outcome: pdfbound_outcome) -> u32 {
    OUTCOMES.iter().any(|row| row.0 == outcome && row.1.is_limit()).into()
}

/// The stable code, such as "verified", as a static string. NULL for an unknown number.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_checksum_code(checksum: pdfbound_checksum) -> *const c_char {
    CHECKSUMS.iter().find(|row| row.0 == checksum).map_or(ptr::null(), |row| row.2.as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_those_of_the_library() {
        for (_, outcome, code) in OUTCOMES {
            assert_eq!(code.to_str(), Ok(outcome.code()));
        }
        for (_, checksum, code) in CHECKSUMS {
            assert_eq!(code.to_str(), Ok(checksum.code()));
        }
    }
}
