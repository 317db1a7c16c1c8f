//! The command line's grammar.

use crate::failure::Failure;
use crate::{text, units};
use clap::{Parser, Subcommand};
use pdfbound::limits::SettingsBuilder;
use pdfbound::outcomes::Setting;
use pdfbound::{Outcome, Settings};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  pdfbound check --upload -- stranger.pdf
  pdfbound check --json --max-decoded 1GiB --timeout 5 -- *.pdf
  pdfbound stream report.pdf 12 > content.txt
  pdfbound object report.pdf 7 8 9
  pdfbound members report.pdf 4
  pdfbound decode --filter FlateDecode,Predictor=12,Columns=5 rows.bin

Exit status (with several files, the highest):
  0  ok, or repaired      3  a size, work, image, drawing or structure limit
  1  damaged, not found   4  the timeout
  2  usage or I/O error   5  unsupported: a missing or wrong password, or an unknown filter";

/// Decodes PDF streams, and takes objects out of object streams, in bounded time and memory.
#[derive(Parser)]
#[command(name = "pdfbound", version, after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Recover damaged stream data, and report each repair
    #[arg(long, global = true)]
    lenient: bool,
    /// Decoded bytes per file, beyond its own size, and per lookup, such as 64KiB or 1GiB [default: 128MiB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = units::size, allow_hyphen_values = true)]
    max_decoded: Option<u64>,
    /// The size of one object [default: 16MiB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = units::size, allow_hyphen_values = true)]
    max_object: Option<u64>,
    /// Wall clock per file; may be fractional [default: 30]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = units::seconds, allow_hyphen_values = true)]
    timeout: Option<Duration>,
    /// The user's or the owner's password of an encrypted PDF; the empty one is always tried
    #[arg(long, global = true, value_name = "TEXT", allow_hyphen_values = true)]
    pub password: Option<OsString>,
    /// Read the password from the first line of a file, which keeps it out of the process list
    #[arg(long, global = true, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Decode every stream, keep nothing, and report
    #[command(
        after_help = "Examples:\n  pdfbound check --upload -- stranger.pdf\n  pdfbound check --json --sha256 --jobs 4 -- *.pdf"
    )]
    Check(Check),
    /// Write one stream's decoded data to stdout; only the exit status vouches for it
    #[command(after_help = "Example:\n  pdfbound stream report.pdf 12 > content.txt")]
    Stream(Stream),
    /// Write objects from object streams to stdout, in the order asked
    #[command(
        after_help = "Examples:\n  pdfbound object report.pdf 7 8 9\n  pdfbound object report.pdf 7 --in 4 --index 0"
    )]
    Object(Object),
    /// List every entry of an object stream
    #[command(after_help = "Example:\n  pdfbound members --json report.pdf 4")]
    Members(Members),
    /// Decode raw filter data to stdout; only the exit status vouches for it
    #[command(
        after_help = "Example:\n  pdfbound decode --filter ASCII85Decode --filter FlateDecode,Predictor=12,Columns=5 < raw.bin"
    )]
    Decode(Decode),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(pdfbound completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
pub struct Check {
    /// PDF files; - is stdin. Put -- before names that others chose
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// For files from strangers: refuse lost data unless --lenient is given, limit images and the
    /// drawing, and decode inline images and the streams that no table lists
    #[arg(long)]
    pub upload: bool,
    /// The decoded size of one image [default: 256MiB with --upload, and otherwise no limit]
    #[arg(long, value_name = "SIZE", value_parser = units::size, allow_hyphen_values = true)]
    max_image: Option<u64>,
    /// Count without producing bytes where the chain allows; checksums are then not computed,
    /// except with --upload
    #[arg(long, conflicts_with = "sha256")]
    pub size_only: bool,
    /// Report the SHA-256 of each stream's output
    #[arg(long)]
    pub sha256: bool,
    /// Files at once, from 1 to 64 [default: 2]
    #[arg(long, value_name = "N", value_parser = units::jobs, allow_hyphen_values = true)]
    jobs: Option<u64>,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits on the drawing, which --upload or any one of them applies")]
struct Drawing {
    /// Operations, with every use of a form [default: 1Mi, and 32 a byte of the file]
    #[arg(long, value_name = "N", value_parser = units::amount, allow_hyphen_values = true)]
    max_operations: Option<u64>,
    /// Steps that a parser takes to go through the pages [default: 18Mi, and 1024 a byte]
    #[arg(long, value_name = "N", value_parser = units::amount, allow_hyphen_values = true)]
    max_steps: Option<u64>,
    /// Text that is shown [default: 1MiB, and 32 a byte]
    #[arg(long, value_name = "SIZE", value_parser = units::size, allow_hyphen_values = true)]
    max_text: Option<u64>,
    /// Text that one page shows [default: 256KiB, and 1 a byte]
    #[arg(long, value_name = "SIZE", value_parser = units::size, allow_hyphen_values = true)]
    max_page_text: Option<u64>,
    /// Forms within forms [default: 64]
    #[arg(long, value_name = "N", value_parser = units::amount, allow_hyphen_values = true)]
    max_nesting: Option<u64>,
    /// Graphics states that are saved at once [default: 65536]
    #[arg(long, value_name = "N", value_parser = units::amount, allow_hyphen_values = true)]
    max_saves: Option<u64>,
    /// Codes in fonts' ranges [default: 4Mi, and 16 a byte]
    #[arg(long, value_name = "N", value_parser = units::amount, allow_hyphen_values = true)]
    max_codes: Option<u64>,
    /// Values in object streams [default: 1Mi, and 16 a byte]
    #[arg(long, value_name = "N", value_parser = units::amount, allow_hyphen_values = true)]
    max_values: Option<u64>,
    /// The decoded size of all images, with every use [default: 512MiB, and 8192 a byte]
    #[arg(long, value_name = "SIZE", value_parser = units::size, allow_hyphen_values = true)]
    max_pixels: Option<u64>,
}

impl Drawing {
    fn add_to(&self, builder: SettingsBuilder) -> SettingsBuilder {
        let limits = [
            (Setting::MaxOperations, self.max_operations),
            (Setting::MaxSteps, self.max_steps),
            (Setting::MaxText, self.max_text),
            (Setting::MaxPageText, self.max_page_text),
            (Setting::MaxNesting, self.max_nesting),
            (Setting::MaxSaves, self.max_saves),
            (Setting::MaxCodes, self.max_codes),
            (Setting::MaxValues, self.max_values),
            (Setting::MaxPixels, self.max_pixels),
        ];
        limits.into_iter().fold(builder, |builder, (setting, limit)| match limit {
            Some(limit) => builder.limit_drawing(setting, limit),
            None => builder,
        })
    }
}

#[derive(clap::Args)]
pub struct Stream {
    /// A PDF file; - is stdin
    pub file: PathBuf,
    /// The stream's object number
    #[arg(value_parser = units::object_number, allow_negative_numbers = true)]
    pub number: u32,
}

#[derive(clap::Args)]
pub struct Object {
    /// A PDF file; - is stdin
    pub file: PathBuf,
    /// Object numbers
    #[arg(required = true, value_name = "NUMBER", value_parser = units::object_number, allow_negative_numbers = true)]
    pub numbers: Vec<u32>,
    /// Look in this object stream, whatever the cross-reference data says
    #[arg(long = "in", value_name = "CONTAINER", value_parser = units::object_number, allow_negative_numbers = true)]
    pub container: Option<u32>,
    /// The entry of that object stream to try first
    #[arg(long, value_name = "I", requires = "container", value_parser = units::count, allow_negative_numbers = true)]
    pub index: Option<u64>,
    /// Memory for the indexes that --one-by-one builds; 0 for none [default: 8MiB]
    #[arg(long, value_name = "SIZE", value_parser = units::size, allow_hyphen_values = true)]
    index_memory: Option<u64>,
    /// Look the numbers up one after another, as a parser would, in place of one batch
    #[arg(long)]
    pub one_by_one: bool,
}

#[derive(clap::Args)]
pub struct Members {
    /// A PDF file; - is stdin
    pub file: PathBuf,
    /// The object stream's number
    #[arg(value_parser = units::object_number, allow_negative_numbers = true)]
    pub container: u32,
}

#[derive(clap::Args)]
pub struct Decode {
    /// A filter and its parameters; repeat it for a chain, in the order of /Filter
    #[arg(long, required = true, value_name = "NAME[,Key=Value...]")]
    pub filter: Vec<String>,
    /// The raw data [default: stdin]
    pub file: Option<PathBuf>,
}

impl Args {
    /// Parses the process's arguments, or ends it with help or an error.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            // An error quotes arguments, which may be names that a stranger chose. So the one that is
            // shown comes from parsing them again, escaped.
            let escaped = std::env::args_os().map(|argument| text::path(argument.as_ref()));
            let shown = Self::try_parse_from(escaped).err();
            shown.unwrap_or_else(|| clap::Error::new(error.kind())).exit()
        })
    }

    pub fn settings(&self) -> Result<Settings, Failure> {
        let options = &self.options;
        let mut builder = Settings::builder().lenient(options.lenient);
        builder =
            options.max_decoded.map_or(builder, |size| builder.max_decoded(size).max_lookup(size));
        builder = options.max_object.map_or(builder, |size| builder.max_object(size));
        builder = options.timeout.map_or(builder, |timeout| builder.timeout(timeout));
        if let Command::Check(check) = &self.command {
            builder = check.max_image.map_or(builder, |size| builder.max_image(size));
            builder = check.drawing.add_to(builder);
        }
        builder = match self.command {
            Command::Check(Check { jobs: Some(jobs), .. }) => {
                builder.workers(jobs.try_into().unwrap_or(usize::MAX))
            }
            Command::Object(Object { index_memory: Some(size), .. }) => builder.index_memory(size),
            _ => builder,
        };
        builder.build().map_err(|error| {
            let flag = error.setting.replace("workers", "jobs").replace('_', "-");
            // 64KB looks as if it were in range.
            let given = match (error.setting, options.max_decoded) {
                ("max_decoded", Some(size)) => format!(", and {size} bytes is less"),
                _ => String::new(),
            };
            Failure::new(Outcome::InvalidUse, format!("--{flag} must be {}{given}", error.range))
        })
    }
}
