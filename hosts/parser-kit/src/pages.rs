//! The page tree (ISO 32000-1, 7.7.3), walked without recursion and without believing `/Count`.
//!
//! A kid that is listed twice is visited twice. The reader charges each visit, so a tree that
//! multiplies its pages ends at the work limit.

use crate::{File, Lease, Result, take};
use pdfbound_document::{Error, Value};
use std::collections::HashSet;

/// The memory of a level of the walk, and the work of a kid.
const LEVEL_BYTES: u64 = 256;
const KID_WORK: u64 = 256;

/// A node whose kids are being visited.
struct Level {
    number: Option<u32>,
    kids: std::vec::IntoIter<Value>,
    _lease: Lease,
}

pub(crate) struct Pages {
    levels: Vec<Level>,
    /// The numbers of those levels.
    open: HashSet<u32>,
    count: u64,
}

impl Pages {
    pub(crate) fn new(file: &mut File<'_>) -> Result<Self> {
        let mut catalog = file.resolve(file.trailer.get("Root").clone())?;
        if !matches!(catalog, Value::Dictionary(_)) {
            return Err(Error::Broken("the file's catalog is missing".into()));
        }
        let root = Value::Array(vec![take(&mut catalog, "Pages")]);
        let mut pages = Self { levels: Vec::new(), open: HashSet::new(), count: 0 };
        pages.enter(file, None, root)?;
        Ok(pages)
    }

    /// The next page's dictionary. It sets the file's page number.
    pub(crate) fn next(&mut self, file: &mut File<'_>) -> Result<Option<(Value, Lease)>> {
        file.page = None;
        while let Some(level) = self.levels.last_mut() {
            let Some(kid) = level.kids.next() else {
                if let Some(number) = level.number {
                    self.open.remove(&number);
                }
                self.levels.pop();
                continue;
            };
            file.handle.budget().charge_work(KID_WORK)?;
            let number = kid.as_reference().map(|reference| reference.number);
            if number.is_some_and(|number| self.open.contains(&number)) {
                file.omit(number, "the page tree loops here, and was followed once")?;
                continue;
            }
            let (mut node, lease) = file.hold(kid)?;
            let kind = node.get("Type").as_name();
            if kind != Some(b"Page") && !node.get("Kids").is_null() {
                self.enter(file, number, take(&mut node, "Kids"))?;
            } else if kind == Some(b"Page") || !node.get("Contents").is_null() {
                self.count += 1;
                file.page = Some(self.count);
                return Ok(Some((node, lease)));
            } else {
                file.omit(number, "a part of the page tree is missing, or is no page")?;
            }
        }
        Ok(None)
    }

    fn enter(&mut self, file: &mut File<'_>, number: Option<u32>, kids: Value) -> Result<()> {
        let (Value::Array(kids), mut lease) = file.hold(kids)? else {
            return file.omit(number, "the pages under it are missing: /Kids is no array");
        };
        lease.grow(LEVEL_BYTES)?;
        self.open.extend(number);
        self.levels.push(Level { number, kids: kids.into_iter(), _lease: lease });
        Ok(())
    }
}
