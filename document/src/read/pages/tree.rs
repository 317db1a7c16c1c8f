//! Goes through the page tree, a node at a time. A kid that is listed twice is visited twice.

use super::scope::{List, Scope};
use super::{Objects, Resources, resolve};
use crate::error::{Error, Result};
use crate::{Value, prices};
use std::collections::BTreeSet;

/// As in PDFium. Other parsers recurse.
const MAX_DEPTH: usize = 1024;

/// A page.
#[derive(Debug)]
#[non_exhaustive]
pub struct Page<T, H> {
    /// Its dictionary, without `/Resources`, and with the `/MediaBox` that it inherits.
    pub dictionary: Value,
    /// Its resources, with those that it inherits.
    pub scope: Scope<T, H>,
    _hold: H,
}

/// What a kid in the page tree has turned out to be.
#[derive(Debug)]
#[non_exhaustive]
pub enum Visit<T, H> {
    /// A page.
    Page(Page<T, H>),
    /// A node, whose kids come next.
    Node,
    /// One of its own ancestors. It is not followed again.
    Loop,
    /// Something else, for this reason.
    Fault(&'static str),
}

/// A node whose kids are being visited.
struct Level<T, H> {
    number: Option<u32>,
    kids: std::vec::IntoIter<Value>,
    scope: Scope<T, H>,
    media_box: Value,
    _hold: H,
}

/// A place in the page tree. `T` and `H` are those of a [`Scope`].
pub struct Pages<T, H> {
    levels: Vec<Level<T, H>>,
    /// The numbers of those levels.
    open: BTreeSet<u32>,
    latest: Option<u32>,
    is_odd: bool,
}

impl<T, H> Pages<T, H> {
    /// The start of the trees with these roots. A file has one: its catalog's `/Pages`.
    pub fn new(objects: &mut impl Objects<Hold = H>, roots: Vec<Value>) -> Result<Self> {
        let top = Level {
            number: None,
            kids: roots.into_iter(),
            scope: Scope::EMPTY,
            media_box: Value::Null,
            _hold: objects.hold(&Value::Null)?,
        };
        Ok(Self { levels: vec![top], open: BTreeSet::new(), latest: None, is_odd: false })
    }

    /// The object number of the kid that was visited last, if it has one.
    pub fn latest(&self) -> Option<u32> {
        self.latest
    }

    /// Whether a node so far has lacked its type or its pages. A parser may then look for pages elsewhere.
    pub(crate) fn is_odd(&self) -> bool {
        self.is_odd
    }

    /// Visits the next kid.
    pub async fn next(
        &mut self,
        objects: &mut impl Objects<Hold = H>,
        resources: &mut Resources<T, H>,
    ) -> Result<Option<Visit<T, H>>> {
        while let Some(level) = self.levels.last_mut() {
            if let Some(kid) = level.kids.next() {
                return self.visit(objects, resources, kid).await.map(Some);
            } else if let Some(number) = level.number {
                self.open.remove(&number);
            }
            self.levels.pop();
        }
        Ok(None)
    }

    async fn visit(
        &mut self,
        objects: &mut impl Objects<Hold = H>,
        resources: &mut Resources<T, H>,
        kid: Value,
    ) -> Result<Visit<T, H>> {
        objects.work(prices::KID)?;
        let number = kid.number();
        self.latest = number;
        if number.is_some_and(|number| self.open.contains(&number)) {
            return Ok(Visit::Loop);
        }
        let mut node = resolve(objects, kid).await?;
        let _hold = objects.hold(&node)?;
        let has = |key: &str| !node.get(key).is_null();
        let is_typed_page = node.get("Type").as_name() == Some(b"Page");
        let has_kids = has("Kids");
        let is_page = is_typed_page || (!has_kids && (has("Contents") || has("Annots")));
        let has_count =
            node.get("Count").as_integer() > Some(0) || node.get("Count").number().is_some();
        let is_node = node.get("Type").as_name() == Some(b"Pages") && has_count;
        self.is_odd |= if has_kids { !is_node } else { !is_typed_page };
        if !is_page && !has_kids {
            return Ok(Visit::Fault("a part of the page tree is missing, or is no page"));
        }
        let scope = self.inherit(objects, resources, &mut node).await?;
        // Of a page that has kids, some parsers take the one and some the other.
        if has_kids && !self.enter(objects, number, &mut node, &scope).await? && !is_page {
            return Ok(Visit::Fault("the pages under it are missing: /Kids is no array"));
        }
        Ok(if is_page { Visit::Page(Page { dictionary: node, scope, _hold }) } else { Visit::Node })
    }

    /// Gives `node` its media box, and takes its resources into a scope.
    async fn inherit(
        &self,
        objects: &mut impl Objects<Hold = H>,
        resources: &mut Resources<T, H>,
        node: &mut Value,
    ) -> Result<Scope<T, H>> {
        let Some(level) = self.levels.last() else { return Ok(Scope::EMPTY) };
        if node.get("MediaBox").is_null()
            && let Value::Dictionary(entries) = node
        {
            entries.push((b"MediaBox".to_vec(), level.media_box.clone()));
        }
        let own = resources.dictionary(objects, node.take("Resources")).await?;
        let by_parent = match node.get("Parent").number() {
            parent if parent == level.number => level.scope.by_parent.clone(),
            parent => Box::pin(resources.ancestors(objects, parent)).await?,
        };
        let by_kids = level.scope.by_kids.behind(&own);
        Ok(Scope { forms: List::EMPTY, by_kids, by_parent: by_parent.behind(&own) })
    }

    /// Makes the kids of `node` come next. False if they are no array.
    async fn enter(
        &mut self,
        objects: &mut impl Objects<Hold = H>,
        number: Option<u32>,
        node: &mut Value,
        scope: &Scope<T, H>,
    ) -> Result<bool> {
        if self.levels.len() > MAX_DEPTH {
            return Err(Error::structure_limit("the page tree is more than 1,024 levels deep"));
        }
        let kids = resolve(objects, node.take("Kids")).await?;
        let _hold = objects.hold(&kids)?;
        let Value::Array(kids) = kids else { return Ok(false) };
        // Each kid gets a copy, so nothing much larger than four numbers is passed on.
        let media_box = Some(node.get("MediaBox")).filter(|it| it.size() < 16).cloned();
        let (kids, media_box) = (kids.into_iter(), media_box.unwrap_or_default());
        self.open.extend(number);
        self.levels.push(Level { number, kids, scope: scope.clone(), media_box, _hold });
        Ok(true)
    }
}

impl<T, H> std::fmt::Debug for Pages<T, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pages({} levels)", self.levels.len())
    }
}
