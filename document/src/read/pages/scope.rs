//! The resources that are in reach of some content, and finding a name in them.

use crate::Value;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// A kind of resource. Each has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// `/Font`.
    Font,
    /// `/XObject`.
    XObject,
    /// `/ExtGState`.
    GraphicsState,
    /// `/Pattern`.
    Pattern,
    /// `/Shading`.
    Shading,
    /// `/ColorSpace`.
    ColourSpace,
    /// `/Properties`.
    Properties,
}

/// The key of each kind, in the order of [`Kind`].
pub(super) const KEYS: [&str; 7] =
    ["Font", "XObject", "ExtGState", "Pattern", "Shading", "ColorSpace", "Properties"];

/// A resource.
#[derive(Debug)]
#[non_exhaustive]
pub struct Entry<T> {
    /// Its value as it is written, which is mostly a reference.
    pub value: Value,
    /// A place for what the caller makes of it.
    pub made: OnceLock<T>,
}

/// The resources of one kind in one dictionary.
pub(crate) struct Table<T, H> {
    pub(crate) entries: BTreeMap<Vec<u8>, Entry<T>>,
    pub(crate) number: Option<u32>,
    /// Its [size](Value::size) as it was read.
    pub(crate) size: u64,
    /// A place for what the check makes of all the entries together.
    pub(crate) price: OnceLock<u64>,
    pub(super) _hold: H,
}

/// A resource dictionary, as a table for each kind that it has.
pub(crate) type Tables<T, H> = [Option<Arc<Table<T, H>>>; KEYS.len()];

/// Resource dictionaries, from the nearest outwards.
pub(super) struct List<T, H>(Option<Arc<Link<T, H>>>);

struct Link<T, H> {
    tables: Arc<Tables<T, H>>,
    outer: List<T, H>,
    /// The length of the list from here on.
    len: usize,
}

impl<T, H> List<T, H> {
    pub(super) const EMPTY: Self = Self(None);

    /// This list, with `tables` in front if there are any.
    pub(super) fn behind(&self, tables: &Option<Arc<Tables<T, H>>>) -> Self {
        let Some(tables) = tables.clone() else { return self.clone() };
        Self(Some(Arc::new(Link { tables, outer: self.clone(), len: self.len() + 1 })))
    }

    fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.len)
    }

    fn links(&self) -> impl Iterator<Item = &Link<T, H>> {
        std::iter::successors(self.0.as_deref(), |link| link.outer.0.as_deref())
    }

    /// The nearest entry, and the length of the list from its dictionary on.
    fn find(&self, kind: Kind, name: &[u8]) -> Option<(&Entry<T>, usize)> {
        self.links().find_map(|link| Some((link.table(kind)?.entries.get(name)?, link.len)))
    }
}

impl<T, H> Link<T, H> {
    fn table(&self, kind: Kind) -> Option<&Table<T, H>> {
        self.tables[kind as usize].as_deref()
    }
}

/// A long list is dropped a link at a time, and not by recursion.
impl<T, H> Drop for List<T, H> {
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take().and_then(Arc::into_inner) {
            self.0 = link.outer.0.take();
        }
    }
}

impl<T, H> Clone for List<T, H> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// The resources of a page or a form, and those around them. `T` is what the caller makes of an
/// entry, and `H` is its [`Hold`](super::Objects::Hold).
pub struct Scope<T, H> {
    /// Those of the forms that are being drawn.
    pub(super) forms: List<T, H>,
    /// Those of the page and its ancestors. Some parsers come down to a page by `/Kids`, and others go
    /// up from it by `/Parent`. In a sound file the two lists are alike.
    pub(super) by_kids: List<T, H>,
    pub(super) by_parent: List<T, H>,
}

/// What a name may stand for.
pub(crate) struct Found<'a, T> {
    /// No two are the same.
    pub(crate) entries: [Option<&'a Entry<T>>; 3],
    /// How many forms' dictionaries lie outside the one that decided it, with that one. It is 0 if the
    /// page had a say.
    pub(crate) level: usize,
}

impl<T, H> Scope<T, H> {
    pub(crate) const EMPTY: Self =
        Self { forms: List::EMPTY, by_kids: List::EMPTY, by_parent: List::EMPTY };

    /// The nearest resource with this name. It looks in up to [`depth`](Self::depth) dictionaries.
    pub fn find(&self, kind: Kind, name: &[u8]) -> Option<&Entry<T>> {
        self.find_all(kind, name).entries.into_iter().flatten().next()
    }

    /// The number of dictionaries.
    pub fn depth(&self) -> usize {
        self.forms.len() + self.by_kids.len() + self.by_parent.len()
    }

    /// The scope of a form with these resources that is drawn in this one.
    pub(crate) fn within(&self, own: &Option<Arc<Tables<T, H>>>) -> Self {
        Self { forms: self.forms.behind(own), ..self.clone() }
    }

    /// The number of forms' dictionaries.
    pub(crate) fn level(&self) -> usize {
        self.forms.len()
    }

    /// Every resource that a parser may take for this name. Most go outwards through the forms. Where
    /// a form has no table of this kind at all, PDFium goes straight to the page.
    pub(crate) fn find_all(&self, kind: Kind, name: &[u8]) -> Found<'_, T> {
        let of_form = self.forms.find(kind, name);
        let has_table = self.forms.0.as_ref().is_some_and(|link| link.table(kind).is_some());
        if let Some((entry, level)) = of_form.filter(|_| has_table) {
            return Found { entries: [Some(entry), None, None], level };
        }
        let all = [of_form, self.by_kids.find(kind, name), self.by_parent.find(kind, name)];
        let mut entries: [Option<&Entry<T>>; 3] = [None; 3];
        for (place, found) in all.into_iter().enumerate() {
            let Some((entry, _)) = found else { continue };
            if !entries.iter().flatten().any(|&earlier| std::ptr::eq(earlier, entry)) {
                entries[place] = Some(entry);
            }
        }
        Found { entries, level: 0 }
    }

    /// Every table of this kind.
    pub(crate) fn tables(&self, kind: Kind) -> impl Iterator<Item = &Table<T, H>> {
        let links = self.forms.links().chain(self.by_kids.links()).chain(self.by_parent.links());
        links.filter_map(move |link| link.table(kind))
    }

    /// The tables of the nearest dictionary.
    pub(crate) fn nearest(&self) -> impl Iterator<Item = &Table<T, H>> {
        let link = [&self.forms, &self.by_kids, &self.by_parent].map(|list| list.0.as_deref());
        link.into_iter()
            .flatten()
            .take(1)
            .flat_map(|link| link.tables.iter().flatten())
            .map(|t| &**t)
    }
}

impl<T, H> Clone for Scope<T, H> {
    fn clone(&self) -> Self {
        Self {
            forms: self.forms.clone(),
            by_kids: self.by_kids.clone(),
            by_parent: self.by_parent.clone(),
        }
    }
}

impl<T, H> std::fmt::Debug for Scope<T, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scope({} dictionaries)", self.depth())
    }
}
