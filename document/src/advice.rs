//! What would get past a failure, as data. Each host spells the name of the option its own way.

use pdfbound::outcomes::Setting;
use std::fmt::Write;

/// The option that would get past a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// Raise this setting, which has this value now.
    Raise(Setting, u64),
    /// Turn the setting `lenient` on.
    Lenient,
    /// Give the password.
    Password,
    /// Only the check of an upload refuses the file for this.
    Upload,
}

/// What a host's users call the option that some advice is about. [`Advice::name`] is Rust's spelling.
pub type Spelling = fn(Advice) -> &'static str;

impl Advice {
    /// The option's name in Rust, such as `max_decoded` or `lenient`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raise(setting, _) => setting.name(),
            Self::Lenient => "lenient",
            Self::Password => "password",
            Self::Upload => "upload",
        }
    }

    /// Adds the advice to the end of `message`.
    pub(crate) fn append_to(self, message: &mut String, spelling: Spelling) {
        let name = spelling(self);
        message.push_str("; ");
        // Writing to a string cannot fail.
        let _ = match self {
            Self::Raise(setting, value) => setting.advise(name, value, message),
            Self::Lenient => write!(message, "{name} accepts what can be recovered"),
            Self::Password => write!(message, "give it with {name}"),
            Self::Upload => write!(message, "only {name} insists on it"),
        };
    }
}
