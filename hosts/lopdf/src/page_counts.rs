//! Makes a loaded document's `/Count` entries safe. `Document::get_pages` adds up those of the kids
//! that it has yet to visit, and allocates for that many pages.

use lopdf::{Document, Object, ObjectId};
use pdfbound_parser_kit::{File, Result};

/// An entry of `get_pages`, in a list that may be half empty.
const PAGE_BYTES: u64 = 24;
/// The work of looking a kid up.
const KID_WORK: u64 = 128;

/// Replaces each count that no tree of this size could have, and prices those that are left.
pub(crate) fn limit(file: &mut File<'_>, document: &mut Document) -> Result<()> {
    let all_kids: usize = document.objects.values().map(|node| kids(document, node).len()).sum();
    file.handle.budget().charge_work(all_kids as u64 * KID_WORK)?;
    let nodes = document.objects.iter();
    let false_counts: Vec<(ObjectId, usize)> = nodes
        .filter(|(_, node)| count(document, node) > all_kids as u64)
        .map(|(&id, node)| (id, kids(document, node).len()))
        .collect();
    for (id, kids) in false_counts {
        file.omit(Some(id.0), "its /Count is false, and was replaced by the number of its kids")?;
        if let Some(Object::Dictionary(node)) = document.objects.get_mut(&id) {
            node.set("Count", kids as i64);
        }
    }

    let listed = document.objects.values().flat_map(|node| kids(document, node));
    let nodes = listed.filter_map(|kid| document.dereference(kid).ok());
    let pages = nodes.map(|(_, node)| count(document, node)).fold(0, u64::saturating_add);
    file.memory.check(pages.saturating_mul(PAGE_BYTES))
}

/// lopdf reads the root's kids whatever its type is.
fn kids<'a>(document: &'a Document, node: &'a Object) -> &'a [Object] {
    let kids = node.as_dict().and_then(|node| node.get_deref(b"Kids", document));
    kids.and_then(Object::as_array).map_or(&[], Vec::as_slice)
}

fn count(document: &Document, node: &Object) -> u64 {
    match node {
        Object::Dictionary(node) if node.has_type(b"Pages") => {
            let count = node.get_deref(b"Count", document).and_then(Object::as_i64);
            count.map_or(0, |count| count.max(0) as u64)
        }
        _ => 0,
    }
}
