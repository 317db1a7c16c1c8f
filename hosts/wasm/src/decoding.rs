//! The calls that decode one stream.

use crate::chain::Chain;
use crate::exchange::Span;
use crate::lease::Lease;
use crate::{Exchange, Status};
use pdfbound::Decoder;
use pdfbound::streams::CHUNK_BYTES;

/// A stream on its way through a chain.
pub struct Decoding {
    decoder: Decoder<Lease>,
    stops_at: &'static str,
}

/// Sets up the chain that the first `len` bytes of the exchange spell.
#[unsafe(no_mangle)]
pub extern "C" fn decoding_new(
    exchange: &mut Exchange,
    len: usize,
    lenient: bool,
) -> Option<Box<Decoding>> {
    let chain = Chain::read(exchange, len, lenient)?;
    let decoder = exchange.attempt(Decoder::new(&chain.plan, Lease::new(&chain)))?;
    let stops_at = chain.plan.stops_at().unwrap_or_default();
    Some(Box::new(Decoding { decoder, stops_at }))
}

/// Decodes from the first `len` bytes of the exchange, under the budget at `depth`. When done, it
/// gives the report.
#[unsafe(no_mangle)]
pub extern "C" fn decoding_step(
    exchange: &mut Exchange,
    decoding: &mut Decoding,
    depth: usize,
    len: usize,
    last: bool,
) -> Status {
    let (mut input, mut failure) = (&exchange.bytes[..len], None);
    let status = exchange.budgets.take_turn(depth, &mut |budget| {
        let step = decoding.decoder.step(budget, input, last, CHUNK_BYTES);
        let Ok(step) = step.map_err(|error| failure = Some(error)) else {
            return Some(Status::Failed);
        };
        input = &input[step.consumed..];
        exchange.reply.output = Span::of(step.output);
        match step.status {
            pdfbound::streams::Status::NeedsInput => Some(Status::NeedsInput),
            // The turn is over.
            pdfbound::streams::Status::Output if step.output.is_empty() => None,
            pdfbound::streams::Status::Output => Some(Status::Output),
            pdfbound::streams::Status::Done => Some(Status::Done),
        }
    });
    exchange.reply.consumed = (len - input.len()) as f64;
    if let Some(error) = failure {
        exchange.fail(error);
    } else if let Status::Done = status {
        let (report, reply) = (decoding.decoder.report(), &mut exchange.reply);
        reply.checksum = Span::of(report.checksum.code());
        reply.stops_at = Span::of(decoding.stops_at);
        reply.input_bytes = report.input_bytes as f64;
        reply.output_bytes = report.output_bytes as f64;
        reply.decoded_bytes = report.decoded_bytes as f64;
        exchange.list_repairs(&mut report.repairs());
    }
    status
}

/// Frees a decoding, ended or not.
#[unsafe(no_mangle)]
pub extern "C" fn decoding_free(decoding: Box<Decoding>) {
    drop(decoding);
}
