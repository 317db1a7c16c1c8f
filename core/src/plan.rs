//! Checks a filter chain and prices its workspace, before anything is decoded.

use crate::filter::Kind;
use crate::predictor::Rows;
use crate::stage::SMALL_BUFFER;
use crate::{Cause, Error, Filter, lzw, predictor, zlib};

pub(crate) const MAX_FILTERS: usize = 16;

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
    pub(crate) position: u8,
    pub(crate) kind: Kind,
    pub(crate) early_change: bool,
    pub(crate) rows: Option<Rows>,
}

impl Link {
    /// The workspace of the filter, without its predictor's.
    pub(crate) fn bytes(&self, count_only: bool) -> usize {
        match self.kind {
            Kind::Flate => zlib::workspace_bytes(count_only),
            Kind::Lzw => lzw::workspace_bytes(count_only),
            _ => SMALL_BUFFER,
        }
    }
}

/// A filter chain that is known to be valid, and what it needs to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    links: [Option<Link>; MAX_FILTERS],
    stops_at: Option<Kind>,
    mode: Mode,
    pub(crate) count_only: bool,
}

impl Plan {
    /// The default limit on the sum of a chain's predictor row lengths: 4 MiB.
    pub const DEFAULT_ROW_LIMIT: u32 = 4 << 20;

    /// Checks a chain of up to 16 filters. It stops at the first image codec. No filters at all is
    /// a valid chain.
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
        let mut plan = Self { links: [None; MAX_FILTERS], stops_at: None, mode, count_only: false };
        // The cap keeps every workspace size, and a row's length in bits, within 32 bits.
        let mut row_limit = row_limit.min(u32::MAX / 8);
        let mut filters = filters.into_iter();
        let mut free = plan.links.iter_mut();
        for (position, Filter { kind, parameters }) in (0..MAX_FILTERS as u8).zip(&mut filters) {
            let [predictor, .., early_change] = parameters;
            let fail = |cause: Cause| Error { stage: Some((position, kind)), ..cause.into() };
            let rows = match kind {
                _ if plan.stops_at.is_some() => continue,
                Kind::Crypt => continue,
                Kind::Dct | Kind::Jpx | Kind::Jbig2 | Kind::Ccitt => {
                    plan.stops_at = Some(kind);
                    continue;
                }
                Kind::Lzw if !matches!(early_change, 0 | 1) => Err(Cause::BadParameter),
                Kind::Flate | Kind::Lzw if predictor != 1 => {
                    Rows::new(parameters, &mut row_limit).map(Some)
                }
                _ => Ok(None),
            };
            let (rows, early_change) = (rows.map_err(fail)?, early_change == 1);
            if let Some(link) = free.next() {
                *link = Some(Link { position, kind, early_change, rows });
            }
        }
        filters.next().map_or(Ok(plan), |_| Err(Cause::ChainTooLong.into()))
    }

    /// Asks for sizes and no bytes. A last filter that is Flate or LZW, with no predictor, then
    /// runs faster and keeps no window, but its checksum is
    /// [not computed](crate::Checksum::NotComputed). The budget is charged as for decoding.
    #[must_use]
    pub fn count_only(self) -> Self {
        Self { count_only: true, ..self }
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
        self.stops_at.map(Kind::name)
    }

    /// How many [`Stage`](crate::Stage)s a decoder needs: at most 32.
    pub fn stages(&self) -> usize {
        self.links().map(|(link, _)| 1 + usize::from(link.rows.is_some())).sum()
    }

    /// How many bytes of workspace a decoder needs.
    pub fn workspace_bytes(&self) -> usize {
        let rows = |link: &Link| link.rows.map_or(0, predictor::workspace_bytes);
        self.links().map(|(link, count_only)| link.bytes(count_only) + rows(link)).sum()
    }

    /// Each filter, and whether it only has to count.
    pub(crate) fn links(&self) -> impl Iterator<Item = (&Link, bool)> {
        self.links.iter().enumerate().map_while(|(index, link)| {
            let last = !matches!(self.links.get(index + 1), Some(Some(_)));
            link.as_ref().map(|link| (link, self.count_only && last && link.rows.is_none()))
        })
    }
}
