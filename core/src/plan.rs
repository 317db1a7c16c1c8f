//! Checks a filter chain and prices its workspace, before anything is decoded.

use crate::bytes::front;
use crate::contract::SMALL_BUFFER;
use crate::filter::{DEFAULTS, Filter, Parameters};
use crate::filters::Codec;
use crate::filters::predictor::{self, Rows};
use crate::kind::{Kind, Label, MAX_FILTERS};
use crate::{Cause, Error};
use core::fmt;

/// What to do about damaged data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Fail, unless the oddity loses nothing.
    #[default]
    Strict,
    /// Recover what can be recovered, and report each [`Repair`](crate::Repair).
    Lenient,
}

/// A checked filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub(crate) label: Label,
    pub(crate) codec: Codec,
    /// Its predictor, if it has one.
    pub(crate) rows: Option<Rows>,
    /// Whether a parameter of zero was taken as its default. The decoder reports that as a repair.
    pub(crate) repaired: bool,
}

impl Link {
    const UNUSED: Self = Self {
        label: Label { position: 0, kind: Kind::RunLength },
        codec: Codec::RunLength,
        rows: None,
        repaired: false,
    };

    /// The error in strict mode, and the repair in lenient mode, for a parameter of zero.
    pub(crate) fn zero_parameter(&self) -> Error {
        Error::of_filter(self.label, Cause::BadParameter).repairable(true)
    }

    /// Checks the predictor's parameters, and takes its row out of `row_allowance`.
    fn add_predictor(&mut self, given: Parameters, row_allowance: &mut u32) -> Result<(), Cause> {
        let [predictor, ..] = given;
        if matches!(predictor, 0 | 1) {
            // With no predictor, the other parameters are not read.
            self.repaired = predictor == 0;
            return Ok(());
        }
        let mut parameters = given;
        // All but the last, `EarlyChange`, for which zero has a meaning.
        let [of_predictor @ .., _] = &mut parameters;
        for (parameter, default) in of_predictor.iter_mut().zip(DEFAULTS) {
            if *parameter == 0 {
                *parameter = default;
                self.repaired = true;
            }
        }
        self.rows = Some(Rows::new(parameters, row_allowance)?);
        Ok(())
    }
}

/// A filter chain that is known to be valid, and what it needs to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Plan {
    /// The first `len` are in use. A `heapless::Vec` would keep a plan from being `Copy`.
    links: [Link; MAX_FILTERS],
    len: u8,
    stops_at: Option<Label>,
    mode: Mode,
    count_only: bool,
    window_limit: u32,
}

impl Plan {
    /// The default limit on the sum of a chain's predictor row lengths: 4 MiB.
    pub const DEFAULT_ROW_LIMIT: u32 = 4 << 20;
    /// The default limit on a window that the data of an outside stage declares: 16 MiB.
    pub const DEFAULT_WINDOW_LIMIT: u32 = 16 << 20;

    /// The most filters in a chain.
    pub const MAX_FILTERS: usize = MAX_FILTERS;
    /// The most [`stages`](Self::stages) that a plan needs: one for each filter and each predictor.
    pub const MAX_STAGES: usize = 2 * MAX_FILTERS;
    /// What a Flate filter adds to [`workspace_bytes`](Self::workspace_bytes).
    pub const FLATE_WORKSPACE: usize = Codec::Flate.workspace_bytes(false);
    /// What an LZW filter adds.
    pub const LZW_WORKSPACE: usize = Codec::Lzw { early_change: true }.workspace_bytes(false);
    /// What any other filter adds. A predictor adds this and two of its rows.
    pub const SMALL_WORKSPACE: usize = SMALL_BUFFER;

    /// Checks a chain of up to 16 filters. It stops at the first image codec. No filters at all is
    /// a valid chain.
    ///
    /// Lenient mode takes a `Predictor`, `Colors`, `BitsPerComponent` or `Columns` of zero as its
    /// default, and the decoder reports the repair.
    pub fn new(filters: impl IntoIterator<Item = Filter>, mode: Mode) -> Result<Self, Error> {
        Self::with_row_limit(filters, mode, Self::DEFAULT_ROW_LIMIT)
    }

    /// As [`new`](Self::new), with another limit, of up to 512 MiB, on the sum of the predictors'
    /// row lengths. The workspace holds two rows for each predictor.
    pub fn with_row_limit(
        filters: impl IntoIterator<Item = Filter>,
        mode: Mode,
        row_limit: u32,
    ) -> Result<Self, Error> {
        let mut plan = Self {
            links: [Link::UNUSED; MAX_FILTERS],
            len: 0,
            stops_at: None,
            mode,
            count_only: false,
            window_limit: Self::DEFAULT_WINDOW_LIMIT,
        };
        // The cap keeps every workspace size, and a row's length in bits, within 32 bits.
        let mut row_allowance = row_limit.min(u32::MAX / 8);
        for (position, filter) in filters.into_iter().enumerate() {
            if position == MAX_FILTERS {
                return Err(Cause::ChainTooLong.into());
            }
            if plan.stops_at.is_none() {
                let label = Label { position: position as u8, kind: filter.kind };
                plan.add(label, filter.parameters, &mut row_allowance)?;
            }
        }
        Ok(plan)
    }

    /// Checks one filter, and appends it if it has anything to decode.
    fn add(&mut self, label: Label, given: Parameters, rows_left: &mut u32) -> Result<(), Error> {
        let fail = |cause: Cause| Error::of_filter(label, cause);
        let codec = match label.kind {
            Kind::Flate => Codec::Flate,
            Kind::Lzw => match given {
                [.., early_change @ (0 | 1)] => Codec::Lzw { early_change: early_change == 1 },
                _ => return Err(fail(Cause::BadParameter)),
            },
            Kind::Ascii85 => Codec::Ascii85,
            Kind::AsciiHex => Codec::AsciiHex,
            Kind::RunLength => Codec::RunLength,
            Kind::Brotli | Kind::Outside => self.next_outside(),
            Kind::Crypt => return Ok(()),
            Kind::Dct | Kind::Jpx | Kind::Jbig2 | Kind::Ccitt => {
                self.stops_at = Some(label);
                return Ok(());
            }
        };

        let mut link = Link { label, codec, rows: None, repaired: false };
        match codec {
            Codec::Flate | Codec::Lzw { .. } | Codec::Outside { .. } => {
                link.add_predictor(given, rows_left).map_err(fail)?;
            }
            Codec::Ascii85 | Codec::AsciiHex | Codec::RunLength => {}
        }
        if link.repaired && self.mode == Mode::Strict {
            return Err(link.zero_parameter());
        }
        *self.links.get_mut(usize::from(self.len)).ok_or(Cause::ChainTooLong)? = link;
        self.len += 1;
        Ok(())
    }

    fn next_outside(&self) -> Codec {
        let earlier = self.links().filter(|(link, _)| matches!(link.codec, Codec::Outside { .. }));
        Codec::Outside { slot: earlier.count() as u8 }
    }

    /// Replaces the limit on a window that the data of an [outside](crate::outside) stage declares.
    /// The stage refuses a larger one as `structure-limit`. It holds its windows itself, so they are
    /// no part of the workspace.
    #[must_use]
    pub fn with_window_limit(self, window_limit: u32) -> Self {
        Self { window_limit, ..self }
    }

    /// The limit on a window that the data declares.
    pub fn window_limit(&self) -> u32 {
        self.window_limit
    }

    /// Asks for sizes and no bytes. A last filter that is Flate or LZW, with no predictor, then
    /// runs faster and keeps no window, but its checksum is
    /// [not computed](crate::Checksum::NotComputed). The budget is charged as for decoding.
    #[must_use]
    pub fn count_only(self) -> Self {
        Self { count_only: true, ..self }
    }

    /// For a caller that wants the verdict and no bytes. The predictor of the last filter then checks
    /// its rows, and need not undo them. The size, the checksum and every fault are as they would be,
    /// but the output is not the stream's data.
    #[must_use]
    pub fn verdict_only(mut self) -> Self {
        let last = usize::from(self.len).checked_sub(1).and_then(|at| self.links.get_mut(at));
        if let Some(Link { rows: Some(rows), .. }) = last {
            rows.leave_predicted();
        }
        self
    }

    /// Whether the plan is [`count_only`](Self::count_only).
    pub fn is_count_only(&self) -> bool {
        self.count_only
    }

    /// The mode that the plan was made with.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The full name of the image codec that the output is still encoded with.
    pub fn stops_at(&self) -> Option<&'static str> {
        self.stops_at.map(|label| label.kind.name())
    }

    /// That codec's position in the chain, from 0. It and the filters after it are left to the
    /// host, and this is also the index of its `/DecodeParms`.
    pub fn stop_position(&self) -> Option<usize> {
        self.stops_at.map(|label| label.position.into())
    }

    /// How many [`Stage`](crate::Stage)s a decoder needs: at most 32.
    #[inline]
    pub fn stages(&self) -> usize {
        self.links().map(|(link, _)| 1 + usize::from(link.rows.is_some())).sum()
    }

    /// How many bytes of workspace a decoder needs.
    pub fn workspace_bytes(&self) -> usize {
        let mut bytes = 0;
        for (link, count_only) in self.links() {
            bytes += link.codec.workspace_bytes(count_only);
            if let Some(rows) = link.rows {
                bytes += predictor::workspace_bytes(rows);
            }
        }
        bytes
    }

    /// Each filter, and whether it only has to count. That is so when no stage reads its output.
    #[inline]
    pub(crate) fn links(&self) -> impl Iterator<Item = (&Link, bool)> {
        let links = front(&self.links, self.len.into());
        links.iter().enumerate().map(move |(index, link)| {
            let is_last_stage = index + 1 == links.len() && link.rows.is_none();
            (link, self.count_only && is_last_stage)
        })
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("links", &front(&self.links, self.len.into()))
            .field("stops_at", &self.stops_at)
            .field("mode", &self.mode)
            .field("count_only", &self.count_only)
            .field("window_limit", &self.window_limit)
            .finish()
    }
}
