//! Outcomes as HTTP status codes.

use axum::http::StatusCode;
use pdfbound::Outcome;

/// The status for an outcome. 413, 415 and 422 are verdicts on the document, so sending it again
/// will not help. 429 and 503 say nothing about it.
pub fn status(outcome: Outcome) -> StatusCode {
    use Outcome::*;
    match outcome {
        Ok | Repaired => StatusCode::OK,
        DecodedSizeLimit | WorkLimit | ImageSizeLimit | DrawingLimit | ObjectSizeLimit
        | StructureLimit => StatusCode::PAYLOAD_TOO_LARGE,
        Unsupported => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Damaged | Ambiguous | NotFound => StatusCode::UNPROCESSABLE_ENTITY,
        TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
        Cancelled => StatusCode::SERVICE_UNAVAILABLE,
        ExtractionTimeout => StatusCode::GATEWAY_TIMEOUT,
        // `InvalidUse`, `IoError`, `WorkerFailed`, and any outcome that is added later.
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
