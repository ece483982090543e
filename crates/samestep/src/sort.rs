//! Stable sorting for code outside the step.
//!
//! The standard sort is compiled anew for each type and comparison, at about 8 kB a copy, and the
//! WebAssembly build has a limit on its size. These functions share one copy.

use std::cmp::Ordering;

pub(crate) fn sort_by<T: Copy>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() > 1 {
        let order = ranked(items.len(), &|a, b| compare(&items[a], &items[b]));
        *items = order.into_iter().map(|index| items[index]).collect();
    }
}

pub(crate) fn sort_by_key<T: Copy, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[inline(never)]
fn ranked(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}
