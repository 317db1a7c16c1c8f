//! One request: a permit, then the body, then the job.

use axum::body::{Body, Bytes};
use axum::http::{StatusCode, header::RETRY_AFTER};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing::post};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use pdfbound::limits::Ticket;
use pdfbound::{Gate, Handle, Outcome};
use std::sync::Arc;

/// The work done on each upload, on a thread that may block.
pub type Job = Arc<dyn Fn(&[u8], &Handle) -> Outcome + Send + Sync>;

/// Serves `POST /upload`, for bodies of up to `max_body` bytes. The answer is the outcome's code.
pub fn router(gate: Gate, max_body: usize, job: Job) -> Router {
    Router::new().route("/upload", post(move |body| upload(gate, max_body, job, body)))
}

async fn upload(gate: Gate, max_body: usize, job: Job, body: Body) -> Response {
    // The permit comes first, so that the gate bounds the bodies in memory too.
    let permit = match gate.try_acquire() {
        Ok(permit) => permit,
        Err(busy) => return ([(RETRY_AFTER, "1")], answer(busy.outcome())).into_response(),
    };
    let ticket = CancelOnDrop(permit.ticket());
    let file = match in_time(&ticket.0, receive(body, max_body)).await {
        Some(Ok(file)) => file,
        Some(Err(refusal)) => return refusal.into_response(),
        None => return (StatusCode::REQUEST_TIMEOUT, "body-timeout").into_response(),
    };
    // The permit and the body go with the job, which may outlive this request.
    let worker = tokio::task::spawn_blocking(move || permit.run(move |handle| job(&file, &handle)));
    let outcome = match in_time(&ticket.0, worker).await {
        Some(Ok(result)) => result.unwrap_or_else(|error| error.outcome()),
        Some(Err(_)) => Outcome::WorkerFailed,
        None => Outcome::ExtractionTimeout,
    };
    answer(outcome).into_response()
}

fn answer(outcome: Outcome) -> (StatusCode, &'static str) {
    (crate::status(outcome), outcome.code())
}

async fn receive(body: Body, max_body: usize) -> Result<Bytes, (StatusCode, &'static str)> {
    match Limited::new(body, max_body).collect().await {
        Ok(whole) => Ok(whole.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err((StatusCode::PAYLOAD_TOO_LARGE, "body-too-large"))
        }
        Err(_) => Err((StatusCode::BAD_REQUEST, "body-unreadable")),
    }
}

/// The result of `work`, unless the ticket's deadline comes first.
async fn in_time<T>(ticket: &Ticket, work: impl Future<Output = T>) -> Option<T> {
    let Some(deadline) = ticket.deadline() else { return Some(work.await) };
    tokio::time::timeout_at(deadline.into(), work).await.inspect_err(|_| ticket.expire()).ok()
}

/// The server drops the handler when its client goes away. Cancelling an ended job does nothing.
struct CancelOnDrop(Ticket);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
