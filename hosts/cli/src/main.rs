//! The `pdfbound` command: the reference embedding, and a tool for people who take in PDFs.
#![forbid(unsafe_code)]

mod args;
mod check;
mod failure;
mod file;
mod members;
mod object;
mod summary;
mod text;
mod units;
mod write;

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use failure::{Failure, Status};
use pdfbound::{Gate, Guard, Outcome};
use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    let status = run(Args::parse()).unwrap_or_else(|failure| failure.report());
    status.into()
}

fn run(args: Args) -> Result<Status, Failure> {
    let (gate, json) = (Gate::new(args.settings()?), args.options.json);
    match args.command {
        Command::Check(check) => check::run(&gate, check, json),
        Command::Stream(stream) => on_gate(&gate, move |guard| write::stream(guard, &stream, json)),
        Command::Decode(decode) => on_gate(&gate, move |guard| write::decode(guard, &decode, json)),
        Command::Object(object) => on_gate(&gate, move |guard| object::run(guard, &object, json)),
        Command::Members(members) => {
            on_gate(&gate, move |guard| members::run(guard, &members, json))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "pdfbound", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(Status::default())
        }
    }
}

/// Runs a command under the deadline, which holds even while it is blocked on a pipe.
fn on_gate(
    gate: &Gate,
    command: impl FnOnce(Guard<'_>) -> Result<Status, Failure> + Send + 'static,
) -> Result<Status, Failure> {
    // The gate would replace the command's result with a bare limit, and lose where it was hit.
    let (sender, receiver) = std::sync::mpsc::channel();
    let ended = gate.run(move |guard| sender.send(command(guard)).is_ok());
    // A command that the deadline stopped has a moment to say so itself, in the form asked for.
    let grace = std::time::Duration::from_millis(20);
    receiver.recv_timeout(grace).unwrap_or_else(|_| match ended {
        Err(error) => Err(error.into()),
        Ok(_) => Err(Failure::new(Outcome::WorkerFailed, "the command ended with no result")),
    })
}
