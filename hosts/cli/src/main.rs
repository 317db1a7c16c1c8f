//! The `pdfbound` command: the reference embedding, and a tool for people who take in PDFs.
#![forbid(unsafe_code)]

mod args;
mod check;
mod failure;
mod file;
mod members;
mod object;
mod password;
mod summary;
mod text;
mod units;
mod watchdog;
mod workers;
mod write;

use args::{Args, Command};
use clap::CommandFactory;
use failure::{Failure, Status};
use file::Job;
use pdfbound::{Outcome, Settings};
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;
use workers::until_the_deadline;

/// What a command does, once it has a job to do it in.
type Work = Box<dyn FnOnce(&Job) -> Result<Status, Failure> + Send>;

fn main() -> ExitCode {
    let args = Args::read();
    let settings = match args.settings() {
        Ok(settings) => settings,
        Err(failure) => return failure.report().into(),
    };
    let status = run(args, settings).unwrap_or_else(|failure| {
        let is_late = failure.outcome == Outcome::ExtractionTimeout;
        watchdog::last_words(&failure, if is_late { Duration::ZERO } else { settings.timeout() })
    });
    status.into()
}

fn run(args: Args, settings: Settings) -> Result<Status, Failure> {
    let password = password::of(&args.options, settings)?;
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
