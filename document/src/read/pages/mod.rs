//! The page tree, and the resources that its pages and forms name (ISO 32000-1, 7.7.3 and 7.8.3).
//!
//! The check prices a file's drawing with these, and the embeddings find its text. Each reads objects
//! in its own way, and says so through [`Objects`]. Nothing here recurses, or believes a `/Count`.

mod cache;
mod resources;
mod scope;
mod tree;

pub(crate) use cache::Cache;
pub use resources::Resources;
pub(crate) use resources::size;
pub(crate) use scope::Tables;
pub use scope::{Entry, Kind, Scope};
pub use tree::{Page, Pages, Visit};

use crate::error::Result;
use crate::{Reference, Value};

/// Where a walk gets its objects, and what it charges.
pub trait Objects {
    /// The account of a value that is kept. It is dropped when the value is.
    type Hold;

    /// One object. It is null if it is missing.
    fn value(&mut self, number: u32) -> impl Future<Output = Result<Value>>;

    /// Pays for keeping `value` while others are read.
    fn hold(&mut self, value: &Value) -> Result<Self::Hold>;

    /// Charges work that reading objects has not.
    fn work(&mut self, units: u64) -> Result<()>;
}

/// `value`, or what it refers to. A loop of references is null.
pub(crate) async fn resolve(objects: &mut impl Objects, mut value: Value) -> Result<Value> {
    for _ in 0..Reference::MAX_HOPS {
        let Some(number) = value.number() else { return Ok(value) };
        value = objects.value(number).await?;
    }
    Ok(Value::Null)
}
