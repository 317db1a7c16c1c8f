//! Reads resource dictionaries. One that has an object number is read once for all that share it.

use super::scope::{Entry, KEYS, List, Scope, Table, Tables};
use super::{Cache, Objects, resolve};
use crate::error::Result;
use crate::{Value, prices};
use std::sync::{Arc, OnceLock};

/// A page inherits from this many ancestors by `/Parent` at most, which also ends a loop of them.
const MAX_ANCESTORS: usize = 256;

/// The resource dictionaries that were read lately. `T` and `H` are those of a [`Scope`].
pub struct Resources<T, H> {
    dictionaries: Cache<Arc<Tables<T, H>>>,
    tables: Cache<Arc<Table<T, H>>>,
    ancestors: Cache<List<T, H>>,
}

impl<T, H> Default for Resources<T, H> {
    fn default() -> Self {
        Self {
            dictionaries: Cache::default(),
            tables: Cache::default(),
            ancestors: Cache::default(),
        }
    }
}

impl<T, H> Resources<T, H> {
    /// The scope of a form that is drawn in `outer`. `resources` is the form's `/Resources`.
    pub async fn of_form(
        &mut self,
        objects: &mut impl Objects<Hold = H>,
        resources: Value,
        outer: &Scope<T, H>,
    ) -> Result<Scope<T, H>> {
        Ok(outer.within(&self.dictionary(objects, resources).await?))
    }

    pub(crate) async fn dictionary(
        &mut self,
        objects: &mut impl Objects<Hold = H>,
        resources: Value,
    ) -> Result<Option<Arc<Tables<T, H>>>> {
        let number = resources.number();
        if let Some(known) = self.dictionaries.get(number) {
            return Ok(Some(known));
        }
        let mut resources @ Value::Dictionary(_) = resolve(objects, resources).await? else {
            return Ok(None);
        };
        let _hold = objects.hold(&resources)?;
        let mut tables = Tables::default();
        for (table, key) in tables.iter_mut().zip(KEYS) {
            *table = self.table(objects, resources.take(key)).await?;
        }
        let tables = Arc::new(tables);
        self.dictionaries.insert(number, &tables, size(&tables));
        Ok(Some(tables))
    }

    async fn table(
        &mut self,
        objects: &mut impl Objects<Hold = H>,
        table: Value,
    ) -> Result<Option<Arc<Table<T, H>>>> {
        let number = table.number();
        if let Some(known) = self.tables.get(number) {
            return Ok(Some(known));
        }
        let table = resolve(objects, table).await?;
        let (size, _hold) = (table.size(), objects.hold(&table)?);
        let Value::Dictionary(listed) = table else { return Ok(None) };
        objects.work(listed.len() as u64 * prices::LISTED_NAME)?;
        let mut table =
            Table { entries: Default::default(), number, size, price: OnceLock::new(), _hold };
        for (name, value) in listed {
            table.entries.insert(name, Entry { value, made: OnceLock::new() });
        }
        let table = Arc::new(table);
        self.tables.insert(number, &table, size);
        Ok(Some(table))
    }

    /// The dictionaries of object `parent`, and of its ancestors by `/Parent`.
    pub(super) async fn ancestors(
        &mut self,
        objects: &mut impl Objects<Hold = H>,
        parent: Option<u32>,
    ) -> Result<List<T, H>> {
        if let Some(known) = self.ancestors.get(parent) {
            return Ok(known);
        }
        let (mut numbers, mut dictionaries, mut next) = (Vec::new(), Vec::new(), parent);
        while let Some(number) = next.filter(|number| !numbers.contains(number))
            && numbers.len() < MAX_ANCESTORS
        {
            let mut ancestor = objects.value(number).await?;
            let resources = ancestor.take("Resources");
            next = ancestor.get("Parent").number();
            drop(ancestor);
            numbers.push(number);
            dictionaries.push(self.dictionary(objects, resources).await?);
        }
        let list = dictionaries.iter().rfold(List::EMPTY, |outer, tables| outer.behind(tables));
        self.ancestors.insert(
            parent,
            &list,
            dictionaries.iter().flatten().map(|it| size(it)).sum(),
        );
        Ok(list)
    }
}

/// The [size](Value::size) of a resource dictionary.
pub(crate) fn size<T, H>(tables: &Tables<T, H>) -> u64 {
    tables.iter().flatten().map(|table| table.size).sum()
}

impl<T, H> std::fmt::Debug for Resources<T, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resources").finish_non_exhaustive()
    }
}
