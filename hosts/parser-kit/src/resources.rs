//! Finds fonts and XObjects by name (ISO 32000-1, 7.8.3).
//!
//! Whatever has an object number is read once, however many names and pages share it. A font is
//! built only when an operation selects it.

use crate::memory::weigh_as_read;
use crate::{File, Lease, Result, take};
use pdfbound_document::Value;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

/// A page inherits from this many ancestors at most, which also ends a loop of them.
const MAX_ANCESTORS: usize = 256;
const ANCESTOR_WORK: u64 = 64;
/// The memory of an entry of a cache, and of what it points to.
const CACHED_BYTES: u64 = 256;

struct Entry<F> {
    value: Value,
    font: OnceCell<Option<Rc<F>>>,
}

/// A `/Font` or `/XObject` dictionary.
struct Names<F> {
    entries: HashMap<Vec<u8>, Entry<F>>,
    _lease: Lease,
}

/// A resource dictionary.
struct Tables<F> {
    fonts: Rc<Names<F>>,
    xobjects: Rc<Names<F>>,
}

/// The resources of a page, an ancestor or a form.
pub(crate) struct Scope<F> {
    tables: Rc<Tables<F>>,
    parent: Option<u32>,
}

/// Things by their object number.
struct Cache<T>(HashMap<u32, (T, Lease)>);

impl<T: Clone> Cache<T> {
    fn get_or_build(
        &mut self,
        file: &mut File<'_>,
        number: Option<u32>,
        build: impl FnOnce(&mut File<'_>) -> Result<T>,
    ) -> Result<T> {
        let Some(number) = number else { return build(file) };
        if let Some((known, _)) = self.0.get(&number) {
            return Ok(known.clone());
        }
        let built = build(file)?;
        self.0.insert(number, (built.clone(), file.memory.lease(CACHED_BYTES)?));
        Ok(built)
    }
}

pub(crate) fn number(value: &Value) -> Option<u32> {
    value.as_reference().map(|reference| reference.number)
}

/// The resources that have been read, where `F` is a host's font.
pub(crate) struct Resources<F> {
    ancestors: Cache<Rc<Scope<F>>>,
    dictionaries: Dictionaries<F>,
    fonts: Cache<Option<Rc<F>>>,
    /// The first font that had each `/ToUnicode` stream.
    by_map: Cache<Rc<Mapped<F>>>,
}

/// A font, and the entries besides its map that decide its text.
struct Mapped<F> {
    entries: [Value; 2],
    font: Rc<F>,
    _lease: Lease,
}

impl<F> Cache<Rc<Mapped<F>>> {
    /// Builds a font, unless one that differs in nothing that bears on text has been built.
    fn font(
        &mut self,
        file: &mut File<'_>,
        dictionary: Value,
        build: impl FnOnce(&mut File<'_>, Value) -> Result<F>,
    ) -> Result<Rc<F>> {
        let Some(map) = number(dictionary.get("ToUnicode")) else {
            return build(file, dictionary).map(Rc::new);
        };
        let entries = ["Subtype", "Encoding"].map(|key| dictionary.get(key));
        match self.0.get(&map) {
            Some((known, _)) if known.entries.each_ref() == entries => Ok(known.font.clone()),
            Some(_) => build(file, dictionary).map(Rc::new),
            None => {
                let lease = file.memory.lease(entries.map(weigh_as_read).iter().sum())?;
                let entries = entries.map(Value::clone);
                let font = Rc::new(build(file, dictionary)?);
                let mapped = Rc::new(Mapped { entries, font: font.clone(), _lease: lease });
                self.0.insert(map, (mapped, file.memory.lease(CACHED_BYTES)?));
                Ok(font)
            }
        }
    }
}

struct Dictionaries<F> {
    tables: Cache<Rc<Tables<F>>>,
    names: Cache<Rc<Names<F>>>,
}

impl<F> Resources<F> {
    pub(crate) fn new() -> Self {
        let (tables, names) = (Cache(HashMap::new()), Cache(HashMap::new()));
        Self {
            ancestors: Cache(HashMap::new()),
            dictionaries: Dictionaries { tables, names },
            fonts: Cache(HashMap::new()),
            by_map: Cache(HashMap::new()),
        }
    }

    /// The scope of a page or a form, from its dictionary.
    pub(crate) fn scope(&mut self, file: &mut File<'_>, owner: Value) -> Result<Rc<Scope<F>>> {
        self.dictionaries.scope(file, owner)
    }

    /// The font with this name. `build` gets its dictionary, if it is new.
    pub(crate) fn font(
        &mut self,
        file: &mut File<'_>,
        scope: &Rc<Scope<F>>,
        name: &[u8],
        build: impl FnOnce(&mut File<'_>, Value) -> Result<F>,
    ) -> Result<Option<Rc<F>>> {
        let Some(names) = self.find(file, scope, name, |tables| &tables.fonts)? else {
            return Ok(None);
        };
        let entry = &names.entries[name];
        if let Some(font) = entry.font.get() {
            return Ok(font.clone());
        }
        let font = self.fonts.get_or_build(file, number(&entry.value), |file| {
            match file.hold(entry.value.clone())? {
                (font @ Value::Dictionary(_), _lease) => {
                    self.by_map.font(file, font, build).map(Some)
                }
                _ => Ok(None),
            }
        })?;
        Ok(entry.font.get_or_init(|| font).clone())
    }

    /// The number of the XObject with this name.
    pub(crate) fn xobject(
        &mut self,
        file: &mut File<'_>,
        scope: &Rc<Scope<F>>,
        name: &[u8],
    ) -> Result<Option<u32>> {
        let names = self.find(file, scope, name, |tables| &tables.xobjects)?;
        Ok(names.and_then(|names| number(&names.entries[name].value)))
    }

    /// The nearest table that has `name`.
    fn find(
        &mut self,
        file: &mut File<'_>,
        scope: &Rc<Scope<F>>,
        name: &[u8],
        table: fn(&Tables<F>) -> &Rc<Names<F>>,
    ) -> Result<Option<Rc<Names<F>>>> {
        let mut scope = scope.clone();
        for _ in 0..=MAX_ANCESTORS {
            let names = table(&scope.tables);
            if names.entries.contains_key(name) {
                return Ok(Some(names.clone()));
            }
            let Some(parent) = scope.parent else { break };
            file.handle.budget().charge_work(ANCESTOR_WORK + name.len() as u64)?;
            scope = self.ancestors.get_or_build(file, Some(parent), |file| {
                let owner = file.value(parent)?;
                self.dictionaries.scope(file, owner)
            })?;
        }
        Ok(None)
    }
}

impl<F> Dictionaries<F> {
    fn scope(&mut self, file: &mut File<'_>, mut owner: Value) -> Result<Rc<Scope<F>>> {
        let parent = number(owner.get("Parent"));
        let resources = take(&mut owner, "Resources");
        drop(owner);
        let tables = self.tables.get_or_build(file, number(&resources), |file| {
            let (mut resources, _lease) = file.hold(resources)?;
            let mut names = |key: &str| {
                let value = take(&mut resources, key);
                self.names.get_or_build(file, number(&value), |file| Names::read(file, value))
            };
            Ok(Rc::new(Tables { fonts: names("Font")?, xobjects: names("XObject")? }))
        })?;
        Ok(Rc::new(Scope { tables, parent }))
    }
}

impl<F> Names<F> {
    fn read(file: &mut File<'_>, value: Value) -> Result<Rc<Self>> {
        let (value, mut lease) = file.hold(value)?;
        let entries = if let Value::Dictionary(entries) = value { entries } else { Vec::new() };
        lease.grow(CACHED_BYTES)?;
        let entry = |(name, value)| (name, Entry { value, font: OnceCell::new() });
        Ok(Rc::new(Self { entries: entries.into_iter().map(entry).collect(), _lease: lease }))
    }
}
