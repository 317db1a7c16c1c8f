//! How a step ends, when it finds no fault.

/// What a [`Decoder`](crate::Decoder), or an [outside](crate::outside) stage, needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All the input is consumed: give it more.
    NeedsInput,
    /// There is output: take it, and call again with the input that is left. Under a
    /// [turn](crate::Budget::turn) that is over, the chunk may be empty.
    Output,
    /// The stream ended well, so the output so far stands.
    Done,
}
