//! Prices a file's drawing without drawing it.
//!
//! A page, and each form, pattern, soft mask and glyph, is a node with a cost of its own and a list of
//! what it uses, and how often. A node is priced once, and its cost is multiplied by its uses.
//!
//! | File | Job |
//! |---|---|
//! | `pages` | goes through the page tree, and finds each page's content and annotations |
//! | `walk` | follows what one page uses, with a stack of its own |
//! | `content`, `scan`, `tally`, `counts` | read one node's content, and count its operations and the names in them |
//! | `carried` | keeps those counts from one rival's reading to the next |
//! | `operands`, `pen` | keep what the tally needs of the operands, and of the graphics state |
//! | `names` | finds what naming a resource does |
//! | `fonts`, `ranges`, `images`, `data` | price what a parser loads: fonts, their ranges of codes, images, and all else |
//! | `recursion` | refuses, for a guard, rings in what is read and not drawn |
//! | `ledger`, `steps` | keep the totals and their limits, and say what each thing costs in steps |

mod carried;
mod content;
mod counts;
mod data;
mod fonts;
mod images;
mod ledger;
mod names;
mod operands;
mod pages;
mod pen;
mod ranges;
mod recursion;
mod scan;
mod steps;
mod tally;
mod walk;

pub(super) use carried::Carried;
pub(super) use ledger::Ledger;

use super::early::{Early, Step};
use crate::read::pages::{self as tree, Cache, Resources};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a file's pages ask of a parser, with every use counted. If the file is refused, these are the
/// counts so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawing {
    /// Pages.
    pub pages: u64,
    /// Operations. An inline image is one.
    pub operations: u64,
    /// The steps that a parser takes to go through the pages.
    pub steps: u64,
    /// The bytes of the strings that are shown.
    pub text_bytes: u64,
    /// The decoded bytes of images. One that is coded in a dear way counts for more.
    pub image_bytes: u64,
    /// The page with the largest area, if there is any page.
    pub largest_page: Option<PageSize>,
}

/// The size of a page's media box in points, with its `/UserUnit` and without its `/Rotate`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PageSize {
    /// Its width. It is finite.
    pub width: f64,
    /// Its height, likewise.
    pub height: f64,
}

impl Eq for PageSize {}

/// What naming a resource does.
#[derive(Clone, Copy, Default)]
struct Effect {
    /// The font that it selects, if it selects any.
    font: Option<fonts::FontId>,
    /// The soft mask that it sets or clears, if it does either: the number of a form, or 0.
    mask: Option<u32>,
    /// The price of reading it, which a parser pays each time.
    steps: u64,
}

type Scope = tree::Scope<Effect, ()>;
/// A resource dictionary, if there is one.
type Dictionary = Option<Arc<tree::Tables<Effect, ()>>>;

/// One walk over a file's pages, and what it keeps from one page to the next.
struct Walk<'w, 'a> {
    file: Early<'w, 'a>,
    /// The object number of the page, for what has none of its own.
    page: u32,
    /// The numbers of all kids of the page tree so far.
    visited: Vec<u64>,
    /// Whether a node of the tree has lacked its type or its pages.
    has_odd_tree: bool,
    /// Whether the catalog asks parsers to make the appearances of fields again.
    remakes_fields: bool,
    resources: Resources<Effect, ()>,
    /// The price of each node that is the same wherever it is drawn.
    priced: BTreeMap<walk::Node, walk::Priced>,
    /// The counts of streams that may be drawn again with other resources.
    tallies: Cache<Arc<counts::Counts>>,
    /// Their dictionaries, if they are forms.
    forms: Cache<walk::Form>,
    /// The price of each image, with its masks.
    images: BTreeMap<u32, ledger::Cost>,
    fonts: fonts::Fonts,
    /// Each character map, with the number of the one that it builds on.
    maps: BTreeMap<u32, (ranges::Map, Option<u32>)>,
    /// The widths of each descendant font.
    widths: BTreeMap<u32, ranges::Widths>,
    /// The levels in each object that a parser reads by recursion.
    heights: BTreeMap<u32, u64>,
    states: BTreeMap<u32, Effect>,
    /// The steps of reading each object that is not content, with all that it refers to.
    data: BTreeMap<u32, u64>,
}

/// Adds the drawing of all pages to the file's ledger.
pub(super) async fn price(file: Early<'_, '_>) -> Step<()> {
    let mut walk = Walk {
        file,
        page: 0,
        visited: Vec::new(),
        has_odd_tree: false,
        remakes_fields: false,
        resources: Resources::default(),
        priced: BTreeMap::new(),
        tallies: Cache::default(),
        forms: Cache::default(),
        images: BTreeMap::new(),
        fonts: fonts::Fonts::default(),
        maps: BTreeMap::new(),
        widths: BTreeMap::new(),
        heights: BTreeMap::new(),
        states: BTreeMap::new(),
        data: BTreeMap::new(),
    };
    walk.all_pages().await
}
