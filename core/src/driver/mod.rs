//! The driver, from the outside in:
//!
//! | File | Job |
//! |---|---|
//! | `sink` | loops over a decoder's steps, into a callback, a buffer or nowhere |
//! | `decoder` | the public step: pushed input, lent output |
//! | `pump` | moves bytes between stages, charges the budget and judges faults |
//! | `layout` | puts a plan's stages in the lent memory |
//! | `memory`, `stage` | what is lent |
//! | `checkpoint` | resume points, with the feature `checkpoints` |

#[cfg(feature = "checkpoints")]
pub(crate) mod checkpoint;
pub(crate) mod decoder;
mod layout;
pub(crate) mod memory;
mod pump;
mod sink;
pub(crate) mod stage;
