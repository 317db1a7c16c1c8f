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
mod workers;
mod write;

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use failure::{Failure, Status};
use file::Job;
use pdfbound::{Handle, Settings};
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;
use workers::Workers;

/// What a command does, once it has a job to do it in.
type Work = Box<dyn FnOnce(&Job) -> Result<Status, Failure> + Send>;

fn main() -> ExitCode {
    let status = run(Args::parse()).unwrap_or_else(|failure| failure.report());
    status.into()
}

fn run(args: Args) -> Result<Status, Failure> {
    let settings = args.settings()?;
    let password = args.password()?;
    let json = args.options.json;
    let command: Work = match args.command {
        Command::Check(check) => return check::run(settings, &check, &password, json),
        Command::Stream(stream) => Box::new(move |job| write::stream(job, &stream)),
        Command::Decode(decode) => Box::new(move |job| write::decode(job, &decode)),
        Command::Object(object) => Box::new(move |job| object::run(job, &object)),
        Command::Members(members) => Box::new(move |job| members::run(job, &members)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "pdfbound", &mut script);
            std::io::stdout().write_all(&script)?;
            return Ok(Status::default());
        }
    };
    until_the_deadline(settings, move |handle| command(&Job { handle, password, json }))
}

/// Runs a command under the deadline, which holds even while it is blocked on a pipe.
fn until_the_deadline(
    settings: Settings,
    command: impl FnOnce(Handle) -> Result<Status, Failure> + Send + 'static,
) -> Result<Status, Failure> {
    let mut workers = Workers::new(settings);
    workers.start(0, command);
    loop {
        if let Some((_, result)) = workers.next(Duration::MAX) {
            return result?;
        }
    }
}
