//! The pages of a file and their resources, as `pdfbound-document` finds them, under the memory meter.
//!
//! A kid that is listed twice is visited twice. The reader charges each visit, so a tree that
//! multiplies its pages ends at the work limit.

use crate::memory::weigh_as_read;
use crate::{File, Lease, Result};
use pdfbound_document::pages::{self, Objects, Page, Resources, Visit};
use pdfbound_document::{Error, Value};
use std::task::{Context, Poll, Waker};

/// The memory of keeping a value in the walk, apart from the value.
const HELD_BYTES: u64 = 1024;

impl Objects for File<'_> {
    type Hold = Lease;

    async fn value(&mut self, number: u32) -> Result<Value> {
        File::value(self, number)
    }

    fn hold(&mut self, value: &Value) -> Result<Lease> {
        self.memory.lease(HELD_BYTES + weigh_as_read(value))
    }

    fn work(&mut self, units: u64) -> Result<()> {
        Ok(self.handle.budget().charge_work(units)?)
    }
}

/// The result of a call that reads a [`File`], which never waits.
pub(crate) fn now<T>(call: impl Future<Output = T>) -> T {
    match std::pin::pin!(call).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a file's reads block"),
    }
}

pub(crate) struct Pages<T> {
    tree: pages::Pages<T, Lease>,
    count: u64,
}

impl<T> Pages<T> {
    pub(crate) fn new(file: &mut File<'_>) -> Result<Self> {
        let mut catalog = file.resolve(file.trailer.get("Root").clone())?;
        if !matches!(catalog, Value::Dictionary(_)) {
            return Err(Error::Broken("the file's catalog is missing".into()));
        }
        Ok(Self { tree: pages::Pages::new(file, vec![catalog.take("Pages")])?, count: 0 })
    }

    /// The next page. It sets the file's page number.
    pub(crate) fn next(
        &mut self,
        file: &mut File<'_>,
        resources: &mut Resources<T, Lease>,
    ) -> Result<Option<Page<T, Lease>>> {
        file.page = None;
        while let Some(visit) = now(self.tree.next(file, resources))? {
            match visit {
                Visit::Page(page) => {
                    self.count += 1;
                    file.page = Some(self.count);
                    return Ok(Some(page));
                }
                Visit::Loop => {
                    file.omit(
                        self.tree.latest(),
                        "the page tree loops here, and was followed once",
                    )?;
                }
                Visit::Fault(why) => file.omit(self.tree.latest(), why)?,
                _ => {}
            }
        }
        Ok(None)
    }
}
