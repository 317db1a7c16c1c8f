//! The kinds of damage to an object's text, and the repair that each is reported as.

use crate::Repair;
use std::fmt::Display;

/// What was wrong with an object's text, from least to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Damage {
    None,
    /// A token stood where it cannot.
    Stray,
    /// A keyword came before a closing bracket.
    Unclosed,
    /// The text ended first.
    CutShort,
}

impl Damage {
    /// Readers disagree on what follows a missing bracket, so that counts as a loss.
    pub(crate) fn repair(self, subject: impl Display) -> Option<Repair> {
        Some(match self {
            Self::None => return None,
            Self::Stray => {
                Repair::harmless(format_args!("{subject} has a stray token, taken as null"))
            }
            Self::Unclosed => Repair::lossy(format_args!("{subject} lacks a closing bracket")),
            Self::CutShort => Repair::lossy(format_args!("the file ends inside {subject}")),
        })
    }
}
