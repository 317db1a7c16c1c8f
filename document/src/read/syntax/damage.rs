//! The repair that each kind of damage to an object's text is reported as.

use super::Damage;
use crate::Repair;
use std::fmt::Display;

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
