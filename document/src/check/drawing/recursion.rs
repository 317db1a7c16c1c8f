//! Refuses, for a guard, what a parser would follow by recursion without end, though it draws nothing.
//!
//! PdfPig reads the tree of destinations, colour spaces, functions and shadings in that way, even some
//! that are only listed. A stack overflow ends its whole process, and no hook sees one coming.

use super::{Scope, Walk};
use crate::Value;
use crate::check::early::Step;
use crate::read::pages::{Kind, Objects, resolve};

/// The keys that lead to more of the same kind, or to a function or a colour space.
const INNER: [&str; 7] = ["Kids", "Functions", "Function", "Shading", "ColorSpace", "CS", "TR"];
/// The most references, arrays and dictionaries within each other.
const MAX_HEIGHT: u64 = 128;
/// The height of an object while it is being followed.
const RING: u64 = MAX_HEIGHT + 1;
/// The work of coming to a value.
const VALUE_WORK: u64 = 32;

const ENDLESS: &str = "a tree of names, a function or a colour space holds itself, or is nested too \
    deeply, which no setting allows; repair the file";

const DEFAULT_TINT: &str = "a default colour space is a separation or a DeviceN space, which would \
    overflow this parser's stack; use a later version of the parser";

/// The alternate of a separation (8.6.6.4) or of a DeviceN space.
fn alternate(space: &Value) -> Option<&Value> {
    let [family, _, alternate, ..] = space.as_array()? else { return None };
    matches!(family.as_name(), Some(b"Separation" | b"DeviceN")).then_some(alternate)
}

/// Whether `alternate` is a name, and not that of a device's space. If it leads to a space that has an
/// alternate too, PdfPig reads the first one again.
fn may_lead_back(alternate: &Value) -> bool {
    alternate.as_name().is_some_and(|name| {
        !matches!(name, b"DeviceGray" | b"DeviceRGB" | b"DeviceCMYK" | b"G" | b"RGB" | b"CMYK")
    })
}

/// Whether `space`, which has no references, has such an alternate. The scanner has limited its depth.
pub(super) fn is_ring(space: &Value) -> bool {
    let inner = space.as_array().unwrap_or_default();
    alternate(space).is_some_and(may_lead_back) || inner.iter().any(is_ring)
}

impl Walk<'_, '_> {
    /// Goes through each table in `scope` once. The tables of these kinds have no other price.
    pub(super) async fn require_ends_in(&mut self, scope: &Scope) -> Step<()> {
        for kind in [Kind::ColourSpace, Kind::Shading, Kind::Pattern] {
            for table in scope.tables(kind).filter(|table| table.price.get().is_none()) {
                for (name, entry) in &table.entries {
                    self.require_end(&entry.value, self.page).await?;
                    if matches!(&name[..], b"DefaultGray" | b"DefaultRGB" | b"DefaultCMYK")
                        && self.file.refuses_default_tints()
                        && alternate(&resolve(&mut self.file, entry.value.clone()).await?).is_some()
                    {
                        return Err(self.file.ledger().endless(DEFAULT_TINT, self.page).into());
                    }
                }
                table.price.get_or_init(|| 0);
            }
        }
        Ok(())
    }

    /// Fails if `value`, which lies in `object`, has no end or is too deep.
    pub(super) async fn require_end(&mut self, value: &Value, object: u32) -> Step<()> {
        if self.file.is_guarded() {
            Box::pin(self.height(value, object, 0)).await?;
        }
        Ok(())
    }

    /// The levels in `value`, which has `above` levels over it.
    async fn height(&mut self, value: &Value, object: u32, above: u64) -> Step<u64> {
        self.file.work(VALUE_WORK)?;
        let inner = match value {
            _ if above > MAX_HEIGHT => RING,
            Value::Reference(to) => match self.heights.get(&to.number) {
                Some(&known) => known,
                None => {
                    self.heights.insert(to.number, RING);
                    let referent = self.file.value(to.number).await?;
                    let height = Box::pin(self.height(&referent, to.number, above + 1)).await?;
                    self.heights.insert(to.number, height);
                    height
                }
            },
            Value::Array(_) if self.is_its_own_alternate(value).await? => RING,
            Value::Array(_) | Value::Dictionary(_) => {
                let of_keys = INNER.iter().map(|key| value.get(key));
                let mut most = 0;
                for item in value.as_array().unwrap_or_default().iter().chain(of_keys) {
                    if matches!(item, Value::Reference(_) | Value::Array(_) | Value::Dictionary(_))
                    {
                        most = most.max(Box::pin(self.height(item, object, above + 1)).await?);
                    }
                }
                most
            }
            _ => return Ok(0),
        };
        if above + inner > MAX_HEIGHT {
            return Err(self.file.ledger().endless(ENDLESS, object).into());
        }
        Ok(inner + 1)
    }

    async fn is_its_own_alternate(&mut self, space: &Value) -> Step<bool> {
        let Some(alternate) = alternate(space) else { return Ok(false) };
        Ok(may_lead_back(&resolve(&mut self.file, alternate.clone()).await?))
    }
}
