//! A heapsort, because the sorts of `core` can panic.

/// Sorts `items` by `key`, and returns a bound on the moves that it made.
pub fn sort<T, K: Ord>(items: &mut [T], key: fn(&T) -> K) -> u64 {
    if items.is_sorted_by_key(key) {
        return 0;
    }
    // Make a heap: no item is less than its children.
    for parent in (0..items.len() / 2).rev() {
        sift_down(items, parent, key);
    }
    // Move its top behind it, until nothing is left.
    let len = items.len() as u64;
    let mut heap = items;
    while let Some((last, rest)) = heap.split_last_mut() {
        if let Some(top) = rest.first_mut() {
            core::mem::swap(top, last);
        }
        sift_down(rest, 0, key);
        heap = rest;
    }
    len * u64::from(len.checked_ilog2().unwrap_or(0))
}

/// Moves the item at `parent` down until neither child is greater.
fn sift_down<T, K: Ord>(heap: &mut [T], mut parent: usize, key: fn(&T) -> K) {
    loop {
        let left = 2 * parent + 1;
        let right = left + 1;
        // A child that is not there compares as the lesser.
        let child = if heap.get(right).map(key) > heap.get(left).map(key) { right } else { left };
        match heap.get_disjoint_mut([parent, child]) {
            Ok([above, below]) if key(above) < key(below) => core::mem::swap(above, below),
            _ => return,
        }
        parent = child;
    }
}
